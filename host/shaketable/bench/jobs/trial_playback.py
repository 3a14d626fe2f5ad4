"""Plays a gentle motion whose samples are judged, and not stored."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.playback import Playback
from shaketable.bench.process.messages import Stage
from shaketable.bench.process.session import Session
from shaketable.core.arrays import Array
from shaketable.core.errors import RigError

# One full step of a belt drive jolts the table by over 1 g, there and back within a few samples.
_JOLT_SAMPLES = 4
_JOLT_G = 2.0
_REPORT_EVERY = 50  # samples


@dataclass(frozen=True)
class Advance(Stage):
    """How far a trial has got."""

    fraction: float = 0.0


class TrialPlayback(Playback):
    """Keeps the samples in memory, and aborts if a sensor measures more than ``limit_g``.

    ``rest`` and ``per_g`` are in counts, for each value of a sample. With ``stage`` it reports its progress.
    """

    def __init__(
        self,
        session: Session,
        run: int,
        steps: NDArray[np.int64],
        rest: Array,
        per_g: Array,
        limit_g: float,
        stage: str = "",
    ) -> None:
        super().__init__(session, run, steps.tolist())
        self._limit_g = limit_g
        self._stage = stage
        self._rest = rest
        self._per_g = per_g
        self._counts: dict[int, tuple[int, ...]] = {}  # by the sample's number
        self._recent_g = np.zeros((_JOLT_SAMPLES, len(rest)))
        self._peak_g = 0.0

    def collect(self) -> None:
        for sample in self.session.device.take_samples():
            if sample.run != self.run or sample.missing:
                continue
            if sample.number <= next(reversed(self._counts), -1):
                self._counts.clear()  # those were the last of an earlier run with this number
            self._counts[sample.number] = sample.values
            now_g = (sample.values - self._rest) / self._per_g
            self._recent_g[len(self._counts) % _JOLT_SAMPLES] = now_g
            lasting_g = np.abs(self._recent_g.sum(axis=0)).max() / _JOLT_SAMPLES
            self._peak_g = max(self._peak_g, lasting_g, np.abs(now_g).max() - _JOLT_G)
            if self._stage and len(self._counts) % _REPORT_EVERY == 0:
                fraction = min(1.0, len(self._counts) / len(self.feeder.steps))
                self.session.emit(Advance(self._stage, fraction))

    def check(self) -> None:
        if self._peak_g > self._limit_g:
            raise RigError(
                f"A sensor felt more than {self._limit_g:.2g} g in a gentle shake, so it was stopped.",
                "Check that the building and its sensors are fixed, that the table hits nothing, and that the driver "
                "has its jumpers.",
            )

    def bridged_counts(self) -> Array:
        """A row for each setpoint, with straight lines across lost samples."""
        ticks = len(self.feeder.steps)
        if len(self._counts) < 0.9 * ticks:
            raise RigError(
                f"Only {len(self._counts)} of {ticks} samples came through.",
                "Check the USB cable and the sensors' plugs, and keep their wires away from the motor's.",
            )
        columns = np.array(list(self._counts.values()), float).T
        return np.column_stack([np.interp(np.arange(ticks), list(self._counts), column) for column in columns])

"""What the motor's pins did, as a logic analyser would have seen it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from emulator.chip import CPU_HZ

_STEP = 1
_DIRECTION = 2
_ENABLED = 4


@dataclass(frozen=True)
class Trace:
    times_s: NDArray[np.float64]  # of each change
    levels: NDArray[np.int64]

    @classmethod
    def from_entries(cls, entries: NDArray[np.int64]) -> "Trace":
        return cls(np.r_[0, (entries >> 3) / CPU_HZ], np.r_[0, entries & 7])

    def _edges(self, pin: int, *changes: int) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(np.diff((self.levels & pin) // pin), changes)) + 1

    @property
    def step_times_s(self) -> NDArray[np.float64]:
        return self.times_s[self._edges(_STEP, 1)]

    @property
    def step_signs(self) -> NDArray[np.int64]:
        return np.where(self.levels[self._edges(_STEP, 1)] & _DIRECTION, 1, -1)

    def position(self, times_s: NDArray[np.float64] | float) -> NDArray[np.int64]:
        """The count of pulses up to each time, signed by the direction pin."""
        counts: NDArray[np.int64] = np.r_[0, np.cumsum(self.step_signs)]
        return counts[np.searchsorted(self.step_times_s, times_s)]

    def enabled(self, time_s: float) -> bool:
        return bool(self.levels[np.searchsorted(self.times_s, time_s, side="right") - 1] & _ENABLED)

    def vcd(self) -> Iterator[str]:
        """The lines of a value change dump, which PulseView and GTKWave open. ENABLED is the inverse of its pin."""
        pins = {"s": ("STEP", _STEP), "d": ("DIR", _DIRECTION), "e": ("ENABLED", _ENABLED)}
        yield "$comment emulated $end\n$timescale 1 ns $end\n$scope module uno $end\n"
        yield from (f"$var wire 1 {code} {name} $end\n" for code, (name, _) in pins.items())
        yield "$upscope $end\n$enddefinitions $end\n"
        before = ~0
        for time_s, now in zip(self.times_s.tolist(), self.levels.tolist(), strict=True):
            yield f"#{round(time_s * 1e9)}\n"
            yield from (f"{int(bool(now & pin))}{code}\n" for code, (_, pin) in pins.items() if (now ^ before) & pin)
            before = now

    def shortest_s(self) -> dict[str, float]:
        """The intervals that a driver's datasheet sets a floor for."""
        rises = self.step_times_s
        falls = self.times_s[self._edges(_STEP, -1)]
        turns = self.times_s[self._edges(_DIRECTION, 1, -1)]
        wakes = self.times_s[self._edges(_ENABLED, 1)]
        return {
            "high": _gap(rises, falls),
            "low": _gap(falls, rises),
            "direction_setup": _gap(turns, rises),
            "direction_hold": _gap(rises, turns),
            "enable_setup": _gap(wakes, rises),
        }


def _gap(firsts: NDArray[np.float64], seconds: NDArray[np.float64]) -> float:
    """The least time from one of the first edges to the next of the second."""
    return float(np.min(np.r_[seconds, math.inf][np.searchsorted(seconds, firsts)] - firsts, initial=math.inf))

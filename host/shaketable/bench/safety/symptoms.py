"""Signs of a stalled motor, a fallen building and a frozen sensor. None of them needs the model to be right."""

from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import RigError
from shaketable.core.messages import Message
from shaketable.core.terms import WIRING_CHECK
from shaketable.core.units import G_M_S2
from shaketable.model import model_of
from shaketable.rig import TABLE
from shaketable.rig.spans import level_name
from shaketable.runs import Manifest
from shaketable.runs.manifest import Cause
from shearframe.measure.noise import noise_rms

WINDOW = 256  # samples, as are the other lengths here; only the firmware's, at 200 Hz, tell where the table should be
_EVERY = 16
_STALL_WINDOW = 100
_STALL_FRACTION = 0.3
_EXPLAINED = 0.75
_TILT_S = 0.75
_TILT_G = 0.5
_DETACHED_FRACTION = 0.1
_DETACHED_SAMPLES = 100
_LONGEST_BRIDGE = 4
_LEAST_TRAVEL_M = 0.0003  # less may be lost in a belt's slack
_OPENING = 50
_SLOW_TOWER_HZ = 2.0
_STEADY_LEAN = 0.9  # of the samples have one sign
_IN_STEP = 0.7  # a correlation
_SLOW_SHARE = 0.1  # of the command's power lies below the first mode
_SEEN_COUNTS = 3  # a smaller motion may leave a coarse sensor on one count
_DITHERED_COUNTS = 0.5  # of noise, which keeps a sensor at rest from repeating itself
_LIVELY_COUNTS = 2.0
_STALL_CURE = Message(
    "Check the motor's power, the driver's current, the belt and the pulley's screws, or shake more gently. The "
    "table's position is lost. If the table did move, check the sensors with ",
    WIRING_CHECK,
    ".",
)


class Abort(RigError):
    """The samples say that the run must stop. A ``cause`` that lies with the building is stored with the run."""

    cause: ClassVar[Cause | None] = None


class Fallen(Abort):
    """A sensor on the building has tipped over."""

    cause = "fallen"


class TooViolent(Abort):
    """A floor's acceleration has passed its abort level."""

    cause = "acceleration"


class Stalled(Abort):
    """The table has not gone where its steps were counted to, so its position is lost."""


def first_mode_hz(manifest: Manifest) -> float:
    """The described first mode, or a slow one for a tower that is not described."""
    model = model_of(manifest.rig)
    return _SLOW_TOWER_HZ if model is None else float(model.modes.frequencies_hz[0])


def _frozen(level: str) -> Abort:
    return Abort(
        f"Aborted: the sensor on {level_name(level)} is frozen, and gives the same reading all the time.",
        "Check its power wires: a dip in its supply puts it to sleep. The next run wakes it.",
    )


class FrozenWatch:
    """Aborts when a sensor repeats one count for longer than a live one's noise would let it."""

    def __init__(self, manifest: Manifest) -> None:
        self._channels = manifest.channels
        self._opening = np.empty((0, len(self._channels)))
        self._allowed: Array | None = None
        self._last = np.full((1, len(self._channels)), np.nan)
        self._repeats = np.zeros(len(self._channels))

    def watch(self, records: NDArray[np.void]) -> None:
        values = records["values"][records["missing"] == 0]
        if not len(values):
            return
        if self._allowed is None:
            self._opening = np.concatenate([self._opening, values])
            if len(self._opening) >= _OPENING:
                self._allowed = self._repeats_allowed()
        changed = values != np.concatenate([self._last, values[:-1]])
        self._repeats = np.where(changed.any(axis=0), changed[::-1].argmax(axis=0), self._repeats + len(values))
        self._last = values[-1:]
        if self._allowed is None:
            return
        for i in np.flatnonzero(self._repeats > self._allowed):
            if values[-1, i] not in (self._channels[i].clips_at or ()):
                raise _frozen(self._channels[i].level)

    def _repeats_allowed(self) -> Array:
        noise = noise_rms(self._opening).value  # in counts
        parts = np.array([channel.part for channel in self._channels])
        noise[[not channel.in_counts for channel in self._channels]] = 0
        fine = parts == "mpu6050"
        if (noise * fine).max() > _LIVELY_COUNTS:  # so a twin that is silent from the start is frozen too
            noise[fine & (noise == 0)] = _LIVELY_COUNTS
        # Chance alone repeats a count that often less than once in 1e12; a quiet, coarse part is judged by its motion.
        chance = np.minimum(0.8 / np.maximum(noise, 1e-9), 0.8)
        return np.where(noise > _DITHERED_COUNTS, np.log(1e-12) / np.log(chance), np.inf)


class MotionWatch:
    """Aborts unless the table follows its steps, and the building its table."""

    def __init__(self, manifest: Manifest) -> None:
        levels = self._levels = manifest.levels
        self._table = levels.index(TABLE) if TABLE in levels else None
        self._building = [i for i, level in enumerate(levels) if level != TABLE]
        self._count_m_s2 = np.abs([channel.scale_m_s2 for channel in manifest.channels])
        self._least_steps = max(8.0, _LEAST_TRAVEL_M * manifest.rig.table.steps_per_m)
        self._places = np.zeros(_STALL_WINDOW)
        kernel = np.hanning(11) / 5  # takes off the steps' buzz and most of the noise
        self._smoothing = np.array([np.pad(kernel, (i, _STALL_WINDOW - 11 - i)) for i in range(_STALL_WINDOW - 10)])
        self._smoothing -= self._smoothing.mean(axis=0)
        self._tilt_window = max(2, round(_TILT_S * manifest.rate_hz))
        self._taper = np.hanning(WINDOW)
        self._slow_bins = max(2, int(first_mode_hz(manifest) * WINDOW / manifest.rate_hz) + 1)
        self._stops_for_still_building = manifest.rig.aborts.still_building
        self._due = 0  # samples since the last judgement
        self._unbroken = 0  # samples since the last long gap
        self._gapless = 0  # and since any gap
        self._stalled_for = 0  # judgements
        self._detached_for = 0  # samples

    def watch(self, recent: Array, records: NDArray[np.void], new: int, gaps: Array) -> None:
        """``recent`` has a column for each sensor, then the commanded acceleration. ``new`` of its rows are new."""
        self._places = np.concatenate([self._places, records["position"]])[-_STALL_WINDOW:]
        self._unbroken = 0 if len(gaps) and gaps.max() > _LONGEST_BRIDGE else self._unbroken + new
        self._gapless = 0 if len(gaps) else self._gapless + new
        self._due += new
        if self._due < _EVERY:
            return
        elapsed = self._due
        self._due = 0
        if self._unbroken >= self._tilt_window:
            self.check_upright(recent)
        driven = np.ptp(self._places) >= self._least_steps
        stalled = driven and self._unbroken >= _STALL_WINDOW and self._table_is_still(recent)
        self._stalled_for = self._stalled_for + 1 if stalled else 0
        if self._stalled_for >= 2:
            raise Stalled("Aborted: the motor has stalled. It was driven, but the table did not move.", _STALL_CURE)
        symptom = self._detachment(recent) if driven and self._unbroken >= WINDOW else None
        self._detached_for = self._detached_for + elapsed if symptom else 0
        if symptom and self._detached_for >= _DETACHED_SAMPLES:
            raise symptom

    def check_upright(self, recent: Array) -> None:
        """Abort if a sensor is tipped: it then reads gravity, and no swaying keeps one sign for so long."""
        for i in self._building:
            lean_g = recent[-self._tilt_window :, i] / G_M_S2
            if abs(mean_g := lean_g.mean()) > _TILT_G and np.mean(lean_g * mean_g > 0) > _STEADY_LEAN:
                degrees = np.degrees(np.arcsin(min(1, abs(mean_g))))
                raise Fallen(
                    f"Aborted: the building has fallen, or a sensor has come off. The one on "
                    f"{level_name(self._levels[i])} is tipped by about {degrees:.0f} degrees.",
                    Message(
                        "Stand the building up, clamp it to the table, and check its sensors with ", WIRING_CHECK, "."
                    ),
                )

    def _table_is_still(self, recent: Array) -> bool:
        if self._table is None:
            return False
        smooth = self._smoothing @ recent[-_STALL_WINDOW:]
        size = np.sqrt(np.mean(smooth**2, axis=0))
        rocking = 2 if self._gapless >= _STALL_WINDOW else 1  # a bridge over lost samples swells a weak command
        if size[-1] < 2 * self._count_m_s2[self._table] or size[self._table] >= rocking * _STALL_FRACTION * size[-1]:
            return False
        if size[self._table] >= _STALL_FRACTION * size[-1]:
            # A heavy building that rings on after a stall rocks the table this much. While the motor turns, though,
            # the command is the table's motion plus the belt's stretch, which the first storey's drift gives.
            table = smooth[:, self._table]
            parts = np.column_stack([table, np.gradient(table), smooth[:, self._building[:1]]])
            explained = parts @ np.linalg.lstsq(parts, smooth[:, -1], rcond=None)[0]
            return bool(np.sqrt(np.mean(explained**2)) < _EXPLAINED * size[-1])
        # On a soft belt a building in resonance can hold the table still. The belt's stretch then follows the first
        # storey's drift, so the lowest sensor moves in step with the command.
        for lowest in self._building[:1]:
            in_step = abs(np.mean(smooth[:, lowest] * smooth[:, -1])) > _IN_STEP * size[lowest] * size[-1]
            return not (in_step and size[lowest] > _STALL_FRACTION * size[-1])
        return True

    def _detachment(self, recent: Array) -> Abort | None:
        """Below its first mode, a building that stands on the table moves at least as much as the table."""
        recent = recent[-WINDOW:]
        centred = recent - self._taper @ recent / self._taper.sum()
        power = np.abs(np.fft.rfft(self._taper[:, None] * centred, axis=0)) ** 2
        slow = np.sqrt(power[: self._slow_bins].sum(axis=0) * 2 / (WINDOW * self._taper @ self._taper))
        if power[: self._slow_bins, -1].sum() <= _SLOW_SHARE * power[: WINDOW // 8, -1].sum():
            return None
        ground = slow[-1 if self._table is None else self._table]
        judged = [i for i in self._building if ground > _SEEN_COUNTS * self._count_m_s2[i]]
        if judged and judged == self._building and slow[judged].max() < _DETACHED_FRACTION * ground:
            if self._table is None:
                return Stalled(
                    "Aborted: nothing moves, so the motor has stalled or the building has fallen.", _STALL_CURE
                )
            if not self._stops_for_still_building:
                return None
            return Abort(
                "Aborted: the table moves and the building does not, so it has fallen off or its sensors have.",
                Message("Clamp the building to the table, and check its sensors with ", WIRING_CHECK, "."),
            )
        return next((_frozen(self._levels[i]) for i in judged if np.ptp(recent[:, i]) == 0), None)

"""The check before a run: how much of each limit a motion uses."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from shaketable.core.arrays import Array, peak
from shaketable.core.errors import InputError
from shaketable.core.levels import DAMPER, RAFT, TABLE, Level
from shaketable.core.messages import Message, Term
from shaketable.core.terms import FIT
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.model import model_of, worst_peaks
from shaketable.model.calibrated_range import beyond_calibration
from shaketable.motion.base import Motion, Steps
from shaketable.motion.conditioning import second_derivative
from shaketable.motion.limits import Usage, band_usages, building_usages, drive_usages, sensor_usages
from shaketable.rig import Rig

_ADD_FIT = Term(f"Add {FIT.python}", f"Add {FIT.terminal}", f"Tick {FIT.window}")
_A_PEAK_OF = Term("about pga_g=", "about --pga ", "a peak, in g, of about ")
_MARGIN = 0.97  # of a limit, since rounding to whole steps adds a little
_NEAR_ENOUGH = 0.85  # of a limit: rounding down to two figures alone can cost a tenth
_MOST_TRIALS = 40


@dataclass(frozen=True)
class LimitCheck:
    """A motion against a rig's limits. The building's peaks are predicted from the rig's description.

    Attributes:
        usages: One for each limit. ``check["stroke"]`` finds one by name.
        peak_drift_m: Each storey's peak drift, lowest first, in m. Empty if the rig has no model.
        peak_g: The table's peak acceleration, in g.
        peak_bearing_travel_m: The isolator's peak travel, in m, if there is one.
        peak_damper_stroke_m: The damper's peak stroke, in m, if there is one.
        warnings: Where those peaks lie beyond the amplitudes at which the model was calibrated.
        building_at: The building's usages under this motion times a factor, unless they are in proportion to it.
    """

    usages: tuple[Usage, ...]
    peak_drift_m: tuple[float, ...]
    peak_g: float
    peak_bearing_travel_m: float | None = None
    peak_damper_stroke_m: float | None = None
    warnings: tuple[str, ...] = ()
    building_at: Callable[[float], tuple[Usage, ...]] | None = field(default=None, compare=False, repr=False)

    def __getitem__(self, name: str) -> Usage:
        return {usage.name: usage for usage in self.usages}[name]

    @property
    def ok(self) -> bool:
        """Whether the motion is within every limit."""
        return all(usage.ok for usage in self.usages)

    @property
    def collapses(self) -> bool:
        """Whether the model falls under this motion, which makes the building's peaks infinite."""
        return math.inf in self.peak_drift_m

    @property
    def amplitude_fraction(self) -> float:
        """The largest fraction of any limit that a weaker motion would use less of."""
        return max(usage.fraction for usage in self.usages if not usage.of_band)

    @property
    def building_fraction(self) -> float:
        """The largest fraction of an abort level or of a sensor's range."""
        return max((usage.fraction for usage in self.usages if usage.of_building), default=0.0)

    @property
    def problem(self) -> str:
        """Every limit that is passed, or nothing."""
        if self.ok:
            return ""
        lines = [
            f"  {usage.label}: {usage.amount(usage.used)}, but the limit is {usage.amount(usage.limit)}"
            for usage in self.usages
            if not usage.ok and math.isfinite(usage.used)
        ]
        if self.collapses:
            lines.append("  the building: in the model, a storey yields so far that it collapses")
        return "\n".join(["This motion is past the rig's limits, so nothing has moved.", *lines])

    @property
    def cure(self) -> str:
        """What would bring the motion within the limits, or nothing."""
        if self.ok:
            return ""
        fit = Message(_ADD_FIT, " to bring it within them, or ")
        if any(usage.of_band and not usage.ok for usage in self.usages):
            return fit + "choose frequencies within the table's band."
        pga_g = self.strongest(self.peak_g)
        return Message(fit, "weaken it to ", _A_PEAK_OF, f"{pga_g:g}.")

    @cached_property
    def reach(self) -> float:
        """How many times as strong the motion may be before it reaches a limit. This may take a few predictions."""
        return 1 / (self.amplitude_fraction or 1.0) if self.building_at is None else scale_within(self._at) / _MARGIN

    def _at(self, scale: float) -> float:
        """The `amplitude_fraction` of this motion made ``scale`` times as strong."""
        if self.building_at is None or scale == 1:
            return scale * self.amplitude_fraction
        drive = [scale * usage.fraction for usage in self.usages if not usage.of_band and not usage.of_building]
        return max(*drive, *(usage.fraction for usage in self.building_at(scale)))

    def strongest(self, strength: float, of_limits: float = _MARGIN) -> float:
        """The strength, to two figures, that uses that much of the limits, if this motion has ``strength``."""
        return rounded_down(of_limits * strength * self.reach)

    def require(self) -> None:
        """Refuse a motion that is past a limit."""
        if not self.ok:
            raise InputError(self.problem, self.cure)


def scale_within(fraction_at: Callable[[float], float]) -> float:
    """The factor on a motion, to two figures, that leaves it just within its limits.

    A building that softens or yields does not move in proportion, so the answer is one that has been tried.
    """
    scale = 1.0
    fraction = fraction_at(scale)
    if not fraction:
        return _MARGIN
    safe = 0.0
    unsafe = scale if fraction > 1 else math.inf
    for _ in range(_MOST_TRIALS):
        scale = rounded_down(_MARGIN * scale / fraction)
        if not safe < scale < unsafe and unsafe < math.inf:
            scale = rounded_down((safe + unsafe) / 2)
        if scale <= safe:
            break
        fraction = fraction_at(scale)
        if fraction > 1:
            unsafe = scale
        elif fraction < _NEAR_ENOUGH:
            safe = scale
        else:
            return scale
    return safe


def rounded_down(value: float) -> float:
    """To two figures, so that the number shown to the user is the number used."""
    if value <= 0:
        return 0.0
    decimals = 1 - math.floor(math.log10(value))
    return float(round(math.floor(value * 10**decimals + 1e-9) / 10**decimals, decimals))


def tuned_elsewhere(motion: Motion | None, rig: Rig) -> bool:
    """Whether a drive was tuned on another rig. This table will then follow the drive, and miss the target."""
    return motion is not None and motion.recipe.get("kind") == "tuned" and motion.recipe.get("rig") != rig.name


def check_motion(
    rig: Rig,
    target_m_s2: Array,
    displacement_m: Array,
    steps: Steps,
    band_hz: tuple[float, float] | None,
    motion: Motion | None = None,
) -> LimitCheck:
    """Check a motion, one value a tick, against the drive, the band, the sensors and the abort levels."""
    base_m_s2 = second_derivative(displacement_m) if tuned_elsewhere(motion, rig) else target_m_s2
    building, drifts_m = predicted_usages(rig, base_m_s2)
    drive = drive_usages(rig.table, displacement_m, steps)
    band = band_usages(rig.table, target_m_s2, band_hz)
    model = model_of(rig)
    return LimitCheck(
        usages=(*drive, *band, *building),
        peak_drift_m=tuple(drift_m for level, drift_m in drifts_m.items() if level.is_floor),
        peak_g=peak(target_m_s2) / G_M_S2,
        peak_bearing_travel_m=drifts_m.get(RAFT),
        peak_damper_stroke_m=drifts_m.get(DAMPER),
        warnings=tuple(beyond_calibration(rig.building, np.array([*drifts_m.values()]))),
        building_at=None if model is None or model.linear else partial(_scaled_usages, rig, base_m_s2),
    )


def _scaled_usages(rig: Rig, base_m_s2: Array, scale: float) -> tuple[Usage, ...]:
    return predicted_usages(rig, scale * base_m_s2)[0]


def predicted_usages(
    rig: Rig, base_m_s2: Array, stiffness_factors: Sequence[float] = (1.0,)
) -> tuple[tuple[Usage, ...], dict[Level, float]]:
    """Sensor range and abort levels, and the peak drift below each level: the worst of buildings that much stiffer.

    With no model, only the table's own sensor can be judged.
    """
    model = model_of(rig)
    if model is None:
        return sensor_usages(rig, {TABLE: peak(base_m_s2) / G_M_S2}), {}
    peaks = worst_peaks(model, base_m_s2, TICK_HZ, stiffness_factors)
    return building_usages(rig, peaks), dict(zip(rig.building.levels, peaks.drift_m.tolist(), strict=True))

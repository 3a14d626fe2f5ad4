"""What follows from a run's drifts and accelerations: floor displacement, base shear, and how long it rang."""

from dataclasses import dataclass

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.core.arrays import Array, peak
from shaketable.core.levels import DAMPER
from shearframe.measure.drift import Peak

_STRONG = 0.25  # of a peak
_RUNG_OUT = 0.1  # of the largest sway
_NOISE_PEAK = 4  # times the rms noise
_STILL_M_S2 = 0.3  # about twice the peaks of a sensor's noise
_QUIET_S = 1.0  # without so long a quiet end, the ringing may have gone on


@dataclass(frozen=True, eq=False)
class Displacement:
    """One level against the table, in m. The prediction is NaN where there is no model."""

    level: str
    measured_m: Array
    predicted_m: Array
    noise_floor_m: float
    peak: Peak


@dataclass(frozen=True, eq=False)
class BaseShear:
    """The force with which the table pushes the building, in N, and the building's mass in kg."""

    measured_n: Array
    predicted_n: Array
    mass_kg: float


@dataclass(frozen=True)
class RingingTime:
    """How long a sway took to die away.

    Attributes:
        duration_s: That time.
        ended: False if the record ended too soon to be sure, so that it may have been longer.
    """

    duration_s: float
    ended: bool


def floor_displacements(comparison: Comparison) -> tuple[Displacement, ...]:
    """Each level with a sensor, lowest first: the sum of the drifts below it."""
    displacements = []
    measured_m = predicted_m = np.zeros(comparison.run.samples)
    noise_m = 0.0
    for drift in comparison.drifts:
        measured_m = measured_m + drift.measured_m
        predicted_m = predicted_m + drift.predicted_m
        noise_m = max(noise_m, drift.noise_floor_m)  # the sensors in between cancel in the sum
        displacements.append(Displacement(drift.span.upper, measured_m, predicted_m, noise_m, drift.place))
    return tuple(displacements)


def roof_displacement(comparison: Comparison) -> Displacement | None:
    """The sway of the highest level with a sensor, a damper's mass aside."""
    return next((each for each in reversed(floor_displacements(comparison)) if each.level != DAMPER), None)


def base_shear(comparison: Comparison) -> BaseShear | None:
    """The sum of each level's described mass times its acceleration.

    None unless the masses are known and every level has a sensor, or if a motor pushed on a floor.
    """
    building = comparison.rig.building
    traces = comparison.accelerations
    if not comparison.has_model or "force_n" in comparison.run.motion:
        return None
    if tuple(trace.level for trace in traces) != building.levels:
        return None
    mass_kg = building.frame().level_mass_kg
    return BaseShear(
        measured_n=np.column_stack([trace.measured_m_s2 for trace in traces]) @ mass_kg,
        predicted_n=np.column_stack([trace.predicted_m_s2 for trace in traces]) @ mass_kg,
        mass_kg=float(mass_kg.sum()),
    )


def level_shears_n(comparison: Comparison) -> tuple[Array, Array] | None:
    """The measured and predicted force under each level, (samples, levels): the inertia of all that it carries.

    Its sign is that of the drift. None where there is no `base_shear`.
    """
    if base_shear(comparison) is None:
        return None
    mass_kg = comparison.rig.building.frame().level_mass_kg
    carried = -np.tril(np.ones((mass_kg.size, mass_kg.size))) * mass_kg[:, None]
    traces = comparison.accelerations
    return (
        np.column_stack([trace.measured_m_s2 for trace in traces]) @ carried,
        np.column_stack([trace.predicted_m_s2 for trace in traces]) @ carried,
    )


def ringing(sway_m: Array, rate_hz: float) -> RingingTime:
    """After a single push: from the largest sway until the sway stays under a quarter of that."""
    return _time_above(sway_m, rate_hz, int(np.abs(sway_m).argmax()), _STRONG * peak(sway_m))


def ringing_after_shaking(comparison: Comparison) -> RingingTime | None:
    """From the table's last strong push until the roof's sway stays under a tenth of its largest.

    A push is strong if it reaches a quarter of the table's peak. If the table stood still, the time
    runs from the largest sway. None if no sensor is on the building, or if that tenth is lost in the sway's error.
    """
    roof = roof_displacement(comparison)
    if roof is None or not (roof.peak.resolved or any(drift.can_judge for drift in comparison.drifts)):
        return None
    window = comparison.window
    sway_m = roof.measured_m[window]
    level_m = _RUNG_OUT * peak(sway_m)
    if level_m < _NOISE_PEAK * roof.noise_floor_m:
        return None
    table = comparison.table
    table_m_s2 = (comparison.table_m_s2 if table is None else table.achieved_m_s2)[window]
    start = np.abs(sway_m).argmax()
    if len(table_m_s2) and (table is not None or peak(table_m_s2) > _STILL_M_S2):
        start = np.flatnonzero(np.abs(table_m_s2) >= _STRONG * peak(table_m_s2))[-1]
    return _time_above(sway_m, comparison.run.rate_hz, int(start), level_m)


def _time_above(sway_m: Array, rate_hz: float, start: int, level_m: float) -> RingingTime:
    last = np.flatnonzero(np.abs(sway_m) >= level_m).max(initial=start)
    return RingingTime(float((last - start) / rate_hz), bool(last <= len(sway_m) - _QUIET_S * rate_hz))


def rms(values: Array) -> float:
    """The root mean square, or NaN of nothing."""
    return float(np.sqrt(np.mean(values**2))) if len(values) else np.nan

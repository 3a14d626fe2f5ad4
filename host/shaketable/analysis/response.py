"""What follows from a run's drifts and accelerations: floor displacement, base shear, and how long it rang."""

from dataclasses import dataclass

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.scores import peak
from shaketable.analysis.traces import is_resolved
from shaketable.core.arrays import Array
from shaketable.core.levels import DAMPER

RINGING_FRACTION = 0.25
_QUIET_S = 1.0  # without so long a quiet end, the ringing may have gone on


@dataclass(frozen=True, eq=False)
class Displacement:
    """One level against the table, in m. The prediction is NaN where there is no model."""

    level: str
    measured_m: Array
    predicted_m: Array
    resolved: bool


@dataclass(frozen=True, eq=False)
class BaseShear:
    """The force with which the table pushes the building, in N, and the building's mass in kg."""

    measured_n: Array
    predicted_n: Array
    mass_kg: float


@dataclass(frozen=True)
class Ringing:
    """How long a sway took, from its peak, to stay under a quarter of that.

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
        resolved = is_resolved(peak(measured_m[drift.window]), noise_m)
        displacements.append(Displacement(drift.span.upper, measured_m, predicted_m, resolved))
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


def ringing(sway_m: Array, rate_hz: float) -> Ringing:
    """The ringing time of a sway that has at least one sample."""
    size_m = np.abs(sway_m)
    last = np.flatnonzero(size_m >= RINGING_FRACTION * size_m.max())[-1]
    return Ringing(float((last - size_m.argmax()) / rate_hz), bool(last <= len(size_m) - _QUIET_S * rate_hz))


def rms(values: Array) -> float:
    """The root mean square, or NaN of nothing."""
    return float(np.sqrt(np.mean(values**2))) if len(values) else np.nan

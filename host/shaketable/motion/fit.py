"""Shaping a motion for a table: as it is, or changed as little as brings it within the limits."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import FIT, TIME_SCALE, TIME_STEP
from shaketable.core.units import TICK_HZ
from shaketable.motion.base import Motion, Steps
from shaketable.motion.check import predicted_usages, rounded_down, scale_within, tuned_elsewhere
from shaketable.motion.conditioning import TICK_S, energy_frequencies_hz, integrate, second_derivative, to_ticks
from shaketable.motion.kinds import DURATION, START
from shaketable.motion.limits import band_usages, drive_usages
from shaketable.rig import Rig
from shaketable.rig.table import TableSpec

REST_BEFORE_S = 1
REST_AFTER_S = 2
LONGEST_S = 2 * 3600
FIT_CHANGED_NOTHING = Message(FIT, " changed nothing: the motion suits the rig.")
_TABLE_FRACTION = 0.97
_BUILDING_FRACTION = 0.8
# A real frame is not its description, and a light resonance is narrow: the margin holds for all of these.
_STIFFNESS_FACTORS = (0.8, 0.85, 0.9, 0.95, 1.0, 1.05, 1.1, 1.15, 1.2)
_SHORTEST_TIME_SCALE = 0.2


@dataclass(frozen=True, eq=False)
class ConditionedMotion:
    """A motion at the table's tick with its rests, and what was done to it on the way."""

    target_m_s2: Array
    displacement_m: Array
    band_hz: tuple[float, float] | None
    time_scale: float = 1.0
    amplitude_scale: float = 1.0
    notes: tuple[str, ...] = ()


def to_steps(displacement_m: Array, table: TableSpec) -> Steps:
    """A displacement in whole motor steps."""
    # The bound only keeps an absurd motion's differences within 64 bits; the check refuses it.
    return np.rint(np.clip(displacement_m * table.steps_per_m, -1e17, 1e17)).astype(np.int64)


def as_given(motion: Motion, table: TableSpec, time_scale: float = 1.0) -> ConditionedMotion:
    """The motion at the tick. Only its baseline is corrected, well below the table's band."""
    motion = _timed(motion, time_scale)
    if motion.drive_m is not None:
        return ConditionedMotion(motion.accel_m_s2, motion.drive_m, motion.band_hz)
    drift_hz = min(table.band_hz[0], (motion.band_hz or table.band_hz)[0]) / 5
    conditioned = _integrated(to_ticks(motion.accel_m_s2, motion.dt_s), drift_hz, motion.band_hz, time_scale)
    lost = 1 - _energy_kept(conditioned, motion)
    if lost < 0.02:
        return conditioned
    note = f"{lost:.0%} of the motion's energy is an offset, or too slow or fast for any table, and is left out."
    return replace(conditioned, notes=(note,))


def fitted(motion: Motion, rig: Rig, time_scale: float = 1.0) -> ConditionedMotion:
    """Limit the band, then compress time, and cut amplitude last: weak motions drown in sensor noise."""
    table = rig.table
    conditioned = as_given(motion, table, time_scale)
    if motion.drive_m is None and not _suits(conditioned, table):
        asked = conditioned.band_hz
        if asked and asked[1] / asked[0] <= table.band_hz[1] / table.band_hz[0] * (1 + 1e-9):
            # The frequencies of a sine or a sweep are its point: they move only as far as the band demands.
            shift = min(max(1.0, asked[1] / table.band_hz[1]), asked[0] / table.band_hz[0])
            conditioned = as_given(motion, table, float(np.clip(time_scale * shift, 0.01, 100)))
        else:
            conditioned = _band_then_time(motion, table, time_scale)
        if conditioned.time_scale != time_scale:
            factor = conditioned.time_scale / time_scale
            change = f" scaled time by {factor:.3g}, so every frequency is {1 / factor:.3g} times what it was."
            note = Message(FIT, change)
            conditioned = replace(conditioned, notes=(*conditioned.notes, note))
    conditioned = _weakened(conditioned, rig, tuned_elsewhere(motion, rig))
    if conditioned.notes:
        return conditioned
    return replace(conditioned, notes=(FIT_CHANGED_NOTHING,))


def _timed(motion: Motion, time_scale: float) -> Motion:
    motion = motion.scaled(time_scale)
    if motion.duration_s > LONGEST_S:
        cure = Message("Check ", TIME_STEP, " and ", TIME_SCALE, ", or take a part with ")
        cure += Message(START.parameter, " and ", DURATION.parameter, ".")
        raise InputError(f"{motion.name} would last {motion.duration_s / 3600:.3g} hours; a run may last 2.", cure)
    return motion


def _integrated(
    accel_m_s2: Array, drift_hz: float, band_hz: tuple[float, float] | None, time_scale: float
) -> ConditionedMotion:
    rests = (REST_BEFORE_S * TICK_HZ, REST_AFTER_S * TICK_HZ)
    displacement_m = np.pad(integrate(accel_m_s2, TICK_S, drift_hz), rests)
    return ConditionedMotion(second_derivative(displacement_m), displacement_m, band_hz, time_scale)


def _energy_kept(conditioned: ConditionedMotion, timed: Motion) -> float:
    whole = float(np.sum(timed.accel_m_s2**2)) * timed.dt_s
    return min(1.0, float(np.sum(conditioned.target_m_s2**2)) * TICK_S / whole) if whole else 1.0


def _drive_fractions(conditioned: ConditionedMotion, table: TableSpec) -> dict[str, float]:
    usages = drive_usages(table, conditioned.displacement_m, to_steps(conditioned.displacement_m, table))
    return {usage.name: usage.fraction for usage in usages}


def _suits(conditioned: ConditionedMotion, table: TableSpec) -> bool:
    in_band = all(usage.ok for usage in band_usages(table, conditioned.target_m_s2, conditioned.band_hz))
    return in_band and max(_drive_fractions(conditioned, table).values()) <= 1


def _band_then_time(motion: Motion, table: TableSpec, time_scale: float) -> ConditionedMotion:
    low_hz, high_hz = table.band_hz
    timed = _timed(motion, time_scale)
    (middle_hz,) = energy_frequencies_hz(timed.accel_m_s2 - timed.accel_m_s2.mean(), timed.dt_s, (0.5,))
    # Limiting the band would leave little of a motion that lies mostly below it, so that is brought up first.
    centre_hz = math.sqrt(low_hz * high_hz)
    first = rounded_down(float(np.clip(middle_hz / min(2 * low_hz, centre_hz), _SHORTEST_TIME_SCALE, 1)))

    def limited(factor: float) -> ConditionedMotion:
        scale = max(0.01, time_scale * factor)
        timed = motion.scaled(scale)
        bottom_hz = max(low_hz, min(low_hz * first / factor, centre_hz))
        accel_m_s2 = to_ticks(timed.accel_m_s2 - timed.accel_m_s2.mean(), timed.dt_s, high_hz, bottom_hz)
        conditioned = _integrated(accel_m_s2, 0.4 * bottom_hz, (bottom_hz, high_hz), scale)
        kept = _energy_kept(conditioned, timed)
        change = f" limited the band to {bottom_hz:.2g} to {high_hz:g} Hz, which keeps {kept:.0%} of the energy."
        return replace(conditioned, notes=(Message(FIT, change),))

    conditioned = limited(first)
    used = _drive_fractions(conditioned, table)
    fractions = {name: max(fraction / _TABLE_FRACTION, 1e-9) for name, fraction in used.items()}
    # Time does not change acceleration, so what that forces off the amplitude need not come off time as well.
    cut = max(1.0, fractions["acceleration"])
    needed = min(math.sqrt(cut / fractions["stroke"]), cut / fractions["speed"], cut / fractions["step rate"])
    factor = rounded_down(max(first * needed, _SHORTEST_TIME_SCALE, 2 * middle_hz / high_hz))
    return limited(factor) if factor < first else conditioned


def _weakened(conditioned: ConditionedMotion, rig: Rig, follows_drive: bool) -> ConditionedMotion:
    base_m_s2 = second_derivative(conditioned.displacement_m) if follows_drive else conditioned.target_m_s2

    @cache
    def fractions_at(scale: float) -> dict[str, float]:
        building, _ = predicted_usages(rig, scale * base_m_s2, _STIFFNESS_FACTORS)
        scaled = replace(conditioned, displacement_m=scale * conditioned.displacement_m)
        fractions = {usage.name: usage.fraction / _BUILDING_FRACTION for usage in building}
        return fractions | _drive_fractions(scaled, rig.table)

    fractions = fractions_at(1.0)
    reason = max(fractions, key=lambda name: fractions[name])
    if fractions[reason] <= 1:
        return conditioned
    scale = scale_within(lambda scale: max(fractions_at(scale).values()))
    note = Message(FIT, f" scaled amplitude by {scale:g}, to stay clear of the limit on {reason}.")
    return replace(
        conditioned,
        target_m_s2=scale * conditioned.target_m_s2,
        displacement_m=scale * conditioned.displacement_m,
        amplitude_scale=scale,
        notes=(*conditioned.notes, note),
    )

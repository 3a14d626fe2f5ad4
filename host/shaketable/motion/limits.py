"""A rig's limits, and how much of each a motion uses. Whatever is about to move the rig asks here."""

from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array, peak
from shaketable.core.levels import DAMPER, RAFT, TABLE, Level
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.model import Peaks
from shaketable.motion.base import Steps
from shaketable.motion.conditioning import TICK_S, energy_frequencies_hz, second_derivative
from shaketable.rig import Rig
from shaketable.rig.spans import Span
from shaketable.rig.table import ROUNDING_STEPS, TableSpec

LOWEST = "lowest frequency"
HIGHEST = "highest frequency"
DRIFT = "drift"
FLOOR_ACCELERATION = "floor acceleration"
SENSOR_RANGE = "sensor range"
_TRAVELS = {RAFT: "raft travel", DAMPER: "damper stroke"}
_OUTSIDE_BAND = 0.05  # the fraction of a record's energy that may lie beyond each end of the band


@dataclass(frozen=True)
class Usage:
    """How much of one limit is used.

    Attributes:
        name: The limit, such as "stroke" or "drift".
        used: The motion's peak, in ``unit``.
        limit: What the rig allows, in ``unit``.
        unit: The unit that users are shown.
        where: The storey or level that comes nearest to the limit, if it has several.
    """

    name: str
    used: float
    limit: float
    unit: str
    where: str = ""

    @property
    def fraction(self) -> float:
        """Above 1 when the limit is passed."""
        if self.name == LOWEST:
            return self.limit / max(self.used, 1e-3)
        return self.used / self.limit

    @property
    def ok(self) -> bool:
        return self.fraction <= 1 + 1e-9

    @property
    def of_band(self) -> bool:
        """Whether it is a limit on frequency, which no weakening cures."""
        return self.name in (LOWEST, HIGHEST)

    @property
    def of_building(self) -> bool:
        """Whether it is an abort level or a sensor's range, and so rests on a prediction."""
        return self.name in (DRIFT, FLOOR_ACCELERATION, SENSOR_RANGE, *_TRAVELS.values())

    @property
    def label(self) -> str:
        return f"{self.name} ({self.where})" if self.where else self.name

    def amount(self, value: float) -> str:
        """A value in this limit's unit, as text."""
        if np.isinf(value):
            return "the model collapses"
        return f"{value:,.0f} {self.unit}" if value >= 1000 else f"{value:.3g} {self.unit}"


def drive_usages(table: TableSpec, displacement_m: Array, steps: Steps) -> tuple[Usage, ...]:
    """The drive's limits, judged on whole steps as the firmware judges them: what passes never trips it."""
    speed = np.diff(steps, prepend=0, append=0)
    step_rate_hz = peak(speed) * TICK_HZ
    stepped_m_s2 = (peak(np.diff(speed, append=0)) - ROUNDING_STEPS) * TICK_HZ**2 / table.steps_per_m
    accel_m_s2 = max(peak(second_derivative(displacement_m)), stepped_m_s2)
    return (
        Usage("stroke", peak(steps) / table.steps_per_mm, table.travel_steps / table.steps_per_mm, "mm"),
        Usage("speed", step_rate_hz / table.steps_per_mm, table.speed_mm_s, "mm/s"),
        Usage("acceleration", accel_m_s2 / G_M_S2, table.acceleration_g, "g"),
        Usage("step rate", step_rate_hz, table.step_rate_hz, "steps/s"),
    )


def band_usages(table: TableSpec, accel_m_s2: Array, band_hz: tuple[float, float] | None) -> tuple[Usage, ...]:
    """The table's band against ``band_hz``, or else against the band that holds most of the motion's energy."""
    if not accel_m_s2.any():
        return ()
    low_hz, high_hz = band_hz or energy_frequencies_hz(accel_m_s2, TICK_S, (_OUTSIDE_BAND, 1 - _OUTSIDE_BAND))
    return Usage(LOWEST, low_hz, table.band_hz[0], "Hz"), Usage(HIGHEST, high_hz, table.band_hz[1], "Hz")


def abort_drift_m(rig: Rig) -> Array:
    """The drift of each storey at which a run is stopped."""
    building = rig.building
    if building.has_heights:
        level_m = rig.aborts.drift_ratio * np.array(building.heights_m)
    else:
        level_m = np.full(building.floors, rig.aborts.sway_mm / 1000 / building.floors)
    return np.asarray(level_m if building.safe_drifts_m is None else np.minimum(level_m, building.safe_drifts_m))


def abort_travel_m(rig: Rig) -> Array:
    """The movement of each level against the one below at which a run is stopped: the raft and the damper too."""
    limits_m = {RAFT: rig.aborts.raft_travel_mm / 1000, DAMPER: rig.aborts.damper_stroke_mm / 1000}
    drifts_m = abort_drift_m(rig)
    return np.array([drifts_m[level.floor - 1] if level.floor else limits_m[level] for level in rig.building.levels])


def abort_level_m(rig: Rig, span: Span) -> float:
    """The sum of the abort levels of all that lies between two sensors."""
    order = rig.building.sensor_levels
    return float(abort_travel_m(rig)[order.index(span.lower) : order.index(span.upper)].sum())


def past_its_level(rig: Rig, span: Span, peak_m: float, at_least: bool = False) -> str:
    """Such as "the drift of storey 1 reached 41 mm, past the abort level of 37.5 mm (25 % of its height)."."""
    level_m = abort_level_m(rig, span)
    what = {"bearing": "raft's travel", "damper": "damper's stroke"}.get(span.kind, f"drift of {span.name.lower()}")
    why = ""
    if span.kind == "storey" and span.height_m:
        by_height = np.isclose(level_m, rig.aborts.drift_ratio * span.height_m)
        why = f" ({100 * rig.aborts.drift_ratio:g} % of its height)" if by_height else ", which spares its columns"
    reached = Range(1000 * peak_m).words("mm") if at_least else f"{1000 * peak_m:.3g} mm"
    return f"the {what} reached {reached}, past the abort level of {1000 * level_m:.3g} mm{why}."


def floor_limit_m_s2(rig: Rig) -> float:
    """The acceleration below which no floor stops a run, and no sensor on the building clips."""
    ranges_g = [channel.range_g for channel in rig.channels if channel.level != TABLE]
    return float(min([rig.aborts.floor_g, *ranges_g])) * G_M_S2


def building_usages(rig: Rig, peaks: Peaks) -> tuple[Usage, ...]:
    """The sensor range and abort levels that a response of the rig's building uses, each at its worst place."""
    levels = rig.building.levels
    peak_g = dict(zip(levels, (peaks.acceleration_m_s2 / G_M_S2).tolist(), strict=True))
    floors = [
        Usage(FLOOR_ACCELERATION, peak_g[level], rig.aborts.floor_g, "g", level)
        for level in levels
        if level != DAMPER  # which is meant to be thrown about, and trips no abort
    ]
    drifts = []
    travels = []
    for level, drift_m, limit_m in zip(levels, peaks.drift_m.tolist(), abort_travel_m(rig).tolist(), strict=True):
        if level.floor:
            drifts.append(Usage(DRIFT, 1000 * drift_m, 1000 * limit_m, "mm", f"storey {level.floor}"))
        else:
            travels.append(Usage(_TRAVELS[level], 1000 * drift_m, 1000 * limit_m, "mm"))
    sensors = sensor_usages(rig, peak_g | {TABLE: peaks.base_m_s2 / G_M_S2})
    return (*sensors, *_worst(floors), *_worst(drifts), *travels)


def sensor_usages(rig: Rig, peak_g: dict[Level, float]) -> tuple[Usage, ...]:
    """The range of the sensor that comes nearest to clipping, among those on the levels given."""
    usages = [
        Usage(SENSOR_RANGE, peak_g[Level(channel.level)], channel.range_g, "g", channel.level)
        for channel in rig.channels
        if channel.level in peak_g
    ]
    return _worst(usages)


def _worst(usages: list[Usage]) -> tuple[Usage, ...]:
    if not usages:
        return ()
    worst = max(usages, key=lambda usage: usage.fraction)
    return (replace(worst, where="") if np.isinf(worst.used) else worst,)  # a collapse is of the whole building

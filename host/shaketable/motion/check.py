"""The check before a run: how much of each limit a motion uses."""

import math
from dataclasses import dataclass

import numpy as np

import shearframe
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.base import Floats, Motion, Steps
from shaketable.motion.conditioning import TICK_S, energy_frequencies_hz, filtered, second_derivative
from shaketable.rig import Rig
from shaketable.rig.table import ROUNDING_STEPS, Table

LOWEST, HIGHEST = "lowest frequency", "highest frequency"
_FINER = 3  # Newmark steps a tick: its period error at a whole tick is wider than a light resonance
_OUTSIDE_BAND = 0.05  # the share of a record's energy that may lie beyond each end of the band


@dataclass(frozen=True)
class Usage:
    """One limit, in the unit shown to users. ``share`` is above 1 when the limit is passed."""

    name: str
    used: float
    limit: float
    unit: str
    where: str = ""

    @property
    def share(self) -> float:
        if self.name == LOWEST:
            return self.limit / max(self.used, 1e-3)
        return self.used / self.limit

    @property
    def ok(self) -> bool:
        return self.share <= 1 + 1e-9

    @property
    def label(self) -> str:
        return f"{self.name} ({self.where})" if self.where else self.name

    def amount(self, value: float) -> str:
        return f"{value:,.0f} {self.unit}" if value >= 1000 else f"{value:.3g} {self.unit}"


@dataclass(frozen=True)
class Check:
    """The peaks are predicted from the rig's description of the building: each storey's, and its parts' if any."""

    usages: tuple[Usage, ...]
    peak_drift_m: tuple[float, ...]
    peak_g: float
    peak_bearing_travel_m: float | None = None
    peak_damper_stroke_m: float | None = None

    def __getitem__(self, name: str) -> Usage:
        return {usage.name: usage for usage in self.usages}[name]

    @property
    def ok(self) -> bool:
        return all(usage.ok for usage in self.usages)

    @property
    def problem(self) -> str:
        """Every limit that is passed, or nothing."""
        lines = [
            f"  {usage.label}: {usage.amount(usage.used)}, but the limit is {usage.amount(usage.limit)}"
            for usage in self.usages
            if not usage.ok
        ]
        return "\n".join(["This motion is past the rig's limits, so nothing has moved.", *lines]) if lines else ""

    @property
    def cure(self) -> str:
        if self.ok:
            return ""
        if any(not usage.ok for usage in self.usages if usage.name in (LOWEST, HIGHEST)):
            return "Add --fit to bring it within them, or choose frequencies within the table's band."
        worst = max(usage.share for usage in self.usages if usage.name not in (LOWEST, HIGHEST))
        pga_g = rounded_down(0.97 * self.peak_g / worst)
        return f"Add --fit to bring it within them, or weaken it to about --pga {pga_g:g}."

    def require(self) -> None:
        """Refuse a motion that is past a limit."""
        if not self.ok:
            raise InputError(self.problem, self.cure)


def rounded_down(value: float) -> float:
    """To two figures, so that the number shown to the user is the number used."""
    if value <= 0:
        return 0.0
    decimals = 1 - math.floor(math.log10(value))
    return float(round(math.floor(value * 10**decimals + 1e-9) / 10**decimals, decimals))


def tuned_elsewhere(motion: Motion | None, rig: Rig) -> bool:
    """Then the table will not turn the drive into the target, and the building is taken to feel the drive itself."""
    return motion is not None and motion.recipe.get("kind") == "tuned" and motion.recipe.get("rig") != rig.name


def check_motion(
    rig: Rig,
    target_m_s2: Floats,
    displacement_m: Floats,
    steps: Steps,
    band_hz: tuple[float, float] | None,
    motion: Motion | None = None,
) -> Check:
    felt_m_s2 = second_derivative(displacement_m) if tuned_elsewhere(motion, rig) else target_m_s2
    building, drifts_m = building_usages(rig, felt_m_s2)
    usages = (*drive_usages(rig.table, displacement_m, steps), *band_usages(rig.table, target_m_s2, band_hz), *building)
    bearing_m, damper_m = drifts_m.pop("raft", None), drifts_m.pop("damper", None)
    return Check(usages, tuple(drifts_m.values()), _peak(target_m_s2) / G_M_S2, bearing_m, damper_m)


def drive_usages(table: Table, displacement_m: Floats, steps: Steps) -> tuple[Usage, ...]:
    """Judged on whole steps, as the firmware judges them, so that a motion that passes never trips it."""
    speed = np.diff(steps, prepend=0, append=0)
    step_rate_hz = _peak(speed) * TICK_HZ
    stepped_m_s2 = (_peak(np.diff(speed, append=0)) - ROUNDING_STEPS) * TICK_HZ**2 / table.steps_per_m
    accel_m_s2 = max(_peak(second_derivative(displacement_m)), stepped_m_s2)
    return (
        Usage("stroke", _peak(steps) / table.steps_per_mm, table.travel_steps / table.steps_per_mm, "mm"),
        Usage("speed", step_rate_hz / table.steps_per_mm, table.speed_mm_s, "mm/s"),
        Usage("acceleration", accel_m_s2 / G_M_S2, table.acceleration_g, "g"),
        Usage("step rate", step_rate_hz, table.step_rate_hz, "steps/s"),
    )


def band_usages(table: Table, accel_m_s2: Floats, band_hz: tuple[float, float] | None) -> tuple[Usage, ...]:
    if not accel_m_s2.any():
        return ()
    low_hz, high_hz = band_hz or energy_frequencies_hz(accel_m_s2, TICK_S, (_OUTSIDE_BAND, 1 - _OUTSIDE_BAND))
    return Usage(LOWEST, low_hz, table.band_hz[0], "Hz"), Usage(HIGHEST, high_hz, table.band_hz[1], "Hz")


def building_usages(
    rig: Rig, accel_m_s2: Floats, stiffness_factors: tuple[float, ...] = (1.0,)
) -> tuple[tuple[Usage, ...], dict[str, float]]:
    """Sensor range and abort levels, and the peak drift below each level: the worst of buildings that much stiffer."""
    frame = rig.building.frame()
    fine = filtered(accel_m_s2, TICK_S, finer=_FINER)
    drift_m, level_m_s2 = np.zeros(len(frame.levels)), np.zeros(len(frame.levels))
    for factor in stiffness_factors:
        # A frame k times as stiff answers as this one does to a motion √k times as slow, with 1/k of the drift.
        response = shearframe.respond(frame, fine, TICK_S / _FINER * math.sqrt(factor))
        drift_m = np.maximum(drift_m, np.abs(response.level_drift_m).max(axis=0) / factor)
        level_m_s2 = np.maximum(level_m_s2, np.abs(response.level_acceleration_m_s2).max(axis=0))
    peak_g = dict(zip(frame.levels, (level_m_s2 / G_M_S2).tolist(), strict=True)) | {"table": _peak(fine) / G_M_S2}

    drifts = [
        Usage("drift", 1000 * float(drift), 1000 * rig.aborts.drift_ratio * height_m, "mm", f"storey {storey}")
        for storey, (drift, height_m) in enumerate(
            zip(drift_m[frame.floor_slice], rig.building.heights_m, strict=True), 1
        )
    ]
    sensors = [
        Usage("sensor range", peak_g[channel.level], channel.range_g, "g", channel.level)
        for channel in rig.channels
        if channel.range_g
    ]
    floors = [
        Usage("floor acceleration", peak_g[level], rig.aborts.floor_g, "g", level)
        for level in frame.levels
        if level != "damper"  # which is meant to be thrown about, and trips no abort
    ]
    worst = tuple(max(group, key=lambda usage: usage.share) for group in (sensors, floors, drifts) if group)
    return worst, dict(zip(frame.levels, drift_m.tolist(), strict=True))


def _peak(values: Floats | Steps) -> float:
    return float(np.abs(values).max())

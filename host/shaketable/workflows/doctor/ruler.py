"""A steady sway that a ruler can measure: the one check of drift that owes nothing to the sensors or the motor."""

from dataclasses import dataclass

from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.device.terms import STEPS_PER_MM
from shaketable.rig.spans import level_name
from shaketable.workflows.doctor.findings import Finding
from shaketable.workflows.doctor.scale import NO_MODE_HZ
from shaketable.workflows.doctor.signals import reach_mm
from shaketable.workflows.doctor.trials import Trials
from shaketable.workflows.doctor.wiring import Wiring

_RATIO = 0.65
_STEADY_S = 20.0
_READING_MM = 1.0  # how far a reading may be off
_FRACTION = 0.04  # and the sensors


@dataclass(frozen=True)
class RulerTravel:
    """End-to-end travel by the sensors. Below the first mode both move together, so the difference is drift."""

    table_mm: float
    top_mm: float
    level: str
    frequency_hz: float

    @property
    def sway_mm(self) -> float:
        return self.top_mm - self.table_mm

    @property
    def text(self) -> str:
        return (
            f"By the sensors, the table travelled {self.table_mm:.1f} mm from end to end and {level_name(self.level)} "
            f"{self.top_mm:.1f} mm, a drift of {self.sway_mm:.1f} mm."
        )


def swing(trials: Trials, wiring: Wiring, steps_per_mm: float) -> RulerTravel:
    """Sway the table steadily below the first mode, and measure what a ruler should read."""
    sensors = wiring.sensors
    top = max(i for i, sensor in enumerate(sensors) if sensor.channel.level != "damper")
    frequency_hz = _RATIO * min(wiring.first_mode_hz or NO_MODE_HZ, NO_MODE_HZ)
    steps = round(float(reach_mm(trials.rig.table, steps_per_mm, frequency_hz, 10.0, 0.15)) * steps_per_mm)
    moved = trials.tone("Swaying for the ruler", sensors, steps, frequency_hz, _STEADY_S, ramp_cycles=4.0)
    travel_mm = 2 * steps * moved.size * [sensor.channel.gain for sensor in sensors]
    return RulerTravel(float(travel_mm[0]), float(travel_mm[top]), sensors[top].channel.level, frequency_hz)


def judge_ruler(measured: RulerTravel, table_mm: float, top_mm: float) -> Finding:
    """Compare a ruler's readings, in mm from end to end, with what the sensors measured."""
    if not (0 < table_mm < 1000 and 0 < top_mm < 1000):
        raise InputError("a ruler's reading must be a length in millimetres.", "Give the travel from end to end.")
    text = f"{measured.text} The ruler says {table_mm:g} and {top_mm:g} mm, a drift of {top_mm - table_mm:.3g} mm."
    if abs(table_mm - measured.table_mm) > _READING_MM + _FRACTION * measured.table_mm:
        cure: str = Message("Read the ruler again. If it holds, ", STEPS_PER_MM)
        cure += " and the table's sensor are both off, or the belt slips."
        return Finding("ruler", "failed", text, cure)
    if abs(top_mm - table_mm - measured.sway_mm) > 1.5 * _READING_MM + _FRACTION * measured.sway_mm:
        cure = (
            "Read the ruler again. If it holds, a sensor is loose, or its floor tilts as it sways: stiffen the floors."
        )
        return Finding("ruler", "failed", text, cure)
    return Finding("ruler", "ok", text)

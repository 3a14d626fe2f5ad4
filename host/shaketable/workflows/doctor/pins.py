"""Tells analog sensors from open pins.

At rest the two can read alike. An open pin also echoes the one that was read before it, so it seems to feel a shake.
Only a pin that feels one while it alone is read holds a sensor.
"""

from collections.abc import Sequence
from contextlib import suppress

from shaketable.workflows.doctor.at_rest import ExaminedSensor
from shaketable.workflows.doctor.signals import reach_mm
from shaketable.workflows.doctor.trials import Trials, Unfelt

_HZ = 1.5
_MOST_MM = 5.0
_MOST_G = 0.05
_LEAST_FRACTION = 0.1  # of the table's motion, which even a floor on an isolator exceeds


def bound_by_pins(trials: Trials, pins: Sequence[ExaminedSensor]) -> float | None:
    """A cautious steps per mm from the first of these pins that feels a nudge, or None if none does."""
    for pin in pins:
        with suppress(Unfelt):
            return trials.bound_steps_per_mm([pin])
    return None


def holds_a_sensor(trials: Trials, pin: ExaminedSensor, steps_per_mm: float) -> bool:
    """Whether this pin, read by itself, feels a gentle sine."""
    amplitude_mm = float(reach_mm(trials.rig.table, steps_per_mm, _HZ, _MOST_MM, _MOST_G))
    moved = trials.tone(f"Trying {pin.channel.level}", [pin], amplitude_mm * steps_per_mm, _HZ)
    return bool(moved.felt[0] and moved.size[0] > _LEAST_FRACTION / steps_per_mm)

"""A ground motion made ready for a hybrid test, and what the whole numerical system makes of it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array, peak
from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE
from shaketable.core.messages import Message
from shaketable.core.terms import CALIBRATE, FIT
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion import LimitCheck, Motion, Plan, plan_from_arrays, plan_motion
from shaketable.motion.check import check_motion
from shaketable.motion.conditioning import second_derivative
from shaketable.motion.fit import FIT_CHANGED_NOTHING, to_steps
from shaketable.motion.kinds import DURATION
from shaketable.rig import Rig
from shaketable.substructuring.split import Split

LONGEST_S = 600
_LONGEST_RINGING_S = 15
_RUNG_OUT = 0.03  # of the peak drift
_FADE_S = 1.0
_REST_S = 1.0
_FIT_FRACTION = 0.7  # of each limit: feedback and a building that is off its model need the rest


@dataclass(frozen=True, eq=False)
class HybridPlan:
    """A hybrid test as far as it is known beforehand. Row n of each array is at tick n, the time of sample n.

    Attributes:
        rig: The rig as described.
        split: Its virtual part and its building.
        ground: The ground's motion as it was conditioned, with its name and notes.
        ground_m: The ground's displacement, and then stillness while the building rings.
        fade: 1 while the table follows the interface, falling to 0 as it returns to its centre.
        interface_m: Where the whole numerical system has the table.
        sway_hz: The mean frequency of that system's drift.
        check: That motion against the rig's limits. Its ``peak_g`` is the ground's.
    """

    rig: Rig
    split: Split
    ground: Plan
    ground_m: Array
    fade: Array
    interface_m: Array
    sway_hz: float
    check: LimitCheck

    @property
    def ground_m_s2(self) -> Array:
        return second_derivative(self.ground_m)

    @property
    def on_table(self) -> Plan:
        """What the table would play if the building were its model, with any advice among its notes."""
        target_m_s2 = second_derivative(self.interface_m)
        table_g = peak(target_m_s2) / G_M_S2
        amplified = f"That is the ground's peak. The virtual part makes it {table_g:.3g} g on the table."
        return replace(
            self.ground,
            target_m_s2=target_m_s2,
            displacement_m=self.interface_m,
            steps=to_steps(self.interface_m, self.rig.table),
            check=self.check,
            notes=(amplified, *self.ground.notes, *calibration_advice(self.rig)),
        )

    def strongest(self, strength: float) -> float:
        """The strength that leaves feedback its room within the limits, if this ground motion has ``strength``."""
        return self.check.strongest(strength, _FIT_FRACTION)

    @property
    def closed_ticks(self) -> int:
        """For how long the table follows the interface."""
        return int(np.count_nonzero(self.fade == 1))


def plan_hybrid(motion: Motion, rig: Rig, *, fit: bool = False, time_scale: float = 1.0) -> HybridPlan:
    """Condition a ground motion for a rig with a virtual part. A limit raises nothing here: see ``check``."""
    if motion.drive_m is not None:
        raise InputError("a tuned motion is a drive for the table, and no ground motion.", "Give the untuned one.")
    ground = plan_motion(motion, rig.model_copy(update={"virtual": None}), fit=fit, time_scale=time_scale)
    if ground.duration_s > LONGEST_S:
        cure = Message("Take a part of it with ", DURATION.parameter, ".")
        raise InputError(f"{motion.name} lasts {ground.duration_s:.0f} s; a hybrid test may last {LONGEST_S}.", cure)
    if not ground.target_m_s2.any():
        raise InputError(f"{motion.name} is zero throughout, so there is nothing to test.", "Give another motion.")
    plan = on_ground(ground, rig)
    if fit and plan.check.amplitude_fraction > _FIT_FRACTION:
        scale = plan.strongest(1.0)
        plan = on_ground(_weakened(ground, rig, scale), rig)
    return plan


def calibration_advice(rig: Rig, source: str = "") -> tuple[str, ...]:
    """A warning, unless the rig shows a calibration that suits a table of this ``source``."""
    calibrated = rig.building.calibrated
    if calibrated is None:
        lack = "The rig shows no calibration"
    elif source == "hardware" and calibrated.source in ("simulated", "emulated"):
        lack = "The rig was calibrated on a simulated building"
    else:
        return ()
    why = ", and the loop leans on the model to bridge the link's delay."
    return (Message(lack, why, " First use ", CALIBRATE, ", and save the result."),)


def _require_sensors(rig: Rig) -> None:
    if not rig.sensors.traits.on_ticks:
        raise InputError(
            f"a hybrid test needs samples on the table's own clock, and {rig.sensors.traits.words} has another.",
            "Wire the sensors to the table's board.",
        )
    levels = [channel.level for channel in rig.channels]
    if TABLE not in levels or len(levels) < 2:
        raise InputError("a hybrid test needs sensors on the table and on the building.", "Put one on every level.")


def _weakened(ground: Plan, rig: Rig, scale: float) -> Plan:
    note = Message(FIT, f" scaled the ground by {scale:g}, since the virtual part changes what the table must do.")
    return plan_from_arrays(
        rig,
        scale * ground.displacement_m,
        motion=ground.motion,
        time_scale=ground.time_scale,
        amplitude_scale=scale * ground.amplitude_scale,
        notes=(*(each for each in ground.notes if each != FIT_CHANGED_NOTHING), note),
    )


def on_ground(ground: Plan, rig: Rig) -> HybridPlan:
    """The hybrid test whose ground moves as this plan would move a table."""
    rig.require_model_scale()
    split = Split.of(rig)
    _require_sensors(rig)
    ending = round((_FADE_S + _REST_S) * TICK_HZ)
    ground_m = np.pad(ground.displacement_m, (0, _LONGEST_RINGING_S * TICK_HZ + ending))
    whole = split.whole_response(second_derivative(ground_m))
    drift_m = whole.level_drift_m[:, split.masses :]
    largest_m = np.abs(drift_m[:-ending]).max(axis=1)
    ringing = int(np.flatnonzero(largest_m >= _RUNG_OUT * largest_m.max())[-1]) + 1
    closed = max(len(ground.displacement_m), ringing)
    ticks = closed + ending
    fade = np.sin(np.pi / 2 * np.interp(np.arange(ticks), [closed - 1, closed + _FADE_S * TICK_HZ], [1, 0])) ** 2

    ground_m = ground_m[:ticks]
    interface_m = fade * (ground_m + whole.level_displacement_m[:ticks, split.masses - 1])
    check = check_motion(rig, second_derivative(interface_m), interface_m, to_steps(interface_m, rig.table), None)
    check = replace(check, peak_g=peak(ground.target_m_s2) / G_M_S2)
    sway_rad_s = TICK_HZ * float(np.linalg.norm(np.diff(drift_m, axis=0)) / np.linalg.norm(drift_m))
    return HybridPlan(rig, split, ground, ground_m, fade, interface_m, sway_rad_s / math.tau, check)

"""A motion made ready for one rig: the setpoints to play, the target to score against, and the check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import HYBRID, PGA, RIG
from shaketable.core.units import TICK_HZ
from shaketable.motion.base import Motion, Steps
from shaketable.motion.check import LimitCheck, check_motion, tuned_elsewhere
from shaketable.motion.conditioning import TICK_S, second_derivative
from shaketable.motion.fit import LONGEST_S, as_given, fitted, to_steps
from shaketable.rig import Rig
from shaketable.rig.labels import key_term

WITHOUT_VIRTUAL = Message(
    "The rig's virtual part is left out, so the building is on rock. For that part, use ", HYBRID, "."
)


@dataclass(frozen=True, eq=False)
class Plan:
    """A motion made ready for one rig.

    The three arrays have one length, with sample n at n / ``rate_hz`` seconds, and are zero at both ends.
    ``steps`` is ``displacement_m`` in whole motor steps. ``target_m_s2`` is the displacement's second derivative,
    except for a tuned motion. ``notes`` say what was changed, the motion's own notes first.
    """

    motion: Motion
    target_m_s2: Array
    displacement_m: Array
    steps: Steps
    check: LimitCheck
    time_scale: float = 1.0
    amplitude_scale: float = 1.0
    notes: tuple[str, ...] = ()
    band_hz: tuple[float, float] | None = None
    rate_hz: int = TICK_HZ

    @property
    def duration_s(self) -> float:
        return len(self.steps) / self.rate_hz

    @property
    def as_played(self) -> Motion:
        """The target as a motion of its own."""
        return Motion(self.target_m_s2, 1 / self.rate_hz, self.motion.name, notes=self.notes)

    def with_notes(self, more: Sequence[str]) -> "Plan":
        return replace(self, notes=(*self.notes, *more))


def plan_motion(motion: Motion, rig: Rig, *, fit: bool = False, time_scale: float = 1.0) -> Plan:
    """Condition a motion for a rig. A limit raises nothing here: see ``plan.check``."""
    conditioned = fitted(motion, rig, time_scale) if fit else as_given(motion, rig.table, time_scale)
    steps = to_steps(conditioned.displacement_m, rig.table)
    notes = list(motion.notes)
    if time_scale != 1:
        notes.append(f"Time is scaled by {time_scale:g}, as asked.")
    notes.extend(conditioned.notes)
    if rig.virtual is not None:
        notes.append(WITHOUT_VIRTUAL)
    if tuned_elsewhere(motion, rig):
        missed = f"The rig here is {rig.name}, so the table will miss the target."
        notes.append(Message(missed, " Check ", RIG, ", or tune again."))
    if conditioned.target_m_s2.any() and np.abs(steps).max() < 3:
        too_small = "The table would move less than three motor steps, too few to follow this motion."
        notes.append(Message(too_small, " Raise ", PGA, "."))
    return Plan(
        motion,
        conditioned.target_m_s2,
        conditioned.displacement_m,
        steps,
        check_motion(rig, conditioned.target_m_s2, conditioned.displacement_m, steps, conditioned.band_hz, motion),
        conditioned.time_scale,
        conditioned.amplitude_scale,
        tuple(notes),
        conditioned.band_hz,
    )


def plan_from_arrays(
    rig: Rig,
    displacement_m: Array,
    *,
    target_m_s2: Array | None = None,
    steps: Steps | None = None,
    motion: Motion | None = None,
    time_scale: float = 1.0,
    amplitude_scale: float = 1.0,
    notes: tuple[str, ...] = (),
) -> Plan:
    """A plan that plays these very setpoints, one a tick, rests included. It is checked like any other.

    The band is taken to be the table's, since whoever made the arrays has chosen their frequencies.
    """
    displacement_m = np.asarray(displacement_m, dtype=float)
    if displacement_m.ndim != 1 or len(displacement_m) < 2 or not np.isfinite(displacement_m).all():
        raise InputError("The displacement is not a row of numbers.", "Give one value for each tick.")
    target_m_s2 = second_derivative(displacement_m) if target_m_s2 is None else np.asarray(target_m_s2, dtype=float)
    own_steps = to_steps(displacement_m, rig.table)
    steps = own_steps if steps is None else np.asarray(steps, dtype=np.int64)
    if not displacement_m.shape == target_m_s2.shape == steps.shape or not np.isfinite(target_m_s2).all():
        raise InputError("The target, displacement and steps do not match.", "Give one value of each for each tick.")
    if np.abs(steps - own_steps).max() > 1:
        problem = Message("These steps were made for a table with other ", key_term("steps_per_mm"), ".")
        raise InputError(problem, "Plan the motion again.")
    if steps[0] or steps[-1]:
        raise InputError("This motion does not start and end at the centre.", "Make its first and last values zero.")
    band_hz = rig.table.band_hz
    check = check_motion(rig, target_m_s2, displacement_m, steps, band_hz, motion)
    motion = motion or Motion(target_m_s2, TICK_S)
    return Plan(motion, target_m_s2, displacement_m, steps, check, time_scale, amplitude_scale, notes, band_hz)


def still_plan(rig: Rig, seconds: float) -> Plan:
    """The table held at its centre."""
    if not 2 * TICK_S <= seconds <= LONGEST_S:
        raise InputError(f"A run cannot last {seconds:g} s.", f"Give {2 * TICK_S:g} to {LONGEST_S} s.")
    zeros = np.zeros(round(seconds * TICK_HZ))
    return plan_from_arrays(rig, zeros, motion=Motion(zeros, TICK_S, "still", {"kind": "still", "duration_s": seconds}))

"""Carrying out one step."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from shaketable.analysis.cautions import run_cautions
from shaketable.core.errors import InputError, RigError
from shaketable.lessons.course import MOTOR_S, Course
from shaketable.lessons.description import Step
from shaketable.lessons.measures import MOTOR_MARGIN_S, Observation
from shaketable.motion import Plan, plan_from_arrays, still_plan
from shaketable.rig import Rig
from shaketable.runs import open_run
from shaketable.runs.manifest import MANIFEST_FILE, default_highpass_hz
from shaketable.workflows.calibrate import calibrate_live
from shaketable.workflows.changes import what_changed
from shaketable.workflows.connection import Connection, Progress, completed
from shaketable.workflows.motor import motor_on
from shaketable.workflows.pluck import pluck_live, pluck_run

_SECONDS = {"calibrate": 62.0, "motor": MOTOR_S + MOTOR_MARGIN_S, "forecast": 0.5}


class MissedPluck(RigError):
    """The rig is well, but the recording holds no ringing to measure."""


def expected_s(step: Step) -> float:
    """Roughly, for the progress bar."""
    return _SECONDS.get(step.do) or 3 + ((step.motion and step.motion.duration_s) or 20)


def _checked_for(rig: Rig, plan: Plan) -> Plan:
    """The plan with a check that is this rig's own."""
    return replace(plan, check=plan_from_arrays(rig, plan.displacement_m, target_m_s2=plan.target_m_s2).check)


def perform(
    step: Step, course: Course, connection: Connection, out: Path, earlier: Mapping[str, Observation], tell: Progress
) -> Observation:
    rig = course.rig(step)
    seen = Observation(step, course.rig(step, described=True))
    if step.do == "forecast":
        assert seen.described is not None
        now, before = (max(_checked_for(r, course.plan(step)).check.peak_drift_m) for r in (rig, seen.described))
        seen.forecasts_m = (now, before)
        return seen
    connection.rig = rig
    if step.do == "calibrate":
        seen.calibration = calibrate_live(connection, out=out, progress=tell)
        seen.run = open_run(seen.calibration.run_dir)
        seen.warnings += seen.calibration.warnings
        alike = (other.calibration for other in earlier.values() if other.step.floors == step.floors)
        if first := next(filter(None, alike), None):
            seen.changes = what_changed(first, seen.calibration)
            seen.warnings += seen.changes.warnings
    elif step.do == "motor":
        _spin(seen, course, connection, out, tell)
    elif step.plucked_by_hand:
        try:
            seen.pluck = pluck_live(connection, out=out, progress=tell)
        except RigError as error:
            if not connection.in_process and (out / MANIFEST_FILE).exists() and open_run(out).outcome == "completed":
                raise MissedPluck(*error.args) from None
            raise
        seen.run = open_run(seen.pluck.run_dir)
    else:
        _shake(seen, _checked_for(rig, course.plan(step)), connection, out, tell)
    if seen.pluck:
        seen.warnings += seen.pluck.decay.warnings
    assert seen.run is not None
    # A real motor is already running when its recording begins, as it should be.
    seen.warnings += [text for text in run_cautions(seen.run, rig) if not (step.speed_ratio and "from rest" in text)]
    return seen


def _shake(seen: Observation, plan: Plan, connection: Connection, out: Path, tell: Progress) -> None:
    step = seen.step
    frequency_hz = plan.motion.recipe.get("frequency_hz", math.inf) / plan.time_scale
    # The usual filter would hide half of a slow pulse from a stiff building's traces, and so flatter that building.
    corner_hz = min(default_highpass_hz(connection.rig), float(f"{frequency_hz / 3:.2g}"))
    seen.run = completed(connection.shake(plan, out, title=step.title, highpass_hz=corner_hz, progress=tell))
    seen.band_hz = plan.band_hz
    seen.drive_hz = frequency_hz if plan.motion.recipe["kind"] == "sine" else None
    if plan.amplitude_scale != 1:
        seen.warnings.append(
            f"The motion was cut to {100 * plan.amplitude_scale:.0f} %, to stay within the rig's limits."
        )
    if step.motion and plan.time_scale != step.motion.time_scale:
        seen.warnings.append(f"The motion's time was scaled by {plan.time_scale:.2g}, to stay within the rig's limits.")
    cure = f"Check that the table moves and that the sensors are fixed. The samples are in {out}."
    if step.do == "pluck":
        try:
            seen.pluck = pluck_run(seen.run)
        except InputError as error:  # the table has moved, so this is no longer a matter of bad input
            raise RigError(error.problem, cure) from None
    if step.do == "sweep":
        swept_hz, gain = seen.response
        if not (gain.max() > 2 and swept_hz[0] < seen.natural_hz < swept_hz[-1]):
            raise RigError(
                f"The building has no clear resonance from {swept_hz[0]:.1f} to {swept_hz[-1]:.1f} Hz.",
                f"If the rig file is far from the building, calibrate it first. {cure}",
            )


def _spin(seen: Observation, course: Course, connection: Connection, out: Path, tell: Progress) -> None:
    """A real motor is run by hand, and only recorded."""
    planned = course.motor(seen.step)
    seen.drive_hz = planned.speed_hz
    if connection.in_process:
        seen.run = completed(motor_on(connection, planned, out, tell))
    else:
        plan = still_plan(connection.rig, MOTOR_S + MOTOR_MARGIN_S)
        seen.run = completed(connection.shake(plan, out, title=seen.step.title, progress=tell))

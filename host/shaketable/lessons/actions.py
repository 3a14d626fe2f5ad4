"""Carrying out one step."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from shaketable.analysis.cautions import run_cautions
from shaketable.bench.jobs.shake import UNSETTLED
from shaketable.core.errors import InputError, RigError
from shaketable.core.progress import Progress
from shaketable.lessons.description import Step
from shaketable.lessons.filming import film_a_pluck
from shaketable.lessons.measures import MOTOR_MARGIN_S, Observation
from shaketable.lessons.planner import MOTOR_S, Planner
from shaketable.lessons.pushing import PUSH_S, listen_to_pushes
from shaketable.motion import Plan, plan_from_arrays, still_plan
from shaketable.rig import Rig
from shaketable.runs import open_run
from shaketable.runs.manifest import MANIFEST_FILE
from shaketable.substructuring.plan import on_ground
from shaketable.workflows.calibrate import calibrate_live
from shaketable.workflows.changes import what_changed
from shaketable.workflows.connection import Connection, completed
from shaketable.workflows.hybrid import hybrid_on
from shaketable.workflows.motor import motor_on
from shaketable.workflows.pluck import pluck_live, pluck_run

_SECONDS = {"calibrate": 62.0, "motor": MOTOR_S + MOTOR_MARGIN_S, "forecast": 0.5, "push": PUSH_S}


class MissedPluck(RigError):
    """The rig is well, but the recording holds no ringing to measure."""


def expected_s(step: Step) -> float:
    """Roughly how long a step takes, for the progress bar."""
    if step.do in _SECONDS:
        return _SECONDS[step.do]
    duration_s = step.motion.duration_s if step.motion else None
    return 3 + (duration_s or 20)


def _checked_for(rig: Rig, plan: Plan) -> Plan:
    """The plan with a check that is this rig's own."""
    return replace(plan, check=plan_from_arrays(rig, plan.displacement_m, target_m_s2=plan.target_m_s2).check)


def perform(
    step: Step,
    planner: Planner,
    connection: Connection,
    out: Path,
    earlier: Mapping[str, Observation],
    progress: Progress,
) -> Observation:
    """Carry out ``step`` and store its runs in ``out``. ``earlier`` holds what the steps before it found."""
    rig = planner.rig(step)
    observed = Observation(step, planner.rig(step, described=True))
    if step.do == "forecast":
        forecast(observed, rig, planner.plan(step))
        return observed
    if step.do == "push":
        record = film_a_pluck if planner.lesson.filmed else listen_to_pushes
        return record(step, rig, connection, out, progress)
    connection.rig = rig
    if step.do == "calibrate":
        observed.calibration = calibrate_live(connection, out=out, progress=progress)
        observed.run = open_run(observed.calibration.run_dir)
        observed.warnings += observed.calibration.warnings
        compare_with_first(observed, earlier)
    elif step.do == "motor":
        _spin(observed, planner, connection, out, progress)
    elif step.plucked_by_hand:
        try:
            observed.pluck = pluck_live(connection, out=out, progress=progress)
        except RigError as error:
            if not connection.in_process and (out / MANIFEST_FILE).exists() and open_run(out).outcome == "completed":
                raise MissedPluck(*error.args) from None
            raise
        observed.run = open_run(observed.pluck.run_dir)
    else:
        _shake(observed, _checked_for(rig, planner.plan(step)), connection, out, progress)
    if observed.pluck:
        observed.warnings += observed.pluck.decay.warnings
    assert observed.run is not None
    # A real motor is already running when its recording begins, as it should be.
    observed.warnings += [
        text for text in run_cautions(observed.run, rig) if not (step.speed_ratio and text == UNSETTLED)
    ]
    return observed


def forecast(observed: Observation, rig: Rig, plan: Plan) -> None:
    """Work out the largest drift on the model of ``rig``, and on the one that was described."""
    assert observed.described is not None
    observed.model = rig
    observed.plan = plan
    observed.forecast_m = max(_checked_for(rig, plan).check.peak_drift_m)
    observed.described_forecast_m = max(_checked_for(observed.described, plan).check.peak_drift_m)


def compare_with_first(observed: Observation, earlier: Mapping[str, Observation]) -> None:
    """Note what has changed since the first calibration of the same frame, if there was one."""
    assert observed.calibration is not None
    alike = (other.calibration for other in earlier.values() if other.step.floors == observed.step.floors)
    if first := next(filter(None, alike), None):
        observed.changes = what_changed(first, observed.calibration)
        observed.warnings += observed.changes.warnings


def _shake(observed: Observation, plan: Plan, connection: Connection, out: Path, progress: Progress) -> None:
    step = observed.step
    if step.virtual:
        run = hybrid_on(connection, on_ground(plan, connection.rig), out, title=step.title, progress=progress)
    else:
        run = connection.shake(plan, out, title=step.title, progress=progress)
    observed.run = completed(run)
    observed.band_hz = plan.band_hz
    observed.drive_hz = observed.wave_hz() if plan.motion.recipe["kind"] == "sine" else None
    if plan.amplitude_scale != 1:
        observed.warnings.append(
            f"The motion was cut to {100 * plan.amplitude_scale:.0f} %, to stay within the rig's limits."
        )
    if step.motion and plan.time_scale != step.motion.time_scale:
        observed.warnings.append(
            f"The motion's time was scaled by {plan.time_scale:.2g}, to stay within the rig's limits."
        )
    cure = f"Check that the table moves and that the sensors are fixed. The samples are in {out}."
    if step.do == "pluck":
        try:
            observed.pluck = pluck_run(observed.run)
        except InputError as error:  # the table has moved, so this is no longer a matter of bad input
            raise RigError(error.problem, cure) from None
    if step.do == "sweep":
        swept_hz, gain = observed.response
        if not (gain.max() > 2 and swept_hz[0] < observed.natural_hz < swept_hz[-1]):
            raise RigError(
                f"The building has no clear resonance from {swept_hz[0]:.1f} to {swept_hz[-1]:.1f} Hz.",
                f"If the rig file is far from the building, calibrate it first. {cure}",
            )


def _spin(observed: Observation, planner: Planner, connection: Connection, out: Path, progress: Progress) -> None:
    """A real motor is run by hand, and only recorded."""
    planned = planner.motor(observed.step)
    observed.drive_hz = planned.speed_hz
    if connection.in_process:
        observed.run = completed(motor_on(connection, planned, out, progress))
    else:
        plan = still_plan(connection.rig, MOTOR_S + MOTOR_MARGIN_S)
        observed.run = completed(connection.shake(plan, out, title=observed.step.title, progress=progress))

"""The main job in one call: make a motion, shake, record, compare."""

from collections.abc import Callable
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.bench.jobs.shake import FORCES
from shaketable.core.errors import InputError
from shaketable.motion import Motion, Plan, make_motion, plan_from_arrays, plan_motion
from shaketable.rig import Rig, load_rig
from shaketable.runs import Run, open_run
from shaketable.workflows.connection import Connection, Progress


def shake(
    motion: Motion | str | Path = "quake",
    rig: Rig | str | Path | None = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    fit: bool = False,
    time_scale: float = 1.0,
    fast: bool = False,
    centred: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Play a motion on a rig, simulated unless ``port`` is given, and compare the run with the rig's model.

    A motion past a limit raises InputError before anything moves. A run that began is returned whatever cut it short,
    so look at ``.run.outcome``.
    """
    rig = load_rig(rig)
    motion = motion if isinstance(motion, Motion) else make_motion(motion)
    plan = plan_motion(motion, rig, fit=fit, time_scale=time_scale)
    plan.check.require()
    with Connection(rig, port, fast=fast, centred=centred, seed=motion.recipe.get("seed", 0)) as connection:
        return compare(connection.shake(plan, out, progress=progress))


def stored_plan(run: Run, rig: Rig) -> Plan:
    """The motion that a run played, checked afresh against ``rig``."""
    told = run.manifest.motion
    if told is None or not {"steps", "displacement_m", "target_m_s2"} <= run.motion.keys():
        raise InputError("this run has no stored motion to play.", "Only a driven run can be repeated.", run.folder)
    target = run.motion["target_m_s2"]
    same_steps = rig.table.steps_per_mm == run.rig.table.steps_per_mm
    return plan_from_arrays(
        rig,
        run.motion["displacement_m"],
        target_m_s2=target,
        steps=run.motion["steps"] if same_steps else None,
        motion=Motion(target, 1 / run.rate_hz, told.name, told.recipe),
        time_scale=told.time_scale,
        amplitude_scale=told.amplitude_scale,
        notes=told.notes,
    )


def repeat_on(
    connection: Connection,
    run: Run,
    out: str | Path | None = None,
    progress: Progress | None = None,
    *,
    title: str = "",
    notes: str = "",
) -> Run:
    """Play a stored run's very setpoints. On the simulated rig it was made with, every sample is the same."""
    if connection.in_process and connection.rig is run.rig and run.rig.simulated.secret:
        raise InputError(
            "this run's simulated building is a secret, so it is not stored with the run.",
            "Repeat it from the lesson, or give another building with --rig.",
            run.folder,
        )
    same_levels = connection.rig.building.levels == run.rig.building.levels
    forces = {key: run.motion[key] for key in FORCES if key in run.motion}
    if forces and not same_levels:
        raise InputError("this run pushed on floors that the rig does not have.", "Leave out --rig.", run.folder)
    return connection.shake(
        stored_plan(run, connection.rig),
        out,
        title=title or run.manifest.title,
        notes=notes,
        highpass_hz=run.manifest.highpass_hz if connection.rig.building == run.rig.building else None,
        forces=forces,
        noise_seed=run.manifest.noise_seed,
        progress=progress,
    )


def repeat(
    run: Run | str | Path,
    rig: Rig | str | Path | None = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    fast: bool = False,
    centred: bool | Callable[[], bool] = False,
    progress: Progress | None = None,
) -> Comparison:
    """Play a stored run again, on its own rig or another."""
    run = open_run(run)
    rig = run.rig if rig is None else load_rig(rig)
    stored_plan(run, rig).check.require()
    with Connection(rig, port, fast=fast, centred=centred) as connection:
        return compare(repeat_on(connection, run, out, progress))

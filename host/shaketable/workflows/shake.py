"""The main job in one call: make a motion, shake, record, compare."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term, option
from shaketable.core.progress import Progress
from shaketable.core.terms import HYBRID, RIG
from shaketable.motion import Motion, Plan, plan_from_arrays
from shaketable.rig import Rig
from shaketable.rig.store import model_only_notes
from shaketable.runs import Run, RunLike, open_run
from shaketable.runs.run import FORCES
from shaketable.sim.faults import with_faults
from shaketable.workflows.connection import Centred, Connection, RigOrConnection, connected, planned, rig_of

_FAULTS = option("faults", "--fault", "Faults")
_SERVE = Term("`shaketable sim`", "`shaketable sim`", "the simulated rig")


def shake(
    motion: Motion | str | Path = "quake",
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    sensor_port: str | None = None,
    phones: Mapping[str, str] | None = None,
    fit: bool = False,
    time_scale: float = 1.0,
    fast: bool = False,
    centred: Centred = False,
    title: str = "",
    notes: str = "",
    seed: int | None = None,
    faults: Sequence[str] = (),
    progress: Progress | None = None,
) -> Comparison:
    """Play a motion on a rig, record it, and compare the run with the rig's model.

    Args:
        motion: A `Motion`, a kind such as "quake", or a record's file. `make_motion` makes one from an array.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default classroom-3.
        out: A new folder for the run. By default one under runs/.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        sensor_port: The port of a second board, whose sketch prints the sensors as text.
        phones: The address that phyphox shows on each phone, by level. They replace the rig's sensors.
        fit: Bring the motion within the rig's limits instead of refusing it.
        time_scale: Multiplies the motion's length and keeps its accelerations: 0.5 is twice as fast.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        title: A name for the run, shown in its report.
        notes: Notes to store with the run.
        seed: Picks the noise of the simulated sensors. By default the motion's own seed, or 0.
        faults: Faults for the simulated rig, such as ``["cut-link@5"]``, with the seconds into the run.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The run beside the model's prediction. A run that began is returned whatever cut it short, so look at
        ``.run.outcome``.

    Raises:
        InputError: An option cannot be used, or the motion passes a limit. Nothing has moved.
        RigError: The table failed before the run began.
    """
    edits = [] if isinstance(rig, Connection) or port else model_only_notes(rig)
    if faults:
        rig = rig_with_faults(rig, port, faults)
    plan = planned(motion, rig_of(rig), fit, time_scale).with_notes(edits)
    plan.check.require()
    if seed is None:
        seed = plan.motion.recipe.get("seed", 0)
    with connected(
        rig, port, sensor_port=sensor_port, phones=phones, fast=fast, centred=centred, seed=seed
    ) as connection:
        return compare(connection.shake(plan, out, title=title, notes=notes, progress=progress))


def rig_with_faults(rig: RigOrConnection, port: str | None, faults: Sequence[str]) -> Rig:
    """The rig with ``faults`` injected, which only one that is about to be simulated can take."""
    if faults and port:
        cure = Message("Give it to ", _SERVE, " instead.")
        raise InputError("only the simulated rig takes faults.", cure, place=_FAULTS)
    if isinstance(rig, Connection):
        raise InputError("the connection is open already.", "Give a rig in its place.", place=_FAULTS)
    return with_faults(rig_of(rig), faults)


def stored_plan(run: Run, rig: Rig) -> Plan:
    """The motion that a run played, checked afresh against ``rig``."""
    recorded = run.manifest.motion
    if recorded is None or not {"steps", "displacement_m", "target_m_s2"} <= run.motion.keys():
        raise InputError("this run has no stored motion to play.", "Only a driven run can be repeated.", run.folder)
    if run.manifest.hybrid is not None and run.outcome != "completed":
        cure = Message("Make the test again with ", HYBRID, ".")
        raise InputError("this hybrid test was cut short, so the rest of its motion is not known.", cure, run.folder)
    target = run.motion["target_m_s2"]
    name = recorded.name if run.manifest.hybrid is None else f"{recorded.name}, replayed with no feedback"
    same_steps = rig.table.steps_per_mm == run.rig.table.steps_per_mm
    return plan_from_arrays(
        rig,
        run.motion["displacement_m"],
        target_m_s2=target,
        steps=run.motion["steps"] if same_steps else None,
        motion=Motion(target, 1 / run.rate_hz, name, recorded.recipe),
        time_scale=recorded.time_scale,
        amplitude_scale=recorded.amplitude_scale,
        notes=recorded.notes,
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
            Message("Repeat it from the lesson, or give another building with ", RIG, "."),
            run.folder,
        )
    same_levels = connection.rig.building.levels == run.rig.building.levels
    forces = {key: run.motion[key] for key in FORCES if key in run.motion}
    if forces and not same_levels:
        cure = "Repeat it on the rig that it was made with."
        raise InputError("this run pushed on floors that the rig does not have.", cure, run.folder)
    return connection.shake(
        stored_plan(run, connection.rig),
        out,
        title=title or run.manifest.title,
        notes=notes,
        highpass_hz=run.manifest.fixed_highpass_hz,
        forces=forces,
        noise_seed=run.manifest.noise_seed,
        progress=progress,
    )


def repeat(
    run: RunLike,
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    sensor_port: str | None = None,
    phones: Mapping[str, str] | None = None,
    fast: bool = False,
    centred: Centred = False,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
) -> Comparison:
    """Play a stored run's setpoints again, and compare the new run with the rig's model.

    Args:
        run: A run, its folder, or a result that has one.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default the run's own rig.
        out: A new folder for the run. By default one under runs/.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        sensor_port: The port of a second board, whose sketch prints the sensors as text.
        phones: The address that phyphox shows on each phone, by level. They replace the rig's sensors.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        title: A name for the new run. By default that of the stored one.
        notes: Notes to store with the new run.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The run beside the model's prediction. A run that began is returned whatever cut it short, so look at
        ``.run.outcome``.

    Raises:
        InputError: The run was not driven, or its motion passes a limit of this rig. Nothing has moved.
        RigError: The table failed before the run began.
    """
    run = open_run(run)
    if rig is None:
        rig = run.rig
    stored_plan(run, rig_of(rig)).check.require()
    with connected(rig, port, sensor_port=sensor_port, phones=phones, fast=fast, centred=centred) as connection:
        return compare(repeat_on(connection, run, out, progress, title=title, notes=notes))

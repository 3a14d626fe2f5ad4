"""A hybrid test: the table plays the top of a virtual part, on which the measured building pushes back."""

from collections.abc import Sequence
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.hybrid import GROUND
from shaketable.bench.jobs.hybrid import ClosedLoop, PlayHybrid, TimeTheLoop
from shaketable.bench.jobs.recorder import Label
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.units import TICK_HZ
from shaketable.motion import Motion, make_motion
from shaketable.rig import Rig
from shaketable.runs import Manifest, Run
from shaketable.runs.manifest import RecordedHybrid
from shaketable.substructuring.plan import HybridPlan, calibration_advice, plan_hybrid
from shaketable.substructuring.probe import plan_probe
from shaketable.substructuring.rehearsal import rehearse
from shaketable.workflows.connection import Centred, Connection, RigOrConnection, connected, recorded_motion, rig_of
from shaketable.workflows.preview import MotionRequest
from shaketable.workflows.shake import rig_with_faults

DEFAULT_HYBRID_RIG = "soil-3"


def hybrid(
    motion: Motion | str | Path = "quake",
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    sensor_port: str | None = None,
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
    """Play a ground motion under the rig's virtual part, with the measured building pushing back on it.

    The loop is first simulated, and the sensors are checked with a small shake. See docs/hybrid.md.

    Args:
        motion: The ground's motion: a `Motion`, a kind such as "quake", or a record's file.
        rig: A rig with a virtual part: a shipped rig's name, a rig file, a `Rig` or an open `Connection`.
            By default soil-3.
        out: A new folder for the run. By default one under runs/.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        sensor_port: As for `shake`. A hybrid test refuses a rig whose sensors are on a second board.
        fit: Bring the motion within the rig's limits instead of refusing it.
        time_scale: Multiplies the motion's length and keeps its accelerations.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        title: A name for the run.
        notes: Notes to store with the run.
        seed: Picks the noise of the simulated sensors. By default the motion's own seed, or 0.
        faults: Faults for the simulated rig, such as ``["stall-link@5"]``, with the seconds into the run.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The run beside the whole numerical system, with the tracking scores under ``.hybrid``. A run that began is
        returned whatever cut it short, so look at ``.run.outcome``.

    Raises:
        InputError: The rig has no virtual part or no model, or the loop would be unstable, pass a limit, or be no
            better than no feedback. Nothing has moved.
        RigError: A sensor is reversed or far from its gain, or the table failed before the run began.
    """
    if rig is None:
        rig = DEFAULT_HYBRID_RIG
    if faults:
        rig = rig_with_faults(rig, port, faults)
    if not isinstance(motion, Motion):
        motion = make_motion(motion)
    plan = plan_hybrid(motion, rig_of(rig), fit=fit, time_scale=time_scale)
    plan.check.require()
    if seed is None:
        seed = motion.recipe.get("seed", 0)
    with connected(rig, port, sensor_port=sensor_port, fast=fast, centred=centred, seed=seed) as connection:
        return compare(hybrid_on(connection, plan, out, title=title, notes=notes, progress=progress))


@heavy
def plan_request(request: MotionRequest, rig: Rig) -> HybridPlan:
    """The test that a motion chosen in the window would make on this rig."""
    motion = make_motion(request.source, **request.options)
    plan = plan_hybrid(motion, rig, fit=request.fit, time_scale=request.time_scale)
    _ = plan.check.reach  # here, and not on the window's thread
    return plan


def hybrid_on(
    connection: Connection,
    plan: HybridPlan,
    out: str | Path | None = None,
    *,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
) -> Run:
    """Time the link, rehearse the loop for its delay, check the sensors, and run the test."""
    rig = plan.rig
    plan.check.require()
    motion = recorded_motion(plan.ground).model_copy(update={"name": f"hybrid {plan.ground.motion.name}"})
    label = Label(title, notes, motion=motion, warnings=calibration_advice(rig, connection.source))
    arrays = {GROUND: plan.ground_m_s2, "ground_m": plan.ground_m}
    seed = connection.fresh_seed()

    def work(folder: Path) -> Manifest:
        pace, sensors = connection.call(TimeTheLoop(rig), progress)
        if progress is not None:
            progress("Rehearsing the loop", 0.0)
        rehearsal = rehearse(plan, sensors, pace.lead)
        probe = plan_probe(rig, plan.split.building)
        recorded = RecordedHybrid(
            lead_ticks=pace.lead,
            round_trip_s=round(pace.round_trip_s, 4),
            closed_s=plan.closed_ticks / TICK_HZ,
            parting_limit_m=rehearsal.setup.parting_m,
            rehearsed_nrmse=rehearsal.closed_nrmse,
            rehearsed_no_feedback_nrmse=rehearsal.open_nrmse,
        )

        def job(centred: bool) -> PlayHybrid:
            loop = ClosedLoop(rehearsal.setup, pace, probe, recorded)
            return PlayHybrid(rig, folder, arrays, label, seed, centred, loop=loop)

        return connection.drive(job, progress)

    return connection.record(out, title or motion.name, work)

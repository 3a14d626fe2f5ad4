"""Calibrate a building: from stored runs, or by shaking it first."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

import numpy as np

from shaketable.analysis.comparison import FROM, TO, compare, scored_window
from shaketable.analysis.prediction import spans_in
from shaketable.bench.process.messages import SHAKING
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.core.levels import Level
from shaketable.core.messages import Message, Term, joined, option
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.terms import OUT, PORT, SENSOR_PORT, WIRING_CHECK
from shaketable.motion import Plan
from shaketable.rig import TABLE, Rig, RigLike, load_rig
from shaketable.runs import Run, RunsLike, each_run, open_run, run_or_folder
from shaketable.runs.calibration import Calibration
from shaketable.runs.calibration_files import PROBE_FOLDER, SWEEPS_FOLDER, runs_in, store_calibration
from shaketable.workflows.calibration_data import calibration_of, shaking_of, table_warnings
from shaketable.workflows.connection import Centred, Connection, RigOrConnection, completed, connected, rig_of
from shaketable.workflows.excitation import blind_plan, probe_plan, sized_plan
from shaketable.workflows.masses import MASSES, Masses, own_rig, weighed
from shaketable.workflows.measured import refuse_unused, sample_warnings
from shearframe import ModelError
from shearframe.identify import identify, identify_parts
from shearframe.identify.fit import MODEL_CHOICES, ModelChoice
from shearframe.identify.slips import with_sliding_bearing

MODEL = option("model", "--model", "Model")
SIZING_DAMPING = (0.003, 0.02)


def calibrate(
    *runs: RunsLike,
    rig: RigOrConnection = None,
    masses_kg: Masses | None = None,
    mass_uncertainty_kg: float | str | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    model: ModelChoice = "auto",
    port: str | None = None,
    sensor_port: str | None = None,
    fast: bool = False,
    centred: Centred = False,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Measure each storey's stiffness and each mode's damping, from the floors' masses.

    If the rig has an isolator or a damper, its frame is taken as known and that part is measured. Storeys
    that do not fit on an isolator are scaled together.

    Args:
        *runs: Stored runs of one building, their folders, or results that have them, one by one or in a list.
            With none, the table shakes the building first.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default the first
            run's own rig, or with no run classroom-3.
        masses_kg: Each floor's mass with its sensor, lowest first, in place of the rig's. A rig with no
            model needs them. A number over 10 may be grams, so give it as text with its unit: "160g".
        mass_uncertainty_kg: How far each mass may be off, in place of the rig's: a number, or text such
            as "2g". By default what a kitchen scale and a forgotten cable give. With 0 none is corrected.
        from_s: Use each stored run from this time on, in seconds.
        to_s: Use each stored run up to this time.
        model: "auto" chooses the simplest model that the data supports, among a wrong mass, joints
            that turn, wall mass, a first mode that changes with amplitude, the sensors' timing,
            storeys that yield, and a bearing that slides. "shear" forces the plain linear frame.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        sensor_port: The port of a second board, whose sketch prints the sensors as text.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a
            function that asks.
        out: A new folder for the new runs. By default they go under runs/.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The fitted values in SI units, with their intervals and warnings. It is also stored in the
        last run's folder.

    Raises:
        InputError: The runs, the rig or an option cannot be used. Nothing has moved.
        RigError: The table shook, but what was recorded cannot be calibrated from.
    """
    if model not in MODEL_CHOICES:
        raise InputError(f'there is no model called "{model}".', f"Give {' or '.join(MODEL_CHOICES)}.", place=MODEL)
    stored: dict[Term, object] = {FROM: from_s, TO: to_s}
    refuse_unused(bool(runs), stored, live={OUT: out, PORT: port, SENSOR_PORT: sensor_port})
    if runs:  # an empty list too, which must not set the table going
        each = [run for given in runs for run in each_run(given)]
        described = None if rig is None else rig_of(rig)
        return calibrate_runs(
            each,
            rig=described,
            masses_kg=masses_kg,
            mass_uncertainty_kg=mass_uncertainty_kg,
            from_s=from_s,
            to_s=to_s,
            model=model,
            progress=progress,
        )
    require_calibratable(rig_of(rig), masses_kg, mass_uncertainty_kg)
    rig_of(rig).require_model_scale()
    with connected(rig, port, sensor_port=sensor_port, fast=fast, centred=centred) as connection:
        return calibrate_live(
            connection,
            masses_kg=masses_kg,
            mass_uncertainty_kg=mass_uncertainty_kg,
            out=out,
            model=model,
            progress=progress,
        )


@heavy
def calibrate_runs(
    runs: RunsLike,
    *,
    rig: RigLike | None = None,
    masses_kg: Masses | None = None,
    mass_uncertainty_kg: float | str | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    model: ModelChoice = "auto",
    store: bool = True,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Calibration:
    """Fit stiffness and damping to stored runs of one building, with ``masses_kg`` or else the rig's masses.

    The window applies to each run. With ``store`` the result is kept in the last run's folder.
    """
    named = map(run_or_folder, each_run(runs))
    given = [run for name in named for run in ([name] if isinstance(name, Run) else runs_in(name))]
    opened = list({run.folder.resolve(): run for run in map(open_run, given)}.values())  # twice is no more evidence
    if not opened:
        raise InputError("There is no run to calibrate from.", "Give at least one run's folder.")
    described = own_rig(opened[0]) if rig is None else load_rig(rig)
    _require_one_building(opened, described)
    if described.building.braces:
        cure = "Calibrate the bare frame. Or give a rig without the braces, to find each storey's stiffness with them."
        raise InputError("a fit cannot tell a storey's own spring from its braces.", cure, described.name)
    described, masses = weighed(described, masses_kg, mass_uncertainty_kg)
    warnings = []
    shakings = []
    for run in opened:
        window = scored_window(run, from_s, to_s)
        shakings.append(shaking_of(run, window))
        warnings += [*sample_warnings(run, window), *table_warnings(run)]

    def report(stage: str, fraction: float) -> None:
        _end_if_set(cancel)
        if progress is not None:
            progress(stage, fraction)

    frame = described.building.frame() if described.building.described else None
    levels = [level for level in opened[0].levels if level != TABLE]
    shared_clock = all(run.source != "imported" and TABLE in run.levels for run in opened)
    try:
        if frame and (frame.isolator or frame.damper):
            found = identify_parts(shakings, frame, levels, shared_clock=shared_clock, progress=report)
            if model == "auto":
                known = described.building.calibrated is not None
                found = with_sliding_bearing(found, shakings, levels, frame_known=known, progress=report)
        else:
            found = identify(
                shakings,
                masses,
                mass_uncertainty_kg=described.building.mass_uncertainty_kg,
                sensor_floors=_floors(opened[0]),
                described_n_per_m=frame.stiffness_n_per_m if frame else None,
                shared_clock=shared_clock,
                model=model,
                height_m=described.building.heights_m,
                wall_mass_kg=frame.wall_mass_kg if frame else 0.0,
                progress=report,
            )
    except ModelError as error:
        raise InputError(str(error), joined("\n", warnings), opened[-1].folder) from None
    calibration = calibration_of(found, opened, described, warnings).model_copy(update={"from_s": from_s, "to_s": to_s})
    if masses_kg is None and calibration.grams_warning:
        cure = Message("Correct them in the rig. If they are right, give them with their unit in ", MASSES, ".")
        raise InputError(calibration.grams_warning, cure, described.name)
    _end_if_set(cancel)
    if store:
        try:
            store_calibration(calibration)
        except InputError as error:
            unsaved = f"The calibration is not kept with the run: {error.file} {error.problem}"
            return calibration.model_copy(update={"warnings": (*calibration.warnings, unsaved)})
    return calibration


@heavy
def main_plan(
    rig: Rig,
    probe_run: Run,
    masses_kg: Masses | None = None,
    *,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Plan:
    """The sweeps for the building that the probe found, whatever the rig says of it."""
    probed = calibrate_runs(probe_run, rig=rig, masses_kg=masses_kg, store=False, progress=progress, cancel=cancel)
    sensors_sound = TABLE in probe_run.levels and len(probed.sensors) == len(_floors(probe_run))
    if probed.failures or probed.unmeasured_storeys or probed.bounded_modes or not sensors_sound:
        return blind_plan(rig)  # an uncertain fit must not license stronger shaking
    # Less damping than found, and further caution wherever the probe itself went further than the fit predicts.
    # Friction damps a gentle probe far more than a strong shake, so high damping is not believed.
    lightest = np.clip(np.subtract(probed.damping_ratios, probed.damping_ci95), *SIZING_DAMPING)
    frame = replace(probed.frame_without_slips, damping_ratio=lightest, damping_model="modal", amplitude=None)
    modelled = probed.rig_with_model
    believed = modelled.model_copy(update={"building": modelled.building.with_storeys(frame.mass_kg).with_frame(frame)})
    traces = compare(probe_run, believed).accelerations
    surprise = max(trace.measured_peak_m_s2 for trace in traces) / max(1e-9, *(t.predicted_peak_m_s2 for t in traces))
    return sized_plan(believed, max(1.0, surprise))


def calibrate_live(
    session: Connection,
    *,
    masses_kg: Masses | None = None,
    mass_uncertainty_kg: float | str | None = None,
    out: str | Path | None = None,
    model: ModelChoice = "auto",
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Calibration:
    """Probe, shake and fit. The two runs go under ``out`` if it is given."""
    rig = session.rig
    require_calibratable(rig, masses_kg, mass_uncertainty_kg)
    if out is not None and Path(out).exists() and (not Path(out).is_dir() or any(Path(out).iterdir())):
        raise InputError("this is already in use.", "Give a new folder, or an empty one.", out)

    def play(plan: Plan, folder: str, doing: str, start: float, span: float) -> Run:
        def follow(stage: str, fraction: float) -> None:
            if cancel is not None and cancel.is_set() and not session.stopped:
                session.stop()
            if progress is not None:
                progress(doing if stage == SHAKING else stage, start + span * fraction)

        _end_if_set(cancel)
        try:
            return completed(session.shake(plan, out and Path(out) / folder, progress=follow))
        except Stopped as stop:
            raise Stopped("The calibration was stopped.", stop.cure) from None

    def fitting(stage: str, fraction: float) -> None:
        if progress is not None:
            progress(stage, 0.95 + 0.05 * fraction)

    def sizing(stage: str, fraction: float) -> None:
        if progress is not None:
            progress("Sizing the sweeps", 0.2 + 0.05 * fraction)

    probe = play(probe_plan(rig), PROBE_FOLDER, "Probing gently", 0.0, 0.2)
    try:
        plan = main_plan(rig, probe, masses_kg, progress=sizing, cancel=cancel)
        sweeps = play(plan, SWEEPS_FOLDER, "Sweeping through the modes", 0.25, 0.7)
        return calibrate_runs(
            [probe, sweeps],
            rig=rig,
            masses_kg=masses_kg,
            mass_uncertainty_kg=mass_uncertainty_kg,
            model=model,
            progress=fitting,
            cancel=cancel,
        )
    except InputError as error:  # the table has moved, so this is no longer a matter of bad input
        cure = Message("Check that the motor has power and that the sensors are fixed; ", WIRING_CHECK, " tests both.")
        raise RigError(error.problem, joined("\n", filter(None, (error.cure, cure))), error.file) from None


def require_calibratable(
    rig: Rig, masses_kg: Masses | None = None, mass_uncertainty_kg: float | str | None = None
) -> None:
    """Refuse a rig that cannot be calibrated, before anything moves."""
    weighed(rig, masses_kg, mass_uncertainty_kg)
    if not any(Level(channel.level).is_floor for channel in rig.channels):
        raise InputError("there is no sensor on any floor.", "Put one on the roof at least.", rig.name)


def _end_if_set(cancel: Event | None) -> None:
    if cancel is not None and cancel.is_set():
        raise Stopped("The calibration was cancelled.")


def _require_one_building(runs: Sequence[Run], rig: Rig) -> None:
    for run in runs:
        spans_in(run, rig)
        if {TABLE, *run.levels} != {TABLE, *runs[0].levels} or run.source != runs[0].source:
            raise InputError(
                f"this run does not have the same sensors and source as {runs[0].folder}.",
                "Calibrate from runs of one building on one rig.",
                run.folder,
            )
    if not _floors(runs[0]):
        raise InputError("this run has no sensor on any floor.", "Record the roof at least.", runs[0].folder)


def _floors(run: Run) -> list[int]:
    return [floor for level in run.levels if (floor := Level(level).floor)]

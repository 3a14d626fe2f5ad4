"""Calibrate a building: from stored runs, or by shaking it first."""

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event

import numpy as np

from shaketable.analysis.comparison import FROM, TO, compare, scored_window
from shaketable.bench.process.messages import Stopped
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError, RigError
from shaketable.core.levels import Level
from shaketable.core.messages import Message, Term, joined
from shaketable.core.offload import heavy
from shaketable.core.terms import OUT, PORT, SENSOR_PORT, WIRING_CHECK
from shaketable.motion import Plan
from shaketable.rig import TABLE, Rig, load_rig
from shaketable.rig.spans import spans_between
from shaketable.runs import Run, open_run
from shaketable.runs.calibration import (
    PROBE_FOLDER,
    SWEEPS_FOLDER,
    Calibration,
    FloorCurve,
    MeasuredPeak,
    SensorFit,
    TransferCurves,
    runs_in,
    store_calibration,
)
from shaketable.workflows.connection import Centred, Connection, Progress, RigOrConnection, completed, connected, rig_of
from shaketable.workflows.excitation import blind_plan, probe_plan, sized_plan
from shaketable.workflows.measured import refuse_unused, sample_warnings, trusted_acceleration
from shearframe import ModelError
from shearframe.arguments import ComplexArray
from shearframe.identify import Identification, Shaking, identify

MISMATCHED_GAIN = 0.015
SIZING_DAMPING = (0.003, 0.02)


class CalibrationCancelled(Stopped):
    """The caller's ``cancel`` was set."""


def calibrate(
    *runs: Run | str | Path | Sequence[Run | str | Path],
    rig: RigOrConnection = None,
    from_s: float | None = None,
    to_s: float | None = None,
    port: str | None = None,
    sensor_port: str | None = None,
    fast: bool = False,
    centred: Centred = False,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Calibration:
    """Measure each storey's stiffness and each mode's damping, from the floor masses in the rig.

    Args:
        *runs: Stored runs of one building, or their folders, one by one or in a list. With none,
            the table shakes the building first.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default the first
            run's own rig, or with no run classroom-3.
        from_s: Use each stored run from this time on, in seconds.
        to_s: Use each stored run up to this time.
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
    stored: dict[Term, object] = {FROM: from_s, TO: to_s}
    refuse_unused(bool(runs), stored, live={OUT: out, PORT: port, SENSOR_PORT: sensor_port})
    if runs:  # an empty list too, which must not set the table going
        each = [run for given in runs for run in _as_list(given)]
        described = None if rig is None else rig_of(rig)
        return calibrate_runs(each, rig=described, from_s=from_s, to_s=to_s, progress=progress)
    require_calibratable(rig_of(rig))
    rig_of(rig).require_model_scale()
    with connected(rig, port, sensor_port=sensor_port, fast=fast, centred=centred) as connection:
        return calibrate_live(connection, out=out, progress=progress)


def _as_list(runs: Run | str | Path | Sequence[Run | str | Path]) -> list[Run | str | Path]:
    return [runs] if isinstance(runs, Run | str | Path) else list(runs)


@heavy
def calibrate_runs(
    runs: Run | str | Path | Sequence[Run | str | Path],
    *,
    rig: Rig | str | Path | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    store: bool = True,
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Calibration:
    """Fit stiffness and damping to stored runs of one building, with the masses of ``rig`` or of the first run's.

    The window applies to each run. With ``store`` the result is kept in the last run's folder.
    """
    given = [run for name in _as_list(runs) for run in ([name] if isinstance(name, Run) else runs_in(name))]
    opened = list({run.folder.resolve(): run for run in map(open_run, given)}.values())  # twice is no more evidence
    if not opened:
        raise InputError("There is no run to calibrate from.", "Give at least one run's folder.")
    model = opened[0].rig if rig is None else load_rig(rig)
    floors = _sensor_floors(opened, model)
    frame = model.building.frame()
    warnings = []
    shakings = []
    for run in opened:
        window = scored_window(run, from_s, to_s)
        shakings.append(_shaking(run, window))
        warnings += [*sample_warnings(run, window), *_table_warnings(run)]

    def report(stage: str, fraction: float) -> None:
        if cancel is not None and cancel.is_set():
            raise CalibrationCancelled("The calibration was cancelled.")
        if progress is not None:
            progress(stage, fraction)

    try:
        found = identify(
            shakings,
            frame.mass_kg,
            sensor_floors=floors,
            described_n_per_m=frame.stiffness_n_per_m,
            shared_clock=all(run.source != "imported" and TABLE in run.levels for run in opened),
            progress=report,
        )
    except ModelError as error:
        raise InputError(str(error), joined("\n", warnings), opened[-1].folder) from None
    calibration = _calibration(found, opened, model, warnings).model_copy(update={"from_s": from_s, "to_s": to_s})
    if store:
        try:
            store_calibration(calibration)
        except InputError as error:
            unsaved = f"The calibration is not kept with the run: {error.file} {error.problem}"
            return calibration.model_copy(update={"warnings": (*calibration.warnings, unsaved)})
    return calibration


@heavy
def main_plan(rig: Rig, probe_run: Run) -> Plan:
    """The sweeps for the building that the probe found, whatever the rig says of it."""
    probed = calibrate_runs(probe_run, rig=rig, store=False)
    if probed.undetermined or TABLE not in probe_run.levels or len(probed.sensors) < len(_floors(probe_run)):
        return blind_plan(rig)  # an uncertain fit must not license stronger shaking
    # Less damping than found, and further caution wherever the probe itself went further than the fit predicts.
    # Friction damps a gentle probe far more than a strong shake, so high damping is not believed.
    lightest = np.clip(np.subtract(probed.damping_ratios, probed.damping_ci95), *SIZING_DAMPING)
    believed = probed.model_copy(update={"damping_ratios": tuple(lightest.tolist())}).calibrated_rig
    traces = compare(probe_run, believed).accelerations
    surprise = max(trace.measured_peak_m_s2 for trace in traces) / max(1e-9, *(t.predicted_peak_m_s2 for t in traces))
    return sized_plan(believed, max(1.0, surprise))


def calibrate_live(
    session: Connection,
    *,
    out: str | Path | None = None,
    progress: Progress | None = None,
    cancel: Event | None = None,
    shake: Callable[[Plan], Run] | None = None,
) -> Calibration:
    """Probe, shake and fit. The two runs go under ``out`` if it is given. ``shake`` replaces how a plan is played."""
    rig = session.rig
    require_calibratable(rig)
    if out is not None and Path(out).exists() and (not Path(out).is_dir() or any(Path(out).iterdir())):
        raise InputError("this is already in use.", "Give a new folder, or an empty one.", out)

    def play(plan: Plan, folder: str, doing: str, start: float, span: float) -> Run:
        def follow(stage: str, fraction: float) -> None:
            if cancel is not None and cancel.is_set() and not session.stopped:
                session.stop()
            if progress is not None:
                progress(doing if stage == "Shaking" else stage, start + span * fraction)

        if cancel is not None and cancel.is_set():
            raise CalibrationCancelled("The calibration was cancelled.")
        try:
            if shake is not None:
                return completed(shake(plan))
            return completed(session.shake(plan, out and Path(out) / folder, progress=follow))
        except Stopped as stop:
            raise CalibrationCancelled("The calibration was stopped.", stop.cure) from None

    def fitting(stage: str, fraction: float) -> None:
        if progress is not None:
            progress(stage, 0.95 + 0.05 * fraction)

    probe = play(probe_plan(rig), PROBE_FOLDER, "Probing gently", 0.0, 0.2)
    try:
        sweeps = play(main_plan(rig, probe), SWEEPS_FOLDER, "Sweeping through the modes", 0.2, 0.75)
        return calibrate_runs([probe, sweeps], rig=rig, progress=fitting, cancel=cancel)
    except InputError as error:  # the table has moved, so this is no longer a matter of bad input
        cure = Message("Check that the motor has power and that the sensors are fixed; ", WIRING_CHECK, " tests both.")
        raise RigError(error.problem, joined("\n", filter(None, (error.cure, cure))), error.file) from None


def require_calibratable(rig: Rig) -> None:
    """Refuse a rig that cannot be calibrated, before anything moves."""
    rig.building.frame()  # which refuses a building that is not described
    building = rig.building
    for part, name, cure in (
        (building.isolator, "an isolator", "Clamp the raft to the table"),
        (building.damper, "a damper", "Take the damper off"),
    ):
        if part is not None:
            raise InputError(
                f"only the bare frame can be calibrated, and this rig has {name}.",
                f"{cure}, calibrate with a rig that lacks it, then add it to the saved rig.",
                rig.name,
            )
    if all(channel.level == TABLE for channel in rig.channels):
        raise InputError("there is no sensor on any floor.", "Put one on the roof at least.", rig.name)


def _sensor_floors(runs: Sequence[Run], model: Rig) -> list[int]:
    require_calibratable(model)
    for run in runs:
        if {"raft", "damper"} & set(run.levels):
            require_calibratable(run.rig)
        spans_between(run.levels, model.building)
        if _floors(run) != _floors(runs[0]) or run.source != runs[0].source:
            raise InputError(
                f"this run does not have the same sensors and source as {runs[0].folder}.",
                "Calibrate from runs of one building on one rig.",
                run.folder,
            )
    if not _floors(runs[0]):
        raise InputError("this run has no sensor on any floor.", "Record the roof at least.", runs[0].folder)
    return _floors(runs[0])


def _floors(run: Run) -> list[int]:
    return [floor for level in run.levels if (floor := Level(level).floor)]


def _shaking(run: Run, window: slice) -> Shaking:
    acceleration = trusted_acceleration(run)
    if TABLE in run.levels:
        table = acceleration[:, run.levels.index(TABLE)]
    else:
        # The table reaches each setpoint a tick after it is due.
        table = _at_every_sample(run, np.r_[0.0, run.motion.get("target_m_s2", np.zeros(1))])
    for key in {"force_n", "hand_force_n"} & set(run.motion):  # a push on a floor is no part of the fitted model
        table = np.where(_at_every_sample(run, np.abs(run.motion[key]).sum(axis=1)) > 0, np.nan, table)
    floors = acceleration[:, [run.levels.index(Level.of_floor(floor)) for floor in _floors(run)]]
    return Shaking(table[window], floors[window], 1 / run.rate_hz)


def _at_every_sample(run: Run, planned: Array) -> Array:
    return np.pad(planned[: run.samples], (0, max(run.samples - len(planned), 0)))


def _table_warnings(run: Run) -> list[str]:
    if TABLE in run.levels:
        return []
    if np.any(run.motion.get("target_m_s2", 0)):
        return [
            "There is no sensor on the table, so the commanded motion stands in for it. Any slip, and the give of the "
            "belt, then pass into the first storey's stiffness and the damping, beyond their intervals."
        ]
    return ["There is no sensor on the table, so it is taken as still: only a free decay can be calibrated so."]


def _calibration(found: Identification, runs: Sequence[Run], rig: Rig, warnings: Sequence[str]) -> Calibration:
    mass_kg = rig.building.frame().mass_kg
    notes = [
        f"The stiffness rests on the floor masses in the rig: {', '.join(f'{mass:.4g}' for mass in mass_kg)} kg. An "
        "error in the masses passes straight into the stiffness, and the intervals do not include it."
    ]
    if runs[0].source == "hardware":
        notes.append("Nor do they include the board's clock: one that is 0.5 % off shifts every stiffness by 1 %.")
    sensors_known = TABLE in runs[0].levels and not found.refined and not found.undetermined_storeys
    if sensors_known and (mismatch := np.ptp(np.r_[1.0, found.gains])) > MISMATCHED_GAIN:
        notes.append(
            f"The sensors' gains differ by up to {mismatch:.1%}. The fit allows for that, but the measured drift does "
            "not: the wiring check matches the sensors."
        )
    sensors = zip(found.sensor_floors, found.gains.tolist(), found.delays_s.tolist(), strict=True)
    same_name = vars(found).keys() & Calibration.model_fields.keys() - {"transfer"}
    return Calibration.model_validate(
        {
            **{name: np.asarray(getattr(found, name)).tolist() for name in same_name},
            "source": runs[0].source,
            "run_dirs": [run.folder for run in runs],
            "mass_kg": mass_kg.tolist(),
            "undetermined": found.undetermined_storeys,
            "sensors": [SensorFit(floor=floor, gain=gain, delay_s=delay_s) for floor, gain, delay_s in sensors],
            "warnings": list(dict.fromkeys([*warnings, *found.warnings])),
            "notes": notes,
            "rig": rig,
            "transfer": _transfer(found),
        }
    )


def _transfer(found: Identification) -> TransferCurves:
    def pairs(values: ComplexArray) -> list[list[float]]:
        return list(np.column_stack([values.real, values.imag]).round(5).tolist())

    shown = found.transfer
    columns = zip(found.sensor_floors, shown.measured.T, shown.fitted.T, shown.coherence.T, strict=True)
    curves = [
        FloorCurve(floor=floor, measured=pairs(measured), fitted=pairs(fitted), coherence=coherence.round(4).tolist())
        for floor, measured, fitted, coherence in columns
    ]
    peaks = [
        MeasuredPeak(mode=mode, frequency_hz=peak.frequency_hz, shape=peak.shape.tolist())
        for mode, peak in enumerate(found.peaks, 1)
        if peak is not None
    ]
    return TransferCurves(frequency_hz=shown.frequency_hz.round(5).tolist(), curves=tuple(curves), peaks=tuple(peaks))

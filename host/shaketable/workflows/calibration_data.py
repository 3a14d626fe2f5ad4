"""Between runs and identification: a run as a shaking, and a fit as a calibration that can be stored."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from shaketable.core.arrays import Array
from shaketable.rig import TABLE, Rig
from shaketable.rig.parts import Amplitude
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration, FloorCurve, MeasuredPeak, SensorFit, TransferCurves
from shaketable.runs.run import FORCES
from shaketable.workflows.measured import trusted
from shearframe.arguments import ComplexArray
from shearframe.identify import Identification, Shaking

MISMATCHED_GAIN = 0.015


def shaking_of(run: Run, window: slice) -> Shaking:
    """A window of a run, with a column for every sensor above the table and NaN for what cannot be fitted."""
    run.require_lengths()  # its sway would be stored with the fit
    found = trusted(run, window)
    acceleration = found.acceleration_m_s2

    def planned(values: Array) -> Array:
        within = values[window][: len(acceleration)]
        return np.pad(within, (0, len(acceleration) - len(within)))

    if TABLE in run.levels:
        table = acceleration[:, run.levels.index(TABLE)]
    else:
        # The table reaches each setpoint a tick after it is due.
        table = planned(np.r_[0.0, run.motion.get("target_m_s2", np.zeros(1))])
    for key in run.motion.keys() & FORCES:  # a push on a floor is no part of the fitted model
        table = np.where(planned(np.abs(run.motion[key]).sum(axis=1)) > 0, np.nan, table)
    return Shaking(table, acceleration[:, [level != TABLE for level in run.levels]], found.dt_s)


def table_warnings(run: Run) -> list[str]:
    """What it means for a calibration if the run has no sensor on the table."""
    if TABLE in run.levels:
        return []
    if np.any(run.motion.get("target_m_s2", 0)):
        return [
            "There is no sensor on the table, so the commanded motion stands in for it. Any slip, and the give of the "
            "belt, then pass into the first storey's stiffness and the damping, beyond their intervals."
        ]
    return ["There is no sensor on the table, so it is taken as still: only a free decay can be calibrated so."]


def calibration_of(found: Identification, runs: Sequence[Run], rig: Rig, warnings: Sequence[str]) -> Calibration:
    """A fit of these runs on ``rig``, and any warnings about the runs themselves."""
    mass_kg = found.frame.mass_kg
    allowed = "the intervals do not include it"
    if found.mass_uncertainty_kg.any():
        allowed = f"the intervals allow for {found.mass_uncertainty_kg.max():.2g} kg a floor"
    notes = [
        f"The stiffness rests on these floor masses: {', '.join(f'{mass:.4g}' for mass in mass_kg)} kg. An "
        f"error that they share passes straight into the stiffness, and {allowed}."
    ]
    if not rig.building.has_heights:
        notes.append(
            f"No height was given, so the model's storeys are {1000 * rig.building.heights_m[0]:.0f} mm high. That "
            "sets its limit of drift, and not its stiffness."
        )
    if runs[0].source == "hardware":
        notes.append("The intervals leave out the board's clock: one that is 0.5 % off shifts every stiffness by 1 %.")
    in_doubt = found.refined or found.undetermined_storeys or found.scaled_together
    sensors_known = TABLE in runs[0].levels and not in_doubt and not found.failures
    if sensors_known and (mismatch := np.ptp(np.r_[1.0, found.gains])) > MISMATCHED_GAIN:
        notes.append(
            f"The sensors' gains differ by up to {mismatch:.1%}. The fit allows for that, but the measured drift does "
            "not: the wiring check matches the sensors."
        )
    sensors = zip(found.sensor_floors, found.gains.tolist(), found.delays_s.tolist(), strict=True)
    frame = found.frame
    swayed_m = found.sway_range_m
    return Calibration(
        source=runs[0].source,
        run_dirs=tuple(run.folder for run in runs),
        rig=rig,
        mass_kg=mass_kg.tolist(),
        entered_mass_kg=found.entered_mass_kg.tolist(),
        mass_uncertainty_kg=found.mass_uncertainty_kg.tolist(),
        masses_checked=True,
        stiffness_n_per_m=found.stiffness_n_per_m.tolist(),
        stiffness_ci95_n_per_m=found.stiffness_ci95_n_per_m.tolist(),
        statistical_ci95_n_per_m=found.statistical_ci95_n_per_m.tolist(),
        model_allowance_n_per_m=found.model_allowance_n_per_m.tolist(),
        mass_allowance_n_per_m=found.mass_allowance_n_per_m.tolist(),
        scaled_together=found.scaled_together,
        frequencies_hz=found.frequencies_hz.tolist(),
        frequencies_ci95_hz=found.frequencies_ci95_hz.tolist(),
        damping_ratios=found.damping_ratios.tolist(),
        damping_ci95=found.damping_ci95.tolist(),
        likeliest_n_per_m=found.likeliest_n_per_m.tolist(),
        likeliest_ci95_n_per_m=found.likeliest_ci95_n_per_m.tolist(),
        force_misfit=found.force_misfit.tolist(),
        shapes=found.shapes.tolist(),
        model=found.model,
        findings=found.findings,
        failures=found.failures,
        unexcited_modes=found.unexcited_modes,
        bounded_modes=found.bounded_modes,
        misfit=found.misfit,
        refined=found.refined,
        sway_m_s2=found.sway_m_s2,
        sway_m=found.sway_m,
        diagnoses=found.diagnoses,
        parts=found.parts,
        slipping=found.slipping,
        undetermined=found.undetermined_storeys,
        sway_range_m=swayed_m and (float(f"{swayed_m[0]:.4g}"), float(f"{swayed_m[1]:.4g}")),
        joint_ratio=None if frame.joint_ratio is None else frame.joint_ratio.tolist(),
        wall_mass_kg=frame.wall_mass_kg.tolist() if frame.wall_mass_kg.any() else None,
        amplitude=frame.amplitude and Amplitude.model_validate(asdict(frame.amplitude)),
        sensors=tuple(SensorFit(floor=floor, gain=gain, delay_s=delay_s) for floor, gain, delay_s in sensors),
        warnings=tuple(dict.fromkeys([*warnings, *found.warnings])),
        notes=tuple(notes),
        transfer=_transfer(found),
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

"""A calibration, a pluck test, and the change between two calibrations."""

from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.messages import Message, Term
from shaketable.model import FrameModel
from shaketable.present.values import NOT_MEASURED, Cell, Estimate, Reading, ResultTable, Sheet, Verdict
from shaketable.rig.spans import level_name
from shaketable.runs.calibration import Calibration
from shaketable.workflows.changes import Changes
from shaketable.workflows.pluck import Pluck

# The columns that a narrow place keeps, for ResultTable.only
DESCRIBED_STIFFNESS = "Described, N/m"
FITTED_STIFFNESS = "Fitted, N/m"
FITTED_FREQUENCY = "Fitted, Hz"
FITTED_DAMPING = "Damping, %"

MEASURED_SHAPES = "A measured shape is how far each sensor swung at that resonance, with no help from the model."
_INTERVALS = "Each ± is a 95 % interval."
_PEAKS_SHOWN = 12
_ALL_PEAKS = Term(".decay.peaks has", "--save PEAKS.csv writes", "the window lists")


@dataclass(frozen=True)
class CalibrationResults:
    """What every front end shows of a calibration.

    Attributes:
        title: The rig and the source of the data.
        storeys: Each storey's stiffness, as described and as fitted.
        intervals: What each storey's interval is made of, or None if no storey has one.
        modes: Each mode's frequency, damping and fitted shape.
        shapes: Each mode's shape as the sensors measured it, scaled like the fitted one.
        parts: The isolator's and the damper's spring and dashpot, or the strength of the storeys that yield; or None.
        findings: What the model holds, and over which amplitudes.
        verdict: "measured"; "partial" if a stiffness or a damping is only a guess; or "failed".
        notes: How to read the tables.
        warnings: What to know before trusting them.
    """

    title: str
    storeys: ResultTable
    intervals: ResultTable | None
    modes: ResultTable
    parts: ResultTable | None
    findings: tuple[str, ...]
    shapes: ResultTable
    verdict: Verdict
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def calibration_results(calibration: Calibration) -> CalibrationResults:
    """Present a calibration. A value that was not measured is never given an interval."""
    verdict = Verdict("measured")
    if calibration.failures:
        verdict = Verdict("failed", "The fit failed, so the model stays as it was described.")
    elif calibration.unmeasured_storeys or calibration.unexcited_modes:
        verdict = Verdict("partial", "What could not be measured stands in the fitted model as a guess.")
    return CalibrationResults(
        title=f"Calibration of {calibration.rig.name} ({calibration.source})",
        storeys=_stiffness_table(calibration),
        intervals=_intervals_table(calibration),
        modes=_modes_table(calibration),
        shapes=_shapes_table(calibration),
        parts=_parts_table(calibration) or _yielding_table(calibration),
        findings=calibration.findings,
        verdict=verdict,
        notes=(_INTERVALS, *calibration.notes),
        warnings=calibration.warnings,
    )


def calibration_sheet(calibration: Calibration) -> Sheet:
    """The same for a terminal or a notebook."""
    results = calibration_results(calibration)
    tables = [table for table in (results.storeys, results.intervals, results.modes, results.parts) if table]
    return Sheet(tables, (*results.findings, results.verdict.text, *results.notes), results.warnings, results.title)


def damping_cell(ratio: float, ci95: float) -> Cell:
    """A damping ratio in percent. It is never negative, so a wide interval is given by its top."""
    if ci95 < ratio:
        return Estimate(100 * ratio, 100 * ci95)
    return Reading(100 * ratio, ".2g", f" (up to {100 * min(ratio + ci95, 1):.1f})")


def _stiffness_table(calibration: Calibration) -> ResultTable:
    rows: list[list[Cell]] = []
    building = calibration.rig.building
    all_described = building.storey_stiffness_n_per_m if building.described else np.full(building.floors, np.nan)
    for i, (described, fitted) in enumerate(zip(all_described, calibration.stiffness_n_per_m, strict=True)):
        row: list[Cell] = [f"Storey {i + 1}", Reading(described, ".6g")]
        if calibration.parts and not calibration.scaled_together:
            row += ["as described", NOT_MEASURED]
        elif i + 1 in calibration.undetermined:
            row += ["undetermined", NOT_MEASURED]
        else:
            scaled = Reading(float(f"{fitted:.3g}"), "g", ", scaled")
            row.append(
                scaled if calibration.scaled_together else Estimate(fitted, calibration.stiffness_ci95_n_per_m[i])
            )
            row.append(Reading(100 * (fitted / described - 1), "+z.1f", " %"))
        rows.append(row)
    return ResultTable(("Stiffness", DESCRIBED_STIFFNESS, FITTED_STIFFNESS, "Change"), rows)


def _intervals_table(calibration: Calibration) -> ResultTable | None:
    statistical = calibration.statistical_ci95_n_per_m
    model = calibration.model_allowance_n_per_m
    if calibration.parts or statistical is None or model is None:
        return None
    percents = 100 * np.array([statistical, model, calibration.mass_allowance_n_per_m]) / calibration.stiffness_n_per_m
    rows: list[list[Cell]] = [
        [f"Of storey {storey}", *(Reading(percent, ".2f", " %") for percent in own)]
        for storey, own in enumerate(percents.T, 1)
        if storey not in calibration.unmeasured_storeys
    ]
    return ResultTable(("Interval", "Statistics", "Model", "Masses"), rows) if rows else None


def measured_shapes(calibration: Calibration) -> dict[int, Array]:
    """For each mode that showed a peak, its value at each sensor, scaled to lie nearest the fitted shape."""
    floors = np.array([curve.floor for curve in calibration.transfer.curves])
    shapes = {}
    for peak in calibration.transfer.peaks:
        measured = np.array(peak.shape)
        fitted = np.array(calibration.shapes[peak.mode - 1])[floors - 1]
        shapes[peak.mode] = measured * (measured @ fitted) / (measured @ measured)
    return shapes


def _shapes_table(calibration: Calibration) -> ResultTable:
    rows: list[list[Cell]] = [
        [f"Shape {mode}", *(Reading(value, "+z.2f") for value in shape)]
        for mode, shape in measured_shapes(calibration).items()
    ]
    return ResultTable(("As measured", *calibration.transfer.names), rows)


def _modes_table(calibration: Calibration) -> ResultTable:
    building = calibration.rig.building
    described_hz = np.full(building.floors, np.nan)
    if building.described:
        described_hz = FrameModel(replace(building.frame(), isolator=None, damper=None)).modes.frequencies_hz
    scaled = calibration.scaled_together
    peaks = {peak.mode: Reading(peak.frequency_hz) for peak in calibration.transfer.peaks}
    rows: list[list[Cell]] = []
    for i, shape in enumerate(calibration.shapes):
        frequency: Cell = Estimate(calibration.frequencies_hz[i], calibration.frequencies_ci95_hz[i])
        damping = damping_cell(calibration.damping_ratios[i], calibration.damping_ci95[i])
        signs: Cell = " ".join(f"{value:+.2f}" for value in shape)
        if calibration.parts:
            damping = "as described"
            frequency = Reading(calibration.frequencies_hz[i], ".3g", ", scaled") if scaled else damping
        elif calibration.failures:
            frequency = damping = "undetermined"
            signs = NOT_MEASURED
        elif i + 1 in calibration.bounded_modes:
            damping = "not measured"
        elif i + 1 in calibration.unexcited_modes:
            damping = "not excited"
        peak = NOT_MEASURED if calibration.parts else peaks.get(i + 1, "none")
        rows.append([f"Mode {i + 1}", Reading(described_hz[i], ".3f"), peak, frequency, damping, signs])
    headings = (
        "Modes",
        "Described, Hz",
        "FFT peak, Hz",
        FITTED_FREQUENCY,
        FITTED_DAMPING,
        "Shape, from floor 1",
    )
    return ResultTable(headings, rows)


def _parts_table(calibration: Calibration) -> ResultTable | None:
    rows: list[list[Cell]] = []
    for fit in calibration.parts:
        described = getattr(calibration.rig.building.frame(), fit.part)
        for name, was, fitted in (
            ("spring, N/m", described.stiffness_n_per_m, Estimate(fit.stiffness_n_per_m, fit.stiffness_ci95_n_per_m)),
            (
                "dashpot, N s/m",
                described.damping_n_s_per_m,
                Estimate(fit.damping_n_s_per_m, fit.damping_ci95_n_s_per_m),
            ),
        ):
            label = f"{fit.part.capitalize()} {name}"
            rows.append([label, Reading(was, ".4g"), "undetermined" if calibration.failures else fitted])
    return ResultTable(("Part", "Described", "Fitted"), rows) if rows else None


def _yielding_table(calibration: Calibration) -> ResultTable | None:
    rows: list[list[Cell]] = [
        [
            f"Storey {fit.storey}",
            Estimate(fit.shear_n, fit.shear_ci95_n),
            Estimate(100 * fit.hardening_ratio, 100 * fit.hardening_ci95),
            Reading(fit.ductility, ".1f"),
        ]
        for fit in (calibration.slipping.storeys if calibration.slipping else ())
    ]
    return ResultTable(("Yielding", "Yields at, N", "Stiffness after, %", "Ductility"), rows) if rows else None


@dataclass(frozen=True)
class PluckResults:
    """What every front end shows of a pluck test.

    Attributes:
        title: The sensor and the source of the data.
        answer: The frequency and the damping with their intervals, a line each.
        peaks: Every peak of the decay.
        by_amplitude: Frequency and damping as the swing dies away.
        notes: How to read the answer.
        warnings: What to know before trusting it.
    """

    title: str
    answer: tuple[str, str]
    peaks: ResultTable
    by_amplitude: ResultTable
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def pluck_results(pluck: Pluck) -> PluckResults:
    """Present a pluck test."""
    decay = pluck.decay
    unit, size = pluck.amplitude_unit
    peaks: list[list[Cell]] = [
        [
            str(peak.number),
            Reading(peak.time_s, ".3f"),
            Reading(peak.amplitude_m_s2 / size, ".4f"),
            "" if peak.period_s is None else Reading(peak.period_s, ".4f"),
            "" if peak.log_decrement is None else Reading(peak.log_decrement, ".4f"),
        ]
        for peak in decay.peaks
    ]
    trend = [
        [
            Reading(point.amplitude_m_s2 / size, ".3f"),
            Reading(point.frequency_hz, ".3f"),
            Reading(100 * point.damping_ratio),
        ]
        for point in decay.by_amplitude
    ]
    return PluckResults(
        title=f"Pluck test on {level_name(pluck.level)} ({pluck.source})",
        answer=(
            f"Frequency {Estimate(decay.frequency_hz, decay.frequency_ci95_hz)} Hz",
            f"Damping {damping_cell(decay.damping_ratio, decay.damping_ci95)} %",
        ),
        peaks=ResultTable(("Peak", "Time, s", f"Amplitude, {unit}", "Period, s", "ln(this / next)"), peaks),
        by_amplitude=ResultTable((f"Amplitude, {unit}", "Frequency, Hz", "Damping, %"), trend),
        notes=(_INTERVALS,),
        warnings=pluck.warnings,
    )


def pluck_sheet(pluck: Pluck) -> Sheet:
    """The same for a terminal or a notebook, with only the first peaks."""
    results = pluck_results(pluck)
    peaks = results.peaks.rows
    notes = [*results.answer, *results.notes]
    if len(peaks) > _PEAKS_SHOWN:
        notes.append(Message(f"The table has the first of {len(peaks)} peaks; ", _ALL_PEAKS, " them all."))
    first = replace(results.peaks, rows=peaks[:_PEAKS_SHOWN])
    return Sheet((first, results.by_amplitude), notes, results.warnings, results.title)


@dataclass(frozen=True)
class ChangesResults:
    """What every front end shows of two calibrations of one building.

    Attributes:
        title: With the source of the data.
        storeys: Each storey's stiffness before and after, lowest first.
        verdict: "changed" if a storey changed by more than the uncertainty; "cannot be placed" if
            the building did, but no storey can be named; else "no change found".
        warnings: What to know before trusting it.
    """

    title: str
    storeys: ResultTable
    verdict: Verdict
    warnings: tuple[str, ...]


def changes_results(changes: Changes) -> ChangesResults:
    """Present what changed."""
    rows: list[list[Cell]] = []
    for i, storey in enumerate(changes.storeys):
        row: list[Cell] = [str(storey.storey)]
        for each in (changes.before, changes.after):
            row.append(
                NOT_MEASURED if storey.storey in each.undetermined else Reading(each.stiffness_n_per_m[i], ".5g")
            )
        if storey.storey in changes.undetermined:
            row += [NOT_MEASURED, "unknown"]
        else:
            row += [
                Estimate(100 * storey.change, 100 * storey.ci95, signed=True),
                "yes" if storey.significant else "no",
            ]
        rows.append(row)
    headings = ("Storey", "Before, N/m", "After, N/m", "Change, %", "Significant")
    kind = "cannot be placed" if changes.unplaced else "no change found"
    if any(storey.significant for storey in changes.storeys):
        kind = "changed"
    return ChangesResults(
        title=f"What changed ({changes.source})",
        storeys=ResultTable(headings, rows),
        verdict=Verdict(kind, changes.verdict),
        warnings=changes.warnings,
    )


def changes_sheet(changes: Changes) -> Sheet:
    """The same for a terminal or a notebook."""
    results = changes_results(changes)
    return Sheet([results.storeys], [results.verdict.text], results.warnings, results.title)

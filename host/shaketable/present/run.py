"""One run against its model: the peaks, the scores, and what they mean."""

from dataclasses import dataclass
from typing import Any

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import TableSpectra, table_spectra
from shaketable.analysis.traces import AccelerationTrace, DriftTrace, TableTrace
from shaketable.core.messages import Message
from shaketable.core.terms import TUNE, WIRING_CHECK
from shaketable.present.hybrid import hybrid_results
from shaketable.present.peaks import NO_SCORE, gravities, millimetres, peak_cell
from shaketable.present.structure import protection_note, structure_note, structure_table
from shaketable.present.values import Cell, Estimate, Reading, ResultTable, Sheet, Verdict
from shaketable.present.verdict import model_verdict
from shaketable.rig import TABLE
from shaketable.rig.spans import level_name
from shaketable.runs.calibration import Calibration
from shearframe.measure.drift.peak import RANGE_SIGMAS

_PERMANENT = "Permanent, mm"
POOR_TABLE_NRMSE = 0.25
NRMSE_MEANING = "nrmse is the prediction's error: 0 is a perfect match, and 1 is no better than predicting no motion."


@dataclass(frozen=True)
class RunResults:
    """What every front end shows of a run.

    Attributes:
        title: The run's name, its model, its source and its outcome.
        drifts: A row for each storey, bearing and damper, from the bottom up.
        accelerations: A row for the table and for each sensor above it.
        structure: What the data alone show of the roof and the first mode.
        structure_notes: How to find what they do not show, and what protects a tower with no model.
        verdict: On the model; see `model_verdict`.
        sampling: How many samples there are, and the filter that they passed.
        warnings: What to know before trusting the rest.
    """

    title: str
    drifts: ResultTable
    accelerations: ResultTable
    structure: ResultTable
    structure_notes: tuple[str, ...]
    verdict: Verdict
    sampling: str
    warnings: tuple[str, ...]


def run_results(comparison: Comparison, calibration: Calibration | None = None) -> RunResults:
    """Present a comparison. ``calibration`` is one that is shown beside it, if any."""
    run = comparison.run
    protection = "" if run.manifest.motion is None else protection_note(run.rig)
    return RunResults(
        title=f"{run.name} on {comparison.rig.name}: {run.source}, {run.outcome}",
        drifts=drift_table(comparison),
        accelerations=acceleration_table(comparison),
        structure=structure_table(comparison),
        structure_notes=tuple(filter(None, (structure_note(comparison), protection))),
        verdict=model_verdict(comparison, calibration),
        sampling=_sampling(comparison),
        warnings=comparison.warnings,
    )


def comparison_sheet(comparison: Comparison) -> Sheet:
    """The tables that have something to say, with the verdicts on the table and on the model."""
    results = run_results(comparison)
    tables = []
    if comparison.has_model or len(comparison.drifts) > 1 or any(drift.permanent for drift in comparison.drifts):
        tables.append(results.drifts)
    if comparison.has_model:
        tables.append(results.accelerations)
    if results.structure.rows:
        tables.append(results.structure)
    notes = list(results.structure_notes)
    if (hybrid := hybrid_results(comparison)) is not None:
        tables.append(hybrid.scores)
        notes.append(hybrid.about)
    notes += [results.sampling, table_verdict(comparison, table_spectra(comparison)).text]
    if results.verdict.kind == "off":
        notes.append(NRMSE_MEANING)
    return Sheet(tables, [*notes, results.verdict.text], results.warnings, results.title)


def comparison_data(comparison: Comparison) -> dict[str, Any]:
    """The peaks, scores, verdict and warnings, in SI, for JSON."""
    run = comparison.run
    spectra = table_spectra(comparison)
    verdict = model_verdict(comparison)
    return {
        "run_dir": str(run.folder),
        "source": run.source,
        "outcome": run.outcome,
        "reason": run.manifest.reason,
        "rig": comparison.rig.name,
        "samples": run.samples,
        "samples_lost": run.samples_lost,
        "rate_hz": run.rate_hz,
        "highpass_hz": comparison.highpass_hz,
        "window_s": list(comparison.window_s),
        "warnings": list(comparison.warnings),
        "storeys": [drift.summary() for drift in comparison.storeys],
        **{drift.span.kind: drift.summary() for drift in comparison.drifts if drift.span.kind != "storey"},
        "accelerations": [trace.summary() for trace in comparison.accelerations],
        "structure": None if comparison.structure is None else comparison.structure.summary(),
        **({} if comparison.table is None else {"table_nrmse": comparison.table.nrmse}),
        **({} if comparison.hybrid is None else {"hybrid": comparison.hybrid.summary()}),
        **({} if spectra is None else {"table_spectra": spectra.summary()}),
        "verdict": {"kind": verdict.kind, "text": verdict.text},
    }


def _sampling(comparison: Comparison) -> str:
    run = comparison.run
    counted = f"{run.samples} samples at {run.rate_hz:g} Hz"
    if (known := run.manifest.positions) is not None and known.rate_hz < run.rate_hz:
        counted += f" from {known.rate_hz:.4g} {'frames' if run.manifest.film else 'readings'} a second"
    counted += f", {run.samples_lost} lost."
    return f"{counted} {filter_line(comparison)}" if run.manifest.has_lengths else counted


def filter_line(comparison: Comparison) -> str:
    """The filter that the drifts have passed."""
    subject = "Both traces pass" if comparison.has_model else "The drift passes"
    return f"{subject} {filter_words(comparison)}."


def filter_words(comparison: Comparison) -> str:
    """Only a corner that the user fixed cuts off all that is slower."""
    if not comparison.highpass_hz:
        return "no filter"
    if comparison.fixed_highpass_hz is None:
        return f"a filter with its corner at {comparison.highpass_hz:g} Hz"
    return f"a {comparison.fixed_highpass_hz:g} Hz high-pass filter"


def drift_table(comparison: Comparison) -> ResultTable:
    """The measured and predicted peak of each drift, with its score and noise floor."""
    headings = (
        "Peak drift",
        "Measured, mm",
        "Predicted, mm",
        "Measured, % of height",
        "nrmse",
        "Noise floor, mm",
        _PERMANENT,
    )
    table = ResultTable(headings, [_drift_row(drift) for drift in comparison.drifts])
    permanent = [_PERMANENT] if any(drift.permanent for drift in comparison.drifts) else []
    if comparison.has_model:
        return table.only(*headings[1:-1], *permanent)
    of_height = ["Measured, % of height"] if comparison.rig.building.has_heights else []
    return table.only("Measured, mm", *of_height, "Noise floor, mm", *permanent)


def _drift_row(drift: DriftTrace) -> list[Cell]:
    measured = peak_cell(drift.peak)
    left = drift.permanent
    ratio: Cell = ""
    if drift.span.kind == "storey":
        percent_per_mm = 0.1 / drift.span.height_m
        ratio = measured.times(percent_per_mm)
    return [
        drift.span.name,
        measured,
        millimetres(drift.predicted_peak_m),
        ratio,
        _score_cell(drift),
        millimetres(drift.noise_floor_m),
        "" if left is None else Estimate(1000 * left.value, 1000 * RANGE_SIGMAS * left.error),
    ]


def _score_cell(trace: DriftTrace | AccelerationTrace | TableTrace) -> Cell:
    return Reading(trace.nrmse, ".3f") if trace.scored else NO_SCORE


def acceleration_table(comparison: Comparison) -> ResultTable:
    """The peak acceleration of the table against its target, and of each level against the model."""
    rows: list[list[Cell]] = []
    if (table := comparison.table) is not None:
        achieved = gravities(comparison.table_peak_m_s2)
        target = gravities(table.target_peak_m_s2)
        rows.append(["Table, against its target", achieved, target, _score_cell(table)])
    elif TABLE in comparison.run.levels and comparison.run.manifest.has_lengths:
        rows.append(["Table", gravities(comparison.table_peak_m_s2), "", ""])
    for trace in comparison.accelerations:
        rows.append(
            [
                level_name(trace.level).capitalize(),
                gravities(trace.measured_peak_m_s2),
                gravities(trace.predicted_peak_m_s2),
                _score_cell(trace),
            ]
        )
    peaks = ResultTable(("Peak acceleration", "Measured, g", "Predicted, g", "nrmse"), rows)
    return peaks if comparison.has_model else peaks.only("Measured, g")


def table_verdict(comparison: Comparison, spectra: TableSpectra | None) -> Verdict:
    """Judge how the table followed its target: "no target", "close" or "off"."""
    table = comparison.table
    if table is None or not table.scored:
        return Verdict("no target")
    completed = comparison.run.outcome == "completed"
    opening = "The" if completed else "Until it was stopped, the"
    text = f"{opening} table followed its target with an nrmse of {table.nrmse:.3f}."
    if spectra is not None and completed:
        text += f" {spectra.line}"
    if not table.nrmse > POOR_TABLE_NRMSE:
        return Verdict("close", text)
    if spectra is None or not completed:
        return Verdict("off", text)
    if spectra.off_throughout:
        cause = " It is off the same way throughout, as with wrong jumpers or steps per mm, so use "
        return Verdict("off", Message(text, cause, WIRING_CHECK, " first. If that passes, ", TUNE, " can correct it."))
    return Verdict("off", Message(text, " ", TUNE, " can correct the drive."))

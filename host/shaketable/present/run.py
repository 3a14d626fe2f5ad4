"""One run against its model: the peaks, the scores, and what they mean."""

from dataclasses import dataclass
from typing import Protocol

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import TableSpectra
from shaketable.analysis.scores import peak
from shaketable.analysis.traces import DriftTrace
from shaketable.core.messages import Message
from shaketable.core.terms import CALIBRATE, TUNE
from shaketable.core.units import G_M_S2
from shaketable.present.values import Cell, Reading, ResultTable, Verdict
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import level_name
from shaketable.runs.calibration import Calibration

POOR_MODEL_NRMSE = 0.3
POOR_TABLE_NRMSE = 0.25
NRMSE_MEANING = "nrmse is the prediction's error: 0 is a perfect match, and 1 is no better than predicting no motion."
_UNEXPLAINED_FRACTION = 0.1  # a prediction this small beside the measurement: the table was not the cause


class DriftScores(Protocol):
    """The peaks and the score of one drift, of a stored run or a live one."""

    @property
    def measured_peak_m(self) -> float: ...
    @property
    def predicted_peak_m(self) -> float: ...
    @property
    def nrmse(self) -> float: ...
    @property
    def resolved(self) -> bool: ...


@dataclass(frozen=True)
class RunResults:
    """What every front end shows of a run.

    Attributes:
        title: The run's name, its model, its source and its outcome.
        drifts: A row for each storey, bearing and damper, from the bottom up.
        accelerations: A row for the table and for each sensor above it.
        accelerations_needed: Whether the drifts alone would mislead, being unresolved or of an
            isolated or damped building.
        verdict: On the model; see `model_verdict`.
        sampling: How many samples there are, and the filter that they passed.
        warnings: What to know before trusting the rest.
    """

    title: str
    drifts: ResultTable
    accelerations: ResultTable
    accelerations_needed: bool
    verdict: Verdict
    sampling: str
    warnings: tuple[str, ...]


def run_results(comparison: Comparison, calibration: Calibration | None = None) -> RunResults:
    """Present a comparison. ``calibration`` is one that is shown beside it, if any."""
    run = comparison.run
    plain_frame = len(comparison.storeys) == len(comparison.drifts)
    all_resolved = all(drift.resolved for drift in comparison.drifts)
    return RunResults(
        title=f"{run.name} on {comparison.rig.name}: {run.source}, {run.outcome}",
        drifts=drift_table(comparison),
        accelerations=acceleration_table(comparison),
        accelerations_needed=not (plain_frame and all_resolved),
        verdict=model_verdict(comparison, calibration),
        sampling=(
            f"{run.samples} samples at {run.rate_hz:g} Hz, {run.samples_lost} lost. "
            f"Both traces pass a {comparison.highpass_hz:g} Hz high-pass filter."
        ),
        warnings=comparison.warnings,
    )


def millimetres(length_m: float) -> Reading:
    """A drift or a displacement, in mm."""
    return Reading(1000 * length_m)


def gravities(acceleration_m_s2: float) -> Reading:
    """An acceleration, in g."""
    return Reading(acceleration_m_s2 / G_M_S2, "z.3f")


def nrmse_cell(scores: DriftScores) -> Cell:
    """A drift's score, unless the drift is too near the noise to have one."""
    return Reading(scores.nrmse, ".3f") if scores.resolved else "unresolved"


def nrmse_label(scores: DriftScores) -> str:
    """The score with its name, to stand beside a trace."""
    return f"nrmse {nrmse_cell(scores)}" if scores.resolved else "unresolved"


def scores_line(scores: DriftScores) -> str:
    """A row of the drift table as one line, to stand beside a trace whose axis is in mm."""
    measured = millimetres(scores.measured_peak_m)
    predicted = millimetres(scores.predicted_peak_m)
    return f"peak {measured}, predicted {predicted} · {nrmse_label(scores)}"


def drift_table(comparison: Comparison) -> ResultTable:
    """The measured and predicted peak of each drift, with its score and noise floor."""
    headings = (
        "Peak drift",
        "Measured, mm",
        "Predicted, mm",
        "Measured, % of height",
        "nrmse",
        "Noise floor, mm",
    )
    return ResultTable(headings, [_drift_row(drift) for drift in comparison.drifts])


def _drift_row(drift: DriftTrace) -> list[Cell]:
    ratio: Cell = ""
    if drift.span.kind == "storey":
        ratio = Reading(100 * drift.measured_peak_m / drift.span.height_m)
    return [
        drift.span.name,
        millimetres(drift.measured_peak_m),
        millimetres(drift.predicted_peak_m),
        ratio,
        nrmse_cell(drift),
        millimetres(drift.noise_floor_m),
    ]


def acceleration_table(comparison: Comparison) -> ResultTable:
    """The peak acceleration of the table against its target, and of each level against the model."""
    rows: list[list[Cell]] = []
    if (table := comparison.table) is not None:
        achieved = gravities(table_peak_m_s2(comparison))
        target = gravities(peak(table.target_m_s2))
        rows.append(["Table, against its target", achieved, target, Reading(table.nrmse, ".3f")])
    elif TABLE in comparison.run.levels:
        rows.append(["Table", gravities(table_peak_m_s2(comparison)), "", ""])
    for trace in comparison.accelerations:
        rows.append(
            [
                level_name(trace.level).capitalize(),
                gravities(trace.measured_peak_m_s2),
                gravities(trace.predicted_peak_m_s2),
                Reading(trace.nrmse, ".3f"),
            ]
        )
    return ResultTable(("Peak acceleration", "Measured, g", "Predicted, g", "nrmse"), rows)


def table_peak_m_s2(comparison: Comparison) -> float:
    """The table's peak acceleration: within its band, where that is known."""
    if comparison.table is None:
        return peak(comparison.table_m_s2)
    return peak(comparison.table.achieved_m_s2)


def table_stood_still(comparison: Comparison) -> bool:
    """Whether the table was told not to move, as in a pluck test or under the motor."""
    target = comparison.run.motion.get("target_m_s2")
    return target is not None and not target.any()


def model_verdict(comparison: Comparison, calibration: Calibration | None = None, in_use: Rig | None = None) -> Verdict:
    """Judge the model by a run's scores.

    Args:
        comparison: The run against the model.
        calibration: One that is shown beside the scores, if any.
        in_use: The rig that the next shake will use, if that is known.

    Returns:
        A verdict of one of these kinds. "unexplained": something other than the table moved the
        building. "unresolved": no drift rose above the noise. "close". And for a poor score:
        "cut short", "fitted since", "changed since", or else "off".
    """
    if _moved_by_something_else(comparison):
        return Verdict(
            "unexplained",
            "The model feels only the table, and something else moved the building. Its scores mean nothing here.",
        )
    resolved = [drift for drift in comparison.drifts if drift.resolved]
    if not resolved:
        return Verdict("unresolved")
    if not any(drift.nrmse > POOR_MODEL_NRMSE for drift in resolved):
        return Verdict("close")
    if comparison.run.outcome != "completed":
        return Verdict("cut short", "The run was cut short, so do not judge the model by it.")
    building = comparison.rig.building
    if calibration is not None and building == calibration.rig.building:
        return Verdict(
            "fitted since",
            "These scores are those of the model as described. The fitted model's are under Calibration.",
        )
    if in_use is not None and in_use.building != building:
        return Verdict("changed since", "The model has changed since this run. Shake again to test it.")
    return Verdict("off", Message("This model is off: ", CALIBRATE, " fits it to the building."))


def _moved_by_something_else(comparison: Comparison) -> bool:
    run = comparison.run
    if table_stood_still(comparison):
        return "force_n" not in run.motion
    if run.manifest.motion is not None or not comparison.drifts:
        return False
    return all(
        drift.resolved and drift.predicted_peak_m < _UNEXPLAINED_FRACTION * drift.measured_peak_m
        for drift in comparison.drifts
    )


def table_verdict(comparison: Comparison, spectra: TableSpectra | None) -> Verdict:
    """Judge how the table followed its target: "no target", "close" or "off"."""
    table = comparison.table
    if table is None:
        return Verdict("no target")
    text = f"The table followed its target with an nrmse of {table.nrmse:.3f}."
    if spectra is not None:
        text += f" {spectra.line}"
    if not table.nrmse > POOR_TABLE_NRMSE:
        return Verdict("close", text)
    if spectra is None or comparison.run.outcome != "completed":
        return Verdict("off", text)
    return Verdict("off", Message(text, " ", TUNE, " can correct the drive."))

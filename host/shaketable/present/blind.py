"""A blind prediction as design competitions score it: the roof's peak drift and acceleration, for each motion."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import roof_displacement
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2
from shaketable.present.peaks import gravities, millimetres, peak_cell
from shaketable.present.values import NOT_MEASURED, Cell, Reading, ResultTable
from shaketable.runs.calibration_files import has_calibration
from shearframe.measure.drift import Peak
from shearframe.measure.drift.peak import crest

PREDICTED = option("predicted", "--predicted", "Our predictions")
_NUMBER = r"(\d{1,6}(?:[.,]\d+)?|\.\d+)"
_PAIR = re.compile(rf"{_NUMBER} *(?:mm)? */ *{_NUMBER} *g?")
_HOW = "For each run give the roof's drift in mm and its acceleration in g, as in 12.5/0.8; 20/1.3."

Predicted = Sequence[tuple[float, float]]  # for each run, the roof's peak drift in m and acceleration in m/s²


def typed_predictions(text: str) -> Predicted | None:
    """What a group has typed, or None if that is nothing."""
    if _PAIR.sub("", text).strip(" ,;\t"):
        raise InputError(Message(PREDICTED, f' is "{text[:60]}".'), _HOW)
    pairs = [[float(number.replace(",", ".")) for number in pair] for pair in _PAIR.findall(text)]
    return [(drift_mm / 1000, peak_g * G_M_S2) for drift_mm, peak_g in pairs] or None


@dataclass(frozen=True)
class RoofPeaks:
    """One motion's measured and predicted peaks. Errors are the prediction's, as fractions of what was measured."""

    motion: str
    drift: Peak
    predicted_m: float
    measured_m_s2: float
    predicted_m_s2: float

    @property
    def drift_error(self) -> Range:
        """Its size. The ends differ if the drift is not resolved."""
        if self.drift.resolved:
            return _exactly(abs(self.predicted_m / self.drift.value_m - 1))
        low_m, high_m = self.drift.range_m
        least = self.predicted_m / (high_m or math.inf) - 1
        most = self.predicted_m / low_m - 1 if low_m else math.inf
        return Range(max(least, -most, 0.0), max(-least, most))

    @property
    def acceleration_error(self) -> Range:
        return _exactly(abs(self.predicted_m_s2 / self.measured_m_s2 - 1))


def _exactly(value: float) -> Range:
    return Range(value, value)


def _mean(errors: Sequence[Range]) -> Range:
    return Range(sum(each.low for each in errors), sum(each.high for each in errors)).times(1 / len(errors))


def _percent(error: Range) -> Cell:
    return Reading(100 * error.low, ".0f") if error.low == error.high else error.times(100)


@dataclass(frozen=True)
class BlindScores:
    """A row for each run that can be scored, and what to know of them."""

    rows: tuple[RoofPeaks, ...]
    typed: bool
    notes: tuple[str, ...]

    @property
    def mean_errors(self) -> tuple[Range, Range]:
        """Of drift and of acceleration."""
        return _mean([row.drift_error for row in self.rows]), _mean([row.acceleration_error for row in self.rows])

    @property
    def table(self) -> ResultTable:
        rows: list[list[Cell]] = [
            [
                *(row.motion, peak_cell(row.drift), millimetres(row.predicted_m), _percent(row.drift_error)),
                *(gravities(row.measured_m_s2), gravities(row.predicted_m_s2), _percent(row.acceleration_error)),
            ]
            for row in self.rows
        ]
        drift, acceleration = map(_percent, self.mean_errors) if rows else (NOT_MEASURED, NOT_MEASURED)
        headings = ("Motion", "Roof drift, mm", "Predicted", "Error, %", "Roof, g", "Predicted", "Error, %")
        title = f"The roof's peaks, against {'your predictions' if self.typed else 'the model'}"
        return ResultTable(headings, [*rows, ["Mean", "", "", drift, "", "", acceleration]], title)

    def summary(self) -> dict[str, Any]:
        """As the command prints it in JSON. Each error is its least and its most."""
        motions = [
            {
                "motion": row.motion,
                "measured_peak_m": row.drift.value_m,
                "peak_range_m": list(row.drift.range_m),
                "resolved": row.drift.resolved,
                "predicted_peak_m": row.predicted_m,
                "drift_error": row.drift_error.as_data(),
                "measured_peak_m_s2": row.measured_m_s2,
                "predicted_peak_m_s2": row.predicted_m_s2,
                "acceleration_error": row.acceleration_error.as_data(),
            }
            for row in self.rows
        ]
        means = zip(("drift_error", "acceleration_error"), self.mean_errors if motions else (), strict=False)
        return {"motions": motions, **{key: error.as_data() for key, error in means}, "warnings": list(self.notes)}


def blind_scores(comparisons: Sequence[Comparison], predicted: Predicted | None = None) -> BlindScores:
    """Score each run's model, or else the ``predicted`` peaks, one pair for each run."""
    if predicted is not None and len(predicted) != len(comparisons):
        raise InputError(Message(PREDICTED, f" has values for {len(predicted)} runs, not {len(comparisons)}."), _HOW)
    rows = []
    notes = []
    for i, comparison in enumerate(comparisons):
        run = comparison.run
        name = run.plain_name
        roof = roof_displacement(comparison)
        structure = comparison.structure
        if roof is None or structure is None or structure.sway is None or not structure.roof_peak_m_s2 > 0:
            notes.append(f"{name} is left out: it does not show the roof's peaks.")
        elif run.manifest.motion and run.outcome != "completed":
            notes.append(f"{name} is left out: it was cut short.")
        elif predicted is not None:
            rows.append(RoofPeaks(name, structure.sway, predicted[i][0], structure.roof_peak_m_s2, predicted[i][1]))
        elif not comparison.has_model:
            notes.append(Message(f"{name} is left out: no model predicts it. Give ", PREDICTED, "."))
        else:
            top = next(trace for trace in comparison.accelerations if trace.level == roof.level)
            sway_m = crest(roof.predicted_m[comparison.window])
            rows.append(RoofPeaks(name, structure.sway, sway_m, structure.roof_peak_m_s2, top.predicted_peak_m_s2))
            if comparison.rig.building.calibrated and has_calibration(run.folder):
                notes.append(f"{name} has been used for a calibration, so its prediction may not be blind.")
    return BlindScores(tuple(rows), predicted is not None, tuple(notes))

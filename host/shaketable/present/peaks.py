"""How a peak and its score are written, in a table or beside a trace."""

import math
from collections.abc import Callable

from shaketable.analysis.ranges import DOUBTS, known_mm
from shaketable.analysis.run_traces import Score
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2
from shaketable.present.values import Reading
from shearframe.measure.drift import Peak

NO_SCORE = "no score"


def millimetres(length_m: float) -> Reading:
    """A drift or a displacement, in mm."""
    return Reading(1000 * length_m)


def gravities(acceleration_m_s2: float) -> Reading:
    """An acceleration, in g."""
    return Reading(acceleration_m_s2 / G_M_S2, "z.3f")


def peak_cell(peak: Peak) -> Reading | Range:
    """A measured peak in mm, or its range if it is not resolved."""
    known = known_mm(peak)
    return known if isinstance(known, Range) else Reading(known)


def peak_words(score: Score, unit: str = "") -> str:
    """Such as "peak 4.21", or "peak at least 4.9 (it yielded or slid)"."""
    if score.peak is None:
        rough = f"peak about {millimetres(score.measured_peak_m).words(unit)}"
        return rough if score.scored else "within the sensors' noise"
    words = f"peak {peak_cell(score.peak).words(unit)}"
    return words if score.peak.resolved else f"{words} ({DOUBTS[score.peak.cause].label})"


def nrmse_label(nrmse: float) -> str:
    """A score with its name, to stand beside a trace."""
    return f"nrmse {nrmse:.3f}" if math.isfinite(nrmse) else NO_SCORE


def scores_line(score: Score, label: Callable[[float], str] = nrmse_label, unit: str = "") -> str:
    """A row of the drift table as one line, to stand beside a trace. ``label`` writes the nrmse."""
    measured = peak_words(score, unit)
    if math.isnan(score.predicted_peak_m):
        return measured
    predicted = f"predicted {millimetres(score.predicted_peak_m).words(unit)}"
    return f"{measured}, {predicted} · {label(score.nrmse if score.scored else math.nan)}"

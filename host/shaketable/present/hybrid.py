"""A hybrid test: its virtual part, how the table followed that, and what feedback changed."""

from dataclasses import dataclass

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.ranges import largest
from shaketable.core.arrays import peak
from shaketable.core.units import TICK_HZ
from shaketable.model import FrameModel
from shaketable.present.peaks import peak_cell
from shaketable.present.values import Cell, Reading, ResultTable
from shaketable.rig.virtual import Virtual


@dataclass(frozen=True)
class HybridResults:
    """What every front end shows of a hybrid run, beside what it shows of any run.

    Attributes:
        about: What the table played, and what the prediction is.
        scores: Tracking, and the errors with feedback and without.
        line: The chief scores in one sentence.
    """

    about: str
    scores: ResultTable
    line: str


def virtual_words(virtual: Virtual) -> str:
    """A virtual part in a few words, such as "3 kg at 4 Hz, 15 % damping"."""
    found = FrameModel(virtual.frame()).modes
    count = len(virtual.mass_kg)
    masses = f"{sum(virtual.mass_kg):.3g} kg" + (f" in {count} storeys" if count > 1 else "")
    return f"{masses} at {found.frequencies_hz[0]:.2g} Hz, {100 * found.damping_ratios[0]:.2g} % damping"


def hybrid_results(comparison: Comparison) -> HybridResults | None:
    """Present a hybrid run; None for any other."""
    scores = comparison.hybrid
    virtual = comparison.run.rig.virtual
    if scores is None or virtual is None:
        return None
    recorded = scores.recorded
    delay = Reading(1000 * scores.tracking_delay_s, "z.1f", " ms")
    error = _percent(scores.tracking_nrmse)
    rows: list[list[Cell]] = [
        ["Tracking delay of the table", delay],
        ["Tracking error, rms", error],
        ["Tracking error, peak", _percent(scores.tracking_peak_error)],
        ["Lead, from a sample to its setpoint", Reading(1000 * recorded.lead_ticks / TICK_HZ, ".0f", " ms")],
        ["The link's longest round trip", Reading(1000 * recorded.round_trip_s, ".0f", " ms")],
        ["Virtual top against the ground, peak", Reading(1000 * peak(scores.virtual_m[:, -1]), suffix=" mm")],
        ["Drift error expected of the loop, on a rigid belt", _percent(recorded.rehearsed_nrmse)],
        ["The same with no feedback", _percent(recorded.rehearsed_no_feedback_nrmse)],
    ]
    line = f"The table followed the virtual part within {error}, {delay} behind."
    if scores.no_feedback_m is not None:
        measured = peak_cell(largest([drift.peak for drift in comparison.drifts]))
        difference = _percent(scores.no_feedback_nrmse)
        rows += [
            ["Largest drift, measured", measured.words("mm")],
            ["Largest drift with no feedback, estimated", Reading(1000 * peak(scores.no_feedback_m), suffix=" mm")],
            ["No feedback against this run, estimated", difference],
        ]
        line += f" With no feedback, the drift would have differed by about {difference}."
    about = (
        f"Hybrid test: the table played the top of a virtual part of {virtual_words(virtual)}. The prediction is that "
        "of the whole numerical system on the same ground motion."
    )
    return HybridResults(about, ResultTable(("Hybrid test", ""), rows), line)


def _percent(fraction: float) -> Reading:
    return Reading(100 * fraction, ".1f", " %")

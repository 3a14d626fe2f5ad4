"""A run in words that a class can read, with the technical ones kept for its details."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.ranges import DOUBTS, range_m
from shaketable.analysis.resonance_curve import ResonanceCurve
from shaketable.analysis.run_traces import RECENT_S, RunTraces
from shaketable.analysis.traces import DriftTrace
from shaketable.core.arrays import peak
from shaketable.core.ranges import NOT_KNOWN
from shaketable.motion.check import LimitCheck
from shaketable.present.peaks import NO_SCORE
from shaketable.present.run import filter_words
from shaketable.present.values import NOT_MEASURED
from shaketable.present.verdict import model_verdict
from shaketable.rig import Rig

DRIFT_MEANING = "Drift is how far a floor moves sideways past the one below it."
ERROR_MEANING = "An error of 0 % is a perfect prediction; 100 % is no better than predicting no motion."
_SWAY_MEANING = "The furthest that the roof moved from its place above the table"


def predicted_lines(check: LimitCheck) -> list[str]:
    """What the check before a run predicts of the building. Nothing, if there is no model."""
    if check.collapses:
        return ["In the model, a storey yields so far that the building collapses."]
    lines = []
    if check.peak_drift_m:
        drifts = ", ".join(_length(drift_m) for drift_m in check.peak_drift_m)
        lines.append(f"Predicted peak drift, from the lowest storey: {drifts}.")
    for part, most_m in (("bearing", check.peak_bearing_travel_m), ("damper", check.peak_damper_stroke_m)):
        if most_m:
            lines.append(f"The {part} travels {_length(most_m)}.")
    return lines


def run_title(traces: RunTraces) -> str:
    """The source and the name of a run, and its outcome if it did not complete."""
    name = traces.manifest.plain_name(traces.folder)
    title = f"{traces.manifest.source.capitalize()}: {name}"
    if traces.comparison is None or traces.manifest.outcome == "completed":
        return title
    return f"{title} ({'it fell' if traces.fell else traces.manifest.outcome})"


def error_label(nrmse: float) -> str:
    """An nrmse as an error in percent."""
    return f"error {100 * nrmse:.0f} %" if math.isfinite(nrmse) else NO_SCORE


def plain_score(drift: DriftTrace) -> str:
    """A drift's score, unless it is too near the noise to have one."""
    return error_label(drift.nrmse) if drift.scored else NO_SCORE


def explanation_line(traces: RunTraces) -> str:
    """What drift and the score mean, and anything that makes them mean less."""
    if traces.comparison and (verdict := model_verdict(traces.comparison)).kind == "unexplained":
        return verdict.text
    words = f"{DRIFT_MEANING} {ERROR_MEANING}" if traces.has_model else DRIFT_MEANING
    return f"{traces.samples_lost} samples lost. {words}" if traces.samples_lost else words


def details_line(traces: RunTraces) -> str:
    """The motion, the model, the filter, the noise floor and the lost samples."""
    motion = traces.manifest.motion
    words = f"Motion: {motion.name}. " if motion else ""
    words += f"Model: {traces.rig.name}. Both traces pass" if traces.has_model else "Drift passes"
    words += f" {filter_words(traces.comparison)}" if traces.comparison else " a causal filter, until the run ends"
    if floors_m := [each.noise_floor_m for each in traces.scores if each.noise_floor_m >= 0]:
        words += f"; noise floor {1000 * max(floors_m):.2g} mm rms"
    words += f". {traces.samples_lost or 'No'} samples lost."
    structure = traces.comparison.structure if traces.comparison else None
    if structure is not None and math.isfinite(structure.damping_ratio):
        words += f" Measured: {structure.frequency_hz:.2f} Hz, {100 * structure.damping_ratio:.1f} % of damping."
    return words


def run_warnings(traces: RunTraces) -> Sequence[str]:
    """What to know before trusting a run's traces."""
    return traces.comparison.warnings if traces.comparison else traces.manifest.warnings


def cursors_line(times_s: Sequence[float]) -> str:
    """The times of two cursors, and the interval and frequency between them."""
    first_s, second_s = times_s
    apart_s = abs(second_s - first_s)
    rate = f", or {1 / apart_s:.3g} Hz" if apart_s > 1e-3 else ""
    return f"A {first_s:.3f} s, B {second_s:.3f} s: {apart_s:.3f} s apart{rate}. Drag them; the wheel zooms."


@dataclass(frozen=True)
class Headline:
    """A few large words, and a sentence under them.

    Attributes:
        words: The large words.
        text: The sentence, which may be a ``Message``.
        tone: "plain", "good", "warning" or "danger".
    """

    words: str
    text: str = ""
    tone: str = "plain"


def sway_headline(traces: RunTraces | None, index: int | None) -> Headline:
    """The roof's peak sway: up to a sample, or with None over the whole of a finished run."""
    if traces is None or traces.count == 0:
        return Headline(f"{NOT_MEASURED} mm", _SWAY_MEANING)
    if not traces.manifest.has_lengths:
        return Headline(NOT_MEASURED, "This film has no size, so it shows no length")
    if traces.roof is None:
        return Headline(NOT_MEASURED, "No floor has a sensor")
    if index is None and traces.fell:
        return Headline("It fell", "The sensors cannot measure the sway of a building as it falls", "danger")
    structure = traces.comparison.structure if traces.comparison else None
    sway = None if structure is None else structure.sway
    if sway is not None and not sway.resolved:
        return Headline(range_m(sway).times(1000).words("mm").capitalize(), DOUBTS[sway.cause].text, "warning")
    if index is not None:
        sway_m = traces.roof_sway_m()[0][: index + 1]
        when = "so far"
        if traces.expected is None:
            sway_m = sway_m[-round(RECENT_S * traces.rate_hz) :]
            when = f"in the last {RECENT_S:g} s"
        return Headline(_length(peak(sway_m)), f"{_SWAY_MEANING}: roughly, {when}")
    if sway is None:
        return Headline(NOT_KNOWN.capitalize(), "Sway is measured against the table, which needs a sensor", "warning")
    return Headline(_length(sway.value_m), _SWAY_MEANING)


def _length(length_m: float) -> str:
    return f"{1000 * length_m:.0f} mm" if length_m >= 0.00995 else f"{1000 * length_m:.1f} mm"


def match_headline(traces: RunTraces, in_use: Rig) -> Headline:
    """How the prediction did; or, of a structure with no model, what was measured of it."""
    comparison = traces.comparison
    if comparison is None:
        if traces.has_model:
            return Headline("Will the prediction hold?", "Blue is measured. Orange is what the model predicts.")
        return Headline("Measuring", "The sensors on the table and the roof are all that is known.")
    if not traces.has_model and not traces.fell:
        return _structure_headline(comparison)
    verdict = model_verdict(comparison, in_use=in_use)
    tone = {"close": "good", "off": "warning", "fell": "danger"}.get(verdict.kind, "plain")
    return Headline(verdict.headline, verdict.text, tone)


def _structure_headline(comparison: Comparison) -> Headline:
    structure = comparison.structure
    if structure is None:
        return Headline("Nothing was measured", "Put a sensor on the roof.", "warning")
    sentences = []
    if math.isfinite(structure.amplification):
        sentences.append(f"The roof shook {structure.amplification:.1f} times as hard as the table.")
    if math.isfinite(structure.damping_ratio):
        sentences.append(f"Its damping is {100 * structure.damping_ratio:.1f} %.")
    if math.isnan(structure.frequency_hz):
        return Headline("Its own rhythm did not show", " ".join(sentences))
    return Headline(f"It sways {structure.frequency_hz:.1f} times a second", " ".join(sentences))


def resonance_headline(curve: ResonanceCurve | None, playing: bool) -> Headline:
    """What a live sine is doing to the building now, or the strongest response that it found."""
    if playing:
        point = curve.latest if curve else None
        if point is None:
            return Headline("Measuring", "Turn the frequency slowly, and wait at each step.")
        words = f"{point.frequency_hz:.2f} Hz: ×{point.amplification:.1f}"
        change = "It has settled." if point.settled else "Wait: it has not settled yet."
        return Headline(words, f"The roof shakes {point.amplification:.1f} times as hard as the table. {change}")
    if curve is None or not curve.points:
        return Headline("Which rhythm shakes it most?", "Start the sine, then turn the frequency slowly.")
    settled = [each for each in curve.points if each.settled]
    if not settled:
        return Headline("Nothing had time to settle", "Wait a few seconds at each frequency, until a dot stays.")
    best = max(settled, key=lambda each: each.amplification)
    words = f"Strongest at {best.frequency_hz:.2f} Hz: ×{best.amplification:.1f}"
    return Headline(words, "Of the frequencies at which you waited. The true peak may lie between them.")

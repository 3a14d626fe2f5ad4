"""What a reader of a comparison should be told before trusting it."""

from collections.abc import Iterator, Sequence

import numpy as np

from shaketable.analysis.structure import Structure
from shaketable.analysis.traces import DriftTrace
from shaketable.core.messages import Message, joined
from shaketable.core.terms import HIGHPASS, SENSOR_RANGE
from shaketable.motion.limits import abort_level_m, past_its_level
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import level_name, spans_between
from shaketable.runs import Run

_CUT_SHORT = {
    "stopped": "was stopped",
    "fault": "ended in a fault",
    "interrupted": "was interrupted",
    "collapsed": "ended",
}


def run_cautions(run: Run, model: Rig) -> Iterator[str]:
    """The warnings that follow from how a run ended, from its samples, and from the model that it is set against."""
    manifest = run.manifest
    if run.outcome != "completed":
        ending = f"The run {_CUT_SHORT[run.outcome]} after {run.samples / run.rate_hz:.1f} s."
        caution = f"Drift in its last {1 / manifest.highpass_hz:.1f} s is uncertain."
        yield joined(" ", filter(None, (ending, manifest.reason, caution)))
    yield from manifest.warnings
    yield from run.warnings
    if run.samples_lost:
        edges = np.flatnonzero(np.diff(run.lost, prepend=False, append=False))
        yield (
            f"{run.samples_lost} of {run.samples} samples were lost and are bridged; the longest gap is "
            f"{1000 * np.diff(edges)[::2].max() / run.rate_hz:.0f} ms. Drift near a long gap is not reliable."
        )
    for level, count in zip(run.levels, run.clipped.sum(axis=0), strict=True):
        if count:
            cause = f"The sensor on {level_name(level)} clipped in {count} samples, so the drift next to it is wrong."
            yield Message(cause, " Shake more gently, or raise its ", SENSOR_RANGE, ".")
    if TABLE not in run.levels:
        yield "There is no sensor on the table, so the ground is taken as still."
    for level in run.levels:
        if level not in (TABLE, *model.building.levels):
            yield f"The model has no {level}, so that sensor is left out."
    if model.building.floors != run.rig.building.floors:
        yield f"The model has {model.building.floors} floors, but the run was made with {run.rig.building.floors}."


def drift_cautions(drifts: Sequence[DriftTrace], unfiltered_m: Sequence[float], corner_hz: float) -> Iterator[str]:
    """The warnings that follow from the drifts, given the peaks that the model predicts before the filter."""
    if faint := [drift for drift in drifts if not drift.resolved]:
        names = ", ".join(drift.span.name.lower() for drift in faint)
        yield f"Unresolved, being near the sensors' noise floor: {names}. Judge by the accelerations, or shake harder."
    pairs = zip(drifts, unfiltered_m, strict=True)
    if any(whole > 10 * drift.noise_floor_m and drift.predicted_peak_m < 0.7 * whole for drift, whole in pairs):
        cause = f"The {corner_hz:g} Hz filter hides much of the predicted drift, which is slower than that."
        yield Message(cause, " A lower ", HIGHPASS, " shows it, with more noise.")


def filter_cautions(structure: Structure, drawn_sway_m: float, corner_hz: float, suited_hz: float) -> Iterator[str]:
    """Warn if the filtered drifts add up to another sway than the data show. ``suited_hz`` is the data's corner."""
    if not structure.resolved or abs(drawn_sway_m / structure.sway_peak_m - 1) <= 0.1:
        return
    sways = f"they add up to {1000 * drawn_sway_m:.3g} mm, but the roof swayed {1000 * structure.sway_peak_m:.3g} mm."
    if drawn_sway_m < structure.sway_peak_m:
        text = f"The {corner_hz:g} Hz filter hides a part of the drifts: {sways}"
    else:
        text = f"The {corner_hz:g} Hz filter adds false drift: {sways}"
    if abs(corner_hz / suited_hz - 1) > 0.1:
        yield Message(text, " For this run, set ", HIGHPASS, f" to {suited_hz:g} Hz.")
    else:
        yield text


def levels_passed(run: Run, drifts: Sequence[DriftTrace]) -> Iterator[str]:
    """The abort levels that the building passed. The watch during a run, whose filter is causal, can miss one peak."""
    if run.source == "imported" or run.manifest.cause == "fallen":
        return
    own = spans_between(run.levels, run.rig.building)
    for drift in drifts:
        span = next((span for span in own if (span.lower, span.upper) == (drift.span.lower, drift.span.upper)), None)
        if span and drift.resolved and drift.measured_peak_m > abort_level_m(run.rig, span):
            passed = past_its_level(run.rig, span, drift.measured_peak_m)
            yield f"{passed[0].upper()}{passed[1:]} Look for damage, and shake more gently."

"""What a reader of a comparison should be told before trusting it."""

from collections.abc import Iterator, Sequence

from shaketable.analysis.ranges import ROOF_SWAY, drift_name, range_cautions
from shaketable.analysis.traces import DriftTrace
from shaketable.core.messages import Message, joined
from shaketable.core.terms import SENSOR_RANGE
from shaketable.motion.limits import abort_level_m, past_its_level
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import level_name, spans_between
from shaketable.runs import Run
from shearframe.measure.free_modes import Aliases
from shearframe.measure.gaps import true_runs

_FAULTY_GAIN = 0.15  # between two sensors; the poorest parts are within 10 %
_FAULTY_LAG_S = 0.008  # more than lining two logs up leaves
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
        longest = max(stop - start for start, stop in true_runs(run.lost))
        yield (
            f"{run.samples_lost} of {run.samples} samples were lost and are bridged; the longest gap is "
            f"{1000 * longest / run.rate_hz:.0f} ms. Drift near a long gap is not reliable."
        )
    for level, count in zip(run.levels, run.clipped.sum(axis=0), strict=True):
        if count:
            cause = f"The sensor on {level_name(level)} clipped in {count} samples, so the drift next to it is wrong."
            yield Message(cause, " Shake more gently, or raise its ", SENSOR_RANGE, ".")
    if TABLE not in run.levels:
        yield "There is no sensor on the table, so the ground is taken as still."
    for level in run.levels:
        if level not in model.building.sensor_levels:
            yield f"The model has no {level}, so that sensor is left out."
    if model.building.floors != run.rig.building.floors:
        yield f"The model has {model.building.floors} floors, but the run was made with {run.rig.building.floors}."


def drift_cautions(drifts: Sequence[DriftTrace]) -> Iterator[str]:
    """Why some drifts, or the roof's sway, are known only as ranges, and what to do."""
    frame = [drift for drift in drifts if drift.span.kind != "damper"]
    apart = drifts if len(frame) > 1 else drifts[len(frame) :]  # the drift of a lone span is the sway
    peaks = {drift_name(drift.span): drift.peak for drift in apart}
    if frame:
        peaks[ROOF_SWAY] = frame[-1].place
    return range_cautions(peaks)


def sensors_differ(drift: DriftTrace) -> bool:
    """Whether a span's two sensors differ by more than sound ones do."""
    return abs(drift.gain_excess) > _FAULTY_GAIN or abs(drift.lag_s) > _FAULTY_LAG_S


def sensor_cautions(drifts: Sequence[DriftTrace]) -> Iterator[str]:
    """Say by how much such sensors differ. The drift allows for it, so no score would show it."""
    for drift in drifts:
        sensor = f"The sensor on {level_name(drift.span.upper)}"
        allowed = "than the one below it. The drift allows for that, and the accelerations do not."
        if _FAULTY_GAIN < abs(drift.gain_excess) < 1:
            more = drift.gain_excess / (1 - drift.gain_excess)
            cure = "Check how both are mounted and scaled." + (more > 0) * " A floor that tilts does this too."
            yield f"{sensor} reads {100 * abs(more):.0f} % {'more' if more > 0 else 'less'} {allowed} {cure}"
        if abs(drift.lag_s) > _FAULTY_LAG_S:
            when = "earlier" if drift.lag_s > 0 else "later"
            yield f"{sensor} reads {1000 * abs(drift.lag_s):.0f} ms {when} {allowed}"


def alias_cautions(aliases: Aliases, frequency_hz: float, rate_hz: float) -> Iterator[str]:
    """What a sensor that is read too slowly may have made of the structure's frequencies."""
    cure = f"Record at more than {rate_hz:.3g} samples a second to be sure."
    for folded_hz in aliases.folded_hz:
        yield (
            f"It also rings at {folded_hz:.3g} Hz, but that dies away sooner, so it is taken for an alias of a higher "
            f"mode at {rate_hz - folded_hz:.3g} Hz. {cure}"
        )
    if aliases.in_doubt:
        mirror_hz = rate_hz - frequency_hz
        yield f"The frequency of {frequency_hz:.3g} Hz may be an alias of a mode at {mirror_hz:.3g} Hz. {cure}"


def levels_passed(run: Run, drifts: Sequence[DriftTrace]) -> Iterator[str]:
    """The abort levels that the building passed. The watch during a run, whose filter is causal, can miss one peak."""
    if run.source == "imported" or run.manifest.cause == "fallen":
        return
    own = spans_between(run.levels, run.rig.building)
    for drift in drifts:
        span = next((span for span in own if (span.lower, span.upper) == (drift.span.lower, drift.span.upper)), None)
        reached_m = drift.measured_peak_m if drift.resolved else drift.peak.low_m
        if span and reached_m > abort_level_m(run.rig, span):
            passed = past_its_level(run.rig, span, reached_m, at_least=not drift.resolved)
            yield f"{passed[0].upper()}{passed[1:]} Look for damage, and shake more gently."

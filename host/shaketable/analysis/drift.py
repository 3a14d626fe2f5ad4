"""A run's drift and sway: what `measure_drift` must be told of the run. Every figure of either comes from here."""

import math
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.rig import TABLE
from shaketable.rig.sensors import PARTS
from shaketable.rig.spans import Span
from shaketable.runs import Manifest, Run
from shaketable.signals.drift import filtered
from shearframe.measure.drift import Allowance, Cause, Drift, Peak, Setup, measure_drift
from shearframe.measure.lag import LAG_ERRORS_S, Clock, clock_of, find_lag

_FALL_S = 2.0  # from a building's fall to the end of its run, at most
_LONGEST_BRAKING_S = 0.15
_CLOCK_RATE_ERROR = 6e-5  # between two loggers' crystals
_MATCHED_GAIN_ERROR = 0.005  # of a sensor whose gain has been measured


def run_drift(
    run: Run, measured_m_s2: Array, spans: tuple[Span, ...], window: slice, highpass_hz: float | None = None
) -> Drift:
    """Measure the drift across ``spans``, of which there is at least one, from `aligned_acceleration`."""
    tops = [run.levels.index(span.upper) for span in spans]
    setup = setup_of(run.manifest, spans, _clocks(run, measured_m_s2))
    setup = replace(setup, driven=is_driven(run), shaker="force_n" in run.motion)
    # On a driven table that has no sensor, the spans above the lowest sensor can still be measured.
    blind = TABLE not in run.levels and is_driven(run)
    columns = [run.levels.index(TABLE) if TABLE in run.levels else tops[0], *tops]
    levels_m_s2 = measured_m_s2[:, columns] * [TABLE in run.levels or blind, *[True] * len(tops)]
    braking = _samples_braking(run)
    stood = slice(0, samples_stood(run) - braking)
    drift = measure_drift(
        levels_m_s2[stood, 0] if TABLE in run.levels or blind else None,
        levels_m_s2[stood, 1:],
        run.rate_hz,
        setup,
        window=window,
        highpass_hz=highpass_hz,
        missing=run.missing[stood, columns],
        clipped=run.clipped[stood, columns],
    )
    if blind:
        places = tuple(_open(peak, Cause.NO_TABLE, below_m=peak.value_m) for peak in drift.places)
        drift = replace(drift, peaks=(places[0], *drift.peaks[1:]), places=places)
    if braking:
        return replace(drift, drift_m=np.pad(drift.drift_m, ((0, braking), (0, 0)), "edge"))
    if stood.stop < run.samples:
        corner_hz = max(drift.filter.corners_hz)
        falling_m = filtered(np.diff(levels_m_s2), run.rate_hz, corner_hz, integrate=True)[stood.stop :]
        drift = replace(drift, drift_m=np.vstack([drift.drift_m, falling_m]))
    if window.stop > stood.stop:
        peaks, places = (tuple(_open(peak, Cause.FALL) for peak in group) for group in (drift.peaks, drift.places))
        drift = replace(drift, peaks=peaks, places=places)
    return drift


def setup_of(manifest: Manifest, spans: tuple[Span, ...], clocks: list[Clock] | None = None) -> Setup:
    """What is known of a run's sensors. A description says only whether the floors may tilt."""
    building = manifest.rig.building
    clocks = clocks or [channel.clock or "shared" for channel in manifest.channels]
    setup = Setup(
        height_m=sum(span.height_m for span in spans) if building.has_heights else None,
        may_tilt=not building.described,
        damper=len(spans) > 1 and spans[-1].kind == "damper",
    )
    if manifest.source != "imported" and manifest.rig.sensors.traits.wired:
        # The board reads each sensor at a known moment. A datasheet's gains are spread evenly within its limit.
        channels = manifest.rig.channels
        errors = [
            PARTS[each.part].gain_error / math.sqrt(3) if each.gain == 1 else _MATCHED_GAIN_ERROR for each in channels
        ]
        return replace(setup, gain_error=max(errors))
    return replace(
        setup,
        lag_error_s=max(LAG_ERRORS_S[clock] for clock in clocks),
        clock_rate_error=_CLOCK_RATE_ERROR * any(clock != "shared" for clock in clocks),
    )


def is_driven(run: Run) -> bool:
    """Whether the table was told to move."""
    target = run.motion.get("target_m_s2")
    return target is not None and bool(target.any())


def samples_stood(run: Run) -> int:
    """For how many samples the building surely stood."""
    return max(0, run.samples - round(_FALL_S * run.rate_hz)) if run.manifest.cause == "fallen" else run.samples


def samples_followed(run: Run) -> int:
    """For how many samples the table kept to its setpoints. In a run that was cut short, it then braked."""
    steps = run.motion.get("steps")
    if run.outcome == "completed" or steps is None or len(steps) < run.samples:
        return run.samples
    moved = np.diff(run.position_steps, prepend=0)
    # The record may go on after the stop, to see whether the building fell.
    stopped = int(np.flatnonzero(moved).max(initial=0))
    tail = slice(max(0, stopped - round(_LONGEST_BRAKING_S * run.rate_hz)), run.samples)
    # The position that comes with a sample is the setpoint before it.
    planned = np.diff(steps, prepend=[0, 0])[tail]
    strayed = np.flatnonzero(moved[tail] != planned)
    return max(0, tail.start + int(strayed[0]) - 1) if len(strayed) else run.samples


def _samples_braking(run: Run) -> int:
    """Those that end the record in half a jolt, which no filter can carry on. A fall has cut them off already."""
    longest = round(_LONGEST_BRAKING_S * run.rate_hz)
    if run.manifest.cause == "fallen" or run.samples <= longest + 1:
        return 0
    return min(run.samples - samples_followed(run), longest + 1)


def _clocks(run: Run, measured_m_s2: Array) -> list[Clock] | None:
    """An import of release 0.1.0 stores no clocks. If it had several, the shaking must show how they stand."""
    if run.source != "imported" or all(channel.clock for channel in run.manifest.channels):
        return None
    # Its notes, unless they were replaced, list the levels and speak of every clock but the first.
    stored = "\n".join((run.manifest.notes, *run.manifest.warnings))
    if "Levels: " in stored and "clock" not in stored:
        return None
    first, *others = measured_m_s2.T
    return ["shared", *(clock_of(find_lag(first, other, 1 / run.rate_hz), moved=False) for other in others)]


def _open(peak: Peak, cause: Cause, below_m: float = 0.0) -> Peak:
    return peak.allowing(Allowance(cause, below_m, math.inf))

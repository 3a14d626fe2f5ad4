"""Drift and the first mode of a run of positions. Nothing is integrated, so nothing is filtered, and a lean stays."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from shaketable.analysis.cautions import alias_cautions
from shaketable.analysis.prediction import PredictedSpans
from shaketable.analysis.structure import Structure, TracePeaks
from shaketable.analysis.swings import Swings
from shaketable.analysis.traces import DriftTrace
from shaketable.core.arrays import Array, peak
from shaketable.core.levels import TABLE
from shaketable.film.findings import Kind
from shaketable.rig.spans import Span, differences
from shaketable.runs import Run
from shaketable.signals.drift import filtered
from shearframe.measure import Estimate
from shearframe.measure.drift import Allowance, Cause, Peak
from shearframe.measure.drift.peak import RANGE_SIGMAS, spread
from shearframe.measure.first_mode import ROCKING, first_mode
from shearframe.measure.free_modes import Aliases
from shearframe.measure.gaps import true_runs
from shearframe.measure.positions import released_mode, settled

_STILL_SIGMAS = 8  # from the lowest reading of a still table to the highest
_BRIDGED_CYCLES = 0.4  # a longer gap may hide a peak
_CLEAR_SET = 3.0  # times its error


def position_traces(
    run: Run,
    swings: Swings,
    spans: Sequence[Span],
    predicted: PredictedSpans | None,
    fixed_hz: float | None,
    window: slice,
) -> list[DriftTrace]:
    """The drifts across ``spans``. They pass a filter only if the user has fixed a corner."""
    known = swings.known
    to_spans = differences(spans, run.levels)
    measured_m = run.displacement_m @ to_spans
    predicted_m = np.full_like(measured_m, np.nan) if predicted is None else predicted.drift_m
    noise_m = np.sqrt(np.square(known.noise_m) @ to_spans**2)
    peaks = [_peak(run, swings, weights, window) for weights in to_spans.T]
    places = [_peak(run, swings, weights, window) for weights in np.cumsum(to_spans, axis=1).T]
    sets: list[Estimate[float] | None] = [None] * len(spans)
    if known.shows_set and (end := settled(measured_m[: window.stop], run.rate_hz, swings.sway_hz)):
        sets = [Estimate(*map(float, each)) for each in zip(end.value, np.hypot(end.error, noise_m), strict=True)]
    if fixed_hz is not None:
        measured_m = filtered(measured_m, run.rate_hz, fixed_hz)
        predicted_m = predicted_m if predicted is None else filtered(predicted_m, run.rate_hz, fixed_hz)
        peaks = _shown_as(peaks, measured_m[window])
        places = _shown_as(places, np.cumsum(measured_m[window], axis=1))
    return [
        DriftTrace(
            span, measured_m[:, i], predicted_m[:, i], window, float(noise_m[i]), peaks[i], places[i], permanent=sets[i]
        )
        for i, span in enumerate(spans)
    ]


def _shown_as(peaks: list[Peak], traces_m: Array) -> list[Peak]:
    return [each.shown_as(peak(trace_m)) for each, trace_m in zip(peaks, traces_m.T, strict=True)]


def _peak(run: Run, swings: Swings, weights: Array, window: slice) -> Peak:
    """Of one level against another: ``weights`` has 1 for the upper, and −1 for the lower unless that is the ground."""
    known = swings.known
    trace_m = run.displacement_m[window] @ weights
    value_m = peak(trace_m)
    noise_m = math.sqrt(np.square(known.noise_m) @ weights**2)
    # If the two are read at different moments, the speed of the lower one passes for drift.
    lower_m_s = np.gradient(run.displacement_m @ (weights < 0), 1 / run.rate_hz)[window]
    scale_m = RANGE_SIGMAS * known.scale_error * value_m
    allowances = [
        spread(Cause.NOISE, trace_m, RANGE_SIGMAS * noise_m),
        spread(Cause.CAMERA, trace_m, RANGE_SIGMAS * np.abs(lower_m_s * (known.timing_error_s @ weights))),
        Allowance(Cause.CAMERA, scale_m, scale_m),
    ]
    gaps = true_runs(run.missing[window] @ (weights != 0))
    if any(stop - start > _BRIDGED_CYCLES * run.rate_hz / swings.sway_hz for start, stop in gaps):
        allowances.append(Allowance(Cause.GAPS, 0.0, math.inf))
    if not known.shows_peak:
        allowances.append(Allowance(Cause.UNSEEN, 0.0, math.inf))
    return Peak.of(value_m, allowances)


def table_moved(run: Run, swings: Swings, rows: slice = slice(None)) -> bool:
    """Whether it moved by more than its noise, and than a plucked building rocks it."""
    if TABLE not in run.levels or not len(swings.position_m[rows]):
        return False
    table_m, *_, top_m = np.ptp(swings.position_m[rows], axis=0)
    return bool(table_m > _STILL_SIGMAS * swings.known.noise_m[0] + ROCKING * top_m)


def first_mode_alone(run: Run, swings: Swings, window: slice, roof: str) -> Structure:
    """The frequency and the damping, which need no scale. Every peak is left unknown."""
    rows = swings.rows(window)
    top = run.levels.index(roof)
    moved = table_moved(run, swings, rows)
    table_m_s2, roof_m_s2 = swings.acceleration_m_s2[rows][:, [0, top]].T
    if (mode := first_mode(moved * table_m_s2, roof_m_s2, swings.rate_hz)) is not None:
        frequency_hz, damping_ratio = mode.frequency_hz, mode.damping_ratio
    else:
        free = None if moved else released_mode(run.raw[window, top].astype(float), run.rate_hz, swings.sway_hz)
        frequency_hz, damping_ratio = free or (math.nan, math.nan)
    aliases = Aliases(in_doubt=_film_suspects_an_alias(run)).beside(frequency_hz, swings.rate_hz)
    return Structure(frequency_hz, damping_ratio, None, math.nan, math.nan, math.nan, roof, aliases)


def _film_suspects_an_alias(run: Run) -> bool:
    return run.manifest.film is not None and Kind.ALIAS in run.manifest.film.findings


def frequency_cautions(run: Run, structure: Structure) -> Iterator[str]:
    """Of an alias, at the rate of the readings, unless the film's own warning has said so."""
    known = run.manifest.positions
    if not _film_suspects_an_alias(run):
        yield from alias_cautions(structure.aliases, structure.frequency_hz, known.rate_hz if known else run.rate_hz)


def position_structure(run: Run, swings: Swings, window: slice, roof: str, drawn: TracePeaks) -> Structure:
    """The same with the peaks, for a run that has lengths."""
    driven = drawn.table_m_s2 > 0 and table_moved(run, swings, swings.rows(window))
    return replace(
        first_mode_alone(run, swings, window, roof),
        sway=drawn.sway,
        roof_peak_m_s2=drawn.roof_m_s2,
        table_peak_m_s2=drawn.table_m_s2,
        amplification=drawn.roof_m_s2 / drawn.table_m_s2 if driven else math.nan,
    )


def position_cautions(run: Run, swings: Swings, drifts: Sequence[DriftTrace]) -> Iterator[str]:
    """What a permanent set means. On a still table it cannot be told from a hand that held the tower."""
    leans = [
        f"{drift.span.name.lower()} by {1000 * abs(left.value):.2f} mm"
        for drift in drifts
        if (left := drift.permanent) is not None and abs(left.value) > _CLEAR_SET * left.error
    ]
    if not leans:
        return
    opening = f"The building ends up leaning: {', '.join(leans)}."
    if table_moved(run, swings):
        yield f"{opening} It has slipped or yielded, which a linear model cannot follow."
    else:
        yield f"{opening} If it was held at the start or the end, that is no permanent set, and the peaks are off."

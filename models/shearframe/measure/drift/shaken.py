"""Drift on a moving table, span by span, with the errors of each."""

import math
from dataclasses import dataclass, replace

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.measure.drift.departure import Departure, Kinks
from shearframe.measure.drift.elastic import carried
from shearframe.measure.drift.gain import Tilt
from shearframe.measure.drift.peak import RANGE_SIGMAS, Allowance, Cause, Peak, crest, shift, spread
from shearframe.measure.drift.record import Record
from shearframe.measure.drift.setup import Setup, cantilever_tilt
from shearframe.measure.drift.span_fit import SENSOR_TERMS, SpanFit, band_top_hz, fit_span
from shearframe.measure.filters import highpass_gain, integrating

_BELOW_MODE = 2.0  # the corner of an elastic span: below it the load is a steadier measure than the integral
_HIGHEST_CORNER = 1 / 8  # of the rate
_LEAST_SCALE_ERROR = 0.006  # from a sensor's linearity, its mounting, and crests between samples
_SMALL_TURN = 0.1  # rad; taken as linear, it errs by 0.5 %
_REALIGNMENTS = 2
_SLOW_ERROR = 0.03  # of the slow part: a real span's flexibility changes so much with amplitude
_BEARABLE = 0.02  # of the peak: the slip that is worth a lower corner, and the rms noise that this may let in
_SLIPS_HIDDEN = 1.5  # slips add up, and the octaves show the largest only
_OPEN_ENDED_SLIP = 0.1  # of the peak. A span that slips more does so again and again, and nothing bounds the sum
_SLIP_PER_KINK = 2.7  # in bilinear and sliding storeys, it is seldom more
_SLIP_OVERSHOOT = 0.15  # of the peak, at most: the filter spreads a one-sided slip to both sides
_MOST_MISMATCH = 4.0  # between two sensors, in errors of one's gain; more is tilt
_RAISED = 2.0  # times a sensor's own noise density: more than its estimate errs by


@dataclass(frozen=True, eq=False)
class SpanDrift:
    """One span's trace, and its errors at each sample.

    Attributes:
        scale_error: The standard error of the trace's scale.
        noise_m: The rms that noise alone gives the trace.
        spreads: Errors of either sign, at 95 %.
        shifts: How the trace would change with the gain at each end of its range.
        slip_m: The largest step of drift that did not spring back.
        slip_cause: Yielding, unless the step lies at lost samples.
        lag_s: How much earlier the upper sensor showed the same moment.
        gain_excess: The fraction of its reading that the lower one would not have read.
    """

    drift_m: Array
    corner_hz: float
    scale_error: float
    noise_m: float
    spreads: tuple[tuple[Cause, Array], ...]
    shifts: tuple[tuple[Cause, Array], ...]
    slip_m: float
    slip_cause: Cause
    fit: SpanFit
    lag_s: float
    gain_excess: float


def shaken_spans(record: Record, setup: Setup, missing: Mask) -> list[SpanDrift]:
    """The drift between each level and the next."""
    fits, top_hz, corner_hz = span_fits(record, setup)
    # A sensor that faces backwards spoils every load that it is part of, and not only its own spans.
    signs, as_read_m_s2 = np.ones(len(record.spectra)), record.acceleration_m_s2
    for upper in range(1, len(signs)):
        if fits[upper - 1].excess.low > 1:
            signs[upper] = -1
            record = Record(signs[:, None] * as_read_m_s2, record.rate_hz)
            fits, top_hz, corner_hz = span_fits(record, setup)
    moved_s = np.zeros(len(fits))
    # A fit takes a lag as a small turn of phase. After a larger one, the levels are moved in time and fitted again.
    for _ in range(_REALIGNMENTS):
        lags_s = np.array([fit.lag_s for fit in fits])
        if 2 * np.pi * top_hz * np.abs(lags_s).max() < _SMALL_TURN:
            break
        turns = np.exp(-1j * np.outer(np.cumsum([0.0, *lags_s]), record.omega))
        record = Record(record.traces(record.spectra * turns), record.rate_hz)
        fits, top_hz, corner_hz = span_fits(record, setup)
        moved_s += lags_s
    kinks = Kinks(record, corner_hz)
    spans = [
        _span_drift(record, upper, fit, corner_hz, kinks, setup, missing) for upper, fit in enumerate(fits, start=1)
    ]
    return [
        replace(span, lag_s=span.lag_s + moved, gain_excess=1 - facing * (1 - span.gain_excess))
        for span, moved, facing in zip(spans, moved_s, signs[1:] * signs[:-1], strict=True)
    ]


def span_fits(record: Record, setup: Setup) -> tuple[list[SpanFit], float, float]:
    """Each span's, the top of their band, and the corner that suits them if they are elastic."""
    loads = carried(record.spectra, setup.damper)
    roof = len(loads) - setup.damper
    top_hz = band_top_hz(record, roof)
    whole = fit_span(record, roof, record.spectra[roof], top_hz, setup, Tilt(), lower=0)
    flexibility_s2 = whole.flexibility_s2 / max(1 - whole.excess.value, 0.5) ** 2
    tilt = Tilt(cantilever_tilt(flexibility_s2), setup.most_tilt(flexibility_s2))
    mode_hz = 1 / (2 * np.pi * math.sqrt(whole.flexibility_s2)) if whole.flexibility_s2 > 0 else math.inf
    corner_hz = max(min(mode_hz / _BELOW_MODE, _HIGHEST_CORNER * record.rate_hz), 2 / record.duration_s)

    fits = []
    scale = 1.0
    for upper, load in enumerate(loads, start=1):
        fit = fit_span(record, upper, load, top_hz, setup, tilt if upper <= roof else Tilt(), lower=upper - 1)
        # A fit is in its lower sensor's scale, which is as good as any unless that one reads far off.
        fits.append(replace(fit, difference=scale * fit.difference, terms=scale * fit.terms))
        usual = _MOST_MISMATCH * setup.gain_error
        scale *= 1 - fit.excess.value + np.clip(fit.excess.value, -usual, usual)
    return fits, top_hz, corner_hz


def peak_across(spans: list[SpanDrift], window: slice) -> Peak:
    """The peak of the spans' sum: one span's drift, or the sway of several."""
    trace_m = np.sum([span.drift_m[window] for span in spans], axis=0)
    value_m = crest(trace_m)
    scale_m = RANGE_SIGMAS * max(span.scale_error for span in spans) * value_m
    allowances = [Allowance(Cause.GAINS, scale_m, scale_m)]
    for span in spans:
        allowances += [spread(cause, trace_m, error_m[window]) for cause, error_m in span.spreads]
        allowances += [shift(cause, trace_m, change_m[window]) for cause, change_m in span.shifts]
    slip_m = sum(span.slip_m for span in spans)
    hidden_m = _SLIPS_HIDDEN * slip_m if slip_m <= _OPEN_ENDED_SLIP * value_m else math.inf
    cause = max(spans, key=lambda span: span.slip_m).slip_cause
    allowances.append(Allowance(cause, min(slip_m / 2, _SLIP_OVERSHOOT * value_m), hidden_m))
    return Peak.of(value_m, allowances)


def _span_drift(
    record: Record, upper: int, fit: SpanFit, corner_hz: float, kinks: Kinks, setup: Setup, missing: Mask
) -> SpanDrift:
    frequency_hz = record.frequency_hz
    corrected, elastic = fit.corrected, fit.elastic
    sensor_density = float(record.noise_density[upper - 1 : upper + 1].sum())
    departure = Departure.of(record, corrected + record.omega**2 * elastic, corner_hz, [upper - 1, upper])

    gains = [highpass_gain(frequency_hz, low_hz) for low_hz in departure.corners_hz]
    noises_m = [
        record.noise_rms(integrating(frequency_hz, gain), density)
        for gain, density in zip(gains, departure.densities, strict=True)
    ]
    octave = 0
    bearable_m = _BEARABLE * np.abs(fit.drift_m(record, gains[0])).max()
    kink_m, kink_at = kinks.largest(corrected, [upper - 1, upper])
    slip_m, slip_at = max((departure.slip_m, departure.slip_at), (_SLIP_PER_KINK * kink_m, kink_at))
    slips = departure.slip_m > bearable_m
    if slips:  # the load does not tell all the slow drift, so integrate as low as noise allows
        octave = max(int(np.sum(np.array(noises_m) <= bearable_m)) - 1, 0)
    gain = gains[octave]

    sensitivity = np.vstack(
        [-integrating(frequency_hz, gain) * fit.terms[:SENSOR_TERMS], (1 - gain) * fit.terms[SENSOR_TERMS:]]
    )
    per_value_m = record.traces(sensitivity)
    scatter_m = np.linalg.norm(fit.scatter.T @ per_value_m, axis=0)
    timing_m = np.linalg.norm(fit.scatter[1:SENSOR_TERMS].T @ per_value_m[1:SENSOR_TERMS], axis=0)
    slow_m = fit.values[SENSOR_TERMS:] @ per_value_m[SENSOR_TERMS:]
    load_noise_m = abs(fit.flexibility_s2) * record.noise_rms(1 - gain, record.noise_density[upper])
    noise_m = noises_m[octave] + load_noise_m  # one sensor gives both, so they do not add in squares
    raised = departure.densities[octave] > _RAISED * sensor_density
    noise_cause = _cause_of_raised_noise(record, upper, missing) if raised else Cause.NOISE
    spreads = (
        (noise_cause, RANGE_SIGMAS * noise_m * departure.strength),
        (Cause.CLOCKS if timing_m.max() > scatter_m.max() / 2 else noise_cause, RANGE_SIGMAS * scatter_m),
        (Cause.FILTER, _SLOW_ERROR * np.abs(slow_m)),
    )

    per_excess_m = fit.per_excess @ per_value_m
    _, value, high = fit.excess
    # A span that softens as it swings wider leaves its gain open too.
    tilts = setup.may_tilt and high > _MOST_MISMATCH * setup.gain_error
    gain_cause = Cause.YIELDING if slips else Cause.TILT if tilts else Cause.GAINS
    trace_m = fit.drift_m(record, gain)
    scales = [1 + _upper_share(excess, setup) * excess for excess in fit.excess]
    ends_m = [
        scale * (trace_m + (excess - value) * per_excess_m) for scale, excess in zip(scales, fit.excess, strict=True)
    ]
    shifts = [(gain_cause, ends_m[0] - ends_m[1]), (gain_cause, ends_m[2] - ends_m[1])]
    share = _upper_share(value, setup)
    scale_error = math.hypot(setup.gain_error * share, setup.gain_error * (1 - share), _LEAST_SCALE_ERROR)
    shifts.append((Cause.TILT, -share * min(max(value, 0.0), fit.most_tilt) * trace_m))  # if it was no mismatch
    usual = _MOST_MISMATCH * setup.gain_error
    if not -usual <= value <= fit.most_tilt / (1 + fit.most_tilt) + usual:
        # One of the two sensors is wrongly scaled, and it may be the lower.
        shifts.append((Cause.GAINS, value / max(1 - value, _LEAST_SCALE_ERROR) * trace_m))
    corner_hz = float(departure.corners_hz[octave])
    reach = round(record.rate_hz / departure.corners_hz[0])
    in_gap = missing[max(slip_at - reach, 0) : slip_at + reach].any()
    slip_cause = Cause.GAPS if in_gap else Cause.YIELDING
    return SpanDrift(
        ends_m[1], corner_hz, scale_error, noise_m, spreads, tuple(shifts), slip_m, slip_cause, fit, fit.lag_s, value
    )


def _upper_share(excess: float, setup: Setup) -> float:
    """How far the upper sensor sets the scale: as much as the lower, unless it reads too differently to be trusted."""
    return 0.5 / (1 + (excess / (1.5 * _MOST_MISMATCH * setup.gain_error)) ** 4) if setup.gain_error else 0.0


def _cause_of_raised_noise(record: Record, upper: int, missing: Mask) -> Cause:
    """Motion that reaches half the rate goes on beyond it, and folds back."""
    if missing.any():
        return Cause.GAPS
    pair = slice(upper - 1, upper + 1)
    folds = record.folded_density[pair].mean(axis=1) > _RAISED * record.noise_density[pair]
    return Cause.ALIASING if folds.any() else Cause.NOISE

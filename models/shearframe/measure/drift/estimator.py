"""One estimator of drift and sway."""

import math
from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.measure.drift.by_hand import hand_drift, table_is_still
from shearframe.measure.drift.drift_filter import DriftFilter
from shearframe.measure.drift.gaps import long_gaps, refilled
from shearframe.measure.drift.peak import Allowance, Cause, Peak, crest
from shearframe.measure.drift.record import FEWEST_SAMPLES, Record, moving_mean
from shearframe.measure.drift.setup import Setup
from shearframe.measure.drift.shaken import peak_across, shaken_spans
from shearframe.measure.drift.unaligned import unaligned_drift
from shearframe.measure.filters import drift_gain

USUAL_CORNER_HZ = 1.0  # until samples show a better one
LONGEST_FITTED_LAG_S = 0.01  # the fit takes a lag as a small turn of phase

_SMEAR_CYCLES = 1.0  # of its corner: how far to each side the filter spreads a false sample


@dataclass(frozen=True, eq=False)
class Drift:
    """What the accelerations show. A span lies between each level with a sensor and the next.

    Attributes:
        drift_m: (samples, spans).
        peaks: Of each span, within the window.
        places: The peak of each level against the table: of the sum of the spans below it.
        noise_m: The rms that noise alone gives each span's trace.
        gain_excess: The fraction of each upper sensor's reading that was taken off, for its gain and any tilt.
            It is about 2 between sensors that face opposite ways.
        lag_s: How much earlier each upper sensor showed the same moment, which was taken out too.
        flexibility_s2: Each span's slow drift for each m/s² of what it carries. NaN where none was fitted.
        filter: What a prediction must pass, to be compared with ``drift_m``.
    """

    drift_m: Array
    peaks: tuple[Peak, ...]
    places: tuple[Peak, ...]
    noise_m: Array
    gain_excess: Array
    lag_s: Array
    flexibility_s2: Array
    filter: DriftFilter

    @property
    def sway(self) -> Peak:
        """The peak of the highest floor against the table."""
        return self.places[-1 - self.filter.setup.damper]


def measure_drift(
    table_m_s2: Array | None,
    levels_m_s2: Array,
    rate_hz: float,
    setup: Setup | None = None,
    *,
    window: slice | None = None,
    highpass_hz: float | None = None,
    missing: Mask | None = None,
    clipped: Mask | None = None,
) -> Drift:
    """Measure drift and sway.

    Args:
        table_m_s2: The table's acceleration, or None for a still table with no sensor.
        levels_m_s2: (samples, levels) above the table, lowest first.
        rate_hz: The rate of the samples.
        setup: What is known of the sensors.
        window: The samples that the peaks cover. The traces cover all.
        highpass_hz: A fixed corner, below which the traces keep nothing. The ranges are still of the true peaks.
        missing: (samples, 1 + levels), the table first: the values that were lost, and which the caller has bridged.
        clipped: Likewise, those at the end of a sensor's range.

    Raises:
        ValueError: The record is not finite, no floor has a sensor, or the corner is out of range.
    """
    setup = setup or Setup()
    window = window or slice(None)
    table = np.zeros(len(levels_m_s2)) if table_m_s2 is None else table_m_s2
    acceleration_m_s2 = np.vstack([table, levels_m_s2.T])
    count = levels_m_s2.shape[1]
    roof = count - setup.damper
    if roof < 1 or not np.isfinite(acceleration_m_s2).all():
        raise ValueError("drift needs finite samples, from a sensor on a floor")
    if highpass_hz is not None and not 0 < highpass_hz < rate_hz / 2:
        raise ValueError("highpass_hz must lie between 0 and half the rate")
    if len(table) < FEWEST_SAMPLES or not len(table[window]):
        return _unmeasured(
            levels_m_s2.shape, DriftFilter(rate_hz, (highpass_hz or USUAL_CORNER_HZ,) * count, False, setup)
        )

    nowhere = np.zeros(acceleration_m_s2.shape, bool)
    lost = nowhere if missing is None else missing.T
    unfilled = np.array([long_gaps(level, rate_hz) for level in lost])
    bridged = np.asarray((lost & ~unfilled).any(axis=0))
    if bridged.any():
        acceleration_m_s2 = refilled(acceleration_m_s2, bridged & ~long_gaps(bridged, rate_hz), rate_hz)
    record = Record(acceleration_m_s2, rate_hz)
    relative = np.diff(record.spectra, axis=0)
    gain_excess, lag_s, flexibility_s2 = np.zeros(count), np.zeros(count), np.full(count, np.nan)

    if table_m_s2 is None or (not setup.driven and table_is_still(record, roof)):
        hand = hand_drift(record, setup, window)
        drift_m, peaks, noise_m = hand.drift_m, list(hand.peaks), hand.noise_m
        corners_hz, restores_slow = [hand.corner_hz] * count, False
    elif setup.lag_error_s > LONGEST_FITTED_LAG_S:
        drift_m, peaks, corner_hz, noise_m = unaligned_drift(record, setup, window)
        corners_hz, restores_slow = [corner_hz] * count, False
    else:
        spans = shaken_spans(record, setup, np.asarray(lost.any(axis=0)))
        drift_m = np.array([span.drift_m for span in spans])
        relative = np.array([span.fit.corrected for span in spans])
        groups = [[span] for span in spans] + [spans[: top + 1] for top in range(count)]
        peaks = [peak_across(group, window) for group in groups]
        noise_m = np.array([span.noise_m for span in spans])
        gain_excess = np.array([span.gain_excess for span in spans])
        lag_s = np.array([span.lag_s for span in spans])
        flexibility_s2 = np.array([span.fit.flexibility_s2 for span in spans])
        corners_hz, restores_slow = [span.corner_hz for span in spans], True

    smear = round(_SMEAR_CYCLES * rate_hz / min(corners_hz))
    for cause, false in ((Cause.GAPS, unfilled), (Cause.CLIPPING, nowhere if clipped is None else clipped.T)):
        if false.any():
            near = moving_mean(_with_sums((false[1:] | false[:-1]).astype(float)), 2 * smear)[:, window] > 0
            traces = zip(peaks, _with_sums(drift_m)[:, window], near, strict=True)
            peaks = [_known_apart_from(spoilt, cause, peak, trace_m) for peak, trace_m, spoilt in traces]

    if highpass_hz is not None:
        to_drift = drift_gain(record.frequency_hz, highpass_hz)
        drift_m = record.traces(relative * to_drift)
        traces_m = _with_sums(drift_m)[:, window]
        peaks = [peak.shown_as(crest(trace_m)) for peak, trace_m in zip(peaks, traces_m, strict=True)]
        noise_m = record.noise_rms(to_drift) * np.sqrt(record.noise_density[1:] + record.noise_density[:-1])
        corners_hz, restores_slow = [highpass_hz] * count, False

    return Drift(
        drift_m=drift_m.T,
        peaks=tuple(peaks[:count]),
        places=(peaks[0], *peaks[count + 1 :]),
        noise_m=noise_m,
        gain_excess=gain_excess,
        lag_s=lag_s,
        flexibility_s2=flexibility_s2,
        filter=DriftFilter(rate_hz, tuple(corners_hz), restores_slow, setup, tuple(record.noise_density)),
    )


def _with_sums(spans: Array) -> Array:
    return np.vstack([spans, np.cumsum(spans, axis=0)])


def _known_apart_from(spoilt: Mask, cause: Cause, peak: Peak, trace_m: Array) -> Peak:
    """Where a trace is spoilt it may show a false peak, or hide the true one."""
    if not spoilt.any():
        return peak
    sound_m = float(np.abs(trace_m[~spoilt]).max(initial=0))
    return peak.allowing(Allowance(cause, max(peak.value_m - sound_m, 0.0), math.inf))


def _unmeasured(shape: tuple[int, ...], drift_filter: DriftFilter) -> Drift:
    count = shape[1]
    unknown = (Peak.of(0.0, [Allowance(Cause.NOISE, 0.0, math.inf)]),) * count
    nil = np.zeros(count)
    return Drift(np.zeros(shape), unknown, unknown, nil, nil, nil, np.full(count, np.nan), drift_filter)

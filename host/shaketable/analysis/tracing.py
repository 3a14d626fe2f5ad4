"""Builds the `traces` of a stored run from its samples."""

import numpy as np

from shaketable.analysis.drift import is_driven, run_drift, samples_followed, samples_stood
from shaketable.analysis.prediction import PredictedSpans
from shaketable.analysis.scores import nrmse, table_in_band
from shaketable.analysis.structure import TableAndRoof, roof_among
from shaketable.analysis.traces import (
    AccelerationTrace,
    DriftTrace,
    TableTrace,
    above_noise,
    noise_rms_m_s2,
    sensor_lags_s,
)
from shaketable.core.arrays import Array, peak
from shaketable.model import model_of
from shaketable.rig import TABLE
from shaketable.rig.spans import Span, spans_between
from shaketable.runs import Run
from shaketable.signals.alignment import on_sensor_clock
from shaketable.signals.drift import lowpassed
from shaketable.signals.interpolation import between_samples
from shearframe.measure.drift import USUAL_CORNER_HZ
from shearframe.measure.first_mode import Resonance

_SECOND_MODE = 3.0  # over the first, in a shear frame
_PAST_THE_TOP = 1.5  # a low-pass this far above a frequency leaves 96 % of it
_FILTER_EDGE_S = 0.3  # how far back the table's filter feels that a record is cut off


def aligned_acceleration(run: Run, lags_s: Array | None = None) -> Array:
    """(samples, sensors) at the ticks themselves: each sensor's read offset and filter delay is taken out.

    ``lags_s`` is how much later still each sensor reads, where a calibration has found that.
    """
    late_s = np.array([-channel.offset_s for channel in run.manifest.channels])
    if lags_s is not None:
        late_s += lags_s
    columns = zip(run.acceleration_m_s2.T, late_s * run.rate_hz, strict=True)
    return np.column_stack([between_samples(column, shift) for column, shift in columns])


def table_and_roof(run: Run, measured_m_s2: Array) -> TableAndRoof:
    """The two sensors that show the structure, from `aligned_acceleration`, for as long as it stood."""
    standing = measured_m_s2[: samples_stood(run)]
    standing = standing - standing.sum(axis=0) / max(len(standing), 1)
    return TableAndRoof.of(standing, run.levels, run.rate_hz, is_driven(run), run.missing[: len(standing)])


def measured_mode(run: Run) -> Resonance | None:
    """The first mode of a whole run of accelerations, as `compare` gives it, without the cost of the drifts."""
    if roof_among(run.levels) is None:
        return None
    return table_and_roof(run, aligned_acceleration(run, sensor_lags_s(run.manifest, run.rig))).mode


def measured_drifts(run: Run) -> list[DriftTrace]:
    """The drifts of a whole run, with no prediction and no fixed corner."""
    spans = spans_between(run.levels, run.rig.building)
    measured_m_s2 = aligned_acceleration(run, sensor_lags_s(run.manifest, run.rig))
    return drift_traces(run, spans, measured_m_s2, None, None, slice(0, run.samples))[0]


def drift_traces(
    run: Run,
    spans: tuple[Span, ...],
    measured_m_s2: Array,
    predicted: PredictedSpans | None,
    fixed_hz: float | None,
    window: slice,
) -> tuple[list[DriftTrace], float]:
    """With their lowest corner. The prediction is worked out from its accelerations too, behind the same filter."""
    if not spans:
        return [], fixed_hz or USUAL_CORNER_HZ
    drift = run_drift(run, measured_m_s2, spans, window, fixed_hz)
    predicted_m = np.full_like(drift.drift_m, np.nan)
    if predicted is not None:
        levels_m_s2 = np.column_stack([predicted.table_m_s2, predicted.top_m_s2])
        predicted_m = drift.filter.predicted(levels_m_s2, predicted.drift_m, yields=predicted.yields)
    traces = [
        DriftTrace(
            span,
            drift.drift_m[:, i],
            predicted_m[:, i],
            window,
            float(drift.noise_m[i]),
            drift.peaks[i],
            drift.places[i],
            float(drift.gain_excess[i]),
            float(drift.lag_s[i]),
        )
        for i, span in enumerate(spans)
    ]
    return traces, fixed_hz or float(f"{min(drift.filter.corners_hz):.2g}")


def acceleration_traces(
    run: Run,
    spans: tuple[Span, ...],
    measured_m_s2: Array,
    predicted: PredictedSpans | None,
    top_hz: float,
    window: slice,
) -> list[AccelerationTrace]:
    """At the top of each span, up to ``top_hz``."""
    tops = [run.levels.index(span.upper) for span in spans]
    measured = lowpassed(measured_m_s2[:, tops], run.rate_hz, top_hz)
    modelled = np.full_like(measured, np.nan)
    if predicted is not None:
        modelled = lowpassed(predicted.top_m_s2, run.rate_hz, top_hz)
    noise_m_s2 = [noise_rms_m_s2(measured_m_s2[:, top], run.rate_hz, top_hz) for top in tops]
    return [
        AccelerationTrace(span.upper, measured[:, i], modelled[:, i], window, noise_m_s2[i])
        for i, span in enumerate(spans)
    ]


def highest_useful_hz(run: Run, table_roof: TableAndRoof) -> float:
    """Above the modes and the table's band there is only noise."""
    model = model_of(run.rig)
    highest_mode_hz = 0.0 if model is None else float(model.modes.frequencies_hz[-1])
    measured_mode_hz = 0.0 if table_roof.mode is None else table_roof.mode.frequency_hz
    return _PAST_THE_TOP * max(run.rig.table.band_hz[1], highest_mode_hz, _SECOND_MODE * measured_mode_hz)


def table_trace(run: Run, table_m_s2: Array, window: slice) -> TableTrace | None:
    """The table against its target. None unless it had one, and a sensor."""
    target = run.motion.get("target_m_s2")
    if TABLE not in run.levels or target is None or not target.any():
        return None
    band_hz = run.rig.table.band_hz
    if not run.manifest.on_ticks:
        target = on_sensor_clock(target, table_m_s2, run.rate_hz, band_hz)
    target_peak_m_s2 = peak(target[: run.samples][window])
    drawn = scored = table_in_band(target, table_m_s2, run.rate_hz, band_hz)
    if run.outcome != "completed":
        # A table that was stopped has not strayed from its target, and the filter would spread the jolt of its braking.
        followed = samples_followed(run)
        scored = table_in_band(target[:followed], table_m_s2, run.rate_hz, band_hz)
        window = slice(window.start, min(window.stop, max(0, followed - round(_FILTER_EDGE_S * run.rate_hz))))
    asked, achieved = (trace[window] for trace in scored)
    score = np.nan
    if above_noise(peak(asked), noise_rms_m_s2(table_m_s2, run.rate_hz, band_hz[1])):
        score = nrmse(achieved, asked)
    return TableTrace(*drawn, score, target_peak_m_s2)


def table_as_drawn(run: Run, table_m_s2: Array, top_hz: float, driven: bool) -> Array:
    """Above a driven table's band there is only the motor's buzz, which can be several times a gentle motion."""
    table_top_hz = _PAST_THE_TOP * run.rig.table.band_hz[1] if driven else top_hz
    return lowpassed(table_m_s2[:, None], run.rate_hz, table_top_hz)[:, 0]

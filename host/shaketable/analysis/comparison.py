"""A model against a stored run: both traces through one filter, and the scores."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.cautions import drift_cautions, levels_passed, run_cautions, sensor_cautions
from shaketable.analysis.drift import is_driven, run_drift, samples_stood
from shaketable.analysis.fidelity import table_spectra
from shaketable.analysis.hybrid import HybridScores, hybrid_cautions, score_hybrid
from shaketable.analysis.match import Match, match_of
from shaketable.analysis.one_storey import one_storey_rig
from shaketable.analysis.positions import (
    first_mode_alone,
    frequency_cautions,
    position_cautions,
    position_structure,
    position_traces,
)
from shaketable.analysis.prediction import PredictedSpans, predicted_spans, spans_in
from shaketable.analysis.scores import nrmse, table_in_band
from shaketable.analysis.structure import Structure, TableAndRoof, TracePeaks, measure_structure, roof_among
from shaketable.analysis.swings import Swings, swings_of
from shaketable.analysis.traces import (
    AccelerationTrace,
    DriftTrace,
    TableTrace,
    above_noise,
    noise_rms_m_s2,
    sensor_lags_s,
)
from shaketable.core.arrays import Array, peak
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.offload import heavy
from shaketable.core.terms import HIGHPASS
from shaketable.model import model_of
from shaketable.model.errors import collapse_words
from shaketable.rig import TABLE, Rig, load_rig
from shaketable.rig.spans import Span, spans_between
from shaketable.runs import Run, open_run
from shaketable.signals.alignment import on_sensor_clock
from shaketable.signals.drift import lowpassed
from shaketable.signals.interpolation import between_samples
from shearframe.measure.drift import USUAL_CORNER_HZ
from shearframe.response import Collapse

FROM = option("from_s", "--from", "From")
TO = option("to_s", "--to", "To")

_SECOND_MODE = 3.0  # over the first, in a shear frame
_PAST_THE_TOP = 1.5  # a low-pass this far above a frequency leaves 96 % of it
_BRAKING_S = 0.3  # a stop, and how far back the filter smears it


@dataclass(frozen=True, eq=False)
class Comparison:
    """What a run measured, beside what a model predicts from the table's measured motion.

    Traces cover the whole run. Peaks and scores cover ``window_s``.

    Attributes:
        run: The stored run.
        rig: The rig whose building is the model.
        highpass_hz: The lowest corner of the filter that both traces passed, in Hz. Below it, drift is taken from the
            load on each storey, unless the user fixed the corner.
        window_s: The start and end of the part that is scored, in s.
        table_m_s2: The table's measured acceleration, in m/s²; zeros if it has no sensor.
        table_in_band_m_s2: The same as it is drawn, without the noise and the motor's buzz above its motion.
        drifts: The drift between each sensor and the next, lowest first, with any bearing and damper.
        accelerations: The acceleration at the top of each of those spans.
        table: The table's motion against its target, or None unless the run was driven and the table has a sensor.
        warnings: What to know before trusting the numbers.
        has_model: Whether anything was predicted. If not, the predicted traces and their scores are NaN.
        structure: Frequency, damping, sway and amplification from the data alone, or None if no floor has a sensor.
        hybrid: Of a hybrid run, the ground, the virtual part and the tracking scores. Its prediction is that of the
            whole numerical system.
        fixed_highpass_hz: The corner that the user fixed, in Hz, or None.
    """

    run: Run
    rig: Rig
    highpass_hz: float
    window_s: tuple[float, float]
    table_m_s2: Array
    table_in_band_m_s2: Array
    drifts: tuple[DriftTrace, ...]
    accelerations: tuple[AccelerationTrace, ...]
    table: TableTrace | None
    warnings: tuple[str, ...]
    has_model: bool = True
    structure: Structure | None = None
    hybrid: HybridScores | None = None
    fixed_highpass_hz: float | None = None

    @property
    def time_s(self) -> Array:
        """The time of each sample, in s."""
        return self.run.time_s

    @property
    def storeys(self) -> tuple[DriftTrace, ...]:
        """The ``drifts`` of storeys alone, without a bearing or damper."""
        return tuple(drift for drift in self.drifts if drift.span.kind == "storey")

    @property
    def table_peak_m_s2(self) -> float:
        """The table's largest acceleration, in m/s²; NaN if it has no sensor."""
        window = slice(*(round(time_s * self.run.rate_hz) for time_s in self.window_s))
        measured = TABLE in self.run.levels and self.run.manifest.has_lengths
        return peak(self.table_in_band_m_s2[window]) if measured else np.nan

    @property
    def table_nrmse(self) -> float | None:
        """How far the table was from its target (0 is perfect), or None if that is not known."""
        return None if self.table is None else self.table.nrmse

    @cached_property
    def match(self) -> Match | None:
        """The model's match in size and phase, and why it is poor if it is. None if there is nothing to judge."""
        return match_of(self)

    def one_storey_rig(self, mass_kg: float, height_m: float | None = None) -> Rig:
        """Make a first model of the tower: one storey, with the frequency and damping that this run measured.

        Args:
            mass_kg: The mass that sways, in kg: the roof, its load and sensor, and about a third of the frame.
            height_m: The tower's height, in m, which sets its drift abort. By default the rig's, or 0.45.

        Returns:
            The run's rig with that building, and sensors on the table and the roof. Its damping is 2 % if the
            run does not show it.

        Raises:
            InputError: The run does not show the tower's frequency, or a value is out of range.
        """
        return one_storey_rig(self.run, self.structure, mass_kg, height_m)

    def summary(self) -> dict[str, Any]:
        """The peaks, scores and warnings, in SI, as the commands print them in JSON."""
        from shaketable.present.verdict import model_verdict

        run = self.run
        spectra = table_spectra(self)
        verdict = model_verdict(self)
        return {
            "run_dir": str(run.folder),
            "source": run.source,
            "outcome": run.outcome,
            "reason": run.manifest.reason,
            "rig": self.rig.name,
            "samples": run.samples,
            "samples_lost": run.samples_lost,
            "rate_hz": run.rate_hz,
            "highpass_hz": self.highpass_hz,
            "window_s": list(self.window_s),
            "warnings": list(self.warnings),
            "storeys": [drift.summary() for drift in self.storeys],
            **{drift.span.kind: drift.summary() for drift in self.drifts if drift.span.kind != "storey"},
            "accelerations": [trace.summary() for trace in self.accelerations],
            "structure": None if self.structure is None else self.structure.summary(),
            **({} if self.table is None else {"table_nrmse": self.table.nrmse}),
            **({} if self.hybrid is None else {"hybrid": self.hybrid.summary()}),
            **({} if spectra is None else {"table_spectra": spectra.summary()}),
            "verdict": {"kind": verdict.kind, "text": verdict.text},
        }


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


def scored_window(run: Run, from_s: float | None, to_s: float | None) -> slice:
    """The samples between two times. None is the run's own start or end."""
    length_s = run.samples / run.rate_hz
    start_s = from_s or 0.0
    asked_end_s = length_s if to_s is None else to_s
    end_s = min(asked_end_s, length_s)
    if (from_s, to_s) != (None, None) and not 0 <= start_s <= end_s - 2 / run.rate_hz:
        raise InputError(
            f"the window from {start_s:g} s to {asked_end_s:g} s holds none of this run.",
            Message("Choose ", FROM, " below ", TO, f", between 0 and {length_s:g} s."),
            run.folder,
        )
    return slice(round(start_s * run.rate_hz), round(end_s * run.rate_hz))


@heavy
def compare(
    run: Run | str | Path,
    rig: Rig | str | Path | None = None,
    *,
    from_s: float | None = None,
    to_s: float | None = None,
    highpass_hz: float | None = None,
) -> Comparison:
    """Measure a run's drift, and score a model against it.

    Args:
        run: A run, or its folder.
        rig: The rig whose building is the model: a rig, a file or a shipped rig's name. By default the run's own.
        from_s: Where the scored part starts, in s. By default at the start.
        to_s: Where it ends, in s. By default at the end.
        highpass_hz: A fixed corner in Hz, below which the drifts keep nothing. By default any that was fixed for
            the run; otherwise slow drift is kept too.

    Returns:
        The measured and predicted traces, with their peaks, scores and warnings.

    Raises:
        InputError: The run or rig cannot be read, they do not suit each other, or an option is out of range.
    """
    run = open_run(run)
    rig = run.rig if rig is None else load_rig(rig)
    window = scored_window(run, from_s, to_s)
    swings = swings_of(run)
    if swings is not None and not swings.known.has_lengths:
        return _without_lengths(run, rig, swings, window)
    spans = spans_in(run, rig)

    measured = aligned_acceleration(run, sensor_lags_s(run.manifest, rig))
    table_roof = table_and_roof(run, measured)
    fixed_hz = _fixed_corner_hz(run, highpass_hz)
    table_m_s2 = measured[:, run.levels.index(TABLE)] if TABLE in run.levels else np.zeros(run.samples)
    predicted = predicted_spans(run, rig, table_m_s2, spans)
    fallen = []
    if isinstance(predicted, Collapse):
        fallen = [f"{collapse_words(predicted)} So no prediction is drawn."]
        predicted = None
    if swings is None:
        top_hz = _highest_useful_hz(run, table_roof)
        drifts, corner_hz = _drift_traces(run, spans, measured, predicted, fixed_hz, window)
    else:
        top_hz = swings.rate_hz / 2
        drifts, corner_hz = position_traces(run, swings, spans, predicted, fixed_hz, window), fixed_hz or 0.0
    accelerations = _acceleration_traces(run, spans, measured, predicted, top_hz, window)

    table = _table_trace(run, table_m_s2, window)
    # Above a driven table's band there is only the motor's buzz, which can be several times a gentle motion.
    table_top_hz = top_hz if table is None else _PAST_THE_TOP * run.rig.table.band_hz[1]
    in_band_m_s2 = lowpassed(table_m_s2[:, None], run.rate_hz, table_top_hz)[:, 0]
    warnings = [*fallen, *run_cautions(run, rig), *sensor_cautions(drifts), *drift_cautions(drifts)]
    if swings is not None:
        warnings += position_cautions(run, swings, drifts)
    if run.outcome != "fault":
        warnings += levels_passed(run, drifts)
    hybrid = score_hybrid(run, table_m_s2, drifts, window, corner_hz)
    warnings += hybrid_cautions(hybrid, rig)
    structure = None
    if (roof := roof_among(run.levels)) and len(table_roof.roof_m_s2[window]):
        top = [span.upper for span in spans].index(roof)
        drawn = TracePeaks(
            sway=drifts[top].place,
            roof_m_s2=accelerations[top].measured_peak_m_s2,
            table_m_s2=peak(in_band_m_s2[window]) if TABLE in run.levels else np.nan,
        )
        if swings is None:
            structure = measure_structure(table_roof, window, top_hz, roof, drawn)
        else:
            structure = position_structure(run, swings, window, roof, drawn)
        if run.manifest.cause == "fallen":
            structure = structure.without_peaks()
        warnings += frequency_cautions(run, structure)
    return Comparison(
        run=run,
        rig=rig,
        highpass_hz=corner_hz,
        window_s=(window.start / run.rate_hz, window.stop / run.rate_hz),
        table_m_s2=table_m_s2,
        table_in_band_m_s2=in_band_m_s2,
        drifts=tuple(drifts),
        accelerations=tuple(accelerations),
        table=table,
        warnings=tuple(warnings),
        has_model=predicted is not None,
        structure=structure,
        hybrid=hybrid,
        fixed_highpass_hz=fixed_hz,
    )


def _without_lengths(run: Run, rig: Rig, swings: Swings, window: slice) -> Comparison:
    """A film with no size has no traces and no peaks, since any of them would pass for a length."""
    roof = roof_among(run.levels)
    structure = None if roof is None else first_mode_alone(run, swings, window, roof)
    aliased = () if structure is None else frequency_cautions(run, structure)
    return Comparison(
        run=run,
        rig=rig,
        highpass_hz=0.0,
        window_s=(window.start / run.rate_hz, window.stop / run.rate_hz),
        table_m_s2=np.zeros(run.samples),
        table_in_band_m_s2=np.zeros(run.samples),
        drifts=(),
        accelerations=(),
        table=None,
        warnings=(*run.manifest.warnings, *run.warnings, *aliased),
        has_model=False,
        structure=structure,
    )


def measured_drifts(run: Run) -> list[DriftTrace]:
    """The drifts of a whole run, with no prediction and no fixed corner."""
    spans = spans_between(run.levels, run.rig.building)
    measured_m_s2 = aligned_acceleration(run, sensor_lags_s(run.manifest, run.rig))
    return _drift_traces(run, spans, measured_m_s2, None, None, slice(0, run.samples))[0]


def _drift_traces(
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
        predicted_m = drift.filter.predicted(levels_m_s2, predicted.drift_m)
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


def _acceleration_traces(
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


def _fixed_corner_hz(run: Run, highpass_hz: float | None) -> float | None:
    if highpass_hz is None:
        return run.manifest.highpass_hz if run.manifest.highpass_from == "user" else None
    if not 0.01 <= highpass_hz < run.rate_hz / 4:
        cure = f"Choose between 0.01 and {run.rate_hz / 4:g} Hz; about a third of the first mode is usual."
        raise InputError(f"a corner of {highpass_hz:g} Hz is not possible.", cure, place=HIGHPASS)
    return highpass_hz


def _highest_useful_hz(run: Run, table_roof: TableAndRoof) -> float:
    """Above the modes and the table's band there is only noise."""
    model = model_of(run.rig)
    highest_mode_hz = 0.0 if model is None else float(model.modes.frequencies_hz[-1])
    measured_mode_hz = 0.0 if table_roof.mode is None else table_roof.mode.frequency_hz
    return _PAST_THE_TOP * max(run.rig.table.band_hz[1], highest_mode_hz, _SECOND_MODE * measured_mode_hz)


def _table_trace(run: Run, table_m_s2: Array, window: slice) -> TableTrace | None:
    target = run.motion.get("target_m_s2")
    if TABLE not in run.levels or target is None or not target.any():
        return None
    band_hz = run.rig.table.band_hz
    if not run.manifest.on_ticks:
        target = on_sensor_clock(target, table_m_s2, run.rate_hz, band_hz)
    target_peak_m_s2 = peak(target[: run.samples][window])
    target, achieved = table_in_band(target, table_m_s2, run.rate_hz, band_hz)
    followed = slice(window.start, min(window.stop, _samples_followed(run)))
    score = np.nan
    if above_noise(peak(target[followed]), noise_rms_m_s2(table_m_s2, run.rate_hz, band_hz[1])):
        score = nrmse(achieved[followed], target[followed])
    return TableTrace(target, achieved, score, target_peak_m_s2)


def _samples_followed(run: Run) -> int:
    """How long the table was told to follow its target. One that was stopped has not strayed from it."""
    steps = np.flatnonzero(np.diff(run.position_steps))
    if run.outcome == "completed" or not len(steps):
        return run.samples
    return max(0, int(steps[-1]) - round(_BRAKING_S * run.rate_hz))

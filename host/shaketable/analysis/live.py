"""The comparison while a run is going on: the same steps as afterwards, but causal."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from shaketable.analysis.hybrid import at_samples, whole_system
from shaketable.analysis.traces import sensor_lags_s
from shaketable.core.arrays import Array
from shaketable.model import Model, Runner, model_of
from shaketable.rig import TABLE
from shaketable.rig.spans import Span, differences, spans_between
from shaketable.runs import Manifest
from shaketable.signals.drift import CausalDrift, CausalRemainder
from shaketable.signals.gaps import CausalBridge
from shaketable.signals.interpolation import LIVE_WIDTH, Interpolator, between_samples, upsampled
from shearframe.measure.drift.elastic import carried

_BIAS_S = 0.25
_REMEMBERED_S = 30.0
_CURVATURE = np.array([-1, 16, -30, 16, -1]) / 12  # the central second difference of the fourth order


class EvenSamples:
    """Turns raw records into a row in m/s² for every tick, less each sensor's reading over the first quarter second."""

    def __init__(self, manifest: Manifest) -> None:
        self._scale = np.array([channel.scale for channel in manifest.channels])
        self._bits = np.arange(len(self._scale), dtype=np.uint32)
        self._bias_samples = math.ceil(_BIAS_S * manifest.rate_hz)
        self._early = np.empty(0, manifest.record_type)
        self._bias: Array | None = None
        self._bridge = CausalBridge(len(self._scale))
        self._displacements = manifest.displacements
        self._rate_hz = manifest.rate_hz
        self._behind = np.zeros((len(_CURVATURE) // 2, len(self._scale)))  # the rows before the first are at rest

    @property
    def count(self) -> int:
        """The rows given out so far."""
        return self._bridge.count

    @property
    def lost(self) -> int:
        """How many of them were bridged."""
        return self._bridge.lost

    def push(self, records: NDArray[np.void]) -> Array:
        """The next rows, (samples, sensors) in m/s². There are none until the biases are known."""
        needed = 1
        if self._bias is None:
            self._early = np.concatenate([self._early, records])
            records = self._early
            needed = self._bias_samples
        if len(records) < needed:
            return np.empty((0, len(self._scale)))
        values = records["values"] * self._scale
        good = (records["missing"][:, None] >> self._bits & 1) == 0
        if self._bias is None:
            self._bias = (values * good)[:needed].sum(axis=0) / np.maximum(good[:needed].sum(axis=0), 1)
        rows = self._bridge.push(records["index"].astype(int), values - self._bias, good)
        return self._as_accelerations(rows) if self._displacements else rows

    def _as_accelerations(self, rows: Array) -> Array:
        """Differentiates the displacements. Each row waits for the two after it."""
        rows = np.vstack([self._behind, rows])
        self._behind = rows[1 - len(_CURVATURE) :]
        if len(rows) < len(_CURVATURE):
            return rows[:0]
        around = sliding_window_view(rows, len(_CURVATURE), axis=0)
        middle = around[:, :, len(_CURVATURE) // 2].copy()
        middle[:, self._displacements] = around[:, self._displacements] @ _CURVATURE * self._rate_hz**2
        return middle


@dataclass(frozen=True, eq=False)
class LiveBlock:
    """The next rows of a live comparison.

    Attributes:
        start: The index of the first row.
        table_m_s2: The table's acceleration; zeros if it has no sensor.
        acceleration_m_s2: (samples, sensors).
        measured_m: The measured drift, (samples, spans).
        predicted_m: The predicted drift, (samples, spans); NaN if there is no model.
        modelled: What that was worked out from: the model's acceleration across each span, and then its drifts.
    """

    start: int
    table_m_s2: Array
    acceleration_m_s2: Array
    measured_m: Array
    predicted_m: Array
    modelled: Array


def _joined(blocks: list[LiveBlock]) -> LiveBlock:
    rows = (np.concatenate([getattr(block, field.name) for block in blocks]) for field in fields(LiveBlock)[1:])
    return LiveBlock(blocks[0].start, *rows)


@dataclass(frozen=True, eq=False)
class LiveFilter:
    """How live drift is worked out, as `measure_drift` has last found it. Arrays have a value for each span.

    Attributes:
        corner_hz: Of the high-pass under the double integral.
        gain_excess: The fraction of the upper sensor's reading that is taken off.
        flexibility_s2: With the span's load, it restores what the high-pass takes away. None restores nothing.
    """

    corner_hz: float
    gain_excess: Array | float = 0.0
    flexibility_s2: Array | None = None


class _LivePrediction:
    """Steps a model through the table's samples as they come."""

    def __init__(
        self, model: Model, spans: tuple[Span, ...], rate_hz: float, reach: int, force_n: Array | None
    ) -> None:
        self._runner = Runner.at_rate(model, rate_hz)
        stride = self._runner.stride
        self._upsampler = Interpolator(np.arange(stride) / stride, LIVE_WIDTH, reach)
        self._force_n = None if force_n is None else upsampled(force_n, stride)
        self._across = differences(spans, (TABLE, *model.levels))
        self._drifts = differences(spans, model.levels)
        self._steps = 0

    def push(self, table_m_s2: Array) -> Array:
        """The predicted acceleration across each span, and then each drift. It lags the samples by ``reach``."""
        base = self._upsampler.push(table_m_s2)
        forces = None
        if self._force_n is not None:
            forces = self._force_n[self._steps : self._steps + base.size]
            forces = np.pad(forces, ((0, base.size - len(forces)), (0, 0)))
        self._steps += base.size
        response = self._runner.advance(base.ravel(), forces)
        across_m_s2 = np.hstack([base[:, :1], response.level_acceleration_m_s2]) @ self._across
        return np.hstack([across_m_s2, response.level_displacement_m @ self._drifts])


class LiveComparison:
    """Feed it a run's records as they come. It lags them by about 20 ms, which interpolation needs.

    Attributes:
        spans: What lies between each sensor and the next.
        count: The rows given out so far.
        filter: What the traces pass now.
        measured_peak_m: Each span's largest measured drift so far.
        predicted_peak_m: The same for the model; NaN if there is none.
    """

    def __init__(self, manifest: Manifest, force_n: Array | None = None, ground_m_s2: Array | None = None) -> None:
        levels = manifest.levels
        self.spans = spans_between(levels, manifest.rig.building)
        self.rate_hz = manifest.rate_hz
        self.count = 0
        self._recent: deque[LiveBlock] = deque()
        self._samples = EvenSamples(manifest)
        self._table = levels.index(TABLE) if TABLE in levels else None
        first_offset_s = manifest.channels[0].offset_s
        late_s = np.array([first_offset_s - channel.offset_s for channel in manifest.channels])
        shifts = (late_s + sensor_lags_s(manifest, manifest.rig)) * self.rate_hz
        reach = LIVE_WIDTH + math.floor(max(map(abs, shifts)))
        self._aligners = [Interpolator(shift, LIVE_WIDTH, reach) for shift in shifts]
        self._tops = [levels.index(span.upper) for span in self.spans]
        self._damper = len(self.spans) > 1 and self.spans[-1].kind == "damper"
        self._older_peaks_m = np.zeros((2, len(self.spans)))
        model = model_of(manifest.rig)
        self._whole_table_m_s2 = None
        if ground_m_s2 is not None:
            model, table_m_s2 = whole_system(manifest.rig, ground_m_s2)
            self._whole_table_m_s2 = between_samples(table_m_s2, first_offset_s * self.rate_hz)[:, 0]
        self._prediction = None if model is None else _LivePrediction(model, self.spans, self.rate_hz, reach, force_n)
        self._start_filter(LiveFilter(manifest.highpass_hz))

    def _start_filter(self, live_filter: LiveFilter) -> None:
        self.filter = live_filter
        self._quick = CausalDrift(2 * len(self.spans), self.rate_hz, live_filter.corner_hz)
        self._slow = CausalRemainder(2 * len(self.spans), self.rate_hz, live_filter.corner_hz)
        self.measured_peak_m, self.predicted_peak_m = self._older_peaks_m
        self._squared_error = np.zeros(len(self.spans))
        self._squared_drift = np.zeros(len(self.spans))

    @property
    def samples_lost(self) -> int:
        return self._samples.lost

    @property
    def nrmse(self) -> Array:
        """Each span's score so far."""
        return np.sqrt(self._squared_error / np.where(self._squared_drift > 0, self._squared_drift, np.nan))

    def push(self, records: NDArray[np.void]) -> LiveBlock:
        """Take in the next records, and give the rows that they complete."""
        raw = self._samples.push(records)
        measured = np.hstack([aligner.push(column) for aligner, column in zip(self._aligners, raw.T, strict=True)])
        if self._prediction is None:
            modelled = np.full((len(measured), 2 * len(self.spans)), np.nan)
        else:
            modelled = self._prediction.push(self._driving(raw))
        block = self._filtered(self.count, measured, modelled)
        self.count += len(measured)
        self._recent.append(block)
        while self._recent[0].start + len(self._recent[0].table_m_s2) < self.count - _REMEMBERED_S * self.rate_hz:
            old = self._recent.popleft()
            old_peaks_m = np.abs([old.measured_m, old.predicted_m]).max(axis=1, initial=0)
            self._older_peaks_m = np.maximum(self._older_peaks_m, old_peaks_m)
        return block

    def recent_levels_m_s2(self) -> Array:
        """The last half minute or so of (samples, the table and each span's top), once something has been pushed."""
        return self._levels(np.vstack([block.acceleration_m_s2 for block in self._recent]))

    def refilter(self, live_filter: LiveFilter) -> LiveBlock:
        """Go on with another filter, and give the recent rows again behind it. Scores start from them."""
        self._start_filter(live_filter)
        blocks = [self._filtered(block.start, block.acceleration_m_s2, block.modelled) for block in self._seconds()]
        self._recent = deque(blocks)
        return _joined(blocks)

    def _seconds(self) -> Iterator[LiveBlock]:
        """The recent rows in blocks of a second, which cost far less than those that came."""
        for _, blocks in groupby(self._recent, lambda block: block.start // self.rate_hz):
            yield _joined(list(blocks))

    def _levels(self, measured: Array) -> Array:
        return np.column_stack([self._at_table(measured), measured[:, self._tops]])

    def _filtered(self, start: int, measured: Array, modelled: Array) -> LiveBlock:
        levels = self._levels(measured)
        across = (1 - self.filter.gain_excess) * levels[:, 1:] - levels[:, :-1]
        predicted_across, predicted_whole_m = np.hsplit(modelled, 2)
        drifts_m = self._quick.push(np.hstack([across, predicted_across]))
        if self.filter.flexibility_s2 is not None:
            elastic_m = -self.filter.flexibility_s2 * carried(levels.T, self._damper).T
            drifts_m += self._slow.push(np.hstack([elastic_m, predicted_whole_m]))
        measured_m = drifts_m[:, : len(self.spans)]
        predicted_m = drifts_m[:, len(self.spans) :]
        self.measured_peak_m = np.maximum(self.measured_peak_m, np.abs(measured_m).max(axis=0, initial=0))
        self.predicted_peak_m = np.maximum(self.predicted_peak_m, np.abs(predicted_m).max(axis=0, initial=0))
        self._squared_error += ((predicted_m - measured_m) ** 2).sum(axis=0)
        self._squared_drift += (measured_m**2).sum(axis=0)
        return LiveBlock(start, self._at_table(measured), measured, measured_m, predicted_m, modelled)

    def _driving(self, raw: Array) -> Array:
        """What drives the model through the latest rows: the measured table, or that of a hybrid's whole system."""
        if self._whole_table_m_s2 is None:
            return self._at_table(raw)
        return at_samples(self._whole_table_m_s2[self._samples.count - len(raw) :], len(raw))

    def _at_table(self, rows: Array) -> Array:
        return np.zeros(len(rows)) if self._table is None else rows[:, self._table]

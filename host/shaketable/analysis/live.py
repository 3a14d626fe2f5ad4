"""The comparison while a run is going on: the same steps as afterwards, but causal."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.model.runner import Predictor
from shaketable.rig import TABLE
from shaketable.rig.spans import differences, spans_between
from shaketable.runs import Manifest
from shaketable.signals.drift import CausalDrift
from shaketable.signals.interpolation import LIVE_WIDTH, Interpolator

_BIAS_S = 0.25


class EvenSamples:
    """Turns raw records into a row in SI for every tick, less each sensor's reading over the first quarter second."""

    def __init__(self, manifest: Manifest) -> None:
        self.count = 0
        self.lost = 0
        self._scale = np.array([channel.scale_m_s2 for channel in manifest.channels])
        self._bits = np.arange(len(self._scale), dtype=np.uint32)
        self._needed = math.ceil(_BIAS_S * manifest.rate_hz)
        self._early = np.empty(0, manifest.record_type)
        self._bias: Array | None = None
        self._last = np.zeros(len(self._scale))

    def push(self, records: NDArray[np.void]) -> Array:
        if self._bias is None:
            records = self._early = np.concatenate([self._early, records])
        if len(records) < (self._needed if self._bias is None else 1):
            return np.empty((0, len(self._scale)))
        index, values = records["index"].astype(int), records["values"] * self._scale
        good = records["missing"][:, None] >> self._bits & 1 == 0
        if self._bias is None:
            first = slice(self._needed)
            self._bias = (values * good)[first].sum(axis=0) / np.maximum(good[first].sum(axis=0), 1)
        values -= self._bias
        ticks = np.arange(self.count, int(index[-1]) + 1)
        if len(ticks) > len(index) or not good.all():
            self.lost += len(ticks) - int(good.all(axis=1).sum())
            known = zip(good.T, values.T, self._last, strict=True)
            before = self.count - 1
            values = np.column_stack([np.interp(ticks, np.r_[before, index[g]], np.r_[x, v[g]]) for g, v, x in known])
        self.count, self._last = self.count + len(ticks), values[-1]
        return np.asarray(values)


@dataclass(frozen=True, eq=False)
class LiveBlock:
    start: int  # the index of its first row
    table_m_s2: Array
    acceleration_m_s2: Array  # (samples, sensors)
    measured_m: Array  # (samples, spans)
    predicted_m: Array


class LiveComparison:
    """Feed it a run's records as they come. It lags them by about 20 ms, which interpolation needs."""

    def __init__(self, manifest: Manifest, force_n: Array | None = None) -> None:
        building, rate_hz, levels = manifest.rig.building, manifest.rate_hz, manifest.levels
        self.spans = spans_between(levels, building)
        self.rate_hz = rate_hz
        self.count = 0
        self.measured_peak_m, self.predicted_peak_m = np.zeros(len(self.spans)), np.zeros(len(self.spans))
        self._error, self._energy = np.zeros(len(self.spans)), np.zeros(len(self.spans))
        self._samples = EvenSamples(manifest)
        self._predictor = Predictor(building.frame(), rate_hz)
        self._force_n = None if force_n is None else self._predictor.finer_forces(force_n)
        self._table = levels.index(TABLE) if TABLE in levels else None
        shifts = [(manifest.channels[0].offset_s - channel.offset_s) * rate_hz for channel in manifest.channels]
        reach = LIVE_WIDTH + math.floor(max(map(abs, shifts)))
        self._aligners = [Interpolator(shift, LIVE_WIDTH, reach) for shift in shifts]
        self._refiner = Interpolator(self._predictor.fractions, LIVE_WIDTH, reach)
        self._measured_across = differences(self.spans, levels)
        self._predicted_across = differences(self.spans, (TABLE, *building.levels))
        self._filter = CausalDrift(2 * len(self.spans), rate_hz, manifest.highpass_hz)

    @property
    def samples_lost(self) -> int:
        return self._samples.lost

    @property
    def nrmse(self) -> Array:
        """Of each span so far."""
        return np.sqrt(self._error / np.where(self._energy > 0, self._energy, np.nan))

    def push(self, records: NDArray[np.void]) -> LiveBlock:
        raw = self._samples.push(records)
        measured = np.hstack([aligner.push(column) for aligner, column in zip(self._aligners, raw.T, strict=True)])
        fine = self._refiner.push(np.zeros(len(raw)) if self._table is None else raw[:, self._table])
        start, self.count = self.count, self.count + len(fine)
        forces = None
        if self._force_n is not None:
            forces = self._force_n[start : self.count]
            forces = np.pad(forces, ((0, len(fine) - len(forces)), (0, 0), (0, 0)))
        predicted = np.hstack([fine[:, :1], self._predictor.advance(fine, forces)[0]])
        both = self._filter.push(np.hstack([measured @ self._measured_across, predicted @ self._predicted_across]))
        measured_m, predicted_m = both[:, : len(self.spans)], both[:, len(self.spans) :]
        self.measured_peak_m = np.maximum(self.measured_peak_m, np.abs(measured_m).max(axis=0, initial=0))
        self.predicted_peak_m = np.maximum(self.predicted_peak_m, np.abs(predicted_m).max(axis=0, initial=0))
        self._error += np.sum((predicted_m - measured_m) ** 2, axis=0)
        self._energy += np.sum(measured_m**2, axis=0)
        return LiveBlock(start, fine[:, 0], measured, measured_m, predicted_m)

"""A run as it is watched, live or replayed: its traces, and how the building stands at any sample."""

import threading
from collections import deque
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import TableSpectra, table_spectra
from shaketable.analysis.live import LiveComparison
from shaketable.analysis.scores import peak
from shaketable.analysis.traces import DriftTrace
from shaketable.bench.process.messages import Began, Block
from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2
from shaketable.motion import Plan
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import differences, spans_between
from shaketable.runs import Manifest
from shaketable.signals.drift import CausalDrift, filtered, noise_floor_m
from shearframe import modes

FFT_S = 5.0
RECENT_S = 2.0
_FIRST_ROOM_S = 60


@dataclass(frozen=True, eq=False)
class Pose:
    """Each level's place relative to the table, and the drift band of each storey."""

    displacement_m: Array
    bands: NDArray[np.intp]


@dataclass(frozen=True)
class Score:
    measured_peak_m: float
    predicted_peak_m: float
    nrmse: float
    noise_floor_m: float
    resolved: bool

    @classmethod
    def of(cls, drift: DriftTrace) -> Self:
        return cls(drift.measured_peak_m, drift.predicted_peak_m, drift.nrmse, drift.noise_floor_m, drift.resolved)


class RunTraces:
    """Arrays are (samples, spans), and only their first ``count`` rows hold samples."""

    comparison: Comparison | None = None
    spectra: TableSpectra | None = None
    predicted_g: Array | None = None  # known only afterwards

    def __init__(self, folder: Path, manifest: Manifest, rig: Rig, expected: int | None) -> None:
        self.folder, self.manifest, self.rig, self.expected = folder, manifest, rig, expected
        self.rate_hz, self.highpass_hz = manifest.rate_hz, manifest.highpass_hz
        self.name = manifest.title or (manifest.motion.name if manifest.motion else folder.name)
        self.spans = spans_between(manifest.levels, rig.building)
        self.modes_hz = modes(rig.building.frame()).frequencies_hz
        self.count = self.samples_lost = 0
        self.sway_m = self.foreseen_drift_m = self.foreseen_g = 0.0  # the room that a drawing of it needs
        self.scores: tuple[Score, ...] = ()
        self.measured_m = self.predicted_m = self.measured_g = np.zeros((0, len(self.spans)))
        self.table_m = self.table_g = np.zeros(0)
        self._peaks_m = np.zeros((0, 2, len(self.spans)))
        # Where one span covers several storeys, they are drawn with equal shares of it.
        order = (TABLE, *rig.building.levels)
        self._shares = np.zeros((len(self.spans), len(order) - 1))
        for shares, span in zip(self._shares, self.spans, strict=True):
            lower, upper = order.index(span.lower), order.index(span.upper)
            shares[lower:upper] = 1 / (upper - lower)
        self._floors = [level.startswith("floor") for level in order[1:]]

    def catch_up(self) -> None:
        """Take in the samples that have arrived, if the run is still going on."""

    def peaks_m(self, index: int) -> Array:
        """Measured, then predicted: the peaks up to a sample, or the recent ones of a run with no set end."""
        if self.count == 0:
            return np.zeros((2, len(self.spans)))
        if self.expected is not None:
            return np.asarray(self._peaks_m[index])
        recent = slice(max(0, index - round(RECENT_S * self.rate_hz)), index + 1)
        return np.asarray(np.abs([self.measured_m[recent], self.predicted_m[recent]]).max(axis=1))

    def poses(self, index: int) -> tuple[Pose, Pose]:
        """The measured building and the predicted one."""
        drifts = (self.measured_m[index], self.predicted_m[index]) if self.count else self.peaks_m(0)
        measured, predicted = (
            Pose(np.cumsum(drift @ self._shares), self.rig.building.drift_band((peak @ self._shares)[self._floors]))
            for drift, peak in zip(drifts, self.peaks_m(index), strict=True)
        )
        return measured, predicted

    def fft_g(self, index: int | None) -> tuple[Array, Array, Array]:
        """Frequencies, and the amplitudes of the top sensor and the table: before a sample, or of the whole run."""
        length = max(2, self.count) if index is None else round(FFT_S * self.rate_hz)
        end = self.count if index is None else min(index + 1, self.count)
        part = slice(max(0, end - length), end)
        top = self.measured_g[part, -1] if self.spans else self.table_g[part]
        pair = np.pad([top, self.table_g[part]], ((0, 0), (length - len(top), 0)))
        window = np.ones(length) if index is None else np.hanning(length)
        amplitude = 2 * np.abs(np.fft.rfft(pair * window, 2 * length)) / window.sum()
        return np.linspace(0, self.rate_hz / 2, length + 1), amplitude[0], amplitude[1]


class StoredTraces(RunTraces):
    def __init__(self, comparison: Comparison) -> None:
        run = comparison.run
        super().__init__(run.folder, run.manifest, comparison.rig, run.samples)
        self.comparison, self.highpass_hz = comparison, comparison.highpass_hz
        self.count, self.samples_lost = run.samples, run.samples_lost
        self.scores = tuple(map(Score.of, comparison.drifts))

        def columns(traces: list[Array]) -> Array:
            return np.reshape(traces, (len(traces), run.samples)).T

        self.measured_m = columns([drift.measured_m for drift in comparison.drifts])
        self.predicted_m = columns([drift.predicted_m for drift in comparison.drifts])
        self.measured_g = columns([felt.measured_m_s2 for felt in comparison.accelerations]) / G_M_S2
        self.predicted_g = columns([felt.predicted_m_s2 for felt in comparison.accelerations]) / G_M_S2
        self.table_g = comparison.table_m_s2 / G_M_S2
        self._peaks_m = np.maximum.accumulate(np.abs(np.stack([self.measured_m, self.predicted_m], axis=1)))
        self.table_m = run.position_steps / run.rig.table.steps_per_m
        if run.manifest.motion is None:
            self.table_m = filtered(comparison.table_m_s2[:, None], run.rate_hz, self.highpass_hz, integrate=True)[:, 0]
        self.spectra = table_spectra(comparison)
        self.sway_m = max(peak(np.cumsum(drift, axis=1)) for drift in (self.measured_m, self.predicted_m))
        self.sway_m = max(self.sway_m, peak(self.table_m))


class LiveTraces(RunTraces):
    """One thread pushes while another draws: rows are written first, and ``count`` moves past them last.

    A step of the comparison costs about the same for one sample as for a hundred, so samples wait until a frame asks
    for them, or until a second's worth has gathered.
    """

    def __init__(self, began: Began, plan: Plan | None = None) -> None:
        manifest = began.manifest
        super().__init__(began.folder, manifest, manifest.rig, began.samples)
        if plan is not None:
            self.sway_m = max(sum(plan.check.peak_drift_m), peak(plan.displacement_m))
            self.foreseen_drift_m, self.foreseen_g = max(plan.check.peak_drift_m), plan.check.peak_g
        self._waiting: deque[NDArray[np.void]] = deque()
        self._taken, self._working = 0, threading.Lock()
        self._live = LiveComparison(manifest, began.force_n)
        self._integrate = CausalDrift(1, self.rate_hz, self.highpass_hz)
        self._uppers = [manifest.levels.index(span.upper) for span in self.spans]
        self._across = differences(self.spans, manifest.levels)
        self._opening = np.zeros((0, len(self.spans)))
        self._noise_m = np.full(len(self.spans), np.nan)
        self._places = np.zeros((2, 0))  # ticks and steps, kept until the comparison has caught up with them

    def push(self, block: Block) -> None:
        self._waiting.append(block.records)
        if block.records["index"][-1] >= self._taken + self.rate_hz:
            self.catch_up()

    def catch_up(self) -> None:
        with self._working:
            if waiting := [self._waiting.popleft() for _ in range(len(self._waiting))]:
                self._take(np.concatenate(waiting, dtype=waiting[0].dtype))

    def _take(self, records: NDArray[np.void]) -> None:
        rows, self._taken = self._live.push(records), int(records["index"][-1])
        places = np.hstack([self._places, [records["index"], records["position"]]])
        start, end = rows.start, rows.start + len(rows.table_m_s2)
        self._places = places[:, max(0, int(np.searchsorted(places[0], end)) - 1) :]
        if end == start:
            return
        self._make_room(end)
        self.measured_m[start:end], self.predicted_m[start:end] = rows.measured_m, rows.predicted_m
        self.measured_g[start:end] = rows.acceleration_m_s2[:, self._uppers] / G_M_S2
        self.table_g[start:end] = rows.table_m_s2 / G_M_S2
        if self.manifest.motion is None:
            self.table_m[start:end] = self._integrate.push(rows.table_m_s2[:, None])[:, 0]
        else:
            self.table_m[start:end] = np.interp(np.arange(start, end), *places) / self.rig.table.steps_per_m
        peaks = self._peaks_m[start:end] = np.array([self._live.measured_peak_m, self._live.predicted_peak_m])
        if len(self._opening) < self.rate_hz:
            self._opening = np.vstack([self._opening, rows.acceleration_m_s2 @ self._across])
            if len(self._opening) >= self.rate_hz:
                self._noise_m = np.array([noise_floor_m(x, self.rate_hz, self.highpass_hz) for x in self._opening.T])
        self.scores = tuple(
            replace(Score.of(DriftTrace(span, peaks[:1, i], peaks[1:, i], slice(None), self._noise_m[i])), nrmse=nrmse)
            for i, (span, nrmse) in enumerate(zip(self.spans, self._live.nrmse, strict=True))
        )
        self.sway_m = max(self.sway_m, peaks.sum(axis=1).max(), peak(self.table_m[start:end]))
        self.samples_lost = self._live.samples_lost
        self.count = end

    def _make_room(self, rows: int) -> None:
        if rows <= len(self.table_g):
            return
        room = max(2 * rows, round(_FIRST_ROOM_S * self.rate_hz))
        for name in ("measured_m", "predicted_m", "measured_g", "table_m", "table_g", "_peaks_m"):
            old = getattr(self, name)
            new = np.zeros((room, *old.shape[1:]))
            new[: len(old)] = old
            setattr(self, name, new)

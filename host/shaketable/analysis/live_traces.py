"""The traces of a run that is still going on."""

import threading
from collections import deque
from contextvars import copy_context
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.drift import setup_of
from shaketable.analysis.live import LiveBlock, LiveComparison, LiveFilter
from shaketable.analysis.run_traces import RunTraces, Score
from shaketable.analysis.traces import above_noise
from shaketable.core.arrays import Array, peak
from shaketable.core.offload import WorkerLost, heavy
from shaketable.core.units import G_M_S2
from shaketable.motion import Plan
from shaketable.rig.spans import differences
from shaketable.runs import Manifest
from shaketable.signals.causal_lowpass import CausalLowpass
from shaketable.signals.drift import CausalDrift, causal_noise_floor_m
from shearframe.measure.drift import Setup, measure_drift
from shearframe.measure.noise import noise_density

_FIRST_ROOM_S = 60
_LOOK_EVERY_S = 2.0  # at the samples, for the filter
_GOOD_LOOKS = 4  # at a resolved sway, after which the filter is settled
_CAUSAL_CORNER = 2 / 3  # of the one that serves afterwards: a causal filter turns the phase far above its corner


@heavy
def find_filter(levels_m_s2: Array, rate_hz: float, setup: Setup) -> tuple[LiveFilter | None, bool]:
    """The filter that the samples call for, if anything moves in them, and whether they resolve the sway."""
    drift = measure_drift(levels_m_s2[:, 0], levels_m_s2[:, 1:], rate_hz, setup)
    if not above_noise(drift.sway.value_m, float(drift.noise_m.max())):
        return None, False
    corner_hz = float(f"{_CAUSAL_CORNER * max(drift.filter.corners_hz):.2g}")
    flexibility_s2 = drift.flexibility_s2 if drift.filter.restores_slow else None
    return LiveFilter(corner_hz, drift.gain_excess, flexibility_s2), drift.sway.resolved


class LiveTraces(RunTraces):
    """Other threads may draw it meanwhile: rows are written first, and ``count`` moves past them last.

    A step of the comparison costs about the same for one sample as for a hundred, so samples wait for `catch_up`,
    or until a second's worth has gathered.

    The filter starts as a guess. Whenever the samples have shown a better one, the recent rows are worked out again.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        expected: int | None,
        force_n: Array | None,
        plan: Plan | None,
        ground_m_s2: Array | None = None,
    ) -> None:
        super().__init__(folder, manifest, manifest.rig, expected)
        if plan is not None:
            self.sway_m = max(sum(plan.check.peak_drift_m), peak(plan.displacement_m))
            self.planned_drift_m = max(plan.check.peak_drift_m, default=0.0)
            self.planned_g = plan.check.peak_g
        self._waiting: deque[NDArray[np.void]] = deque()
        self._last_index = 0
        self._next_look = _LOOK_EVERY_S * self.rate_hz
        self._looks_left = _GOOD_LOOKS if self.spans and manifest.highpass_from != "user" else 0
        self.looking: threading.Thread | None = None  # the latest look for the filter
        self._working = threading.Lock()
        self._live = LiveComparison(manifest, force_n, ground_m_s2)
        self._table_filter = CausalDrift(1, self.rate_hz, self.highpass_hz)
        self._band_filter = CausalLowpass(self.rate_hz, self.rig.table.band_hz[1])
        self.unfiltered_table_g = np.zeros(0)
        self._tops = [manifest.levels.index(span.upper) for span in self.spans]
        self._across = differences(self.spans, manifest.levels)
        self._first_second = np.zeros((0, len(self.spans)))
        self._noise_m = np.full(len(self.spans), np.nan)
        self._places = np.zeros((2, 0))  # ticks and steps, kept until the comparison has caught up with them

    def push(self, records: NDArray[np.void]) -> None:
        """Hand over the run's next records."""
        self._waiting.append(records)
        if records["index"][-1] >= self._last_index + self.rate_hz:
            self.catch_up()
        busy = self.looking is not None and self.looking.is_alive()
        if self._looks_left and self.count >= self._next_look and not busy:
            self._next_look = self.count + _LOOK_EVERY_S * self.rate_hz
            # In a thread of its own, so that no sample waits for the fit, and with the caller's worker processes.
            self.looking = threading.Thread(target=copy_context().run, args=(self._correct_filter,), daemon=True)
            self.looking.start()

    def push_virtual(self, start: int, places_m: Array) -> None:
        """Hand over the next rows of a hybrid run's ``virtual_m``."""
        if self.virtual_m is not None:
            self.virtual_m[start : start + len(places_m)] = places_m

    def catch_up(self) -> None:
        """Step the comparison through the records that wait."""
        with self._working:
            if waiting := [self._waiting.popleft() for _ in range(len(self._waiting))]:
                self._take(np.concatenate(waiting, dtype=waiting[0].dtype))

    def _take(self, records: NDArray[np.void]) -> None:
        block = self._live.push(records)
        self._last_index = int(records["index"][-1])
        rows = slice(block.start, block.start + len(block.table_m_s2))
        places = np.hstack([self._places, [records["index"], records["position"]]])
        self._places = places[:, max(0, int(np.searchsorted(places[0], rows.stop)) - 1) :]
        if rows.stop == rows.start:
            return
        self._make_room(rows.stop)
        self.measured_g[rows] = block.acceleration_m_s2[:, self._tops] / G_M_S2
        self.table_g[rows] = self.unfiltered_table_g[rows] = block.table_m_s2 / G_M_S2
        if self.manifest.motion is None:
            self.table_m[rows] = self._table_filter.push(block.table_m_s2[:, None])[:, 0]
        else:
            self.table_g[rows] = self._band_filter.push(self.table_g[rows])
            self.table_m[rows] = np.interp(np.arange(rows.start, rows.stop), *places) / self.rig.table.steps_per_m
        self._learn_noise(block)
        self._show_drifts(block)
        self.sway_m = max(self.sway_m, peak(self.table_m[rows]))
        self.samples_lost = self._live.samples_lost
        self.count = rows.stop

    def _show_drifts(self, block: LiveBlock) -> None:
        rows = slice(block.start, block.start + len(block.table_m_s2))
        self.measured_m[rows] = block.measured_m
        self.predicted_m[rows] = block.predicted_m
        peaks_m = np.array([self._live.measured_peak_m, self._live.predicted_peak_m])
        self._peaks_m[rows] = peaks_m
        measured_m, predicted_m = peaks_m.tolist()
        figures = zip(measured_m, predicted_m, self._live.nrmse.tolist(), self._noise_m.tolist(), strict=True)
        self.scores = tuple(
            Score(peak_m, model_m, nrmse, noise_m, above_noise(peak_m, noise_m))
            for peak_m, model_m, nrmse, noise_m in figures
        )
        self.sway_m = max(self.sway_m, sum(measured_m), sum(predicted_m) if self.has_model else 0.0)

    def _correct_filter(self) -> None:
        with self._working:
            recent = self._live.recent_levels_m_s2()
        try:
            found, resolved = find_filter(recent, self.rate_hz, setup_of(self.manifest, self.spans))
        except WorkerLost:
            return  # the guess serves until the next look
        if found is None:
            return
        self._looks_left -= resolved
        with self._working:
            self.highpass_hz = found.corner_hz
            self._noise_m = self._noise_floors_m()
            self._show_drifts(self._live.refilter(found))
            self.revision += 1

    def _noise_floors_m(self) -> Array:
        densities = [noise_density(column, self.rate_hz).value for column in self._first_second.T]
        return np.array([causal_noise_floor_m(density, self.highpass_hz) for density in densities])

    def _learn_noise(self, block: LiveBlock) -> None:
        if len(self._first_second) >= self.rate_hz:
            return
        self._first_second = np.vstack([self._first_second, block.acceleration_m_s2 @ self._across])
        if len(self._first_second) >= self.rate_hz:
            self._noise_m = self._noise_floors_m()

    def _make_room(self, rows: int) -> None:
        if rows <= len(self.table_g):
            return
        room = max(2 * rows, round(_FIRST_ROOM_S * self.rate_hz))
        for name in ("measured_m", "predicted_m", "measured_g", "table_m", "table_g", "unfiltered_table_g", "_peaks_m"):
            old = getattr(self, name)
            new = np.zeros((room, *old.shape[1:]))
            new[: len(old)] = old
            setattr(self, name, new)

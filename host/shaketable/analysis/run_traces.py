"""A run as it is watched, live or replayed: its traces, and how the building stands at any sample."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import TableSpectra, table_spectra
from shaketable.analysis.hybrid import against_room
from shaketable.analysis.ranges import known_mm
from shaketable.analysis.structure import roof_among
from shaketable.analysis.traces import DriftTrace
from shaketable.core.arrays import Array, peak
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2
from shaketable.model import model_of
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import spans_between
from shaketable.runs import Manifest
from shaketable.signals.drift import filtered
from shearframe.measure.drift import Peak
from shearframe.measure.spectra import sine_amplitude

FFT_S = 5.0  # the stretch that the moving spectrum covers
RECENT_S = 2.0  # the stretch that peaks cover, in a run with no set end


@dataclass(frozen=True, eq=False)
class Pose:
    """Each level's place relative to the table, and the drift band of each storey."""

    displacement_m: Array
    bands: NDArray[np.intp]


@dataclass(frozen=True)
class Score:
    """The numbers of a `DriftTrace` without its samples, as far as a run has come. A live one has no `peak` yet."""

    measured_peak_m: float
    predicted_peak_m: float
    nrmse: float
    noise_floor_m: float
    scored: bool
    peak: Peak | None = None

    @classmethod
    def of(cls, drift: DriftTrace) -> Self:
        figures = drift.measured_peak_m, drift.predicted_peak_m, drift.nrmse, drift.noise_floor_m
        return cls(*figures, drift.scored, drift.peak)

    @property
    def doubtful(self) -> bool:
        """Whether the peak is known only as a range or, while the run goes on, is lost in the noise."""
        return not (self.scored if self.peak is None else self.peak.resolved)


class RunTraces:
    """What the window draws of a run. Arrays are (samples, spans), and only their first ``count`` rows hold samples.

    Attributes:
        expected: How many samples the run will have, or None if it has no set end.
        modes_hz: The model's natural frequencies; none if there is no model.
        revision: Goes up when rows that were already there have been worked out again.
        sway_m: The largest displacement that a drawing must leave room for.
        planned_drift_m: The largest drift that the check before the run predicted, or 0.
        planned_g: The peak of the planned motion, or 0.
        virtual_m: Of a hybrid run: the ground and then each virtual mass against the room, at each sample.
    """

    comparison: Comparison | None = None
    spectra: TableSpectra | None = None
    predicted_g: Array | None = None  # known only afterwards

    def __init__(self, folder: Path, manifest: Manifest, rig: Rig, expected: int | None) -> None:
        self.folder = folder
        self.manifest = manifest
        self.rig = rig
        self.expected = expected
        self.rate_hz = manifest.rate_hz
        self.highpass_hz = manifest.highpass_hz
        self.name = manifest.name(folder)
        self.spans = spans_between(manifest.levels, rig.building) if manifest.has_lengths else ()
        model = model_of(rig) if manifest.has_lengths else None
        self.has_model = model is not None
        self.modes_hz = np.empty(0) if model is None else model.modes.frequencies_hz
        self.count = self.samples_lost = self.revision = 0
        self.sway_m = self.planned_drift_m = self.planned_g = 0.0
        self.scores: tuple[Score, ...] = ()
        self.measured_m = self.predicted_m = self.measured_g = np.zeros((0, len(self.spans)))
        self.table_m = self.table_g = np.zeros(0)
        self.virtual_m: Array | None = None
        if manifest.hybrid is not None and manifest.rig.virtual is not None:
            self.virtual_m = np.zeros((expected or 0, 1 + len(manifest.rig.virtual.mass_kg)))
        self._peaks_m = np.zeros((0, 2, len(self.spans)))
        # Where one span covers several storeys, they are drawn with equal fractions of it.
        order = rig.building.sensor_levels
        self._to_levels = np.zeros((len(self.spans), len(order) - 1))
        for fractions, span in zip(self._to_levels, self.spans, strict=True):
            lower = order.index(span.lower)
            upper = order.index(span.upper)
            fractions[lower:upper] = 1 / (upper - lower)
        self._floors = [level.startswith("floor") for level in order[1:]]
        building = rig.building
        self._band_edges_m = np.outer(building.heights_m, building.drift_bands if building.has_heights else [])

    @property
    def fell(self) -> bool:
        """Whether the run ended with the building's fall. Its last samples then measure no drift."""
        return self.manifest.cause == "fallen" or self.manifest.outcome == "collapsed"

    @property
    def roof(self) -> int | None:
        """The span whose top is the highest floor with a sensor, or None if no floor has one."""
        tops = tuple(span.upper for span in self.spans)
        roof = roof_among(tops)
        return None if roof is None else tops.index(roof)

    def roof_sway_m(self) -> tuple[Array, Array]:
        """The roof's displacement against the table so far, measured and predicted."""
        below = np.arange(len(self.spans)) <= (-1 if self.roof is None else self.roof)
        count = self.count
        return self.measured_m[:count] @ below, self.predicted_m[:count] @ below

    def peaks_m(self, index: int) -> Array:
        """Measured, then predicted: the peaks up to a sample, or the recent ones of a run with no set end."""
        if self.count == 0:
            return np.zeros((2, len(self.spans)))
        if self.expected is not None:
            return np.asarray(self._peaks_m[index])
        recent = slice(max(0, index - round(RECENT_S * self.rate_hz)), index + 1)
        return np.asarray(np.abs([self.measured_m[recent], self.predicted_m[recent]]).max(axis=1))

    def peaks_mm(self, index: int | None) -> tuple[list[float | Range], list[float]]:
        """As `peaks_m`, to be shown; with None, those of the whole run. One that is not resolved is its range."""
        measured, predicted = (1000 * self.peaks_m(self.count - 1 if index is None else index)).tolist()
        for i, score in enumerate(self.scores):
            if score.peak is not None and (index is None or score.doubtful):
                measured[i] = known_mm(score.peak)
            if score.peak is not None and index is None:
                predicted[i] = 1000 * score.predicted_peak_m
        return measured, predicted

    @property
    def virtual_masses(self) -> int:
        """How many masses the virtual part has; 0 unless the run is a hybrid one."""
        return 0 if self.virtual_m is None else int(self.virtual_m.shape[1]) - 1

    def virtual_places_m(self, index: int) -> Array | None:
        """The row of ``virtual_m`` at a sample, if there is one."""
        if self.virtual_m is None or index >= len(self.virtual_m):
            return None
        return np.asarray(self.virtual_m[index])

    def poses(self, index: int) -> tuple[Pose, Pose]:
        """The measured building and the predicted one, at a sample."""
        measured_peak_m, predicted_peak_m = self.peaks_m(index)
        if self.count == 0:
            at_rest = self._pose(measured_peak_m, measured_peak_m)
            return at_rest, at_rest
        measured = self._pose(self.measured_m[index], measured_peak_m)
        return measured, self._pose(self.predicted_m[index], predicted_peak_m)

    def _pose(self, drift_m: Array, peak_m: Array) -> Pose:
        # As Building.drift_band, which is too slow for every frame.
        bands = ((peak_m @ self._to_levels)[self._floors, None] >= self._band_edges_m).sum(axis=1)
        return Pose(np.cumsum(drift_m @ self._to_levels), bands)

    def fft_g(self, index: int | None) -> tuple[Array, Array, Array]:
        """Frequencies, and the amplitudes of the top sensor and the table: before a sample, or of the whole run."""
        if index is None:
            end = self.count
            window = np.ones(max(2, self.count))
        else:
            end = min(index + 1, self.count)
            window = np.hanning(round(FFT_S * self.rate_hz))
        part = slice(max(0, end - len(window)), end)
        top = self.measured_g[part, -1] if self.spans else self.table_g[part]
        pair = np.pad([top, self.table_g[part]], ((0, 0), (len(window) - len(top), 0)))
        frequency_hz, amplitude = sine_amplitude(pair, self.rate_hz, window, 2 * len(window))
        return frequency_hz, amplitude[0], amplitude[1]


class StoredTraces(RunTraces):
    """A finished run, from its comparison."""

    def __init__(self, comparison: Comparison) -> None:
        run = comparison.run
        super().__init__(run.folder, run.manifest, comparison.rig, run.samples)
        self.comparison = comparison
        _ = comparison.match  # worked out here, and not in the thread that draws
        self.highpass_hz = comparison.highpass_hz
        self.count = run.samples
        self.samples_lost = run.samples_lost
        self.scores = tuple(map(Score.of, comparison.drifts))

        def columns(traces: list[Array]) -> Array:
            return np.reshape(traces, (len(traces), run.samples)).T

        self.measured_m = columns([drift.measured_m for drift in comparison.drifts])
        self.predicted_m = columns([drift.predicted_m for drift in comparison.drifts])
        self.measured_g = columns([trace.measured_m_s2 for trace in comparison.accelerations]) / G_M_S2
        self.predicted_g = columns([trace.predicted_m_s2 for trace in comparison.accelerations]) / G_M_S2
        self.table_g = comparison.table_in_band_m_s2 / G_M_S2
        self._peaks_m = np.maximum.accumulate(np.abs(np.stack([self.measured_m, self.predicted_m], axis=1)))
        # A storey is coloured only for a drift that it has surely reached.
        sure_m = [np.inf if drift.resolved else drift.peak.low_m for drift in comparison.drifts]
        self._peaks_m[:, 0] = np.minimum(self._peaks_m[:, 0], sure_m)
        self.table_m = run.position_steps / run.rig.table.steps_per_m
        if run.manifest.positions is not None:
            self.table_m = run.displacement_m[:, 0] if self.spans and TABLE in run.levels else np.zeros(run.samples)
        elif run.manifest.motion is None:
            self.table_m = filtered(comparison.table_m_s2[:, None], run.rate_hz, self.highpass_hz, integrate=True)[:, 0]
        self.spectra = table_spectra(comparison)
        if comparison.hybrid is not None:
            self.virtual_m = against_room(comparison.hybrid.ground_m, comparison.hybrid.virtual_m)
        self.sway_m = max(peak(np.cumsum(self.measured_m, axis=1)), peak(self.table_m))
        if self.has_model:
            self.sway_m = max(self.sway_m, peak(np.cumsum(self.predicted_m, axis=1)))

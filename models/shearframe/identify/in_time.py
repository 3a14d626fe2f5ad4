"""Fit a frame by stepping it through the records, and score it on spans of time that it was not fitted to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.identify.drift import ACCELERATION_WEIGHT
from shearframe.identify.validation import FOLDS
from shearframe.measure.filters import drift_gain
from shearframe.measure.spectra import Segment
from shearframe.newmark import respond

STEPS_A_PERIOD = 60  # of the first mode, whose period Newmark's method then has within 0.1 %
MOST_STEPS_A_SAMPLE = 8
MOST_TRIALS = 20
PRIOR_WEIGHT = 0.01  # what counts as an error of drift, for an unknown that is 1 from its start
LONGEST_STEP = 0.7  # of a refit: beyond a factor of two, a logarithm's slope says little
TAPERED = 0.04  # of a segment


class Overlay:
    """Measured drift between each sensor and the next, against that of a frame which starts each segment at rest.

    Args:
        segments: The measurements.
        sensors: The place of each sensor among the frame's levels.
        first_hz: The first mode, which sets the filter and the time step.
        weights: How much each drift counts.
    """

    def __init__(self, segments: Sequence[Segment], sensors: Sequence[int], first_hz: float, weights: Array) -> None:
        self._sensors = list(sensors)
        self._segments = segments
        self._steps = [min(int(STEPS_A_PERIOD * first_hz * part.dt_s) + 1, MOST_STEPS_A_SAMPLE) for part in segments]
        self._tables = [
            scipy.signal.resample_poly(part.accel_m_s2[:, 0], steps, 1, window=("kaiser", 8.0))
            for part, steps in zip(segments, self._steps, strict=True)
        ]
        self._first_hz = first_hz
        measured = [part.accel_m_s2[:, 1:] for part in segments]
        self.drift_m = self._drifts(measured, 0.0)
        self._measured = self._drifts(measured, ACCELERATION_WEIGHT)
        self._scale = weights / np.linalg.norm(self._measured, axis=0)
        motion = np.cumsum(np.linalg.norm(self._measured * self._scale, axis=1))
        self.folds = np.minimum((motion / motion[-1] * FOLDS).astype(int), FOLDS - 1)  # of equal motion

    def errors(self, frame: ShearFrame) -> Array:
        """(samples, sensors). The norm of a column is that drift's weighted nrmse, with some acceleration in it."""
        predicted = self._drifts(self._predicted(frame), ACCELERATION_WEIGHT)
        return np.asarray((predicted - self._measured) * self._scale)

    def nrmse(self, frame: ShearFrame) -> Array:
        """That of each drift alone."""
        missed = self._drifts(self._predicted(frame), 0.0) - self.drift_m
        return np.asarray(np.linalg.norm(missed, axis=0) / np.linalg.norm(self.drift_m, axis=0))

    def costs(self, frame: ShearFrame) -> Array:
        """The sum of squared errors in each span of time."""
        return np.bincount(self.folds, np.sum(self.errors(frame) ** 2, axis=1), FOLDS).astype(float)

    def _predicted(self, frame: ShearFrame) -> list[Array]:
        return [
            respond(frame, table, part.dt_s / steps).level_acceleration_m_s2[::steps, self._sensors]
            for part, table, steps in zip(self._segments, self._tables, self._steps, strict=True)
        ]

    def _drifts(self, levels_m_s2: Sequence[Array], acceleration_weight: float) -> Array:
        drifts = []
        for part, levels in zip(self._segments, levels_m_s2, strict=True):
            size = scipy.fft.next_fast_len(len(levels), real=True)
            taper = scipy.signal.windows.tukey(len(levels), TAPERED)[:, None]
            spectrum = scipy.fft.rfft(np.column_stack([part.accel_m_s2[:, 0], levels]) * taper, size, axis=0)
            frequency_hz = np.fft.rfftfreq(size, part.dt_s).astype(float)[:, None]
            emphasis = np.hypot(1, acceleration_weight * (frequency_hz / self._first_hz) ** 2)
            gain = drift_gain(frequency_hz, self._first_hz / 3) * emphasis
            drifts.append(scipy.fft.irfft(np.diff(spectrum, axis=1) * gain, size, axis=0)[: len(levels)])
        return np.concatenate(drifts)


@dataclass(frozen=True, eq=False)
class TimeFit:
    """The frame with the least error.

    Attributes:
        frame: That frame.
        vector: Its unknowns.
        refits: The unknowns with each span of time left out, (spans, unknowns).
        blind_costs: The sum of squared errors in each span, when it is left out.
    """

    frame: ShearFrame
    vector: Array
    refits: Array
    blind_costs: Array

    @property
    def ci95(self) -> Array:
        """The half-width of each unknown's 95 % interval, by the jackknife."""
        return np.asarray(scipy.special.stdtrit(FOLDS - 1, 0.975) * np.sqrt((FOLDS - 1) * self.refits.var(axis=0)))


def fit_in_time(
    overlay: Overlay, build: Callable[[Array], ShearFrame], start: Array, bounds: tuple[Array, Array]
) -> TimeFit:
    """Fit the unknowns of ``build``. Each refit is one Gauss-Newton step from the whole fit, within the bounds."""

    def residuals(vector: Array) -> Array:
        return np.concatenate([overlay.errors(build(vector)).ravel(), PRIOR_WEIGHT * (vector - start)])

    best = scipy.optimize.least_squares(residuals, start, bounds=bounds, ftol=3e-3, max_nfev=MOST_TRIALS)
    folds = np.r_[np.repeat(overlay.folds, overlay.drift_m.shape[1]), np.full(len(start), -1)]
    room = (np.maximum(bounds[0] - best.x, -LONGEST_STEP), np.minimum(bounds[1] - best.x, LONGEST_STEP))
    refits = []
    costs = []
    for fold in range(FOLDS):
        step = scipy.optimize.lsq_linear(best.jac[folds != fold], -best.fun[folds != fold], room, method="bvls").x
        refits.append(best.x + step)
        costs.append(overlay.costs(build(refits[-1]))[fold])
    return TimeFit(build(best.x), best.x, np.array(refits), np.array(costs))

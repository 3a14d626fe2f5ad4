"""Fit a frame by stepping it through the records, and score it on spans of time that it was not fitted to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.identify.drift import ACCELERATION_WEIGHT
from shearframe.identify.progress import still_working
from shearframe.identify.restoring import tapered_spectrum
from shearframe.identify.validation import FOLDS
from shearframe.measure.filters import drift_gain
from shearframe.measure.spectra import Segment, welch
from shearframe.newmark import respond
from shearframe.response import Response

STEPS_A_PERIOD = 60  # of the first mode, whose period Newmark's method then has within 0.1 %
STEPS_A_TOP_PERIOD = 25  # and that of the highest within 0.5 %
MOST_STEPS_A_SAMPLE = 8
MOST_TRIALS = 20
PRIOR_WEIGHT = 0.01  # what counts as an error of drift, for an unknown that is 1 from its start
SENSOR_WEIGHT = 0.01  # likewise, for a gain or a delay that is off by its spread
LONGEST_STEP = 0.7  # of a refit: beyond a factor of two, a logarithm's slope says little
WORTH_KEEPING = 0.8  # the most that an effect may leave of the squared error, in data that it was not fitted to
NO_FIT = 0.35  # nrmse of one drift, beyond which the fit says nothing of the building
_WIDEST_LN = 5.0  # of an interval, so that it stays finite


class Overlay:
    """Measured drift between each sensor and the next, against that of a frame which starts each segment at rest.

    Args:
        segments: The measurements.
        sensors: The place of each sensor among the frame's levels.
        first_hz: The first mode, which sets the filter and the time step.
        weights: How much each drift counts.
        top_hz: The highest mode, if the time step must follow that too.
        sensor_spread: How far a sensor's gain and its delay in s may be off. `errors` then allows for both.
    """

    def __init__(
        self,
        segments: Sequence[Segment],
        sensors: Sequence[int],
        first_hz: float,
        weights: Array,
        *,
        top_hz: float = 0.0,
        sensor_spread: tuple[float, float] = (0.0, 0.0),
    ) -> None:
        self.segments = segments
        self._sensors = list(sensors)
        self._spread = sensor_spread
        step_hz = max(STEPS_A_PERIOD * first_hz, STEPS_A_TOP_PERIOD * top_hz)
        self._steps = [min(int(step_hz * part.dt_s) + 1, MOST_STEPS_A_SAMPLE) for part in segments]
        self._tables = [
            scipy.signal.resample_poly(part.accel_m_s2[:, 0], steps, 1, window=("kaiser", 8.0))
            for part, steps in zip(segments, self._steps, strict=True)
        ]
        self._first_hz = first_hz
        self.drift_m = np.diff(self._places(segments, 0.0))
        places = self._places(segments, ACCELERATION_WEIGHT)
        self._measured = np.diff(places)
        self._scale = weights / np.linalg.norm(self._measured, axis=0)
        motion = np.cumsum(np.linalg.norm(self._measured * self._scale, axis=1))
        self.folds = np.minimum((motion / motion[-1] * FOLDS).astype(int), FOLDS - 1)  # of equal motion

        # What one spread of gain or of delay adds to each sensor, and how each sensor enters each drift
        steps_s = np.concatenate([np.full(len(part.accel_m_s2), part.dt_s) for part in segments])[:, None]
        speeds = np.gradient(places, axis=0) / steps_s
        self._faults = np.hstack([sensor_spread[0] * places[:, 1:], -sensor_spread[1] * speeds[:, 1:]])
        self._enters = np.tile(np.diff(np.eye(len(weights) + 1))[1:] * self._scale, (2, 1))
        self._normal = (self._faults.T @ self._faults) * (self._enters @ self._enters.T)
        self._normal += SENSOR_WEIGHT**2 * np.eye(len(self._normal))

    def errors(self, frame: ShearFrame) -> Array:
        """(samples, sensors). The norm of a column is that drift's weighted nrmse, with some acceleration in it."""
        errors = self._missed(frame)
        if any(self._spread):
            errors += self._faults @ (self._likeliest_faults(errors)[:, None] * self._enters)
        return errors

    def misfit(self, frame: ShearFrame) -> float:
        """The largest of those norms, beyond the sensors' noise."""
        return float(np.sqrt(max(0.0, *np.sum(self.errors(frame) ** 2, axis=0) - self._by_noise)))

    def sensors(self, frame: ShearFrame) -> tuple[Array, Array]:
        """Each sensor's gain against the table's, and how much later it reads, as `errors` allows for them."""
        gains, delays = self._likeliest_faults(self._missed(frame)).reshape(2, -1)
        return 1 + self._spread[0] * gains, self._spread[1] * delays

    def nrmse(self, frame: ShearFrame) -> Array:
        """That of each drift alone."""
        missed = np.diff(self._places(self.predicted(frame), 0.0)) - self.drift_m
        return np.asarray(np.linalg.norm(missed, axis=0) / np.linalg.norm(self.drift_m, axis=0))

    def costs(self, frame: ShearFrame) -> Array:
        """The sum of squared errors in each span of time."""
        return np.bincount(self.folds, np.sum(self.errors(frame) ** 2, axis=1), FOLDS).astype(float)

    def responses(self, frame: ShearFrame) -> list[Response]:
        """What the frame does in each segment, at every step."""
        still_working()
        steps_s = [part.dt_s / steps for part, steps in zip(self.segments, self._steps, strict=True)]
        return [respond(frame, table, step_s) for table, step_s in zip(self._tables, steps_s, strict=True)]

    def peak_drift_m(self, frame: ShearFrame) -> Array:
        """The frame's largest drift under each level, with the slow part that the filter takes out."""
        return np.asarray(np.max([np.abs(each.level_drift_m).max(axis=0) for each in self.responses(frame)], axis=0))

    def predicted(self, frame: ShearFrame) -> list[Segment]:
        """The segments, as perfect sensors on that frame would have measured them."""
        predicted = []
        for part, response, steps in zip(self.segments, self.responses(frame), self._steps, strict=True):
            levels = response.level_acceleration_m_s2[::steps, self._sensors]
            predicted.append(Segment(np.column_stack([part.accel_m_s2[:, 0], levels]), part.dt_s))
        return predicted

    def _missed(self, frame: ShearFrame) -> Array:
        predicted = np.diff(self._places(self.predicted(frame), ACCELERATION_WEIGHT))
        return np.asarray((predicted - self._measured) * self._scale)

    def _likeliest_faults(self, missed: Array) -> Array:
        return np.linalg.solve(self._normal, -np.sum((self._faults.T @ missed) * self._enters, axis=1))

    def _places(self, segments: Sequence[Segment], acceleration_weight: float) -> Array:
        """The filtered displacement of the table and of each sensor."""
        places = []
        for part in segments:
            frequency_hz, spectrum, size = tapered_spectrum(part.accel_m_s2, part.dt_s)
            spectrum *= self._gain(frequency_hz, acceleration_weight)
            places.append(scipy.fft.irfft(spectrum, size, axis=0)[: len(part.accel_m_s2)])
        return np.concatenate(places)

    def _gain(self, frequency_hz: Array, acceleration_weight: float) -> Array:
        emphasis = np.hypot(1, acceleration_weight * (frequency_hz / self._first_hz) ** 2)
        return np.asarray(drift_gain(frequency_hz, self._first_hz / 3) * emphasis)

    @cached_property
    def _by_noise(self) -> Array:
        """The square of what the noise of its two sensors adds to each column of `errors`."""
        squares = 0.0
        for part in self.segments:
            frequency_hz = np.abs(np.fft.fftfreq(len(part.accel_m_s2), part.dt_s))
            squares += np.sum(self._gain(frequency_hz, ACCELERATION_WEIGHT) ** 2) / part.dt_s
        return np.asarray(2 * welch(self.segments).noise * squares * self._scale**2)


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

    @property
    def relative_ci95(self) -> Array:
        """For an unknown that is a logarithm, the same as a fraction of its value."""
        return np.asarray(np.expm1(np.minimum(self.ci95, _WIDEST_LN)))

    def predicts_better(self, simpler_costs: Array) -> bool:
        """Whether it earns its place against a simpler model: in the whole, and in most spans of time."""
        left = max(self.blind_costs.sum() / simpler_costs.sum(), np.median(self.blind_costs / simpler_costs))
        return bool(left < WORTH_KEEPING)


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

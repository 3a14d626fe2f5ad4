"""Bridging lost samples, and moving uneven samples on to an even grid."""

import numpy as np
import scipy  # scipy.interpolate loads on first use, which most records never need
from numpy.typing import NDArray

from shaketable.core.arrays import Array

_CUBIC_GAP = 3  # samples; over a longer gap a cubic would swing
_GAP_STEPS = 1.75  # a longer step than this has a sample missing from it
_SPLINE_GAP_STEPS = 3.5
_NEAR_STEPS = 0.45  # a time in a gap that is this near to a sample is not lost
_SAME_STEPS = 1e-4  # the rounding of a time stamp
_APART_STEPS = 0.3  # two samples at nearly one time would turn their noise into a steep slope
_CUBIC = 3  # a spline's degree; it needs more samples than that
_QUINTIC = 5


def bridged(values: Array, missing: NDArray[np.bool_]) -> Array:
    """An even record with its missing samples filled in, and zeros for any at its ends.

    Short gaps get a cubic, which follows a vibration; long ones a line, which cannot overshoot.
    """
    result = np.where(missing, 0.0, values)
    good = np.flatnonzero(~missing)
    gaps = np.flatnonzero(missing)
    if len(gaps) == 0 or len(good) <= _CUBIC:
        return result
    result[gaps] = np.interp(gaps, good, values[good], left=0, right=0)
    after = np.searchsorted(good, gaps).clip(1, len(good) - 1)
    inside = (good[0] < gaps) & (gaps < good[-1])
    short = gaps[inside & (good[after] - good[after - 1] <= _CUBIC_GAP + 1)]
    result[short] = scipy.interpolate.CubicSpline(good, values[good])(short)
    return result


class CausalBridge:
    """Fills gaps in samples as they come. It cannot wait for what follows a gap, so it draws straight lines.

    Attributes:
        count: The rows given out so far.
        lost: How many of them lacked a value.
    """

    def __init__(self, columns: int) -> None:
        self.count = 0
        self.lost = 0
        self._last = np.zeros(columns)

    def push(self, index: NDArray[np.int_], values: Array, good: NDArray[np.bool_]) -> Array:
        """A row for every sample up to the last of ``index``, from ``values`` (samples, columns) where ``good``."""
        wanted = np.arange(self.count, int(index[-1]) + 1)
        if len(wanted) > len(index) or not good.all():
            self.lost += len(wanted) - int(good.all(axis=1).sum())
            columns = [
                np.interp(wanted, np.r_[self.count - 1, index[known]], np.r_[last, column[known]])
                for known, column, last in zip(good.T, values.T, self._last, strict=True)
            ]
            values = np.column_stack(columns)
        self.count += len(wanted)
        self._last = values[-1]
        return values


def usual_step_s(times_s: Array) -> float:
    """The mean step, gaps aside."""
    steps = np.diff(times_s)
    return float(steps[steps <= _GAP_STEPS * np.median(steps)].mean())


def resample(times_s: Array, values: Array, grid_s: Array) -> tuple[Array, NDArray[np.bool_]]:
    """A sensor's uneven samples at the times of a grid, and which of those times fall in a gap. NaN is a gap."""
    step_s = usual_step_s(times_s)
    kept = np.isfinite(values)
    times_s = times_s[kept]
    values = values[kept]
    after = np.clip(np.searchsorted(times_s, grid_s), 1, len(times_s) - 1)
    to_before = np.abs(grid_s - times_s[after - 1])
    to_after = np.abs(times_s[after] - grid_s)
    steps = (to_before + to_after) / step_s
    nearest = np.minimum(to_before, to_after) / step_s
    lost = (steps > _GAP_STEPS) & (nearest > _NEAR_STEPS)
    result = np.interp(grid_s, times_s, values)
    exact = nearest < _SAME_STEPS
    result[exact] = values[np.where(to_before < to_after, after - 1, after)[exact]]
    smooth = ~exact & (steps <= _SPLINE_GAP_STEPS)
    apart = np.r_[True, np.diff(times_s) > _APART_STEPS * step_s]
    if smooth.any() and apart.sum() > _QUINTIC:
        # Halfway between samples at a third of the rate, straight lines lose 50 % and this spline loses 3 %.
        spline = scipy.interpolate.make_interp_spline(times_s[apart], values[apart], k=_QUINTIC)
        result[smooth] = spline(np.clip(grid_s[smooth], times_s[0], times_s[apart][-1]))
    return result, lost


def without_jitter(stamps_s: Array, values: Array, grid_s: Array) -> Array:
    """Rows of (samples, columns) that have no gaps but were taken at ``stamps_s``, at the times of a grid."""
    spline = scipy.interpolate.CubicSpline(stamps_s, values)
    return np.asarray(spline(grid_s.clip(stamps_s[0], stamps_s[-1])))


def along_lines(times: Array, values: Array, step: float) -> Array:
    """A record of corner points, as digitised film gives, at even steps from its first time."""
    count = int((times[-1] - times[0]) / step + 1e-6) + 1
    return np.asarray(np.interp(times[0] + step * np.arange(count), times, values))

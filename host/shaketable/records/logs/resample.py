"""Samples at uneven times, with gaps, moved on to an even grid."""

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array

_GAP_STEPS = 1.75  # a longer step than this has a sample missing from it
_SPLINE_GAP_STEPS = 3.5  # over a longer gap a spline would swing


def usual_step_s(times_s: Array) -> float:
    """The mean step, gaps aside."""
    steps = np.diff(times_s)
    return float(steps[steps <= _GAP_STEPS * np.median(steps)].mean())


def resample(times_s: Array, values: Array, grid_s: Array) -> tuple[Array, NDArray[np.bool_]]:
    """The values at the grid's times, and which of them fall in a gap."""
    step_s = usual_step_s(times_s)
    kept = np.isfinite(values)
    times_s, values = times_s[kept], values[kept]
    after = np.clip(np.searchsorted(times_s, grid_s), 1, len(times_s) - 1)
    to_before, to_after = np.abs(grid_s - times_s[after - 1]), np.abs(times_s[after] - grid_s)
    steps = (to_before + to_after) / step_s
    nearest = np.minimum(to_before, to_after) / step_s
    lost = (steps > _GAP_STEPS) & (nearest > 0.45)
    result = np.interp(grid_s, times_s, values)
    exact = nearest < 1e-4
    result[exact] = values[np.where(to_before < to_after, after - 1, after)[exact]]
    smooth = ~exact & (steps <= _SPLINE_GAP_STEPS)
    # Two samples at nearly one time would turn their noise into a steep slope.
    apart = np.r_[True, np.diff(times_s) > 0.3 * step_s]
    if smooth.any() and apart.sum() > 5:
        from scipy.interpolate import make_interp_spline

        # Halfway between samples at a third of the rate, straight lines lose 50 % and this spline loses 3 %.
        spline = make_interp_spline(times_s[apart], values[apart], k=5)
        result[smooth] = spline(np.clip(grid_s[smooth], times_s[0], times_s[apart][-1]))
    return result, lost

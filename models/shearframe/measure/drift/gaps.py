"""Fills lost samples with their likeliest values, given those around them.

A straight line across a gap is wrong in every level at once, which a fit would take for a gain. One covariance serves
all levels, so what they have in common still cancels.
"""

import math

import numpy as np
from scipy import fft

from shearframe.arguments import Array, Mask
from shearframe.measure import TINY
from shearframe.measure.gaps import true_runs

_REACH_S = 0.5
_NEIGHBOURS = 24  # each side: the nearest samples, and then ever fewer out to the reach
_PASSES = 2  # the first one's covariance still holds the caller's bridges
_RIDGE = 1e-6


def long_gaps(missing: Mask, rate_hz: float) -> Mask:
    """The samples of the gaps that are too long to fill, so that any peak may have come in them."""
    long = np.zeros_like(missing)
    for first, stop in true_runs(missing):
        long[first:stop] = stop - first >= _REACH_S * rate_hz
    return long


def refilled(signals: Array, missing: Mask, rate_hz: float) -> Array:
    """(levels, samples), with these samples filled anew. No gap may be a long one."""
    count = signals.shape[1]
    reach = max(math.ceil(_REACH_S * rate_hz), _NEIGHBOURS)
    steps = np.unique(
        np.append(np.geomspace(1, reach, _NEIGHBOURS).round().astype(int), np.arange(1, _NEIGHBOURS // 2))
    )
    bias = signals.mean(axis=1, keepdims=True)
    signals = signals - bias
    size = fft.next_fast_len(2 * count, real=True)
    for _ in range(_PASSES):
        covariance = fft.irfft(np.sum(np.abs(fft.rfft(signals, size)) ** 2, axis=0), size)
        covariance[0] = covariance[0] * (1 + _RIDGE) + TINY
        for first, stop in true_runs(missing):
            near = np.concatenate([first - steps, stop - 1 + steps])
            near = near[(near >= 0) & (near < count)]
            near = near[~missing[near]]
            among = covariance[np.abs(near[:, None] - near)]
            across = covariance[np.abs(near[:, None] - np.arange(first, stop))]
            signals[:, first:stop] = signals[:, near] @ np.linalg.solve(among, across)
    return np.asarray(signals + bias)

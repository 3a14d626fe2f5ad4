"""Carries a record on past its ends, so that a filter meets no edge.

A building still rings when its record ends. Cutting the ringing off would look like a jump in velocity, and leave a
false drift as large as the true one. One linear predictor serves all levels, so what they have in common still
cancels in their differences.
"""

import numpy as np

from shearframe.arguments import Array
from shearframe.measure import TINY

_ORDER = 32
_TAPS_PER_S = 47.0  # spaced taps span a slow sine at any rate, and predict a quick one as well
_FITTED_SPANS = 6  # the predictor is fitted to this many times the stretch that its taps span
_ASSUMED_NOISE = 1e-7  # of the power; a smoothed record has none, and its predictor would magnify any roughness


def extended(signals: Array, margin: int, rate_hz: float) -> Array:
    """(columns, samples) with ``margin`` predicted samples before and after, which fade out."""
    stride = max(1, min(round(rate_hz / _TAPS_PER_S), signals.shape[1] // (3 * _ORDER)))
    before = _continued(signals[:, ::-1], margin, stride)[:, ::-1]
    return np.hstack([before, signals, _continued(signals, margin, stride)])


def _continued(signals: Array, count: int, stride: int) -> Array:
    columns, samples = signals.shape
    order = min(_ORDER, samples // (3 * stride))
    if order == 0:
        return np.zeros((columns, count))
    rows = min(_FITTED_SPANS * order, samples // stride)
    recent = signals[:, -rows * stride :].reshape(columns, rows, stride).transpose(1, 0, 2).reshape(rows, -1)
    taps = -_burg(recent, order)[:0:-1]
    steps = -(-count // stride)
    values = np.vstack([recent[-order:], np.empty((steps, columns * stride))])
    for step in range(steps):
        values[order + step] = taps @ values[step : step + order]
    ahead = values[order:].reshape(steps, columns, stride).transpose(1, 0, 2).reshape(columns, -1)
    return np.asarray(ahead[:, :count] * np.cos(np.linspace(0, np.pi / 2, count)) ** 2)


def _burg(series: Array, order: int) -> Array:
    """The prediction-error filter of Burg's method for (steps, series). It is stable, and its first weight is 1."""
    forward, backward = series[1:], series[:-1]
    weights = np.zeros(order + 1)
    weights[0] = 1
    noise = _ASSUMED_NOISE * np.vdot(series, series) + TINY
    for stage in range(order):
        ahead = weights[: stage + 2]
        behind = ahead[::-1].copy()
        cross = np.vdot(forward, backward) + noise * (ahead @ behind)
        energy = np.vdot(forward, forward) + np.vdot(backward, backward) + 2 * noise * (ahead @ ahead)
        reflection = -2 * cross / energy
        forward, backward = (forward + reflection * backward)[1:], (backward + reflection * forward)[:-1]
        ahead += reflection * behind
    return weights

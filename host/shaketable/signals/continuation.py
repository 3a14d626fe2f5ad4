"""Carries a record on past its ends, so that a filter meets no edge.

A building still rings when its record ends. Cutting the ringing off would look like a jump in velocity, and leave a
false drift as large as the true one.
"""

import numpy as np

from shaketable.core.arrays import Array

_HIGHEST_ORDER = 100


def extended(signal: Array, margin: int) -> Array:
    """``signal`` with ``margin`` predicted samples before it and after it, which fade out."""
    before = _continued(signal[::-1], margin)[::-1]
    return np.concatenate([before, signal, _continued(signal, margin)])


def _continued(signal: Array, count: int) -> Array:
    recent = signal[-count:]
    weights = _burg(recent, min(count // 8, len(recent) // 3, _HIGHEST_ORDER))
    order = len(weights) - 1
    taps = -weights[:0:-1]
    values = np.concatenate([signal[len(signal) - order :], np.zeros(count)])
    for i in range(count):
        values[order + i] = taps @ values[i : i + order]
    return np.asarray(values[order:] * np.cos(np.linspace(0, np.pi / 2, count)) ** 2)


def _burg(signal: Array, order: int) -> Array:
    """The prediction-error filter of Burg's method. Its first weight is 1."""
    forward = signal[1:]
    backward = signal[:-1]
    weights = np.ones(1)
    floor = 1e-12 * (signal @ signal) + 1e-300
    for _ in range(order):
        reflection = -2 * (forward @ backward) / (forward @ forward + backward @ backward + floor)
        next_forward = forward + reflection * backward
        backward = (backward + reflection * forward)[:-1]
        forward = next_forward[1:]
        weights = np.append(weights, 0)
        weights = weights + reflection * weights[::-1]
    return weights

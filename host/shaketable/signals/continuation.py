"""Carries a record on past its ends, so that a filter meets no edge.

A building still rings when its record ends. Cutting the ringing off would look like a jump in velocity, and leave a
false drift as large as the true one.
"""

import numpy as np

from shaketable.core.arrays import Array

_HIGHEST_ORDER = 100
# White noise that the fit assumes, as a fraction of the signal's power. A smoothed record has none, and a predictor
# fitted to it magnifies the least roughness at its end a millionfold. Each level is tried until one gives no growth.
_ASSUMED_NOISE = (1e-6, 1e-3, 1e-1)
_MOST_GROWTH = 1.5


def extended(signal: Array, margin: int) -> Array:
    """``signal`` with ``margin`` predicted samples before it and after it, which fade out."""
    before = _continued(signal[::-1], margin)[::-1]
    return np.concatenate([before, signal, _continued(signal, margin)])


def _continued(signal: Array, count: int) -> Array:
    """The next ``count`` samples by linear prediction. They never much outgrow the record's last ones."""
    recent = signal[-count:]
    order = min(count // 8, len(recent) // 3, _HIGHEST_ORDER)
    largest = _MOST_GROWTH * np.abs(recent[-max(count // 4, 1) :]).max()
    for noise in _ASSUMED_NOISE:
        taps = -_burg(recent, order, noise)[:0:-1]
        values = np.concatenate([signal[len(signal) - order :], np.zeros(count)])
        for i in range(count):
            values[order + i] = taps.dot(values[i : i + order])
        faded = values[order:] * np.cos(np.linspace(0, np.pi / 2, count)) ** 2
        if np.abs(faded).max(initial=0) <= largest:
            return np.asarray(faded)
    return np.zeros(count)


def _burg(signal: Array, order: int, noise: float) -> Array:
    """The prediction-error filter of Burg's method, as if white ``noise`` were added. Its first weight is 1."""
    forward = signal[1:]
    backward = signal[:-1]
    weights = np.zeros(order + 1)
    weights[0] = 1
    noise_energy = noise * signal.dot(signal) + 1e-300
    for stage in range(order):
        ahead = weights[: stage + 2]
        behind = ahead[::-1].copy()
        cross = forward.dot(backward) + noise_energy * ahead.dot(behind)
        energy = forward.dot(forward) + backward.dot(backward) + 2 * noise_energy * ahead.dot(ahead)
        reflection = -2 * cross / energy
        next_forward = forward + reflection * backward
        backward = (backward + reflection * forward)[:-1]
        forward = next_forward[1:]
        ahead += reflection * behind
    return weights

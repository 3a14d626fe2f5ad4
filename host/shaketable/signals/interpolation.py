"""Band-limited values between samples. Straight lines would lose 1.5 % at 14 Hz."""

import math

import numpy as np
from numpy.typing import ArrayLike

from shaketable.core.arrays import Array

LIVE_WIDTH = 4  # samples each side: 20 ms of look-ahead, good to a quarter of the rate
FULL_WIDTH = 16  # good to 0.4 of the rate


class Interpolator:
    """Row n of the output holds the signal at n + each of ``fractions``. It lags the input by ``reach`` samples."""

    def __init__(self, fractions: ArrayLike, width: int, reach: int | None = None) -> None:
        fractions = np.atleast_1d(np.asarray(fractions, float))
        self.reach = reach or width + math.floor(np.abs(fractions).max())
        distance = np.arange(-self.reach, self.reach + 1)[:, None] - fractions
        inside = np.clip(1 - (distance / width) ** 2, 0, None)
        beta = 6.0 if width < FULL_WIDTH else 9.0
        taps = np.sinc(distance) * np.i0(beta * np.sqrt(inside)) * (inside > 0)  # a Kaiser window
        self._taps = taps / taps.sum(axis=0)
        self._past = np.zeros(self.reach)

    def push(self, values: Array) -> Array:
        """The rows, (samples, fractions), that these next samples complete."""
        signal = np.concatenate([self._past, values])
        self._past = signal[-2 * self.reach :]
        if len(signal) < len(self._taps):
            return np.empty((0, self._taps.shape[1]))
        # As sliding_window_view, whose checks cost more than the product does for a live block.
        shape = (len(signal) - len(self._taps) + 1, len(self._taps))
        windows: Array = np.ndarray(shape, signal.dtype, signal, strides=(signal.itemsize, signal.itemsize))
        return np.asarray(windows @ self._taps)


def between_samples(values: Array, fractions: ArrayLike) -> Array:
    """The whole of a signal at each of ``fractions`` of a sample later: (samples, fractions)."""
    interpolator = Interpolator(fractions, FULL_WIDTH)
    if len(values) == 0:
        return interpolator.push(values)
    padded = np.pad(values, interpolator.reach, "reflect", reflect_type="odd")
    return interpolator.push(padded)[interpolator.reach :]


def upsampled(values: Array, factor: int) -> Array:
    """A signal, (samples,) or (samples, columns), at ``factor`` times its rate."""
    if values.ndim == 2:
        return np.column_stack([upsampled(column, factor) for column in values.T])
    return between_samples(values, np.arange(factor) / factor).ravel()

"""How two records of one and the same motion stand to each other: when each began, its clock's rate, and its sign.

`measure.lag` is for two levels, which move differently. Here the traces are alike, so they are simply laid over each
other, which a single decaying swing also allows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy  # its subpackages load on first use

from shearframe.arguments import Array
from shearframe.measure import TINY
from shearframe.measure.peaks import summit

_CLOCK_ERROR = 0.012  # a board with a ceramic resonator is up to about 0.5 % off
_CLOCK_STEPS = (1e-3, 2e-4, 4e-5)  # of the ratio: the first search's step, and how far each finer one reaches


@dataclass(frozen=True)
class Alignment:
    """The second record's time t is the first's ``start_s + clock_ratio * t``.

    Attributes:
        sign: −1 if they face opposite ways.
        likeness: Their correlation, with 1 for traces of the same shape.
        rival: The same for the next best start, which is about half a swing away or more.
    """

    start_s: float
    clock_ratio: float
    sign: int
    likeness: float
    rival: float

    def onto(self, time_s: Array, own_time_s: Array, values: Array) -> Array:
        """A trace of the second record at times of the first; NaN where it was not recording."""
        spline = scipy.interpolate.CubicSpline(self.start_s + self.clock_ratio * own_time_s, values, extrapolate=False)
        return np.asarray(self.sign * spline(time_s))


def align(first: Array, first_hz: float, second: Array, second_hz: float) -> Alignment:
    """From one trace of each, with no slow part. The first's rate must show its swings well."""
    own_time_s = np.arange(len(second)) / second_hz
    spline = scipy.interpolate.CubicSpline(own_time_s, second)

    def at_ratio(ratio: float) -> Alignment:
        stretched = spline(np.arange(0, own_time_s[-1], 1 / (ratio * first_hz)))
        products = np.pad(scipy.signal.correlate(first, stretched), 1)
        sizes = np.abs(products)
        best, *others = sorted(scipy.signal.find_peaks(sizes)[0], key=lambda place: -sizes[place])[:2] or [1]
        place, height = summit(sizes, best)
        shift = best - len(stretched)
        shared = first[max(shift, 0) : shift + len(stretched)], stretched[max(-shift, 0) : len(first) - shift]
        whole = np.linalg.norm(shared[0]) * np.linalg.norm(shared[1]) + TINY
        return Alignment(
            start_s=float(place - len(stretched)) / first_hz,
            clock_ratio=ratio,
            sign=1 if products[best] > 0 else -1,
            likeness=float(height / whole),
            rival=float(summit(sizes, others[0])[1] / whole) if others else 0.0,
        )

    return at_ratio(best_clock_ratio(lambda ratio: at_ratio(ratio).likeness, _CLOCK_ERROR))


def best_clock_ratio(score: Callable[[float], float], error: float) -> float:
    """The ratio of two clocks, within about ``error`` of 1, that scores highest.

    It searches ever finer grids, since the score jumps as the best delay moves from sample to sample.
    """
    best = max(1 + np.linspace(-error, error, 2 * round(error / _CLOCK_STEPS[0]) + 1), key=score)
    for reach in _CLOCK_STEPS:
        best = max(best + np.linspace(-reach, reach, 9), key=score)
    return float(best)

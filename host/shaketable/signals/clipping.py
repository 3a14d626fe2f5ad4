"""Finding the samples at which a sensor had reached the end of its range."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2

Mask = NDArray[np.bool_]

_NARROWEST_RANGE_M_S2 = 1.5 * G_M_S2  # no accelerometer saturates lower, gain and offset allowed for
_PINNED_SAMPLES = 3
_RIVALS = 5  # the readings next below an extreme, which show how often one recurs by itself
_CREST_STEPS = 10  # if n samples of a smooth crest round to one reading, the next n are within 4 steps; noise adds some
_COARSEST_STEP = 0.01  # of the extreme; a wave with few different readings does not show its resolution
_FLAT_SAMPLES = 8  # so many neighbours at the very same extreme do not come by chance
_FLAT_BEYOND_M_S2 = 9.0  # a range of 2 g on an axis that also carries gravity


class KnownRanges:
    """The lowest and highest reading of each sensor, or None for one whose range is not known."""

    def __init__(self, ranges: Sequence[tuple[float, float] | None]) -> None:
        self._low, self._high = np.array([ends or (-np.inf, np.inf) for ends in ranges]).T

    def clipped(self, readings: NDArray[Any]) -> Mask:
        """Which of (samples, sensors) are at an end of their range."""
        return np.asarray((readings <= self._low) | (readings >= self._high))


def pinned_samples(values_m_s2: NDArray[np.floating[Any]]) -> Mask:
    """For a sensor of unknown range: the samples that pile up at its highest or its lowest reading."""
    return _piled_at_top(values_m_s2) | _piled_at_top(-values_m_s2)


def _piled_at_top(values_m_s2: NDArray[np.floating[Any]]) -> Mask:
    top = values_m_s2.max(initial=0)
    at_top = np.isclose(values_m_s2, top, rtol=1e-5)
    count = at_top.sum()
    if top <= _NARROWEST_RANGE_M_S2 or at_top.all():
        return np.zeros(len(at_top), bool)
    # A sketch that prints faster than its sensor reads holds each reading for several samples.
    held = np.median(np.diff(np.flatnonzero(np.diff(values_m_s2, prepend=np.inf, append=np.inf))))
    lower = np.sort(values_m_s2[~at_top])[::-1]
    readings, repeats = np.unique(lower, return_counts=True)
    stands_out = count >= max(_PINNED_SAMPLES * held, 2 * repeats[-_RIVALS:].max())
    step = np.diff(readings).min(initial=_COARSEST_STEP * top)
    cut_off = top - lower[:count][-1] > _CREST_STEPS * step
    return np.asarray(at_top & stands_out & cut_off)


def flat_top_m_s2(values_m_s2: Array) -> float | None:
    """For a log that may include gravity: an extreme at which it stays flat from sample to sample, if any."""
    for extreme in (values_m_s2.min(), values_m_s2.max()):
        at_extreme = values_m_s2 == extreme
        flat = (at_extreme[1:] & at_extreme[:-1]).sum() >= _FLAT_SAMPLES
        if flat and abs(extreme - np.median(values_m_s2)) > _FLAT_BEYOND_M_S2:
            return float(extreme)
    return None


def visible_fraction(clipped: Mask) -> float:
    """How much of its true peak a sine shows, when these of its samples are clipped."""
    return float(np.cos(np.pi / 2 * clipped.mean()))

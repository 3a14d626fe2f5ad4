"""Finding the samples at which a sensor had reached the end of its range."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2

Mask = NDArray[np.bool_]

_NARROWEST_RANGE_M_S2 = 1.5 * G_M_S2  # no accelerometer saturates lower, gain and offset allowed for
_PINNED_SAMPLES = 6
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
    """For a sensor of unknown range: the samples at a strong extreme that recurs exactly."""
    pinned = np.zeros(len(values_m_s2), bool)
    for extreme in (values_m_s2.min(initial=0), values_m_s2.max(initial=0)):
        at_extreme = np.isclose(values_m_s2, extreme, rtol=1e-5)
        if abs(extreme) > _NARROWEST_RANGE_M_S2 and at_extreme.sum() >= _PINNED_SAMPLES:
            pinned |= at_extreme
    return pinned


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

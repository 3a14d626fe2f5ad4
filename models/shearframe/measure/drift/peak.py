"""A peak, and the range that its errors leave for the truth."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np

from shearframe.arguments import Array
from shearframe.measure import TINY

RESOLVED_WITHIN = 0.10
RANGE_SIGMAS = 2.0  # the half-width of each error in a range: 95 %

_CANDIDATES = 24  # of the largest samples, near one of which the crest lies
_REACH = 16  # samples each side that interpolate to within 1 % up to 0.4 of the rate
_OFFSETS = np.linspace(-0.5, 0.5, 9)[:, None] - np.arange(-_REACH, _REACH + 1)
_KERNEL = np.sinc(_OFFSETS) * np.cos(np.pi * _OFFSETS / (2 * _REACH + 2)) ** 2


class Cause(StrEnum):
    """Why a peak is known no better."""

    NOISE = "noise"
    ALIASING = "aliasing"  # rattle, or a mode, above half the rate
    GAPS = "gaps"
    CLIPPING = "clipping"
    GAINS = "gains"  # under slow or steady shaking, a mismatch of two sensors looks like drift
    FILTER = "filter"
    CLOCKS = "clocks"
    PUSH = "push"  # no accelerometer feels a steady hand, and none reads a very brief one
    YIELDING = "yielding"  # or sliding
    TILT = "tilt"
    FALL = "fall"
    NO_TABLE = "no table sensor"
    CAMERA = "camera"  # its readout, its own motion, and the corners that give the scale
    UNSEEN = "unseen"  # a film lost sight of the tower, or cannot follow it


class Allowance(NamedTuple):
    """How far one error may put the truth below and above a peak. ``above_m`` is infinite if nothing bounds it."""

    cause: Cause
    below_m: float
    above_m: float


@dataclass(frozen=True)
class Peak:
    """The largest displacement either way.

    Attributes:
        value_m: The trace's peak, between samples too.
        low_m: The least that the true peak can be.
        high_m: The most, or None if that is not known.
        cause: What adds most to the range.
        allowances: The errors that make up the range.
    """

    value_m: float
    low_m: float
    high_m: float | None
    cause: Cause
    allowances: tuple[Allowance, ...]

    @classmethod
    def of(cls, value_m: float, allowances: Iterable[Allowance]) -> Self:
        """Independent errors add in squares."""
        parts = tuple(allowances)
        value_m = float(value_m)
        low_m = max(value_m - math.hypot(*(part.below_m for part in parts)), 0.0)
        high_m = value_m + math.hypot(*(part.above_m for part in parts))
        # Of causes that each leave the range open, the one that was found last explains the others.
        cause = max((part.cause for part in reversed(parts)), key=lambda cause: _width_m(parts, [cause]))
        return cls(value_m, low_m, high_m if math.isfinite(high_m) else None, cause, parts)

    @property
    def resolved(self) -> bool:
        """Whether the value is within 10 % of every peak in the range."""
        if self.high_m is None or self.low_m == 0:
            return False
        return (1 - RESOLVED_WITHIN) * self.high_m <= self.value_m <= (1 + RESOLVED_WITHIN) * self.low_m

    @property
    def range_m(self) -> tuple[float, float | None]:
        """Where the true peak lies."""
        return self.low_m, self.high_m

    def error_m(self, *causes: Cause) -> float:
        """How far these causes alone may put the truth from the value."""
        return _width_m(self.allowances, causes)

    def allowing(self, allowance: Allowance) -> "Peak":
        """With one more error."""
        return self.of(self.value_m, (*self.allowances, allowance))

    def shown_as(self, value_m: float) -> "Peak":
        """The same range, beside the peak of a trace behind the user's own filter."""
        lost_m = self.value_m - value_m
        lost = Allowance(Cause.FILTER, max(-lost_m, 0.0), max(lost_m, 0.0))
        both = Peak.of(value_m, (*self.allowances, lost))
        return Peak(value_m, self.low_m, self.high_m, both.cause, both.allowances)


def _width_m(allowances: Iterable[Allowance], causes: Collection[Cause]) -> float:
    return math.hypot(*(max(part.below_m, part.above_m) for part in allowances if part.cause in causes))


def spans_and_places(places: Array) -> Array:
    """From a row for each level against the table: a row for each span, and then those."""
    return np.vstack([np.diff(places, axis=0, prepend=0.0), places])


def crest(trace: Array) -> float:
    """The largest size of a band-limited trace. Its samples alone can miss a crest at 0.4 of the rate by 70 %."""
    size = np.abs(trace)
    inner = size[_REACH:-_REACH]
    if len(inner) <= _CANDIDATES:
        return float(size.max(initial=0))
    largest = np.argpartition(inner, -_CANDIDATES)[-_CANDIDATES:]
    around = trace[largest[:, None] + np.arange(2 * _REACH + 1)]
    return float(max(size.max(), np.abs(around @ _KERNEL.T).max()))


def spread(cause: Cause, trace: Array, error: Array | float) -> Allowance:
    """What an error of either sign, of this size at each sample, can do to a trace's peak."""
    size = np.abs(trace)
    rivals = size + 2 * error >= size.max()
    crests = max(int(np.count_nonzero(rivals[1:] & ~rivals[:-1])), 1)
    # Of many crests that are about equal, the largest is the one that the error raised most.
    luck = np.sqrt(1 + 2 * np.log(crests) / RANGE_SIGMAS**2)
    return Allowance(cause, float(size.max() - (size - luck * error).max()), float((size + error).max() - size.max()))


def shift(cause: Cause, trace: Array, change: Array) -> Allowance:
    """What a known change would do to a trace's peak, made in whole or in part."""
    least = np.clip(-(trace @ change) / (change @ change + TINY), 0, 1)
    peaks = [np.abs(trace + part * change).max() for part in (0.0, least, 1.0)]
    return Allowance(cause, float(peaks[0] - min(peaks)), float(max(peaks) - peaks[0]))

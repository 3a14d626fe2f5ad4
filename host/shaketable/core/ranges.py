"""A quantity that is known only to lie between two ends, and the one way in which that is written."""

import math
from dataclasses import dataclass

NOT_KNOWN = "not known"


@dataclass(frozen=True)
class Range:
    """Where the truth lies. An end that is not known is infinite."""

    low: float
    high: float = math.inf

    def __str__(self) -> str:
        return self.words()

    def words(self, unit: str = "") -> str:
        """Such as "3.1 to 5.0 mm", "at least 4.9 mm" or "at most 0.4 mm".

        The larger end has about two figures. Both are rounded outwards, so that the words hold all of the range.
        """
        size = max((abs(end) for end in (self.low, self.high) if math.isfinite(end)), default=0.0)
        decimals = 0 if size >= 10 else 1 if size >= 1 else 2
        low = _rounded_down(self.low, decimals)
        high = -_rounded_down(-self.high, decimals)
        no_low = low in (0, -math.inf)
        if no_low and high == math.inf:
            return NOT_KNOWN
        if high == math.inf:
            digits = f"at least {low:z.{decimals}f}"
        elif no_low:
            digits = f"at most {high:z.{decimals}f}"
        else:
            digits = f"{low:z.{decimals}f} to {high:z.{decimals}f}"
        return f"{digits} {unit}".strip()

    def times(self, factor: float) -> "Range":
        """In another unit. The factor is positive."""
        return Range(factor * self.low, factor * self.high)

    def as_data(self) -> list[float | None]:
        """For JSON, where an end that is not known is None."""
        return [end if math.isfinite(end) else None for end in (self.low, self.high)]

    @classmethod
    def from_data(cls, low: float | None, high: float | None) -> "Range":
        """The reverse of `as_data`."""
        return cls(-math.inf if low is None else low, math.inf if high is None else high)


def _rounded_down(value: float, decimals: int) -> float:
    if math.isinf(value):
        return value
    scale = 10.0**decimals
    return math.floor(round(value * scale, 9)) / scale  # or 0.29 would become 0.28

"""The result of one check."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class SolverCheck:
    """A computed error, and the limit that it must keep within."""

    name: str
    error: float
    limit: float

    @property
    def passed(self) -> bool:
        return bool(self.error <= self.limit)  # false for NaN


def relative_error(found: ArrayLike, expected: ArrayLike) -> float:
    """The worst of the values, each against its own expected one."""
    return float(np.max(np.abs(np.divide(found, expected) - 1)))


def history_error(found: ArrayLike, expected: ArrayLike) -> float:
    """The largest difference, over the expected peak."""
    return float(np.max(np.abs(np.subtract(found, expected))) / np.max(np.abs(expected)))

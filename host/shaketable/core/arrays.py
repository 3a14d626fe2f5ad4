"""The type of every sampled signal, and its peak."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def peak(values: ArrayLike) -> float:
    """The largest absolute value, or 0 of no values."""
    return float(np.abs(values).max(initial=0))

"""Acceleration from a record of velocity or displacement."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.records.trace import Quantity


def differentiate(values: Array, times_s: Array, quantity: Quantity, by_trapezoids: bool = False) -> Array:
    """The acceleration, which is NaN where the values are."""
    order = 1 if quantity == "velocity" else 2
    if by_trapezoids:
        return _undo_trapezoids(values, times_s[1] - times_s[0], order)
    from scipy.interpolate import CubicSpline

    known = np.isfinite(values)
    return np.where(known, CubicSpline(times_s[known], values[known])(times_s, order), np.nan)


def _undo_trapezoids(values: Array, dt_s: float, order: int) -> Array:
    """Recover the acceleration that the provider integrated.

    Differences of a trapezoidal integral are the acceleration averaged over neighbours, which at 50 Hz has lost a
    third of what there was at 10 Hz. The averaging is undone by least squares. It has erased the Nyquist frequency
    altogether, so a little damping keeps the file's rounding from growing there.
    """
    from scipy.linalg import solveh_banded

    averaged = np.diff(values, order) / dt_s**order
    weights, damping = ([0.5, 0.5], 1e-6) if order == 1 else ([0.25, 0.5, 0.25], 1e-5)
    diagonals = np.correlate(weights, weights, "full")[order:]
    diagonals[0] += damping
    bands = np.repeat(diagonals[:, None], len(averaged), axis=1)
    return np.convolve(solveh_banded(bands, averaged, lower=True), weights)

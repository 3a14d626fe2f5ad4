"""Acceleration from a record of velocity or displacement."""

import numpy as np

from shaketable.core.arrays import Array


def differentiate(values: Array, dt_s: float, order: int, by_trapezoids: bool) -> Array:
    """The first or second derivative."""
    if by_trapezoids:
        return _undo_trapezoids(values, dt_s, order)
    from scipy.interpolate import CubicSpline

    times_s = dt_s * np.arange(len(values))
    return np.asarray(CubicSpline(times_s, values)(times_s, order))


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

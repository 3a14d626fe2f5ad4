"""Least squares over the frame's unknowns, with each segment's transient solved for directly."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

import numpy as np
from scipy.optimize import least_squares

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.identify import progress
from shearframe.identify.bins import FftBins
from shearframe.identify.priors import Prior
from shearframe.identify.projection import STEP, Projection, Unknowns
from shearframe.identify.weights import ErrorsInVariables, Weighting

Values = TypeVar("Values", bound=Unknowns)


@dataclass(frozen=True, eq=False)
class Solution(Generic[Values]):
    """A place in a search. Its slopes are most of a fit's work, so they wait until they are asked for.

    The search is given the errors on axes of their own: the first lies along them, and one more for each
    unknown holds the rest of their slopes. It takes the same steps as with a row for each error.

    Attributes:
        candidate: The values.
        segments: The candidate against each.
        prior: What is believed of them.
        penalty: Further errors, of the values alone.
    """

    candidate: Values
    segments: list[Projection]
    prior: Prior
    penalty: Callable[[Values], Array]

    @property
    def free(self) -> Mask:
        """Which entries of the vector are fitted. The information and the gradient run over these."""
        return self.prior.spread > 0

    @cached_property
    def residuals(self) -> Array:
        length = np.linalg.norm([np.linalg.norm(segment.errors) for segment in self.segments]) + 1e-150
        uncertainties = (self.candidate.vector - self.prior.centre)[self.free] / self.prior.spread[self.free]
        return np.concatenate([[length], np.zeros(len(uncertainties)), self.penalty(self.candidate), uncertainties])

    @cached_property
    def jacobian(self) -> Array:
        progress.step()
        nudged = nudges(self.candidate, self.free)
        linearised = (segment.linearised(nudged) for segment in self.segments)
        products = np.sum([each.projected(each.whole()[None])[0] for each in linearised], axis=0)
        along = -products[-1, :-1] / self.residuals[0]
        across = _square_root(products[:-1, :-1] - np.outer(along, along))
        penalties = (np.array([self.penalty(trial) for trial in nudged]) - self.penalty(self.candidate)).T / STEP
        return np.vstack([along, across, penalties, np.diag(1 / self.prior.spread[self.free])])

    @property
    def cost(self) -> float:
        """The sum of squares, the prior's included."""
        return float(self.residuals @ self.residuals)

    @cached_property
    def information(self) -> Array:
        """Half the curvature of the cost."""
        return np.asarray(self.jacobian.T @ self.jacobian)

    @property
    def gradient(self) -> Array:
        """Half its slope."""
        return np.asarray(self.jacobian.T @ self.residuals)

    @cached_property
    def covariance(self) -> Array:
        """Of the whole vector, if the weighting has made the errors of unit size."""
        covariance = np.zeros((len(self.free), len(self.free)))
        covariance[np.ix_(self.free, self.free)] = np.linalg.inv(self.information)
        return covariance


class _Ended(Exception):
    """The search is over. Left to itself, it would take the slopes once more before it said so."""


def errors_of(
    candidate: Unknowns, parts: Sequence[FftBins], weighting: Weighting = ErrorsInVariables
) -> list[ComplexArray]:
    """The weighted errors of each segment, (bins, channels)."""
    return [Projection(candidate, bins, weighting).errors for bins in parts]


def mean_squared_error(candidate: Unknowns, parts: Sequence[FftBins]) -> float:
    """Of one sensor at one bin, with resonance weighted out."""
    return float(np.mean(np.abs(np.concatenate(errors_of(candidate, parts))) ** 2))


def nudges(candidate: Values, free: Mask) -> list[Values]:
    """The candidate with each free entry of its vector in turn raised by `STEP`."""
    return [candidate.moved(vector) for vector in candidate.vector + STEP * np.eye(len(free))[free]]


def solve(
    start: Values,
    parts: Sequence[FftBins],
    weighting: Weighting,
    prior: Prior,
    *,
    penalty: Callable[[Values], Array] = lambda candidate: np.zeros(0),
    steps: int = 40,
    tolerance: float = 1e-5,
) -> Solution[Values]:
    """Minimise the weighted errors, the penalty and the distance from the prior. One step stays at the start."""
    free = prior.spread > 0
    lower = prior.lower[free]
    upper = prior.upper[free]
    first = np.clip(start.vector[free], lower + 2 * STEP, upper - 2 * STEP)

    # Solving for the step from the start makes the first trust region a unit one, whatever the units of stiffness.
    @lru_cache(maxsize=1)
    def tried(*step: float) -> Solution[Values]:
        vector = start.vector.copy()
        vector[free] = first + step
        candidate = start.moved(vector)
        return Solution(candidate, [Projection(candidate, bins, weighting) for bins in parts], prior, penalty)

    best = tried(*np.zeros(len(first)))

    def jacobian(step: Array) -> Array:
        nonlocal best
        before, best = best, tried(*step)
        if tried.cache_info().misses >= steps or (best is not before and _settled(before, best, tolerance)):
            raise _Ended
        return best.jacobian

    with suppress(_Ended):
        least_squares(
            lambda step: tried(*step).residuals,
            np.zeros(len(first)),
            jacobian,
            bounds=(lower - first, upper - first),
            max_nfev=steps,
            ftol=tolerance,
            xtol=1e-7,
        )
    return best


def _settled(before: Solution[Values], after: Solution[Values], tolerance: float) -> bool:
    """Whether a step gained little, and not for want of what the slopes had promised."""
    step = (after.candidate.vector - before.candidate.vector)[before.free]
    promised = before.cost - np.sum((before.residuals + before.jacobian @ step) ** 2)
    return bool(promised / 4 < before.cost - after.cost < tolerance * before.cost)


def _square_root(products: Array) -> Array:
    """Rows whose columns have these products. They may be singular, which Cholesky's method cannot take."""
    sizes = np.sqrt(np.abs(np.diag(products))) + 1e-150
    squares, directions = np.linalg.eigh(products / np.outer(sizes, sizes))
    return np.asarray(np.sqrt(np.maximum(squares, 0))[:, None] * directions.T * sizes)

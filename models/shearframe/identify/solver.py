"""Least squares over the frame's unknowns, with each segment's transient solved for directly."""

from collections.abc import Callable, Sequence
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
    """Where a fit ended, and its slopes there.

    Attributes:
        candidate: The values.
        free: Which entries of its vector were fitted. The information and the gradient run over these.
        cost: The sum of squares, the prior's included.
        segments: The candidate against each.
        information: Half the curvature of the cost.
        gradient: Half its slope.
    """

    candidate: Values
    free: Mask
    cost: float
    segments: list[Projection]
    information: Array
    gradient: Array

    @cached_property
    def covariance(self) -> Array:
        """Of the whole vector, if the weighting has made the errors of unit size."""
        covariance = np.zeros((len(self.free), len(self.free)))
        covariance[np.ix_(self.free, self.free)] = np.linalg.inv(self.information)
        return covariance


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
    """Minimise the weighted errors, the penalty and the distance from the prior. One step only takes the slopes.

    The search is given the errors on axes of their own: the first lies along them, and one more for each
    unknown holds the rest of their slopes. It takes the same steps as with a row for each error.
    """
    free = prior.spread > 0
    lower = prior.lower[free]
    upper = prior.upper[free]
    first = np.clip(start.vector[free], lower + 2 * STEP, upper - 2 * STEP)
    accepted: list[Projection] = []

    # Solving for the step from the start makes the first trust region a unit one, whatever the units of stiffness.
    @lru_cache(maxsize=1)
    def tried(*step: float) -> tuple[Values, list[Projection]]:
        vector = start.vector.copy()
        vector[free] = first + step
        candidate = start.moved(vector)
        return candidate, [Projection(candidate, bins, weighting) for bins in parts]

    def residuals(step: Array) -> Array:
        candidate, segments = tried(*step)
        uncertainties = (candidate.vector - prior.centre)[free] / prior.spread[free]
        return np.concatenate([[_length(segments)], np.zeros(len(step)), penalty(candidate), uncertainties])

    def jacobian(step: Array) -> Array:
        progress.step()
        candidate, accepted[:] = tried(*step)
        nudged = nudges(candidate, free)
        linearised = (segment.linearised(nudged) for segment in accepted)
        products = np.sum([each.projected(each.whole()[None])[0] for each in linearised], axis=0)
        along = -products[-1, :-1] / _length(accepted)
        across = _square_root(products[:-1, :-1] - np.outer(along, along))
        penalties = (np.array([penalty(trial) for trial in nudged]) - penalty(candidate)).T / STEP
        return np.vstack([along, across, penalties, np.diag(1 / prior.spread[free])])

    found = least_squares(
        residuals,
        np.zeros(len(first)),
        jacobian,
        bounds=(lower - first, upper - first),
        max_nfev=steps,
        ftol=tolerance,
        xtol=1e-7,
    )
    vector = start.vector.copy()
    vector[free] = first + found.x
    return Solution(start.moved(vector), free, 2 * float(found.cost), accepted, found.jac.T @ found.jac, found.grad)


def _length(segments: Sequence[Projection]) -> float:
    return float(np.linalg.norm([np.linalg.norm(segment.errors) for segment in segments])) + 1e-150


def _square_root(products: Array) -> Array:
    """Rows whose columns have these products. They may be singular, which Cholesky's method cannot take."""
    sizes = np.sqrt(np.abs(np.diag(products))) + 1e-150
    squares, directions = np.linalg.eigh(products / np.outer(sizes, sizes))
    return np.asarray(np.sqrt(np.maximum(squares, 0))[:, None] * directions.T * sizes)

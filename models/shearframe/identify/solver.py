"""Least squares over the frame's unknowns, with each segment's transient solved for directly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Protocol, Self, TypeVar

import numpy as np
from scipy.optimize import least_squares

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.identify.bins import FftBins
from shearframe.identify.priors import Prior

# (bins, the candidate's transfer function, errors of shape (bins, sensors, columns)) -> weighted errors
Weighting = Callable[[FftBins, ComplexArray, ComplexArray], ComplexArray]
STEP = 1e-6


class BinResponse(Protocol):
    """What a model does at the bins of one segment. See `FrequencyResponse`."""

    transfer: ComplexArray
    forced: ComplexArray

    def transient_basis(self) -> ComplexArray: ...

    def predicted(self, transient: Array) -> ComplexArray: ...


class Unknowns(Protocol):
    """Values for what a fit looks for."""

    @property
    def vector(self) -> Array: ...

    def moved(self, vector: Array) -> Self: ...

    def response(self, bins: FftBins, near: Any = None) -> BinResponse:
        """``near`` is the response of values that differ by one nudge, from which work may be saved."""


Values = TypeVar("Values", bound=Unknowns)


def errors_in_variables(bins: FftBins, transfer: ComplexArray, errors: ComplexArray) -> ComplexArray:
    """The weighting of greatest likelihood when the table's sensor is as noisy as the floors'.

    The table's noise reaches the errors along H, so their covariance is I + H H*; this is its inverse square root.
    Without it the noise passes for damping. It also widens the valley round each resonance, so a rough start will do.
    """
    root = np.sqrt(1 + (np.abs(transfer) ** 2).sum(axis=1))
    along = transfer.conj()[:, None, :] @ errors
    return np.asarray(errors - (transfer / (root * (1 + root))[:, None])[:, :, None] * along)


@dataclass(frozen=True, eq=False)
class Solution(Generic[Values]):
    """Where a fit ended, and its slopes there.

    Attributes:
        candidate: The values.
        free: Which entries of its vector were fitted. The three arrays of slopes run over these.
        cost: The sum of squares, the prior's included.
        errors: Weighted, one array (bins, channels) a segment.
        jacobian: Of the errors, as real and imaginary parts in turn; then of the penalty and the prior.
        gradient: Half the slope of the cost.
    """

    candidate: Values
    free: Mask
    cost: float
    errors: list[ComplexArray]
    jacobian: Array
    gradient: Array

    @cached_property
    def information(self) -> Array:
        """Half the curvature of the cost."""
        return self.jacobian.T @ self.jacobian

    @cached_property
    def covariance(self) -> Array:
        """Of the whole vector, if the weighting has made the errors of unit size."""
        covariance = np.zeros((len(self.free), len(self.free)))
        covariance[np.ix_(self.free, self.free)] = np.linalg.inv(self.information)
        return covariance


def evaluate(
    candidate: Unknowns, parts: Sequence[FftBins], weighting: Weighting
) -> tuple[list[ComplexArray], list[Array]]:
    """The weighted errors and the best transient of each segment."""
    fitted = [_Projection(candidate, bins, weighting) for bins in parts]
    return [part.errors for part in fitted], [part.transient for part in fitted]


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
    """Minimise the weighted errors, the penalty and the distance from the prior. One step only takes the slopes."""
    free = np.flatnonzero(prior.spread > 0)
    latest: dict[bytes, list[_Projection]] = {}

    def candidate(values: Array) -> Values:
        vector = start.vector.copy()
        vector[free] = values
        return start.moved(vector)

    def project(values: Array) -> list[_Projection]:
        if values.tobytes() not in latest:
            latest.clear()
            trial = candidate(values)
            latest[values.tobytes()] = [_Projection(trial, bins, weighting) for bins in parts]
        return latest[values.tobytes()]

    def residuals(values: Array) -> Array:
        uncertainties = (values - prior.centre[free]) / prior.spread[free]
        return np.concatenate(
            [*(_flat(part.errors) for part in project(values)), penalty(candidate(values)), uncertainties]
        )

    def jacobian(values: Array) -> Array:
        nudged = [candidate(values + nudge) for nudge in STEP * np.eye(len(values))]
        penalties = (np.array([penalty(trial) for trial in nudged]) - penalty(candidate(values))).T / STEP
        return np.vstack(
            [*(part.slopes(nudged) for part in project(values)), penalties, np.diag(1 / prior.spread[free])]
        )

    lower = prior.lower[free]
    upper = prior.upper[free]
    first = np.clip(start.vector[free], lower + 2 * STEP, upper - 2 * STEP)
    # Solving for the step from the start makes the first trust region a unit one, whatever the units of stiffness.
    found = least_squares(
        lambda step: residuals(first + step),
        np.zeros(len(free)),
        lambda step: jacobian(first + step),
        bounds=(lower - first, upper - first),
        max_nfev=steps,
        ftol=tolerance,
        xtol=1e-7,
    )
    final = project(first + found.x)
    return Solution(
        candidate(first + found.x),
        prior.spread > 0,
        2 * float(found.cost),
        [part.errors for part in final],
        found.jac,
        found.grad,
    )


def _flat(errors: ComplexArray) -> Array:
    return np.ascontiguousarray(errors).view(float).ravel()


class _Projection:
    """One segment's errors once the best transient has been taken out (variable projection)."""

    def __init__(self, candidate: Unknowns, bins: FftBins, weighting: Weighting) -> None:
        self._bins = bins
        self._weighting = weighting
        response = self._response = candidate.response(bins)
        unexplained = bins.floors - response.forced
        stacked = np.concatenate([response.transient_basis(), unexplained[:, :, None]], axis=2)
        weighted = weighting(bins, response.transfer, stacked)
        columns = np.stack([weighted.real, weighted.imag], axis=2).reshape(-1, weighted.shape[2])
        self._basis = columns[:, :-1]
        gram = self._basis.T @ self._basis
        sizes = np.outer(*[np.sqrt(np.diag(gram)) + 1e-150] * 2)
        self._inverse = np.linalg.inv(gram / sizes + 1e-11 * np.eye(len(gram))) / sizes
        self.transient: Array = self._inverse @ (self._basis.T @ columns[:, -1])
        self.errors = self._errors(response)

    def _errors(self, response: BinResponse) -> ComplexArray:
        errors = self._bins.floors - response.predicted(self.transient)
        return self._weighting(self._bins, response.transfer, errors[:, :, None])[:, :, 0]

    def slopes(self, nudged: Sequence[Unknowns]) -> Array:
        """Kaufman's Jacobian: differences with the transient held, less what the transient could take up."""
        changes = [_flat(self._errors(trial.response(self._bins, self._response)) - self.errors) for trial in nudged]
        held = np.array(changes).T / STEP
        return np.asarray(held - self._basis @ (self._inverse @ (self._basis.T @ held)))

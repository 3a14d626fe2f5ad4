"""Refine for what people look at: predicted against measured drift, in time.

By Parseval's theorem the squared error of the filtered drift in time is a weighted sum over the FFT's bins, so this
minimises the overlay's own score.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.identify import progress
from shearframe.identify.bins import FftBins
from shearframe.identify.candidate import JOINT_SCALE, Block, Candidate, with_dependants
from shearframe.identify.columns import Columns, products
from shearframe.identify.effects import with_sway_grid
from shearframe.identify.estimate import FRAME, Likelihood
from shearframe.identify.projection import Projection, Unknowns
from shearframe.identify.solver import Solution, solve
from shearframe.identify.start import tuned
from shearframe.identify.validation import held_out_cost
from shearframe.identify.weights import Weights
from shearframe.measure.filters import drift_gain

# Drift is nearly all first mode, and left alone it would trade the higher modes away. So acceleration counts too,
# as this fraction of the drift that it would be at the first mode's frequency.
ACCELERATION_WEIGHT = 0.25
# What else counts as an error in a storey's nrmse:
FREQUENCY_WEIGHT = 2.0  # 0.02 for a higher mode that is 1 % off its likeliest frequency
DAMPING_WEIGHT = 0.05  # for a factor of e in its damping ratio
PRIOR_WEIGHT = 0.015  # for any other unknown that is one standard deviation from its prior
# The most that an effect may leave of the squared error in data that it was not fitted to, for each effect
# that is tried, in turn. One with many unknowns must do more.
WORTH_KEEPING: dict[Block, float] = {"memory": 0.98, "amplitude": 0.7, "uneven joints": 0.98, "joints": 0.95}
LEAST_MEMORY = 0.002
TRIAL_JOINT_RATIO = 40.0


@dataclass(frozen=True, eq=False)
class _DriftWeights:
    bins: FftBins
    gains: Array  # (drifts, bins)

    def weigh(self, errors: ComplexArray, band: slice) -> ComplexArray:
        errors[:, 1:] -= errors[:, :-1]
        errors *= self.gains[:, band]
        return errors

    def products(self, columns: Columns, band: slice) -> Array:
        return products(self.weigh(columns.in_full(), band))

    def table(self, errors: ComplexArray) -> ComplexArray:
        return self.bins.table


class DriftErrors:
    """Turns errors of acceleration into errors of drift, between each sensor and the next, over that drift's size."""

    def __init__(self, parts: Sequence[FftBins], first_mode_hz: float, acceleration_weight: float = 0.0) -> None:
        self._parts = parts
        self._filter = {}
        for bins in parts:
            frequency_hz = bins.frequency_hz[:, None]
            emphasis = np.hypot(1, acceleration_weight * (frequency_hz / first_mode_hz) ** 2)
            self._filter[bins] = -drift_gain(frequency_hz, first_mode_hz / 3) * emphasis
        drifts = (np.diff(bins.floors, axis=1, prepend=bins.table[:, None]) * self._filter[bins] for bins in parts)
        self._sizes = np.sqrt(sum((np.abs(drift) ** 2).sum(axis=0) for drift in drifts) + 1e-300)

    def __call__(self, bins: FftBins, transfer: ComplexArray) -> Weights:
        return _DriftWeights(bins, self._filter[bins].T / self._sizes[:, None])

    def unexplained(self, candidate: Unknowns, noise: float) -> Array:
        """Each drift's nrmse that is left once the sensors' noise is generously allowed for."""
        squares = np.zeros(len(self._sizes))
        for bins in self._parts:
            fitted = Projection(candidate, bins, self)
            squares += (np.abs(fitted.errors) ** 2).sum(axis=0)
            through = np.abs(np.diff(fitted.response.transfer, axis=1, prepend=0)) ** 2
            squares -= 2 * noise * ((2 + through) * (self._filter[bins] / self._sizes) ** 2).sum(axis=0)
        return np.asarray(np.sqrt(np.maximum(squares, 0)))


def refine(likelihood: Likelihood, start: Candidate, effects: Sequence[Block]) -> tuple[Candidate, tuple[Block, ...]]:
    """The frame with the least drift error near ``start``, and those of ``effects`` that it needs.

    The sensors stay as they are in ``start``. Drift alone would misuse their timing, to turn the first mode's phase.
    """
    layout = start.layout
    likeliest_hz = start.frequencies_hz
    errors = DriftErrors(likelihood.parts, likeliest_hz[0], ACCELERATION_WEIGHT)
    kept = [effect for effect in WORTH_KEEPING if effect in effects]
    if "joints" in kept and not start["joints"].any():
        start = start.with_block("joints", JOINT_SCALE / TRIAL_JOINT_RATIO)
    start = start.without("bending").at_frequency(likeliest_hz[0])
    if "amplitude" in kept:
        start = with_sway_grid(start, likelihood)

    spread = likelihood.prior.spread / PRIOR_WEIGHT
    spread[layout.mask("damping")] = np.r_[10.0, np.ones(layout.storeys - 1)] / DAMPING_WEIGHT
    centre = np.where(layout.mask(*FRAME), start.vector, likelihood.prior.centre)
    prior = replace(likelihood.prior, centre=centre, spread=spread)

    def off_frequency(candidate: Candidate) -> Array:
        return np.asarray(FREQUENCY_WEIGHT * np.log(candidate.frequencies_hz / likeliest_hz)[1:])

    def fitted(frame: Candidate, free: Sequence[Block]) -> Solution[Candidate]:
        frame = tuned(frame, np.r_[frame.frequencies_hz[0], likeliest_hz[1:]]).at_frequency(frame.frequencies_hz[0])
        freed = prior.only(layout.mask(*FRAME, *free))
        return solve(frame, likelihood.parts, errors, freed, penalty=off_frequency, steps=25, tolerance=1e-3)

    def blind_errors(solution: Solution[Candidate]) -> Array:
        costs = held_out_cost(solution)
        return np.asarray(costs + np.sum(off_frequency(solution.candidate) ** 2) / len(costs))

    def undamped(solution: Solution[Candidate]) -> bool:
        """A fit that takes all damping out of the first mode has bent its unknowns round an error of the model."""
        return bool(prior.at_bounds(solution.candidate.vector)[0][layout.blocks["damping"].start])

    progress.stage("Refining for drift", 0.75, 0.9)
    best = fitted(start, kept)
    for effect in tuple(kept):
        rest = [other for other in kept if other not in with_dependants(effect)]
        simpler = fitted(best.candidate.without(effect), rest)
        # The median, since a span that alone holds the strongest or the weakest motion cannot be predicted at all
        left = float(np.median(blind_errors(best) / blind_errors(simpler)))
        left = max(left, best.cost / simpler.cost)  # only by luck does it predict better than it fits
        needless = left >= WORTH_KEEPING[effect] or (effect == "memory" and best.candidate[effect] < LEAST_MEMORY)
        if needless or (undamped(best) and not undamped(simpler)):
            best = simpler
            kept = rest
    return best.candidate, tuple(kept)

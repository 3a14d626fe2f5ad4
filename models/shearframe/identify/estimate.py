"""From a rough start to the most likely frame, with its covariance and any alternative that fits as well."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shearframe.arguments import Array, Mask, ModelError
from shearframe.identify.misfit import ErrorModel, error_model, white_noise
from shearframe.identify.model import Candidate, FftBins, Instrumentation, within
from shearframe.identify.solver import Prior, Solution, errors_in_variables, evaluate, solve
from shearframe.identify.spectra import Spectra
from shearframe.identify.start import distinct, isospectral

GAIN_SPREAD = 0.025  # between two sensors that are each within ±3 %
GAIN_LIMIT = 0.07
DELAY_SPREAD_MS = 1.0  # a read takes 0.3 ms, and a sensor's whole filter 5 ms
DELAY_LIMIT_MS = 5.0
DAMPING_LIMITS = (2e-4, 0.5)
COARSE_BINS = 300
ALTERNATIVE_COST = 25.0  # a sum of squares within this of the best cannot be ruled out


@dataclass(frozen=True, eq=False)
class FrameEstimate:
    candidate: Candidate
    parts: list[FftBins]
    errors: ErrorModel
    prior: Prior
    covariance: Array  # of candidate.vector, for noise and misfit
    noise_covariance: Array  # were the model perfect
    alternatives: tuple[Candidate, ...]
    between_runs: Array  # how far candidate.vector is, beyond chance, from what one of the runs gives alone

    @property
    def gain_at_bound(self) -> Mask:
        """The sensors whose gain is held at its limit."""
        return np.asarray(np.abs(np.log(self.candidate.gains)) > 0.98 * GAIN_LIMIT)


def estimate(
    everything: Sequence[FftBins],
    starts: Sequence[Candidate],
    spectra: Spectra,
    described: Array | None,
    *,
    shared_clock: bool,
) -> FrameEstimate:
    layout = starts[0].layout
    dt_s = max(bins.dt_s for bins in everything)
    coarse = _coarse_fits(everything, starts, dt_s, shared_clock)
    best = coarse[0]
    parts = _band(everything, best.frequencies_hz, layout)
    prior = _prior(best, dt_s, shared_clock)
    noise = np.mean(np.abs(np.concatenate(evaluate(best, parts, errors_in_variables)[0])) ** 2)
    solution = solve(best, parts, white_noise(parts, float(noise) + 1e-30), prior)
    for _ in range(2):
        errors = error_model(parts, evaluate(solution.candidate, parts, errors_in_variables)[0], spectra)
        solution = solve(solution.candidate, parts, errors, prior)
    alternatives: list[Solution] = []
    if not layout.complete:
        others = distinct([solution.candidate, *isospectral(solution.candidate), *coarse[1:4]])[1:]
        solution, *alternatives = _equally_good(solution, others, parts, errors, prior, described)
    noise_only = solve(solution.candidate, parts, errors.without_misfit(), prior, steps=1)
    return FrameEstimate(
        solution.candidate,
        parts,
        errors,
        prior,
        _covariance(solution, prior),
        _covariance(noise_only, prior),
        tuple(alternative.candidate for alternative in alternatives),
        _between_runs(solution.candidate, parts, errors, prior),
    )


def _between_runs(candidate: Candidate, parts: Sequence[FftBins], errors: ErrorModel, prior: Prior) -> Array:
    """A building that changes with amplitude, or between runs, is not the same in each run taken alone."""
    gaps = np.zeros(len(candidate.vector))
    if len(parts) > 1 and not errors.fits:
        frame_only = np.arange(len(gaps)) < 2 * candidate.layout.storeys
        held = replace(prior, spread=prior.spread * frame_only)
        for bins in sorted(parts, key=lambda bins: -len(bins.table))[:3]:
            alone = solve(candidate, [bins], errors, held, steps=8)
            chance = np.zeros(len(gaps))
            chance[frame_only] = 2 * np.sqrt(np.diag(_covariance(alone, held)))
            gap = np.abs(alone.candidate.vector - candidate.vector)
            gaps = np.maximum(gaps, np.where(gap > 1.5 * chance, gap, 0))
    return gaps


def _prior(near: Candidate, dt_s: float, shared_clock: bool) -> Prior:
    """Next to nothing about the frame; about the sensors, what their makers promise."""
    storeys = near.layout.storeys
    sensors = len(near.layout.floors)
    delay_ms = DELAY_SPREAD_MS if shared_clock else max(DELAY_SPREAD_MS, 1e3 * dt_s)
    limit_ms = max(DELAY_LIMIT_MS, 2 * delay_ms)
    typical = float(np.median(near.vector[:storeys]))

    def each(*values: float) -> Array:
        return np.repeat(values, [storeys, storeys, sensors, sensors])

    return Prior(
        centre=each(typical, np.log(0.02), 0, 0),
        spread=each(2.0, 1.2, GAIN_SPREAD, delay_ms),
        lower=each(typical - 7, np.log(DAMPING_LIMITS[0]), -GAIN_LIMIT, -limit_ms),
        upper=each(typical + 7, np.log(DAMPING_LIMITS[1]), GAIN_LIMIT, limit_ms),
    )


def _band(everything: Sequence[FftBins], frequencies_hz: Array, layout: Instrumentation) -> list[FftBins]:
    """Around the modes: below is the sensors' drift and tilt, and above is what a shear frame does not describe."""
    top_hz = 0.45 / max(bins.dt_s for bins in everything)
    low_hz = min(frequencies_hz[0], top_hz) / 5
    parts = within(everything, low_hz, min(1.35 * frequencies_hz[-1], top_hz), layout)
    parts = parts or within(everything, 0, top_hz, layout)
    if not parts:
        raise ModelError("The recording is too short for this many storeys. Use a longer window or another run.")
    return parts


def _coarse_fits(
    everything: Sequence[FftBins], starts: Sequence[Candidate], dt_s: float, shared: bool
) -> list[Candidate]:
    """Try every start on a few hundred bins of the strongest segments. Best first."""
    layout = starts[0].layout
    span_hz = np.array([min(start.frequencies_hz[0] for start in starts), max(s.frequencies_hz[-1] for s in starts)])
    parts = sorted(_band(everything, span_hz, layout), key=lambda bins: -np.sum(np.abs(bins.floors) ** 2))[:3]
    parts = [_thinned(bins, (COARSE_BINS + 20 * layout.storeys) // len(parts)) for bins in parts]
    weighting = white_noise(parts, 1e-4 * max(float(np.mean(np.abs(bins.floors) ** 2)) for bins in parts))
    solutions = []
    for start in starts:
        prior = _prior(start, dt_s, shared)
        # With the sensors free this early, a wrong frame could borrow from them.
        frame_only = np.arange(len(prior.spread)) < 2 * layout.storeys
        rough = solve(start, parts, weighting, replace(prior, spread=prior.spread * frame_only), steps=12)
        solutions.append(rough)
    solutions.sort(key=lambda solution: solution.cost)
    leaders = distinct([solution.candidate for solution in solutions])[: 2 if layout.complete else 5]
    solutions = [solve(frame, parts, weighting, _prior(frame, dt_s, shared), steps=15) for frame in leaders]
    return [solution.candidate for solution in sorted(solutions, key=lambda solution: solution.cost)]


def _thinned(bins: FftBins, count: int) -> FftBins:
    """FftBins drawn evenly along the spectrum's height, so that every resonance keeps some."""
    height = np.cumsum(np.sqrt(np.linalg.norm(bins.floors, axis=1)))
    return bins[np.diff(np.floor(height / height[-1] * count), prepend=-1) > 0]


def _equally_good(
    best: Solution,
    others: Sequence[Candidate],
    parts: Sequence[FftBins],
    errors: ErrorModel,
    prior: Prior,
    described: Array | None,
) -> list[Solution]:
    """The frames that the data cannot tell apart. The one most like the description, or the most even, comes first."""
    solutions = [best, *(solve(other, parts, errors, prior, steps=12) for other in others)]
    least = min(solution.cost for solution in solutions)
    pattern = 1.0 if described is None else described
    return sorted(
        (solution for solution in solutions if solution.cost < least + ALTERNATIVE_COST),
        key=lambda solution: float(np.std(np.log(solution.candidate.stiffness_n_per_m / pattern))),
    )


def _covariance(solution: Solution, prior: Prior) -> Array:
    return np.asarray(
        np.linalg.inv(solution.jacobian.T @ solution.jacobian + np.diag(prior.spread[prior.spread > 0] ** -2.0)),
        dtype=float,
    )

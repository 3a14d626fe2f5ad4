"""From a rough start to the most likely frame of a given kind, and any alternative that fits as well."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shearframe.arguments import ModelError
from shearframe.identify import progress
from shearframe.identify.bins import FftBins, thinned, within
from shearframe.identify.candidate import Block, Candidate
from shearframe.identify.misfit import ErrorModel, error_model, white_noise
from shearframe.identify.priors import Prior, frame_prior
from shearframe.identify.solver import Solution, errors_of, mean_squared_error, solve
from shearframe.identify.start import distinct, isospectral
from shearframe.measure.peaks import Peak
from shearframe.measure.spectra import Spectra

COARSE_BINS = 300
ALTERNATIVE_COST = 25.0  # a sum of squares within this of the best cannot be ruled out
FRAME: tuple[Block, ...] = ("stiffness", "damping")
SENSORS: tuple[Block, ...] = ("gain", "timing")


@dataclass(frozen=True, eq=False)
class FrameFit:
    """The most likely frame that has these effects, and the errors that it leaves."""

    solution: Solution[Candidate]
    effects: tuple[Block, ...]
    errors: ErrorModel

    @property
    def candidate(self) -> Candidate:
        return self.solution.candidate


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The measurements in the band of the modes, and the prior: all that a maximum-likelihood fit needs."""

    parts: list[FftBins]
    spectra: Spectra
    peaks: tuple[Peak, ...]
    prior: Prior
    shared_clock: bool

    def freeing(self, candidate: Candidate, effects: Sequence[Block]) -> Prior:
        """The prior under which the frame, the sensors and these effects are fitted."""
        return self.prior.only(candidate.layout.mask(*FRAME, *SENSORS, *effects))

    def white(self, candidate: Candidate) -> ErrorModel:
        """The weighting that takes all of this candidate's error for noise."""
        return white_noise(self.parts, mean_squared_error(candidate, self.parts) + 1e-30)

    def fit(self, start: Candidate, effects: tuple[Block, ...] = ()) -> FrameFit:
        """Fit with even weights, then twice with weights from the errors that are left."""
        prior = self.freeing(start, effects)
        solution = solve(start, self.parts, self.white(start), prior, tolerance=1e-3)
        for _ in range(2):
            left = errors_of(solution.candidate, self.parts)
            errors = error_model(self.parts, left, self.spectra)
            solution = solve(solution.candidate, self.parts, errors, prior, tolerance=1e-5 if errors.fits else 1e-3)
        return FrameFit(solution, effects, errors)


def plain_fit(
    everything: Sequence[FftBins],
    starts: Sequence[Candidate],
    spectra: Spectra,
    peaks: tuple[Peak, ...],
    *,
    shared_clock: bool,
) -> tuple[Likelihood, FrameFit, tuple[Candidate, ...]]:
    """The most likely plain shear frame; and, where sensors are missing, others that fit as well."""
    layout = starts[0].layout
    progress.stage("Finding the modes", 0.05, 0.25)
    coarse = coarse_fits(everything, starts, shared_clock)
    best = coarse[0]
    low_hz, high_hz = best.frequencies_hz[[0, -1]]
    if len(peaks) >= layout.storeys:
        # A plain frame can miss the top mode of one with loose joints, and later fits must see it.
        high_hz = np.clip(peaks[layout.storeys - 1].frequency_hz, high_hz, 1.4 * high_hz)
    parts = band(everything, low_hz, high_hz, layout.storeys)
    prior = frame_prior(best, max(bins.dt_s for bins in everything), shared_clock)
    likelihood = Likelihood(parts, spectra, peaks, prior, shared_clock)
    progress.stage("Fitting stiffness and damping", 0.25, 0.45)
    fit = likelihood.fit(best)
    if layout.complete:
        return likelihood, fit, ()
    others = distinct([fit.candidate, *isospectral(fit.candidate), *coarse[1:4]])[1:]
    chosen, *alternatives = _equally_good(likelihood, fit, others)
    return likelihood, FrameFit(chosen, (), fit.errors), tuple(other.candidate for other in alternatives)


def band(everything: Sequence[FftBins], lowest_hz: float, highest_hz: float, modes: int) -> list[FftBins]:
    """Around the modes: below is the sensors' drift and tilt, and above is what a frame does not describe."""
    top_hz = 0.45 / max(bins.dt_s for bins in everything)
    parts = within(everything, min(lowest_hz, top_hz) / 5, min(1.35 * highest_hz, top_hz), modes)
    parts = parts or within(everything, 0, top_hz, modes)
    if not parts:
        raise ModelError("The recording is too short for this many storeys. Use a longer window or another run.")
    return parts


def coarse_fits(
    everything: Sequence[FftBins], starts: Sequence[Candidate], shared_clock: bool, effects: Sequence[Block] = ()
) -> list[Candidate]:
    """Try every start on a few hundred bins of the strongest segments. Best first."""
    layout = starts[0].layout
    dt_s = max(bins.dt_s for bins in everything)
    frequencies_hz = np.array([start.frequencies_hz for start in starts])
    parts = band(everything, frequencies_hz.min(), frequencies_hz.max(), layout.storeys)
    parts = sorted(parts, key=lambda bins: -np.sum(np.abs(bins.floors) ** 2))[:3]
    # Many sensors tell the modes apart by their shapes, so fewer bins will do.
    count = COARSE_BINS + layout.storeys * min(20, 100 // len(layout.floors))
    parts = [thinned(bins, count // len(parts)) for bins in parts]
    weighting = white_noise(parts, 1e-4 * max(float(np.mean(np.abs(bins.floors) ** 2)) for bins in parts))

    def best_first(frames: Sequence[Candidate], blocks: Sequence[Block], steps: int) -> list[Candidate]:
        free = layout.mask(*blocks, *effects)
        solutions = [
            solve(
                frame, parts, weighting, frame_prior(frame, dt_s, shared_clock).only(free), steps=steps, tolerance=1e-4
            )
            for frame in frames
        ]
        return [solution.candidate for solution in sorted(solutions, key=lambda solution: solution.cost)]

    # With the sensors free from the start, a wrong frame could borrow from them.
    leaders = distinct(best_first(starts, FRAME, 12))[: 2 if layout.complete else 5]
    return best_first(leaders, (*FRAME, *SENSORS), 15)


def _equally_good(likelihood: Likelihood, best: FrameFit, others: Sequence[Candidate]) -> list[Solution[Candidate]]:
    """The frames that the data cannot tell apart. The one most like the description, or the most even, comes first."""
    prior = likelihood.freeing(best.candidate, ())
    solutions = [best.solution, *(solve(other, likelihood.parts, best.errors, prior, steps=12) for other in others)]
    least = min(solution.cost for solution in solutions)
    pattern = best.candidate.layout.proportions
    return sorted(
        (solution for solution in solutions if solution.cost < least + ALTERNATIVE_COST),
        key=lambda solution: float(np.std(np.log(solution.candidate.stiffness_n_per_m / pattern))),
    )

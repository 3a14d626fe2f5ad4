"""Refine for what people look at: predicted against measured drift, in time.

By Parseval's theorem the squared error of the filtered drift in time is a weighted sum over the FFT's bins, so this
minimises the overlay's own score without stepping the model.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.identify.model import Candidate, FftBins, FrequencyResponse
from shearframe.identify.solver import Prior, evaluate, solve
from shearframe.signals import drift_gain

# Drift is nearly all first mode, and left alone it would trade the higher modes away. A mode 1 % off its measured
# peak has left its resonance, and counts as much as an error of 0.1 in a storey's nrmse.
PEAK_WEIGHT = 10.0
DAMPING_WEIGHT = 0.05  # a factor of e in a damping ratio counts as an error of 0.05


class DriftErrors:
    """Turns errors of acceleration into errors of drift, between each sensor and the next, over that drift's size."""

    def __init__(self, parts: Sequence[FftBins], highpass_hz: float) -> None:
        self._parts = parts
        self._filter = {bins: -drift_gain(bins.frequency_hz[:, None], highpass_hz) for bins in parts}
        drifts = (np.diff(bins.floors, axis=1, prepend=bins.table[:, None]) * self._filter[bins] for bins in parts)
        self._sizes = np.sqrt(sum((np.abs(drift) ** 2).sum(axis=0) for drift in drifts) + 1e-300)

    def __call__(self, bins: FftBins, transfer: ComplexArray, errors: ComplexArray) -> ComplexArray:
        return np.asarray(np.diff(errors, axis=1, prepend=0) * (self._filter[bins] / self._sizes)[:, :, None])

    def nrmse(self, candidate: Candidate) -> Array:
        errors, _ = evaluate(candidate, self._parts, self)
        return np.asarray(np.sqrt((np.abs(np.concatenate(errors)) ** 2).sum(axis=0)))

    def unexplained(self, candidate: Candidate, noise: float) -> Array:
        """The nrmse that is left once the sensors' noise is generously allowed for."""
        squares = self.nrmse(candidate) ** 2
        for bins in self._parts:
            through = np.abs(np.diff(FrequencyResponse(candidate, bins).transfer, axis=1, prepend=0)) ** 2
            squares -= 2 * noise * ((2 + through) * (self._filter[bins] / self._sizes) ** 2).sum(axis=0)
        return np.sqrt(np.maximum(squares, 0))

    def refine(self, starts: Sequence[Candidate], peaks_hz: Array, limits: Prior) -> Candidate:
        """The stiffness and damping with the least drift error that keep the modes on the measured peaks."""
        storeys = starts[0].layout.storeys
        spread = np.zeros(len(limits.spread))
        spread[:storeys] = 100.0
        spread[storeys : 2 * storeys] = 1 / DAMPING_WEIGHT
        prior = replace(limits, centre=starts[0].vector, spread=spread)

        def off_peak(candidate: Candidate) -> Array:
            return np.asarray(PEAK_WEIGHT * np.log(candidate.frequencies_hz / peaks_hz))

        solutions = [solve(start, self._parts, self, prior, penalty=off_peak) for start in starts]
        return min(solutions, key=lambda solution: solution.cost).candidate

"""Tell a fit's errors into noise, which averages out, and misfit, which does not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.identify.bins import FftBins
from shearframe.identify.candidate import Candidate
from shearframe.identify.projection import Projection
from shearframe.identify.solver import errors_of
from shearframe.identify.weights import ErrorsInVariables, Weights
from shearframe.measure.noise import by_chance, most_noise, only_noise
from shearframe.measure.spectra import Spectra

BAND = 0.05  # misfit is taken to be one and the same error over this fraction of a frequency
FEWEST_VALUES = 24  # in an average of squared errors
QUIET_FRACTION = 0.25
LOUDEST_NOISE = 10.0  # times the quietest part of the spectrum, which a sensor's own filter may have lowered
_TRANSIENT_MOMENTS = 4  # at each end of a segment, where the fitted transient takes up the noise too
LOWEST_HEARD = 0.7  # of the first mode; below, noise swamps the drift
CLEAR_OF_NOISE = 4.0  # times the noise of one sensor, beyond what all the sensors' noise adds up to


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """The variance of each bin's error, and the weighting that follows from it."""

    noise: float
    misfit: dict[FftBins, Array]
    above_noise: dict[FftBins, Mask]  # a bin of pure noise would pass for information, so it gets no weight

    def __call__(self, bins: FftBins, transfer: ComplexArray) -> Weights:
        # 2: a real and an imaginary part share a variance
        scale = np.sqrt(2 / (self.noise + self.misfit[bins])) * self.above_noise[bins]
        return ErrorsInVariables(bins, transfer, scale)

    @property
    def fits(self) -> bool:
        """Whether nothing stands clear of the noise."""
        return not any(misfit.any() for misfit in self.misfit.values())

    def without_misfit(self) -> "ErrorModel":
        return ErrorModel(self.noise, {bins: 0 * misfit for bins, misfit in self.misfit.items()}, self.above_noise)


def white_noise(parts: Sequence[FftBins], variance: float) -> ErrorModel:
    """The same variance at every bin, and no misfit."""
    ones = {bins: np.ones(len(bins.table)) for bins in parts}
    return ErrorModel(variance, {bins: 0 * ones[bins] for bins in parts}, {bins: ones[bins] > 0 for bins in parts})


def error_model(parts: Sequence[FftBins], errors: Sequence[ComplexArray], spectra: Spectra) -> ErrorModel:
    """The noise is the level of the quietest bands. What stands clear of it counts once a band, not once a bin."""
    powers = [(np.abs(error) ** 2).mean(axis=1) for error in errors]
    sensors = errors[0].shape[1]
    smoothed = [_smoothed(bins, power, sensors) for bins, power in zip(parts, powers, strict=True)]
    level, values, _ = (np.concatenate(column) for column in zip(*smoothed, strict=True))
    plain = only_noise(level, values, QUIET_FRACTION)
    signal = max(float(np.mean(np.abs(bins.floors) ** 2)) for bins in parts)
    loudest = min(LOUDEST_NOISE * spectra.noise, max(map(_noise_at_rest, errors)))
    noise = max(min(float(np.concatenate(powers)[plain].mean()), loudest), 1e-14 * signal)
    misfit = {
        bins: np.maximum(level - noise * by_chance(values), 0) * alike
        for bins, (level, values, alike) in zip(parts, smoothed, strict=True)
    }
    # Judged from the windowed spectrum, since in a bare FFT a strong resonance leaks into every bin.
    above = spectra.power.sum(axis=1) / min(noise, 3 * spectra.noise) - (sensors + 1)
    above_noise = {bins: np.interp(bins.frequency_hz, spectra.frequency_hz, above) > CLEAR_OF_NOISE for bins in parts}
    return ErrorModel(noise, misfit, above_noise)


def unexplained_motion(candidate: Candidate, parts: Sequence[FftBins], noise: float) -> float:
    """The rms error beyond the noise, with resonance weighted out, over the floors' rms acceleration."""
    errors = np.concatenate(errors_of(candidate, parts))
    excess = max(float(np.sum(np.abs(errors) ** 2)) - noise * errors.size, 0.0)
    return float(np.sqrt(excess / sum(np.sum(np.abs(bins.floors) ** 2) for bins in parts)))


def unexplained_shear(candidate: Candidate, parts: Sequence[FftBins], noise: float) -> Array:
    """The force in each storey that would account for the errors, over that storey's shear. Every floor needs a sensor.

    A storey's stiffness is its shear over its drift, so this says how wrong that may be. Unlike the
    error in drift, it is not magnified by resonance.
    """
    omega, shapes = candidate.modes
    inertia = np.linalg.inv(shapes).T
    above = np.triu(np.ones_like(shapes))  # adds up the forces on the floors above each storey
    unexplained = np.zeros(len(omega))
    whole = np.zeros(len(omega))
    # The shears are ``outer @ diag(dynamic) @ inertia.T`` times the errors. That is never formed for every bin.
    outer = above @ inertia
    overlaps = outer[:, :, None] * outer[:, None, :] * (inertia.T @ inertia)
    for bins in parts:
        fitted = Projection(candidate, bins, ErrorsInVariables)
        heard = bins.frequency_hz > LOWEST_HEARD * candidate.frequencies_hz[0]
        s = bins.s[heard]
        dynamic = 1 + (omega**2 + 2 * candidate.damping_ratios * omega * s) / s**2
        forces = ((bins.floors - fitted.predicted)[heard] @ inertia * dynamic) @ outer.T
        from_table = (fitted.response.transfer[heard] @ inertia * dynamic) @ outer.T
        from_floors = (overlaps * (dynamic.conj().T @ dynamic).real).sum(axis=(1, 2))
        unexplained += (np.abs(forces) ** 2 - noise * np.abs(from_table) ** 2).sum(axis=0) - noise * from_floors
        whole += (np.abs(bins.floors[heard] * candidate.mass_kg @ above.T) ** 2).sum(axis=0)
    return np.asarray(np.sqrt(np.maximum(unexplained, 0) / (whole + 1e-300)))


def _noise_at_rest(errors: ComplexArray) -> float:
    """The most that the noise can be, given the errors at the quietest time.

    Friction leaves errors at every frequency, just as noise does, but only while the building moves.
    """
    power = np.mean(np.abs(np.fft.ifft(errors, axis=0, norm="ortho")) ** 2, axis=1)
    if len(power) > 4 * _TRANSIENT_MOMENTS:
        power = power[_TRANSIENT_MOMENTS:-_TRANSIENT_MOMENTS]
    length = min(-(-FEWEST_VALUES // errors.shape[1]), len(power))
    return most_noise(power, length, errors.shape[1])


def _smoothed(bins: FftBins, power: Array, sensors: int) -> tuple[Array, Array, Array]:
    """At each bin: the mean power around it, the number of values in that mean, and the bins in its band."""
    alike = np.maximum(BAND * bins.frequency_hz / (bins.frequency_hz[1] - bins.frequency_hz[0]), 1)
    half = np.rint(np.maximum(alike, FEWEST_VALUES / sensors) / 2).astype(int)
    place = np.arange(len(power))
    low = np.maximum(place - half, 0)
    high = np.minimum(place + half + 1, len(power))
    total = np.r_[0.0, np.cumsum(power)]
    return np.maximum(total[high] - total[low], 0) / (high - low), (high - low) * float(sensors), alike

"""Tell a fit's errors into noise, which averages out, and misfit, which does not."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.identify.model import FftBins
from shearframe.identify.solver import errors_in_variables
from shearframe.identify.spectra import Spectra

BAND = 0.05  # misfit is taken to be one and the same error over this fraction of a frequency
FEWEST_VALUES = 24  # in an average of squared errors
QUIET_FRACTION = 0.25
LOUDEST_NOISE = 10.0  # times the quietest part of the spectrum, which a sensor's own filter may have lowered
CLEAR_OF_NOISE = 4.0  # times the noise of one sensor, beyond what all the sensors' noise adds up to


@dataclass(frozen=True, eq=False)
class ErrorModel:
    """The variance of each bin's error, and the weighting that follows from it."""

    noise: float
    misfit: dict[FftBins, Array]
    above_noise: dict[FftBins, Mask]  # a bin of pure noise would pass for information, so it gets no weight

    def __call__(self, bins: FftBins, transfer: ComplexArray, errors: ComplexArray) -> ComplexArray:
        # 2: a real and an imaginary part share a variance
        scale = np.sqrt(2 / (self.noise + self.misfit[bins])) * self.above_noise[bins]
        return np.asarray(errors_in_variables(bins, transfer, errors) * scale[:, None, None])

    @property
    def fits(self) -> bool:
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
    quiet = np.quantile(level * values / gammaincinv(values, QUIET_FRACTION), QUIET_FRACTION)
    plain = level <= quiet * _chance(values)
    signal = max(float(np.mean(np.abs(bins.floors) ** 2)) for bins in parts)
    noise = max(min(float(np.concatenate(powers)[plain].mean()), LOUDEST_NOISE * spectra.noise), 1e-14 * signal)
    misfit = {
        bins: np.maximum(level - noise * _chance(values), 0) * alike
        for bins, (level, values, alike) in zip(parts, smoothed, strict=True)
    }
    # Judged from the windowed spectrum, since in a bare FFT a strong resonance leaks into every bin.
    above = spectra.power.sum(axis=1) / min(noise, 3 * spectra.noise) - (sensors + 1)
    above_noise = {bins: np.interp(bins.frequency_hz, spectra.frequency_hz, above) > CLEAR_OF_NOISE for bins in parts}
    return ErrorModel(noise, misfit, above_noise)


def _chance(values: Array) -> Array:
    """How far above its mean an average of this many squared errors may be by chance."""
    return np.asarray(gammaincinv(values, 0.9999) / values)


def _smoothed(bins: FftBins, power: Array, sensors: int) -> tuple[Array, Array, Array]:
    """At each bin: the mean power around it, the number of values in that mean, and the bins in its band."""
    alike = np.maximum(BAND * bins.frequency_hz / (bins.frequency_hz[1] - bins.frequency_hz[0]), 1)
    half = np.rint(np.maximum(alike, FEWEST_VALUES / sensors) / 2).astype(int)
    place = np.arange(len(power))
    low = np.maximum(place - half, 0)
    high = np.minimum(place + half + 1, len(power))
    total = np.r_[0.0, np.cumsum(power)]
    return np.maximum(total[high] - total[low], 0) / (high - low), (high - low) * float(sensors), alike

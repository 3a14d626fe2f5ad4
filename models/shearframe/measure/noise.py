"""A sensor's noise, from a record in which the building may also move.

Motion only ever adds power. So a record is cut into parts, in time or in frequency, and the noise is the mean power of
the quietest parts and of all that differ from those by no more than chance.
"""

import math

import numpy as np
from scipy import fft
from scipy.special import gammaincinv

from shearframe.arguments import Array, Mask
from shearframe.measure import Estimate

FEWEST_SAMPLES = 16

_CONFIDENCE = 0.9999  # that noise alone stays within `by_chance`
_QUIETEST_BY_CHANCE = 1e-6  # for one stretch of a record, which has thousands
_QUIET_LINES = 0.2  # of a spectrum
_ROUNDING = 1e-9  # of its highest line: a computed record has no noise, and rounding must not pass for motion
_ROUGH_BLOCK = 100  # samples
_ROUGH_QUIET = 0.1  # of the blocks: a few may be bridged gaps, which are smoother than any noise
# Neighbouring values share their noise, so each is worth only this much of an independent complex one.
_WORTH_OF_A_DIFFERENCE = 0.216
_WORTH_OF_A_MEDIAN_BIN = 0.3


def by_chance(values: Array | float) -> Array:
    """How many times its expectation the mean power of this many complex values of noise may be."""
    return np.asarray(gammaincinv(values, _CONFIDENCE) / values)


def only_noise(levels: Array, values: Array | float, quiet_fraction: float = 0.0) -> Mask:
    """Which parts of a record hold nothing but noise.

    Args:
        levels: Each part's mean power.
        values: How many independent complex values each mean is of.
        quiet_fraction: The share of the parts that is sure to be quiet. At least one part is taken to be.
    """
    rank = max(quiet_fraction, 1 / (len(levels) + 1))
    quiet = np.quantile(levels * values / gammaincinv(values, rank), quiet_fraction)
    return np.asarray(levels <= quiet * by_chance(values))


def noise_density(signal: Array, rate_hz: float, top: float = 0.25) -> Estimate[float]:
    """One signal's one-sided noise density, in its unit squared per Hz. NaN if it is too short.

    It is taken below ``top`` of the rate. Up to a quarter, a sensor's own filter hides nothing; but shaking that
    never pauses may fill so narrow a band.
    """
    length = min(len(signal), max(2 * FEWEST_SAMPLES, round(rate_hz)))
    if length < FEWEST_SAMPLES:
        return Estimate(math.nan, math.nan)
    seconds = signal[: len(signal) // length * length].reshape(-1, length)
    seconds = seconds[np.ptp(seconds, axis=1) > 0]
    if not len(seconds):
        return Estimate(0.0, 0.0)
    window = np.hanning(length)
    spectra = fft.rfft((seconds - seconds.mean(axis=1, keepdims=True)) * window)[:, 2 : int(top * length)]
    # The median steps over the peaks of a ringing building; over ln 2, it is the mean of white noise.
    densities = np.median(2 * np.abs(spectra) ** 2 / (rate_hz * window @ window), axis=1) / np.log(2)
    return _quiet_mean(densities, max(_WORTH_OF_A_MEDIAN_BIN * spectra.shape[1], 1))


def noise_rms(readings: Array, apart: int = 1) -> Estimate[Array]:
    """The rms noise of one reading, from how rough the readings are. Smooth motion and an offset do not count.

    Args:
        readings: (samples, ...), in any unit. The answer has the shape of one sample, and is NaN if there are too few.
        apart: Compare samples this far apart: 2 where a sensor's own filter ties each to the next.
    """
    rough = np.asarray(readings, float)
    for _ in range(3):
        rough = rough[apart:] - rough[:-apart]
    shape = rough.shape[1:]
    if not len(rough):
        return Estimate(np.full(shape, np.nan), np.full(shape, np.nan))
    blocks = max(len(rough) // _ROUGH_BLOCK, 1)
    length = len(rough) // blocks
    # A third difference of white noise has 1 + 9 + 9 + 1 times its variance.
    levels = (rough[: blocks * length] ** 2).reshape(blocks, length, -1).mean(axis=1) / 20
    variances = [_quiet_mean(column, _WORTH_OF_A_DIFFERENCE * length, _ROUGH_QUIET) for column in levels.T]
    rms = np.sqrt([variance.value for variance in variances])
    error = np.array([variance.error for variance in variances]) / np.where(rms > 0, 2 * rms, 1)
    return Estimate(rms.reshape(shape), error.reshape(shape))


def noise_floor(power: Array, at_most: Array | float = math.inf) -> float:
    """The level of the quiet lines of an averaged spectrum, short of where a sensor's own filter hides its noise.

    ``at_most`` bounds the noise of each line, for a spectrum that may have no quiet ones.
    """
    unfiltered = np.minimum(power, at_most)[: max(len(power) * 2 // 3, 1)]
    return max(float(np.quantile(unfiltered, _QUIET_LINES)), _ROUNDING * float(power.max()))


def most_noise(power: Array, length: int, values: int) -> float:
    """The most that the noise's power can be, given the quietest ``length`` samples of a power over time.

    Each sample is the mean of so many complex ``values``.
    """
    quietest = np.convolve(power, np.ones(length) / length, "valid").min()
    return float(quietest * length * values / gammaincinv(length * values, _QUIETEST_BY_CHANCE))


def _quiet_mean(levels: Array, values: float, quiet_fraction: float = 0.0) -> Estimate[float]:
    quiet = levels[only_noise(levels, values, quiet_fraction)]
    if not len(quiet):  # a lost sample has made the levels NaN
        return Estimate(math.nan, math.nan)
    mean = float(quiet.mean())
    return Estimate(mean, mean / math.sqrt(values * len(quiet)))

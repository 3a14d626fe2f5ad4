"""The levels' accelerations as spectra, in which filters and derivatives are products."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from shearframe.arguments import Array, ComplexArray
from shearframe.measure.continuation import extended
from shearframe.measure.filters import end_taper
from shearframe.measure.noise import noise_density

FEWEST_SAMPLES = 32

_MARGIN_S = 8.0  # the filter's memory at a corner of 0.3 Hz; a lower one serves only records that end at rest
_TAPER_S = 1.0
_TOP_BAND = 0.38  # of the rate
_NOISE_BAND = 0.45  # of the rate. Whatever more there is at slow frequencies, the departure finds
_FOLDED_BLOCK = 64  # samples
_LEAST_NOISE = 1e-10  # of the largest sample, so that computed logs divide by no zero


def moving_mean(values: Array, length: int | NDArray[np.int_]) -> Array:
    """Along the last axis, over a length that may differ from place to place, and is shorter at the ends."""
    count = values.shape[-1]
    place = np.arange(count)
    first, last = np.maximum(place - length // 2, 0), np.minimum(place + length // 2 + 1, count)
    total = np.cumsum(np.insert(values, 0, 0.0, axis=-1), axis=-1)
    return np.asarray((total[..., last] - total[..., first]) / (last - first))


class Record:
    """(levels, samples) of acceleration, less each sensor's bias, and continued past both ends.

    Attributes:
        spectra: Of the continued record, at ``frequency_hz``.
        bins_hz: The frequencies of `tapered`, whose bins are nearly independent.
    """

    def __init__(self, acceleration_m_s2: Array, rate_hz: float) -> None:
        self.rate_hz = rate_hz
        self.count = acceleration_m_s2.shape[1]
        self.duration_s = self.count / rate_hz
        self.taper = end_taper(self.count, min(_TAPER_S * rate_hz, self.count / 8))
        bias_m_s2 = acceleration_m_s2 @ self.taper / self.taper.sum()
        self.acceleration_m_s2: Array = acceleration_m_s2 - bias_m_s2[:, None]
        self._margin = min(round(_MARGIN_S * rate_hz), 2 * self.count)
        self._size = fft.next_fast_len(self.count + 2 * self._margin, real=True)
        self._tapered_size = fft.next_fast_len(self.count, real=True)
        self.spectra: ComplexArray = fft.rfft(extended(self.acceleration_m_s2, self._margin, rate_hz), self._size)
        self.frequency_hz: Array = fft.rfftfreq(self._size, 1 / rate_hz)
        self.bins_hz: Array = fft.rfftfreq(self._tapered_size, 1 / rate_hz)
        self.omega: Array = 2 * np.pi * self.frequency_hz

    def traces(self, spectra: ComplexArray) -> Array:
        """The samples within the record."""
        return np.asarray(fft.irfft(spectra, self._size)[..., self._margin : self._margin + self.count])

    def tapered(self, traces: Array) -> ComplexArray:
        """Spectra that owe nothing to the continuation, scaled so that their squares are one-sided densities."""
        scale = np.sqrt(2 / (self.rate_hz * self.taper @ self.taper))
        return np.asarray(scale * fft.rfft(traces * self.taper, self._tapered_size))

    def times_elapsed(self, spectrum: ComplexArray) -> ComplexArray:
        """The spectrum of a signal times the time from the record's middle."""
        elapsed_s = (np.arange(self._size) - self._margin - self.count / 2) / self.rate_hz
        return np.asarray(fft.rfft(elapsed_s * fft.irfft(spectrum, self._size)))

    def noise_rms(self, gain: Array, density: float = 1.0) -> float:
        """What white noise of a one-sided density leaves behind a filter."""
        return float(np.sqrt(density * (gain @ gain) * self.frequency_hz[1]))

    @cached_property
    def folded_density(self) -> Array:
        """(levels, samples): the density just below half the rate, and no less than the sensor's own noise.

        Rattle that reaches so high goes on beyond, and folds back over all frequencies at about this level.
        """
        gain = (self.frequency_hz > _TOP_BAND * self.rate_hz).astype(np.float64)
        power = self.traces(self.spectra * gain) ** 2 / self.noise_rms(gain) ** 2
        return np.maximum(moving_mean(power, _FOLDED_BLOCK), self.noise_density[:, None])

    @cached_property
    def noise_density(self) -> Array:
        """Each sensor's own noise in (m/s²)²/Hz, from the record's quietest stretches."""
        densities = [noise_density(level, self.rate_hz, _NOISE_BAND).value for level in self.acceleration_m_s2]
        least = (_LEAST_NOISE * (np.abs(self.acceleration_m_s2).max() or 1.0)) ** 2
        return np.asarray(np.maximum(densities, least))

"""Drift as the high-passed double integral of a difference of accelerations. No model is involved.

One Butterworth high-pass serves twice: forward and backward over a stored record (`filtered`), and forward only
over samples as they come (`CausalDrift`). Neither uses scipy.signal, which takes a second to load: that would
stall the link in the bench, and is a fifth of what a whole simulated run costs.
"""

import math

import numpy as np
from scipy import fft

from shaketable.core.arrays import Array
from shaketable.signals.continuation import extended
from shearframe.measure.filters import DRIFT_FILTER_ORDER, drift_gain, highpass_gain
from shearframe.measure.noise import noise_density

# Of the causal filter, with its corner in rad/s.
CAUSAL_SLOWEST_DECAY = float(np.sin(np.pi / 8))  # as a fraction of the corner
CAUSAL_IMPULSE_PEAK = 0.45  # the peak of its impulse response, times the corner
_CAUSAL_NOISE_GAIN = 0.425  # the integral of its squared gain over positive ω, times the corner cubed

_FEWEST_BINS_BELOW = 12
_BY_CHANCE = 4.0  # the mean of so few bins can be this many times too low
_BLOCK = 64  # samples that the causal filter takes in one numpy call


def filtered(signals: Array, rate_hz: float, low_hz: float, high_hz: float = np.inf, integrate: bool = False) -> Array:
    """Band-pass a whole record with zero phase.

    Args:
        signals: (samples, columns).
        rate_hz: The rate of the samples.
        low_hz: The corner of the high-pass.
        high_hz: The corner of a low-pass of the same kind.
        integrate: Whether to integrate twice as well, from acceleration to displacement.

    Returns:
        An array of the same shape.
    """
    count = len(signals)
    if count < 2:
        return np.zeros_like(signals)
    margin = min(math.ceil(4 * rate_hz / low_hz), 20 * count)
    size = fft.next_fast_len(count + 2 * margin, real=True)
    frequency_hz = fft.rfftfreq(size, 1 / rate_hz)
    gain = drift_gain(frequency_hz, low_hz) if integrate else highpass_gain(frequency_hz, low_hz)
    gain *= 1 - highpass_gain(frequency_hz, high_hz)
    result = np.empty_like(signals)
    for column, signal in enumerate((signals - signals.mean(axis=0)).T):
        spectrum = fft.rfft(extended(signal, margin), size)
        result[:, column] = fft.irfft(spectrum * gain, size)[margin : margin + count]
    return result


def lowpassed(signals: Array, rate_hz: float, corner_hz: float) -> Array:
    """What the high-pass of `filtered` takes away, less the mean."""
    if len(signals) == 0:
        return signals
    return np.asarray(signals - signals.mean(axis=0) - filtered(signals, rate_hz, corner_hz))


class CausalDrift:
    """The high-pass run forward only, with the double integral, for samples as they come.

    It is a sum of decaying exponentials, one for each pair of poles, sampled exactly.
    """

    def __init__(self, columns: int, rate_hz: float, corner_hz: float) -> None:
        order = DRIFT_FILTER_ORDER
        angles = np.pi * (order + 1 + 2 * np.arange(order)) / (2 * order)
        poles = 2 * np.pi * corner_hz * np.exp(1j * angles)
        upper = poles[: order // 2]
        residues = [pole ** (order - 2) / np.prod(pole - np.delete(poles, i)) for i, pole in enumerate(upper)]
        self._weights = 2 * np.array(residues) / rate_hz
        self._direct = 1 / (12 * rate_hz**2)  # Numerov's term: without it, 14 Hz at 200 Hz reads 1.6 % high
        self._powers = np.exp(np.outer(np.arange(1, _BLOCK + 1), upper) / rate_hz)[:, None, :]
        self._state = np.zeros((columns, len(upper)), complex)

    def push(self, acceleration_m_s2: Array) -> Array:
        """The drift in m, from the next (samples, columns). A bias left in them shows as a false drift at first."""
        drift_m = self._direct * acceleration_m_s2
        for first in range(0, len(acceleration_m_s2), _BLOCK):
            block = acceleration_m_s2[first : first + _BLOCK]
            powers = self._powers[: len(block)]
            states = powers * (self._state + np.cumsum(block[:, :, None] / powers, axis=0))
            self._state = states[-1]
            drift_m[first : first + _BLOCK] += (states @ self._weights).real
        return drift_m


def noise_floor_m(acceleration_m_s2: Array, rate_hz: float, corner_hz: float) -> float:
    """The rms drift that this signal's noise gives by itself behind the zero-phase filter."""
    frequency_hz, step_hz = np.linspace(0, 30 * corner_hz, 3000, retstep=True)
    squared_gain = step_hz * np.sum(drift_gain(frequency_hz, corner_hz) ** 2)
    density = noise_density(acceleration_m_s2, rate_hz).value
    density = min(density, _most_noise_below(acceleration_m_s2, rate_hz, corner_hz))
    return float(np.sqrt(density * squared_gain))


def _most_noise_below(acceleration_m_s2: Array, rate_hz: float, corner_hz: float) -> float:
    """A bound on the noise density from the octave below the corner, where a building hardly bends.

    Wide shaking with no quiet second would otherwise pass for noise.
    """
    highest_bin = int(corner_hz * len(acceleration_m_s2) / rate_hz)
    if highest_bin < _FEWEST_BINS_BELOW:
        return math.inf
    window = np.hanning(len(acceleration_m_s2))
    spectrum = fft.rfft((acceleration_m_s2 - acceleration_m_s2.mean()) * window)[highest_bin // 2 : highest_bin + 1]
    return float(_BY_CHANCE * np.mean(2 * np.abs(spectrum) ** 2) / (rate_hz * window @ window))


def causal_noise_floor_m(density: float, corner_hz: float) -> float:
    """The rms drift that white noise of this one-sided density, in (m/s²)²/Hz, gives behind the causal filter."""
    return float(np.sqrt(density * _CAUSAL_NOISE_GAIN / (2 * np.pi) / (2 * np.pi * corner_hz) ** 3))

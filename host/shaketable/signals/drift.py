"""The high-pass and the double integral of plain signals. The drift of a stored run is `measure_drift`'s.

One Butterworth high-pass serves twice: forward and backward over a stored record (`filtered`), and forward only
over samples as they come (`CausalDrift`). Neither uses scipy.signal, which takes a second to load: that would
stall the link in the bench, and is a fifth of what a whole simulated run costs.
"""

import math

import numpy as np
from scipy import fft

from shaketable.core.arrays import Array
from shearframe.measure.continuation import extended
from shearframe.measure.filters import DRIFT_FILTER_ORDER, drift_gain, highpass_gain

# Of the causal filter, with its corner in rad/s.
CAUSAL_SLOWEST_DECAY = float(np.sin(np.pi / 8))  # as a fraction of the corner
CAUSAL_IMPULSE_PEAK = 0.45  # the peak of its impulse response, times the corner
_CAUSAL_NOISE_GAIN = 0.425  # the integral of its squared gain over positive ω, times the corner cubed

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
    if count < 2 or not signals.size:
        return np.zeros_like(signals)
    margin = min(math.ceil(4 * rate_hz / low_hz), 20 * count)
    size = fft.next_fast_len(count + 2 * margin, real=True)
    frequency_hz = fft.rfftfreq(size, 1 / rate_hz)
    gain = drift_gain(frequency_hz, low_hz) if integrate else highpass_gain(frequency_hz, low_hz)
    gain *= 1 - highpass_gain(frequency_hz, high_hz)
    spectra = fft.rfft(extended((signals - signals.mean(axis=0)).T, margin, rate_hz), size)
    return np.asarray(fft.irfft(spectra * gain, size)[:, margin : margin + count].T)


def lowpassed(signals: Array, rate_hz: float, corner_hz: float) -> Array:
    """What the high-pass of `filtered` takes away, less the mean."""
    if len(signals) == 0:
        return signals
    return np.asarray(signals - signals.mean(axis=0) - filtered(signals, rate_hz, corner_hz))


class _CausalFilter:
    """The high-pass run forward only, over a power of the Laplace variable, for samples as they come.

    It is a sum of decaying exponentials, one for each pair of poles, sampled exactly.
    """

    def __init__(self, columns: int, rate_hz: float, corner_hz: float, integrations: int) -> None:
        order = DRIFT_FILTER_ORDER
        angles = np.pi * (order + 1 + 2 * np.arange(order)) / (2 * order)
        poles = 2 * np.pi * corner_hz * np.exp(1j * angles)
        upper = poles[: order // 2]
        zeros = order - integrations
        residues = [pole**zeros / np.prod(pole - np.delete(poles, i)) for i, pole in enumerate(upper)]
        self._weights = 2 * np.array(residues) / rate_hz
        self._powers = np.exp(np.outer(np.arange(1, _BLOCK + 1), upper) / rate_hz)[:, None, :]
        self._state = np.zeros((columns, len(upper)), complex)

    def _decays(self, values: Array) -> Array:
        result = np.empty(values.shape)
        for first in range(0, len(values), _BLOCK):
            block = values[first : first + _BLOCK]
            powers = self._powers[: len(block)]
            states = powers * (self._state + np.cumsum(block[:, :, None] / powers, axis=0))
            self._state = states[-1]
            result[first : first + _BLOCK] = (states @ self._weights).real
        return result


class CausalDrift(_CausalFilter):
    """The high-pass with the double integral."""

    def __init__(self, columns: int, rate_hz: float, corner_hz: float) -> None:
        super().__init__(columns, rate_hz, corner_hz, integrations=2)
        self._direct = 1 / (12 * rate_hz**2)  # Numerov's term: without it, 14 Hz at 200 Hz reads 1.6 % high

    def push(self, acceleration_m_s2: Array) -> Array:
        """The drift in m, from the next (samples, columns). A bias left in them shows as a false drift at first."""
        return self._direct * acceleration_m_s2 + self._decays(acceleration_m_s2)


class CausalRemainder(_CausalFilter):
    """What the high-pass takes away."""

    def __init__(self, columns: int, rate_hz: float, corner_hz: float) -> None:
        super().__init__(columns, rate_hz, corner_hz, integrations=0)
        self._half_step = float(self._weights.sum().real) / 2  # the newest sample has acted for half a step only

    def push(self, values: Array) -> Array:
        """Of the next (samples, columns)."""
        return self._half_step * values - self._decays(values)


def causal_noise_floor_m(density: float, corner_hz: float) -> float:
    """The rms drift that white noise of this one-sided density, in (m/s²)²/Hz, gives behind the causal filter."""
    return float(np.sqrt(density * _CAUSAL_NOISE_GAIN / (2 * np.pi) / (2 * np.pi * corner_hz) ** 3))

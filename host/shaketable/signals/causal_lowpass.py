"""A low-pass filter for samples as they come."""

import numpy as np

from shaketable.core.arrays import Array
from shearframe.measure.filters import highpass_gain

_REACH_CYCLES = 0.8  # of the corner frequency, on each side; it is also the delay


class CausalLowpass:
    """The low-pass of `filtered`, cut to a short length and delayed by half of it."""

    def __init__(self, rate_hz: float, corner_hz: float) -> None:
        reach = round(_REACH_CYCLES * rate_hz / corner_hz)
        frequency_hz = np.fft.rfftfreq(64 * (reach + 1), 1 / rate_hz).astype(float)
        response = np.fft.irfft(1 - highpass_gain(frequency_hz, corner_hz))
        taps = np.roll(response, reach)[: 2 * reach + 1]
        self._taps = taps / taps.sum()
        self._past = np.zeros(2 * reach)

    def push(self, values: Array) -> Array:
        """One filtered value for each of these next samples, of which there is at least one."""
        signal = np.concatenate([self._past, values])
        self._past = signal[len(values) :]
        return np.convolve(signal, self._taps, "valid")

"""The gain of the drift filter, which measured and predicted drift both pass; and the taper of a record's ends."""

import numpy as np

from shearframe.arguments import Array

# Two more than the double integration needs, so that a sensor's bias and its slow change leave nothing.
DRIFT_FILTER_ORDER = 4


def highpass_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """The gain of the drift filter's Butterworth high-pass, run forward and backward."""
    ratio = (frequency_hz / corner_hz) ** (2 * DRIFT_FILTER_ORDER)
    return np.asarray(ratio / (1 + ratio))


def bandpass_gain(frequency_hz: Array, low_hz: float, high_hz: float) -> Array:
    """What lowering the corner from ``high_hz`` to ``low_hz`` lets in."""
    return highpass_gain(frequency_hz, low_hz) - highpass_gain(frequency_hz, high_hz)


def integrating(frequency_hz: Array, gain: Array) -> Array:
    """A gain that is nil at 0 Hz, with the double integral from acceleration to displacement: in s²."""
    return np.asarray(-gain / np.maximum(2 * np.pi * frequency_hz, 1e-9) ** 2)


def drift_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """From acceleration to high-passed displacement."""
    return integrating(frequency_hz, highpass_gain(frequency_hz, corner_hz))


def end_taper(count: int, ramp: float) -> Array:
    """Weights that rise from 0 to 1 over the first ``ramp`` samples, and fall over the last: Tukey's window."""
    from_end = np.minimum(np.arange(count), np.arange(count)[::-1])
    return np.asarray(np.sin(np.pi / 2 * np.minimum(from_end / ramp, 1)) ** 2)

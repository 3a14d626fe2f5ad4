"""The gain of the drift filter, which measured and predicted drift both pass."""

import numpy as np

from shearframe.arguments import Array

# Two more than the double integration needs, so that a sensor's bias and its slow change leave nothing.
DRIFT_FILTER_ORDER = 4


def highpass_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """The gain of the drift filter's Butterworth high-pass, run forward and backward."""
    ratio = (frequency_hz / corner_hz) ** (2 * DRIFT_FILTER_ORDER)
    return np.asarray(ratio / (1 + ratio))


def drift_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """The zero-phase drift filter, in s²: from acceleration to high-passed displacement."""
    omega = np.maximum(2 * np.pi * frequency_hz, 1e-9)
    return np.asarray(-highpass_gain(frequency_hz, corner_hz) / omega**2)

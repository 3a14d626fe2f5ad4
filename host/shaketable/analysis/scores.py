"""How well one trace follows another."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.signals.alignment import without_delay
from shaketable.signals.drift import filtered


def nrmse(predicted: Array, measured: Array) -> float:
    """The rms error over the rms of ``measured``; NaN if nothing was measured.

    Zero is a perfect match, and predicting no motion at all scores one.
    """
    energy = float(measured @ measured)
    if not energy > 0:
        return float("nan")
    return float(np.sqrt(np.sum((predicted - measured) ** 2) / energy))


def table_in_band(
    target_m_s2: Array, measured_m_s2: Array, rate_hz: float, band_hz: tuple[float, float]
) -> tuple[Array, Array]:
    """The target and what the table achieved, within its band, with the drive's delay taken out."""
    count = min(len(target_m_s2), len(measured_m_s2))
    both = np.column_stack([target_m_s2[:count], measured_m_s2[:count]])
    target, achieved = filtered(both, rate_hz, *band_hz).T
    return target, without_delay(target, achieved, rate_hz)

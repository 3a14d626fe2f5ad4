"""How well one trace follows another."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.signals.drift import filtered
from shaketable.signals.interpolation import between_samples

_LONGEST_LAG_S = 0.05


def nrmse(predicted: Array, measured: Array) -> float:
    """Zero is a perfect match, and predicting no motion at all scores one. NaN if nothing was measured."""
    energy = float(measured @ measured)
    return float(np.sqrt(np.sum((predicted - measured) ** 2) / energy)) if energy > 0 else float("nan")


def peak(values: Array) -> float:
    return float(np.abs(values).max(initial=0.0))


def table_in_band(
    target_m_s2: Array, measured_m_s2: Array, rate_hz: float, band_hz: tuple[float, float]
) -> tuple[Array, Array]:
    """The target and what the table achieved, within its band, with the drive's delay taken out."""
    count = min(len(target_m_s2), len(measured_m_s2))
    target, achieved = filtered(np.column_stack([target_m_s2[:count], measured_m_s2[:count]]), rate_hz, *band_hz).T
    reach = round(_LONGEST_LAG_S * rate_hz)
    if count <= 4 * reach or not target.any():
        return target, achieved
    lag = int(np.argmax(np.correlate(achieved, target[reach:-reach]))) - reach
    lags = lag + np.linspace(-0.6, 0.6, 25)
    matches = target @ between_samples(achieved, lags)
    return target, between_samples(achieved, lags[np.argmax(matches)])[:, 0]

"""Puts a motion onto the clock of sensors that are not on the board that played it."""

import numpy as np
from scipy import fft

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.signals.drift import filtered

_CLOCK_ERROR = 0.015  # two ceramic resonators, or a rate measured by the host


def on_sensor_clock(target_m_s2: Array, table_m_s2: Array, rate_hz: float, band_hz: tuple[float, float]) -> Array:
    """The target at the sensors' samples, with the delay and the clock error that best match the table's motion."""
    from scipy.interpolate import CubicSpline

    count = len(table_m_s2)
    if count < 4:
        return np.zeros(count)
    top_hz = min(band_hz[1], 0.4 * rate_hz)
    curve = CubicSpline(np.arange(len(target_m_s2)) / TICK_HZ, target_m_s2, extrapolate=False)
    length = round(len(target_m_s2) / TICK_HZ * rate_hz * (1 + _CLOCK_ERROR))
    size = fft.next_fast_len(count + length, real=True)
    measured = fft.rfft(filtered(table_m_s2[:, None], rate_hz, band_hz[0], top_hz)[:, 0], size)

    def sampled(stretch: float, delay: float, samples: int) -> Array:
        return np.asarray(np.nan_to_num(curve((np.arange(samples) - delay) * stretch / rate_hz)))

    def match(stretch: float) -> tuple[float, float, float]:
        fine = 8  # lags a sample
        correlation = fft.irfft(measured * fft.rfft(sampled(stretch, 0, length), size).conj(), fine * size)
        best = int(np.argmax(correlation[: fine * count]))  # the sensors were running before the motion began
        return float(correlation[best]) * stretch**0.5, stretch, best / fine

    best = max(match(stretch) for stretch in 1 + np.linspace(-_CLOCK_ERROR, _CLOCK_ERROR, 31))
    for width in (1e-3, 2e-4, 4e-5):
        best = max(match(stretch) for stretch in best[1] + np.linspace(-width, width, 9))
    return sampled(best[1], best[2], count)

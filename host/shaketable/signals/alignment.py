"""Lines a motion up in time with a measurement of it, by cross-correlation.

Unlike `shearframe.measure.alignment.align` it knows the sign, and that the sensors started first. Without those, a
steady sine would match as well half a cycle away.
"""

from typing import NamedTuple

import numpy as np
import scipy  # scipy.interpolate loads on first use
from scipy import fft

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.signals.drift import filtered
from shaketable.signals.interpolation import between_samples
from shearframe.measure.alignment import best_clock_ratio

_CLOCK_ERROR = 0.015  # two ceramic resonators, or a rate measured by the host
_LAGS_PER_SAMPLE = 8
_LONGEST_DRIVE_LAG_S = 0.05


class _Match(NamedTuple):
    correlation: float
    delay_samples: float


def on_sensor_clock(target_m_s2: Array, table_m_s2: Array, rate_hz: float, band_hz: tuple[float, float]) -> Array:
    """A motion at the samples of sensors that are not on the board that played it.

    Args:
        target_m_s2: The motion, at the table's tick.
        table_m_s2: What the table's sensor measured.
        rate_hz: The rate of that sensor.
        band_hz: The band in which the table follows its target.

    Returns:
        The target, with the delay and the clock error that best match the measurement.
    """
    count = len(table_m_s2)
    if count < 4:
        return np.zeros(count)
    top_hz = min(band_hz[1], 0.4 * rate_hz)
    curve = scipy.interpolate.CubicSpline(np.arange(len(target_m_s2)) / TICK_HZ, target_m_s2, extrapolate=False)
    length = round(len(target_m_s2) / TICK_HZ * rate_hz * (1 + _CLOCK_ERROR))
    size = fft.next_fast_len(count + length, real=True)
    measured = fft.rfft(filtered(table_m_s2[:, None], rate_hz, band_hz[0], top_hz)[:, 0], size)

    def sampled(clock_ratio: float, delay_samples: float, samples: int) -> Array:
        return np.asarray(np.nan_to_num(curve((np.arange(samples) - delay_samples) * clock_ratio / rate_hz)))

    def match(clock_ratio: float) -> _Match:
        cross = measured * fft.rfft(sampled(clock_ratio, 0, length), size).conj()
        correlation = fft.irfft(cross, _LAGS_PER_SAMPLE * size)
        lag = int(np.argmax(correlation[: _LAGS_PER_SAMPLE * count]))  # the sensors started before the motion
        return _Match(float(correlation[lag]) * clock_ratio**0.5, lag / _LAGS_PER_SAMPLE)

    clock_ratio = best_clock_ratio(lambda ratio: match(ratio).correlation, _CLOCK_ERROR)
    return sampled(clock_ratio, match(clock_ratio).delay_samples, count)


def without_delay(target: Array, achieved: Array, rate_hz: float) -> Array:
    """``achieved`` moved in time, by no more than a drive delays it, to where it best matches ``target``."""
    reach = round(_LONGEST_DRIVE_LAG_S * rate_hz)
    if len(target) <= 4 * reach or not target.any():
        return achieved
    whole_samples = int(np.argmax(np.correlate(achieved, target[reach:-reach]))) - reach
    lags = whole_samples + np.linspace(-0.6, 0.6, 25)
    matches = target @ between_samples(achieved, lags)
    return between_samples(achieved, lags[np.argmax(matches)])[:, 0]

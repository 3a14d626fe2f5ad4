"""From an acceleration at any step to a displacement at the table's tick that starts and ends at rest."""

import math
from collections.abc import Callable

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ

Gain = Callable[[Array], Array]

TICK_S = 1 / TICK_HZ
_FINE_HZ = 2000  # straight lines between samples this close lose 0.02 % at 15 Hz


def band_gain(frequency_hz: Array, zero_hz: float, from_hz: float, to_hz: float, end_hz: float) -> Array:
    """1 between ``from_hz`` and ``to_hz``, falling along a cosine to 0 at ``zero_hz`` and ``end_hz``."""
    fraction = np.interp(frequency_hz, [zero_hz, from_hz, to_hz, end_hz], [0, 1, 1, 0])
    gain: Array = np.sin(np.pi / 2 * fraction) ** 2
    return gain


def filtered(values: Array, dt_s: float, gain: Gain | None = None, finer: int = 1) -> Array:
    """A zero-phase filter of a signal that is zero outside its samples, returned at ``dt_s / finer``."""
    from scipy import fft  # scipy waits until it is needed, so that a bad file is refused at once

    padding = min(math.ceil(10 / dt_s), 4 * len(values))  # so that the ends do not wrap round into each other
    size = fft.next_fast_len(len(values) + padding, real=True)
    spectrum = fft.rfft(values, size)
    if gain:
        spectrum *= gain(fft.rfftfreq(size, dt_s))
    if finer > 1 and size % 2 == 0:
        spectrum[-1] /= 2  # the bin at half the rate now has a mirror image
    result: Array = fft.irfft(spectrum, size * finer)[: (len(values) - 1) * finer + 1] * finer
    return result


def to_ticks(accel: Array, dt_s: float, top_hz: float = TICK_HZ / 2, bottom_hz: float = 0) -> Array:
    """Resample to the table's tick. Nothing is left above ``top_hz``, or below 60 % of ``bottom_hz``."""

    def gain(frequency_hz: Array) -> Array:
        zero_hz = 0.6 * bottom_hz if bottom_hz else -1
        return band_gain(frequency_hz, zero_hz, bottom_hz, max(0.85 * top_hz, bottom_hz), top_hz)

    finer = max(1, math.ceil(dt_s * _FINE_HZ - 1e-9))
    fine = filtered(accel, dt_s, gain, finer)
    ticks = max(3, math.floor((len(accel) - 1) * dt_s * TICK_HZ + 1e-6) + 1)
    return np.asarray(np.interp(np.arange(ticks) * TICK_S, np.arange(len(fine)) * (dt_s / finer), fine, right=0))


def integrate(accel: Array, dt_s: float, drift_hz: float) -> Array:
    """The baseline-corrected double integral: zero at both ends, and at rest outside them.

    It is the displacement d that makes Σ (d'' − a)² + ω⁴ d² least, with ω = 2π ``drift_hz``. Away from the ends that
    is a zero-phase high-pass of gain f⁴ / (f⁴ + drift_hz⁴), and at the ends it needs no taper.
    """
    from scipy.linalg import solveh_banded

    inner = len(accel) - 2
    if inner < 1:
        return np.zeros(len(accel))
    weight = max((2 * np.pi * drift_hz * dt_s) ** 4, 1e-12)  # any less would be lost in rounding beside the 6
    bands = np.tile([[6 + weight], [-4], [1]], inner)[:inner]
    return np.pad(solveh_banded(bands, np.diff(accel, 2) * dt_s**2, lower=True), 1)


def second_derivative(displacement: Array, dt_s: float = TICK_S) -> Array:
    """A table that moves evenly from one setpoint to the next has exactly this acceleration below half the rate."""
    return np.diff(displacement, 2, prepend=0, append=0) / dt_s**2


def energy_frequencies_hz(accel: Array, dt_s: float, fractions: tuple[float, ...]) -> tuple[float, ...]:
    """The frequencies below which each fraction of the squared acceleration lies."""
    from scipy import fft

    size = fft.next_fast_len(max(len(accel), 4096), real=True)
    energy = np.cumsum(np.abs(fft.rfft(accel, size)) ** 2)
    return tuple(float(np.searchsorted(energy, fraction * energy[-1])) / (size * dt_s) for fraction in fractions)

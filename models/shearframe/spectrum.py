"""The elastic response spectrum."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import GRAVITY_M_S2, Array, ModelError, number, series
from shearframe.newmark import time_step

# A period shorter than this many samples is followed between the samples too, or its peak would be missed.
_SAMPLES_PER_PERIOD = 10
# A much stiffer oscillator just follows the ground, whose peak is at a sample.
_MOST_SUBSTEPS = 20


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Peak responses of one-mass oscillators, one for each period.

    Attributes:
        periods_s: The oscillators' natural periods.
        damping_ratio: Their damping, as a fraction of critical.
        sd_m: The spectral displacement, which is the peak relative to the ground.
    """

    periods_s: Array
    damping_ratio: float
    sd_m: Array

    @property
    def psv_m_s(self) -> Array:
        """The pseudo-velocity, ω times the spectral displacement."""
        return 2 * np.pi / self.periods_s * self.sd_m

    @property
    def psa_g(self) -> Array:
        """The pseudo-acceleration, ω² times the spectral displacement, in g."""
        return (2 * np.pi / self.periods_s) ** 2 * self.sd_m / GRAVITY_M_S2


def response_spectrum(
    accel_m_s2: ArrayLike, dt_s: float, periods_s: ArrayLike, damping_ratio: float = 0.05
) -> Spectrum:
    """The elastic response spectrum, from the exact solution for straight lines between the samples.

    Args:
        accel_m_s2: The ground's acceleration at each sample.
        dt_s: The time between samples.
        periods_s: The natural periods to solve for.
        damping_ratio: A fraction of critical.

    Returns:
        Peak displacement, pseudo-velocity and pseudo-acceleration at each period.
    """
    accel = series("accel_m_s2", accel_m_s2)
    step = time_step(dt_s)
    periods = series("periods_s", periods_s, "positive")
    ratio = number("damping_ratio", damping_ratio, "non-negative")
    if ratio >= 1:
        raise ModelError(f"damping_ratio must be below 1, not {ratio:g}: write 0.05 for 5 %.", "damping_ratio")
    if not 1e-6 <= periods.min() <= periods.max() <= 1e4:
        raise ModelError("periods_s must lie between 1e-6 and 1e4 s.", "periods_s")
    peaks = np.empty(periods.size)
    for i, period in enumerate(periods):
        parts = min(_MOST_SUBSTEPS, math.ceil(_SAMPLES_PER_PERIOD * step / period - 1e-9))
        fine = subdivide(accel, parts)
        displacement = exact_displacement(fine, step / parts, period, ratio)
        peaks[i] = max(displacement.max(), -displacement.min())
    return Spectrum(periods.copy(), ratio, peaks)


def subdivide(samples: Array, parts: int) -> Array:
    """The same straight lines, sampled ``parts`` times as often."""
    if parts == 1:
        return samples
    return np.interp(np.arange((samples.size - 1) * parts + 1) / parts, np.arange(samples.size), samples)


def exact_displacement(accel_m_s2: Array, dt_s: float, period_s: float, damping_ratio: float) -> Array:
    """One mass from rest, exactly, with the ground's acceleration straight between samples (Nigam and Jennings).

    The displacement is −Im(q)/ω_d, where q̇ = s q + a and s is the oscillator's upper pole.
    """
    from scipy.linalg.blas import dtbsv

    omega = 2 * math.pi / period_s
    damped = omega * math.sqrt(1 - damping_ratio**2)
    pole = complex(-damping_ratio * omega, damped)
    growth = complex(np.expm1(pole * dt_s))
    new = (growth / (pole * dt_s) - 1) / pole
    old = growth / pole - new
    back = (1 + growth).conjugate()
    numerator = -np.array([new, old - back * new, -back * old]).imag / damped
    at_rest = np.array([new, -back * new]).imag / damped * accel_m_s2[0]
    loads = np.convolve(accel_m_s2, numerator)
    loads[:2] += at_rest
    # The recursion is a banded triangular system. scipy.signal.lfilter is no quicker, and takes a second to import.
    # BLAS solves it a third faster when it is stored as its transpose.
    bands = np.empty((3, len(accel_m_s2)), order="F")
    bands[0] = abs(back) ** 2
    bands[1] = -2 * back.real
    displacement: Array = dtbsv(2, bands, loads[: len(accel_m_s2)], trans=1, diag=1, overwrite_x=1)
    return displacement

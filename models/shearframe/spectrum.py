"""The elastic response spectrum."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shearframe.arguments import GRAVITY_M_S2, Array, ModelError, number, series
from shearframe.brief import brief
from shearframe.newmark import time_step

# Published spectra join the samples with straight lines, which lose (π Δt / T)² / 3 of a wave: 0.8 % at 20 samples a
# period, and 37 % at 3. Between these numbers of samples a period, the band-limited wave takes over from them.
_HANDOVER = (14, 20)
_STEPS_PER_PERIOD = 40  # along the band-limited wave
_MOST_SUBSTEPS = 32  # a much stiffer oscillator just follows the ground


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

    def __repr__(self) -> str:
        return brief(
            self, periods=self.periods_s.size, damping_ratio=self.damping_ratio, highest_psa_g=self.psa_g.max()
        )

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
    """The elastic response spectrum, with the free swing after the last sample.

    Each oscillator is solved exactly. At periods of 20 samples or more the ground's acceleration is straight between
    the samples, as in published spectra. At shorter ones it turns into the band-limited wave through them.

    Args:
        accel_m_s2: The ground's acceleration at each sample.
        dt_s: The time between samples.
        periods_s: The natural periods to solve for.
        damping_ratio: A fraction of critical.

    Returns:
        Peak displacement, pseudo-velocity and pseudo-acceleration at each period.
    """
    accel, step, periods, ratio = spectrum_arguments(accel_m_s2, dt_s, periods_s, damping_ratio)
    samples_per_period = periods / step
    smooth_shares = band_limited_share(samples_per_period)
    each_parts = substeps(samples_per_period)
    finest = each_parts[smooth_shares > 0].max(initial=1)
    wave = band_limited(accel, finest)
    peaks = np.zeros(periods.size)
    for i, (period, share, parts) in enumerate(zip(periods, smooth_shares, each_parts, strict=True)):
        if share < 1:
            peaks[i] += (1 - share) * _peak(accel, step, period, ratio)
        if share > 0:
            peaks[i] += share * _peak(wave[:: finest // parts], step / parts, period, ratio)
    return Spectrum(periods.copy(), ratio, peaks)


def spectrum_arguments(
    accel_m_s2: ArrayLike, dt_s: float, periods_s: ArrayLike, damping_ratio: float
) -> tuple[Array, float, Array, float]:
    """What every kind of spectrum takes, checked."""
    periods = series("periods_s", periods_s, "positive")
    ratio = number("damping_ratio", damping_ratio, "non-negative")
    if ratio >= 1:
        raise ModelError(f"damping_ratio must be below 1, not {ratio:g}: write 0.05 for 5 %.", "damping_ratio")
    if not 1e-6 <= periods.min() <= periods.max() <= 1e4:
        raise ModelError("periods_s must lie between 1e-6 and 1e4 s.", "periods_s")
    return series("accel_m_s2", accel_m_s2), time_step(dt_s), periods, ratio


def band_limited_share(samples_per_period: Array | float) -> Array:
    """How far the band-limited wave has taken over from straight lines, from 0 to 1."""
    return np.asarray(np.interp(samples_per_period, _HANDOVER, (1, 0)))


def substeps(samples_per_period: Array | float) -> NDArray[np.int64]:
    """The steps in each sample along that wave. Powers of two, so that one fine wave serves every period."""
    wanted = np.clip(_STEPS_PER_PERIOD / samples_per_period, 1, _MOST_SUBSTEPS)
    return np.asarray(2 ** np.ceil(np.log2(wanted)), np.int64)


def band_limited(samples: Array, parts: int) -> Array:
    """The wave through the samples that holds nothing above half their rate, sampled ``parts`` times as often."""
    if parts == 1:
        return samples
    from scipy import fft

    # A record that starts or ends off zero would ring there, so the line between its ends is kept apart.
    line = np.linspace(samples[0], samples[-1], (samples.size - 1) * parts + 1)
    size = 2 * fft.next_fast_len(samples.size // 2 + 256, real=True)  # the ends must not wrap round into each other
    transform = fft.rfft(samples - line[::parts], size)
    transform[-1] /= 2  # the bin at half the rate now has a mirror image
    wave: Array = line + parts * fft.irfft(transform, size * parts)[: line.size]
    return wave


def _peak(accel_m_s2: Array, dt_s: float, period_s: float, damping_ratio: float) -> float:
    """The largest displacement at any sample, or in the free swing after the last."""
    displacement = exact_displacement(accel_m_s2, dt_s, period_s, damping_ratio)
    forced = float(max(displacement.max(), -displacement.min()))
    if displacement.size < 2 or period_s < 4 * dt_s:  # one so stiff follows the ground, and swings no further after it
        return forced
    pole, growth, old, new = _recursion(dt_s, period_s, damping_ratio)
    # The last two displacements give the imaginary parts of q, and the step between them gives the rest.
    before, last = -pole.imag * displacement[-2:]
    load = old * accel_m_s2[-2] + new * accel_m_s2[-1]
    real_before = (last - load.imag - growth.real * before) / growth.imag
    state = growth * complex(real_before, before) + load
    turn_s = -cmath.phase(pole * state) % math.pi / pole.imag  # the first turning point is the furthest
    return max(forced, abs((state * cmath.exp(pole * turn_s)).imag) / pole.imag)


def _recursion(dt_s: float, period_s: float, damping_ratio: float) -> tuple[complex, complex, complex, complex]:
    """The pole s, and the factors of one step of q̇ = s q + a: on q, on the old a, and on the new a."""
    omega = 2 * math.pi / period_s
    pole = omega * complex(-damping_ratio, math.sqrt(1 - damping_ratio**2))
    change = complex(np.expm1(pole * dt_s))
    new = (change / (pole * dt_s) - 1) / pole
    return pole, 1 + change, change / pole - new, new


def exact_displacement(accel_m_s2: Array, dt_s: float, period_s: float, damping_ratio: float) -> Array:
    """One mass from rest, exactly, with the ground's acceleration straight between samples (Nigam and Jennings).

    The displacement is −Im(q)/ω_d, where q̇ = s q + a and s is the oscillator's upper pole.
    """
    from scipy.linalg.blas import dtbsv

    pole, growth, old, new = _recursion(dt_s, period_s, damping_ratio)
    damped = pole.imag
    back = growth.conjugate()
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

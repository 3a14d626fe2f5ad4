"""The constant-ductility spectrum: how strong an oscillator must be to yield no further than allowed."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import GRAVITY_M_S2, Array, ModelError, number
from shearframe.brief import brief
from shearframe.parts import hardening_ratios
from shearframe.spectrum import band_limited, band_limited_share, response_spectrum, spectrum_arguments

MOST_DUCTILITY = 100
_STEPS_PER_PERIOD = 64  # Newmark's method then lengthens it by under 0.1 %
_MOST_SUBSTEPS = 64
_LANES = 32  # strengths that are tried at once, which the processor takes side by side
# Ductility does not rise steadily as strength falls, so strengths are tried downward in steps of 2 %.
_WEAKER = 0.98 ** np.arange(_LANES)
_LEAST_STRENGTH = 1e-6  # of the elastic one


@dataclass(frozen=True, eq=False)
class DuctilitySpectrum:
    """The strengths of bilinear oscillators that each reach one ductility.

    Attributes:
        periods_s: Their elastic periods.
        damping_ratio: Their damping, as a fraction of critical.
        ductility: Their peak displacement over that at yield.
        yield_g: The largest strength over weight that gives it.
        elastic_g: The least strength over weight that does not yield.
    """

    periods_s: Array
    damping_ratio: float
    ductility: float
    yield_g: Array
    elastic_g: Array

    def __repr__(self) -> str:
        return brief(self, periods=self.periods_s.size, damping_ratio=self.damping_ratio, ductility=self.ductility)

    @property
    def sd_m(self) -> Array:
        """The peak displacement."""
        return self.ductility * self.yield_g * GRAVITY_M_S2 * (self.periods_s / (2 * np.pi)) ** 2


def ductility_spectrum(
    accel_m_s2: ArrayLike,
    dt_s: float,
    periods_s: ArrayLike,
    ductility: float,
    damping_ratio: float = 0.05,
    hardening_ratio: float = 0.0,
) -> DuctilitySpectrum:
    """The constant-ductility spectrum, with the free swing after the last sample.

    Args:
        accel_m_s2: The ground's acceleration at each sample.
        dt_s: The time between samples.
        periods_s: The elastic periods to solve for.
        ductility: The peak displacement over that at yield, 1 or more.
        damping_ratio: A fraction of critical, of the elastic oscillator.
        hardening_ratio: The stiffness after yield over that before.

    Returns:
        The strength over weight at each period.
    """
    accel, step, periods, ratio = spectrum_arguments(accel_m_s2, dt_s, periods_s, damping_ratio)
    wanted = number("ductility", ductility)
    if not 1 <= wanted <= MOST_DUCTILITY:
        raise ModelError(f"ductility must lie between 1 and {MOST_DUCTILITY}, not {wanted:g}.", "ductility")
    hardening = float(hardening_ratios(number("hardening_ratio", hardening_ratio, "non-negative"), 1)[0])
    elastic_g = response_spectrum(accel, step, periods, ratio).psa_g
    yield_g = elastic_g.copy()
    if wanted > 1 and accel.any():
        for i, period in enumerate(periods):
            wave, fine_s = _wave(accel, step, period)
            oscillator = _Oscillator(wave, fine_s, 2 * math.pi / period, ratio, hardening)
            yield_g[i] = oscillator.strength_for(wanted, elastic_g[i] * GRAVITY_M_S2) / GRAVITY_M_S2
    return DuctilitySpectrum(periods.copy(), ratio, wanted, yield_g, elastic_g)


def _wave(accel: Array, dt_s: float, period_s: float) -> tuple[Array, float]:
    """The ground as the elastic spectrum takes it, then at rest for a period, at a step that suits the oscillator."""
    parts = min(_MOST_SUBSTEPS, math.ceil(_STEPS_PER_PERIOD * dt_s / period_s))
    wave = np.interp(np.arange((accel.size - 1) * parts + 1) / parts, np.arange(accel.size), accel)
    if smooth := band_limited_share(period_s / dt_s):
        wave += smooth * (band_limited(accel, parts) - wave)
    return np.pad(wave, (0, math.ceil(period_s * parts / dt_s))), dt_s / parts


@dataclass(frozen=True, eq=False)
class _Oscillator:
    accel_m_s2: Array
    dt_s: float
    omega: float
    damping_ratio: float
    hardening_ratio: float

    def ductilities(self, strengths_m_s2: Array) -> Array:
        from shearframe.yielding import oscillator_peaks  # which loads numba

        peaks_m = oscillator_peaks(
            self.accel_m_s2, self.dt_s, self.omega, self.damping_ratio, self.hardening_ratio, strengths_m_s2
        )
        return np.asarray(peaks_m * self.omega**2 / strengths_m_s2)

    def strength_for(self, ductility: float, elastic_m_s2: float) -> float:
        """The largest strength over mass that reaches ``ductility``."""
        strengths = elastic_m_s2 * _WEAKER
        while not (reached := self.ductilities(strengths) >= ductility).any():
            if strengths[-1] < _LEAST_STRENGTH * elastic_m_s2:
                return math.nan
            strengths = strengths[-1] * _WEAKER
        first = int(reached.argmax())
        finer = np.linspace(strengths[max(first - 1, 0)], strengths[first], _LANES)
        return float(finer[np.argmax(self.ductilities(finer) >= ductility)])

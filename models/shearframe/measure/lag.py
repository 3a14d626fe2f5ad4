"""How far apart two sensors' clocks are, from the shaking that both measured. It needs no model of the building.

Away from its resonances a lightly damped building moves with the table or against it, so twice the phase between two
levels is zero. A clock's offset adds a phase that grows with frequency, and the offset is the delay that removes it.
Heavy damping looks like a delay too, except in slow shaking, which carries any building along as one body.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shearframe.arguments import Array, ComplexArray
from shearframe.measure import TINY
from shearframe.measure.spectra import Spectra, coherence, cross_spectra, power

_HIGHEST_HZ = 30.0  # above the modes of a model, the sensors' own filters turn the phase too
_SEGMENT_S = 4.0
_SEARCH_S = 0.3
_POOR_FIT = 0.6
_GOOD_FIT = 0.95
_BEYOND_DAMPING_S = 0.2  # no model's damping passes for so long a delay
_SLOW_AGREES_S = 0.004

StampsVerdict = Literal["fit", "uncertain", "wrong"]


@dataclass(frozen=True)
class Lag:
    seconds: float  # how much later the second series shows the same moment
    sharp: bool  # good to a few milliseconds; if not, damping may have added some tens
    stamps: StampsVerdict  # on the lag that the time stamps claim


@dataclass(frozen=True)
class _CoherentBins:
    """The frequencies at which two series are coherent, once the second has been moved earlier by ``shift_s``."""

    shift_s: float
    frequency_hz: Array
    phases: NDArray[np.complex128]  # the doubled phase, as a vector whose length is how far it can be trusted
    slow: NDArray[np.bool_]  # below the first mode

    def fits(self, lags_s: Array) -> Array:
        """1 for a lag that explains the phase at every frequency."""
        return lag_scores(self.frequency_hz, self.phases, lags_s - self.shift_s)

    def slow_lag_s(self, near_s: float) -> float | None:
        if self.slow.sum() < 2:
            return None
        omega = 4 * np.pi * self.frequency_hz[self.slow]
        left = np.unwrap(np.angle(self.phases[self.slow] * np.exp(1j * omega * (near_s - self.shift_s))))
        return near_s - float(np.average(left / omega, weights=omega * np.abs(self.phases[self.slow])))


@dataclass(frozen=True)
class _LagFit:
    lag_s: float
    fit: float
    bins: _CoherentBins


def find_lag(table: Array, floor: Array, dt_s: float, stamped_s: float = 0.0) -> Lag | None:
    """The lag between two series with one time step, or None if the shaking does not show it."""
    table = table - np.median(table)
    floor = floor - np.median(floor)
    shifts = dict.fromkeys([0, *_rough_shifts(table, floor, dt_s)])
    found = [match for shift in shifts if (match := _refine(table, floor, dt_s, shift))]
    if not found:
        return None
    # A motion played twice matches its own repeat as well, but over fewer coherent frequencies.
    best = max(found, key=lambda match: match.fit * np.abs(match.bins.phases).sum())
    seconds = best.lag_s
    slow_s = best.bins.slow_lag_s(seconds)
    slow_error_s = np.inf if slow_s is None else abs(slow_s - seconds)
    sharp = best.fit > _GOOD_FIT or (best.fit > 0.85 and slow_error_s < _SLOW_AGREES_S)
    error_s = abs(seconds - stamped_s)
    stamps: StampsVerdict
    if error_s < 2 * _SLOW_AGREES_S or best.bins.fits(np.array([stamped_s]))[0] > 0.75 * best.fit:
        stamps = "fit"
    elif sharp or error_s > _BEYOND_DAMPING_S or slow_error_s < 0.3 * error_s:
        stamps = "wrong"
    else:
        stamps = "fit" if slow_s is not None and abs(slow_s - stamped_s) < 0.5 * error_s else "uncertain"
    return Lag(seconds if sharp or slow_s is None else slow_s, sharp, stamps)


def _rough_shifts(first: Array, second: Array, dt_s: float) -> list[int]:
    """The peaks of the whitened cross-correlation. Unwhitened, it would ring at the building's first mode."""
    from scipy.fft import next_fast_len

    size = next_fast_len(len(first) + len(second), real=True)
    cross = np.fft.rfft(second, size) * np.fft.rfft(first, size).conj()
    band = np.fft.rfftfreq(size, dt_s) <= _HIGHEST_HZ
    floor = 0.3 * np.median(np.abs(cross[band])) + 1e-3 * np.abs(cross).mean() + 1e-300
    strength = np.abs(np.fft.irfft(band * cross / (np.abs(cross) + floor), size))
    shifts = []
    for _ in range(3):
        peak = int(strength.argmax())
        shifts.append(peak if peak < len(second) else peak - size)
        near = round(_SEARCH_S / dt_s)
        strength[np.arange(peak - near, peak + near + 1) % size] = 0
    return shifts


def _refine(first: Array, second: Array, dt_s: float, shift: int) -> _LagFit | None:
    """The lag near a shift, unless another lag fits about as well."""
    match = None
    for reach_s in (_SEARCH_S, 0.02):  # the second pass has the segments lined up, which makes them more coherent
        bins = _coherent_bins(first, second, dt_s, shift)
        if bins is None:
            return None
        lags_s = bins.shift_s + np.linspace(-reach_s, reach_s, 801)
        fits = bins.fits(lags_s)
        best = int(fits.argmax())
        quarter_period_s = 0.25 / np.average(bins.frequency_hz, weights=abs(bins.phases))
        alternatives = fits[np.abs(lags_s - lags_s[best]) > quarter_period_s]
        if not fits[best] >= _POOR_FIT or alternatives.max(initial=0) > 0.9 * fits[best]:
            return None
        match = _LagFit(float(lags_s[best]), float(fits[best]), bins)
        shift = round(match.lag_s / dt_s)
    return match


def _coherent_bins(first: Array, second: Array, dt_s: float, shift: int) -> _CoherentBins | None:
    first = first[max(-shift, 0) :]
    second = second[max(shift, 0) :]
    count = min(len(first), len(second))
    length = min(round(_SEGMENT_S / dt_s), count // 3)
    if length < max(16, 1 / dt_s):
        return None
    frequency_hz, cross, _ = cross_spectra(np.column_stack([first[:count], second[:count]]), dt_s, length)
    first_power, second_power = power(cross).T
    coherent = coherence(cross)[:, 0]
    band = (np.arange(len(cross)) > 1) & (frequency_hz <= min(_HIGHEST_HZ, 0.4 / dt_s)) & (coherent > 0.7)
    # The skirts of one loud tone are coherent too, but tell of that tone only.
    band &= first_power > 1e-5 * first_power[2:].max()
    band &= second_power > 1e-6 * second_power[2:].max()
    if band.sum() < 12:
        return None
    gain = np.sqrt(second_power / first_power)[band]
    slow = np.logical_and.accumulate((gain > 0.8) & (gain < 1.4)) & (coherent[band] > 0.95)
    return _CoherentBins(shift * dt_s, frequency_hz[band], doubled_phase(cross)[band, 0], slow)


def lags(spectra: Spectra, limit_s: float) -> Array:
    """How late each floor's sensor is against the table's, with no model; zero where the data cannot tell."""
    bins = spectra.driven
    frequency_hz = spectra.frequency_hz[bins]
    found = np.zeros(spectra.cross.shape[1] - 1)
    if len(frequency_hz) < 8 or frequency_hz[-1] < 2 * frequency_hz[0] or limit_s <= 0:
        return found
    trials_s = np.linspace(-limit_s, limit_s, 2 * int(min(100 * limit_s * frequency_hz[-1], 1000)) + 3)
    scores = lag_scores(frequency_hz, doubled_phase(spectra.cross[bins]), trials_s)
    best = scores.max(axis=0)
    clear = (best > 0.6) & (best > scores[len(trials_s) // 2] + 0.15)
    return np.where(clear, trials_s[scores.argmax(axis=0)], found)


def doubled_phase(cross: ComplexArray) -> ComplexArray:
    """Twice each later channel's phase against channel 0, as a vector that is short where coherence is poor.

    Away from its resonances a lightly damped building moves with the table or against it, so twice
    the phase between two levels is zero. What is left is the offset between their clocks.
    """
    return np.asarray(np.exp(2j * np.angle(cross[:, 1:, 0])) * coherence(cross) ** 8)


def lag_scores(frequency_hz: Array, phases: ComplexArray, lags_s: Array) -> Array:
    """How well each trial lag explains the phase: 1 if it does so at every frequency.

    Args:
        frequency_hz: The frequencies to judge by.
        phases: ``doubled_phase`` at those frequencies, for one channel or with a column for each.
        lags_s: Trials of how much later than channel 0 a channel shows the same moment.

    Returns:
        A score for each trial, with the columns of ``phases``.
    """
    turns = np.exp(4j * np.pi * np.outer(lags_s, frequency_hz))
    return np.asarray((turns @ phases).real / (np.abs(phases).sum(axis=0) + TINY))

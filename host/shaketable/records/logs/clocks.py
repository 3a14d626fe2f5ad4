"""How far apart two sensors' clocks are, from the shaking that both felt. It needs no model of the building.

Away from its resonances a lightly damped building moves with the table or against it, so twice the phase between two
levels is zero. A clock's offset adds a phase that grows with frequency, and the offset is the delay that removes it.
Heavy damping looks like a delay too, except in slow shaking, which carries any building along as one body.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shaketable.records.trace import Floats

_HIGHEST_HZ = 30.0  # above the modes of a model, the sensors' own filters turn the phase too
_SEGMENT_S = 4.0
_SEARCH_S = 0.3
_POOR_FIT, _GOOD_FIT = 0.6, 0.95
_BEYOND_DAMPING_S = 0.2  # no model's damping passes for so long a delay
_SLOW_AGREES_S = 0.004

Verdict = Literal["fit", "doubtful", "wrong"]


@dataclass(frozen=True)
class Lag:
    seconds: float  # how much later the second series shows the same moment
    sharp: bool  # good to a few milliseconds; if not, damping may have added some tens
    stamps: Verdict  # on the lag that the time stamps claim


@dataclass(frozen=True)
class _Lines:
    """The frequencies at which two series are coherent, once the second has been moved earlier by ``shift_s``."""

    shift_s: float
    frequency_hz: Floats
    phases: NDArray[np.complex128]  # the doubled phase, as a vector whose length is how far it can be trusted
    slow: NDArray[np.bool_]  # below the first mode

    def fits(self, lags_s: Floats) -> Floats:
        """1 for a lag that explains the phase at every frequency."""
        turns = np.exp(4j * np.pi * np.outer(lags_s - self.shift_s, self.frequency_hz))
        return np.asarray((turns @ self.phases).real / np.abs(self.phases).sum())

    def slow_lag_s(self, near_s: float) -> float | None:
        if self.slow.sum() < 2:
            return None
        omega = 4 * np.pi * self.frequency_hz[self.slow]
        left = np.unwrap(np.angle(self.phases[self.slow] * np.exp(1j * omega * (near_s - self.shift_s))))
        return near_s - float(np.average(left / omega, weights=omega * np.abs(self.phases[self.slow])))


def find_lag(table: Floats, floor: Floats, dt_s: float, stamped_s: float = 0.0) -> Lag | None:
    """The lag between two series with one time step, or None if the shaking does not show it."""
    table, floor = table - np.median(table), floor - np.median(floor)
    shifts = dict.fromkeys([0, *_rough_shifts(table, floor, dt_s)])
    found = [match for shift in shifts if (match := _refine(table, floor, dt_s, shift))]
    if not found:
        return None
    # A motion played twice matches its own repeat as well, but over fewer coherent frequencies.
    seconds, fit, lines = max(found, key=lambda match: match[1] * np.abs(match[2].phases).sum())
    slow_s = lines.slow_lag_s(seconds)
    slow_error_s = np.inf if slow_s is None else abs(slow_s - seconds)
    sharp = fit > _GOOD_FIT or (fit > 0.85 and slow_error_s < _SLOW_AGREES_S)
    error_s = abs(seconds - stamped_s)
    stamps: Verdict
    if error_s < 2 * _SLOW_AGREES_S or lines.fits(np.array([stamped_s]))[0] > 0.75 * fit:
        stamps = "fit"
    elif sharp or error_s > _BEYOND_DAMPING_S or slow_error_s < 0.3 * error_s:
        stamps = "wrong"
    else:
        stamps = "fit" if slow_s is not None and abs(slow_s - stamped_s) < 0.5 * error_s else "doubtful"
    return Lag(seconds if sharp or slow_s is None else slow_s, sharp, stamps)


def _rough_shifts(first: Floats, second: Floats, dt_s: float) -> list[int]:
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


def _refine(first: Floats, second: Floats, dt_s: float, shift: int) -> tuple[float, float, _Lines] | None:
    """The lag near a shift and its fit, unless another lag fits about as well."""
    result = None
    for reach_s in (_SEARCH_S, 0.02):  # the second pass has the segments lined up, which makes them more coherent
        lines = _coherent_lines(first, second, dt_s, shift)
        if lines is None:
            return None
        lags_s = lines.shift_s + np.linspace(-reach_s, reach_s, 801)
        fits = lines.fits(lags_s)
        best = int(fits.argmax())
        rivals = fits[np.abs(lags_s - lags_s[best]) > 0.25 / np.average(lines.frequency_hz, weights=abs(lines.phases))]
        if not fits[best] >= _POOR_FIT or rivals.max(initial=0) > 0.9 * fits[best]:
            return None
        result = float(lags_s[best]), float(fits[best]), lines
        shift = round(result[0] / dt_s)
    return result


def _coherent_lines(first: Floats, second: Floats, dt_s: float, shift: int) -> _Lines | None:
    first, second = first[max(-shift, 0) :], second[max(shift, 0) :]
    count = min(len(first), len(second))
    length = min(round(_SEGMENT_S / dt_s), count // 3)
    if length < max(16, 1 / dt_s):
        return None
    a, b = (
        np.fft.rfft(np.lib.stride_tricks.sliding_window_view(x[:count], length)[:: length // 4] * np.hanning(length))
        for x in (first, second)
    )
    frequency_hz = np.fft.rfftfreq(length, dt_s)
    cross, power_a, power_b = (b * a.conj()).sum(axis=0), (np.abs(a) ** 2).sum(axis=0), (np.abs(b) ** 2).sum(axis=0)
    coherence = np.abs(cross) ** 2 / (power_a * power_b + 1e-300)
    band = (np.arange(len(cross)) > 1) & (frequency_hz <= min(_HIGHEST_HZ, 0.4 / dt_s))
    # The skirts of one loud tone are coherent too, but tell of that tone only.
    band &= (coherence > 0.7) & (power_a > 1e-5 * power_a[2:].max()) & (power_b > 1e-6 * power_b[2:].max())
    if band.sum() < 12:
        return None
    gain = np.sqrt(power_b / power_a)[band]
    slow = np.logical_and.accumulate((gain > 0.8) & (gain < 1.4)) & (coherence[band] > 0.95)
    return _Lines(shift * dt_s, frequency_hz[band], (np.exp(2j * np.angle(cross)) * coherence**8)[band], slow)

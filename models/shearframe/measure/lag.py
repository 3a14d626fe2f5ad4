"""How far apart two sensors' clocks are, from the shaking that both measured. It needs no model of the building.

Away from its resonances a lightly damped building moves with the table or against it, so twice the phase between two
levels is zero. A clock's offset adds a phase that grows with frequency, and the offset is the delay that removes it.
Heavy damping looks like a delay too, except in slow shaking, which carries any building along as one body.
A building that yields lets the shaking travel up as a wave, which is a true delay. But then it never turns from moving
with the table to moving against it, as it does through a sharp resonance.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, Self

import numpy as np
from scipy.fft import next_fast_len

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.measure import TINY
from shearframe.measure.spectra import Spectra, coherence, cross_spectra, power

# The frequencies that are used
_HIGHEST_HZ = 30.0  # above the modes of a model, the sensors' own filters turn the phase too
_HIGHEST_OF_RATE = 0.4
_SEGMENT_S = 4.0
_SHORTEST_SEGMENT = 16  # samples
_COHERENT = 0.7
_SKIRTS = (1e-5, 1e-6)  # of each series' top power: a loud tone's skirts are coherent too, but tell of that tone only
_FEWEST_BINS = 12
_FEWEST_DRIVEN_BINS = 8  # which are more coherent
_LEAST_RANGE = 2.0  # from the lowest of those to the highest; in less, a lag cannot be told from a phase
_ONE_BODY_GAIN = (0.8, 1.4)
_ONE_BODY_COHERENCE = 0.95

# A fit is the mean cosine of what a lag leaves of the doubled phase
_SEARCHES_S = (0.3, 0.02)  # the second has the segments lined up, which makes them more coherent
_POOR_FIT = 0.6
_FAIR_FIT = 0.85
_GOOD_FIT = 0.95
_RIVAL = 0.9  # of the best fit: another lag that reaches this leaves the answer open
_RULED_OUT = 0.75  # of the best fit, for a lag that is claimed
_BETTER = 0.15  # than no lag at all, for one that is worth taking out before a fit

# Whether damping or a clock makes the delay
_AGREES_S = 0.004  # what light damping passes for
_TRIFLING_S = 2 * _AGREES_S
_BEYOND_DAMPING_S = 0.2  # no model's damping passes for so long a delay
_SLOW_CONFIRMS = 0.3  # of the way from the best lag to the stamps', where slow shaking may put it
_SLOW_REFUTES = 0.5  # of the way back
_ERRORS = 3.0  # by which a lag must differ from the stamps', if no resonance shows that the damping is light
_EITHER_WAY = 0.05  # of the frequencies, by weight: the fewest with the table and against it, that show a resonance

# How a sensor's clock stands to the table's: one logger; or its own, aligned well, roughly, or not at all.
Clock = Literal["shared", "aligned", "rough", "unknown"]
# The standard error of their timing. One logger reads its sensors in turn.
LAG_ERRORS_S: dict[Clock, float] = {"shared": 0.0005, "aligned": 0.003, "rough": 0.01, "unknown": math.inf}


class Stamps(Enum):
    """What the shaking says of the lag that the time stamps claim."""

    FIT = auto()
    UNCERTAIN = auto()
    WRONG = auto()


@dataclass(frozen=True)
class Lag:
    """How much later the second of two series shows the same moment.

    Attributes:
        seconds: That lag.
        error_s: Its error, from the phase that it leaves unexplained and from how far slow shaking disagrees.
        sharp: Whether it is good to a few milliseconds. If not, damping may have added some tens.
        stamps: What that says of the time stamps.
    """

    seconds: float
    error_s: float
    sharp: bool
    stamps: Stamps


@dataclass(frozen=True, eq=False)
class _Phases:
    """Twice the phase between two series, once the second has been moved earlier by ``shift_s``."""

    frequency_hz: Array
    phase_rad: Array
    doubled: ComplexArray  # as vectors, whose lengths are how far they can be trusted
    slow: Mask  # below the first mode
    shift_s: float

    @classmethod
    def of(cls, frequency_hz: Array, cross: ComplexArray, channel: int = 1, shift_s: float = 0.0) -> Self:
        """Of a channel against channel 0, from the bins of their cross-spectra that are worth using."""
        coherent = coherence(cross)[:, channel - 1]
        gain = np.sqrt(power(cross)[:, channel] / power(cross)[:, 0])
        as_one = np.logical_and.accumulate((gain > _ONE_BODY_GAIN[0]) & (gain < _ONE_BODY_GAIN[1]))
        phase_rad = np.angle(cross[:, channel, 0])
        doubled = np.exp(2j * phase_rad) * coherent**8
        return cls(frequency_hz, phase_rad, doubled, as_one & (coherent > _ONE_BODY_COHERENCE), shift_s)

    def fits(self, lags_s: Array) -> Array:
        """1 for a lag that explains the phase at every frequency."""
        turns = np.exp(4j * np.pi * np.outer(lags_s - self.shift_s, self.frequency_hz))
        return np.asarray((turns @ self.doubled).real / (np.abs(self.doubled).sum() + TINY))

    def turns_over(self, lag_s: float) -> bool:
        """Whether with this lag the second moves with the first at some frequencies, and against it at others."""
        against = np.cos(self.phase_rad + 2 * np.pi * self.frequency_hz * (lag_s - self.shift_s)) < 0
        return bool(_EITHER_WAY < np.average(against, weights=np.abs(self.doubled) + TINY) < 1 - _EITHER_WAY)

    @property
    def mean_hz(self) -> float:
        return float(np.average(self.frequency_hz, weights=np.abs(self.doubled) + TINY))

    def slow_lag_s(self, near_s: float) -> float | None:
        if self.slow.sum() <= 1:
            return None
        omega = 4 * np.pi * self.frequency_hz[self.slow]
        left = np.unwrap(np.angle(self.doubled[self.slow] * np.exp(1j * omega * (near_s - self.shift_s))))
        return near_s - float(np.average(left / omega, weights=omega * np.abs(self.doubled[self.slow])))


@dataclass(frozen=True)
class _Match:
    lag_s: float
    fit: float
    phases: _Phases

    @property
    def error_s(self) -> float:
        slow_s = self.phases.slow_lag_s(self.lag_s)
        left_s = np.arccos(min(self.fit, 1.0)) / (4 * np.pi * self.phases.mean_hz)
        return float(np.hypot(left_s, _AGREES_S if slow_s is None else slow_s - self.lag_s))

    def is_more_than_damping(self, stamped_s: float) -> bool:
        """Only a sharp resonance or slow shaking can show that."""
        slow = self.phases.slow_lag_s(self.lag_s) is not None
        return self.phases.turns_over(self.lag_s) or (slow and abs(self.lag_s - stamped_s) > _ERRORS * self.error_s)

    def judged(self, stamped_s: float) -> Lag:
        slow_s = self.phases.slow_lag_s(self.lag_s)
        from_slow_s = np.inf if slow_s is None else abs(slow_s - self.lag_s)
        from_stamps_s = abs(self.lag_s - stamped_s)
        sharp = self.fit > _GOOD_FIT or (self.fit > _FAIR_FIT and from_slow_s < _AGREES_S)
        sharp = sharp and (self.phases.turns_over(self.lag_s) or self.error_s < _TRIFLING_S)
        confirmed = sharp or from_slow_s < _SLOW_CONFIRMS * from_stamps_s
        if from_stamps_s < _TRIFLING_S or self.phases.fits(np.array([stamped_s]))[0] > _RULED_OUT * self.fit:
            stamps = Stamps.FIT
        elif from_stamps_s > _BEYOND_DAMPING_S or (confirmed and self.is_more_than_damping(stamped_s)):
            stamps = Stamps.WRONG
        elif slow_s is not None and abs(slow_s - stamped_s) < _SLOW_REFUTES * from_stamps_s:
            stamps = Stamps.FIT
        else:
            stamps = Stamps.UNCERTAIN
        return Lag(self.lag_s if sharp or slow_s is None else slow_s, self.error_s, sharp, stamps)


def find_lag(table: Array, floor: Array, dt_s: float, stamped_s: float = 0.0) -> Lag | None:
    """The lag, of any size, between two series with one time step. None if the shaking does not show it."""
    if min(len(table), len(floor)) < _SHORTEST_SEGMENT:
        return None
    table = table - np.median(table)
    floor = floor - np.median(floor)
    shifts = dict.fromkeys([0, *_rough_shifts(table, floor, dt_s)])
    found = [match for shift in shifts if (match := _refine(table, floor, dt_s, shift))]
    if not found:
        return None
    # A motion played twice matches its own repeat as well, but over fewer coherent frequencies.
    return max(found, key=lambda match: match.fit * np.abs(match.phases.doubled).sum()).judged(stamped_s)


def clock_of(lag: Lag | None, moved: bool) -> Clock:
    """How well two clocks agree, once one has been ``moved`` by this lag, or else left as it was stamped."""
    if lag is None:
        return "unknown"
    if not moved:
        return "aligned" if lag.stamps is Stamps.FIT else "unknown"
    if lag.sharp:
        return "aligned"
    return "rough" if lag.error_s <= LAG_ERRORS_S["rough"] else "unknown"


def lags(spectra: Spectra, limit_s: float) -> Array:
    """How late each floor's sensor is against the table's, up to a limit. Zero unless the shaking rules that out."""
    frequency_hz = spectra.frequency_hz[spectra.driven]
    found = np.zeros(spectra.cross.shape[1] - 1)
    if len(frequency_hz) < _FEWEST_DRIVEN_BINS or frequency_hz[-1] < _LEAST_RANGE * frequency_hz[0] or limit_s <= 0:
        return found
    for floor in range(len(found)):
        match = _best(_Phases.of(frequency_hz, spectra.cross[spectra.driven], floor + 1), limit_s)
        if match and match.phases.fits(np.zeros(1))[0] < match.fit - _BETTER and match.is_more_than_damping(0.0):
            found[floor] = match.lag_s
    return found


def _best(phases: _Phases, reach_s: float) -> _Match | None:
    """The lag within reach that fits best, unless it fits poorly or another fits about as well."""
    trials = np.clip(round(200 * reach_s * phases.frequency_hz[-1]), 800, 2000) | 1
    lags_s = phases.shift_s + np.linspace(-reach_s, reach_s, trials)
    fits = phases.fits(lags_s)
    best = int(fits.argmax())
    quarter_period_s = 0.25 / phases.mean_hz
    rivals = fits[np.abs(lags_s - lags_s[best]) > quarter_period_s]
    if not fits[best] >= _POOR_FIT or rivals.max(initial=0) > _RIVAL * fits[best]:
        return None
    return _Match(float(lags_s[best]), float(fits[best]), phases)


def _rough_shifts(first: Array, second: Array, dt_s: float) -> list[int]:
    """The peaks of the whitened cross-correlation. Unwhitened, it would ring at the building's first mode."""
    size = next_fast_len(len(first) + len(second), real=True)
    cross = np.fft.rfft(second, size) * np.fft.rfft(first, size).conj()
    band = np.fft.rfftfreq(size, dt_s) <= _HIGHEST_HZ
    floor = 0.3 * np.median(np.abs(cross[band])) + 1e-3 * np.abs(cross).mean() + TINY
    strength = np.abs(np.fft.irfft(band * cross / (np.abs(cross) + floor), size))
    near = round(_SEARCHES_S[0] / dt_s)
    shifts = []
    for _ in range(3):
        peak = int(strength.argmax())
        shifts.append(peak if peak < len(second) else peak - size)
        strength[np.arange(peak - near, peak + near + 1) % size] = 0
    return shifts


def _refine(first: Array, second: Array, dt_s: float, shift: int) -> _Match | None:
    match = None
    for reach_s in _SEARCHES_S:
        phases = _coherent_phases(first, second, dt_s, shift)
        match = None if phases is None else _best(phases, reach_s)
        if match is None:
            return None
        shift = round(match.lag_s / dt_s)
    return match


def _coherent_phases(first: Array, second: Array, dt_s: float, shift: int) -> _Phases | None:
    first = first[max(-shift, 0) :]
    second = second[max(shift, 0) :]
    count = min(len(first), len(second))
    length = min(round(_SEGMENT_S / dt_s), count // 3)
    if length < max(_SHORTEST_SEGMENT, 1 / dt_s):
        return None
    frequency_hz, cross, _ = cross_spectra(np.column_stack([first[:count], second[:count]]), dt_s, length)
    frequency_hz = frequency_hz[2:]  # the window spreads an offset over the first two
    cross = cross[2:]
    band = (frequency_hz <= min(_HIGHEST_HZ, _HIGHEST_OF_RATE / dt_s)) & (coherence(cross)[:, 0] > _COHERENT)
    band &= (power(cross) > power(cross).max(axis=0) * _SKIRTS).all(axis=1)
    if band.sum() < _FEWEST_BINS:
        return None
    return _Phases.of(frequency_hz[band], cross[band], shift_s=shift * dt_s)

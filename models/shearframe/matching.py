"""Change a ground motion until its response spectrum follows a target.

Scaling its Fourier amplitudes comes near. Then a wavelet is added for each oscillator, just before its peak, and all
are sized together (after Lilhanand and Tseng, with a cosine under a Gaussian as Al Atik and Abrahamson have it).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from threadpoolctl import threadpool_limits

from shearframe.arguments import GRAVITY_M_S2, Array, ModelError, one_each
from shearframe.brief import brief
from shearframe.measure.filters import end_taper
from shearframe.spectrum import band_limited, exact_displacement, response_spectrum, spectrum_arguments

Indices = NDArray[np.intp]

_SPACING = 1.025  # between the periods that are matched; an oscillator of 5 % damping is four times as broad
_MARGIN = 1.06  # beyond each end of the target, so that the ends are held from both sides
_SAMPLES_PER_PERIOD = 20  # of the shortest period
_LEAST_CYCLES = 6  # of the longest period: a shorter record has no room for it
_SCALINGS = 5
_MOST_ROUNDS = 25
_CLOSE_ENOUGH = 0.03
_STEADYING = 0.01  # neighbours' wavelets are nearly alike, and would otherwise be large and cancel
_WAVELET_CYCLES = 3.0  # a shorter wavelet cannot tell neighbouring oscillators apart
_MOST_RIVALS = 2
_STUCK = 0.9  # of the last round's misfit
_MOST_VALUES = 20_000_000  # samples times periods


@dataclass(frozen=True, eq=False)
class Matched:
    """A motion that follows a spectrum, and starts and ends at rest where it began.

    Attributes:
        accel_m_s2: Its acceleration. It is longer than the original if that had no room for the longest period.
        dt_s: The time between samples, which is shorter if the shortest period needs that.
        misfit: The largest fraction by which its spectrum is off the target.
    """

    accel_m_s2: Array
    dt_s: float
    misfit: float

    def __repr__(self) -> str:
        return brief(self, samples=len(self.accel_m_s2), dt_s=self.dt_s, misfit=self.misfit)


def match_spectrum(
    accel_m_s2: ArrayLike,
    dt_s: float,
    periods_s: ArrayLike,
    psa_g: ArrayLike,
    damping_ratio: float = 0.05,
    progress: Callable[[float], None] | None = None,
) -> Matched:
    """Match a motion to a spectrum, keeping as much of its course in time as that allows.

    Args:
        accel_m_s2: The ground's acceleration at each sample.
        dt_s: The time between samples.
        periods_s: Rising periods, between the first and last of which it is matched.
        psa_g: The target at each, which is straight between them on logarithmic axes.
        damping_ratio: That of the target, from 0.01 to 0.3.
        progress: Called with the fraction done.

    Returns:
        The nearest motion that was found. Look at its ``misfit``.
    """
    accel, step, given, ratio = spectrum_arguments(accel_m_s2, dt_s, periods_s, damping_ratio)
    target_g = one_each("psa_g", psa_g, given.size, "period")
    if given.size < 2 or np.any(np.diff(given) <= 0):
        raise ModelError("periods_s must hold two periods or more, each above the one before.", "periods_s")
    if not 0.01 <= ratio <= 0.3:
        raise ModelError("damping_ratio must lie between 0.01 and 0.3 to match a spectrum.", "damping_ratio")
    if not np.ptp(accel):
        raise ModelError("accel_m_s2 does not move, so there is nothing to match.", "accel_m_s2")

    def target_at(periods: Array) -> Array:
        return np.asarray(np.exp(np.interp(np.log(periods), np.log(given), np.log(target_g))))

    spacing = _SPACING ** min(1.0, math.sqrt(ratio / 0.05))
    periods = _spaced(given[0] / _MARGIN, given[-1] * _MARGIN, spacing)
    parts = math.ceil(_SAMPLES_PER_PERIOD * step / given[0] - 1e-9)
    room = math.ceil(max(0.0, _LEAST_CYCLES * given[-1] / step - accel.size) / 2)
    if (accel.size + 2 * room) * parts * periods.size > _MOST_VALUES:
        raise ModelError("accel_m_s2 is too long to match over these periods_s. Cut it.", "accel_m_s2", "periods_s")
    accel = band_limited(np.pad(accel - accel.mean(), room), parts)
    matcher = _Matcher(accel.size, step / parts, periods, target_at(periods), ratio)
    with threadpool_limits(1, "blas"):  # more would only spin between its short products
        accel = matcher.matched(accel, progress or (lambda fraction: None))
    checked = _spaced(given[0], given[-1], math.sqrt(spacing))
    found_g = response_spectrum(accel, step / parts, checked, ratio).psa_g
    return Matched(accel, step / parts, float(np.abs(found_g / target_at(checked) - 1).max()))


def _spaced(shortest_s: float, longest_s: float, spacing: float) -> Array:
    count = math.ceil(math.log(longest_s / shortest_s) / math.log(spacing)) + 1
    return np.asarray(np.geomspace(shortest_s, longest_s, count))


class _Matcher:
    def __init__(self, samples: int, dt_s: float, periods_s: Array, psa_g: Array, damping_ratio: float) -> None:
        self._dt_s = dt_s
        self._periods_s = periods_s
        self._ratio = damping_ratio
        self._omegas = 2 * np.pi / periods_s
        self._target_m = psa_g * GRAVITY_M_S2 / self._omegas**2
        time_s = np.arange(samples, dtype=float) * dt_s
        self._taper = end_taper(samples, periods_s[-1] / 5 / dt_s)
        # The two broadest pushes that can take away what is left of the velocity and the displacement.
        self._pushes = np.sin(np.pi * time_s / time_s[-1]) ** 2 * np.array([time_s[::-1], time_s])
        self._leftovers = np.array([np.ones(samples), time_s[::-1]])
        self._to_pushes = np.linalg.inv(self._leftovers @ self._pushes.T)

        damped = self._omegas[:, None] * math.sqrt(1 - damping_ratio**2)
        decay = np.exp(-damping_ratio * self._omegas[:, None] * time_s)
        self._impulses = (-dt_s / damped * decay * np.sin(damped * time_s) / self._target_m[:, None]).astype(np.float32)
        # An oscillator's answer to its own wavelet peaks a quarter of a cycle after the wavelet does.
        since_s = np.r_[-time_s[:0:-1], time_s] + math.acos(damping_ratio) / damped
        width_s = _WAVELET_CYCLES * periods_s[:, None]
        self._wavelets = (np.cos(damped * since_s) * np.exp(-((since_s / width_s) ** 2))).astype(np.float32)

    def matched(self, accel: Array, progress: Callable[[float], None]) -> Array:
        for _ in range(_SCALINGS):
            accel = self._at_rest(self._scaled(accel))
        best, least, last = accel, math.inf, math.inf
        for done in range(_MOST_ROUNDS):
            progress(done / _MOST_ROUNDS)
            oscillators, places, peaks = self._peaks(accel)
            errors = np.abs(peaks[: self._periods_s.size]) - 1
            misfit = np.abs(errors).max()
            stuck = _STUCK * last < misfit <= last
            last = misfit
            if misfit < least:
                best, least = accel, misfit
            if misfit < _CLOSE_ENOUGH:
                break
            if stuck and errors.min() == -misfit:
                # A notch between oscillators that peak together cannot be raised alone, but another swing can be.
                i = int(errors.argmin())
                _, places[i], peaks[i] = self._swings(accel, i, 1, 0.0)[-1]
            accel = self._at_rest(accel + self._adjustment(oscillators, places, peaks))
        return best

    def _peaks(self, accel: Array) -> tuple[Indices, Indices, Array]:
        """Oscillators, samples, and signed displacements over the target: each one's peak, then rivals to those.

        A rival is a swing at another time that is past the target too, and would take a lowered peak's place.
        """
        swings = [self._swings(accel, i, _MOST_RIVALS, 1.0) for i in range(self._periods_s.size)]
        rivals = [rival for own in swings for rival in own[1:]]
        oscillators, places, peaks = zip(*(own[0] for own in swings), *rivals, strict=True)
        return np.array(oscillators), np.array(places), np.array(peaks)

    def _swings(self, accel: Array, i: int, rivals: int, above: float) -> list[tuple[int, int, float]]:
        """One oscillator's largest swing, then up to ``rivals`` more that pass this share of the target."""
        swing = exact_displacement(accel, self._dt_s, self._periods_s[i], self._ratio) / self._target_m[i]
        size = np.abs(swing)
        reach = round(_WAVELET_CYCLES * self._periods_s[i] / self._dt_s)
        found: list[tuple[int, int, float]] = []
        for _ in range(1 + rivals):
            place = int(size.argmax())
            if found and size[place] <= above:
                break
            found.append((i, place, swing[place]))
            size[max(0, place - reach) : place + reach] = 0
        return found

    def _scaled(self, accel: Array) -> Array:
        from scipy import fft

        size = fft.next_fast_len(2 * accel.size, real=True)
        frequency_hz = fft.rfftfreq(size, self._dt_s)
        gains = 1 / np.abs(self._peaks(accel)[2][self._periods_s.size - 1 :: -1])
        gain = np.interp(frequency_hz, 1 / self._periods_s[::-1], gains)
        gain *= np.minimum(1, (frequency_hz * self._periods_s[-1]) ** 2)  # anything slower would only travel
        return np.asarray(self._taper * fft.irfft(gain * fft.rfft(accel, size), size)[: accel.size])

    def _adjustment(self, oscillators: Indices, places: Indices, peaks: Array) -> Array:
        samples = self._taper.size
        wavelets, felt = np.zeros((2, places.size, samples), np.float32)
        for row, (i, place) in enumerate(zip(oscillators, places, strict=True)):
            wavelets[row] = self._wavelets[i, samples - 1 - place : 2 * samples - 1 - place] * self._taper
            felt[row, : place + 1] = self._impulses[i, place::-1]
        effects = (felt @ wavelets.T).astype(float)
        sizes = 1 / np.linalg.norm(effects, axis=0)
        effects *= sizes
        normal = effects.T @ effects + _STEADYING * np.eye(places.size)
        weights = sizes * np.linalg.solve(normal, effects.T @ (np.sign(peaks) - peaks))
        return np.asarray(weights.astype(np.float32) @ wavelets, float)

    def _at_rest(self, accel: Array) -> Array:
        return np.asarray(accel - self._to_pushes @ (self._leftovers @ accel) @ self._pushes)

"""What positions show, from a camera or a displacement sensor: where the levels rest, their noise, and a set.

Arrays are (samples, levels) on an even clock, in any one unit of length. Nothing here is integrated or high-passed.
"""

from typing import NamedTuple

import numpy as np
import scipy  # its subpackages load on first use

from shearframe.arguments import Array
from shearframe.measure import Estimate
from shearframe.measure.filters import end_taper
from shearframe.measure.spectra import fourier_amplitude, windowed_spectra

SHOWS_PEAKS_HZ = 200  # at this rate a sampled peak at 10 Hz is within 1.3 % of the true one

_FEWEST_CYCLES = 2  # anything slower, within the record, is a lean and no swing
_TAPERED = 0.1  # of a record, at each end
_SHORT = 32  # samples: about a second of a film, which fits between two plucks
_HIGHEST_CORNER = 0.45  # of the rate
_CLEAR = 10.0  # in power: what moves is blurred and compressed worse than the median shows
_AT_REST = 0.05  # of the largest motion: what moves less in a quarter of a swing started at rest
_SETTLING_CYCLES = 4  # a Hann mean over so many swings leaves under 0.5 % of what still rings
_SETTLING_S = 1.0  # and at least this long, to average the noise
_SLIGHT = 0.1  # of a swing: the ground's give, the higher modes and the noise
_RELEASED_CYCLES = 6
_LEFT_OVER = 0.3  # of the rms, for the higher modes and friction
_FALLS = 0.1  # at least, in those cycles: a steady sine is no decay
_SUDDEN = 0.5  # of the highest speed, up to a swing before it: shaking builds the sway up cycle by cycle
_SWINGS_BACK = 0.3  # of its first swing, up to about 35 % of damping


def finer(rate_hz: float) -> int:
    """Into how many parts each step must be cut for the samples to show the peaks."""
    return int(np.ceil(SHOWS_PEAKS_HZ / rate_hz - 0.01)) or 1


def speed(position: Array) -> Array:
    """The change in each step, tapered at both ends. Tapering the position would leak a lean that stays."""
    taper = end_taper(len(position), _TAPERED * len(position))
    return np.asarray((np.diff(position, axis=0, prepend=position[:1]).T * taper).T)


def swing_hz(sway: Array, rate_hz: float) -> float:
    """Where the spectrum of one level's speed peaks, which neither a lean nor a slow pull can outweigh.

    It is good to about 1 %, and under forcing it need not be a mode's.
    """
    steps = speed(sway)
    frequency_hz, amplitude = fourier_amplitude(steps - steps.mean(), rate_hz, 8 * len(sway))
    amplitude[frequency_hz < _FEWEST_CYCLES * rate_hz / len(sway)] = -1
    return float(frequency_hz[np.argmax(amplitude)])


def position_noise(position: Array) -> Array:
    """Each level's rms noise in one reading, from the upper half of the spectrum.

    `measure.noise` does not serve: at a camera's rate the sway is rough too, and fills the lower half. Nor do the
    quietest parts, since compression repeats a still picture exactly. A median passes over a lasting mode in one long
    spectrum, and over a burst in many short ones. What is left of either can only add, so the lower is kept.
    """
    floors = []
    for length in (len(position), min(_SHORT, len(position))):
        _, spectra = windowed_spectra(position, 1.0, length, max(length // 2, 1))
        floors.append(np.median(np.abs(spectra[length // 4 :]) ** 2, axis=(0, 2)))
    return np.asarray(np.sqrt(np.min(floors, axis=0) / np.log(2)))


def as_acceleration(position: Array, rate_hz: float, sway_hz: float) -> tuple[Array, float]:
    """Each level's acceleration behind one causal low-pass, which keeps the size of a swing at ``sway_hz``.

    Differentiating would make the noise rise with frequency, and a fit would take that for misfit. This leaves it
    white above the sway. A filter that all levels share changes no frequency, damping or stiffness.

    Returns:
        Those accelerations, and the most by which the positions' noise is multiplied.
    """
    gain = np.sqrt(2) * (2 * np.pi * sway_hz) ** 2
    highpass = scipy.signal.butter(2, min(sway_hz, _HIGHEST_CORNER * rate_hz), "high", fs=rate_hz, output="sos")
    return np.asarray(gain * scipy.signal.sosfilt(highpass, position - position[0], axis=0)), float(gain)


def clear_up_to_hz(position: Array, rate_hz: float, noise_density: float) -> float:
    """The highest frequency at which one level stands clear of noise with this two-sided density, or 0."""
    length = min(len(position), max(_SHORT, round(rate_hz)))
    frequency_hz, spectra = windowed_spectra(position[:, None], 1 / rate_hz, length, max(length // 2, 1))
    clear = np.mean(np.abs(spectra[:, 0]) ** 2, axis=1) > _CLEAR * noise_density
    return float(frequency_hz[clear].max(initial=0))


class Start(NamedTuple):
    """How a record begins.

    Attributes:
        still: Whether nothing moves in its first samples.
        held: Whether that is because the structure was held aside.
        rest: Where each level rested, if it was still and not held.
    """

    still: bool
    held: bool
    rest: Array | None


def start_of(position: Array, ground: Array, samples_a_cycle: float, tolerance: Array) -> Start:
    """The last level is the top. Each is still while it stays within its ``tolerance``."""
    count = _samples_at_rest(position, samples_a_cycle, tolerance)
    held = count > 0 and _was_held_aside(ground, position[:, -1], samples_a_cycle)
    return Start(count > 0, held, position[:count].mean(axis=0) if count and not held else None)


def _samples_at_rest(position: Array, samples_a_cycle: float, tolerance: Array) -> int:
    """How many of the first samples stay within each level's ``tolerance``; 0 if the record starts in motion."""
    moved = (np.abs(position - position[0]) / tolerance).max(axis=1)
    early = moved[: max(round(samples_a_cycle / 4), 2) + 1].max()
    if early > max(_AT_REST * moved.max(), 2):
        return 0
    return int(np.argmax(np.append(moved, np.inf) > 1))


def _was_held_aside(ground: Array, top: Array, samples_a_cycle: float) -> bool:
    """Whether a structure that is still in the first sample was being held there.

    Let go, it swings on still ground and never gets back past its start. From its true rest it swings to both
    sides, or is pulled and does not swing.
    """
    sway = top - ground - (top[0] - ground[0])
    onset = int(np.argmax(np.abs(sway) > _SLIGHT * np.abs(sway).max()))
    cycle = int(np.ceil(samples_a_cycle))
    far = onset + int(np.argmax(np.abs(sway[onset : onset + cycle])))
    end = far + 2 * cycle
    if not sway[far] or np.ptp(ground[:end]) > 2 * _SLIGHT * abs(sway[far]):
        return False
    return bool(-_SLIGHT < np.min(sway[far:end] / sway[far]) < 1 - _SWINGS_BACK)


def released_mode(position: Array, rate_hz: float, sway_hz: float) -> tuple[float, float] | None:
    """The frequency and damping ratio of one level that was let go, if one damped sine explains its first swings.

    Two or three will do, with few readings in each, which is too little for `first_mode`.
    """
    cycle = round(rate_hz / sway_hz)
    steps = np.abs(np.diff(position, prepend=position[:1]))
    fastest = int(np.argmax(steps))
    decay = position[fastest : fastest + _RELEASED_CYCLES * cycle]
    built_up = steps[: max(fastest - cycle, 0)][-cycle:].max(initial=0) > _SUDDEN * steps[fastest]
    if built_up or len(decay) <= _FEWEST_CYCLES * cycle or not np.ptp(decay):
        return None
    phase = 2 * np.pi * sway_hz * np.arange(len(decay)) / rate_hz

    def left_over(pole: Array) -> Array:
        wave = np.exp(complex(*pole) * phase)
        terms = np.column_stack([wave.real, wave.imag, np.ones(len(wave))])
        return np.asarray((decay - terms @ np.linalg.lstsq(terms, decay, rcond=None)[0]) / decay.std())

    fit = scipy.optimize.least_squares(left_over, [-0.02, 1.0], bounds=([-1, 0.5], [0.1, 2]))
    pole = complex(*fit.x)
    if fit.fun.std() > _LEFT_OVER or np.exp(pole.real * phase[-1]) > 1 - _FALLS:
        return None
    return abs(pole) * sway_hz, -pole.real / abs(pole)


def centre(position: Array) -> Array:
    """What each level swings about."""
    return np.asarray(np.average(position, axis=0, weights=np.hanning(len(position))))


def settled(position: Array, rate_hz: float, sway_hz: float) -> Estimate[Array] | None:
    """What each level swings about at the end, and how far that still changes. None if the record is too short."""
    count = round(rate_hz * max(_SETTLING_CYCLES / sway_hz, _SETTLING_S))
    if 2 * count > len(position):
        return None
    last = centre(position[-count:])
    earlier = centre(position[-count - count // 2 : -(count // 2)])
    return Estimate(last, np.abs(last - earlier))


def final_centre(position: Array, rate_hz: float, sway_hz: float) -> Array:
    """Where each level would come to rest, for a record that does not start there."""
    end = settled(position, rate_hz, sway_hz)
    return centre(position) if end is None else end.value

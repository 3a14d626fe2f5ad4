"""Synthetic ground motions. Each is made to end at rest where it began."""

import math

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term
from shaketable.core.units import G_M_S2
from shaketable.motion.conditioning import Gain, band_gain, filtered, integrate, second_derivative
from shaketable.motion.kinds import DURATION, FREQUENCY, LOW, SOIL_PERIOD, TONES

DT_S = 0.002  # fine enough for Newmark to take one step a sample
SOIL_DAMPING = 0.6
_LEVELLING_ROUNDS = 4
_USUAL_PEAK = (0.8, 1.2)
_MOST_DRAWS = 10
FEWEST_CYCLES = 4  # two to rise and two to fall


def magnitude_pga_g(magnitude: float) -> float:
    """An illustration and no prediction equation: real peaks depend on distance and site as much."""
    return float(min(1.0, 0.04 * 10 ** (0.4 * (magnitude - 5))))


def magnitude_duration_s(magnitude: float) -> float:
    """The whole length. The strong phase is a fixed fraction of it, so it grows with magnitude too."""
    return float(round(10 * 10 ** (0.15 * (magnitude - 5)), 1))


def quake_from_hz(soil_period_s: float) -> float:
    """Kanai-Tajimi alone has unbounded displacement, so what lies below this fades; but never the soil's own period."""
    return min(1.0, 0.7 / soil_period_s)


def quake(pga_g: float, duration_s: float, soil_period_s: float, seed: int) -> Array:
    """White noise through the Kanai-Tajimi filter, times a Jennings envelope."""
    _require_cycles(duration_s, 1 / soil_period_s, SOIL_PERIOD.parameter, cycles=1)
    time_s = _times(duration_s)
    fraction = time_s / time_s[-1]
    envelope = np.minimum(fraction / 0.15, 1) ** 2 * np.exp(-6 * np.maximum(fraction - 0.5, 0))
    full_from_hz = quake_from_hz(soil_period_s)
    full_to_hz = max(12.0, 1.2 / soil_period_s)

    def gain(frequency_hz: Array) -> Array:
        ratio = frequency_hz * soil_period_s
        damper = (2 * SOIL_DAMPING * ratio) ** 2
        soil: Array = np.sqrt((1 + damper) / ((1 - ratio**2) ** 2 + damper))
        return soil * band_gain(frequency_hz, 0.6 * full_from_hz, full_from_hz, full_to_hz, 1.25 * full_to_hz)

    return _random(gain, envelope * _fade(time_s, 0.05 * duration_s), seed, 0.3 * full_from_hz, pga_g, _MOST_DRAWS)


def noise(pga_g: float, duration_s: float, low_hz: float, high_hz: float, seed: int) -> Array:
    """Noise with a level spectrum between two frequencies."""
    _require_cycles(duration_s, low_hz, LOW.parameter)
    edge_hz = min(0.1 * low_hz, (high_hz - low_hz) / 4)

    def gain(frequency_hz: Array) -> Array:
        return band_gain(frequency_hz, low_hz - edge_hz, low_hz + edge_hz, high_hz - edge_hz, high_hz + edge_hz)

    if (high_hz - low_hz) * duration_s < 2:
        raise InputError("This band is too narrow for noise of this length.", "Widen it, or use the motion 'sine'.")
    fade = _fade(_times(duration_s), min(duration_s / 2, max(1.0, 2 / low_hz)))
    return _random(gain, fade, seed, 0.3 * low_hz, pga_g)


def sine(pga_g: float, duration_s: float, frequency_hz: float) -> Array:
    """One frequency, which rises over two cycles and falls over two."""
    _require_cycles(duration_s, frequency_hz, FREQUENCY.parameter)
    return pga_g * G_M_S2 * _burst(_times(duration_s), duration_s, frequency_hz)


def tone_frequencies_hz(low_hz: float, high_hz: float, tones: int, spacing: str) -> Array:
    """The frequencies of a stepped sine. Each gets an equal fraction of the duration."""
    return np.geomspace(low_hz, high_hz, tones) if spacing == "log" else np.linspace(low_hz, high_hz, tones)


def stepped(pga_g: float, duration_s: float, low_hz: float, high_hz: float, tones: int, spacing: str) -> Array:
    """Bursts of sine, one after another."""
    _require_cycles(duration_s, low_hz / tones, Message(LOW.parameter, " and ", TONES.parameter))
    time_s = _times(duration_s)
    each_s = duration_s / tones
    tone = np.minimum(time_s // each_s, tones - 1).astype(int)
    frequency_hz = tone_frequencies_hz(low_hz, high_hz, tones, spacing)[tone]
    return pga_g * G_M_S2 * _burst(time_s - tone * each_s, each_s, frequency_hz)


def sweep(pga_g: float, duration_s: float, low_hz: float, high_hz: float, spacing: str) -> Array:
    """A swept sine. It fades in at the lowest frequency and out at the highest, at full strength between."""
    _require_cycles(duration_s, low_hz, LOW.parameter)
    time_s = _times(duration_s)
    rise_s = 2 / low_hz
    fall_s = 2 / high_hz
    fraction = np.clip((time_s - rise_s) / (duration_s - rise_s - fall_s), 0, 1)
    if spacing == "log":
        frequency_hz = low_hz * (high_hz / low_hz) ** fraction
    else:
        frequency_hz = low_hz + (high_hz - low_hz) * fraction
    phase = 2 * np.pi * DT_S * (np.cumsum(frequency_hz) - (frequency_hz + low_hz) / 2)
    accel = ramp(time_s / rise_s) * ramp((duration_s - time_s) / fall_s) * np.sin(phase)
    return _at_rest(accel, 0.2 * low_hz, pga_g)


def pulse(pga_g: float, duration_s: float, frequency_hz: float) -> Array:
    """Mavroeidis and Papageorgiou's velocity pulse with γ = 2 and ν = 0, which leaves no displacement behind."""
    _require_cycles(duration_s, frequency_hz, FREQUENCY.parameter, cycles=2)
    angle = 2 * np.pi * np.minimum(frequency_hz * _times(duration_s) - 1, 1)
    # The derivative of (1 + cos(angle / 2)) cos(angle)
    accel = -np.sin(angle / 2) * np.cos(angle) / 2 - (1 + np.cos(angle / 2)) * np.sin(angle)
    return _to_peak(np.where(np.abs(angle) < 2 * np.pi, accel, 0), pga_g)


def _times(duration_s: float) -> Array:
    return np.arange(round(duration_s / DT_S) + 1, dtype=np.float64) * DT_S


def _require_cycles(duration_s: float, frequency_hz: float, set_by: str | Term, cycles: int = FEWEST_CYCLES) -> None:
    shortest_s = cycles / frequency_hz
    if duration_s < shortest_s * (1 - 1e-9):
        enough_s = math.ceil(shortest_s * 10) / 10
        cure = Message("Give a ", DURATION.parameter, f" of {enough_s:g} s or more, or change ", set_by, ".")
        raise InputError(f"{duration_s:g} s is too short for this motion to build up and die away.", cure)


def ramp(fraction: Array) -> Array:
    """0 to 1 along two parabolas. Over two whole cycles of a sine, it leaves no velocity or displacement over."""
    fraction = np.clip(fraction, 0, 1)
    return np.where(fraction < 0.5, 2 * fraction**2, 1 - 2 * (1 - fraction) ** 2)


def _fade(time_s: Array, fade_s: float) -> Array:
    return ramp(time_s / fade_s) * ramp((time_s[-1] - time_s) / fade_s)


def _burst(time_s: Array, duration_s: float, frequency_hz: float | Array) -> Array:
    cycles = time_s * frequency_hz
    burst: Array = ramp(cycles / 2) * ramp((duration_s * frequency_hz - cycles) / 2) * np.sin(2 * np.pi * cycles)
    return burst


def _random(gain: Gain, envelope: Array, seed: int, drift_hz: float, pga_g: float, draws: int = 1) -> Array:
    """The first of ``draws`` whose peak is usual, or else the last."""
    random = np.random.default_rng(seed)
    for _ in range(draws):
        steady = filtered(_white(envelope, random), DT_S, gain)
        if _USUAL_PEAK[0] <= _peak_over_expected(steady, envelope) <= _USUAL_PEAK[1]:
            break
    return _at_rest(steady * envelope, drift_hz, pga_g)


def _peak_over_expected(steady: Array, envelope: Array) -> float:
    """Against Davenport's peak factor. Scaled to its peak, a draw with a freak one would be weak everywhere else."""
    accel = steady * envelope
    rms = math.sqrt(np.sum(accel**2) / np.sum(envelope**2))
    crossings = int(np.count_nonzero(np.diff(steady > 0) & (envelope[1:] > 0.9)))
    root = math.sqrt(2 * math.log(max(crossings, 2)))
    return float(np.abs(accel).max() / rms / (root + np.euler_gamma / root))


def _white(envelope: Array, random: np.random.Generator) -> Array:
    """Noise whose spectrum is level as seen through the envelope.

    A few seconds of plain noise have peaks and holes by chance. With one on the building's mode, some seeds would trip
    the aborts and others would hardly move it.
    """
    from scipy import fft

    size = fft.next_fast_len(len(envelope), real=True)
    spectrum = fft.rfft(random.standard_normal(size))
    for _ in range(_LEVELLING_ROUNDS):
        seen = fft.rfft(fft.irfft(spectrum, size)[: len(envelope)] * envelope, size)
        spectrum /= np.sqrt(np.convolve(np.abs(seen) ** 2, [1, 2, 3, 2, 1], "same"))
    white: Array = fft.irfft(spectrum, size)[: len(envelope)]
    return white


def _at_rest(accel: Array, drift_hz: float, pga_g: float) -> Array:
    return _to_peak(second_derivative(integrate(accel, DT_S, drift_hz), DT_S), pga_g)


def _to_peak(accel: Array, pga_g: float) -> Array:
    return accel * (pga_g * G_M_S2 / float(np.abs(accel).max()))

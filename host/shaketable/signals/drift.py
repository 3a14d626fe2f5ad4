"""Drift as the high-passed double integral of a difference of accelerations. No model is involved."""

import numpy as np
from scipy import fft

from shaketable.core.arrays import Array

_ORDER = 4  # two more than the integration needs, so that a sensor's bias and its slow change leave nothing


def highpass_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """A Butterworth filter run forward and backward."""
    ratio = (frequency_hz / corner_hz) ** (2 * _ORDER)
    return np.asarray(ratio / (1 + ratio))


def _integration_gain(frequency_hz: Array, corner_hz: float) -> Array:
    return np.asarray(-highpass_gain(frequency_hz, corner_hz) / np.maximum(2 * np.pi * frequency_hz, 1e-9) ** 2)


def filtered(signals: Array, rate_hz: float, low_hz: float, high_hz: float = np.inf, integrate: bool = False) -> Array:
    """Zero-phase filtering of (samples, columns); with ``integrate``, also from acceleration to displacement."""
    count = len(signals)
    if count < 2:
        return np.zeros_like(signals)
    margin = min(round(4 * rate_hz / low_hz), 20 * count)
    size = fft.next_fast_len(count + 2 * margin, real=True)
    frequency_hz = fft.rfftfreq(size, 1 / rate_hz)
    gain = (_integration_gain if integrate else highpass_gain)(frequency_hz, low_hz)
    gain *= 1 - highpass_gain(frequency_hz, high_hz)
    result = np.empty_like(signals)
    for i, signal in enumerate((signals - signals.mean(axis=0)).T):
        extended = np.concatenate([_continued(signal[::-1], margin)[::-1], signal, _continued(signal, margin)])
        result[:, i] = fft.irfft(fft.rfft(extended, size) * gain, size)[margin : margin + count]
    return result


def _continued(signal: Array, count: int) -> Array:
    """Carry a signal on past its end by Burg's linear prediction, fading out.

    A building still rings when its record ends. Cutting the ringing off would look like a jump in velocity, and leave a
    false drift as large as the true one.
    """
    recent = signal[-count:]
    forward, backward, weights = recent[1:], recent[:-1], np.ones(1)
    floor = 1e-12 * (recent @ recent) + 1e-300
    for _ in range(min(count // 8, len(recent) // 3, 100)):
        reflection = -2 * (forward @ backward) / (forward @ forward + backward @ backward + floor)
        forward, backward = (forward + reflection * backward)[1:], (backward + reflection * forward)[:-1]
        weights = np.append(weights, 0)
        weights = weights + reflection * weights[::-1]
    order, taps = len(weights) - 1, -weights[:0:-1]
    values = np.concatenate([signal[len(signal) - order :], np.zeros(count)])
    for i in range(count):
        values[order + i] = taps @ values[i : i + order]
    return np.asarray(values[order:] * np.cos(np.linspace(0, np.pi / 2, count)) ** 2)


def noise_floor_m(acceleration_m_s2: Array, rate_hz: float, corner_hz: float) -> float:
    """The rms drift that this signal's noise gives by itself, judged from its quietest seconds."""
    length = min(len(acceleration_m_s2), max(32, round(rate_hz)))
    if length < 16:
        return float("nan")
    seconds = acceleration_m_s2[: len(acceleration_m_s2) // length * length].reshape(-1, length)
    seconds = seconds[np.ptp(seconds, axis=1) > 0]
    if not len(seconds):
        return 0.0
    window = np.hanning(length)
    spectra = fft.rfft((seconds - seconds.mean(axis=1, keepdims=True)) * window)[:, 2 : length // 4]
    # The median steps over the lines of a ringing building; over ln 2, it is the mean of white noise.
    densities = np.median(2 * np.abs(spectra) ** 2 / (rate_hz * window @ window), axis=1) / np.log(2)
    density = densities[densities <= 3 * densities.min()].mean()
    frequency_hz, step_hz = np.linspace(0, 30 * corner_hz, 3000, retstep=True)
    return float(np.sqrt(density * step_hz * np.sum(_integration_gain(frequency_hz, corner_hz) ** 2)))


class CausalDrift:
    """The same high-pass run forward only, with the double integral, for samples as they come."""

    def __init__(self, columns: int, rate_hz: float, corner_hz: float) -> None:
        from scipy import signal  # slow to load, and needed only while live

        _, poles, gain = signal.butter(_ORDER, 2 * np.pi * corner_hz, "highpass", analog=True, output="zpk")
        self._sections = signal.zpk2sos(*signal.bilinear_zpk(np.zeros(_ORDER - 2), poles, gain, rate_hz))
        self._state = np.zeros((len(self._sections), 2, columns))
        self._filter = signal.sosfilt

    def push(self, acceleration_m_s2: Array) -> Array:
        """From (samples, columns) with the bias already taken off, or its first second shows a false drift."""
        if acceleration_m_s2.size == 0:
            return acceleration_m_s2
        drift_m, self._state = self._filter(self._sections, acceleration_m_s2, axis=0, zi=self._state)
        return np.asarray(drift_m)

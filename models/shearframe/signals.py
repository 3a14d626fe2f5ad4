"""Signal processing that identification shares with programs built on this package.

The drift filter, Welch's cross-spectra, coherence, and the lag between two sensors from their phase.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shearframe.arguments import Array, ComplexArray

# Two more than the double integration needs, so that a sensor's bias and its slow change leave nothing.
DRIFT_FILTER_ORDER = 4
TINY = 1e-300  # keeps a silent channel from dividing by zero


def highpass_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """The gain of the drift filter's Butterworth high-pass, run forward and backward."""
    ratio = (frequency_hz / corner_hz) ** (2 * DRIFT_FILTER_ORDER)
    return np.asarray(ratio / (1 + ratio))


def drift_gain(frequency_hz: Array, corner_hz: float) -> Array:
    """The zero-phase drift filter, in s²: from acceleration to high-passed displacement."""
    omega = np.maximum(2 * np.pi * frequency_hz, 1e-9)
    return np.asarray(-highpass_gain(frequency_hz, corner_hz) / omega**2)


def windowed_spectra(signals: Array, dt_s: float, length: int, hop: int) -> tuple[Array, ComplexArray]:
    """The FFT of each Hann window of a record, with the window's mean taken off.

    Args:
        signals: (samples, channels), at least one window long.
        dt_s: The time between samples.
        length: Samples in a window.
        hop: Samples from one window to the next.

    Returns:
        The frequencies in Hz, from zero, and the spectra as (frequencies, channels, windows).
        Their squared size is the two-sided power spectral density.
    """
    # This is scipy.signal.spectrogram, whose import alone takes longer than a whole calibration.
    window = np.hanning(length)
    frames = sliding_window_view(signals, length, axis=0)[::hop]
    spectra = np.fft.rfft((frames - frames.mean(axis=-1, keepdims=True)) * window)
    return np.fft.rfftfreq(length, dt_s).astype(float), np.asarray(spectra.T * np.sqrt(dt_s / (window @ window)))


def cross_spectra(signals: Array, dt_s: float, length: int) -> tuple[Array, ComplexArray, int]:
    """Welch's cross-spectral densities of every pair of channels, over Hann windows that overlap by 3/4.

    Args:
        signals: (samples, channels), at least one window long.
        dt_s: The time between samples.
        length: Samples in a window.

    Returns:
        The frequencies in Hz, from zero; ``cross[f, i, j]``, the two-sided density of X_i X_j*;
        and the number of windows that were averaged.
    """
    frequency_hz, spectra = windowed_spectra(signals, dt_s, length, max(length // 4, 1))
    windows = spectra.shape[2]
    return frequency_hz, spectra @ spectra.conj().transpose(0, 2, 1) / windows, windows


def power(cross: ComplexArray) -> Array:
    """Each channel's own density, (frequencies, channels), from ``cross_spectra``."""
    return np.asarray(np.einsum("fii->fi", cross).real + TINY)


def transfer_function(cross: ComplexArray) -> ComplexArray:
    """The H1 estimate of each later channel over channel 0, (frequencies, channels − 1)."""
    return np.asarray(cross[:, 1:, 0] / power(cross)[:, :1])


def coherence(cross: ComplexArray) -> Array:
    """The magnitude-squared coherence of each later channel with channel 0, from 0 to 1."""
    explained = np.abs(transfer_function(cross) * cross[:, 1:, 0])
    return np.asarray(np.clip(explained / power(cross)[:, 1:], 0, 1))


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

"""Fourier spectra of whole records. Welch's averages are in `shearframe.signals`."""

import numpy as np

from shaketable.core.arrays import Array


def fourier_amplitude(values: Array, rate_hz: float, size: int | None = None) -> tuple[Array, Array]:
    """The Fourier amplitude spectrum of a transient.

    Args:
        values: One signal, or one in each row.
        rate_hz: The rate of the samples.
        size: The length to pad to with zeros, which gives a finer grid.

    Returns:
        The frequencies in Hz, and the amplitudes in the signal's unit times seconds.
    """
    size = size or values.shape[-1]
    frequency_hz = np.fft.rfftfreq(size, 1 / rate_hz).astype(float)
    return frequency_hz, np.abs(np.fft.rfft(values, size)) / rate_hz


def sine_amplitude(values: Array, rate_hz: float, window: Array, size: int | None = None) -> tuple[Array, Array]:
    """The same behind a ``window``, scaled so that a steady sine reads its own amplitude."""
    frequency_hz, amplitude = fourier_amplitude(values * window, rate_hz, size)
    return frequency_hz, 2 * rate_hz * amplitude / window.sum()

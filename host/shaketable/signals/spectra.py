"""Fourier spectra of whole records. Welch's averages are in `shearframe.signals`."""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.signals.drift import noise_density

_LOWEST_HZ = 0.2
_ROUND_RANGES_HZ = (5, 10, 15, 20, 30, 40, 60, 100, 200)
_BAND_STEP = 1.025
_TAPERED = 0.05  # of a record, at each end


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


def shown_range_hz(frequency_hz: Array, amplitude: Array) -> float:
    """A round frequency up to which a spectrum is worth drawing: past every line that stands out in it."""
    moving = amplitude[frequency_hz >= _LOWEST_HZ]
    if len(moving) == 0:
        return float(frequency_hz[-1])
    clear = amplitude > max(0.05 * moving.max(), 5 * np.quantile(moving, 0.3))
    wanted_hz = 1.25 * frequency_hz[clear].max(initial=0)
    return float(min([frequency_hz[-1], *(top for top in _ROUND_RANGES_HZ if top >= wanted_hz)]))


@dataclass(frozen=True, eq=False)
class SmoothSpectra:
    """One-sided power densities in (m/s²)²/Hz, averaged over bands a few per cent wide.

    Attributes:
        frequency_hz: The middle of each band.
        width_hz: The step from each band to the next.
        table: Of the table's acceleration.
        roof: Of the roof's.
        relative: Of the roof's less the table's.
        noise: Of one sensor's noise.
    """

    frequency_hz: Array
    width_hz: Array
    table: Array
    roof: Array
    relative: Array
    noise: float


def smooth_spectra(table_m_s2: Array, roof_m_s2: Array, rate_hz: float) -> SmoothSpectra:
    """The spectra of a record of at least 16 samples, from 0.2 Hz or three cycles in it, to 0.42 of its rate."""
    count = len(roof_m_s2)
    signals = np.array([table_m_s2, roof_m_s2, roof_m_s2 - table_m_s2])
    to_end = np.minimum(np.arange(count), np.arange(count)[::-1]) / count
    taper = np.sin(np.pi / 2 * np.minimum(to_end / _TAPERED, 1)) ** 2
    _, amplitude = fourier_amplitude((signals - signals.mean(axis=1, keepdims=True)) * taper, rate_hz)
    density = 2 * rate_hz / count * amplitude**2
    bin_hz = rate_hz / count
    highest_hz = 0.42 * rate_hz
    lowest_hz = min(max(_LOWEST_HZ, 3 * bin_hz), highest_hz / 2)
    frequency_hz = lowest_hz * _BAND_STEP ** np.arange(np.log(highest_hz / lowest_hz) / np.log(_BAND_STEP))
    middle = np.rint(frequency_hz / bin_hz).astype(int)
    reach = np.maximum(1, np.rint((_BAND_STEP - 1) * middle).astype(int))
    table, roof, relative = np.transpose(
        [density[:, at - side : at + side + 1].mean(axis=1) for at, side in zip(middle, reach, strict=True)]
    )
    # A computed record has no noise, and rounding must not pass for motion.
    noise = max(noise_density(roof_m_s2, rate_hz), 1e-8 * float(roof.max()), 1e-300)
    return SmoothSpectra(frequency_hz, (_BAND_STEP - 1) * frequency_hz, table, roof, relative, noise)

"""Spectra: of a whole record, averaged over narrow bands, and averaged over windows by Welch's method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.measure import TINY
from shearframe.measure.filters import end_taper
from shearframe.measure.noise import noise_density, noise_floor

LONGEST_WINDOW_S = 16.0
CLEAR = 30.0  # power over the noise at which a bin of the spectrum is taken to be motion
_DRIVES = 3.0  # the same for the table, whose coherence with the floors vouches for it
_FOLLOWS = 0.85  # that coherence
_UNSHARED_MARGIN = 4.0  # few windows, or one quieter sensor, put the lesser eigenvalues below the mean noise
_ENOUGH_LINES = 200  # to find a noise floor in
_VISIBLE = 0.05  # of the highest line, on a linear axis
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
    floor = np.quantile(moving, 0.3)
    clear = amplitude > max(_VISIBLE * moving.max(), np.sqrt(CLEAR) * floor)
    wanted_hz = 1.25 * frequency_hz[clear].max(initial=0)
    return float(min([frequency_hz[-1], *(top for top in _ROUND_RANGES_HZ if top >= wanted_hz)]))


@dataclass(frozen=True, eq=False)
class SmoothSpectra:
    """One-sided power densities in (m/s²)²/Hz, averaged over bands a few per cent wide.

    Attributes:
        frequency_hz: The middle of each band.
        table: Of the table's acceleration.
        roof: Of the roof's.
        relative: Of the roof's less the table's.
        noise: Of one sensor's noise.
    """

    frequency_hz: Array
    table: Array
    roof: Array
    relative: Array
    noise: float


def smooth_spectra(table_m_s2: Array, roof_m_s2: Array, rate_hz: float) -> SmoothSpectra:
    """The spectra of a record of at least 16 samples, from 0.2 Hz or three cycles in it, to 0.42 of its rate."""
    count = len(roof_m_s2)
    signals = np.array([table_m_s2, roof_m_s2, roof_m_s2 - table_m_s2])
    taper = end_taper(count, _TAPERED * count)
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
    noise = max(noise_density(roof_m_s2, rate_hz).value, 1e-8 * float(roof.max()), TINY)
    return SmoothSpectra(frequency_hz, table, roof, relative, noise)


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


@dataclass(frozen=True, eq=False)
class Segment:
    """Part of a shaking with nothing missing and no offset. Column 0 is the table."""

    accel_m_s2: Array
    dt_s: float

    @property
    def duration_s(self) -> float:
        return len(self.accel_m_s2) * self.dt_s


@dataclass(frozen=True, eq=False)
class Spectra:
    """Welch's averages. ``cross[f, i, j]`` is the two-sided density of X_i X_j*, and channel 0 is the table."""

    frequency_hz: Array
    cross: ComplexArray

    @cached_property
    def power(self) -> Array:
        return power(self.cross)

    @cached_property
    def noise(self) -> float:
        """The floors' power where they are quietest. If they move at every frequency, what they do not share."""
        floors = self.power[:, 1:]
        if floors.shape[1] == 1:
            return noise_floor(floors[:, 0])
        lines = slice(None, None, 1 + len(floors) // _ENOUGH_LINES)
        # One table drives them all, so at each frequency their motion is in the largest eigenvalue.
        unshared = np.linalg.eigvalsh(self.cross[lines, 1:, 1:])[:, :-1].mean(axis=1)
        at_most = np.repeat(_UNSHARED_MARGIN * unshared, lines.step)[: len(floors)]
        return noise_floor(floors.mean(axis=1), at_most)

    @property
    def transfer(self) -> ComplexArray:
        """Floor over table, (bins, sensors)."""
        return transfer_function(self.cross)

    @property
    def coherence(self) -> Array:
        return coherence(self.cross)

    @property
    def moving(self) -> Mask:
        """The bins at which the floors clearly move."""
        return np.asarray(self.power[:, 1:].mean(axis=1) > CLEAR * self.noise)

    @property
    def driven(self) -> Mask:
        """The bins at which the floors clearly follow the table."""
        return np.asarray((self.coherence.mean(axis=1) > _FOLLOWS) & (self.power[:, 0] > _DRIVES * self.noise))

    @cached_property
    def deflection(self) -> ComplexArray:
        """How the table and the floors move together at each bin: a unit vector, free of most of the noise."""
        return np.asarray(np.linalg.eigh(self.cross)[1][:, :, -1], dtype=complex)

    def shifted(self, lags_s: Array) -> "Spectra":
        """The same with each floor's sensor moved earlier by its lag."""
        turn = np.exp(2j * np.pi * np.outer(self.frequency_hz, np.r_[0.0, lags_s]))
        return Spectra(self.frequency_hz, self.cross * turn[:, :, None] * turn[:, None, :].conj())


def welch(segments: Sequence[Segment]) -> Spectra:
    """Average over Hann windows of one duration, so that runs at different rates can be pooled."""
    lengths_s = np.sort([part.duration_s for part in segments])
    typical_s = lengths_s[np.searchsorted(np.cumsum(lengths_s), lengths_s.sum() / 2)]
    window_s = float(min(LONGEST_WINDOW_S, typical_s, lengths_s.sum() / 4))
    bins = min(round(window_s / part.dt_s) for part in segments) // 2 - 1
    channels = segments[0].accel_m_s2.shape[1]
    cross = np.zeros((bins, channels, channels), dtype=complex)
    windows = 0
    for part in segments:
        size = round(window_s / part.dt_s)
        if size > len(part.accel_m_s2):
            continue
        _, average, count = cross_spectra(part.accel_m_s2, part.dt_s, size)
        cross += count * average[1 : bins + 1]
        windows += count
    step_s = segments[0].dt_s
    return Spectra(
        np.arange(1, bins + 1) / (round(window_s / step_s) * step_s), np.asarray(cross / windows, dtype=complex)
    )

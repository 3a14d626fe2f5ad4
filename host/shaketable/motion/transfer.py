"""The loaded table's transfer function, from commanded to measured acceleration.

A lightly damped building cuts notches in it that are under 0.1 Hz wide, and averaging over segments (Welch) would
smear them. So a small rational function is fitted around each frequency, to whole-record spectra of every shake.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from shaketable.core.arrays import Array
from shaketable.motion.conditioning import TICK_S

Complexes = NDArray[np.complex128]

_HALF_WIDTH_HZ = 0.4
_GRID_HZ = 0.02
_FITS_AT_ONCE = 32


@dataclass(frozen=True, eq=False)
class TableResponse:
    """The loaded table's frequency response.

    Attributes:
        frequency_hz: The frequencies, in Hz.
        gain: Measured over commanded acceleration at each, as a complex number.
        coherence: The fraction of the measured power near each frequency that the command explains.
        noise: The rest, as the variance of white noise that is as strong there, in (m/s²)².
    """

    frequency_hz: Array
    gain: Complexes
    coherence: Array
    noise: Array


def estimate_transfer(shakes: Sequence[tuple[Array, Array]], band_hz: tuple[float, float]) -> TableResponse:
    """Estimate the response from each shake's commanded and measured acceleration, one sample a tick."""
    bins = []
    for index, (commanded, measured) in enumerate(shakes):
        frequency_hz = fft.rfftfreq(len(commanded), TICK_S)
        spectra = (fft.rfft(values, norm="ortho") for values in (commanded, measured))
        bins.append(np.array([frequency_hz, np.full(len(frequency_hz), index), *spectra])[:, 1:])
    every = np.concatenate(bins, axis=1)
    every = every[:, np.argsort(every[0].real, kind="stable")]
    frequency_hz, shake = every[:2].real
    commands, outputs = every[2:]

    grid_hz = np.arange(band_hz[0], band_hz[1] + _GRID_HZ / 2, _GRID_HZ, dtype=np.float64)
    first, end = np.searchsorted(frequency_hz, [grid_hz - _HALF_WIDTH_HZ, grid_hz + _HALF_WIDTH_HZ])
    fits = []
    for start in range(0, len(grid_hz), _FITS_AT_ONCE):
        rows = slice(start, start + _FITS_AT_ONCE)
        near = first[rows, None] + np.arange(max(1, (end - first).max()))
        inside = near < end[rows, None]
        near = np.minimum(near, len(frequency_hz) - 1)
        offset = (frequency_hz[near] - grid_hz[rows, None]) / _HALF_WIDTH_HZ
        own = inside[..., None] & (shake[near, None] == np.arange(len(shakes)))
        fits.append(_local_fits(offset, own, inside * commands[near], inside * outputs[near]))
    gain, coherence, noise = np.concatenate(fits, axis=1)
    return TableResponse(grid_hz, gain, coherence.real, noise.real)


def _local_fits(offset: Array, own: NDArray[np.bool_], command: Complexes, output: Complexes) -> Complexes:
    """Gain, coherence and noise for each row of FFT bins. Short rows are filled with bins of no shake.

    output × (1 + d x) = command × (n0 + n1 x + n2 x²) + a term for each shake, for the ringing that its ends cut.
    """
    columns = np.dstack([command, command * offset, command * offset**2, own, -output * offset])
    adjoint = columns.conj().transpose(0, 2, 1)
    normal = adjoint @ columns
    each = np.arange(normal.shape[-1])
    normal[:, each, each] = normal[:, each, each] * (1 + 1e-12) + 1e-100  # solvable even for a sensor that is dead
    values = np.linalg.solve(normal, adjoint @ output[..., None])
    unexplained = (output - (columns @ values)[..., 0]) / (1 + values[:, -1] * offset)
    bins = own.sum(axis=(1, 2))
    noise = np.sum(np.abs(unexplained) ** 2, axis=1) / np.maximum(1, bins - len(each))
    power = np.sum(np.abs(output) ** 2, axis=1) / np.maximum(1, bins)
    coherence = np.maximum(0, power - noise) / np.maximum(power, 1e-100)
    return np.array([values[:, 0, 0], coherence, noise])

"""The unwindowed FFT of a segment, which is what every fit is held against."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.measure.spectra import Segment


@dataclass(frozen=True, eq=False)
class FftBins:
    """Bins of one segment's FFT, scaled so that white noise has the same size at any length and rate.

    Attributes:
        segment: What was transformed.
        numbers: Each bin's cycles in the segment.
        table: The table's acceleration, (bins,).
        floors: The other sensors', (bins, sensors).
    """

    segment: Segment
    numbers: NDArray[np.intp]
    table: ComplexArray
    floors: ComplexArray

    def __getitem__(self, keep: Mask) -> "FftBins":
        return replace(self, numbers=self.numbers[keep], table=self.table[keep], floors=self.floors[keep])

    @property
    def dt_s(self) -> float:
        return self.segment.dt_s

    @cached_property
    def frequency_hz(self) -> Array:
        return np.asarray(self.numbers / self.segment.duration_s)

    @cached_property
    def s(self) -> ComplexArray:
        """The Laplace variable iω, as a column."""
        return np.asarray(2j * np.pi * self.frequency_hz[:, None])

    @cached_property
    def back(self) -> ComplexArray:
        """One sample's delay, as a column."""
        return np.asarray(np.exp(-self.s * self.dt_s))

    @cached_property
    def end_samples(self) -> ComplexArray:
        """The FFT of a sensor's first sample and of its last, (2, sensors, bins)."""
        ends = np.array([np.ones(len(self.back)), self.back[:, 0].conj()])
        return np.broadcast_to(ends[:, None], (2, *self.floors.T.shape))


def transform(segment: Segment) -> FftBins:
    """Every bin but the one at zero frequency."""
    count = len(segment.accel_m_s2)
    spectrum = np.fft.rfft(segment.accel_m_s2, axis=0)[1:] * np.sqrt(segment.dt_s / count)
    return FftBins(segment, np.arange(1, len(spectrum) + 1), spectrum[:, 0], spectrum[:, 1:])


def within(parts: Sequence[FftBins], low_hz: float, high_hz: float, modes: int) -> list[FftBins]:
    """The bins in a band, from the segments that have more of them than their own transient would take up."""
    cut = [part[(part.frequency_hz >= low_hz) & (part.frequency_hz <= high_hz)] for part in parts]
    return [part for part in cut if part.floors.size > modes + part.floors.shape[1] + 2]


def thinned(bins: FftBins, count: int) -> FftBins:
    """About ``count`` bins, drawn evenly along the spectrum's height so that every resonance keeps some."""
    height = np.cumsum(np.sqrt(np.linalg.norm(bins.floors, axis=1)))
    return bins[np.diff(np.floor(height / height[-1] * count), prepend=-1) > 0]

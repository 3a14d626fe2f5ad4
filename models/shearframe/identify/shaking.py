"""A measured shaking, and the unbroken segments that can be cut from it."""

from dataclasses import dataclass

import numpy as np
import scipy  # its subpackages load on first use, and some take a second

from shearframe.arguments import Array
from shearframe.brief import brief
from shearframe.measure.gaps import true_runs
from shearframe.measure.spectra import Segment

SHORTEST_SEGMENT = 96  # samples; a shorter one is used up by its own unknown start


@dataclass(frozen=True, eq=False)
class Shaking:
    """Accelerations measured together. NaN marks a sample that was lost or cannot be trusted.

    Attributes:
        table_m_s2: The table's, (samples,).
        floors_m_s2: The floors' absolute ones, (samples, sensors), lowest first.
        dt_s: The time between samples.
    """

    table_m_s2: Array  # (samples,)
    floors_m_s2: Array  # (samples, sensors), absolute, lowest first
    dt_s: float

    def __repr__(self) -> str:
        return brief(self, samples=len(self.table_m_s2), dt_s=self.dt_s)


def segments(shaking: Shaking) -> list[Segment]:
    """Bridge the gaps that are short beside the fastest motion, and cut at the others."""
    accel = np.column_stack([shaking.table_m_s2, shaking.floors_m_s2]).astype(float)
    good = np.isfinite(accel).all(axis=1)
    if good.sum() < SHORTEST_SEGMENT:
        return []
    if not good.all():
        known = np.flatnonzero(good)
        accel = scipy.interpolate.CubicSpline(known, accel[known], extrapolate=False)(np.arange(len(accel)))
        longest = 0.25 / _fastest_cycles_per_sample(accel[known[0] : known[-1]]) - 1
        for start, stop in true_runs(~good):
            good[start:stop] = stop - start <= longest and start > 0 and stop < len(good)
    parts = (accel[start:stop] for start, stop in true_runs(good) if stop - start >= SHORTEST_SEGMENT)
    return [Segment(part - part.mean(axis=0), shaking.dt_s) for part in parts]


def _fastest_cycles_per_sample(accel: Array) -> float:
    """The frequency below which 95 % of the power lies."""
    power = np.cumsum((np.abs(np.fft.rfft(accel, axis=0)[1:]) ** 2).sum(axis=1))
    return (int(np.searchsorted(power, 0.95 * power[-1])) + 1) / len(accel)

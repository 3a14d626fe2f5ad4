"""Target against achieved table motion, as response spectra."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from shaketable.core.arrays import Array
from shearframe import response_spectrum

if TYPE_CHECKING:
    from shaketable.analysis.comparison import Comparison

DAMPING_RATIO = 0.05
_PERIODS = 60
_WEAKEST = 0.1  # of the target's peak; a ratio to less than that would measure only noise
_WRONG_SCALE = 1.2


@dataclass(frozen=True, eq=False)
class TableSpectra:
    """Pseudo-acceleration spectra at 5 % damping, over the table's band."""

    periods_s: Array
    target_psa_g: Array
    achieved_psa_g: Array

    @property
    def ratios(self) -> Array:
        """Achieved over target; NaN where the target is too weak to judge."""
        strong = self.target_psa_g >= _WEAKEST * self.target_psa_g.max()
        return self.achieved_psa_g / np.where(strong, self.target_psa_g, np.nan)

    @property
    def off_throughout(self) -> bool:
        """Whether the table was too strong at every period that can be judged, or too weak at every one."""
        return bool(np.nanmin(self.ratios) > _WRONG_SCALE or np.nanmax(self.ratios) < 1 / _WRONG_SCALE)

    @property
    def line(self) -> str:
        """How far the achieved spectrum is from the target, in a sentence."""
        ratios = self.ratios
        worst_hz = 1 / self.periods_s[np.nanargmax(np.abs(ratios - 1))]
        return (
            f"Its response spectrum is {np.nanmin(ratios):.0%} to {np.nanmax(ratios):.0%} of the target's, "
            f"and furthest off at {worst_hz:.2g} Hz."
        )

    def summary(self) -> dict[str, Any]:
        return {key: getattr(self, key).tolist() for key in ("periods_s", "target_psa_g", "achieved_psa_g")}


def table_spectra(comparison: "Comparison") -> TableSpectra | None:
    """Over the scored window. None if the run had no target there, or no sensor on the table."""
    trace = comparison.table
    run = comparison.run
    if trace is None or not trace.scored:
        return None
    low_hz, high_hz = run.rig.table.band_hz
    periods_s = np.geomspace(1 / high_hz, 1 / low_hz, _PERIODS)

    def psa_g(accel_m_s2: Array) -> Array:
        return response_spectrum(accel_m_s2[comparison.window], 1 / run.rate_hz, periods_s, DAMPING_RATIO).psa_g

    return TableSpectra(periods_s, psa_g(trace.target_m_s2), psa_g(trace.achieved_m_s2))

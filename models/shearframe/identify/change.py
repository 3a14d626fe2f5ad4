"""Which storey changed between two calibrations, and whether by more than their uncertainty."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from shearframe.arguments import one_each, series
from shearframe.identify.verdict import Z95

FALSE_ALARMS = 0.01  # for the whole building: a 95 % test of each of five storeys would cry wolf one time in four


@dataclass(frozen=True)
class StoreyChange:
    """One storey's change, in fractions of its stiffness before.

    Attributes:
        storey: Its number, from 1.
        change: −0.05 is a loss of 5 %.
        ci95: The half-width of the change's 95 % interval.
        threshold: The smallest change that counts.
    """

    storey: int
    change: float
    ci95: float
    threshold: float

    @property
    def significant(self) -> bool:
        """Whether the change is beyond the threshold."""
        return abs(self.change) > self.threshold


def stiffness_changes(
    before_n_per_m: ArrayLike, before_ci95_n_per_m: ArrayLike, after_n_per_m: ArrayLike, after_ci95_n_per_m: ArrayLike
) -> tuple[StoreyChange, ...]:
    """Test each storey for a change, with 1 % of false alarms in the whole building.

    Args:
        before_n_per_m: Each storey's stiffness at first.
        before_ci95_n_per_m: The half-widths of their 95 % intervals.
        after_n_per_m: Each storey's stiffness later.
        after_ci95_n_per_m: The half-widths of those.

    Returns:
        A change for each storey, lowest first.
    """
    before = series("before_n_per_m", before_n_per_m, "positive")
    after = one_each("after_n_per_m", after_n_per_m, len(before), "storey")
    before_ci95 = one_each("before_ci95_n_per_m", before_ci95_n_per_m, len(before), "storey", "non-negative")
    after_ci95 = one_each("after_ci95_n_per_m", after_ci95_n_per_m, len(before), "storey", "non-negative")
    ratios = after / before
    uncertainties = ratios * np.hypot(before_ci95 / before, after_ci95 / after)
    widening = float(ndtri(1 - FALSE_ALARMS / (2 * len(before)))) / Z95
    return tuple(
        StoreyChange(storey, ratio - 1, ci95, widening * ci95)
        for storey, (ratio, ci95) in enumerate(zip(ratios.tolist(), uncertainties.tolist(), strict=True), 1)
    )

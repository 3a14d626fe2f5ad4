"""The floors' masses. Shaking shows their proportions, but only weighing gives their scale and the stiffness's."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from shearframe.arguments import Array, Mask

FORGOTTEN_CABLE_KG = 0.005
KITCHEN_SCALE = 0.005  # of its reading


def usual_uncertainty_kg(mass_kg: Array) -> Array:
    """How far each mass may be off, at 95 %, if nobody says."""
    return np.hypot(FORGOTTEN_CABLE_KG, KITCHEN_SCALE * mass_kg)


def common_part(logs: Array, tolerance: Array) -> tuple[float, float]:
    """What most floors share of these ln ratios of mass, and how far from that another account of them lies.

    More is forgotten than is counted twice. So a tie goes to the account by which floors are heavier, and the one by
    which none is lighter is never ruled out.
    """
    agree = np.abs(logs[:, None] - logs) <= np.hypot(tolerance[:, None], tolerance)
    votes = agree.sum(axis=1)
    shared = agree @ logs / votes
    leading = shared[votes == votes.max()]
    return float(leading.min()), float(max(np.ptp(leading), leading.min() - shared[logs.argmin()]))


@dataclass(frozen=True, eq=False)
class Weighing:
    """The masses as they were entered, and as the shaking corrects them.

    Attributes:
        entered_kg: Each floor's.
        uncertainty_kg: The half-width of its 95 % interval.
        mass_kg: In the fitted proportions, and scaled to agree with most of the entered ones.
        scale: The factor that this takes, on the fit's masses and stiffnesses alike.
        doubt: How far off that factor is, as a fraction, if the other floors are the wrong ones.
    """

    entered_kg: Array
    uncertainty_kg: Array
    mass_kg: Array
    scale: float
    doubt: float

    @classmethod
    def of(cls, entered_kg: Array, uncertainty_kg: Array, fitted_kg: Array) -> Self:
        common, doubt = common_part(np.log(fitted_kg / entered_kg), uncertainty_kg / entered_kg)
        scale = float(np.exp(-common))
        return cls(entered_kg, uncertainty_kg, scale * fitted_kg, scale, float(np.expm1(doubt)))

    @property
    def wrong(self) -> Mask:
        """The floors that are further from their entered mass than its uncertainty."""
        return np.abs(self.mass_kg - self.entered_kg) > self.uncertainty_kg

    @property
    def scale_ci95(self) -> float:
        """Of the whole building's mass, as a fraction. One scale weighs every floor, so errors do not average out."""
        return float(self.uncertainty_kg.sum() / self.mass_kg.sum()) + self.doubt

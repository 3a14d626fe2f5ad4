"""The ``[virtual]`` section: what stands between the ground and the table in a hybrid test."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

import shearframe
from shaketable.rig.building import Building, without_replaced
from shaketable.rig.parts import PerStorey, either
from shaketable.rig.section import Positive, Section
from shearframe.arguments import one_each
from shearframe.substructure import with_dashpots

MOST_MASSES = 10
Ratio = Annotated[float, Field(gt=0, lt=1)]


class Virtual(Section):
    """A chain of masses that exists only in the computer, lowest first. The table plays its top mass.

    Attributes:
        mass_kg: The masses.
        stiffness_n_per_m: The spring under each mass; one value serves all.
        damping_n_s_per_m: The dashpot beside each spring.
        damping_ratio: In place of dashpots: the damping of each mode of the chain, with no building on it.
    """

    mass_kg: tuple[Positive, ...] = Field(min_length=1, max_length=MOST_MASSES)
    stiffness_n_per_m: PerStorey
    damping_n_s_per_m: PerStorey | None = None
    damping_ratio: Ratio | tuple[Ratio, ...] | None = None

    @field_validator("mass_kg", mode="before")
    @classmethod
    def _one_mass_needs_no_list(cls, value: object) -> object:
        return [value] if isinstance(value, int | float) else value

    @model_validator(mode="after")
    def _stands(self) -> Self:
        either(self, "damping_n_s_per_m", "damping_ratio")
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                shearframe.modes(self.frame())
        except ArithmeticError:
            raise ValueError("a value is far too large or too small to compute with. Check the units.") from None
        return self

    def frame(self) -> shearframe.ShearFrame:
        """The chain alone, on the ground."""
        count = len(self.mass_kg)
        stiffness = one_each("stiffness_n_per_m", self.stiffness_n_per_m, count, "mass in mass_kg")
        frame = shearframe.ShearFrame(self.mass_kg, stiffness, self.damping_ratio or 0.0)
        if self.damping_n_s_per_m is None:
            return frame
        dashpots = one_each("damping_n_s_per_m", self.damping_n_s_per_m, count, "mass in mass_kg")
        return with_dashpots(frame, dashpots)


class SizedVirtual(Section):
    """A virtual part of equal masses, in proportion to whatever building stands on it.

    Attributes:
        mass_ratio: Its whole mass over the building's.
        frequency_ratio: Its first frequency over the building's.
        damping_ratio: Of each of its modes.
        storeys: How many masses it has.
    """

    mass_ratio: Annotated[float, Field(ge=0.1, le=1000)]
    frequency_ratio: Annotated[float, Field(ge=0.01, le=100)]
    damping_ratio: Ratio
    storeys: int = Field(1, ge=1, le=MOST_MASSES)

    def under(self, building: Building) -> Virtual:
        """The part for this building, to three figures."""
        frame = building.frame()
        mass_kg = self.mass_ratio * float(frame.level_mass_kg.sum()) / self.storeys
        omega = math.tau * self.frequency_ratio * float(shearframe.modes(frame).frequencies_hz[0])
        stiffness = mass_kg * (omega / (2 * math.sin(math.pi / (4 * self.storeys + 2)))) ** 2
        return Virtual(
            mass_kg=(float(f"{mass_kg:.3g}"),) * self.storeys,
            stiffness_n_per_m=float(f"{stiffness:.3g}"),
            damping_ratio=self.damping_ratio,
        )


USUAL_VIRTUAL_PARTS = {
    "Soft soil": SizedVirtual(mass_ratio=3, frequency_ratio=1.35, damping_ratio=0.15),
    "Podium": SizedVirtual(mass_ratio=3, frequency_ratio=1.2, damping_ratio=0.05, storeys=3),
    "Heavy roof": SizedVirtual(mass_ratio=10, frequency_ratio=1, damping_ratio=0.02),
    "Isolator": SizedVirtual(mass_ratio=3, frequency_ratio=0.4, damping_ratio=0.15),
}


def inherited_virtual(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A rig's data without the keys of ``[virtual]`` that ``changes`` sets in another way."""
    before = base.get("virtual")
    after = changes.get("virtual")
    if isinstance(before, Mapping) and isinstance(after, Mapping):
        return {**base, "virtual": without_replaced(before, after)}
    return dict(base)

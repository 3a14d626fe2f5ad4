"""The optional sections under ``[building]``."""

import math
from dataclasses import fields
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

import shearframe
from shaketable.rig.section import NonNegative, Positive, Section, Usual
from shearframe.arguments import MAX_STOREYS, one_each

Storey = Annotated[int, Field(ge=1, le=MAX_STOREYS)]
Count = Annotated[int, Field(ge=1, le=10_000)]
PerStorey = Positive | tuple[Positive, ...]
Hardening = Annotated[float, Field(ge=0, lt=1)]
_PartDamping = Annotated[Annotated[float, Field(ge=0, le=1)] | None, Field(title="Damping"), Usual(0.01, 0.5)]
Material = Literal[
    "steel", "mild-steel", "aluminium", "aluminum", "brass", "concrete", "wood", "balsa", "acrylic", "pla"
]

# Round handbook values. Wood and plastics vary by a third or more: calibrate, or give youngs_modulus_pa.
YOUNGS_MODULUS_PA: dict[Material, float] = {
    "steel": 200e9,
    "mild-steel": 200e9,
    "aluminium": 69e9,
    "aluminum": 69e9,
    "brass": 100e9,
    "concrete": 30e9,
    "wood": 10e9,
    "balsa": 3.4e9,
    "acrylic": 3.2e9,
    "pla": 3.5e9,
}
# The yield or bending strength of the weak grades that shops sell; "steel" is the hardened strip of springs and rules.
YIELD_STRESS_PA: dict[Material, float] = {
    "steel": 1000e6,
    "mild-steel": 235e6,
    "aluminium": 100e6,
    "aluminum": 100e6,
    "brass": 200e6,
    "wood": 50e6,
    "balsa": 15e6,
    "acrylic": 65e6,
    "pla": 50e6,
}
_WORKING_STRESS = 0.5  # of that: a clamp's edge raises the stress, and a run passes its level a little before it stops


def either(section: Section, *names: str, required: bool = True) -> None:
    """Refuse keys that say the same thing twice, or, if ``required``, the lack of them all."""
    given = [name for name in names if getattr(section, name) is not None]
    if len(given) > 1:
        raise ValueError(f"{given[0]} and {given[1]} set the same thing: keep one of them.")
    if required and not given:
        raise ValueError(f"{' or '.join(names)} is needed.")


class Columns(Section):
    """Strips (width by thickness, bending across the thickness) or rods, clamped at both ends."""

    count: Annotated[Count | tuple[Count, ...], Usual(1, 8)] = Field(default=4, title="Columns")
    width_m: PerStorey | None = Field(default=None, title="Column width")
    thickness_m: PerStorey | None = None
    diameter_m: PerStorey | None = None
    material: Material | None = None
    youngs_modulus_pa: PerStorey | None = None
    yield_stress_pa: Positive | None = None  # by default the material's
    gravity: bool = True

    @model_validator(mode="after")
    def _complete(self) -> Self:
        either(self, "material", "youngs_modulus_pa")
        either(self, "thickness_m", "diameter_m")
        either(self, "width_m", "diameter_m")
        return self

    def stiffness_n_per_m(self, heights_m: tuple[float, ...]) -> NDArray[np.float64]:
        """Each storey's stiffness before gravity."""
        each = partial(self._each, len(heights_m))
        if self.diameter_m is None:
            moment = each("width_m") * each("thickness_m") ** 3 / 12
        else:
            moment = math.pi * each("diameter_m") ** 4 / 64
        return shearframe.column_stiffness(self._modulus_pa(len(heights_m)), moment, heights_m, each("count"))

    def safe_drift_m(self, heights_m: tuple[float, ...]) -> NDArray[np.float64] | None:
        """Each storey's drift σh²/(3Et) at the working stress, or None if the material's strength is not known."""
        strength_pa = self.yield_stress_pa or (self.material and YIELD_STRESS_PA.get(self.material))
        if not strength_pa:
            return None
        depth_m = self._each(len(heights_m), "thickness_m" if self.diameter_m is None else "diameter_m")
        return _WORKING_STRESS * strength_pa * np.square(heights_m) / (3 * self._modulus_pa(len(heights_m)) * depth_m)

    def _modulus_pa(self, storeys: int) -> NDArray[np.float64] | float:
        return YOUNGS_MODULUS_PA[self.material] if self.material else self._each(storeys, "youngs_modulus_pa")

    def _each(self, storeys: int, name: str) -> NDArray[np.float64]:
        return one_each(f"columns.{name}", getattr(self, name), storeys, "storey")


class SoftStorey(Section):
    """One storey at a fraction of its stiffness."""

    storey: Annotated[Storey, Usual(1, 3)] = 1
    stiffness_ratio: Annotated[float, Field(gt=0, le=1, title="Stiffness left"), Usual(0.15, 1)]


class FullScale(Section):
    """A uniform building whose first period is ``storeys`` times ``period_per_storey_s``."""

    storeys: Storey
    floor_mass_kg: Positive = 200e3
    period_per_storey_s: Positive = 0.1


class IsolatorSpec(Section):
    """A base isolator: a raft of ``mass_kg`` on a bearing."""

    mass_kg: Positive = Field(title="Raft mass")
    period_s: Annotated[Positive | None, Usual(0.3, 4)] = None
    stiffness_n_per_m: Positive | None = None
    damping_ratio: _PartDamping = None
    damping_n_s_per_m: NonNegative | None = None
    yield_shear_n: Positive | None = Field(default=None, title="Bearing slides at")
    hardening_ratio: Annotated[Hardening | None, Usual(0, 0.5)] = Field(default=None, title="Stiffness as it slides")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        either(self, "period_s", "stiffness_n_per_m")
        either(self, "damping_ratio", "damping_n_s_per_m", required=False)
        return self

    def under(self, frame: shearframe.ShearFrame) -> shearframe.Isolator:
        ratio = 0.1 if self.damping_ratio is None else self.damping_ratio
        part = shearframe.design_isolator(
            frame, self.mass_kg, self.period_s, ratio, stiffness_n_per_m=self.stiffness_n_per_m
        )
        dashpot = part.damping_n_s_per_m if self.damping_n_s_per_m is None else self.damping_n_s_per_m
        hardening = self.hardening_ratio or 0.0
        return shearframe.Isolator(part.mass_kg, part.stiffness_n_per_m, dashpot, self.yield_shear_n, hardening)


class DamperSpec(Section):
    """A tuned mass damper on the roof. Its tuning and damping default to Den Hartog's."""

    mass_ratio: Annotated[Annotated[float, Field(gt=0, le=1)] | None, Usual(0.005, 0.2)] = None
    mass_kg: Positive | None = None
    frequency_hz: Positive | None = Field(default=None, title="Tuned to")
    stiffness_n_per_m: Positive | None = None
    damping_ratio: _PartDamping = None
    damping_n_s_per_m: NonNegative | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        either(self, "mass_ratio", "mass_kg")
        either(self, "frequency_hz", "stiffness_n_per_m", required=False)
        either(self, "damping_ratio", "damping_n_s_per_m", required=False)
        return self

    def on(self, frame: shearframe.ShearFrame) -> shearframe.Damper:
        part = shearframe.design_damper(
            frame,
            self.mass_ratio,
            self.frequency_hz,
            self.damping_ratio,
            mass_kg=self.mass_kg,
            stiffness_n_per_m=self.stiffness_n_per_m,
        )
        if self.damping_n_s_per_m is None:
            return part
        return shearframe.Damper(part.mass_kg, part.stiffness_n_per_m, self.damping_n_s_per_m)


def part_data(part: shearframe.Isolator | shearframe.Damper) -> dict[str, float]:
    """The keys that describe this very part, whatever frame it is on."""
    return {each.name: value for each in fields(part) if (value := getattr(part, each.name)) != each.default}


class BraceSpec(Section):
    """A spring, a dashpot or a friction brace across one storey. Its values are the horizontal ones."""

    storey: Annotated[Storey, Usual(1, 3)]
    stiffness_n_per_m: NonNegative = Field(default=0.0, title="Brace")
    damping_n_s_per_m: NonNegative = Field(default=0.0, title="Dashpot")
    slip_n: Positive | None = Field(default=None, title="Brace slips at")

    def part(self) -> shearframe.Brace:
        return shearframe.Brace(**self.model_dump())


class SlipSpec(Section):
    """A share of a storey's own spring that slips at a drift. Storey 0 is the bearing."""

    storey: Annotated[int, Field(ge=0, le=MAX_STOREYS)]
    share: Annotated[float, Field(gt=0, le=1)]
    drift_m: Positive

    def slip(self) -> shearframe.Slip:
        return shearframe.Slip(**self.model_dump())


class Motor(Section):
    """An unbalanced motor, on the roof unless ``floor`` says otherwise.

    ``mass_kg`` is the whole machine's, or zero if the floor's mass already counts it.
    """

    floor: Storey | None = None
    mass_kg: NonNegative
    eccentric_mass_kg: Positive
    eccentricity_m: Positive

    @model_validator(mode="after")
    def _holds_its_weight(self) -> Self:
        if 0 < self.mass_kg < self.eccentric_mass_kg:
            raise ValueError("eccentric_mass_kg is more than mass_kg, which includes it. Is it in grams?")
        return self

    @property
    def unbalance_kg_m(self) -> float:
        return self.eccentric_mass_kg * self.eccentricity_m


class Amplitude(Section):
    """How the first mode changes with the roof's sway: factors on its frequency and damping at each amplitude."""

    sway_m: tuple[Positive, ...]
    frequency_factor: tuple[Positive, ...]
    damping_factor: tuple[NonNegative, ...]
    rested_factor: Positive = 1.0  # on the frequency, until the frame has been shaken

    def curve(self) -> shearframe.AmplitudeCurve:
        return shearframe.AmplitudeCurve(**self.model_dump())


class Calibrated(Section):
    """The mark that a calibration leaves. A change of the masses or stiffnesses removes it."""

    sway_m: tuple[NonNegative, NonNegative] | None = None  # the roof's amplitudes that the fit rests on
    source: Literal["simulated", "emulated", "hardware", "imported"] | None = None
    drift_m: tuple[Positive, ...] | None = None  # the largest of each storey in the fit, if that found any to yield
    travel_m: Positive | None = None  # the same of a bearing that slides

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.sway_m and self.sway_m[0] > self.sway_m[1]:
            raise ValueError("sway_m is the least sway and then the greatest.")
        return self

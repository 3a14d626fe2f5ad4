"""The ``[building]`` section of a rig file, and the frame that it describes."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

import shearframe
from shaketable.core.levels import Level
from shaketable.rig.parts import Columns, DamperSpec, FullScale, IsolatorSpec, Motor, PerStorey, SoftStorey, either
from shaketable.rig.section import NonNegative, Positive, Section
from shearframe.arguments import one_each, series
from shearframe.frame import level_names

# Keys that set the same thing. When a rig extends another, its own key replaces the others that it inherits.
_ALTERNATIVES = (
    ("stiffness_n_per_m", "columns", "full_scale"),
    ("mass_kg", "full_scale"),
    ("mass_kg", "mass_ratio"),
    ("stiffness_n_per_m", "period_s", "frequency_hz"),
    ("damping_ratio", "damping_n_s_per_m"),
    ("material", "youngs_modulus_pa"),
    ("thickness_m", "diameter_m"),
    ("width_m", "diameter_m"),
)


class Building(Section):
    """What the user believes. The fields are as written in the file; ``frame()`` has the effective values."""

    mass_kg: tuple[Positive, ...] | None = None
    stiffness_n_per_m: PerStorey | None = None
    height_m: PerStorey | None = None
    damping_ratio: NonNegative | tuple[NonNegative, ...] = 0.02
    damping_model: Literal["modal", "rayleigh"] = "modal"
    sensor_mass_kg: NonNegative | tuple[NonNegative, ...] | None = None
    drift_bands: Annotated[tuple[Positive, ...], Field(min_length=4, max_length=4)] = (0.002, 0.005, 0.01, 0.02)
    full_scale: FullScale | None = None
    columns: Columns | None = None
    soft_storey: SoftStorey | None = None
    isolator: IsolatorSpec | None = None
    damper: DamperSpec | None = None
    motor: Motor | None = None

    @model_validator(mode="after")
    def _stands(self) -> Self:
        either(self, "mass_kg", "full_scale")
        either(self, "stiffness_n_per_m", "columns", "full_scale")
        if self.mass_kg == ():
            raise ValueError("mass_kg is empty: give one mass per floor, lowest first.")
        if any(low >= high for low, high in pairwise(self.drift_bands)):
            raise ValueError("drift_bands must rise, as 0.002, 0.005, 0.01 and 0.02 do.")
        if self.soft_storey and self.soft_storey.storey > self.floors:
            raise ValueError(f"soft_storey.storey is {self.soft_storey.storey}, but there are {self.floors} storeys.")
        if self.motor_floor > self.floors:
            raise ValueError(f"motor.floor is {self.motor_floor}, but there are {self.floors} floors.")
        _ = self.heights_m
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                shearframe.modes(self.frame())
        except ArithmeticError:
            raise ValueError("a value is far too large or too small to compute with. Check the units.") from None
        return self

    @property
    def floors(self) -> int:
        return self.full_scale.storeys if self.full_scale else len(self.mass_kg or ())

    @property
    def levels(self) -> tuple[Level, ...]:
        """The levels above the table, lowest first."""
        names = level_names(self.floors, self.isolator is not None, self.damper is not None)
        return tuple(map(Level, names))

    @property
    def heights_m(self) -> tuple[float, ...]:
        usual_m = 3.0 if self.full_scale else 0.15
        height = usual_m if self.height_m is None else self.height_m
        return tuple(one_each("height_m", height, self.floors, "storey").tolist())

    @property
    def motor_floor(self) -> int:
        """The floor, from 1, that carries the motor if there is one."""
        return (self.motor and self.motor.floor) or self.floors

    def drift_band(self, drift_m: ArrayLike) -> NDArray[np.intp]:
        """How many of the four ``drift_bands`` each storey's drift has reached."""
        ratios = np.abs(np.asarray(drift_m, dtype=float)) / np.array(self.heights_m)
        return np.asarray(np.searchsorted(self.drift_bands, ratios, side="right"))

    def frame(self) -> shearframe.ShearFrame:
        """The model, with sensors and motor in its masses, and columns, soft storey and gravity in its springs."""
        mass, stiffness = self._storeys()
        mass = mass + one_each("sensor_mass_kg", self.sensor_mass_kg or 0.0, self.floors, "floor", "non-negative")
        if self.motor:
            mass[self.motor_floor - 1] += self.motor.mass_kg
        if self.soft_storey:
            stiffness[self.soft_storey.storey - 1] *= self.soft_storey.stiffness_ratio
        if not (self.columns and self.columns.gravity):
            return self._assemble(mass, stiffness)
        frame = self._assemble(mass, shearframe.soften_by_gravity(stiffness, mass, self.heights_m))
        if frame.damper:
            # The damper's weight softens the columns, which shifts the mode that sets its mass: let that settle.
            for _ in range(4):
                carried = mass.copy()
                carried[-1] += frame.level_mass_kg[-1]
                frame = self._assemble(mass, shearframe.soften_by_gravity(stiffness, carried, self.heights_m))
        return frame

    def with_storeys(
        self,
        mass_kg: ArrayLike | None = None,
        stiffness_n_per_m: ArrayLike | None = None,
        damping_ratio: ArrayLike | None = None,
    ) -> "Building":
        """A copy with these effective values outright. The isolator and damper stay the parts that they were."""
        frame = self.frame()
        values = self.model_dump(exclude_none=True, exclude={"full_scale", "columns", "soft_storey"})
        if self.full_scale:
            values.update(mass_kg=self._storeys()[0].tolist(), height_m=self.heights_m)
        if mass_kg is not None:
            values.update(mass_kg=one_each("mass_kg", mass_kg, self.floors, "floor").tolist(), sensor_mass_kg=None)
            if self.motor:
                values["motor"]["mass_kg"] = 0.0
        stiffness = frame.stiffness_n_per_m if stiffness_n_per_m is None else stiffness_n_per_m
        values["stiffness_n_per_m"] = one_each("stiffness_n_per_m", stiffness, self.floors, "storey").tolist()
        if damping_ratio is not None:
            values["damping_ratio"] = np.asarray(damping_ratio).tolist()
        for name, part in (("isolator", frame.isolator), ("damper", frame.damper)):
            if part:
                values[name] = asdict(part)
        return Building.model_validate(values)

    def _storeys(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The bare floors' masses, and the storeys' stiffness before any softening."""
        if self.full_scale:
            uniform = shearframe.full_scale_frame(**self.full_scale.model_dump())
            return uniform.mass_kg, uniform.stiffness_n_per_m.copy()
        mass = series("mass_kg", self.mass_kg or ())
        if self.columns:
            return mass, self.columns.stiffness_n_per_m(self.heights_m)
        return mass, one_each("stiffness_n_per_m", self.stiffness_n_per_m or (), mass.size, "floor in mass_kg")

    def _assemble(self, mass_kg: ArrayLike, stiffness_n_per_m: ArrayLike) -> shearframe.ShearFrame:
        frame = shearframe.ShearFrame(mass_kg, stiffness_n_per_m, self.damping_ratio, self.damping_model)
        if self.isolator:
            frame = replace(frame, isolator=self.isolator.under(frame))
        if self.damper:
            frame = replace(frame, damper=self.damper.on(frame))
        return frame


def without_replaced(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """An inherited ``[building]`` section without the keys that ``changes`` sets in another way."""
    given = {key for key, value in changes.items() if value is not None}
    replaced = {key for keys in _ALTERNATIVES if given.intersection(keys) for key in keys} - given
    kept = {key: value for key, value in base.items() if key not in replaced}
    for key in given & kept.keys():
        if isinstance(kept[key], Mapping) and isinstance(changes[key], Mapping):
            kept[key] = without_replaced(kept[key], changes[key])
    return kept

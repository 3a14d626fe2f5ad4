"""The ``[building]`` section of a rig file, and the frame that it describes."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, model_validator

import shearframe
from shaketable.core.errors import InputError
from shaketable.core.levels import DAMPER, RAFT, TABLE, Level
from shaketable.core.messages import Message, Term
from shaketable.rig.parts import (
    Amplitude,
    BraceSpec,
    Calibrated,
    Columns,
    DamperSpec,
    FullScale,
    Hardening,
    IsolatorSpec,
    Motor,
    PerStorey,
    SlipSpec,
    SoftStorey,
    Storey,
    either,
    part_data,
)
from shaketable.rig.section import NonNegative, Positive, Section, Usual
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
    ("storey_count", "mass_kg"),
    ("storey_count", "full_scale"),
    ("extra_levels", "mass_kg"),
    ("extra_levels", "full_scale"),
)
YIELDING = ("yield_shear_n", "hardening_ratio")
_FITTED = {"mass_kg", "stiffness_n_per_m", "columns", "full_scale", "soft_storey", "joint_ratio", "sensor_mass_kg"}
_KEYS_WITHOUT_A_MODEL = {
    "extra_levels",
    "storey_count",
    "height_m",
    "safe_drift_m",
    "drift_bands",
    "damping_ratio",
    "damping_model",
    "mass_uncertainty_kg",
}
_MOST_BRACES = 120
_MOST_SLIPS = 200
_UNKNOWN_HEIGHT_M = 0.45  # of a whole tower, for drawing it
ONE_STOREY_MODEL = Term(
    "Comparison.one_storey_rig", "`shaketable compare RUN --mass KG --save RIG.toml`", "“Make a model” under Runs"
)


class Building(Section):
    """What the user believes. The fields are as written in the file; ``frame()`` has the effective values.

    With no masses and no stiffness it is not `described`: it has levels for its sensors, and no frame.
    """

    mass_kg: tuple[Positive, ...] | None = Field(default=None, title="Floor mass")
    stiffness_n_per_m: PerStorey | None = None
    height_m: PerStorey | None = None
    damping_ratio: Annotated[NonNegative | tuple[NonNegative, ...], Usual(0.002, 0.2)] = Field(
        default=0.02, title="Damping"
    )
    damping_model: Literal["modal", "rayleigh"] = "modal"
    sensor_mass_kg: NonNegative | tuple[NonNegative, ...] | None = None
    drift_bands: Annotated[tuple[Positive, ...], Field(min_length=4, max_length=4)] = (0.002, 0.005, 0.01, 0.02)
    full_scale: FullScale | None = None
    columns: Columns | None = Field(default=None, title="Stiffness from columns")
    soft_storey: SoftStorey | None = None
    isolator: IsolatorSpec | None = Field(default=None, title="Base isolator")
    damper: DamperSpec | None = Field(default=None, title="Tuned mass damper")
    motor: Motor | None = None
    braces: Annotated[tuple[BraceSpec, ...], Field(max_length=_MOST_BRACES)] | None = None
    yield_shear_n: PerStorey | None = Field(default=None, title="Yields at")
    hardening_ratio: Annotated[Hardening | tuple[Hardening, ...] | None, Usual(0, 0.5)] = Field(
        default=None, title="Stiffness after yield"
    )
    slips: Annotated[tuple[SlipSpec, ...], Field(max_length=_MOST_SLIPS)] | None = None
    joint_ratio: PerStorey | None = None
    wall_mass_kg: NonNegative | tuple[NonNegative, ...] | None = None
    amplitude: Amplitude | None = None
    calibrated: Calibrated | None = None
    safe_drift_m: PerStorey | None = None  # more would bend the columns; by default from their material
    storey_count: Storey | None = None  # of a building that is not described
    mass_uncertainty_kg: NonNegative | tuple[NonNegative, ...] | None = None  # how far off each floor's mass may be
    extra_levels: tuple[Literal["raft", "damper"], ...] | None = None  # of a building that is not described

    @model_validator(mode="after")
    def _stands(self) -> Self:
        if self.described:
            either(self, "mass_kg", "full_scale")
            either(self, "stiffness_n_per_m", "columns", "full_scale")
            if self.storey_count is not None:
                raise ValueError("storey_count is for a building with no masses: here they give the number of floors.")
        if self.mass_kg == ():
            raise ValueError("mass_kg is empty: give one mass per floor, lowest first.")
        if any(low >= high for low, high in pairwise(self.drift_bands)):
            raise ValueError("drift_bands must rise, as 0.002, 0.005, 0.01 and 0.02 do.")
        if self.soft_storey and self.soft_storey.storey > self.floors:
            raise ValueError(f"soft_storey.storey is {self.soft_storey.storey}, but there are {self.floors} storeys.")
        if self.motor_floor > self.floors:
            raise ValueError(f"motor.floor is {self.motor_floor}, but there are {self.floors} floors.")
        if self.calibrated and self.calibrated.drift_m and len(self.calibrated.drift_m) != self.floors:
            raise ValueError(f"calibrated.drift_m needs a value for each of the {self.floors} storeys.")
        if self.hardening_ratio and self.yield_shear_n is None:
            raise ValueError("hardening_ratio is the stiffness after yield, so give yield_shear_n too.")
        _ = self.heights_m, self.safe_drifts_m
        one_each("mass_uncertainty_kg", self.mass_uncertainty_kg or 0.0, self.floors, "floor", "non-negative")
        if not self.described:
            return self
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                shearframe.modes(self.frame())
        except ArithmeticError:
            raise ValueError("a value is far too large or too small to compute with. Check the units.") from None
        return self

    @property
    def described(self) -> bool:
        """Whether there is a model of it."""
        return any(value is not None and key not in _KEYS_WITHOUT_A_MODEL for key, value in self)

    @property
    def has_heights(self) -> bool:
        """False if `heights_m` is only a guess for drawing, against which no drift may be judged."""
        return self.described or self.height_m is not None

    @property
    def floors(self) -> int:
        if self.full_scale:
            return self.full_scale.storeys
        return len(self.mass_kg) if self.mass_kg else self.storey_count or 1

    @property
    def levels(self) -> tuple[Level, ...]:
        """The levels above the table, lowest first."""
        extra = () if self.described else self.extra_levels or ()
        names = level_names(
            self.floors, self.isolator is not None or RAFT in extra, self.damper is not None or DAMPER in extra
        )
        return tuple(map(Level, names))

    @property
    def sensor_levels(self) -> tuple[Level, ...]:
        """Every level that can have a sensor, from the table upward."""
        return (TABLE, *self.levels)

    @property
    def heights_m(self) -> tuple[float, ...]:
        usual_m = 3.0 if self.full_scale else 0.15
        if not self.described:
            usual_m = _UNKNOWN_HEIGHT_M / self.floors
        height = usual_m if self.height_m is None else self.height_m
        return tuple(one_each("height_m", height, self.floors, "storey").tolist())

    @property
    def safe_drifts_m(self) -> NDArray[np.float64] | None:
        """The drift that each storey's columns take unharmed, if that is known."""
        if self.safe_drift_m is not None:
            return one_each("safe_drift_m", self.safe_drift_m, self.floors, "storey")
        return self.columns.safe_drift_m(self.heights_m) if self.columns else None

    @property
    def floor_masses_kg(self) -> NDArray[np.float64]:
        """The masses in effect: with the sensors and the motor."""
        return self.frame().mass_kg

    @property
    def storey_stiffness_n_per_m(self) -> NDArray[np.float64]:
        """The stiffness in effect: from any columns, and after a soft storey, gravity and joints."""
        return self.frame().stiffness_n_per_m

    @property
    def motor_floor(self) -> int:
        """The floor, from 1, that carries the motor if there is one."""
        return (self.motor and self.motor.floor) or self.floors

    def drift_band(self, drift_m: ArrayLike) -> NDArray[np.intp]:
        """How many of the four ``drift_bands`` each storey's drift has reached."""
        ratios = np.abs(np.asarray(drift_m, dtype=float)) / np.array(self.heights_m)
        known = ~np.isnan(ratios) & self.has_heights
        return np.asarray(np.searchsorted(self.drift_bands, np.where(known, ratios, 0), side="right"))

    def frame(self) -> shearframe.ShearFrame:
        """The frame, with sensors and motor in its masses, and columns, soft storey and gravity in its springs.

        Raises:
            InputError: The building is not described.
        """
        if not self.described:
            cure = Message("Choose a rig that describes it, or make a model from a run with ", ONE_STOREY_MODEL, ".")
            raise InputError("this needs a model of the building, and the rig describes none.", cure)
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
        if self.safe_drifts_m is not None:
            values["safe_drift_m"] = _one_if_alike(_rounded(self.safe_drifts_m, 4))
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
                values[name] = part_data(part)
        return Building.model_validate(values)

    def with_frame(self, frame: shearframe.ShearFrame, calibrated: Calibrated | None = None) -> "Building":
        """A copy with a fitted frame's stiffness, damping, joints, walls, amplitude curve, slips and parts, rounded.

        Its masses stay as they are described.
        """
        plain = self.model_copy(update={"damping_model": frame.damping_model}).as_shear_frame()
        values = plain.with_storeys().model_dump(exclude_none=True)
        values["stiffness_n_per_m"] = _rounded(frame.stiffness_n_per_m, 6)
        values["damping_ratio"] = _rounded(frame.damping_ratio, 4)
        if frame.joint_ratio is not None:
            values["joint_ratio"] = _one_if_alike(_rounded(frame.joint_ratio, 5))
        if frame.wall_mass_kg.any():
            values["wall_mass_kg"] = _one_if_alike(_rounded(frame.wall_mass_kg, 5))
        if frame.amplitude is not None:
            values["amplitude"] = {key: _rounded(row, 5) for key, row in asdict(frame.amplitude).items()}
            values["amplitude"]["rested_factor"] = round(frame.amplitude.rested_factor, 5)
        values["slips"] = [asdict(slip) for slip in frame.slips] or None
        for name, part in (("isolator", frame.isolator), ("damper", frame.damper)):
            values[name] = part_data(part) if part else None
        return Building.model_validate(values | {"calibrated": calibrated})

    def as_shear_frame(self) -> "Building":
        """A copy with rigid joints, all mass at the floors, and no change with amplitude."""
        found = ("joint_ratio", "wall_mass_kg", "amplitude", "slips", "calibrated")
        return self.model_copy(update=dict.fromkeys(found))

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
        if self.columns and self.joint_ratio is not None:
            stiffness_n_per_m = shearframe.soften_by_joints(stiffness_n_per_m, self.joint_ratio, self.heights_m)
        frame = shearframe.ShearFrame(
            mass_kg,
            stiffness_n_per_m,
            self.damping_ratio,
            self.damping_model,
            joint_ratio=self.joint_ratio,
            height_m=self.heights_m,
            wall_mass_kg=self.wall_mass_kg or 0.0,
            amplitude=self.amplitude.curve() if self.amplitude else None,
            yield_shear_n=self.yield_shear_n,
            hardening_ratio=self.hardening_ratio or 0.0,
            braces=[brace.part() for brace in self.braces or ()],
        )
        if self.isolator:
            frame = replace(frame, isolator=self.isolator.under(frame))
        if self.damper:
            frame = replace(frame, damper=self.damper.on(frame))
        if self.slips:
            frame = replace(frame, slips=tuple(each.slip() for each in self.slips))
        if self.yield_shear_n is not None:
            frame = replace(frame, collapse_drift_m=shearframe.collapse_drift(frame, self.heights_m))
        return frame


def _rounded(values: ArrayLike, figures: int) -> list[float]:
    return [float(f"{value:.{figures}g}") for value in np.ravel(values)]


def _one_if_alike(values: list[float]) -> float | list[float]:
    return values[0] if len(set(values)) == 1 else values


def without_replaced(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """An inherited ``[building]`` section without the keys that ``changes`` sets in another way."""
    given = {key for key, value in changes.items() if value is not None}
    replaced = {key for keys in _ALTERNATIVES if given.intersection(keys) for key in keys} - given
    if "columns" in given:
        replaced.add("safe_drift_m")
    if given & _FITTED:
        replaced.add("calibrated")
    kept = {key: value for key, value in base.items() if key not in replaced}
    for key in given & kept.keys():
        if isinstance(kept[key], Mapping) and isinstance(changes[key], Mapping):
            kept[key] = without_replaced(kept[key], changes[key])
    return kept

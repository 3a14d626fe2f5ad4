"""The unknowns of a fit: a frame, its sensors, and the effects that may be added to the plain shear frame."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import GRAVITY_M_S2, Array, Mask
from shearframe.frame import consistent_mass, from_drifts
from shearframe.identify.bins import FftBins
from shearframe.identify.first_mode import SwayGrid
from shearframe.identify.masses import Weighing
from shearframe.identify.model import FrequencyResponse
from shearframe.joints import hanging_weight_stiffness, storey_stiffness_matrix

# Each is a run of entries in a candidate's vector, scaled to suit one step length. Zero leaves an effect out.
# Those before "damping" give the modes, and those from "gain" to "mount" each act on one sensor's reading alone.
Block = Literal[
    "stiffness",  # ln of each storey's columns
    "mass",  # ln of each floor's over the entered one. Their mean has no effect, since no shaking shows it
    "joints",  # ten over the joint ratio
    "uneven joints",  # ln of each joint's flexibility over the common one, between the storeys
    "wall mass",  # each storey's, over the lightest floor's mass
    "bending",  # the roof's deflection as a cantilever, over its deflection in shear
    "damping",  # ln of each mode's ratio
    "tilt",  # each sensor's rotation, over its storey's drift angle
    "gain",  # ln of each floor sensor's, against the table's
    "timing",  # each floor sensor's delay in ms, beyond its shift
    "mount",  # each floor sensor's excess gain at the highest mode, as a springy fixing gives
    "amplitude",  # the first mode's curves: see SwayGrid.factors
    "memory",  # how much higher its frequency is before it has been shaken
]
BLOCKS: tuple[Block, ...] = get_args(Block)
JOINT_SCALE = 10.0
NEEDS: dict[Block, Block] = {"uneven joints": "joints", "memory": "amplitude"}


def with_dependants(*blocks: Block) -> tuple[Block, ...]:
    """These effects, and those that mean nothing without them."""
    return (*blocks, *(effect for effect, needed in NEEDS.items() if needed in blocks))


@dataclass(frozen=True, eq=False)
class Instrumentation:
    """What is known beforehand.

    Attributes:
        mass_kg: Each floor's mass, as it was entered.
        mass_uncertainty_kg: The half-width of its 95 % interval.
        proportions: The storeys' stiffness as it is described, in any unit; or all alike.
        floors: The floor of each sensor, from 0.
        height_m: Each storey's height.
        wall_mass_kg: Each storey's wall mass, as far as it is known.
        top_hz: A frequency near the highest mode, which sets the scale of "mount".
        shifts_s: How much earlier each sensor's samples have been moved already.
    """

    mass_kg: Array
    mass_uncertainty_kg: Array
    proportions: Array
    floors: tuple[int, ...]
    height_m: Array
    wall_mass_kg: Array
    top_hz: float
    shifts_s: Array | float = 0.0

    @property
    def storeys(self) -> int:
        return len(self.mass_kg)

    @property
    def complete(self) -> bool:
        """Whether every floor has a sensor."""
        return len(self.floors) == self.storeys

    @property
    def roof_alone(self) -> bool:
        """Whether the only sensor is on the roof of several storeys, where it cannot tell one from another."""
        return self.storeys > 1 and self.floors == (self.storeys - 1,)

    @cached_property
    def blocks(self) -> dict[Block, slice]:
        """Where each block is in a candidate's vector."""
        sizes = dict.fromkeys(BLOCKS, len(self.floors))
        sizes.update({"stiffness": self.storeys, "damping": self.storeys, "mass": self.storeys})
        sizes["uneven joints"] = self.storeys - 1
        sizes.update({"joints": 1, "wall mass": 1, "bending": 1, "memory": 1, "amplitude": SwayGrid.UNKNOWNS})
        stops = np.cumsum(list(sizes.values())).tolist()
        return {block: slice(stop - sizes[block], stop) for block, stop in zip(BLOCKS, stops, strict=True)}

    def mask(self, *blocks: Block) -> Mask:
        """Which entries of a candidate's vector belong to these blocks."""
        chosen = np.zeros(self.blocks[BLOCKS[-1]].stop, dtype=bool)
        for block in blocks:
            chosen[self.blocks[block]] = True
        return chosen

    @cached_property
    def cantilever(self) -> Array:
        """The storeys' drifts for a unit shear in each, in a uniform cantilever whose roof then moves by 1."""
        levels = np.cumsum(self.height_m) / self.height_m.sum()
        lower = np.minimum.outer(levels, levels)
        deflection = lower**2 * (3 * np.maximum.outer(levels, levels) - lower) / 2
        return np.asarray(np.diff(np.diff(deflection, axis=0, prepend=0), axis=1, prepend=0))


@dataclass(frozen=True, eq=False)
class Candidate:
    """One value for every unknown. ``sway`` is there only if the first mode changes with amplitude."""

    layout: Instrumentation
    vector: Array
    sway: SwayGrid | None = None

    @classmethod
    def of(cls, layout: Instrumentation, stiffness_n_per_m: Array) -> Self:
        """A plain shear frame with ordinary damping and perfect sensors."""
        blank = cls(layout, np.zeros(len(layout.mask())))
        return blank.with_columns(stiffness_n_per_m).with_block("damping", np.log(0.02))

    def __getitem__(self, block: Block) -> Array:
        return self.vector[self.layout.blocks[block]]

    def moved(self, vector: Array) -> Self:
        moved = replace(self, vector=vector)
        frame = slice(self.layout.blocks["damping"].start)
        if "modes" in vars(self) and (vector[frame] == self.vector[frame]).all():
            vars(moved).update(modes=self.modes, participating_shapes=self.participating_shapes)
        return moved

    def response(self, bins: FftBins) -> FrequencyResponse:
        return FrequencyResponse(self, bins)

    def with_block(self, block: Block, values: ArrayLike) -> Self:
        vector = self.vector.copy()
        vector[self.layout.blocks[block]] = values
        return self.moved(vector)

    def with_columns(self, stiffness_n_per_m: Array) -> Self:
        return self.with_block("stiffness", np.log(stiffness_n_per_m))

    def without(self, *blocks: Block) -> Self:
        """The same frequency in the first mode, with these effects taken out."""
        vector = np.where(self.layout.mask(*with_dependants(*blocks)), 0.0, self.vector)
        simpler = replace(self, vector=vector, sway=None if "amplitude" in blocks else self.sway)
        return simpler.at_frequency(float(self.frequencies_hz[0]))

    def at_frequency(self, first_hz: float) -> Self:
        """With every storey scaled so that the first mode is at this frequency."""
        return self.with_columns(self.columns_n_per_m * (first_hz / self.frequencies_hz[0]) ** 2)

    @property
    def columns_n_per_m(self) -> Array:
        """Each storey's stiffness if nothing but its own columns gave way."""
        return np.exp(self["stiffness"])

    @property
    def stiffness_n_per_m(self) -> Array:
        """What the hanging-weight test would measure."""
        return hanging_weight_stiffness(self.storey_matrix)

    @cached_property
    def mass_kg(self) -> Array:
        logs = self["mass"]
        return np.asarray(self.layout.mass_kg * np.exp(logs - logs.sum() / len(logs)))

    @cached_property
    def weighing(self) -> Weighing:
        """The scale that the masses and stiffnesses here lack."""
        return Weighing.of(self.layout.mass_kg, self.layout.mass_uncertainty_kg, self.mass_kg)

    @property
    def damping_ratios(self) -> Array:
        return np.exp(self["damping"])

    @property
    def gains(self) -> Array:
        return np.exp(self["gain"])

    @property
    def delays_s(self) -> Array:
        """What is left of each sensor's lag in the samples that are fitted."""
        return self["timing"] * 1e-3

    @property
    def lags_s(self) -> Array:
        """How much later than the table's each sensor reads."""
        return self.delays_s + self.layout.shifts_s

    def without_lags(self) -> Self:
        return self.with_block("timing", -1e3 * self.layout.shifts_s)

    @property
    def joint_flexibility(self) -> Array:
        """1 / joint ratio at each level. The base and the roof, which pass for their storeys, take the mean."""
        uneven = self["uneven joints"]
        between = uneven - uneven.sum() / max(len(uneven), 1)
        return np.asarray(self["joints"] / JOINT_SCALE * np.exp(np.r_[0.0, between, 0.0]))

    @property
    def wall_mass_kg(self) -> Array:
        return np.asarray(self.layout.wall_mass_kg + self["wall mass"] * self.layout.mass_kg.min())

    @cached_property
    def storey_matrix(self) -> Array:
        """The shear in each storey for a unit drift of each."""
        columns = self.columns_n_per_m
        matrix = np.diag(columns)
        if self["joints"].any():
            matrix = storey_stiffness_matrix(columns, self.joint_flexibility, self.layout.height_m)
        if self["bending"].any():
            bending = self["bending"] * np.sum(1 / columns) * self.layout.cantilever
            matrix = np.linalg.inv(np.linalg.inv(matrix) + bending)
        return matrix

    @cached_property
    def modes(self) -> tuple[Array, Array]:
        """Circular frequencies, and mass-normalised shapes (floors, modes) whose roof value is positive."""
        scale = np.diag(self.mass_kg**-0.5)
        if self.wall_mass_kg.any():
            scale = np.linalg.inv(np.linalg.cholesky(consistent_mass(self.mass_kg, self.wall_mass_kg)))
        # Not frame.eigenpairs, which refuses the wild frames that a search passes through.
        squares, vectors = np.linalg.eigh(scale @ from_drifts(self.storey_matrix) @ scale.T)
        shapes = scale.T @ vectors
        return np.sqrt(np.maximum(squares, 1e-12)), shapes * np.where(shapes[-1] < 0, -1, 1)

    @cached_property
    def participating_shapes(self) -> Array:
        """Each mode's shape times its participation factor, (floors, modes)."""
        shapes = self.modes[1]
        return np.asarray(shapes * (self.mass_kg @ shapes))

    @cached_property
    def sensed_shapes(self) -> Array:
        """What perfect sensors read of each mode, (3, sensors, modes).

        That is of its forced acceleration, of its forced displacement, and of its free vibration.
        """
        omega, shapes = self.modes
        floors = list(self.layout.floors)
        sensed = np.array([self.participating_shapes[floors], np.zeros((len(floors), len(omega))), shapes[floors]])
        if self["tilt"].any():
            # A sensor that turns with its storey reads some gravity.
            per_drift = (GRAVITY_M_S2 * self["tilt"] / self.layout.height_m[floors])[:, None]
            sensed[1] = per_drift * np.diff(self.participating_shapes, axis=0, prepend=0)[floors]
            sensed[2] -= per_drift * np.diff(shapes, axis=0, prepend=0)[floors] / omega**2
        return sensed

    @property
    def sensed_first_shape(self) -> Array:
        """What they read of the first mode near its resonance, times its participation."""
        return np.asarray(self.sensed_shapes[0, :, 0] - self.sensed_shapes[1, :, 0] / self.modes[0][0] ** 2)

    @property
    def first_mode(self) -> Array:
        """Its unknowns, as `SteppedMode` takes them."""
        return np.concatenate([np.log(self.modes[0][:1]), self["damping"][:1], self["amplitude"], self["memory"]])

    @property
    def frequencies_hz(self) -> Array:
        return self.modes[0] / (2 * np.pi)

    @property
    def energy_fractions(self) -> Array:
        """Each storey's fraction of each mode's strain energy, (modes, storeys). It is near d ln ω² / d ln k."""
        energy = np.diff(self.modes[1], axis=0, prepend=0).T ** 2 * self.columns_n_per_m
        return np.asarray(energy / energy.sum(axis=1, keepdims=True))

"""A structure split at the table: the building above it, and the virtual part below."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import expm

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term
from shaketable.model import FrameModel, respond_to_samples, steps_per_sample
from shaketable.motion.conditioning import TICK_S
from shaketable.rig import Rig
from shearframe import Response, ShearFrame
from shearframe.newmark import step_matrices
from shearframe.substructure import stacked

_IN_FILE = "Add [virtual] with mass_kg, stiffness_n_per_m and damping_ratio"
_ADD_VIRTUAL = Term(_IN_FILE, _IN_FILE, "Choose one under Shake, in “Hybrid”")


@dataclass(frozen=True, eq=False)
class Split:
    """Both parts as linear frames, and their motion from one tick to the next.

    A state holds the building's displacements and velocities against the table; then those that its base shear
    gives the virtual part; then an extra shear force in each of its storeys, which stands for all that the model
    lacks. The ground's own effect on the virtual part is known ahead, and is added to that.

    The table moves evenly between setpoints, so its acceleration is an impulse at each tick. A state is the one
    just before that impulse.
    """

    virtual: ShearFrame
    building: ShearFrame

    @classmethod
    def of(cls, rig: Rig) -> "Split":
        """The split that a rig describes. A nonlinear frame is taken at its typical amplitude."""
        if rig.virtual is None:
            cure = Message(_ADD_VIRTUAL, ", or use the rig soil-3 or podium-3.")
            raise InputError(f"the rig {rig.name} has no virtual part for the table to play.", cure)
        building = rig.building.frame()
        if building.hysteretic:
            plain = "Describe it without what yields or slips. The building on the table may still do so."
            raise InputError("a hybrid test is rehearsed and checked on an elastic model.", plain, rig.name)
        return cls(rig.virtual.frame(), replace(building, amplitude=None))

    @property
    def levels(self) -> int:
        """Of the building."""
        return len(self.building.levels)

    @property
    def masses(self) -> int:
        """Of the virtual part."""
        return len(self.virtual.levels)

    @property
    def virtual_places(self) -> slice:
        """Where the virtual part's displacements are in a state."""
        return slice(2 * self.levels, 2 * self.levels + self.masses)

    @property
    def interface(self) -> int:
        """Where the top virtual mass's displacement is in a state."""
        return 2 * self.levels + self.masses - 1

    @property
    def extra_forces(self) -> slice:
        """Where the extra forces are in a state, which they end."""
        first = 2 * (self.levels + self.masses)
        return slice(first, first + self.levels)

    @property
    def size(self) -> int:
        return 3 * self.levels + 2 * self.masses

    @cached_property
    def whole(self) -> FrameModel:
        """The whole numerical system, whose levels are the virtual masses and then the building's."""
        return FrameModel(stacked(self.virtual, self.building))

    def whole_response(self, ground_m_s2: Array) -> Response:
        """What the whole system does on this ground, at each tick."""
        return respond_to_samples(self.whole, ground_m_s2, 1 / TICK_S)[0]

    def free_field_m(self, ground_m_s2: Array) -> Array:
        """The virtual masses against the ground with no building on them, as (ticks, masses)."""
        return respond_to_samples(FrameModel(self.virtual), ground_m_s2, 1 / TICK_S)[0].level_displacement_m

    @cached_property
    def acceleration(self) -> Array:
        """The matrix that takes a state to the absolute acceleration of each level of the building."""
        building = self.building
        force = self._extra_loads.copy()
        force[:, : 2 * self.levels] = -np.hstack([building.stiffness_matrix, building.damping_matrix])
        return np.asarray(np.linalg.solve(building.mass_matrix, force), dtype=np.float64)

    @cached_property
    def tick(self) -> tuple[Array, Array]:
        """A and B of ``state = A @ state + B * table_m_s2``, by Newmark's method, with the extra forces held."""
        steps = steps_per_sample(self.whole, TICK_S)
        upper = slice(0, 2 * self.levels)
        lower = slice(upper.stop, self.extra_forces.start)
        same = np.eye(self.size)
        step = same.copy()
        a, b = step_matrices(self.building, TICK_S / steps)
        step[upper] = a @ same[upper] + 2 * b @ self._extra_loads
        base_shear = -self.building.level_mass_kg @ self.acceleration
        a, b = step_matrices(self.virtual, TICK_S / steps)
        step[lower] = a @ same[lower] + np.outer(b[:, -1], base_shear + base_shear @ step)
        tick = np.linalg.matrix_power(step, steps)
        impulse = np.zeros(self.size)
        carried = np.linalg.solve(self.building.mass_matrix, self.building.level_mass_kg)
        impulse[self.levels : upper.stop] = -TICK_S * carried
        return tick, tick @ impulse

    def readings(self, levels: Sequence[int], offsets_s: Sequence[float]) -> Array:
        """The matrix that takes a state to sensors on these levels, which each read that long after the tick."""
        rates = np.zeros((self.size, self.size))
        rates[: self.levels, self.levels : 2 * self.levels] = np.eye(self.levels)
        rates[self.levels : 2 * self.levels] = self.acceleration
        pairs = zip(levels, offsets_s, strict=True)
        return np.array([self.acceleration[level] @ expm(rates * offset_s) for level, offset_s in pairs])

    @cached_property
    def _extra_loads(self) -> Array:
        """The matrix that takes a state to the extra forces' load on each level."""
        loads = np.zeros((self.levels, self.size))
        loads[:, self.extra_forces] = np.eye(self.levels) - np.eye(self.levels, k=1)
        return loads

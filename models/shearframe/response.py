"""What a frame did."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shearframe.arguments import Array
from shearframe.brief import brief
from shearframe.frame import ShearFrame
from shearframe.sliders import sliders_of


class Collapse(NamedTuple):
    """Which storey fell, counted from 1, and when."""

    storey: int
    time_s: float


@dataclass(frozen=True, eq=False)
class Response:
    """Time histories: (samples, levels) where the name says level, else (samples, floors), lowest first.

    Attributes:
        frame: The building that moved.
        time_s: The time of each sample.
        level_displacement_m: Relative to the table.
        level_velocity_m_s: Relative to the table.
        level_acceleration_m_s2: Absolute, as a sensor reads it.
        slip_m: (samples, sliders): how far each part that can yield or slip has done so. None if there is none.
        collapse: The fall of a storey, or None. From then on every history is NaN.
    """

    frame: ShearFrame
    time_s: Array
    level_displacement_m: Array
    level_velocity_m_s: Array
    level_acceleration_m_s2: Array
    slip_m: Array | None = None
    collapse: Collapse | None = None

    def __repr__(self) -> str:
        return brief(
            self,
            levels=len(self.frame.levels),
            samples=len(self.time_s),
            collapsed_storey=self.collapse and self.collapse.storey,
        )

    @property
    def displacement_m(self) -> Array:
        """Each floor's displacement, relative to the table."""
        return self.level_displacement_m[:, self.frame.floor_slice]

    @property
    def velocity_m_s(self) -> Array:
        """Each floor's velocity, relative to the table."""
        return self.level_velocity_m_s[:, self.frame.floor_slice]

    @property
    def acceleration_m_s2(self) -> Array:
        """Each floor's absolute acceleration."""
        return self.level_acceleration_m_s2[:, self.frame.floor_slice]

    @cached_property
    def level_drift_m(self) -> Array:
        """Each level less the one below it: bearing travel, storey drifts, damper stroke."""
        displacement = self.level_displacement_m
        drift = np.empty(displacement.shape)
        # One pass over the flat array is several times quicker than short rows; the first column is then mended.
        flat = displacement.reshape(-1)
        np.subtract(flat[1:], flat[:-1], out=drift.reshape(-1)[1:])
        drift[:, 0] = displacement[:, 0]
        return drift

    @property
    def drift_m(self) -> Array:
        """Each storey's drift: its floor less the level below."""
        return self.level_drift_m[:, self.frame.floor_slice]

    @cached_property
    def level_shear_n(self) -> Array:
        """The force in the springs under each level, braces included. Against drift it draws the hysteresis loop."""
        frame = self.frame
        if frame.joint_ratio is None:
            shear = self.level_drift_m * (frame.level_stiffness_n_per_m + frame.brace_stiffness_n_per_m)
        else:
            shear = self.level_drift_m @ (frame.link_matrix + np.diag(frame.brace_stiffness_n_per_m))
        return shear if self.slip_m is None else shear - self.slip_m @ sliders_of(frame).from_drift

    @property
    def shear_n(self) -> Array:
        """The force in each storey's columns and braces, without that of damping."""
        return self.level_shear_n[:, self.frame.floor_slice]

    @property
    def level_permanent_m(self) -> Array:
        """The drift under each level at which the frame would stand, if it crept to rest from the last sample."""
        if self.slip_m is None or not len(self.slip_m):
            return np.zeros(len(self.frame.levels))
        return sliders_of(self.frame).drift_at_rest(self.slip_m[-1])

    @property
    def permanent_drift_m(self) -> Array:
        """That of each storey, with its sign."""
        return self.level_permanent_m[self.frame.floor_slice]

    @property
    def ductility(self) -> Array:
        """Each storey's peak drift over its drift at yield: below 1 while elastic, and NaN if it cannot yield."""
        peak_m = np.fmax.reduce(np.abs(self.drift_m), axis=0, initial=0.0)
        return np.asarray(peak_m / self.frame.level_yield_drift_m[self.frame.floor_slice])

    @property
    def bearing_travel_m(self) -> Array | None:
        """The raft relative to the table, or None without an isolator."""
        return self.level_drift_m[:, 0] if self.frame.isolator else None

    @property
    def damper_stroke_m(self) -> Array | None:
        """The damper relative to the roof, or None without one."""
        return self.level_drift_m[:, -1] if self.frame.damper else None

    @property
    def energy_j(self) -> Array:
        """Kinetic energy relative to the table plus strain energy, at each sample."""
        u = self.level_displacement_m
        v = self.level_velocity_m_s
        twice: Array = np.sum(v @ self.frame.mass_matrix * v, axis=1)
        twice += np.sum(u @ self.frame.stiffness_matrix * u, axis=1)
        if self.slip_m is not None:
            sliders = sliders_of(self.frame)
            released = 2 * self.level_drift_m @ sliders.from_drift.T - self.slip_m @ sliders.from_slip
            twice -= np.sum(released * self.slip_m, axis=1)
        return twice / 2

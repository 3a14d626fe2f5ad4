"""What a frame did."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shearframe.arguments import Array
from shearframe.frame import ShearFrame


@dataclass(frozen=True, eq=False)
class Response:
    """Time histories: (samples, levels) where the name says level, else (samples, floors), lowest first.

    Attributes:
        frame: The building that moved.
        time_s: The time of each sample.
        level_displacement_m: Relative to the table.
        level_velocity_m_s: Relative to the table.
        level_acceleration_m_s2: Absolute, as a sensor reads it.
    """

    frame: ShearFrame
    time_s: Array
    level_displacement_m: Array
    level_velocity_m_s: Array
    level_acceleration_m_s2: Array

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
    def shear_n(self) -> Array:
        """The elastic force in each storey's columns, from the drifts and the frame's linear stiffness."""
        if self.frame.joint_ratio is None:
            return self.drift_m * self.frame.stiffness_n_per_m
        return self.drift_m @ self.frame.storey_matrix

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
        return twice / 2

"""The table on its belt, the building on the table, and the sensors' filters, integrated exactly.

One linear system z' = A z holds them all. Its inputs, the motor's speed and a force on each level, are states that
stay constant over a step, so a step is a single product with exp(A h). Nothing here uses Newmark's method.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from pydantic import ValidationError
from scipy.linalg import expm

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.units import TICK_HZ
from shaketable.rig import TABLE, Rig
from shaketable.sim.as_built import built_frame, built_level, built_matrices, built_sensors
from shearframe import ModelError

# (time in the run, the levels' displacements and velocities relative to the table) -> the force on each level
Load = Callable[[float, Array, Array], Array]

_SUBSTEPS = 5  # loads are held for 1 ms, at their mid-step value


@contextmanager
def _refusing_overflow() -> Iterator[None]:
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            yield
    except (ArithmeticError, ValidationError, ModelError):
        problem = "a mass, stiffness or size of the simulated rig is far too large or too small to compute with."
        raise InputError(problem, "Check the units.") from None


class Plant:
    """The mechanics as one linear system.

    ``system`` is A. ``readings``, ``motor_speed`` and ``forces`` say where those are in the state.
    """

    @_refusing_overflow()
    def __init__(self, rig: Rig) -> None:
        frame = built_frame(rig)
        stiffness, damping = built_matrices(rig)
        built = rig.simulated
        self.levels = frame.levels
        self.sensors = built_sensors(rig)
        n = len(self.levels) + 1
        count = len(self.sensors)
        self._places = slice(0, n)
        self._speeds = slice(n, 2 * n)
        self.readings = slice(2 * n, 2 * n + count)
        motor = 2 * n + 2 * count
        self.motor_speed = motor + 1
        self.forces = slice(motor + 2, motor + 1 + n)

        relative = np.hstack([-np.ones((n - 1, 1)), np.eye(n - 1)])
        drive_k = built.drive_stiffness_n_per_m
        drive_c = 2 * built.drive_damping_ratio * np.sqrt(drive_k * built.table_mass_kg)
        force = np.zeros((n, self.forces.stop))
        force[:, self._places] = -relative.T @ stiffness @ relative
        force[:, self._speeds] = -relative.T @ damping @ relative
        force[0, [0, n, motor, self.motor_speed]] += [-drive_k, -drive_c, drive_k, drive_c]
        force[1:, self.forces] = np.eye(n - 1)
        acceleration = force / np.r_[built.table_mass_kg, np.diag(frame.mass_matrix)][:, None]

        self.system = np.zeros((self.forces.stop, self.forces.stop))
        self.system[self._places, self._speeds] = np.eye(n)
        self.system[self._speeds] = acceleration
        self.system[motor, self.motor_speed] = 1
        for i, sensor in enumerate(self.sensors):
            # A two-pole Butterworth filter with the part's delay; its second state is the slope over omega.
            omega = np.sqrt(2) / (sensor.wiring.typical.delay_ms / 1000)
            value = 2 * n + i
            slope = 2 * n + count + i
            self.system[value, slope] = omega
            level = built_level(rig, sensor.wiring.level)
            self.system[slope] = omega * acceleration[(TABLE, *self.levels).index(level)]
            self.system[slope, [value, slope]] -= [omega, np.sqrt(2) * omega]

        self._tick = expm(self.system / TICK_HZ)
        if not np.isfinite(self._tick).all():
            raise FloatingPointError
        self._substep = expm(self.system / TICK_HZ / _SUBSTEPS)
        halfway = expm(self.system / TICK_HZ / _SUBSTEPS / 2)
        self._halfway = np.vstack([relative @ halfway[self._places], relative @ halfway[self._speeds]])
        self.loads: list[Load] = []
        self.state = np.zeros(self.forces.stop)

    def observer(self, sensors: Sequence[int], offsets_s: Sequence[float]) -> Array:
        """The matrix that takes the state at a tick to these sensors' outputs, each that long after the tick."""
        rows = [expm(self.system * after)[self.readings.start + i] for i, after in zip(sensors, offsets_s, strict=True)]
        return np.array(rows).reshape(len(rows), len(self.state))

    def advance(self, motor_speed_m_s: float, time_s: float = 0.0) -> Array:
        """Move on by one tick. Returns the state at its start, with the inputs that held then."""
        state = start = self.state
        state[self.motor_speed] = motor_speed_m_s
        if not self.loads:
            state[self.forces] = 0
            self.state = self._tick.dot(state)  # for so few numbers, much quicker than @
            return start
        for i in range(_SUBSTEPS):
            place, speed = self._halfway.dot(state).reshape(2, -1)
            middle_s = time_s + (i + 0.5) / TICK_HZ / _SUBSTEPS
            state[self.forces] = sum(load(middle_s, place, speed) for load in self.loads)
            state = self._substep.dot(state)
        self.state = state
        return start

    def rest(self) -> None:
        """Put everything at rest."""
        self.state = np.zeros_like(self.state)

    @property
    def displacement_m(self) -> Array:
        """Of the table and of each level, relative to the room."""
        return self.state[self._places].copy()


def sampled_load(force_n: Array) -> Load:
    """A load from forces (samples, levels) at the ticks of a run, and none outside it."""
    from scipy.interpolate import CubicSpline

    # The plant asks only in the middle of each substep, so those values are worked out at once.
    middles = (np.arange((len(force_n) - 1) * _SUBSTEPS) + 0.5) / _SUBSTEPS
    held_n = CubicSpline(np.arange(len(force_n)), force_n)(middles)

    def load(time_s: float, place: Array, speed: Array) -> Array:
        substep = time_s * TICK_HZ * _SUBSTEPS
        return np.asarray(held_n[int(substep)]) if 0 <= substep < len(held_n) else np.zeros_like(place)

    return load

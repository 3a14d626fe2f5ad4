"""Newmark's average-acceleration method (β = ¼, γ = ½), with the effective stiffness factorised once."""

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError, number, numbers, one_each, series
from shearframe.frame import ShearFrame
from shearframe.modal_force import ModalForce
from shearframe.recurrence import Recurrence
from shearframe.response import Response
from shearframe.statespace import acceleration_matrices


def step_matrices(frame: ShearFrame, dt_s: float) -> tuple[Array, Array]:
    """A and B of one step ``x₁ = A x₀ + B (p₀ + p₁)``, for the state x = (u, u̇) and the load p on each level.

    Adding the equations of motion at both ends of the step removes the accelerations:
    (K + 2C/Δt + 4M/Δt²) Δu = p₀ + p₁ − 2K u₀ + 4M u̇₀/Δt, and u̇₁ = 2Δu/Δt − u̇₀.
    """
    mass = frame.mass_matrix
    stiffness = frame.stiffness_matrix
    n = len(mass)
    effective = stiffness + 2 / dt_s * frame.damping_matrix + 4 / dt_s**2 * mass
    # The one LU: LAPACK's gesv factorises once and solves for every column.
    change = np.linalg.solve(effective, np.hstack([-2 * stiffness, 4 / dt_s * mass, np.eye(n)]))
    step = np.vstack([change, 2 / dt_s * change])
    return step[:, : 2 * n] + np.diag(np.repeat([1.0, -1.0], n)), step[:, 2 * n :]


class Stepper:
    """Steps a frame through a record that arrives in blocks of any length, one step a sample.

    Args:
        frame: The building.
        dt_s: The time between samples.
        initial_displacement_m: Relative to the table at the first sample, one value or one a level.
        initial_velocity_m_s: Likewise.
    """

    def __init__(
        self,
        frame: ShearFrame,
        dt_s: float,
        *,
        initial_displacement_m: ArrayLike = 0.0,
        initial_velocity_m_s: ArrayLike = 0.0,
    ) -> None:
        self.frame = frame
        self.dt_s = time_step(dt_s)
        self._a, self._b = step_matrices(frame, self.dt_s)
        n = len(frame.levels)
        displacement = one_each("initial_displacement_m", initial_displacement_m, n, "level", "any")
        velocity = one_each("initial_velocity_m_s", initial_velocity_m_s, n, "level", "any")
        # From the first sample on, this is z = x − B p, which depends only on loads that have already arrived.
        self._state = np.concatenate([displacement, velocity])
        self._samples = 0
        self._modal_force = None
        if frame.amplitude is not None:
            self._modal_force = ModalForce(frame, frame.amplitude, self.dt_s, (self._a, self._b), self._state)
        self._yielding = None
        if frame.hysteretic:
            from shearframe.yielding import YieldingSteps  # it loads numba, which a linear frame can do without

            self._yielding = YieldingSteps(frame, (self._a, self._b), self._state, self._modal_force)
        self._recurrences: dict[tuple[int, ...], Recurrence] = {}

    def advance(self, accel_m_s2: ArrayLike, force_n: ArrayLike | None = None) -> Response:
        """Step through the next samples.

        Args:
            accel_m_s2: The table's acceleration at each sample.
            force_n: Forces as (samples, floors) or (samples, levels).

        Returns:
            The response at those samples.
        """
        accel = series("accel_m_s2", accel_m_s2, empty=True)
        force = None if force_n is None else level_forces(self.frame, force_n, accel.size)
        time_s = np.arange(self._samples, self._samples + accel.size, dtype=np.float64)
        time_s *= self.dt_s
        if self._yielding is None:
            response = Response(self.frame, time_s, *self._elastic(accel, force))
        else:
            response = self._yielding.advance(time_s, accel, force)
        self._samples += accel.size
        return response

    def _elastic(self, accel: Array, force: Array | None) -> tuple[Array, Array, Array]:
        """Displacement, velocity and acceleration, many steps at a time."""
        inputs = accel[:, None]
        loaded: tuple[int, ...] = ()
        if force is not None:
            loaded = tuple(np.flatnonzero(force.any(axis=0)).tolist())
            inputs = np.hstack([inputs, force[:, loaded]])
        if self._modal_force is not None:
            loads_n = inputs @ self._loads(loaded)[:, :-1].T
            inputs = np.column_stack([inputs, self._modal_force.advance(loads_n)])
        if loaded not in self._recurrences:
            self._recurrences[loaded] = self._recurrence(loaded)
        if accel.size and not self._samples:
            self._state = self._state - self._b @ self._loads(loaded) @ inputs[0]
        (displacement, velocity, acceleration), self._state = self._recurrences[loaded].run(inputs, self._state)
        return displacement, velocity, acceleration

    def _forces(self, loaded: tuple[int, ...]) -> Array:
        """The load on each level for a unit of each force: those given, then any that the first mode adds."""
        columns = np.eye(len(self.frame.levels))[:, loaded]
        if self._modal_force is None:
            return columns
        return np.column_stack([columns, self._modal_force.pattern])

    def _loads(self, loaded: tuple[int, ...]) -> Array:
        """The same for every input: the table's acceleration, then the forces."""
        return np.column_stack([-self.frame.level_mass_kg, self._forces(loaded)])

    def _recurrence(self, loaded: tuple[int, ...]) -> Recurrence:
        b = self._b @ self._loads(loaded)
        displacement, velocity = np.split(np.eye(len(b)), 2)
        acceleration, from_inputs = acceleration_matrices(self.frame)
        direct = np.column_stack([from_inputs[:, 0], from_inputs[:, 1:] @ self._forces(loaded)])
        outputs = [
            (displacement, displacement @ b),
            (velocity, velocity @ b),
            (acceleration, acceleration @ b + direct),
        ]
        return Recurrence(self._a, self._a @ b + b, outputs)


def respond(
    frame: ShearFrame,
    accel_m_s2: ArrayLike,
    dt_s: float,
    force_n: ArrayLike | None = None,
    *,
    initial_displacement_m: ArrayLike = 0.0,
    initial_velocity_m_s: ArrayLike = 0.0,
) -> Response:
    """The response to a whole record by Newmark's method, at one step a sample.

    Args:
        frame: The building.
        accel_m_s2: The table's acceleration at each sample.
        dt_s: The time between samples.
        force_n: Forces as (samples, floors) or (samples, levels).
        initial_displacement_m: Relative to the table at the first sample, one value or one a level.
        initial_velocity_m_s: Likewise.

    Returns:
        Displacements, velocities, accelerations and drifts at each sample, in SI units.
    """
    stepper = Stepper(
        frame, dt_s, initial_displacement_m=initial_displacement_m, initial_velocity_m_s=initial_velocity_m_s
    )
    response = stepper.advance(accel_m_s2, force_n)
    if not response.time_s.size:
        raise ModelError("accel_m_s2 is empty.", "accel_m_s2")
    return response


def time_step(dt_s: float) -> float:
    """``dt_s`` as a float, if it can be a time step in seconds."""
    step = number("dt_s", dt_s, "positive")
    if not 1e-9 <= step <= 1e6:
        raise ModelError(f"dt_s must be a time step in seconds, from 1e-9 to 1e6, not {step:g}.", "dt_s")
    return step


def level_forces(frame: ShearFrame, force_n: ArrayLike, samples: int) -> Array:
    """Forces on the floors or on all levels, as (samples, levels)."""
    force = numbers("force_n", force_n)
    levels = len(frame.levels)
    if force.shape == (samples, levels):
        return force
    if force.shape != (samples, frame.floors):
        raise ModelError(
            f"force_n has shape {force.shape}, but needs a row per sample of accel_m_s2 and a column per floor "
            f"or level: {(samples, levels)}.",
            "force_n",
            "accel_m_s2",
        )
    padded = np.zeros((samples, levels))
    padded[:, frame.floor_slice] = force
    return padded

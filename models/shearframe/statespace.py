"""The frame as a continuous linear system."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shearframe.arguments import Array, ModelError, series
from shearframe.brief import brief
from shearframe.frame import ShearFrame


class StateSpace(NamedTuple):
    """``ẋ = A x + B w``, ``y = C x + D w``. Pass ``*system`` to ``scipy.signal.StateSpace`` or ``control.ss``.

    Attributes:
        A: The state matrix.
        B: The input matrix.
        C: The output matrix.
        D: The feedthrough matrix.
    """

    A: Array
    B: Array
    C: Array
    D: Array

    def __repr__(self) -> str:
        return brief(self, states=len(self.A), inputs=self.D.shape[1], outputs=len(self.D))


def state_space(frame: ShearFrame) -> StateSpace:
    """The frame as a continuous linear system, in SI units.

    Args:
        frame: The building.

    Returns:
        The four matrices. The states are displacements, then velocities. The inputs are the table's
        acceleration, then a force on each level. The outputs are displacements, drifts, then
        absolute accelerations. Each group runs over ``frame.levels``.
    """
    n = len(frame.levels)
    displacement, velocity = np.split(np.eye(2 * n), 2)
    acceleration, direct = acceleration_matrices(frame)
    b = np.vstack([np.zeros_like(direct), direct])
    b[n:, 0] -= 1
    d = np.vstack([np.zeros((2 * n, 1 + n)), direct])
    drift = np.diff(displacement, axis=0, prepend=0)
    return StateSpace(np.vstack([velocity, acceleration]), b, np.vstack([displacement, drift, acceleration]), d)


def acceleration_matrices(frame: ShearFrame) -> tuple[Array, Array]:
    """The levels' absolute acceleration for a unit of each state, and of each input, of `state_space`."""
    mass = frame.mass_matrix
    from_state = -np.linalg.solve(mass, np.hstack([frame.stiffness_matrix, frame.damping_matrix]))
    # The table's acceleration cancels out of the absolute one, but for what the lowest wall passes on.
    through_wall = mass.sum(axis=1) - frame.level_mass_kg
    from_inputs = np.linalg.solve(mass, np.column_stack([through_wall, np.eye(len(mass))]))
    return np.asarray(from_state, dtype=float), np.asarray(from_inputs, dtype=float)


def signal_names(frame: ShearFrame) -> dict[str, list[str]]:
    """The states, inputs and outputs of ``state_space``, in order and with their units."""

    def each(*quantities: str) -> list[str]:
        return [f"{level}_{quantity}" for quantity in quantities for level in frame.levels]

    return {
        "states": each("displacement_m", "velocity_m_s"),
        "inputs": ["table_m_s2", *each("force_n")],
        "outputs": each("displacement_m", "drift_m", "m_s2"),
    }


def frequency_response(frame: ShearFrame, frequencies_hz: ArrayLike) -> NDArray[np.complex128]:
    """The steady response to a table that moves as a sine.

    Args:
        frame: The building.
        frequencies_hz: The table's frequencies.

    Returns:
        Each level's absolute acceleration over the table's, as complex (frequencies, levels).
    """
    omega = 2 * np.pi * series("frequencies_hz", frequencies_hz, "non-negative")[:, None, None]
    dynamic = frame.stiffness_matrix + 1j * omega * frame.damping_matrix - omega**2 * frame.mass_matrix
    try:
        relative = np.linalg.solve(dynamic, omega**2 * frame.level_mass_kg[:, None])
    except np.linalg.LinAlgError:
        raise ModelError(
            "frequencies_hz holds an undamped resonance, which has no steady response.", "frequencies_hz"
        ) from None
    return np.asarray(1 + relative[:, :, 0], dtype=np.complex128)

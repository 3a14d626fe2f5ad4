"""The frame as a continuous linear system."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shearframe.arguments import Array, ModelError, series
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
    mass = frame.level_mass_kg
    displacement, velocity = np.split(np.eye(2 * n), 2)
    acceleration = -np.hstack([frame.stiffness_matrix, frame.damping_matrix]) / mass[:, None]
    b = np.zeros((2 * n, 1 + n))
    d = np.zeros((3 * n, 1 + n))
    b[n:, 0] = -1
    b[n:, 1:] = d[2 * n :, 1:] = np.diag(1 / mass)
    drift = np.diff(displacement, axis=0, prepend=0)
    return StateSpace(np.vstack([velocity, acceleration]), b, np.vstack([displacement, drift, acceleration]), d)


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

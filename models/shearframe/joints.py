"""Joints that turn. Each storey is a beam that runs on through the floors, held at each by a rotational spring.

A spring is ``joint_ratio`` times the storeys' mean EI/h. The rotations carry no mass, so they are
condensed out. Matrices here act on storey drifts, and give storey shears.
"""

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError, one_each, series

LOWEST_JOINT_RATIO = 0.1
_NEWTON_STEPS = 60
_NUDGE = 1e-6
_WIDEST_RATIO = 1e4  # of a storey's columns over its hanging-weight stiffness


def storey_stiffness_matrix(columns_n_per_m: Array, joint_flexibility: Array, height_m: Array) -> Array:
    """The shear in each storey for a unit drift of each.

    Args:
        columns_n_per_m: Each storey's stiffness with its ends clamped, 12 EI / h³.
        joint_flexibility: 1 / joint_ratio at the base and at each floor. Zero is a clamp.
        height_m: Each storey's height.
    """
    storeys = len(columns_n_per_m)
    ends = np.eye(storeys + 1, storeys) + np.eye(storeys + 1, storeys, k=-1)
    bending = columns_n_per_m * height_m**2 / 12  # EI/h
    moments = ends * (columns_n_per_m * height_m / 2)  # at each joint, for a unit drift
    turning = (ends * 2 * bending) @ ends.T + np.diag(ends @ (2 * bending))
    # Each joint's equation is multiplied by its spring's compliance, so that a clamp needs no infinity.
    compliance = joint_flexibility[:, None] / bending.mean()
    rotations = np.linalg.solve(np.eye(storeys + 1) + compliance * turning, compliance * moments)
    matrix = np.diag(columns_n_per_m) - moments.T @ rotations
    return np.asarray((matrix + matrix.T) / 2)


def hanging_weight_stiffness(storey_matrix: Array) -> Array:
    """A pull on the roof over each storey's drift. The pull is every storey's shear."""
    return np.asarray(1 / np.linalg.solve(storey_matrix, np.ones(len(storey_matrix))))


def soften_by_joints(stiffness_n_per_m: ArrayLike, joint_ratio: ArrayLike, height_m: ArrayLike = 1.0) -> Array:
    """The stiffness that the hanging-weight test finds in a frame of known columns, whose joints turn.

    Args:
        stiffness_n_per_m: Each storey's stiffness with its columns clamped, lowest first.
        joint_ratio: As for `ShearFrame`.
        height_m: The storey height, one value or one for each. Only their proportions matter.

    Returns:
        Each storey's stiffness in N/m, for a `ShearFrame` with the same joints.
    """
    columns = series("stiffness_n_per_m", stiffness_n_per_m, "positive")
    ratios = joint_ratios(joint_ratio, columns.size)
    heights = one_each("height_m", height_m, columns.size, "storey")
    return hanging_weight_stiffness(storey_stiffness_matrix(columns, 1 / ratios, heights))


def joint_ratios(joint_ratio: ArrayLike, storeys: int) -> Array:
    """The argument ``joint_ratio``, checked, with a value for the base and for each floor."""
    ratios = one_each("joint_ratio", joint_ratio, storeys + 1, "joint, at the base and at each floor")
    if ratios.min() < LOWEST_JOINT_RATIO:
        raise ModelError(
            f"joint_ratio must be at least {LOWEST_JOINT_RATIO:g}, not {ratios.min():g}. Bolted strips have 10 to 100.",
            "joint_ratio",
        )
    return ratios


def columns_for(hanging_n_per_m: Array, joint_flexibility: Array, height_m: Array) -> Array:
    """The clamped stiffness of the columns that give this hanging-weight stiffness, by Newton's method."""

    def error(log_ratio: Array) -> Array:
        matrix = storey_stiffness_matrix(hanging_n_per_m * np.exp(log_ratio), joint_flexibility, height_m)
        return np.asarray(np.log(hanging_weight_stiffness(matrix) / hanging_n_per_m))

    log_ratio = np.log1p(6 * (joint_flexibility[:-1] + joint_flexibility[1:]))
    for _ in range(_NEWTON_STEPS):
        off = error(log_ratio)
        if np.abs(off).max() < 1e-11:
            return np.asarray(hanging_n_per_m * np.exp(log_ratio))
        slopes = np.column_stack([error(log_ratio + nudge) - off for nudge in _NUDGE * np.eye(len(off))]) / _NUDGE
        step = np.linalg.lstsq(slopes, off)[0]
        log_ratio = log_ratio - step / max(1.0, np.abs(step).max())
        if log_ratio.max() > np.log(_WIDEST_RATIO):
            break
    raise ModelError(
        f"with this joint_ratio, no columns make storey {int(log_ratio.argmax()) + 1} as stiff as stiffness_n_per_m "
        "says: its joints alone give way more. Raise the one, or lower the other.",
        "joint_ratio",
        "stiffness_n_per_m",
    )

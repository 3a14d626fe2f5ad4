"""Joints that turn, for the simulated building. It shares no code with the model that is fitted to it.

Each storey is a beam element with a sway and a rotation at either end, and a spring holds each rotation.
"""

import numpy as np
from scipy.linalg import eigh

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.rig.labels import key_term
from shearframe import ShearFrame, modes

_MOST_PASSES = 2000


def jointed_matrices(frame: ShearFrame, joint_ratio: float, heights_m: Array) -> tuple[Array, Array]:
    """The stiffness and damping over the levels of a plain ``frame``, once its joints turn.

    A pull on the roof drifts each storey as far as before, and each mode keeps its damping ratio.
    """
    bare = ShearFrame(frame.mass_kg, frame.stiffness_n_per_m, frame.damping_ratio, frame.damping_model)
    stiffness = _matching_walls(frame.stiffness_n_per_m, joint_ratio, heights_m)
    squares, shapes = eigh(stiffness, np.diag(frame.mass_kg))
    ratios = modes(bare).damping_ratios
    if frame.isolator:
        damping = 2 * ratios[0] / np.sqrt(squares[0]) * stiffness
    else:
        inverse = np.linalg.inv(shapes)
        damping = inverse.T @ np.diag(2 * ratios * np.sqrt(squares)) @ inverse

    levels = np.eye(len(frame.levels))
    from_base = levels[frame.floor_slice] - (levels[0] if frame.isolator else 0)
    stiffness = from_base.T @ stiffness @ from_base
    damping = from_base.T @ damping @ from_base
    for part, stretch in ((frame.isolator, levels[0]), (frame.damper, levels[-1] - levels[frame.floor_slice][-1])):
        if part:
            stiffness += part.stiffness_n_per_m * np.outer(stretch, stretch)
            damping += part.damping_n_s_per_m * np.outer(stretch, stretch)
    for brace in frame.braces:
        stretch = np.diff(from_base, axis=0, prepend=0)[brace.storey - 1]
        stiffness += brace.stiffness_n_per_m * np.outer(stretch, stretch)
        damping += brace.damping_n_s_per_m * np.outer(stretch, stretch)
    return stiffness, damping


def _matching_walls(hanging_n_per_m: Array, joint_ratio: float, heights_m: Array) -> Array:
    """The floors' stiffness matrix, with each wall as rigid as gives this hanging-weight stiffness."""
    rigidity = hanging_n_per_m * heights_m**3 / 12
    pull = np.eye(len(heights_m))[-1]
    for _ in range(_MOST_PASSES):
        stiffness = _sway_stiffness(rigidity, joint_ratio, heights_m)
        excess = np.diff(np.linalg.solve(stiffness, pull), prepend=0) * hanging_n_per_m
        if np.abs(excess - 1).max() < 1e-9:
            return stiffness
        rigidity = rigidity * excess
        if rigidity.max() > 1e4 * (hanging_n_per_m * heights_m**3).max():
            break
    raise InputError(
        "joints that turn so easily give way more than the stiffest storey may.",
        "Raise it, or make the storeys more alike.",
        place=key_term("simulated.joint_ratio"),
    )


def _sway_stiffness(rigidity_n_m2: Array, joint_ratio: float, heights_m: Array) -> Array:
    size = 2 * (len(heights_m) + 1)  # a sway and a rotation at the base and at each floor
    whole = np.zeros((size, size))
    for storey, (rigidity, h) in enumerate(zip(rigidity_n_m2, heights_m, strict=True)):
        element = [
            [12, 6 * h, -12, 6 * h],
            [6 * h, 4 * h**2, -6 * h, 2 * h**2],
            [-12, -6 * h, 12, -6 * h],
            [6 * h, 2 * h**2, -6 * h, 4 * h**2],
        ]
        ends = slice(2 * storey, 2 * storey + 4)
        whole[ends, ends] += rigidity / h**3 * np.array(element)
    rotations = np.arange(1, size, 2)
    whole[rotations, rotations] += joint_ratio * np.mean(rigidity_n_m2 / heights_m)
    flexibility = np.linalg.inv(whole[1:, 1:])  # the base does not sway
    return np.asarray(np.linalg.inv(flexibility[1::2, 1::2]), float)

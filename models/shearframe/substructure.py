"""One frame standing on another: the whole system of which a hybrid test builds only the upper part."""

import numpy as np
from scipy.linalg import block_diag

from shearframe.arguments import Array, frozen
from shearframe.frame import ShearFrame, from_drifts


class AssembledFrame(ShearFrame):
    """A linear chain of levels whose matrices are given outright, so its damping need not be classical."""

    def __init__(self, mass_kg: Array, stiffness_n_per_m: Array, mass: Array, stiffness: Array, damping: Array) -> None:
        vars(self).update(mass_matrix=frozen(mass), stiffness_matrix=frozen(stiffness), damping_matrix=frozen(damping))
        super().__init__(mass_kg, stiffness_n_per_m)


def with_dashpots(frame: ShearFrame, damping_n_s_per_m: Array) -> ShearFrame:
    """The frame with a dashpot under each level, in place of its own damping."""
    damping = from_drifts(np.diag(damping_n_s_per_m))
    return AssembledFrame(
        frame.level_mass_kg, frame.level_stiffness_n_per_m, frame.mass_matrix, frame.stiffness_matrix, damping
    )


def stacked(lower: ShearFrame, upper: ShearFrame) -> ShearFrame:
    """``upper`` on the top level of ``lower``. Every level of both is a floor of the result, which is linear."""
    below = len(lower.levels)
    above = len(upper.levels)
    against_interface = np.eye(above, below + above, k=below)
    against_interface[:, below - 1] = -1

    def assembled(of_lower: Array, of_upper: Array) -> Array:
        own = block_diag(of_lower, np.zeros((above, above)))
        return np.asarray(own + against_interface.T @ of_upper @ against_interface)

    lumped = np.diag(upper.level_mass_kg)
    # Lumped masses move with their levels. Only the walls' coupling acts on motion against the interface.
    mass = assembled(lower.mass_matrix, upper.mass_matrix - lumped) + block_diag(np.zeros((below, below)), lumped)
    return AssembledFrame(
        np.concatenate([lower.level_mass_kg, upper.level_mass_kg]),
        np.concatenate([lower.level_stiffness_n_per_m, upper.level_stiffness_n_per_m]),
        mass,
        assembled(lower.stiffness_matrix, upper.stiffness_matrix),
        assembled(lower.damping_matrix, upper.damping_matrix),
    )

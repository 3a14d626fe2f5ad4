"""Natural frequencies and mode shapes."""

from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array
from shearframe.brief import brief
from shearframe.frame import ShearFrame, eigenpairs


@dataclass(frozen=True, eq=False)
class Modes:
    """Undamped modes, lowest first.

    Attributes:
        levels: The names of the degrees of freedom.
        frequencies_hz: The natural frequencies.
        shapes: (modes, levels), each scaled to 1 at the roof, or at its largest if the roof is still.
        participation: Each mode's participation factor Γ, for that scaling.
        modal_mass_kg: φᵀMφ, for that scaling.
        effective_mass_kg: Γ² φᵀMφ, which adds up to the whole mass, or with wall mass a little more.
        damping_ratios: Fractions of critical. An isolator or a damper couples the modes through its
            dashpot, and these leave that coupling out.
    """

    levels: tuple[str, ...]
    frequencies_hz: Array
    shapes: Array
    participation: Array
    modal_mass_kg: Array
    effective_mass_kg: Array
    damping_ratios: Array

    def __repr__(self) -> str:
        return brief(self, frequencies_hz=self.frequencies_hz, damping_ratios=self.damping_ratios)

    @property
    def periods_s(self) -> Array:
        """The natural periods."""
        return 1 / self.frequencies_hz


def modes(frame: ShearFrame) -> Modes:
    """Solve K φ = ω² M φ over all levels, raft and damper included.

    Args:
        frame: The building.

    Returns:
        Its frequencies in Hz, shapes, participation and damping.
    """
    mass = frame.level_mass_kg
    omega, columns = eigenpairs(frame.mass_matrix, frame.stiffness_matrix)
    shapes = columns.T
    roof = shapes[:, frame.floor_slice.stop - 1]
    largest = shapes[np.arange(omega.size), np.abs(shapes).argmax(axis=1)]
    shapes = shapes / np.where(np.abs(roof) > 1e-6 * np.abs(largest), roof, largest)[:, None]
    modal_mass = np.sum(shapes @ frame.mass_matrix * shapes, axis=1)
    participation = shapes @ mass / modal_mass
    modal_damping = np.sum(shapes @ frame.damping_matrix * shapes, axis=1)
    return Modes(
        levels=frame.levels,
        frequencies_hz=omega / (2 * np.pi),
        shapes=shapes,
        participation=participation,
        modal_mass_kg=modal_mass,
        effective_mass_kg=participation**2 * modal_mass,
        damping_ratios=modal_damping / (2 * omega * modal_mass),
    )

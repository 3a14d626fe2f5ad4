"""Everything in a frame that yields or slips, in one form.

A slider holds until its force s reaches its strength, and then slips by p. With d the drift under each level,

    s = E d − Q p,    and the force in the springs under the levels is K d − Eᵀ p.

So the frame keeps its elastic stiffness, and the slips act on it as loads.
"""

from dataclasses import dataclass

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.frame import ShearFrame

_MOST_SETTLINGS = 200


@dataclass(frozen=True, eq=False)
class Sliders:
    """The sliders of a frame.

    Attributes:
        from_drift: E in N/m, (sliders, levels).
        from_slip: Q in N/m, (sliders, sliders).
        strength_n: The force at which each slips.
        in_brace: Which of them are friction braces.
        elastic: K in N/m, (levels, levels).
    """

    from_drift: Array
    from_slip: Array
    strength_n: Array
    in_brace: Mask
    elastic: Array

    def force_n(self, drift_m: Array, slip_m: Array) -> Array:
        """s for each row of drifts and slips."""
        return drift_m @ self.from_drift.T - slip_m @ self.from_slip

    def drift_at_rest(self, slip_m: Array) -> Array:
        """The drifts once the load is gone. Sliders that are side by side may slip back on the way there."""
        flexibility = np.linalg.solve(self.elastic, self.from_drift.T)
        own = np.diag(self.from_slip)
        for _ in range(_MOST_SETTLINGS):
            force = self.force_n(flexibility @ slip_m, slip_m)
            excess = force - np.clip(force, -self.strength_n, self.strength_n)
            if not np.any(np.abs(excess) > 1e-9 * self.strength_n):
                break
            slip_m = slip_m + excess / own
        return np.asarray(flexibility @ slip_m)


def sliders_of(frame: ShearFrame) -> Sliders:
    """First the storeys and the bearing that yield, then the shares that slip, then the friction braces."""
    springs = frame.level_stiffness_n_per_m
    hardening = np.zeros(len(springs))
    hardening[frame.floor_slice] = frame.hardening_ratio
    if frame.isolator:
        hardening[0] = frame.isolator.hardening_ratio
    # A yielding storey is a hinge in series with its columns, so that it limits their shear also where joints turn.
    hinges = np.flatnonzero(np.isfinite(frame.level_yield_shear_n))
    behind_hinges = (springs * hardening / (1 - hardening))[hinges]

    links = [frame.link(slip.storey) for slip in frame.slips]
    shares = np.array([slip.share for slip in frame.slips])
    braces = [brace for brace in frame.braces if brace.slip_n is not None]
    grips = [brace.stiffness_n_per_m for brace in braces]
    strength = np.r_[shares * springs[links] * [slip.drift_m for slip in frame.slips], [b.slip_n for b in braces]]

    # A share that slips offsets its storey by that share of its slip, as a hinge does by all of it.
    offsets = np.eye(len(springs))[[*hinges, *links]] * np.r_[np.ones(hinges.size), shares][:, None]
    own = slice(len(offsets))
    slipping = slice(hinges.size, len(offsets))
    from_slip = np.diag(np.r_[behind_hinges, shares * springs[links], grips])
    from_slip[own, own] += offsets @ frame.link_matrix @ offsets.T
    from_slip[slipping, slipping] -= offsets[slipping] * springs @ offsets[slipping].T
    across = np.eye(len(springs))[[frame.link(brace.storey) for brace in braces]] * np.reshape(grips, (-1, 1))
    return Sliders(
        from_drift=np.vstack([offsets @ frame.link_matrix, across]),
        from_slip=from_slip,
        strength_n=np.r_[frame.level_yield_shear_n[hinges], strength],
        in_brace=np.arange(len(from_slip)) >= len(offsets),
        elastic=frame.link_matrix + np.diag(frame.brace_stiffness_n_per_m),
    )

"""What is believed of each unknown before the data, and the bounds that it must keep within."""

from dataclasses import dataclass, replace

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.identify.candidate import BLOCKS, JOINT_SCALE, Block, Candidate
from shearframe.identify.first_mode import KNOTS

GAIN_SPREAD = 0.025  # between two sensors that are each within ±3 %
GAIN_LIMIT = 0.07
GAIN_BELIEF = (0.0, GAIN_SPREAD, -GAIN_LIMIT, GAIN_LIMIT)
DELAY_SPREAD_MS = 1.0  # a read takes 0.3 ms
DELAY_LIMIT_MS = 5.0  # a sensor's whole filter
DAMPING_LIMITS = (2e-4, 0.5)
# A higher mode that is held below its true damping bends every other unknown, so it may go far past critical.
HIGHER_MODES_DAMPING_LIMIT = 10.0
MASS_SPREAD = 0.15  # of ln mass. A mistake is not held to the uncertainty of the weighing
MASS_LIMIT = 0.7
LOOSEST_JOINT_RATIO = 0.5
UNEVEN_LIMIT = 1.2


@dataclass(frozen=True, eq=False)
class Prior:
    """A normal distribution for each unknown, within bounds. Only those with a spread are fitted."""

    centre: Array
    spread: Array
    lower: Array
    upper: Array

    def only(self, free: Mask) -> "Prior":
        """The same, with every other unknown held where it is."""
        return replace(self, spread=self.spread * free)

    def at_bounds(self, vector: Array) -> tuple[Mask, Mask]:
        """Which unknowns are at their lower bound, and which at their upper one."""
        margin = 0.01 * np.minimum(self.upper - self.lower, 2)
        return vector < self.lower + margin, vector > self.upper - margin


def timing_belief(dt_s: float, shared_clock: bool) -> tuple[float, float, float, float]:
    """The centre, spread and bounds of a sensor's delay in ms. Loggers with their own clocks may be samples apart."""
    spread_ms = DELAY_SPREAD_MS if shared_clock else max(DELAY_SPREAD_MS, 1e3 * dt_s)
    limit_ms = max(DELAY_LIMIT_MS, 2 * spread_ms)
    return 0.0, spread_ms, -limit_ms, limit_ms


def frame_prior(near: Candidate, dt_s: float, shared_clock: bool) -> Prior:
    """Next to nothing about the frame; about the sensors, what their makers promise."""
    typical = float(np.median(near["stiffness"]))
    # From knot to knot: the frequency's mean rise and its departures, then the damping's
    curve_spread = np.repeat([0.03, 0.004, 0.7, 0.13], [1, KNOTS - 1] * 2)
    curve_limit = np.repeat([0.065, 1.2], KNOTS)
    most_damping = np.r_[DAMPING_LIMITS[1], np.full(near.layout.storeys - 1, HIGHER_MODES_DAMPING_LIMIT)]
    beliefs: dict[Block, tuple[float | Array, ...]] = {
        "stiffness": (typical, 2.0, typical - 7, typical + 7),
        "damping": (np.log(0.02), 1.2, np.log(DAMPING_LIMITS[0]), np.log(most_damping)),
        "mass": (0, MASS_SPREAD, -MASS_LIMIT, MASS_LIMIT),
        "joints": (0, 3.0, 0, JOINT_SCALE / LOOSEST_JOINT_RATIO),
        "uneven joints": (0, 0.4, -UNEVEN_LIMIT, UNEVEN_LIMIT),
        "wall mass": (0, 0.5, 0, 0.9),
        "bending": (0, 3.0, 0, 20),
        "tilt": (0, 1.0, -3, 3),
        "gain": GAIN_BELIEF,
        "timing": timing_belief(dt_s, shared_clock),
        "mount": (0, 0.3, -1.5, 1.5),
        "amplitude": (0, curve_spread, -curve_limit, curve_limit),
        "memory": (0, 0.02, 0, 0.2),
    }
    columns = np.zeros((4, len(near.vector)))
    for block in BLOCKS:
        for column, value in zip(columns, beliefs[block], strict=True):
            column[near.layout.blocks[block]] = value
    return Prior(*columns)

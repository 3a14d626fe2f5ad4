"""What makes a real frame awkward: storeys that soften with drift, and dry friction in their joints."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.levels import Level
from shaketable.rig import Rig
from shaketable.sim.as_built import built_frame
from shaketable.sim.plant import Load

_HOLD_S = 0.001  # for which the plant holds a load


def nonlinear_loads(rig: Rig) -> list[Load]:
    """The forces that the linear plant lacks; none unless the rig asks for softening or friction.

    A storey's spring force is k ((1 − s) d + s d₀ tanh(d / d₀)): as stiff as built near rest, and short of the fraction
    s of that well beyond the drift d₀.
    """
    built = rig.simulated
    if not built.softening and not built.friction_n:
        return []
    frame = built_frame(rig)
    floors = [index for index, level in enumerate(frame.levels) if Level(level).is_floor]
    to_drift = (np.eye(len(frame.levels)) - np.eye(len(frame.levels), k=-1))[floors]
    lost_n_per_m = built.softening * frame.stiffness_n_per_m
    knee_m = built.softening_drift_m
    # Friction fades out below the speed that it could reverse within one hold, or it would chatter.
    creep_m_s = max(4 * built.friction_n * _HOLD_S / float(frame.level_mass_kg.min()), 1e-9)

    def load(time_s: float, place_m: Array, speed_m_s: Array) -> Array:
        drift_m = to_drift @ place_m
        relief_n = lost_n_per_m * (drift_m - knee_m * np.tanh(drift_m / knee_m))
        return np.asarray((relief_n - built.friction_n * np.tanh(to_drift @ speed_m_s / creep_m_s)) @ to_drift)

    return [load]

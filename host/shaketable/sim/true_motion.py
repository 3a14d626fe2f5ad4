"""How the simulated building really moves, for a camera to see. No sensor has a part in it."""

from collections.abc import Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.levels import TABLE, Level
from shaketable.core.units import TICK_HZ
from shaketable.rig import Rig
from shaketable.sim.collapse import Breakage
from shaketable.sim.nonlinear import nonlinear_loads
from shaketable.sim.plant import Plant, sampled_load


def true_motion(rig: Rig, motor_m: Array, forces_n: Sequence[Array] = ()) -> tuple[Array, float | None]:
    """The table and each floor against the room at each tick, and when the building breaks, if it does.

    ``motor_m`` is where the motor has drawn the belt to at each tick, and each force is (ticks, levels).
    """
    plant = Plant(rig)
    plant.loads = [*nonlinear_loads(rig), *map(sampled_load, forces_n)]
    breakage = Breakage(rig, plant)
    breakage.stand_up()
    broke_s = None
    places_m = []
    for tick, speed_m_s in enumerate(TICK_HZ * np.diff(motor_m, append=motor_m[-1])):
        places_m.append(plant.displacement_m)
        plant.advance(speed_m_s, tick / TICK_HZ)
        breakage.watch()
        if breakage.broken and broke_s is None:
            broke_s = tick / TICK_HZ
    seen = [level == TABLE or Level(level).is_floor for level in (TABLE, *plant.levels)]
    return np.array(places_m)[:, seen], broke_s

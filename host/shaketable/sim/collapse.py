"""A simulated building that breaks, so that a class can rehearse a contest."""

import numpy as np

from shaketable.core.levels import Level
from shaketable.rig import Rig
from shaketable.sim.as_built import built_heights_m
from shaketable.sim.plant import Plant


class Breakage:
    """Watches the true drifts. A building that has broken lies on its side until it is stood up."""

    def __init__(self, rig: Rig, plant: Plant) -> None:
        self.broken = False
        self._plant = plant
        self._armed = False
        self._storeys = [index for index, level in enumerate(plant.levels) if Level(level).is_floor]
        built = rig.simulated
        self._limits_m = None
        if built.collapse_drift_ratio is not None:
            self._limits_m = built.collapse_drift_ratio * built_heights_m(rig)

    def stand_up(self) -> None:
        """Begin a run with a whole building. Homing, before the first run, breaks nothing."""
        self.broken = False
        self._armed = self._limits_m is not None

    def watch(self) -> None:
        """Called at every tick."""
        if self._armed and not self.broken:
            drifts_m = np.diff(self._plant.displacement_m)[self._storeys]
            self.broken = bool(np.any(np.abs(drifts_m) > self._limits_m))

"""A simulated building that breaks, or falls once it has yielded too far."""

import numpy as np

from shaketable.core.levels import Level
from shaketable.rig import Rig
from shaketable.sim.as_built import built_frame, built_heights_m
from shaketable.sim.plant import Plant
from shearframe import collapse_drift


class Breakage:
    """Watches the true drifts. A building that has broken lies on its side until it is stood up."""

    def __init__(self, rig: Rig, plant: Plant) -> None:
        self.broken = False
        self._plant = plant
        self._armed = False
        storeys = [Level(level).is_floor for level in plant.levels]
        self._to_drift = np.diff(np.eye(len(storeys) + 1), axis=0)[storeys]
        heights_m = built_heights_m(rig)
        breaks_m = (rig.simulated.collapse_drift_ratio or np.inf) * heights_m
        self._limits_m = np.minimum(breaks_m, collapse_drift(built_frame(rig), heights_m))

    def stand_up(self) -> None:
        """Begin a run with a whole building. Homing, before the first run, breaks nothing."""
        self.broken = False
        self._armed = bool(np.isfinite(self._limits_m).any())

    def watch(self) -> None:
        """Called at every tick."""
        if self._armed and not self.broken:
            drifts_m = self._to_drift.dot(self._plant.displacement_m)
            self.broken = bool((np.abs(drifts_m) > self._limits_m).any())

"""The aborts of a hybrid test, whose feedback can make a small fault grow."""

import numpy as np

from shaketable.bench.safety.symptoms import Abort
from shaketable.core.messages import Message
from shaketable.core.terms import CALIBRATE, WIRING_CHECK
from shaketable.motion.limits import abort_drift_m, peak
from shaketable.rig import Rig
from shaketable.substructuring.loop import Loop, LoopSetup

_BATCH = 4  # ticks
_WINDOW = 50
# The extra forces may be this fraction of what the model's springs carry, plus this fraction of what they would
# carry at the abort level, which covers noise and friction.
_OF_SPRINGS = 0.6
_OF_ABORT = 0.03
_CURE = Message("Check the sensors with ", WIRING_CHECK, ". If they are sound, the building has changed: use ")
_CURE += Message(CALIBRATE, ".")


class LoopWatch:
    """Stops a loop whose table has left the virtual interface, or whose sensors no longer tell of one building."""

    def __init__(self, rig: Rig, setup: LoopSetup, loop: Loop) -> None:
        self._setup = setup
        self._loop = loop
        self._judged = 0
        building = setup.split.building
        self._to_shear = np.cumsum(building.stiffness_matrix[::-1], axis=0)[::-1].T
        self._allowed_n = _OF_ABORT * float((building.stiffness_n_per_m * abort_drift_m(rig)).min())

    def watch(self) -> None:
        """Judge the ticks that have been stepped since the last call."""
        now = self._loop.ticks
        if now < self._judged + _BATCH:
            return
        parting_m = peak(self._loop.parting_m(slice(self._judged, now)))
        self._judged = now
        if parting_m > self._setup.parting_m:
            limit_mm = 1000 * self._setup.parting_m
            problem = f"Aborted: the table and the virtual interface parted by more than {limit_mm:.2g} mm."
            if self._loop.held_back:
                raise Abort(problem, "The table was at its limit of speed or acceleration. Shake more gently.")
            raise Abort(problem, _CURE)
        if self.misfit() > 1:
            raise Abort("Aborted: the sensors no longer fit the building's model, so feedback is not safe.", _CURE)

    def misfit(self) -> float:
        """The forces that the model lacks, lately, over those that are allowed."""
        split = self._setup.split
        recent = self._loop.states[max(0, self._loop.ticks - _WINDOW) : self._loop.ticks]
        extra_n = np.sqrt(np.mean(recent[:, split.extra_forces] ** 2, axis=0)).max()
        springs_n = np.sqrt(np.mean((recent[:, : split.levels] @ self._to_shear) ** 2, axis=0)).max()
        return float(extra_n / (_OF_SPRINGS * springs_n + self._allowed_n))

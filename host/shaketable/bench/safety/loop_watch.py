"""The aborts of a hybrid test, whose feedback can make a small fault grow."""

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.safety.symptoms import Abort
from shaketable.core.arrays import Array, peak
from shaketable.core.messages import Message
from shaketable.core.terms import CALIBRATE, WIRING_CHECK
from shaketable.core.units import TICK_HZ
from shaketable.motion.limits import abort_drift_m
from shaketable.rig import Rig
from shaketable.substructuring.loop import Loop, LoopSetup

_BATCH = 4  # ticks
_WINDOW = 50
# The extra forces may be this fraction of what the model's springs carry, plus this fraction of what they would
# carry at the abort level, which covers noise and friction.
_OF_SPRINGS = 0.6
_OF_ABORT = 0.03
_TRACKING_WINDOW = 150
_TRACKING_EVERY = 20
_TRACKING_ERROR = 0.5  # of the commanded acceleration
_TRACKING_NOISE_M_S2 = 0.08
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


class TrackingWatch:
    """Stops a loop whose table, by its own sensor, does not do as it is told. The loop takes it that it does."""

    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._measured_m_s2 = np.zeros(len(loop.table_m))
        self._judged = _TRACKING_WINDOW + 1
        self._smoothing = np.hanning(21) / 10  # takes off the steps' buzz

    def watch(self, ticks: NDArray[np.uint32], table_m_s2: Array) -> None:
        """Take the table's readings at these ticks, which the loop has stepped."""
        self._measured_m_s2[ticks] = table_m_s2
        now = self._loop.ticks
        if now < self._judged + _TRACKING_EVERY:
            return
        self._judged = now
        first = now - _TRACKING_WINDOW
        measured = self._measured_m_s2[first:now]
        read = np.flatnonzero(measured)  # a lost sample has left its zero
        if len(read) < 0.9 * _TRACKING_WINDOW:
            return
        measured = np.interp(np.arange(_TRACKING_WINDOW), read, measured[read])
        # The command is taken a tick late, about as the sensor's filter has it.
        told = np.diff(self._loop.table_m[first - 2 : now], 2) * TICK_HZ**2
        error_m_s2 = np.std(np.convolve(measured - told, self._smoothing, "valid"))
        if error_m_s2 > _TRACKING_ERROR * np.std(np.convolve(told, self._smoothing, "valid")) + _TRACKING_NOISE_M_S2:
            raise Abort(
                "Aborted: by its own sensor, the table did not follow the virtual interface.",
                Message(
                    "Tighten the belt, or use a lighter building. Check the table's sensor with ", WIRING_CHECK, "."
                ),
            )

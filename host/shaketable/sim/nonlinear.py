"""What makes a real frame awkward: storeys that soften or yield, and friction in their joints and braces.

A load is asked a thousand times a second, for a few numbers. There ``dot`` is far quicker than ``@``.
"""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.rig import Rig
from shaketable.rig.simulated import Simulated
from shaketable.sim.as_built import built_frame, built_matrices
from shaketable.sim.plant import Load
from shearframe import Brace, ShearFrame

_HOLD_S = 0.001  # for which the plant holds a load


def nonlinear_loads(rig: Rig) -> list[Load]:
    """The forces that the linear plant lacks, for a building that has not yet yielded or slipped."""
    frame = built_frame(rig)
    loads: list[Load] = []
    if rig.simulated.softening or rig.simulated.friction_n:
        loads.append(_softening_and_friction(rig.simulated, frame))
    if np.isfinite(frame.level_yield_shear_n).any():
        loads.append(_Yielding(frame, built_matrices(rig)[0]))
    if slipping := [brace for brace in frame.braces if brace.slip_n is not None]:
        loads.append(_FrictionBraces(frame, slipping))
    return loads


def _to_drift(frame: ShearFrame) -> Array:
    return np.eye(len(frame.levels)) - np.eye(len(frame.levels), k=-1)


class _Yielding:
    """Each storey and the bearing has a plastic offset. Its shear stays in a band that moves with that offset."""

    def __init__(self, frame: ShearFrame, stiffness: Array) -> None:
        self._to_drift = _to_drift(frame)
        to_place = np.linalg.inv(self._to_drift)
        self._to_shear = to_place.T @ stiffness @ to_place - np.diag(frame.brace_stiffness_n_per_m)
        hardening = np.zeros(len(frame.levels))
        hardening[frame.floor_slice] = frame.hardening_ratio
        if frame.isolator:
            hardening[0] = frame.isolator.hardening_ratio
        self._band_n_per_m = frame.level_stiffness_n_per_m * hardening / (1 - hardening)
        self._return_n_per_m = self._to_shear.diagonal() + self._band_n_per_m
        self._strength_n = frame.level_yield_shear_n
        self._offset_m = np.zeros(len(frame.levels))

    def __call__(self, time_s: float, place_m: Array, speed_m_s: Array) -> Array:
        trial_n = self._to_shear.dot(self._to_drift.dot(place_m) - self._offset_m) - self._band_n_per_m * self._offset_m
        excess_n = trial_n - np.minimum(np.maximum(trial_n, -self._strength_n), self._strength_n)
        # Exact with rigid joints. Where they turn, the next holds take up what one storey passes to another.
        self._offset_m += excess_n / self._return_n_per_m
        return np.asarray(self._to_shear.dot(self._offset_m).dot(self._to_drift))


class _FrictionBraces:
    """The plant has each brace's whole spring. This takes back the force of what has slipped."""

    def __init__(self, frame: ShearFrame, braces: list[Brace]) -> None:
        self._to_drift = _to_drift(frame)[[frame.link(brace.storey) for brace in braces]]
        self._spring_n_per_m = np.array([brace.stiffness_n_per_m for brace in braces])
        self._reach_m = np.array([brace.slip_n for brace in braces]) / self._spring_n_per_m
        self._slipped_m = np.zeros(len(braces))

    def __call__(self, time_s: float, place_m: Array, speed_m_s: Array) -> Array:
        drift_m = self._to_drift.dot(place_m)
        self._slipped_m = np.minimum(np.maximum(self._slipped_m, drift_m - self._reach_m), drift_m + self._reach_m)
        return np.asarray((self._spring_n_per_m * self._slipped_m).dot(self._to_drift))


def _softening_and_friction(built: Simulated, frame: ShearFrame) -> Load:
    """Dry friction in each storey, and a spring that softens.

    A storey's spring force is k ((1 − s) d + s d₀ tanh(d / d₀)): as stiff as built near rest, and short of the fraction
    s of that well beyond the drift d₀.
    """
    to_drift = _to_drift(frame)[frame.floor_slice]
    lost_n_per_m = built.softening * frame.stiffness_n_per_m
    knee_m = built.softening_drift_m
    # Friction fades out below the speed that it could reverse within one hold, or it would chatter.
    creep_m_s = max(4 * built.friction_n * _HOLD_S / float(frame.level_mass_kg.min()), 1e-9)

    def load(time_s: float, place_m: Array, speed_m_s: Array) -> Array:
        drift_m = to_drift.dot(place_m)
        relief_n = lost_n_per_m * (drift_m - knee_m * np.tanh(drift_m / knee_m))
        return np.asarray((relief_n - built.friction_n * np.tanh(to_drift.dot(speed_m_s) / creep_m_s)).dot(to_drift))

    return load

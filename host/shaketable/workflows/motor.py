"""The unbalanced motor, in the model and on the simulated rig, with the table still."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.core.messages import Message, Term, option, rig_key
from shaketable.core.progress import Progress
from shaketable.core.terms import PORT
from shaketable.core.units import TICK_HZ
from shaketable.model import Peaks, required_model
from shaketable.motion import REST_AFTER_S, REST_BEFORE_S, Motion, plan_from_arrays
from shaketable.motion.limits import building_usages
from shaketable.rig import Rig, load_rig
from shaketable.runs import Run
from shaketable.workflows.connection import Connection
from shaketable.workflows.predict import Prediction, forced_step_s, predict_forces
from shearframe import unbalance_force

_SPIN_S = 1.0  # to get up to speed, and to stop
_FASTEST_SIMULATED_HZ = TICK_HZ / 5
_SPEED = option("speed_hz", "--speed", "Speed")
_FINAL_SPEED = option("to_hz", "--to", "Final speed")
_MODEL_ONLY = Term("use the model alone", "add --model-only", "use the model alone")
_ECCENTRIC_MASS = rig_key("building.motor", "eccentric_mass_kg", "Eccentric mass")
_ECCENTRICITY = rig_key("building.motor", "eccentricity_m", "Eccentricity")
_ADD_A_MOTOR_IN_FILE = "Add [building.motor] with mass_kg, eccentric_mass_kg and eccentricity_m"
_ADD_A_MOTOR = Term(_ADD_A_MOTOR_IN_FILE, _ADD_A_MOTOR_IN_FILE, "Describe a motor in the rig's file")


@dataclass(frozen=True)
class MotorRun:
    """The motor turns for ``duration_s``, its speed going evenly from ``speed_hz`` to ``to_hz``."""

    rig: Rig
    speed_hz: float
    to_hz: float
    duration_s: float

    @property
    def name(self) -> str:
        if self.speed_hz == self.to_hz:
            return f"motor at {self.to_hz:.3g} Hz"
        return f"motor from {self.speed_hz:.3g} to {self.to_hz:.3g} Hz"

    @property
    def fastest_hz(self) -> float:
        return max(self.speed_hz, self.to_hz)

    def speed_at_hz(self, time_s: Array) -> Array:
        """The speed at times in the run, which has a rest, a smooth start, the run itself, a stop and a rest."""
        since_s = time_s - REST_BEFORE_S - _SPIN_S
        spinning = np.clip(1 + np.minimum(since_s, self.duration_s - since_s) / _SPIN_S, 0, 1)
        asked = np.interp(since_s, [0, self.duration_s], [self.speed_hz, self.to_hz])
        return np.asarray(asked * np.sin(np.pi / 2 * spinning) ** 2)

    def force_n(self, dt_s: float) -> Array:
        """The force on each floor, (samples, floors), at steps of ``dt_s``."""
        building = self.rig.building
        length_s = REST_BEFORE_S + 2 * _SPIN_S + self.duration_s + REST_AFTER_S
        speed = self.speed_at_hz(np.arange(round(length_s / dt_s), dtype=np.float64) * dt_s)
        force = unbalance_force(building.motor.unbalance_kg_m if building.motor else 0.0, speed, dt_s)
        return np.outer(force, np.eye(building.floors)[building.motor_floor - 1])

    def predict(self) -> Prediction:
        step_s = forced_step_s(required_model(self.rig.building), self.fastest_hz, self.duration_s)
        return predict_forces(self.rig, self.name, self.force_n(step_s), step_s)

    def require_within_limits(self) -> None:
        """Refuse what the simulated rig cannot sample, or what the model says would abort the run."""
        if self.fastest_hz > _FASTEST_SIMULATED_HZ:
            problem = f"the sensors cannot follow a motor at {self.fastest_hz:g} Hz."
            raise InputError(problem, Message(f"Stay below {_FASTEST_SIMULATED_HZ:g} Hz, or ", _MODEL_ONLY, "."))
        predicted = self.predict()
        peaks = Peaks(
            0.0,
            predicted.level_peak_displacement_m,
            predicted.level_peak_drift_m,
            predicted.level_peak_acceleration_m_s2,
        )
        for usage in reversed(building_usages(self.rig, peaks)):
            if not usage.ok:
                reach = f"{usage.name} would reach {usage.amount(usage.used)}"
                reach += f" at {Level(usage.where).label}" if usage.where else ""
                cure = Message("Run away from resonance, or lower ", _ECCENTRIC_MASS, " or ", _ECCENTRICITY, ".")
                raise InputError(f"{reach}, and the limit is {usage.amount(usage.limit)}.", cure)


def plan_motor(
    rig: Rig | str | Path | None, speed_hz: float | None = None, to_hz: float | None = None, duration_s: float = 20.0
) -> MotorRun:
    """Plan a steady speed, by default the first mode's; or with ``to_hz`` a run-up, by default from rest."""
    rig = load_rig(rig or "motor-3")
    if rig.building.motor is None:
        cure = Message(_ADD_A_MOTOR, ", or use the rig motor-3.")
        raise InputError(f"the rig {rig.name} has no motor.", cure)
    if speed_hz is None:
        speed_hz = float(required_model(rig.building).modes.frequencies_hz[0]) if to_hz is None else 0.0
    planned = MotorRun(rig, speed_hz, speed_hz if to_hz is None else to_hz, duration_s)
    if not (planned.speed_hz >= 0 and planned.to_hz >= 0 and planned.fastest_hz > 0):
        cure = Message("Give ", _SPEED, " and ", _FINAL_SPEED, " in turns a second, above zero.")
        raise InputError(f"a {planned.name} does not turn.", cure)
    forced_step_s(required_model(rig.building), planned.fastest_hz, duration_s)
    return planned


def motor_on(
    connection: Connection, planned: MotorRun, out: str | Path | None = None, progress: Progress | None = None
) -> Run:
    """Run the motor on a connection to the simulated rig. The force is stored, so that the model gets it too."""
    if not connection.in_process:
        problem = "shaketable drives a motor only on its built-in simulated rig."
        raise InputError(problem, Message("Leave out ", PORT, "."))
    planned.require_within_limits()
    frame = planned.rig.building.frame()
    on_floors = planned.force_n(1 / TICK_HZ)
    force = np.zeros((len(on_floors), len(frame.levels)))
    force[:, frame.floor_slice] = on_floors
    still = np.zeros(len(force))
    recipe = {"kind": "motor", "speed_hz": planned.speed_hz, "to_hz": planned.to_hz, "duration_s": planned.duration_s}
    plan = plan_from_arrays(planned.rig, still, motion=Motion(still, 1 / TICK_HZ, planned.name, recipe))
    return connection.shake(plan, out, forces={"force_n": force}, progress=progress)

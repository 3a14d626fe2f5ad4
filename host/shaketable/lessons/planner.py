"""A lesson on one rig: each step's building and motion, which follow what the steps before it have measured."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.lessons.description import Lesson, LessonMotion, Step
from shaketable.lessons.measures import Observation
from shaketable.lessons.variants import BARE, PARTS, changes_by_hand, retuned, variant, with_fixed_simulation
from shaketable.model import required_model
from shaketable.motion import KINDS, Motion, Plan, make_motion, plan_motion
from shaketable.rig import Rig
from shaketable.substructuring.plan import plan_hybrid
from shaketable.workflows.calibrate import require_calibratable
from shaketable.workflows.motor import MotorRun, plan_motor

MOTOR_S = 14.0
PLUCK = (
    "Keep clear while the table finds its centre. When the screen says so, pull the roof aside by a finger's width, "
    "and let go cleanly."
)
_SWEEP = LessonMotion(kind="sweep", pga_g=0.04, duration_s=24)
_SWEEP_RATIOS = (0.45, 1.9)  # of the first mode; the second is seldom below 2.5


def _fitted(motion: Motion, rig: Rig, time_scale: float) -> Plan:
    """The motion within the rig's limits. Under a virtual part, it is that of the ground."""
    if rig.virtual is None:
        return plan_motion(motion, rig, fit=True, time_scale=time_scale)
    plan = plan_hybrid(motion, rig, fit=True, time_scale=time_scale)
    plan.check.require()
    return plan.ground


class Planner:
    """Plans the steps of ``lesson`` on ``rig``. Only hands can change the building of a ``physical`` one."""

    def __init__(self, lesson: Lesson, rig: Rig, physical: bool) -> None:
        self.lesson = lesson
        self.physical = physical
        self.described = self._model_rig = with_fixed_simulation(rig)
        self._measured_hz: dict[object, float] = {}
        self._plans: dict[object, Plan] = {}
        self._calibrated = False

    def possible(self, step: Step) -> bool:
        """Nobody can add a floor that a physical rig does not have."""
        return not self.physical or (step.floors or 0) <= self.described.building.floors

    def rig(self, step: Step, described: bool = False) -> Rig:
        """The step's rig, with the model as improved so far, or else as it was ``described`` at the start."""
        with self._naming(step):
            return variant(self.described if described else self._model_rig, step, self.physical)

    def check(self) -> None:
        """Raise now, before anything moves, whatever can be predicted."""
        self.described.require_model_scale()
        for step in self.lesson.steps:
            if not self.possible(step):
                if step.name in self.lesson.answering_steps:
                    problem = f"the lesson needs {step.floors} storeys, and this rig has too few."
                    raise InputError(
                        problem, "Use the simulated rig, or change a copy of the lesson.", self.lesson.origin
                    )
                continue
            rig = self.rig(step)
            with self._naming(step):
                if all(channel.level in ("table", "damper") for channel in rig.channels):
                    raise InputError("the building has no sensor on it.", "Put one on each floor.")
                if step.do == "calibrate":
                    require_calibratable(rig)
                if step.do == "motor":
                    self.motor(step).require_within_limits()
            if step.motion or step.do == "sweep":
                self.plan(step)
        self._plans.clear()

    def natural_hz(self, step: Step) -> float:
        """Of the step's frame without isolator or damper: as measured if it has been, or else the model's."""
        frame = step.model_copy(update={"isolator": None, "damper": None})
        model_hz = float(required_model(self.rig(frame).building).modes.frequencies_hz[0])
        return self._measured_hz.get(self._frame_key(step), model_hz)

    def plan(self, step: Step) -> Plan:
        """Steps with one motion get the very same plan, weak enough for all their buildings, so that it is fair."""
        key = self._motion_key(step)
        if key not in self._plans:
            wanted = step.motion or _SWEEP
            sharing = [other for other in filter(self.possible, self.lesson.steps) if self._motion_key(other) == key]
            rigs = {(rig.building, rig.virtual): rig for rig in map(self.rig, sharing)}.values()
            with self._naming(step):
                options = wanted.model_dump(exclude={"kind", "frequency_ratio", "tuned_to", "time_scale"})
                source = wanted.kind if wanted.kind in KINDS else self.lesson.file.parent / wanted.kind
                options |= self._frequencies(step, wanted)
                motion = make_motion(source, **options)
                plans = [_fitted(motion, rig, wanted.time_scale) for rig in rigs]
                weakest = min(plans, key=lambda plan: plan.amplitude_scale)
                weakest.check.require()
            self._plans[key] = weakest
        return self._plans[key]

    def motor(self, step: Step) -> MotorRun:
        return plan_motor(self.rig(step), (step.speed_ratio or 1) * self.natural_hz(step), duration_s=MOTOR_S)

    def learn(self, observed: Observation) -> None:
        """Let the model profit from a measurement, so that later steps are tuned and checked for the real building."""
        step = observed.step
        if observed.run is None or step.isolator or step.damper or step.weakened or math.isnan(observed.natural_hz):
            return
        self._measured_hz[self._frame_key(step)] = observed.natural_hz
        if self._frame_key(step) != self._frame_key(BARE) or (self._calibrated and not observed.calibration):
            return
        if observed.calibration:
            building = observed.calibration.calibrated_rig.building
            self._calibrated = True
        else:
            damping = min(max(round(observed.pluck.decay.damping_ratio, 4), 0.001), 0.5) if observed.pluck else None
            building = retuned(self.rig(BARE).building, observed.natural_hz, damping)
        own = {part: getattr(self.described.building, part) for part in PARTS}
        measured = {"name": f"{self.described.name} as measured", "building": building.model_copy(update=own)}
        self._model_rig = self.described.model_copy(update=measured)

    def by_hand(self, step: Step, was: Step | None) -> str:
        """What a person must do before a step on a physical rig."""
        if not self.physical or step.do == "forecast":
            return ""
        before = self.rig(was).building if was else self._model_rig.building
        jobs = [*changes_by_hand(before, self.rig(step).building, was, step), step.by_hand]
        if step.plucked_by_hand:
            jobs.append(PLUCK)
        if step.speed_ratio:
            rpm = 60 * self.motor(step).speed_hz
            jobs.append(f"Run the motor at about {rpm:.0f} turns a minute. Keep fingers clear, and protect eyes.")
        return " ".join(filter(None, jobs))

    def afterwards(self, last: Step | None) -> str:
        """What a person must put back on a physical rig after the ``last`` step."""
        if not (self.physical and last):
            return ""
        return " ".join(changes_by_hand(self.rig(last).building, self._model_rig.building, last, BARE))

    def _frame_key(self, step: Step) -> object:
        return step.floors or self.described.building.floors, step.motor

    def _motion_key(self, step: Step) -> object:
        follows_building = step.do == "sweep" or bool(step.motion and step.motion.frequency_ratio)
        return step.motion, step.do == "sweep", self._frame_key(step) if follows_building else None

    def _frequencies(self, step: Step, wanted: LessonMotion) -> dict[str, float]:
        low_hz, high_hz = self.described.table.band_hz
        if step.do == "sweep":
            low, high = (round(ratio * self.natural_hz(step), 1) for ratio in _SWEEP_RATIOS)
            return {"low_hz": wanted.low_hz or max(low, low_hz), "high_hz": wanted.high_hz or min(high, high_hz)}
        if not wanted.frequency_ratio:
            return {}
        natural_hz = self.natural_hz(step)
        if wanted.tuned_to == "isolator":
            isolated = self.rig(next(other for other in self.lesson.steps if other.isolator))
            natural_hz = float(required_model(isolated.building).modes.frequencies_hz[0])
        frequency_hz = round(wanted.frequency_ratio * natural_hz, 3)
        if wanted.kind == "quake":
            return {"soil_period_s": round(1 / frequency_hz, 3)}
        if not low_hz <= frequency_hz <= high_hz:
            raise InputError(
                f"it needs {frequency_hz:g} Hz, but this table plays {low_hz:g} to {high_hz:g} Hz.",
                "Change frequency_ratio, or use another rig.",
            )
        return {"frequency_hz": frequency_hz}

    @contextmanager
    def _naming(self, step: Step) -> Iterator[None]:
        """Errors name the step, and parameters are spelled as in Python, which is how a lesson's file has them."""
        try:
            yield
        except InputError as error:
            if error.file == self.lesson.origin:
                raise
            problem = str(InputError(error.problem, "", error.file, error.place))
            cure = spell(error.cure, "python")
            if self.lesson.origin != self.lesson.file:
                cure = f"The lesson does not suit this rig as it stands. In a copy of the lesson: {cure}"
            raise InputError(problem, cure, self.lesson.origin, f'step "{step.name}"') from None

"""What a lesson file holds."""

import hashlib
import json
import keyword
import re
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from shaketable.lessons.formulas import names_in
from shaketable.rig.building import Building
from shaketable.rig.parts import DamperSpec, IsolatorSpec, Motor, Storey
from shaketable.rig.section import NonNegative, Positive, Section
from shaketable.rig.virtual import SizedVirtual

LESSON_FORMAT = 1


def _name(text: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", text) or keyword.iskeyword(text):
        raise ValueError(f'"{text[:60]}" cannot be a name: use small letters, digits and _, such as "slow_sine"')
    return text


def _words(text: str) -> str:
    if not text.strip():
        raise ValueError("this needs some words")
    return text


def _formula(text: str) -> str:
    names_in(text)
    return text


Words = Annotated[str, AfterValidator(_words)]
Name = Annotated[str, AfterValidator(_name)]
Formula = Annotated[str, AfterValidator(_formula)]
Action = Literal["shake", "pluck", "sweep", "motor", "calibrate", "forecast", "push"]
FigureKind = Literal[
    "sway", "acceleration", "bars", "graph", "response", "decay", "spectra", "drifts", "models", "changes"
]


class LessonMotion(Section):
    """The options of ``make_motion``, and a frequency that follows the building."""

    kind: str  # or a record's file, beside the lesson's
    pga_g: Positive | None = None
    duration_s: Positive | None = None
    frequency_hz: Positive | None = None
    frequency_ratio: Positive | None = None
    tuned_to: Literal["building", "isolator"] = "building"
    soil_period_s: Positive | None = None
    magnitude: Positive | None = None
    low_hz: Positive | None = None
    high_hz: Positive | None = None
    spacing: Literal["linear", "log"] | None = None
    tones: int | None = None
    seed: int | None = None
    start_s: NonNegative | None = None
    channel: int | None = None
    columns: str | None = None
    dt_s: Positive | None = None
    unit: str | None = None
    time_scale: Positive = 1.0

    @model_validator(mode="after")
    def _one_frequency(self) -> Self:
        if self.frequency_ratio and self.kind not in ("sine", "pulse", "quake"):
            raise ValueError("frequency_ratio is for a sine, a pulse or a quake")
        if self.frequency_ratio and (self.frequency_hz or self.soil_period_s):
            raise ValueError("frequency_ratio takes the place of frequency_hz and soil_period_s: keep one of them")
        return self


class Weakened(Section):
    """A storey that has lost a fraction of its stiffness, which the model is not told."""

    storey: Storey
    stiffness_lost: float = Field(gt=0, le=0.8)


class Step(Section):
    """Each step names its whole building: what it leaves out is as in the rig, with nothing fitted."""

    name: Name
    title: Words
    text: str = ""
    do: Action = "shake"
    motion: LessonMotion | None = None
    speed_ratio: Annotated[float, Field(ge=0.1, le=10)] | None = None
    floors: Storey | None = None
    isolator: IsolatorSpec | None = None
    damper: DamperSpec | None = None
    motor: Motor | None = None
    weakened: Weakened | None = None
    virtual: SizedVirtual | None = None
    load_ratio: float = Field(0.0, ge=0, le=10)  # on the roof of a simulated tower that is pushed, over its own mass
    brace_ratio: float = Field(0.0, ge=0, le=10)  # the stiffness of braces in that tower, over its own
    by_hand: str = ""

    @property
    def plucked_by_hand(self) -> bool:
        return self.do == "pluck" and not self.motion

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.do in ("shake", "forecast") and not self.motion:
            raise ValueError('this step needs a motion, such as motion = { kind = "quake" }')
        if self.do in ("motor", "calibrate") and self.motion:
            raise ValueError(f'motion: a "{self.do}" step takes no motion')
        if self.do == "sweep" and self.motion and self.motion.kind != "sweep":
            raise ValueError('motion: the motion of a "sweep" step is of kind "sweep"')
        if self.do == "motor" and not (self.motor and self.speed_ratio):
            raise ValueError('a "motor" step needs a motor and a speed_ratio')
        if self.do != "motor" and self.speed_ratio:
            raise ValueError('speed_ratio: this is only for a step with do = "motor"')
        if self.virtual and self.do != "shake":
            raise ValueError('virtual: this is only for a step with do = "shake"')
        for key in ("load_ratio", "brace_ratio"):
            if self.do != "push" and getattr(self, key):
                raise ValueError(f'{key}: this is only for a step with do = "push"')
        if self.do == "push" and any((self.motion, self.floors, self.isolator, self.damper, self.motor, self.weakened)):
            raise ValueError('a "push" step takes the tower as it stands, with no motion and no parts')
        if self.do == "calibrate" and (self.isolator or self.damper):
            raise ValueError("only the bare frame can be calibrated, without isolator or damper")
        return self


class Choice(Section):
    """One answer to choose, which is the right one if its condition holds."""

    text: Words
    when: Formula


class Question(Section):
    """With ``choices``, one is picked. With ``answer``, the name of a result, a number is given. Else it is words."""

    text: Words
    after: Name | None = None
    choices: tuple[Choice, ...] = ()
    answer: Name | None = None
    within: NonNegative = 0.1  # the fraction by which a number may miss and still count as right

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.choices and self.answer:
            raise ValueError("answer: a question has choices or an answer, not both")
        if self.choices and not 2 <= len({choice.text for choice in self.choices}) == len(self.choices):
            raise ValueError("choices: give two or more, all different")
        return self


class Task(Section):
    """A value that students work out from the plots. It is marked against the result that ``answer`` names."""

    text: Words
    answer: Name
    within: float = Field(0.1, gt=0, le=1)


class ResultRule(Section):
    """How a result is worked out and shown."""

    name: Name
    label: Words
    value: Formula
    unit: str = ""
    decimals: int = Field(1, ge=0, le=9)
    clue: bool = True  # whether it is shown with the question, if it is known by then


class FigureRule(Section):
    """A figure that the lesson asks for."""

    kind: FigureKind
    caption: str = ""
    steps: tuple[Name, ...] = Field((), max_length=12)
    results: tuple[Name, ...] = Field((), max_length=12)
    x: str | None = None
    y: str | None = None
    labelled: bool = True  # whether a resonance curve or a graph has its values written on it

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = {"bars": {"results"}, "graph": {"steps", "x", "y"}}.get(self.kind, {"steps"})
        if needs != {key for key in ("steps", "results", "x", "y") if getattr(self, key)}:
            raise ValueError(f'a "{self.kind}" figure takes {" and ".join(sorted(needs))}')
        return self


class Lesson(Section):
    """A lesson's file. See docs/lessons.md for its keys."""

    format: int = Field(ge=1, le=LESSON_FORMAT)
    title: Words
    summary: str = ""
    minutes: int = Field(10, ge=1)
    filmed: bool = False  # a camera is the sensor
    introduction: str = ""
    explanation: str = ""
    expect: Formula | None = None
    discuss: tuple[str, ...] = ()
    teacher_notes: str = ""
    question: Question | None = None
    tasks: tuple[Task, ...] = Field((), max_length=12)
    building: Building | None = None  # the frame for homework
    homework_seed: int | None = Field(None, ge=0)  # with the phrase, picks the groups' buildings
    steps: tuple[Step, ...] = Field(min_length=1, max_length=40)
    results: tuple[ResultRule, ...] = Field(min_length=1)
    figures: tuple[FigureRule, ...] = ()

    _file: Path = PrivateAttr(Path("lesson.toml"))
    _name: str = PrivateAttr("lesson")
    _shipped: bool = PrivateAttr(False)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if self.question is None and not self.tasks:
            raise ValueError("a lesson needs a [question], or [[tasks]], or both")
        if len({step.do == "push" for step in self.steps}) > 1:
            raise ValueError('steps: either every step has do = "push", or none')
        if self.filmed and not self.pushed_by_hand:
            raise ValueError('filmed: this is only for a lesson whose steps have do = "push"')
        return self

    @property
    def name(self) -> str:
        return self._name

    @property
    def file(self) -> Path:
        return self._file

    @property
    def origin(self) -> str | Path:
        """What the user called it by, for errors."""
        return self._name if self._shipped else self._file

    @property
    def pushed_by_hand(self) -> bool:
        """Whether a hand moves the table, so that phones can do the recording."""
        return self.steps[0].do == "push"

    @property
    def is_homework(self) -> bool:
        """Whether the file was made to be done on each group's own building."""
        return self.building is not None or self.homework_seed is not None

    @property
    def steps_before_question(self) -> int:
        """How many steps come before the question. With no question, all of them."""
        if self.question is None:
            return len(self.steps)
        return [None, *(step.name for step in self.steps)].index(self.question.after)

    @property
    def question_needs(self) -> set[str]:
        """The results and measures from which the question's answer follows."""
        if self.question is None:
            return set()
        named = [name for choice in self.question.choices for name in names_in(choice.when)]
        return self._resting_on([self.question.answer] if self.question.answer else named)

    @property
    def answering_steps(self) -> set[str]:
        """The steps without which the question or a task has no answer."""
        needs = self.question_needs | self.task_needs
        return {name.partition(".")[0] for name in needs if "." in name}

    @property
    def task_needs(self) -> set[str]:
        """The results and measures from which the tasks' answers follow."""
        return self._resting_on([task.answer for task in self.tasks])

    @property
    def marking_code(self) -> str:
        """The same for lessons that are marked alike. Handouts carry it, so it may never change."""
        tasks = [(task.answer, task.within) for task in self.tasks]
        formulas = [(rule.name, rule.value) for rule in self.results if rule.name in self.task_needs]
        steps = [(step.name, step.do, step.floors) for step in self.steps]
        return hashlib.sha256(json.dumps([tasks, formulas, steps]).encode()).hexdigest()[:16]

    @property
    def withheld(self) -> set[str]:
        """`task_results`, and any other result of the same measurements. What a task starts from is not among them."""
        asked = [self._measures_behind(task.answer) for task in self.tasks]
        others = {rule.name for rule in self.results} - self.task_needs
        alike = {name for name in others if any(each and each <= self._measures_behind(name) for each in asked)}
        return self.task_results | alike

    def _measures_behind(self, result: str) -> set[str]:
        measures = (name for name in self._resting_on([result]) if "." in name)
        return {name.replace(".period_s", ".frequency_hz") for name in measures}

    @property
    def task_results(self) -> set[str]:
        """The results that tasks ask for, and those worked out from them, which would give them away."""
        asked = {task.answer for task in self.tasks}
        return {rule.name for rule in self.results if asked & self._resting_on([rule.name])}

    def preview(self, step: Step) -> str:
        """What may be told of a step beforehand. The words of one that follows the question may answer it."""
        return step.text if self.steps.index(step) < self.steps_before_question else ""

    def after(self, index: int) -> str:
        """What follows the step at ``index``, in a few words."""
        if self.question and index + 1 == self.steps_before_question:
            return "you predict"
        if index + 1 < len(self.steps):
            return f"“{self.steps[index + 1].title}”"
        return "you read the plots" if self.tasks else "the results"

    def _resting_on(self, names: list[str]) -> set[str]:
        """``names``, and every result and measure in their formulas."""
        formulas = {rule.name: rule.value for rule in self.results}
        waiting = list(names)
        found: set[str] = set()
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                waiting += names_in(formulas[name]) if name in formulas else []
        return found

    def found_at(self, file: Path, name: str, shipped: bool) -> Self:
        self._file = file
        self._name = name
        self._shipped = shipped
        return self

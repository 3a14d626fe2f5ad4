"""A lesson's results, the question as it is put, and how a prediction is judged."""

import copy
import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

from shaketable.core import results
from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.core.ranges import Range
from shaketable.core.typed import typed_number
from shaketable.lessons.description import Lesson, Question
from shaketable.lessons.formulas import evaluate, names_in
from shaketable.lessons.measures import Observation
from shaketable.lessons.tasks import MarkedTask
from shaketable.present.values import Picture, ResultTable, Sheet, fixed
from shaketable.present.view import View, view_of
from shaketable.runs import Run
from shearframe.brief import brief

PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LARGEST = 1e15  # beyond it, a value is a slip in a formula, and cannot be drawn


@dataclass(frozen=True)
class Result:
    """One of a lesson's results, as measured."""

    name: str
    label: str
    value: float  # NaN if it was not measured
    unit: str
    decimals: int
    range: Range | None = None  # if it rests on an unresolved peak; `value` may then be far off

    @property
    def known(self) -> float | Range:
        return self.range or self.value

    @property
    def to_mark_by(self) -> float:
        """NaN unless the value is known well enough to mark a student's against it."""
        return math.nan if self.range else self.value

    @property
    def text(self) -> str:
        if self.range:
            return self.range.words(self.unit)
        if not math.isfinite(self.value):
            return "not measured"
        return f"{fixed(self.value, self.decimals)} {self.unit}".strip()

    def matching(self, within: float) -> Range:
        """The guesses that match: ``within`` a fraction of the value, or as it is shown."""
        margin = within * abs(self.value)
        shown = round(self.value, self.decimals)
        return Range(min(self.value - margin, shown), max(self.value + margin, shown))


@dataclass(frozen=True, eq=False)
class Prompt:
    """The question, with what has been found so far. ``unit`` is None unless the answer is a number."""

    text: str
    choices: tuple[str, ...] = ()
    unit: str | None = None
    results: tuple[Result, ...] = ()
    pictures: tuple[Picture, ...] = ()

    @property
    def numbered(self) -> bool:
        """Choices that are numbers themselves get no others: "2" must mean one thing."""
        return not any(choice.strip().isdigit() for choice in self.choices)

    def checked(self, typed: str) -> str:
        """The prediction as it is recorded. A choice may be given by its number; blank means no prediction."""
        typed = " ".join(typed.split())
        if typed and self.choices:
            numbers = {str(number): choice for number, choice in enumerate(self.choices, 1) if self.numbered}
            known = numbers | {f"{number}.": choice for number, choice in numbers.items()}
            known |= {" ".join(choice.casefold().split()): choice for choice in self.choices}
            if typed.casefold() not in known:
                listed = "; ".join(f"{number} for “{choice}”" for number, choice in numbers.items())
                cure = f"Give {listed or 'one of: ' + '; '.join(self.choices)}."
                raise InputError(f'"{typed[:60]}" is none of the choices.', cure)
            return known[typed.casefold()]
        if typed and self.unit is not None:
            return f"{typed_number(typed, self.unit)} {self.unit}".strip()
        return typed


def prompt_of(lesson: Lesson) -> Prompt:
    """The lesson's question, without any evidence. A lesson with none has an empty one."""
    question = lesson.question
    if question is None:
        return Prompt("")
    unit = next((rule.unit for rule in lesson.results if rule.name == question.answer), None)
    return Prompt(question.text, tuple(choice.text for choice in question.choices), unit)


class Findings:
    """The results that the steps in ``observations`` are enough for."""

    def __init__(self, lesson: Lesson, observations: Mapping[str, Observation]) -> None:
        self.observations = observations
        self.results: dict[str, Result] = {}
        self.warnings: list[str] = []
        for rule in lesson.results:
            if all(map(self._is_known, names_in(rule.value))):
                value = self.value(rule.value)
                if abs(value) > _LARGEST:
                    self.warnings.append(f"“{rule.label}” is too large to be a measurement. Check its formula.")
                    value = math.nan
                known = self.known(rule.value)
                ranged = known if isinstance(known, Range) and math.isfinite(value) else None
                self.results[rule.name] = Result(rule.name, rule.label, value, rule.unit, rule.decimals, ranged)

    def without(self, names: Collection[str]) -> "Findings":
        """A copy to show, which lacks these results."""
        shown = copy.copy(self)
        shown.results = {name: result for name, result in self.results.items() if name not in names}
        return shown

    def _is_known(self, name: str) -> bool:
        step, _, measure = name.partition(".")
        return step in self.observations if measure else name in self.results

    def value(self, formula: str) -> float:
        """The best estimate, which takes every peak as it was read."""

        def look_up(name: str) -> float:
            step, _, measure = name.partition(".")
            return self.observations[step].measure(measure) if measure else self.results[name].value

        return cast(float, evaluate(formula, look_up))

    def known(self, formula: str) -> float | Range:
        """The value, or its range where an unresolved peak leaves it open."""

        def look_up(name: str) -> float | Range:
            step, _, measure = name.partition(".")
            return self.observations[step].known(measure) if measure else self.results[name].known

        return evaluate(formula, look_up)

    def holds(self, formula: str) -> bool | None:
        """None if that depends on where in its range a peak lies."""
        known = self.known(formula)
        if isinstance(known, Range):
            return None if known.low <= 0 <= known.high else True
        return abs(known) > 0

    def filled(self, text: str) -> str:
        """``text`` with each {name} replaced by that result."""
        return PLACEHOLDER.sub(lambda name: self.results[name[1]].text if name[1] in self.results else "…", text)

    def judge(self, question: Question | None, prediction: str) -> tuple[str, bool | None, str]:
        """The measured answer, whether the prediction matched it, and that in words."""
        if question is None:
            return "", None, ""
        if question.answer is None:
            outcomes = ((choice.text, self.holds(choice.when)) for choice in question.choices)
            answer, holds = next((each for each in outcomes if each[1] is not False), ("", False))
            if holds is None:
                return "", None, _UNDECIDED
            if not (answer and prediction):
                return answer, None, ""
            matched = answer == prediction
            return answer, matched, _VERDICTS[matched]
        result = self.results[question.answer]
        if result.range:
            return result.text, None, _UNDECIDED
        if not (math.isfinite(result.value) and prediction):
            return result.text if math.isfinite(result.value) else "", None, ""
        guess = float(prediction.split()[0])
        miss = guess - result.value
        matching = result.matching(question.within)
        matched = matching.low <= guess <= matching.high
        if not (question.within and result.value):
            return result.text, matched, _VERDICTS[matched]
        side = "above" if miss > 0 else "below"
        verdict = f"Your prediction was {abs(100 * miss / result.value):.0f} % {side} the measurement"
        return result.text, matched, f"{verdict}: a good match." if matched else f"{verdict}."


_UNDECIDED = "The measurements are too rough to settle the question. The warnings say why."
_VERDICTS = {
    True: "The measurements agree with your prediction.",
    False: "The measurements differ from your prediction. Finding out why is the useful part.",
}


@dataclass(frozen=True, eq=False)
class Account:
    """What was found, in numbers, words and figures."""

    results: tuple[Result, ...]
    explanation: str
    discuss: tuple[str, ...]
    warnings: tuple[str, ...]
    pictures: tuple[Picture, ...]


@dataclass(frozen=True, eq=False)
class LessonResult(results.Result):
    """A lesson that has been done.

    `plot` draws "figure 1", "figure 2" and so on of its handout.

    Attributes:
        lesson: The lesson's file, as read.
        source: "simulated", "emulated" or "hardware".
        rig: The rig's name.
        group: The group's name, or "".
        homework: For homework, the group's number and the class's code.
        frame_code: For homework on the teacher's own frame, a code that tells that frame from others.
        prediction: What the group predicted, or "".
        answer: What the measurements gave, in words.
        matched: Whether the two agree, or None if that cannot be judged.
        verdict: The same in a sentence.
        results: Each result with its label and unit. `values` has the numbers alone. In homework, those that
            the tasks ask for are left out.
        tasks: What was read from the plots, with what it is marked against.
        explanation: The lesson's explanation, with the results filled in.
        discuss: Further questions.
        warnings: What to know before trusting the results.
        pictures: The figures.
        on_paper: What the handout tells, which gives no task's answer away.
        evidence: The samples that the handout carries, for its tasks to be marked by.
        motions: What each step played, in words.
        runs: The runs that were recorded.
        afterwards: What to put back on a physical rig, or "".
        handout: The HTML file.
        created: When it ended, in ISO 8601.
    """

    lesson: Lesson
    source: str
    rig: str
    group: str
    homework: tuple[int, str] | None
    frame_code: str | None
    prediction: str
    answer: str
    matched: bool | None
    verdict: str
    results: tuple[Result, ...]
    tasks: tuple[MarkedTask, ...]
    explanation: str
    discuss: tuple[str, ...]
    warnings: tuple[str, ...]
    pictures: tuple[Picture, ...]
    on_paper: Account
    evidence: Mapping[str, Any]
    motions: Sequence[str]
    runs: tuple[Run, ...]
    afterwards: str
    handout: Path
    created: str

    def __repr__(self) -> str:
        return brief(
            self,
            lesson=self.lesson.name,
            source=self.source,
            answer=self.answer or None,
            matched=self.matched,
            warnings=len(self.warnings),
        )

    @property
    def values(self) -> dict[str, float]:
        """Each result by its name; NaN if it was not measured. One that has a ``range`` may be far off."""
        return {result.name: result.value for result in self.results}

    @property
    def table(self) -> ResultTable:
        """The results, to read."""
        return results_table(f"Results ({self.source})", self.results)

    @property
    def answer_lines(self) -> list[str]:
        """The prediction and the answer, where there are any."""
        told = (("Your prediction", self.prediction), ("The answer", self.answer))
        return [f"{label}: {text}" for label, text in told if text]

    @property
    def conclusion(self) -> str:
        """The verdict, the explanation and the further questions, as paragraphs."""
        return "\n\n".join([self.verdict, self.explanation, *(f"Think further: {each}" for each in self.discuss)])

    @property
    def task_lines(self) -> list[str]:
        """Each reading in words. Its mark is given at once, except in homework."""
        lines = []
        for task in self.tasks:
            verdict = "" if self.homework else task.verdict
            lines.append(f"{task.prompt.label}: {task.typed_text or 'not given'}. {verdict}".strip())
        if self.tasks and self.homework:
            blank = any(task.typed is None for task in self.tasks)
            advice = "A value that is not given counts as wrong." if blank else "Hand in the handout as it is."
            lines.append(f"Your teacher marks these values. {advice}")
        return lines

    def record(self, told: "Account | LessonResult") -> dict[str, Any]:
        """As plain data, with the results in ``told``. It holds no path, which would name the student's account."""
        number, code = self.homework or (None, None)
        return {
            "lesson": self.lesson.name,
            "created": self.created,
            "source": self.source,
            "rig": self.rig,
            "group": self.group,
            "group_number": number,
            "class_code": code,
            "prediction": self.prediction,
            "answer": self.answer,
            "matched": self.matched,
            "results": {each.name: each.value if math.isfinite(each.value) else None for each in told.results},
            "ranges": {each.name: each.range.as_data() for each in told.results if each.range},
            "frame_code": self.frame_code,
            "readings": {task.prompt.name: task.typed for task in self.tasks},
            "warnings": [spell(text, "window") for text in told.warnings],
        }

    def summary(self) -> dict[str, Any]:
        """The result as plain data, as the command prints it in JSON."""
        data = self.record(self) | {
            "warnings": list(self.warnings),
            "marks": {} if self.homework else {task.prompt.name: task.right for task in self.tasks},
            "handout": str(self.handout),
            "run_dirs": [str(run.folder) for run in self.runs],
        }
        return results.plain(data)


def results_table(heading: str, found: Sequence[Result]) -> ResultTable:
    """A row for each result."""
    return ResultTable((heading, ""), [(each.label, each.text) for each in found])


@view_of.register
def _view(result: LessonResult) -> View:
    notes = [*result.answer_lines, *result.task_lines, *result.conclusion.split("\n\n")]
    sheet = Sheet([result.table], notes, result.warnings, result.lesson.title)
    charts = {f"figure {i}": partial(getattr, picture, "chart") for i, picture in enumerate(result.pictures, 1)}
    return View(result.summary, lambda: sheet, charts)

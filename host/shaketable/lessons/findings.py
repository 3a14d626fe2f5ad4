"""A lesson's results, the question as it is put, and how a prediction is judged."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shaketable.core.errors import InputError
from shaketable.lessons.description import Lesson, Question
from shaketable.lessons.formulas import evaluate, names_in
from shaketable.lessons.measures import Observation
from shaketable.present.html.pages import Picture, fixed
from shaketable.runs import Run

PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Result:
    name: str
    label: str
    value: float  # NaN if it was not measured
    unit: str
    decimals: int

    @property
    def text(self) -> str:
        return (
            f"{fixed(self.value, self.decimals)} {self.unit}".strip() if math.isfinite(self.value) else "not measured"
        )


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
            number = typed.casefold().removesuffix(self.unit.casefold()).strip()
            if not re.fullmatch(r"[-+]?(\d{1,12}[.,]?\d*|[.,]\d+)", number) or re.fullmatch(
                r"[1-9]\d{0,2},\d{3}", number
            ):
                cure = f"Give a number{f' in {self.unit}' if self.unit else ''}, written like 2 or 2.5."
                raise InputError(f'"{typed[:60]}" is not a plain number.', cure)
            return f"{number.replace(',', '.')} {self.unit}".strip()
        return typed


def prompt_of(lesson: Lesson) -> Prompt:
    question = lesson.question
    unit = next((rule.unit for rule in lesson.results if rule.name == question.answer), None)
    return Prompt(question.text, tuple(choice.text for choice in question.choices), unit)


class Findings:
    """The results that the steps in ``seen`` are enough for."""

    def __init__(self, lesson: Lesson, seen: Mapping[str, Observation]) -> None:
        self.seen = seen
        self.results: dict[str, Result] = {}
        for rule in lesson.results:
            if all(name.partition(".")[0] in (seen if "." in name else self.results) for name in names_in(rule.value)):
                self.results[rule.name] = Result(
                    rule.name, rule.label, self.value(rule.value), rule.unit, rule.decimals
                )

    def value(self, formula: str) -> float:
        def look_up(name: str) -> float:
            step, _, measure = name.partition(".")
            return self.seen[step].measure(measure) if measure else self.results[name].value

        return evaluate(formula, look_up)

    def holds(self, formula: str) -> bool:
        return abs(self.value(formula)) > 0

    def filled(self, text: str) -> str:
        return PLACEHOLDER.sub(lambda name: self.results[name[1]].text if name[1] in self.results else "…", text)

    def judge(self, question: Question, prediction: str) -> tuple[str, bool | None, str]:
        """The measured answer, whether the prediction matched it, and that in words."""
        if question.answer is None:
            answer = next((choice.text for choice in question.choices if self.holds(choice.when)), "")
            if not (answer and prediction):
                return answer, None, ""
            matched = answer == prediction
            return answer, matched, _VERDICTS[matched]
        result = self.results[question.answer]
        if not (math.isfinite(result.value) and prediction):
            return result.text if math.isfinite(result.value) else "", None, ""
        guess = float(prediction.split()[0])
        miss = guess - result.value
        matched = abs(miss) <= question.within * abs(result.value) or round(result.value, result.decimals) == guess
        if not (question.within and result.value):
            return result.text, matched, _VERDICTS[matched]
        share = f"{abs(100 * miss / result.value):.0f} % {'above' if miss > 0 else 'below'}"
        return result.text, matched, f"Your prediction was {share} the measurement{': a good match' * matched}."


_VERDICTS = {
    True: "The measurements agree with your prediction.",
    False: "The measurements differ from your prediction. Finding out why is the useful part.",
}


@dataclass(frozen=True, eq=False)
class LessonResult:
    lesson: Lesson
    source: str
    rig: str
    group: str
    homework: tuple[int, str] | None  # the group's number, and the class's code
    prediction: str
    answer: str
    matched: bool | None
    verdict: str
    results: tuple[Result, ...]
    explanation: str
    discuss: tuple[str, ...]
    warnings: tuple[str, ...]
    pictures: tuple[Picture, ...]
    motions: Sequence[str]  # what each step played
    runs: tuple[Run, ...]
    afterwards: str
    handout: Path
    created: str

    @property
    def values(self) -> dict[str, float]:
        """Each result by its name; NaN if it was not measured."""
        return {result.name: result.value for result in self.results}

    def record(self) -> dict[str, Any]:
        """What a handout carries for ``collect``. It holds no path, which would name the student's account."""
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
            "results": {name: value if math.isfinite(value) else None for name, value in self.values.items()},
            "warnings": list(self.warnings),
        }

    def summary(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        return self.record() | {"handout": str(self.handout), "run_dirs": [str(run.folder) for run in self.runs]}

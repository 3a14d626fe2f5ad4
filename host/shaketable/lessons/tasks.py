"""Values that students read from their own plots, and how those are marked."""

import base64
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.messages import option
from shaketable.core.typed import typed_number
from shaketable.lessons.description import Lesson
from shaketable.present.values import Picture

READINGS = option("readings", "--reading", "Your readings")
Key = dict[str, tuple[float | None, float]]  # each task's measured value and tolerance


@dataclass(frozen=True)
class TaskPrompt:
    """One value to work out. ``name`` is that of the result which it is marked against."""

    name: str
    label: str
    text: str
    unit: str

    def checked(self, typed: str) -> float | None:
        """The number that was typed, or None for a blank."""
        return float(typed_number(typed, self.unit)) if typed.strip() else None


@dataclass(frozen=True, eq=False)
class TaskSheet:
    """The tasks, with the plots to read them from, where those came from, and the folder of their runs."""

    tasks: tuple[TaskPrompt, ...]
    pictures: tuple[Picture, ...]
    source: str
    folder: Path


@dataclass(frozen=True)
class MarkedTask:
    """A task as it was handed in.

    Attributes:
        prompt: What was asked.
        typed: What the students gave, or None.
        measured: What the computer finds in the same samples, or None if it finds nothing.
        within: The fraction by which the two may differ.
    """

    prompt: TaskPrompt
    typed: float | None
    measured: float | None
    within: float

    @property
    def right(self) -> bool | None:
        """Whether it is within the tolerance. None if there is nothing to mark it against."""
        return is_right(self.typed, self.measured, self.within)

    @property
    def typed_text(self) -> str:
        """The reading with its unit, or ""."""
        return "" if self.typed is None else f"{self.typed:.10g} {self.prompt.unit}".strip()

    @property
    def verdict(self) -> str:
        """The mark in words, or "" for a blank."""
        if self.typed is None or self.measured is None:
            return ""
        measured = f"{self.measured:.3g}" if abs(self.measured) < 1000 else f"{self.measured:.0f}"
        side = "Within" if self.right else "Not within"
        return f"{side} {100 * self.within:g} % of the computer's {measured} {self.prompt.unit}".strip() + "."


def is_right(typed: float | None, measured: float | None, within: float) -> bool | None:
    """Whether ``typed`` is ``within`` that fraction of ``measured``. A blank is wrong."""
    if measured is None:
        return None
    return typed is not None and abs(typed - measured) <= (within + 1e-9) * abs(measured)


def task_prompts(lesson: Lesson) -> tuple[TaskPrompt, ...]:
    """The lesson's tasks, with their texts as the file has them."""
    rules = {rule.name: rule for rule in lesson.results}
    return tuple(
        TaskPrompt(task.answer, rules[task.answer].label, task.text, rules[task.answer].unit) for task in lesson.tasks
    )


def checked_readings(lesson: Lesson, readings: Mapping[str, str | float]) -> dict[str, float | None]:
    """The ``readings`` as numbers, by the names of their tasks."""
    prompts = {prompt.name: prompt for prompt in task_prompts(lesson)}
    for name in readings.keys() - prompts.keys():
        cure = f"Its tasks are: {', '.join(prompts)}." if prompts else "It asks for no readings."
        raise InputError(f'this lesson has no task "{name}".', cure, place=READINGS)
    numbers = {}
    for name, typed in readings.items():
        try:
            numbers[name] = prompts[name].checked(str(typed))
        except InputError as error:
            raise InputError(error.problem, error.cure, place=name) from None
    return numbers


def unseal(sealed: str) -> Key:
    """The key that a handout in format 1 holds. Raises ValueError if ``sealed`` is damaged."""
    try:
        key = json.loads(base64.b64decode(sealed, validate=True))
        return {name: (_finite(measured), float(within)) for name, (measured, within) in key.items()}
    except (TypeError, AttributeError, OverflowError) as error:
        raise ValueError(error) from None


def _finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None

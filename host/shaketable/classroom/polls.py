"""A question to the class, the predictions, and their spread."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from shaketable.core.ranges import Range

HEADINGS = ("number", "question", "nickname", "group", "prediction", "unit", "answer", "matched")
_MOST_STEPS = 5  # between the lowest and the highest usual guess
_WILD = 0.1  # this fraction of the guesses at each end has no say in the scale

Prediction = str | float  # a choice, or a number


@dataclass(frozen=True)
class Question:
    """With no ``choices`` it asks for a number in ``unit``. ``clues`` are what has been measured so far."""

    text: str
    choices: tuple[str, ...] = ()
    unit: str = ""
    clues: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    """What was measured. With neither ``choice`` nor ``matching``, no prediction is judged.

    Attributes:
        text: In words.
        choice: The choice that the measurements bear out.
        measured: Where the measured number lies.
        matching: The guesses that count as a match.
    """

    text: str
    choice: str | None = None
    measured: Range | None = None
    matching: Range | None = None


class Bar(NamedTuple):
    """How many gave one choice or range of numbers, and whether the measurement is there."""

    label: str
    pupils: int
    measured: bool


@dataclass(frozen=True)
class Poll:
    """One question, with each nickname's prediction. ``answer`` is None until it is revealed."""

    number: int
    question: Question
    predictions: Mapping[str, Prediction] = field(default_factory=dict)
    locked: bool = False
    answer: Answer | None = None

    def matched(self, nickname: str) -> bool | None:
        """Whether a pupil's prediction agrees with the measurement, or None if that cannot be judged."""
        prediction = self.predictions.get(nickname)
        if self.answer is None:
            return None
        if isinstance(prediction, str) and self.answer.choice is not None:
            return prediction == self.answer.choice
        if isinstance(prediction, float) and self.answer.matching is not None:
            return self.answer.matching.low <= prediction <= self.answer.matching.high
        return None

    @cached_property
    def spread(self) -> tuple[Bar, ...]:
        """A bar for each choice, or a histogram of the guesses."""
        answer = self.answer or Answer("")
        if self.question.choices:
            counts = Counter(self.predictions.values())
            return tuple(Bar(choice, counts[choice], choice == answer.choice) for choice in self.question.choices)
        guesses = sorted(map(float, self.predictions.values()))
        return tuple(_histogram(guesses, self.question.unit, answer.measured)) if guesses else ()


def csv_rows(polls: Iterable[Poll], groups: Mapping[str, str]) -> list[tuple[object, ...]]:
    """A row under `HEADINGS` for each prediction. ``groups`` is by nickname."""
    return [
        (
            poll.number,
            poll.question.text,
            nickname,
            groups.get(nickname),
            prediction,
            poll.question.unit,
            poll.answer and poll.answer.text,
            poll.matched(nickname),
        )
        for poll in polls
        for nickname, prediction in poll.predictions.items()
    ]


def _histogram(guesses: list[float], unit: str, measured: Range | None) -> Iterator[Bar]:
    """The edges rest on the guesses alone, so they neither hint at the answer nor move when it comes."""
    edges = _edges(guesses)
    counts = Counter(bisect_right(edges, guess) for guess in guesses)
    labels = [f"under {edges[0]:g}", *(f"{low:g} to {high:g}" for low, high in pairwise(edges)), f"from {edges[-1]:g}"]
    marked = range(bisect_right(edges, measured.low), bisect_right(edges, measured.high) + 1) if measured else ()
    for i, label in enumerate(labels):
        if 0 < i < len(edges) or counts[i] or i in marked:
            yield Bar(f"{label} {unit}".strip(), counts[i], i in marked)


def _edges(guesses: list[float]) -> list[float]:
    """Round numbers that enclose the usual guesses, which are in order."""
    wild = int(_WILD * len(guesses))
    low, high = guesses[wild], guesses[-1 - wild]
    least_step = max(high - low, abs(high) / 10) / _MOST_STEPS or 1.0
    decade = 10.0 ** math.floor(math.log10(least_step))
    step = next(each * decade for each in (1, 2, 5, 10) if each * decade >= least_step)
    first, last = (math.floor(round(end / step, 9)) for end in (low, high))
    return [float(f"{i * step:g}") for i in range(first, last + 2)]  # as they are labelled: 0.3 is not 3 × 0.1

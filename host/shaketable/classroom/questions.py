"""The questions that a class is asked, and their answers, from a shake or a lesson."""

import math

from shaketable.analysis.ranges import known_mm
from shaketable.analysis.run_traces import RunTraces
from shaketable.classroom.polls import Answer, Question
from shaketable.core.ranges import Range
from shaketable.lessons import LessonResult, Prompt
from shaketable.present.html.pages import paragraphs
from shaketable.present.plain import sway_headline

SWAY = Question("How far will the roof sway from its place above the table, at most?", unit="mm")
NOT_FINISHED = Answer("The experiment did not finish, so there is no answer.")
_NEAR = 0.1  # a guess within this fraction of the measured sway matches it


def sway_answer(traces: RunTraces) -> Answer:
    """The answer to `SWAY`, from a stored run."""
    if traces.manifest.outcome != "completed" and not traces.fell:
        return NOT_FINISHED
    words = sway_headline(traces, None).words
    structure = traces.comparison.structure if traces.comparison else None
    if structure is None or structure.sway is None or traces.fell:
        return Answer(words)
    known = known_mm(structure.sway)
    if isinstance(known, Range):
        return Answer(words, measured=known)
    return Answer(words, measured=Range(known, known), matching=Range(1 - _NEAR, 1 + _NEAR).times(known))


def lesson_question(prompt: Prompt) -> Question:
    """A lesson's question, with the results that its page in the window shows."""
    clues = tuple(f"{result.label}: {result.text}" for result in prompt.results)
    return Question(" ".join(paragraphs(prompt.text)), prompt.choices, prompt.unit or "", clues)


def lesson_answer(result: LessonResult) -> Answer:
    """The answer to a lesson's question."""
    question = result.lesson.question
    if question is None or not result.answer:
        return Answer("The measurements did not settle it.")
    words = " ".join(paragraphs(result.answer))
    if question.answer is None:
        return Answer(words, choice=result.answer)
    found = next((each for each in result.results if each.name == question.answer), None)
    if found is None or not math.isfinite(found.value):
        return Answer(words)
    if found.range:
        return Answer(words, measured=found.range)
    return Answer(words, measured=Range(found.value, found.value), matching=found.matching(question.within))

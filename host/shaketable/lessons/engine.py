"""Running a lesson: the steps in order, the prediction before the answer, and the handout."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from shaketable.bench.process.messages import Stopped
from shaketable.core.errors import InputError, RigError
from shaketable.lessons.actions import MissedPluck, expected_s, perform
from shaketable.lessons.course import PLUCK, Course
from shaketable.lessons.description import Lesson, Step
from shaketable.lessons.findings import Findings, LessonResult, Prompt, prompt_of
from shaketable.lessons.handout import save_handout
from shaketable.lessons.homework import Homework, homework_of
from shaketable.lessons.measures import Observation
from shaketable.lessons.pictures import pictures_of
from shaketable.lessons.store import load_lesson
from shaketable.rig import Rig
from shaketable.runs import claim_folder
from shaketable.workflows.connection import Connection, Progress

Ask = Callable[[Prompt], str | None]
ByHand = Callable[[str], bool]
_UNUSUAL = "These measurements do not show the usual result, so the explanation may not fit them. What could differ?"


def prepare(lesson: Lesson, rig: Rig, physical: bool, attended: bool, homework: Homework | None = None) -> Course:
    """Refuse, with nothing moved, a lesson that cannot be done on this rig."""
    if homework and physical:
        raise InputError("Homework runs on the group's own simulated building.", "Use no port.")
    course = Course(homework.adapted(lesson) if homework else lesson, homework.rig() if homework else rig, physical)
    course.rehearse()
    if not attended:
        for step, instruction in _jobs_by_hand(course):
            raise InputError(
                f'the step "{step.title}" needs a person at the rig, so nothing has moved. {instruction}',
                "Run the lesson in a terminal or in the window, where it can wait for you.",
                lesson.origin,
            )
    return course


def _jobs_by_hand(course: Course) -> Iterator[tuple[Step, str]]:
    steps = [step for step in course.lesson.steps if course.possible(step) and step.do != "forecast"]
    for was, step in zip([None, *steps], steps, strict=False):
        if instruction := course.by_hand(step, was):
            yield step, instruction


def run_lesson(
    lesson: Lesson | str | Path,
    connection: Connection,
    out: str | Path | None = None,
    *,
    group: str = "",
    homework: Homework | None = None,
    prediction: str | None = None,
    ask: Ask | None = None,
    by_hand: ByHand | None = None,
    on_step: Callable[[int], None] | None = None,
    progress: Progress | None = None,
) -> LessonResult:
    """Run a lesson, and write its handout and its runs into ``out``, where nothing is replaced.

    ``ask`` is called once, before the steps that show the answer, unless ``prediction`` is given. ``by_hand`` is told
    what a person must do to a physical rig, and returns when that is done. None or False from either stops the lesson.
    """
    lesson = load_lesson(lesson)
    if prediction is not None:
        prediction = prompt_of(lesson).checked(prediction)
    course = prepare(lesson, connection.rig, not connection.in_process, by_hand is not None, homework)
    group = " ".join(group.split()) or (f"Group {homework.number}" if homework else "")
    handout, runs = _claim(out, connection.runs_folder, lesson.name, group)
    sitting = _Sitting(course, connection, runs, by_hand, on_step, progress)
    own_rig = connection.rig
    try:
        sitting.advance(lesson.steps_before_question)
        if prediction is None and ask is not None:
            prediction = sitting.ask(ask)
        sitting.advance(len(lesson.steps))
    except InputError as error:
        if not any(runs.iterdir()):
            raise
        raise RigError(error.problem, error.cure, error.file, error.place) from None  # the table has moved by now
    finally:
        connection.rig = own_rig
        with suppress(OSError):  # only if empty
            runs.rmdir()
            if out is None:
                runs.parent.rmdir()
    if progress is not None:
        progress("Writing the handout", 1.0)
    result = _conclude(sitting, prediction or "", group, homework, handout)
    save_handout(result, handout)
    return result


def lesson(
    name: str | Path,
    rig: Rig | str | Path | None = None,
    *,
    out: str | Path | None = None,
    group: str = "",
    prediction: str | float | None = None,
    phrase: str | None = None,
    number: int | None = None,
    fast: bool = False,
) -> LessonResult:
    """Run a lesson on the simulated rig and write its handout. ``phrase`` and ``number`` make it a group's homework."""
    chosen, homework = load_lesson(name), homework_of(phrase, number, rig is not None)
    with Connection(rig, fast=fast) as connection:
        typed = None if prediction is None else str(prediction)
        return run_lesson(chosen, connection, out, group=group, homework=homework, prediction=typed)


def measure_only(lesson: Lesson, homework: Homework, runs: Path) -> Findings:
    """What a group will find, with no pictures and no handout."""
    course = prepare(lesson, homework.rig(), physical=False, attended=False, homework=homework)
    with Connection(homework.rig(), fast=True) as connection:
        sitting = _Sitting(course, connection, runs, None, None, None)
        sitting.advance(len(lesson.steps))
    return Findings(lesson, sitting.seen)


def _claim(out: str | Path | None, parent: Path, name: str, group: str) -> tuple[Path, Path]:
    """A handout's name and a new folder for its runs. The group is in the name, so that a class's files differ."""
    folder = claim_folder(None, f"lesson {name}", parent) if out is None else Path(out)
    if folder.is_file():
        raise InputError("this is a file.", "Give a folder for the handout and its runs.", folder)
    first = re.sub(r"[\W_]+", "-", f"{name[:40]} {group[:30]}").strip("-").lower() or "lesson"
    stems = (first if number == 1 else f"{first}_{number}" for number in count(1))
    stem = next(s for s in stems if not (folder / f"{s}.html").exists() and not (folder / f"{s}-runs").exists())
    return folder / f"{stem}.html", claim_folder(folder / f"{stem}-runs")


class _Sitting:
    """A lesson under way."""

    def __init__(
        self,
        course: Course,
        connection: Connection,
        runs: Path,
        by_hand: ByHand | None,
        on_step: Callable[[int], None] | None,
        progress: Progress | None,
    ) -> None:
        self.course, self.connection, self.runs = course, connection, runs
        self._by_hand, self._on_step, self._progress = by_hand, on_step, progress
        self.seen: dict[str, Observation] = {}
        self.standing: Step | None = None  # whose building is on the table
        self.handled = False

    def advance(self, until: int) -> None:
        for index in range(len(self.seen), until):
            step = self.course.lesson.steps[index]
            if self.course.possible(step):
                self.seen[step.name] = self._do(index, step)
                self.course.learn(self.seen[step.name])
            else:
                self.seen[step.name] = Observation(step, warnings=["Left out, as this rig has too few floors."])

    def ask(self, ask: Ask) -> str:
        lesson = self.course.lesson
        clues = Findings(lesson, self.seen)
        prompt = replace(prompt_of(lesson), results=tuple(clues.results.values()), pictures=pictures_of(lesson, clues))
        typed = ask(prompt)
        self._go_on(typed is not None)
        return prompt.checked(typed or "")

    def _do(self, index: int, step: Step) -> Observation:
        self._go_on(True)
        if self._on_step is not None:
            self._on_step(index)
        if instruction := self.course.by_hand(step, self.standing):
            self._go_on(self._by_hand is not None and self._by_hand(instruction))
            self.handled = True
        if step.do != "forecast":
            self.standing = step
        seconds = [expected_s(other) * self.course.possible(other) for other in self.course.lesson.steps]

        def tell(stage: str, fraction: float) -> None:
            if self._progress is not None:
                self._progress(stage, (sum(seconds[:index]) + fraction * seconds[index]) / sum(seconds))

        folder, tries = f"{index + 1}-{step.name}", 1
        while True:
            out = self.runs / (folder if tries == 1 else f"{folder}-try-{tries}")
            try:
                return perform(step, self.course, self.connection, out, self.seen, tell)
            except MissedPluck:
                again = f"That recording holds no clean ringing, so try again. {PLUCK}"
                self._go_on(self._by_hand is not None and self._by_hand(again))
                tries += 1

    def _go_on(self, willing: bool) -> None:
        if not willing or self.connection.stopped:
            raise Stopped("The lesson was stopped.", f"Its runs so far are in {self.runs}." if self.standing else "")


def _conclude(sitting: _Sitting, prediction: str, group: str, homework: Homework | None, handout: Path) -> LessonResult:
    course, source = sitting.course, sitting.connection.source
    lesson, seen = course.lesson, sitting.seen.values()
    findings = Findings(lesson, sitting.seen)
    answer, matched, verdict = findings.judge(lesson.question, prediction)
    pictures = pictures_of(lesson, findings)
    warnings = [_UNUSUAL] if lesson.expect and not findings.holds(lesson.expect) else []
    if sitting.handled and source != "hardware":
        warnings.append(f"The rig behind the port is {source}, so the steps by hand did not change its building.")
    warnings += [f"{found.step.title}: {text}" for found in seen for text in dict.fromkeys(found.warnings)]
    return LessonResult(
        lesson=lesson,
        source=source,
        rig=course.described.name,
        group=group,
        homework=(homework.number, homework.class_code) if homework else None,
        prediction=prediction,
        answer=answer,
        matched=matched,
        verdict=verdict,
        results=tuple(findings.results.values()),
        explanation=findings.filled(lesson.explanation),
        discuss=tuple(map(findings.filled, lesson.discuss)),
        warnings=tuple(warnings),
        pictures=pictures,
        motions=[found.played for found in seen],
        runs=tuple(found.run for found in seen if found.run),
        afterwards=course.afterwards(sitting.standing),
        handout=handout,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )

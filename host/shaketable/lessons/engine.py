"""Running a lesson: the steps in order, the prediction before the answer, and the handout."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from shaketable.core.errors import InputError, RigError
from shaketable.core.formats import created_now
from shaketable.core.messages import Message, option
from shaketable.core.progress import Progress
from shaketable.lessons.description import Lesson, Step
from shaketable.lessons.evidence import evidence_of
from shaketable.lessons.findings import Account, Findings, LessonResult, prompt_of
from shaketable.lessons.handout import save_handout
from shaketable.lessons.homework import NUMBER, PHRASE, Homework, homework_of
from shaketable.lessons.planner import Planner
from shaketable.lessons.pushing import PushPlanner
from shaketable.lessons.runner import AskLogs, ByHand, Dialogue, LessonRunner, lesson_pictures, prompts_of
from shaketable.lessons.store import load_lesson, remember
from shaketable.lessons.tasks import MarkedTask, checked_readings
from shaketable.rig import Rig
from shaketable.runs import claim_folder
from shaketable.workflows.connection import Centred, Connection, RigOrConnection, connected, rig_of

_LOGS = option("logs", "--logs", "Two phones record it")
_QUANTITY = re.compile(r"\d+\.\d+|\d+(?= ?(%|Hz|N/m|mm))")  # a warning may quote what a task asks for
_UNUSUAL = "These measurements do not show the usual result, so the explanation may not fit them. What could differ?"


def prepare(lesson: Lesson, rig: Rig, physical: bool, attended: bool, homework: Homework | None = None) -> Planner:
    """Refuse, with nothing moved, a lesson that cannot be done on this rig."""
    if lesson.is_homework and not homework:
        raise InputError("this is homework.", Message("Give ", PHRASE, " and ", NUMBER, "."), lesson.origin)
    if homework and physical:
        raise InputError("Homework runs on the group's own simulated building.", "Use no port.")
    if homework:
        homework = homework.for_lesson(lesson)
        lesson = homework.adapted(lesson)
        rig = homework.rig()
    planner = (PushPlanner if lesson.pushed_by_hand else Planner)(lesson, rig, physical)
    planner.check()
    if not attended:
        for step, instruction in _jobs_by_hand(planner):
            raise InputError(
                f'the step "{step.title}" needs a person at the rig, so nothing has moved. {instruction}',
                "Run the lesson in a terminal or in the window, where it can wait for you.",
                lesson.origin,
            )
    return planner


def _jobs_by_hand(planner: Planner) -> Iterator[tuple[Step, str]]:
    steps = [step for step in planner.lesson.steps if planner.possible(step) and step.do != "forecast"]
    for was, step in zip([None, *steps], steps, strict=False):
        if instruction := planner.by_hand(step, was):
            yield step, instruction


def run_lesson(
    lesson: Lesson | str | Path,
    connection: Connection,
    out: str | Path | None = None,
    *,
    group: str = "",
    homework: Homework | None = None,
    prediction: str | None = None,
    readings: Mapping[str, str | float] | None = None,
    **dialogue: Any,
) -> LessonResult:
    """Run a lesson, and write its handout and its runs into ``out``, where nothing is replaced.

    The other keywords are those of `Dialogue`. A ``prediction`` or ``readings`` that are given are not asked for.
    """
    lesson = load_lesson(lesson)
    people = Dialogue(**dialogue)
    if prediction is not None:
        prediction = prompt_of(lesson).checked(prediction)
    checked_readings(lesson, readings or {})
    homework = homework and homework.for_lesson(lesson)
    phones = people.ask_logs is not None
    if phones and (homework or not lesson.pushed_by_hand):
        raise InputError("only a lesson that is pushed by hand, and is not homework, takes phones' files.", place=_LOGS)
    planner = prepare(lesson, connection.rig, not connection.in_process, phones or people.by_hand is not None, homework)
    group = " ".join(group.split()) or (f"Group {homework.number}" if homework else "")
    handout, runs = _claim(out, connection.runs_folder, lesson.name, group)
    runner = LessonRunner(planner, connection, runs, people)
    own_rig = connection.rig
    own_group = connection.group
    connection.group = group or own_group
    try:
        runner.advance(lesson.steps_before_question)
        if lesson.question and prediction is None and people.ask is not None:
            prediction = runner.ask(people.ask)
        runner.advance(len(lesson.steps))
        if lesson.tasks and readings is None and people.ask_readings is not None:
            readings = runner.ask_readings(people.ask_readings)
    except InputError as error:
        if phones or not any(runs.iterdir()):
            raise
        raise RigError(error.problem, error.cure, error.file, error.place) from None  # the table has moved by now
    finally:
        connection.rig = own_rig
        connection.group = own_group
        with suppress(OSError):  # only if empty
            runs.rmdir()
            if out is None:
                runs.parent.rmdir()
    if people.progress is not None:
        people.progress("Writing the handout", 1.0)
    result = _conclude(runner, prediction or "", checked_readings(lesson, readings or {}), group, homework, handout)
    save_handout(result, handout)
    remember(lesson)
    return result


def lesson(
    name: str | Path,
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    group: str = "",
    prediction: str | float | None = None,
    readings: Mapping[str, str | float] | None = None,
    logs: Sequence[Sequence[str | Path]] | None = None,
    phrase: str | None = None,
    number: int | None = None,
    port: str | None = None,
    fast: bool = False,
    centred: Centred = False,
    by_hand: ByHand | None = None,
    progress: Progress | None = None,
) -> LessonResult:
    """Run a lesson and write its handout.

    Args:
        name: A shipped lesson, or a lesson's file.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default classroom-3. For
            homework, only its building is used: as the frame that every group is told of.
        out: The folder for the handout and its runs. By default a new one under runs/.
        group: The group's name, for the handout and the runs.
        prediction: The answer to the lesson's question: a number, or a choice or its number.
        readings: What was read from the plots, by the names that the lesson's tasks ask for, in their units.
        logs: For a lesson that is pushed by hand: the files of the table's phone and the roof's, for each step.
            For one that is filmed: the film and its marks.
        phrase: For homework: the class phrase that the teacher chose.
        number: For homework: the group's number.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        by_hand: Is told what a person must do to a physical rig, and returns True once that is done.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The results, the answer and the handout's file.

    Raises:
        InputError: The lesson cannot be done on this rig, or needs hands and has no ``by_hand``. Nothing has moved.
        RigError: A step failed. The runs up to it are kept.
    """
    chosen = load_lesson(name)
    homework = homework_of(phrase, number, None if isinstance(rig, Connection) else rig)
    typed = None if prediction is None else str(prediction)
    if port is not None:  # before the port is even opened
        prepare(chosen, rig_of(rig), physical=True, attended=by_hand is not None, homework=homework)
    with connected(rig, port, fast=fast, centred=centred) as connection:
        return run_lesson(
            chosen,
            connection,
            out,
            group=group,
            homework=homework,
            prediction=typed,
            readings=readings,
            ask_logs=None if logs is None else given_logs(chosen, logs),
            by_hand=by_hand,
            progress=progress,
        )


def given_logs(lesson: Lesson, logs: Sequence[Sequence[str | Path]]) -> AskLogs:
    """Answer with ``logs`` that were named beforehand. With nobody to ask again, a refusal ends the lesson."""
    if lesson.pushed_by_hand and len(logs) != len(lesson.steps):
        problem = f"this lesson has {len(lesson.steps)} steps, and each needs its own files."
        files = "the film and its marks" if lesson.filmed else "the table's file and the roof's"
        raise InputError(problem, f"Give {files} once for each step.", place=_LOGS)

    def answer(step: Step, refusal: InputError | None) -> Sequence[str | Path]:
        if refusal is not None:
            raise refusal
        return logs[lesson.steps.index(step)]

    return answer


def measure_only(lesson: Lesson, homework: Homework, runs: Path) -> Findings:
    """What a group will find, with no pictures and no handout."""
    planner = prepare(lesson, homework.rig(), physical=False, attended=False, homework=homework)
    with Connection(homework.rig(), fast=True) as connection:
        runner = LessonRunner(planner, connection, runs, Dialogue())
        runner.advance(len(lesson.steps))
    return Findings(lesson, runner.observations)


def _claim(out: str | Path | None, parent: Path, name: str, group: str) -> tuple[Path, Path]:
    """A handout's name and a new folder for its runs. The group is in the name, so that a class's files differ."""
    folder = claim_folder(None, f"lesson {name}", parent) if out is None else Path(out)
    if folder.is_file():
        raise InputError("this is a file.", "Give a folder for the handout and its runs.", folder)
    first = re.sub(r"[\W_]+", "-", f"{name[:40]} {group[:30]}").strip("-").lower() or "lesson"
    stems = (first if number == 1 else f"{first}_{number}" for number in count(1))
    stem = next(s for s in stems if not (folder / f"{s}.html").exists() and not (folder / f"{s}-runs").exists())
    return folder / f"{stem}.html", claim_folder(folder / f"{stem}-runs")


def _conclude(
    runner: LessonRunner,
    prediction: str,
    readings: Mapping[str, float | None],
    group: str,
    homework: Homework | None,
    handout: Path,
) -> LessonResult:
    planner = runner.planner
    source = runner.source
    lesson = planner.lesson
    observations = runner.observations.values()
    findings = Findings(lesson, runner.observations)
    answer, matched, verdict = findings.judge(lesson.question, prediction)
    on_paper = _account(runner, findings, lesson.withheld)
    shown = on_paper if homework or not lesson.tasks else _account(runner, findings, set())
    return LessonResult(
        lesson=lesson,
        source=source,
        rig=("a camera" if lesson.filmed else "two phones") if source == "imported" else planner.described.name,
        group=group,
        homework=(homework.number, homework.class_code) if homework else None,
        frame_code=homework.frame_code if homework else None,
        prediction=prediction,
        answer=answer,
        matched=matched,
        verdict=verdict,
        results=shown.results,
        tasks=_marked(lesson, findings, readings),
        explanation=shown.explanation,
        discuss=shown.discuss,
        warnings=shown.warnings,
        pictures=shown.pictures,
        on_paper=on_paper,
        evidence=evidence_of(lesson, runner.observations),
        motions=[observed.played for observed in observations],
        runs=tuple(observed.run for observed in observations if observed.run),
        afterwards=planner.afterwards(runner.on_table),
        handout=handout,
        created=created_now(),
    )


def _account(runner: LessonRunner, findings: Findings, withheld: set[str]) -> Account:
    lesson = runner.planner.lesson
    shown = findings.without(withheld)
    pictures = lesson_pictures(lesson, shown)
    warnings = [_UNUSUAL] if lesson.expect and findings.holds(lesson.expect) is False else []
    warnings += findings.warnings
    if runner.changed_by_hand and runner.source != "hardware":
        warnings.append(
            f"The rig behind the port is {runner.source}, so the steps by hand did not change its building."
        )
    for observed in runner.observations.values():
        for text in dict.fromkeys(observed.warnings):
            told = _without_quantities(text) if withheld else text
            warnings.append(Message(observed.step.title, ": ", told))
    discuss = tuple(map(shown.filled, lesson.discuss))
    return Account(tuple(shown.results.values()), shown.filled(lesson.explanation), discuss, tuple(warnings), pictures)


def _without_quantities(text: str) -> Message:
    return Message(*(_QUANTITY.sub("…", part) if isinstance(part, str) else part for part in Message(text).parts))


def _marked(lesson: Lesson, findings: Findings, readings: Mapping[str, float | None]) -> tuple[MarkedTask, ...]:
    marked = []
    for task, prompt in zip(lesson.tasks, prompts_of(lesson, findings), strict=True):
        measured = findings.results[task.answer].to_mark_by
        typed = readings.get(task.answer)
        marked.append(MarkedTask(prompt, typed, measured if math.isfinite(measured) else None, task.within))
    return tuple(marked)

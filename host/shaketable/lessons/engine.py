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
from shaketable.core.messages import Message
from shaketable.lessons.actions import MissedPluck, expected_s, perform
from shaketable.lessons.description import Lesson, Step
from shaketable.lessons.findings import Findings, LessonResult, Prompt, prompt_of
from shaketable.lessons.handout import save_handout
from shaketable.lessons.homework import Homework, homework_of
from shaketable.lessons.measures import Observation
from shaketable.lessons.pictures import pictures_of
from shaketable.lessons.planner import PLUCK, Planner
from shaketable.lessons.store import load_lesson
from shaketable.rig import Rig
from shaketable.runs import claim_folder
from shaketable.workflows.connection import Centred, Connection, Progress, RigOrConnection, connected, rig_of

Ask = Callable[[Prompt], str | None]
ByHand = Callable[[str], bool]
_UNUSUAL = "These measurements do not show the usual result, so the explanation may not fit them. What could differ?"


def prepare(lesson: Lesson, rig: Rig, physical: bool, attended: bool, homework: Homework | None = None) -> Planner:
    """Refuse, with nothing moved, a lesson that cannot be done on this rig."""
    if homework and physical:
        raise InputError("Homework runs on the group's own simulated building.", "Use no port.")
    planner = Planner(homework.adapted(lesson) if homework else lesson, homework.rig() if homework else rig, physical)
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
    planner = prepare(lesson, connection.rig, not connection.in_process, by_hand is not None, homework)
    group = " ".join(group.split()) or (f"Group {homework.number}" if homework else "")
    handout, runs = _claim(out, connection.runs_folder, lesson.name, group)
    runner = _Runner(planner, connection, runs, by_hand, on_step, progress)
    own_rig = connection.rig
    try:
        runner.advance(lesson.steps_before_question)
        if prediction is None and ask is not None:
            prediction = runner.ask(ask)
        runner.advance(len(lesson.steps))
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
    result = _conclude(runner, prediction or "", group, homework, handout)
    save_handout(result, handout)
    return result


def lesson(
    name: str | Path,
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    group: str = "",
    prediction: str | float | None = None,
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
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default classroom-3.
        out: The folder for the handout and its runs. By default a new one under runs/.
        group: The group's name, for the handout.
        prediction: The answer to the lesson's question: a number, or a choice or its number.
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
    homework = homework_of(phrase, number, with_rig=rig is not None and not isinstance(rig, Connection))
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
            by_hand=by_hand,
            progress=progress,
        )


def measure_only(lesson: Lesson, homework: Homework, runs: Path) -> Findings:
    """What a group will find, with no pictures and no handout."""
    planner = prepare(lesson, homework.rig(), physical=False, attended=False, homework=homework)
    with Connection(homework.rig(), fast=True) as connection:
        runner = _Runner(planner, connection, runs, None, None, None)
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


class _Runner:
    """Carries out a lesson's steps in order, and keeps what each found."""

    def __init__(
        self,
        planner: Planner,
        connection: Connection,
        runs: Path,
        by_hand: ByHand | None,
        on_step: Callable[[int], None] | None,
        progress: Progress | None,
    ) -> None:
        self.planner = planner
        self.connection = connection
        self.runs = runs
        self._by_hand = by_hand
        self._on_step = on_step
        self._progress = progress
        self.observations: dict[str, Observation] = {}
        self.on_table: Step | None = None  # whose building is on the table
        self.changed_by_hand = False

    def advance(self, until: int) -> None:
        for index in range(len(self.observations), until):
            step = self.planner.lesson.steps[index]
            if self.planner.possible(step):
                self.observations[step.name] = self._do(index, step)
                self.planner.learn(self.observations[step.name])
            else:
                self.observations[step.name] = Observation(step, warnings=["Left out, as this rig has too few floors."])

    def ask(self, ask: Ask) -> str:
        lesson = self.planner.lesson
        clues = Findings(lesson, self.observations)
        prompt = replace(prompt_of(lesson), results=tuple(clues.results.values()), pictures=pictures_of(lesson, clues))
        typed = ask(prompt)
        self._go_on(typed is not None)
        return prompt.checked(typed or "")

    def _do(self, index: int, step: Step) -> Observation:
        self._go_on(True)
        if self._on_step is not None:
            self._on_step(index)
        if instruction := self.planner.by_hand(step, self.on_table):
            self._go_on(self._by_hand is not None and self._by_hand(instruction))
            self.changed_by_hand = True
        if step.do != "forecast":
            self.on_table = step
        seconds = [expected_s(other) if self.planner.possible(other) else 0 for other in self.planner.lesson.steps]

        def progress(stage: str, fraction: float) -> None:
            if self._progress is not None:
                self._progress(stage, (sum(seconds[:index]) + fraction * seconds[index]) / sum(seconds))

        folder = f"{index + 1}-{step.name}"
        tries = 1
        while True:
            out = self.runs / (folder if tries == 1 else f"{folder}-try-{tries}")
            try:
                return perform(step, self.planner, self.connection, out, self.observations, progress)
            except MissedPluck:
                again = f"That recording holds no clean ringing, so try again. {PLUCK}"
                self._go_on(self._by_hand is not None and self._by_hand(again))
                tries += 1

    def _go_on(self, willing: bool) -> None:
        """Raise Stopped unless the person is willing and has not pressed Stop."""
        if not willing or self.connection.stopped:
            raise Stopped("The lesson was stopped.", f"Its runs so far are in {self.runs}." if self.on_table else "")


def _conclude(runner: _Runner, prediction: str, group: str, homework: Homework | None, handout: Path) -> LessonResult:
    planner = runner.planner
    source = runner.connection.source
    lesson = planner.lesson
    observations = runner.observations.values()
    findings = Findings(lesson, runner.observations)
    answer, matched, verdict = findings.judge(lesson.question, prediction)
    pictures = pictures_of(lesson, findings)
    warnings = [_UNUSUAL] if lesson.expect and not findings.holds(lesson.expect) else []
    if runner.changed_by_hand and source != "hardware":
        warnings.append(f"The rig behind the port is {source}, so the steps by hand did not change its building.")
    for observed in observations:
        warnings += [Message(observed.step.title, ": ", text) for text in dict.fromkeys(observed.warnings)]
    return LessonResult(
        lesson=lesson,
        source=source,
        rig=planner.described.name,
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
        motions=[observed.played for observed in observations],
        runs=tuple(observed.run for observed in observations if observed.run),
        afterwards=planner.afterwards(runner.on_table),
        handout=handout,
        created=datetime.now().astimezone().isoformat(timespec="seconds"),
    )

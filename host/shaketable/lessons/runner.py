"""A lesson under way: its steps in order, and the moments at which it waits for a person."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from shaketable.analysis.comparison import Comparison
from shaketable.core.errors import InputError, Stopped
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.lessons.actions import MissedPluck, expected_s, perform
from shaketable.lessons.description import Lesson, Step
from shaketable.lessons.filming import import_film
from shaketable.lessons.findings import Findings, Prompt, prompt_of
from shaketable.lessons.measures import Observation
from shaketable.lessons.planner import PLUCK, Planner
from shaketable.lessons.pushing import import_pushes
from shaketable.lessons.tasks import TaskPrompt, TaskSheet, task_prompts
from shaketable.present.values import Picture
from shaketable.runs.labels import relabel
from shaketable.workflows.connection import Connection

Ask = Callable[[Prompt], str | None]
AskReadings = Callable[[TaskSheet], Mapping[str, str | float] | None]
AskLogs = Callable[[Step, InputError | None], Sequence[str | Path] | None]
ByHand = Callable[[str], bool]


@dataclass(frozen=True)
class Dialogue:
    """How a lesson reaches the people who do it. An answer of None or False stops the lesson.

    Attributes:
        ask: Puts the question, before the steps that show its answer.
        ask_readings: Shows the plots after the last step, and takes the values that were read from them.
        by_hand: Is told what a person must do to a physical rig, and returns when that is done.
        ask_logs: For a lesson that is pushed by hand: gives the files of the table's phone and the roof's for a step,
            or a film and its marks, in place of the rig's sensors. It is told what was wrong with the last ones.
        on_import: Is shown what those files hold.
        pause: Is told the index of each step that has ended, and returns when the class is ready to go on.
        on_step: Is told the index of each step that begins.
        progress: Is told the stage in words and the fraction of the lesson that is done.
    """

    ask: Ask | None = None
    ask_readings: AskReadings | None = None
    by_hand: ByHand | None = None
    ask_logs: AskLogs | None = None
    on_import: Callable[[Comparison], None] | None = None
    pause: Callable[[int], bool] | None = None
    on_step: Callable[[int], None] | None = None
    progress: Progress | None = None


def prompts_of(lesson: Lesson, findings: Findings) -> tuple[TaskPrompt, ...]:
    """The lesson's tasks, with the results that they may give filled in."""
    given = findings.without(lesson.withheld)
    return tuple(replace(prompt, text=given.filled(prompt.text)) for prompt in task_prompts(lesson))


def _folders(runs: Path, index: int, step: Step) -> Iterator[Path]:
    """A folder for each try at a step."""
    yield runs / f"{index + 1}-{step.name}"
    for tries in count(2):
        yield runs / f"{index + 1}-{step.name}-try-{tries}"


@heavy
def lesson_pictures(lesson: Lesson, findings: Findings) -> tuple[Picture, ...]:
    """Draw the lesson's figures. Only here is matplotlib loaded, which would delay the window's start."""
    from shaketable.lessons.pictures import charts_of
    from shaketable.present.figures.drawing import picture

    return tuple(map(picture, charts_of(lesson, findings)))


class LessonRunner:
    """Carries out a lesson's steps in order, and keeps what each found."""

    def __init__(self, planner: Planner, connection: Connection, runs: Path, dialogue: Dialogue) -> None:
        self.planner = planner
        self.connection = connection
        self.runs = runs
        self._dialogue = dialogue
        self.observations: dict[str, Observation] = {}
        self.on_table: Step | None = None  # whose building is on the table
        self.changed_by_hand = False

    @property
    def source(self) -> str:
        """Where the lesson's data comes from."""
        return self.connection.source if self._dialogue.ask_logs is None else "imported"

    def advance(self, until: int) -> None:
        """Do the steps before the index ``until`` that are still to be done."""
        for index in range(len(self.observations), until):
            step = self.planner.lesson.steps[index]
            if not self.planner.possible(step):
                self.observations[step.name] = Observation(step, warnings=["Left out, as this rig has too few floors."])
                continue
            self.observations[step.name] = self._do(index, step)
            self.planner.learn(self.observations[step.name])
            if self._dialogue.pause is not None and step.do != "forecast":
                self.go_on(self._dialogue.pause(index))

    def ask(self, ask: Ask) -> str:
        """Put the question with what has been found so far, and return the prediction."""
        lesson = self.planner.lesson
        kept_back = lesson.withheld | {rule.name for rule in lesson.results if not rule.clue}
        clues = Findings(lesson, self.observations).without(kept_back)
        prompt = replace(
            prompt_of(lesson), results=tuple(clues.results.values()), pictures=lesson_pictures(lesson, clues)
        )
        typed = ask(prompt)
        self.go_on(typed is not None)
        return prompt.checked(typed or "")

    def ask_readings(self, ask: AskReadings) -> Mapping[str, str | float]:
        """Show the plots without the values that the tasks ask for, and return what was read from them."""
        lesson = self.planner.lesson
        findings = Findings(lesson, self.observations)
        pictures = lesson_pictures(lesson, findings.without(lesson.withheld))
        typed = ask(TaskSheet(prompts_of(lesson, findings), pictures, self.source, self.runs))
        self.go_on(typed is not None)
        return typed or {}

    def go_on(self, willing: bool) -> None:
        """Raise Stopped unless the person is willing and has not pressed Stop."""
        if not willing or self.connection.stopped:
            raise Stopped("The lesson was stopped.", f"Its runs so far are in {self.runs}." if self.on_table else "")

    def _do(self, index: int, step: Step) -> Observation:
        dialogue = self._dialogue
        self.go_on(True)
        if dialogue.on_step is not None:
            dialogue.on_step(index)
        seconds = [expected_s(other) if self.planner.possible(other) else 0 for other in self.planner.lesson.steps]

        def progress(stage: str, fraction: float) -> None:
            if dialogue.ask_logs is not None or self.planner.lesson.filmed:  # no job on the bench hears of a Stop
                self.go_on(True)
            if dialogue.progress is not None:
                dialogue.progress(stage, (sum(seconds[:index]) + fraction * seconds[index]) / sum(seconds))

        folders = _folders(self.runs, index, step)
        if dialogue.ask_logs is not None:
            return self._import(step, dialogue.ask_logs, folders, progress)
        if instruction := self.planner.by_hand(step, self.on_table):
            self._wait_for_hands(instruction)
        if step.do != "forecast":
            self.on_table = step
        while True:
            try:
                return perform(step, self.planner, self.connection, next(folders), self.observations, progress)
            except MissedPluck:
                self._wait_for_hands(f"That recording holds no clean ringing, so try again. {PLUCK}")

    def _import(self, step: Step, ask: AskLogs, folders: Iterator[Path], progress: Progress) -> Observation:
        """Ask until the files will do."""
        read = import_film if self.planner.lesson.filmed else import_pushes
        refusal = None
        while True:
            logs = ask(step, refusal)
            self.go_on(logs is not None)
            try:
                observed = read(step, logs or (), next(folders), progress)
            except InputError as error:
                refusal = error
                continue
            if observed.run is not None and self.connection.group:
                observed.run = replace(observed.run, manifest=relabel(observed.run.folder, group=self.connection.group))
            self.on_table = step
            if self._dialogue.on_import is not None:
                self._dialogue.on_import(observed.comparison)
            return observed

    def _wait_for_hands(self, instruction: str) -> None:
        by_hand = self._dialogue.by_hand
        self.go_on(by_hand is not None and by_hand(instruction))
        self.changed_by_hand = True

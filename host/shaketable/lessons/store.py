"""Finding, reading and copying lesson files."""

import difflib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import platformdirs

from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.messages import Message, Term
from shaketable.core.text import read_text
from shaketable.core.toml_files import parse_toml
from shaketable.lessons.description import LESSON_FORMAT, FigureRule, Lesson, Question
from shaketable.lessons.findings import PLACEHOLDER
from shaketable.lessons.formulas import names_in
from shaketable.lessons.measures import MEASURES, measure_key
from shaketable.rig.building import Building
from shaketable.rig.problems import refuse_newer, validated

_LARGEST_BYTES = 200_000
_COPY = Term(
    "shaketable lesson pluck --copy mine.toml",
    "shaketable lesson pluck --copy mine.toml",
    "use “Save a copy to edit” under Lessons.",
)
_RECORDED = ("shake", "pluck", "sweep", "motor", "calibrate", "push")
_DRAWN_FROM = {"response": ("sweep",), "decay": ("pluck",), "changes": ("calibrate",), "models": ("shake",)}


def _shipped() -> dict[str, Path]:
    """The number before each file's name sets the order of teaching."""
    files = sorted((Path(__file__).parent / "shipped").glob("*.toml"))
    return {file.stem.partition("-")[2]: file for file in files}


def shipped_lessons() -> list[str]:
    return list(_shipped())


def _find(lesson: str | Path) -> tuple[Path, str]:
    name = str(lesson).lower()
    path = Path(lesson)
    if name in _shipped():
        return _shipped()[name], name
    if path.is_file():
        return path, path.name.removesuffix(".txt").removesuffix(".toml") or "lesson"
    if Path(f"{path}.txt").is_file():
        raise InputError("there is no such lesson.", "Notepad has added .txt to its name: give that too.", lesson)
    near = [known for known in _shipped() if name in known] or difflib.get_close_matches(name, _shipped(), 1)
    hint = f'Did you mean "{near[0]}"? ' if near else ""
    raise InputError(
        "there is no such lesson.", f"{hint}Give a lesson's file, or one of: {', '.join(_shipped())}.", lesson
    )


def load_lesson(lesson: Lesson | str | Path) -> Lesson:
    """A shipped lesson by its name, or a lesson's file."""
    if isinstance(lesson, Lesson):
        return lesson
    path, name = _find(lesson)
    text = read_text(path, _LARGEST_BYTES)
    data = parse_toml(text, path).unwrap()
    refuse_newer(data, LESSON_FORMAT, path)
    if not data.keys() & {"format", "steps", "question"}:
        raise InputError("this is not a lesson.", Message("Start from a copy: ", _COPY), path)
    loaded = validated(Lesson, data, path, text).found_at(path, name, path in _shipped().values())
    _References(loaded, text).check()
    return loaded


def copy_lesson(
    lesson: str | Path,
    path: str | Path,
    overwrite: bool = False,
    *,
    frame: Building | None = None,
    homework_seed: int | None = None,
) -> Path:
    """Write a lesson's file, comments and all. A ``frame`` or a ``homework_seed`` makes it homework."""
    source = _find(lesson)[0]
    text = read_text(source, _LARGEST_BYTES)
    if frame is not None or homework_seed is not None:
        document = parse_toml(text, source)
        for key in ("homework_seed", "building", "teacher_notes"):  # the notes are not for students' eyes
            document.pop(key, None)
        if homework_seed is not None:
            document["homework_seed"] = homework_seed
        if frame is not None:
            document["building"] = frame.model_dump(mode="json", exclude_defaults=True)
        text = document.as_string()
    with writing(path, overwrite) as scratch:
        scratch.write_text(text.replace("\r\n", "\n"), encoding="utf-8")
    return Path(path)


def remembered_folder() -> Path:
    """Where this user's own lessons are kept for `collect`."""
    return platformdirs.user_state_path("shaketable", appauthor=False) / "lessons"


def remember(lesson: Lesson) -> None:
    """Keep a copy of a lesson that has tasks, since its handouts do not say how they are marked."""
    if lesson.tasks and lesson.origin == lesson.file:
        with suppress(InputError, OSError):  # `collect` then asks for the file
            remembered_folder().mkdir(parents=True, exist_ok=True)
            copy_lesson(lesson.file, remembered_folder() / f"{lesson.marking_code}.toml", overwrite=True)


class _References:
    """Every name that a lesson uses must exist, so that a slip shows before the class and not after the shaking."""

    def __init__(self, lesson: Lesson, text: str) -> None:
        self.lesson = lesson
        self.lines = text.splitlines()
        self.steps = {step.name: step for step in lesson.steps}
        self.results: list[str] = []

    def check(self) -> None:
        lesson = self.lesson
        for kind, names in (("steps", [s.name for s in lesson.steps]), ("results", [r.name for r in lesson.results])):
            for name in names:
                if names.count(name) > 1:
                    raise self._error(f'"{name}"', f'two {kind} are named "{name}".', "Rename one.")
        for result in lesson.results:
            self._formula(result.value, "earlier result")
            self.results.append(result.name)
        for formula in filter(None, [lesson.expect]):
            self._formula(formula)
        captions = [figure.caption for figure in lesson.figures]
        for text in (lesson.explanation, *lesson.discuss, *captions, *(task.text for task in lesson.tasks)):
            for name in PLACEHOLDER.findall(text):
                self._known(name, self.results, "result", f"{{{name}}}")
        self._tasks()
        if lesson.question is not None:
            self._question(lesson.question)
        tuned_to_isolator = any(step.motion and step.motion.tuned_to == "isolator" for step in lesson.steps)
        if tuned_to_isolator and not any(step.isolator for step in lesson.steps):
            raise self._error("tuned_to", "no step has an isolator to tune to.", "Add one, or remove tuned_to.")
        for figure in lesson.figures:
            self._figure(figure)

    def _question(self, question: Question) -> None:
        for choice in question.choices:
            self._formula(choice.when)
        if question.answer:
            self._known(question.answer, self.results, "result")
            if question.answer in self.lesson.task_results:
                problem = f"the question's answer, \"{question.answer}\", would give a task's answer away."
                raise self._error(f'"{question.answer}"', problem, "Ask for another result, or remove the question.")
        if question.after:
            self._known(question.after, self.steps, "step")
            if question.after == self.lesson.steps[-1].name:
                cure = "Name an earlier step, or leave `after` out."
                raise self._error(f'"{question.after}"', "after the last step, nothing is left to predict.", cure)

    def _tasks(self) -> None:
        answers = [task.answer for task in self.lesson.tasks]
        for name in answers:
            self._known(name, self.results, "result")
            if answers.count(name) > 1:
                raise self._error(f'"{name}"', f'two tasks ask for "{name}".', "Give each a result of its own.")

    def _figure(self, figure: FigureRule) -> None:
        for name in figure.results:
            self._known(name, self.results, "result")
        for name in figure.steps:
            self._known(name, self.steps, "step")
            actions = _DRAWN_FROM.get(figure.kind, _RECORDED)
            if figure.x and figure.y:
                self._measure(name, figure.x, f'"{figure.x}"')
                self._measure(name, figure.y, f'"{figure.y}"')
            elif self.steps[name].do not in actions:
                problem = f'a "{figure.kind}" figure cannot be drawn from the step "{name}".'
                raise self._error(f'"{figure.kind}"', problem, f"Name a step that does: {', '.join(actions)}.")
        if figure.kind in _DRAWN_FROM and len(figure.steps) > 1:
            raise self._error(f'"{figure.kind}"', f'a "{figure.kind}" figure shows one step.', "Give each its own.")

    def _formula(self, formula: str, what: str = "result") -> None:
        for name in names_in(formula):
            step, _, measure = name.partition(".")
            if measure:
                self._known(step, self.steps, "step", name)
                self._measure(step, measure, name)
            else:
                self._known(name, self.results, what, formula)

    def _measure(self, step: str, measure: str, written: str) -> None:
        action = self.steps[step].do
        offered = [name for name, known in MEASURES.items() if action in known.actions]
        self._known(measure_key(measure), offered, f'"{action}" step\'s measure', written)

    def _known(self, name: str, names: Collection[str], what: str, written: str = "") -> None:
        if name not in names:
            near = "".join(f'Did you mean "{match}"? ' for match in difflib.get_close_matches(name, names, 1))
            cure = f"{near}There are: {', '.join(names) or 'none'}."
            raise self._error(written or f'"{name}"', f'no {what} is named "{name}".', cure)

    def _error(self, written: str, problem: str, cure: str) -> InputError:
        lines = (i for i, line in enumerate(self.lines, 1) if written in line and not line.lstrip().startswith("#"))
        line = next(lines, None)
        return InputError(problem, cure, self.lesson.file, f"line {line}" if line else "")

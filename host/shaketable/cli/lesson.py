"""`lesson`, `answer-key` and `collect`: lessons and homework."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    ForceOption,
    JsonOption,
    RigOption,
    ask,
    confirm,
    interactive,
    print_json,
    print_table,
    progress,
    say,
    say_each,
    say_written,
    warn,
)
from shaketable.cli.table_options import TableOptions, with_table
from shaketable.core.errors import InputError

if TYPE_CHECKING:
    from shaketable.lessons import Lesson, LessonResult, Prompt, TaskSheet

_PHRASE = typer.Option("--phrase", metavar="TEXT", help="For homework: the class phrase that the teacher chose.")


def _tell(text: str, stderr: bool) -> None:
    from shaketable.present.html.pages import paragraphs

    for paragraph in paragraphs(text):
        say(f"\n{textwrap.fill(paragraph, 100)}", stderr)


class _Terminal:
    """A lesson's side of the conversation."""

    def __init__(self, lesson: "Lesson", as_json: bool) -> None:
        self._lesson = lesson
        self._stderr = as_json

    def pause(self, index: int) -> bool:
        return confirm(f"Step {index + 1} is done. Go on?", default=True)

    def ask_readings(self, sheet: "TaskSheet") -> dict[str, str]:
        from shaketable.lessons.handout import write_plots

        _tell(f"Open {write_plots(self._lesson, sheet)} in a browser, and read your plots.", stderr=True)
        readings = {}
        for task in sheet.tasks:
            _tell(task.text, stderr=True)
            unit = f", in {task.unit}" if task.unit else ""
            readings[task.name] = _typed(f"{task.label}{unit} (Enter for none)", task.checked)
        return readings

    def on_step(self, index: int) -> None:
        step = self._lesson.steps[index]
        _tell(f"Step {index + 1} of {len(self._lesson.steps)}: {step.title}. {step.text}", self._stderr)

    def by_hand(self, instruction: str) -> bool:
        _tell(f"BY HAND: {instruction}", stderr=True)
        return confirm("Ready, and clear of the table?", default=None)

    def ask(self, prompt: "Prompt") -> str:
        from shaketable.lessons.findings import results_table

        stderr = self._stderr or interactive()
        if prompt.results:
            print_table(results_table("So far", prompt.results), stderr)
        _tell(f"Question: {prompt.text}", stderr)
        for number, choice in enumerate(prompt.choices, 1):
            say(f"  {number}. {choice}" if prompt.numbered else f"  - {choice}", stderr)
        if prompt.choices:
            hint = "its number" if prompt.numbered else "one of those"
        elif prompt.unit is None:
            hint = "in words"
        else:
            hint = f"a number, in {prompt.unit}" if prompt.unit else "a number"
        return _typed(f"Your prediction ({hint}; Enter for none)", prompt.checked) if interactive() else ""


def _typed(question: str, check: Callable[[str], object]) -> str:
    """Ask until the answer passes ``check``."""
    while True:
        typed: str = ask(question, default="", show_default=False)
        try:
            check(typed)
        except InputError as error:
            say(error.message, stderr=True)
        else:
            return typed


def _named(pairs: list[str], flag: str, example: str) -> dict[str, str]:
    """Options that are written NAME=VALUE."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f'"{pair}" has no name.', f"Write it like {example}.", place=flag)
    return dict(pair.split("=", 1) for pair in pairs)


@with_table(sensor_port=False)
def lesson(
    table: TableOptions,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A shipped lesson, or a lesson's file.")] = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="The folder for the handout. By default under runs/.")
    ] = None,
    group: Annotated[str, typer.Option("--group", metavar="TEXT", help="The group's name, for its work.")] = "",
    prediction: Annotated[
        str | None, typer.Option("--prediction", metavar="TEXT", help="The prediction, in place of being asked.")
    ] = None,
    reading: Annotated[
        list[str] | None,
        typer.Option("--reading", metavar="TASK=NUMBER", help="A value read from the plots, in place of being asked."),
    ] = None,
    logs: Annotated[
        list[str] | None,
        typer.Option("--logs", metavar="TABLE,ROOF", help="Two phones' files, or FILM,MARKS: once for each step."),
    ] = None,
    pause: Annotated[bool, typer.Option("--pause", help="Wait after each step, until you go on.")] = False,
    phrase: Annotated[str | None, _PHRASE] = None,
    number: Annotated[
        int | None, typer.Option("--number", metavar="N", help="For homework: the group's number.")
    ] = None,
    copy: Annotated[
        Path | None,
        typer.Option("--copy", metavar="FILE", help="Write the lesson's file to change, and do not run it."),
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option("--worksheet", metavar="FILE", help="Write a blank worksheet to print, and do not run it."),
    ] = None,
    rig: RigOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the lessons, or run one and write its handout."""
    from shaketable.lessons import copy_lesson, load_lesson, run_lesson, write_worksheet
    from shaketable.lessons.engine import given_logs, prepare
    from shaketable.lessons.findings import prompt_of
    from shaketable.lessons.homework import homework_of
    from shaketable.rig import load_rig
    from shaketable.workflows.connection import Connection

    port = table["port"]
    if name is None:
        if out or copy or worksheet or reading or logs or phrase or number or port or group or prediction:
            raise InputError("No lesson is named.", "Give its name first; `shaketable lesson` lists them.")
        return _list(as_json)
    if worksheet is not None:
        return say_written(write_worksheet(name, worksheet, force), as_json, "Open it in a browser to print it.")
    if copy is not None:
        copy_lesson(name, copy, force)
        return say_written(copy, as_json, f"Change it in a text editor, then run: shaketable lesson {copy}")
    chosen = load_lesson(name)
    homework = homework_of(phrase, number, rig)
    readings = _named(reading, "--reading", "storey_hz=6.5") if reading else None
    if pause and not interactive():
        raise InputError("there is no terminal to wait at.", "Leave it out.", place="--pause")
    described = load_rig(rig)
    prompt_of(chosen).checked(prediction or "")
    if port is not None:  # before the port is even opened
        prepare(chosen, described, physical=True, attended=interactive(), homework=homework)

    terminal = _Terminal(chosen, as_json)
    say(chosen.title, as_json)
    _tell(chosen.introduction, as_json)
    if interactive() and not group:
        group = ask("\nYour group's name", default="", show_default=False)
    with progress() as report, Connection(described, **table) as connection:
        result = run_lesson(
            chosen,
            connection,
            out,
            group=group,
            homework=homework,
            prediction=prediction,
            readings=readings,
            ask=terminal.ask,
            ask_readings=terminal.ask_readings if interactive() else None,
            ask_logs=given_logs(chosen, [pair.split(",") for pair in logs]) if logs else None,
            pause=terminal.pause if pause else None,
            by_hand=terminal.by_hand if interactive() else None,
            on_step=terminal.on_step,
            progress=report,
        )
    _show(result, as_json)


def _list(as_json: bool) -> None:
    from shaketable.lessons import load_lesson, shipped_lessons

    lessons = [load_lesson(name) for name in shipped_lessons()]
    if as_json:
        print_json({"lessons": [each.name for each in lessons], "titles": [each.title for each in lessons]})
        return
    for each in lessons:
        say(f"{each.name:<16}{each.summary}")
    say("\nRun one with `shaketable lesson NAME`. Add --copy FILE to get a file that you can change.")


def _show(result: "LessonResult", as_json: bool) -> None:
    if as_json:
        print_json(result.summary())
    else:
        print_table(result.table)
        say_each(*result.answer_lines, *result.task_lines)
        if blank := [f"--reading {task.prompt.name}=NUMBER" for task in result.tasks if task.typed is None]:
            say(f"Read the handout's plots, and run this again with {' '.join(blank)}")
        _tell(result.conclusion, stderr=False)
        warn(*result.warnings)
    if result.afterwards:
        _tell(f"BY HAND, to leave the rig as its file describes it: {result.afterwards}", stderr=True)
    say(f"\nThe handout is {result.handout}", as_json)


def answer_key(
    phrase: Annotated[str, _PHRASE],
    groups: Annotated[int, typer.Option("--groups", metavar="N", help="How many groups the class has.")],
    name: Annotated[str | None, typer.Argument(metavar="[LESSON]", help="Also run this lesson for each group.")] = None,
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The HTML file.")] = Path("answer-key.html"),
    rig: Annotated[
        str | None, typer.Option("--rig", metavar="RIG", help="Your own frame, if the class was given one.")
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the teacher's key to homework: each group's building, and what it should find."""
    from shaketable.lessons import write_answer_key
    from shaketable.rig import load_rig

    frame = None if rig is None else load_rig(rig).building
    with progress() as report:
        write_answer_key(phrase, groups, out, lesson=name, frame=frame, overwrite=force, progress=report)
    say_written(out, as_json, "Open it in a browser to print it.")


def collect(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder with the handouts.")],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The CSV file.")] = Path("handouts.csv"),
    phrase: Annotated[str | None, _PHRASE] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Turn a folder of handouts into one CSV file, with their readings marked."""
    from shaketable.lessons import collect_handouts

    with progress() as report:
        collected = collect_handouts(folder, out, phrase=phrase, overwrite=force, progress=report)
    if as_json:
        print_json(
            {"file": out, "handouts": collected.handouts, "skipped": collected.skipped, "remarks": collected.remarks}
        )
    else:
        warn(*("Left out " + text for text in collected.skipped), *collected.remarks)
        say(collected.description)


def register(app: typer.Typer) -> None:
    for command in (lesson, answer_key, collect):
        app.command()(command)

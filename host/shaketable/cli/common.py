"""Options and output that the commands share. Heavy imports wait, so that --help is quick."""

import inspect
import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaketable.cli.terminal import is_terminal
from shaketable.cli.waiting import LINE
from shaketable.core.messages import spell
from shaketable.core.progress import Progress
from shaketable.core.results import plain

if TYPE_CHECKING:
    from rich.console import Console

    from shaketable.present.values import ResultTable

Command = Callable[..., Any]
RigOption = Annotated[
    str | None,
    typer.Option(
        "--rig",
        metavar="RIG",
        help="A shipped rig's name or a TOML file. By default classroom-3, or the rig stored with a run.",
    ),
]
PortOption = Annotated[
    str | None,
    typer.Option("--port", metavar="PORT", help="The table's serial port, or auto. Without it, the rig is simulated."),
]
FastOption = Annotated[bool, typer.Option("--fast", help="Run the simulated rig without waiting for the clock.")]
CentredOption = Annotated[
    bool, typer.Option("--centred", help="A table without limit switches has been centred by hand.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace the file if it exists.")]
OutDirOption = Annotated[
    Path | None, typer.Option("--out", metavar="DIR", help="A new folder for the run. By default one under runs/.")
]
NameOption = Annotated[str, typer.Option("--name", metavar="TEXT", help="A name for the run, shown in its report.")]
NotesOption = Annotated[str, typer.Option("--notes", metavar="TEXT", help="Notes to store with the run.")]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
FromOption = Annotated[float | None, typer.Option("--from", metavar="S", help="Start of the window, in seconds.")]
ToOption = Annotated[float | None, typer.Option("--to", metavar="S", help="End of the window, in seconds.")]
HighpassOption = Annotated[
    float | None, typer.Option("--highpass", metavar="HZ", help="The filter's corner. By default the run's own.")
]


def with_parameters(command: Command, parameters: list[inspect.Parameter]) -> Command:
    """Have typer take these for the command's own."""
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def console(stderr: bool = False) -> "Console":
    from rich.console import Console

    # Markup is off because file names and notes are the user's own text.
    stream = sys.stderr if stderr else sys.stdout
    return Console(
        stderr=stderr, markup=False, highlight=False, emoji=False, width=None if is_terminal(stream) else 120
    )


def say(text: str = "", stderr: bool = False) -> None:
    with LINE.aside():
        print(spell(text, "terminal"), file=sys.stderr if stderr else sys.stdout, flush=True)


def warn(*warnings: str) -> None:
    for text in warnings:
        say("Warning: " + text, stderr=True)


def print_json(result: Mapping[str, Any]) -> None:
    """Arrays and paths are converted, and a number that is not finite becomes null."""
    say(json.dumps(plain(result)))


def say_written(file: Path, as_json: bool, more: str = "") -> None:
    """The whole answer of a command that writes one file."""
    if as_json:
        print_json({"file": file})
    else:
        say(f"Wrote {file}. {more}".strip())


def print_table(table: "ResultTable", stderr: bool = False) -> None:
    """Draw a table under its title: the labels to the left, and the rest to the right."""
    from rich import box
    from rich.table import Table

    drawn = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for i, heading in enumerate(table.headings):
        drawn.add_column(heading, justify="right" if i else "left", overflow="fold")
    for row in table.texts:
        drawn.add_row(*row)
    if table.title:
        say(table.title, stderr)
    with LINE.aside():
        console(stderr).print(drawn)


def say_each(*texts: str) -> None:
    """Print those that are not empty, a line each."""
    for text in filter(None, texts):
        say(text)


def interactive() -> bool:
    """Whether there is a person at a terminal to ask."""
    return is_terminal(sys.stdin) and is_terminal(sys.stderr)


@contextmanager
def _asking() -> Iterator[None]:
    try:
        with LINE.aside():
            yield
    except typer.Abort:  # Ctrl-C, which typer would end with the status of a failure
        raise KeyboardInterrupt from None


def confirm(question: str, default: bool | None = False, abort: bool = False) -> bool:
    """Ask for a yes or a no. With no ``default``, Enter alone is not an answer."""
    with _asking():
        return typer.confirm(question, default=default, abort=abort, err=True)


def ask(question: str, **options: Any) -> Any:
    """Ask for a line of text. The options are those of `typer.prompt`."""
    with _asking():
        return typer.prompt(question, **options, err=True)


@contextmanager
def progress(label: str = "Working") -> Iterator[Progress]:
    """Name a wait, and yield ``report(stage, fraction)``: a bar on a terminal, else a line for each stage reported."""
    on_terminal = is_terminal(sys.stderr)
    logged = ""

    def report(stage: str, fraction: float) -> None:
        nonlocal logged
        wait.stage, wait.fraction = spell(stage, "terminal"), fraction
        if not on_terminal and stage != logged:
            logged = stage
            say(f"{stage}...", stderr=True)

    with LINE.waiting(label) as wait:
        yield report

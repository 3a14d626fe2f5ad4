"""Gathers the commands, and turns errors into messages and exit statuses."""

import atexit
import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from shaketable.cli import (
    assignment,
    board,
    calibrate,
    classroom,
    compare,
    contest,
    film,
    forces,
    gui,
    hybrid,
    importing,
    labels,
    lesson,
    listen,
    model,
    motion,
    pendulum,
    run,
    tune,
)
from shaketable.cli.common import print_json, progress, say
from shaketable.cli.terminal import dropped_closed_output, expanded, prepare_streams
from shaketable.core.defects import Defect, alert_without_console, as_ours
from shaketable.core.errors import RigError
from shaketable.core.log import logging_to_disk
from shaketable.core.messages import spell
from shaketable.core.processes import ONE_THREAD
from shaketable.core.units import DISCLAIMER

INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
COMMAND_GROUPS = {
    "Everyday": ("gui", "run", "calibrate", "compare", "report", "lesson"),
    "More experiments": ("repeat", "pluck", "changes", "listen", "hybrid", "motor", "film"),
    "Teaching": ("class", "contest", "assignment", "collect", "answer-key"),
    "Stored runs": ("runs", "label", "import", "export"),
    "Motions and the model, with no table": (
        "motion",
        "predict",
        "modes",
        "spectrum",
        "wind",
        "pendulum",
        "state-space",
        "verify",
    ),
    "Setting up a table": ("ports", "flash", "doctor", "tune", "sim", "support"),
}
_SERVING = ("gui", "class", "sim")  # these go on until they are ended, so their silence is no wait


class _GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:  # where their types live depends on typer's version
        width = max(map(len, self.commands))
        for heading, names in COMMAND_GROUPS.items():
            rows = [(name.ljust(width), (self.commands[name].help or "").split("\n\n")[0]) for name in names]
            with formatter.section(heading):
                formatter.write_dl(rows)


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_GroupedCommands,
        help="Shake a model building, measure it, and compare it with a model. With no command, opens the window.",
        epilog=DISCLAIMER,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback(invoke_without_command=True)
    def root(
        context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
    ) -> None:
        if version:
            from shaketable import __version__

            say(f"shaketable {__version__}")
            raise typer.Exit
        if context.invoked_subcommand not in _SERVING:
            context.with_resource(progress())

    on_the_table = gui, run, hybrid, listen, importing, labels, compare, calibrate, tune, lesson, contest, classroom
    for module in (*on_the_table, assignment, film, motion, model, forces, pendulum, board):
        module.register(app)
    return app


def _default_command() -> list[str]:
    from shaketable.ui.app.display import has_display

    if has_display():
        return ["gui"]
    say("There is no display for the window, so this is the default run in the terminal.", stderr=True)
    return ["run"]


def _run_command(arguments: list[str]) -> None:
    group = typer.main.get_command(build_app())
    if command := getattr(group, "commands", {}).get(arguments[0]):
        options = [each for each in command.params if each.param_type_name == "option" and not each.is_flag]
        arguments = expanded(arguments, {flag for option in options for flag in option.opts})
    group(args=arguments, prog_name="shaketable")


def _report(raised: Exception, as_json: bool) -> int:
    """Tell the user of an error, and give its exit status."""
    error = as_ours(raised)
    if isinstance(error, Defect) and os.environ.get("SHAKETABLE_DEBUG"):
        raise raised
    say("Error: " + error.message, stderr=True)
    alert_without_console(spell(error.message, "terminal"))
    if as_json and isinstance(error, RigError):
        print_json({"outcome": "fault", "error": error.message, "warnings": []})
    return error.exit_status


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Most objects are those of the libraries, which last. Searching them for garbage took a sixth of a command."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # spares the last search, of memory that the system takes back anyway
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def main(argv: Sequence[str] | None = None) -> int:
    """Do one command, and return its exit status."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    for name, value in ONE_THREAD.items():
        os.environ.setdefault(name, value)
    prepare_streams()
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a script's background job; it must still stop a table
        signal.signal(signal.SIGINT, signal.default_int_handler)
    with logging_to_disk(), _collecting_seldom():
        try:
            _run_command(arguments or _default_command())
        except SystemExit as done:
            return done.code if isinstance(done.code, int) else 0
        except KeyboardInterrupt:
            return INTERRUPTED
        except Exception as raised:
            if dropped_closed_output(raised):
                return 1
            return _report(raised, "--json" in arguments)
    return 0

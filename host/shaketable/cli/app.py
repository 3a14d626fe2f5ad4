"""Gathers the commands, and turns errors into messages and exit statuses."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from shaketable.cli import (
    board,
    calibrate,
    compare,
    forces,
    gui,
    importing,
    lesson,
    listen,
    model,
    motion,
    pendulum,
    report,
    run,
    tune,
    verify,
)
from shaketable.cli.common import print_json, say
from shaketable.core.errors import InputError, RigError, ShakeTableError
from shaketable.core.units import DISCLAIMER

INTERRUPTED = 130


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="Shake a model building, measure it, and compare it with a model. With no command, opens the window.",
        epilog=DISCLAIMER,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback(invoke_without_command=True)
    def root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
        if version:
            from shaketable import __version__

            say(f"shaketable {__version__}")
            raise typer.Exit

    on_the_table = gui, run, listen, importing, compare, report, calibrate, tune, lesson
    for group in (*on_the_table, motion, model, forces, pendulum, verify, board):  # in the order of --help
        group.register(app)
    for command in app.registered_commands:
        command.short_help = (command.callback.__doc__ or "").split("\n\n")[0]  # else it is cut off at one line
    return app


def _default_command() -> list[str]:
    from shaketable.ui.app.display import has_display

    if has_display():
        return ["gui"]
    say("There is no display for the window, so this is the default run in the terminal.", stderr=True)
    return ["run"]


def _as_ours(error: Exception) -> ShakeTableError:
    if isinstance(error, ShakeTableError):
        return error
    if isinstance(error, getattr(sys.modules.get("shearframe"), "ModelError", ())):
        return InputError(str(error))
    if isinstance(error, OSError) and error.filename:
        return InputError(f"{error.strerror}.", "Check the name, and that you may use it.", error.filename)
    if os.environ.get("SHAKETABLE_DEBUG"):
        raise error
    return ShakeTableError(
        f"shaketable has a defect ({type(error).__name__}: {error}).",
        "Please report it, with the details that appear when SHAKETABLE_DEBUG=1 is set.",
    )


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # Windows pipes cannot carry every symbol
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as in a script's background job; it must still stop a table
        signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        build_app()(args=arguments or _default_command(), prog_name="shaketable")
    except SystemExit as done:
        return done.code if isinstance(done.code, int) else 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as raised:
        error = _as_ours(raised)
        say("Error: " + error.message, stderr=True)
        if "--json" in arguments and isinstance(error, RigError):
            print_json({"outcome": "fault", "error": error.message, "warnings": []})
        return error.exit_status
    return 0

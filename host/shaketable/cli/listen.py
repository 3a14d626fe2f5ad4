"""`listen`: recording without driving."""

from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    FastOption,
    JsonOption,
    NameOption,
    NotesOption,
    OutDirOption,
    PortOption,
    RigOption,
    progress,
)
from shaketable.cli.results import finish_run

if TYPE_CHECKING:
    from shaketable.runs import Run


def listen(
    seconds: Annotated[float, typer.Option("--seconds", metavar="S", help="How long to record.")] = 30.0,
    trigger: Annotated[
        float | None,
        typer.Option("--trigger", metavar="G", help="Wait until a sensor passes this level; keep the second before."),
    ] = None,
    rig: RigOption = None,
    out: OutDirOption = None,
    port: PortOption = None,
    fast: FastOption = False,
    name: NameOption = "",
    notes: NotesOption = "",
    as_json: JsonOption = False,
) -> None:
    """Record a table that something else moves, and compare it with the model."""
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.listen import check_listening, listen_on

    check_listening(seconds, trigger)

    def record() -> "Run":
        with progress("Connecting") as report, Connection(rig, port, fast=fast) as connection:
            return listen_on(connection, seconds, out, trigger_g=trigger, title=name, notes=notes, progress=report)

    finish_run(record, as_json)


def register(app: typer.Typer) -> None:
    app.command()(listen)

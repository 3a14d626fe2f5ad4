"""`listen`: recording without driving."""

from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    JsonOption,
    NameOption,
    NotesOption,
    OutDirOption,
    RigOption,
    progress,
)
from shaketable.cli.results import finish_run
from shaketable.cli.table_options import PhoneOption, TableOptions, phones_given, with_table

if TYPE_CHECKING:
    from shaketable.runs import Run


@with_table(sensor_port=False, centred=False)
def listen(
    table: TableOptions,
    seconds: Annotated[float, typer.Option("--seconds", metavar="S", help="How long to record.")] = 30.0,
    trigger: Annotated[
        float | None,
        typer.Option("--trigger", metavar="G", help="Wait until a sensor passes this level; keep the second before."),
    ] = None,
    rig: RigOption = None,
    phone: PhoneOption = None,
    out: OutDirOption = None,
    name: NameOption = "",
    notes: NotesOption = "",
    as_json: JsonOption = False,
) -> None:
    """Record a table that something else moves, and compare it with the model."""
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.listen import check_listening, listen_on

    check_listening(seconds, trigger)
    phones = phones_given(phone)

    def record() -> "Run":
        with progress("Connecting") as report, Connection(rig, **table, phones=phones) as connection:
            return listen_on(connection, seconds, out, trigger_g=trigger, title=name, notes=notes, progress=report)

    finish_run(record, as_json)


def register(app: typer.Typer) -> None:
    app.command()(listen)

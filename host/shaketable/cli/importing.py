"""`import`: a run from a film, or from other sensors' logs."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import JsonOption, NameOption, NotesOption, OutDirOption, progress, say
from shaketable.cli.results import finish_run
from shaketable.core.messages import joined


def import_logs(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...", help="A film; or one log with a column for each level, or one for each, table first."
        ),
    ],
    rig: Annotated[
        str | None,
        typer.Option(
            "--rig", metavar="RIG", help="The building, as a rig's name or file. By default there is no model."
        ),
    ] = None,
    out: OutDirOption = None,
    levels: Annotated[
        str | None, typer.Option("--levels", metavar="LIST", help="Where each sensor was, as in table,floor1,roof.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(
            "--columns",
            metavar="LIST",
            help='What each column is: time_s,skip,roof,table or "table=Acc 1F,roof=Acc RF".',
        ),
    ] = None,
    axis: Annotated[
        str | None,
        typer.Option("--axis", metavar="AXIS", help="The shaking axis, or one for each sensor, as in x,x,-y."),
    ] = None,
    unit: Annotated[
        str | None,
        typer.Option(
            "--unit", metavar="UNIT", help="g, m/s2, cm/s2 or mm/s2; or m, cm or mm: for a log that does not say."
        ),
    ] = None,
    dt_s: Annotated[
        float | None, typer.Option("--dt", metavar="S", help="Time step of a log that does not give it.")
    ] = None,
    same_clock: Annotated[
        bool, typer.Option("--same-clock", help="Trust the time stamps; do not line the files up by the shaking.")
    ] = False,
    marks: Annotated[
        Path | None, typer.Option("--marks", metavar="FILE", help="For a film: where the tower is in its first frame.")
    ] = None,
    keep_film: Annotated[
        bool, typer.Option("--keep-film", help="Copy the film into the run. It may show pupils.")
    ] = False,
    name: NameOption = "",
    notes: NotesOption = "",
    as_json: JsonOption = False,
) -> None:
    """Make a run from a film, or from the logs of phones, Tracker or any logger that writes CSV."""
    from shaketable.workflows import importing

    with progress("Reading the logs") as report:
        imported = importing.import_logs(
            files,
            rig,
            out=out,
            levels=None if levels is None else levels.split(","),
            columns=columns,
            axis=axis,
            unit=unit,
            dt_s=dt_s,
            same_clock=same_clock,
            marks=marks,
            keep_film=keep_film,
            title=name,
            notes=notes,
            progress=report,
        )
    say(joined("\n  ", ["Assumed:", *imported.assumptions]), stderr=as_json)
    finish_run(lambda: imported.run, as_json, {"assumptions": imported.assumptions})


def register(app: typer.Typer) -> None:
    app.command("import")(import_logs)

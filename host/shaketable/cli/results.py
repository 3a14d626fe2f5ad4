"""How the commands that make or open a run show it, and the exit status that follows."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import typer

from shaketable.cli.common import print_json, print_table, say, say_each, warn
from shaketable.core.errors import InputError

if TYPE_CHECKING:
    from shaketable.analysis.comparison import Comparison
    from shaketable.analysis.witnesses import Witnesses
    from shaketable.present.values import Sheet
    from shaketable.runs import Run

EXIT_STATUS = {"fault": 3, "interrupted": 130, "stopped": 130}


def show_sheet(sheet: "Sheet") -> None:
    say_each(sheet.title)
    for table in sheet.tables:
        print_table(table)
    say_each(*sheet.notes)
    warn(*sheet.warnings)


def show_comparison(comparison: "Comparison", as_json: bool, extra: Mapping[str, Any] | None = None) -> None:
    from shaketable.present.run import comparison_data, comparison_sheet

    if as_json:
        print_json(comparison_data(comparison) | dict(extra or {}))
    else:
        say()
        show_sheet(comparison_sheet(comparison))


def show_witnesses(both: "Witnesses", as_json: bool) -> None:
    """Print two runs of one shake, unless their JSON has been, and leave their picture with the first."""
    from shaketable.present.figures.drawing import save_chart
    from shaketable.present.witnesses import WITNESSES_FILE, alignment_line, witnesses_chart, witnesses_table

    if not as_json:
        print_table(witnesses_table(both))
        say(alignment_line(both))
        warn(*both.warnings)
    try:
        picture = save_chart(witnesses_chart(both), both.first.run.folder / WITNESSES_FILE, overwrite=True)
        say(f"Picture: {picture}", stderr=as_json)
    except InputError as error:
        warn("There is no picture. " + error.message)


def finish_run(make: Callable[[], "Run"], as_json: bool, extra: Mapping[str, Any] | None = None) -> None:
    """Make a run, leave its picture in its folder, show it, and exit as its outcome requires."""
    from shaketable.analysis.comparison import compare
    from shaketable.runs import open_run
    from shaketable.workflows.connection import Interrupted

    try:
        run = make()
    except Interrupted as interrupt:
        run = open_run(interrupt.folder)
    if run.outcome == "fault":
        say("Error: " + run.manifest.reason, stderr=True)
    elif run.outcome != "completed":
        say("Interrupted. The table has stopped, and the data so far is kept.", stderr=True)
    comparison = compare(run)
    show_comparison(comparison, as_json, extra)

    from shaketable.present.figures.run_folder import save_run_pictures

    try:
        pictures = " and ".join(path.name for path in save_run_pictures(comparison))
        say(f"Saved in {run.folder}, with {pictures}." if pictures else f"Saved in {run.folder}.", stderr=as_json)
    except InputError as error:
        warn(f"The samples are in {run.folder}, but the picture is not. " + error.message)
    if run.outcome in EXIT_STATUS:
        raise typer.Exit(EXIT_STATUS[run.outcome])

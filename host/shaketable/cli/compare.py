"""`compare` and `export`: working with a stored run."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import (
    ForceOption,
    FromOption,
    HighpassOption,
    JsonOption,
    RigOption,
    RunArgument,
    ToOption,
    print_json,
    say,
)
from shaketable.cli.results import show_comparison


def compare(
    run: RunArgument,
    rig: RigOption = None,
    from_s: FromOption = None,
    to_s: ToOption = None,
    highpass: HighpassOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model against a stored run."""
    from shaketable.analysis import comparison

    show_comparison(comparison.compare(run, rig, from_s=from_s, to_s=to_s, highpass_hz=highpass), as_json)


def export(
    run: RunArgument,
    file: Annotated[Path, typer.Argument(metavar="FILE", help=".csv, .mat, .npz, .png, or .html for the report.")],
    rig: RigOption = None,
    highpass: HighpassOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write a run's traces, its picture or its report."""
    from shaketable.present.export import export as write

    write(run, file, rig, highpass_hz=highpass, overwrite=force)
    if as_json:
        print_json({"file": file})
    else:
        say(f"Wrote {file}.")


def register(app: typer.Typer) -> None:
    app.command()(compare)
    app.command()(export)

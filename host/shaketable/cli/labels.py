"""`runs` and `label`: finding a stored run, and telling it from the others."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import JsonOption, RunArgument, print_json, say


def runs(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="List only the runs that have all of these.")
    ] = None,
    folder: Annotated[Path | None, typer.Option("--in", metavar="DIR", help="Where to look. By default runs/.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the stored runs, newest first, or search their names, groups and notes."""
    from shaketable.core.places import runs_folder
    from shaketable.runs.catalogue import catalogue

    folder = folder or runs_folder()
    entries = [entry for entry in catalogue(folder) if entry.matches(" ".join(words or ()))]
    if as_json:
        print_json({"runs": [entry.summary() for entry in entries]})
        return
    for entry in entries:
        say(f"{entry.created:%Y-%m-%d %H:%M}  {entry.caption} ({entry.facts})\n                  {entry.folder}")
    if not entries:
        say(f"No {'such ' if words else ''}run is in {folder}.")


def label(
    run: RunArgument,
    name: Annotated[str | None, typer.Option("--name", metavar="TEXT", help="The run's new name.")] = None,
    group: Annotated[str | None, typer.Option("--group", metavar="TEXT", help="Whose run it is.")] = None,
    notes: Annotated[str | None, typer.Option("--notes", metavar="TEXT", help="Replaces its notes.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Change a stored run's name, group or notes, and show them."""
    from shaketable.runs.labels import relabel

    manifest = relabel(run, title=name, group=group, notes=notes)
    labels = {"name": manifest.title, "group": manifest.group, "notes": manifest.notes}
    if as_json:
        print_json(labels)
        return
    for key, text in labels.items():
        say(f"{key.capitalize()}: {text}")


def register(app: typer.Typer) -> None:
    app.command()(runs)
    app.command()(label)

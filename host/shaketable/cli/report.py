"""`report`: runs as a web page."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import ForceOption, HighpassOption, JsonOption, RigOption, print_json, say


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="One run's folder, or up to six.")],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The HTML file.")] = Path("report.html"),
    title: Annotated[str, typer.Option("--title", metavar="TEXT", help="The page's heading.")] = "",
    author: Annotated[str, typer.Option("--author", metavar="TEXT", help="Who made it, under the heading.")] = "",
    rig: RigOption = None,
    highpass: HighpassOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the report of a run, or of several side by side, as one HTML file."""
    from shaketable.present.html import run_report

    run_report.write_report(runs, out, rig, highpass_hz=highpass, title=title, author=author, overwrite=force)
    if as_json:
        print_json({"file": out})
    else:
        say(f"Wrote {out}.")


def register(app: typer.Typer) -> None:
    app.command()(report)

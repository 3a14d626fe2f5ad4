"""`film`: a film of the simulated rig, and the sheet of markers. `import` measures a film."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import ForceOption, JsonOption, print_json, progress, say
from shaketable.core.errors import InputError


def film(
    run: Annotated[Path | None, typer.Argument(metavar="[RUN]", help="A simulated shake's folder.")] = None,
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="The .mp4; its marks go beside it.")] = None,
    markers: Annotated[
        Path | None, typer.Option("--markers", metavar="FILE", help="Write a sheet of markers to print, as .html.")
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Film a simulated shake, or print markers for filming your own tower."""
    written: dict[str, Path]
    if markers is not None and run is None:
        from shaketable.present.markers import HOW_TO_FILM, write_marker_sheet

        written = {"file": write_marker_sheet(markers, force)}
        said = "\n".join([f"Wrote {markers}. Open it in a browser to print it.", *HOW_TO_FILM])
    elif markers is None and run is not None and file is not None:
        from shaketable.workflows.filming import film_run

        with progress("Filming the simulated rig") as report:
            written = {"file": file, "marks": film_run(run, file, overwrite=force, progress=report)}
        said = f"Wrote {file}. Measure it with: shaketable import {file} --marks {written['marks']}"
    else:
        cure = "To measure a film, use `shaketable import FILM --marks FILE`."
        raise InputError("Give either a simulated run and a film's name, or --markers.", cure)
    if as_json:
        print_json(written)
    else:
        say(said)


def register(app: typer.Typer) -> None:
    app.command()(film)

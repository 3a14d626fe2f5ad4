"""What the commands that use only the model share: --out, their errors, and the table of peaks."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaketable.cli.common import print_json, say, warn
from shaketable.cli.results import show_sheet
from shaketable.core.errors import InputError
from shaketable.core.units import DISCLAIMER

if TYPE_CHECKING:
    from shaketable.present.charts import Chart
    from shaketable.present.values import Sheet
    from shaketable.workflows.predict import Prediction

OutFileOption = Annotated[
    Path | None,
    typer.Option("--out", metavar="FILE", help="Write the picture (.png, .pdf, .svg) or the numbers (.csv)."),
]


def number_list(text: str, flag: str, example: str) -> list[float]:
    try:
        values = [float(item) for item in text.replace(",", " ").split()]
    except ValueError:
        values = []
    if not values:
        raise InputError(f'{flag} is "{text}".', f"Give numbers with commas between them, such as {example}.")
    return values


def write_out(
    out: Path | None, force: bool, columns: Mapping[str, Any], draw: Callable[[], "Chart"], default: str = ""
) -> Path | None:
    """Write --out, or without it a new picture named ``default`` if there is one."""
    from shaketable.present.model_files import save_result, unused_picture

    if out is not None:
        save_result(out, columns, draw, force)
    elif default:
        out = unused_picture(default)
        try:
            save_result(out, columns, draw)
        except InputError as error:  # nobody asked for this file, so the numbers are still shown
            warn(error.message)
            return None
    return out


def finish(written: Path | None, *warnings: str) -> None:
    warn(*warnings)
    if written:
        say(f"Saved {written}.")
    say(DISCLAIMER)


def show_results(results: "Sheet", written: Path | None) -> None:
    show_sheet(results)
    finish(written)


def show_prediction(prediction: "Prediction", out: Path | None, force: bool, as_json: bool) -> None:
    from shaketable.present.model import prediction_results
    from shaketable.present.model_files import prediction_columns

    def draw() -> "Chart":
        from shaketable.present.figures.mechanics import prediction_chart

        return prediction_chart(prediction)

    write_out(out, force, prediction_columns(prediction), draw)
    if as_json:
        print_json(prediction.summary())
    else:
        show_results(prediction_results(prediction), out)

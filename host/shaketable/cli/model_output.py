"""What the commands that use only the model share: --out, their errors, and the table of peaks."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaketable.cli.common import print_json, print_table, say, warn
from shaketable.core.errors import InputError
from shaketable.core.units import DISCLAIMER, G_M_S2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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


@contextmanager
def naming_flags(flags: Mapping[str, str]) -> Iterator[None]:
    """The model's refusals name its arguments, but the user typed flags."""
    from shearframe import ModelError

    try:
        yield
    except ModelError as error:
        raise InputError(re.sub(r"\w+", lambda word: flags.get(word[0], word[0]), str(error))) from None


def write_out(
    out: Path | None, force: bool, columns: Mapping[str, Any], draw: Callable[[], "Figure"], default: str = ""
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
            warn(str(error))
            return None
    return out


def finish(written: Path | None, *warnings: str) -> None:
    warn(*warnings)
    if written:
        say(f"Saved {written}.")
    say(DISCLAIMER)


def show_prediction(prediction: "Prediction", out: Path | None, force: bool, as_json: bool) -> None:
    from shaketable.present.model_files import prediction_columns

    def draw() -> "Figure":
        from shaketable.present.figures.mechanics import prediction_figure

        return prediction_figure(prediction)

    write_out(out, force, prediction_columns(prediction), draw)
    peaks = prediction.summary()
    if as_json:
        print_json(peaks)
        return
    edges = [f"{100 * band:g}" for band in prediction.rig.building.drift_bands]
    bands = [f"below {edges[0]}", *(f"{edges[i]} to {edges[i + 1]}" for i in range(3)), f"above {edges[3]}"]
    newtons, unit = (1000, "kN") if max(peaks["peak_shear_n"]) >= 10_000 else (1, "N")
    rows = [
        (
            str(i + 1),
            f"{1000 * peaks['peak_displacement_m'][i]:.2f}",
            f"{1000 * peaks['peak_drift_m'][i]:.2f}",
            f"{100 * peaks['peak_drift_ratio'][i]:.2f}",
            bands[peaks["drift_band"][i]],
            f"{peaks['peak_shear_n'][i] / newtons:.2f}",
            f"{peaks['peak_acceleration_m_s2'][i] / G_M_S2:.3f}",
        )
        for i in range(prediction.frame.floors)
    ]
    title = (
        f"{prediction.name} on {prediction.rig.name}: the model's peaks, at steps of {1000 * prediction.step_s:.3g} ms"
    )
    headers = ("Storey", "displacement, mm", "drift, mm", "drift, %", "band, %", f"shear, {unit}", "floor, g")
    print_table(headers, rows, title)
    if prediction.force_n is None:
        say(f"The ground peaks at {prediction.peak_table_m_s2 / G_M_S2:.3g} g.")
    for key, label in (("peak_bearing_travel_m", "Bearing travel"), ("peak_damper_stroke_m", "Damper stroke")):
        if key in peaks:
            say(f"{label}: {1000 * peaks[key]:.2f} mm.")
    finish(out, *prediction.warnings)

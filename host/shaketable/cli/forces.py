"""motor and wind: forces on the floors, with the table still."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import FastOption, ForceOption, JsonOption, RigOption, progress
from shaketable.cli.model_output import OutFileOption, show_prediction
from shaketable.core.errors import InputError

if TYPE_CHECKING:
    from shaketable.runs import Run

DurationOption = Annotated[float, typer.Option("--duration", metavar="S", help="Length in seconds.")]


def motor(
    rig: Annotated[str, typer.Option("--rig", metavar="RIG", help="A rig with a [building.motor].")] = "motor-3",
    speed: Annotated[
        float | None,
        typer.Option("--speed", metavar="HZ", help="Turns a second. By default the first mode, or with --to, rest."),
    ] = None,
    to: Annotated[float | None, typer.Option("--to", metavar="HZ", help="Run up evenly to this speed.")] = None,
    duration: DurationOption = 20.0,
    model_only: Annotated[bool, typer.Option("--model-only", help="Predict, with no simulated run.")] = False,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="PATH", help="A new folder for the run; with --model-only, a picture or .csv."),
    ] = None,
    force: ForceOption = False,
    fast: FastOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run an unbalanced motor on a floor of the simulated rig, steadily or as a run-up."""
    from shaketable.cli.results import finish_run
    from shaketable.present.model_files import RESULT_ENDINGS
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.motor import motor_on, plan_motor

    planned = plan_motor(rig, speed, to, duration)
    if model_only:
        show_prediction(planned.predict(), out, force, as_json)
        return
    if force or (out and out.suffix.lower() in RESULT_ENDINGS):
        raise InputError(
            "a run goes into a new folder, not a file.", "Add --model-only for a picture or .csv, or name a new folder."
        )

    def make() -> "Run":
        with Connection(planned.rig, fast=fast) as connection, progress() as report:
            return motor_on(connection, planned, out, report)

    finish_run(make, as_json)


def wind(
    rig: RigOption = None,
    peak: Annotated[
        float | None,
        typer.Option("--peak", metavar="N", help="Largest force on the roof. By default 0.5 % of the roof's weight."),
    ] = None,
    frequency: Annotated[
        float | None, typer.Option("--frequency", metavar="HZ", help="Of the gusts. By default the first mode's.")
    ] = None,
    bandwidth: Annotated[
        float, typer.Option("--bandwidth", metavar="RATIO", help="Width of their band, over its centre.")
    ] = 0.2,
    duration: DurationOption = 60.0,
    seed: Annotated[int, typer.Option("--seed", metavar="N", help="Picks the gusts.")] = 1,
    out: OutFileOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the model alone under gusts of wind."""
    from shaketable.workflows.predict import predict_wind

    result = predict_wind(rig, peak_n=peak, frequency_hz=frequency, bandwidth=bandwidth, duration_s=duration, seed=seed)
    show_prediction(result, out, force, as_json)


def register(app: typer.Typer) -> None:
    app.command()(motor)
    app.command()(wind)

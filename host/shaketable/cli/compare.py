"""`compare`, `export` and `report`: working with stored runs."""

from pathlib import Path
from typing import Annotated, Any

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
    print_table,
    say,
    say_written,
    warn,
)
from shaketable.cli.results import show_comparison, show_witnesses
from shaketable.core.errors import InputError

PredictedOption = Annotated[
    str,
    typer.Option("--predicted", metavar="MM/G;...", help="Your own roof drift and acceleration for each run."),
]


def compare(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="A run's folder. Several give one table.")],
    rig: RigOption = None,
    from_s: FromOption = None,
    to_s: ToOption = None,
    highpass: HighpassOption = None,
    mass: Annotated[
        float | None, typer.Option(metavar="KG", help="The tower's mass: score a one-storey model made from this run.")
    ] = None,
    height: Annotated[float | None, typer.Option(metavar="M", help="The tower's height, for that model.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="RIG.toml", help="Write that model as a rig file.")] = None,
    witness: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="Another run of the same shake, such as a film, to set beside it."),
    ] = None,
    predicted: PredictedOption = "",
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Measure a stored run, and score a model against it."""
    from shaketable.present.structure import one_storey_line
    from shaketable.workflows.scoring import compare_or_model, witnesses

    window = {"from_s": from_s, "to_s": to_s, "highpass_hz": highpass}
    if len(runs) > 1 or predicted:
        if (mass, height, save, witness) != (None,) * 4:
            raise InputError("--mass, --height, --save and --witness are for one run, with no --predicted.")
        _show_blind(runs, rig, window, predicted, as_json)
        return
    comparison, model = compare_or_model(
        runs[0], rig, window, mass_kg=mass, height_m=height, save=save, overwrite=force
    )
    both = None if witness is None else witnesses(comparison, witness)
    extra: dict[str, object] = {} if model is None else {"one_storey": model.as_data()["building"], "file": save}
    show_comparison(comparison, as_json, extra if both is None else extra | {"witness": both.summary()})
    if model is not None and not as_json:
        say(one_storey_line(model))
        if save is not None:
            say(f"Saved {save}.")
    if both is not None:
        show_witnesses(both, as_json)


def _show_blind(runs: list[Path], rig: str | None, window: dict[str, Any], predicted: str, as_json: bool) -> None:
    from shaketable.analysis import comparison
    from shaketable.present.blind import blind_scores, typed_predictions

    typed = typed_predictions(predicted)
    scores = blind_scores([comparison.compare(run, rig, **window) for run in runs], typed)
    if as_json:
        print_json(scores.summary())
        return
    print_table(scores.table)
    warn(*scores.notes)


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
    say_written(file, as_json)


def report(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="One run's folder, or up to six.")],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="The HTML file.")] = Path("report.html"),
    title: Annotated[str, typer.Option("--title", metavar="TEXT", help="The page's heading.")] = "",
    author: Annotated[str, typer.Option("--author", metavar="TEXT", help="Who made it, under the heading.")] = "",
    predicted: PredictedOption = "",
    rig: RigOption = None,
    highpass: HighpassOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the report of a run, or of several side by side, as one HTML file."""
    from shaketable.present.blind import typed_predictions
    from shaketable.present.html import run_report

    run_report.write_report(
        runs,
        out,
        rig,
        highpass_hz=highpass,
        title=title,
        author=author,
        predicted=typed_predictions(predicted),
        overwrite=force,
    )
    say_written(out, as_json)


def register(app: typer.Typer) -> None:
    app.command()(compare)
    app.command()(export)
    app.command()(report)

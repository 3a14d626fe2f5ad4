"""`calibrate`, `pluck` and `changes`: measuring the building."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import typer

from shaketable.cli.calibrate_results import keep_pictures, show_calibration, show_changes, show_pluck
from shaketable.cli.common import (
    ForceOption,
    FromOption,
    JsonOption,
    OutDirOption,
    RigOption,
    ToOption,
    ask,
    interactive,
    print_json,
    progress,
    say,
    warn,
)
from shaketable.cli.table_options import PhoneOption, TableOptions, phones_given, with_table
from shaketable.core.errors import InputError

Result = TypeVar("Result")
MassesOption = Annotated[
    str | None,
    typer.Option("--masses", metavar="LIST", help="Each floor's mass in kg, lowest first: 0.35,0.3 or 350g,300g."),
]


@with_table()
def calibrate(
    table: TableOptions,
    runs: Annotated[
        list[Path] | None, typer.Argument(metavar="[RUN]...", help="Stored runs. With none, the table shakes first.")
    ] = None,
    rig: RigOption = None,
    masses: MassesOption = None,
    mass_uncertainty: Annotated[
        str | None,
        typer.Option(
            "--mass-uncertainty", metavar="MASS", help="How far each mass may be off: 2g. By default about 5g."
        ),
    ] = None,
    from_s: FromOption = None,
    to_s: ToOption = None,
    model: Annotated[
        Literal["auto", "shear"],
        typer.Option("--model", help="auto: the simplest model that the data supports. shear: the plain linear frame."),
    ] = "auto",
    save: Annotated[
        Path | None, typer.Option("--save", metavar="RIG.toml", help="Write a rig file with the fitted values.")
    ] = None,
    force: ForceOption = False,
    out: OutDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure each storey's stiffness and each mode's damping, from the known masses."""
    from shaketable.rig.store import DEFAULT_RIG
    from shaketable.runs.calibration import Calibration
    from shaketable.runs.calibration_files import save_calibrated_rig
    from shaketable.workflows.calibrate import calibrate as fit

    _check_save(save, force, ".toml")
    rig = rig or (None if runs else DEFAULT_RIG)

    def work(masses_kg: list[str] | None) -> Calibration:
        with progress("Starting") as report:
            return fit(
                *runs or (),
                rig=rig,
                masses_kg=masses_kg,
                mass_uncertainty_kg=mass_uncertainty,
                from_s=from_s,
                to_s=to_s,
                model=model,
                **table,
                out=out,
                progress=report,
            )

    calibration = _with_masses(work, masses)
    if not as_json:
        show_calibration(calibration)
    saved = None if calibration.failures else save
    if saved is not None:
        save_calibrated_rig(calibration, saved, like=rig, force=force)
    pictures = keep_pictures(calibration, quiet=as_json)
    if as_json:
        print_json(calibration.summary() | {"pictures": pictures, "saved": saved})
    elif saved is not None:
        say(f"Saved {saved}. Try it on a new motion: shaketable run --rig {saved}")
    elif not calibration.failures:
        say("Add --save RIG.toml to keep these values in a rig file.")
    if saved != save:
        warn(f"{save} was not written, because the fit failed.")
    if calibration.failures:
        raise typer.Exit(1)


@with_table()
def pluck(
    table: TableOptions,
    run: Annotated[
        Path | None, typer.Argument(metavar="[RUN]", help="A stored run. With none, a pluck is recorded first.")
    ] = None,
    rig: RigOption = None,
    phone: PhoneOption = None,
    floor: Annotated[
        int | None, typer.Option("--floor", metavar="N", help="The sensor to use. By default the highest.")
    ] = None,
    from_s: FromOption = None,
    to_s: ToOption = None,
    seconds: Annotated[
        float | None, typer.Option("--seconds", metavar="S", help="How long to record. By default 15.")
    ] = None,
    save: Annotated[Path | None, typer.Option("--save", metavar="PEAKS.csv", help="Write the table of peaks.")] = None,
    force: ForceOption = False,
    out: OutDirOption = None,
    as_json: JsonOption = False,
) -> None:
    """Pull the roof aside and let go: frequency and damping from the free decay."""
    from shaketable.workflows.pluck import pluck as measure
    from shaketable.workflows.pluck import write_peaks

    _check_save(save, force, ".csv")
    with progress("Starting") as report:
        result = measure(
            run,
            rig=rig,
            floor=floor,
            from_s=from_s,
            to_s=to_s,
            seconds=seconds,
            phones=phones_given(phone),
            **table,
            out=out,
            progress=report,
        )
    if not as_json:
        show_pluck(result)
    if save is not None:
        write_peaks(result, save, force=force)
    pictures = keep_pictures(result, quiet=as_json)
    if as_json:
        print_json(result.summary() | {"pictures": pictures, "saved": save})
    elif save is not None:
        say(f"Saved {save}.")


def changes(
    before: Annotated[Path, typer.Argument(metavar="BEFORE", help="A run's folder, or its calibration.json.")],
    after: Annotated[Path, typer.Argument(metavar="AFTER", help="The same, from after the change.")],
    masses: MassesOption = None,
    save: Annotated[Path | None, typer.Option("--save", metavar="FILE.png", help="Write a picture.")] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Compare two calibrations: which storey lost stiffness, and by how much."""
    from shaketable.workflows.changes import Changes, what_changed

    _check_save(save, force, ".png", ".svg", ".pdf")

    def work(masses_kg: list[str] | None) -> Changes:
        with progress("Comparing") as report:
            return what_changed(before, after, masses_kg=masses_kg, progress=report)

    result = _with_masses(work, masses)
    if save is not None:
        from shaketable.present.figures.calibration import changes_chart
        from shaketable.present.figures.drawing import save_chart

        save_chart(changes_chart(result), save, force)
    if as_json:
        print_json(result.summary())
    else:
        show_changes(result)


def _with_masses(work: Callable[[list[str] | None], Result], masses: str | None) -> Result:
    """Do the work with the option's masses. If it needs some and there is a person to ask, ask."""
    from shaketable.workflows.masses import MassesNeeded

    try:
        return work(None if masses is None else masses.split(","))
    except MassesNeeded as needed:
        if not interactive():
            raise
        say(needed.problem + " Weigh each floor with its sensor.", stderr=True)
        floors = needed.floors
    return work([_ask_for_mass(floor) for floor in range(1, floors + 1)])


def _ask_for_mass(floor: int) -> str:
    from shaketable.workflows.masses import mass_kg

    while True:
        answer: str = ask(f"Mass of floor {floor}, such as 350 g or 0.35 kg")
        try:
            mass_kg(answer)
        except InputError as error:
            say(f"{error.problem} {error.cure}", stderr=True)
        else:
            return answer


def _check_save(path: Path | None, force: bool, *endings: str) -> None:
    from shaketable.present.model_files import check_ending

    if path is not None:
        check_ending(path, endings, force)


def register(app: typer.Typer) -> None:
    for command in (calibrate, pluck, changes):
        app.command()(command)

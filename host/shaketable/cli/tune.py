"""`tune`: making a soft table play true."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    ForceOption,
    JsonOption,
    RigOption,
    print_json,
    progress,
    say,
    warn,
)
from shaketable.cli.motion_options import MotionOptions, with_motion
from shaketable.cli.results import EXIT_STATUS, show_sheet
from shaketable.cli.table_options import TableOptions, with_table
from shaketable.core.errors import InputError

if TYPE_CHECKING:
    from shaketable.workflows.tune import TuneResult

_OUT_HELP = "The .npz to write, a MOTION for `run`. By default it goes into the best shake's folder."


@with_motion(shakes=True)
@with_table(sensor_port=False)
def tune(
    table: TableOptions,
    motion: MotionOptions,
    rig: RigOption = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help=_OUT_HELP)] = None,
    shakes: Annotated[int, typer.Option("--shakes", metavar="N", help="The most shakes, the probe included.")] = 5,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Correct the drive by repeated shakes until the table follows the motion."""
    from shaketable.present.motion import plan_text
    from shaketable.rig import load_rig
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.tune import check_ready, check_tuned_name, tune_on

    if out:
        check_tuned_name(out, force)
    described = load_rig(rig)
    plan = motion.plan(described)
    say(plan_text(plan), stderr=as_json)
    check_ready(plan, described, shakes)
    seed = plan.motion.recipe.get("seed", motion.seed or 0)
    with (
        progress("Connecting") as report,
        Connection(described, **table, seed=seed) as connection,
    ):
        result = tune_on(connection, plan, shakes=shakes, progress=report)

    saved = None
    if result.motion:
        try:
            saved = result.save(out, force)
        except InputError as error:
            warn(error.message)
            saved = result.save()
    if result.outcome != "completed":
        prefix = "Error: " if result.outcome == "fault" else ""
        say(prefix + result.reason, stderr=True)
    if as_json:
        print_json(result.summary() | {"out": saved})
    else:
        _show(result, saved)
    if result.outcome in EXIT_STATUS:
        raise typer.Exit(EXIT_STATUS[result.outcome])


def _show(result: "TuneResult", saved: Path | None) -> None:
    from shaketable.present.tuning import tuning_sheet

    say()
    # The reason for any other ending has been given as an error.
    show_sheet(tuning_sheet(result if result.outcome == "completed" else replace(result, reason="")))
    if saved:
        say(f"Saved as {saved}. Give that to `shaketable run` as the motion, with the same rig and load.")


def register(app: typer.Typer) -> None:
    app.command()(tune)

"""`hybrid`: a shake with a virtual part in the loop."""

from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    JsonOption,
    NameOption,
    NotesOption,
    OutDirOption,
    progress,
    say,
)
from shaketable.cli.motion_options import MotionOptions, with_motion
from shaketable.cli.results import finish_run
from shaketable.cli.run import FaultOption
from shaketable.cli.table_options import TableOptions, with_table

if TYPE_CHECKING:
    from shaketable.runs import Run

_RIG_HELP = "A rig with a virtual part: soil-3 (the default), podium-3, or a file."


@with_motion(shakes=True)
@with_table()
def hybrid(
    table: TableOptions,
    motion: MotionOptions,
    rig: Annotated[str | None, typer.Option("--rig", metavar="RIG", help=_RIG_HELP)] = None,
    out: OutDirOption = None,
    name: NameOption = "",
    notes: NotesOption = "",
    fault: FaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Shake the building on virtual soil or storeys, which it pushes back on."""
    from shaketable.present.motion import plan_data, plan_text
    from shaketable.substructuring.plan import plan_hybrid
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.hybrid import DEFAULT_HYBRID_RIG, hybrid_on
    from shaketable.workflows.shake import rig_with_faults

    described = rig_with_faults(rig or DEFAULT_HYBRID_RIG, table["port"], fault or ())
    plan = plan_hybrid(motion.make(), described, fit=motion.fit, time_scale=motion.time_scale)
    say(plan_text(plan.on_table), stderr=as_json)
    plan.check.require()

    def shake() -> "Run":
        seed = plan.ground.motion.recipe.get("seed", motion.seed or 0)
        with (
            progress("Connecting") as report,
            Connection(described, **table, seed=seed) as connection,
        ):
            return hybrid_on(connection, plan, out, title=name, notes=notes, progress=report)

    finish_run(shake, as_json, {"motion": plan_data(plan.on_table)})


def register(app: typer.Typer) -> None:
    app.command()(hybrid)

"""`run`, `repeat` and `sim`: shaking a table."""

from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    JsonOption,
    NameOption,
    NotesOption,
    OutDirOption,
    RigOption,
    RunArgument,
    progress,
    say,
)
from shaketable.cli.motion_options import MotionOptions, with_motion
from shaketable.cli.results import finish_run
from shaketable.cli.table_options import PhoneOption, TableOptions, phones_given, with_table

if TYPE_CHECKING:
    from shaketable.runs import Run

FaultOption = Annotated[
    list[str] | None,
    typer.Option(
        "--fault",
        metavar="KIND@S",
        help="Inject a fault into the simulated rig, seconds into the run: cut-link@5, dead-sensor:floor2@3.",
    ),
]


@with_motion(shakes=True)
@with_table()
def run(
    table: TableOptions,
    motion: MotionOptions,
    rig: RigOption = None,
    phone: PhoneOption = None,
    out: OutDirOption = None,
    name: NameOption = "",
    notes: NotesOption = "",
    fault: FaultOption = None,
    as_json: JsonOption = False,
) -> None:
    """Shake the building, record it, and compare it with the model."""
    from shaketable.present.motion import plan_data, plan_text
    from shaketable.rig.store import model_only_notes
    from shaketable.workflows.shake import rig_with_faults

    phones = phones_given(phone)
    described = rig_with_faults(rig, table["port"], fault or ())
    plan = motion.plan(described).with_notes([] if table["port"] else model_only_notes(rig))
    say(plan_text(plan), stderr=as_json)
    plan.check.require()

    def shake() -> "Run":
        from shaketable.workflows.connection import Connection

        seed = plan.motion.recipe.get("seed", motion.seed or 0)
        with (
            progress("Connecting") as report,
            Connection(described, **table, phones=phones, seed=seed) as connection,
        ):
            return connection.shake(plan, out, title=name, notes=notes, progress=report)

    finish_run(shake, as_json, {"motion": plan_data(plan)})


@with_table()
def repeat(
    table: TableOptions,
    run: RunArgument,
    rig: RigOption = None,
    phone: PhoneOption = None,
    out: OutDirOption = None,
    name: NameOption = "",
    notes: NotesOption = "",
    as_json: JsonOption = False,
) -> None:
    """Play a stored run's motion again, step for step."""
    from shaketable.present.motion import plan_text
    from shaketable.rig import load_rig
    from shaketable.runs import open_run
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.shake import repeat_on, stored_plan

    phones = phones_given(phone)
    stored = open_run(run)
    described = stored.rig if rig is None else load_rig(rig)
    plan = stored_plan(stored, described)
    say(plan_text(plan), stderr=as_json)
    plan.check.require()

    def shake() -> "Run":
        with (
            progress("Connecting") as report,
            Connection(described, **table, phones=phones) as connection,
        ):
            return repeat_on(connection, stored, out, report, title=name, notes=notes)

    finish_run(shake, as_json)


def sim(
    rig: RigOption = None,
    fault: FaultOption = None,
    hand: Annotated[bool, typer.Option("--hand", help="Push the table now and then, for `listen`.")] = False,
) -> None:
    """Serve the simulated rig on a pseudo-terminal, whose name is the first line printed."""
    from shaketable.rig import load_rig
    from shaketable.sim.faults import with_faults
    from shaketable.sim.pty_server import serve

    def announce(port: str, sketch: str | None) -> None:
        say(f"{sketch}\n{port}" if sketch else port)
        use = f"`listen --port {sketch}` or `run --port {port} --sensor-port {sketch}`" if sketch else f"--port {port}"
        say(f"Simulated rig. Use it with {use}, and end it with Ctrl-C.", stderr=True)

    serve(with_faults(load_rig(rig), fault or ()), announce, hand)


def register(app: typer.Typer) -> None:
    for command in (run, repeat, sim):
        app.command()(command)

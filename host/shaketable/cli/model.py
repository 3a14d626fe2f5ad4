"""predict, modes, spectrum, state-space and verify: the model, with no table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import ForceOption, JsonOption, RigOption, print_json, print_table, say
from shaketable.cli.model_output import (
    OutFileOption,
    finish,
    number_list,
    show_prediction,
    show_results,
    write_out,
)
from shaketable.cli.motion_options import CODE_HELP, MotionOptions, with_motion

if TYPE_CHECKING:
    from shaketable.present.charts import Chart

StepOption = Annotated[
    float | None, typer.Option("--step", metavar="S", help="Newmark's time step. By default 0.002 s or less.")
]
PeriodsOption = Annotated[
    str | None,
    typer.Option("--periods", metavar="S,S,...", help="By default 100 from 0.1 to 3 s, times the time scale."),
]


@with_motion(fit=True)
def predict(
    motion: MotionOptions,
    rig: RigOption = None,
    step: StepOption = None,
    out: OutFileOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the model alone, on the motion exactly as given, or with --fit as the table would play it."""
    from shaketable.workflows import predict as use_case

    predicted = use_case.predict(motion.make(), rig, step_s=step, fit=motion.fit, time_scale=motion.time_scale)
    show_prediction(predicted, out, force, as_json)


def modes(
    rig: RigOption = None, out: OutFileOption = None, force: ForceOption = False, as_json: JsonOption = False
) -> None:
    """Print the building's natural frequencies, mode shapes and participation."""
    from shaketable.model import required_model
    from shaketable.present.model import modes_data, modes_results
    from shaketable.present.model_files import modes_columns
    from shaketable.rig import load_rig

    described = load_rig(rig)
    found = required_model(described.building).modes

    def draw() -> "Chart":
        from shaketable.present.figures.mechanics import modes_chart

        return modes_chart(found, described.name)

    write_out(out, force, modes_columns(found), draw)
    if as_json:
        print_json(modes_data(described))
    else:
        show_results(modes_results(described), out)


@with_motion(time_scale=True)
def spectrum(
    motion: MotionOptions,
    rig: RigOption = None,
    periods: PeriodsOption = None,
    damping: Annotated[float, typer.Option("--damping", metavar="RATIO", help="0.05 is 5 %.")] = 0.05,
    ductility: Annotated[
        float | None, typer.Option("--ductility", metavar="MU", help="Add the strength that yields this far.")
    ] = None,
    code: Annotated[
        str | None, typer.Option("--code", metavar="CODE", help=f"Add a design spectrum: {CODE_HELP}")
    ] = None,
    out: OutFileOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print and draw a motion's response spectrum, with the building's modes marked."""
    from shaketable.present.model import spectrum_results
    from shaketable.present.model_files import spectrum_columns
    from shaketable.rig import load_rig
    from shaketable.workflows.spectrum import motion_spectrum

    asked = None if periods is None else number_list(periods, "--periods", "0.1,0.2,0.5")
    made = motion.make()
    described = load_rig(rig)
    result = motion_spectrum(made, described, asked, damping, motion.time_scale, ductility=ductility, code=code)

    def draw() -> "Chart":
        from shaketable.present.figures.mechanics import spectrum_chart

        return spectrum_chart(result)

    written = write_out(
        out, force, spectrum_columns(result.curve) | result.design_curves, draw, "" if as_json else "spectrum"
    )
    if as_json:
        print_json(result.summary())
    else:
        show_results(spectrum_results(result, every_period=asked is not None), written)


def state_space(
    rig: RigOption = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write a .npz, .mat or .json.")] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Export the building as matrices A, B, C, D for scipy.signal, python-control or MATLAB."""
    from shaketable.present.model_files import save_state_space, state_space_data
    from shaketable.rig import load_rig

    described = load_rig(rig)
    if out:
        save_state_space(described, out, force)
    data = state_space_data(described)
    if as_json:
        print_json(data)
        return
    say(f"{described.name} as dx/dt = A x + B w, y = C x + D w, in SI units")
    for symbol, key in (("x", "states"), ("w", "inputs"), ("y", "outputs")):
        say(f"{symbol}: {', '.join(data[key])}")
    if out is None:
        for name in "ABCD":
            say(f"\n{name} =")
            for row in data[name]:
                say(" ".join(f"{value:z11.5g}" for value in row))
    finish(out)


def verify(as_json: JsonOption = False) -> None:
    """Check the solver against closed forms and independent methods, and print each error beside its limit."""
    from shaketable.present.values import ResultTable
    from shearframe.verify import run_checks

    checks = list(run_checks())
    failed = sum(not check.passed for check in checks)
    if as_json:
        print_json({"passed": not failed, "checks": [vars(check) | {"passed": check.passed} for check in checks]})
    else:
        rows = [(c.name, f"{c.error:.1e}", f"{c.limit:.0e}", "ok" if c.passed else "FAILED") for c in checks]
        print_table(ResultTable(("Check", "Error", "Limit", ""), rows))
        say(f"{failed} of {len(checks)} checks failed." if failed else f"All {len(checks)} checks passed.")
    if failed:
        raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    for command in (predict, modes, spectrum, state_space):
        app.command()(command)
    app.command()(verify)

"""predict, modes, spectrum and state-space: the model, with no table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import ForceOption, JsonOption, RigOption, print_json, print_table, say
from shaketable.cli.model_output import OutFileOption, finish, naming_flags, number_list, show_prediction, write_out
from shaketable.cli.motion_options import MotionOptions, with_motion
from shaketable.core.units import G_M_S2

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SHAPES_PRINTED = 8
_MOST_PERIODS_PRINTED = 12

StepOption = Annotated[
    float | None, typer.Option("--step", metavar="S", help="Newmark's time step. By default 0.002 s or less.")
]
PeriodsOption = Annotated[
    str | None,
    typer.Option("--periods", metavar="S,S,...", help="By default 100 from 0.1 to 3 s, times the time scale."),
]


@with_motion(time_scale=True)
def predict(
    motion: MotionOptions,
    rig: RigOption = None,
    step: StepOption = None,
    out: OutFileOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run the model alone, on the motion exactly as given."""
    from shaketable.workflows import predict as use_case

    show_prediction(use_case.predict(motion.make().scaled(motion.time_scale), rig, step_s=step), out, force, as_json)


def modes(
    rig: RigOption = None, out: OutFileOption = None, force: ForceOption = False, as_json: JsonOption = False
) -> None:
    """Print the building's natural frequencies, mode shapes and participation."""
    import shearframe
    from shaketable.present.model_files import modes_columns
    from shaketable.rig import load_rig

    described = load_rig(rig)
    frame = described.building.frame()
    found = shearframe.modes(frame)

    def draw() -> "Figure":
        from shaketable.present.figures.mechanics import modes_figure

        return modes_figure(described)

    write_out(out, force, modes_columns(found), draw)
    if as_json:
        parts = {name: vars(part) for name in ("isolator", "damper") if (part := getattr(frame, name))}
        storeys = {"mass_kg": frame.mass_kg, "stiffness_n_per_m": frame.stiffness_n_per_m}
        print_json({"source": "model", "rig": described.name, **vars(found), **storeys, **parts})
        return
    total_kg = frame.level_mass_kg.sum()
    rows = [
        (
            str(i + 1),
            f"{hz:.3f}",
            f"{1 / hz:.4f}",
            f"{100 * found.damping_ratios[i]:.2f}",
            f"{found.participation[i]:z.3f}",
            _amount(found.effective_mass_kg[i]),
            f"{100 * found.effective_mass_kg[i] / total_kg:.1f}",
        )
        for i, hz in enumerate(found.frequencies_hz)
    ]
    headers = ("Mode", "frequency, Hz", "period, s", "damping, %", "participation", "effective mass, kg", "share, %")
    print_table(headers, rows, f"Undamped modes of {described.name}")
    shapes = found.shapes[:_MOST_SHAPES_PRINTED]
    levels = zip(found.levels, frame.level_mass_kg, frame.level_stiffness_n_per_m, shapes.T, strict=True)
    print_table(
        ("Level", "mass, kg", "spring below, N/m", *(f"mode {i + 1}" for i in range(len(shapes)))),
        [(name, _amount(mass), _amount(k), *(f"{x:z.3f}" for x in row)) for name, mass, k, row in levels][::-1],
        "Shapes, scaled to 1 at the roof" + ("; --json has them all" if len(shapes) < len(found.shapes) else ""),
    )
    for name, part in (("bearing", frame.isolator), ("damper", frame.damper)):
        if part:
            say(f"The {name}'s dashpot is {_amount(part.damping_n_s_per_m)} N s/m.")
    finish(out)


@with_motion(time_scale=True)
def spectrum(
    motion: MotionOptions,
    rig: RigOption = None,
    periods: PeriodsOption = None,
    damping: Annotated[float, typer.Option("--damping", metavar="RATIO", help="0.05 is 5 %.")] = 0.05,
    out: OutFileOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print and draw a motion's response spectrum, with the building's modes marked."""
    from shaketable.present.model_files import spectrum_columns
    from shaketable.rig import load_rig
    from shaketable.workflows.spectrum import motion_spectrum

    asked = None if periods is None else number_list(periods, "--periods", "0.1,0.2,0.5")
    made, described = motion.make(), load_rig(rig)
    with naming_flags({"periods_s": "--periods", "damping_ratio": "--damping"}):
        result = motion_spectrum(made, described, asked, damping, motion.time_scale)
    curve, at_modes = result.curve, result.at_modes

    def draw() -> "Figure":
        from shaketable.present.figures.mechanics import spectrum_figure

        return spectrum_figure(result)

    written = write_out(out, force, spectrum_columns(curve), draw, "" if as_json else "spectrum")
    if as_json:
        print_json(result.summary())
        return
    count, highest = curve.periods_s.size, int(curve.psa_g.argmax())
    shown = sorted({*range(0, count, 1 if asked else count // (_MOST_PERIODS_PRINTED - 1)), highest})
    lines = [("highest" if i == highest else "", curve, i) for i in shown]
    lines += [(f"mode {i + 1}", at_modes, i) for i in range(min(at_modes.periods_s.size, _MOST_SHAPES_PRINTED))]
    print_table(
        ("", "period, s", "pseudo-acceleration, g", "displacement, mm"),
        [(note, f"{s.periods_s[i]:.4g}", f"{s.psa_g[i]:.4f}", f"{1000 * s.sd_m[i]:.2f}") for note, s, i in lines],
        f"Response spectrum of {result.motion.name} (peak {result.motion.pga_m_s2 / G_M_S2:.3g} g) at "
        f"{100 * damping:g} % damping, with the modes of {result.rig.name}",
    )
    finish(written, *result.motion.notes)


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
    for name in "" if out else "ABCD":
        say(f"\n{name} =")
        for row in data[name]:
            say(" ".join(f"{value:z11.5g}" for value in row))
    finish(out)


def _amount(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def register(app: typer.Typer) -> None:
    for command in (predict, modes, spectrum, state_space):
        app.command()(command)

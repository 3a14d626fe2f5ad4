"""pendulum: the inverted pendulum's signature and picture."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from shaketable.cli.common import ForceOption, JsonOption, print_json, say
from shaketable.cli.model_output import OutFileOption, finish, number_list, write_out

if TYPE_CHECKING:
    from shaketable.present.charts import Chart

_CASES = "An example: undamped, underdamped (the default), critical, overdamped, neutral or unstable."
_FORCINGS = "none, constant, polynomial, exponential, sine, cosine, square, sawtooth, step, pulse or impulse."


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def pendulum(
    case: Annotated[str | None, _option("NAME", _CASES)] = None,
    mass: Annotated[float | None, _option("KG", "By default 1.")] = None,
    length: Annotated[float | None, _option("M", "By default 1.")] = None,
    spring: Annotated[float | None, _option("K", "In N m/rad. At m g L or less it cannot stand.")] = None,
    dashpot: Annotated[float | None, _option("C", "In N m s/rad.")] = None,
    damping: Annotated[float | None, _option("RATIO", "Instead of --dashpot; 1 is critical.")] = None,
    angle: Annotated[float, _option("RAD", "At the start.")] = 0.1,
    rate: Annotated[float, _option("RAD/S", "At the start.")] = 0.0,
    forcing: Annotated[str, _option("KIND", _FORCINGS)] = "none",
    amplitude: Annotated[float | None, _option("N", "Of the force. By default 0.5.")] = None,
    frequency: Annotated[float | None, _option("HZ", "Of a periodic force. By default the natural one.")] = None,
    start: Annotated[float | None, _option("S", "Of a step, pulse or impulse. By default 1.")] = None,
    width: Annotated[float | None, _option("S", "Of a pulse. By default 0.5.")] = None,
    growth: Annotated[float | None, _option("1/S", "The rate of an exponential. By default -1.")] = None,
    coefficients: Annotated[str | None, _option("A,B,...", "Of a polynomial, the constant first.")] = None,
    impulse: Annotated[float | None, _option("NS", "In N s. By default 0.5.")] = None,
    duration: Annotated[float, _option("S", "Length in seconds.")] = 10.0,
    out: OutFileOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print an inverted pendulum's signature, and draw its swing and phase portrait."""
    from shaketable.present.model_files import swing_columns
    from shaketable.present.pendulum import signature_lines
    from shaketable.workflows.pendulum import choose_forcing, choose_pendulum, sampled_swing, signature

    body = {"mass_kg": mass, "length_m": length, "stiffness_n_m_per_rad": spring, "damping_n_m_s_per_rad": dashpot}
    push = {
        "amplitude_n": amplitude,
        "frequency_hz": frequency,
        "start_s": start,
        "width_s": width,
        "rate_per_s": growth,
        "coefficients": None if coefficients is None else number_list(coefficients, "--coefficients", "0,0.1"),
        "impulse_n_s": impulse,
    }
    chosen = choose_pendulum(case, body, damping)
    result = sampled_swing(chosen, choose_forcing(forcing, push, chosen), angle, rate, duration)

    def draw() -> "Chart":
        from shaketable.present.figures.pendulum import pendulum_chart

        return pendulum_chart(result)

    written = write_out(out, force, swing_columns(result), draw, "" if as_json else "pendulum")
    if as_json:
        print_json(signature(result))
        return
    for label, value in signature_lines(result):
        say(f"{label:<23}{value}")
    finish(written, *result.warnings)


def register(app: typer.Typer) -> None:
    app.command()(pendulum)

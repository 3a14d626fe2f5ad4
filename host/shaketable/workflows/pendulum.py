"""Setting up the inverted pendulum from a few given values, and describing its swing."""

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

import shearframe
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.offload import heavy
from shaketable.model.errors import naming
from shearframe import PENDULUM_CASES, Forcing, Pendulum, Swing
from shearframe.arguments import number
from shearframe.pendulum.forcing import KINDS

_CASE = option("case", "--case", "Case")
_FORCING = option("kind", "--forcing", "Force")
_DAMPING = option("damping_ratio", "--damping", "Damping ratio")
_DASHPOT = option("damping_n_m_s_per_rad", "--dashpot", "Dashpot")
_OPTIONS = (
    option("mass_kg", "--mass", "Mass"),
    option("length_m", "--length", "Length"),
    option("stiffness_n_m_per_rad", "--spring", "Spring"),
    _DASHPOT,
    option("angle_rad", "--angle", "Start angle"),
    option("rate_rad_s", "--rate", "Start rate"),
    option("duration_s", "--duration", "Duration"),
    option("amplitude_n", "--amplitude", "Force"),
    option("frequency_hz", "--frequency", "Frequency"),
    option("start_s", "--start", "Starts at"),
    option("width_s", "--width", "Lasts"),
    option("rate_per_s", "--growth", "Growth"),
    option("coefficients", "--coefficients", "Coefficients"),
    option("impulse_n_s", "--impulse", "Impulse"),
)


@naming(*_OPTIONS)
def choose_pendulum(case: str | None, given: Mapping[str, float | None], damping_ratio: float | None) -> Pendulum:
    """A case's example with some values changed. A ``case`` that they would contradict is refused."""
    examples = {str(name): example for name, example in PENDULUM_CASES.items()}
    if case is not None and case not in examples:
        raise InputError(f'there is no case "{case}".', f"Choose from {', '.join(examples)}.")
    values = {name: value for name, value in given.items() if value is not None}
    pendulum = replace(examples[case or "underdamped"], **values)
    if damping_ratio is not None:
        omega = pendulum.natural_frequency_rad_s
        if "damping_n_m_s_per_rad" in values:
            raise InputError(Message(_DASHPOT, " and ", _DAMPING, " set the same thing."), "Keep one of them.")
        if not omega:
            problem = f"this pendulum is {pendulum.case}, so it has no damping ratio."
            raise InputError(problem, Message("Give ", _DASHPOT, "."))
        if not 0 <= damping_ratio < math.inf:
            raise InputError(Message(_DAMPING, f" is {damping_ratio:g}."), "Give a ratio of 0 or more; 1 is critical.")
        pendulum = replace(pendulum, damping_n_m_s_per_rad=2 * damping_ratio * omega * pendulum.inertia_kg_m2)
    if case not in (None, pendulum.case):
        problem = f"with these values the pendulum is {pendulum.case}, not {case}."
        raise InputError(problem, Message("Leave out ", _CASE, "."))
    return pendulum


@naming(*_OPTIONS)
def choose_forcing(kind: str, given: Mapping[str, Any], pendulum: Pendulum) -> Forcing:
    """A periodic force is by default at the pendulum's own frequency. A value that the kind ignores is refused."""
    values = {name: value for name, value in given.items() if value is not None}
    if kind not in KINDS:
        raise InputError(f'there is no forcing "{kind}".', f"Choose from {', '.join(KINDS)}.")
    for name in values.keys() - KINDS[kind]:
        users = ", ".join(other for other, fields in KINDS.items() if name in fields)
        ignored = next(each for each in _OPTIONS if each.python == name)
        problem = Message(ignored, f' has no effect on the forcing "{kind}".')
        raise InputError(problem, Message("It goes with ", _FORCING, f" {users}."))
    if omega := pendulum.natural_frequency_rad_s:
        values.setdefault("frequency_hz", omega / (2 * math.pi))
    return Forcing(kind, **values)


@naming(*_OPTIONS)
@heavy
def sampled_swing(
    pendulum: Pendulum, forcing: Forcing, angle_rad: float, rate_rad_s: float, duration_s: float
) -> Swing:
    """A swing with enough samples to draw its fastest cycle smoothly."""
    duration = number("duration_s", duration_s, "positive")
    driven_hz = forcing.frequency_hz if "frequency_hz" in KINDS[forcing.kind] else 0.0
    cycles = duration * max(driven_hz, (pendulum.natural_frequency_rad_s or 0) / (2 * math.pi))
    dt_s = duration / (1000 * max(1, math.ceil(min(cycles, 1000) / 20)))
    return shearframe.swing(
        pendulum, forcing, angle_rad=angle_rad, rate_rad_s=rate_rad_s, duration_s=duration, dt_s=dt_s
    )


def signature(swing: Swing) -> dict[str, Any]:
    """The swing as the command prints it in JSON. A value that is undefined in this case is None."""
    pendulum = swing.pendulum
    forcing = swing.forcing
    return {
        "source": "model",
        **asdict(pendulum),
        "forcing": {name: getattr(forcing, name) for name in ("kind", *KINDS[forcing.kind])},
        "case": pendulum.case,
        "roots_per_s": [[root.real, root.imag] for root in pendulum.roots],
        "natural_frequency_rad_s": pendulum.natural_frequency_rad_s,
        "damping_ratio": pendulum.damping_ratio,
        "practical_resonance_rad_s": pendulum.practical_resonance_rad_s,
        "resonant": swing.resonant,
        "steady_amplitude_rad": swing.steady_amplitude_rad,
        "phase_lag_rad": swing.phase_lag_rad,
        "peak_angle_rad": float(np.abs(swing.angle_rad).max()),
        "peak_exact_angle_rad": float(np.abs(swing.exact_angle_rad).max()),
        "warnings": list(swing.warnings),
    }

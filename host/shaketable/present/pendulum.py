"""The inverted pendulum's signature, in words."""

import math

from shaketable.workflows.pendulum import signature
from shearframe import Pendulum, Swing

_PORTRAITS = {
    "undamped": "a centre",
    "underdamped": "a stable spiral",
    "critical": "a stable degenerate node",
    "overdamped": "a stable node",
    "neutral": "no single point of rest",
    "unstable": "a saddle",
}


def signature_lines(swing: Swing) -> list[tuple[str, str]]:
    """The equation, its roots and the swing's size, as labels and values."""
    pendulum = swing.pendulum
    values = signature(swing)
    ratio = pendulum.damping_ratio
    settings = [
        f"{name} {value:.5g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in values["forcing"].items()
        if name != "kind"
    ]
    spring = f"{pendulum.stiffness_n_m_per_rad:.6g} N m/rad, against m g L = {pendulum.toppling_n_m_per_rad:.6g}"
    lines = [
        ("Equation", _equation(pendulum)),
        ("Spring", spring),
        ("Case", pendulum.case),
        ("Roots", f"{_roots(pendulum)} per s"),
        ("Natural frequency", _frequency(pendulum.natural_frequency_rad_s, "undefined")),
        ("Damping ratio", "undefined" if ratio is None else f"{ratio:.5g}"),
        ("Practical resonance", _frequency(pendulum.practical_resonance_rad_s, "none")),
        ("Force", ", ".join([swing.forcing.kind, *settings])),
    ]
    if swing.steady_amplitude_rad is not None and (lag := swing.phase_lag_rad) is not None:
        lines.append(("Steady amplitude", f"{swing.steady_amplitude_rad:.5g} rad"))
        lines.append(("Phase lag", f"{lag:.5g} rad ({math.degrees(lag):.4g} degrees)"))
    if swing.forcing.constant_n is not None:
        lines.append(("Linear phase portrait", _PORTRAITS[pendulum.case]))
    peaks = f"{values['peak_angle_rad']:.4g} rad linear, {values['peak_exact_angle_rad']:.4g} rad exact"
    return [*lines, ("Peak angle", peaks)]


def _equation(pendulum: Pendulum) -> str:
    net = pendulum.net_stiffness_n_m_per_rad
    sign = "-" if net < 0 else "+"
    return (
        f"{pendulum.inertia_kg_m2:.5g} a'' + {pendulum.damping_n_m_s_per_rad:.5g} a' "
        f"{sign} {abs(net):.5g} a = {pendulum.length_m:.5g} F(t), for the angle a in rad"
    )


def _roots(pendulum: Pendulum) -> str:
    first, second = pendulum.roots
    if first.imag:
        return f"{first.real:z.5g} +/- {first.imag:.5g}i"
    return f"{first.real:z.5g} and {second.real:z.5g}"


def _frequency(omega_rad_s: float | None, otherwise: str) -> str:
    if omega_rad_s is None:
        return otherwise
    return f"{omega_rad_s:.5g} rad/s ({omega_rad_s / (2 * math.pi):.5g} Hz)"

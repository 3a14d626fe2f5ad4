"""The pendulum's time series and phase portrait."""

from dataclasses import replace

import numpy as np

from shaketable.core.arrays import Array, peak
from shaketable.present.charts import Axis, Band, Chart, Layer, Line, Marks, Panel, Points
from shaketable.present.figures.mechanics import model_chart
from shaketable.present.figures.parts import stacked, time_axis
from shearframe import Swing
from shearframe.pendulum.swing import SMALL_ANGLE_RAD

_RUNAWAY = 3  # times the exact swing, past which the linear one leaves the picture, or nothing else could be seen
_ARROWS = 11  # of the flow, along each side of the portrait


def pendulum_chart(swing: Swing) -> Chart:
    """The angle, its two parts and the force; and beside them, if the force is constant, the phase portrait."""
    forcing = swing.forcing
    force: list[Layer] = [Line(swing.time_s, swing.force_n, colour="ink", width=1)]
    if forcing.kind == "impulse":
        force.append(Marks("x", [forcing.start_s], f"impulse of {forcing.impulse_n_s:g} N s", dash="solid", width=1.5))
    angle = _angle_panel(swing)
    parts = Panel(angle.x, Axis("Linear parts", "rad"), _linear_parts(swing))
    panels = stacked([angle, parts, Panel(angle.x, Axis("Force", "N"), force)], legends=True)
    if forcing.constant_n is not None:
        portrait = replace(_portrait_panel(swing), title="Phase portrait", note="over the exact form's flow")
        panels.append(replace(portrait, column=1, rows=len(panels)))
    pushed = "no force" if forcing.kind == "none" else f"{forcing.kind} force"
    return model_chart(panels, f"Inverted pendulum: {swing.pendulum.case}, {pushed}", 11, (2.4, 1.6, 0.8), (3, 2))


def angle_chart(swing: Swing, with_parts: bool) -> Chart:
    """The angle alone, with its two linear parts on the same axes if those are wanted."""
    panel = _angle_panel(swing)
    parts = _linear_parts(swing) if with_parts else []
    return Chart([replace(panel, layers=[*panel.layers, *parts])], source="model")


def portrait_chart(swing: Swing) -> Chart:
    """The phase portrait alone."""
    return Chart([replace(_portrait_panel(swing), legend=False)], source="model")


def _until_runaway(swing: Swing, linear: Array) -> Array:
    near = np.abs(swing.angle_rad) <= _RUNAWAY * peak(swing.exact_angle_rad)
    return np.where(np.logical_and.accumulate(near), linear, np.nan)


def _angle_panel(swing: Swing) -> Panel:
    """The exact and the linear angle against time."""
    layers: list[Layer] = [
        Line(swing.time_s, swing.exact_angle_rad, "exact, with sin θ", width=1.5),
        Line(swing.time_s, _until_runaway(swing, swing.angle_rad), "linear", "predicted", dash="dashed", width=1.5),
    ]
    if peak(swing.exact_angle_rad) > SMALL_ANGLE_RAD:
        layers.insert(0, Band("y", -SMALL_ANGLE_RAD, SMALL_ANGLE_RAD, "small angles", opacity=0.15))
    return Panel(time_axis(swing.time_s[-1]), Axis("Angle θ", "rad"), layers)


def _linear_parts(swing: Swing) -> list[Line]:
    """The two parts that add up to the linear angle."""
    homogeneous = _until_runaway(swing, swing.homogeneous_rad)
    particular = _until_runaway(swing, swing.particular_rad)
    return [
        Line(swing.time_s, homogeneous, "homogeneous", "third", width=1.5),
        Line(swing.time_s, particular, "particular", "fourth", dash="dash-dot", width=1.5),
    ]


def _portrait_panel(swing: Swing) -> Panel:
    """Rate against angle, over the flow if the force is constant."""
    angle = swing.exact_angle_rad
    rate = swing.exact_rate_rad_s
    angles = _ends(angle)
    rates = _ends(rate)
    layers: list[Layer] = [
        Line(angle, rate, "exact", width=1.5),
        Line(_until_runaway(swing, swing.angle_rad), swing.rate_rad_s, "linear", "predicted", dash="dashed", width=1.5),
        Points(angle[:1], rate[:1], "start", "ink", marker="ring"),
    ]
    if swing.forcing.constant_n is not None:
        layers.insert(0, _flow(swing, swing.forcing.constant_n, angles, rates))
    across = Axis("Angle θ", "rad", low=angles[0], high=angles[1])
    return Panel(across, Axis("Rate dθ/dt", "rad/s", low=rates[0], high=rates[1]), layers, grid="none")


def _ends(values: Array) -> tuple[float, float]:
    margin = max(0.25 * np.ptp(values), 0.1 * peak(values), 1e-9) if np.any(values) else 0.1
    return values.min() - margin, values.max() + margin


def _flow(swing: Swing, force_n: float, angles: tuple[float, float], rates: tuple[float, float]) -> Line:
    """Arrows of one length on a grid, the way that the exact form would move from there."""
    middles = (np.arange(_ARROWS) + 0.5) / _ARROWS
    # Places are complex numbers, as fractions of the panel, so that turning is a product.
    places = (middles + 1j * middles[:, None]).ravel()
    wide = angles[1] - angles[0]
    high = rates[1] - rates[0]
    angle = angles[0] + wide * places.real
    rate = rates[0] + high * places.imag
    velocity = rate / wide + 1j * swing.pendulum.exact_acceleration(angle, rate, force_n) / high
    heading = np.where(np.isclose(velocity, 0), np.nan, np.exp(1j * np.angle(velocity)))
    arrow = np.array([-1, 1, 0.35 + 0.3j, 1, 0.35 - 0.3j, np.nan]) * 0.33 / _ARROWS
    strokes = (places[:, None] + heading[:, None] * arrow).ravel()
    x = angles[0] + wide * strokes.real
    return Line(x, rates[0] + high * strokes.imag, colour="faint", width=0.6, opacity=0.7, guide=True)

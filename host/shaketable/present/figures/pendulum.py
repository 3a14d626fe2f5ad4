"""The pendulum's time series and phase portrait."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shaketable.core.arrays import Array
from shaketable.present.figures.mechanics import model_figure
from shaketable.present.figures.style import BLUE, GREEN, ORANGE, PINK, legend_above
from shearframe import Swing
from shearframe.pendulum.swing import SMALL_ANGLE_RAD


def pendulum_figure(swing: Swing) -> Figure:
    """The angle, its two parts and the force; and beside them, if the force is constant, the phase portrait."""
    kind = swing.forcing.kind
    constant_n = swing.forcing.constant_n
    forcing = "no force" if kind == "none" else f"{kind} force"
    figure = model_figure(f"Inverted pendulum: {swing.pendulum.case}, {forcing}", (11, 6.5))
    grid = figure.add_gridspec(3, 2, height_ratios=(3, 2, 1), width_ratios=(3, 2))
    columns = slice(0, 2 if constant_n is None else 1)
    whole = figure.add_subplot(grid[0, columns], ylabel="Angle θ, rad")
    parts = figure.add_subplot(grid[1, columns], sharex=whole, ylabel="Linear parts, rad")
    force = figure.add_subplot(grid[2, columns], sharex=whole, ylabel="Force, N", xlabel="Time, s")

    time_s = swing.time_s
    # A linear solution that runs away leaves the picture, or nothing else could be seen.
    reach = max(4 * np.abs(swing.exact_angle_rad).max(), 1e-12)
    linear = _within(swing.angle_rad, reach)
    whole.plot(time_s, swing.exact_angle_rad, color=BLUE, label="exact, with sin θ")
    whole.plot(time_s, linear, color=ORANGE, linestyle="--", label="linear")
    if np.abs(swing.exact_angle_rad).max() > SMALL_ANGLE_RAD:
        whole.axhspan(-SMALL_ANGLE_RAD, SMALL_ANGLE_RAD, color="0.5", alpha=0.12, linewidth=0, label="small angles")
    shown = np.isfinite(linear)
    parts.plot(time_s, np.where(shown, swing.homogeneous_rad, np.nan), color=GREEN, label="homogeneous")
    parts.plot(time_s, np.where(shown, swing.particular_rad, np.nan), "-.", color=PINK, label="particular")
    force.plot(time_s, swing.force_n, color="0.25", linewidth=1)
    if kind == "impulse":
        force.axvline(swing.forcing.start_s, color="0.25", label=f"impulse of {swing.forcing.impulse_n_s:g} N s")
        force.legend(fontsize=9)
    whole.set_xlim(0, time_s[-1])
    for axes in (whole, parts):
        legend_above(axes)
        axes.tick_params(labelbottom=False)
    for axes in (whole, parts, force):
        axes.grid(alpha=0.25)
    figure.align_ylabels()
    if constant_n is not None:
        _portrait(figure.add_subplot(grid[:, 1]), swing, linear, constant_n)
    return figure


def _within(angle_rad: Array, reach_rad: float) -> Array:
    return np.where(np.abs(angle_rad) <= reach_rad, angle_rad, np.nan)


def _portrait(axes: Axes, swing: Swing, linear_rad: Array, force_n: float) -> None:
    angle = swing.exact_angle_rad
    rate = swing.exact_rate_rad_s
    spans = []
    for values in (angle, rate):
        margin = max(0.25 * np.ptp(values), 0.1 * np.abs(values).max(), 1e-9) if np.any(values) else 0.1
        spans.append(np.linspace(values.min() - margin, values.max() + margin, 41))
    angles, rates = np.meshgrid(*spans)
    flow = swing.pendulum.exact_acceleration(angles, rates, force_n)
    axes.streamplot(spans[0], spans[1], rates, flow, color="0.78", linewidth=0.6, density=0.8, arrowsize=0.8)
    axes.plot(angle, rate, color=BLUE)
    axes.plot(linear_rad, swing.rate_rad_s, color=ORANGE, linestyle="--")
    axes.plot(angle[0], rate[0], "o", color="black", label="start")
    axes.set(xlabel="Angle θ, rad", ylabel="Rate dθ/dt, rad/s", xlim=spans[0][[0, -1]], ylim=spans[1][[0, -1]])
    axes.set_title("Phase portrait, over the exact form's flow", fontsize=10)
    axes.legend(loc="upper right", fontsize=9)

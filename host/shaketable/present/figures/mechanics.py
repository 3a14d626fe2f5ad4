"""Pictures of the model alone: a prediction, mode shapes and a response spectrum."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from shaketable.core.units import G_M_S2
from shaketable.present.figures.style import BLUE, ORANGE, period_axis, titled_figure
from shaketable.rig import Rig
from shaketable.workflows.predict import Prediction
from shaketable.workflows.spectrum import MotionSpectrum
from shearframe import modes

_MOST_MODES_DRAWN = 6


def model_figure(title: str, size_in: tuple[float, float]) -> Figure:
    """A figure whose title says that nothing in it was measured."""
    return titled_figure(f"{title[:150]} (model)", *size_in)


def prediction_figure(prediction: Prediction) -> Figure:
    """Histories of the load and of some drifts, beside every storey's peak among the drift bands."""
    frame = prediction.frame
    response = prediction.response
    building = prediction.rig.building
    storeys = sorted({*np.linspace(0, frame.floors - 1, 3).round().astype(int), prediction.peak_drift_m.argmax()})
    traces = [(f"Storey {i + 1}, mm", response.drift_m[:, i]) for i in storeys]
    if response.bearing_travel_m is not None:
        traces.insert(0, ("Bearing, mm", response.bearing_travel_m))
    if response.damper_stroke_m is not None:
        traces.append(("Damper, mm", response.damper_stroke_m))
    figure = model_figure(f"{prediction.name} on {prediction.rig.name}", (11, 2.4 + 1.25 * len(traces)))
    grid = figure.add_gridspec(len(traces) + 1, 2, width_ratios=(3, 1))

    load = figure.add_subplot(grid[-1, 0], xlabel="Time, s", xlim=(0, response.time_s[-1] or 1))
    if prediction.force_n is None:
        load.plot(response.time_s, prediction.table_m_s2 / G_M_S2, color="0.25", linewidth=0.6)
        load.set_ylabel("Ground, g")
    else:
        load.plot(response.time_s, prediction.force_n.sum(axis=1), color="0.25", linewidth=0.6)
        load.set_ylabel("Total force, N")
    widest_mm = 1100 * prediction.peak_drift_m.max()
    for row, (label, drift_m) in enumerate(reversed(traces)):
        axes = figure.add_subplot(grid[row, 0], sharex=load, ylabel=label)
        axes.plot(response.time_s, 1000 * drift_m, color=ORANGE, linewidth=0.8)
        axes.tick_params(labelbottom=False)
        if label.startswith("Storey") and widest_mm:
            axes.set_ylim(-widest_mm, widest_mm)
    for axes in figure.axes:
        axes.grid(alpha=0.25)
    figure.align_ylabels()

    percent = 100 * prediction.peak_drift_m / building.heights_m
    bands = [100 * band for band in building.drift_bands]
    right = max(1.15 * percent.max(), 1.1 * bands[0])
    peaks = figure.add_subplot(grid[:, 1], xlabel="Peak drift, % of height", ylabel="Storey", xlim=(0, right))
    for i, (low, high) in enumerate(zip(bands, [*bands[1:], max(right, bands[-1])], strict=True)):
        peaks.axvspan(low, high, color=colormaps["YlOrRd"](0.15 + 0.2 * i), alpha=0.3, linewidth=0)
    peaks.barh(np.arange(1, frame.floors + 1), percent, height=0.5, color="0.25")
    peaks.set_title(f"bands at {', '.join(f'{band:g}' for band in bands)} %", fontsize=9)
    peaks.set_ylim(0.4, frame.floors + 0.6)
    peaks.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return figure


def modes_figure(rig: Rig) -> Figure:
    """The lowest shapes, each scaled to the same width."""
    found = modes(rig.building.frame())
    count = min(len(found.levels), _MOST_MODES_DRAWN)
    figure = model_figure(f"Modes of {rig.name}", (max(6.5, 1.5 + 1.7 * count), 4 + 0.1 * len(found.levels)))
    rows = np.arange(len(found.levels) + 1)
    for i, axes in enumerate(figure.subplots(1, count, sharey=True, squeeze=False)[0]):
        axes.axvline(0, color="0.7", linewidth=0.8)
        axes.plot(np.append(0, found.shapes[i] / np.abs(found.shapes[i]).max()), rows, "o-", color=BLUE)
        fraction = found.effective_mass_kg[i] / found.effective_mass_kg.sum()
        axes.set_title(
            f"Mode {i + 1}: {found.frequencies_hz[i]:.3g} Hz\n{100 * fraction:.1f} % of the mass", fontsize=10
        )
        axes.set(xlim=(-1.25, 1.25), xticks=[])
        axes.set_yticks(rows, ["table", *found.levels])
        axes.grid(axis="y", alpha=0.25)
    return figure


def spectrum_figure(result: MotionSpectrum) -> Figure:
    """Pseudo-acceleration and displacement against period, with the lowest modes marked."""
    curve = result.curve
    at_modes = result.at_modes
    figure = model_figure(
        f"Response spectrum of {result.motion.name} at {100 * curve.damping_ratio:g} % damping", (9, 6.5)
    )
    top, bottom = figure.subplots(2, sharex=True, height_ratios=(3, 2))
    order = np.argsort(curve.periods_s)
    marked_s = at_modes.periods_s[:_MOST_MODES_DRAWN]
    panels = (
        (top, "Pseudo-acceleration, g", curve.psa_g, at_modes.psa_g),
        (bottom, "Displacement, mm", 1000 * curve.sd_m, 1000 * at_modes.sd_m),
    )
    for axes, label, values, at_mode in panels:
        axes.plot(curve.periods_s[order], values[order], color=BLUE, marker="o" if order.size < 20 else "")
        axes.plot(marked_s, at_mode[: marked_s.size], "D", color=ORANGE, label=f"modes of {result.rig.name[:40]}")
        for period_s in marked_s:
            axes.axvline(period_s, color=ORANGE, linewidth=0.7, linestyle=":")
        axes.set(ylabel=label, xscale="log")
        axes.grid(alpha=0.25, which="both")
    for i, period_s in enumerate(marked_s):
        top.text(period_s, 1.01, str(i + 1), transform=top.get_xaxis_transform(), ha="center", color=ORANGE)
    top.axhline(result.motion.pga_m_s2 / G_M_S2, color="0.4", linestyle="--", linewidth=0.8, label="peak of the ground")
    top.legend(fontsize=9)
    top.set_ylim(bottom=0)
    bottom.set_ylim(bottom=0)
    bottom.set_xlabel("Period, s")
    period_axis(bottom)
    figure.align_ylabels()
    return figure

"""The pictures of a calibration, a pluck test and a change."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
from numpy.typing import NDArray

from shaketable.analysis.comparison import compare
from shaketable.core.levels import Level
from shaketable.core.units import G_M_S2
from shaketable.present.calibration import amplitude_lines, measured_shapes
from shaketable.present.figures.style import DASHED, MEASURED, PREDICTED, legend_above, titled_page
from shaketable.present.run import nrmse_label
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration
from shaketable.workflows.changes import Changes
from shaketable.workflows.pluck import Pluck

_COHERENT = 0.5


def transfer_figure(calibration: Calibration) -> Figure:
    """Measured against fitted transfer functions, a row a sensor, with the mode shapes beside them."""
    transfer = calibration.transfer
    frequency_hz = np.array(transfer.frequency_hz)
    rows = len(transfer.curves)
    figure, edges = titled_page(
        f"Calibration of {calibration.rig.name[:70]} ({calibration.source})", 12, max(1.75 * rows, 3)
    )
    grid = figure.add_gridspec(rows, 3, width_ratios=(5, 3.4, 2), wspace=0.2, hspace=0.1, **edges)
    columns = zip(transfer.names, transfer.measured.T, transfer.fitted.T, transfer.coherence.T, strict=True)
    for row, (name, measured, fitted, coherence) in enumerate(columns):
        size, phase = (figure.add_subplot(grid[rows - 1 - row, column]) for column in (0, 1))
        trusted = np.where(coherence >= _COHERENT, 1.0, np.nan)
        across = size.get_xaxis_transform()
        size.fill_between(
            frequency_hz, coherence, color="0.92", linewidth=0, transform=across, label="coherence, 0 to 1"
        )
        size.plot(frequency_hz, _decades(measured), color=MEASURED, linewidth=0.7, alpha=0.35)
        size.plot(frequency_hz, _decades(measured) * trusted, color=MEASURED, linewidth=1.3, label="measured")
        size.plot(frequency_hz, _decades(fitted), color=PREDICTED, linewidth=1.1, linestyle=DASHED, label="fitted")
        # Powers of ten on a plain axis read better in class than a logarithmic one, and draw much sooner.
        size.set_yticks(range(-2, 3), ["0.01", "0.1", "1", "10", "100"])
        size.set(ylabel=f"{name} / table", ylim=(-2, 2.2))
        phase.plot(frequency_hz, _degrees(measured) * trusted, color=MEASURED, linewidth=1.3)
        phase.plot(frequency_hz, _degrees(fitted) * trusted, color=PREDICTED, linewidth=1.1, linestyle=DASHED)
        phase.set(yticks=(-180, -90, 0, 90), ylim=(-230, 140))
        for axes in (size, phase):
            axes.set(xlim=(0, frequency_hz[-1]), xlabel="" if row else "Frequency, Hz")
            if row:
                axes.set_xticks([])
            else:
                axes.xaxis.set_major_locator(MaxNLocator(8, steps=(1, 2, 5, 10)))
            axes.vlines(calibration.frequencies_hz, 0, 1, "0.6", linewidth=0.5, transform=axes.get_xaxis_transform())
    size.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, fontsize=9, borderpad=0)
    phase.set_title("Phase, degrees", fontsize=9, y=1)
    _shapes(figure.add_subplot(grid[:, 2]), calibration)
    return figure


def _decades(values: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.asarray(np.log10(np.abs(values) + 1e-9))


def _degrees(values: NDArray[np.complex128]) -> NDArray[np.float64]:
    """Cut at 135°, where a lightly damped building does not linger."""
    return np.asarray(np.angle(values * np.exp(0.25j * np.pi), deg=True) - 45)


def _shapes(axes: Axes, calibration: Calibration) -> None:
    floors = np.array([curve.floor for curve in calibration.transfer.curves])
    peaks = measured_shapes(calibration)
    for mode, shape in enumerate(calibration.shapes[:5], 1):
        label = f"{calibration.frequencies_hz[mode - 1]:.2f} Hz"
        (line,) = axes.plot([0, *shape], range(len(shape) + 1), linewidth=1.1, label=label)
        if mode in peaks:
            axes.plot(peaks[mode], floors, "o", color=line.get_color(), fillstyle="none", clip_on=False)
    axes.axvline(0, color="0.6", linewidth=0.5)
    axes.set(xlim=(-1.2, 1.2), xticks=(-1, 0, 1), ylabel="Floor", ylim=(0, len(calibration.shapes) * 1.04))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_title("Shapes: fitted, ○ measured", fontsize=9, y=1)
    axes.legend(loc="lower left", fontsize=8, frameon=False, handlelength=1, borderpad=0)


def before_after_figure(calibration: Calibration, run: Run | str | Path | None = None) -> Figure:
    """Measured against predicted drift, before and after. By default on the run that the calibration is kept with."""
    before, after = (compare(run or calibration.run_dir, rig) for rig in (calibration.rig, calibration.calibrated_rig))
    rows = len(before.drifts)
    figure, edges = titled_page(
        f"{before.run.name[:55]}, before and after calibration ({before.run.source})", 12, 1.7 * rows + 0.3
    )
    grid = figure.subplots(rows, 2, squeeze=False, gridspec_kw={"wspace": 0.08, "hspace": 0.25, **edges})
    reach_mm = 1100 * max(np.nanmax(np.abs([d.measured_m, d.predicted_m])) for d in (*before.drifts, *after.drifts))
    strongest = int(np.abs(after.drifts[0].measured_m).argmax())
    cycle = before.run.rate_hz / calibration.frequencies_hz[0]
    shown = slice(max(strongest - round(8 * cycle), 0), strongest + round(16 * cycle))  # few enough to tell apart
    for column, (name, comparison) in enumerate((("Before", before), ("After", after))):
        for row, drift in enumerate(comparison.drifts):
            axes = grid[rows - 1 - row, column]
            time_s = comparison.time_s[shown]
            axes.plot(time_s, 1000 * drift.measured_m[shown], color=MEASURED, linewidth=1.3, label="measured")
            axes.plot(
                time_s,
                1000 * drift.predicted_m[shown],
                color=PREDICTED,
                linewidth=1.1,
                linestyle=DASHED,
                label="predicted",
            )
            score = f"{nrmse_label(drift)} over the whole run" if comparison.has_model else "no model"
            axes.set_title(f"{name}: {score}", loc="left", fontsize=9, y=1, pad=3)
            axes.set(
                xlim=time_s[[0, -1]], ylim=(-reach_mm, reach_mm), ylabel="" if column else f"{drift.span.name}, mm"
            )
            axes.yaxis.set_major_locator(MaxNLocator(4, symmetric=True))
            if row:
                axes.set_xticks([])
            else:
                axes.set_xlabel("Time, s")
    legend_above(grid[0, 1])
    return figure


def amplitude_figure(calibration: Calibration) -> Figure | None:
    """The first mode's frequency and damping against amplitude, or None if they do not change."""
    lines = amplitude_lines(calibration)
    if lines is None or calibration.amplitude is None:
        return None
    figure, edges = titled_page(f"The first mode of {calibration.rig.name[:45]} ({calibration.source})", 10, 3.2)
    frequency, damping = figure.subplots(1, 2, gridspec_kw={"wspace": 0.25, **edges})
    for axes, values, label in (
        (frequency, lines.frequency_hz, "Frequency, Hz"),
        (damping, lines.damping_percent, "Damping, %"),
    ):
        axes.semilogx(lines.sway_mm, values, "o-", color=PREDICTED, label="fitted")
        axes.axvline(lines.typical_mm, color="0.5", linewidth=1, linestyle=DASHED, label="typical amplitude")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.set(xlabel="Roof sway, mm", ylabel=label)
        axes.grid(alpha=0.25)
    damping.set_ylim(0, 1.15 * lines.damping_percent.max())
    legend_above(damping)
    return figure


def pluck_figure(pluck: Pluck) -> Figure:
    """The decay with its peaks, and how frequency and damping change as it dies away."""
    decay = pluck.decay
    title = f"Pluck test ({pluck.source}): {decay.frequency_hz:.3f} Hz, damping {100 * decay.damping_ratio:.2f} %"
    figure, edges = titled_page(title, 10, 5.5)
    panels = figure.subplot_mosaic("tt;fd", gridspec_kw={"wspace": 0.25, "hspace": 0.3, **edges})
    peaks_s, peaks = np.array([(peak.time_s, peak.amplitude_m_s2) for peak in decay.peaks]).T
    panels["t"].plot(decay.time_s, decay.signal_m_s2 / G_M_S2, color=MEASURED, linewidth=0.9, label="first mode")
    panels["t"].plot(peaks_s, peaks / G_M_S2, ".", color=PREDICTED, label="peaks in the table")
    panels["t"].set(xlabel="Time, s", ylabel=f"{Level(pluck.level).label.capitalize()}, g")
    panels["t"].legend(loc="upper right", frameon=False, fontsize=9)
    amplitude_g = [point.amplitude_m_s2 / G_M_S2 for point in decay.by_amplitude]
    for key, label, values, whole, least_span in (
        ("f", "Frequency, Hz", [point.frequency_hz for point in decay.by_amplitude], decay.frequency_hz, 0.02),
        ("d", "Damping, %", [100 * point.damping_ratio for point in decay.by_amplitude], 100 * decay.damping_ratio, 1),
    ):
        panels[key].plot(amplitude_g, values, "o-", color=MEASURED)
        panels[key].axhline(whole, color=PREDICTED, linewidth=1, linestyle=DASHED)
        panels[key].update_datalim([(0, whole * (1 - least_span)), (0, whole * (1 + least_span))])  # or noise fills it
        panels[key].autoscale_view()
        panels[key].set(xlabel="Amplitude, g", ylabel=label)
    for axes in panels.values():
        axes.grid(alpha=0.25)
    return figure


def changes_figure(changes: Changes) -> Figure:
    """Each storey's change of stiffness, against the band within which it would not count."""
    figure, edges = titled_page(f"What changed ({changes.source})", 8, 0.6 * len(changes.storeys) + 1)
    axes = figure.subplots(gridspec_kw={**edges, "left": 0.14})
    storeys = [storey.storey for storey in changes.storeys]
    change, threshold = 100 * np.array([(storey.change, storey.threshold) for storey in changes.storeys]).T
    axes.barh(storeys, 2 * threshold, 0.8, -threshold, color="0.85", label="within the uncertainty")
    axes.barh(storeys, change, 0.4, color=[PREDICTED if s.significant else MEASURED for s in changes.storeys])
    axes.axvline(0, color="0.3", linewidth=0.8)
    reach = 1.15 * max(np.abs(change).max(), threshold.max(), 1)
    axes.set_yticks(storeys, [f"Storey {n} (?)" if n in changes.undetermined else f"Storey {n}" for n in storeys])
    axes.set(xlabel="Change of stiffness, %", xlim=(-reach, reach))
    legend_above(axes)
    return figure

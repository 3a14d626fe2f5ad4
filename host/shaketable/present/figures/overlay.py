"""The picture of measured over predicted drift."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shaketable.analysis.comparison import Comparison
from shaketable.core.arrays import Array, peak
from shaketable.core.units import DISCLAIMER, G_M_S2
from shaketable.present.figures.style import legend_above, line_style, titled_figure
from shaketable.present.run import filter_line, millimetres, nrmse_label
from shaketable.rig.spans import level_name


def overlay_figure(comparison: Comparison) -> Figure:
    """The table at the bottom and the storeys above it. Accelerations stand in for drifts that sink into the noise."""
    run = comparison.run
    time_s = comparison.time_s
    isolated = any(drift.span.kind == "bearing" for drift in comparison.drifts)
    ending = "" if run.outcome == "completed" else f", {run.outcome}"
    title = f"{run.name[:150]} on {comparison.rig.name[:60]} ({run.source}{ending})"
    footer = f"{filter_line(comparison)} {DISCLAIMER}"
    figure = titled_figure(title, 10, 2.3 + 1.45 * len(comparison.drifts), footer)
    table_axes, *rows = figure.subplots(len(comparison.drifts) + 1, sharex=True, squeeze=False)[::-1, 0]
    storeys_mm = 1100 * peak(np.nan_to_num([[drift.measured_m, drift.predicted_m] for drift in comparison.storeys]))

    for axes, drift, acceleration in zip(rows, comparison.drifts, comparison.accelerations, strict=True):
        if isolated and drift.span.kind == "storey" and not drift.resolved:
            _pair(axes, time_s, acceleration.measured_m_s2 / G_M_S2, acceleration.predicted_m_s2 / G_M_S2)
            axes.set_ylabel(f"{level_name(acceleration.level).capitalize()}, g")
            scores = f"acceleration, as the drift is unresolved; nrmse {acceleration.nrmse:.3f}"
        else:
            _pair(axes, time_s, 1000 * drift.measured_m, 1000 * drift.predicted_m)
            axes.set_ylabel(f"{drift.span.name}, mm")
            scores = f"peak {millimetres(drift.measured_peak_m)} mm measured"
            if comparison.has_model:
                scores += f", {millimetres(drift.predicted_peak_m)} mm predicted; {nrmse_label(drift)}"
            scores += f"; noise floor {millimetres(drift.noise_floor_m)} mm"
            if drift.span.kind == "storey" and storeys_mm > 0:
                axes.set_ylim(-storeys_mm, storeys_mm)
        axes.set_title(scores, loc="left", fontsize=9, pad=3)

    table_axes.plot(time_s, comparison.table_in_band_m_s2 / G_M_S2, color="0.25", linewidth=0.6)
    table_axes.set(ylabel="Table, g", xlabel="Time, s", xlim=(0, max(run.samples, 1) / run.rate_hz))
    if comparison.table is not None:
        table_axes.set_title(f"measured; nrmse {comparison.table.nrmse:.3f} against the target", loc="left", fontsize=9)
    if run.samples_lost:
        lost_s = time_s[run.lost]
        marks = table_axes.get_xaxis_transform()
        table_axes.plot(lost_s, np.full(len(lost_s), 0.05), "|", color="crimson", transform=marks, label="lost samples")
        table_axes.legend(loc="upper right", fontsize=8)
    for axes in (table_axes, *rows):
        axes.grid(alpha=0.25)
        for start_s, end_s in ((0, comparison.window_s[0]), (comparison.window_s[1], run.samples / run.rate_hz)):
            if end_s > start_s:
                axes.axvspan(start_s, end_s, color="0.5", alpha=0.15, linewidth=0)
    if rows:
        legend_above(rows[-1])
    figure.align_ylabels()
    return figure


def _pair(axes: Axes, time_s: Array, measured: Array, predicted: Array) -> None:
    axes.plot(time_s, measured, label="measured", **line_style(0))
    if not np.isnan(predicted).any():
        axes.plot(time_s, predicted, label="predicted", **line_style(1, 1.0))

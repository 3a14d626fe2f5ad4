"""The picture of measured over predicted drift."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from shaketable.analysis.comparison import Comparison
from shaketable.core.arrays import Array
from shaketable.core.files import writing
from shaketable.core.units import DISCLAIMER, G_M_S2
from shaketable.present.html.pages import picture
from shaketable.rig.spans import level_name

OVERLAY_FILE = "overlay.png"
MEASURED, PREDICTED = "#0072B2", "#D55E00"  # safe for colour-blind readers; the prediction is dashed as well


def overlay_figure(comparison: Comparison) -> Figure:
    """The table at the bottom and the storeys above it. Accelerations stand in for drifts that sink into the noise."""
    run, time_s = comparison.run, comparison.time_s
    isolated = any(drift.span.kind == "bearing" for drift in comparison.drifts)
    figure = Figure(figsize=(10, 2.3 + 1.45 * len(comparison.drifts)), layout="constrained")
    table_axes, *rows = figure.subplots(len(comparison.drifts) + 1, sharex=True, squeeze=False)[::-1, 0]
    storeys_mm = 1100 * max(
        (np.abs([d.measured_m, d.predicted_m]).max(initial=0) for d in comparison.storeys), default=0
    )

    for axes, drift, felt in zip(rows, comparison.drifts, comparison.accelerations, strict=True):
        if isolated and drift.span.kind == "storey" and not drift.resolved:
            _pair(axes, time_s, felt.measured_m_s2 / G_M_S2, felt.predicted_m_s2 / G_M_S2)
            axes.set_ylabel(f"{level_name(felt.level).capitalize()}, g")
            scores = f"acceleration, as the drift is unresolved; nrmse {felt.nrmse:.2f}"
        else:
            _pair(axes, time_s, 1000 * drift.measured_m, 1000 * drift.predicted_m)
            axes.set_ylabel(f"{drift.span.name}, mm")
            scores = (
                f"peak {1000 * drift.measured_peak_m:.1f} mm measured, "
                f"{1000 * drift.predicted_peak_m:.1f} mm predicted; "
                f"nrmse {drift.nrmse:.2f}; noise floor {1000 * drift.noise_floor_m:.2f} mm"
            ) + ("" if drift.resolved else "; UNRESOLVED")
            if drift.span.kind == "storey" and storeys_mm > 0:
                axes.set_ylim(-storeys_mm, storeys_mm)
        axes.set_title(scores, loc="left", fontsize=9, pad=3)

    table_axes.plot(time_s, comparison.table_m_s2 / G_M_S2, color="0.25", linewidth=0.6)
    table_axes.set(ylabel="Table, g", xlabel="Time, s", xlim=(0, max(run.samples, 1) / run.rate_hz))
    if comparison.table is not None:
        table_axes.set_title(f"measured; nrmse {comparison.table.nrmse:.2f} against the target", loc="left", fontsize=9)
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
        rows[-1].legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, frameon=False, fontsize=9, borderpad=0)
    ending = "" if run.outcome == "completed" else f", {run.outcome}"
    title = f"{run.name} on {comparison.rig.name} ({run.source}{ending})"
    figure.suptitle(textwrap.fill(title[:300], 90), fontweight="bold", parse_math=False)
    figure.supxlabel(f"Both traces pass a {comparison.highpass_hz:g} Hz high-pass filter. {DISCLAIMER}", fontsize=8)
    figure.align_ylabels()
    return figure


def _pair(axes: Axes, time_s: Array, measured: Array, predicted: Array) -> None:
    axes.plot(time_s, measured, color=MEASURED, linewidth=1.1, label="measured")
    axes.plot(time_s, predicted, color=PREDICTED, linewidth=1.0, linestyle=(0, (3, 1.5)), label="predicted")


def save_overlay(comparison: Comparison, path: Path | None = None, overwrite: bool = False) -> Path:
    """By default into the run's folder."""
    path = path or comparison.run.folder / OVERLAY_FILE
    with writing(path, overwrite) as scratch:
        scratch.write_bytes(picture(overlay_figure(comparison), "").png)
    return path

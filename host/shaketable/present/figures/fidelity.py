"""The picture of what the table achieved over its target, in time and as response spectra."""

import numpy as np
from matplotlib.figure import Figure

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import DAMPING_RATIO, table_spectra
from shaketable.core.units import G_M_S2
from shaketable.model import modes_hz
from shaketable.present.figures.style import legend_above, line_style, period_axis, titled_figure

_CLOSE_UP_S = 3.0


def fidelity_figure(comparison: Comparison) -> Figure | None:
    """The achieved motion over the target. None if there is no target, or no sensor on the table."""
    run = comparison.run
    trace = comparison.table
    spectra = table_spectra(comparison)
    if trace is None or spectra is None:
        return None
    figure = titled_figure(f"The table in {run.name[:150]} on {run.rig.name[:60]} ({run.source})", 10, 5.7)
    axes = figure.subplot_mosaic([["whole", "whole"], ["close", "spectra"]])
    time_s = np.arange(len(trace.target_m_s2)) / run.rate_hz
    start_s = max(0.0, time_s[np.abs(trace.target_m_s2).argmax()] - _CLOSE_UP_S / 2)
    in_time = (time_s, trace.achieved_m_s2 / G_M_S2, trace.target_m_s2 / G_M_S2)
    curves = {
        "whole": in_time,
        "close": in_time,
        "spectra": (spectra.periods_s, spectra.achieved_psa_g, spectra.target_psa_g),
    }
    for name, (x, achieved, target) in curves.items():
        width = 0.7 if name == "whole" else 1.3
        axes[name].plot(x, achieved, label="achieved", **line_style(0, width))
        axes[name].plot(x, target, label="target", **line_style(1, width))
        axes[name].grid(alpha=0.25)
    axes["whole"].set(xlim=(0, time_s[-1]), xlabel="Time, s", ylabel="Table, g")
    axes["whole"].set_title(f"within the table's band; nrmse {trace.nrmse:.3f}", loc="left", fontsize=9)
    legend_above(axes["whole"])
    axes["close"].set(xlim=(start_s, start_s + _CLOSE_UP_S), xlabel="Time, s", ylabel="Table, g")
    axes["close"].set_title("around the target's peak", loc="left", fontsize=9)

    spectrum = axes["spectra"]
    for frequency_hz in modes_hz(comparison.rig):
        spectrum.axvline(1 / frequency_hz, color="0.3", linewidth=0.8, linestyle=":")
    period_axis(spectrum)
    spectrum.set(xlim=spectra.periods_s[[0, -1]], ylim=(0, None), xlabel="Period, s", ylabel="PSA, g")
    dotted = "; the model's modes are dotted" if comparison.has_model else ""
    spectrum.set_title(f"response spectra at {DAMPING_RATIO:.0%}{dotted}", loc="left", fontsize=9)
    return figure

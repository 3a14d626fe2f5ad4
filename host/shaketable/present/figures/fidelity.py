"""The picture of what the table achieved over its target, in time and as response spectra."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import DAMPING_RATIO, table_spectra
from shaketable.core.files import writing
from shaketable.core.units import G_M_S2
from shaketable.present.figures.overlay import MEASURED, PREDICTED
from shearframe import modes

FIDELITY_FILE = "table.png"
_CLOSE_UP_S = 3.0


def fidelity_figure(comparison: Comparison) -> Figure | None:
    """None for a run that has no target, or no sensor on the table."""
    run, trace, spectra = comparison.run, comparison.table, table_spectra(comparison)
    if trace is None or spectra is None:
        return None
    figure = Figure(figsize=(10, 5.5), layout="constrained")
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
        axes[name].plot(x, achieved, color=MEASURED, linewidth=width, label="achieved")
        axes[name].plot(x, target, color=PREDICTED, linewidth=width, linestyle=(0, (3, 1.5)), label="target")
        axes[name].grid(alpha=0.25)
    axes["whole"].set(xlim=(0, time_s[-1]), xlabel="Time, s", ylabel="Table, g")
    axes["whole"].set_title(f"within the table's band; nrmse {trace.nrmse:.3f}", loc="left", fontsize=9)
    axes["whole"].legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, frameon=False, fontsize=9)
    axes["close"].set(xlim=(start_s, start_s + _CLOSE_UP_S), xlabel="Time, s", ylabel="Table, g")
    axes["close"].set_title("around the target's peak", loc="left", fontsize=9)

    spectrum = axes["spectra"]
    for frequency_hz in modes(comparison.rig.building.frame()).frequencies_hz:
        spectrum.axvline(1 / frequency_hz, color="0.3", linewidth=0.8, linestyle=":")
    spectrum.set(xscale="log", xlim=spectra.periods_s[[0, -1]], ylim=(0, None), xlabel="Period, s", ylabel="PSA, g")
    spectrum.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    spectrum.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    spectrum.xaxis.set_minor_formatter(NullFormatter())
    spectrum.set_title(f"response spectra at {DAMPING_RATIO:.0%}; the model's modes are dotted", loc="left", fontsize=9)
    title = f"The table in {run.name} on {run.rig.name} ({run.source})"
    figure.suptitle(title, fontweight="bold", parse_math=False, wrap=True)
    return figure


def save_fidelity(comparison: Comparison, overwrite: bool = False) -> Path | None:
    """Into the run's folder."""
    figure = fidelity_figure(comparison)
    if figure is None:
        return None
    path = comparison.run.folder / FIDELITY_FILE
    with writing(path, overwrite) as scratch:
        figure.savefig(scratch, dpi=110)
    return path

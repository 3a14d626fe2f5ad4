"""The pictures of a report, beside the overlay: the table's motion, spectra, and runs set against each other."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.fidelity import DAMPING_RATIO, table_spectra
from shaketable.analysis.traces import DriftTrace
from shaketable.core.levels import Level
from shaketable.core.units import G_M_S2
from shaketable.model import modes_hz
from shaketable.present.figures.fidelity import fidelity_figure
from shaketable.present.figures.saving import picture
from shaketable.present.figures.style import (
    COLOURS,
    cut,
    grouped_bars,
    heading,
    legend_above,
    legend_room_in,
    line_style,
    panels,
    period_axis,
    room_for,
)
from shaketable.present.report_tables import captions
from shaketable.present.values import Picture
from shaketable.present.verdict import table_stood_still
from shaketable.rig import TABLE
from shaketable.rig.spans import level_name
from shearframe import response_spectrum
from shearframe.measure.spectra import fourier_amplitude, shown_range_hz

_CLOSE_UP_SWINGS = 18
_LEGIBLE_SWINGS = 80  # more than these across a page run together


def draw_spectrum(axes: Axes, comparison: Comparison, label: str = "", index: int = 0) -> None:
    """The response spectrum of the table's measured motion."""
    run = comparison.run
    low_hz, high_hz = run.rig.table.band_hz
    shortest_s = max(1 / high_hz, 5 / run.rate_hz)
    periods_s = np.geomspace(shortest_s, max(1 / low_hz, 10 * shortest_s), 60)
    psa_g = response_spectrum(comparison.table_m_s2, 1 / run.rate_hz, periods_s, DAMPING_RATIO).psa_g
    axes.plot(periods_s, psa_g, label=cut(label, 32), **line_style(index, 1.8))
    period_axis(axes)
    axes.set(xlabel="Natural period, s", ylabel="Peak response, g", xmargin=0)
    axes.update_datalim([(shortest_s, 0)])


def _axis_label(span: str) -> str:
    return f"{span},\nmm" if len(span) > 9 else f"{span}, mm"


def _first_mode_s(comparison: Comparison) -> float:
    """As measured; failing that, what the filter's corner suggests."""
    if comparison.structure is not None and np.isfinite(comparison.structure.frequency_hz):
        return 1 / comparison.structure.frequency_hz
    return 1 / (3 * comparison.highpass_hz)


def draw_close_up(axes: Axes, comparison: Comparison, drift: DriftTrace) -> None:
    """Measured against predicted, for a few swings around the largest measured one."""
    time_s = comparison.time_s
    reach_s = _CLOSE_UP_SWINGS / 2 * _first_mode_s(comparison)
    close = np.abs(time_s - time_s[drift.window][np.abs(drift.measured_m[drift.window]).argmax()]) <= reach_s
    axes.plot(time_s[close], 1000 * drift.measured_m[close], label="measured", **line_style(0, 2))
    if comparison.has_model:
        axes.plot(time_s[close], 1000 * drift.predicted_m[close], label="predicted", **line_style(1, 1.4))
    axes.set(ylabel=_axis_label(drift.span.name), xmargin=0)


def close_up_picture(comparison: Comparison) -> Picture | None:
    """For a run so long that its swings run together in the overlay."""
    run = comparison.run
    if not comparison.drifts or run.samples / run.rate_hz < _LEGIBLE_SWINGS * _first_mode_s(comparison):
        return None
    figure, ((axes,),) = panels(1, 1.6)
    draw_close_up(axes, comparison, max(comparison.drifts, key=lambda drift: drift.measured_peak_m))
    axes.set_xlabel("Time, s")
    legend_above(axes)
    return picture(figure, "The swings around the largest measured drift, close up.")


def table_picture(comparison: Comparison) -> Picture | None:
    """Target against achieved motion, in time and as response spectra. With no target, the measured spectrum."""
    if TABLE not in comparison.run.levels or table_stood_still(comparison):
        return None
    if (spectra := table_spectra(comparison)) and (figure := fidelity_figure(comparison)):
        return picture(figure, f"What the table was asked to do, and what its sensor measured. {spectra.line}")
    figure, ((axes,),) = panels(1, 2.1, top_in=0.1)
    draw_spectrum(axes, comparison)
    for period_s in 1 / modes_hz(comparison.rig):
        axes.axvline(period_s, color="0.3", linewidth=0.8, linestyle=":")
    dotted = ", with the model's modes dotted" if comparison.has_model else ""
    caption = (
        f"The response spectrum of the table's measured motion, at {100 * DAMPING_RATIO:g} % damping{dotted}. "
        "This run has no target motion to set against it."
    )
    return picture(figure, caption)


def spectra_picture(comparison: Comparison) -> Picture | None:
    """Each level's Fourier amplitude, measured and predicted, over the range in which something was measured."""
    traces = comparison.accelerations
    rate_hz = comparison.run.rate_hz
    if not traces:
        return None
    measured = [fourier_amplitude(trace.measured_m_s2[trace.window] / G_M_S2, rate_hz) for trace in traces]
    top_hz = max(shown_range_hz(*spectrum) for spectrum in measured)
    figure, grid = panels(len(traces), 0.95, gap_in=0.15, sharex=True)
    rows = grid[::-1, 0]
    for axes, trace, (frequency_hz, amplitude) in zip(rows, traces, measured, strict=True):
        shown = frequency_hz <= top_hz
        axes.plot(frequency_hz[shown], amplitude[shown], label="measured", **line_style(0))
        if comparison.has_model:
            _, predicted = fourier_amplitude(trace.predicted_m_s2[trace.window] / G_M_S2, rate_hz)
            axes.plot(frequency_hz[shown], predicted[shown], label="predicted", **line_style(1))
        axes.set(ylabel=f"{level_name(trace.level).capitalize()}, g s", xlim=(0, top_hz), ylim=(0, None))
    rows[0].set_xlabel("Frequency, Hz")
    legend_above(rows[-1])
    caption = (
        "How much of each frequency there is in each level's acceleration (its Fourier amplitude). The peaks are the "
        "building's modes."
    )
    if comparison.has_model:
        caption += " A predicted peak to the right of the measured one means that the model is too stiff or too light."
    return picture(figure, caption)


def _span_names(comparisons: Sequence[Comparison]) -> list[str]:
    kinds = {drift.span.name: drift.span.kind for comparison in comparisons for drift in comparison.drifts}
    return sorted(kinds, key=lambda name: ("bearing", "storey", "damper").index(kinds[name]))


def peaks_picture(comparisons: Sequence[Comparison]) -> Picture:
    """The measured peaks of several runs, as bars."""
    spans = _span_names(comparisons)
    found = dict.fromkeys(trace.level for comparison in comparisons for trace in comparison.accelerations)
    levels = sorted(found, key=lambda level: Level(level).rank)
    drifts = []
    accelerations = []
    for label, comparison in zip(captions(comparisons), comparisons, strict=True):
        drift_mm = {drift.span.name: 1000 * drift.measured_peak_m for drift in comparison.drifts}
        peak_g = {trace.level: trace.measured_peak_m_s2 / G_M_S2 for trace in comparison.accelerations}
        drifts.append((label, [drift_mm.get(name, np.nan) for name in spans]))
        accelerations.append((label, [peak_g.get(level, np.nan) for level in levels]))
    count = len(comparisons)
    names, left_in = room_for(spans)
    height_in = len(spans) * (0.1 + 0.19 * count)
    top_in = legend_room_in(count)
    figure, ((left, right),) = panels(1, height_in, 2, left_in=left_in, top_in=top_in, beside_in=0.9)
    grouped_bars(left, names, drifts)
    grouped_bars(right, [level_name(level).capitalize() for level in levels], accelerations)
    left.set_xlabel("Peak drift, mm")
    right.set_xlabel("Peak acceleration, g")
    legend_above(right)
    return picture(figure, "The measured peaks of each run.")


def traces_picture(comparisons: Sequence[Comparison]) -> Picture:
    """The measured drifts of several runs, a column each."""
    spans = _span_names(comparisons)
    figure, grid = panels(len(spans), 0.85, len(comparisons), gap_in=0.15, beside_in=0.25, sharex=True, sharey="row")
    grid[0, 0].xaxis.set_major_locator(MaxNLocator(12 // len(comparisons), steps=[1, 2, 5, 10]))
    for column, (label, comparison) in enumerate(zip(captions(comparisons), comparisons, strict=True)):
        measured = {drift.span.name: drift.measured_m for drift in comparison.drifts}
        for axes, name in zip(grid[::-1, column], spans, strict=True):
            if name in measured:
                axes.plot(comparison.time_s, 1000 * measured[name], color=COLOURS[column], linewidth=0.7)
            else:
                axes.text(0.5, 0.5, "not in this run", transform=axes.transAxes, ha="center", va="center", color="0.4")
            axes.set(ylabel="" if column else _axis_label(name), xmargin=0)
        heading(grid[0, column], label, 76 // len(comparisons))
        grid[-1, column].set_xlabel("Time, s")
    return picture(figure, "The measured drifts. Each row has one scale for all the runs.")

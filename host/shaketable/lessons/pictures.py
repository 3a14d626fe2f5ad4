"""The figures that a lesson's file can ask for. Each is meant to show one point to a class."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoMinorLocator, MaxNLocator

from shaketable.core.units import G_M_S2
from shaketable.lessons.description import FigureRule, Lesson
from shaketable.lessons.findings import Findings
from shaketable.lessons.measures import MEASURES, Observation
from shaketable.present.figures.calibration import changes_figure
from shaketable.present.figures.run import draw_close_up, draw_spectrum
from shaketable.present.figures.saving import picture
from shaketable.present.figures.style import (
    MEASURED,
    PREDICTED,
    grouped_bars,
    heading,
    legend_above,
    legend_room_in,
    panels,
    room_for,
)
from shaketable.present.values import Picture

Observations = Sequence[Observation]
_LEAST_SWINGS = 20


def pictures_of(lesson: Lesson, findings: Findings) -> tuple[Picture, ...]:
    """The lesson's figures whose steps have all been done."""
    pictures = []
    to_be_read = {name.partition(".")[0] for name in lesson.task_needs if "." in name}
    withholding = not lesson.withheld <= findings.results.keys()
    for rule in lesson.figures:
        if withholding and to_be_read & set(rule.steps):
            rule = rule.model_copy(update={"labelled": False})
        if set(rule.steps) <= findings.observations.keys() and set(rule.results) <= findings.results.keys():
            observed = [findings.observations[name] for name in rule.steps if findings.observations[name].described]
            if (observed or rule.results) and (figure := _DRAWERS[rule.kind](rule, observed, findings)):
                pictures.append(picture(figure, " ".join(findings.filled(rule.caption).split())))
    return tuple(pictures)


def _rows(count: int, each_in: float, **margins: float) -> tuple[Figure, list[Axes]]:
    """Axes with one scale, so that what is bigger looks bigger."""
    figure, grid = panels(count, each_in, 1, sharex=True, sharey=True, **margins)
    return figure, list(grid[:, 0])


def _fine_grid(axes: Axes) -> None:
    """For a plot from which students read values."""
    axes.xaxis.set_minor_locator(AutoMinorLocator(10))
    axes.yaxis.set_minor_locator(AutoMinorLocator())
    axes.grid(which="minor", alpha=0.12)


def _traces(rule: FigureRule, observed: Observations, _: Findings) -> Figure:
    figure, rows = _rows(len(observed), 0.9 if len(observed) > 1 else 1.6)
    for axes, found in zip(rows, observed, strict=True):
        comparison = found.comparison
        if rule.kind == "sway":
            axes.plot(comparison.time_s, 1000 * found.sway_m, color=MEASURED, linewidth=1)
            axes.set_ylabel("Sway, mm")
        else:
            table = comparison.table_m_s2 if comparison.table is None else comparison.table.achieved_m_s2
            axes.plot(comparison.time_s[: len(table)], table / G_M_S2, color="0.7", linewidth=2, label="table")
            axes.plot(comparison.time_s, found.roof_m_s2 / G_M_S2, color=MEASURED, linewidth=0.9, label="roof")
            axes.set_ylabel("Shaking, g")
        heading(axes, found.step.title)
        axes.margins(x=0)
    if rule.kind == "acceleration":
        legend_above(rows[0])
    rows[-1].set_xlabel("Time, s")
    return figure


def _bars(rule: FigureRule, _: Observations, findings: Findings) -> Figure:
    results = [findings.results[name] for name in reversed(rule.results)]
    labels, left_in = room_for([result.label for result in results])
    figure, (axes,) = _rows(1, 0.36 * len(results), left_in=left_in, top_in=0.05)
    bars = axes.barh(range(len(results)), np.nan_to_num([result.value for result in results]), 0.65, color=MEASURED)
    axes.bar_label(bars, [result.text for result in results], padding=4, fontsize=11)
    axes.set_yticks(range(len(results)), labels)
    axes.margins(x=0.2)
    axes.grid(False)
    units = {result.unit for result in results}
    axes.set_xlabel(units.pop() if len(units) == 1 else "")
    return figure


def _graph(rule: FigureRule, observed: Observations, _: Findings) -> Figure:
    names = (rule.x or "", rule.y or "")
    x, y = (np.array([found.measure(name) for found in observed]) for name in names)
    figure, (axes,) = _rows(1, 2.0, top_in=0.1)
    axes.plot(np.sort(x), y[np.argsort(x)], "o-", color=MEASURED, markersize=8)
    if not rule.labelled:
        _fine_grid(axes)
    for point in (point for point in zip(x, y, strict=True) if rule.labelled and np.isfinite(point).all()):
        axes.annotate(f"{point[1]:.3g}", point, (-6, 8), textcoords="offset points", ha="right")
    x_label, y_label = (MEASURES[re.sub(r"\d+", "N", name)].label for name in names)
    axes.margins(0.15)
    axes.set(xlabel=x_label, ylabel=y_label, xlim=(0, None), ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=rule.x == "floors"))
    return figure


def _response(rule: FigureRule, observed: Observations, __: Findings) -> Figure:
    frequency_hz, gain = observed[0].response
    figure, (axes,) = _rows(1, 2.0)
    axes.plot(frequency_hz, gain, color=MEASURED, linewidth=2)
    axes.axhline(1, color="0.3", linewidth=1, linestyle=":", label="as hard as the table")
    top = (observed[0].natural_hz, gain.max())
    if rule.labelled:
        axes.annotate(f"resonance at {top[0]:.2f} Hz", top, (14, -8), textcoords="offset points", fontsize=11)
    else:
        _fine_grid(axes)
    axes.set(xlabel="The table's frequency, Hz", ylabel="Roof's shaking ÷ table's", ylim=(0, None), xmargin=0)
    legend_above(axes)
    return figure


def _decay(_: FigureRule, observed: Observations, __: Findings) -> Figure:
    assert observed[0].pluck is not None
    decay = observed[0].pluck.decay
    peaks_s, peaks_g = np.array([(peak.time_s, peak.amplitude_m_s2 / G_M_S2) for peak in decay.peaks]).T
    # The faint tail would crowd the swings from which students read.
    swings = max(_LEAST_SWINGS, int(np.count_nonzero(peaks_g > peaks_g[0] / 5)))
    peaks_s = peaks_s[: swings + 1]
    peaks_g = peaks_g[: swings + 1]
    shown = decay.time_s <= peaks_s[-1] + 1 / decay.frequency_hz
    figure, (axes,) = _rows(1, 2.6)
    axes.plot(decay.time_s[shown], decay.signal_m_s2[shown] / G_M_S2, color=MEASURED, linewidth=1.1)
    axes.plot(peaks_s, peaks_g, "o", color=PREDICTED, markersize=4, label="each swing's peak")
    for swing in range(0, len(peaks_s), 5):
        axes.annotate(str(swing), (peaks_s[swing], peaks_g[swing]), (2, 6), textcoords="offset points")
    for fraction, style, label in ((1 / 2, "--", "half of peak 0"), (1 / 4, ":", "a quarter")):
        axes.axhline(fraction * peaks_g[0], color="0.3", linewidth=1, linestyle=style, label=label)
    axes.set(xlabel="Time, s", ylabel="Roof's shaking, g", xmargin=0, ymargin=0.1)
    _fine_grid(axes)
    legend_above(axes)
    return figure


def _spectra(_: FigureRule, observed: Observations, findings: Findings) -> Figure:
    figure, (axes,) = _rows(1, 2.1, top_in=legend_room_in(len(observed) + 1))
    for index, found in enumerate(observed):
        draw_spectrum(axes, found.comparison, found.step.title, index)
    periods_s = (found.measure("period_s") for found in findings.observations.values() if found.step.do != "forecast")
    if period_s := next(filter(np.isfinite, periods_s), None):
        axes.axvline(period_s, color="0.2", linestyle=":", label="our building")
    axes.set(xlabel="A building's natural period, s", ylabel="How hard it would shake, g", ylim=(0, None))
    legend_above(axes)
    return figure


def _drifts(_: FigureRule, observed: Observations, __: Findings) -> Figure:
    peaks = [{drift.span.name: 1000 * drift.measured_peak_m for drift in found.comparison.drifts} for found in observed]
    names = list(dict.fromkeys(name for each in sorted(peaks, key=len, reverse=True) for name in each))
    labels, left_in = room_for(names)
    height_in = len(names) * (0.1 + 0.2 * len(observed))
    figure, (axes,) = _rows(1, height_in, left_in=left_in, top_in=legend_room_in(len(observed)))
    series = [
        (found.step.title, [each.get(n, np.nan) for n in names]) for found, each in zip(observed, peaks, strict=True)
    ]
    grouped_bars(axes, labels, series)
    axes.set_xlabel("Largest drift, mm")
    legend_above(axes)
    return figure


def _models(_: FigureRule, observed: Observations, __: Findings) -> Figure:
    comparisons = {
        "The model as described": observed[0].described_comparison,
        "The model after measuring": observed[0].comparison,
    }
    index = int(np.argmax([drift.measured_peak_m for drift in observed[0].comparison.drifts]))
    figure, rows = _rows(2, 1.2)
    for axes, (title, comparison) in zip(rows, comparisons.items(), strict=True):
        draw_close_up(axes, comparison, comparison.drifts[index])
        heading(axes, title)
    legend_above(rows[0])
    rows[-1].set_xlabel("Time, s")
    return figure


_DRAWERS: dict[str, Callable[[FigureRule, Observations, Findings], Figure | None]] = {
    "sway": _traces,
    "acceleration": _traces,
    "bars": _bars,
    "graph": _graph,
    "response": _response,
    "decay": _decay,
    "spectra": _spectra,
    "drifts": _drifts,
    "models": _models,
    "changes": lambda _, observed, __: changes_figure(observed[0].changes) if observed[0].changes else None,
}

"""The figures that a lesson's file can ask for. Each is meant to show one point to a class."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2
from shaketable.lessons.description import FigureRule, Lesson
from shaketable.lessons.findings import Findings
from shaketable.lessons.measures import MEASURES, Observation, measure_key
from shaketable.present.charts import Axis, Chart, Layer, Line, Marks, Panel, Points
from shaketable.present.figures.calibration import changes_chart
from shaketable.present.figures.parts import (
    bar_axis,
    centred_axis,
    named_rows,
    period_axis,
    stacked,
    time_axis,
    valued_bars,
)
from shaketable.present.figures.run import close_up_panel, table_spectrum
from shaketable.present.figures.side_by_side import peak_drift_chart

Observations = Sequence[Observation]
_LEAST_SWINGS = 20


def charts_of(lesson: Lesson, findings: Findings) -> list[Chart]:
    """The lesson's figures whose steps have all been done."""
    charts = []
    source = ", ".join(dict.fromkeys(found.run.source for found in findings.observations.values() if found.run))
    to_be_read = {name.partition(".")[0] for name in lesson.task_needs if "." in name}
    withholding = not lesson.withheld <= findings.results.keys()
    for rule in lesson.figures:
        if withholding and to_be_read & set(rule.steps):
            rule = rule.model_copy(update={"labelled": False})
        if set(rule.steps) <= findings.observations.keys() and set(rule.results) <= findings.results.keys():
            observed = [findings.observations[name] for name in rule.steps if findings.observations[name].described]
            if (observed or rule.results) and (chart := _KINDS[rule.kind](rule, observed, findings)):
                caption = " ".join(findings.filled(rule.caption).split())
                charts.append(replace(chart, caption=caption, source=source))
    return charts


def _traces(rule: FigureRule, observed: Observations, _: Findings) -> Chart | None:
    """All on one scale, so that what is bigger looks bigger. A film with no size has none."""
    if not all(found.comparison.run.manifest.has_lengths for found in observed):
        return None
    time = time_axis(max(found.comparison.time_s[-1] for found in observed))
    panels = []
    for found in observed:
        comparison = found.comparison
        if rule.kind == "sway":
            axis = Axis("Sway", "mm", shared="all")
            lines = [Line(comparison.time_s, 1000 * found.sway_m, width=1)]
        else:
            table = comparison.table_m_s2 if comparison.table is None else comparison.table.achieved_m_s2
            axis = Axis("Shaking", "g", shared="all")
            lines = [
                Line(comparison.time_s[: len(table)], table / G_M_S2, "table", "faint", width=2, opacity=0.8),
                Line(comparison.time_s, found.roof_m_s2 / G_M_S2, "roof", width=0.9),
            ]
        panels.append(Panel(time, axis, lines, found.step.title))
    return Chart(stacked(panels), heights_in=[0.9 if len(observed) > 1 else 1.6])


def _bars(rule: FigureRule, _: Observations, findings: Findings) -> Chart:
    results = [findings.results[name] for name in reversed(rule.results)]
    bars = valued_bars([result.range or np.nan_to_num(result.value) for result in results], range(len(results)))
    bars = replace(bars, texts=[result.text for result in results])
    units = {result.unit for result in results}
    across = bar_axis(Axis(unit=units.pop() if len(units) == 1 else ""), [bars])
    panel = Panel(across, named_rows([result.label for result in results]), [bars], grid="none")
    return Chart([panel], heights_in=[0.36 * len(results)])


def _drawn_ends(values: Sequence[float | Range]) -> Array:
    """The low ends of some sizes, and their high ends. A range with no upper end is drawn at its lower one."""
    low, high = np.transpose([(each.low, each.high) if isinstance(each, Range) else (each, each) for each in values])
    return np.array([low, np.where(np.isinf(high), low, high)])


def _graph(rule: FigureRule, observed: Observations, _: Findings) -> Chart:
    names = (rule.x or "", rule.y or "")
    known = [[found.known(name) for found in observed] for name in names]
    (x, x_high), (y, y_high) = (_drawn_ends(values) for values in known)
    across, up = (
        Axis(MEASURES[measure_key(name)].label, low=0, high=1.2 * np.nan_to_num(values).max())
        for name, values in zip(names, (x_high, y_high), strict=True)
    )
    texts = [str(value) if isinstance(value, Range) else f"{value:.3g}" for value in known[1]]
    ranged = np.array([any(isinstance(value, Range) for value in pair) for pair in zip(*known, strict=True)])
    sure_y = np.where(ranged, np.nan, y)
    layers: list[Layer] = [
        Line(np.sort(x), sure_y[np.argsort(x)], width=1.5, guide=True),
        Points(x, sure_y, size=8, texts=texts if rule.labelled else ()),
    ]
    if ranged.any():
        low_y = np.where(ranged, y, np.nan)
        rough = Points(x, low_y, "only a range is known", marker="ring", x_range=(x, x_high), y_range=(low_y, y_high))
        layers.append(replace(rough, texts=texts if rule.labelled else ()))
    across = replace(across, whole_numbers=rule.x == "floors")
    return Chart([Panel(across, up, layers, grid="plain" if rule.labelled else "fine")], heights_in=[2.0])


def _response(rule: FigureRule, observed: Observations, __: Findings) -> Chart:
    frequency_hz, gain = observed[0].response
    layers: list[Layer] = [Line(frequency_hz, gain, width=2), Marks("y", [1], "as hard as the table", width=1)]
    if rule.labelled:
        natural_hz = observed[0].natural_hz
        layers.append(Points([natural_hz], [gain.max()], size=4, texts=[f"resonance at {natural_hz:.2f} Hz"]))
    across = Axis("The table's frequency", "Hz", low=frequency_hz[0], high=frequency_hz[-1])
    up = Axis("Roof's shaking ÷ table's", low=0, high=1.15 * max(gain.max(), 1))
    return Chart([Panel(across, up, layers, grid="plain" if rule.labelled else "fine")], heights_in=[2.1])


def _decay(_: FigureRule, observed: Observations, __: Findings) -> Chart:
    assert observed[0].pluck is not None
    decay = observed[0].pluck.decay
    peaks_s, peaks_g = np.array([(peak.time_s, peak.amplitude_m_s2 / G_M_S2) for peak in decay.peaks]).T
    # The faint tail would crowd the swings from which students read.
    swings = max(_LEAST_SWINGS, int(np.count_nonzero(peaks_g > peaks_g[0] / 5)))
    peaks_s = peaks_s[: swings + 1]
    peaks_g = peaks_g[: swings + 1]
    shown = decay.time_s <= peaks_s[-1] + 1 / decay.frequency_hz
    numbers = ["" if swing % 5 else str(swing) for swing in range(len(peaks_s))]
    layers: list[Layer] = [
        Line(decay.time_s[shown], decay.signal_m_s2[shown] / G_M_S2),
        Points(peaks_s, peaks_g, "each swing's peak", "predicted", size=4, texts=numbers),
        Marks("y", [peaks_g[0] / 2], "half of peak 0", dash="dashed", width=1),
        Marks("y", [peaks_g[0] / 4], "a quarter", width=1),
    ]
    time = time_axis(decay.time_s[shown][-1], decay.time_s[0])
    up = centred_axis("Roof's shaking", "g", decay.signal_m_s2 / G_M_S2, 1.1 * peaks_g)
    return Chart([Panel(time, up, layers, grid="fine")], heights_in=[2.6])


def _spectra(_: FigureRule, observed: Observations, findings: Findings) -> Chart:
    lines = [table_spectrum(found.comparison, found.step.title, index) for index, found in enumerate(observed)]
    periods_s = (found.measure("period_s") for found in findings.observations.values() if found.step.do != "forecast")
    ours_s = list(filter(np.isfinite, periods_s))[:1]
    across = period_axis([*ours_s, *(end for line in lines for end in line.x)], "A building's natural period")
    layers: list[Layer] = [*lines, Marks("x", ours_s, "our building", width=1.5)]
    return Chart([Panel(across, Axis("How hard it would shake", "g", low=0), layers)], heights_in=[2.1])


def _drifts(_: FigureRule, observed: Observations, __: Findings) -> Chart:
    titles = [found.step.title for found in observed]
    return peak_drift_chart([found.comparison for found in observed], titles, "Largest drift")


def _models(_: FigureRule, observed: Observations, __: Findings) -> Chart:
    comparisons = {
        "The model as described": observed[0].described_comparison,
        "The model after measuring": observed[0].comparison,
    }
    index = int(np.argmax([drift.measured_peak_m for drift in observed[0].comparison.drifts]))
    panels = [replace(close_up_panel(each, each.drifts[index]), title=title) for title, each in comparisons.items()]
    return Chart(stacked(panels), heights_in=[1.2])


_KINDS: dict[str, Callable[[FigureRule, Observations, Findings], Chart | None]] = {
    "sway": _traces,
    "acceleration": _traces,
    "bars": _bars,
    "graph": _graph,
    "response": _response,
    "decay": _decay,
    "spectra": _spectra,
    "drifts": _drifts,
    "models": _models,
    "changes": lambda _, observed, __: changes_chart(observed[0].changes) if observed[0].changes else None,
}

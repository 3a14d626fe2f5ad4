"""The charts that set several runs against each other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.ranges import known_mm
from shaketable.core.levels import Level
from shaketable.core.units import G_M_S2
from shaketable.present.charts import COLOURS, Axis, Chart, Line, Panel
from shaketable.present.figures.parts import grouped_bars, stacked, time_axis
from shaketable.present.report_tables import captions
from shaketable.rig.spans import level_name


def _span_names(comparisons: Sequence[Comparison]) -> list[str]:
    kinds = {drift.span.name: drift.span.kind for comparison in comparisons for drift in comparison.drifts}
    return sorted(kinds, key=lambda name: ("bearing", "storey", "damper").index(kinds[name]))


def peak_drift_chart(comparisons: Sequence[Comparison], labels: Sequence[str], name: str = "Peak drift") -> Chart:
    """Each run's measured peak drifts, as bars."""
    spans = _span_names(comparisons)
    groups = []
    for label, comparison in zip(labels, comparisons, strict=True):
        drift_mm = {drift.span.name: known_mm(drift.peak) for drift in comparison.drifts}
        groups.append((label, [drift_mm.get(span, np.nan) for span in spans]))
    height_in = max(len(spans), 1) * (0.1 + 0.2 * len(comparisons))
    return Chart([grouped_bars(Axis(name, "mm"), spans, groups)], heights_in=[height_in])


def peaks_chart(comparisons: Sequence[Comparison]) -> Chart:
    """Each run's measured peak drifts, and its peak accelerations beside them."""
    labels = captions(comparisons)
    found = dict.fromkeys(trace.level for comparison in comparisons for trace in comparison.accelerations)
    levels = sorted(found, key=lambda level: Level(level).rank)
    groups = []
    for label, comparison in zip(labels, comparisons, strict=True):
        peak_g = {trace.level: trace.measured_peak_m_s2 / G_M_S2 for trace in comparison.accelerations}
        groups.append((label, [peak_g.get(level, np.nan) for level in levels]))
    names = [level_name(level).capitalize() for level in levels]
    accelerations = replace(grouped_bars(Axis("Peak acceleration", "g"), names, groups), column=1)
    drifts = peak_drift_chart(comparisons, labels)
    panels = [replace(drifts.panels[0], legend=False), accelerations]
    return replace(drifts, panels=panels, caption="The measured peaks of each run.")


def traces_chart(comparisons: Sequence[Comparison]) -> Chart:
    """The measured drifts of several runs, a column each."""
    spans = _span_names(comparisons)[::-1]
    time = time_axis(max(comparison.run.samples / comparison.run.rate_hz for comparison in comparisons))
    panels = []
    for column, (label, comparison) in enumerate(zip(captions(comparisons), comparisons, strict=True)):
        measured = {drift.span.name: drift.measured_m for drift in comparison.drifts}
        storeys = []
        for name in spans:
            axis = Axis(name, "mm", shared=name, labelled=not column)
            if name in measured:
                line = Line(comparison.time_s, 1000 * measured[name], colour=COLOURS[column], width=0.7)
                storeys.append(Panel(time, axis, [line]))
            else:
                storeys.append(Panel(time, axis, [], note="not in this run"))
        panels += stacked([replace(storeys[0], title=label), *storeys[1:]], column)
    return Chart(panels, caption="The measured drifts. Each row has one scale for all the runs.", heights_in=[0.85])

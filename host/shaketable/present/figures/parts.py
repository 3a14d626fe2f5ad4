"""What several charts are made of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import peak
from shaketable.present.charts import COLOURS, DASHES, Axis, Bars, Line, Panel, Values


def series(index: int, x: Values, y: Values, label: str = "", width: float = 1.1) -> Line:
    """One of several lines, each with its own colour and dashes. 0 is the measured one, and 1 the predicted."""
    return Line(x, y, label, COLOURS[index % len(COLOURS)], dash=DASHES[index % len(DASHES)], width=width)


def pair(x: Values, measured: Values, predicted: Values | None, width: float = 1.1) -> list[Line]:
    """Measured under predicted. With no model, the prediction is None or NaN, and is left out."""
    lines = [series(0, x, measured, "measured", width)]
    if predicted is not None and not np.isnan(predicted).all():
        lines.append(series(1, x, predicted, "predicted", 0.85 * width))
    return lines


def time_axis(end_s: float, start_s: float = 0.0) -> Axis:
    """Time, for all the panels of a chart that have it."""
    return Axis("Time", "s", low=start_s, high=end_s, shared="time")


def period_axis(periods_s: Values, name: str = "Period") -> Axis:
    """The logarithmic axis of response spectra."""
    return Axis(name, "s", low=min(periods_s), high=max(periods_s), log=True, shared="period")


def centred_axis(name: str, unit: str, *traces: Values, shared: str = "") -> Axis:
    """An axis with zero in the middle, and room for all the traces."""
    reach = 1.1 * max((peak(np.nan_to_num(trace)) for trace in traces), default=0.0) or 1.0
    return Axis(name, unit, low=-reach, high=reach, shared=shared)


def named_rows(names: Sequence[str]) -> Axis:
    """The upright axis of level bars, the first name at the bottom as in a building."""
    return Axis(low=-0.5, high=max(len(names), 1) - 0.5, ticks=dict(enumerate(names)))


def stacked(panels: Sequence[Panel], column: int = 0, legends: bool = False) -> list[Panel]:
    """Panels from the top down, over the lowest one's axis. Unless each needs its own, the top one has the legend."""
    return [
        replace(
            panel,
            x=replace(panel.x, labelled=row == len(panels) - 1),
            row=row,
            column=column,
            legend=panel.legend and (legends or not row),
        )
        for row, panel in enumerate(panels)
    ]


def grouped_bars(axis: Axis, names: Sequence[str], groups: Sequence[tuple[str, Sequence[float]]]) -> Panel:
    """For each name, a bar of each group with its value."""
    thickness = 0.8 / len(groups)
    layers = [
        Bars(
            values,
            np.arange(len(names)) + 0.4 - (index + 0.5) * thickness,
            label,
            COLOURS[index % len(COLOURS)],
            thickness=thickness,
            hatch=index,
            texts=[f"{value:.3g}" if np.isfinite(value) else "" for value in values],
        )
        for index, (label, values) in enumerate(groups)
    ]
    longest = peak(np.nan_to_num([values for _, values in groups]))
    return Panel(replace(axis, low=0, high=1.18 * longest), named_rows(names), layers, grid="none")

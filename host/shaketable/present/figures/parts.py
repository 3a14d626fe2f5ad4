"""What several charts are made of."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import peak
from shaketable.core.ranges import Range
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


def valued_bars(values: Sequence[float | Range], y: Values, written: Callable[[float], str] = "{:.3g}".format) -> Bars:
    """Bars with their values beside them. One that is known only as a range is drawn and written as that."""
    ranges = [value if isinstance(value, Range) else None for value in values]
    x = np.array([0.0 if isinstance(value, Range) else value for value in values])
    texts = [str(ranged or (written(end) if np.isfinite(end) else "")) for end, ranged in zip(x, ranges, strict=True)]
    return Bars(x, y, texts=texts, ranges=ranges)


def bar_axis(axis: Axis, layers: Sequence[Bars]) -> Axis:
    """From zero, with room for the longest bar and its text."""
    ends = np.nan_to_num([0.0, *(end for bars in layers for part in bars.plain_parts() for end in part.x)])
    room = (0.35 if any(any(bars.ranges) for bars in layers) else 0.2) * np.ptp(ends)
    return replace(axis, low=ends.min() - room if ends.min() < 0 else 0, high=ends.max() + room)


def grouped_bars(axis: Axis, names: Sequence[str], groups: Sequence[tuple[str, Sequence[float | Range]]]) -> Panel:
    """For each name, a bar of each group with its value."""
    thickness = 0.8 / len(groups)
    layers = []
    for index, (label, values) in enumerate(groups):
        bars = valued_bars(values, np.arange(len(names)) + 0.4 - (index + 0.5) * thickness)
        colour = COLOURS[index % len(COLOURS)]
        layers.append(replace(bars, label=label, colour=colour, thickness=thickness, hatch=index))
    return Panel(bar_axis(axis, layers), named_rows(names), layers, grid="none")

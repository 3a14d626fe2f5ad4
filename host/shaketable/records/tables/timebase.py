"""Finding the time column of a table, and the even step that it stands for."""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.records.tables.table import DataTable
from shaketable.records.trace import at_line


@dataclass(frozen=True)
class TimeColumns:
    time: int | None
    data: tuple[int, ...]  # the columns that are neither times nor row numbers
    times: tuple[int, ...]

    def clock_of(self, column: int) -> int | None:
        """The time that goes with a column. Logs that were pasted side by side each bring their own."""
        if self.time is None:
            return None
        step = -1 if self.times[0] < self.data[0] else 1  # towards the side where the times stand
        ahead = sorted((time for time in self.times if (time - column) * step > 0), key=lambda time: time * step)
        if not ahead or not any(min(ahead[0], self.time) < c < max(ahead[0], self.time) for c in self.data):
            return self.time
        return ahead[0]


def find_time_columns(table: DataTable) -> TimeColumns:
    times: list[int] = []
    counters: list[int] = []
    for column, heading in enumerate(table.headings):
        values = table.values[:, column]
        leading = column == len(counters) and column < len(table.headings) - 1
        if heading.quantity == "time" and (len(table.headings) > 1 or _rises(values)):
            times.append(column)
        elif heading.quantity is None and (leading or heading.is_counter) and _rises(values):
            by_ones = np.median(np.diff(values[np.isfinite(values)])) == 1
            (counters if heading.is_counter or by_ones else times).append(column)
        elif times and not heading.text and column % 2 == 0 and column < len(table.headings) - 1:
            filled = values[np.isfinite(values)]
            if len(filled) > 10 and (np.diff(filled) > 0).all():
                times.append(column)

    def merit(column: int) -> tuple[int, bool, float]:
        """Of two, such as the time of day and the time elapsed: finer steps, a stated unit, smaller numbers."""
        values = table.values[:, column]
        return int((np.diff(values) > 0).sum()), table.headings[column].unit is not None, -float(np.nanmax(abs(values)))

    time = max(times, key=merit, default=None)
    return TimeColumns(time, tuple(c for c in range(len(table.headings)) if c not in times + counters), tuple(times))


def check_forwards(times: Array, lines: np.ndarray) -> None:
    back = np.flatnonzero(np.diff(times) < 0)
    if back.size:
        row = back[0] + 1
        problem = f"time runs backwards, from {times[row - 1]:.12g} to {times[row]:.12g}."
        raise at_line(lines[row], problem, "Sort the rows by time; if two recordings were joined, keep only one.")
    if times[-1] == times[0]:
        raise at_line(lines[-1], "time stands still: every row has the same time.", "Save the times with more digits.")


def even_step(times: Array) -> float | None:
    """The step, if the times are even but for the rounding with which they were printed."""
    step = float(times[-1] - times[0]) / (len(times) - 1)
    error = float(np.abs(times - times[0] - step * np.arange(len(times))).max())
    if error <= 0.01 * step:
        return float(f"{step:.10g}")
    # Rounding makes every step one of two neighbouring values, and never adds up. A missing row looks like that
    # too, but then the longer step is rare.
    steps = np.diff(times)
    grain = float(steps.max() - steps.min())
    if error <= 1.01 * grain and (grain < 0.5 * step or 0.05 < np.mean(steps > step) < 0.95 or steps.min() == 0):
        is_decimal = abs(np.log10(grain) - round(np.log10(grain))) < 0.01
        if is_decimal and (steps.min() > 0 or np.mean(steps == 0) > 0.05):
            return float(np.polyfit(np.arange(len(times)), times - times[0], 1)[0])
    return None


def _rises(values: Array) -> bool:
    """Whether a column climbs like a time, allowing for a few faults that will be reported later."""
    steps = np.diff(values[np.isfinite(values)])
    if steps.size == 0:
        return False
    one_slip = values[0] == 0 and steps.size > 2 and (steps <= 0).sum() == 1 and (values >= 0).all()
    return bool(one_slip or np.mean(steps > 0) > 0.7 or (np.mean(steps >= 0) > 0.99 and np.mean(steps > 0) > 0.09))

"""The time columns of a table, and the rising times that they stand for."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.records.tables.table import DataTable
from shaketable.records.trace import at_line

_COUNTER_TICKS = 2.0**32  # Xsens clocks and Arduino's micros() start again after 72 minutes
_LONGEST_WAIT_S = 0.15  # of a sample in the buffers between a board and a computer


@dataclass(frozen=True)
class TimeColumns:
    best: int | None
    data: tuple[int, ...]  # the columns that are neither times nor row numbers
    times: tuple[int, ...]

    def clock_of(self, column: int) -> int | None:
        """The time that goes with a column. Logs that were pasted side by side each bring their own."""
        if self.best is None:
            return None
        step = -1 if self.times[0] < self.data[0] else 1  # towards the side where the times stand
        ahead = sorted((time for time in self.times if (time - column) * step > 0), key=lambda time: time * step)
        if all((self.best - other) * step < 0 for other in self.data):
            return self.best  # it heads no log of its own
        if not ahead or not any(min(ahead[0], self.best) < c < max(ahead[0], self.best) for c in self.data):
            return self.best
        return ahead[0]


@dataclass(frozen=True)
class Clock:
    times: Array  # they never fall
    unit_s: float | None  # None if the file does not say
    notes: tuple[str, ...] = ()
    estimated: bool = False  # from stamps that tell when samples arrived, not when they were taken

    def to_s(self, dt_s: float | None) -> float:
        """The seconds in a unit of the times. If the file does not say, the user's step shows it."""
        to_s = self.unit_s or (dt_s / float(np.median(np.diff(np.unique(self.times)))) if dt_s else 1.0)
        return next((usual for usual in (1.0, 1e-3, 1e-6, 1e-9) if abs(to_s / usual - 1) < 0.02), to_s)


def find_time_columns(table: DataTable) -> TimeColumns:
    times: list[int] = []
    counters: list[int] = []
    for column, heading in enumerate(table.headings):
        values = table.values[np.isfinite(table.values[:, column]), column]
        leading = column == len(counters) and column < len(table.headings) - 1
        steps = np.diff(values)
        climbs = len(steps) > 10 and bool((steps > 0).all())  # as no shaking does
        alone = len(table.headings) == 1
        if (alone and climbs) or (heading.quantity == "time" and (not alone or _rises(values))):
            times.append(column)
        elif heading.quantity is None and (climbs or ((leading or heading.is_counter) and _rises(values))):
            is_time = not heading.is_counter and np.median(steps) != 1 and (leading or not heading.text)
            (times if is_time else counters).append(column)

    def merit(column: int) -> tuple[bool, bool, int, bool, float]:
        """Of two, such as the time of day and the time elapsed: the sensor's own, finer, in a stated unit, smaller."""
        values = table.values[:, column]
        heading = table.headings[column]
        rises = int((np.diff(values) > 0).sum()) if _rises(values) else len(values) - 2
        largest = float(np.fmax.reduce(abs(values)))
        return heading.told, table.places[column] >= 0, rises, heading.unit is not None, -largest

    data = tuple(column for column in range(len(table.headings)) if column not in times + counters)
    return TimeColumns(max(times, key=merit, default=None), data, tuple(times))


def read_clock(table: DataTable, column: int, rows: NDArray[np.intp]) -> Clock:
    """The times of some rows, with wraps undone, and made even where only rounding or bursts made them uneven."""
    times = table.values[rows, column]
    unit_s = _unit_s(table, column)
    notes: tuple[str, ...] = ()
    if not _rises(times) and times.min() >= 0 and 0 < np.median(times) * (unit_s or 1e-6) <= 1:
        times = np.cumsum(times) - times[0]
        notes = (f"Column {table.places[column] + 1} was taken as the time since the row before.",)
    wraps = (np.diff(times) < -0.99 * _COUNTER_TICKS) & (times[:-1] < _COUNTER_TICKS)
    times[1:] += _COUNTER_TICKS * np.cumsum(wraps)
    _check_forwards(times, table.lines[rows])
    if step := even_step(times):
        return Clock(times[0] + step * np.arange(len(times)), unit_s, notes, estimated=table.places[column] < 0)
    steps = np.diff(times)
    if table.places[column] >= 0 and np.mean(steps < 0.2 * steps.mean()) <= 0.05:
        return Clock(times, unit_s, notes)
    places = np.arange(len(times))
    step, start = np.polyfit(places, times - times[0], 1)
    wait = max(_LONGEST_WAIT_S / (unit_s or math.inf), 2 * float(np.percentile(steps, 99)))
    if np.abs(times - times[0] - start - step * places).max() <= wait:
        note = "The time stamps come in bursts or tell the time of arrival, so the rows were taken as evenly spaced."
        return Clock(times[0] + start + step * places, unit_s, (*notes, note), estimated=True)
    if (steps == 0).mean() > 0.05:
        return Clock(spread(times), unit_s, (*notes, SPREAD), estimated=True)
    return Clock(times, unit_s, notes)


SPREAD = "Rows that share a time stamp were spread evenly up to the next one."


def spread(times: Array) -> Array:
    """Times for rows that share stamps. They keep their pace where a pause follows."""
    stamps, firsts, counts = np.unique(times, return_index=True, return_counts=True)
    steps = np.diff(stamps) / counts[:-1]
    steps = np.minimum(np.r_[steps, np.median(steps)], 2 * np.median(steps))
    within = np.arange(len(times)) - np.repeat(firsts, counts)
    return np.asarray(times + within * np.repeat(steps, counts))


def even_step(times: Array) -> float | None:
    """The step, if the times are even but for the rounding with which they were printed."""
    step = float(times[-1] - times[0]) / (len(times) - 1)
    error = float(np.abs(times - np.linspace(times[0], times[-1], len(times))).max())
    if error <= 0.01 * step:
        return float(f"{step:.10g}")
    # Rounding makes every step one of two neighbouring values, and never adds up. A missing row looks like that
    # too, but then the longer step is rare.
    steps = np.diff(times)
    grain = float(steps.max() - steps.min())
    if error <= 1.01 * grain and (grain < 0.5 * step or 0.05 < np.mean(steps > step) < 0.95 or steps.min() == 0):
        is_decimal = abs(np.log10(grain) - round(np.log10(grain))) < 0.01
        if is_decimal and (steps.min() > 0 or np.mean(steps == 0) > 0.05):
            # A stamp that rows share is truest where it begins, and the first may have begun before the file did.
            begins = np.flatnonzero(steps) + 1
            rows = begins if len(begins) > 1 else np.arange(len(times))
            return float(np.polyfit(rows, times[rows] - times[0], 1)[0])
    return None


def _unit_s(table: DataTable, column: int) -> float | None:
    """A column's own unit, or the one that makes it agree with another clock, as millis() beside the time of day."""
    if unit := table.headings[column].unit:
        return unit.to_si
    spans = np.nanmax(table.values, axis=0) - np.nanmin(table.values, axis=0)
    for heading, span in zip(table.headings, spans, strict=True):
        if heading.quantity == "time" and heading.unit:
            ratio = span * heading.unit.to_si / spans[column]
            return next((unit_s for unit_s in (1.0, 1e-3, 1e-6) if 0.8 < ratio / unit_s < 1.25), None)
    return None


def _check_forwards(times: Array, lines: NDArray[np.int64]) -> None:
    back = np.flatnonzero(np.diff(times) < 0)
    if back.size:
        row = back[0] + 1
        problem = f"time runs backwards, from {times[row - 1]:.12g} to {times[row]:.12g}."
        raise at_line(lines[row], problem, "Sort the rows by time; if two recordings were joined, keep only one.")
    if times[-1] == times[0]:
        raise at_line(lines[-1], "time stands still: every row has the same time.", "Save the times with more digits.")


def _rises(values: Array) -> bool:
    """Whether a column climbs like a time, allowing for a few faults that will be reported later."""
    steps = np.diff(values[np.isfinite(values)])
    if steps.size == 0:
        return False
    one_slip = values[0] == 0 and steps.size > 2 and (steps < 0).sum() == 1 and (steps > 0).sum() == steps.size - 1
    return bool(one_slip or np.mean(steps > 0) > 0.7 or (np.mean(steps >= 0) > 0.99 and np.mean(steps > 0) > 0.02))

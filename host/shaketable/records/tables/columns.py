"""Records as plain numbers: one column, a time and any number of channels, or one channel wrapped over rows."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.units import G_M_S2
from shaketable.records.logs import xsens
from shaketable.records.options import CHANNEL
from shaketable.records.providers.blocks import NUMBER, number
from shaketable.records.tables.headings import axis_of
from shaketable.records.tables.table import MAX_COLUMNS, DataTable, read_table
from shaketable.records.tables.timebase import check_forwards, even_step, find_time_columns
from shaketable.records.tables.titles import check_count, stated_step_s, stated_unit, states_vertical
from shaketable.records.trace import MAX_SAMPLES, Trace, Unit, at_line, names_vertical
from shaketable.signals.gaps import along_lines

_LONGEST_BRIDGE = 10  # usual steps; a longer gap would be invention


def read(lines: Sequence[str], channel_given: bool = False) -> list[Trace]:
    table = _from_pairs(_read(lines))
    traces = _traces(xsens.completed(table) if xsens.matches(table) else table, channel_given)
    if not any(trace.fault for trace in traces):
        check_count(table.titles, max(len(table.values), *(len(trace.values) for trace in traces)), table.lines[-1])
    if len(traces) == 1 and states_vertical(table.titles):
        return [replace(traces[0], vertical=True)]
    if len(traces) > 1 and not table.has_headings:
        note = "The channels have no headings, so the file does not say whether this one is vertical."
        return [replace(trace, notes=(*trace.notes, note)) for trace in traces]
    return traces


def _traces(table: DataTable, channel_given: bool) -> list[Trace]:
    layout = find_time_columns(table)
    if not layout.data or (table.values.shape[1] == 1 and _climbs_evenly(table.values[:, 0])):
        raise InputError("there are times but no column of values.", "Save the accelerations beside the times.")
    base = Trace(np.empty(0), stated_unit(table.titles), stated_step_s(table.titles), "columns", notes=table.notes)
    width = len(table.headings)
    if width == 1:
        skips = np.flatnonzero(np.diff(table.lines) > 1)
        if 0 < len(skips) < len(table.lines) / 2:
            note = f"Line {table.lines[skips[0]] + 1} has no value and was passed over. If one is missing, fill it in."
            base = replace(base, notes=(*base.notes, note))
        return [_without_count(_channel(table, 0, replace(base, format="wrapped")))]
    if len(layout.data) == width and _is_wrapped(table, channel_given):
        return [_without_count(_unwrapped(table, base))]
    if table.last_row_short and len(table.values) > 1 and np.isfinite(table.values[-2, -1]) and len(layout.data) == 1:
        raise at_line(table.lines[-1], "the last row is cut short.", "Download the file again, or delete that line.")
    traces = []
    for column in layout.data:
        try:
            trace = _channel(table, column, base)
            clock = layout.clock_of(column)
            traces.append(trace if clock is None else _timed(trace, table, clock))
        except InputError as error:
            label = table.headings[column].text
            traces.append(replace(base, label=label, vertical=names_vertical(label), fault=error))
    return _with_directions(traces, [table.headings[column].name for column in layout.data])


def _with_directions(traces: list[Trace], names: list[str]) -> list[Trace]:
    """Tell the channels apart by one another: U beside N and E, or the axis along which a phone was shaken."""
    if {"u", "n", "e"} <= set(names):
        return [replace(trace, vertical=name == "u") for trace, name in zip(traces, names, strict=True)]
    spreads = [
        float(np.std(trace.values)) if axis_of(name) and len(trace.values) and not trace.vertical else 0.0
        for trace, name in zip(traces, names, strict=True)
        if not trace.unit or trace.unit.quantity == "acceleration"
    ]
    if sum(spread > 0 for spread in spreads) < 2:
        return traces
    least = max(spreads) / 3  # the two level components of an earthquake are more alike than this
    return [
        replace(trace, second_choice=not len(trace.values) or bool(np.std(trace.values) < least)) for trace in traces
    ]


def _read(lines: Sequence[str]) -> DataTable:
    """The table, turned into a column if it is one long row, as MATLAB and NumPy save a vector."""
    filled = [index for index, line in enumerate(lines[:3]) if line]
    if _runs_along_rows(lines):
        cure = "Save it with a row for each sample. A spreadsheet can do that: copy, then paste as transposed."
        raise at_line(1, "time runs along this row, not down a column.", cure)
    if len(lines) > 3 or len(filled) != 1 or len(lines[filled[0]]) < 2 * MAX_COLUMNS:
        return read_table(lines)
    row = lines[filled[0]]
    try:
        return read_table((row.replace(",", " ") if "." in row else row).replace(";", " ").split())
    except InputError as error:
        error.place = error.place.replace("line", f"line {filled[0] + 1}, value")
        raise


def _runs_along_rows(lines: Sequence[str]) -> bool:
    if not 1 < len(lines) < 10 or not lines[1]:
        return False
    return _climbs_evenly(np.array([number(time) or 0.0 for time in re.findall(NUMBER, lines[0][:1000])[:-1]]))


def _climbs_evenly(values: Array) -> bool:
    steps = np.diff(values)
    return len(steps) > 20 and bool(steps.min() > 0.9 * steps.max() > 0)


def _from_pairs(table: DataTable) -> DataTable:
    """Old records put several pairs of time and value in each row."""
    width = len(table.headings)
    if width < 4 or width % 2 or len(table.values) < 3 or table.has_headings:
        return table
    pairs, lines = table.values.reshape(-1, 2), np.repeat(table.lines, width // 2)
    filled = np.isfinite(pairs).any(axis=1)
    if np.mean(np.diff(pairs[filled, 0]) > 0) < 0.95 or np.mean(np.diff(pairs[filled, 1]) > 0) > 0.9:
        return table
    return replace(table, values=pairs[filled], lines=lines[filled], headings=table.headings[:2], last_row_short=False)


def _channel(table: DataTable, column: int, base: Trace) -> Trace:
    heading, values = table.headings[column], table.values[:, column]
    filled = np.flatnonzero(np.isfinite(values))
    values = values[: filled[-1] + 1 if filled.size else 1]  # channels may end at different rows
    _check_filled(values, table.lines)
    unit = heading.unit if heading.quantity != "time" else None
    if unit is None and base.unit and heading.quantity in (None, "time", base.unit.quantity):
        unit = base.unit
    if heading.quantity == "other" or (unit is None and heading.quantity in ("velocity", "displacement")):
        unit = Unit("other", 1.0, "")
    vertical = names_vertical(heading.name)
    if unit and unit.quantity == "acceleration":
        vertical |= abs(float(np.median(values)) * unit.to_si / G_M_S2) > 0.8 and np.std(values) * unit.to_si < G_M_S2
    return replace(base, values=values, unit=unit, label=heading.text, vertical=bool(vertical))


def _check_filled(values: Array, lines: np.ndarray) -> None:
    empty = np.flatnonzero(np.isnan(values))
    if empty.size:
        raise at_line(lines[empty[0]], "a value is missing or is not a number (NaN).", "Fill it in.")


def _timed(trace: Trace, table: DataTable, column: int) -> Trace:
    count = len(trace.values)
    if count < 2:
        return trace
    times, unit = table.values[:count, column], table.headings[column].unit
    _check_filled(times, table.lines)
    check_forwards(times, table.lines)
    to_s = unit.to_si if unit else 1.0
    trace = replace(trace, dt_stated=unit is not None)
    if step := even_step(times):
        return replace(trace, dt_s=step * to_s)
    steps = np.diff(times)
    row = int(np.argmin(steps))
    if steps[row] == 0:
        problem = f"the time {times[row]:.12g} comes twice."
        raise at_line(table.lines[row + 1], problem, "Delete the repeated row, or save the times with more digits.")
    step, row = float(f"{np.median(steps):.6g}"), int(np.argmax(steps))
    if steps[row] > _LONGEST_BRIDGE * step or (times[-1] - times[0]) / step > MAX_SAMPLES:
        problem = f"time jumps from {times[row]:.12g} to {times[row + 1]:.12g}, where the usual step is {step:g}."
        raise at_line(table.lines[row + 1], problem, "Correct the time, or keep only the part before or after the gap.")
    note = (
        f"The time steps are uneven, from {steps.min() * to_s:.4g} to {steps[row] * to_s:.4g} s (the longest is at line"
        f" {table.lines[row + 1]}). The record was resampled every {step * to_s:.4g} s along straight lines."
    )
    return replace(trace, values=along_lines(times, trace.values, step), dt_s=step * to_s, notes=(*trace.notes, note))


def _is_wrapped(table: DataTable, channel_given: bool) -> bool:
    """Whether rows with no time column hold consecutive samples of one channel, or one sample of each of several."""
    if sum(h.quantity is not None or names_vertical(h.name) for h in table.headings) == len(table.headings):
        return False
    rows = table.values[np.isfinite(table.values).all(axis=1)]
    if len(table.values) == 1:
        return True
    # A motion changes less from one sample to the next than over a whole row, or from one channel to another.
    along, down = (float(np.abs(np.diff(rows, axis=axis)).mean()) if len(rows) > 1 else 0.0 for axis in (1, 0))
    if down < 0.5 * along:
        return False
    if along < 0.8 * down or (table.last_row_short and len(rows) >= len(table.values) - 2):
        return True
    if channel_given or table.has_headings or down < 0.8 * along:
        return False
    problem = f"each row has {rows.shape[1]} numbers and no time: they could be as many channels, or one channel."
    cure = Message("If they are channels, choose one with ", CHANNEL, ".")
    cure += " If not, save the file with one number in each row."
    raise at_line(table.lines[0], problem, cure)


def _unwrapped(table: DataTable, base: Trace) -> Trace:
    width = len(table.headings)
    filled = np.isfinite(table.values)
    for row in (0, -1):  # a count may stand alone in the first row, and the last row need not be full
        filled[row, np.flatnonzero(filled[row]).max(initial=0) + 1 :] = True
    _check_filled(np.where(filled.all(axis=1), 0.0, np.nan), table.lines)
    values = table.values[np.isfinite(table.values)]
    if np.isnan(table.values[0]).any() and not _leading_count(values):
        raise at_line(table.lines[0], "this row is shorter than the others.", "If it is a header, delete it.")
    note = f"Each row was read as {width} consecutive samples of one channel."
    return replace(base, values=values, format="wrapped", notes=(*base.notes, note))


def _leading_count(values: Array) -> int:
    """How many of the first numbers are a bare header: the count of the rest, alone or beside a time step."""
    for size in (1, 2):
        if (
            len(values) > 12
            and len(values) - size in values[:size]
            and np.abs(values[size:]).max() < len(values) - size
        ):
            return size
    return 0


def _without_count(trace: Trace) -> Trace:
    size = _leading_count(trace.values)
    if not size:
        return trace
    note = (
        f"The file begins with {' and '.join(f'{v:g}' for v in trace.values[:size])}, taken as a header, not as data."
    )
    return replace(trace, values=trace.values[size:], notes=(*trace.notes, note))

"""The columns of a table as the channels of a record."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from shaketable.core.errors import InputError
from shaketable.records.options import Given
from shaketable.records.sense import holds_gravity, stopped_rows, stopped_warning
from shaketable.records.tables.clock import even_step, find_time_columns, read_clock
from shaketable.records.tables.headings import height_of
from shaketable.records.tables.naming import named, settle_with
from shaketable.records.tables.sensors import SensorColumns, find_sensors, none_found, unit_of, with_units
from shaketable.records.tables.table import DataTable
from shaketable.records.tables.titles import check_count, stated_step_s, states_vertical
from shaketable.records.tables.wrapped import read_samples
from shaketable.records.trace import MAX_SAMPLES, Trace, Unit, at_line, names_vertical
from shaketable.signals.gaps import along_lines

_LONGEST_BRIDGE = 10  # usual steps; a longer gap would be invention
_UNPLACED = 0.1  # the height of a sensor whose name gives none: above the table, below the floors
_ALIKE = 3  # the components of an earthquake differ in size by less than this


def read(lines: Sequence[str], channel_given: bool, columns: str | None, given: Given) -> list[Trace]:
    """A trace for each column of data. All but the one to play by default are second choices."""
    table = read_samples(lines, channel_given or columns is not None)
    if columns is not None:
        table = named(table, columns)
    layout = find_time_columns(table)
    if not layout.data:
        raise InputError("there are times but no column of values.", "Save the accelerations beside the times.")
    if table.last_row_short and len(layout.data) == 1 < len(table.values) and np.isfinite(table.values[-2, -1]):
        raise at_line(table.lines[-1], "the last row is cut short.", "Download the file again, or delete that line.")
    table = with_units(table, layout.data, given)
    sensors = find_sensors(table, layout.data)
    if not channel_given and len(sensors) > 1 and not sensors[0].declared:
        cure = settle_with(table, {sensors[0].columns[0]: "table"})
        raise InputError("more than one column could be the acceleration.", cure)
    if not channel_given and not sensors and any(table.headings[column].quantity is None for column in layout.data):
        raise none_found(table, layout.data)
    verticals = [column for sensor in sensors for column in _verticals(table, sensor)]
    if {"u", "n", "e"} <= {heading.name for heading in table.headings}:
        verticals = [column for column in layout.data if table.headings[column].name == "u"]
    level = [sensor for sensor in sensors if set(sensor.columns) - set(verticals)] or sensors
    lowest = min(level, key=lambda sensor: _UNPLACED if (at := height_of(sensor.label)) is None else at, default=None)
    default = _shaken(table, lowest, verticals) if lowest else None
    traces = []
    for column in layout.data:
        vertical = column in verticals or (len(layout.data) == 1 and states_vertical(table.titles))
        trace = Trace(
            np.empty(0),
            None,
            stated_step_s(table.titles),
            "wrapped" if len(table.headings) == 1 else "columns",
            table.headings[column].text,
            vertical,
            table.notes,
            second_choice=default not in (None, column),
            declared=table.headings[column].quantity is not None,
        )
        try:
            traces.append(_filled(trace, table, column, layout.clock_of(column), sensors))
        except InputError as error:
            traces.append(replace(trace, fault=error))
    if not any(trace.fault for trace in traces):
        check_count(table.titles, len(table.values), table.lines[-1])
    return traces


def _verticals(table: DataTable, sensor: SensorColumns) -> list[int]:
    """The axis that holds gravity; failing that, one whose name says so, unless it is a phone's shaken z."""
    unit = table.headings[sensor.columns[0]].unit or table.given.unit
    heavy = [column for column in sensor.columns if unit and holds_gravity(table.values[:, column] * unit.to_si)]
    spreads = np.sort(np.nanstd(table.values[:, sensor.columns], axis=0))
    shaken = len(spreads) == 3 and spreads[2] > _ALIKE * spreads[1]
    return heavy or [c for c in sensor.columns if names_vertical(table.headings[c].name) and not shaken]


def _shaken(table: DataTable, sensor: SensorColumns, verticals: list[int]) -> int:
    """The sensor's first level axis, unless another moves far more."""
    columns = [column for column in sensor.columns if column not in verticals] or list(sensor.columns)
    spreads = np.nan_to_num(np.nanstd(table.values[:, columns], axis=0))
    return columns[int(np.argmax(spreads >= spreads.max() / _ALIKE))]


def _filled(trace: Trace, table: DataTable, column: int, clock: int | None, sensors: list[SensorColumns]) -> Trace:
    """The trace with a column's values, unit and step."""
    heading = table.headings[column]
    if heading.quantity in (None, "time", "acceleration") or heading.unit:
        unit = unit_of(table, column, sensors)
    else:
        unit = Unit("other", 1.0, "")
    rows = _rows(table, column, clock is not None)
    notes = trace.notes
    if rows[0] >= max(np.diff(rows[:2]), default=1):
        notes += (f"The rows before line {table.lines[rows[0]]} have no value in this column, and were left out.",)
    sensor = next((sensor for sensor in sensors if column in sensor.columns and len(sensor.columns) > 1), None)
    if sensor and unit and (stopped := stopped_rows(table.values[rows][:, sensor.columns] * unit.to_si)).any():
        notes += (f"The sensor {stopped_warning(stopped, table.lines[rows])}",)
    trace = replace(trace, values=table.values[rows, column], unit=unit, notes=notes)
    return trace if clock is None or len(rows) < 2 else _timed(trace, table, clock, rows)


def _rows(table: DataTable, column: int, timed: bool) -> NDArray[np.intp]:
    """The rows of a channel. It may begin late or end early, and may have only every few rows to itself."""
    filled = np.flatnonzero(np.isfinite(table.values[:, column]))
    if timed and len(filled) > 2 and np.median(np.diff(filled)) > 1:
        return filled
    rows = np.arange(filled[0], filled[-1] + 1) if len(filled) else np.arange(1)
    _check_filled(table, column, rows)
    return rows


def _check_filled(table: DataTable, column: int, rows: NDArray[np.intp]) -> None:
    empty = rows[np.isnan(table.values[rows, column])]
    if empty.size:
        raise at_line(table.lines[empty[0]], "a value is missing or is not a number (NaN).", "Fill it in.")


def _timed(trace: Trace, table: DataTable, column: int, rows: NDArray[np.intp]) -> Trace:
    _check_filled(table, column, rows)
    steps = np.diff(table.values[rows, column])
    if steps[-1] > _LONGEST_BRIDGE * abs(steps[:-1]).max(initial=0) > 0 and trace.values[-1] in (0, trace.values[-2]):
        note = "The last point, which only holds the ground still long after the others, was left out."
        return _timed(replace(trace, values=trace.values[:-1], notes=(*trace.notes, note)), table, column, rows[:-1])
    clock = read_clock(table, column, rows)
    times, to_s = clock.times, clock.to_s(table.given.dt_s)
    notes = (*trace.notes, *clock.notes)
    trace = replace(trace, dt_stated=clock.unit_s is not None, dt_estimated=clock.estimated, notes=notes)
    if step := even_step(times):
        return replace(trace, dt_s=step * to_s)
    lines = table.lines[rows]
    steps = np.diff(times)
    row = int(np.argmin(steps))
    if steps[row] == 0:
        problem = f"the time {times[row]:.12g} comes twice."
        raise at_line(lines[row + 1], problem, "Delete the repeated row, or save the times with more digits.")
    step = table.given.dt_s / to_s if table.given.dt_s and not clock.unit_s else float(f"{np.median(steps):.6g}")
    row = int(np.argmax(steps))
    if steps[row] > _LONGEST_BRIDGE * step or (times[-1] - times[0]) / step > MAX_SAMPLES:
        problem = f"time jumps by {steps[row]:.6g} here, where the usual step is {step:g}."
        raise at_line(lines[row + 1], problem, "Correct the time, or keep only the part before or after the gap.")
    note = (
        f"The time steps are uneven, from {steps.min() * to_s:.4g} to {steps[row] * to_s:.4g} s (the longest is at line"
        f" {lines[row + 1]}). The record was resampled every {step * to_s:.4g} s along straight lines."
    )
    return replace(trace, values=along_lines(times, trace.values, step), dt_s=step * to_s, notes=(*notes, note))

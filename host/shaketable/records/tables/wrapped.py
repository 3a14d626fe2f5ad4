"""Records whose rows are not samples: one channel wrapped over rows, pairs of time and value, or one long row."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.records.options import CHANNEL
from shaketable.records.providers.blocks import NUMBER, number
from shaketable.records.tables.clock import find_time_columns
from shaketable.records.tables.headings import parse_heading
from shaketable.records.tables.loggers import read_logger
from shaketable.records.tables.table import MAX_COLUMNS, DataTable
from shaketable.records.tables.titles import stated_count
from shaketable.records.trace import at_line, names_vertical


def read_samples(lines: Sequence[str], channel_given: bool) -> DataTable:
    """The table in some lines, with a row for each sample."""
    table = _from_pairs(_read(lines))
    width = len(table.headings)
    if width > 1 and len(find_time_columns(table).data) == width and _is_wrapped(table, channel_given):
        table = _unwrapped(table)
    elif width == 1 and 0 < len(skips := np.flatnonzero(np.diff(table.lines) > 1)) < len(table.lines) / 2:
        note = f"Line {table.lines[skips[0]] + 1} has no value and was passed over. If one is missing, fill it in."
        table = replace(table, notes=(*table.notes, note))
    if len(table.headings) == 1 and (size := _leading_count(table.values[:, 0])):
        first = " and ".join(f"{value:g}" for value in table.values[:size, 0])
        note = f"The file begins with {first}, taken as a header, not as data."
        table = replace(table.rows(slice(size, None)), notes=(*table.notes, note))
    return table


def _read(lines: Sequence[str]) -> DataTable:
    """The table, turned into a column if it is one long row, as MATLAB and NumPy save a vector."""
    filled = [index for index, line in enumerate(lines[:3]) if line]
    if 1 < len(lines) < 10 and lines[1]:
        steps = np.diff([number(time) or 0.0 for time in re.findall(NUMBER, lines[0][:1000])[:-1]])
        if len(steps) > 20 and steps.min() > 0.9 * steps.max() > 0:
            cure = "Save it with a row for each sample. A spreadsheet can do that: copy, then paste as transposed."
            raise at_line(1, "time runs along this row, not down a column.", cure)
    if len(lines) > 3 or len(filled) != 1 or len(lines[filled[0]]) < 2 * MAX_COLUMNS:
        return read_logger(lines)
    row = lines[filled[0]]
    try:
        return read_logger((row.replace(",", " ") if "." in row else row).replace(";", " ").split() or [""])
    except InputError as error:
        error.place = error.place.replace("line", f"line {filled[0] + 1}, value")
        raise


def _from_pairs(table: DataTable) -> DataTable:
    """Old records put several pairs of time and value in each row."""
    width = len(table.headings)
    if width < 4 or width % 2 or len(table.values) < 3 or table.has_headings:
        return table
    pairs = _reshaped(table, 2)
    pairs = pairs.rows(np.asarray(np.isfinite(pairs.values).any(axis=1)))
    times_rising, values_rising = np.mean(np.diff(pairs.values, axis=0) > 0, axis=0)
    return pairs if times_rising >= 0.95 and values_rising <= 0.9 else table


def _reshaped(table: DataTable, width: int) -> DataTable:
    values = table.values.reshape(-1, width)
    lines = np.repeat(table.lines, len(table.headings) // width)
    return DataTable(values, lines, (parse_heading(""),) * width, tuple(range(width)), table.titles, table.notes)


def _is_wrapped(table: DataTable, channel_given: bool) -> bool:
    """Whether rows with no time column hold consecutive samples of one channel, or one sample of each of several."""
    if table.logger or all(h.quantity is not None or names_vertical(h.name) for h in table.headings):
        return False
    rows = table.values[np.isfinite(table.values).all(axis=1)]
    if len(table.values) == 1 or stated_count(table.titles)[0] == np.isfinite(table.values).sum():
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
    raise at_line(table.lines[0], problem, cure + " If not, save the file with one number in each row.")


def _unwrapped(table: DataTable) -> DataTable:
    kept = np.ones(table.values.shape, bool)
    for row in (0, -1):  # a count may stand alone in the first row, and the last row need not be full
        kept[row, np.flatnonzero(np.isfinite(table.values[row])).max(initial=0) + 1 :] = False
    column = _reshaped(table, 1).rows(kept.ravel())
    if len(kept) > 1 and not kept[0].all() and not _leading_count(column.values[:, 0]):
        raise at_line(table.lines[0], "this row is shorter than the others.", "If it is a header, delete it.")
    note = f"Each row was read as {len(table.headings)} consecutive samples of one channel."
    return replace(column, notes=(*table.notes, note))


def _leading_count(values: Array) -> int:
    """How many of the first numbers are a bare header: the count of the rest, alone or beside a time step."""
    for size in (1, 2):
        rest = len(values) - size
        if len(values) > 12 and rest in values[:size] and np.abs(values[size:]).max() < rest:
            return size
    return 0

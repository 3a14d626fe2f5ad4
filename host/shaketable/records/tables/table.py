"""The one tolerant reader of tables, under column records and sensor logs."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.records.options import Given
from shaketable.records.tables.dialect import Dialect, clock_s, find_dialect
from shaketable.records.tables.headings import Heading, find_headings, parse_heading, parse_unit
from shaketable.records.trace import MAX_SAMPLES, Unit, at_line, shown

MAX_COLUMNS = 256
MAX_TITLE_LINES = 1000

_CHUNK_LINES = 4096
_COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A|##+[,;\t])|%|//|!)")  # but not Excel's #REF! and its kin
_SUMMARY = re.compile(r"\W*(total|sum|max|min|mean|average|avg|peak|rms|count|end|note|source)", re.I)
_SETTING_OR_TIME = re.compile(r"[:=]|dt|step|rate|npts|^\W*t\b", re.I)
_FAILED_CELL = re.compile(r"\s*(-?nan|-?inf|#?n/a|#[a-z/0]+[!?])[\s,;]*", re.I)
_WORD = re.compile(r"[^\W\d]{2}")
_SENSOR = re.compile(
    r"((sensor|device|node|channel|floor|level|imu|mac) ?)(name|id|tag|address|type|no|number)?|id|address"
)
_SPECTRUM = re.compile(r"(natural )?(period|periode|periodo|freq|frequency|frequence|frequenz|frecuencia|tn)|.*\bhz")
_ORDINATE = re.compile(r"p?s[avd]\b|spectral|pseudo")
_WEIGHT = re.compile(r"\b(mass[ae]?|weight|gewicht|poids|peso)\b")
_OTHER_BLOCK = re.compile(r"\b(velocit|displacement)", re.I)
_MEND = "Correct that line or delete it."

_Kind = Literal["number", "clock", "text"]


@dataclass(frozen=True)
class DataTable:
    """The columns that hold numbers or clock times. An empty cell is NaN."""

    values: Array
    lines: NDArray[np.int64]  # each row's line in the file, from 1
    headings: tuple[Heading, ...]
    places: tuple[int, ...]  # each column's among those of the file, from 0; −1 for a time from elsewhere
    titles: tuple[str, ...]  # the lines above the data
    notes: tuple[str, ...] = ()
    last_row_short: bool = False
    logger: str = ""  # the name of a known layout
    origin: str = ""  # "simulated" or "emulated", if the file says so
    given: Given = field(default_factory=Given)

    @property
    def has_headings(self) -> bool:
        return any(heading.text for heading, place in zip(self.headings, self.places, strict=True) if place >= 0)

    def rows(self, wanted: slice | NDArray[np.bool_]) -> "DataTable":
        return replace(self, values=self.values[wanted], lines=self.lines[wanted])


def read_table(lines: Sequence[str], *, in_time: bool = True) -> DataTable:
    """The numbers under their headings. If they are to run ``in_time``, a table of another kind is refused."""
    sample = _sample(lines)
    dialect = find_dialect(sample)
    kinds = _column_kinds([dialect.split(line) for line in sample], dialect)
    reader = _Rows(lines, dialect, kinds)
    start = reader.first()
    stop = reader.last() + 1
    if stop - start > MAX_SAMPLES:
        raise InputError(f"there are more than {MAX_SAMPLES:,} rows.", "Save only the part that you need.")
    reader.check_no_units_in_cells(start)
    above = [index for index in range(start) if re.search(r"\w", lines[index])]
    if above:
        reader.check_not_spoilt(above[-1])
    texts, reader.heading_line = find_headings([lines[index] for index in above], dialect, len(kinds), reader.used)
    if in_time:
        _check_is_a_series(texts, [dialect.split(line) for line in lines[start : min(stop, start + 200)]], start + 1)
    chunks = [reader.read(i, min(i + _CHUNK_LINES, stop)) for i in range(start, stop, _CHUNK_LINES)]
    values = np.concatenate([rows for rows, _ in chunks])
    headings = [parse_heading(texts[index]) for index in reader.used]
    for column, heading in enumerate(headings):
        if kinds[reader.used[column]] == "clock":
            headings[column] = Heading(heading.text, heading.name, "time", Unit("time", 1.0, "s"))
            values[:, column] = unwrapped_clock(values[:, column])
        elif _is_in_grams(heading, values[:, column]):
            headings[column] = replace(heading, quantity="other", unit=None)
        elif heading.quantity == "time" and _is_shaking(values[:, column]):
            headings = [parse_heading("")] * len(headings)  # a mere title, or headings that are out of step
            break
    _join_split_times(headings, values)
    unread = [text for index, text in enumerate(texts) if index not in reader.used and parse_heading(text).unit]
    notes = [f"The column {shown(text)} holds no numbers, and was left out." for text in unread]
    if above and re.match(r"\s*[-+.]?\d|[^=:]?[-+]?\S?[.,]\d+\S?\s*$", lines[above[-1]]):
        notes.append(f"Line {above[-1] + 1}, {shown(lines[above[-1]])}, was taken as a title, not as the first row.")
    trailer = next((i for i in range(stop, len(lines)) if lines[i] and re.search(r"\w", lines[i])), None)
    if trailer and not re.match(r"\W*end\b", lines[trailer], re.I):
        notes.append(f"The text from line {trailer + 1} on was not read as data.")
    return DataTable(
        values=values,
        lines=np.concatenate([numbers for _, numbers in chunks]),
        headings=tuple(headings),
        places=tuple(reader.used),
        titles=tuple(lines[:start]),
        notes=tuple(notes),
        last_row_short=len(dialect.split(lines[stop - 1])) <= reader.used[-1] or bool(np.isnan(values[-1, -1])),
    )


def unwrapped_clock(times_s: Array) -> Array:
    """Minutes and seconds past the hour, or a time of day past midnight, as times that go on rising."""
    for period_s in (3600, 86400):
        times_s = times_s + period_s * np.r_[0, np.cumsum(np.abs(np.diff(times_s) + period_s) < 60)]
    return times_s


def _check_is_a_series(headings: Sequence[str], rows: Sequence[Sequence[str]], line: int) -> None:
    """``rows`` are the cells of the first rows, which begin at ``line``."""
    names = [parse_heading(text).name for text in headings]
    unsigned = not any(cell.startswith("-") for row in rows for cell in row)
    if len(names) > 1 and (_SPECTRUM.fullmatch(names[0]) or (unsigned and _ORDINATE.match(names[1]))):
        problem = f"its columns are {shown(headings[0])} and {shown(headings[1])}, so this is a spectrum, not a motion."
        raise at_line(line, problem, "Use the file of acceleration against time.")
    for column, name in enumerate(names):
        cells = [row[column] for row in rows if column < len(row) and row[column]]
        labels = set(cells)
        is_label = _SENSOR.fullmatch(name) and not any(re.fullmatch(r"[-+]?\d*[.,]\d+|-\d+", cell) for cell in labels)
        is_word = not any(re.search(r"\d[.,]\d|^[-+]?\d+$|^nan$", cell, re.I) for cell in labels)
        # Labels take turns, where a quiet sensor's whole numbers would wander.
        turns = sum(a != b for a, b in pairwise(cells))
        if (is_label or is_word) and 1 < len(labels) <= min(8, len(cells) / 8) and turns > 0.3 * len(cells):
            problem = f"the rows take turns between several sensors ({', '.join(map(shown, sorted(labels)))})."
            raise at_line(line, problem, "Save each sensor's rows as a file of its own, or give each its own column.")


def _is_shaking(values: Array) -> bool:
    """Whether a column swings about zero, as no time does."""
    return bool(np.mean(values < 0) > 0.1 and np.mean(np.diff(values) < 0) > 0.1)


def _is_in_grams(heading: Heading, values: Array) -> bool:
    """Whether a column's "g" is a weight. The acceleration of a mass would swing below zero."""
    in_g = heading.unit is not None and heading.unit.name in ("g", "mg")
    is_weight = _WEIGHT.search(heading.name) and parse_heading(heading.name).quantity is None
    return bool(in_g and is_weight and np.mean(values < 0) < 0.1)


def _join_split_times(headings: Sequence[Heading], values: Array) -> None:
    """Where whole seconds have their fraction in the next column, put the full time in both, each in its own unit."""
    for column, heading in enumerate(headings[1:], 1):
        if heading.unit is None or heading.unit.quantity != "time" or heading.unit.to_si >= 1:
            continue
        whole_s, part_s = values[:, column - 1], values[:, column] * heading.unit.to_si
        restarts = np.diff(part_s) < 0
        carries = restarts.any() and (np.diff(whole_s)[restarts] != 0).all()
        if carries and headings[column - 1].quantity == "time" and (whole_s % 1 == 0).all() and part_s.max() < 1:
            minutes = np.r_[0, np.cumsum(np.diff(whole_s) == -59)]
            values[:, column - 1] = whole_s + 60 * minutes + part_s
            values[:, column] = values[:, column - 1] / heading.unit.to_si


def _sample(lines: Sequence[str]) -> list[str]:
    """Lines from all through the file that look like data: more digits than letters, if there are any such."""
    picked = [line for line in lines[:: len(lines) // 101 + 1 | 1] if re.search(r"\d", line)]
    picked = picked or [line for line in lines[:MAX_TITLE_LINES] if re.search(r"\d", line)]
    if any(len(line) > 60 * MAX_COLUMNS for line in picked):
        raise _too_wide()
    picked = [line for line in picked if not _COMMENT.match(line)]
    return [line for line in picked if sum(map(str.isdigit, line)) >= sum(map(str.isalpha, line)) / 4] or picked


def _too_wide() -> InputError:
    return InputError(f"a row has more than {MAX_COLUMNS} columns.", "Save the data with one row for each sample.")


def _no_numbers() -> InputError:
    cure = "Check that it is the right file. From a spreadsheet or an app, save the data as CSV or xlsx."
    return InputError("no rows of numbers were found, and it is in no record format that shaketable knows.", cure)


def _column_kinds(rows: list[list[str]], dialect: Dialect) -> list[_Kind]:
    def kind(cell: str) -> _Kind | None:
        value = dialect.value(cell)
        if value is None:
            return "text" if clock_s(cell) is None else "clock"
        return None if math.isnan(value) else "number"

    kinds = [[kind(cell) for cell in row] for row in rows]
    kinds = [row for row in kinds if "number" in row]
    # Titles hold numbers too, but seldom begin with one.
    kinds = [row for row in kinds if next(filter(None, row)) != "text"] or kinds
    counts = Counter(map(len, kinds))
    usual = [n for n, times in counts.items() if times == max(counts.values()) or times > max(2, len(kinds) / 10)]
    width = max(usual, default=0)
    if width > MAX_COLUMNS:
        raise _too_wide()
    votes = [Counter(row[i] for row in kinds if i < len(row) and row[i]) for i in range(width)]
    result: list[_Kind] = []
    for vote in votes:
        # A column with even a few numbers is one of numbers, so that its bad cells are reported.
        numeric = vote["number"] > vote.total() / 5
        result.append("clock" if vote["clock"] > vote.total() / 2 else "number" if numeric else "text")
    if "number" not in result:
        raise _no_numbers()
    return result


class _Rows:
    """Turns lines into rows of the used columns: by numpy where they are clean, cell by cell where they are not."""

    def __init__(self, lines: Sequence[str], dialect: Dialect, kinds: list[_Kind]) -> None:
        self.lines, self.dialect, self.kinds = lines, dialect, kinds
        self.used = [i for i, kind in enumerate(kinds) if kind != "text"]
        self.heading_line = ""

    def first(self) -> int:
        for index, line in enumerate(self.lines[:MAX_TITLE_LINES]):
            if self._is_data(line) and not self._is_title(index):
                return index
        raise _no_numbers()

    def last(self) -> int:
        filled = (index for index in range(len(self.lines) - 1, -1, -1) if self.lines[index].strip(" \t,;"))
        for count, index in enumerate(filled):
            line = self.lines[index]
            if count == MAX_TITLE_LINES:
                raise at_line(index + 1, "the file goes on with text that is not data.", "Delete the text.")
            if self._is_data(line) or (self._is_damaged(line) and not _SUMMARY.match(line)):
                return index
        raise _no_numbers()

    def read(self, start: int, stop: int) -> tuple[Array, NDArray[np.int64]]:
        quick = self._read_quickly(self.lines[start:stop])
        if quick is not None:
            return quick, np.arange(start + 1, stop + 1)
        rows = {index + 1: row for index in range(start, stop) if (row := self._row(index))}
        return np.array(list(rows.values())).reshape(-1, len(self.used)), np.array(list(rows), dtype=np.int64)

    def check_not_spoilt(self, index: int) -> None:
        """Report a first row with a bad cell, which would otherwise pass for headings."""
        line = self.lines[index]
        if _FAILED_CELL.fullmatch(line):
            raise at_line(index + 1, f"{shown(line)} is not a number.", _MEND)
        if self._is_data(line) or not self._is_damaged(line) or _SETTING_OR_TIME.search(line):
            return
        if re.match(r"\s*[^\W\d]", line) and not re.search(r"(?<![\w^*])\d", line):
            return  # names such as "A0, A1 (m/s2)", whose digits are no numbers
        others = self.dialect.split(line)[1:]
        if not _WORD.search(line) or any(re.fullmatch(r"[-+]?(\d*[.,]\d+([eE].*)?|0)", c) for c in others):
            self._row(index)

    def check_no_units_in_cells(self, index: int) -> None:
        """Such a column would pass for text, and be left out."""
        for cell in self.dialect.split(self.lines[index]):
            if (match := re.fullmatch(r"[-+]?[\d.,]{1,30} ?(\D.{0,9})", cell)) and parse_unit(match[1]):
                cure = "Move the unit to the heading, as in 'time (s)'."
                raise at_line(index + 1, f"{shown(cell)} has a unit in the cell.", cure)

    def _cell(self, cell: str, column: int) -> float | None:
        value = self.dialect.value(cell)
        return clock_s(cell) if self.kinds[column] == "clock" and value is None else value

    def _values(self, line: str) -> list[float | None]:
        """The used cells of a line that may be data. None stands for one that is no number."""
        cells = self.dialect.split(line) if re.search(r"\d", line) and not _COMMENT.match(line) else []
        return [self._cell(cells[i], i) for i in self.used if i < len(cells)]

    def _is_data(self, line: str) -> bool:
        filled = [value for value in self._values(line) if value is None or not math.isnan(value)]
        return bool(filled) and filled[0] is not None

    def _is_title(self, index: int) -> bool:
        """A line that begins with a number, such as "1940 El Centro", or that has headings below it."""
        line = self.lines[index]
        cells = [cell for cell in self.dialect.split(line) if cell]
        words = [cell for cell in cells if self.dialect.value(cell) is None and _WORD.search(cell)]
        if len(words) > self.kinds.count("text") and (len(words) > 1 or len(cells) != len(self.kinds)):
            return True
        if len(self.kinds) == 1 and len(cells) == 2 and cells[0].isdigit():
            return True  # a count and a time step
        following = [line for line in self.lines[index + 1 : index + 8] if re.search(r"\w", line)][:3]
        if len(self.used) == 2 and re.fullmatch(r"[1-9]\d+", cells[0]) and self._starts_times(following):
            return True  # a year or a count
        if len(cells) >= len(self.used) and not words:
            return False
        return any(not re.search(r"\d", line) and not _SUMMARY.match(line) for line in following)

    def _starts_times(self, lines: list[str]) -> bool:
        """Whether the first column climbs by one small step, from zero or from that step."""
        times = [time for line in lines for time in self._values(line)[:1] if time is not None]
        if len(times) < 3 or not 0 < (step := times[1] - times[0]) < 1:
            return False
        return math.isclose(times[2] - times[1], step, rel_tol=0.01) and 0 <= times[0] < 1.01 * step

    def _is_damaged(self, line: str) -> bool:
        """Not data as it stands, but more like a spoilt row than like a title or a trailer."""
        values = self._values(line)
        if not _WORD.search(line):
            return len(values) == len(self.used) and None in values
        numbers = [value for value in values if value is not None and not math.isnan(value)]
        return len(self.dialect.split(line)) == len(self.kinds) and len(numbers) == len(self.used) - 1 > 0

    def _read_quickly(self, chunk: Sequence[str]) -> Array | None:
        if self.dialect.padded or not self._is_data(chunk[0]):
            return None
        separator = self.dialect.separator
        if self.dialect.decimal == ",":
            if separator == "," or any("." in line for line in chunk):
                return None
            chunk = [line.replace(",", ".") for line in chunk]
        converters: dict[int | str, Callable[[str], float | None]]  # any number will do for a cell of text
        converters = {i: clock_s if kind == "clock" else len for i, kind in enumerate(self.kinds) if kind != "number"}
        try:
            rows = np.loadtxt(chunk, delimiter=separator, comments=None, quotechar='"', converters=converters, ndmin=2)
        except (ValueError, TypeError):
            return None
        clean = rows.shape == (len(chunk), len(self.kinds)) and np.isfinite(rows).all()
        return rows[:, self.used] if clean else None

    def _row(self, index: int) -> list[float] | None:
        line = self.lines[index]
        cells = self.dialect.split(line)
        if not any(cells) or line == self.heading_line:
            return None
        if _COMMENT.match(line):
            if _OTHER_BLOCK.search(line):
                cure = "Keep only the acceleration, or delete this line if it is just a remark."
                raise at_line(index + 1, f"another block of data seems to begin here: {shown(line)}.", cure)
            return None
        row = []
        for column in self.used:
            value = self._cell(cells[column], column) if column < len(cells) else math.nan
            if value is None:
                raise at_line(index + 1, f"{shown(cells[column])} in column {column + 1} is not a number.", _MEND)
            row.append(value)
        if any(self.dialect.value(cell) is not None for cell in cells[len(self.kinds) :] if cell):
            raise at_line(index + 1, f"this row has {len(cells)} cells, and the others have {len(self.kinds)}.", _MEND)
        return row

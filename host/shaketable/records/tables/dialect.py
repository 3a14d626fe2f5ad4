"""How a table is written: its separator, its decimal mark, and what counts as a number in a cell."""

import csv
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

from shaketable.core.errors import InputError
from shaketable.records.providers.blocks import number, numbers_in

MISSING = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "--"})

_CLOCK = re.compile(
    r"(?:(?:\d{1,4}[-/. ](?:\d\d?|[a-z]{3,9})|[a-z]{3,9} \d\d?,?)[-/. ]\d{1,4}[T _-]+)?"
    r"(?:(\d\d?):)?(\d\d?):(\d\d(?:[.,]\d+|:\d{3,4})?)"
    r" ?([AP]M)? ?(?:Z|UTC|[-+]\d\d:?\d\d)?",
    re.ASCII | re.I,
)
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}(?:[,'’ \xa0\u202f]\d{3})+(?:\.\d*)?", re.ASCII),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}(?:[.'’ \xa0\u202f]\d{3})+(?:,\d*)?", re.ASCII),
}
_ONE_COMMA = re.compile(r"\s*([-+−]?\d+)(?:,(\d+)([eE][-+]?\d+)?)?\s*", re.ASCII)


@dataclass(frozen=True)
class Dialect:
    separator: str | None  # None: any run of spaces or tabs
    decimal: str = "."
    padded: bool = False  # columns lined up with as many tabs as it takes
    margin: int | None = None  # an empty column, past which stand only someone's own sums and remarks

    def split(self, line: str) -> list[str]:
        if self.separator is None:
            return self._split_at_spaces(line)
        cells = line.split(self.separator)
        if '"' in line:
            try:
                cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            except csv.Error:
                return [line]
        if self.margin and not any(cells[self.margin : self.margin + 1]):
            cells[self.margin :] = [""] * len(cells[self.margin :])
        return [cell.strip() for cell in cells if cell.strip() or not self.padded]

    def value(self, cell: str) -> float | None:
        """The number in a cell: NaN if it is marked as missing, None if it is anything else."""
        cell = cell.strip("'").removesuffix("...").rstrip("\\&;").replace("−", "-")  # marks that end or continue a row
        if cell.lower() in MISSING:
            return math.nan
        if _GROUPED[self.decimal].fullmatch(cell):
            cell = re.sub(rf"[^-\d{self.decimal}]", "", cell)
        elif self.decimal == "," and "." in cell:
            return None
        return number(cell.replace(self.decimal, "."))

    def _split_at_spaces(self, line: str) -> list[str]:
        if '"' in line:
            return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
        cells = line.split()
        run_together = any(cell.count(".") > 1 for cell in cells) and "," not in line and ";" not in line
        if run_together and (values := numbers_in(line)):
            return [repr(value) for value in values]  # fixed-width numbers that run together
        return cells


def clock_s(cell: str) -> float | None:
    """Seconds since midnight for a cell such as ``2025-04-11 11:49:50.125`` or ``49:50.1``."""
    match = _CLOCK.fullmatch(cell.strip())
    if not match:
        return None
    hours = int(match[1] or 0)
    if match[4]:
        hours = hours % 12 + 12 * (match[4].upper() == "PM")
    return hours * 3600 + int(match[2]) * 60 + float(match[3].replace(",", ".").replace(":", "."))


def find_dialect(sample: Sequence[str]) -> Dialect:
    """The dialect under which most of the sample's digits are parts of numbers. Of equals, the earlier wins."""
    separators: list[str | None] = [s for s in ";\t|," if sum(s in line for line in sample) > len(sample) / 4]
    candidates = [Dialect(separator, decimal) for separator in [*separators, None] for decimal in ".,"]
    # A number in a title must not make spaces win over tabs, which would hide the empty cells.
    numeric = [line for line in sample if not line.lstrip()[:1].isalpha()]
    judged = numeric if len(numeric) > len(sample) / 2 else sample
    best = max(candidates, key=lambda dialect: _score(dialect, judged))
    if best.separator == "," and _is_one_column_with_decimal_commas(sample):
        return Dialect(None, ",")
    split_numbers = sum(re.search(r"(^|[, ])(-0,\d|0,0\d)", line) is not None for line in sample)
    if best == Dialect(",") and split_numbers > len(sample) / 20 and not any("." in line for line in sample):
        cure = "Save it with semicolons between the columns, or with decimal points."
        raise InputError("commas seem to be both the decimal mark and the separator.", cure)
    if best.separator == "\t":
        rows = [row for row in map(best.split, sample) if any(cell and best.value(cell) is not None for cell in row)]
        if len({sum(map(bool, row)) for row in rows}) == 1 and len({len(row) for row in rows}) > 1:
            return Dialect("\t", best.decimal, padded=True)
    filled = Counter(column for line in judged for column, cell in enumerate(best.split(line)) if cell)
    last = max((column for column, rows in filled.items() if rows > len(judged) / 4), default=0)
    return replace(best, margin=next(column for column in count(last) if not filled[column]))


def _score(dialect: Dialect, sample: Sequence[str]) -> float:
    score = 0.0
    for line in sample:
        for cell in dialect.split(line):
            if dialect.value(cell) is not None or clock_s(cell) is not None:
                # 1,234 is more likely to have a decimal mark than a thousands mark.
                score += sum(map(str.isdigit, cell)) - 0.5 * bool(_GROUPED[dialect.decimal].fullmatch(cell))
    return score


def _is_one_column_with_decimal_commas(sample: Sequence[str]) -> bool:
    """``0,0063`` is one number, unless the parts before the commas count upwards like times."""
    rows = [line for line in sample if not re.search(r"[^\W\deE]", line)]
    matches = [match for match in map(_ONE_COMMA.fullmatch, rows) if match]
    if not matches or len(matches) < 0.9 * len(rows):
        return False
    if any(match[1] == "-0" or match[3] or re.match(r"0\d", match[2] or "") for match in matches):
        return True
    firsts = [float(match[1].replace("−", "-")) for match in matches]
    return sum(b > a for a, b in pairwise(firsts)) < 0.9 * (len(firsts) - 1)

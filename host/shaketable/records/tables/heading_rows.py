"""Finding the columns' headings among the lines above a table's data."""

import re
from collections.abc import Sequence

from shaketable.records.tables.dialect import Dialect
from shaketable.records.tables.headings import is_foreign_unit, parse_heading, parse_unit

_COUNT_AND_STEP = re.compile(r"\s*\d+[\s,;]+0?\.\d+\s*")
_SETTING = re.compile(r"(?<![-+]\d\d)[=:][\s,;]*[-+.]?\d")  # such as "dt = 0.02", but not a time zone
_ALONG = re.compile(r"\W*(time|t\b|period|freq)(?!.*(step|interval|rate))", re.I)  # heads a first column


def find_headings(above: Sequence[str], dialect: Dialect, width: int, used: list[int]) -> tuple[list[str], str]:
    """A heading for each column, and the last line of headings. A row of units joins the row of names above it."""
    rows = [(line, cells) for line in above[-4:] if (cells := _heading_cells(line, dialect, width, used))]
    if not rows:
        return [""] * width, ""
    line, lower = rows[-1]
    if len(rows) == 1:
        return lower, line
    upper = rows[-2][1]
    stated = [cell.strip("()[]-") for cell in lower]
    units = [parse_unit(stated[i]) or is_foreign_unit(stated[i]) for i in used if stated[i]]
    if sum(map(bool, units)) > len(units) / 2:
        return [_with_unit(name, unit) for name, unit in zip(upper, stated, strict=True)], line

    def meaning(cells: list[str]) -> int:
        return sum(parse_heading(cells[i]).quantity is not None for i in used)

    return upper if meaning(upper) == len(used) > 1 and not meaning(lower) else lower, line


def _with_unit(name: str, unit: str) -> str:
    own = parse_heading(name).unit
    return name if not unit or (own and own == parse_unit(unit)) else f"{name} ({unit})"


def _heading_cells(line: str, dialect: Dialect, width: int, used: list[int]) -> list[str] | None:
    line = line[: 200 * width]
    if re.match(r"\s*(#|%|//|!)\s*\w", line):
        line = line.lstrip().lstrip("#%/!")
    if line.startswith("DataSequence:"):  # Taiwan's weather administration
        line = line.partition(":")[2].replace("(+)", "").replace(";", " ")
    first_cell = re.split(r"[,;\t]|\s{2}|(?<=[)\]])\s+(?![=:])", line.strip())[0]
    is_setting = _SETTING.search(line) and (re.search("[=:]", first_cell) or not _ALONG.match(first_cell))
    if is_setting or line.lower().startswith("sep=") or _COUNT_AND_STEP.fullmatch(line):
        return None
    if width == 1:
        return [line.strip(' \t",;')]
    phrases = re.findall(r"[\s,;]*([^()\[\]]+[(\[][^)\]]*[)\]])", line) if line.rstrip()[-1:] in ")]" else []
    splits = [dialect.split(line)]
    if dialect.separator is None:
        # A space may part two headings, or a name from its unit.
        words = re.findall(r'"[^"]*"|[^\s(\[]+(?:\s?[(\[][^)\]]*[)\]])?|[(\[][^)\]]*[)\]]', line)
        splits = [re.split(r"\s{2,}|\t", line.strip()), words, phrases, *splits]
    splits += [Dialect(separator).split(line) for separator in ",;\t"]
    for cells in [*splits, phrases]:
        cells = [cell.strip(' "') for cell in cells]
        while len(cells) > width and not cells[-1]:
            cells.pop()
        if used[-1] < len(cells) <= width or (len(cells) > width and dialect.separator and cells == splits[0]):
            cells = (cells + [""] * width)[:width]
            if sum(bool(cells[i]) for i in used) >= min(2, len(used)) or parse_heading(cells[used[-1]]).unit:
                return cells
    return None

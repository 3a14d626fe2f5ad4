"""Logs of positions: Tracker's exports, and a laboratory's displacement sensors."""

import re
from collections.abc import Sequence
from dataclasses import replace

from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.terms import UNIT
from shaketable.records.tables.headings import Heading, parse_heading
from shaketable.records.tables.naming import settle_with
from shaketable.records.tables.table import DataTable

_ACROSS = "x"  # in Tracker; y is upward, and its other columns are worked out from these two
TRACKER = "Tracker"


def with_positions(table: DataTable, data: Sequence[int]) -> DataTable:
    """The table with its positions as the sensors, if the unit given is a length or if it holds nothing else."""
    headings = table.headings
    given = table.given.unit
    length = given if given and given.quantity == "displacement" else None
    if any(headings[column].told for column in data):
        return table
    names = {headings[column].name for column in data if not headings[column].unit}
    if given is None and not table.logger and _ACROSS in names and names <= {"x", "y", "frame", "pixelx", "pixely"}:
        cure = Message("If they are, give ", UNIT, " as m, cm or mm: Tracker does not export it. ")
        raise InputError(
            "a bare x or y usually heads positions, and nothing says that these are accelerations.",
            cure + settle_with(table, {next(c for c in data if headings[c].name == _ACROSS): "roof_mm"}),
        )
    if length is None and (given or any(headings[column].quantity in (None, "acceleration") for column in data)):
        return table
    positions = [
        column
        for column in data
        if headings[column].quantity in (None, "displacement") and (headings[column].unit or length)
    ]
    tracked = [column for column in positions if headings[column].name == _ACROSS]
    chosen = tracked or positions
    if not chosen:
        return table

    renamed = dict(zip(tracked, _track_names(table, len(tracked)), strict=True))

    def settled(column: int, heading: Heading) -> Heading:
        if column in renamed:
            heading = replace(heading, text=renamed[column], name=parse_heading(renamed[column]).name)
        if column in chosen:
            return replace(heading, quantity="displacement", unit=heading.unit or length, told=True)
        return replace(heading, quantity="other") if column in data else heading

    logger = table.logger or (TRACKER if tracked else "")
    return replace(table, headings=tuple(settled(*each) for each in enumerate(headings)), logger=logger)


def _track_names(table: DataTable, count: int) -> list[str]:
    """Tracker writes them in the line above the headings, which are the last title."""
    cells = [cell.strip() for title in table.titles[-2:-1] for cell in re.split(r"[\t,;]", title) if cell.strip()]
    return cells if len(set(cells)) == len(cells) == count else [f"track {number + 1}" for number in range(count)]

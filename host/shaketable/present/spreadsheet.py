"""CSV files for a spreadsheet, in which users' text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from shaketable.core.files import writing


def write_csv(
    path: str | Path,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    overwrite: bool = False,
    digits: int = 6,
) -> None:
    """Write a table. None is an empty cell, and text that a spreadsheet would run gets a leading apostrophe."""
    # With the byte-order mark, Excel reads names in any alphabet.
    with (
        writing(path, overwrite) as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        table = csv.writer(file)
        for row in (headings, *rows):
            table.writerow(_cell(value, digits) for value in row)


def _cell(value: object, digits: int) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return str(value)
    if isinstance(value, float):
        return f"{value:.{digits}g}"
    text = " ".join(str(value).replace("\0", "").split())
    # A spreadsheet runs a cell that begins so. Where its separator is the semicolon, a cell also begins after one.
    return re.sub(r"(^|;)([ \"]*[-+=@＋－＝＠])", r"\1'\2", text)

"""A folder of handouts as one table for a spreadsheet."""

import csv
import json
import re
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from shaketable.core.errors import InputError
from shaketable.core.files import check_target, writing
from shaketable.core.messages import joined
from shaketable.core.text import read_text
from shaketable.lessons.handout import HANDOUT_FORMAT, RECORD_ID
from shaketable.rig.problems import refuse_newer

_LARGEST_BYTES = 50_000_000
_RECORD = re.compile(rf"""<script\b[^<>]{{0,200}}\bid=["']?{RECORD_ID}[^<>]{{0,200}}>([^<]*)</script>""", re.IGNORECASE)
_PAGES = (".html", ".htm")
_NOT_PAGES = (".pdf", ".mht", ".mhtml", ".webarchive", ".doc", ".docx", ".zip")


class _HandoutRecord(BaseModel):
    """The order of the fields is that of the columns."""

    model_config = ConfigDict(allow_inf_nan=False)

    lesson: str
    group: str = ""
    group_number: int | None = None
    class_code: str | None = None
    created: str = ""
    source: str
    rig: str = ""
    prediction: str = ""
    answer: str = ""
    matched: bool | None = None
    warnings: tuple[str, ...] = ()
    results: dict[str, float | None]


@dataclass(frozen=True)
class Collected:
    """The table that was written, and how many handouts are in it."""

    path: Path
    handouts: int
    skipped: tuple[str, ...]  # each file, and why


def collect_handouts(folder: str | Path, path: str | Path, *, overwrite: bool = False) -> Collected:
    """A row for each handout in ``folder`` and the folders inside it. Other pages are named and left out."""
    folder = Path(folder)
    path = check_target(path, overwrite)
    if not folder.is_dir():
        raise InputError("there is no such folder.", "Give the folder that holds the handouts.", folder)
    if path.suffix.lower() != ".csv":
        raise InputError("this will be a CSV file.", "End the name with .csv.", path)
    found = []
    skipped: list[str] = []
    for file in sorted(folder.rglob("*")):
        if file.suffix.lower() in (*_PAGES, *_NOT_PAGES) and file.is_file() and not file.name.startswith("."):
            name = file.relative_to(folder).as_posix()
            try:
                found.append((name, _read(file)))
            except InputError as error:
                skipped.append(joined(" ", filter(None, (f"{name}:", error.problem, error.cure))))
    if not found:
        cure = joined("\n", [*skipped[:10], "Give the folder with the .html files that the lessons wrote."])
        raise InputError("there is no handout here.", cure, folder)

    found.sort(key=lambda pair: (pair[1].lesson, pair[1].group_number or 0, pair[1].group.casefold(), pair[1].created))
    fields = [name for name in _HandoutRecord.model_fields if name != "results"]
    results = list(dict.fromkeys(name for _, record in found for name in record.results))
    headings = ["file", *fields, *(f"result_{name}" if name in ("file", *fields) else name for name in results)]
    # With the byte-order mark, Excel reads names in any alphabet.
    with (
        writing(path, overwrite) as scratch,
        scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as out,
    ):
        table = csv.writer(out)
        table.writerow(map(_cell, headings))
        for name, record in found:
            row = [name, *(getattr(record, field) for field in fields), *map(record.results.get, results)]
            table.writerow(map(_cell, row))
    return Collected(path, len(found), tuple(skipped))


def _read(file: Path) -> _HandoutRecord:
    cure = "Ask for the .html file as the lesson wrote it."
    if file.suffix.lower() in _NOT_PAGES:
        raise InputError("only .html files can be read.", "Unpack it first." if file.suffix.lower() == ".zip" else cure)
    if (record := _RECORD.search(read_text(file, _LARGEST_BYTES))) is None:
        raise InputError("this is not a handout, or it was cut short or saved by another program.", cure)
    try:
        data = json.loads(record[1])
        if isinstance(data, dict):
            refuse_newer(data, HANDOUT_FORMAT, file)
        return _HandoutRecord.model_validate(data)
    except (json.JSONDecodeError, RecursionError, ValidationError):
        raise InputError("this handout's results are damaged.", cure) from None


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    text = " ".join((" ".join(value) if isinstance(value, tuple) else str(value)).replace("\0", "").split())
    # A spreadsheet runs a cell that begins so. Where its separator is the semicolon, a cell also begins after one.
    return re.sub(r"(^|;)([ \"]*[-+=@＋－＝＠])", r"\1'\2", text)

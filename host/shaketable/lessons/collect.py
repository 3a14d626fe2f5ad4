"""A folder of handouts as one table for a spreadsheet, with the students' readings marked."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, field_validator

from shaketable.core.errors import InputError
from shaketable.core.files import check_target
from shaketable.core.messages import Message, joined, spell
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.ranges import Range
from shaketable.core.text import read_text
from shaketable.lessons.design_marks import mark_designs
from shaketable.lessons.handout import HANDOUT_FORMAT, PLOTS_FILE, RECORD_ID
from shaketable.lessons.homework import PHRASE, Homework
from shaketable.lessons.marking import Marker
from shaketable.lessons.tasks import Key, is_right, unseal
from shaketable.present.spreadsheet import write_csv
from shaketable.rig.problems import refuse_newer

_LARGEST_BYTES = 50_000_000
_RECORD = re.compile(rf"""<script\b[^<>]{{0,200}}\bid=["']?{RECORD_ID}[^<>]{{0,200}}>([^<]*)</script>""", re.IGNORECASE)
_REPORT_EVERY = 20
_PAGES = (".html", ".htm")
_NOT_PAGES = (".pdf", ".mht", ".mhtml", ".webarchive", ".doc", ".docx", ".zip")
_COLUMNS = {
    "lesson",
    "group",
    "group_number",
    "class_code",
    "created",
    "source",
    "rig",
    "prediction",
    "answer",
    "matched",
}


class _HandoutRecord(BaseModel):
    """What a handout carries. The order of the fields is that of the columns."""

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
    ranges: dict[str, tuple[float | None, float | None]] = {}
    frame_code: str | None = None
    readings: dict[str, float | None] = {}
    marking: Key = {}  # which only format 1 carries
    marking_code: str = ""
    evidence: dict[str, Any] = {}
    design: dict[str, Any] | None = None  # an assignment's entry
    unmarked: str = ""  # why, if it is

    @field_validator("marking", mode="before")
    @classmethod
    def _unsealed(cls, sealed: Any) -> Any:
        return unseal(sealed)

    @property
    def kind(self) -> frozenset[str]:
        """A lesson is known by its results, since its name is its file's, which a download can change."""
        return frozenset((*self.results, *self.readings))


@dataclass(frozen=True)
class Collected:
    """The table that was written.

    Attributes:
        path: The CSV file.
        handouts: How many rows it has.
        skipped: Each file that was left out, and why.
        remarks: Each handout that needs a second look, and why.
    """

    path: Path
    handouts: int
    skipped: tuple[str, ...]
    remarks: tuple[str, ...]

    @property
    def description(self) -> str:
        """What was written, in a sentence."""
        handouts = "1 handout" if self.handouts == 1 else f"{self.handouts} handouts"
        return f"Wrote {self.path}, with {handouts}."


@heavy
def collect_handouts(
    folder: str | Path,
    path: str | Path,
    *,
    phrase: str | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Collected:
    """A row for each handout in ``folder`` and the folders inside it. Other pages are named and left out.

    With the class ``phrase``, every handout is checked against it. Without, the phrase of most is taken to be right.
    """
    folder = Path(folder)
    path = check_target(path, overwrite)
    code = None if phrase is None else Homework(phrase, 1).class_code
    if not folder.is_dir():
        raise InputError("there is no such folder.", "Give the folder that holds the handouts.", folder)
    if path.suffix.lower() != ".csv":
        raise InputError("this will be a CSV file.", "End the name with .csv.", path)
    found, skipped = _read_all(folder, progress)
    everyone = _Class([record for _, record in found], code)
    remarks: list[str] = []
    rows = []
    designs = mark_designs([(record.group_number, record.design) for _, record in found], folder, progress)
    for (name, record), design in zip(found, designs, strict=True):
        own = list(filter(None, (record.unmarked, design.remark, *everyone.remarks(record))))
        remarks += [Message(name, ": ", text) for text in own]
        row = {"file": name, **record.model_dump(include=_COLUMNS), "warnings": " ".join(record.warnings)}
        row["remarks"] = spell(joined(" ", own), "window")
        row |= _marks(record) | design.cells
        values = record.results | {name: Range.from_data(*ends) for name, ends in record.ranges.items()}
        values |= {task: measured for task, (measured, _) in record.marking.items()}
        rows.append(row | {f"result_{key}" if key in row else key: value for key, value in values.items()})
    headings = list(dict.fromkeys(key for row in rows for key in row))
    write_csv(path, headings, [list(map(row.get, headings)) for row in rows], overwrite)
    return Collected(path, len(found), tuple(skipped), tuple(remarks))


def _marks(record: _HandoutRecord) -> dict[str, object]:
    """How many readings are right, then each one as typed, with its mark."""
    if not record.marking:
        return {f"typed_{task}": typed for task, typed in record.readings.items()}
    marks = {task: is_right(record.readings.get(task), *key) for task, key in record.marking.items()}
    cells: dict[str, object] = {
        "tasks_right": sum(mark is True for mark in marks.values()),
        "tasks_marked": sum(mark is not None for mark in marks.values()),
    }
    for task, mark in marks.items():
        cells[f"typed_{task}"] = record.readings.get(task)
        cells[f"right_{task}"] = mark
    return cells


class _Class:
    """What most of the handouts have in common, counted once."""

    def __init__(self, records: Sequence[_HandoutRecord], code: str | None) -> None:
        self._phrase_given = code is not None
        homework = [record for record in records if record.class_code]
        self._code = code or _commonest([str(record.class_code) for record in homework])
        self._handouts = Counter(record.kind for record in records)
        self._homework = Counter(record.kind for record in homework)
        self._buildings = Counter((record.kind, record.class_code, record.group_number) for record in homework)
        frames = defaultdict(list)
        for record in homework:
            frames[record.kind].append(record.frame_code or "")
        self._frames = {kind: _commonest(codes) for kind, codes in frames.items()}

    def remarks(self, record: _HandoutRecord) -> Iterator[str]:
        """Why this handout may not be the homework that was set."""
        kind = record.kind
        if not record.class_code:
            if self._phrase_given or 2 * self._homework[kind] > self._handouts[kind]:
                yield "This was not done as homework, so it is not on the group's own building."
            return
        if self._code is None:
            yield Message(
                "The handouts were made with different phrases. Give ", PHRASE, " to see which were mistyped."
            )
        elif record.class_code != self._code:
            yield (
                f"The class phrase was mistyped: its code is {record.class_code}, not {self._code}. So its building is "
                "not the one in the answer key."
            )
        if self._frames[kind] != (record.frame_code or ""):
            yield "It was not made with the frame or the homework file that most of the class used."
        if (sharing := self._buildings[kind, record.class_code, record.group_number]) > 1:
            yield f"There are {sharing} handouts with the group number {record.group_number}."


def _commonest(values: Sequence[str]) -> str | None:
    """The value that is more common than any other, if there is one."""
    counted = Counter(values).most_common(2)
    return None if not counted or (len(counted) == 2 and counted[0][1] == counted[1][1]) else counted[0][0]


def _read_all(folder: Path, progress: Progress | None) -> tuple[list[tuple[str, _HandoutRecord]], list[str]]:
    """The handouts by lesson and group, with their files' names, and why each other page was left out."""
    found = []
    skipped: list[str] = []
    marker = Marker(folder)
    files = sorted(filter(_may_be_a_handout, folder.rglob("*")))
    for done, file in enumerate(files):
        if progress is not None and done % _REPORT_EVERY == 0:
            progress("Marking the handouts", done / len(files))
        name = file.relative_to(folder).as_posix()
        try:
            found.append((name, _with_key(_read(file), marker)))
        except InputError as error:
            skipped.append(joined(" ", filter(None, (f"{name}:", error.problem, error.cure))))
    if not found:
        cure = joined("\n", [*skipped[:10], "Give the folder with the .html files that the lessons wrote."])
        raise InputError("there is no handout here.", cure, folder)
    found.sort(key=lambda pair: (pair[1].lesson, pair[1].group_number or 0, pair[1].group.casefold(), pair[1].created))
    return found, skipped


def _may_be_a_handout(file: Path) -> bool:
    unwanted = file.name.startswith(".") or file.name == PLOTS_FILE
    return file.suffix.lower() in (*_PAGES, *_NOT_PAGES) and not unwanted and file.is_file()


def _with_key(record: _HandoutRecord, marker: Marker) -> _HandoutRecord:
    """With the key in place of the samples, which are too large to keep for a whole school."""
    if not record.marking_code:
        return record
    try:
        return record.model_copy(update={"evidence": {}, "marking": marker.key(record.marking_code, record.evidence)})
    except InputError as error:
        return record.model_copy(update={"evidence": {}, "unmarked": f"{error.problem} {error.cure}"})


def _read(file: Path) -> _HandoutRecord:
    cure = "Ask for the .html file as the lesson wrote it."
    if file.suffix.lower() in _NOT_PAGES:
        raise InputError("only .html files can be read.", "Unpack it first." if file.suffix.lower() == ".zip" else cure)
    if (record := _RECORD.search(read_text(file, _LARGEST_BYTES))) is None:
        raise InputError("this is not a handout, or it was cut short or saved by another program.", cure)
    damaged = InputError("this handout's results are damaged.", cure)
    try:
        data = json.loads(record[1])
    except (ValueError, RecursionError):
        raise damaged from None
    if isinstance(data, dict):
        refuse_newer(data, HANDOUT_FORMAT, file)
    try:
        return _HandoutRecord.model_validate(data)
    except ValueError:
        raise damaged from None

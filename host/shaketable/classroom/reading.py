"""What a worker process does with an upload. The server imports this too, so the large libraries load late."""

import os
import shutil
import sys
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import psutil
from pydantic import BaseModel, ConfigDict, Field

from shaketable.classroom.messages import Measured
from shaketable.core.messages import spell
from shaketable.core.names import MARKS_FILE
from shaketable.core.progress import Progress

if TYPE_CHECKING:
    from shaketable.film.marks import Marks

REPORT_FILE = "report.html"
FILM = "film"
LOGS = ("table", "roof")
_NICENESS = 10

Point = tuple[float, float]


class Taps(BaseModel):
    """Where a pupil found the tower in a film's first frame, in its pixels, and what they measured with a ruler."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    corners: tuple[Point, Point, Point, Point]
    table: Point
    roof: Point
    background: tuple[Point, ...] = ()
    still: tuple[Point, ...] = ()
    width_mm: Annotated[float, Field(gt=0)]
    height_mm: Annotated[float, Field(gt=0)]
    slow_motion: Annotated[float, Field(ge=1)] = 1


def begin() -> int:
    """Give way to the table and the window, and return the worker's process id."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(max(0, _NICENESS - os.nice(0)))
    return os.getpid()


def load_libraries() -> None:
    """While a file is on its way, load what will read it."""
    import_module("shaketable.workflows.importing")
    import_module("shaketable.present.html.run_report")


def first_frame(film: Path) -> bytes:
    """The picture that the tracker starts from, as a JPEG. A browser may decode another, or none."""
    from shaketable.film.decoding import open_film
    from shaketable.film.opencv import cv2

    return bytes(cv2.imencode(".jpg", open_film(film).frame_at(0).picture)[1])


def measure(files: Mapping[str, Path], taps: Taps | None, group: str, runs: Path, progress: Progress) -> Measured:
    """Make a run of a film or of logs, by their levels. It enters ``runs`` only when it is whole."""
    from shaketable.analysis.comparison import compare
    from shaketable.present.structure import structure_lines, structure_note, structure_table
    from shaketable.runs import claim_folder
    from shaketable.runs.labels import relabel
    from shaketable.workflows.importing import import_logs

    draft = next(iter(files.values())).with_name("run")
    shutil.rmtree(draft, ignore_errors=True)  # of a worker that was ended
    if taps is None:
        levels = [level for level in LOGS if level in files]
        logs = [files[level] for level in levels]
        import_logs(logs, out=draft, levels=levels, title="Tower, by phone", progress=progress)
    else:
        import_logs(files[FILM], out=draft, marks=_marks(taps), title="Tower, on film", progress=progress)
    relabel(draft, group=group)
    comparison = compare(draft)
    notes = tuple(spell(note, "window") for note in (structure_note(comparison), *comparison.warnings) if note)
    shown = structure_table(comparison), tuple(structure_lines(comparison))
    folder = claim_folder(None, group, runs)
    shutil.copytree(draft, folder, dirs_exist_ok=True)
    return Measured(group, folder, *shown, notes)


def report(measured: Measured) -> None:
    """Write the report that the group keeps, into its run."""
    from shaketable.present.html.run_report import write_report

    write_report(measured.run, measured.run / REPORT_FILE, author=measured.group)


def _marks(taps: Taps) -> "Marks":
    from shaketable.film.marks import Marks
    from shaketable.rig.problems import validated

    marks = taps.model_dump()
    marks["levels"] = {level: marks.pop(level) for level in LOGS}
    return validated(Marks, marks, MARKS_FILE)

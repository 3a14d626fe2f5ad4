"""What a run keeps of a film. A film can show pupils, so it is the tracks and the tower alone unless more is asked."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.files import storing
from shaketable.core.formats import read_arrays
from shaketable.core.names import MARKS_FILE, TRACKS_FILE
from shaketable.film.container import SUFFIXES
from shaketable.film.marks import Marks, read_marks, write_marks
from shaketable.film.tracks import Patch, Tracks
from shaketable.runs.run import Run

_KEPT_STEM = "film"


@dataclass(frozen=True, eq=False)
class Filmed:
    """A run's film, as far as it is kept.

    Attributes:
        tracks: The levels come first, in the order of the run's.
        size: The width and the height of the whole picture.
        start_s: A player's time at the run's first sample.
        first: The tower in the first frame.
        peak: The tower at its largest sway.
        kept: The film itself, if the user asked to keep it.
    """

    marks: Marks
    tracks: Tracks
    size: tuple[int, int]
    start_s: float
    first: Patch
    peak: Patch
    kept: Path | None

    def stamp_s(self, time_s: float) -> float:
        """A player's time at a time of the run."""
        return self.start_s + time_s * self.marks.slow_motion


def store_filmed(folder: Path, marks: Marks, tracks: Tracks, first: Patch, peak: Patch, keep: Path | None) -> None:
    """Add these to a stored run, and a copy of the film ``keep`` if it is given."""
    write_marks(marks, folder / MARKS_FILE)
    arrays: dict[str, Any] = {"stamps_s": tracks.stamps_s, "positions_px": tracks.positions_px, "states": tracks.states}
    for name, patch in (("first", first), ("peak", peak)):
        arrays |= {name: patch.picture, f"{name}_at": [patch.left, patch.top, patch.frame]}
    with storing(folder / TRACKS_FILE) as scratch:
        np.savez_compressed(scratch, **arrays)
    if keep is not None:
        suffix = keep.suffix.lower() if keep.suffix.lower() in SUFFIXES else SUFFIXES[0]
        with storing(folder / f"{_KEPT_STEM}{suffix}") as scratch:
            shutil.copyfile(keep, scratch)


def open_filmed(run: Run) -> Filmed | None:
    """None if the run is of no film, or if its marks or tracks are gone or damaged. Its numbers need neither."""
    film = run.manifest.film
    if film is None:
        return None
    try:
        marks = read_marks(run.folder / MARKS_FILE)
        stored = read_arrays(run.folder / TRACKS_FILE)
        names = tuple(name for name, _ in marks.points)
        tracks = Tracks(names, stored["stamps_s"], stored["positions_px"], stored["states"])
        first, peak = (Patch(stored[name], *stored[f"{name}_at"].tolist()) for name in ("first", "peak"))
    except (InputError, OSError, KeyError, ValueError):
        return None
    if tracks.positions_px.shape != (len(tracks.stamps_s), len(names), 2):  # the marks have been edited since
        return None
    copies = (run.folder / f"{_KEPT_STEM}{suffix}" for suffix in SUFFIXES)
    return Filmed(marks, tracks, film.size, film.start_s, first, peak, next(filter(Path.is_file, copies), None))

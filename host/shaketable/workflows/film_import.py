"""Making a run from a film and its marks. OpenCV is loaded only once the marks have been read."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE, Level
from shaketable.core.messages import Message, option
from shaketable.core.progress import Progress
from shaketable.core.terms import RIG
from shaketable.film.findings import OPEN_ENDED, Kind
from shaketable.film.marks import Marks, read_marks
from shaketable.rig import Rig
from shaketable.runs.film import store_filmed
from shaketable.runs.manifest import Manifest, RecordedChannel, RecordedFilm, RecordedPositions, default_highpass_hz
from shaketable.runs.writer import claimed, store_run
from shaketable.workflows.placing import named_levels

if TYPE_CHECKING:
    from shaketable.film.result import Measurement

MARKS = option("marks", "--marks", "Marks")
KEEP_FILM = option("keep_film=True", "--keep-film", "Keep the film")

_PIXEL_M = 0.0005  # stands in where a film has no size, so that estimators meet numbers of a usual order
_CLICK_PX = 1.5  # how far off a clicked corner is, and about what a ruler misses of the size
_UNSTEADY = 0.2  # of a drift: with two fixed marks, a hand-held film's was off by 0.4 of its rms
_TRACKING = "Tracking the film"


def store_film(
    film: Path,
    marks: Marks | str | Path | None,
    rig: Rig,
    *,
    out: str | Path | None,
    keep_film: bool,
    title: str,
    notes: str,
    progress: Progress | None,
    cancel: Event | None,
) -> tuple[Path, tuple[str, ...]]:
    """Measure a film and store it as a run. Returns the run's folder, and what was assumed."""
    if marks is None:
        cure = Message("Mark it in the window, which saves such a file with the run, and give that with ", MARKS, ".")
        raise InputError("a film needs marks, which say where the tower is in its first frame.", cure, film)
    source = None if isinstance(marks, Marks) else marks
    marks = marks if isinstance(marks, Marks) else read_marks(marks)
    rig, levels = _placed(marks, rig, source)

    from shaketable.film.measuring import measure_film

    with claimed(out, film.stem) as folder:  # before the long work, in case it is taken
        found = measure_film(film, marks, progress and _by_percent(progress), cancel)
        sway = np.abs(found.drift.sum(axis=1))
        first = found.tower_picture(0.0)
        peak = found.tower_picture(float(found.time_s[np.argmax(sway)]))
        assumptions = tuple(_assumptions(found, levels, keep_film))
        manifest = _manifest(found, rig, levels, title or film.name, "\n".join(filter(None, (notes, *assumptions))))
        store_run(folder, manifest, found.displacement)
        store_filmed(folder, marks, found.tracks, first, peak, film if keep_film else None)
    return folder, assumptions


def _by_percent(progress: Progress) -> Callable[[float], None]:
    """A report for every frame would flood a worker's pipe."""
    reported = -1

    def report(fraction: float) -> None:
        nonlocal reported
        if int(100 * fraction) > reported:
            reported = int(100 * fraction)
            progress(_TRACKING, fraction)

    return report


def _placed(marks: Marks, rig: Rig, file: str | Path | None) -> tuple[Rig, list[str]]:
    """The rig, with enough floors if nobody has described it, and its level for each mark from the bottom up."""
    rig, levels = named_levels(rig, marks.names)
    known = rig.building.sensor_levels
    if levels == [TABLE]:
        raise InputError("only the table is marked.", "Mark the roof too.", file, "levels")
    if [level for level in known if level in levels] != levels:
        problem = f"from the bottom up the marks are {', '.join(marks.names)}, but the rig {rig.name} has "
        cure = Message(
            "Name each level once, as table, floor1, floor2 or roof, or describe the building with ", RIG, "."
        )
        raise InputError(f"{problem}{', '.join(known)}.", cure, file, "levels")
    return rig, levels


def _manifest(found: "Measurement", rig: Rig, levels: list[str], title: str, notes: str) -> Manifest:
    corners = found.marks.corners
    scale_m = 1.0 if corners else _PIXEL_M
    kinds = [finding.kind for finding in found.findings]
    clicks = _CLICK_PX / math.dist(*corners[:2]) if corners else 0.0
    unsteady = (Kind.CAMERA_MOVED, Kind.FEW_FIXED_MARKS)
    positions = RecordedPositions(
        rate_hz=found.frame_rate_hz,
        noise_m=tuple(scale_m * found.noise),
        timing_error_s=tuple(found.timing_error_s),
        scale_error=math.hypot(clicks, _UNSTEADY * any(kind in kinds for kind in unsteady)),
        has_lengths=corners is not None,
        shows_set=found.shows_set,
        shows_peak=set(kinds).isdisjoint(OPEN_ENDED),
    )
    film = RecordedFilm(
        name=found.film.path.name,
        size=found.film.size,
        start_s=found.stamp_s(float(found.time_s[0])),
        readout_s=found.readout.time_s,
        findings=tuple(kinds),
    )
    of_lengths = () if corners else (Kind.MOVING_AT_START, Kind.HELD_ASIDE, Kind.READOUT)
    return Manifest(
        source="simulated" if found.marks.simulated else "imported",
        outcome="completed",
        title=title,
        notes=notes,
        rate_hz=float(f"{1 / np.diff(found.time_s).mean():.9g}"),
        highpass_hz=default_highpass_hz(rig),
        highpass_from="guess",
        channels=tuple(RecordedChannel(level=level, quantity="displacement", scale_m=scale_m) for level in levels),
        positions=positions,
        film=film,
        warnings=tuple(finding.text for finding in found.findings if finding.kind not in of_lengths),
        rig=rig,
        rig_chosen=True,
    )


def _assumptions(found: "Measurement", levels: list[str], keep_film: bool) -> Iterator[str]:
    marks = found.marks
    speed = "at its true speed" if marks.slow_motion == 1 else f"{marks.slow_motion:g} times too slowly"
    rate_hz = found.frame_rate_hz
    yield f"The film plays {speed}, and was taken at {rate_hz:.4g} frames a second."
    yield f"The tower swings at under {rate_hz / 2:.3g} Hz. A faster one would read too slow."
    if (start_s := found.stamp_s(float(found.time_s[0]))) >= 1 / rate_hz:
        yield f"The run starts {start_s:.2f} s into the film."
    ground = "" if marks.has_table else " The table is not marked, so it is taken as still."
    yield f"Levels: {', '.join(Level(level).label for level in levels)}.{ground}"
    if marks.corners:
        yield f"The tower's face is {marks.width_mm:g} mm wide and {marks.height_mm:g} mm high."
    if len(levels) > 1:
        readout_ms = f"{1000 * found.readout.time_s:.1f} ± {1000 * found.readout.error_s:.1f}"
        yield f"The camera reads a frame's rows in {readout_ms} ms, which is allowed for."
    kept = "a copy of the film" if keep_film else "the tracks and two pictures of the tower alone, and not the film"
    yield f"The run keeps {kept}."

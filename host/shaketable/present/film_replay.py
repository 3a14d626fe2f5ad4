"""A filmed run with its model drawn on it: any instant, the peak, or a short film. It loads OpenCV."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import roof_displacement
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.core.progress import Progress
from shaketable.film.decoding import STAMP_TOLERANCE_S, Film, Frame, open_film
from shaketable.film.encoding import write_film
from shaketable.film.opencv import Picture
from shaketable.film.overlay import Overlay
from shaketable.runs.film import Filmed, open_filmed

RATE_HZ = 30
LONGEST_S = 60  # of a written film, as it plays
_READ_ON_S = 1.5  # further ahead than this, seeking is quicker than decoding
_SAME_PICTURE = 3  # mean grey levels, since decoders round differently


class Replay:
    """For one thread at a time.

    Args:
        comparison: Of a filmed run.
        film: The film that was measured. Without it, the first picture is bent to follow the tracks.
    """

    def __init__(self, comparison: Comparison, film: Path | None = None) -> None:
        if (filmed := open_filmed(comparison.run)) is None:
            raise InputError("this run has no tracks of a film.", "Import the film again.", comparison.run.folder)
        self.comparison = comparison
        self._filmed = filmed
        self._times_s = (filmed.tracks.stamps_s - filmed.start_s) / filmed.marks.slow_motion
        self.overlay = Overlay(filmed.marks, filmed.tracks, filmed.first, _excess_m(comparison, self._times_s))
        self.film = None if film is None else _same_film(film, filmed)
        self._frames: Iterator[Frame] = iter(())
        self._frame: Frame | None = None

    @property
    def peak_s(self) -> float:
        """The run's time at the largest sway."""
        return float(self._times_s[self._filmed.peak.frame])

    def still(self) -> Picture:
        """The tower at its peak, as it was filmed."""
        return self.overlay.draw(self._filmed.peak, self._words(self._filmed.peak.frame))

    def picture(self, time_s: float) -> Picture:
        """The frame that is nearest to a time of the run."""
        index = int(np.argmin(np.abs(self._times_s - time_s)))
        if self.film is None:
            return self.overlay.draw(self.overlay.bent(index), f"{self._words(index)}, redrawn")
        frame = self._decoded(self.film, self._filmed.tracks.stamps_s[index])
        return self.overlay.draw(self.overlay.cut(frame.picture, index), self._words(index))

    def release(self) -> None:
        """Close the film until the next picture, since Windows deletes no open file."""
        self._frames = iter(())
        self._frame = None

    def write(
        self,
        path: str | Path,
        speed: float = 1.0,
        overwrite: bool = False,
        progress: Progress | None = None,
    ) -> None:
        """Write an .mp4 with the roof's sway under the picture. Of a long run, it has the part around the peak."""
        own = Replay(self.comparison, self.film.path if self.film else None)  # this one may be playing meanwhile
        if self.film is not None and Path(path).resolve() == self.film.path.resolve():
            raise InputError("this is the film that was measured.", "Choose another name.", path)
        end_s = float(self.comparison.time_s[-1])
        length_s = min(end_s, LONGEST_S * speed)
        start_s = float(np.clip(self.peak_s - length_s / 2, 0, end_s - length_s))

        def pictures() -> Iterator[Picture]:
            for time_s in np.arange(start_s, start_s + length_s, speed / RATE_HZ):
                if progress is not None:
                    progress("Drawing the frames", (time_s - start_s) / length_s)
                yield own._with_trace(time_s)

        height, width = own._with_trace(start_s).shape[:2]
        write_film(path, enumerate(pictures()), RATE_HZ, (width, height), overwrite=overwrite)

    def _with_trace(self, time_s: float) -> Picture:
        picture = self.picture(time_s)
        if (roof := roof_displacement(self.comparison)) is None:
            return picture
        name = f"Sway of {Level(roof.level).label}"
        return np.vstack(
            [picture, self.overlay.strip(name, roof.measured_m, roof.predicted_m, time_s / self.comparison.time_s[-1])]
        )

    def _words(self, index: int) -> str:
        simulated = ", simulated" if self._filmed.marks.simulated else ""
        return f"{self._times_s[index]:z.2f} s{simulated}"

    def _decoded(self, film: Film, stamp_s: float) -> Frame:
        frame = self._frame
        if frame is None or not -STAMP_TOLERANCE_S <= stamp_s - frame.stamp_s <= _READ_ON_S:
            self._frames = film.frames(stamp_s)
            frame = None
        self._frame = None  # after an error, the next call starts afresh
        while frame is None or frame.stamp_s < stamp_s - STAMP_TOLERANCE_S:
            if (frame := next(self._frames, None)) is None:
                raise InputError("this film is shorter than the one that was measured.", "Choose that one.", film.path)
        self._frame = frame
        return frame


def _excess_m(comparison: Comparison, times_s: Array) -> Array:
    """Instants by levels: the predicted place against the table, less the measured one."""
    levels = comparison.run.levels
    excess_m = np.zeros((len(times_s), len(levels)))
    if not (comparison.has_model and comparison.drifts):
        return excess_m * np.nan
    below_m = np.zeros(len(times_s))
    for drift in comparison.drifts:
        below_m += np.interp(times_s, comparison.time_s, drift.predicted_m - drift.measured_m, np.nan, np.nan)
        excess_m[:, levels.index(drift.span.upper)] = below_m
    return excess_m


def _same_film(path: Path, filmed: Filmed) -> Film:
    """Open a film, if it has the two pictures that the run keeps."""
    film = open_film(path)
    for patch in (filmed.first, filmed.peak):
        height, width = patch.picture.shape[:2]
        whole = film.frame_at(filmed.tracks.stamps_s[patch.frame]).picture
        part = whole[patch.top : patch.top + height, patch.left : patch.left + width, ::-1]
        if film.size != filmed.size or np.abs(part.astype(int) - patch.picture).mean() > _SAME_PICTURE:
            raise InputError("this is not the film that was measured.", "Choose that one.", path)
    return film

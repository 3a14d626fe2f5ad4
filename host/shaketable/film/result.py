"""What a film measured."""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.film.decoding import Film
from shaketable.film.findings import Finding
from shaketable.film.marks import Marks
from shaketable.film.shutter import Readout, row_fraction
from shaketable.film.tracks import Patch, Tracks

MARGIN = 0.06  # of the tower's height: takes in the floors' thickness, and little of the room
CLICK_MARGIN = 0.05  # of the picture's long side, where no corners say how large the tower is


@dataclass(frozen=True)
class Measurement:
    """Lengths are in `unit`, to the right, from where each level rested. Columns follow `levels`.

    Attributes:
        time_s: An even clock in true seconds from the first kept frame. It starts later if a finding says so.
        displacement: Instants by levels, against the room. It has passed no filter.
        frame_rate_hz: The true one. The clock is finer so that peaks show, but holds nothing above half of this.
        noise: Each level's rms noise in one frame.
        shows_set: Whether the film shows the tower at rest before, and goes on to the end.
        sway_hz: The strongest frequency of the top against the ground. Under forcing it need not be a mode's.
    """

    film: Film
    marks: Marks
    tracks: Tracks
    time_s: Array
    displacement: Array
    frame_rate_hz: float
    noise: Array
    sway_hz: float
    readout: Readout
    findings: tuple[Finding, ...] = ()
    shows_set: bool = False

    @property
    def levels(self) -> tuple[str, ...]:
        """The levels' names from the bottom up."""
        return self.marks.names

    @property
    def unit(self) -> str:
        """Either "m" or, with no corners, "px"."""
        return "m" if self.marks.corners else "px"

    @property
    def drift(self) -> Array:
        """Instants by storeys: each level against the one below, or against the ground."""
        return np.diff(self.marks.with_ground(self.displacement), axis=1)

    @property
    def timing_error_s(self) -> Array:
        """How far each level's time is off, if the readout time is off by its error."""
        return self.readout.error_s * row_fraction(self.film, self.tracks.positions_px[0, : len(self.levels)])

    def stamp_s(self, time_s: float) -> float:
        """The player's time of an instant."""
        return float(self.tracks.stamps_s[0] + time_s * self.marks.slow_motion)

    def tower_picture(self, time_s: float) -> Patch:
        """The tower's own patch of the frame nearest to an instant."""
        index = int(np.argmin(np.abs(self.tracks.stamps_s - self.stamp_s(time_s))))
        levels = self.tracks.positions_px[:, : len(self.levels)]
        shifts = np.nan_to_num(levels[index] - levels[0])
        outline = np.vstack([levels[0], *(self.marks.corners or ())])
        size = np.array(self.film.size)
        margin = MARGIN * np.ptp(outline[:, 1]) if self.marks.corners else CLICK_MARGIN * size.max()
        left, top = np.clip(outline.min(axis=0) + shifts.min(axis=0) - margin, 0, size - 1).astype(int)
        right, bottom = np.clip(outline.max(axis=0) + shifts.max(axis=0) + margin, 1, size).astype(int)
        picture = self.film.frame_at(self.tracks.stamps_s[index]).picture
        own = picture[top:bottom, left:right, ::-1].copy()  # a view would keep the room
        return Patch(own, int(left), int(top), index)

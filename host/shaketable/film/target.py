"""Following one mark from frame to frame, and knowing when it cannot be followed."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.film.opencv import Picture
from shaketable.film.patch import SHARP_SCORE, Patch, Shape
from shaketable.film.tracks import State

SURE_FRACTION = 1 / 3  # of the way to a lookalike: within it, the neighbour is at least twice as far
SLOW_PX = 1.5  # a mark that moved less in the last frame is tried where it was, which saves the search
MEMORY = 0.9  # a forecast's worst error fades over about ten frames, which is a swing or so


class Target:
    """A mark's patch, and where to look for it next."""

    def __init__(self, grey: Picture, centre: Array, shape: Shape, reach: tuple[int, int]) -> None:
        self._patch = Patch(grey, centre, shape)
        self._home = centre
        self._spacing_px = self._patch.lookalike_px(grey, centre, (2 * reach[0], reach[1]))
        self._reach = reach
        self._recent = [np.zeros(2), np.zeros(2)]  # the last two shifts, less the camera's; none while unseen
        self._errors_px = np.zeros(2)  # of the two forecasts
        self._furthest_px = 0.0
        self._ambiguous = False

    def follow(self, grey: Picture, camera_px: Array) -> tuple[State, Array]:
        """The mark's shift since the first frame, or NaN. ``camera_px`` is roughly the whole picture's shift."""
        origin = self._home + camera_px
        shift = None
        if not self._ambiguous:
            shift = self._alone(grey, origin) if np.isinf(self._spacing_px) else self._among_lookalikes(grey, origin)
        if shift is None:
            self._recent = []
            return State.AMBIGUOUS if self._ambiguous else State.UNSEEN, np.full(2, np.nan)
        self._recent = [*self._recent[-1:], shift]
        self._furthest_px = max(self._furthest_px, float(np.hypot(*shift)))
        return State.SEEN, shift + camera_px

    def _alone(self, grey: Picture, origin: Array) -> Array | None:
        if len(self._recent) == 2 and np.hypot(*(self._recent[1] - self._recent[0])) < SLOW_PX:
            position, score = self._patch.confirm(grey, origin + self._recent[-1])
            if score > SHARP_SCORE:
                return position - origin
        if self._recent:
            return self._look(grey, origin, self._recent[-1], self._reach)
        return self._look(grey, origin, np.zeros(2), (2 * self._reach[0], 2 * self._reach[1]))

    def _among_lookalikes(self, grey: Picture, origin: Array) -> Array | None:
        """A neighbour correlates as well as the mark, so only a good forecast tells them apart.

        The first place is the better forecast of a quick, small sway, and a steady speed that of a slow, large one.
        """
        sure_px = SURE_FRACTION * self._spacing_px
        forecasts = np.zeros((2, 2))
        if self._recent:
            forecasts[1] = 2 * self._recent[-1] - self._recent[0]
        elif self._furthest_px > sure_px:  # it may have come back in its neighbour's place
            self._ambiguous = True
            return None
        expected = forecasts[np.argmin(self._errors_px)]
        half_px = int(self._spacing_px / 2) + 1
        shift = self._look(grey, origin, expected, (min(self._reach[0], half_px), min(self._reach[1], half_px)))
        if shift is None:
            return None
        self._errors_px = np.maximum(MEMORY * self._errors_px, np.hypot(*(shift - forecasts).T))
        self._ambiguous = bool(np.hypot(*(shift - expected)) > sure_px)
        return None if self._ambiguous else shift

    def _look(self, grey: Picture, origin: Array, expected: Array, reach: tuple[int, int]) -> Array | None:
        position, score = self._patch.find(grey, origin + expected, reach)
        inside = 0 <= position[0] < grey.shape[1] and 0 <= position[1] < grey.shape[0]
        return position - origin if inside and score > 0 else None

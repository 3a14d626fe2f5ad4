"""Finding one patch of the first frame in a later frame, to a fraction of a pixel."""

import math
from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from shaketable.core.arrays import Array
from shaketable.film.opencv import Picture, Pixels, cv2

SMOOTHING_PX = 1.0  # takes out most of the noise, and the pull of interpolation towards whole pixels
SMEARS_PX = (1, 5, 9, 15, 23, 33)  # lengths of motion blur to try: 33 px is 40 mm at 4 Hz in dim light
CHANCE_SIGMAS = 4.5  # the best of a few thousand unrelated places stays below this
SCORE_RANGE = (0.75, 0.93)  # that a match must reach: from a patch a third covered, to one that only turns or shines
SHARP_SCORE = 0.95  # a match this good leaves nothing for another blur to gain
LOOKALIKE_SCORE = 0.85  # another place that matches this well can win in a noisy or blurred frame
MAX_STEPS = 8  # refinement starts within a pixel, and mostly settles in three
SETTLED_PX = 0.03  # a step this small leaves a tenth of itself, far below the noise of compression
MIN_GAIN = 0.1  # of the first frame's contrast: less means that nothing of the patch is there
MAX_REFINEMENT_PX = 3  # further than this from the best whole pixel, the two methods disagree
STRAIN = 0.01  # how much a patch is expected to turn or stretch; it holds a round dot, which cannot show either
OUTLIER_SIGMAS = 2.4  # the usual width of Cauchy's weights
MIN_NOISE = 1.0  # in grey levels, since a compressed frame can repeat the first exactly


@dataclass(frozen=True)
class Shape:
    """A patch's half width and half height in pixels, and the slope of its floor in the picture."""

    half_width: int
    half_height: int
    slope: float = 0.0


class Match(NamedTuple):
    """Where a patch's centre is, and its correlation there, which is 0 if chance could give as much."""

    position: Array
    score: float


def cut(grey: Picture, centre: Array, shape: Shape, margin: tuple[int, int] = (0, 0)) -> Pixels:
    """The smoothed picture around a whole pixel, sheared so that the floor is level."""
    pad = int(3 * SMOOTHING_PX)
    across, up = shape.half_width + margin[0] + pad, shape.half_height + margin[1] + pad
    to_picture = np.array([[1, 0, centre[0] - across], [shape.slope, 1, centre[1] - up - shape.slope * across]])
    strip = _sample(grey, to_picture, (2 * up + 1, 2 * across + 1)).astype(np.float32)
    return cast(Pixels, cv2.GaussianBlur(strip, (2 * pad + 1,) * 2, SMOOTHING_PX)[pad:-pad, pad:-pad])


def contrast(grey: Picture, centre: Array, shape: Shape) -> float:
    """The rms change of grey level from column to column: only that shows a sideways motion."""
    return float(np.sqrt(np.mean(np.diff(cut(grey, centre, shape), axis=1) ** 2)))


class Patch:
    """A patch of the first frame. Every frame is matched with it, so errors do not add up."""

    def __init__(self, grey: Picture, centre: Array, shape: Shape) -> None:
        self.shape = shape
        margin = max(SMEARS_PX)
        wide = cut(grey, centre, shape, (margin, 1))
        smeared = (cast(Pixels, cv2.blur(wide, (length, 1))) for length in SMEARS_PX if length <= shape.half_width)
        self._templates = [_Template(each[:, margin - 1 : 1 - margin]) for each in smeared]
        self._smear = 0

    def lookalike_px(self, grey: Picture, centre: Array, reach: tuple[int, int]) -> float:
        """How far off the nearest place is that looks the same in the first frame; infinite if there is none."""
        scores = self._templates[0].scores(cut(grey, centre, self.shape, reach))
        _, islands = cv2.connectedComponents((scores > LOOKALIKE_SCORE).astype(np.uint8))
        peaks = scores == cv2.dilate(scores, np.ones((3, 3), np.uint8))
        rows, columns = np.nonzero(peaks & (islands > 0) & (islands != islands[reach[1], reach[0]]))
        return float(np.min(np.hypot(columns - reach[0], rows - reach[1]), initial=np.inf))

    def find(self, grey: Picture, near: Array, reach: tuple[int, int]) -> Match:
        """The best match within ``reach`` of a place."""
        centre = np.round(near)
        margin = (reach[0] + MAX_REFINEMENT_PX, reach[1] + MAX_REFINEMENT_PX)
        strip = cut(grey, centre, self.shape, margin)
        inner = slice(MAX_REFINEMENT_PX, -MAX_REFINEMENT_PX)
        offset = self._search(strip[inner, inner]) - reach
        return self._refine(self._templates[self._smear], strip, centre, offset)

    def confirm(self, grey: Picture, near: Array) -> Match:
        """`find` with no search, for a sharp patch that is within a pixel or so of a place."""
        centre, margin = np.round(near), (MAX_REFINEMENT_PX, MAX_REFINEMENT_PX)
        return self._refine(self._templates[0], cut(grey, centre, self.shape, margin), centre, near - centre)

    def _refine(self, template: "_Template", strip: Pixels, centre: Array, offset: Array) -> Match:
        """``strip`` is cut around ``centre``, and the patch is about ``offset`` from there."""
        middle = (np.array(strip.shape[::-1]) - 1) / 2
        place, score = template.refine(strip, middle + offset)
        across, down = place - middle
        return Match(
            centre + np.array([across, down + self.shape.slope * across]), score if score >= template.needed else 0.0
        )

    def _search(self, strip: Pixels) -> Array:
        """The corner of the best match in whole pixels. The last frame's blur is tried first."""
        found = {self._smear: self._templates[self._smear].best(strip)}
        if found[self._smear][0] < SHARP_SCORE or self._smear:
            for index, template in enumerate(self._templates):
                if index not in found and (abs(index - self._smear) == 1 or found[self._smear][0] < LOOKALIKE_SCORE):
                    found[index] = template.best(strip)
        self._smear = max(found, key=lambda index: found[index][0])
        return np.array(found[self._smear][1], dtype=float)


class _Template:
    """A patch at one blur, with the derivatives that Lucas-Kanade refinement needs."""

    def __init__(self, bordered: Pixels) -> None:
        self._pixels = np.ascontiguousarray(bordered[1:-1, 1:-1])
        self._half = (np.array(self._pixels.shape[::-1]) - 1) / 2
        down, across = np.array(np.gradient(bordered))[:, 1:-1, 1:-1]
        y, x = np.indices(self._pixels.shape) - self._half[::-1, None, None]
        blur = np.diff(bordered, 2, axis=1)[1:-1]
        warp = [across * x, across * y, across, down * x, down * y, down]
        light = [self._pixels - self._pixels.mean(), np.ones_like(x), blur]
        self._columns = np.stack([column.ravel() for column in warp + light]).astype(np.float32)
        free = 1e-6  # only keeps a blank patch solvable
        # Neighbouring pixels share their noise after smoothing, so they count for less against the prior.
        stiff = 4 * np.pi * SMOOTHING_PX**2 / STRAIN**2
        self._prior = np.diag([stiff, stiff, free] * 2 + [free] * len(light))
        self._normal = self._columns @ self._columns.T
        # A plain or blurred patch has few independent details, so chance matches it well (Fisher's z).
        power = np.abs(np.fft.fft2(light[0].astype(float))) ** 2 + free
        details = power.sum() ** 2 / np.sum(power**2)
        self.needed = float(np.clip(np.tanh(CHANCE_SIGMAS / np.sqrt(details)), *SCORE_RANGE))

    def scores(self, strip: Pixels) -> Pixels:
        return cast(Pixels, cv2.matchTemplate(strip, self._pixels, cv2.TM_CCOEFF_NORMED))

    def best(self, strip: Pixels) -> tuple[float, tuple[int, ...]]:
        _, score, _, corner = cv2.minMaxLoc(self.scores(strip))
        return score, tuple(corner)

    def refine(self, strip: Pixels, start: Array) -> tuple[Array, float]:
        """The centre and the score. Pixels that do not move with the rest, such as the wall, lose their weight."""
        warp = np.zeros((2, 3))
        from_centre = np.array([[1, 0, -self._half[0]], [0, 1, -self._half[1]], [0, 0, 1]])
        at_start = np.column_stack([np.eye(2), start])
        weighted, normal, variance = self._columns, self._normal, MIN_NOISE**2
        for number in range(MAX_STEPS):
            values = _sample(strip, (at_start + warp) @ from_centre, self._pixels.shape).ravel()
            prior = variance * self._prior
            pull = weighted @ values + prior[:, :6] @ warp.ravel()
            fit = cv2.solve(normal + prior, pull[:, None])[1].ravel()  # zeros if it is singular
            gain = fit[6]
            if gain < MIN_GAIN:
                return start, 0.0
            warp -= fit[:6].reshape(2, 3) / gain
            if math.hypot(warp[0, 2], warp[1, 2]) > MAX_REFINEMENT_PX:
                return start, 0.0
            if number and abs(fit[2]) < SETTLED_PX * gain:
                break
            misfit = np.abs(values - fit.astype(np.float32) @ self._columns)
            variance = max(np.pi / 2 * (float(misfit.sum()) / misfit.size) ** 2, MIN_NOISE**2)
            weighted = self._columns * (1 / (1 + misfit**2 / (OUTLIER_SIGMAS**2 * variance)))
            normal = weighted @ self._columns.T
        seen, first = values - values.mean(), self._columns[6]
        return start + warp[:, 2], float(seen @ first) / math.sqrt(float(seen @ seen) * float(first @ first) + 1e-9)


def _sample(source: Picture | Pixels, to_source: Array, shape: tuple[int, ...]) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cast(Pixels, cv2.warpAffine(source, to_source, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE))

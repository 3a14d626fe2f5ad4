"""Where the marks were in each frame, and the tower's own patch of a frame: all that a run keeps of a film."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array


class State(IntEnum):
    """What a frame showed of a mark. The numbers are stored with runs."""

    SEEN = 0
    UNSEEN = 1
    AMBIGUOUS = 2


@dataclass(frozen=True, eq=False)
class Tracks:
    """Where each of `Marks.points` is in each frame.

    Attributes:
        stamps_s: Of each frame, as a player counts time.
        positions_px: Frames by marks by x and y; NaN where a mark was not seen.
        states: Frames by marks, of `State`.
    """

    names: tuple[str, ...]
    stamps_s: Array
    positions_px: Array
    states: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class Patch:
    """The part of one frame that holds the tower, in RGB, with its top left pixel and the frame's row in the tracks."""

    picture: NDArray[np.uint8]
    left: int
    top: int
    frame: int

"""The marks file: where the tower is in a film's first frame, and how large it is."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from shaketable.core.arrays import Array
from shaketable.core.levels import TABLE
from shaketable.core.text import read_text
from shaketable.core.toml_files import parse_toml, write_toml
from shaketable.rig.problems import refuse_newer, validated

FORMAT = 1
MAX_MARKS = 32  # of each kind; every mark costs time in every frame
MAX_FILE_BYTES = 100_000  # a full marks file is about 3 kB
MIN_STOREY_PX = 8  # nearer than this, two levels share their patches

Point = tuple[float, float]
Length = Annotated[float, Field(gt=0)]
Points = Annotated[tuple[Point, ...], Field(max_length=MAX_MARKS)]


class Marks(BaseModel):
    """Pixels of the first kept frame as it is displayed: x to the right, y down.

    Attributes:
        levels: A point on each level. With no ``table``, the ground is still.
        corners: The tower's face: bottom left, bottom right, top right, top left. Without it there is no length.
        still: Fixed things beside the table, as far from the camera as the tower's face.
        background: Fixed things further off, on one wall.
        slow_motion: The file plays this many times too slowly.
        start_s: Where the kept part starts, as a player counts time.
        end_s: Where it ends.
        simulated: The film is of the simulated rig, and its run must say so.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    levels: Annotated[dict[str, Point], Field(min_length=1, max_length=MAX_MARKS)]
    corners: Points | None = None
    width_mm: Length | None = None
    height_mm: Length | None = None
    still: Points = ()
    background: Points = ()
    slow_motion: Annotated[float, Field(ge=1, le=64)] = 1  # the fastest phones take 1,920 frames a second
    start_s: Annotated[float, Field(ge=0)] = 0
    end_s: Length | None = None
    simulated: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        """The levels from the bottom up."""
        return tuple(sorted(self.levels, key=lambda name: -self.levels[name][1]))

    @property
    def has_table(self) -> bool:
        """Whether the lowest level is the table."""
        return TABLE in self.levels

    @property
    def points(self) -> list[tuple[str, Point]]:
        """Everything to track, with its name: the levels from the bottom up, then still, then background."""
        return [
            *((name, self.levels[name]) for name in self.names),
            *((f"still {number}", point) for number, point in enumerate(self.still, 1)),
            *((f"background {number}", point) for number, point in enumerate(self.background, 1)),
        ]

    def with_ground(self, motion: Array) -> Array:
        """Instants by levels, with the ground as the first. A table that is filmed alone stands on still ground too."""
        return motion if self.has_table and len(self.levels) > 1 else np.pad(motion, ((0, 0), (1, 0)))

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        for lower, upper in pairwise(self.names):
            if self.levels[lower][1] - self.levels[upper][1] < MIN_STOREY_PX:
                raise ValueError(f"levels: {lower} and {upper} are at the same height; mark each level once")
            if _belongs_above(lower, upper):
                raise ValueError(f"levels: {upper} is above {lower}; y counts down from the top of the picture")
        return self

    @model_validator(mode="after")
    def _check_face(self) -> Self:
        face = {"corners": self.corners, "width_mm": self.width_mm, "height_mm": self.height_mm}
        missing = [key for key, value in face.items() if value is None]
        if 0 < len(missing) < len(face):
            raise ValueError(f"{missing[0]}: this is missing; give the corners, the width and the height, or none")
        if self.corners is not None and not _is_upright_face(self.corners):
            raise ValueError("corners: give four, in this order: bottom left, bottom right, top right, top left")
        return self

    @model_validator(mode="after")
    def _check_rest(self) -> Self:
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError("end_s: must be later than the start")
        for key, points in (("still", self.still), ("background", self.background)):
            if len(set(points)) < len(points):
                raise ValueError(f"{key}: the same point is given twice")
        return self


def _belongs_above(name: str, other: str) -> bool:
    if other == TABLE or name == "roof":
        return True
    floors = [re.fullmatch(r"floor([0-9]{1,3})", each) for each in (name, other)]
    return floors[0] is not None and floors[1] is not None and int(floors[0][1]) > int(floors[1][1])


def _is_upright_face(corners: tuple[Point, ...]) -> bool:
    if len(corners) != 4:
        return False
    sides = np.roll(corners, -1, axis=0) - np.array(corners)
    following = np.roll(sides, -1, axis=0)
    turns = sides[:, 0] * following[:, 1] - sides[:, 1] * following[:, 0]
    return bool(np.all(turns < 0) and sides[0, 0] > abs(sides[0, 1]))


def read_marks(path: str | Path) -> Marks:
    """Read a marks file, or raise an InputError that names the line at fault."""
    text = read_text(path, MAX_FILE_BYTES)
    data = parse_toml(text, path).unwrap()
    refuse_newer(data, FORMAT, path)
    return validated(Marks, data, path, text)


def write_marks(marks: Marks, path: str | Path, overwrite: bool = False) -> None:
    """Write a marks file, without the keys that have their default."""
    data = {"format": FORMAT, **marks.model_dump(mode="json", exclude_defaults=True)}
    write_toml(data, path, overwrite)

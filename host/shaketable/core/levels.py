"""The places on a rig that move as one body and can carry a sensor."""

import math
import re

_FLOOR = re.compile(r"floor([1-9][0-9]*)")


class Level(str):
    """The name of a level: "table", "raft", "floor1", "floor2" and so on, or "damper".

    It is a string, so that it is stored, compared and given by users as that name.
    """

    __slots__ = ()

    @classmethod
    def of_floor(cls, number: int) -> "Level":
        """The floor with this number, counted from 1."""
        return cls(f"floor{number}")

    @property
    def floor(self) -> int | None:
        """The floor's number from 1, or None if the level is no floor."""
        match = _FLOOR.fullmatch(self)
        return int(match[1]) if match else None

    @property
    def is_floor(self) -> bool:
        return self.floor is not None

    @property
    def label(self) -> str:
        """The name as a sentence has it: "floor 2"."""
        return f"floor {self.floor}" if self.is_floor else str(self)

    @property
    def rank(self) -> float:
        """A key that sorts levels from the table upward."""
        return self.floor or _RANKS.get(self, math.inf)


TABLE = Level("table")
RAFT = Level("raft")  # between a base isolator and the first storey
DAMPER = Level("damper")  # the mass of a tuned mass damper, on the roof

_RANKS = {TABLE: -1.0, RAFT: 0.0}

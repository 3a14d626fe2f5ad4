"""What lies between one sensor and the next: a storey, several, the bearing, or the damper's stroke."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.levels import DAMPER, RAFT, TABLE, Level
from shaketable.core.messages import Message
from shaketable.core.terms import RIG
from shaketable.rig.building import Building


@dataclass(frozen=True)
class Span:
    """What lies between two sensors.

    Attributes:
        name: "Storey 2", "Storeys 1-2", "Bearing" or "Damper".
        key: Its name in exported files: "drift2", "drift1-2", "bearing" or "damper".
        kind: "storey", "bearing" or "damper".
        lower: The level at its foot.
        upper: The level at its top.
        height_m: The height of the storeys in it; NaN if the rig does not give it.
    """

    name: str
    key: str
    kind: Literal["storey", "bearing", "damper"]
    lower: str
    upper: str
    height_m: float


def level_name(level: str) -> str:
    """A level as a sentence has it: "floor 2"."""
    return Level(level).label


def spans_between(levels: Sequence[str], building: Building) -> tuple[Span, ...]:
    """The spans between sensors on ``levels``. The table is always an end, taken as still if it has no sensor."""
    order = building.sensor_levels
    if unknown := [level for level in levels if Level(level).is_floor and level not in order]:
        raise InputError(
            f"the run has a sensor on {level_name(unknown[-1])}, but the rig's building has {building.floors} floors.",
            Message("Give ", RIG, " a file that describes the building that was measured."),
        )
    ends = [place for place, level in enumerate(order) if level in (TABLE, *levels)]
    return tuple(_span(order[lower], order[lower + 1 : upper + 1], building) for lower, upper in pairwise(ends))


def _span(lower: str, inside: Sequence[str], building: Building) -> Span:
    """The span from ``lower`` up through the levels ``inside``, the last of which has the sensor."""
    storeys = [number for level in inside if (number := Level(level).floor)]
    height_m = sum(building.heights_m[storey - 1] for storey in storeys)
    if not building.has_heights:
        height_m = math.nan
    numbers = "-".join(map(str, dict.fromkeys(storeys[:1] + storeys[-1:])))
    parts = []
    if RAFT in inside:
        parts.append("bearing")
    if storeys:
        parts.append(f"storeys {numbers}" if len(storeys) > 1 else f"storey {numbers}")
    if DAMPER in inside:
        parts.append("damper")
    name = " and ".join(parts).capitalize()
    if not building.described and len(storeys) == building.floors:
        name = "Roof sway"
    if RAFT in inside:
        return Span(name, "bearing", "bearing", lower, inside[-1], height_m)
    if DAMPER in inside:
        return Span(name, "damper", "damper", lower, inside[-1], height_m)
    return Span(name, f"drift{numbers}", "storey", lower, inside[-1], height_m)


def differences(spans: Sequence[Span], levels: Sequence[str]) -> Array:
    """The matrix that takes (samples, levels) to (samples, spans). An end that is not in ``levels`` counts as zero."""
    matrix = [[(level == span.upper) - (level == span.lower) for span in spans] for level in levels]
    return np.array(matrix, float).reshape(len(levels), len(spans))

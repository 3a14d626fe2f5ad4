"""What lies between one sensor and the next: a storey, several, the bearing, or the damper's stroke."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.rig import TABLE
from shaketable.rig.building import Building


@dataclass(frozen=True)
class Span:
    name: str  # "Storey 2", "Storeys 1-2", "Bearing", "Damper"
    key: str  # "drift2", "drift1-2", "bearing", "damper": its name in exported files
    kind: Literal["storey", "bearing", "damper"]
    lower: str
    upper: str
    height_m: float  # of the storeys in it


def level_name(level: str) -> str:
    return level.replace("floor", "floor ")


def spans_between(levels: Sequence[str], building: Building) -> tuple[Span, ...]:
    """The spans between sensors on ``levels``. The table is always an end, taken as still if it has no sensor."""
    order = (TABLE, *building.levels)
    if unknown := [level for level in levels if level.startswith("floor") and level not in order]:
        raise InputError(
            f"the run has a sensor on {level_name(unknown[-1])}, but the rig's building has {building.floors} floors.",
            "Give --rig a file that describes the building that was measured.",
        )
    spans = []
    for lower, upper in pairwise(level for level in order if level in (TABLE, *levels)):
        inside = order[order.index(lower) + 1 : order.index(upper) + 1]
        storeys = [int(level.removeprefix("floor")) for level in inside if level.startswith("floor")]
        numbers = "-".join(str(number) for number in dict.fromkeys(storeys[:1] + storeys[-1:]))
        parts = ["bearing"] * ("raft" in inside) + [f"storey{'s' * (len(storeys) > 1)} {numbers}"] * bool(storeys)
        name = " and ".join(parts + ["damper"] * ("damper" in inside)).capitalize()
        height_m = sum(building.heights_m[storey - 1] for storey in storeys)
        if "raft" in inside:
            spans.append(Span(name, "bearing", "bearing", lower, upper, height_m))
        elif "damper" in inside:
            spans.append(Span(name, "damper", "damper", lower, upper, height_m))
        else:
            spans.append(Span(name, f"drift{numbers}", "storey", lower, upper, height_m))
    return tuple(spans)


def differences(spans: Sequence[Span], levels: Sequence[str]) -> Array:
    """The matrix that takes (samples, levels) to (samples, spans). An end that is not in ``levels`` counts as zero."""
    matrix = [[(level == span.upper) - (level == span.lower) for span in spans] for level in levels]
    return np.array(matrix, float).reshape(len(levels), len(spans))

"""Marks and a ranking for designs, each built on its group's true building and shaken by the hidden motions."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.progress import Progress
from shaketable.lessons.assignment import Assignment, keys_folder, load_assignment
from shaketable.lessons.design import Entry, Trial, part_lines, peaks_of
from shaketable.rig.problems import validated
from shaketable.sim.as_built import built_storeys
from shearframe import ModelError

_DESIGN_MARKS = 80
_PREDICTION_MARKS = 20
_PREDICTION_ERRORS = (0.1, 0.3)  # for full marks, and for none


@dataclass
class Marked:
    """A design's cells in the class's table, and why it needs a second look, if it does."""

    cells: dict[str, Any] = field(default_factory=dict)
    remark: str = ""
    homework_seed: int | None = None  # if it has marks


def mark_designs(
    handed_in: Sequence[tuple[int | None, Mapping[str, Any] | None]], folder: Path, progress: Progress | None = None
) -> list[Marked]:
    """For each group's number and entry. A lesson's handout has no entry, and gets no cells."""
    # A key that was set here comes last, so that no file among the handouts can take its place.
    keys = _keys(folder.rglob("*.toml")) | _keys(keys_folder().glob("*.toml"))
    everyone = []
    for done, (number, data) in enumerate(handed_in):
        if data is None:
            everyone.append(Marked())
            continue
        if progress is not None:
            progress("Shaking the designs", done / len(handed_in))
        try:
            entry = validated(Entry, data)
            everyone.append(_mark(entry, number or 0, keys.get(entry.homework_seed, [])))
        except InputError as error:
            everyone.append(Marked(remark=Message("It is not marked. ", error.problem, " ", error.cure)))
        except ModelError as error:
            everyone.append(Marked(remark=f"It is not marked: {error}"))
    _rank([each for each in everyone if each.homework_seed is not None])
    return everyone


def _keys(files: Iterable[Path]) -> dict[int | None, list[Assignment]]:
    found: dict[int | None, list[Assignment]] = defaultdict(list)
    for file in files:
        with suppress(InputError):  # such as a lesson
            key = load_assignment(file)
            if key.phrase and key.hidden and key not in found[key.homework_seed]:
                found[key.homework_seed].append(key)
    return found


def _mark(entry: Entry, number: int, keys: Sequence[Assignment]) -> Marked:
    if len(keys) != 1:
        problem = "Its assignment has keys that differ." if keys else "This computer does not have its assignment."
        raise InputError(problem, "Put your key, and no other, in the folder with the handouts, and collect again.")
    key = keys[0]
    cost = entry.parts.cost(key.prices)
    cells: dict[str, Any] = {"rank": None, "marks": 0, "cost": cost, "reasons": entry.reasons}
    if cost > key.budget:
        remark = f"It costs {cost:g}, over the budget of {key.budget:g}, so it was not built."
        return Marked(cells, remark, entry.homework_seed)
    bare = built_storeys(key.homework(key.phrase or "", number).rig())
    built = entry.parts.on(bare)
    trial = Trial(key, built, cost, peaks_of(bare, key.hidden), peaks_of(built, key.hidden))
    drift_mm = 1000 * max(peaks.drift_m for peaks in peaks_of(built, key.shown))
    error = entry.predicted_drift_mm / drift_mm - 1
    # Rounded down, so that full marks always mean that the goal was met.
    design = np.interp(trial.drift_ratio, (key.goal.drift_ratio, 1), (_DESIGN_MARKS, 0))
    design_marks = math.floor(design / 2 if trial.too_harsh else design)
    prediction_marks = math.floor(np.interp(abs(error), _PREDICTION_ERRORS, (_PREDICTION_MARKS, 0)))
    cells |= {
        "marks": design_marks + prediction_marks,
        "design_marks": design_marks,
        "prediction_marks": prediction_marks,
        "goal_met": design_marks == _DESIGN_MARKS,
        "drift_ratio": trial.drift_ratio,
        "acceleration_ratio": trial.acceleration_ratio,
        "predicted_drift_mm": entry.predicted_drift_mm,
        "true_drift_mm": drift_mm,
        "parts": " ".join(part_lines(built)),
    }
    remark = "" if math.isfinite(trial.drift_ratio + drift_mm) else "The building collapses."
    return Marked(cells, remark, entry.homework_seed)


def _rank(marked: Sequence[Marked]) -> None:
    """Within each assignment: by marks, and then the cheaper first. Equals share a place."""
    scores = [(each.homework_seed, -each.cells["marks"], each.cells["cost"]) for each in marked]
    order = sorted(scores)
    for each, score in zip(marked, scores, strict=True):
        each.cells["rank"] = 1 + bisect_left(order, score) - bisect_left(order, score[:1])

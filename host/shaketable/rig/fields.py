"""A building as named values, such as "columns.width_m", for an editor that changes one at a time."""

from typing import Any

import numpy as np

from shaketable.rig import editing
from shaketable.rig.building import Building

_USUAL_SOFT_STOREY = {"storey": 1, "stiffness_ratio": 0.4}


def field_values(building: Building) -> dict[str, Any]:
    """Each value that the building has, in SI: one number, or one for each storey."""
    plain = editing.written_out(building)
    values = {
        "mass_kg": plain.mass_kg,
        "stiffness_n_per_m": plain.stiffness_n_per_m or editing.bare_stiffness_n_per_m(plain),
        "height_m": plain.heights_m,
        "damping_ratio": plain.damping_ratio,
    }
    parts: dict[str, dict[str, Any]] = {}
    if building.isolator or building.damper:
        parts.update(editing.part_values(building))
    for part in ("columns", "soft_storey"):
        if section := getattr(plain, part):
            parts[part] = section.model_dump(exclude_none=True)
    for part, table in parts.items():
        values.update({f"{part}.{key}": value for key, value in table.items()})
    return values


def storey_values(building: Building, field: str) -> list[float]:
    """A field's value at each storey, lowest first."""
    return list(np.broadcast_to(field_values(building)[field], building.floors).tolist())


def values_in_effect(building: Building, storey: int | None) -> dict[str, list[float]]:
    """For each numeric field, the values that `field_change` at ``storey`` would replace."""
    found = {}
    for field, values in field_values(building).items():
        if isinstance(values, str):
            continue
        each = np.ravel(values).tolist()
        if storey is not None and _is_per_storey(field) and len(each) > 1:
            each = [each[storey]]
        found[field] = each
    return found


def _is_per_storey(field: str) -> bool:
    part, _, key = field.rpartition(".")
    return part in ("", "columns") and key != "damping_ratio"


def field_change(building: Building, field: str, storey: int | None, value: float) -> dict[str, Any]:
    """The change, for `editing.edited`, that sets a field at one storey (from 0) or at all of them."""
    part, _, key = field.rpartition(".")
    new: float | list[float] = value
    if _is_per_storey(field):
        new = editing.with_value(field_values(building)[field], building.floors, storey, value)
    return {part: {key: new}} if part else {key: new}


def part_change(building: Building, part: str, present: bool) -> dict[str, Any]:
    """The change that adds a part with usual values, or removes it. Columns keep the stiffness."""
    if part == "columns" and present:
        return editing.columns_change(building)
    if part == "columns":
        stiffness = editing.bare_stiffness_n_per_m(building)
        return {"stiffness_n_per_m": [float(f"{value:.4g}") for value in stiffness]}
    if not present:
        return {part: None}
    if part == "soft_storey":
        return {part: dict(_USUAL_SOFT_STOREY)}
    return {part: editing.part_values(building)[part]}

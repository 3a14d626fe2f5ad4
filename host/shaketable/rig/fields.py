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
        "damping_ratio": np.ravel(plain.damping_ratio)[0],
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


def field_change(building: Building, field: str, storey: int | None, value: float) -> dict[str, Any]:
    """The change, for `editing.edited`, that sets a field at one storey (from 0) or at all of them."""
    part, _, key = field.rpartition(".")
    new: float | list[float] = value
    if part in ("", "columns") and key != "damping_ratio":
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

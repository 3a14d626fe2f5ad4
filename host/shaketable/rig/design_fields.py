"""Braces and yielding as named values that may be absent, for an editor that changes one at a time."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from shaketable.core.units import G_M_S2
from shaketable.rig import editing
from shaketable.rig.building import YIELDING, Building
from shaketable.rig.parts import BraceSpec
from shearframe import design_damper

BRACE_FIELDS = ("braces.stiffness_n_per_m", "braces.slip_n", "braces.damping_n_s_per_m")
BEARING_FIELDS = tuple(f"isolator.{key}" for key in YIELDING)


def design_values(building: Building, storey: int | None) -> dict[str, list[float]]:
    """The values that are set, at one storey (from 0) or at any. Of several braces in a storey, the first counts."""
    storeys = range(building.floors) if storey is None else [storey]
    braces = [brace for i in storeys if (brace := _first_brace(building, i))]
    values = {field: [getattr(brace, field.partition(".")[2]) for brace in braces] for field in BRACE_FIELDS}
    for key, field in zip(YIELDING, BEARING_FIELDS, strict=True):
        each = np.broadcast_to(getattr(building, key) or 0.0, building.floors)
        values[key] = each[list(storeys)].tolist()
        values[field] = [getattr(building.isolator, key, None)]
    return {field: list(filter(None, found)) for field, found in values.items() if any(found)}


def usual_value(building: Building, field: str) -> float:
    """A value to start from, which makes a difference to this building on a classroom table."""
    frame = building.frame()
    stiffness_n_per_m = float(frame.stiffness_n_per_m[0])
    mass_kg = float(frame.mass_kg.sum())
    weight_n = mass_kg * G_M_S2
    usual = {
        "braces.stiffness_n_per_m": stiffness_n_per_m,
        "braces.slip_n": 0.1 * weight_n,
        "braces.damping_n_s_per_m": 0.2 * (stiffness_n_per_m * mass_kg) ** 0.5,
        "yield_shear_n": 0.4 * weight_n,
        "isolator.yield_shear_n": 0.05 * weight_n,
    }
    return float(f"{usual.get(field, 0.05):.2g}")


def design_change(building: Building, field: str, storey: int | None, value: float | None) -> dict[str, Any]:
    """The change, for `editing.edited`, that sets a field at one storey (from 0) or at all. None removes it."""
    part, _, key = field.rpartition(".")
    if part == "braces":
        return {part: _with_braces(building, key, range(building.floors) if storey is None else [storey], value)}
    if value is None:
        change: dict[str, Any] = dict.fromkeys(YIELDING[YIELDING.index(key) :])  # no hardening without a yield
    elif part or (before := getattr(building, key)) is None:
        change = {key: value}
    else:
        change = {key: editing.with_value(before, building.floors, storey, value)}
    return {part: change} if part else change


def den_hartog_change(building: Building) -> dict[str, Any]:
    """Tune the damper by Den Hartog's rule. Its values are written out, so it stays so when the building changes."""
    frame = building.frame()
    if frame.damper is None:
        return {}
    tuned = design_damper(replace(frame, damper=None), mass_kg=frame.damper.mass_kg)
    values = editing.damper_values(replace(frame, damper=tuned))
    return {"damper": {key: float(f"{values[key]:.4g}") for key in ("frequency_hz", "damping_ratio")}}


def _first_brace(building: Building, storey: int) -> BraceSpec | None:
    return next((brace for brace in building.braces or () if brace.storey == storey + 1), None)


def _with_braces(building: Building, key: str, storeys: Iterable[int], value: float | None) -> list[Any] | None:
    braces = list(building.braces or ())
    for storey in storeys:
        if before := _first_brace(building, storey):
            braces.remove(before)
        values = (before.model_dump() if before else {"storey": storey + 1}) | {key: value}
        if key == "slip_n" and value and not values.get("stiffness_n_per_m"):
            values["stiffness_n_per_m"] = usual_value(building, "braces.stiffness_n_per_m")
        if not values.get("stiffness_n_per_m"):
            values["slip_n"] = None
        if len(kept := {name: each for name, each in values.items() if each}) > 1:
            braces.insert(0, BraceSpec(**kept))
    return [brace.model_dump(exclude_none=True) for brace in sorted(braces, key=lambda brace: brace.storey)] or None

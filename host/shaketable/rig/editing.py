"""Changing a rig's building one value at a time, as sliders do."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.rig import Rig
from shaketable.rig.building import YIELDING, Building, without_replaced
from shaketable.rig.description import merged
from shaketable.rig.parts import YOUNGS_MODULUS_PA, Columns
from shaketable.rig.problems import validated
from shaketable.rig.sides import with_spare_sensors
from shearframe import ShearFrame, column_stiffness, modes, soften_by_gravity

_BUILT = ("mass_kg", "stiffness_n_per_m", "damping_ratio")
_COLUMN_LISTS = ("count", "width_m", "thickness_m", "diameter_m", "youngs_modulus_pa")
_LISTS = (*_BUILT, "height_m", "sensor_mass_kg", "mass_uncertainty_kg", *_COLUMN_LISTS)
_FITTED_LISTS = ("joint_ratio", "wall_mass_kg", *YIELDING)
_STRIP_WIDTH_PER_HEIGHT = 1 / 6
_MODEL_DRIFT_BANDS = (0.02, 0.05, 0.10, 0.20)  # a springy model bends ten times as far as a real frame
_MOST_DAMPING = 0.95


def written_out(building: Building) -> Building:
    """The same building with a mass for each floor, where it was given only by its number of storeys."""
    if building.full_scale is None:
        return building
    plain = building.model_copy(update={"soft_storey": None}).with_storeys()
    return plain.model_copy(update={"soft_storey": building.soft_storey})


def edited(rig: Rig, changes: Mapping[str, Any], rebuild: bool) -> Rig:
    """Change keys of ``[building]``; None removes one. With ``rebuild`` the simulated building changes alike."""
    before = written_out(rig.building).model_dump(mode="json", exclude_none=True)
    after = merged(without_replaced(before, changes), changes)
    return with_building(rig, validated(Building, after, section="building"), rebuild)


def with_building(rig: Rig, building: Building, rebuild: bool = False) -> Rig:
    """Another description of the building, on the same table and with the same sensors.

    With ``rebuild``, or another number of storeys, each value of the simulated building changes by
    the same ratio as its description. So it stays as far from its model as it was, and there is
    still something to calibrate. Otherwise it stays as it is.
    """
    data = rig.as_data() | {"building": building.model_dump(mode="json", exclude_none=True)}
    simulated = data["simulated"]
    if rebuild or building.floors != rig.building.floors:
        for key in (*_BUILT, "height_m"):
            if key in simulated:
                simulated[key] = _changed_alike(key, simulated[key], rig.building, building)
        for key in YIELDING:
            if isinstance(simulated.get(key), list):
                simulated[key] = _resized(simulated[key], building.floors)
    else:  # one that was built as described must not change along with its description
        frame = rig.building.frame()
        data["simulated"] = {key: getattr(frame, key).tolist() for key in _BUILT} | simulated
    return with_spare_sensors(data, rig, building)


def _changed_alike(key: str, built: float | list[float], before: Building, after: Building) -> list[float]:
    """A value of the simulated building, once its description has gone from ``before`` to ``after``."""

    def described(building: Building) -> list[float]:
        values = building.heights_m if key == "height_m" else getattr(building.frame(), key)
        return _resized(np.ravel(values).tolist(), after.floors)

    values = []
    as_built = _resized(np.ravel(built).tolist(), after.floors)
    for value, old, new in zip(as_built, described(before), described(after), strict=True):
        if new == old:
            values.append(value)
        else:
            values.append(float(f"{value * new / old:.6g}") if old else new)
    if key == "damping_ratio":
        return [min(value, _MOST_DAMPING) for value in values]
    return values


def _resized(values: list[float], floors: int) -> list[float]:
    """Cut off at the top, or filled up with copies of the top one."""
    return [values[min(i, len(values) - 1)] for i in range(floors)]


def new_building(name: str, floors: int, mass_kg: float, stiffness_n_per_m: float, height_m: float) -> Rig:
    """A building of equal storeys on the reference table. It is simulated just as it is described."""
    building = {
        "mass_kg": _resized([mass_kg], floors),
        "stiffness_n_per_m": _resized([stiffness_n_per_m], floors),
        "height_m": height_m,
        "drift_bands": _MODEL_DRIFT_BANDS,
    }
    return renamed(validated(Rig, {"building": building}), name, "")


def undescribed_building(name: str) -> Rig:
    """A structure of which nothing is known, on the reference table."""
    return renamed(validated(Rig, {}), name, "")


def renamed(rig: Rig, name: str, description: str) -> Rig:
    """The rig under another name and description."""
    if not name.strip():
        raise InputError("a building needs a name.", "Type one.")
    return rig.updated({"name": name.strip(), "description": description.strip()})


def weakened(rig: Rig, storey: int, fraction: float) -> Rig:
    """The rig with ``fraction`` of the stiffness taken from a simulated storey, counted from 1.

    The model does not change, and the simulated building is kept out of the runs that are stored.
    """
    stiffness = list(rig.simulated.stiffness_n_per_m or rig.building.storey_stiffness_n_per_m.tolist())
    stiffness[storey - 1] = float(f"{(1 - fraction) * stiffness[storey - 1]:.6g}")
    return rig.updated({"simulated": {"stiffness_n_per_m": stiffness, "secret": True}})


def with_value(values: float | Sequence[float], floors: int, storey: int | None, value: float) -> list[float]:
    """One value for each floor, with ``value`` at ``storey`` (from 0), or at all of them."""
    each = np.broadcast_to(values, floors).tolist()
    return [value if storey in (None, i) else old for i, old in enumerate(each)]


def floors_change(building: Building, floors: int) -> dict[str, Any]:
    """Floors are taken off the top, or added as copies of the top one."""

    def resized(table: dict[str, Any]) -> dict[str, Any]:
        lists = {key: table[key] for key in (*_LISTS, *_FITTED_LISTS) if isinstance(table.get(key), list)}
        return {key: _resized(values, floors) for key, values in lists.items()}

    data = written_out(building).model_dump(mode="json", exclude_none=True)
    changes = resized(data)
    if floors != building.floors:
        changes |= {"amplitude": None, "slips": None}  # they were measured on another building
    if building.braces:
        changes["braces"] = [brace for brace in data["braces"] if brace["storey"] <= floors] or None
    if building.columns:
        changes["columns"] = resized(data["columns"])
    if building.soft_storey:
        changes["soft_storey"] = {"storey": min(building.soft_storey.storey, floors)}
    if building.motor and building.motor.floor:
        changes["motor"] = {"floor": min(building.motor.floor, floors)}
    return changes


def bare_stiffness_n_per_m(building: Building) -> list[float]:
    """Each storey's effective stiffness, without the soft storey."""
    return list(building.model_copy(update={"soft_storey": None}).storey_stiffness_n_per_m.tolist())


def columns_change(building: Building) -> dict[str, Any]:
    """Steel strips, four to a storey, as thick as gives the stiffness that it has now."""
    heights_m = np.array(building.heights_m)
    mass_kg = building.floor_masses_kg
    width_m = float(f"{_STRIP_WIDTH_PER_HEIGHT * heights_m[0]:.2g}")
    plenty = np.full(building.floors, 1e6 * mass_kg.sum() / heights_m.min())
    needed = bare_stiffness_n_per_m(building) + plenty - soften_by_gravity(plenty, mass_kg, heights_m)
    thickness_m = np.cbrt(needed / column_stiffness(YOUNGS_MODULUS_PA["steel"], width_m / 12, heights_m))
    columns = Columns(material="steel", width_m=width_m, thickness_m=tuple(float(f"{t:.4g}") for t in thickness_m))
    return {"columns": columns.model_dump(mode="json", exclude_none=True)}


def part_values(building: Building) -> dict[str, dict[str, float]]:
    """The isolator and damper in the terms of the sliders, however the file gave them; usual values if it has none."""
    frame = building.frame()
    untuned_hz = 1.5 * modes(frame).frequencies_hz[0]  # tuning it is the student's work
    values = {
        "isolator": {"mass_kg": float(f"{frame.mass_kg[0]:.3g}"), "period_s": 1.0, "damping_ratio": 0.1},
        "damper": {"mass_ratio": 0.05, "frequency_hz": float(f"{untuned_hz:.2g}"), "damping_ratio": 0.02},
    }
    if part := frame.isolator:
        total_kg = part.mass_kg + float(frame.mass_kg.sum())
        values["isolator"] = {
            "mass_kg": part.mass_kg,
            "period_s": 2 * np.pi * (total_kg / part.stiffness_n_per_m) ** 0.5,
            "damping_ratio": part.damping_n_s_per_m / (2 * (total_kg * part.stiffness_n_per_m) ** 0.5),
        }
    if frame.damper:
        values["damper"] = damper_values(frame)
    return values


def damper_values(frame: ShearFrame) -> dict[str, float]:
    """A frame's damper in the terms of the sliders."""
    if (damper := frame.damper) is None:
        return {}
    return {
        "mass_ratio": damper.mass_kg / float(modes(replace(frame, damper=None)).modal_mass_kg[0]),
        "frequency_hz": (damper.stiffness_n_per_m / damper.mass_kg) ** 0.5 / (2 * np.pi),
        "damping_ratio": damper.damping_n_s_per_m / (2 * (damper.mass_kg * damper.stiffness_n_per_m) ** 0.5),
    }

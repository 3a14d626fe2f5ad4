"""The floor masses that a calibration rests on: the user's own, and never another building's."""

import math
import re
from collections.abc import Sequence

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.core.messages import Message, option
from shaketable.core.terms import RIG
from shaketable.core.typed import may_be_thousands
from shaketable.rig import NO_MODEL, Rig, load_rig
from shaketable.rig.editing import with_building
from shaketable.runs import Run
from shaketable.runs.calibration import HEAVIEST_MODEL_FLOOR_KG
from shaketable.runs.calibration_files import has_shipped_masses

MASSES = option("masses_kg", "--masses", "Floor masses")
MASS_UNCERTAINTY = option("mass_uncertainty_kg", "--mass-uncertainty", "Mass uncertainty")

Masses = Sequence[float | str]


class MassesNeeded(InputError):
    """Nobody has said what the floors weigh. A front end that can ask does so, for this many ``floors``."""

    floors = 1


def _in_kg(given: float | str) -> tuple[float, bool]:
    """A number of kg, or text such as "0,35" or "350 g"; NaN if it is neither. Then whether it had a unit."""
    number, unit = re.split(r"(kg|g|)\Z", str(given).strip().lower(), maxsplit=1)[:2]
    if unit == "g" and may_be_thousands(number):
        return math.nan, True
    try:
        value = float(number.replace(",", "."))
    except ValueError:
        value = math.nan
    return value / 1000 if unit == "g" else value, bool(unit)


def mass_kg(given: float | str) -> float:
    """One floor's mass, as a person gives it."""
    value, unit = _in_kg(given)
    if not 0 < value < math.inf:
        raise InputError(f'"{given}" is not a mass.', "Write it like 0.35 or 350g.", place=MASSES)
    if not unit and value > HEAVIEST_MODEL_FLOOR_KG:
        cure = f'Write its unit: "{value:g}g", or "{value:g}kg" if it is that heavy.'
        raise InputError(f"{value:g} kg is heavy for a model's floor. Is it in grams?", cure, place=MASSES)
    return value


def own_rig(run: Run) -> Rig:
    """The run's rig, less a building that an earlier import lent it unasked."""
    if run.source != "imported" or run.manifest.rig_chosen or not has_shipped_masses(run.rig):
        return run.rig
    floors = max(Level(level).floor or 1 for level in run.levels)
    return load_rig(NO_MODEL).updated({"building": {"storey_count": floors}})


def weighed(rig: Rig, masses_kg: Masses | None, uncertainty_kg: float | str | None = None) -> tuple[Rig, list[float]]:
    """The rig and its floors' masses, lowest first. What is given replaces what it describes."""
    rig, masses = _with_masses(rig, masses_kg)
    if uncertainty_kg is not None:
        value = _in_kg(uncertainty_kg)[0]
        if not 0 <= value < math.inf:
            raise InputError(f'"{uncertainty_kg}" is not a mass.', "Write it like 2g.", place=MASS_UNCERTAINTY)
        rig = rig.updated({"building": {"mass_uncertainty_kg": value}})
    if np.any(np.greater_equal(rig.building.mass_uncertainty_kg or 0.0, masses)):
        raise InputError(
            "the masses' uncertainty is as large as a floor's mass. Is it in grams?",
            "It is in kg: 2 g is 0.002.",
            place="building.mass_uncertainty_kg" if uncertainty_kg is None else MASS_UNCERTAINTY,
        )
    return rig, masses


def _with_masses(rig: Rig, masses_kg: Masses | None) -> tuple[Rig, list[float]]:
    building = rig.building
    if masses_kg is None:
        if building.described:
            return rig, building.floor_masses_kg.tolist()
        needed = MassesNeeded(
            "The stiffness follows from the floors' masses, and this building's are not known.",
            Message(
                "Weigh each floor with its sensor, and list the masses in kg, lowest first, with ",
                MASSES,
                ". Or describe the building with ",
                RIG,
                ".",
            ),
        )
        needed.floors = building.floors
        raise needed
    masses = [mass_kg(each) for each in (masses_kg.split(",") if isinstance(masses_kg, str) else masses_kg)]
    if len(masses) != building.floors:
        raise InputError(
            f"this needs one mass for each floor: {building.floors}, not {len(masses)}.",
            Message(
                "Leave the table out. If some floors had no sensor, describe the building, and import or record with ",
                RIG,
                ".",
            ),
            place=MASSES,
        )
    return (with_building(rig, building.with_storeys(masses)) if building.described else rig), masses

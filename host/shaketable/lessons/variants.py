"""The building of each step, and what hands must do to a physical one to match it."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.lessons.description import Step
from shaketable.model import required_model
from shaketable.rig import TABLE, Rig
from shaketable.rig.building import Building
from shaketable.rig.problems import validated

PARTS = ("isolator", "damper", "motor")
_PER_FLOOR = ("mass_kg", "stiffness_n_per_m", "height_m", "damping_ratio", "sensor_mass_kg", "mass_uncertainty_kg")
BARE = Step(name="bare", title="The bare frame", do="calibrate")


def with_fixed_simulation(rig: Rig) -> Rig:
    """The same rig, but its simulated building no longer follows the description, which a lesson goes on to improve."""
    built = rig.simulated
    building = rig.building
    stiffness = built.stiffness_n_per_m or tuple(building.storey_stiffness_n_per_m.tolist())
    damping = building.damping_ratio if built.damping_ratio is None else built.damping_ratio
    kept = built.model_copy(update={"stiffness_n_per_m": stiffness, "damping_ratio": damping})
    return rig.model_copy(update={"simulated": kept})


def variant(rig: Rig, step: Step, physical: bool) -> Rig:
    """``rig``, whose simulation is fixed, as a step wants it. Its own isolator, damper or motor replaces the step's."""
    data = rig.as_data()
    floors = step.floors or rig.building.floors
    if floors != rig.building.floors:
        data["building"] = rig.building.with_storeys().model_dump(mode="json", exclude_none=True)
        for section in (data["building"], data["simulated"]):
            for key in (key for key in _PER_FLOOR if isinstance(section.get(key), list)):
                section[key] = (section[key] + section[key][-1:] * floors)[:floors]
    for part in PARTS:
        data["building"].pop(part, None)
        if wanted := getattr(step, part):
            data["building"][part] = (getattr(rig.building, part) or wanted).model_dump(exclude_none=True)
    if step.weakened and not physical:
        if step.weakened.storey > floors:
            raise InputError(f"there is no storey {step.weakened.storey} to weaken.", f"Choose 1 to {floors}.")
        data["simulated"]["stiffness_n_per_m"][step.weakened.storey - 1] *= 1 - step.weakened.stiffness_lost
        data["simulated"]["secret"] = True  # or the run's folder would give the answer away
    building = validated(Building, data["building"])
    data["virtual"] = step.virtual and step.virtual.under(building).model_dump(exclude_none=True)
    levels = building.sensor_levels
    if physical:  # the sensors stay wired as they are
        data["sensors"]["channels"] = [channel.model_dump(exclude_none=True) for channel in rig.channels]
    elif not set(levels) <= {TABLE, *rig.building.levels}:  # new levels come with sensors
        data["sensors"].pop("channels", None)
        data["simulated"].pop("channels", None)
    for section, key in (("sensors", "channels"), ("simulated", "channels"), ("simulated", "faults")):
        if key in data[section]:
            data[section][key] = [item for item in data[section][key] if item.get("level", TABLE) in levels]
    return validated(Rig, data)


def retuned(building: Building, frequency_hz: float, damping_ratio: float | None) -> Building:
    """The bare ``building`` with every storey's stiffness scaled alike, to have the first mode that was measured."""
    model_hz = required_model(building).modes.frequencies_hz[0]
    stiffness = building.storey_stiffness_n_per_m * (frequency_hz / model_hz) ** 2
    return building.with_storeys(None, np.array([float(f"{value:.5g}") for value in stiffness]), damping_ratio)


def changes_by_hand(before: Building, after: Building, was: Step | None, step: Step) -> Iterator[str]:
    """What hands must do between two steps. ``was`` is None at the start, when the building is as in its file."""
    if was and was.do == "motor" and step.do != "motor":
        yield "Switch the motor off."
    for part in PARTS:
        now = getattr(before, part)
        wanted = getattr(after, part)
        if not now or now == wanted:
            continue
        if part == "isolator":
            yield "Clamp the building to the table, so that its isolator cannot move."
        else:
            yield f"Take the {part} off."
    if was and was.weakened and was.weakened != step.weakened:
        yield "Repair the weakened storey."
    if before.floors != after.floors:
        kept = f"{after.floors} {'storey' if after.floors == 1 else 'storeys'}"
        job = "Take floors off" if after.floors < before.floors else "Put floors back on"
        yield f"{job}, with their sensors, until the building has {kept}."
    for part in PARTS:
        if getattr(after, part) not in (None, getattr(before, part)):
            yield _fitting(part, after)
    if step.weakened and (not was or was.weakened != step.weakened):
        yield "While the class looks away, weaken one storey: loosen a column's clamp, or fit a thinner column."


def _fitting(part: str, building: Building) -> str:
    frame = building.frame()
    fitted: Any = getattr(building if part == "motor" else frame, part)
    if part == "isolator":
        period_s = required_model(building).modes.periods_s[0]
        return f"Set the building free on its isolator, for a period near {period_s:.1f} s."
    if part == "damper":
        tuned_hz = np.sqrt(fitted.stiffness_n_per_m / fitted.mass_kg) / (2 * np.pi)
        return f"Fit the damper to the roof: {1000 * fitted.mass_kg:.0f} g, swinging freely at {tuned_hz:.2f} Hz."
    return (
        f"Fix the motor to floor {building.motor_floor}, switched off, with {1000 * fitted.eccentric_mass_kg:g} g "
        f"held fast {1000 * fitted.eccentricity_m:g} mm from its shaft."
    )

"""Putting a calibrated model to use on the rig as it is now, which may have been edited since."""

from dataclasses import dataclass

import numpy as np

from shaketable.rig import Rig
from shaketable.rig.building import Building
from shaketable.rig.editing import with_building
from shaketable.rig.parts import part_data
from shaketable.rig.problems import validated
from shaketable.rig.sides import combined
from shaketable.runs.calibration import Calibration

_DEVICES = {"isolator": "base isolator", "damper": "tuned mass damper", "motor": "motor"}


@dataclass(frozen=True)
class Adoption:
    """The rig with a calibrated model in it.

    Attributes:
        rig: The same table and sensors, with the fitted frame and any lags that the fit found in these
            very sensors. A device that has been added to the
            building since the calibration stays on it.
        side_effects: What else this changes, in sentences. If there are any, the user must be asked.
    """

    rig: Rig
    side_effects: tuple[str, ...]


def adopt(rig: Rig, calibration: Calibration) -> Adoption:
    """Work out what using ``calibration`` on ``rig`` comes to."""
    fitted = calibration.calibrated_rig
    now = rig.building
    rig = _with_lags(rig, calibration)
    if not now.described or now.floors != fitted.building.floors:
        was = _storeys(now.floors) if now.described else "no description"
        effect = f"The building in use has {was}. It is replaced by {fitted.name}, with "
        return Adoption(combined(fitted, rig), (f"{effect}{_storeys(fitted.building.floors)}.",))
    building = _with_devices_of(now, fitted.building)
    if building == now:
        return Adoption(rig, ())
    return Adoption(with_building(rig, building), _side_effects(now, calibration.rig_with_model.building))


def _with_lags(rig: Rig, calibration: Calibration) -> Rig:
    fitted = calibration.calibrated_rig
    if calibration.source == "imported" or fitted.channels != rig.channels:
        return rig
    return rig.model_copy(update={"sensors": rig.sensors.model_copy(update={"lag_ms": fitted.sensors.lag_ms})})


def _storeys(count: int) -> str:
    return "1 storey" if count == 1 else f"{count} storeys"


def _with_devices_of(now: Building, fitted: Building) -> Building:
    """A device keeps its own mass, spring and dashpot: a better model of the frame does not retune it."""
    frame = now.frame()
    data = fitted.model_dump(mode="json", exclude_none=True)
    for name, part in (("isolator", frame.isolator), ("damper", frame.damper)):
        if part is not None and name not in data:
            data[name] = part_data(part)
    if now.braces and not fitted.braces:
        data["braces"] = [brace.model_dump(exclude_none=True) for brace in now.braces]
    if now.motor is not None and fitted.motor is None:
        data["motor"] = now.motor.model_dump(mode="json", exclude_none=True)
    return validated(Building, data, section="building")


def _side_effects(now: Building, calibrated: Building) -> tuple[str, ...]:
    effects = []
    if not np.allclose(_floor_masses_kg(now), _floor_masses_kg(calibrated)):
        masses = ", ".join(f"{mass_kg:g}" for mass_kg in _floor_masses_kg(calibrated))
        effects.append(f"The floors' masses become those that the calibration assumed: {masses} kg.")
    if not np.allclose(now.heights_m, calibrated.heights_m):
        heights = ", ".join(f"{1000 * height_m:g}" for height_m in calibrated.heights_m)
        effects.append(f"The storeys' heights become {heights} mm.")
    if now.soft_storey is not None and now.soft_storey != calibrated.soft_storey:
        effects.append("The soft storey is removed.")
    for name, words in _DEVICES.items():
        part = getattr(calibrated, name)
        if part is not None and part != getattr(now, name):
            effects.append(f"The building gets the {words} that it had in the calibration.")
    return tuple(effects)


def _floor_masses_kg(building: Building) -> list[float]:
    return list(building.model_copy(update={"motor": None}).floor_masses_kg.tolist())

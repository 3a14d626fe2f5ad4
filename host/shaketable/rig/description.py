"""A whole rig: the building as believed, the table, the sensors, the abort levels, and the rig as simulated."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, model_validator

from shaketable.core.errors import InputError
from shaketable.core.units import CLOCK_COLUMNS
from shaketable.rig.building import Building, without_rivals
from shaketable.rig.problems import validated
from shaketable.rig.section import Positive, Section
from shaketable.rig.sensors import TABLE, Channel, Sensors, check_channels, reference_channels
from shaketable.rig.simulated import Simulated
from shaketable.rig.table import Table

RIG_FORMAT = 1


class Aborts(Section):
    drift_ratio: Positive = 0.25  # of the storey's height
    floor_g: Positive = 6.0


class Rig(Section):
    format: int = Field(RIG_FORMAT, ge=1, le=RIG_FORMAT)
    name: str = "rig"
    description: str = ""
    building: Building
    table: Table = Table()
    sensors: Sensors = Sensors()
    aborts: Aborts = Aborts()
    simulated: Simulated = Simulated()

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        levels, floors = self.building.levels, self.building.floors
        check_channels(self.sensors.channels or (), levels, "sensors.channels")
        check_channels(self.simulated.channels or (), levels, "simulated.channels")
        for i, name in enumerate(printed := self.sensors.text_levels):
            if name not in (TABLE, *levels) or name in printed[:i]:
                choices = ", ".join((*CLOCK_COLUMNS, TABLE, *levels))
                raise ValueError(f'sensors.columns: "{name}" will not do; use skip, or once each of {choices}')
        for key in ("mass_kg", "stiffness_n_per_m", "damping_ratio"):
            values = getattr(self.simulated, key)
            if isinstance(values, tuple) and len(values) != floors:
                raise ValueError(f"simulated.{key}: has {len(values)} values, but the building has {floors} floors")
        wired = [channel.level for channel in self.simulated.channels or self.channels]
        for fault in self.simulated.faults:
            if fault.level not in (None, *wired):
                raise ValueError(f'simulated.faults: no sensor is on "{fault.level}"; choose from {", ".join(wired)}')
        return self

    @property
    def channels(self) -> tuple[Channel, ...]:
        """The sensors, from the table upward."""
        order = (TABLE, *self.building.levels)
        printed = [Channel(level=name, mux_channel=i % 8) for i, name in enumerate(self.sensors.text_levels)]
        given = self.sensors.channels or printed or reference_channels(self.building.levels)
        return tuple(sorted(given, key=lambda channel: order.index(channel.level)))

    def require_model_scale(self) -> None:
        if self.building.full_scale is not None:
            raise InputError(
                "a full-scale building cannot stand on a table.",
                "Use predict, modes, spectrum or wind with it, or choose a model building.",
                self.name,
                "building.full_scale",
            )

    def as_data(self) -> dict[str, Any]:
        """Every value, defaults included, so that a stored run never depends on a later version's defaults."""
        return self.model_dump(mode="json", exclude_none=True)

    def updated(self, changes: Mapping[str, Any]) -> "Rig":
        """A validated copy. Sections merge, lists are replaced, and None removes a key."""
        data = self.as_data()
        data["building"] = without_rivals(data["building"], changes.get("building") or {})
        return validated(Rig, merged(data, changes))


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, Mapping):
            below = result.get(key)
            result[key] = merged(below if isinstance(below, Mapping) else {}, value)
        else:
            result[key] = value
    return result

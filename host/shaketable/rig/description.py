"""A whole rig: the building as believed, the table, the sensors, the abort levels, and the rig as simulated."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from shaketable.core.errors import InputError
from shaketable.core.levels import DAMPER, RAFT, TABLE, Level
from shaketable.core.messages import Message, Term
from shaketable.core.results import Result
from shaketable.core.units import CLOCK_COLUMNS
from shaketable.rig.building import YIELDING, Building, without_replaced
from shaketable.rig.labels import key_term
from shaketable.rig.problems import validated
from shaketable.rig.roof import floors_with_sensors, with_roof_named
from shaketable.rig.section import Positive, Section
from shaketable.rig.sensors import Channel, Sensors, check_channels, reference_channels
from shaketable.rig.simulated import SIMULATED_BUILDING, Simulated
from shaketable.rig.table import TableSpec
from shaketable.rig.virtual import Virtual, inherited_virtual
from shaketable.rig.wiring_check import WiringCheck, wiring_fingerprint
from shearframe.brief import brief

RIG_FORMAT = 1
_MODEL_ONLY = Term(
    "Use shaketable.predict with it",
    "Use predict, modes, spectrum or wind with it",
    "See its modes and predicted drift under Building",
)


class Aborts(Section):
    """The ``[aborts]`` section: the movements and the floor acceleration at which a run is stopped."""

    drift_ratio: Positive = Field(default=0.25, title="Storey drift", description="Of the storey's height.")
    sway_mm: Positive = Field(default=100.0, description="Of a tower whose height is not given.")
    floor_g: Positive = Field(default=6.0, title="Floor acceleration", description="Of any floor.")
    raft_travel_mm: Positive = Field(default=120.0, description="Each way, if the building is on bearings.")
    damper_stroke_mm: Positive = Field(default=120.0, description="Each way, if it has a tuned mass damper.")
    still_building: bool = True  # stop if the table moves and the building does not


class Rig(Result, Section):
    """A shake table with its building and sensors, as a rig file describes them. Get one from `load_rig`.

    A rig is frozen; `updated` gives a changed copy. docs/files.md lists every key with its unit.

    `plot` draws its model's "modes", and `summary` is what the command of that name prints.

    Attributes:
        format: The version of the file's format.
        name: The rig's name, by default its file's.
        description: A line about it, for lists.
        building: The building as the user believes it to be: masses in kg, stiffnesses in N/m, heights in m.
            It is not ``described`` if the file leaves it out, and then nothing is predicted.
        virtual: What a hybrid test puts between the ground and the table, or None: kg, N/m and N s/m.
        table: The drive and its limits: stroke in mm, speed in mm/s, acceleration in g, band in Hz.
        sensors: The accelerometers and how they are read.
        aborts: Where a run is stopped: drift ratio, floor acceleration in g, raft travel and damper stroke in mm.
        wiring_check: The record of a passed wiring check, or None. Ask `wiring_passed` whether it still holds.
        simulated: The rig as built, which only the simulator reads.
    """

    format: int = Field(RIG_FORMAT, ge=1, le=RIG_FORMAT)
    name: str = "rig"
    description: str = ""
    building: Building = Building()
    virtual: Virtual | None = None
    table: TableSpec = TableSpec()
    sensors: Sensors = Sensors()
    aborts: Aborts = Aborts()
    wiring_check: WiringCheck | None = None
    simulated: Simulated = Simulated()

    def __repr__(self) -> str:
        return brief(
            self,
            name=self.name,
            floors=self.building.floors,
            has_model=self.building.described,
            sensors=len(self.channels),
        )

    @model_validator(mode="before")
    @classmethod
    def _unknown_building_has_the_floors_of_its_sensors(cls, data: Any) -> Any:
        building = data.get("building", {}) if isinstance(data, dict) else None
        if not isinstance(building, dict) or building.keys() & {"mass_kg", "full_scale", "storey_count"}:
            return data
        floors = floors_with_sensors(data.get("sensors"))
        return data | {"building": building | {"storey_count": floors}} if floors > 1 else data

    @field_validator("sensors", "simulated", mode="before")
    @classmethod
    def _roof_is_the_top_floor(cls, section: Any, info: ValidationInfo) -> Any:
        building = info.data.get("building")
        return section if building is None else with_roof_named(section, Level.of_floor(building.floors))

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        levels = self.building.levels
        floors = self.building.floors
        wired_levels = (*levels, *(self.sensors.spare or ()))
        check_channels(self.sensors.channels or (), wired_levels, "sensors.channels")
        check_channels(self.simulated.channels or (), wired_levels, "simulated.channels")
        for i, name in enumerate(printed := self.sensors.text_levels):
            if name not in (TABLE, *levels) or name in printed[:i]:
                choices = ", ".join((*CLOCK_COLUMNS, TABLE, *levels))
                raise ValueError(f'sensors.columns: "{name}" will not do; use skip, or once each of {choices}')
        for name in self.sensors.lag_ms or ():
            if not Level(name).is_floor and name not in (RAFT, DAMPER):
                raise ValueError(f'sensors.lag_ms: "{name}" is no level above the table')
        if not self.building.described:
            if (self.simulated.mass_kg is None) != (self.simulated.stiffness_n_per_m is None):
                raise ValueError("simulated.mass_kg and simulated.stiffness_n_per_m go together, with no building")
            floors = len(self.simulated.mass_kg or (0,))
        for key in ("mass_kg", "stiffness_n_per_m", "damping_ratio", "height_m", *YIELDING):
            values = getattr(self.simulated, key)
            if isinstance(values, tuple) and len(values) != floors:
                raise ValueError(f"simulated.{key}: has {len(values)} values, but the building has {floors} floors")
        if not self.channels:
            raise ValueError("no sensor is on the table or on a level of this building")
        wired = [channel.level for channel in self.simulated.channels or self.channels]
        for fault in self.simulated.faults:
            if fault.level not in (None, *wired):
                raise ValueError(f'simulated.faults: no sensor is on "{fault.level}"; choose from {", ".join(wired)}')
        return self

    @property
    def channels(self) -> tuple[Channel, ...]:
        """The sensors that are read, from the table upward."""
        order = self.building.sensor_levels
        printed = [Channel(level=name, mux_channel=i % 8) for i, name in enumerate(self.sensors.text_levels)]
        given = self.sensors.channels or printed or reference_channels(self.building.levels)
        read = [channel for channel in given if channel.level not in (self.sensors.spare or ())]
        return tuple(sorted(read, key=lambda channel: order.index(channel.level)))

    def wiring_passed(self, source: str) -> bool:
        """Whether this very drive and these sensors have passed the wiring check.

        Args:
            source: On what: "hardware", "emulated" or "simulated".
        """
        return self.wiring_check == self.with_wiring_passed(source).wiring_check

    def with_wiring_passed(self, source: str) -> "Rig":
        """A copy that records a pass of the wiring check on ``source``. It serves the wiring check itself."""
        built = None if source == "hardware" else self.simulated
        passed = WiringCheck(source=source, fingerprint=wiring_fingerprint(self.table, self.channels, built))
        return self.model_copy(update={"wiring_check": passed})

    def undescribed(self) -> "Rig":
        """The same table with any tower on it and no model. The highest floor's sensor goes on the roof."""
        floors = [channel.level for channel in self.channels if Level(channel.level).is_floor]
        kept: dict[str, str] = {TABLE: TABLE} | dict.fromkeys(floors[-1:], Level.of_floor(1))

        def moved(channels: tuple[Channel, ...]) -> list[dict[str, Any]]:
            return [each.model_dump() | {"level": kept[each.level]} for each in channels if each.level in kept]

        data = self.as_data()
        del data["building"]
        sensors = data["sensors"] | {"spare": None, "lag_ms": None}
        if self.sensors.columns:
            named = kept | {name: name for name in CLOCK_COLUMNS}
            sensors["columns"] = [named.get(name, "skip") for name in self.sensors.columns]
        else:
            sensors["channels"] = moved(self.channels)
        simulated = {key: value for key, value in data["simulated"].items() if key not in SIMULATED_BUILDING}
        simulated["channels"] = moved(self.simulated.channels or ()) or None
        faults = [fault for fault in simulated["faults"] if fault.get("level", TABLE) in kept]
        simulated["faults"] = [fault | {"level": kept.get(fault.get("level"))} for fault in faults]
        return validated(Rig, data | {"sensors": sensors, "simulated": simulated})

    def require_model_scale(self) -> None:
        """Raise InputError if the building is a full-scale one, which no table can carry."""
        if self.building.full_scale is not None:
            raise InputError(
                "a full-scale building cannot stand on a table.",
                Message(_MODEL_ONLY, ", or choose a model building."),
                self.name,
                key_term("building.full_scale"),
            )

    def as_data(self) -> dict[str, Any]:
        """Every value as plain data, in the file's layout.

        Defaults are included, so that a stored run never depends on a later version's.
        """
        return self.model_dump(mode="json", exclude_none=True)

    def updated(self, changes: Mapping[str, Any]) -> "Rig":
        """Make a changed copy.

        Args:
            changes: Keys in the file's layout, such as ``{"table": {"stroke_mm": 30}}``. Sections merge,
                lists are replaced, and None removes a key.

        Returns:
            The new rig.

        Raises:
            InputError: The result is not a valid rig.
        """
        data = self.as_data()
        data["building"] = without_replaced(data["building"], changes.get("building") or {})
        return validated(Rig, merged(inherited_virtual(data, changes), changes))


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """``changes`` laid over ``base``, section by section. None removes a key."""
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

"""A rig is two things: a table with its sensors, and the building that stands on it.

Either can be exchanged without a change to the other.
"""

from typing import Any

from shaketable.rig.building import Building
from shaketable.rig.description import Rig
from shaketable.rig.problems import validated
from shaketable.rig.simulated import SIMULATED_BUILDING
from shaketable.rig.store import DEFAULT_RIG, load_rig, shipped_rigs

_BUILDING_SECTIONS = ("name", "description", "building", "virtual")
_SIMULATED_KEYS = (*SIMULATED_BUILDING, "latency_ms")  # only a hybrid test feels the latency, so it goes with [virtual]


def building_side(rig: Rig) -> dict[str, Any]:
    """What belongs to the building, as described and as simulated, in the file's layout."""
    data = rig.as_data()
    side = {key: data[key] for key in _BUILDING_SECTIONS if key in data}
    side["simulated"] = {key: value for key, value in data["simulated"].items() if key in _SIMULATED_KEYS}
    return side


def table_side(rig: Rig) -> dict[str, Any]:
    """All the rest: the drive, the sensors, the abort levels, and how they are simulated."""
    data = rig.as_data()
    side = {key: value for key, value in data.items() if key not in _BUILDING_SECTIONS}
    side["simulated"] = {key: value for key, value in data["simulated"].items() if key not in _SIMULATED_KEYS}
    return side


def same_table(one: Rig, other: Rig) -> bool:
    """Whether two rigs describe the same table and sensors, whether or not either has been checked."""
    unchecked = {"wiring_check": None}
    return table_side(one) | unchecked == table_side(other) | unchecked


def combined(building_from: Rig, table_from: Rig) -> Rig:
    """One rig's building on another's table."""
    building = building_side(building_from)
    table = table_side(table_from)
    data = table | building | {"simulated": table["simulated"] | building["simulated"]}
    return with_spare_sensors(data, table_from, building_from.building)


def with_spare_sensors(data: dict[str, Any], before: Rig, building: Building) -> Rig:
    """The rig that ``data`` describes, which is the table of ``before`` under ``building``.

    A sensor on a level that the building lacks is kept as a spare, with its wiring and its gain,
    and is read again once the level is back.
    """
    levels = building.sensor_levels
    sensors = before.sensors
    spare = sensors.spare or ()
    wired = [channel.level for channel in (*(sensors.channels or ()), *(before.simulated.channels or ()))]
    missing = [level for level in (*wired, *sensors.text_levels, *spare) if level not in levels]
    switched_off = [level for level in spare if level in before.building.levels]
    data["sensors"]["spare"] = sorted({*missing, *switched_off}) or None
    faults = data["simulated"]["faults"]
    data["simulated"]["faults"] = [fault for fault in faults if fault.get("level") in (None, *levels)]
    return validated(Rig, data)


def with_wiring_of(rig: Rig, wired: Rig) -> Rig:
    """``rig``, with its sensors where they are in ``wired``.

    A rig that lists no sensors has one on every level, numbered from the table upward. That suits
    a simulated table. On a real one the wires do not move when a storey or a raft is added.
    """
    listed = rig.sensors.channels or rig.sensors.text_levels
    if listed or rig.channels == wired.channels:
        return rig
    channels = [channel.model_dump(exclude_none=True) for channel in wired.channels]
    return combined(rig, wired.updated({"sensors": {"channels": channels}}))


def shipped_by_kind() -> tuple[dict[str, Rig], dict[str, Rig]]:
    """The shipped rigs by name: those that are a building on the reference table, and the other tables."""
    reference = load_rig(DEFAULT_RIG)
    buildings = {}
    tables = {}
    for name in sorted(shipped_rigs(), key=lambda name: name != DEFAULT_RIG):
        rig = load_rig(name)
        if same_table(rig, reference):
            buildings[name] = rig
        else:
            tables[name] = rig
    return buildings, tables

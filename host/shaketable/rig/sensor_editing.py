"""Changing a rig's sensors one at a time. Each function takes an index into `wired_sensors`."""

from collections.abc import Mapping, Sequence
from typing import Any

from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE, Level
from shaketable.rig.description import Rig
from shaketable.rig.problems import validated
from shaketable.rig.sensors import MAX_SENSORS, Channel

MUX_CHANNELS = range(8)


def wired_sensors(rig: Rig) -> list[Channel]:
    """Every sensor, spare ones included, from the table upward."""
    return sorted(rig.sensors.channels or rig.channels, key=lambda channel: Level(channel.level).rank)


def free_levels(rig: Rig) -> list[Level]:
    """The levels that have no sensor."""
    taken = [channel.level for channel in wired_sensors(rig)]
    return [level for level in rig.building.sensor_levels if level not in taken]


def with_sensor_changed(rig: Rig, index: int, changes: Mapping[str, Any]) -> Rig:
    """Change keys of one sensor. If it moves to a level that has a sensor, the two change places."""
    sensors = wired_sensors(rig)
    before = sensors[index]
    after = validated(Channel, before.model_dump() | dict(changes), section="sensors.channels")
    for i, other in enumerate(sensors):
        if other.level == after.level:
            sensors[i] = other.model_copy(update={"level": before.level})
    sensors[index] = after
    return _with_sensors(rig, sensors)


def with_sensor_added(rig: Rig) -> Rig:
    """An MPU-6050 on the highest level that has no sensor, on the first free socket of the multiplexer."""
    sensors = wired_sensors(rig)
    if len(sensors) >= MAX_SENSORS:
        raise InputError(f"the board reads {MAX_SENSORS} sensors at most.", "Move or remove one.")
    if not (levels := free_levels(rig)):
        raise InputError("every level has a sensor already.", "Add a storey under Building first.")
    used = [channel.mux_channel for channel in sensors]
    socket = next(number for number in MUX_CHANNELS if number not in used)
    on_the_bus = [channel.bus_address for channel in sensors if channel.mux_channel is None]
    added = Channel(level=levels[-1], mux_channel=socket)
    if added.bus_address in on_the_bus:  # one that is straight on the bus answers on every socket
        added = added.model_copy(update={"address": 0x69})
    return _with_sensors(rig, [*sensors, added])


def with_sensor_removed(rig: Rig, index: int) -> Rig:
    """The rig without one of its sensors."""
    sensors = wired_sensors(rig)
    if len(sensors) == 1:
        raise InputError("a rig needs at least one sensor.")
    del sensors[index]
    return _with_sensors(rig, sensors)


def _with_sensors(rig: Rig, sensors: Sequence[Channel]) -> Rig:
    ordered = sorted(sensors, key=lambda channel: Level(channel.level).rank)
    wired = {channel.level for channel in (*ordered, *(rig.simulated.channels or ()))}
    spare = sorted(wired - {TABLE, *rig.building.levels})
    channels = [channel.model_dump(exclude_none=True) for channel in ordered]
    # A calibration found the lags for the sensors as they were.
    return rig.updated({"sensors": {"channels": channels, "spare": spare or None, "lag_ms": None}})

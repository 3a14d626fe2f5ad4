"""Where a rig's sensors are, in plain words."""

import math

from shaketable.core.levels import Level
from shaketable.rig import Channel, Rig

PART_NAMES = {"mpu6050": "MPU-6050", "adxl345": "ADXL345", "analog": "Analog, such as an ADXL335"}


def sensor_remark(rig: Rig) -> str:
    """What to know when the table's sensors do not suit the building, or ""."""
    if rig.building.full_scale is not None:
        return ""  # it never stands on the table
    read = [channel.level for channel in rig.channels]
    wired = [*(channel.level for channel in rig.sensors.channels or ()), *(rig.sensors.columns or ())]
    bare = [_named(level) for level in rig.building.levels if level not in read]
    spare = [_named(Level(level)) for level in rig.sensors.spare or () if level in wired]
    remarks = []
    if bare:
        listed = ", ".join(bare) if len(bare) <= 4 else f"{len(bare)} of the levels"
        remarks.append(f"No sensor on {listed}.")
    if spare and not rig.building.described:
        remarks.append(f"The sensor for {Level(read[-1]).label} is taken as the roof's.")
    if spare:
        remarks.append(f"Wired but not read: the sensor for {', '.join(spare)}.")
    return " ".join(remarks)


def _named(level: Level) -> str:
    return level.label if level.is_floor else f"the {level.label}"


def socket_name(mux_channel: int | None, pin: int | None = None) -> str:
    """Where a sensor is plugged in."""
    if pin is not None:
        return f"pin A{pin}"
    return "the board itself" if mux_channel is None else f"multiplexer channel {mux_channel}"


def wiring_words(sensor: Channel) -> str:
    """A sensor's part, wiring, axis, range and gain."""
    address = "" if sensor.part == "analog" else f" at 0x{sensor.bus_address:02X}"
    return (
        f"{PART_NAMES[sensor.part]} on {socket_name(sensor.mux_channel, sensor.pin)}{address}; "
        f"axis {sensor.axis}, ±{sensor.range_g} g, gain {sensor.gain:.4g}"
    )


def reading_words(mean_g: float, swing_g: float) -> str:
    """What a sensor feels just now."""
    if not math.isfinite(mean_g):
        return "No reading"
    return f"reads {mean_g:+z.2f} g, shakes by ±{swing_g:.2f} g"

"""Where a rig's sensors are, in plain words."""

from shaketable.core.levels import Level
from shaketable.rig import Rig


def sensor_remark(rig: Rig) -> str:
    """What to know when the table's sensors do not suit the building, or ""."""
    read = [channel.level for channel in rig.channels]
    bare = [level.label for level in rig.building.levels if level not in read]
    spare = [Level(level).label for level in rig.sensors.spare or ()]
    remarks = []
    if bare:
        listed = ", ".join(bare) if len(bare) <= 4 else f"{len(bare)} of the levels"
        remarks.append(f"No sensor on {listed}.")
    if spare:
        remarks.append(f"Wired but not read: the sensor for {', '.join(spare)}.")
    if remarks:
        remarks.append("Sensors are placed under Connect.")
    return " ".join(remarks)

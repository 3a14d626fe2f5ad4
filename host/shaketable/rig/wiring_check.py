"""The record that a rig has passed the wiring check."""

import hashlib
import json
from collections.abc import Sequence

from shaketable.rig.section import Section
from shaketable.rig.sensors import Channel
from shaketable.rig.simulated import Simulated
from shaketable.rig.table import TableSpec

# Stored passes rest on these two lists: a key that is added later must count only where it is not its default.
_DRIVE_KEYS = ("steps_per_mm", "stroke_mm", "switches", "stop_sense", "reverse")
_SENSOR_KEYS = ("level", "part", "mux_channel", "bus_address", "axis", "range_g", "gain", "counts_per_g")


class WiringCheck(Section):
    """The ``[wiring_check]`` section, which the wiring check writes when a rig passes.

    Attributes:
        source: What was checked: "hardware", "emulated" or "simulated". A pass counts only for the same.
        fingerprint: Of the drive and the sensors as they were described then.
    """

    source: str
    fingerprint: str


def wiring_fingerprint(table: TableSpec, channels: Sequence[Channel], built: Simulated | None = None) -> str:
    """Twelve hex digits that change with the drive or the sensors, but not with the building or the speed limits.

    For a rig that is not hardware, ``built`` says how its drive and sensors really are, and that counts too.
    """
    drive = [getattr(table, key) for key in _DRIVE_KEYS]
    if built is not None:
        drive.append(built.steps_per_mm)
        channels = [*channels, *(built.channels or ())]
    sensors = [[getattr(channel, key) for key in _SENSOR_KEYS] for channel in channels]
    return hashlib.sha256(json.dumps([drive, sensors]).encode()).hexdigest()[:12]

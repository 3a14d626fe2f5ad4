"""What the host sends."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from shaketable.device.wire.codes import Command
from shaketable.device.wire.framing import frame


class DriveSetup(NamedTuple):
    """The body of SET_DRIVE: steps and ticks, with the slow move's two in 256ths of a step."""

    travel: int
    speed: int
    accel: int
    slow_speed: int
    slow_accel: int
    flags: int


class SensorSetup(NamedTuple):
    """One sensor in SET_SENSORS. ``axes`` has a bit for each of x, y and z."""

    kind: int
    channel: int
    address: int
    range_g: int
    axes: int


# The fixed fields after seq, and the layout and greatest count of the items that may follow them.
_LAYOUTS: dict[Command, tuple[str, str, int]] = {
    Command.HELLO: ("B", "", 0),
    Command.SET_DRIVE: ("HBBHHB", "", 0),
    Command.SET_SENSORS: ("HH", "BBBBB", 6),
    Command.PROBE: ("BBB", "", 0),
    Command.MOVE: ("h", "", 0),
    Command.PREPARE: ("B", "", 0),
    Command.SETPOINTS: ("BIB", "h", 16),
    Command.START: ("B", "", 0),
    Command.REWIND: ("BI", "", 0),
}


def encode_command(command: Command, seq: int, fields: Sequence[int] = ()) -> bytes:
    """A whole frame. ``fields`` are the body's values in order, repeated items included."""
    fixed, item, _ = _LAYOUTS.get(command, ("", "", 0))
    count = (len(fields) - len(fixed)) // len(item) if item else 0
    return frame(struct.pack(f"<BB{fixed}{item * count}", command, seq & 0xFF, *fields))


def decode_fields(command: Command, body: bytes) -> tuple[int, ...] | None:
    """The values in the body after seq, or None if its length is wrong."""
    fixed, item, most = _LAYOUTS.get(command, ("", "", 0))
    extra = len(body) - struct.calcsize(f"<{fixed}")
    count, left = divmod(extra, struct.calcsize(f"<{item}")) if item else (0, extra)
    if left or not 0 <= count <= most:
        return None
    return struct.unpack(f"<{fixed}{item * count}", body)

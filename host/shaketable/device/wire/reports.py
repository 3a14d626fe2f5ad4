"""What the device sends. Named tuples, because a sample is made 200 times a second."""

import struct
from typing import NamedTuple

from shaketable.device.wire.codes import PROTOCOL
from shaketable.device.wire.framing import frame


class Identity(NamedTuple):
    """The answer to HELLO. Of another protocol's, only ``protocol`` is read."""

    protocol: int
    source: int = 0
    major: int = 0
    minor: int = 0
    patch: int = 0
    tick_hz: int = 0
    queue: int = 0
    window: int = 0
    max_speed: int = 0
    max_sensors: int = 0
    reset_cause: int = 0


class Reply(NamedTuple):
    """The answer to a command."""

    seq: int
    command: int
    result: int
    detail: int = 0
    data: bytes = b""


class Status(NamedTuple):
    """What the device sends at every fourth tick."""

    tick: int
    seq: int
    state: int
    flags: int
    fault: int
    detail: int
    run: int
    ending: int
    position: int
    received: int
    played: int
    bad_frames: int


class Sample(NamedTuple):
    """One tick's counts. ``missing`` has a bit for each sensor that did not answer."""

    tick: int
    number: int
    run: int
    missing: int
    position: int
    values: tuple[int, ...]


Report = Identity | Reply | Status | Sample

_GREETING = b"\x81SHKT"
_IDENTITY = struct.Struct("<BBBBBHHHBBB")
_STATUS = struct.Struct("<HBBBBBBBhIIH")
_SAMPLE = struct.Struct("<HHBBh")


def encode_report(report: Report) -> bytes:
    """A whole frame."""
    if isinstance(report, Sample):
        return frame(b"\x84" + _SAMPLE.pack(*report[:5]) + struct.pack(f"<{len(report.values)}h", *report.values))
    if isinstance(report, Status):
        return frame(b"\x83" + _STATUS.pack(*report))
    if isinstance(report, Reply):
        return frame(b"\x82" + bytes(report[:4]) + report.data)
    return frame(_GREETING + _IDENTITY.pack(*report))


def decode_report(payload: bytes) -> Report | None:
    """The report in a frame's payload, or None for one that is not ours."""
    kind = payload[0]
    size = len(payload) - 1
    if kind == 0x84 and size >= _SAMPLE.size and size % 2 == 0:
        values = struct.unpack_from(f"<{(size - _SAMPLE.size) // 2}h", payload, 1 + _SAMPLE.size)
        return Sample._make((*_SAMPLE.unpack_from(payload, 1), values))
    if kind == 0x83 and size == _STATUS.size:
        return Status._make(_STATUS.unpack_from(payload, 1))
    if kind == 0x82 and size >= 4:
        return Reply._make((*payload[1:5], payload[5:]))
    if payload.startswith(_GREETING) and (body := payload[len(_GREETING) :]):
        if body[0] != PROTOCOL:
            return Identity(body[0])
        if len(body) == _IDENTITY.size:
            return Identity._make(_IDENTITY.unpack(body))
    return None

"""COBS frames with a CRC-16."""

from binascii import crc_hqx

from cobs import cobs

MAX_FRAME = 64  # type, body and CRC, before COBS


def frame(payload: bytes) -> bytes:
    """The bytes on the line for a type byte and its body."""
    if not 0 < len(payload) <= MAX_FRAME - 2:
        raise ValueError(f"a frame cannot carry {len(payload)} bytes")
    return bytes(cobs.encode(payload + crc_hqx(payload, 0xFFFF).to_bytes(2, "little"))) + b"\0"


class Deframer:
    """Finds the good frames in a stream, however it is split or damaged."""

    def __init__(self) -> None:
        self.bad_frames = 0
        self._partial = b""

    def feed(self, data: bytes) -> list[bytes]:
        """The payloads of the good frames that these bytes complete."""
        *whole, partial = (self._partial + data).split(b"\0")
        self._partial = partial[: MAX_FRAME + 2]  # enough to know that it is too long
        payloads = []
        for encoded in filter(None, whole):
            try:
                decoded = cobs.decode(encoded) if len(encoded) <= MAX_FRAME + 1 else b""
            except cobs.DecodeError:
                decoded = b""
            if len(decoded) >= 3 and crc_hqx(decoded[:-2], 0xFFFF) == int.from_bytes(decoded[-2:], "little"):
                payloads.append(decoded[:-2])
            else:
                self.bad_frames += 1
        return payloads

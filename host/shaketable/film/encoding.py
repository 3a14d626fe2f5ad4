"""Writing a film with the MPEG-4 encoder that every OpenCV wheel has."""

import struct
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from shaketable.core.files import writing
from shaketable.film.container import Box, boxes, check_writable_kind
from shaketable.film.opencv import Picture, cv2

_TO_TIMES = (b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stts")


def write_film(
    path: str | Path,
    frames: Iterable[tuple[int, Picture]],
    rate_hz: float,
    size: tuple[int, int],
    *,
    rotation_deg: int = 0,
    overwrite: bool = False,
) -> None:
    """Write numbered BGR pictures of ``size`` to an .mp4 or .mov file. A number left out is a dropped frame.

    ``rotation_deg`` is how far a player is to turn them clockwise.
    """
    check_writable_kind(path)
    with writing(path, overwrite) as scratch:
        writer = cv2.VideoWriter(str(scratch), cv2.CAP_FFMPEG, cv2.VideoWriter.fourcc(*"mp4v"), rate_hz, size)
        numbers = []
        try:
            if not writer.isOpened():
                raise OSError("the encoder could not open it")
            for number, picture in frames:
                numbers.append(number)
                writer.write(picture)
        finally:
            writer.release()
        _restamp(scratch, numbers, rotation_deg)


def _restamp(path: Path, numbers: Sequence[int], rotation_deg: int) -> None:
    """OpenCV writes even stamps and no rotation, so both go into the index afterwards. It is the last box."""
    with path.open("rb+") as file:
        index = next((box for box in boxes(file, 0, path.stat().st_size) if box.kind == b"moov"), None)
        if index is None or not numbers:
            raise OSError("no frame was stored")
        file.seek(index.start)
        data = bytearray(file.read())
        *parents, times = _descend(data, _TO_TIMES)
        (tick,) = struct.unpack_from(">I", data, times.body + 12)
        ticks = tick * np.diff(numbers, append=numbers[-1] + 1)
        header = _descend(data, (b"moov", b"trak", b"tkhd"))[-1]
        cos, sin = (round(turn(np.radians(rotation_deg))) << 16 for turn in (np.cos, np.sin))
        struct.pack_into(">5i", data, header.body + 40, cos, sin, 0, -sin, cos)

        edits = _descend(data, (b"moov", b"trak", b"edts", b"elst"))[-1]
        movie = _descend(data, (b"moov", b"mvhd"))[-1]
        media = _descend(data, (b"moov", b"trak", b"mdia", b"mdhd"))[-1]
        for duration_at in (movie.body + 16, header.body + 20, edits.body + 8, media.body + 16):
            (duration,) = struct.unpack_from(">I", data, duration_at)
            struct.pack_into(">I", data, duration_at, round(duration * int(ticks.sum()) / (tick * len(numbers))))

        table = (
            struct.pack(">II", 0, len(ticks)) + np.column_stack([np.ones_like(ticks), ticks]).astype(">u4").tobytes()
        )
        for box in (*parents, times):
            struct.pack_into(">I", data, box.start, box.end - box.start + len(table) - (times.end - times.body))
        data[times.body : times.end] = table
        file.seek(index.start)
        file.write(data)


def _descend(data: bytearray, kinds: Sequence[bytes]) -> list[Box]:
    """The box of each kind, each inside the one before."""
    file = BytesIO(data)
    found = [Box(b"", 0, 0, len(data))]
    for kind in kinds:
        found.append(next(box for box in boxes(file, found[-1].body, found[-1].end) if box.kind == kind))
    return found[1:]

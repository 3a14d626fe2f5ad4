"""What a film's container tells before any decoding: that it is a film, and that it is whole."""

import struct
from collections.abc import Iterator
from io import SEEK_END
from pathlib import Path
from typing import BinaryIO, NamedTuple

from shaketable.core.errors import InputError

SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".3gp", ".avi")  # the last is refused as a film, in words
MAX_BOXES = 200_000  # a fragmented file has two for each frame at most
COPY_AGAIN = "Copy the film from the phone again, and wait until the copy is complete."

_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")
_MATROSKA = b"\x1a\x45\xdf\xa3"
_SEGMENT = b"\x18\x53\x80\x67"


class Box(NamedTuple):
    """A box of an .mp4 or .mov file, with the offsets of its header, its contents and its end."""

    kind: bytes
    start: int
    body: int
    end: int


def is_film(path: str | Path) -> bool:
    """Whether a file is named as a film."""
    return Path(path).suffix.lower() in SUFFIXES


def check_writable_kind(path: str | Path) -> None:
    """Refuse a name for a film that the encoder cannot write."""
    if Path(path).suffix.lower() not in (".mp4", ".mov"):
        raise InputError("a film is written as .mp4 or .mov.", "End the name with .mp4.", path)


def boxes(file: BinaryIO, start: int, end: int) -> Iterator[Box]:
    """The boxes that begin between two offsets."""
    for _ in range(MAX_BOXES):
        if start + 8 > end:
            return
        file.seek(start)
        size, kind = struct.unpack(">I4s", file.read(8))
        if size == 1:  # the true size follows, in 64 bits
            size = int.from_bytes(file.read(8), "big")
        size = size or end - start
        if size < 8:
            return
        yield Box(kind, start, file.tell(), start + size)
        start += size


def check_container(file: BinaryIO, path: Path) -> None:
    """Refuse all but a whole film. FFmpeg would also open playlists, and follow them to other files and hosts."""
    size = file.seek(0, SEEK_END)
    file.seek(0)
    head = file.read(256)
    if head[4:8] in _FIRST_BOXES:
        found = [box for box in boxes(file, 0, size) if box.kind in (b"moov", b"moof", b"mdat")]
        photo = head[8:12] in (b"heic", b"heix", b"mif1", b"avif")
        if photo:
            raise InputError("this is a photo, not a film.", "Give a film: .mp4, .mov or .webm.", path)
        whole = any(box.kind == b"moov" for box in found) and all(box.end <= size for box in found)
    elif head.startswith(_MATROSKA):
        whole = _segment_end(head) <= size
    else:
        raise InputError("this is not a film that can be read.", "Give a film: .mp4, .mov or .webm.", path)
    if not whole:
        raise InputError("this film is cut short.", COPY_AGAIN, path)
    file.seek(0)


def _segment_end(head: bytes) -> int:
    """Where a .webm file says that it ends; 0 if it does not say, as a browser's recording does not."""
    before, _, rest = head.partition(_SEGMENT)
    if not rest or not rest[0]:
        return 0
    width = 9 - rest[0].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(rest[:width], "big") & unknown
    return 0 if length == unknown else len(before) + len(_SEGMENT) + width + length

"""Reading users' text files, whichever program or system saved them."""

import os
import stat
from pathlib import Path

from charset_normalizer import from_bytes

from shaketable.core.errors import InputError
from shaketable.core.names import check_name

MAX_FILE_BYTES = 500_000_000  # an hour of the wordiest log that we read is about 140 MB

# Any bytes are Latin-1, and other code pages differ from it only in names, not in numbers.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# CR CR LF is what a Windows file becomes when it is converted for Windows once more.
_LINE_ENDS = ("\r\r\n", "\r\n", "\r", "\u2028", "\u2029")


def decode(data: bytes) -> str:
    """The text in ``data``, with LF line ends and no byte order mark. Never raises."""
    # Numbers and units look like noise to the library. If it may judge more than one character
    # by how much it resembles prose, it takes some valid UTF-8 for cp1252.
    found = from_bytes(data, steps=1, chunk_size=1, threshold=99, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = str(found.best())
    for ending in _LINE_ENDS:
        if ending[0] in text:  # far quicker than a search for several characters
            text = text.replace(ending, "\n")
    return text.replace("\ufeff", "").rstrip("\x00\x1a")  # padding and the end mark of DOS


def storable(text: str) -> str:
    """``text`` without the surrogates that a command line in another encoding leaves, which no file can hold."""
    return text.encode("utf-8", "replace").decode("utf-8")


def read_bytes(path: str | Path, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The whole of a file, or an ``InputError`` that says why it cannot be had."""
    path = Path(path)
    if any(wildcard in path.name for wildcard in "*?") and not os.path.lexists(path):
        raise InputError("no file matches this pattern.", "Check the name and the folder.", path)
    check_name(path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
            raise InputError(f"this is {what}, not a file.", "Give the name of a file.", path)
        if status.st_size > limit_bytes:
            problem = f"the file is {status.st_size / 1e6:,.0f} MB, and the limit is {limit_bytes / 1e6:,.0f} MB."
            raise InputError(problem, "Check that it is the right file, or save only the part that you need.", path)
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError) as error:
        cure = "Check the name and the folder. A name with spaces needs quotes around it."
        raise InputError("there is no such file.", cure, path) from error
    except OSError as error:
        cure = "Close it in other programs, and check that you may read it."
        raise InputError(f"cannot be read ({error.strerror or error}).", cure, path) from error


def read_text(path: str | Path, limit_bytes: int = MAX_FILE_BYTES) -> str:
    """The decoded text of a file."""
    return decode(read_bytes(path, limit_bytes))

"""Reading users' text files, whichever program or system saved them."""

import codecs
import stat
from pathlib import Path

from shaketable.core.errors import InputError

MAX_FILE_BYTES = 500_000_000  # an hour of the wordiest log that we read is about 140 MB

# UTF-32 first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# CR CR LF is what a Windows file becomes when it is converted for Windows once more.
_LINE_ENDS = ("\r\r\n", "\r\n", "\r", "\x85", "\u2028", "\u2029")


def decode(data: bytes) -> str:
    """The text in ``data``, with LF line ends and no byte order mark. Never raises."""
    wide = _wide_encoding(data)
    if wide:
        text = data.decode(wide, errors="replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.decode("cp1252", errors="replace")  # other code pages differ only in names, not in numbers
    for ending in _LINE_ENDS:
        text = text.replace(ending, "\n")
    return text.replace("\ufeff", "").rstrip("\x00\x1a")  # padding and the end mark of DOS


def read_bytes(path: str | Path, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    """The whole of a file, or an ``InputError`` that says why it cannot be had."""
    path = Path(path)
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


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows itself by the zero half of each ASCII character.
    head = data[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None

"""What differs between systems' terminals: the standard streams, and who expands floor*.csv."""

import ctypes
import errno
import glob
import io
import os
import sys
from collections.abc import Collection
from typing import TextIO


def prepare_streams() -> None:
    """Make printing safe: pythonw has no streams, and Windows pipes cannot carry every symbol."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")


def is_terminal(stream: TextIO | None) -> bool:
    """Like ``isatty``, which on Windows also says yes for NUL."""
    if stream is None or not stream.isatty():
        return False
    if sys.platform == "win32":
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def dropped_closed_output(error: Exception) -> bool:
    """Whether ``error`` came from printing into a pipe that nobody reads. If so, further output is dropped."""
    if not isinstance(error, OSError) or error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows gives EINVAL
        return False
    for stream in (sys.stdout, sys.stderr):
        try:
            print(file=stream, flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            return True
    return False


def expanded(words: list[str], flags_with_values: Collection[str]) -> list[str]:
    """A command's words, with each argument that is a pattern replaced by the names that match it.

    An option's value is left alone, since it may be the user's own text, as in --name "Why?".
    """
    result: list[str] = []
    for before, word in zip(["", *words], words, strict=False):
        is_pattern = any(wildcard in word for wildcard in "*?") and not os.path.lexists(word)
        matches = []
        if is_pattern and not word.startswith("-") and before not in flags_with_values:
            matches = sorted(glob.glob(word.replace("[", "[[]")))  # noqa: PTH207 (it may be absolute)
        result += matches or [word]
    return result

"""What the standard streams are connected to, on every system."""

import ctypes
import errno
import io
import os
import sys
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

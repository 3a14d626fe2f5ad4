"""Child processes that exchange pickles with their parent through pipes."""

import os
import subprocess
import sys
from typing import BinaryIO


def start_child(module: str) -> "subprocess.Popen[bytes]":
    """Run ``main()`` of ``module`` in a child that sees the same packages, with pipes for its input and output.

    It is a fresh interpreter, not multiprocessing, which would run a user's unguarded script a second time.
    It stands apart from the terminal's process group, so Ctrl-C does not reach it.
    """
    boot = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import main; main()"
    # Without these the child would obey a stray PYTHONHOME that this process was told to ignore.
    isolation = {"-I": sys.flags.isolated, "-E": sys.flags.ignore_environment, "-s": sys.flags.no_user_site}
    options = [option for option, given in isolation.items() if given]
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    return subprocess.Popen(
        [sys.executable, *options, "-c", boot, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        start_new_session=sys.platform != "win32",
        creationflags=flags,
    )


def pipes_to_parent() -> tuple[BinaryIO, BinaryIO]:
    """In the child: the pipe from the parent and the pipe to it.

    They move off the standard streams. A stray print would corrupt one, and on Windows a thread
    that waits on standard input can block the loading of a library.
    """
    inward = os.fdopen(os.dup(0), "rb")
    outward = os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return inward, outward

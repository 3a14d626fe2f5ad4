"""Child processes that exchange pickles with their parent through pipes."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, BinaryIO, cast

# Our matrices are small, so more threads only spin, and take a core from the bench. It must be set before numpy loads.
ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}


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
        env=os.environ | ONE_THREAD,
        start_new_session=sys.platform != "win32",
        creationflags=flags,
    )


def tell_child(child: "subprocess.Popen[bytes]", message: object) -> None:
    """`send`, unless the child has ended, which whoever reads from it will notice."""
    data = pickle.dumps(message)
    with suppress(OSError, ValueError):
        _write(cast(IO[bytes], child.stdin), data)


def end_child(child: "subprocess.Popen[bytes]") -> None:
    """End a child, whatever it is doing, and close its pipes."""
    child.kill()
    child.wait()
    for pipe in (child.stdin, child.stdout):
        with suppress(OSError):
            cast(IO[bytes], pipe).close()


def send(pipe: IO[bytes], message: object) -> None:
    """Send one message whole. Raises OSError if the other end has gone."""
    _write(pipe, pickle.dumps(message))


def _write(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(data)
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Any]:
    """Each message, until the pipe ends, breaks or is closed."""
    with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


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

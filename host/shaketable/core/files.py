"""Finding the files that ship with the package, and writing users' files without loss."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.names import check_name, check_not_part_of_run
from shaketable.core.terms import REPLACE_FILE


def bundled(relative: str) -> Path:
    """A shipped folder such as ``rigs``: in the checkout when run from one, else inside the wheel."""
    package = Path(__file__).parents[1]
    packed = package / "_bundled" / relative
    return packed if packed.exists() else package.parents[1] / relative


def check_target(path: str | Path, overwrite: bool = False) -> Path:
    """Refuse a file name that cannot or may not be written, so that it is known before any long work."""
    path = Path(path)
    check_name(path)
    check_not_part_of_run(path)
    if path.is_dir():
        raise InputError("this is a folder.", "Give the name of a file.", path)
    if path.exists() and not overwrite:
        raise InputError("this file already exists.", Message("Choose another name, or ", REPLACE_FILE, "."), path)
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same extension, which replaces ``path`` in one step once it is complete.

    A crash leaves the old file or the new one, never a part of either. Failures raise OSError.
    """
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        _rename(scratch, path)
    finally:
        with suppress(OSError):
            scratch.unlink()


@contextmanager
def writing(path: str | Path, overwrite: bool = False) -> Iterator[Path]:
    """`replacing` for a file that the user named: its folder is made, and failures raise InputError."""
    with storing(check_target(path, overwrite)) as scratch:
        yield scratch


@contextmanager
def storing(path: Path) -> Iterator[Path]:
    """`writing` for a file that we named, which may be part of a run."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            yield scratch
    except OSError as error:
        cure = "Close it in other programs, or choose a folder that you may write to and that has room."
        raise InputError(f"cannot be written ({error.strerror or error}).", cure, path) from error


def _rename(scratch: Path, path: Path) -> None:
    """On Windows, renaming fails for a moment while a virus scanner has either file open."""
    for _ in range(10):
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(0.05)
    scratch.replace(path)

"""Whether a window can be shown, found out without loading Qt."""

import ctypes
import importlib.util
import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from shaketable.core.errors import InputError


def has_display() -> bool:
    """Whether this session has a desktop to show a window on."""
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def missing_libraries() -> list[str]:
    """The system libraries that Qt needs on Linux and cannot find. Qt itself would abort the program over them."""
    spec = importlib.util.find_spec("PySide6")
    if sys.platform != "linux" or spec is None or spec.origin is None:
        return []
    qt = Path(spec.origin).parent / "Qt"
    platform = os.environ.get("QT_QPA_PLATFORM", "").partition(";")[0].partition(":")[0]
    platform = platform or ("xcb" if os.environ.get("DISPLAY") else "wayland")
    files = [qt / "lib" / "libQt6Widgets.so.6", *(qt / "plugins" / "platforms").glob(f"libq{platform}.so")]
    missing: list[str] = []
    for file in filter(Path.is_file, files):
        try:
            ctypes.CDLL(str(file))
        except OSError as error:  # it names only the first, and ldd names them all
            listing = ""
            with suppress(OSError):
                listing = subprocess.run(["ldd", str(file)], capture_output=True, text=True, check=False).stdout
            missing += re.findall(r"(\S+) => not found", listing) or [str(error).partition(":")[0]]
    return list(dict.fromkeys(missing))


def debian_package(library: str) -> str:
    """The name of the Debian package that holds a library, by Debian's naming rule."""
    name, _, version = library.lower().partition(".so.")
    separator = "-" if name[-1].isdigit() else ""
    return f"{name}{separator}{version}"


def require_display() -> None:
    """Say why no window can open, before Qt is loaded."""
    if not has_display() and not os.environ.get("QT_QPA_PLATFORM"):
        raise InputError("There is no display for the window.", "Use a desktop, or `shaketable run` in this terminal.")
    if missing := missing_libraries():
        raise InputError(
            f"The window needs system libraries that are not installed: {', '.join(missing)}.",
            f"On Debian or Ubuntu: sudo apt install {' '.join(map(debian_package, missing))}\n"
            "Every other command works without them.",
        )

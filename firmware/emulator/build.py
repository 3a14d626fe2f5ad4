"""Builds what the emulator needs into firmware/build, on demand."""

import fcntl
import functools
import shutil
import subprocess
from pathlib import Path

from shaketable.core.errors import InputError

FIRMWARE = Path(__file__).resolve().parents[1]
SHIPPED_HEX = FIRMWARE / "prebuilt" / "shaketable-uno.hex"
_INSTALL = "sudo apt install make gcc libsimavr-dev libelf-dev gcc-avr avr-libc arduino-core-avr"


class MissingToolError(InputError):
    pass


def _require(*needs: str) -> None:
    for need in needs:
        if not (Path(need).exists() if need.startswith("/") else shutil.which(need)):
            raise MissingToolError(f"The emulator needs {need}, which is not installed.", f"On Debian: {_INSTALL}")


@functools.cache
def built(name: str) -> Path:
    """The path of an up-to-date file in firmware/build."""
    if name.endswith((".hex", ".elf")):
        _require("make", "avr-gcc", "/usr/lib/avr/include")
        if not name.startswith("shaketable"):
            _require("/usr/share/arduino/hardware/arduino/avr/bootloaders")
    else:
        _require("make", "cc", *(["/usr/include/simavr"] if name == "libemulator.so" else []))
    folder = FIRMWARE / "build"
    folder.mkdir(exist_ok=True)
    with (folder / "lock").open("wb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # tests run side by side
        made = subprocess.run(["make", "-sC", FIRMWARE, f"build/{name}"], capture_output=True, encoding="utf-8")
    if made.returncode:
        raise InputError(f"Building {name} failed:\n{made.stderr.strip()}", f"The packages needed: {_INSTALL}")
    return folder / name

"""File names that cannot be used: those that Windows refuses, and those of a stored run's own files."""

import re
import sys
from pathlib import Path

from shaketable.core.errors import InputError

MANIFEST_FILE = "manifest.json"
SAMPLES_FILE = "samples.bin"
MOTION_FILE = "motion.npz"
CALIBRATION_FILE = "calibration.json"
MARKS_FILE = "marks.toml"
TRACKS_FILE = "tracks.npz"

_FORBIDDEN = re.compile(r'[<>:"|?*\x00-\x1f]')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\..*)?", re.IGNORECASE)


def phone_log(level: str) -> str:
    """Where a run keeps all that the phone on a level gave."""
    return f"phones/{level}.csv"


def check_name(path: Path) -> None:
    """On Windows, refuse a name that it cannot store. Its own errors for these blame other things."""
    if sys.platform != "win32":
        return
    for name in path.parts[1:] if path.anchor else path.parts:
        if found := _FORBIDDEN.search(name):
            raise InputError(f"Windows does not allow {found[0]!r} in a name.", "Choose a name without it.", path)
        if found := _DEVICE.fullmatch(name):
            cure = f"Choose another name, such as my-{name}."
            raise InputError(f"Windows keeps the name {found[1].upper()} for a device.", cure, path)


def check_not_part_of_run(path: Path) -> None:
    """Refuse to write over a file that a stored run is made of, whatever the user has allowed."""
    own = path.name.lower() in (MANIFEST_FILE, SAMPLES_FILE, MOTION_FILE, CALIBRATION_FILE, TRACKS_FILE)
    if own and path.with_name(MANIFEST_FILE).is_file():
        raise InputError("this name belongs to the run that is stored in that folder.", "Choose another name.", path)

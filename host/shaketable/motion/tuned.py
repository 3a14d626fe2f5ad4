"""The .npz that ``shaketable tune`` writes: a target, and the drive that makes one loaded table follow it."""

from pathlib import Path

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.formats import read_arrays
from shaketable.core.messages import Message
from shaketable.core.terms import TUNE
from shaketable.core.units import TICK_HZ
from shaketable.motion.base import Motion

FORMAT = 1
_TUNED = ", tuned"
_LABELS = ("name", "rig", "source")


def write_tuned(motion: Motion, path: str | Path, overwrite: bool = False) -> None:
    """Save a motion that has a drive."""
    assert motion.drive_m is not None
    with writing(path, overwrite) as scratch, scratch.open("wb") as file:
        np.savez_compressed(
            file,
            format=FORMAT,
            rate_hz=TICK_HZ,
            target_m_s2=motion.accel_m_s2,
            drive_m=motion.drive_m,
            band_hz=motion.band_hz or (),
            name=motion.name,
            rig=motion.recipe["rig"],
            source=motion.recipe["source"],
        )


def read_tuned(path: Path) -> Motion:
    """The tuned motion that `write_tuned` saved."""
    cure = Message("Give a file that was saved by ", TUNE, ".")
    try:
        stored = read_arrays(path)
        if int(stored["format"]) > FORMAT:
            raise InputError("a newer shaketable wrote this file.", "Upgrade, or tune again.", path)
        target, drive, band = (np.asarray(stored[key], float) for key in ("target_m_s2", "drive_m", "band_hz"))
        name, rig, source = (str(stored[key]) for key in _LABELS)
        rate_hz = float(stored["rate_hz"])
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error}).", cure, path) from error
    except (KeyError, ValueError, TypeError) as error:
        raise InputError("this is not a tuned motion, or it is damaged.", cure, path) from error
    shaped = rate_hz == TICK_HZ and target.ndim == 1 and len(target) > 2 and drive.shape == target.shape
    if not shaped or not np.all(np.abs([target, drive]) < 1e3) or drive[0] or drive[-1]:
        raise InputError("its target and drive do not make a motion that starts and ends at rest.", cure, path)
    band_hz = (float(band[0]), float(band[1])) if band.shape == (2,) and 0 < band[0] <= band[1] < np.inf else None
    recipe = {"kind": "tuned", "file": path.name, "rig": rig, "source": source}
    note = f"Tuned on the rig {rig} ({source}). The drive suits only that table with that load."
    return Motion(target, 1 / TICK_HZ, f"{name.removesuffix(_TUNED)}{_TUNED}", recipe, (note,), band_hz, drive)

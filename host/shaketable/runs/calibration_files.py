"""A calibration's files: its own in a run's folder, and the rig file that it gives."""

import json
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.files import storing
from shaketable.core.formats import with_terms, write_json
from shaketable.core.names import CALIBRATION_FILE
from shaketable.core.text import read_text
from shaketable.rig import Rig, load_rig, save_rig
from shaketable.rig.problems import refuse_newer, validated
from shaketable.rig.store import shipped_rigs
from shaketable.runs.calibration import CALIBRATION_FORMAT, Calibration
from shaketable.runs.manifest import MANIFEST_FILE, without_secrets

PROBE_FOLDER = "probe"
SWEEPS_FOLDER = "sweeps"


def store_calibration(calibration: Calibration) -> None:
    """Write it into its last run's folder. It is derived from the samples, so a newer one replaces an older."""
    public = calibration.model_copy(update={"rig": without_secrets(calibration.rig)})
    with storing(calibration.run_dir / CALIBRATION_FILE) as scratch:
        write_json(scratch, public)


def _find(path: str | Path) -> Path | None:
    path = Path(path)
    places = (path, path / CALIBRATION_FILE, path / SWEEPS_FOLDER / CALIBRATION_FILE)
    return next((place for place in places if place.is_file()), None)


def runs_in(path: str | Path) -> list[Path]:
    """The runs that a live calibration left in its folder. Any other folder stands for itself."""
    parts = [Path(path) / name for name in (PROBE_FOLDER, SWEEPS_FOLDER)]
    return [part for part in parts if (part / MANIFEST_FILE).is_file()] or [Path(path)]


def has_calibration(run_dir: str | Path) -> bool:
    """Whether `load_calibration` would find a file here."""
    return _find(run_dir) is not None


def load_calibration(path: Calibration | str | Path) -> Calibration:
    """From a calibrated run's folder, or from its calibration.json wherever that has been copied to."""
    if isinstance(path, Calibration):
        return path
    cure = f"Give the folder of a run that has been calibrated, or its {CALIBRATION_FILE}."
    if (file := _find(path)) is None:
        raise InputError("there is no calibration here.", cure, path)
    try:
        data = json.loads(read_text(file))
    except (json.JSONDecodeError, RecursionError):
        data = None
    if isinstance(data, dict):
        refuse_newer(data, CALIBRATION_FORMAT, file)
    if not isinstance(data, dict) or "stiffness_ci95_n_per_m" not in data:
        raise InputError("this is not a calibration, or it is damaged.", cure, file)
    calibration = validated(Calibration, with_terms(data), file)
    run_dirs = (*calibration.run_dirs[:-1], file.parent)  # the folder may have been moved or handed in since
    warnings = (*_doubts_of_masses(calibration), *calibration.warnings)
    return calibration.model_copy(update={"run_dirs": run_dirs, "warnings": warnings})


def has_shipped_masses(rig: Rig) -> bool:
    """Whether it is one of the rigs that ship, with the masses that it ships with."""
    if not rig.building.described or rig.name not in shipped_rigs():
        return False
    return rig.building.mass_kg == load_rig(rig.name).building.mass_kg


def _doubts_of_masses(calibration: Calibration) -> list[str]:
    if calibration.masses_checked:
        return []
    if calibration.source == "imported" and has_shipped_masses(calibration.rig):
        return [
            f"This rests on the masses of {calibration.rig.name}, which the import may have taken unasked. Unless "
            "they are your building's, every stiffness is wrong: calibrate the run again."
        ]
    return [calibration.grams_warning] if calibration.grams_warning else []


def save_calibrated_rig(
    calibration: Calibration, path: str | Path, *, like: str | Path | None = None, force: bool = False
) -> None:
    """Write the rig file. It keeps the comments of the file that it replaces, or else those of the rig ``like``."""
    if calibration.failures:
        raise InputError("a fit that failed is not saved.", calibration.failures[0], path)
    rig = calibration.calibrated_rig
    if like in shipped_rigs() and not calibration.rig.building.described:
        like = None  # its comments say that there is no model
    if force and Path(path).is_file():
        try:
            return save_rig(rig, path, like=Path(path).resolve(), overwrite=True)
        except InputError:
            pass  # it was no rig file; a failure to write shows again below
    return save_rig(rig, path, like=like, overwrite=force)

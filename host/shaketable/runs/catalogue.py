"""The runs in a folder, for choosing among them without opening their samples."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.offload import heavy
from shaketable.runs.calibration import CALIBRATION_FILE
from shaketable.runs.manifest import MANIFEST_FILE, read_manifest

_DEEPEST = 3  # a lesson or a calibration keeps its runs in a folder of its own


@dataclass(frozen=True)
class Entry:
    """One run in the catalogue."""

    folder: Path
    name: str
    created: datetime
    facts: str  # its source and rig, and how it ended if not well
    calibrated: bool = False


@heavy
def catalogue(folder: Path, others: Iterable[Path] = ()) -> list[Entry]:
    """The runs under ``folder`` and ``others``, newest first. A damaged one is listed too: opening it says why."""
    written_s = {}
    entries = {}
    for root in (folder, *others):
        for run in _run_folders(root.absolute(), _DEEPEST):
            with suppress(OSError):
                written_s[run] = (run / MANIFEST_FILE).stat().st_mtime
                calibrated = (run / CALIBRATION_FILE).is_file()
                entries[run] = replace(_entry(run, written_s[run]), calibrated=calibrated)
    return sorted(entries.values(), key=lambda entry: (entry.created, written_s[entry.folder]), reverse=True)


def _run_folders(folder: Path, depth: int) -> Iterator[Path]:
    with suppress(OSError):
        if (folder / MANIFEST_FILE).is_file():
            yield folder
        elif depth:
            for child in filter(Path.is_dir, folder.iterdir()):
                yield from _run_folders(child, depth - 1)


@lru_cache(maxsize=4096)
def _entry(folder: Path, written_s: float) -> Entry:
    created = datetime.fromtimestamp(written_s).astimezone()
    try:
        manifest = read_manifest(folder)
    except InputError:
        return Entry(folder, folder.name, created, "cannot be opened")
    with suppress(ValueError, OverflowError, OSError):
        created = datetime.fromisoformat(manifest.created).astimezone()
    name = manifest.title or (manifest.motion.name if manifest.motion else folder.name)
    ending = "" if manifest.outcome == "completed" else f"{manifest.outcome}, "
    return Entry(folder, name, created, f"{ending}{manifest.source}, {manifest.rig.name}")

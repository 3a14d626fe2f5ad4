"""The runs in a folder, for choosing among them without opening their samples."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.names import CALIBRATION_FILE, SAMPLES_FILE
from shaketable.core.offload import heavy
from shaketable.runs.manifest import MANIFEST_FILE, read_manifest

_DEEPEST = 3  # a lesson or a calibration keeps its runs in a folder of its own
_PARTS = {"soft_storey": "a soft storey", "isolator": "an isolator", "damper": "a damper"}


@dataclass(frozen=True)
class Entry:
    """One run in the catalogue.

    Attributes:
        folder: Where it is stored.
        name: Its title, or else the name of its motion or its folder.
        plain_name: The same without the motion's seed.
        created: When it was made.
        facts: Its source and rig, and how it ended if not well.
        calibrated: Whether a calibration is stored with it.
        group: Whose run it is, or "".
        notes: What the user wrote about it, or "".
    """

    folder: Path
    name: str
    plain_name: str
    created: datetime
    facts: str
    calibrated: bool = False
    group: str = ""
    notes: str = ""

    @property
    def caption(self) -> str:
        """Its group and its name, on one line."""
        return self._after_group(self.name)

    @property
    def plain_caption(self) -> str:
        """The same without the motion's seed."""
        return self._after_group(self.plain_name)

    def _after_group(self, name: str) -> str:
        return " ".join(": ".join(filter(None, (self.group, name))).split())

    def matches(self, search: str) -> bool:
        """Whether each word of ``search`` is in its labels or its facts.

        A number must be there whole, and after a word it goes with that word if the run has the word
        followed by any number: "group 1" finds neither group 12 nor another group's seed 1.
        """
        text = f"{self.caption} {self.notes} {self.facts}".casefold()
        words = search.casefold().split()
        for before, word in zip(["", *words], words, strict=False):
            pattern = re.escape(word)
            if word.isdecimal():
                numbered = before and re.search(rf"{re.escape(before)} \d", text)
                start = f"{re.escape(before)} " if numbered else r"(?<![\d.])"
                pattern = rf"{start}{word}(?!\.?\d)"
            if not re.search(pattern, text):
                return False
        return True

    def summary(self) -> dict[str, object]:
        """The entry as plain data, for JSON."""
        labels = {"name": self.name, "group": self.group, "notes": self.notes}
        return {"run_dir": self.folder, "created": self.created.isoformat(), **labels, "calibrated": self.calibrated}


@heavy
def catalogue(folder: Path, others: Iterable[Path] = ()) -> list[Entry]:
    """The runs under ``folder`` and ``others``, newest first. A damaged one is listed too: opening it says why."""
    recorded_s = {}
    entries = {}
    for root in (folder, *others):
        for run in _run_folders(root.absolute(), _DEEPEST):
            with suppress(OSError):
                written_s = (run / MANIFEST_FILE).stat().st_mtime
                samples = run / SAMPLES_FILE  # unlike the manifest, it is not touched by a rename
                recorded_s[run] = samples.stat().st_mtime if samples.is_file() else written_s
                calibrated = (run / CALIBRATION_FILE).is_file()
                entries[run] = replace(_entry(run, written_s), calibrated=calibrated)
    return sorted(entries.values(), key=lambda entry: (entry.created, recorded_s[entry.folder]), reverse=True)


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
        return Entry(folder, folder.name, folder.name, created, "cannot be opened")
    with suppress(ValueError, OverflowError, OSError):
        created = datetime.fromisoformat(manifest.created).astimezone()
    ending = "" if manifest.outcome == "completed" else f"{manifest.outcome}, "
    facts = f"{ending}{manifest.source}, {manifest.rig.name}"
    if parts := [words for key, words in _PARTS.items() if getattr(manifest.rig.building, key)]:
        facts += f" with {' and '.join(parts)}"
    names = manifest.name(folder), manifest.plain_name(folder)
    return Entry(folder, *names, created, facts, group=manifest.group, notes=manifest.notes)

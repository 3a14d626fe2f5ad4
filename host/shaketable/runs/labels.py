"""A stored run's name, group and notes, which are all of it that may be changed afterwards."""

import json
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.files import storing
from shaketable.core.text import read_text, storable
from shaketable.runs.manifest import MANIFEST_FILE, Manifest, read_manifest


def read_labels(folder: Path) -> dict[str, str]:
    """The title, group and notes as they are stored now; none if the manifest cannot be read."""
    try:
        return read_manifest(folder).model_dump(include={"title", "group", "notes"})
    except InputError:
        return {}


def relabel(folder: Path, *, title: str | None = None, group: str | None = None, notes: str | None = None) -> Manifest:
    """Change those that are given, and return the new manifest. Every other key and the samples stay as they are.

    Raises:
        InputError: The folder is no run, or may not be written to.
    """
    manifest = read_manifest(folder)
    if title is None and group is None and notes is None:
        return manifest
    path = folder / MANIFEST_FILE
    data = json.loads(read_text(path))
    for key, text in (("title", title), ("group", group), ("notes", notes)):
        if text is not None:
            text = storable(text)
            data[key] = text.strip() if key == "notes" else " ".join(text.split())
    with storing(path) as scratch:
        scratch.write_text(json.dumps(data, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return read_manifest(folder)

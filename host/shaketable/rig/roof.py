"""The name "roof" in a rig file, and the floors of a building that only its sensors tell of.

These work on a file's values before they are validated, and leave alone whatever has the wrong form.
"""

from collections.abc import Iterator
from typing import Any

from shaketable.core.levels import Level

ROOF = "roof"


def floors_with_sensors(sensors: Any) -> int:
    """The number of the highest floor that a ``[sensors]`` section reads. A roof is one above all others."""
    if not isinstance(sensors, dict):
        return 0
    spare = list(_names(sensors.get("spare")))
    names = [name for key in ("channels", "columns") for name in _names(sensors.get(key)) if name not in spare]
    highest = max((Level(name).floor or 0 for name in names), default=0)
    return highest + 1 if ROOF in names else highest


def with_roof_named(section: Any, top: str) -> Any:
    """A ``[sensors]`` or ``[simulated]`` section with the level ``top`` wherever it says "roof"."""
    if isinstance(section, dict):
        return {top if key == ROOF else key: with_roof_named(value, top) for key, value in section.items()}
    if isinstance(section, list | tuple):
        return [with_roof_named(value, top) for value in section]
    return top if isinstance(section, str) and section == ROOF else section


def _names(entries: Any) -> Iterator[str]:
    for entry in entries if isinstance(entries, list | tuple) else ():
        name = entry.get("level") if isinstance(entry, dict) else entry
        if isinstance(name, str):
            yield name

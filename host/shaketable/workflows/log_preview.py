"""The columns of some sensor logs, with a small trace of each and what an import would make of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE, Level
from shaketable.core.offload import heavy
from shaketable.records import MissingOption, read_logs
from shaketable.records.logs.sensorlog import open_log
from shaketable.records.tables.clock import find_time_columns
from shaketable.records.tables.naming import SKIP
from shaketable.rig import Rig
from shaketable.workflows.placing import place_sensors, with_enough_floors

TIME = "time"
STEP = "step"
_POINTS = 150
_USUAL_FLOORS = 5
# What a file does not state has no bearing on the levels, so these stand in for it.
_STAND_INS = {"unit": "mm/s2", "dt_s": 0.01}


@dataclass(frozen=True)
class ColumnPreview:
    """One column of a log.

    Attributes:
        number: Its place in the file, from 1.
        heading: As the file has it, or "".
        envelope: The lowest and highest value in each stretch of rows, as (points, 2), in the file's unit.
        word: A level, "time", "step" or "skip".
        unit: The unit that the file states, or "".
    """

    number: int
    heading: str
    envelope: Array
    word: str
    unit: str


@dataclass(frozen=True)
class LogsPreview:
    """The columns of each file, and why they cannot be imported as they are, if they cannot."""

    files: dict[Path, list[ColumnPreview]]
    refusal: InputError | None


@heavy
def preview_logs(paths: Sequence[Path], rig: Rig, levels: Sequence[str] | None = None, **options: Any) -> LogsPreview:
    """Read logs as `import_logs` would with these options, and store nothing."""
    tables = {path: open_log(path)[1] for path in paths}
    refusal: InputError | None = None
    words: dict[tuple[Path, int], str] = {}
    for _ in range(len(paths) + 1):
        try:
            logs = read_logs(paths, **options)
            placed, _ = place_sensors(logs, with_enough_floors(rig, logs, levels), levels)
        except InputError as error:
            refusal = refusal or error
            if isinstance(error, MissingOption):
                options |= {need: _STAND_INS[need] for need in error.needs}
                continue
        else:
            pairs = zip(logs.sensors, placed, strict=True)
            words = {(sensor.file, column): level for sensor, level in pairs for column in sensor.found.columns}
        break
    files = {}
    for path, table in tables.items():
        layout = find_time_columns(table)
        clocks = {layout.clock_of(column) for column in layout.data}
        files[path] = [
            ColumnPreview(
                place + 1,
                heading.text,
                _envelope(table.values[:, column]),
                words.get((path, column), TIME if column in clocks else SKIP),
                heading.unit.name if heading.unit else "",
            )
            for column, (place, heading) in enumerate(zip(table.places, table.headings, strict=True))
            if place >= 0
        ]
    return LogsPreview(files, refusal)


def level_choices(rig: Rig, preview: LogsPreview) -> dict[str, str]:
    """The label of each level that a column may be given. A building that nobody has described may have any."""
    if not rig.building.described:
        shown = [Level(column.word).floor or 0 for columns in preview.files.values() for column in columns]
        floors = [Level.of_floor(number) for number in range(1, max(rig.building.floors, _USUAL_FLOORS, *shown) + 1)]
        return {TABLE: TABLE.label} | {floor: floor.label for floor in floors} | {"roof": "roof"}
    labels: dict[str, str] = {level: level.label for level in rig.building.sensor_levels}
    labels[Level.of_floor(rig.building.floors)] += " (roof)"
    return labels


def columns_option(files: Sequence[Sequence[tuple[int, str, str]]]) -> str:
    """The ``columns`` of `import_logs`, from each file's column numbers with their words and any units."""

    def entry(number: int, word: str, unit: str) -> str:
        return f"{word} ({unit})={number}" if unit and word != SKIP else f"{word}={number}"

    return ";".join(",".join(entry(*column) for column in columns) for columns in files)


def _envelope(values: Array) -> Array:
    values = values[np.isfinite(values)]
    stretches = np.array_split(values, min(_POINTS, len(values))) if len(values) else []
    return np.array([(stretch.min(), stretch.max()) for stretch in stretches]).reshape(-1, 2)

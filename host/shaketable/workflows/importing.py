"""Making a run from the logs of other sensors."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.core.messages import Message, joined, spell
from shaketable.core.terms import LEVELS, RIG, SHAKE
from shaketable.records import Logs, read_logs
from shaketable.records.options import AXIS
from shaketable.rig import TABLE, Rig, load_rig
from shaketable.runs import Run
from shaketable.runs.manifest import Manifest, RecordedChannel, default_highpass_hz
from shaketable.runs.writer import claimed, store_run
from shaketable.workflows.corner import open_new_run

_MOST_SENSORS = 32  # that a run can store
_TABLE_FILE = re.compile(r"(.*[\W_])?(table|base|ground)\.\w+", re.I)  # *.csv puts it after the floors


@dataclass(frozen=True)
class Imported:
    """The result of `import_logs`.

    Attributes:
        run: The stored run. Its manifest holds the warnings.
        assumptions: What was taken for granted, such as each sensor's level and axis. The run's
            notes keep them too.
    """

    run: Run
    assumptions: tuple[str, ...]


def import_logs(
    files: str | Path | Sequence[str | Path],
    rig: Rig | str | Path | None = None,
    *,
    out: str | Path | None = None,
    levels: Sequence[str] | None = None,
    axis: str | None = None,
    unit: str | None = None,
    dt_s: float | None = None,
    same_clock: bool = False,
    title: str = "",
    notes: str = "",
    progress: Callable[[str, float], None] | None = None,
) -> Imported:
    """Store sensor logs as a run: one file with a column for each level, or a file for each level, table first.

    Sensors that seem swapped or reversed are named in the run's warnings, and are stored as given.

    Args:
        files: The logs.
        rig: The building that they were made on: a rig, its file or its name.
        out: The folder for the run. The default is a new one under ``runs``.
        levels: Where each sensor was, if not every level had one: ``["table", "floor3"]``.
        axis: The shaking axis of all sensors, such as "y", or of each, such as "x,x,-y".
        unit: "g", "m/s2", "cm/s2" or "mm/s2", for columns that do not state theirs.
        dt_s: The time step, for a log with no times or with times in no stated unit.
        same_clock: Trust the time stamps, and do not line the files up by the shaking.
        title: The run's title. The default is the first file's name.
        notes: Text to keep with the run.
        progress: Called with what is being done and the fraction that is done.

    Returns:
        The run, and what was assumed to make it.

    Raises:
        InputError: A log cannot be read, or its sensors cannot be placed. Nothing is stored.
    """
    paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
    described = load_rig(rig)
    logs = read_logs(paths, axis=axis, unit=unit, dt_s=dt_s, same_clock=same_clock, progress=progress)
    placed, warnings = _place(logs, described, levels, rig_given=rig is not None, file=paths[-1])
    assumptions = [
        "Levels: " + "; ".join(f"{level} is {name}" for level, name in zip(placed, logs.names, strict=True)) + ".",
        *logs.assumptions,
    ]
    if rig is None:
        assumptions.append(Message(f"The model is {described.name}. Describe your own building with ", RIG, "."))
    upward = np.argsort([(TABLE, *described.building.levels).index(level) for level in placed])
    placed, accel_m_s2, lost = [placed[i] for i in upward], logs.accel_m_s2[:, upward], logs.lost[:, upward]
    decided, findings, backwards = _check_order(np.where(lost, np.nan, accel_m_s2), placed, logs.rate_hz)
    if backwards:
        findings += (_reversing(logs.axes, upward[backwards].tolist()),)
    (warnings if decided else assumptions).extend(findings)
    manifest = Manifest(
        source="imported",
        outcome="completed",
        title=title or paths[0].name,
        notes=spell(joined("\n", filter(None, (notes, *assumptions))), "window"),
        rate_hz=logs.rate_hz,
        highpass_hz=min(default_highpass_hz(described), logs.rate_hz / 5),
        highpass_from="guess",
        channels=tuple(RecordedChannel(level=level) for level in placed),
        warnings=tuple(spell(warning, "window") for warning in (*logs.warnings, *warnings)),
        rig=described,
    )
    with claimed(out, paths[0].stem) as folder:
        store_run(folder, manifest, accel_m_s2, lost)
    return Imported(open_new_run(folder), tuple(assumptions))


def _place(
    logs: Logs, rig: Rig, told: Sequence[str] | None, rig_given: bool, file: Path
) -> tuple[list[str], list[str]]:
    """Each sensor's level, and any warning about it."""
    known, count = (TABLE, *rig.building.levels), len(logs.names)
    top = [level for level in known if Level(level).is_floor][-1]
    headings = [top if level == "roof" else level for level in logs.levels]
    headed = [level for level in headings if level]
    found = f"there {'is 1 sensor' if count == 1 else f'are {count} sensors'}"
    has = f"the rig {rig.name} has the levels {', '.join(known)}"
    describe = Message(
        "Describe your building with ", RIG, ", or say where each sensor was with ", LEVELS, ", as in table,floor2."
    )
    warnings: list[str] = []
    if told is not None:
        placed = ["".join(level.lower().split()) for level in told]
        if len(placed) != count or len(set(placed)) < count:
            cure = "Name a different level for each sensor, in the order of the files and their columns."
            raise InputError(f"{found}, but the levels are {', '.join(placed)}.", cure, place=LEVELS)
    elif len(set(headed)) == count:
        placed = headed
    else:
        plans = [known, tuple(channel.level for channel in rig.channels)]
        if not rig_given and 1 < count < len(known):
            plans.append(known[:count])
            warnings.append(f"The sensors were taken as the lowest levels: {found}, but {has}. " + describe)
        placed = next((list(plan) for plan in plans if len(plan) == count), [])
        if not placed:
            raise InputError(f"{found}, but {has}.", describe, file)
        for name, level, heading in zip(logs.names, placed, headings, strict=True):
            if heading not in (None, level) and headed.count(heading) == 1:
                warnings.append(f"{name} is headed {heading}, but by its place it was taken as {level}. " + describe)
            elif level != TABLE and _TABLE_FILE.fullmatch(name) and not _TABLE_FILE.fullmatch(logs.names[0]):
                warnings.append(f"{name} was taken as {level}, by its place. If it is the table's log, name it first.")
    if strangers := [level for level in placed if level not in known]:
        raise InputError(f"there is a sensor on {strangers[0]}, but {has}.", describe, file)
    if placed == [TABLE]:
        cure = Message("Add a floor's log. To play this one on the table, use ", SHAKE, ".")
        raise InputError("there is a sensor on the table, but none on the building.", cure, file)
    if count > _MOST_SENSORS:
        raise InputError(f"{found}, and a run holds {_MOST_SENSORS}.", "Leave some columns out.", file)
    return placed, warnings


def _check_order(accel_m_s2: np.ndarray, levels: list[str], rate_hz: float) -> tuple[bool, tuple[str, ...], list[int]]:
    """Whether the shaking shows the order, what to say of it, and the columns that face backwards."""
    from shearframe.identify import check_sensor_order

    floors = [i for i, level in enumerate(levels) if Level(level).is_floor]
    if not floors:
        return False, (), []
    table = accel_m_s2[:, 0] if levels[0] == TABLE else None
    names = [Level(levels[i]).label for i in floors]
    order = check_sensor_order(table, accel_m_s2[:, floors], 1 / rate_hz, names=names)
    backwards = [floors[i] for i, sign in zip(order.order, order.signs, strict=True) if sign < 0]
    return order.decided, order.warnings, backwards


def _reversing(axes: Sequence[str], backwards: list[int]) -> str:
    turned = [f"-{axis}".removeprefix("--") if i in backwards else axis for i, axis in enumerate(axes)]
    return Message(
        "To reverse what faces backwards, import the same files in the same order with ", AXIS, " ", ",".join(turned)
    )

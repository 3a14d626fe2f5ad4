"""Making a run from the logs of other sensors."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.core.messages import Message, Parameter, joined, spell
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.results import Result
from shaketable.core.terms import LEVELS, TIME_STEP, UNIT
from shaketable.film.container import is_film
from shaketable.film.marks import Marks
from shaketable.records import read_logs
from shaketable.records.options import AXIS, COLUMNS, SAME_CLOCK
from shaketable.records.tables.naming import Columns
from shaketable.records.tables.positions import TRACKER
from shaketable.rig import NO_MODEL, TABLE, Rig, RigLike, load_rig
from shaketable.runs import Run
from shaketable.runs.manifest import Manifest, RecordedChannel, default_highpass_hz
from shaketable.runs.writer import claim_folder, claimed, store_run
from shaketable.workflows.film_import import KEEP_FILM, MARKS, store_film
from shaketable.workflows.finishing import open_new_run
from shaketable.workflows.placing import place_sensors, with_enough_floors
from shaketable.workflows.position_logs import from_rest
from shearframe.brief import brief


@dataclass(frozen=True)
class Imported(Result):
    """The result of `import_logs`.

    Its table, `plot` and `summary` are those of its run, with the assumptions.

    Attributes:
        run: The stored run. Its manifest holds the warnings.
        assumptions: What was taken for granted, such as each sensor's level and axis. The run's
            notes keep them too.
    """

    run: Run
    assumptions: tuple[str, ...]

    def __repr__(self) -> str:
        return brief(
            self, run=self.run.name, samples=self.run.samples, levels=self.run.levels, assumptions=len(self.assumptions)
        )


@heavy
def import_logs(
    files: str | Path | Sequence[str | Path],
    rig: RigLike | None = None,
    *,
    out: str | Path | None = None,
    levels: Sequence[str] | None = None,
    columns: Columns | None = None,
    axis: str | None = None,
    unit: str | None = None,
    dt_s: float | None = None,
    same_clock: bool = False,
    marks: Marks | str | Path | None = None,
    keep_film: bool = False,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
    cancel: Event | None = None,
) -> Imported:
    """Store a film or sensor logs as a run: one log with a column for each level, or one for each, table first.

    Floors that seem swapped or reversed are named in the run's warnings, and are stored as given. A
    building that seems upside down is refused, unless ``levels`` or ``columns`` placed its sensors.

    Args:
        files: The logs, of accelerations or positions, or one film.
        rig: The building that they were made on: a rig, its file or its name. Without it the run
            has no model, and as many floors as the logs show.
        out: The folder for the run. The default is a new one under ``runs``.
        levels: Where each sensor was, if not every level had one: ``["table", "roof"]``.
        columns: What each column is, in order ("time_s,skip,roof,table") or by heading
            ("table=Acc 1F,roof=Acc RF"). With semicolons between, a list for each file.
        axis: The shaking axis of all sensors, such as "y", or of each, such as "x,x,-y".
        unit: "g", "m/s2", "cm/s2" or "mm/s2", or for positions "m", "cm" or "mm", for columns that do not state theirs.
        dt_s: The time step, for a log with no times or with times in no stated unit.
        same_clock: Trust the time stamps, and do not line the files up by the shaking.
        marks: For a film: the file that says where the tower is in its first frame.
        keep_film: Copy the film into the run. Otherwise that keeps only the tracks and two pictures of the tower.
        title: The run's title. The default is the first file's name.
        notes: Text to keep with the run.
        progress: Called with what is being done and the fraction that is done.
        cancel: Set this to stop the tracking of a film. Nothing is then stored.

    Returns:
        The run, and what was assumed to make it.

    Raises:
        InputError: A log cannot be read, or its sensors cannot be placed. Nothing is stored.
    """
    paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
    described = load_rig(rig or NO_MODEL)
    if marks is not None or any(map(is_film, paths)):
        of_logs = {LEVELS: levels, COLUMNS: columns, AXIS: axis, UNIT: unit, TIME_STEP: dt_s, SAME_CLOCK: same_clock}
        folder, assumed = store_film(
            _one_film(paths, of_logs),
            marks,
            described,
            out=out,
            keep_film=keep_film,
            title=title,
            notes=notes,
            progress=progress,
            cancel=cancel,
        )
        return Imported(open_new_run(folder), assumed)
    if keep_film:
        raise InputError("this is for a film, and these are logs.", "Leave it out.", place=KEEP_FILM)
    told = levels.split(",") if isinstance(levels, str) else levels
    logs = read_logs(paths, columns=columns, axis=axis, unit=unit, dt_s=dt_s, same_clock=same_clock, progress=progress)
    described = with_enough_floors(described, logs, told)
    placed, remarks = place_sensors(logs, described, told)
    warnings = remarks.warnings
    assumptions = [
        "Levels: " + "; ".join(f"{level} is {name}" for level, name in zip(placed, logs.names, strict=True)) + ".",
        *remarks.assumptions,
        *logs.assumptions,
    ]
    upward = np.argsort([described.building.sensor_levels.index(level) for level in placed])
    placed, accel_m_s2, lost = [placed[i] for i in upward], logs.accel_m_s2[:, upward], logs.lost[:, upward]
    if "unknown" not in logs.clocks:  # an unknown lag can turn any phase, and so feign any sign
        decided, findings, backwards = _check_order(np.where(lost, np.nan, accel_m_s2), placed, logs.rate_hz)
        if backwards:
            findings += (_reversing(logs.axes, upward[backwards].tolist()),)
        (warnings if decided else assumptions).extend(findings)
    values, rate_hz, known = accel_m_s2, logs.rate_hz, None
    channels = [RecordedChannel(level=level, clock=logs.clocks[i]) for level, i in zip(placed, upward, strict=True)]
    if logs.position_m is not None and "unknown" not in logs.clocks:
        by_camera = any(sensor.format == TRACKER for sensor in logs.sensors)
        logged = from_rest(logs.position_m[:, upward], lost, logs.rate_hz, placed, logs.clocks, by_camera)
        values, lost, rate_hz, known = logged.displacement_m, logged.lost, logged.rate_hz, logged.known
        channels = [RecordedChannel(level=level, quantity="displacement", scale_m=1.0) for level in placed]
        warnings += logged.warnings
    manifest = Manifest(
        source="imported",
        outcome="completed",
        title=title or paths[0].name,
        notes=spell(joined("\n", filter(None, (notes, *assumptions))), "window"),
        rate_hz=rate_hz,
        highpass_hz=min(default_highpass_hz(described), logs.rate_hz / 5),
        highpass_from="guess",
        channels=tuple(channels),
        positions=known,
        warnings=(*logs.warnings, *warnings),
        rig=described,
        rig_chosen=True,
    )
    with claimed(out, paths[0].stem) as folder:
        store_run(folder, manifest, values, lost)
    return Imported(open_new_run(folder), tuple(assumptions))


def import_into(parent: Path, paths: Sequence[Path], rig: Rig, **options: Any) -> Imported:
    """`import_logs` to a new folder in ``parent``. A refusal leaves none."""
    folder = claim_folder(None, paths[0].stem, parent)
    try:
        return import_logs(paths, rig, out=folder, **options)
    finally:
        with suppress(OSError):
            folder.rmdir()


def _one_film(paths: list[Path], of_logs: Mapping[Parameter, object]) -> Path:
    if len(paths) != 1:
        cure = Message("Import the film by itself, with ", MARKS, ", and any logs of the same shake as another run.")
        raise InputError(f"a run is made from one film, and here are {len(paths)} files.", cure)
    for term, value in of_logs.items():
        if value:
            raise InputError(
                "this is for logs, and a film's marks say all that is needed.", "Leave it out.", place=term
            )
    return paths[0]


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

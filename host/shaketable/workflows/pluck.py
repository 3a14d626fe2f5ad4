"""The pluck test: pull the roof aside, let go, and measure the ringing."""

from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.cautions import alias_cautions
from shaketable.analysis.comparison import FROM, TO, scored_window
from shaketable.bench.process.messages import LISTENING, SHAKING
from shaketable.core.errors import InputError, RigError
from shaketable.core.files import writing
from shaketable.core.formats import write_number_csv
from shaketable.core.levels import Level
from shaketable.core.messages import Term, joined
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.results import Result, plain
from shaketable.core.terms import OUT, PHONES, PORT, SENSOR_PORT
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion import still_plan
from shaketable.motion.limits import abort_drift_m
from shaketable.rig import TABLE, Rig
from shaketable.rig.spans import level_name
from shaketable.runs import RunLike, open_run
from shaketable.sim.as_built import built_frame, built_heights_m
from shaketable.workflows.connection import Centred, Connection, RigOrConnection, completed, connected, rig_of
from shaketable.workflows.listen import SECONDS, listen_on
from shaketable.workflows.measured import refuse_unused, sample_warnings, trusted
from shearframe import ModelError
from shearframe.brief import brief
from shearframe.identify import Decay, free_decay
from shearframe.measure.decrement import DecayPeak

PLUCK_S = 15.0
PULL_S = 1.5
RELEASE_S = 2.0
PULL_FRACTION = 0.25  # of the drift at which a run aborts
PULL_G = 1.0  # the jolt that the release gives the roof


@dataclass(frozen=True, eq=False)
class Pluck(Result):
    """The result of a pluck test.

    `plot` draws its "decay".

    Attributes:
        source: "simulated", "emulated", "hardware" or "imported".
        run_dir: The folder of the run that was measured.
        level: The level whose sensor was used, such as "floor3".
        decay: The frequency in Hz and the damping ratio, with their intervals and peaks.
        warnings: What limits the result, in words.
        has_lengths: False for a film with no size. Only the ratios of its amplitudes then mean anything.
    """

    source: str
    run_dir: Path
    level: str
    decay: Decay
    warnings: tuple[str, ...]
    has_lengths: bool = True

    def __repr__(self) -> str:
        return brief(
            self,
            level=self.level,
            source=self.source,
            frequency_hz=self.decay.frequency_hz,
            damping_ratio=self.decay.damping_ratio,
            warnings=len(self.warnings),
        )

    @property
    def amplitude_unit(self) -> tuple[str, float]:
        """What amplitudes are shown in, and its size."""
        return ("g", G_M_S2) if self.has_lengths else ("relative", self.decay.peaks[0].amplitude_m_s2)

    def summary(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command's JSON."""
        keys = ("frequency_hz", "frequency_ci95_hz", "damping_ratio", "damping_ci95")
        unknown = {} if self.has_lengths else {"amplitude_m_s2": None}
        data = {
            "run_dir": str(self.run_dir),
            "source": self.source,
            "level": self.level,
            **{key: getattr(self.decay, key) for key in keys},
            "peaks": [asdict(peak) | unknown for peak in self.decay.peaks],
            "by_amplitude": [asdict(point) | unknown for point in self.decay.by_amplitude],
            "warnings": list(self.warnings),
        }
        return plain(data)


def pluck(
    run: RunLike | None = None,
    *,
    rig: RigOrConnection = None,
    floor: int | None = None,
    from_s: float | None = None,
    to_s: float | None = None,
    seconds: float | None = None,
    port: str | None = None,
    sensor_port: str | None = None,
    phones: Mapping[str, str] | None = None,
    fast: bool = False,
    centred: Centred = False,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Pluck:
    """Measure the first mode's frequency and damping from a free decay.

    Args:
        run: A stored run, its folder, or a result that has one. With none, a pluck is recorded first: a person
            pulls a real building aside and lets go, and the simulator plucks its own.
        rig: For a new recording: a shipped rig's name, a rig file, a `Rig` or an open `Connection`.
        floor: The floor whose sensor is used, from 1. By default the highest.
        from_s: Use the stored run from this time on, in seconds.
        to_s: Use the stored run up to this time.
        seconds: How long to record. By default 15.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        sensor_port: The port of a second board, whose sketch prints the sensors as text.
        phones: The address that phyphox shows on each phone, by level. They replace the rig's sensors.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a
            function that asks.
        out: A new folder for the recording. By default one under runs/.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The result, whose ``decay`` has the frequency in Hz, the damping ratio and the peaks.

    Raises:
        InputError: The stored run holds no free decay, or an option cannot be used.
        RigError: The new recording holds none.
    """
    live: dict[Term, object] = {OUT: out, PORT: port, SENSOR_PORT: sensor_port, PHONES: phones, SECONDS: seconds}
    refuse_unused(run is not None, stored={FROM: from_s, TO: to_s}, live=live)
    level = None if floor is None else f"floor{floor}"
    if run is not None:
        return pluck_run(run, level=level, from_s=from_s, to_s=to_s)
    seconds = PLUCK_S if seconds is None else seconds
    rig_of(rig).require_model_scale()
    with connected(rig, port, sensor_port=sensor_port, phones=phones, fast=fast, centred=centred) as connection:
        return pluck_live(connection, seconds=seconds, level=level, out=out, progress=progress)


@heavy
def pluck_run(
    run: RunLike, *, level: str | None = None, from_s: float | None = None, to_s: float | None = None
) -> Pluck:
    """Measure the strongest free decay in a run, on the highest floor that has a sensor unless ``level`` is given."""
    run = open_run(run)
    level = _level(run.levels, level, run.folder)
    window = scored_window(run, from_s, to_s)
    found = trusted(run, window)
    column = run.levels.index(level)
    warnings = sample_warnings(run, window)
    try:
        decay = free_decay(
            found.acceleration_m_s2[:, column],
            found.dt_s,
            table_m_s2=found.acceleration_m_s2[:, run.levels.index(TABLE)] if TABLE in run.levels else None,
            start_s=found.start_s,
            noise_m_s2=None if found.noise_m_s2 is None else found.noise_m_s2[column],
        )
    except ModelError as error:
        raise InputError(str(error), joined("\n", warnings), run.folder) from None
    aliased = alias_cautions(decay.aliases, decay.frequency_hz, 1 / found.dt_s)
    return Pluck(run.source, run.folder, level, decay, (*warnings, *decay.warnings, *aliased), run.manifest.has_lengths)


def pluck_live(
    session: Connection,
    *,
    seconds: float = PLUCK_S,
    level: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Pluck:
    """Record with the table still. A person plucks a real building; the simulator plucks its own."""
    rig = session.rig
    level = _level(tuple(channel.level for channel in rig.channels), level, rig.name)
    if not seconds >= 2 * RELEASE_S:
        raise InputError(f"{seconds:g} s is too short for a pluck.", f"Give {2 * RELEASE_S:g} or more.", place=SECONDS)
    plan = still_plan(rig, seconds)
    forces = {"hand_force_n": pulling_force_n(rig, len(plan.steps))} if session.in_process else None
    doing = "Plucking the simulated building" if session.in_process else "Pull the top floor aside, and let go"

    def follow(stage: str, fraction: float) -> None:
        if progress is not None:
            progress(doing if stage in (SHAKING, LISTENING) else stage, fraction)

    if not rig.sensors.traits.on_ticks and not session.in_process:
        run = completed(listen_on(session, seconds, out, title="pluck", progress=follow))
    else:  # a run that goes nowhere, so that the motor holds the table against the pull
        run = completed(session.shake(plan, out, title="pluck", forces=forces, progress=follow))
    try:
        return pluck_run(run, level=level)
    except InputError as error:
        raise RigError(error.problem, error.cure, error.file) from None


def pulling_force_n(rig: Rig, samples: int) -> NDArray[np.float64]:
    """A finger on the roof, (samples, levels): a slow pull, a pause, and a clean release."""
    frame = rig.building.frame() if rig.building.described else built_frame(rig)
    aborts_m = abort_drift_m(rig) if rig.building.described else rig.aborts.drift_ratio * built_heights_m(rig)
    roof = f"floor{frame.floors}"
    aborts_n = frame.stiffness_n_per_m * aborts_m
    pull_n = min(PULL_FRACTION * aborts_n.min(), PULL_G * G_M_S2 * frame.mass_kg[-1])
    time_s = np.arange(samples) / TICK_HZ
    force_n = np.zeros((samples, len(frame.levels)))
    force_n[:, frame.levels.index(roof)] = pull_n * np.sin(np.pi / 2 * np.minimum(time_s / PULL_S, 1)) ** 2
    force_n[time_s >= RELEASE_S] = 0
    return force_n


def write_peaks(result: Pluck, path: str | Path, *, force: bool = False) -> None:
    """The table of peaks, for a spreadsheet."""
    headings = [field.name for field in fields(DecayPeak)]
    peaks = list(result.decay.peaks)
    if not result.has_lengths:
        headings[headings.index("amplitude_m_s2")] = "amplitude_relative"
        peaks = [replace(peak, amplitude_m_s2=peak.amplitude_m_s2 / result.amplitude_unit[1]) for peak in peaks]
    with writing(path, force) as scratch:
        write_number_csv(scratch, headings, map(astuple, peaks), result.source, digits=6)


def _level(levels: tuple[str, ...], wanted: str | None, where: str | Path) -> str:
    choices = [level for level in levels if level != TABLE]
    floors = [level for level in choices if Level(level).is_floor] or choices
    if not choices:
        raise InputError("there is no sensor on the building.", "Put one on the roof.", where)
    if wanted is not None and wanted not in choices:
        cure = f"There are sensors on {', '.join(map(level_name, choices))}."
        raise InputError(f"there is no sensor on {level_name(wanted)}.", cure, where)
    return wanted or floors[-1]

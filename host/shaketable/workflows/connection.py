"""An open rig, simulated or on a port, for as many runs as are wanted."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.positioning import Centre, Connect, Home, Jog, NotCentred
from shaketable.bench.jobs.recorder import Label
from shaketable.bench.jobs.shake import Shake
from shaketable.bench.process.handle import Bench
from shaketable.bench.process.messages import Began, Block, Health, JobEvent, Ports, Stage
from shaketable.bench.process.session import Job
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.core.messages import Message, Term, option
from shaketable.core.names import MANIFEST_FILE
from shaketable.core.places import runs_folder
from shaketable.core.progress import Progress
from shaketable.core.terms import CENTRED, PHONES, PORT, SENSOR_PORT
from shaketable.device.link.discovery import resolve_port
from shaketable.device.link.port import Port
from shaketable.motion import Motion, Plan, make_motion, plan_motion
from shaketable.rig import NO_MODEL, Rig, RigLike, load_rig
from shaketable.runs import Manifest, Run, open_run
from shaketable.runs.labels import read_labels, relabel
from shaketable.runs.manifest import RecordedMotion
from shaketable.runs.writer import claimed
from shaketable.workflows.finishing import finished
from shaketable.workflows.phones import line_up, placed_phones, with_phones
from shearframe.brief import brief

OnEvent = Callable[[JobEvent], None]
Centred = bool | Callable[[], bool]
Result = TypeVar("Result")

FAST = option("fast=True", "--fast", "Fast")
_TEXT_KIND = 'kind = "text" under [sensors]'
TEXT_SENSORS = Term(_TEXT_KIND, _TEXT_KIND, "sensors that a sketch prints as text")
RECORDING_INTO = "Recording into "  # the support file finds the last run by this line of the log

_log = logging.getLogger(__name__)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. The table has stopped, and the samples so far are in ``folder``."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


class Connection:
    """An open rig, simulated or on a port, for as many runs as are wanted.

    The port is opened once and the table is homed once. Use it in a ``with`` block, and give it in place of the rig
    to `shake`, `hybrid`, `repeat`, `listen`, `tune`, `calibrate`, `pluck` or `lesson`::

        with shaketable.Connection("classroom-3", port="auto") as table:
            for seed in (1, 2, 3):
                shaketable.shake(shaketable.make_motion("quake", seed=seed), table)

    Calls block until their work is done. `stop` may be called from any thread. The attributes below and `shake`,
    `stop`, `resume`, `home`, `centre`, `jog` and `close` are public. The other members serve the workflows.

    Args:
        rig: A shipped rig's name, a rig file or a `Rig`. By default classroom-3.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        sensor_port: The port of a second board, whose sketch prints the sensors as text.
        phones: The address that phyphox shows on each phone, by level, such as ``{"roof": "192.168.0.42:8080"}``.
            They replace the rig's sensors. With no ``port`` they only listen, by default with no model.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        seed: Picks the noise of the simulated sensors.
        on_event: Hears every stage and block of samples, for a live display. Its events are not public.

    Attributes:
        rig: The rig in use. It may be replaced between runs.
        source: "simulated", "emulated" or "hardware".
        runs_folder: Where runs go that are given no folder of their own.
        group: Whose runs these are. It is stored with each.
        stopped: Whether `stop` has been called since the last `resume`.

    Raises:
        InputError: The rig or an option cannot be used.
        RigError: No table answers on the port.
    """

    def __init__(
        self,
        rig: RigLike | None = None,
        port: str | Port | None = None,
        *,
        sensor_port: str | None = None,
        phones: Mapping[str, str] | None = None,
        fast: bool = False,
        centred: Centred = False,
        seed: int = 0,
        on_event: OnEvent | None = None,
    ) -> None:
        if fast and isinstance(port, str):
            cure = Message("Leave out ", FAST, ", or ", PORT, ".")
            raise InputError("a table on a port keeps to its own clock.", cure, place=FAST)
        for term, given in ((FAST, fast), (SENSOR_PORT, sensor_port)):
            if phones and given:
                raise InputError("this does not go with phones.", Message("Leave out ", term, "."), place=term)
        self._phones = placed_phones(phones or {})
        self.rig = load_rig(NO_MODEL if rig is None and port is None and phones else rig)
        if sensor_port is not None and (port is None or self.rig.sensors.traits.wired):
            raise InputError(
                "this is for a sketch that prints text beside the table's own board.",
                Message("Give ", PORT, " too, and a rig with ", TEXT_SENSORS, "."),
                place=SENSOR_PORT,
            )
        ports = Ports(resolve_port(port) if isinstance(port, str) else None, sensor_port, self._phones)
        self.runs_folder = runs_folder()
        self.group = ""
        self.on_event: OnEvent = on_event or (lambda event: None)
        self._centred = centred
        self._seeds = np.random.default_rng([seed % 2**32, 1])
        self._bench = Bench(in_thread=fast, port=None if isinstance(port, str) else port)
        try:
            self.info = self._bench.call(Connect(self.rig, ports, fast, on_event is not None))
        except BaseException:
            self.close()
            raise
        self.in_process = port is None and not phones

    def __repr__(self) -> str:
        return brief(self, rig=self.rig.name, source=self.source)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError) and self._bench.has_moved:
            error.exit_status = RigError.exit_status  # its own says that nothing has moved
        self.close()

    @property
    def rig(self) -> Rig:
        """The rig in use. It may be replaced between runs."""
        return self._rig

    @rig.setter
    def rig(self, rig: Rig) -> None:
        self._rig = with_phones(rig, self._phones)

    @property
    def source(self) -> str:
        """Where its data comes from: "simulated", "emulated" or "hardware"."""
        return self.info.source

    @property
    def health(self) -> Health:
        """The latest state of the link and the table. Any thread may read it."""
        return self._bench.health

    @property
    def stopped(self) -> bool:
        """Whether `stop` has been called since the last `resume`."""
        return self._bench.stopped

    def stop(self) -> None:
        """Stop the table now, from any thread. Whatever would move it next raises an error, until `resume`."""
        self._bench.stop()

    def resume(self) -> None:
        """Allow the table to move again after `stop`."""
        self._bench.resume()

    def close(self) -> None:
        """Stop the table and let go of the port. The end of a ``with`` block does this."""
        self._bench.close()

    def send(self, message: object) -> None:
        """Hand ``message`` to the job that is running."""
        self._bench.send(message)

    def home(self) -> None:
        """Find both limit switches and go to the middle. The first shake does this by itself."""
        self.call(Home(self.rig))

    def centre(self) -> None:
        """Take the place where the table stands as its centre."""
        self.call(Centre(self.rig))

    def jog(self, distance_m: float) -> None:
        """Move a homed or centred table slowly by ``distance_m``, in metres, within its stroke."""
        self.call(Jog(self.rig, distance_m))

    def fresh_seed(self) -> int:
        """Each run of a simulated rig draws new sensor noise."""
        return int(self._seeds.integers(2**31))

    def call(self, job: Job[Result], progress: Progress | None = None, on_event: OnEvent | None = None) -> Result:
        """Do ``job`` in the bench and wait for its result, telling ``progress`` how far it is.

        ``on_event`` hears this job's events in place of the connection's own listener.
        """
        stage = ""
        expected = None
        fraction = 0.0

        def follow(event: JobEvent) -> None:
            nonlocal stage, expected, fraction
            if isinstance(event, Stage):
                stage = event.name
            elif isinstance(event, Began):
                expected = event.samples
            elif isinstance(event, Block) and expected:
                fraction = min(1.0, (int(event.records["index"][-1]) + 1) / expected)
            (on_event or self.on_event)(event)
            if progress is not None and stage and not isinstance(event, Began):
                progress(stage, fraction)

        return self._bench.call(job, follow)

    def drive(
        self, job: Callable[[bool], Job[Result]], progress: Progress | None = None, on_event: OnEvent | None = None
    ) -> Result:
        """`call` for ``job(centred)``, which moves the table, with the same ``progress`` and ``on_event``.

        The user's word that the table is centred holds once: after a lost position it must be given again.
        """
        centred = self._centred is True
        if centred:
            self._centred = False
        try:
            return self.call(job(centred), progress, on_event)
        except NotCentred:
            if not (callable(self._centred) and self._centred()):
                raise
        return self.call(job(True), progress, on_event)

    def record(self, out: str | Path | None, name: str, work: Callable[[Path], Manifest]) -> Run:
        """Claim ``out`` or a folder called after ``name``, let ``work`` record into it, and open the run.

        A folder that is left empty is removed.
        """
        with claimed(out, name, self.runs_folder) as folder:
            _log.info("%s%s", RECORDING_INTO, folder.absolute())
            try:
                manifest = work(folder)
            except KeyboardInterrupt:
                if not (folder / MANIFEST_FILE).exists():
                    raise
                if self._phones:
                    line_up(folder)
                raise Interrupted(folder) from None
            if self._phones:
                manifest = manifest.model_copy(update={"warnings": line_up(folder).warnings})
        if self.group and not read_labels(folder).get("group"):
            with suppress(InputError):  # a full disk, which the run itself reports
                relabel(folder, group=self.group)
        run = open_run(folder)
        if run.outcome != manifest.outcome:  # the disk was too full even for the closing manifest
            return replace(run, manifest=manifest.model_copy(update={"rig": run.rig}))
        run = finished(run)
        # On a full disk the folder may lack the last of these.
        return replace(run, manifest=run.manifest.model_copy(update={"warnings": manifest.warnings}))

    def shake(
        self,
        motion: Plan | Motion | str | Path = "quake",
        out: str | Path | None = None,
        *,
        fit: bool = False,
        time_scale: float = 1.0,
        title: str = "",
        notes: str = "",
        highpass_hz: float | None = None,
        forces: Mapping[str, NDArray[np.float64]] | None = None,
        noise_seed: int | None = None,
        progress: Progress | None = None,
    ) -> Run:
        """Play a motion and record it, without comparing it with the model.

        Args:
            motion: A `Motion`, a kind such as "quake", or a record's file. The workflows give a finished plan.
            out: A new folder for the run. By default one in `runs_folder`.
            fit: Bring the motion within the rig's limits instead of refusing it.
            time_scale: Multiplies the motion's length and keeps its accelerations.
            title: A name for the run.
            notes: Notes to store with the run.
            highpass_hz: The corner of the run's drift filter, in Hz. By default the samples decide it.
            forces: For the workflows: forces on a simulated building, in N.
            noise_seed: For the workflows: repeats the noise of the simulated sensors.
            progress: Called with the stage in words and the fraction done.

        Returns:
            The run, whatever cut it short once it had begun, so look at its ``outcome``.

        Raises:
            InputError: The motion passes a limit. Nothing has moved.
        """
        rig = self.rig
        plan = motion if isinstance(motion, Plan) else planned(motion, rig, fit, time_scale)
        plan.check.require()
        recorded = recorded_motion(plan)
        label = Label(title, notes, highpass_hz, recorded)
        arrays = {"target_m_s2": plan.target_m_s2, "displacement_m": plan.displacement_m, "steps": plan.steps}
        arrays |= forces or {}
        seed = self.fresh_seed() if noise_seed is None else noise_seed

        def work(folder: Path) -> Manifest:
            return self.drive(lambda centred: Shake(rig, folder, arrays, label, seed, centred), progress)

        return self.record(out, title or recorded.name, work)


RigOrConnection = RigLike | Connection | None


def rig_of(rig: RigOrConnection) -> Rig:
    """The rig that was named, or the one that an open connection has."""
    return rig.rig if isinstance(rig, Connection) else load_rig(rig)


@contextmanager
def connected(
    rig: RigOrConnection,
    port: str | None = None,
    *,
    sensor_port: str | None = None,
    phones: Mapping[str, str] | None = None,
    fast: bool = False,
    centred: Centred = False,
    seed: int = 0,
) -> Iterator[Connection]:
    """The caller's own connection, which stays open, or else a new one for the length of the block."""
    if not isinstance(rig, Connection):
        opened = Connection(rig, port, sensor_port=sensor_port, phones=phones, fast=fast, centred=centred, seed=seed)
        with opened:
            yield opened
        return
    for term, given in ((PORT, port), (SENSOR_PORT, sensor_port), (PHONES, phones), (FAST, fast), (CENTRED, centred)):
        if given:
            raise InputError("the connection is open already.", "Give this to Connection instead.", place=term)
    yield rig


def planned(motion: Motion | str | Path, rig: Rig, fit: bool, time_scale: float) -> Plan:
    """The setpoints and the check of a motion, which is made first if it is only named."""
    if not isinstance(motion, Motion):
        motion = make_motion(motion)
    return plan_motion(motion, rig, fit=fit, time_scale=time_scale)


def recorded_motion(plan: Plan) -> RecordedMotion:
    """What a run stores about how its motion was made."""
    return RecordedMotion(
        name=plan.motion.name,
        recipe=dict(plan.motion.recipe),
        time_scale=plan.time_scale,
        amplitude_scale=plan.amplitude_scale,
        notes=plan.notes,
    )


def completed(run: Run) -> Run:
    """The run, if it completed; for a series of shakes, which must not go on after one that did not."""
    if run.outcome == "fault":
        raise RigError(run.manifest.reason, f"The samples up to then are in {run.folder}.")
    if run.outcome != "completed":
        raise Stopped("Stopped.", f"The samples up to then are in {run.folder}.")
    return run

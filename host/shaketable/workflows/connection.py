"""An open rig, simulated or on a port, for as many runs as are wanted."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.positioning import Centre, Connect, Home, Jog, NotCentred
from shaketable.bench.jobs.recorder import Label
from shaketable.bench.jobs.shake import Shake
from shaketable.bench.process.handle import Bench
from shaketable.bench.process.messages import Began, Block, Health, Stage, Stopped
from shaketable.bench.process.session import Job
from shaketable.core.errors import InputError, RigError
from shaketable.device.link.discovery import resolve_port
from shaketable.device.link.port import Port
from shaketable.motion import Plan
from shaketable.rig import Rig, load_rig
from shaketable.runs import Manifest, Run, claim_folder, open_run
from shaketable.runs.manifest import RecordedMotion
from shaketable.runs.writer import RUNS_FOLDER

Progress = Callable[[str, float], None]
Result = TypeVar("Result")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. The table has stopped, and the samples so far are in ``folder``."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.folder = folder


class Connection:
    """Calls block, so a window makes them from a worker thread; ``stop`` and ``health`` are for any thread.

    ``rig`` may be replaced between runs. ``centred`` is the user's word that a table without switches stands at its
    centre, or a function that asks. ``on_event`` hears every event of every job: Stage, Began, Block.
    Without it, samples are handed on in larger blocks, which costs the computer less.
    """

    def __init__(
        self,
        rig: Rig | str | Path | None = None,
        port: str | Port | None = None,
        *,
        sensor_port: str | None = None,
        fast: bool = False,
        centred: bool | Callable[[], bool] = False,
        seed: int = 0,
        on_event: Callable[[Any], None] | None = None,
    ) -> None:
        if fast and isinstance(port, str):
            raise InputError(
                "a table on a port keeps to its own clock.", "Leave out --fast, or --port.", place="--fast"
            )
        self.rig = load_rig(rig)
        if sensor_port is not None and (port is None or self.rig.sensors.kind != "text"):
            raise InputError(
                "this is for a sketch that prints text beside the table's own board.",
                'Give --port too, and a rig with kind = "text" under [sensors].',
                place="--sensor-port",
            )
        name = resolve_port(port) if isinstance(port, str) else None
        self.runs_folder = RUNS_FOLDER
        self.on_event: Callable[[Any], None] = on_event or (lambda event: None)
        self._centred, self._seeds = centred, np.random.default_rng([seed % 2**32, 1])
        self._bench = Bench(in_thread=fast, port=None if isinstance(port, str) else port)
        try:
            self.info = self._bench.call(Connect(self.rig, name, fast, sensor_port, on_event is not None))
        except BaseException:
            self.close()
            raise
        self.in_process = port is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def source(self) -> str:
        return self.info.source

    @property
    def health(self) -> Health:
        return self._bench.health

    @property
    def stopped(self) -> bool:
        return self._bench.stopped

    def stop(self) -> None:
        """Stop now. Every later job raises Stopped, until ``resume``."""
        self._bench.stop()

    def resume(self) -> None:
        self._bench.resume()

    def close(self) -> None:
        self._bench.close()

    def send(self, message: object) -> None:
        """Reach the job that is running."""
        self._bench.send(message)

    def home(self) -> None:
        self.call(Home(self.rig))

    def centre(self) -> None:
        self.call(Centre(self.rig))

    def jog(self, distance_m: float) -> None:
        self.call(Jog(self.rig, distance_m))

    def fresh_seed(self) -> int:
        """Each run of a simulated rig draws new sensor noise."""
        return int(self._seeds.integers(2**31))

    def call(self, job: Job[Result], progress: Progress | None = None) -> Result:
        stage, expected, fraction = "", None, 0.0

        def follow(event: object) -> None:
            nonlocal stage, expected, fraction
            if isinstance(event, Stage):
                stage = event.name
            elif isinstance(event, Began):
                expected = event.samples
            elif isinstance(event, Block) and expected:
                fraction = min(1.0, (int(event.records["index"][-1]) + 1) / expected)
            self.on_event(event)
            if progress is not None and stage and not isinstance(event, Began):
                progress(stage, fraction)

        return self._bench.call(job, follow)

    def drive(self, job: Callable[[bool], Job[Result]], progress: Progress | None = None) -> Result:
        """Call ``job(centred)``. The user's word holds once: after a lost position it must be given again."""
        centred = self._centred is True
        if centred:
            self._centred = False
        try:
            return self.call(job(centred), progress)
        except NotCentred:
            if not (callable(self._centred) and self._centred()):
                raise
        return self.call(job(True), progress)

    def record(self, out: str | Path | None, name: str, work: Callable[[Path], Manifest]) -> Run:
        """Claim a folder, let ``work`` record into it, and open the run. A folder left empty is removed."""
        existed = out is not None and Path(out).exists()
        folder = claim_folder(out, name, self.runs_folder)
        try:
            manifest = work(folder)
        except KeyboardInterrupt:
            if any(folder.iterdir()):
                raise Interrupted(folder) from None
            raise
        finally:
            if not existed:
                with suppress(OSError):
                    folder.rmdir()
        run = open_run(folder)
        if run.outcome != manifest.outcome:  # the disk was too full even for the closing manifest
            run = replace(run, manifest=manifest.model_copy(update={"rig": run.rig}))
        return run

    def shake(
        self,
        plan: Plan,
        out: str | Path | None = None,
        *,
        title: str = "",
        notes: str = "",
        highpass_hz: float | None = None,
        forces: Mapping[str, NDArray[np.float64]] | None = None,
        noise_seed: int | None = None,
        progress: Progress | None = None,
    ) -> Run:
        """Play a plan and record it. A run that began is returned whatever its outcome: see ``completed``."""
        rig = self.rig
        plan.check.require()
        motion = RecordedMotion(
            name=plan.motion.name,
            recipe=dict(plan.motion.recipe),
            time_scale=plan.time_scale,
            amplitude_scale=plan.amplitude_scale,
            notes=plan.notes,
        )
        label = Label(title, notes, highpass_hz, motion)
        arrays = {"target_m_s2": plan.target_m_s2, "displacement_m": plan.displacement_m, "steps": plan.steps}
        arrays |= forces or {}
        seed = self.fresh_seed() if noise_seed is None else noise_seed

        def work(folder: Path) -> Manifest:
            return self.drive(lambda centred: Shake(rig, folder, arrays, label, seed, centred), progress)

        return self.record(out, title or motion.name, work)


def completed(run: Run) -> Run:
    """The run, if it completed; for a series of shakes, which must not go on after one that did not."""
    if run.outcome == "fault":
        raise RigError(run.manifest.reason, f"The samples up to then are in {run.folder}.")
    if run.outcome != "completed":
        raise Stopped("Stopped.", f"The samples up to then are in {run.folder}.")
    return run

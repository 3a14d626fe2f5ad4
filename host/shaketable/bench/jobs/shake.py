"""The job that plays a motion and records it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from shaketable.bench.jobs.feeds import DeviceFeed, Feed, TextFeed
from shaketable.bench.jobs.positioning import go_to_centre, let_settle
from shaketable.bench.jobs.recorder import Label, Recorder
from shaketable.bench.process.session import SILENCE_S, Job, Session
from shaketable.bench.safety.aftermath import after_abort
from shaketable.bench.safety.guard import Guard
from shaketable.bench.safety.symptoms import Abort
from shaketable.core.errors import InputError, RigError
from shaketable.core.units import TICK_HZ
from shaketable.device.link.feeder import Feeder
from shaketable.device.wire.codes import Command, Ending
from shaketable.rig import TABLE, Rig
from shaketable.runs import Manifest
from shaketable.sim.plant import sampled_load

FORCES = ("force_n", "hand_force_n")
_UNSETTLED = "The building was still moving when the run began, and the model starts from rest."


@dataclass(frozen=True, eq=False)
class Shake(Job[Manifest]):
    """Raises only while nothing has been recorded. After that, the manifest tells how the run ended.

    ``motion`` is stored with the run. It has ``steps``, and may have forces (samples, levels) for the simulated
    building: ``force_n``, which the model is told of, and ``hand_force_n``, which it is not.
    """

    rig: Rig
    folder: Path
    motion: Mapping[str, NDArray[Any]]
    label: Label
    noise_seed: int = 0
    centred: bool = False

    def run(self, session: Session) -> Manifest:
        self.rig.require_model_scale()
        controller, text = session.use(self.rig), self.rig.sensors.kind == "text"
        if text and (TABLE not in self.rig.sensors.text_levels or "force_n" in self.motion):
            raise InputError(
                "a sketch's clock is matched to the drive's by the table's motion, which this run would not show.",
                'Put a sensor on the table, name its column "table", and play a motion that moves it.',
                place="sensors.columns",
            )
        controller.set_up(self.rig, () if text else self.rig.channels)
        go_to_centre(session, self.rig, self.centred)
        label = self.label if let_settle(session) else replace(self.label, warnings=(*self.label.warnings, _UNSETTLED))
        if session.simulator is not None:
            loads = [sampled_load(self.motion[key]) for key in FORCES if key in self.motion]
            session.simulator.machine.arrange_next_run(self.noise_seed, loads)
        session.last_run = session.last_run % 255 + 1
        feed: Feed
        if text:
            feed = TextFeed(session, self.rig, label, self.noise_seed)
        else:
            feed = DeviceFeed(session, self.rig, label, self.noise_seed, session.last_run)
        return self.playback(session, feed).play(self.folder)

    def playback(self, session: Session, feed: Feed) -> "Playback":
        return Playback(session, feed, self.motion)


class Playback:
    """One run, from priming the queue to the closed folder."""

    complete = True  # whether all the setpoints are known at the start

    def __init__(self, session: Session, feed: Feed, motion: Mapping[str, NDArray[Any]]) -> None:
        self.session, self.motion = session, motion
        self._feed, self._run = feed, session.last_run
        self._on_ticks = feed.manifest.timebase == "ticks"
        self.feeder = Feeder(session.device, self._run, motion["steps"].tolist(), self.complete)
        self._guard = Guard(feed.manifest)

    def steer(self) -> None:
        """Called on every pass of the loop, to change the motion while it plays."""

    def played(self, recorder: Recorder) -> None:
        """Called once the table is at rest."""

    def play(self, folder: Path) -> Manifest:
        session, controller = self.session, self.session.controller
        manifest = self._feed.manifest
        expected = round((len(self.feeder.steps) / TICK_HZ + (not self._on_ticks)) * manifest.rate_hz)
        recorder = Recorder(session, folder, manifest, expected if self.complete else None, self.motion)
        ending: BaseException | None = None
        try:
            controller.command(Command.PREPARE, self._run)
            controller.wait(self._primed)
            session.stage("Shaking")
            with session.real_time():
                controller.command(Command.START, self._run)
                while not self._pass(recorder):
                    session.doze()
        except Exception as error:
            ending = self._wind_down(error)
            with suppress(RigError):
                if isinstance(ending, Abort):
                    ending, records = after_abort(session, manifest.rig, self._guard, ending, self._new_records)
                    recorder.add(records)
                recorder.add(self._new_records())
        self.played(recorder)
        samples = len(self.feeder.steps) if self._on_ticks and ending is None else None
        return recorder.finish(ending, samples, self._feed.closing())

    def _primed(self) -> bool:
        self.feeder.feed()
        self.session.device.take_samples()
        return self.feeder.primed

    def _new_records(self) -> NDArray[Any]:
        records = self._feed.take()
        return records[records["index"] < len(self.feeder.steps)] if self._on_ticks else records

    def _pass(self, recorder: Recorder) -> bool:
        """One pass of the serial loop. True once the run has completed."""
        session, device = self.session, self.session.device
        device.poll()
        if len(records := self._new_records()):
            recorder.add(records)
        session.controller.raise_any_fault()
        if len(records):
            self._guard.watch(records)
        if device.status.run == self._run and device.status.ending == Ending.COMPLETED:
            return True
        session.check()
        recorder.check_disk()
        if device.silent_s > SILENCE_S:
            raise RigError(
                "The link to the table stalled for over a second, so the run was stopped.",
                "Check the USB cable, and close busy programs.",
            )
        if device.status.run != self._run or device.status.ending != Ending.OPEN:
            raise RigError("The table ended the run by itself.", "Check that no other program uses its port.")
        self.steer()
        self.feeder.feed()
        return False

    def _wind_down(self, error: Exception) -> Exception:
        """Stop the table. After a silence, its own account of what happened is the better one."""
        controller = self.session.controller
        was_silent = controller.device.silent_s > SILENCE_S
        try:
            controller.halt()
            if was_silent:
                controller.raise_any_fault()
        except RigError as later:
            return later if was_silent else error
        return error

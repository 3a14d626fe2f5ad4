"""The job that plays a motion and records it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.playback import Playback
from shaketable.bench.jobs.positioning import go_to_centre
from shaketable.bench.jobs.recorder import Label, Recorder, start_feed
from shaketable.bench.jobs.survey import let_settle
from shaketable.bench.process.messages import SHAKING
from shaketable.bench.process.session import Job, Session
from shaketable.bench.safety.aftermath import after_abort
from shaketable.bench.safety.guard import Guard
from shaketable.bench.safety.symptoms import Abort
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import InputError, RigError, ShakeTableError
from shaketable.core.messages import Message
from shaketable.core.terms import LISTEN, PHONES
from shaketable.core.units import TICK_HZ
from shaketable.device.terms import SKETCH_COLUMNS
from shaketable.rig import TABLE, Rig
from shaketable.runs import Manifest
from shaketable.runs.run import FORCES

UNSETTLED = "The building was still moving when the run began, and the model starts from rest."
_OWN_CLOCK_LEAD_S = 1.0  # samples on another clock are recorded from about this long before the motion


@dataclass(frozen=True, eq=False)
class Shake(Job[Manifest]):
    """Play a motion and record it. Raises only while nothing is recorded; later, the manifest tells how it ended.

    Attributes:
        rig: The rig as described.
        folder: The run's folder, already claimed.
        motion: Arrays to store with the run. It has ``steps``, and may have forces (samples, levels) for the simulated
            building: ``force_n``, which the model is told of, and ``hand_force_n``, which it is not.
        label: What is said about the run.
        noise_seed: Picks a simulated rig's noise.
        centred: The user's word that a table without switches stands at its centre.
    """

    rig: Rig
    folder: Path
    motion: Mapping[str, NDArray[Any]]
    label: Label
    noise_seed: int = 0
    centred: bool = False

    def run(self, session: Session) -> Manifest:
        self.rig.require_model_scale()
        controller = session.use(self.rig)
        self._require_fit_sensors()
        controller.set_up(self.rig, self.rig.channels if self.rig.sensors.traits.wired else ())
        go_to_centre(session, self.rig, self.centred)
        label = replace(self.label, warnings=(*self.label.warnings, *self.last_checks(session)))
        # The simulated building is put to rest when its run starts.
        if session.side_channel is None and not let_settle(session):
            label = replace(label, warnings=(*label.warnings, UNSETTLED))
        if session.side_channel is not None:
            forces_n = [self.motion[key] for key in FORCES if key in self.motion]
            session.side_channel.prepare_run(self.noise_seed, forces_n)
        run = session.next_run()
        feed = start_feed(session, self.rig, label, self.noise_seed, run)
        return self.playback(session, run, feed).record(self.folder)

    def last_checks(self, session: Session) -> tuple[str, ...]:
        """Called once the table stands at its centre. Gives warnings for the run, or raises to refuse it."""
        return ()

    def playback(self, session: Session, run: int, feed: Feed) -> "RecordedPlayback":
        """What plays the motion. A job whose motion is made as it plays gives its own."""
        return RecordedPlayback(session, run, feed, self.motion)

    def _require_fit_sensors(self) -> None:
        traits = self.rig.sensors.traits
        if traits.quantity != "acceleration":
            raise InputError(
                f"the watch over a moving table needs accelerometers, and {traits.words} measures {traits.quantity}.",
                Message("Use ", LISTEN, ", and move the table by hand."),
            )
        if not traits.on_ticks and (self.rig.channels[0].level != TABLE or "force_n" in self.motion):
            raise InputError(
                f"the clock of {traits.words} is matched to the drive's by the table's motion, "
                "which this run would not show.",
                'Put a sensor on the table, name its level "table", and play a motion that moves it.',
                place={"text": SKETCH_COLUMNS, "phones": PHONES}.get(self.rig.sensors.kind, ""),
            )


class RecordedPlayback(Playback):
    """A playback that the guard watches and a run folder keeps.

    Attributes:
        records: Those that came in this pass, for `steer` to read.
    """

    def __init__(
        self, session: Session, run: int, feed: Feed, motion: Mapping[str, NDArray[Any]], complete: bool = True
    ) -> None:
        super().__init__(session, run, motion["steps"].tolist(), complete)
        self.motion = motion
        self.records: NDArray[np.void] = np.empty(0, feed.manifest.record_type)
        self._feed = feed
        self._on_ticks = feed.manifest.on_ticks
        self._guard = Guard(feed.manifest, session.belt_s2)
        self._recorder: Recorder

    def record(self, folder: Path) -> Manifest:
        """Play into ``folder``, and close it however the run ends."""
        self._recorder = Recorder(self.session, folder, self._feed.manifest, self._expected_samples(), self.motion)
        ending: Exception | None = None
        try:
            with self.session.real_time():
                self.play(SHAKING)
        except Exception as error:
            ending = self._collect_aftermath(error)
        with suppress(ShakeTableError):  # whatever was wrong with the sensors has ended the run already
            self._feed.await_late_samples()
        self._recorder.store_logs(self._feed.logs(0))
        self.played(self._recorder)
        samples = len(self.feeder.steps) if self._on_ticks and ending is None else None
        return self._recorder.finish(ending, samples, self._feed.closing())

    def played(self, recorder: Recorder) -> None:
        """Called once the table is at rest, to store what was not known at the start."""

    def collect(self) -> None:
        self.records = self._new_records()
        self._recorder.add(self.records)

    def check(self) -> None:
        if len(self.records):
            self._guard.watch(self.records)
        self._recorder.check_disk()

    def _expected_samples(self) -> int | None:
        if not self.feeder.complete:
            return None
        duration_s = len(self.feeder.steps) / TICK_HZ
        if not self._on_ticks:
            duration_s += _OWN_CLOCK_LEAD_S
        return round(duration_s * self._feed.manifest.rate_hz)

    def _new_records(self) -> NDArray[np.void]:
        records = self._feed.take()
        if self._on_ticks:
            return records[records["index"] < len(self.feeder.steps)]
        return records

    def _collect_aftermath(self, ending: Exception) -> Exception:
        """Record the samples that follow a stop. Returns its cause, which they may have made clearer."""
        with suppress(RigError):
            if isinstance(ending, Abort):
                ending, records = after_abort(self.session, self._guard, ending, self._new_records)
                self._recorder.add(records)
            self.collect()
        return ending

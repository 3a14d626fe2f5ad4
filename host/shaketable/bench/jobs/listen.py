"""The job that records without driving."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.recorder import Label, Recorder, start_feed
from shaketable.bench.process.messages import LISTENING
from shaketable.bench.process.session import Job, Session
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import ShakeTableError
from shaketable.core.messages import Message, option
from shaketable.core.units import G_M_S2
from shaketable.rig import Rig
from shaketable.runs import Manifest

KEPT_BEFORE_S = 1.0
TRIGGER = option("trigger_g", "--trigger", "Wait for a jolt of")
_SIMULATED = "Nothing drives the simulated rig while it is listened to, so a simulated hand pushed it."


@contextmanager
def undriven_feed(session: Session, rig: Rig, label: Label, noise_seed: int) -> Iterator[Feed]:
    """The rig's samples in real time, with the motor left alone. A simulated hand pushes a simulated rig."""
    rig.require_model_scale()
    session.prepare(rig)
    if rig.sensors.traits.wired:
        session.controller.set_up(rig, rig.channels, drive=False)
    side_channel = session.side_channel
    if side_channel is not None:
        side_channel.start_pushing(noise_seed)
    try:
        with session.real_time():
            yield start_feed(session, rig, label, noise_seed)
    finally:
        if side_channel is not None:
            side_channel.stop_pushing()


class EndListening:
    """Completes a `Listen` that has no set end."""


@dataclass(frozen=True)
class Listen(Job[Manifest]):
    """Record for ``seconds``; with ``trigger_g``, from just before a sensor first swings that far.

    One that is ``open_ended`` is meant to end sooner, at `EndListening`.
    """

    rig: Rig
    folder: Path
    seconds: float
    label: Label
    trigger_g: float | None = None
    patience_s: float = 600.0  # for the trigger
    noise_seed: int = 0
    open_ended: bool = False

    def run(self, session: Session) -> Manifest:
        with undriven_feed(session, self.rig, self.label, self.noise_seed) as feed:
            return self._record(session, feed)

    def _record(self, session: Session, feed: Feed) -> Manifest:
        seconds = self.seconds
        if self.trigger_g is None:
            records = feed.take()
        else:
            records = self._await_trigger(session, feed, self.trigger_g)
            seconds += KEPT_BEFORE_S
        first = int(records["index"][0]) if len(records) else 0
        wanted = round(seconds * feed.manifest.rate_hz)
        recorder = Recorder(session, self.folder, feed.manifest, None if self.open_ended else wanted)
        if session.side_channel is not None:
            recorder.warn(_SIMULATED)
        session.stage(LISTENING)
        ending: Exception | None = None
        try:
            while True:
                records["index"] -= first
                recorder.add(records[records["index"] < wanted])
                if len(records) and records["index"][-1] >= wanted - 1:
                    break
                if recorder.samples and not session.inbox.empty() and isinstance(session.inbox.get(), EndListening):
                    wanted = recorder.samples
                    break
                session.check()
                recorder.check_disk()
                session.sleep_between_passes()
                records = feed.poll()
            feed.await_late_samples()
        except Exception as error:
            ending = error
        recorder.store_logs(feed.logs(first))
        return recorder.finish(ending, None if ending else wanted, feed.closing())

    def _await_trigger(self, session: Session, feed: Feed, level_g: float) -> NDArray[np.void]:
        """The records from a second before the first that stands out from those before it."""
        session.stage("Waiting for a shake")
        manifest = feed.manifest
        scale_g = manifest.scales_m_s2 / G_M_S2
        before = round(KEPT_BEFORE_S * manifest.rate_hz)
        kept = feed.take()
        while not len(kept) or kept["index"][-1] < self.patience_s * manifest.rate_hz:
            session.check()
            if not len(fresh := feed.poll()):
                continue
            kept = np.concatenate([kept, fresh])
            whole = kept[kept["missing"] == 0]
            if len(whole) >= before // 4:
                swing_g = np.abs((whole["values"] - np.median(whole["values"], axis=0)) * scale_g).max(axis=1)
                # Two samples running, so that one garbled line does not start the run.
                if len(loud := np.flatnonzero((swing_g[1:] > level_g) & (swing_g[:-1] > level_g))):
                    return kept[kept["index"].astype(int) >= int(whole["index"][loud[0]]) - before]
            kept = kept[-before - 2 :]
        raise ShakeTableError(
            f"Nothing passed {level_g:g} g in {self.patience_s:g} s, so nothing was recorded.",
            Message("Lower ", TRIGGER, "."),
        )

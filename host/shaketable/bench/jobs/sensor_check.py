"""Plays the small shake that checks the sensors before a hybrid test. It is not stored."""

from itertools import dropwhile

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.playback import Playback
from shaketable.bench.jobs.survey import let_settle
from shaketable.bench.process.session import Session
from shaketable.bench.safety.guard import Guard
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import RigError
from shaketable.device.wire.codes import TRIAL_RUN
from shaketable.rig import Rig
from shaketable.substructuring.probe import Probe, judge_probe

_OPENING = 50  # samples


def check_sensors(session: Session, rig: Rig, probe: Probe) -> tuple[str, ...]:
    """Shake a table that stands at its centre. Returns warnings, and raises RigError for a sensor that is wrong."""
    let_settle(session)
    feed = session.source(rig).start(rig, TRIAL_RUN)
    playback = _ProbePlayback(session, feed, probe)
    playback.play("Checking the sensors")
    records = np.concatenate(playback.blocks)
    records = records[(records["index"] < len(probe.steps)) & (records["missing"] == 0)]
    if len(records) < 0.9 * len(probe.steps):
        raise RigError(
            f"Only {len(records)} of {len(probe.steps)} samples came through, too few to close a loop on.",
            "Check the USB cable and the sensors' plugs, and keep their wires away from the motor's.",
        )
    measured_m_s2 = records["values"] * feed.manifest.scales_m_s2
    return judge_probe(rig, probe.expected_m_s2[records["index"]], measured_m_s2)


class _ProbePlayback(Playback):
    def __init__(self, session: Session, feed: Feed, probe: Probe) -> None:
        super().__init__(session, TRIAL_RUN, probe.steps.tolist())
        self._feed = feed
        self._begun = False
        self._guard = Guard(feed.manifest, session.belt_s2)
        self.blocks: list[NDArray[np.void]] = []

    def collect(self) -> None:
        device = self.session.device
        if not self._begun:  # the samples that follow an earlier trial have this run's number too
            device.samples = list(dropwhile(lambda sample: sample.number >= _OPENING, device.samples))
            self._begun = any(sample.run == self.run for sample in device.samples)
        self.blocks.append(self._feed.take())

    def check(self) -> None:
        if len(self.blocks[-1]):
            self._guard.watch(self.blocks[-1])

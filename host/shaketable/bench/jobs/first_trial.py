"""Plays the first trial, which every connection gets before any larger move."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from shaketable.bench.jobs.playback import Playback
from shaketable.bench.jobs.survey import let_settle, listen, start_stream
from shaketable.bench.jobs.trial_playback import TrialPlayback
from shaketable.bench.process.session import Session
from shaketable.bench.safety.first_trial import FirstTrial
from shaketable.bench.safety.probing import BurstResponse
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import RigError
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.device.firmware_notes import RENEW_FIRMWARE, known_defect
from shaketable.device.wire.codes import TRIAL_RUN, Command, Fault
from shaketable.motion.probes import Burst
from shaketable.rig import Rig

STAGE = "Trying the table gently"
_LIMIT_G = 1.0
_MOST_VALUES = 13  # in a sample, at 115200 baud


def try_once(session: Session, rig: Rig) -> None:
    """Do the first trial, unless this wiring has passed it on this connection.

    The table must be set up. Afterwards it stands where it stood, or at its centre if that was known, and the rig's
    sensors stream.
    """
    controller = session.controller
    wiring = rig.with_wiring_passed(session.device.source).wiring_check
    if wiring == session.tried_wiring:
        return
    play = _sensor_player(session, rig) if rig.sensors.traits.wired else _feed_player(session, rig)
    placed = controller.position_known
    if placed:
        controller.move(0)
    else:
        controller.command(Command.CENTRE)
    session.stage(STAGE)
    try:
        session.belt_s2 = FirstTrial(rig, play).run(order_known=wiring == rig.wiring_check)
    except RigError as error:
        if session.device.status.fault == Fault.LIMIT:
            problem = "A limit switch opened in a trial of a few millimetres, so the table stopped."
            raise RigError(problem, "Slide the table to about the middle, and check the switches' wires.") from None
        if session.stop is None and (defect := known_defect(session.device.firmware, rig.channels)):
            raise RigError(error.problem, defect + " " + RENEW_FIRMWARE) from None
        raise
    finally:
        if not placed:
            with suppress(RigError):
                controller.release()
    session.tried_wiring = wiring
    if rig.sensors.traits.wired:
        controller.stream(rig.channels, rig.sensors.i2c_khz)


def _sensor_player(session: Session, rig: Rig) -> Callable[[Burst], BurstResponse]:
    """Reads every axis that the link has room for, so that a turned sensor cannot hide a large motion."""
    channels = rig.channels
    axes: list[tuple[int, ...]] = []
    for channel in channels:
        room = _MOST_VALUES - sum(map(len, axes)) - (len(channels) - len(axes) - 1)
        axes.append((0, 1, 2) if channel.part != "analog" and room >= 3 else (channel.axis_index,))
    session.controller.stream(channels, rig.sensors.i2c_khz)
    let_settle(session)
    start_stream(session.controller, channels, axes, rig.sensors.i2c_khz)
    rest = listen(session.controller, TICK_HZ // 10).mean(axis=0)
    owners = [i for i, own in enumerate(axes) for _ in own]
    slots = [(axis - channel.axis_index) % 3 for channel, own in zip(channels, axes, strict=True) for axis in own]
    per_g = np.array([channel.sensitivity for channel in channels])
    count_m_s2 = np.array([channel.count_m_s2 for channel in channels])

    def play(burst: Burst) -> BurstResponse:
        playback = TrialPlayback(session, TRIAL_RUN, burst.steps, rest, per_g[owners], _LIMIT_G)
        playback.play()
        readings_m_s2 = np.zeros((len(burst.steps), len(channels), 3))
        readings_m_s2[:, owners, slots] = playback.bridged_counts() * count_m_s2[owners]
        return BurstResponse(burst, readings_m_s2, rig.table.steps_per_m, np.abs(count_m_s2))

    return play


def _feed_player(session: Session, rig: Rig) -> Callable[[Burst], BurstResponse]:
    if session.side_channel is not None:
        session.side_channel.prepare_run(0)  # which starts the simulated sketch afresh
    feed = session.source(rig).start(rig, TRIAL_RUN)
    scales_m_s2 = feed.manifest.scales_m_s2

    def play(burst: Burst) -> BurstResponse:
        playback = _FeedPlayback(session, burst, feed)
        playback.play()
        feed.await_late_samples()  # a burst that was seen only in part would seem smaller than it was
        records = np.concatenate([*playback.records, feed.take()])
        ticks = records["index"] * TICK_HZ / feed.manifest.rate_hz + min(playback.offsets)
        readings_m_s2 = np.zeros((len(burst.steps), len(rig.channels), 3))
        for i, values in enumerate(records["values"].T):
            readings_m_s2[:, i, 0] = np.interp(np.arange(len(burst.steps)), ticks, values) * scales_m_s2[i]
        return BurstResponse(burst, readings_m_s2, rig.table.steps_per_m, np.full(len(rig.channels), G_M_S2 / 256))

    return play


class _FeedPlayback(Playback):
    """Keeps records on another clock. The least of ``offsets`` takes their times, in ticks, to those of the run."""

    def __init__(self, session: Session, burst: Burst, feed: Feed) -> None:
        super().__init__(session, TRIAL_RUN, burst.steps.tolist())
        self._feed = feed
        self.records = [feed.take()]
        self.offsets = [np.inf]

    def collect(self) -> None:
        records = self._feed.take()
        played = self.session.device.status.played
        if len(records):
            self.records.append(records)
        if len(records) and played < len(self.feeder.steps):
            self.offsets.append(played - int(records["index"][-1]) * TICK_HZ / self._feed.manifest.rate_hz)

    def check(self) -> None:
        if self.session.device.status.played >= len(self.feeder.steps) and len(self.offsets) < 3:
            raise RigError("No samples came while the table moved.", "Check the sensors and their cable.")

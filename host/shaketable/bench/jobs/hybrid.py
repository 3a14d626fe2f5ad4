"""The jobs of a hybrid test. The loop runs here, beside the port, so that nothing else can make it late."""

from dataclasses import dataclass, field

import numpy as np

from shaketable.analysis.hybrid import against_room
from shaketable.bench.jobs.recorder import Recorder
from shaketable.bench.jobs.sensor_check import check_sensors
from shaketable.bench.jobs.shake import RecordedPlayback, Shake
from shaketable.bench.process.messages import VirtualBlock
from shaketable.bench.process.session import Job, Session
from shaketable.bench.safety.loop_watch import LoopWatch, TrackingWatch
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import RigError
from shaketable.core.levels import TABLE
from shaketable.core.units import TICK_HZ
from shaketable.device.link.feeder import Feeder
from shaketable.device.link.pace import Pace, measure_pace
from shaketable.device.link.port import hurried
from shaketable.device.wire.codes import Fault
from shaketable.motion.conditioning import second_derivative
from shaketable.rig import Rig
from shaketable.runs.manifest import RecordedHybrid
from shaketable.substructuring.control import BuildingSensors
from shaketable.substructuring.loop import STILL_SETPOINTS, Loop, LoopSetup
from shaketable.substructuring.probe import Probe

_TELL_EVERY = 4  # ticks


@dataclass(frozen=True)
class TimeTheLoop(Job[tuple[Pace, BuildingSensors]]):
    """Measure the link's delay, and find when each sensor is read. Nothing moves."""

    rig: Rig

    def run(self, session: Session) -> tuple[Pace, BuildingSensors]:
        controller = session.use(self.rig)
        session.stage("Timing the link")
        controller.set_up(self.rig, self.rig.channels)
        with hurried(session.device.port):
            pace = measure_pace(controller)
        session.device.take_samples()
        sensors = [sensor for sensor in controller.sensors if sensor.channel.level != TABLE]
        return pace, BuildingSensors(
            levels=[self.rig.building.levels.index(sensor.channel.level) for sensor in sensors],
            offsets_s=[sensor.offset_s - sensor.channel.delay_s for sensor in sensors],
            noise_m_s2=[sensor.channel.noise_m_s2 for sensor in sensors],
        )


@dataclass(frozen=True, eq=False)
class ClosedLoop:
    """A loop that has been rehearsed for this link, the shake that checks its sensors, and what the run will store."""

    setup: LoopSetup
    pace: Pace
    probe: Probe
    recorded: RecordedHybrid


@dataclass(frozen=True, eq=False)
class PlayHybrid(Shake):
    """Check the sensors, close the loop and record it. ``motion`` holds the ground's arrays, and no setpoints."""

    loop: ClosedLoop = field(kw_only=True)

    def last_checks(self, session: Session) -> tuple[str, ...]:
        return check_sensors(session, self.rig, self.loop.probe)

    def playback(self, session: Session, run: int, feed: Feed) -> RecordedPlayback:
        feed.manifest = feed.manifest.model_copy(update={"hybrid": self.loop.recorded})
        return _HybridPlayback(session, run, feed, self)


class _HybridPlayback(RecordedPlayback):
    def __init__(self, session: Session, run: int, feed: Feed, job: PlayHybrid) -> None:
        still = np.zeros(STILL_SETPOINTS, int)
        super().__init__(session, run, feed, {**job.motion, "steps": still}, complete=False)
        setup = job.loop.setup
        pace = job.loop.pace
        self.feeder = Feeder(session.device, run, still.tolist(), False, pace.batch, pace.repeats)
        self._job = job
        self._length = len(setup.fade)
        self._loop = Loop(setup, job.rig.table)
        self._watch = LoopWatch(job.rig, setup, self._loop)
        self._tracking = TrackingWatch(self._loop)
        self._scale_m_s2 = feed.manifest.scales_m_s2
        self._told = 0

    def play(self, stage: str = "") -> None:
        try:
            with hurried(self.session.device.port):
                super().play(stage)
        except RigError:
            if self.session.device.status.fault != Fault.STARVED:
                raise
            raise RigError(
                "A setpoint came too late, so the table stopped. In a hybrid test this computer must answer every "
                f"sample within {1000 * self._job.loop.pace.lead / TICK_HZ:.0f} ms.",
                "Close busy programs, keep a laptop on mains power, plug the table in without a hub, and try again.",
            ) from None

    def pause(self) -> None:
        """The loop cannot afford one."""

    def collect(self) -> None:
        super().collect()
        loop = self._loop
        readings_m_s2 = (self.records["values"] * self._scale_m_s2)[:, 1:]
        for record, row in zip(self.records, readings_m_s2, strict=True):
            while loop.ticks < record["index"]:
                loop.step(None)
            loop.step(None if record["missing"] else row)
        if self.session.watched and loop.ticks >= self._told + _TELL_EVERY:
            ticks = slice(self._told, loop.ticks)
            places_m = against_room(self._job.loop.setup.ground_m[ticks], loop.virtual_m(ticks))
            self.session.emit(VirtualBlock(ticks.start, places_m))
            self._told = loop.ticks

    def check(self) -> None:
        super().check()
        self._watch.watch()
        whole = self.records[self.records["missing"] == 0]
        self._tracking.watch(whole["index"], whole["values"][:, 0] * self._scale_m_s2[0])

    def steer(self) -> None:
        steps = self.feeder.steps
        steps_per_m = self._job.rig.table.steps_per_m
        steps += [round(place_m * steps_per_m) for place_m in self._loop.setpoints_m[len(steps) :].tolist()]
        self.feeder.complete = len(steps) == self._length

    def played(self, recorder: Recorder) -> None:
        loop = self._loop
        count = min(self.session.device.status.played, len(self.feeder.steps))
        displacement_m = loop.setpoints_m[:count]
        target_m_s2 = second_derivative(displacement_m) if count else displacement_m.copy()
        target_m_s2[-1:] = 0  # a run that was cut short did not jump to its centre
        played = {"target_m_s2": target_m_s2, "displacement_m": displacement_m, "steps": self.feeder.steps[:count]}
        recorder.store_motion({**self._job.motion, **played, "virtual_m": loop.virtual_m(slice(loop.ticks))})
        if loop.held_back:
            recorder.warn(
                f"For {loop.held_back / TICK_HZ:.2g} s the table was at its limit of speed or acceleration, and fell "
                "behind the virtual part. Shake more gently."
            )

    def _expected_samples(self) -> int:
        return self._length

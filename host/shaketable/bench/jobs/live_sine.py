"""The job that plays a sine while the user turns it. It is made here, so a frozen window cannot starve the table."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from shaketable.bench.jobs.recorder import Recorder
from shaketable.bench.jobs.shake import RecordedPlayback, Shake
from shaketable.bench.process.messages import SineState
from shaketable.bench.process.session import Session
from shaketable.bench.sources.base import Feed
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion.live import LiveSine

LONGEST_S = 600.0
WINDOW_SILENCE_S = 3.0
_LEAD = 32  # ticks: a change takes hold this far ahead, which leaves time to repeat a lost frame
_AHEAD = 208  # ticks that are kept queued
_REST_BEFORE = 60  # ticks
_REST_AFTER = 200


@dataclass(frozen=True)
class SineDemand:
    """The sine that the user wants.

    Send one on every change, and at least once a second. ``finish`` ramps down and ends the run.
    """

    frequency_hz: float
    amplitude_g: float
    finish: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.frequency_hz < math.inf and 0 <= self.amplitude_g < math.inf):
            raise InputError("a sine needs a frequency above zero, and an amplitude of zero or more.")


@dataclass(frozen=True, eq=False)
class PlayLiveSine(Shake):
    """Play a sine that starts as ``first`` and follows each `SineDemand` that is sent."""

    first: SineDemand = SineDemand(2.0, 0.0)

    def playback(self, session: Session, run: int, feed: Feed) -> RecordedPlayback:
        return _SinePlayback(session, run, feed, self.first)


class _SinePlayback(RecordedPlayback):
    def __init__(self, session: Session, run: int, feed: Feed, first: SineDemand) -> None:
        super().__init__(session, run, feed, {"steps": np.zeros(_REST_BEFORE, int)}, complete=False)
        rig = feed.manifest.rig
        self._sine = LiveSine(rig)
        self._steps_per_m = rig.table.steps_per_m
        self._demand = first
        self._ending = first.finish
        self._silenced = False
        self._displacement_m = [0.0] * _REST_BEFORE
        self._phases = deque([self._sine.start(first.frequency_hz)] * _REST_BEFORE, 4 * _AHEAD)  # of the last setpoints
        self._heard_s: float | None = None
        self._changed = False
        self._report_at = 0
        self._extend(0)

    def steer(self) -> None:
        session = self.session
        played = session.device.status.played
        now_s = session.device.port.now()
        if self._heard_s is None:
            self._heard_s = now_s
        while not session.inbox.empty():
            if isinstance(demand := session.inbox.get(), SineDemand) and not self._ending:
                self._changed |= demand != self._demand
                self._demand = demand
                self._ending = demand.finish
                self._heard_s = now_s
        if not self._ending:
            self._silenced = now_s - self._heard_s > WINDOW_SILENCE_S
            if self._silenced or played > LONGEST_S * TICK_HZ:
                self._ending = self._changed = True
        if self._changed and not self.feeder.complete and self.feeder.rewind(played + _LEAD, session.check):
            self._changed = False
            while len(self._displacement_m) > len(self.feeder.steps):
                self._displacement_m.pop()
                self._phases.pop()
        self._extend(played)
        if played >= self._report_at:
            self._report(played)

    def played(self, recorder: Recorder) -> None:
        count = len(self.feeder.steps) if self.feeder.complete else self.session.device.status.played
        displacement_m = np.array(self._displacement_m[:count])
        target_m_s2 = np.diff(displacement_m, 2, prepend=0, append=displacement_m[-1:]) * TICK_HZ**2
        target_m_s2[-1:] = 0
        steps = np.array(self.feeder.steps[:count])
        recorder.store_motion({"target_m_s2": target_m_s2, "displacement_m": displacement_m, "steps": steps})
        if self._silenced:
            recorder.warn(f"The sine was ramped down, because the window was silent for {WINDOW_SILENCE_S:g} s.")

    def _extend(self, played: int) -> None:
        steps = self.feeder.steps
        amplitude_m_s2 = 0.0 if self._ending else self._demand.amplitude_g * G_M_S2
        while not self.feeder.complete and len(steps) + 16 <= played + _AHEAD:
            for _ in range(16):
                self._phases.append(self._sine.step(self._phases[-1], self._demand.frequency_hz, amplitude_m_s2))
                self._displacement_m.append(self._sine.displacement_m(self._phases[-1]))
                steps.append(round(self._displacement_m[-1] * self._steps_per_m))
            if self._ending and not self._changed and self._sine.swing_m(self._phases[-1]) * self._steps_per_m < 0.1:
                self._phases += [self._phases[-1]] * _REST_AFTER
                self._displacement_m += [0.0] * _REST_AFTER
                steps += [0] * _REST_AFTER
                self.feeder.complete = True

    def _report(self, played: int) -> None:
        self._report_at = played + TICK_HZ // 10
        phase = self._phases[min(-1, played - len(self._displacement_m))]
        frequency_hz = math.exp(phase.log_hz)
        cap_m_s2, reason = self._sine.cap(frequency_hz)
        amplitude_g = self._sine.swing_m(phase) * (2 * math.pi * frequency_hz) ** 2 / G_M_S2
        capped = self._demand.amplitude_g * G_M_S2 > cap_m_s2
        self.session.emit(SineState(frequency_hz, amplitude_g, reason if capped else ""))

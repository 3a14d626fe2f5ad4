"""Plays the doctor's motions, and learns how far a step moves the table before it trusts any distance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from shaketable.bench.jobs.trial import Trial, TrialRecord
from shaketable.bench.jobs.trial_playback import Advance
from shaketable.bench.process.messages import JobEvent, Stage
from shaketable.bench.process.session import Job
from shaketable.core.arrays import Array
from shaketable.core.errors import RigError
from shaketable.core.progress import Progress
from shaketable.motion.base import Steps
from shaketable.rig import Rig
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor.at_rest import ExaminedSensor
from shaketable.workflows.doctor.signals import lines_of, mm_per_g, tone
from shearframe.measure.gains import Gains

Result = TypeVar("Result")

GENTLE_G = 1.0
_QUICK_HZ = 6.0
_QUICK_STEPS = (2, 6, 18)  # detected at up to 1600 steps/mm, and 3.6 mm at the coarsest, 5 steps/mm
_SLOW_HZ = 1.5
_ENOUGH_G = 0.012
_PLENTY_G = 0.03
_MOST_MM = 8.0
_MOST_STEPS = 2500


class Unfelt(RigError):
    """No sensor felt a nudge."""


@dataclass
class Trials:
    """Gives the bench the wiring check's jobs, with the motor's direction as far as it is known."""

    connection: Connection
    rig: Rig
    progress: Progress
    reverse: bool

    def call(self, job: Callable[[bool], Job[Result]], moves: bool = True) -> Result:
        """Do ``job(centred)``, and report its progress."""
        connection = self.connection

        def follow(event: JobEvent) -> None:
            if isinstance(event, Stage):
                self.progress(event.name, event.fraction if isinstance(event, Advance) else 0.0)
            if not isinstance(event, Advance):
                connection.on_event(event)

        if moves:
            return connection.drive(job, on_event=follow)
        return connection.call(job(False), on_event=follow)

    def play(
        self, stage: str, sensors: Sequence[ExaminedSensor], steps: Steps, limit_g: float = GENTLE_G
    ) -> TrialRecord:
        """Play ``steps`` while these sensors are read."""
        channels = tuple(s.channel for s in sensors)
        axes = tuple(s.axes for s in sensors)
        return self.call(lambda centred: Trial(self.rig, stage, steps, channels, axes, limit_g, self.reverse, centred))

    def tone(
        self,
        stage: str,
        sensors: Sequence[ExaminedSensor],
        amplitude_steps: float,
        frequency_hz: float,
        steady_s: float = 0.0,
        limit_g: float = GENTLE_G,
        ramp_cycles: float = 2.0,
    ) -> Gains:
        """Play a sine. Returns each streamed axis's millimetres for a step."""
        record = self.play(stage, sensors, tone(amplitude_steps, frequency_hz, steady_s, ramp_cycles), limit_g)
        return lines_of(record, column_noise_g(sensors)).between(0.5 * frequency_hz, 1.5 * frequency_hz).gains

    def bound_steps_per_mm(self, sensors: Sequence[ExaminedSensor]) -> float:
        """A cautious steps per mm, from nudges that are counted in steps and grow only while they are too small."""
        for steps in _QUICK_STEPS:
            least_mm, most_mm = self._nudge(sensors, steps, _QUICK_HZ, 3.0)
            if most_mm:
                break
        else:
            raise Unfelt(
                "The motor was driven, but no sensor felt it.",
                "Check the motor's power, the driver's current, the motor's plug and the belt, and that the sensors "
                "are on the table and the building.",
            )
        # A quick nudge is easy to feel. But only in a slow one does all that stands on the table move at least as far.
        cap = min(_MOST_STEPS, _MOST_MM / most_mm)
        estimate = most_mm
        while 3 * steps <= cap:
            steps *= 3
            least_mm, most_mm = self._nudge(sensors, steps, _SLOW_HZ, 2.0)
            estimate = least_mm or estimate
            if max(least_mm / _ENOUGH_G, most_mm / _PLENTY_G) * steps > mm_per_g(_SLOW_HZ):
                break
        return 1 / estimate

    def _nudge(
        self, sensors: Sequence[ExaminedSensor], steps: int, frequency_hz: float, cycles: float
    ) -> tuple[float, float]:
        """The least and the most millimetres for a step among the sensors that felt it; zeros if none did."""
        moved = self.tone("Nudging the table", sensors, steps, frequency_hz, ramp_cycles=cycles)
        starts = np.cumsum([0] + [len(sensor.axes) for sensor in sensors[:-1]])
        any_way = Gains(np.sqrt(np.add.reduceat(moved.size**2, starts)).astype(complex), moved.error[starts])
        detected = (any_way.size + 2 * any_way.error)[any_way.felt]
        return (float(detected.min()), float(detected.max())) if len(detected) else (0.0, 0.0)


def column_noise_g(sensors: Sequence[ExaminedSensor]) -> Array:
    """The rms noise of each streamed axis. A quiet part is still no better than its counts."""
    noise_g = [max(sensor.noise_g, 0.001, 0.4 / sensor.channel.sensitivity) for sensor in sensors]
    return np.repeat(noise_g, [len(sensor.axes) for sensor in sensors])

"""The doctor's jobs that move the table. They take their limits from the doctor, since the rig file may be wrong."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.positioning import require_centred
from shaketable.bench.jobs.survey import listen, start_stream
from shaketable.bench.jobs.trial_playback import TrialPlayback
from shaketable.bench.process.session import Job, Session
from shaketable.core.arrays import Array
from shaketable.core.errors import RigError
from shaketable.core.messages import Message
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.device.terms import STROKE
from shaketable.device.wire.codes import Command, Fault
from shaketable.rig import Channel, Rig
from shaketable.rig.table import TableSpec

_STILL_G = 0.01
_SETTLE_S = 12


@dataclass(frozen=True, eq=False)
class TrialRecord:
    """What the sensors measured in a trial. A column is one axis of one sensor, with lost samples bridged."""

    steps: NDArray[np.int64]
    readings_g: Array  # (samples, columns)
    lags_s: Array  # of each column behind ``steps``


@dataclass(frozen=True, eq=False)
class Trial(Job[TrialRecord]):
    """Play ``steps`` about the place where the table stands, and stop if any sensor feels more than ``limit_g``."""

    rig: Rig
    stage: str
    steps: NDArray[np.int64]
    channels: tuple[Channel, ...]
    axes: tuple[tuple[int, ...], ...]
    limit_g: float
    reverse: bool
    centred: bool = False

    def run(self, session: Session) -> TrialRecord:
        controller = session.use(self.rig)
        placed = controller.position_known and session.device.status.position == 0
        if not placed and not self.rig.table.switches:
            require_centred(session, self.centred)
        session.stage(self.stage)
        controller.set_up(self.rig.model_copy(update={"table": self._limits()}), ())
        controller.command(Command.CENTRE)
        offsets_s = start_stream(controller, self.channels, self.axes, self.rig.sensors.i2c_khz, moving=True)
        widths = [len(axes) for axes in self.axes]
        per_g = np.repeat([channel.sensitivity for channel in self.channels], widths)
        for _ in range(2 * _SETTLE_S):
            rest = listen(controller, TICK_HZ // 2)
            if len(rest) and np.all(rest.std(axis=0) < _STILL_G * per_g + 0.5):
                break
        playback = TrialPlayback(
            session, session.next_run(), self.steps, rest.mean(axis=0), per_g, self.limit_g, self.stage
        )
        playback.play()
        # At the tick of sample n the table stands at setpoint n - 1.
        return TrialRecord(self.steps, playback.bridged_counts() / per_g, 1 / TICK_HZ - np.repeat(offsets_s, widths))

    def _limits(self) -> TableSpec:
        """The firmware is held to this very motion. With one step to the millimetre, these limits are in steps."""
        speed = np.diff(self.steps, prepend=0, append=0)
        most_speed = np.abs(speed).max() + 1
        most_accel = np.abs(np.diff(speed)).max() + 1
        own = {
            "steps_per_mm": 1.0,
            "stroke_mm": float(np.abs(self.steps).max() + 2 * most_speed),
            "speed_mm_s": float(most_speed * TICK_HZ),
            "step_rate_hz": float(most_speed * TICK_HZ),
            "acceleration_g": float(most_accel * TICK_HZ**2 / 1000 / G_M_S2),
            "reverse": self.reverse,
        }
        return self.rig.table.model_copy(update=own)


@dataclass(frozen=True)
class TrialHome(Job[bool]):
    """Home with ``table`` in place of the rig's. Returns the ``reverse`` that worked."""

    rig: Rig
    table: TableSpec

    def run(self, session: Session) -> bool:
        try:
            return self._home(session, self.table.reverse)
        except RigError:
            status = session.device.status
            if (status.fault, status.detail) == (Fault.HOMING, 1):  # the scale has been measured, so it is not that
                cure = Message("Move them apart, or lower ", STROKE, ".")
                raise RigError("Homing found the switches closer together than the stroke.", cure) from None
            if (status.fault, status.detail) != (Fault.HOMING, 2):  # the wrong switch opened
                raise
        return self._home(session, not self.table.reverse)

    def _home(self, session: Session, reverse: bool) -> bool:
        controller = session.use(self.rig)
        controller.set_up(self.rig.model_copy(update={"table": self.table.model_copy(update={"reverse": reverse})}), ())
        session.stage("Homing")
        controller.home()
        return reverse

"""The doctor's jobs that move the table. They take their limits from the doctor, since the rig file may be wrong."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.positioning import NotCentred
from shaketable.bench.jobs.survey import listen, start_stream
from shaketable.bench.process.messages import Stage
from shaketable.bench.process.session import Job, Session
from shaketable.core.arrays import Array
from shaketable.core.errors import RigError
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.device.link.feeder import Feeder
from shaketable.device.wire.codes import Command, Ending, Fault
from shaketable.rig import Channel, Rig
from shaketable.rig.table import Table

_STILL_G = 0.01
_SETTLE_S = 12
# One full step of a belt drive jolts the table by over 1 g, there and back within a few samples.
_JOLT_SAMPLES, _JOLT_G = 4, 2.0


@dataclass(frozen=True)
class Advance(Stage):
    fraction: float = 0.0


@dataclass(frozen=True, eq=False)
class Felt:
    """What the sensors felt of a trial. A column is one axis of one sensor, with lost samples bridged."""

    steps: NDArray[np.int64]
    readings_g: Array  # (samples, columns)
    lags_s: Array  # of each column behind ``steps``

    def of(self, columns: list[int]) -> "Felt":
        return Felt(self.steps, self.readings_g[:, columns], self.lags_s[columns])


@dataclass(frozen=True, eq=False)
class Trial(Job[Felt]):
    """Play ``steps`` about the place where the table stands, and stop if any sensor feels more than ``limit_g``."""

    rig: Rig
    stage: str
    steps: NDArray[np.int64]
    channels: tuple[Channel, ...]
    axes: tuple[tuple[int, ...], ...]
    limit_g: float
    reverse: bool
    centred: bool = False

    def run(self, session: Session) -> Felt:
        controller, device = session.use(self.rig), session.device
        placed = controller.position_known and device.status.position == 0
        if not (placed or self.centred or self.rig.table.switches or session.simulator):
            raise NotCentred(
                "this table has no limit switches, so it does not know where it is.",
                "Slide it to the middle of its travel, and add --centred.",
            )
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
        numbers, counts = self._play(session, rest.mean(axis=0), per_g)
        bridged = [np.interp(np.arange(len(self.steps)), numbers, column) for column in counts.T]
        # At the tick of sample n the table stands at setpoint n - 1.
        return Felt(self.steps, np.column_stack(bridged) / per_g, 1 / TICK_HZ - np.repeat(offsets_s, widths))

    def _limits(self) -> Table:
        """The firmware is held to this very motion. With one step to the millimetre, these limits are in steps."""
        speed = np.diff(self.steps, prepend=0, append=0)
        most_speed, most_accel = np.abs(speed).max() + 1, np.abs(np.diff(speed)).max() + 1
        own = {
            "steps_per_mm": 1.0,
            "stroke_mm": float(np.abs(self.steps).max() + 2 * most_speed),
            "speed_mm_s": float(most_speed * TICK_HZ),
            "step_rate_hz": float(most_speed * TICK_HZ),
            "acceleration_g": float(most_accel * TICK_HZ**2 / 1000 / G_M_S2),
            "reverse": self.reverse,
        }
        return self.rig.table.model_copy(update=own)

    def _play(self, session: Session, rest: Array, per_g: Array) -> tuple[list[int], Array]:
        controller, device = session.controller, session.device
        session.last_run = run = session.last_run % 255 + 1
        feeder = Feeder(device, run, self.steps.tolist())
        taken: dict[int, tuple[int, ...]] = {}
        recent_g = np.zeros((_JOLT_SAMPLES, len(rest)))

        def primed() -> bool:
            feeder.feed()
            return feeder.primed

        def ended() -> bool:
            before = len(taken)
            for sample in device.take_samples():
                if sample.run == run and not sample.missing:
                    taken[sample.number] = sample.values
                    recent_g[len(taken) % _JOLT_SAMPLES] = now_g = (sample.values - rest) / per_g
                    lasting_g = np.abs(recent_g.sum(axis=0)).max() / _JOLT_SAMPLES
                    if max(lasting_g, np.abs(now_g).max() - _JOLT_G) > self.limit_g:
                        raise RigError(
                            f"A sensor felt more than {self.limit_g:.2g} g in a gentle shake, so it was stopped.",
                            "Check that the building and its sensors are fixed, and that the table hits nothing.",
                        )
            if len(taken) // 50 > before // 50:
                session.emit(Advance(self.stage, min(1.0, len(taken) / len(self.steps))))
            feeder.feed()
            return bool(device.status.run == run and device.status.ending != Ending.OPEN)

        controller.command(Command.PREPARE, run)
        controller.wait(primed)
        controller.command(Command.START, run)
        controller.wait(ended)
        if device.status.ending != Ending.COMPLETED or len(taken) < 0.9 * len(self.steps):
            raise RigError(
                f"Only {len(taken)} of {len(self.steps)} samples came through.",
                "Check the USB cable and the sensors' plugs, and keep their wires away from the motor's.",
            )
        return list(taken), np.array(list(taken.values()), float)


@dataclass(frozen=True)
class TrialHome(Job[bool]):
    """Home with ``table`` in place of the rig's. Returns the ``reverse`` that worked."""

    rig: Rig
    table: Table

    def run(self, session: Session) -> bool:
        try:
            return self._home(session, self.table.reverse)
        except RigError:
            status = session.device.status
            if (status.fault, status.detail) != (Fault.HOMING, 2):  # the wrong switch opened
                raise
        return self._home(session, not self.table.reverse)

    def _home(self, session: Session, reverse: bool) -> bool:
        controller = session.use(self.rig)
        controller.set_up(self.rig.model_copy(update={"table": self.table.model_copy(update={"reverse": reverse})}), ())
        session.stage("Homing")
        controller.home()
        return reverse

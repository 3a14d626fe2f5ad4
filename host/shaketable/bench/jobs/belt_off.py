"""The job that turns the motor with its belt off, so that each way of stopping it can be tried."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle

from shaketable.bench.process.session import Job, Session
from shaketable.core.errors import RigError
from shaketable.device.link.controller import drive_setup
from shaketable.device.wire.codes import Command, Fault
from shaketable.device.wire.reports import Status
from shaketable.rig import Rig

# In steps, so that the test is gentle whatever the rig file says: 22 degrees each way at 1/16. With the belt left on,
# that is 2.5 mm, or 40 mm with no jumpers.
_SWING_STEPS = 200
_STEPS_PER_TICK = 1
_SILENCE_S = 0.9  # the firmware stops after 0.5 s, and the swing would last 1 s


@dataclass(frozen=True)
class RockMotor(Job[Status]):
    """Rock the motor's shaft for ``seconds``, or until the firmware stops it. Returns the device's status then.

    With ``fall_silent`` the computer sends nothing once the motor turns. The position is unknown afterwards.
    """

    rig: Rig
    seconds: float
    fall_silent: bool = False

    def run(self, session: Session) -> Status:
        controller = session.use(self.rig)
        controller.set_up(self.rig, (), drive=False)
        setup = drive_setup(self.rig.table, session.device.identity.max_speed)
        controller.set_drive(setup._replace(travel=_SWING_STEPS, slow_speed=256 * _STEPS_PER_TICK, slow_accel=32))
        controller.command(Command.CENTRE)
        session.stage("Rocking the motor")
        try:
            with session.real_time():
                if self.fall_silent:
                    self._fall_silent(session)
                else:
                    self._rock(session)
        except RigError:
            if session.device.status.fault == Fault.NONE:
                raise
        finally:
            status = session.device.status
            with suppress(RigError):  # the link may be lost, or the button still down
                controller.halt()
                session.device.request(Command.CLEAR)
                controller.release()
        return status

    def _rock(self, session: Session) -> None:
        clock = session.device.port.now
        until = clock() + self.seconds
        for goal in cycle((_SWING_STEPS, 0, -_SWING_STEPS, 0)):
            session.controller.move(goal)
            if goal == 0 and clock() >= until:
                return

    def _fall_silent(self, session: Session) -> None:
        device = session.device
        session.controller.command(Command.MOVE, _SWING_STEPS)
        until = device.port.now() + _SILENCE_S
        while device.port.now() < until:
            session.check()
            device.receive()

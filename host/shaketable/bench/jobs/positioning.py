"""Jobs that connect to the table and put it in place."""

from dataclasses import dataclass

from shaketable.bench.jobs.first_trial import try_once
from shaketable.bench.process.messages import Ports
from shaketable.bench.process.session import Job, Session
from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message, Term
from shaketable.device.wire.codes import Command, Fault
from shaketable.rig import Rig

_SAY_CENTRED = Term("give centred=True", "add --centred", "press “This is the centre” under Connect")


class NotCentred(InputError):
    """A table without switches does not know where it is."""


@dataclass(frozen=True)
class DeviceInfo:
    """What answered: on which port, whether "hardware", "emulated" or "simulated", and its firmware's version."""

    port: str
    source: str
    firmware: str


@dataclass(frozen=True)
class Connect(Job[DeviceInfo]):
    """Open the rig on ``ports``. ``watched`` says that someone draws the samples as they come."""

    rig: Rig
    ports: Ports
    fast: bool = False
    watched: bool = True
    keeps_awake = False  # it is brief, and the request to the system would take longer

    def run(self, session: Session) -> DeviceInfo:
        session.fast = self.fast
        session.watched = self.watched
        session.tried_wiring = None
        session.connect(self.rig, self.ports)
        if not session.has_device:
            return DeviceInfo(session.source(self.rig).name, "hardware", "")
        device = session.device
        return DeviceInfo(device.port.name, device.source, device.firmware)


@dataclass(frozen=True)
class Home(Job[None]):
    """Find both limit switches, and stop midway between them."""

    rig: Rig

    def run(self, session: Session) -> None:
        if not self.rig.table.switches:
            raise InputError("this rig has no limit switches to home between.", "Centre the table by hand.")
        session.use(self.rig).set_up(self.rig, ())
        _home(session, self.rig)


@dataclass(frozen=True)
class Centre(Job[None]):
    """Call the place where the table stands its centre."""

    rig: Rig

    def run(self, session: Session) -> None:
        session.use(self.rig).set_up(self.rig, ())
        session.controller.command(Command.CENTRE)


@dataclass(frozen=True)
class Jog(Job[None]):
    """Move the table slowly by ``distance_m``."""

    rig: Rig
    distance_m: float

    def run(self, session: Session) -> None:
        controller = session.use(self.rig)
        table = self.rig.table
        controller.set_up(self.rig, ())
        if not controller.position_known:
            raise NotCentred("the table does not know where it is.", "Home it, or centre it by hand, first.")
        goal = session.device.status.position + self.distance_m * table.steps_per_m
        if not abs(goal) <= table.travel_steps:
            raise InputError(f"that would pass the stroke of ±{table.stroke_mm:g} mm.", "Jog the other way, or less.")
        try_once(session, self.rig)
        session.stage("Moving")
        controller.move(round(goal))


def require_centred(session: Session, centred: bool) -> None:
    """Raise NotCentred without the user's word that a table without switches stands at its centre."""
    if not centred and session.side_channel is None:
        raise NotCentred(
            "this table has no limit switches, so it does not know where it is.",
            Message("Slide it to the middle of its travel, and ", _SAY_CENTRED, "."),
        )


def go_to_centre(session: Session, rig: Rig, centred: bool) -> None:
    """Bring a table that has been set up to its centre. ``centred`` is the user's word that it stands there."""
    controller = session.controller
    if not controller.position_known and rig.table.switches:
        _home(session, rig)
        return
    if not controller.position_known:
        require_centred(session, centred)
        controller.command(Command.CENTRE)
    try_once(session, rig)
    if session.device.status.position:
        session.stage("Returning to the centre")
        controller.move(0)


def _home(session: Session, rig: Rig) -> None:
    try_once(session, rig)
    session.stage("Homing")
    try:
        session.controller.home()
    except RigError:
        if session.device.status.fault == Fault.HOMING:
            session.tried_wiring = None
        raise

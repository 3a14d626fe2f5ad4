"""A device in a rig's terms: set it up, home it, move it, stop it."""

import logging
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message
from shaketable.core.units import TICK_HZ
from shaketable.device.link.device import ANSWER_S, Device
from shaketable.device.link.faults import fault_in, refusal
from shaketable.device.terms import STEP_RATE, STEPS_PER_MM, STROKE
from shaketable.device.wire.codes import (
    IN_MOTION,
    NO_MUX,
    SENSOR_KINDS,
    SLOW_ADXL345,
    Command,
    DriveFlag,
    ReplyCode,
    State,
    StatusFlag,
)
from shaketable.device.wire.commands import DriveSetup, SensorSetup
from shaketable.device.wire.reports import Reply
from shaketable.rig import TABLE, Channel, Rig
from shaketable.rig.table import TableSpec

SLOW_MM_S = 40.0
SLOW_MM_S2 = 600.0  # a switch is overrun by 1.3 mm
_MAX_TRAVEL_STEPS = 32000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StreamedSensor:
    """A sensor that the device reads at every tick, with the identity that its part gave."""

    channel: Channel
    part_id: int
    offset_s: float  # it is read this long after the tick


class Controller:
    """Commands a device in a rig's terms. ``check`` is called all through every wait, and raises to give up."""

    def __init__(self, device: Device, check: Callable[[], None] = lambda: None) -> None:
        self.device = device
        self.check = check
        self.sensors: tuple[StreamedSensor, ...] = ()
        self.first_tick = 0
        self.on_move: Callable[[], None] = lambda: None  # called when the device has agreed to move
        self._drive: DriveSetup | None = None

    @property
    def levels(self) -> list[str]:
        return [sensor.channel.level for sensor in self.sensors]

    @property
    def position_known(self) -> bool:
        return bool(self.device.status.flags & StatusFlag.POSITION_KNOWN)

    def command(self, command: Command, *fields: int, levels: Sequence[str] = ()) -> Reply:
        """Have a command obeyed, or raise what its refusal means. ``levels`` names the sensors that it lists."""
        reply = self.device.request(command, *fields, meanwhile=self.check)
        if reply.result != ReplyCode.OK:
            raise refusal(reply, self.device.status, levels or self.levels)
        if command in (Command.HOME, Command.MOVE, Command.START):
            self.on_move()
        return reply

    def set_up(self, rig: Rig, channels: Sequence[Channel], drive: bool = True) -> None:
        """Clear an old fault and bring the device into line with the rig. An unchanged drive keeps its position."""
        setup = drive_setup(rig.table, self.device.identity.max_speed) if drive else self._drive
        if self.device.status.state in IN_MOTION:
            self.halt()
        self.clear()
        if setup is not None and (setup != self._drive or self.device.status.state == State.UNCONFIGURED):
            self.set_drive(setup)
        self.stream(channels, rig.sensors.i2c_khz)
        if drive:
            self.raise_any_fault()

    def set_drive(self, setup: DriveSetup) -> None:
        """Give the firmware its limits, which releases the motor and forgets the position."""
        self.command(Command.SET_DRIVE, *setup)
        self._drive = setup
        _log.info("The drive is set to %s", setup)

    def release(self) -> None:
        """Stop, let the motor go and forget the position, even when the user has asked for a stop."""
        if self.device.status.state in IN_MOTION:
            self.halt()
        if self._drive is not None and self.device.status.state == State.READY:
            self.device.request(Command.SET_DRIVE, *self._drive)
        elif self.position_known:
            self._drive = None  # a latched fault refuses it, so the next set-up does it

    def clear(self) -> None:
        """Clear a latched fault."""
        if self.device.status.state == State.FAULT:
            self.command(Command.CLEAR)

    def stream(self, channels: Sequence[Channel], i2c_khz: int = 400, all_axes: bool = False) -> None:
        """Start these sensors afresh, which also wakes one that a brown-out has put to sleep."""
        fields = [value for channel in channels for value in sensor_setup(channel, all_axes)]
        self.sensors = ()
        reply = self.command(Command.SET_SENSORS, self.first_tick, i2c_khz, *fields, levels=[c.level for c in channels])
        found = zip(channels, struct.iter_unpack("<BH", reply.data), strict=True)
        self.sensors = tuple(StreamedSensor(own.identified(part), part, us / 1e6) for own, (part, us) in found)
        self.device.take_samples()

    def home(self) -> None:
        """Find both switches, and wait until the table stands midway between them."""
        self.command(Command.HOME)
        self.wait(lambda: self.device.status.state not in IN_MOTION)

    def move(self, steps: int) -> None:
        """Go slowly to this position, and wait until the table is there."""
        if steps != self.device.status.position:
            self.command(Command.MOVE, steps)
            self.wait(lambda: self.device.status.state not in IN_MOTION)

    def wait(self, done: Callable[[], bool]) -> None:
        """Read the port until ``done``. A fault or a silence is raised."""
        while True:
            self.check()
            self.raise_any_fault()
            if done():
                return
            if self.device.silent_s > ANSWER_S:
                raise self.device.silence()
            self.device.poll()

    def fault(self) -> RigError | None:
        """The trouble that the device's last status shows, if any."""
        status = self.device.status
        if status.state == State.UNCONFIGURED and self._drive is None:
            return None  # only listening: the drive was never set up
        return fault_in(status, self.levels)

    def raise_any_fault(self) -> None:
        """Raise `fault`, if there is one."""
        if error := self.fault():
            raise error

    def halt(self) -> None:
        """Stop, and wait until the table is at rest."""
        deadline = self.device.port.now() + ANSWER_S
        self.device.request(Command.STOP)
        while self.device.status.state in IN_MOTION:
            if self.device.port.now() > deadline and self.device.silent_s > 1:
                raise self.device.silence()
            self.device.poll()


def drive_setup(table: TableSpec, max_speed: int) -> DriveSetup:
    """A table's limits in the firmware's units, for a board that makes ``max_speed`` steps in a tick."""
    if not 1 <= table.travel_steps <= _MAX_TRAVEL_STEPS:
        raise InputError(
            f"the stroke is {table.travel_steps} steps, and the firmware counts 1 to {_MAX_TRAVEL_STEPS} each way.",
            Message("Change ", STROKE, ", or the driver's microstepping and ", STEPS_PER_MM, "."),
        )
    if table.speed_steps > max_speed:
        raise InputError(f"this board makes at most {max_speed * TICK_HZ} steps/s.", Message("Lower ", STEP_RATE, "."))
    slow_speed = min(256 * table.speed_steps, round(256 * SLOW_MM_S * table.steps_per_mm / TICK_HZ))
    slow_accel = min(256 * table.accel_steps, round(256 * SLOW_MM_S2 * table.steps_per_mm / TICK_HZ**2))
    flags = 0
    if table.switches:
        flags |= DriveFlag.SWITCHES
    if table.stop_sense:
        flags |= DriveFlag.STOP_SENSE
    if table.reverse:
        flags |= DriveFlag.REVERSE
    return DriveSetup(
        table.travel_steps, table.speed_steps, table.accel_steps, max(1, slow_speed), max(1, slow_accel), flags
    )


def sensor_setup(channel: Channel, all_axes: bool = False) -> SensorSetup:
    """How the firmware is to read a sensor."""
    axes = 0b111 if all_axes and channel.part != "analog" else 1 << channel.axis_index
    mux = NO_MUX if channel.mux_channel is None else channel.mux_channel
    kind = SLOW_ADXL345 if (channel.part, channel.level) == ("adxl345", TABLE) else SENSOR_KINDS[channel.part]
    return SensorSetup(kind, mux, channel.bus_address, channel.range_g, axes)

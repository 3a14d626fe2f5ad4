"""The simulated firmware: frames in, frames out."""

import struct
from collections.abc import Callable

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.device.wire.codes import (
    BAUD_RATES,
    IN_MOTION,
    NO_MUX,
    PROTOCOL,
    SLOW_ADXL345,
    SOURCES,
    Command,
    Fault,
    ReplyCode,
    State,
)
from shaketable.device.wire.commands import DriveSetup, SensorSetup, decode_fields
from shaketable.device.wire.framing import Deframer
from shaketable.device.wire.reports import Identity, Reply, Report, Sample, Status, encode_report
from shaketable.sim.drive import MAX_SPEED, QUEUE, Drive
from shaketable.sim.sensors import ANALOG, MUX_ADDRESS, SensorBank, read_time_us

IDENTITY = Identity(PROTOCOL, SOURCES.index("simulated"), 0, 1, 1, TICK_HZ, QUEUE, 192, MAX_SPEED, 6, 2)
_SEARCH_TICKS = 2 * TICK_HZ
_AT_REST = (State.UNCONFIGURED, State.LOST, State.READY)
_COMMANDS = {command.value: command for command in Command}

Answer = ReplyCode | tuple[ReplyCode, int, bytes]


class SimulatedDevice:
    """The firmware's behaviour in Python. Each tick is `step`, then `report`."""

    def __init__(self, sensors: SensorBank, baud: int = BAUD_RATES[0]) -> None:
        self.drive = drive = Drive()
        self._sensors = sensors
        self._baud = baud
        self._deframer = Deframer()
        self._out = bytearray()
        self._tick = self._seq = self._number = self._sampled_run = self._age = 0
        self._silent = _SEARCH_TICKS
        self._misses: list[int] = []  # in a row, for each sensor in the stream
        self._position = 0
        self._handlers: dict[Command, Callable[..., Answer]] = {
            Command.STOP: drive.stop,
            Command.CLEAR: drive.clear,
            Command.SET_DRIVE: lambda *fields: drive.configure(DriveSetup(*fields)),
            Command.SET_SENSORS: self._set_sensors,
            Command.PROBE: self._probe,
            Command.HOME: drive.home,
            Command.CENTRE: drive.centre,
            Command.MOVE: drive.move,
            Command.PREPARE: drive.prepare,
            Command.START: drive.start,
            Command.REWIND: drive.rewind,
        }

    @property
    def starting(self) -> bool:
        """Whether the next tick is the first of a run."""
        return self.drive.state == State.PLAYING and self.drive.played == 0

    def receive(self, data: bytes) -> None:
        """Obey the commands in these bytes."""
        for payload in self._deframer.feed(data):
            if len(payload) >= 2:
                self._seq = payload[1]
                self._silent = 0
                self._obey(payload[0], payload[2:])

    def step(self, inputs: int) -> int:
        """Begin a tick, and return the steps taken during it."""
        if self.starting:
            self._number = 0
            self._sampled_run = self.drive.run
        self._position = self.drive.position
        self._silent += 1
        return self.drive.tick(inputs, self._silent)

    def report(self, state: Array) -> bytes:
        """End the tick, whose plant state is given, and return what the device has sent."""
        drive = self.drive
        if self._misses:
            missing, values = self._sensors.read(state)
            self._send(Sample(self._tick, self._number, self._sampled_run, missing, _i16(self._position), values))
            self._number = (self._number + 1) & 0xFFFF
            if missing or any(self._misses):
                self._misses = [(count + 1) * (missing >> i & 1) for i, count in enumerate(self._misses)]
                for i, count in enumerate(self._misses):
                    # At rest a dead sensor faults once only, or the host could never get SET_SENSORS in after CLEAR.
                    if count == 3 or (count > 3 and drive.state in IN_MOTION):
                        drive.trip(Fault.BUS if self._bus_stuck else Fault.SENSOR, i)
        if self._age % 4 == 3:
            now = (drive.state, drive.flags, drive.fault, drive.detail, drive.run, drive.ending, _i16(self._position))
            bad = self._deframer.bad_frames & 0xFFFF
            self._send(Status(self._tick, self._seq, *now, drive.received, drive.played, bad))
        self._tick = (self._tick + 1) & 0xFFFF
        self._age = self._age + 1
        sent = bytes(self._out)
        self._out = bytearray()
        return sent

    @property
    def _bus_stuck(self) -> bool:
        return "stuck-bus" in self._sensors.trouble.values()

    def _send(self, report: Report) -> None:
        if self._silent < _SEARCH_TICKS:
            self._out += encode_report(report)

    def _obey(self, code: int, body: bytes) -> None:
        command = _COMMANDS.get(code)
        fields = None if command is None else decode_fields(command, body)
        if command == Command.HELLO:
            self._send(IDENTITY)
        elif command == Command.SETPOINTS:
            if fields is not None:
                self.drive.enqueue(fields[0], fields[1], fields[2], fields[3:])
        elif command is None:
            self._send(Reply(self._seq, code, ReplyCode.UNKNOWN))
        elif command != Command.HEARTBEAT:
            fields = () if command == Command.STOP else fields  # a stop is obeyed whatever follows it
            answer = ReplyCode.BAD_VALUE if fields is None else self._handlers[command](*fields)
            self._send(Reply(self._seq, code, *(answer if isinstance(answer, tuple) else (answer, 0, b""))))

    def _set_sensors(self, first_tick: int, i2c_khz: int, *fields: int) -> Answer:
        if self.drive.state not in _AT_REST:
            return ReplyCode.BAD_STATE
        self._misses = []
        setups = [SensorSetup(*fields[i : i + 5]) for i in range(0, len(fields), 5)]
        if i2c_khz not in (100, 400):
            return ReplyCode.BAD_VALUE
        for i, setup in enumerate(setups):
            if not _makes_sense(setup) or any(_clash(setup, other) for other in setups[:i]):
                return ReplyCode.BAD_VALUE, i, b""
        times = [read_time_us(setup, i2c_khz) for setup in setups]
        if sum(times) > 4000:
            return ReplyCode.BUS_FULL
        sample_bytes = 13 + 2 * sum(setup.axes.bit_count() for setup in setups)
        if (sample_bytes + 26 / 4) * TICK_HZ > 0.8 * self._baud / 10:
            return ReplyCode.LINK_FULL
        found = [self._sensors.answers(setup) for setup in setups]
        for i, setup in enumerate(setups):
            if setup.kind != ANALOG and (self._bus_stuck or found[i] is None):
                return ReplyCode.BUS_STUCK if self._bus_stuck else ReplyCode.NO_ANSWER, i, b""
        offsets = [sum(times[:i]) + times[i] * 2 // 5 for i in range(len(times))]
        self._sensors.select(setups, found, offsets)
        self._misses = [0] * len(setups)
        self._tick = first_tick
        ids = [0 if i is None else self._sensors.identity(i) for i in found]
        return ReplyCode.OK, 0, b"".join(struct.pack("<BH", *pair) for pair in zip(ids, offsets, strict=True))

    def _probe(self, channel: int, address: int, register: int) -> Answer:
        if self.drive.state not in _AT_REST or self._misses:
            return ReplyCode.BAD_STATE
        if not _on_the_bus(channel, address):
            return ReplyCode.BAD_VALUE
        if self._bus_stuck:
            return ReplyCode.BUS_STUCK
        value = self._sensors.probe(channel, address, register)
        return ReplyCode.NO_ANSWER if value is None else (ReplyCode.OK, 0, bytes([value]))


def _on_the_bus(channel: int, address: int) -> bool:
    return 0x08 <= address <= 0x77 and (channel <= 7 or channel == NO_MUX)


def _makes_sense(setup: SensorSetup) -> bool:
    if setup.range_g not in (2, 4, 8, 16) or not 1 <= setup.axes <= 7:
        return False
    if setup.kind == ANALOG:
        return setup.address in (1, 2, 6, 7) and setup.axes == 1 and setup.channel == NO_MUX
    return (
        1 <= setup.kind <= SLOW_ADXL345 and _on_the_bus(setup.channel, setup.address) and setup.address != MUX_ADDRESS
    )


def _clash(a: SensorSetup, b: SensorSetup) -> bool:
    return a.address == b.address and (a.channel == b.channel or NO_MUX in (a.channel, b.channel))


def _i16(value: int) -> int:
    return (value + 0x8000 & 0xFFFF) - 0x8000

"""The conversation with a device: handshake, commands that are repeated until answered, heartbeat, byte window."""

import logging
from collections import deque
from collections.abc import Callable

from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message
from shaketable.core.terms import FLASH, LIST_PORTS, LISTEN
from shaketable.core.units import TICK_HZ
from shaketable.device.link.port import Port
from shaketable.device.terms import TEXT_SENSORS
from shaketable.device.wire.codes import PROTOCOL, SOURCES, Command
from shaketable.device.wire.commands import encode_command
from shaketable.device.wire.framing import Deframer
from shaketable.device.wire.reports import Identity, Reply, Sample, Status, decode_report

HANDSHAKE_S = 3.6  # at each baud rate: a reset board is silent for up to 3 s, and then has to find our rate
HEARTBEAT_S = 0.1
ANSWER_S = 3.0
_REPEAT_S = 0.1

_log = logging.getLogger(__name__)


class Device:
    """The host's end of the protocol.

    Attributes:
        identity: What the device said of itself in the handshake.
        status: The last that it sent.
        samples: Those that have come and have not been taken.
    """

    def __init__(self, port: Port) -> None:
        self.port = port
        self.identity = Identity(protocol=-1)
        self.status = Status(*[0] * 12)
        self.samples: list[Sample] = []
        self.sent = 0  # frames, of which the device has seen or lost the first ``acknowledged``
        self.acknowledged = 0
        self._sizes: deque[int] = deque()
        self._deframer = Deframer()
        self._replies: list[Reply] = []
        self._status_is_fresh = False
        self._heard = self._spoke = port.now()
        self._bytes_read = 0

    @property
    def firmware(self) -> str:
        """Its version, as in "0.1.0"."""
        return f"{self.identity.major}.{self.identity.minor}.{self.identity.patch}"

    @property
    def source(self) -> str:
        """Whether the device is "hardware", "emulated" or "simulated"."""
        return SOURCES[self.identity.source] if self.identity.source < len(SOURCES) else SOURCES[0]

    @property
    def silent_s(self) -> float:
        """The time since its last status."""
        return self.port.now() - self._heard

    @property
    def bad_frames(self) -> int:
        """The frames that came damaged, both ways."""
        return self._deframer.bad_frames + self.status.bad_frames

    @property
    def room(self) -> int:
        """The bytes that may be sent now."""
        return self.identity.window - sum(self._sizes)

    def handshake(self, check: Callable[[], None] = lambda: None) -> None:
        """Find the device and its first status. ``check`` may raise to give up."""
        while not self._greet(check):
            if not self.port.next_baud():
                raise self._stranger()
        _log.info("%s answers: %s", self.port.name, self.identity)
        self._require_compatible()
        self._status_is_fresh = False
        self._await_status()
        self._deframer.bad_frames = 0  # a bootloader's junk says nothing of the link's health

    def send(self, command: Command, *fields: int) -> int:
        """Send one frame, and return its seq."""
        self.sent += 1
        data = encode_command(command, self.sent, fields)
        if command not in (Command.SETPOINTS, Command.HEARTBEAT):
            data = b"\0" + data  # a torn frame must not take a command with it
        self.port.write(data)
        self._sizes.append(len(data))
        self._spoke = self.port.now()
        return self.sent & 0xFF

    def request(self, command: Command, *fields: int, meanwhile: Callable[[], None] = lambda: None) -> Reply:
        """Repeat a command until it is answered, and wait for the status that shows its effect."""
        reply = self._exchange(command, fields, meanwhile)
        self._await_status()
        return reply

    def round_trip_s(self, meanwhile: Callable[[], None] = lambda: None) -> float:
        """Time a command and its answer. The command is STOP, which changes nothing while the table is at rest."""
        began_s = self.port.now()
        self._exchange(Command.STOP, (), meanwhile)
        return self.port.now() - began_s

    def _exchange(self, command: Command, fields: tuple[int, ...], meanwhile: Callable[[], None]) -> Reply:
        deadline = self.port.now() + ANSWER_S
        due = 0.0
        size = len(encode_command(command, 0, fields)) + 1
        asked: set[int] = set()
        self._replies.clear()
        while self.port.now() < deadline:
            meanwhile()
            if self.port.now() >= due and (command == Command.STOP or self.room >= size):
                asked.add(self.send(command, *fields))
                due = self.port.now() + _REPEAT_S
            self.poll()
            answers = [reply for reply in self._replies if reply.command == command and reply.seq in asked]
            if answers:
                _log.debug("%s%s: result %d after %d tries", command.name, fields, answers[-1].result, len(asked))
                return answers[-1]
        raise self.silence()

    def poll(self) -> None:
        """Take in what has come, and keep the heartbeat going."""
        self.receive()
        if self.port.now() - self._spoke >= HEARTBEAT_S:
            self.send(Command.HEARTBEAT)

    def take_samples(self) -> list[Sample]:
        """The samples that have come since the last call."""
        samples = self.samples
        self.samples = []
        return samples

    def silence(self) -> RigError:
        """The error for a device that no longer answers."""
        return RigError(
            f"The link to {self.port.name} was lost: the table does not answer. It stops by itself within a second.",
            "Check the cable and the power, and connect again.",
        )

    def receive(self) -> None:
        """Take in what has come, and send nothing."""
        data = self.port.read()
        self._bytes_read += len(data)
        for payload in self._deframer.feed(data):
            report = decode_report(payload)
            if isinstance(report, Sample):
                self.samples.append(report)
            elif isinstance(report, Status):
                self._take_status(report)
            elif isinstance(report, Reply):
                self._replies = [*self._replies[-15:], report]
                self._status_is_fresh = False
            elif report is not None:
                self.identity = report

    def _take_status(self, status: Status) -> None:
        if status.fault and status.fault != self.status.fault:
            _log.warning("The device reports a fault: %s", status)
        self.status = status
        self._status_is_fresh = True
        self._heard = self.port.now()
        seen = self.sent - ((self.sent - status.seq) & 0xFF)
        while self.acknowledged < seen:
            self._sizes.popleft()
            self.acknowledged += 1

    def _require_compatible(self) -> None:
        protocol = self.identity.protocol
        if protocol < PROTOCOL:
            problem = f"the board speaks protocol {protocol}, which is older than this program's {PROTOCOL}."
            raise InputError(problem, Message("Update the board with ", FLASH, "."), self.port.name)
        if protocol > PROTOCOL:
            problem = f"the board speaks protocol {protocol}, which is newer than this program's {PROTOCOL}."
            raise InputError(problem, "Update shaketable on this computer.", self.port.name)
        if self.identity.tick_hz != TICK_HZ:
            raise InputError(
                f"the board ticks at {self.identity.tick_hz} Hz and this program at {TICK_HZ} Hz, so every motion "
                "would play at the wrong speed.",
                Message("Give the board this program's firmware with ", FLASH, "."),
                self.port.name,
            )

    def _greet(self, check: Callable[[], None]) -> bool:
        deadline = self.port.now() + HANDSHAKE_S
        self.send(Command.HELLO, PROTOCOL)
        while self.port.now() < deadline:
            check()
            self.receive()
            if self.identity.protocol >= 0:
                return True
            if self.port.now() - self._spoke >= HEARTBEAT_S:
                self.send(Command.HELLO, PROTOCOL)
        return False

    def _await_status(self) -> None:
        deadline = self.port.now() + ANSWER_S
        while not self._status_is_fresh:
            if self.port.now() > deadline:
                raise self.silence()
            self.poll()

    def _stranger(self) -> InputError:
        if self._bytes_read:
            return InputError(
                "something answers here, but it is not the shaketable firmware.",
                Message("Install it with ", FLASH, ". To keep a sketch of your own that prints lines of text, ")
                + Message("use ", TEXT_SENSORS, " and ", LISTEN, "."),
                self.port.name,
            )
        return InputError(
            "nothing answers on this port.",
            Message("If this is the table's board, set it up with ", FLASH, "; else see ", LIST_PORTS, "."),
            self.port.name,
        )

"""Samples from a user's own sketch, which prints them as lines of text on a clock of its own."""

import logging
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.process.session import SILENCE_S, Session
from shaketable.bench.sources.base import Address, Feed, Source
from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message
from shaketable.device.link.port import ReadingPort
from shaketable.device.link.serial_port import SerialPort
from shaketable.device.terms import SKETCH_BAUD
from shaketable.device.wire.text_clock import Placed, TextClock
from shaketable.device.wire.text_lines import SPEED_UP, LineReader
from shaketable.rig import Rig
from shaketable.runs import RecordedChannel
from shaketable.sim.port import SimulatedPort

_FIRST_LINES_S = 10.0  # a board resets when its port opens
_LONGEST_WAIT_S = 45.0  # its sketch may then calibrate the sensors, often for 30 s
_SLOW_HZ = 25.0  # five samples a cycle of a model's first mode
_UNTIMED = (
    "The sketch prints no time, so the rate ({rate:.1f} Hz) was measured by this computer's clock and the samples are "
    "taken as evenly spaced. {unseen}An error of 1 % in the rate is 2 % in stiffness. Print millis() on each line."
)

_log = logging.getLogger(__name__)


class Sketch(Source):
    """A second board, or the only one, on which a user's own program prints its readings."""

    waits = True

    def __init__(self, session: Session, rig: Rig, address: Address) -> None:
        super().__init__(session, rig, address)
        self._port: ReadingPort
        if isinstance(address, str):
            self._port = SerialPort(address, [rig.sensors.baud])
        else:
            self._port = cast(ReadingPort | None, address) or cast(SimulatedPort, session.device.port).sketch_port()
        self.name = self._port.name

    def start(self, rig: Rig, run: int | None = None) -> Feed:
        return _TextFeed(self.session, rig, self._port)

    def discard(self) -> None:
        self._port.read()

    def close(self) -> None:
        self._port.close()
        _log.info("Closed %s", self.name)


SOURCE = Sketch


class _TextFeed(Feed):
    """The lines of a user's sketch, as records. Making one waits until their form and their rate are known."""

    def __init__(self, session: Session, rig: Rig, port: ReadingPort) -> None:
        sensors = rig.sensors
        self._port = port
        columns = sensors.columns or ()
        self._sensors = sensors
        self._reader = LineReader(columns)
        self._clock = TextClock(
            sensors.clock_column, columns.index(sensors.clock_column) if sensors.clock_column else None
        )
        self._picks = [columns.index(channel.level) for channel in rig.channels]
        self._samples = 0

        session.stage("Waiting for the sketch's lines")
        self._port.read()  # what has piled up since the last run is stale
        began_s = self._port.now()
        judge_at_s = began_s + _FIRST_LINES_S
        self._waiting: list[Placed] = []
        while not self._waiting:
            if self._port.now() > judge_at_s:
                self._judge(self._port.now() - began_s)
                judge_at_s += 1.0
            session.idle()
            self._waiting = self._clock.feed(self._reader.feed(self._port.read(), self._port.now()))
        self._heard_s = self._port.now()
        super().__init__(
            session,
            rig,
            [RecordedChannel(level=c.level, part="text", scale_m_s2=sensors.scale_m_s2) for c in rig.channels],
            self._clock.rate_hz,
            timebase="stamps" if self._clock.timed else "lines",
            origin="simulated" if self._reader.simulated else "hardware",
        )

    def take(self) -> NDArray[np.void]:
        placed = self._waiting + self._clock.feed(self._reader.feed(self._port.read(), self._port.now()))
        self._waiting = []
        if placed:
            self._heard_s = self._port.now()
            self._samples = placed[-1].place + 1
        elif self._port.now() > self._heard_s + 2 * SILENCE_S:
            raise RigError(f"The sketch on {self._port.name} stopped printing samples.", "Check its cable and sensors.")
        records = np.zeros(len(placed), self.manifest.record_type)
        records["index"] = [line.place for line in placed]
        records["values"] = np.reshape(
            [[line.values[i] for i in self._picks] for line in placed], (-1, len(self._picks))
        )
        if self._clock.timed:
            records["time_s"] = [line.time_s for line in placed]
        return records

    def closing(self) -> dict[str, Any]:
        rate_hz = self._clock.rate_hz
        claimed_hz = self._sensors.rate_hz
        warnings = [self._reader.note] if self._reader.note else []
        if rate_hz < _SLOW_HZ:
            warnings.append(
                f"At {rate_hz:.0f} samples a second the sketch prints too slowly for most models. {SPEED_UP}"
            )
        if not self._clock.timed:
            unseen = "" if self._sensors.clock_column else "A line that goes missing whole cannot be noticed. "
            warnings.append(_UNTIMED.format(rate=rate_hz, unseen=unseen))
        elif self._samples > 5 * rate_hz and abs(self._clock.host_rate_hz / rate_hz - 1) > 0.03:
            warnings.append(
                f"By the sketch's clock the rate is {rate_hz:.1f} Hz, but by this computer's it is "
                f"{self._clock.host_rate_hz:.1f} Hz. The sketch's is used: check that it prints the true time."
            )
        if claimed_hz and abs(rate_hz / claimed_hz - 1) > 0.01:
            warnings.append(
                f"The sketch gives {rate_hz:.1f} samples a second, not {claimed_hz:g}; the measured rate is used."
            )
        return {"rate_hz": rate_hz, "warnings": warnings}

    def _judge(self, waited_s: float) -> None:
        """Raise if the lines will never do, or if the sketch has had long enough to get ready."""
        name = self._port.name
        if refusal := self._reader.refusal():
            raise InputError(refusal.problem, refusal.cure, name)
        line = self._reader.last_line
        baud = Message("that Serial.begin matches ", SKETCH_BAUD, f", which is {self._sensors.baud}.")
        if line.count("\ufffd") > max(2, len(line) / 10):
            raise InputError("what comes from this port is not text.", "Check " + baud, name)
        if waited_s > _LONGEST_WAIT_S:
            problem = f"no samples came in {_LONGEST_WAIT_S:g} s. The last line reads {line[:80]!r}."
            cure = "Check the port and the sketch, and " + baud
            raise InputError(problem if line else "no lines of text come from this port.", cure, name)

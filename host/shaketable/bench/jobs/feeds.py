"""Where a run's samples come from: our firmware's sensors, or a sketch that prints lines."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.recorder import Label
from shaketable.bench.process.session import SILENCE_S, Session
from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message
from shaketable.core.terms import WIRING_CHECK
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.device.firmware_notes import RENEW_FIRMWARE, known_defect
from shaketable.device.terms import SKETCH_BAUD
from shaketable.device.wire.text_clock import Placed, TextClock
from shaketable.device.wire.text_lines import SPEED_UP, LineReader
from shaketable.rig import Rig
from shaketable.runs import Manifest, RecordedChannel
from shaketable.runs.manifest import Source, default_highpass_hz

_FIRST_LINES_S = 10.0  # a board resets when its port opens
_LONGEST_WAIT_S = 45.0  # its sketch may then calibrate the sensors, often for 30 s
_SLOW_HZ = 25.0  # five samples a cycle of a model's first mode
_UNTIMED = (
    "The sketch prints no time, so the rate ({rate:.1f} Hz) was measured by this computer's clock and the samples are "
    "taken as evenly spaced. {unseen}An error of 1 % in the rate is 2 % in stiffness. Print millis() on each line."
)


class Feed(ABC):
    """A source of records, with the manifest that describes them."""

    manifest: Manifest

    @abstractmethod
    def take(self) -> NDArray[np.void]:
        """The records that have come."""

    def poll(self) -> NDArray[np.void]:
        """Wait a moment, then ``take``. For a loop that talks to nothing else."""
        return self.take()

    def closing(self) -> dict[str, Any]:
        """What the manifest could not know at the start."""
        return {}


def _manifest(session: Session, rig: Rig, label: Label, noise_seed: int, **fields: Any) -> Manifest:
    manifest = Manifest(
        title=label.title,
        notes=label.notes,
        highpass_hz=label.highpass_hz or default_highpass_hz(rig),
        highpass_from="user" if label.highpass_hz else "guess",
        motion=label.motion,
        noise_seed=None if session.side_channel is None else noise_seed,
        rig=rig,
        **fields,
    )
    firmware = {"firmware": session.device.firmware} if session.has_device else {}
    changes = {"versions": manifest.versions | firmware, "warnings": label.warnings}
    return manifest.model_copy(update=changes)


class DeviceFeed(Feed):
    """Numbers the device's samples by its tick, which is the only timebase, and wraps.

    With ``run``, that run's first tick is index 0 and other samples are dropped; else the first sample is index 0.
    """

    def __init__(self, session: Session, rig: Rig, label: Label, noise_seed: int, run: int | None = None) -> None:
        self._session = session
        self._run = run
        self._index = -1
        self._tick = -1
        sensors = session.controller.sensors
        channels = [
            RecordedChannel(
                level=sensor.channel.level,
                part=sensor.channel.part,
                scale_m_s2=sensor.channel.sign * sensor.channel.gain * G_M_S2 / sensor.channel.sensitivity,
                offset_s=sensor.offset_s - sensor.channel.delay_s,
                clips_at=sensor.channel.count_limits,
            )
            for sensor in sensors
        ]
        warnings = [
            f"The sensor on {sensor.channel.level} is a look-alike of the MPU-6050 (identity 0x{sensor.part_id:02X}). "
            + Message("See that it reads 1 g with ", WIRING_CHECK, ".")
            for sensor in sensors
            if sensor.channel.is_look_alike(sensor.part_id)
        ]
        if defect := known_defect(session.device.firmware, [sensor.channel for sensor in sensors], bool(warnings)):
            warnings.append(defect + " " + RENEW_FIRMWARE)
        source = cast(Source, session.device.source)
        label = replace(label, warnings=(*label.warnings, *warnings))
        self.manifest = _manifest(session, rig, label, noise_seed, source=source, rate_hz=TICK_HZ, channels=channels)
        self._type = self.manifest.record_type

    def take(self) -> NDArray[np.void]:
        rows = []
        for sample in self._session.device.take_samples():
            if self._run not in (None, sample.run) or len(sample.values) != len(self.manifest.channels):
                continue
            ahead = (sample.tick - self._tick) & 0xFFFF
            if self._index < 0:
                ahead = 1 if self._run is None else sample.number + 1
            if 0 < ahead < 0x8000:
                self._index += ahead
                self._tick = sample.tick
                rows.append((self._index, sample.position, sample.missing, sample.values))
        return np.array(rows, self._type)

    def poll(self) -> NDArray[np.void]:
        device = self._session.device
        self._session.controller.raise_any_fault()
        if device.silent_s > 3 * SILENCE_S:
            raise device.silence()
        device.poll()
        return self.take()


class TextFeed(Feed):
    """The lines of a user's sketch, as records. Making one waits until their form and their rate are known."""

    def __init__(self, session: Session, rig: Rig, label: Label, noise_seed: int) -> None:
        sensors = rig.sensors
        self._port = session.sketch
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
        self._session = session
        self.manifest = _manifest(
            session,
            rig,
            label,
            noise_seed,
            source="simulated" if self._reader.simulated else "hardware",
            rate_hz=self._clock.rate_hz,
            channels=[RecordedChannel(level=c.level, part="text", scale_m_s2=sensors.scale_m_s2) for c in rig.channels],
            timebase="stamps" if self._clock.timed else "lines",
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

    def poll(self) -> NDArray[np.void]:
        self._session.idle()
        return self.take()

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

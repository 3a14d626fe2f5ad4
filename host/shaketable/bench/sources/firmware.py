"""Samples from the sensors that our firmware reads, one at each tick of the table's own clock."""

from typing import cast

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.process.session import SILENCE_S, Session
from shaketable.bench.sources.base import Feed, Source
from shaketable.core.messages import Message
from shaketable.core.terms import WIRING_CHECK
from shaketable.core.units import TICK_HZ
from shaketable.device.firmware_notes import RENEW_FIRMWARE, known_defect
from shaketable.rig import Rig
from shaketable.runs import RecordedChannel
from shaketable.runs.manifest import Source as Origin


class Firmware(Source):
    """The table's own board. The session opens, drains and closes it, since it drives the table too."""

    def start(self, rig: Rig, run: int | None = None) -> Feed:
        return _DeviceFeed(self.session, rig, run)


SOURCE = Firmware


class _DeviceFeed(Feed):
    """Numbers the device's samples by its tick, which is the only timebase, and wraps.

    With ``run``, that run's first tick is index 0 and other samples are dropped; else the first sample is index 0.
    """

    def __init__(self, session: Session, rig: Rig, run: int | None) -> None:
        self._run = run
        self._index = -1
        self._tick = -1
        sensors = session.controller.sensors
        channels = [
            RecordedChannel(
                level=sensor.channel.level,
                part=sensor.channel.part,
                scale_m_s2=sensor.channel.count_m_s2,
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
        super().__init__(session, rig, channels, TICK_HZ, "ticks", cast(Origin, session.device.source), warnings)
        self._type = self.manifest.record_type

    def take(self) -> NDArray[np.void]:
        rows = []
        for sample in self.session.device.take_samples():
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
        device = self.session.device
        self.session.controller.raise_any_fault()
        if device.silent_s > 3 * SILENCE_S:
            raise device.silence()
        device.poll()
        return self.take()

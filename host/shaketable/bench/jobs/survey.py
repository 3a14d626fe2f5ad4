"""Work that moves nothing: finding the sensors, and listening to them at rest."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shaketable.bench.process.session import Job, Session
from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.device.link.controller import Controller, StreamedSensor, sensor_setup
from shaketable.device.link.faults import refusal
from shaketable.device.wire.codes import NO_MUX, Command, ReplyCode
from shaketable.rig import TABLE, Channel, Rig
from shaketable.rig.sensors import PARTS

_IDENTITY_REGISTERS = {"mpu6050": 0x75, "adxl345": 0x00}
_ADXL345 = 0xE5
_ANALOG_PINS = (1, 2, 6, 7)
_ANALOG_REST = (150, 700)  # counts: half of a supply of 3.3 or 5 V, give or take 1 g
_ANALOG_STEADY = 8.0
_WAKING = TICK_HZ // 5
_STILL_M_S2 = 0.06  # rms; about 0.2 mm at 3 Hz
_SETTLE_S = 10.0
_AT_ONCE = 3  # with all their axes, more do not fit a slow bus or link


@dataclass(frozen=True)
class Found:
    """A sensor on the board. Its channel's level is the name of its place, until the true level is known."""

    channel: Channel
    identity: int = 0


def place_of(channel: Channel) -> str:
    """Where a sensor is plugged in, in words."""
    if channel.part == "analog":
        return f"pin A{channel.pin}"
    branch = "the main bus" if channel.mux_channel is None else f"mux channel {channel.mux_channel}"
    return f"{branch} at 0x{channel.bus_address:02X}"


def _found(identity: int = 0, **wiring: object) -> Found:
    channel = Channel.model_validate({"level": "", **wiring})
    return Found(channel.model_copy(update={"level": place_of(channel)}), identity)


@dataclass(frozen=True)
class FindSensors(Job[tuple[Found, ...]]):
    """Look for sensors on the main bus and on each mux channel, and for analog pins that are steady enough for one."""

    rig: Rig

    def run(self, session: Session) -> tuple[Found, ...]:
        controller = session.use(self.rig)
        controller.set_up(self.rig, (), drive=False)
        found: list[Found] = []
        for mux in (None, *range(8)):
            # One that is on the main bus answers on every channel.
            taken = [sensor.channel.bus_address for sensor in found if sensor.channel.mux_channel is None]
            for part, register in _IDENTITY_REGISTERS.items():
                usual, other = PARTS[part].addresses
                for address in (address for address in (usual, other) if address not in taken):
                    identity = _probe(controller, mux, address, register)
                    if identity is not None and (part != "adxl345" or identity == _ADXL345):
                        found.append(
                            _found(identity, part=part, mux_channel=mux, address=other if address == other else None)
                        )
        for pin in _ANALOG_PINS:  # one at a time, since an open pin echoes the one that was read before it
            sensor = _found(part="analog", pin=pin, range_g=2)
            start_stream(controller, [sensor.channel], [(0,)], self.rig.sensors.i2c_khz)
            counts = listen(controller, _WAKING)
            if len(counts) and _ANALOG_REST[0] < counts.mean() < _ANALOG_REST[1] and counts.std() < _ANALOG_STEADY:
                found.append(sensor)
        controller.stream(())
        return tuple(found)


@dataclass(frozen=True)
class ReadAtRest(Job[list[Array]]):
    """Read all axes of these sensors for two seconds. Gives (samples, axes) in g for each."""

    rig: Rig
    channels: tuple[Channel, ...]

    def run(self, session: Session) -> list[Array]:
        controller = session.use(self.rig)
        readings = []
        controller.set_up(self.rig, (), drive=False)
        for first in range(0, len(self.channels), _AT_ONCE):
            channels = self.channels[first : first + _AT_ONCE]
            axes = [(0,) if channel.part == "analog" else (0, 1, 2) for channel in channels]
            start_stream(controller, channels, axes, self.rig.sensors.i2c_khz)
            counts = np.split(
                listen(controller, 2 * TICK_HZ), np.cumsum([len(own) for own in axes[:-1]], dtype=int), axis=1
            )
            readings += [own / channel.sensitivity for own, channel in zip(counts, channels, strict=True)]
        controller.stream(())
        return readings


def _probe(controller: Controller, mux: int | None, address: int, register: int) -> int | None:
    device = controller.device
    reply = device.request(Command.PROBE, NO_MUX if mux is None else mux, address, register, meanwhile=controller.check)
    if reply.result not in (ReplyCode.OK, ReplyCode.NO_ANSWER):
        raise refusal(reply, device.status, ())
    return reply.data[0] if reply.result == ReplyCode.OK else None


def start_stream(
    controller: Controller,
    channels: Sequence[Channel],
    axes: Sequence[Sequence[int]],
    i2c_khz: int,
    moving: bool = False,
) -> list[float]:
    """Stream these axes of each sensor. Returns how long after its tick each sensor's sample holds true."""
    # Any sensor whose level is not yet known may be on the table, which needs a part's slower setting.
    read_as = [
        own.model_copy(update={"level": TABLE}) if moving and own.level == place_of(own) else own for own in channels
    ]
    setups = [
        sensor_setup(channel)._replace(axes=sum(1 << axis for axis in own))
        for channel, own in zip(read_as, axes, strict=True)
    ]
    fields = [value for setup in setups for value in setup]
    device = controller.device
    for khz in (i2c_khz, 400):  # a slow bus that carries one axis of each may not carry more
        reply = device.request(Command.SET_SENSORS, controller.first_tick, khz, *fields, meanwhile=controller.check)
        if reply.result != ReplyCode.BUS_FULL:
            break
    if reply.result != ReplyCode.OK:
        raise refusal(reply, device.status, [channel.level for channel in channels])
    answers = list(struct.iter_unpack("<BH", reply.data))
    controller.sensors = tuple(
        StreamedSensor(channel, part, us / 1e6) for channel, (part, us) in zip(channels, answers, strict=True)
    )
    listen(controller, _WAKING)
    return [us / 1e6 - own.identified(part).delay_s for own, (part, us) in zip(read_as, answers, strict=True)]


def listen(controller: Controller, samples: int) -> Array:
    """The counts of the next samples, as (samples, axes), without those in which a read failed."""
    device = controller.device
    device.take_samples()
    controller.wait(lambda: len(device.samples) >= samples)
    taken = device.take_samples()
    width = len(taken[-1].values)
    return np.array([s.values for s in taken if not s.missing and len(s.values) == width], float).reshape(-1, width)


def let_settle(session: Session) -> bool:
    """Wait for the ringing from the last move to die away, since the model starts from rest. False if it did not."""
    controller = session.controller
    device = session.device
    channels = [sensor.channel for sensor in controller.sensors]
    if not channels:
        return True
    noise_g = np.array([channel.typical.noise_g_rthz * (TICK_HZ / 2) ** 0.5 for channel in channels])
    sensitivity = np.array([channel.sensitivity for channel in channels])
    limit = np.hypot(np.hypot(_STILL_M_S2 / G_M_S2, 1.3 * noise_g) * sensitivity, 0.7)  # in counts
    for attempt in range(round(2 * _SETTLE_S)):
        device.take_samples()
        controller.wait(lambda: len(device.samples) >= TICK_HZ // 2)
        values = [sample.values for sample in device.take_samples() if not sample.missing]
        if values and np.all(np.std(values, axis=0) <= limit):
            return True
        if attempt == 0:
            session.stage("Waiting for the building to come to rest")
    return False

"""The simulated I2C bus and ADC: from the plant's state to raw counts."""

from collections.abc import Mapping, Sequence

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2
from shaketable.device.wire.codes import NO_MUX, SENSOR_KINDS, SLOW_ADXL345
from shaketable.device.wire.commands import SensorSetup
from shaketable.sim.plant import Plant

_IDENTITY = {"mpu6050": (0x75, 0x68), "adxl345": (0x00, 0xE5), "analog": (0, 0)}  # register, value
MUX_ADDRESS = 0x70
OPEN_PIN_COUNTS = 323.0  # an analog pin with nothing on it can be as steady as a sensor, and read much like one
OPEN_PIN_NOISE_COUNTS = 0.4
_NOISE_ROWS = 256
ANALOG = SENSOR_KINDS["analog"]


def read_time_us(setup: SensorSetup, i2c_khz: int) -> int:
    """The slot that the firmware gives one sensor."""
    if setup.kind == ANALOG:
        return 136
    return 496 if i2c_khz == 400 else 1320


class SensorBank:
    """The plant's sensors as the firmware finds them on its bus and pins."""

    def __init__(self, plant: Plant) -> None:
        self._plant = plant
        self.trouble: Mapping[int, str] = {}  # an injected fault for some of the plant's sensors
        self.reseed(None)
        self.select((), (), ())

    def reseed(self, seed: int | None) -> None:
        """Start the noise afresh."""
        self._rng = np.random.default_rng(seed)
        self._row = _NOISE_ROWS

    def find(self, channel: int, address: int, analog: bool = False) -> int | None:
        """Which of the plant's sensors answers there. One straight on the bus answers on every channel."""
        for i, sensor in enumerate(self._plant.sensors):
            wiring = sensor.wiring
            there = wiring.bus_address == address and wiring.mux_channel in (None, channel)
            if there and (wiring.part == "analog") == analog and self.trouble.get(i) != "dead-sensor":
                return i
        return None

    def answers(self, setup: SensorSetup) -> int | None:
        """Which of the plant's sensors this setup would read, if the part there is of its kind."""
        i = self.find(setup.channel, setup.address, setup.kind == ANALOG)
        kind = SENSOR_KINDS["adxl345"] if setup.kind == SLOW_ADXL345 else setup.kind
        return i if i is not None and SENSOR_KINDS[self._plant.sensors[i].wiring.part] == kind else None

    def identity(self, sensor: int) -> int:
        """What a sensor's identity register holds."""
        return _IDENTITY[self._plant.sensors[sensor].wiring.part][1]

    def probe(self, channel: int, address: int, register: int) -> int | None:
        """The value of a register, or None if nothing answers there."""
        has_mux = any(sensor.wiring.mux_channel is not None for sensor in self._plant.sensors)
        if channel != NO_MUX and not has_mux:
            return None
        if address == MUX_ADDRESS and has_mux:
            return register
        i = self.find(channel, address)
        if i is None:
            return None
        where, value = _IDENTITY[self._plant.sensors[i].wiring.part]
        return value if register == where else 0

    def select(self, setups: Sequence[SensorSetup], found: Sequence[int | None], offsets_us: Sequence[int]) -> None:
        """Choose what `read` reads. ``found`` is None for an analog pin with nothing on it, which floats."""
        self._found = list(found)
        columns = []
        for slot, (setup, i) in enumerate(zip(setups, found, strict=True)):
            for axis in (axis for axis in range(3) if setup.axes >> axis & 1):
                if i is None:
                    columns.append((slot, 0.0, OPEN_PIN_COUNTS, OPEN_PIN_NOISE_COUNTS, 0, 1023, 0.0))
                    continue
                sensor = self._plant.sensors[i]
                part = sensor.wiring.model_copy(update={"range_g": setup.range_g})
                counts = part.sensitivity / G_M_S2
                zero = sensor.rest_m_s2[axis] * counts + (338 if setup.kind == ANALOG else 0)  # half of 3.3 V
                tipped = 0.9 * part.sensitivity * (axis == part.axis_index and part.level != "table")
                noise = sensor.noise_m_s2 * counts
                columns.append((slot, sensor.gain[axis] * counts, zero, noise, *part.count_limits, tipped))
        slots, gain, self._zero, self._noise, self._low, self._high, self._tipped = np.reshape(columns, (-1, 7)).T
        self._slots = slots.astype(int)
        rows = self._plant.observer([i or 0 for i in found], [offset / 1e6 for offset in offsets_us])
        self._observer = gain[:, None] * rows[self._slots]
        self._row = _NOISE_ROWS

    def read(self, state: Array) -> tuple[int, tuple[int, ...]]:
        """A bit for each sensor that did not answer, and the counts."""
        if self._row == _NOISE_ROWS:
            self._offsets = self._zero + self._noise * self._rng.standard_normal((_NOISE_ROWS, len(self._zero)))
            self._row = 0
        signal = self._observer.dot(state)  # for so few numbers, much quicker than @
        offsets = self._offsets[self._row]
        self._row += 1
        missing = 0
        for slot, i in enumerate(self._found if self.trouble else ()):
            kind = self.trouble.get(-1 if i is None else i)
            own = self._slots == slot
            if kind == "dead-sensor" and i is not None and self._plant.sensors[i].wiring.part == "analog":
                signal[own] = OPEN_PIN_COUNTS - self._zero[own]  # the firmware cannot tell
            elif kind in ("dead-sensor", "stuck-bus", "frozen-sensor"):
                signal[own] = offsets[own] = 0
                missing |= (kind != "frozen-sensor") << slot
            elif kind == "clipping-sensor":  # as if it had dropped to a far smaller range
                signal[own] *= 16
            elif kind == "fallen-building":
                signal[own] = self._tipped[own]
        counts = np.minimum(np.maximum(np.rint(signal + offsets), self._low), self._high)
        return missing, tuple(counts.astype(int).tolist())

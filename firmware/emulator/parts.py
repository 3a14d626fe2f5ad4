"""Accelerometers at the level of their registers."""

import math
import random
import struct
from collections.abc import Callable

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.sim.as_built import BuiltSensor

# (time, window) -> acceleration along the travel: its mean over the window, or with none, behind the simulator's filter
Feel = Callable[[float, float], float]

_CLOCK_ERROR = 0.01  # of a part's own oscillator, either way


class Accelerometer:
    """What every emulated sensor shares: gain, gravity, noise and injected trouble."""

    NOISE_G_RTHZ: float

    def __init__(self, built: BuiltSensor, feel: Feel, rng: random.Random, noise: float) -> None:
        self.wiring = built.wiring
        self.trouble: str | None = None  # the kind of an injected fault
        self._feel = feel
        self._rng = rng
        self._gain = (built.gain / G_M_S2).tolist()
        self._rest_g = (built.rest_m_s2 / G_M_S2).tolist()
        self._noise_g_rthz = noise * self.NOISE_G_RTHZ

    def _sense_g(self, time_s: float, window_s: float = 0.0) -> list[float]:
        along = self._feel(time_s, window_s)
        if self.trouble == "clipping-sensor":
            along *= 16
        elif self.trouble == "fallen-building":
            along = 0.9 * G_M_S2
        noise = self._noise_g_rthz * math.sqrt(0.5 / (window_s or 1 / TICK_HZ))
        gauss = self._rng.gauss
        return [gain * along + rest + gauss(0, noise) for gain, rest in zip(self._gain, self._rest_g, strict=True)]


class Analog(Accelerometer):
    """An ADXL335, centred on half of 3.3 V."""

    NOISE_G_RTHZ = 150e-6
    _last_mv = 0

    def millivolts(self, time_s: float) -> int:
        if self.trouble != "frozen-sensor":
            swing_mv = self._sense_g(time_s)[0] * self.wiring.sensitivity * 5000 / 1024
            self._last_mv = min(3300, max(0, round(1652 + swing_mv)))
        return self._last_mv


class I2cPart(Accelerometer):
    """Registers behind a pointer that counts up. New data comes at the pace of the part's own clock."""

    DATA: int
    IDENTITY: int

    def __init__(self, built: BuiltSensor, feel: Feel, rng: random.Random, noise: float, identity: int) -> None:
        super().__init__(built, feel, rng, noise)
        self.identity = identity
        self._clock = 1 + rng.uniform(-_CLOCK_ERROR, _CLOCK_ERROR)
        self._phase = rng.random()
        self.holds: str | None = None  # "sda" or "scl", held low for good
        self.clocks_owed = 0  # stuck in the middle of a byte, holding SDA until clocked out of it
        self.power_up()

    def power_up(self) -> None:
        self.registers = bytearray(256)
        self.registers[self.IDENTITY] = self.identity
        self._pointer = 0
        self._pointed = False
        self._awake_s = math.inf

    def begin(self, reading: bool, time_s: float) -> None:
        self._pointed = False
        if reading and time_s >= self._awake_s and self.trouble != "frozen-sensor":
            rate = self._rate_hz() * self._clock
            made_s = (math.floor(time_s * rate + self._phase) - self._phase) / rate
            self.registers[self.DATA : self.DATA + 6] = self._measure(made_s)

    def write(self, value: int, time_s: float) -> None:
        if not self._pointed:
            self._pointer = value
            self._pointed = True
            return
        if self._pointer != self.IDENTITY and not self.DATA <= self._pointer < self.DATA + 6:
            self.registers[self._pointer] = value
        self._awake_s = min(self._awake_s, time_s + self._start_up_s()) if self._measuring() else math.inf
        self._pointer = (self._pointer + 1) & 0xFF

    def read(self) -> int:
        value = self.registers[self._pointer]
        self._pointer = (self._pointer + 1) & 0xFF
        return value

    def _measuring(self) -> bool:
        raise NotImplementedError

    def _start_up_s(self) -> float:
        raise NotImplementedError

    def _rate_hz(self) -> float:
        raise NotImplementedError

    def _measure(self, time_s: float) -> bytes:
        raise NotImplementedError


def _counts(values_g: list[float], per_g: float, full: int) -> list[int]:
    counts = [round(value * per_g) for value in values_g]
    return counts if -full <= min(counts) and max(counts) < full else [min(full - 1, max(-full, n)) for n in counts]


class Mpu6050(I2cPart):
    """Any identity but 0x68 behaves as an MPU-6500, which resets awake and has a slower filter of its own."""

    DATA = 0x3B
    IDENTITY = 0x75
    NOISE_G_RTHZ = 400e-6

    def power_up(self) -> None:
        super().power_up()
        self.registers[0x6B] = 0x40 if self.identity == 0x68 else 0x01
        if self._measuring():
            self._awake_s = 0.0  # with no pause, which would give the reset away

    def _measuring(self) -> bool:
        return not self.registers[0x6B] & 0x40

    def _start_up_s(self) -> float:
        return 0.03

    def _rate_hz(self) -> float:
        return 1000 / (1 + self.registers[0x19])

    def _measure(self, time_s: float) -> bytes:
        filtered = self.registers[0x1A if self.identity == 0x68 else 0x1D] & 7 == 3
        per_g = 16384 >> (self.registers[0x1C] >> 3 & 3)
        if filtered and self.identity != 0x68:
            time_s -= 0.0118 - 0.0049  # the simulator's filter is the MPU-6050's
        return struct.pack(">3h", *_counts(self._sense_g(time_s, 0 if filtered else 0.001), per_g, 32768))


class Adxl345(I2cPart):
    """Each value is the mean over one period of its data rate, which gives about half that rate of bandwidth."""

    DATA = 0x32
    IDENTITY = 0x00
    NOISE_G_RTHZ = 290e-6

    def power_up(self) -> None:
        super().power_up()
        self.registers[0x2C] = 0x0A

    def _measuring(self) -> bool:
        return bool(self.registers[0x2D] & 8)

    def _start_up_s(self) -> float:
        return 0.0011 + 1 / self._rate_hz()

    def _rate_hz(self) -> float:
        return 3200 / (1 << (15 - (self.registers[0x2C] & 15)))

    def _measure(self, time_s: float) -> bytes:
        doublings = self.registers[0x31] & 3
        full_resolution = self.registers[0x31] & 8
        per_g, full = (256, 512 << doublings) if full_resolution else (256 >> doublings, 512)
        return struct.pack("<3h", *_counts(self._sense_g(time_s, 1 / self._rate_hz()), per_g, full))

"""The I2C bus with its TCA9548A, and the ADC pins."""

import random
from collections.abc import Callable, Sequence

from emulator.chip import CPU_HZ, Event, World
from emulator.parts import Accelerometer, Analog, I2cPart
from shaketable.sim.sensors import OPEN_PIN_COUNTS, OPEN_PIN_NOISE_COUNTS

_MUX_ADDRESS = 0x70
_MV_PER_COUNT = 5000 / 1024
_ECHO = 0.5  # the ADC's capacitor shares its charge with an open pin, which so follows the pin that was read before it


class Bus:
    """Answers the chip's I2C events and ADC conversions from the parts that are wired to it."""

    def __init__(self, parts: Sequence[Accelerometer], world: World) -> None:
        self._world = world
        self._parts = [  # each with the mask of its channel, or 0 on the main bus, and its address
            (part, 0 if part.wiring.mux_channel is None else 1 << part.wiring.mux_channel, part.wiring.bus_address)
            for part in parts
            if isinstance(part, I2cPart)
        ]
        self._pins = {part.wiring.bus_address: part for part in parts if isinstance(part, Analog)}
        self.has_mux = any(part.wiring.mux_channel is not None for part in parts)
        self.mux_reset_wired = True
        self.holds: str | None = None  # "sda" or "scl": a short on the board's side of the mux
        self._open = self._wanted = 0  # masks of channels
        self._to_mux = False
        self._listening: Sequence[I2cPart] = ()
        self._floating = random.Random(0)
        self._held_mv = 0.0
        # Looked up, not tested one by one: the chip asks ten thousand times a second.
        self._answers: dict[int, Callable[[int], int | None]] = {
            Event.ADDRESS.value: self._address,
            Event.WRITE.value: self._write,
            Event.READ.value: self._read,
            Event.STOP.value: self._stop,
            Event.MUX_RESET.value: self._mux_reset,
            Event.CLOCK.value: self._clock,
            Event.MILLIVOLTS.value: self._millivolts,
        }
        self.settle()

    def settle(self) -> None:
        """Work out who is connected and which lines are low. Call it after changing a part."""
        self._at: dict[int, list[I2cPart]] = {}
        sda_low = self.holds == "sda"
        scl_low = self.holds == "scl"
        for part, channel, address in self._parts:
            if (not channel or self._open & channel) and part.trouble != "dead-sensor":
                self._at.setdefault(address, []).append(part)
                sda_low = sda_low or part.clocks_owed > 0 or part.holds == "sda"
                scl_low = scl_low or part.holds == "scl"
        self._world.sda_low = sda_low
        self._world.scl_low = scl_low

    def answer(self, event: int, value: int) -> int:
        return self._answers[event](value) or 0

    def _address(self, value: int) -> bool:
        self._to_mux = self.has_mux and value >> 1 == _MUX_ADDRESS
        self._listening = self._at.get(value >> 1, ())
        for part in self._listening:
            part.begin(value & 1 == 1, self._world.cycle / CPU_HZ)
        return self._to_mux or bool(self._listening)

    def _write(self, value: int) -> bool:
        if self._to_mux:
            self._wanted = value
        for part in self._listening:
            part.write(value, self._world.cycle / CPU_HZ)
        return self._to_mux or bool(self._listening)

    def _read(self, _: int) -> int:
        byte = self._wanted if self._to_mux else 0xFF
        for part in self._listening:
            byte &= part.read()  # open drain: parts that share an address garble each other
        return byte

    def _stop(self, _: int) -> None:
        if self._open != self._wanted:
            self._open = self._wanted
            self.settle()

    def _mux_reset(self, _: int) -> None:
        if self.mux_reset_wired:
            self._open = self._wanted = 0
        self.settle()

    def _clock(self, _: int) -> None:
        for parts in self._at.values():
            for part in parts:
                part.clocks_owed = max(0, part.clocks_owed - 1)
        self.settle()

    def _millivolts(self, pin: int) -> int:
        sensor = self._pins.get(pin)
        if sensor is None or sensor.trouble == "dead-sensor":
            own_mv = self._floating.gauss(OPEN_PIN_COUNTS, OPEN_PIN_NOISE_COUNTS) * _MV_PER_COUNT
            self._held_mv += (1 - _ECHO) * (own_mv - self._held_mv)
        else:
            self._held_mv = sensor.millivolts(self._world.cycle / CPU_HZ)
        return round(self._held_mv)

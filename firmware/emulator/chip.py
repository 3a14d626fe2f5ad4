"""The binding to native/."""

import ctypes
import functools
import weakref
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_void_p
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from emulator.build import built

CPU_HZ = 16_000_000
FLASH_BYTES = 32768
POWER_ON = 1
RESET_PIN = 2
_PLANT_STEP_CYCLES = 2000
PLANT_STEP_S = _PLANT_STEP_CYCLES / CPU_HZ
_HISTORY = 256
_LINE_BYTES = 65536


class Event(IntEnum):
    """What the chip asks of the parts wired to it."""

    ADDRESS = 0
    WRITE = 1
    READ = 2
    STOP = 3
    MUX_RESET = 4
    CLOCK = 5
    MILLIVOLTS = 6


class World(ctypes.Structure):
    """What the chip and Python share; the same fields as in native/chip.h."""

    _fields_ = tuple(
        (name, c_int64)
        for name in (
            *("cycle", "asleep_cycles", "overruns", "resets", "watchdog_resets"),
            *("motor_steps", "switch_steps", "host_baud", "forced_inputs"),
            *("stalled", "reversed", "sda_low", "scl_low", "tracing"),
        )
    )


_Ask = ctypes.CFUNCTYPE(c_int, c_int, c_int)
_Doubles = np.ctypeslib.ndpointer(np.float64, flags="C")


@functools.cache
def _library() -> ctypes.CDLL:
    # Keeps the interpreter's lock: giving it up around each of thousands of calls a second costs more than it frees.
    library = ctypes.PyDLL(str(built("libemulator.so")))
    signatures: dict[str, tuple[type | None, list[type]]] = {
        "chip_free": (None, []),
        "chip_reset": (None, [c_int]),
        "chip_run_until": (None, [c_int64]),
        "chip_hang": (None, [c_int]),
        "chip_freeze": (None, [c_int64]),
        "chip_flash": (c_void_p, []),
        "chip_untouched_ram": (c_int, []),
        "chip_write": (None, [c_char_p, c_int]),
        "chip_read": (c_int, [c_char_p]),
        "chip_empty_line": (None, []),
        "chip_trace": (POINTER(c_int64), [POINTER(c_int64)]),
        "plant_attach": (None, [c_int, c_int, c_int, c_int64, c_double, *[_Doubles] * 4]),
        "plant_output": (c_double, [c_int, c_double, c_double]),
        "plant_place": (None, [c_int64]),
    }
    for name, (result, arguments) in signatures.items():
        function = getattr(library, name)
        function.restype = result
        function.argtypes = [c_void_p, *arguments]
    library.chip_new.restype = c_void_p
    library.chip_new.argtypes = [c_char_p, c_int, c_char_p, c_int, _Ask]
    return library


class Chip:
    """An ATmega328P in simavr, with its serial line, pins and plant."""

    def __init__(self, flash: bytes, start: int, eeprom: bytes, ask: Callable[[int, int], int]) -> None:
        self._c = _library()
        self._ask = _Ask(ask)
        self._chip = self._c.chip_new(flash.ljust(FLASH_BYTES, b"\xff"), start, eeprom, len(eeprom), self._ask)
        weakref.finalize(self, self._c.chip_free, self._chip).atexit = False
        self.world = World.from_address(self._chip)
        self._buffer = ctypes.create_string_buffer(_LINE_BYTES)

    def attach_plant(
        self, transition: NDArray[np.float64], observer: NDArray[np.float64], speed_state: int, step_m: float
    ) -> None:
        outputs, states = observer.shape
        self.state = np.zeros(states)
        self._arrays = (transition.copy(), observer.copy(), self.state, np.zeros((_HISTORY, outputs)))
        speed = step_m / PLANT_STEP_S
        self._c.plant_attach(self._chip, states, outputs, speed_state, _PLANT_STEP_CYCLES, speed, *self._arrays)

    def output(self, row: int, time_s: float, window_s: float) -> float:
        return float(self._c.plant_output(self._chip, row, time_s, window_s))

    def place(self, motor_steps: int) -> None:
        self._c.plant_place(self._chip, motor_steps)

    def reset(self, cause: int) -> None:
        self._c.chip_reset(self._chip, cause)

    def run_until(self, cycle: int) -> None:
        self._c.chip_run_until(self._chip, cycle)

    def write(self, data: bytes) -> None:
        self._c.chip_write(self._chip, data, len(data))

    def read(self) -> bytes:
        return ctypes.string_at(self._buffer, self._c.chip_read(self._chip, self._buffer))

    def empty_line(self) -> None:
        self._c.chip_empty_line(self._chip)

    def hang(self, *, interrupts_on: bool) -> None:
        """Send the main loop into an endless spin."""
        self._c.chip_hang(self._chip, interrupts_on)

    def freeze(self, seconds: float) -> None:
        """Hold the processor, but not its timers."""
        self._c.chip_freeze(self._chip, round(seconds * CPU_HZ))

    @property
    def flash(self) -> bytes:
        return ctypes.string_at(self._c.chip_flash(self._chip), FLASH_BYTES)

    @property
    def untouched_ram(self) -> int:
        """Bytes that neither variables nor the stack have used since power-on."""
        return int(self._c.chip_untouched_ram(self._chip))

    def trace(self) -> NDArray[np.int64]:
        count = c_int64()
        entries = self._c.chip_trace(self._chip, ctypes.byref(count))
        return np.array(np.ctypeslib.as_array(entries, (count.value,)) if count.value else [], np.int64)

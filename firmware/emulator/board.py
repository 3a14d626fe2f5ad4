"""A whole emulated rig. Its time passes only in ``advance``."""

import heapq
import itertools
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from intelhex import IntelHex, IntelHexError
from scipy.linalg import expm

from emulator.build import SHIPPED_HEX, built
from emulator.bus import Bus
from emulator.chip import CPU_HZ, FLASH_BYTES, PLANT_STEP_S, POWER_ON, RESET_PIN, Chip
from emulator.parts import Accelerometer, Adxl345, Analog, Feel, I2cPart, Mpu6050
from emulator.trace import Trace
from shaketable.core.errors import InputError
from shaketable.core.units import TICK_HZ
from shaketable.device.wire.codes import TRIAL_RUN, Command
from shaketable.device.wire.framing import Deframer
from shaketable.rig import TABLE, Rig
from shaketable.rig.simulated import InjectedFault
from shaketable.sim.as_built import SWITCH_MARGIN_M, built_steps_per_m
from shaketable.sim.faults import SerialLine, forced_inputs, in_force
from shaketable.sim.plant import Plant

BOOTLOADERS = {"optiboot": 0x7E00, "old-nano": 0x7800}  # where each begins
_LABEL = b"EMUL"  # in EEPROM; the firmware then calls itself emulated


def flash_image(firmware: Path | bytes | None, bootloader: str | None) -> bytes:
    """The chip's whole flash, with this firmware and this bootloader."""
    room = BOOTLOADERS[bootloader] if bootloader else FLASH_BYTES
    if isinstance(firmware, Path):
        try:
            image = IntelHex(str(firmware))
        except (OSError, ValueError, IntelHexError) as error:
            raise InputError(f"Cannot read the firmware: {error}", "Give an Intel hex file.", firmware) from None
        if (image.maxaddr() or 0) >= room:
            raise InputError("The firmware does not fit the flash.", "Give one built for an Uno.", firmware)
        firmware = bytes(image.tobinstr(0, size=room))
    boot = IntelHex(str(built(f"{bootloader}.hex"))).tobinstr(room, FLASH_BYTES - 1) if bootloader else b""
    return (firmware or b"").ljust(room, b"\xff") + bytes(boot)


class EmulatedRig:
    """``firmware`` is a hex file, raw bytes, or None for empty flash. MPU-6050s answer with ``mpu_identity``."""

    def __init__(
        self,
        rig: Rig,
        *,
        firmware: Path | bytes | None = SHIPPED_HEX,
        bootloader: str | None = None,
        mpu_identity: int = 0x68,
        labelled: bool = True,
        trace: bool = False,
    ) -> None:
        self.rig = rig
        self.faults: Sequence[InjectedFault] = rig.simulated.faults
        start = BOOTLOADERS[bootloader] if bootloader else 0
        eeprom = _LABEL if labelled else b"\xff"
        self.chip = Chip(flash_image(firmware, bootloader), start, eeprom, lambda *ask: self.bus.answer(*ask))
        self.world = world = self.chip.world
        world.tracing = trace
        world.reversed = rig.table.reverse
        if rig.table.switches:
            world.switch_steps = math.ceil((rig.table.stroke_mm / 1000 + SWITCH_MARGIN_M) * built_steps_per_m(rig))
            world.motor_steps = round(0.1 * world.switch_steps)  # where it was left
        self.parts = self._wire_up(mpu_identity)
        self.bus = Bus(list(self.parts.values()), world)
        self._appointments: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._active: tuple[InjectedFault, ...] = ()
        self.on_run: Callable[[], object] = lambda: None  # called when the host starts a run, but for the first trial
        self.reset(POWER_ON)

    def _wire_up(self, mpu_identity: int) -> dict[str, Accelerometer]:
        plant = Plant(self.rig)
        levels = (TABLE, *plant.levels)
        count = len(plant.sensors)
        unfiltered = [plant.system[len(levels) + levels.index(sensor.wiring.level)] for sensor in plant.sensors]
        observer = np.vstack([unfiltered, np.eye(len(plant.system))[plant.readings]])
        step_m = 1 / built_steps_per_m(self.rig)
        self.chip.attach_plant(expm(plant.system * PLANT_STEP_S), observer, plant.motor_speed, step_m)

        def feeler(i: int) -> Feel:
            return lambda time_s, window_s: self.chip.output(i if window_s else i + count, time_s, window_s)

        parts: dict[str, Accelerometer] = {}
        for i, sensor in enumerate(plant.sensors):
            wiring = sensor.wiring
            rng = random.Random(f"{self.rig.simulated.seed} {wiring.mux_channel} {wiring.bus_address}")
            noise = self.rig.simulated.noise
            if wiring.part == "analog":
                parts[wiring.level] = Analog(sensor, feeler(i), rng, noise)
            elif wiring.part == "adxl345":
                parts[wiring.level] = Adxl345(sensor, feeler(i), rng, noise, 0xE5)
            else:
                parts[wiring.level] = Mpu6050(sensor, feeler(i), rng, noise, mpu_identity)
        return parts

    def reset(self, cause: int = RESET_PIN) -> None:
        """What opening the port does. Injected faults wait for the next run."""
        self.chip.empty_line()
        self.chip.reset(cause)
        self._inward = SerialLine(self.rig.simulated.latency_ms, lambda: self.now_s)
        self._outward = SerialLine(self.rig.simulated.latency_ms, lambda: self.now_s)
        self._overheard = Deframer()
        self.run_start_s = math.inf
        self._prepared = False
        self._apply(())

    @property
    def now_s(self) -> float:
        return float(self.world.cycle / CPU_HZ)

    @property
    def trace(self) -> Trace:
        return Trace.from_entries(self.chip.trace())

    def at(self, time_s: float, action: Callable[[], object]) -> None:
        """Do something at a time on the device's clock."""
        heapq.heappush(self._appointments, (time_s, next(self._order), action))

    def write(self, data: bytes) -> None:
        for payload in self._overheard.feed(data):
            if payload[0] == Command.PREPARE:
                self._prepared = payload[2:] != bytes([TRIAL_RUN])
            elif payload[0] == Command.START and self._prepared:
                self.run_start_s = self.now_s
                self._prepared = False
                self.on_run()
        self._inward.put(data, self._active)

    def read(self) -> bytes:
        return self._outward.take(self._active)

    def advance(self, seconds: float) -> None:
        end = self.world.cycle + round(seconds * CPU_HZ)
        while self.world.cycle < end:
            while self._appointments and round(self._appointments[0][0] * CPU_HZ) <= self.world.cycle:
                heapq.heappop(self._appointments)[2]()
            if (active := in_force(self.faults, self.now_s - self.run_start_s)) != self._active:
                self._apply(active)
            until = min(end, self.world.cycle + CPU_HZ // TICK_HZ)
            if self._appointments:
                until = min(until, round(self._appointments[0][0] * CPU_HZ))
            self.chip.write(self._inward.take(self._active))
            self.chip.run_until(until)
            self._outward.put(self.chip.read(), self._active)

    def _apply(self, active: tuple[InjectedFault, ...]) -> None:
        kinds = {fault.kind for fault in active}
        if any(fault.kind == "board-reset" and fault not in self._active for fault in active):
            self.chip.reset(RESET_PIN)
        self._active = active
        self.world.stalled = "stall-motor" in kinds
        self.world.forced_inputs = forced_inputs(active)
        stuck = {fault.level for fault in active if fault.kind == "stuck-bus"}
        self.bus.holds = "sda" if None in stuck else None
        last = list(self.parts)[-1]
        for level, part in self.parts.items():
            own = [f.kind for f in active if f.kind.endswith("-sensor") and (f.level or last) == level]
            fallen = "fallen-building" if "fallen-building" in kinds and level != TABLE else None
            if isinstance(part, I2cPart):
                part.holds = "sda" if level in stuck else None
                if part.trouble == "dead-sensor" and "dead-sensor" not in own:
                    part.power_up()
            part.trouble = own[0] if own else fallen
        self.bus.settle()

"""The whole simulated rig. The host reaches it through bytes, and through the side channel."""

import math
from collections.abc import Sequence

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.device.wire.codes import BAUD_RATES, TRIAL_RUN, DriveFlag, StatusFlag
from shaketable.rig import TABLE, Rig
from shaketable.rig.simulated import InjectedFault
from shaketable.sim.as_built import SWITCH_MARGIN_M, built_frame, built_steps_per_m
from shaketable.sim.collapse import Breakage
from shaketable.sim.device import SimulatedDevice
from shaketable.sim.faults import SerialLine, forced_inputs, in_force
from shaketable.sim.hand import Hand
from shaketable.sim.nonlinear import nonlinear_loads
from shaketable.sim.plant import Load, Plant
from shaketable.sim.sensors import SensorBank
from shaketable.sim.sketch import Sketch

_LOW = int(StatusFlag.LOW_SWITCH)
_HIGH = int(StatusFlag.HIGH_SWITCH)
_REVERSE = int(DriveFlag.REVERSE)  # plain integers, since arithmetic on flags is slow
_FALLEN = (InjectedFault(kind="fallen-building"),)


class SimulatedRig:
    """A device, its serial line, the table with its building, and the sensors. Time passes only in `advance`."""

    def __init__(self, rig: Rig, baud: int = BAUD_RATES[0]) -> None:
        self.rig = rig
        self._baud = baud
        self.plant = Plant(rig)
        self.faults: Sequence[InjectedFault] = rig.simulated.faults
        self.ticks = 0
        self._steps_per_m = built_steps_per_m(rig)
        self._switch_steps = (rig.table.stroke_mm / 1000 + SWITCH_MARGIN_M) * self._steps_per_m
        self.motor_steps = round(0.1 * self._switch_steps) if rig.table.switches else 0  # where it was left
        self._sensors = SensorBank(self.plant)
        self._own_loads = nonlinear_loads(rig)
        self._breakage = Breakage(rig, self.plant)
        self.sketch = Sketch(rig.sensors, self.plant) if rig.sensors.kind == "text" else None
        self.hand: Hand | None = None
        self._next_run: tuple[int, Sequence[Load]] | None = None
        self.reset()

    def reset(self) -> None:
        """What opening the port does. Injected faults wait for the next run."""
        self.device = SimulatedDevice(self._sensors, self._baud)
        self._inward = SerialLine(self.rig.simulated.latency_ms, lambda: self.ticks / TICK_HZ)
        self._outward = SerialLine(self.rig.simulated.latency_ms, lambda: self.ticks / TICK_HZ)
        self._run_start = math.inf
        self._active: tuple[InjectedFault, ...] = ()
        self._apply(())

    def arrange_next_run(self, noise_seed: int, loads: Sequence[Load] = ()) -> None:
        """Begin the next run with the building at rest and known noise, so that it can be repeated exactly."""
        self._next_run = noise_seed, loads
        if self.sketch is not None:
            self._rest()
            self.sketch.restart(noise_seed)

    def push_by_hand(self, seed: int) -> None:
        """From now on a hand pushes the table, or plucks the roof if no sensor would know what the table did."""
        self.arrange_next_run(seed)
        self._begin_run()
        self.hand = Hand(seed)
        if all(sensor.wiring.level != TABLE for sensor in self.plant.sensors):
            frame = built_frame(self.rig)
            roof = frame.floor_slice.stop - 1
            self.plant.loads.append(self.hand.pluck(roof, 0.1 * G_M_S2 * sum(frame.mass_kg)))
            self.hand = None

    def write(self, data: bytes) -> None:
        """Bytes from the host."""
        self._inward.put(data, self._active)

    def read(self) -> bytes:
        """Bytes for the host."""
        return self._outward.take(self._active)

    def advance(self, ticks: int = 1) -> None:
        """Let this many ticks pass."""
        for _ in range(ticks):
            self._tick()
            self.ticks += 1

    def _tick(self) -> None:
        if arrived := self._inward.take(self._active, self._baud // 10 // TICK_HZ):
            self.device.receive(arrived)
        if self.device.starting and self.device.drive.run == TRIAL_RUN:
            self._sensors.reseed(self.rig.simulated.seed + self.ticks)  # so that its verdict repeats
        elif self.device.starting:
            self._begin_run()
        time_s = (self.ticks - self._run_start) / TICK_HZ
        self._breakage.watch()
        fallen = _FALLEN if self._breakage.broken else ()
        if (active := in_force(self.faults, time_s) + fallen) != self._active:
            self._apply(active)

        inputs = self._forced_inputs
        if abs(self.motor_steps) >= self._switch_steps:
            inputs |= _HIGH if self.motor_steps > 0 else _LOW
        steps = self.device.step(inputs)
        if steps and bool(self.device.drive.setup.flags & _REVERSE) != self.rig.table.reverse:
            steps = -steps
        steps *= self._motor_turns
        self.motor_steps += steps
        moved_m = steps / self._steps_per_m
        if self.hand is not None:
            moved_m += self.hand.table_m(time_s + 1 / TICK_HZ) - self.hand.table_m(time_s)
        state = self.plant.advance(moved_m * TICK_HZ, time_s)
        if self.sketch is not None:
            self.sketch.tick(state)
        self._outward.put(self.device.report(state), self._active)

    def _begin_run(self) -> None:
        self._run_start = self.ticks
        self._breakage.stand_up()
        self.plant.loads = list(self._own_loads)
        if self._next_run is not None:
            (seed, loads) = self._next_run
            self._next_run = None
            self._rest()
            self.plant.loads += loads
            self._sensors.reseed(seed)
            self._inward.reseed(f"in {seed}")
            self._outward.reseed(f"out {seed}")

    def _rest(self) -> None:
        """Stand the building upright and still, as if it had never yielded."""
        self.plant.rest()
        self._own_loads = nonlinear_loads(self.rig)
        self.plant.loads = list(self._own_loads)

    def _apply(self, active: tuple[InjectedFault, ...]) -> None:
        kinds = {fault.kind for fault in active}
        if any(fault.kind == "board-reset" and fault not in self._active for fault in active):
            self.device = SimulatedDevice(self._sensors, self._baud)
        self._active = active
        self._forced_inputs = forced_inputs(active)
        self._motor_turns = not kinds & {"stall-motor", "stop-button"}  # the button cuts the motor's power
        levels = [sensor.wiring.level for sensor in self.plant.sensors]
        trouble: dict[int, str] = {}
        for fault in active:
            if fault.kind.endswith("-sensor"):
                trouble[levels.index(fault.level or levels[-1])] = fault.kind
            elif fault.kind == "stuck-bus":
                trouble |= dict.fromkeys(range(len(levels)), fault.kind)
            elif fault.kind == "fallen-building":
                trouble |= {i: fault.kind for i, level in enumerate(levels) if level != "table"}
        self._sensors.trouble = trouble

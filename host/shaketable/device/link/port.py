"""What a conversation needs from a port, and the simulated rig as one."""

import time
from typing import Protocol

from shaketable.core.units import TICK_HZ
from shaketable.rig import Rig
from shaketable.sim.machine import SimulatedRig
from shaketable.sim.sketch import Sketch


class ReadingPort(Protocol):
    name: str

    def read(self) -> bytes:
        """Whatever has come, after waiting a few ticks at most."""

    def now(self) -> float:
        """The clock for time-outs, in seconds."""

    def close(self) -> None: ...


class Port(ReadingPort, Protocol):
    def write(self, data: bytes) -> None: ...

    def next_baud(self) -> bool:
        """Change to the next rate worth trying, if there is one."""


class SimulatedPort:
    """The simulated rig in this process. Its time passes only in ``read``, so pacing cannot change a sample."""

    name = "the simulated rig"
    _TICKS = 4

    def __init__(self, rig: Rig) -> None:
        self.machine = SimulatedRig(rig)
        self.paced = False
        self.slack_s = 0.0  # how far ahead of the clock it may run before it sleeps
        self._due = 0.0

    def write(self, data: bytes) -> None:
        self.machine.write(data)

    def read(self) -> bytes:
        if self.paced:
            self._due = max(self._due + self._TICKS / TICK_HZ, time.monotonic() - 0.1)
            if (ahead_s := self._due - time.monotonic()) > self.slack_s:
                time.sleep(ahead_s)
        self.machine.advance(self._TICKS)
        return self.machine.read()

    def now(self) -> float:
        return self.machine.ticks / TICK_HZ

    def next_baud(self) -> bool:
        return False

    def close(self) -> None:
        pass


class SimulatedSketchPort:
    """The simulated rig's sketch. Its time passes with that of the rig's own port."""

    name = "the simulated sketch"

    def __init__(self, sketch: Sketch, rig_port: SimulatedPort) -> None:
        self._sketch, self._rig_port = sketch, rig_port

    def read(self) -> bytes:
        return self._sketch.read()

    def now(self) -> float:
        return self._rig_port.now()

    def close(self) -> None:
        pass

"""The simulated rig as a port in this process."""

import time
from collections.abc import Sequence

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.device.link.port import ReadingPort
from shaketable.rig import Rig
from shaketable.sim.machine import SimulatedRig
from shaketable.sim.plant import sampled_load
from shaketable.sim.side_channel import SideChannel
from shaketable.sim.sketch import Sketch

_TICKS_PER_READ = 4
_CATCH_UP_S = 0.1  # after a longer pause, the clock slips


class SimulatedPort(SideChannel):
    """A `Port` whose time passes only in ``read``, so that pacing cannot change a sample."""

    name = "the simulated rig"

    def __init__(self, rig: Rig) -> None:
        self.machine = SimulatedRig(rig)
        self.hurry = False
        self._real_time = False
        self._slack_s = 0.0
        self._due_s = 0.0

    def write(self, data: bytes) -> None:
        self.machine.write(data)

    def read(self) -> bytes:
        ticks = 1 if self.hurry else _TICKS_PER_READ
        if self._real_time:
            self._wait_for_the_clock(ticks)
        self.machine.advance(ticks)
        return self.machine.read()

    def now(self) -> float:
        return self.machine.ticks / TICK_HZ

    def next_baud(self) -> bool:
        return False

    def close(self) -> None:
        pass

    def sketch_port(self) -> ReadingPort:
        """The port of the second board, of a rig whose sensors print text."""
        assert self.machine.sketch is not None
        return _SketchPort(self.machine.sketch, self)

    def prepare_run(self, noise_seed: int, forces_n: Sequence[Array] = ()) -> None:
        self.machine.arrange_next_run(noise_seed, [sampled_load(force_n) for force_n in forces_n])

    def start_pushing(self, seed: int) -> None:
        self.machine.push_by_hand(seed)

    def stop_pushing(self) -> None:
        self.machine.hand = None

    def pace(self, real_time: bool, slack_s: float = 0.0) -> None:
        self._real_time = real_time
        self._slack_s = slack_s

    def _wait_for_the_clock(self, ticks: int) -> None:
        self._due_s = max(self._due_s + ticks / TICK_HZ, time.monotonic() - _CATCH_UP_S)
        ahead_s = self._due_s - time.monotonic()
        if ahead_s > self._slack_s:
            time.sleep(ahead_s)


class _SketchPort:
    """The simulated rig's sketch. Its time passes with that of the rig's own port."""

    name = "the simulated sketch"

    def __init__(self, sketch: Sketch, rig_port: SimulatedPort) -> None:
        self._sketch = sketch
        self._rig_port = rig_port

    def read(self) -> bytes:
        return self._sketch.read()

    def now(self) -> float:
        return self._rig_port.now()

    def close(self) -> None:
        pass

"""A user's own sketch on a second board, printing the simulated rig's sensors as lines of text."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import COUNTER, TICK_HZ, TIME_COLUMNS
from shaketable.device.wire.text_lines import SIMULATED_BANNER
from shaketable.rig.sensors import Sensors
from shaketable.sim.plant import Plant

_EVERY = 2  # ticks, for 100 lines a second
_BANNER_EVERY = 20  # lines: a host may start to listen at any time, and must learn that this is no real rig


class Sketch:
    """Prints a line at every other tick."""

    def __init__(self, sensors: Sensors, plant: Plant) -> None:
        self._sensors = sensors
        self._plant = plant
        self.restart(None)

    def restart(self, seed: int | None) -> None:
        """Begin again from time zero, with this noise."""
        self._ticks = 0
        self._out = bytearray()
        self._rng = np.random.default_rng(seed)

    def tick(self, state: Array) -> None:
        """Take the plant's state at a tick."""
        line, due = divmod(self._ticks, _EVERY)
        self._ticks += 1
        if due:
            return
        if line % _BANNER_EVERY == 0:
            self._out += f"{SIMULATED_BANNER}\r\n".encode()
        fields = {
            name: f"{line * _EVERY / TICK_HZ / unit_s:.{3 if unit_s == 1 else 0}f}"
            for name, unit_s in TIME_COLUMNS.items()
        }
        fields[COUNTER] = str(line % 256)
        for sensor, reading in zip(self._plant.sensors, state[self._plant.readings], strict=True):
            axis = sensor.wiring.axis_index
            value = (
                sensor.gain[axis] * reading + sensor.rest_m_s2[axis] + sensor.noise_m_s2 * self._rng.standard_normal()
            )
            fields[sensor.wiring.level] = f"{value / self._sensors.scale_m_s2:.4f}"
        self._out += (",".join(fields.get(name, "0") for name in self._sensors.columns or ()) + "\r\n").encode()
        del self._out[:-65536]

    def read(self) -> bytes:
        """What has been printed since the last call."""
        data = bytes(self._out)
        self._out = bytearray()
        return data

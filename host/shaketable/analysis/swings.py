"""A run of positions as the estimators of vibration need it: like accelerations, with noise that is about white."""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.levels import TABLE
from shaketable.runs import Run
from shaketable.runs.manifest import RecordedPositions
from shaketable.signals.gaps import bridged
from shearframe.arguments import Mask
from shearframe.measure.positions import as_acceleration, swing_hz


@dataclass(frozen=True, eq=False)
class Swings:
    """One row for each reading, since the run's samples between them hold nothing new.

    The scale is arbitrary if the run has no lengths.

    Attributes:
        known: What the run states of them.
        position_m: (readings, sensors), with lost ones bridged.
        lost: The same shape.
        stride: The run's samples to a reading.
        sway_hz: The strongest frequency of the highest sensor against the table.
        acceleration_m_s2: What `as_acceleration` makes of the positions.
        noise_m_s2: The most that each sensor's noise can be in that, rms.
    """

    known: RecordedPositions
    position_m: Array
    lost: Mask
    rate_hz: float
    stride: int
    sway_hz: float
    acceleration_m_s2: Array
    noise_m_s2: Array

    def rows(self, window: slice) -> slice:
        """The readings within a window of the run's samples."""
        return slice(-(-window.start // self.stride), -(-window.stop // self.stride))


def swings_of(run: Run) -> Swings | None:
    """None unless all the run's sensors give positions."""
    known = run.manifest.positions
    if known is None or not run.samples:
        return None
    stride = max(round(run.rate_hz / known.rate_hz), 1)
    rate_hz = run.rate_hz / stride
    lost = run.missing[::stride]
    read_m = run.raw[::stride] * np.array([channel.scale for channel in run.manifest.channels])
    position_m = np.column_stack([bridged(*column) for column in zip(read_m.T, lost.T, strict=True)])
    sway_hz = swing_hz(position_m[:, -1] - (run.levels[0] == TABLE) * position_m[:, 0], rate_hz)
    acceleration_m_s2, gain = as_acceleration(position_m, rate_hz, sway_hz)
    return Swings(known, position_m, lost, rate_hz, stride, sway_hz, acceleration_m_s2, gain * np.array(known.noise_m))

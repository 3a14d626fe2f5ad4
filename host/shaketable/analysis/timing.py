"""The timing of each sensor, beyond what a run's manifest records."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.rig import Rig
from shaketable.runs import Manifest

_NOT_PHYSICAL = ("simulated", "emulated")


def sensor_lags_s(manifest: Manifest, rig: Rig) -> Array:
    """How much later than the table's each of a run's sensors reads, by ``rig``.

    Simulated sensors do not have the lags that a calibration found in physical ones.
    """
    lags_ms = rig.sensors.lag_ms or {}
    mark = rig.building.calibrated
    if manifest.source in _NOT_PHYSICAL and mark is not None and mark.source not in (None, *_NOT_PHYSICAL):
        lags_ms = {}
    return np.array([lags_ms.get(level, 0.0) / 1000 for level in manifest.levels])

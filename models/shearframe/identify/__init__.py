"""System identification: from measured accelerations to stiffness and damping.

`identify` fits a frame to one `Shaking` or several, and `free_decay` measures a pluck.
"""

from shearframe.identify.change import StoreyChange, stiffness_changes
from shearframe.identify.decay import Decay, free_decay
from shearframe.identify.fit import identify
from shearframe.identify.order import SensorOrder, check_sensor_order
from shearframe.identify.result import Identification
from shearframe.identify.shaking import Shaking

__all__ = [
    "Decay",
    "Identification",
    "SensorOrder",
    "Shaking",
    "StoreyChange",
    "check_sensor_order",
    "free_decay",
    "identify",
    "stiffness_changes",
]

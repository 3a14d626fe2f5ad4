"""System identification: from measured accelerations to stiffness and damping.

`identify` fits a frame to one `Shaking` or several, `identify_parts` fits a damper or an isolator on a known
frame, and `free_decay` measures a pluck.
"""

from shearframe.fitted import PartFit
from shearframe.identify.change import StoreyChange, stiffness_changes
from shearframe.identify.decay import Decay, free_decay
from shearframe.identify.fit import identify
from shearframe.identify.order import SensorOrder, check_sensor_order
from shearframe.identify.parts import identify_parts
from shearframe.identify.result import Identification
from shearframe.identify.shaking import Shaking

__all__ = [
    "Decay",
    "Identification",
    "PartFit",
    "SensorOrder",
    "Shaking",
    "StoreyChange",
    "check_sensor_order",
    "free_decay",
    "identify",
    "identify_parts",
    "stiffness_changes",
]

"""Whether a predicted response lies beyond the amplitudes at which the model was measured."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.rig.building import Building

_BEYOND_SWAY = 2.0  # of the greatest steady amplitude, which peaks pass anyway
_BEYOND_PEAK = 1.2


def beyond_calibration(building: Building, level_drift_m: Array, sway_m: float | None = None) -> list[str]:
    """A warning for each such peak, given that under each level. The roof's sway is by default the storeys' sum."""
    mark = building.calibrated
    if mark is None or not len(level_drift_m) or not np.isfinite(level_drift_m).all():
        return []
    drift_m = level_drift_m[[level.is_floor for level in building.levels]]
    if sway_m is None or building.isolator:
        sway_m = float(drift_m.sum())
    passed = []
    if mark.travel_m and building.isolator and level_drift_m[0] > _BEYOND_PEAK * mark.travel_m:
        passed.append(("The bearing travels", level_drift_m[0], mark.travel_m, "A real bearing"))
    if mark.drift_m:
        worst = int(np.argmax(drift_m / mark.drift_m))
        if drift_m[worst] > _BEYOND_PEAK * mark.drift_m[worst]:
            passed.append((f"Storey {worst + 1} drifts", drift_m[worst], mark.drift_m[worst], "A real storey"))
    elif mark.sway_m and sway_m > _BEYOND_SWAY * mark.sway_m[1]:
        passed.append(("The roof sways", sway_m, mark.sway_m[1], "Real joints"))
    return [
        f"{moves} {1000 * peak_m:.3g} mm, and the model was calibrated only up to {1000 * most_m:.3g} mm. "
        f"{real} may behave otherwise there, so calibrate as hard as you shake."
        for moves, peak_m, most_m, real in passed
    ]

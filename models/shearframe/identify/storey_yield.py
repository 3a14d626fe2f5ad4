"""Storeys that yield, as one more effect: tried where their loops show it, and kept if it predicts what was left out.

In a linear fit, yielding passes for heavy damping, late sensors and wrong masses. So it replaces that fit whole.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.identify import progress
from shearframe.identify.choice import WORTH_REFINING
from shearframe.identify.in_time import NO_FIT, TimeFit
from shearframe.identify.restoring import loops
from shearframe.identify.result import Identification
from shearframe.identify.shaking import Shaking, segments
from shearframe.identify.stepped import Storeys, overlay_of, stepped_result, with_further_effects
from shearframe.identify.verdict import listed, numbered

SHOWS = 0.5  # the most that yielding may leave of some storey's error in shear, for the frame to be stepped at all
MAY_SHOW = 0.85  # the same for each storey, to be given a strength
LEAST_DUCTILITY = 1.05  # with less, any higher strength fits as well


def with_yielding_storeys(
    found: Identification, shakings: Sequence[Shaking], known: ShearFrame, *, shared_clock: bool
) -> Identification:
    """The linear fit, or in its place a frame that yields. That needs a sensor on every floor.

    Of ``known`` only the masses, heights and walls are used.
    """
    # In the worst of many storeys, noise alone can pass for a misfit of the drift. It leaves no force unexplained.
    misfits = found.misfit > WORTH_REFINING and found.force_misfit.any()
    if len(found.sensor_floors) < known.floors or not (found.failures or misfits):
        return found
    parts = [segment for shaking in shakings for segment in segments(shaking)]
    shown = loops(parts, known.mass_kg, float(found.frequencies_hz[0]))
    stiffness, drift_m, hardening, left = np.array(shown).T
    if not (stiffness.min() > 0 and left.min() < (MAY_SHOW if found.failures or found.misfit > NO_FIT else SHOWS)):
        return found

    progress.stage("Trying storeys that yield", 0.9, 1.0)
    overlay = overlay_of(parts, replace(known, stiffness_n_per_m=stiffness), shared_clock=shared_clock)

    def fitted(storeys: Storeys) -> TimeFit:
        return storeys.fitted(overlay, storeys.start(stiffness, stiffness * drift_m, hardening))

    storeys = Storeys(known, left < MAY_SHOW)
    fit = fitted(storeys)
    yielded = overlay.peak_drift_m(fit.frame) > LEAST_DUCTILITY * fit.frame.level_yield_drift_m
    if not yielded.any():
        return found
    if (yielded != storeys.yields).any():
        storeys = Storeys(known, yielded)
        fit = fitted(storeys)
    storeys, fit = with_further_effects(storeys, fit, overlay)
    if overlay.misfit(fit.frame) > NO_FIT or not fit.predicts_better(overlay.costs(found.frame)):
        return found

    result = stepped_result(found, storeys, fit, overlay)
    findings = _findings(storeys, result.misfit, overlay.misfit(found.frame), overlay.peak_drift_m(fit.frame))
    return replace(result, model=("yielding", *result.model), findings=(*findings, *result.findings))


def _findings(storeys: Storeys, misfit: float, linear_misfit: float, peak_m: Array) -> list[str]:
    found = [
        f"The frame yields in {listed('storey', numbered(storeys.yields))}. With that the model misses {misfit:.0%} of "
        f"the drift, without it {linear_misfit:.0%}. The stiffness and the modes are those before it yields."
    ]
    if storeys.rounding:
        found.append("It yields gradually. Each strength is where its first and last slopes meet, and may be higher.")
    if elastic := numbered(~storeys.yields):
        found.append(f"No strength was reached in {listed('storey', elastic)}, where the model stays elastic.")
    drifts = ", ".join(f"{1000 * drift_m:.3g}" for drift_m in peak_m)
    found.append(
        f"The model holds up to drifts of {drifts} mm, from the lowest storey. It cannot predict a permanent set."
    )
    return found

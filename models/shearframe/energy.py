"""Where the energy of a shaking went."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError, series
from shearframe.brief import brief
from shearframe.response import Response
from shearframe.sliders import sliders_of


@dataclass(frozen=True, eq=False)
class Energy:
    """Totals so far at each sample, in joules and relative to the table. The others add up to the first.

    Attributes:
        input_j: The work of the table's inertia forces, with what the frame held at the start.
        stored_j: In motion and in springs.
        damping_j: Lost in the frame's own damping.
        dashpots_j: Lost in the dashpots of braces, the bearing and the damper.
        yielding_j: Lost as storeys or the bearing yielded.
        friction_j: Lost in friction braces.
    """

    input_j: Array
    stored_j: Array
    damping_j: Array
    dashpots_j: Array
    yielding_j: Array
    friction_j: Array

    def __repr__(self) -> str:
        return brief(self, **{name: total[-1] for name, total in vars(self).items()})


def energy_balance(response: Response, accel_m_s2: ArrayLike) -> Energy:
    """Share out the energy of a response to the table's motion, by the trapezoidal rule that Newmark's step keeps.

    Args:
        response: With a row for every step.
        accel_m_s2: The table's acceleration that gave it.

    Returns:
        The energy that came in, and where it is.
    """
    accel = series("accel_m_s2", accel_m_s2)
    if accel.size != response.time_s.size:
        raise ModelError(f"accel_m_s2 has {accel.size} samples, and the response {response.time_s.size}.", "accel_m_s2")
    frame = response.frame
    stored = response.energy_j
    given = stored[0] + _work(-np.outer(accel, frame.level_mass_kg), response.level_displacement_m)
    drift_m_s = np.diff(response.level_velocity_m_s, axis=1, prepend=0.0)
    dashpots = _work(drift_m_s * frame.dashpots_n_s_per_m, response.level_drift_m)
    yielding = friction = np.zeros(accel.size)
    if response.slip_m is not None:
        sliders = sliders_of(frame)
        force_n = sliders.force_n(response.level_drift_m, response.slip_m)
        yielding = _work(force_n * ~sliders.in_brace, response.slip_m)
        friction = _work(force_n * sliders.in_brace, response.slip_m)
    # As the rest, since a first mode that changes with amplitude is not in the damping matrix.
    damping = given - stored - dashpots - yielding - friction
    return Energy(given, stored, damping, dashpots, yielding, friction)


def _work(force_n: Array, displacement_m: Array) -> Array:
    steps = np.sum((force_n[1:] + force_n[:-1]) / 2 * np.diff(displacement_m, axis=0), axis=1)
    return np.concatenate([[0.0], np.cumsum(steps)])

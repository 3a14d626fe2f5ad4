"""The pluck test, and the use of plucks in a fit: what `shearframe.measure` finds of a free decay, put into words."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import ModelError, number
from shearframe.brief import brief
from shearframe.identify.guard import guarded
from shearframe.identify.shaking import Shaking
from shearframe.measure.decrement import Decrement, Disturbance, decrement
from shearframe.measure.free_modes import Aliases
from shearframe.measure.gaps import filled
from shearframe.measure.ringing import FEWEST_PEAKS, FEWEST_SAMPLES, find_ringing, was_pushed

_ENOUGH_PEAKS = 6  # with fewer, Student's t alone widens an interval by more than half
_MOSTLY = 0.5  # of the roof's energy
_CURE = "Pull the top floor aside, let go, and leave the building and the table alone until it has nearly stopped."
_NOT_FREE = {
    Disturbance.SHAKING: "the sway also builds up in this recording, so something drives the building",
    Disturbance.TABLE: "the table moves with the building, enough to change its damping",
    Disturbance.TOUCH: (
        "its peaks do not fall off smoothly, so something pushed or touched the building, or it also sways sideways"
    ),
}


@dataclass(frozen=True, eq=False)
class Decay(Decrement):
    """A free decay of the first mode. Each ``ci95`` is the half-width of a 95 % interval.

    Attributes:
        frequency_hz: The frequency seen, which is the damped one.
        frequency_ci95_hz: Its uncertainty.
        damping_ratio: A fraction of critical.
        damping_ci95: Its uncertainty.
        peaks: The peaks that were used.
        by_amplitude: Frequency and damping over a few peaks at a time.
        time_s: The times of ``signal_m_s2``.
        signal_m_s2: The acceleration, filtered down to the first mode.
        frequency_change: How the frequency goes as the motion dies away, if it clearly changes.
        damping_change: The same of the damping.
        disturbance: What also acted on the building, if anything. The intervals allow for it and for the changes.
        warnings: What limits the result, in words.
        aliases: Whether the frequency may be an alias, as ``in_doubt``, and any that were set aside.
    """

    warnings: tuple[str, ...]
    aliases: Aliases

    def __repr__(self) -> str:
        return brief(
            self,
            frequency_hz=self.frequency_hz,
            damping_ratio=self.damping_ratio,
            peaks=len(self.peaks),
            warnings=len(self.warnings),
        )


@guarded
def free_decay(
    accel_m_s2: ArrayLike,
    dt_s: float,
    *,
    table_m_s2: ArrayLike | None = None,
    start_s: float = 0.0,
    noise_m_s2: float | None = None,
) -> Decay:
    """Find the strongest free decay in one floor's acceleration, and measure it by logarithmic decrement.

    Args:
        accel_m_s2: The floor's acceleration. NaN marks a lost sample.
        dt_s: The time between samples.
        table_m_s2: The table's acceleration. With it, only times when the table is still are used.
        start_s: The time of the first sample.
        noise_m_s2: The floor's rms noise. By default it is found from the samples.

    Returns:
        The first mode's frequency and damping, with the peaks that they come from.

    Raises:
        ModelError: The record holds no free decay.
    """
    dt_s = number("dt_s", dt_s, "positive")
    floor = np.asarray(accel_m_s2, dtype=float)
    table = None if table_m_s2 is None else np.asarray(table_m_s2, dtype=float)
    if floor.ndim != 1 or (table is not None and table.shape != floor.shape):
        raise ModelError(
            "accel_m_s2 must be one row of samples, and table_m_s2 as long as it.", "accel_m_s2", "table_m_s2"
        )
    if np.isfinite(floor).sum() < FEWEST_SAMPLES:
        raise ModelError("There are too few samples for a pluck test. Record for longer, or widen the window.")
    ringing = find_ringing(floor, table, dt_s, noise_m_s2=noise_m_s2)
    if ringing is None:
        raise ModelError(f"There is no free decay of {FEWEST_PEAKS} clear peaks or more in this recording. {_CURE}")
    measured = decrement(ringing, start_s)
    return Decay(**vars(measured), warnings=tuple(_warnings(measured)), aliases=ringing.aliases)


def only_free_decays(shaking: Shaking) -> tuple[Shaking, list[str]]:
    """A shaking without the times when something other than its table moved the building, and a warning if any.

    A table that reads nothing but zeros has no sensor, and was not driven.
    """
    roof = shaking.floors_m_s2[:, -1]
    table = shaking.table_m_s2 if np.nan_to_num(shaking.table_m_s2).any() else None
    if np.isfinite(roof).sum() < FEWEST_SAMPLES:
        return shaking, []
    if table is not None and not was_pushed(shaking.floors_m_s2, table, shaking.dt_s):
        return shaking, []
    free = np.zeros(len(roof), dtype=bool)
    if ringing := find_ringing(roof, table, shaking.dt_s):
        for peaks in filter(ringing.is_free, ringing.decays):
            free[ringing.samples(peaks, shaking.dt_s)] = True
    if not free.any():
        raise ModelError(
            "The building moved while the table was still or had no sensor, and never rang down freely, so nothing "
            f"shows what drove it. Put a sensor on the table, or pluck the building. {_CURE}"
        )
    warnings = []
    energy = filled(roof) ** 2
    if energy[free].sum() < _MOSTLY * energy.sum():
        warnings.append(
            "Much of this motion is not a free decay, and no sensor shows what drove it. Only the "
            f"{free.sum() * shaking.dt_s:.3g} s in which the building rang down freely were used."
        )
    return replace(shaking, table_m_s2=np.where(free, shaking.table_m_s2, np.nan)), warnings


def _warnings(decay: Decrement) -> list[str]:
    if decay.disturbance:  # what seems to change with amplitude may be its doing
        return [f"This decay is not free: {_NOT_FREE[decay.disturbance]}. The intervals are wider for it. {_CURE}"]
    warnings = []
    if len(decay.peaks) < _ENOUGH_PEAKS:
        warnings.append(
            f"Only {len(decay.peaks)} peaks stand clear of the noise, so the damping is rough. Pluck harder."
        )
    if decay.frequency_change:
        early, late = decay.frequency_change
        warnings.append(
            f"The frequency goes from {early:.3f} to {late:.3f} Hz as the motion dies away: the building is "
            f"{'softer' if late > early else 'stiffer'} when it sways far, so no one stiffness suits every shake."
        )
    if decay.damping_change:
        early, late = decay.damping_change
        cause = "dry friction in the joints" if late > early else "air drag, or joints that slip in large sway"
        warnings.append(f"The damping goes from {early:.2%} to {late:.2%} as the motion dies away, as with {cause}.")
    return warnings

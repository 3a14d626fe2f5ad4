"""A stored run as identification needs it: on one clock, with NaN for every sample that cannot be trusted."""

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.comparison import aligned_acceleration
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2
from shaketable.rig.spans import level_name
from shaketable.runs import Run

NARROWEST_RANGE_G = 1.5  # no accelerometer saturates lower, gain and offset allowed for
PINNED_SAMPLES = 6


def trusted_acceleration(run: Run) -> NDArray[np.float64]:
    """(samples, sensors), for ``run.levels``."""
    acceleration = aligned_acceleration(run)
    clipped = clipped_samples(run)
    # Correcting a read offset smears a clipped value into its neighbours.
    clipped = clipped | np.roll(clipped, 1, axis=0) | np.roll(clipped, -1, axis=0)
    return np.where(run.missing | clipped, np.nan, acceleration)


def clipped_samples(run: Run) -> NDArray[np.bool_]:
    """An imported log does not state its range, so there a strong reading that recurs exactly is taken for it."""
    clipped = run.clipped.copy()
    for column, channel in enumerate(run.manifest.channels):
        if channel.clips_at is None and run.samples:
            values = run.raw[:, column] * channel.scale_m_s2
            for extreme in (values.min(), values.max()):
                pinned = np.isclose(values, extreme, rtol=1e-5) & ~run.missing[:, column]
                if abs(extreme) > NARROWEST_RANGE_G * G_M_S2 and pinned.sum() >= PINNED_SAMPLES:
                    clipped[:, column] |= pinned
    return clipped


def sample_warnings(run: Run, window: slice) -> list[str]:
    warnings = [
        f"The sensor on {level_name(level)} clipped in {count} samples of {run.name}, and they were left out. "
        "Shake more gently, or raise its range_g."
        for level, count in zip(run.levels, clipped_samples(run)[window].sum(axis=0), strict=True)
        if count
    ]
    if lost := int(run.lost[window].sum()):
        warnings.append(f"{lost} samples of {run.name} were lost. Short gaps were bridged, and long ones left out.")
    return [*warnings, *run.warnings]


def refuse_unused(has_runs: bool, stored: dict[str, object], live: dict[str, object]) -> None:
    """Refuse an option that would be ignored, being for a stored run when there is none, or the other way round."""
    for flag, value in (live if has_runs else stored).items():
        if value is not None:
            problem = "this is for a new recording." if has_runs else "this is for a stored run."
            raise InputError(problem, f"Leave it out, or give {'no' if has_runs else 'a'} RUN.", place=flag)

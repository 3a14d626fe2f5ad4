"""A stored run as identification needs it: on one clock, with NaN for every sample that cannot be trusted."""

from dataclasses import dataclass

import numpy as np

from shaketable.analysis.swings import swings_of
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term
from shaketable.rig.spans import level_name
from shaketable.runs import Run

_RUN = Term("run", "RUN", "run")


@dataclass(frozen=True, eq=False)
class Trusted:
    """A window of a run.

    Attributes:
        acceleration_m_s2: (samples, sensors) for ``run.levels``, with NaN where lost or clipped.
        dt_s: The time between them, which for positions is that between readings.
        start_s: The time of the first.
        noise_m_s2: Each sensor's rms noise, where the run states it.
    """

    acceleration_m_s2: Array
    dt_s: float
    start_s: float
    noise_m_s2: Array | None = None


def trusted(run: Run, window: slice) -> Trusted:
    """What can be fitted of these samples."""
    if (swings := swings_of(run)) is not None:
        rows = swings.rows(window)
        acceleration = np.where(swings.lost, np.nan, swings.acceleration_m_s2)
        if not swings.known.shows_set:  # the filter takes a swing to catch up
            rows = slice(max(rows.start, round(swings.rate_hz / swings.sway_hz)), rows.stop)
        return Trusted(acceleration[rows], 1 / swings.rate_hz, rows.start / swings.rate_hz, swings.noise_m_s2)
    # Correcting a read offset smears a clipped value into its neighbours.
    clipped = run.clipped | np.roll(run.clipped, 1, axis=0) | np.roll(run.clipped, -1, axis=0)
    acceleration = np.where(run.missing | clipped, np.nan, aligned_acceleration(run))
    return Trusted(acceleration[window], 1 / run.rate_hz, window.start / run.rate_hz)


def sample_warnings(run: Run, window: slice) -> list[str]:
    """What was left out of this window of a run, in words."""
    warnings = [
        f"The sensor on {level_name(level)} clipped in {count} samples of {run.name}, and they were left out. "
        "Shake more gently, or raise the sensor's range."
        for level, count in zip(run.levels, run.clipped[window].sum(axis=0), strict=True)
        if count
    ]
    if lost := int(run.lost[window].sum()):
        warnings.append(f"{lost} samples of {run.name} were lost. Short gaps were bridged, and long ones left out.")
    doubts = run.manifest.warnings if run.manifest.positions else ()  # an alias or slow motion spoils a fit too
    return [*warnings, *doubts, *run.warnings]


def refuse_unused(has_runs: bool, stored: dict[Term, object], live: dict[Term, object]) -> None:
    """Refuse an option that would be ignored: one for a stored run when there is none, or the other way round."""
    if has_runs:
        unused = live
        problem = "this is for a new recording."
        cure = Message("Leave it out, or give no ", _RUN, ".")
    else:
        unused = stored
        problem = "this is for a stored run."
        cure = Message("Leave it out, or give a ", _RUN, ".")
    for term, value in unused.items():
        if value is not None:
            raise InputError(problem, cure, place=term)

"""A stored run as identification needs it: on one clock, with NaN for every sample that cannot be trusted."""

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.comparison import aligned_acceleration
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term
from shaketable.rig.spans import level_name
from shaketable.runs import Run

_RUN = Term("run", "RUN", "run")


def trusted_acceleration(run: Run) -> NDArray[np.float64]:
    """The acceleration in m/s², (samples, sensors) for ``run.levels``, with NaN where lost or clipped."""
    acceleration = aligned_acceleration(run)
    # Correcting a read offset smears a clipped value into its neighbours.
    clipped = run.clipped | np.roll(run.clipped, 1, axis=0) | np.roll(run.clipped, -1, axis=0)
    return np.where(run.missing | clipped, np.nan, acceleration)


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
    return [*warnings, *run.warnings]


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

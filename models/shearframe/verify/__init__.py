"""Checks of the solver against closed forms and independent methods, computed afresh on every call."""

from collections.abc import Iterator

from shearframe.verify import frames, pendulums, real_frames, yielding
from shearframe.verify.check import SolverCheck


def run_checks() -> Iterator[SolverCheck]:
    """Run every check, and yield each result as it comes."""
    for group in (*frames.GROUPS, *real_frames.GROUPS, *yielding.GROUPS, *pendulums.GROUPS):
        yield from group()

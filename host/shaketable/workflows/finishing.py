"""Finishes a run that has just ended with what only its whole record shows."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shaketable.analysis.cautions import levels_passed
from shaketable.analysis.tracing import measured_drifts
from shaketable.core.errors import InputError
from shaketable.runs import Run, open_run
from shaketable.runs.manifest import write_manifest


def finished(run: Run) -> Run:
    """Make a fault of a shake that passed an abort level unseen."""
    if run.manifest.motion is None or run.outcome != "completed":
        return run
    if passed := next(levels_passed(run, measured_drifts(run)), ""):
        run = replace(run, manifest=run.manifest.model_copy(update={"outcome": "fault", "reason": passed}))
        with suppress(OSError, InputError):  # on a full disk the old manifest stays, and `compare` sees past it
            write_manifest(run.folder, run.manifest)
    return run


def open_new_run(folder: Path) -> Run:
    """Open a run, and finish it."""
    return finished(open_run(folder))

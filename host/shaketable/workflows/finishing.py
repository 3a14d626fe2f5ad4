"""Finishes a run that has just ended with what only its whole record shows."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shaketable.analysis.cautions import levels_passed
from shaketable.analysis.comparison import aligned_acceleration, measured_drifts, table_and_roof
from shaketable.core.errors import InputError
from shaketable.runs import Run, open_run
from shaketable.runs.manifest import write_manifest


def finished(run: Run) -> Run:
    """Store the corner that the samples call for, and make a fault of a shake that passed an abort level unseen."""
    stored = run.manifest
    measured = aligned_acceleration(run)
    if stored.highpass_from == "guess":
        run = _amended(run, highpass_hz=table_and_roof(run, measured).corner_hz, highpass_from="data")
    if stored.motion is not None and run.outcome == "completed":
        passed = next(levels_passed(run, measured_drifts(run, measured)), "")
        run = _amended(run, outcome="fault", reason=passed) if passed else run
    if run.manifest is not stored:
        with suppress(OSError, InputError):  # on a full disk the old manifest stays, and `compare` sees past it
            write_manifest(run.folder, run.manifest)
    return run


def open_new_run(folder: Path) -> Run:
    """Open a run, and finish it."""
    return finished(open_run(folder))


def _amended(run: Run, **changes: object) -> Run:
    return replace(run, manifest=run.manifest.model_copy(update=changes))

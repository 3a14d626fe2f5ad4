"""Gives a run that has just ended the filter corner that its samples call for."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from shaketable.analysis.comparison import aligned_acceleration, table_and_roof
from shaketable.core.errors import InputError
from shaketable.runs import Run, open_run
from shaketable.runs.manifest import write_manifest


def open_new_run(folder: Path) -> Run:
    """Open a run, and store the corner from its data in place of the guess that it began with."""
    run = open_run(folder)
    if run.manifest.highpass_from != "guess":
        return run
    corner_hz = table_and_roof(run, aligned_acceleration(run)).corner_hz
    manifest = run.manifest.model_copy(update={"highpass_hz": corner_hz, "highpass_from": "data"})
    with suppress(OSError, InputError):  # on a full disk the guess stays, and `compare` sees past it
        write_manifest(folder, manifest)
    return replace(run, manifest=manifest)

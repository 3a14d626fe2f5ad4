"""Lessons in which a hand plucks the tower and a camera is the sensor. In a rehearsal both are simulated."""

import math
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.messages import joined
from shaketable.core.progress import Progress
from shaketable.core.units import TICK_HZ
from shaketable.film.container import is_film
from shaketable.lessons.description import Step
from shaketable.lessons.measures import Observation
from shaketable.rig import Rig
from shaketable.sim.as_built import built_frame, built_heights_m
from shaketable.workflows.connection import Connection
from shaketable.workflows.filming import film_motion
from shaketable.workflows.importing import import_logs

_PULL_S = (0.4, 1.2)  # from when the simulated hand pulls, and when it lets go
_FILM_S = 4.0
_PULL = 0.06  # of the tower's height
_SIZE = (400, 480)  # a rehearsal should not wait for a large picture


def import_film(step: Step, files: Sequence[str | Path], out: Path, progress: Progress | None = None) -> Observation:
    """Take the step from a film and its marks, which by default lie beside it. InputError if it shows no frequency."""
    if not 1 <= len(files) <= 2 or not is_film(files[0]):
        raise InputError("this lesson is filmed.", "For each step give the film, and then the file of its marks.")
    marks = files[1] if len(files) > 1 else Path(files[0]).with_suffix(".toml")
    run = import_logs(files[0], out=out, marks=marks, title=step.title, progress=progress).run
    observed = Observation(step, run.rig, run)
    observed.warnings += observed.comparison.warnings
    if math.isnan(observed.natural_hz):
        cure = "Pull the roof aside, let go, and film until it has nearly stopped."
        raise InputError("This film shows no natural frequency.", joined(" ", [*run.manifest.warnings, cure]))
    return observed


def film_a_pluck(step: Step, rig: Rig, connection: Connection, out: Path, progress: Progress) -> Observation:
    """Pluck and film the simulated tower, and measure that film like any other."""
    if not connection.in_process:
        raise InputError("this lesson is filmed, and the rig has no camera.", "Give it a film for each step.")
    from shaketable.film.camera import Camera

    frame = built_frame(rig)
    pull_n = _PULL * built_heights_m(rig).sum() / np.sum(1 / frame.stiffness_n_per_m)
    time_s = np.arange(round(_FILM_S * TICK_HZ)) / TICK_HZ
    rise = np.sin(np.interp(time_s, _PULL_S, [0, np.pi / 2], right=0)) ** 2
    force_n = np.outer(pull_n * rise, np.arange(frame.floors) == frame.floors - 1)
    with tempfile.TemporaryDirectory() as folder:
        film = Path(folder, f"{step.name}.mp4")
        camera = Camera(size=_SIZE, rate_hz=60, readout_s=0.01, rotation_deg=90)
        marks = film_motion(
            rig, 0 * time_s, [force_n], film, camera, progress=lambda stage, done: progress(stage, done / 2)
        )
        return import_film(step, (film, marks), out, lambda stage, done: progress(stage, (1 + done) / 2))

"""Filming the simulated rig, so that a film can be tried with no table and no camera."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.files import check_target
from shaketable.core.messages import Message
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.terms import SHAKE
from shaketable.core.units import TICK_HZ
from shaketable.film.container import check_writable_kind
from shaketable.film.marks import write_marks
from shaketable.rig import Rig
from shaketable.runs import Run, open_run
from shaketable.runs.run import FORCES
from shaketable.sim.as_built import built_heights_m, built_steps_per_m
from shaketable.sim.true_motion import true_motion

if TYPE_CHECKING:
    from shaketable.film.camera import Camera

_WIDTH = 0.45  # of the tower's height


@heavy
def film_run(
    run: Run | str | Path,
    path: str | Path,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """Film what the simulated table and building did in a run, from a tripod. Returns the file of its marks."""
    run = open_run(run)
    rig = run.rig
    shaken = run.source == "simulated" and "steps" in run.motion and run.manifest.on_ticks
    if not shaken or rig.simulated.faults or rig.simulated.secret:
        cure = Message("Make one with ", SHAKE, ". Homework, and a run with an injected fault, will not do.")
        raise InputError("only a shake of the simulated rig can be filmed.", cure, run.folder)
    forces_n = [run.motion[key] for key in FORCES if key in run.motion]
    motor_m = run.position_steps / built_steps_per_m(rig)
    return film_motion(rig, motor_m, forces_n, path, overwrite=overwrite, progress=progress)


@heavy
def film_motion(
    rig: Rig,
    motor_m: Array,
    forces_n: Sequence[Array],
    path: str | Path,
    camera: "Camera | None" = None,
    *,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Path:
    """The same for a motion and forces at the ticks, as `true_motion` takes them."""
    check_writable_kind(path)
    marks_file = check_target(check_target(path, overwrite).with_suffix(".toml"), overwrite)

    from shaketable.film.rendering import Scene, render_film

    places_m, broke_s = true_motion(rig, motor_m, forces_n)
    heights_m = np.cumsum(built_heights_m(rig))
    marks = render_film(
        path,
        np.arange(len(places_m)) / TICK_HZ,
        places_m,
        Scene(tuple(heights_m), round(_WIDTH * float(heights_m[-1]), 3), collapse_s=broke_s),
        camera,
        seed=rig.simulated.seed,
        overwrite=overwrite,
        progress=progress and (lambda fraction: progress("Filming the simulated rig", fraction)),
    )
    write_marks(marks.model_copy(update={"simulated": True}), marks_file, overwrite)
    return marks_file

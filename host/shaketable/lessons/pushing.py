"""Lessons on a table that a hand pushes. They need no motor and no model, and two phones can be the sensors."""

import math
from collections.abc import Sequence
from pathlib import Path

from shaketable.core.errors import InputError
from shaketable.core.progress import Progress
from shaketable.lessons.description import Lesson, Step
from shaketable.lessons.measures import Observation
from shaketable.lessons.planner import Planner
from shaketable.rig import NO_MODEL, TABLE, Rig
from shaketable.runs import Run
from shaketable.sim.as_built import built_frame
from shaketable.workflows.connection import Connection, completed
from shaketable.workflows.importing import import_logs
from shaketable.workflows.listen import listen_on

PUSH_S = 15.0
PUSH = (
    "When the screen says Listening, wait three seconds. Then give the table a few short, uneven pushes to and fro, "
    "hold it still, and let the tower come to rest."
)


class PushPlanner(Planner):
    """The tower is whatever stands on the table. Of ``rig``, only the sensors and the simulated building count."""

    def __init__(self, lesson: Lesson, rig: Rig, physical: bool) -> None:
        self.lesson = lesson
        self.physical = physical
        self.described = rig

    def possible(self, step: Step) -> bool:
        return True

    def rig(self, step: Step, described: bool = False) -> Rig:
        table = self.described.undescribed()
        if self.physical:
            return table
        tower = built_frame(self.described)
        mass_kg = tower.mass_kg.copy()
        mass_kg[-1] += step.load_ratio * mass_kg.sum()
        built = self.described.simulated
        simulated = {
            "mass_kg": mass_kg.tolist(),
            "stiffness_n_per_m": ((1 + step.brace_ratio) * tower.stiffness_n_per_m).tolist(),
            "damping_ratio": built.damping_ratio,
            "secret": built.secret,
        }
        return table.updated({"simulated": simulated})

    def check(self) -> None:
        self.described.require_model_scale()

    def learn(self, observed: Observation) -> None:
        """There is no model to improve."""

    def by_hand(self, step: Step, was: Step | None) -> str:
        return f"{step.by_hand} {PUSH}".strip() if self.physical and not self.lesson.filmed else ""

    def afterwards(self, last: Step | None) -> str:
        return ""


def listen_to_pushes(step: Step, rig: Rig, connection: Connection, out: Path, progress: Progress) -> Observation:
    """Record with the rig's own sensors. On the simulated rig, a simulated hand pushes."""
    if len(rig.channels) < 2:
        raise InputError("this lesson needs a sensor on the table and one on the roof.", "Or use two phones.", rig.name)
    connection.rig = rig
    run = completed(listen_on(connection, PUSH_S, out, title=step.title, progress=progress))
    return _observed(step, run, simulated=connection.in_process)


def import_pushes(step: Step, logs: Sequence[str | Path], out: Path, progress: Progress | None = None) -> Observation:
    """Take the step from the ``logs`` of the table's phone and the roof's. InputError if they show no frequency."""
    imported = import_logs(logs, NO_MODEL, out=out, levels=[TABLE, "roof"], title=step.title, progress=progress)
    observed = _observed(step, imported.run, simulated=False)
    if math.isnan(observed.natural_hz):
        raise InputError(
            "These recordings show no natural frequency.",
            "Check that the two files are not swapped, and that both phones recorded the same pushes.",
        )
    return observed


def _observed(step: Step, run: Run, simulated: bool) -> Observation:
    observed = Observation(step, run.rig, run)
    # That a simulated hand pushed the simulated table is what this step is meant to be.
    expected = run.manifest.warnings if simulated else ()
    observed.warnings += [text for text in observed.comparison.warnings if text not in expected]
    return observed

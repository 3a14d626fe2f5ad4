"""Correct the drive by repeated shakes until the loaded table follows its target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.cautions import run_cautions
from shaketable.analysis.comparison import Comparison, aligned_acceleration, compare
from shaketable.bench.process.messages import Stopped
from shaketable.core.errors import InputError, RigError
from shaketable.core.files import check_target
from shaketable.motion import Motion, Plan, make_motion, plan_motion
from shaketable.motion.tuned import write_tuned
from shaketable.motion.tuning import DEFAULT_SHAKES, ENDINGS, Shake, Tuning, check_tunable, tune_drive
from shaketable.rig import TABLE, Rig, load_rig
from shaketable.workflows.connection import Connection, Progress

_RIG_TROUBLE = ("incoherent", "reversed")


@dataclass(frozen=True, eq=False)
class TuneResult:
    """``comparisons`` has one for each of ``tuning.shakes``. ``motion`` is the best drive, if any was measured."""

    tuning: Tuning
    comparisons: tuple[Comparison, ...]
    motion: Motion | None
    source: str
    outcome: str  # as a run's: completed, stopped, fault or interrupted
    reason: str
    warnings: tuple[str, ...]

    @property
    def best(self) -> Comparison | None:
        best = self.tuning.best
        return self.comparisons[self.tuning.shakes.index(best)] if best else None

    @property
    def table_nrmse(self) -> float | None:
        return self.tuning.best.table_nrmse if self.tuning.best else None

    @property
    def untuned_table_nrmse(self) -> float | None:
        return self.tuning.untuned.table_nrmse if self.tuning.untuned else None

    def save(self, path: str | Path | None = None, overwrite: bool = False) -> Path:
        """Write the tuned motion; by default into the folder of the shake that played it."""
        if self.motion is None or self.best is None:
            raise InputError("Tuning ended before the motion was played, so there is nothing to save.", self.reason)
        path = check_tuned_name(path or self.best.run.folder / "tuned.npz", overwrite)
        write_tuned(self.motion, path, overwrite)
        return path

    def summary(self) -> dict[str, Any]:
        """What ``--json`` prints."""
        shakes = [
            {"role": shake.role, "table_nrmse": shake.table_nrmse, "run_dir": str(comparison.run.folder)}
            for shake, comparison in zip(self.tuning.shakes, self.comparisons, strict=True)
        ]
        return {
            "source": self.source,
            "outcome": self.outcome,
            "reason": self.reason,
            "shakes": shakes,
            "untuned_table_nrmse": self.untuned_table_nrmse,
            "table_nrmse": self.table_nrmse,
            "warnings": list(self.warnings),
        }


def check_tuned_name(path: str | Path, overwrite: bool = False) -> Path:
    if Path(path).suffix.lower() != ".npz":
        raise InputError("a tuned motion is stored as .npz.", "End the name in .npz.", path)
    return check_target(path, overwrite)


def check_ready(plan: Plan, rig: Rig, shakes: int) -> None:
    """Everything that can be refused before the port is opened."""
    rig.require_model_scale()
    if rig.sensors.kind == "text":
        raise InputError(
            "tuning needs the table's sensor on the board that drives it: a sketch's lines are on another clock.",
            'Wire the sensors to that board, and take kind = "text" out of [sensors].',
            rig.name,
        )
    if TABLE not in (channel.level for channel in rig.channels):
        raise InputError("tuning needs a sensor on the table.", 'Add a channel with level = "table".', rig.name)
    check_tunable(plan, shakes)


def tune_on(
    connection: Connection,
    plan: Plan,
    *,
    shakes: int = DEFAULT_SHAKES,
    on_shake: Callable[[Shake, Comparison], None] = lambda shake, comparison: None,
    progress: Progress | None = None,
) -> TuneResult:
    """Each shake is stored as a run. ``connection.stop()`` cancels; what was learnt by then is returned."""
    rig = connection.rig
    check_ready(plan, rig, shakes)
    comparisons: list[Comparison] = []
    outcome, reason = "completed", ""

    def play(role: str, trial: Plan) -> Shake | None:
        nonlocal outcome, reason
        number = len(comparisons) + 1

        def report(stage: str, fraction: float) -> None:
            if progress:
                progress(f"Shake {number} of at most {shakes} ({role}): {stage}", (number - 1 + fraction) / shakes)

        try:
            run = connection.shake(trial, title=f"tune {number} {role}", progress=report)
            if run.outcome != "completed":
                outcome, reason = run.outcome, f"{run.manifest.reason} Its samples are in {run.folder}.".strip()
                return None
            comparison = compare(run)
        except (Stopped, KeyboardInterrupt) as stop:
            outcome = "stopped" if isinstance(stop, Stopped) else "interrupted"
            return None
        except RigError as error:
            outcome, reason = "fault", str(error)
            return None
        # At the tick of sample n, the table stands at setpoint n - 1.
        felt = aligned_acceleration(run)[1 : len(trial.steps) + 1, run.levels.index(TABLE)]
        error_share = comparison.table_nrmse
        if error_share is None or math.isnan(error_share):
            error_share = math.inf
        shake = Shake(role, trial, np.pad(felt - felt.mean(), (0, len(trial.steps) - len(felt))), error_share)
        comparisons.append(comparison)
        on_shake(shake, comparison)
        return shake

    tuning = tune_drive(plan, rig, play, shakes)
    if tuning.ending in _RIG_TROUBLE:
        outcome = "fault"
    motion = None
    if tuning.best:
        motion = replace(
            tuning.best.plan.motion, recipe={"kind": "tuned", "rig": rig.name, "source": connection.source}
        )
    cautions = (caution for comparison in comparisons for caution in run_cautions(comparison.run, rig))
    warnings = tuple(dict.fromkeys((*tuning.warnings, *cautions)))
    reason = f"{ENDINGS[tuning.ending]} {reason}".strip()
    return TuneResult(tuning, tuple(comparisons), motion, connection.source, outcome, reason, warnings)


def tune(
    motion: Motion | str | Path = "quake",
    rig: Rig | str | Path | None = None,
    *,
    port: str | None = None,
    shakes: int = DEFAULT_SHAKES,
    fit: bool = False,
    time_scale: float = 1.0,
    fast: bool = False,
    centred: bool = False,
    progress: Progress | None = None,
) -> TuneResult:
    """Tune a motion on a rig, simulated unless ``port`` is given. Play ``.motion`` with ``shake``, or ``.save()`` it.

    The result is returned whatever cut tuning short, so look at ``.outcome``.
    """
    rig = load_rig(rig)
    motion = motion if isinstance(motion, Motion) else make_motion(motion)
    plan = plan_motion(motion, rig, fit=fit, time_scale=time_scale)
    check_ready(plan, rig, shakes)
    with Connection(rig, port, fast=fast, centred=centred, seed=motion.recipe.get("seed", 0)) as connection:
        return tune_on(connection, plan, shakes=shakes, progress=progress)

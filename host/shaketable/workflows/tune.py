"""Correct the drive by repeated shakes until the loaded table follows its target."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.cautions import run_cautions
from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.core.files import check_target
from shaketable.core.messages import Message, Term, joined
from shaketable.core.progress import Progress
from shaketable.core.results import Result, plain
from shaketable.motion import Motion, Plan
from shaketable.motion.tuned import write_tuned
from shaketable.motion.tuning import DEFAULT_SHAKES, ENDINGS, Tuning, TuningShake, check_tunable, tune_drive
from shaketable.rig import TABLE, Rig
from shaketable.runs import Run
from shaketable.workflows.connection import (
    TEXT_SENSORS,
    Centred,
    Connection,
    RigOrConnection,
    connected,
    planned,
    rig_of,
)
from shearframe.brief import brief

_RIG_TROUBLE = ("incoherent", "reversed")
_CHANNEL = 'a channel with level = "table"'
_TABLE_CHANNEL = Term(_CHANNEL, _CHANNEL, "one under Connect")


@dataclass(frozen=True, eq=False)
class TuneResult(Result):
    """What `tune` found.

    `plot` draws the table against its target, "tuned" or "untuned".

    Attributes:
        tuning: Each shake's drive and error, and why tuning ended.
        comparisons: One for each shake.
        motion: The best drive, for `shake`, or None if none was measured.
        source: "simulated", "emulated" or "hardware".
        outcome: As a run's: "completed", "stopped", "fault" or "interrupted".
        reason: Why it ended, in words.
        warnings: What to know before trusting the drive.
    """

    tuning: Tuning
    comparisons: tuple[Comparison, ...]
    motion: Motion | None
    source: str
    outcome: str
    reason: str
    warnings: tuple[str, ...]

    def __repr__(self) -> str:
        return brief(
            self,
            source=self.source,
            outcome=self.outcome,
            untuned_table_nrmse=self.untuned_table_nrmse,
            table_nrmse=self.table_nrmse,
            warnings=len(self.warnings),
        )

    @property
    def best(self) -> Comparison | None:
        """The shake in which the table followed its target most closely."""
        best = self.tuning.best
        return self.comparisons[self.tuning.shakes.index(best)] if best else None

    @property
    def run(self) -> Run:
        """The run of that shake. Raises InputError if there is none."""
        if self.best is None:
            raise InputError("Tuning ended before the motion was played, so it has no run.", self.reason)
        return self.best.run

    @property
    def table_nrmse(self) -> float | None:
        """The table's rms error with the best drive, over the target's rms."""
        return self.tuning.best.table_nrmse if self.tuning.best else None

    @property
    def untuned_table_nrmse(self) -> float | None:
        """The same before any correction."""
        return self.tuning.untuned.table_nrmse if self.tuning.untuned else None

    def save(self, path: str | Path | None = None, overwrite: bool = False) -> Path:
        """Write the tuned motion.

        Args:
            path: The .npz file. By default tuned.npz in the folder of the shake that played it.
            overwrite: Replace the file if it exists.

        Returns:
            The file that was written.
        """
        if self.motion is None or self.best is None:
            raise InputError("Tuning ended before the motion was played, so there is nothing to save.", self.reason)
        path = check_tuned_name(path or self.best.run.folder / "tuned.npz", overwrite)
        write_tuned(self.motion, path, overwrite)
        return path

    def summary(self) -> dict[str, Any]:
        """The result as plain data, as the command prints it in JSON."""
        shakes = [
            {"role": shake.role, "table_nrmse": shake.table_nrmse, "run_dir": str(comparison.run.folder)}
            for shake, comparison in zip(self.tuning.shakes, self.comparisons, strict=True)
        ]
        data = {
            "source": self.source,
            "outcome": self.outcome,
            "reason": self.reason,
            "shakes": shakes,
            "untuned_table_nrmse": self.untuned_table_nrmse,
            "table_nrmse": self.table_nrmse,
            "warnings": list(self.warnings),
        }
        return plain(data)


def check_tuned_name(path: str | Path, overwrite: bool = False) -> Path:
    if Path(path).suffix.lower() != ".npz":
        raise InputError("a tuned motion is stored as .npz.", "End the name in .npz.", path)
    return check_target(path, overwrite)


def check_ready(plan: Plan, rig: Rig, shakes: int) -> None:
    """Refuse a plan or a rig that cannot be tuned, before the port is opened."""
    rig.require_model_scale()
    if not rig.sensors.traits.on_ticks:
        raise InputError(
            "tuning needs the table's sensor on the board that drives it: "
            f"{rig.sensors.traits.words} is on another clock.",
            Message("Wire the sensors to that board, and use a rig without ", TEXT_SENSORS, "."),
            rig.name,
        )
    if TABLE not in (channel.level for channel in rig.channels):
        raise InputError("tuning needs a sensor on the table.", Message("Add ", _TABLE_CHANNEL, "."), rig.name)
    check_tunable(plan, shakes)


def tune_on(
    connection: Connection,
    plan: Plan,
    *,
    shakes: int = DEFAULT_SHAKES,
    on_shake: Callable[[TuningShake, Comparison], None] = lambda shake, comparison: None,
    progress: Progress | None = None,
) -> TuneResult:
    """`tune` on an open connection. ``connection.stop()`` cancels; what was learnt by then is returned."""
    rig = connection.rig
    check_ready(plan, rig, shakes)
    comparisons: list[Comparison] = []
    outcome = "completed"
    reason = ""

    def play(role: str, trial: Plan) -> TuningShake | None:
        nonlocal outcome, reason
        number = len(comparisons) + 1

        def report(stage: str, fraction: float) -> None:
            if progress:
                progress(f"Shake {number} of at most {shakes} ({role}): {stage}", (number - 1 + fraction) / shakes)

        try:
            run = connection.shake(trial, title=f"tune {number} {role}", progress=report)
            if run.outcome != "completed":
                outcome = run.outcome
                reason = joined(" ", filter(None, (run.manifest.reason, f"Its samples are in {run.folder}.")))
                return None
            comparison = compare(run)
        except (Stopped, KeyboardInterrupt) as stop:
            outcome = "stopped" if isinstance(stop, Stopped) else "interrupted"
            return None
        except RigError as error:
            outcome = "fault"
            reason = error.message
            return None
        # At the tick of sample n, the table stands at setpoint n - 1.
        measured = aligned_acceleration(run)[1 : len(trial.steps) + 1, run.levels.index(TABLE)]
        table_nrmse = comparison.table_nrmse
        if table_nrmse is None or math.isnan(table_nrmse):
            table_nrmse = math.inf
        padded = np.pad(measured - measured.mean(), (0, len(trial.steps) - len(measured)))
        shake = TuningShake(role, trial, padded, table_nrmse)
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
    reason = joined(" ", filter(None, (ENDINGS[tuning.ending], reason)))
    return TuneResult(tuning, tuple(comparisons), motion, connection.source, outcome, reason, warnings)


def tune(
    motion: Motion | str | Path = "quake",
    rig: RigOrConnection = None,
    *,
    port: str | None = None,
    shakes: int = DEFAULT_SHAKES,
    fit: bool = False,
    time_scale: float = 1.0,
    fast: bool = False,
    centred: Centred = False,
    seed: int | None = None,
    progress: Progress | None = None,
) -> TuneResult:
    """Correct a motion's drive by repeated shakes, until the loaded table follows it. Each is stored as a run.

    Args:
        motion: A `Motion`, a kind such as "quake", or a record's file.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default classroom-3.
        port: The table's serial port, or "auto" to find it. Without it, the rig is simulated.
        shakes: The most shakes to use, the probe included.
        fit: Bring the motion within the rig's limits instead of refusing it.
        time_scale: Multiplies the motion's length and keeps its accelerations: 0.5 is twice as fast.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        seed: Picks the noise of the simulated sensors. By default the motion's own seed, or 0.
        progress: Called with the stage in words and the fraction done.

    Returns:
        What was learnt, whatever cut tuning short, so look at ``.outcome``. Play ``.motion`` with `shake`, or
        ``.save()`` it.

    Raises:
        InputError: The motion passes a limit, or the rig has no table sensor to tune by. Nothing has moved.
    """
    described = rig_of(rig)
    plan = planned(motion, described, fit, time_scale)
    check_ready(plan, described, shakes)
    if seed is None:
        seed = plan.motion.recipe.get("seed", 0)
    with connected(rig, port, fast=fast, centred=centred, seed=seed) as connection:
        return tune_on(connection, plan, shakes=shakes, progress=progress)

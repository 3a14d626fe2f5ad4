"""One motion at rising peaks. It is made and checked once, and stored, so that every tower gets the same setpoints."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shaketable.contests.description import check_levels
from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.formats import read_arrays
from shaketable.core.messages import option
from shaketable.core.offload import heavy
from shaketable.core.units import TICK_HZ
from shaketable.lessons.description import LessonMotion
from shaketable.motion import Motion, Plan, make_motion, plan_from_arrays, plan_motion
from shaketable.motion.check import rounded_down
from shaketable.motion.limits import HIGHEST, LOWEST
from shaketable.rig import Rig
from shaketable.runs.manifest import RecordedMotion
from shaketable.workflows.connection import recorded_motion

LEVELS = option("levels_g", "levels_g", "Levels")
_FAINT_G = 0.001  # so weak that fitting it can change nothing but its frequencies
_MARGIN = 0.97


@dataclass(frozen=True, eq=False)
class Ladder:
    """A plan for each level, checked against the table alone, since nothing is known of the towers."""

    levels_g: tuple[float, ...]
    plans: tuple[Plan, ...]

    @property
    def description(self) -> str:
        """What the strongest level asks of the table, in words."""
        plan = self.plans[-1]
        usages = [usage for usage in plan.check.usages if usage.name not in (LOWEST, HIGHEST)]
        tightest = max(usages, key=lambda usage: usage.fraction)
        return (
            f"Each shake lasts {plan.duration_s:.0f} s. The strongest, {self.levels_g[-1]:g} g, uses "
            f"{100 * tightest.fraction:.0f} % of the limit on {tightest.name}."
        )

    @property
    def motions(self) -> tuple[RecordedMotion, ...]:
        """How each level was made, as a run stores it."""
        return tuple(map(recorded_motion, self.plans))

    def require(self) -> None:
        """Refuse a ladder of which any level is past the table's limits. No level is ever weakened to fit."""
        for level_g, plan in zip(self.levels_g, self.plans, strict=True):
            passed = [usage for usage in plan.check.usages if not usage.ok]
            if not passed:
                continue
            worst = max(passed, key=lambda usage: usage.fraction)
            problem = (
                f"the level of {level_g:g} g is too much for this table. Its {worst.name} would be "
                f"{worst.amount(worst.used)}, and the limit is {worst.amount(worst.limit)}."
            )
            most_g = rounded_down(_MARGIN * level_g / worst.fraction)
            raise InputError(problem, f"With this motion the table can play up to about {most_g:g} g.", place=LEVELS)

    def save(self, path: Path) -> None:
        """Store the setpoints. Each array is (levels, samples)."""
        with writing(path) as scratch:
            np.savez_compressed(
                scratch,
                target_m_s2=[plan.target_m_s2 for plan in self.plans],
                displacement_m=[plan.displacement_m for plan in self.plans],
            )


@heavy
def describe_ladder(wanted: LessonMotion, levels_g: tuple[float, ...], rig: Rig) -> str:
    """What a ladder would ask of the table, in words. Raises InputError if the table cannot play it."""
    try:
        check_levels(levels_g)
    except ValueError as error:
        raise InputError(f"{error}.", place=LEVELS) from None
    return make_ladder(wanted, levels_g[-1:], rig).description


def make_ladder(wanted: LessonMotion, levels_g: tuple[float, ...], rig: Rig) -> Ladder:
    """The ``wanted`` motion at each level on the table of ``rig``. Raises InputError if the table cannot play it."""
    table = rig.undescribed()
    options = wanted.model_dump(exclude={"kind", "frequency_ratio", "tuned_to", "time_scale", "pga_g"})
    motions = [make_motion(wanted.kind, pga_g=level_g, **options) for level_g in levels_g]
    plans = [plan_motion(motion, table, time_scale=wanted.time_scale) for motion in motions]
    if any(usage.name in (LOWEST, HIGHEST) and not usage.ok for usage in plans[-1].check.usages):
        faint = make_motion(wanted.kind, pga_g=_FAINT_G, **options)
        in_band = plan_motion(faint, table, fit=True, time_scale=wanted.time_scale)
        plans = [_scaled(in_band, motion, table) for motion in motions]
    ladder = Ladder(levels_g, tuple(plans))
    ladder.require()
    return ladder


def load_ladder(path: Path, levels_g: tuple[float, ...], motions: Sequence[RecordedMotion], rig: Rig) -> Ladder:
    """A stored ladder, checked afresh against the table of ``rig``."""
    try:
        stored = read_arrays(path)
        levels = list(zip(motions, stored["target_m_s2"], stored["displacement_m"], strict=True))
    except (OSError, ValueError, KeyError):
        raise InputError("this is missing or damaged.", "Copy a contest's whole folder.", path) from None
    table = rig.undescribed()
    plans = [
        plan_from_arrays(
            table,
            displacement_m,
            target_m_s2=target_m_s2,
            motion=Motion(target_m_s2, 1 / TICK_HZ, recorded.name, recorded.recipe),
            time_scale=recorded.time_scale,
            notes=recorded.notes,
        )
        for recorded, target_m_s2, displacement_m in levels
    ]
    ladder = Ladder(levels_g, tuple(plans))
    ladder.require()
    return ladder


def _scaled(in_band: Plan, motion: Motion, table: Rig) -> Plan:
    """A faint plan that has been brought within the table's band, raised to the peak of ``motion``."""
    factor = motion.pga_m_s2 / np.abs(in_band.target_m_s2).max()
    low_hz, high_hz = table.table.band_hz
    note = f"The motion was brought within the table's band of {low_hz:g} to {high_hz:g} Hz."
    return plan_from_arrays(
        table,
        factor * in_band.displacement_m,
        target_m_s2=factor * in_band.target_m_s2,
        motion=motion,
        time_scale=in_band.time_scale,
        notes=(*motion.notes, note),
    )

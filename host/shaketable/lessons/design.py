"""A group's work on an assignment: its model, its designs with their cost and effect, and the handout."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple, Self

from pydantic import Field

from shaketable.core.errors import InputError, RigError
from shaketable.core.formats import created_now
from shaketable.core.messages import joined, option
from shaketable.core.offload import heavy
from shaketable.core.progress import Progress
from shaketable.core.units import G_M_S2
from shaketable.lessons.assignment import AssignedMotion, Assignment, Prices
from shaketable.lessons.handout import HANDOUT_FORMAT, RECORD_ID
from shaketable.lessons.homework import Homework
from shaketable.present.html.pages import html_target, render, write_page
from shaketable.present.model import brace_lines
from shaketable.present.values import ResultTable
from shaketable.rig import Rig
from shaketable.rig.building import Building
from shaketable.rig.editing import damper_values
from shaketable.rig.parts import BraceSpec, DamperSpec, part_data
from shaketable.rig.problems import validated
from shaketable.rig.section import Positive, Section
from shaketable.workflows.calibrate import calibrate_live
from shaketable.workflows.connection import Connection
from shaketable.workflows.predict import predict

REASONS = option("reasons", "--reasons", "Our reasons")
PREDICTION = option("prediction", "--prediction", "Our prediction")


class Design(Section):
    """The parts that a group buys. They are the same parts on whichever building they are fitted."""

    braces: Annotated[tuple[BraceSpec, ...], Field(max_length=120)] | None = None
    damper: DamperSpec | None = None

    @classmethod
    def of(cls, building: Building) -> Self:
        """The parts of a model. Its damper is written out, or the true building would tune it for the group."""
        if building.isolator or building.motor:
            raise InputError("An isolator or a motor is not on offer.", "Take it off.")
        damper = building.frame().damper
        return cls(braces=building.braces, damper=DamperSpec(**part_data(damper)) if damper else None)

    def on(self, building: Building) -> Building:
        """``building`` with these parts in place of its own."""
        return validated(Building, building.model_dump() | self.model_dump())

    def cost(self, prices: Prices) -> float:
        """To two decimals. Raises InputError for a part that has no price."""
        braces = self.braces or ()
        damper = self.damper
        if damper and None in (damper.mass_kg, damper.stiffness_n_per_m, damper.damping_n_s_per_m):
            raise InputError("The damper lacks its mass, spring or dashpot.", "Hand it in again.")
        bought = {
            "A brace": (sum(brace.stiffness_n_per_m for brace in braces), prices.brace_per_n_per_m),
            "A dashpot": (sum(brace.damping_n_s_per_m for brace in braces), prices.dashpot_per_n_s_per_m),
            "A friction joint": (sum(brace.slip_n is not None for brace in braces), prices.friction_joint),
            "A tuned mass damper": ((damper and damper.mass_kg) or 0.0, prices.damper_per_kg),
        }
        total = prices.each_part * (len(braces) + (damper is not None))
        for name, (amount, price) in bought.items():
            if amount and price is None:
                raise InputError(f"{name} is not on offer.", "Take it off.")
            total += amount * (price or 0.0)
        return round(total, 2)


class Entry(Section):
    """What a handout carries to be marked by: numbers and words, and nothing of the building or the motions."""

    homework_seed: int
    parts: Design
    predicted_drift_mm: Positive
    reasons: str


class Peaks(NamedTuple):
    """The largest of any storey or floor under one motion. They are infinite after a collapse."""

    drift_m: float
    acceleration_m_s2: float


def peaks_of(building: Building, motions: Sequence[AssignedMotion]) -> list[Peaks]:
    predictions = (predict(motion.motion(), Rig(building=building)) for motion in motions)
    return [
        Peaks(float(each.peak_drift_m.max()), float(each.level_peak_acceleration_m_s2[each.frame.floor_slice].max()))
        for each in predictions
    ]


@dataclass(frozen=True)
class Trial:
    """A design against the bare building, under each of some motions."""

    assignment: Assignment
    building: Building
    cost: float
    bare: list[Peaks]
    fitted: list[Peaks]

    @property
    def ratios(self) -> list[tuple[float, ...]]:
        """Of drift and of acceleration, for each motion. A collapse is never an improvement."""
        return [
            tuple(now / was if math.isfinite(now) else math.inf for now, was in zip(*pair, strict=True))
            for pair in zip(self.fitted, self.bare, strict=True)
        ]

    @property
    def drift_ratio(self) -> float:
        return max(drift for drift, _ in self.ratios)

    @property
    def acceleration_ratio(self) -> float:
        return max(acceleration for _, acceleration in self.ratios)

    @property
    def drift_mm(self) -> float:
        return 1000 * max(peaks.drift_m for peaks in self.fitted)

    @property
    def too_harsh(self) -> bool:
        return self.acceleration_ratio > (self.assignment.goal.acceleration_ratio or math.inf)

    @property
    def verdict(self) -> str:
        budget = self.assignment.budget
        faults = {
            "it is over the budget": self.cost > budget,
            "the drift is too large": self.drift_ratio > self.assignment.goal.drift_ratio,
            "the acceleration is too large": self.too_harsh,
        }
        found = ", and ".join(words for words, holds in faults.items() if holds)
        judged = f"Not yet: {found}." if found else "On your model, it meets the goal under these motions."
        return f"It costs {self.cost:g} of {budget:g}. {judged}"

    @property
    def table(self) -> ResultTable:
        rows = [
            [
                f"{number}: {motion.kind}",
                _figure(1000 * bare.drift_m, ".2f"),
                _figure(1000 * fitted.drift_m, ".2f"),
                _figure(100 * drift, ".1f"),
                _figure(fitted.acceleration_m_s2 / G_M_S2, ".3f"),
                _figure(100 * acceleration, ".1f"),
            ]
            for number, (motion, bare, fitted, (drift, acceleration)) in enumerate(
                zip(self.assignment.shown, self.bare, self.fitted, self.ratios, strict=True), 1
            )
        ]
        return ResultTable(("Motion", "Bare drift (mm)", "Drift (mm)", "% of bare", "Accel. (g)", "% of bare"), rows)


def _figure(value: float, form: str) -> str:
    return format(value, form) if math.isfinite(value) else "collapses"


def terms_of(assignment: Assignment) -> list[str]:
    """The goal and the prices, in a paragraph each."""
    goal = assignment.goal
    prices = assignment.prices
    aim = f"Goal: under every motion, at most {100 * goal.drift_ratio:g} % of the bare building's largest drift"
    if goal.acceleration_ratio:
        aim += f", and {100 * goal.acceleration_ratio:g} % of its largest acceleration"
    priced = {
        "for each storey that is fitted, and for a damper": prices.each_part,
        "for each N/m of brace": prices.brace_per_n_per_m,
        "for each N s/m of dashpot": prices.dashpot_per_n_s_per_m,
        "for a brace that slips": prices.friction_joint,
        "for each kg of damper": prices.damper_per_kg,
    }
    listed = "; ".join(f"{price:g} {what}" for what, price in priced.items() if price is not None)
    return [f"{aim}.", f"Budget: {assignment.budget:g}. Prices: {listed}."]


def part_lines(building: Building) -> list[str]:
    lines = list(brace_lines(building))
    if damper := building.frame().damper:
        values = damper_values(building.frame())
        tuning = f"tuned to {values['frequency_hz']:.3g} Hz, with {100 * values['damping_ratio']:.3g} % damping"
        lines.append(f"A damper of {1000 * damper.mass_kg:.3g} g, {tuning}.")
    return lines


@heavy
def calibrated_model(homework: Homework, progress: Progress | None = None) -> tuple[Building, tuple[str, ...]]:
    """Shake the group's simulated building, and give the model that fits it, with the fit's warnings."""
    with TemporaryDirectory() as runs, Connection(homework.rig(), fast=True) as connection:
        calibration = calibrate_live(connection, out=runs, progress=progress)
    if calibration.failures:
        raise RigError("This building could not be calibrated.", joined(" ", calibration.failures))
    return calibration.calibrated_rig.building, tuple(calibration.warnings)


@heavy
def try_design(assignment: Assignment, building: Building) -> Trial:
    """A model with its parts, under the motions that are shown."""
    cost = Design.of(building).cost(assignment.prices)
    bare = Design().on(building)
    return Trial(assignment, building, cost, peaks_of(bare, assignment.shown), peaks_of(building, assignment.shown))


def entry_of(trial: Trial, homework: Homework, reasons: str, predicted_drift_mm: float | None = None) -> Entry:
    """What would be handed in, or an InputError. The prediction is by default the model's."""
    budget = trial.assignment.budget
    predicted = trial.drift_mm if predicted_drift_mm is None else predicted_drift_mm
    if trial.cost > budget:
        raise InputError(f"This design costs {trial.cost:g}, and the budget is {budget:g}.", "Make it cheaper.")
    if not reasons.strip():
        raise InputError("a design is handed in with its reasons.", "Say why you chose it.", place=REASONS)
    if not 0 < predicted < math.inf:
        raise InputError("this is no drift.", "Give the largest that you expect, in mm.", place=PREDICTION)
    assert homework.seed is not None
    parts = Design.of(trial.building)
    return Entry(homework_seed=homework.seed, parts=parts, predicted_drift_mm=predicted, reasons=reasons.strip())


def hand_in(
    trial: Trial, homework: Homework, entry: Entry, group: str, path: str | Path, overwrite: bool = False
) -> Path:
    """Write the handout that `collect` marks."""
    path = html_target(path, overwrite)
    assignment = trial.assignment
    record = {
        "format": HANDOUT_FORMAT,
        "lesson": assignment.title,
        "group": " ".join(group.split()) or f"Group {homework.number}",
        "group_number": homework.number,
        "class_code": homework.class_code,
        "frame_code": homework.frame_code,
        "created": created_now(),
        "source": "simulated",
        "prediction": f"{entry.predicted_drift_mm:.3g} mm",
        "results": {"model_drift_ratio": trial.drift_ratio if math.isfinite(trial.drift_ratio) else None},
        "design": entry.model_dump(mode="json", exclude_none=True),
    }
    html = render(
        "design.html",
        kind="Design assignment",
        title=assignment.title,
        sources=["simulated"],
        trial=trial,
        terms=terms_of(assignment),
        parts=part_lines(trial.building),
        record_id=RECORD_ID,
        record=record,
    )
    return write_page(html, path, overwrite)

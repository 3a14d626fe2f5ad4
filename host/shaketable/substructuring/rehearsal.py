"""The loop, simulated before anything moves, over buildings around the described one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array, peak
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.offload import heavy
from shaketable.core.terms import SHAKE
from shaketable.model import FrameModel, Peaks, respond_to_samples
from shaketable.motion.conditioning import TICK_S, second_derivative
from shaketable.motion.fit import to_steps
from shaketable.motion.limits import Usage, building_usages, drive_usages
from shaketable.substructuring.control import SECOND_DIFFERENCE, BuildingSensors, design_law
from shaketable.substructuring.loop import LoopSetup
from shaketable.substructuring.plan import HybridPlan
from shaketable.substructuring.split import Split
from shearframe import ShearFrame
from shearframe.recurrence import Recurrence

SPREAD = 0.05  # how far a calibrated building's stiffness is taken to be from its model
_MIXED_BUILDINGS = 4
_DAMAGED = 0.7  # a building this much softer is still followed, and must not be taken for a fault
_PARTING_MARGIN = 2.0
_LEAST_PARTING_M = 0.001
_LEAST_GAIN = 0.005  # of nrmse; less is within the simulation's own error
_WORST_ERROR = 0.5
_CALMER = "Make the virtual part heavier or more damped, or the building lighter"


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """A loop that has passed. The errors are the worst storey's ``nrmse`` of drift, as means over the buildings.

    Attributes:
        setup: What the bench needs to run it.
        closed_nrmse: With feedback.
        open_nrmse: If the table played the model's interface motion, with no feedback.
    """

    setup: LoopSetup
    closed_nrmse: float
    open_nrmse: float


@dataclass(frozen=True, eq=False)
class _Outcome:
    """The closed loop on one building, at each tick for which it is closed."""

    table_m: Array
    parting_m: Array
    displacement_m: Array
    acceleration_m_s2: Array

    @property
    def drift_m(self) -> Array:
        return np.diff(self.displacement_m, axis=1, prepend=0)


@heavy
def rehearse(plan: HybridPlan, sensors: BuildingSensors, lead: int) -> Rehearsal:
    """Design the loop for this lead, in ticks, and try it.

    Raises:
        InputError: It is unstable, passes a limit, or is no better than no feedback.
    """
    split = plan.split
    try:
        law = design_law(split, sensors, lead, plan.sway_hz)
    except np.linalg.LinAlgError:
        cure = "Check the units of its masses, springs and dashpots."
        raise InputError("No loop can be designed for this virtual part. Nothing has moved.", cure) from None
    setup = LoopSetup(split, law, plan.ground_m, split.free_field_m(plan.ground_m_s2), plan.fade)
    delay = f"with {1000 * lead * TICK_S:.0f} ms from a sample to the table's answer"
    outcomes = []
    errors = []
    for building in _nearby(split.building):
        outcome = _closed_loop(setup, sensors, building)
        if outcome is None:
            raise InputError(
                f"This hybrid test would be unstable: {delay}, the shaking would feed itself on a building within "
                f"{SPREAD:.0%} of its model. Nothing has moved.",
                f"{_CALMER}, or use a quicker link.",
            )
        outcomes.append(outcome)
        errors.append(_errors(plan, building, outcome))
    closed_nrmse, open_nrmse = np.mean(errors, axis=0).tolist()
    _require_worthwhile(closed_nrmse, open_nrmse, delay)
    _require_within_limits(plan, outcomes)

    damaged = (_closed_loop(setup, sensors, building) for building in _damaged(split.building))
    parting_m = max(peak(outcome.parting_m) for outcome in (*outcomes, *damaged) if outcome is not None)
    setup = replace(setup, parting_m=max(_LEAST_PARTING_M, _PARTING_MARGIN * parting_m))
    return Rehearsal(setup, closed_nrmse, open_nrmse)


def _nearby(building: ShearFrame) -> Iterator[ShearFrame]:
    """All softer, all stiffer, and some with each storey either way."""
    levels = len(building.levels)
    mixed = np.random.default_rng(0).uniform(-1, 1, (_MIXED_BUILDINGS, levels))
    for change in (-np.ones(levels), np.ones(levels), *mixed):
        yield _stiffer(building, 1 + SPREAD * change)


def _damaged(building: ShearFrame) -> Iterator[ShearFrame]:
    levels = len(building.levels)
    yield _stiffer(building, np.full(levels, _DAMAGED))
    yield _stiffer(building, np.full(levels, 2 - _DAMAGED))
    yield _stiffer(building, np.append(_DAMAGED, np.ones(levels - 1)))


def _stiffer(building: ShearFrame, factors: Array) -> ShearFrame:
    """The building with the spring under each level multiplied."""
    springs = building.level_stiffness_n_per_m * factors
    return replace(
        building,
        stiffness_n_per_m=springs[building.floor_slice],
        isolator=building.isolator and replace(building.isolator, stiffness_n_per_m=springs[0]),
        damper=building.damper and replace(building.damper, stiffness_n_per_m=springs[-1]),
    )


def _closed_loop(setup: LoopSetup, sensors: BuildingSensors, building: ShearFrame) -> _Outcome | None:
    """`Loop` around this building as one linear system, with the sensors' noise. None if it is unstable."""
    law = setup.law
    real = Split(setup.split.virtual, building)
    own = slice(0, 2 * real.levels)
    # Each of these takes the state, and then the inputs, to one part of them.
    sizes = [own.stop, len(law.transition), law.lead + 2, 1, len(law.readings)]
    plant, expected, path, free_field, noise = np.split(np.eye(sum(sizes)), np.cumsum(sizes)[:-1])
    size = sum(sizes[:3])

    readings = real.readings(sensors.levels, sensors.offsets_s)[:, own] @ plant + noise
    estimate = expected + law.gain @ (readings - law.readings @ expected)
    table_m_s2 = SECOND_DIFFERENCE @ path[:3]
    step = np.vstack(
        [
            real.tick[0][own, own] @ plant + np.outer(real.tick[1][own], table_m_s2),
            law.transition @ estimate + np.outer(law.from_table, table_m_s2),
            path[1:],
            law.blend @ law.ahead @ np.vstack([estimate, path]) - law.blend[:2] @ path[-2:] + free_field,
        ]
    )
    if np.abs(np.linalg.eigvals(step[:, :size])).max() >= 1:
        return None

    ticks = int(np.count_nonzero(setup.fade == 1))
    free_m = setup.free_interface_m
    blended_m = np.correlate(free_m[law.lead - 1 :], law.blend)[:ticks]
    noise_m_s2 = np.random.default_rng(0).standard_normal((ticks, len(noise))) * sensors.noise_m_s2
    shown = np.vstack([path[1], estimate[real.interface], plant[: real.levels], real.acceleration[:, own] @ plant])
    recurrence = Recurrence(step[:, :size], step[:, size:], [(shown[:, :size], shown[:, size:])])
    (history,), _ = recurrence.run(np.column_stack([blended_m, noise_m_s2]), np.zeros(size))
    table_m, pushed_m = history[:, :2].T
    return _Outcome(table_m, table_m - free_m[:ticks] - pushed_m, *np.hsplit(history[:, 2:], 2))


def _errors(plan: HybridPlan, building: ShearFrame, outcome: _Outcome) -> tuple[float, float]:
    """The worst storey's error with feedback and without, against the whole system that has this building."""
    ticks = plan.closed_ticks
    whole = Split(plan.split.virtual, building).whole_response(plan.ground_m_s2[:ticks])
    exact_m = whole.level_drift_m[:, plan.split.masses :]
    replayed, _ = respond_to_samples(FrameModel(building), second_derivative(plan.interface_m)[:ticks], 1 / TICK_S)

    def worst(drift_m: Array) -> float:
        errors = np.linalg.norm(drift_m - exact_m, axis=0) / np.linalg.norm(exact_m, axis=0)
        return float(errors[building.floor_slice].max())

    return worst(outcome.drift_m), worst(replayed.level_drift_m)


def _require_worthwhile(closed_nrmse: float, open_nrmse: float, delay: str) -> None:
    if closed_nrmse >= open_nrmse - _LEAST_GAIN:
        raise InputError(
            f"Feedback would not help here: {delay}, the drift would be {closed_nrmse:.1%} off that of the whole "
            f"structure, against {open_nrmse:.1%} with no feedback at all. Nothing has moved.",
            Message(f"{_CALMER}. In a weak motion the sensors' noise counts, so try a stronger one. ")
            + Message("If the virtual part is nearly rigid, use ", SHAKE, "."),
        )
    if closed_nrmse > _WORST_ERROR:
        raise InputError(
            f"The loop would not follow the structure: {delay}, the drift would be {closed_nrmse:.0%} off. "
            "Nothing has moved.",
            f"{_CALMER}, and put a sensor on every level.",
        )


def _require_within_limits(plan: HybridPlan, outcomes: list[_Outcome]) -> None:
    rig = plan.rig
    worst: dict[str, Usage] = {usage.name: usage for usage in plan.check.usages}
    for outcome in outcomes:
        # The model's own ending is blended in, as a path that stopped short would look like a jolt.
        table_m = _ended(outcome.table_m, plan.interface_m)
        histories = (outcome.displacement_m, outcome.drift_m, outcome.acceleration_m_s2)
        peaks = Peaks(peak(second_derivative(table_m)), *(np.abs(history).max(axis=0) for history in histories))
        for usage in (*drive_usages(rig.table, table_m, to_steps(table_m, rig.table)), *building_usages(rig, peaks)):
            worst[usage.name] = max(usage, worst.get(usage.name, usage), key=lambda each: each.fraction)
    replace(plan.check, usages=tuple(worst.values())).require()


def _ended(table_m: Array, interface_m: Array) -> Array:
    ticks = len(table_m)
    weight = np.sin(np.pi / 2 * np.clip((ticks - 1 - np.arange(ticks)) * TICK_S, 0, 1)) ** 2
    ended_m = interface_m.copy()
    ended_m[:ticks] += weight * (table_m - interface_m[:ticks])
    return ended_m

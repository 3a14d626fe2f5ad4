"""The order of shakes in tuning, and when to stop. It sees only what a table's own sensor measures."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, option
from shaketable.core.terms import PGA, WIRING_CHECK
from shaketable.motion.base import Motion
from shaketable.motion.check import check_motion
from shaketable.motion.conditioning import TICK_S, energy_frequencies_hz
from shaketable.motion.correction import (
    GOOD_COHERENCE,
    commanded_m_s2,
    correction_m,
    fraction_within_limits,
    with_room,
)
from shaketable.motion.fit import to_steps
from shaketable.motion.make import make_motion
from shaketable.motion.plan import Plan, plan_from_arrays, plan_motion
from shaketable.motion.transfer import TableResponse, estimate_transfer
from shaketable.rig import Rig

FEWEST_SHAKES = 3
DEFAULT_SHAKES = 5
MOST_SHAKES = 20
PROBE = "probe"
UNTUNED = "untuned"
CORRECTED = "corrected"
_SHAKES = option("shakes", "--shakes", "Shakes")
_PROBE_S = 20
_PROBE_G = (0.05, 0.1)  # half the target's peak, but clear of the noise and no stronger than it need be
_SAME = 0.03  # two shakes with one drive differ by about this fraction of their error

ENDINGS = {
    "shakes": "All the shakes were used.",
    "settled": "The error no longer falls, so more shakes would not help.",
    "grew": "The error grew, so tuning stopped and the best drive was kept.",
    "limits": Message("The drive has no room left within the table's limits. Lower ", PGA, " and tune again."),
    "incoherent": "The table's sensor does not follow the command. Check the sensor, the belt and the motor's power.",
    "reversed": Message(
        "The table's sensor reads the opposite of the command. Use ", WIRING_CHECK, ", and tune again."
    ),
    "cut": "A shake did not finish, so tuning stopped.",
}


@dataclass(frozen=True, eq=False)
class TuningShake:
    """One shake of a tuning.

    Attributes:
        role: "probe", "untuned" or "corrected".
        plan: What was played.
        measured_m_s2: The table's acceleration on the plan's own time base, in m/s².
        table_nrmse: The table's rms error over the target's rms.
    """

    role: str
    plan: Plan
    measured_m_s2: Array
    table_nrmse: float


@dataclass(frozen=True, eq=False)
class Tuning:
    """The course of a tuning.

    Attributes:
        shakes: The shakes that finished, in order.
        ending: Why it stopped: a key of ENDINGS.
        transfer: The loaded table's frequency response, from all the shakes.
        warnings: What held the correction back.
    """

    shakes: tuple[TuningShake, ...]
    ending: str
    transfer: TableResponse | None = None
    warnings: tuple[str, ...] = ()

    @property
    def untuned(self) -> TuningShake | None:
        """The motion as it was before any correction."""
        return next((shake for shake in self.shakes if shake.role == UNTUNED), None)

    @property
    def best(self) -> TuningShake | None:
        """The shake that followed the target best. Only a drive that was measured can be the result."""
        played = [shake for shake in self.shakes if shake.role != PROBE]
        return min(played, key=lambda shake: shake.table_nrmse, default=None)


# Plays a plan in a role, and returns None if the shake did not finish
Player = Callable[[str, Plan], TuningShake | None]


def check_tunable(plan: Plan, shakes: int) -> None:
    """Raise InputError unless this plan can be tuned in so many shakes."""
    if not FEWEST_SHAKES <= shakes <= MOST_SHAKES:
        cure = f"Give {FEWEST_SHAKES} to {MOST_SHAKES}: a probe, the untuned motion, and at least one correction."
        raise InputError(Message(_SHAKES, f" is {shakes}."), cure)
    plan.check.require()
    if not plan.steps.any():
        problem = "This motion does not move the table, so there is nothing to tune."
        raise InputError(problem, Message("Raise ", PGA, "."))


def tune_drive(plan: Plan, rig: Rig, play: Player, shakes: int = DEFAULT_SHAKES) -> Tuning:
    """Play a probe, the motion as it is, and then corrections: at most ``shakes`` shakes in all."""
    check_tunable(plan, shakes)
    probe = play(PROBE, _probe(plan, rig))
    if probe is None:
        return Tuning((), "cut")
    done = [probe]
    transfer = _transfer(done, rig)
    if ending := _sensor_trouble(transfer):
        return Tuning(tuple(done), ending, transfer)

    target_m_s2 = plan.target_m_s2
    drive_m = plan.displacement_m
    if plan.motion.drive_m is None:
        target_m_s2 = with_room(target_m_s2)
        drive_m = with_room(drive_m)
    warnings = []
    while not ending:
        shake = play(CORRECTED if len(done) > 1 else UNTUNED, _with_drive(plan, rig, target_m_s2, drive_m))
        if shake is None:
            ending = "cut"
            break
        done.append(shake)
        transfer = _transfer(done, rig)
        if ending := _progress(done, shakes):
            break
        change_m = correction_m(target_m_s2 - shake.measured_m_s2, transfer)
        fraction = fraction_within_limits(drive_m, change_m, rig.table)
        drive_m = drive_m + fraction * change_m
        if not fraction:
            ending = "limits"
        elif fraction < 1:
            warnings.append(f"The table's limits let shake {len(done) + 1} take only {fraction:.0%} of its correction.")
    return Tuning(tuple(done), ending, transfer, (*warnings, *_coherence_warning(transfer, target_m_s2)))


def _probe(plan: Plan, rig: Rig) -> Plan:
    low_hz, high_hz = np.clip(rig.table.band_hz, (0.2, 1), (70, 80)).tolist()
    pga_g = float(np.clip(plan.check.peak_g / 2, *_PROBE_G))
    noise = make_motion("noise", pga_g=pga_g, duration_s=_PROBE_S, low_hz=low_hz, high_hz=high_hz)
    probe = plan_motion(replace(noise, name="probe for tuning"), rig, fit=True)
    # The longer rest lets the building come to rest before the next shake.
    return plan_from_arrays(rig, with_room(probe.displacement_m), motion=probe.motion)


def _with_drive(plan: Plan, rig: Rig, target_m_s2: Array, drive_m: Array) -> Plan:
    motion = Motion(target_m_s2, TICK_S, plan.motion.name, plan.motion.recipe, (), plan.band_hz, drive_m)
    steps = to_steps(drive_m, rig.table)
    check = check_motion(rig, target_m_s2, drive_m, steps, rig.table.band_hz)
    return replace(plan, motion=motion, target_m_s2=target_m_s2, displacement_m=drive_m, steps=steps, check=check)


def _transfer(done: list[TuningShake], rig: Rig) -> TableResponse:
    pairs = [(commanded_m_s2(shake.plan.displacement_m, rig.table), shake.measured_m_s2) for shake in done]
    return estimate_transfer(pairs, rig.table.band_hz)


def _sensor_trouble(transfer: TableResponse) -> str:
    good = transfer.coherence >= GOOD_COHERENCE
    if good.mean() < 0.1:
        return "incoherent"
    lowest = transfer.gain[good][: max(1, good.sum() // 10)]  # where even a soft drive is in step with its motor
    return "reversed" if np.median(lowest.real) < 0 else ""


def _progress(done: list[TuningShake], shakes: int) -> str:
    if done[-1].role == CORRECTED:
        ratio = done[-1].table_nrmse / max(done[-2].table_nrmse, 1e-12)
        if ratio > 1 - _SAME:
            return "grew" if ratio > 1 + _SAME else "settled"
    return "shakes" if len(done) >= shakes else ""


def _coherence_warning(transfer: TableResponse, target_m_s2: Array) -> list[str]:
    spread_hz = energy_frequencies_hz(target_m_s2, TICK_S, tuple(np.linspace(0.005, 0.995, 100)))
    poor = np.mean(np.interp(spread_hz, transfer.frequency_hz, transfer.coherence, left=0, right=0) < GOOD_COHERENCE)
    if poor < 0.05:
        return []
    return [f"{poor:.0%} of the target's energy lies where coherence is poor, and was not fully corrected."]

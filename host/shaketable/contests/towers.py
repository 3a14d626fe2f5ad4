"""The rig for one team's shake: the table as it is, and a tower of which the host is told nothing."""

import hashlib
import math

import numpy as np

from shaketable.contests.description import ContestRules, SimulatedTower, Team
from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.core.units import G_M_S2
from shaketable.rig import TABLE, Rig
from shearframe import ModelError, ShearFrame, modes

_SIMULATED_HZ = (0.2, 1000)
_HEAVIEST_KG = 100
_ANY_SWAY_MM = 10_000
_HEIGHT_M = 0.6
_FREQUENCY_HZ = (3.0, 8.0)
_MASS_KG = (0.15, 0.5)
# The roof's peak at which it breaks, over the top level. A tower shakes three to four times as hard as the table.
_STRENGTH = (0.4, 5.0)


def made_up_tower(team: Team, rules: ContestRules) -> SimulatedTower:
    """A tower for a rehearsal, drawn from the team's name, that most likely breaks somewhere on the ladder."""
    digest = hashlib.sha256(team.name.encode()).digest()

    def draw(index: int, low: float, high: float) -> float:
        return float(low * (high / low) ** (digest[index] / 255))

    mass_kg = team.mass_kg or round(draw(0, *_MASS_KG), 3)
    omega_squared = (2 * math.pi * draw(1, *_FREQUENCY_HZ)) ** 2
    breaks_at_m = draw(2, *_STRENGTH) * rules.levels_g[-1] * G_M_S2 / omega_squared
    return SimulatedTower(
        mass_kg=(mass_kg,),
        stiffness_n_per_m=(float(f"{mass_kg * omega_squared:.3g}"),),
        height_m=_HEIGHT_M,
        collapse_drift_ratio=float(f"{breaks_at_m / _HEIGHT_M:.2g}"),
    )


def contest_rig(rig: Rig, rules: ContestRules, team: Team, simulated: bool) -> Rig:
    """The table of ``rig`` with its sensor and the roof's. If ``simulated``, the team's tower stands on it."""
    # A tower is shaken until it falls. One on rollers stays still while the table moves, and that is a way to win.
    table = rig.undescribed().updated({"aborts": {"still_building": False, "sway_mm": _ANY_SWAY_MM}})
    if simulated:
        return _with_tower(table, team.simulated or made_up_tower(team, rules))
    if rules.roof_sensor or len(table.channels) == 1:
        return table
    if table.sensors.columns:
        columns = ["skip" if Level(name).is_floor else name for name in table.sensors.columns]
        return table.updated({"sensors": {"columns": columns}})
    return table.updated({"sensors": {"channels": [table.channels[0].model_dump()]}})


def check_towers(rules: ContestRules, simulated: bool) -> None:
    """Refuse, before the first shake, a tower that cannot be simulated."""
    for team in rules.teams if simulated else ():
        tower = team.simulated or made_up_tower(team, rules)
        try:
            frequencies_hz = modes(ShearFrame(tower.mass_kg, _springs(tower), tower.damping_ratio)).frequencies_hz
        except (ModelError, ArithmeticError):
            frequencies_hz = np.array([np.nan])
        if not _SIMULATED_HZ[0] <= frequencies_hz[0] <= _SIMULATED_HZ[1] or sum(tower.mass_kg) > _HEAVIEST_KG:
            raise InputError(
                f"The simulated tower of “{team.name}” is no model building.",
                f"Give masses in kg, {_HEAVIEST_KG} at most in all, and stiffness in N/m, for a natural frequency of "
                f"{_SIMULATED_HZ[0]} to {_SIMULATED_HZ[1]} Hz.",
            )


def _with_tower(table: Rig, tower: SimulatedTower) -> Rig:
    if not table.sensors.traits.wired or all(channel.level == TABLE for channel in table.channels):
        # With no judge to see a simulated tower fall, it must carry a sensor that tips with it.
        table = table.updated({"sensors": None, "simulated": {"channels": None}})
    return table.updated({"simulated": tower.model_dump(mode="json") | {"stiffness_n_per_m": _springs(tower)}})


def _springs(tower: SimulatedTower) -> list[float]:
    return list(np.broadcast_to(tower.stiffness_n_per_m, len(tower.mass_kg)).tolist())

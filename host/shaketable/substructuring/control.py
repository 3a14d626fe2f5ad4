"""The loop's control law: from a sample of the building's sensors to the setpoint ``lead`` ticks ahead.

A steady-state Kalman filter follows the building, and with it the base shear that drives the virtual part. Its
state is rolled forward through the setpoints that are already queued, which bridges the link's delay. Each new
setpoint joins the predicted interface smoothly, since the queued ones can no longer be changed.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, expm, solve_discrete_are

from shaketable.core.arrays import Array
from shaketable.motion.conditioning import TICK_S
from shaketable.substructuring.split import Split
from shearframe import modes

SECOND_DIFFERENCE = np.array([1.0, -2.0, 1.0]) / TICK_S**2

# A wrong stiffness gives a force that swings with the drift, so each extra force is a noisy oscillator. One that
# merely decays was about three times worse with a storey 15 % weak.
_FORCE_DAMPING = 0.2
_FORCE_KICK_M_S2 = 0.3  # each tick, times the building's mass
_BLEND_PER_VIRTUAL_HZ = 1.5  # a quicker blend passes the sensors' noise to a soft virtual part
_BLEND_HZ = (2.0, 8.0)


@dataclass(frozen=True)
class BuildingSensors:
    """The sensors above the table.

    Attributes:
        levels: The index of each one's level among the building's.
        offsets_s: How long after its tick a sample holds the acceleration; negative for a delay.
        noise_m_s2: The rms noise of one sample of each.
    """

    levels: Sequence[int]
    offsets_s: Sequence[float]
    noise_m_s2: Sequence[float]


@dataclass(frozen=True, eq=False)
class ControlLaw:
    """The matrices of the loop, for a state that is a `Split`'s and then the extra forces' second halves.

    The *path* at sample n is the table's position at the ticks n − 1 to n + ``lead``. Setpoint n + ``lead`` is
    reached one tick after that.

    Attributes:
        lead: In ticks.
        transition: Takes a state to the next tick.
        from_table: What 1 m/s² of the table adds to that.
        readings: Takes a state to the sensors' readings.
        gain: Takes the readings' surprise to a correction of the state.
        ahead: Takes a state and then the path to the interface's place, as the base shear moves it, at the path's
            last two ticks and the new one.
        blend: Weights of the table's distance from the interface at those three ticks, which add up to zero.
    """

    lead: int
    transition: Array
    from_table: Array
    readings: Array
    gain: Array
    ahead: Array
    blend: Array


def design_law(split: Split, sensors: BuildingSensors, lead: int, sway_hz: float) -> ControlLaw:
    """The law for this split and lead. ``sway_hz`` is the frequency at which the building is expected to drift."""
    levels = split.levels
    forces = split.extra_forces
    omega = 2 * math.pi * sway_hz
    oscillator = expm(np.array([[-2 * _FORCE_DAMPING, 1], [-1, 0]]) * omega * TICK_S)
    transition = block_diag(split.tick[0], np.zeros((levels, levels)))
    transition[forces.start :, forces.start :] = np.kron(oscillator, np.eye(levels))
    from_table = np.pad(split.tick[1], (0, levels))
    readings = np.pad(split.readings(sensors.levels, sensors.offsets_s), ((0, 0), (0, levels)))

    kicks_n = np.zeros(len(transition))
    kicks_n[forces] = _FORCE_KICK_M_S2 * split.building.level_mass_kg.sum()
    noise = np.diag(np.square(sensors.noise_m_s2))
    covariance = solve_discrete_are(transition.T, readings.T, np.diag(kicks_n**2), noise)
    gain = covariance @ readings.T @ np.linalg.inv(readings @ covariance @ readings.T + noise)

    blend_hz = np.clip(_BLEND_PER_VIRTUAL_HZ * modes(split.virtual).frequencies_hz[0], *_BLEND_HZ)
    pole = math.exp(-2 * math.pi * blend_hz * TICK_S)
    ahead = _rolled_forward(transition, from_table, split.interface, lead)
    return ControlLaw(lead, transition, from_table, readings, gain, ahead, np.array([pole**2, -2 * pole, 1]))


def _rolled_forward(transition: Array, from_table: Array, interface: int, lead: int) -> Array:
    size = len(transition)
    state = np.eye(size, size + lead + 2)
    places = []
    for tick in range(lead + 1):
        state = transition @ state
        # The last impulse hangs on the new setpoint itself. It has no time to reach the virtual part.
        if tick < lead:
            state[:, size + tick : size + tick + 3] += np.outer(from_table, SECOND_DIFFERENCE)
        places.append(state[interface])
    return np.array(places[-3:])

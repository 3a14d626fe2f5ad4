"""The building and sensors as they really are, which the model is never told."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from shaketable.core.levels import Level
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.rig import Channel, Rig
from shaketable.rig.building import YIELDING, Building
from shaketable.sim.joints import jointed_matrices
from shearframe import ShearFrame

SWITCH_MARGIN_M = 0.005  # the limit switches sit this far beyond the stroke
_BIAS_G = 0.05
_CROSS_AXIS = 0.02
# What stands on the simulated table if the rig describes neither the building nor its simulation.
_TOWER_KG = (0.4,)
_TOWER_DAMPING = 0.02
_TOWER_N_PER_M = (280.0,)


@dataclass(frozen=True)
class BuiltSensor:
    """On each of its three axes it reads ``gain * acceleration along the travel + rest_m_s2``, and noise."""

    wiring: Channel
    gain: NDArray[np.float64]
    rest_m_s2: NDArray[np.float64]  # gravity and bias
    noise_m_s2: float  # rms of one sample


def built_storeys(rig: Rig) -> Building:
    """A building that is described, with the masses, stiffness and damping that it was built with."""
    built = rig.simulated
    plain = rig.building.with_storeys().as_shear_frame()
    return plain.with_storeys(built.mass_kg, built.stiffness_n_per_m, built.damping_ratio)


def built_frame(rig: Rig) -> ShearFrame:
    """The building as built, as a plain shear frame: it takes over nothing that a calibration has added."""
    built = rig.simulated
    if rig.building.described:
        frame = built_storeys(rig).frame()
    else:
        damping_ratio = _TOWER_DAMPING if built.damping_ratio is None else built.damping_ratio
        frame = ShearFrame(built.mass_kg or _TOWER_KG, built.stiffness_n_per_m or _TOWER_N_PER_M, damping_ratio)
    return replace(frame, **built.model_dump(include=set(YIELDING), exclude_none=True))


def built_heights_m(rig: Rig) -> NDArray[np.float64]:
    """The height of each storey as built."""
    floors = built_frame(rig).floors
    described_m = rig.building.heights_m
    if len(described_m) != floors:
        described_m = (sum(described_m) / floors,)
    return np.broadcast_to(rig.simulated.height_m or described_m, floors)


def built_matrices(rig: Rig) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The stiffness and damping matrices of the building as built, over its levels."""
    frame = built_frame(rig)
    if rig.simulated.joint_ratio is None:
        return frame.stiffness_matrix, frame.damping_matrix
    return jointed_matrices(frame, rig.simulated.joint_ratio, built_heights_m(rig))


def built_level(rig: Rig, level: str) -> str:
    """Where a sensor is on the building as built. With no description, that may have more floors than sensors."""
    floor = Level(level).floor
    if rig.building.described or floor is None:
        return level
    return Level.of_floor(math.ceil(floor * built_frame(rig).floors / rig.building.floors))


def built_steps_per_m(rig: Rig) -> float:
    """The drive's true ratio."""
    return 1000 * (rig.simulated.steps_per_mm or rig.table.steps_per_mm)


def built_sensors(rig: Rig) -> tuple[BuiltSensor, ...]:
    """The sensors as they are wired, each with its own gain error and bias."""
    sensors = []
    for wiring in rig.simulated.channels or rig.channels:
        if wiring.level not in rig.building.sensor_levels:
            continue  # a spare, which stands on nothing that is simulated
        # Errors belong to the part at a place on the bus, however the rig file orders or corrects it.
        place = [rig.simulated.seed, 8 if wiring.mux_channel is None else wiring.mux_channel, wiring.bus_address]
        rng = np.random.default_rng(place)
        scale = 1 + rig.simulated.gain_error * rng.uniform(-1, 1, 3)
        gain = _CROSS_AXIS * rng.uniform(-1, 1, 3)
        gain[wiring.axis_index] = wiring.sign
        rest_g = _BIAS_G * rng.uniform(-1, 1, 3)
        rest_g[0 if wiring.axis_index == 2 else 2] += 1
        noise_g = wiring.typical.noise_g_rthz * (TICK_HZ / 2) ** 0.5 * rig.simulated.noise
        sensors.append(BuiltSensor(wiring, gain * scale, rest_g * scale * G_M_S2, noise_g * G_M_S2))
    return tuple(sensors)

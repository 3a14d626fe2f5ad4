"""The small shake that checks each sensor's sign and gain before the loop is closed.

It is well below the first mode, where every level moves with the table whatever the building's stiffness.
"""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import RigError
from shaketable.core.levels import TABLE, Level
from shaketable.core.messages import Message, joined
from shaketable.core.terms import CALIBRATE, WIRING_CHECK
from shaketable.core.units import TICK_HZ
from shaketable.model import FrameModel, respond_to_samples
from shaketable.motion import plan_from_arrays
from shaketable.motion.base import Steps
from shaketable.motion.conditioning import second_derivative
from shaketable.motion.fit import to_steps
from shaketable.motion.probes import UNPROVEN_SHARE, reach_of, tone, with_rests
from shaketable.rig import Rig
from shaketable.signals.interpolation import between_samples
from shearframe import ShearFrame
from shearframe.measure.gains import SIGMAS, gains

_OF_FIRST_MODE = 0.25
_HIGHEST_HZ = 2.0
_CYCLES = 3
_SHORTEST_S = 2.0
_REST_S = 0.3
_MOST_M = 0.012
_MOST_G = 0.04
_REFUSED_GAIN = 1.3  # and its inverse
_DOUBTFUL_GAIN = 0.06
_STILL_GAIN = 0.25


@dataclass(frozen=True, eq=False)
class Probe:
    """The setpoints, and what each of the rig's sensors should then read, as (ticks, sensors) in m/s²."""

    steps: Steps
    expected_m_s2: Array


def plan_probe(rig: Rig, building: ShearFrame) -> Probe:
    """A few slow cycles, far within every limit."""
    model = FrameModel(building)
    frequency_hz = max(rig.table.band_hz[0], min(_OF_FIRST_MODE * model.modes.frequencies_hz[0], _HIGHEST_HZ))
    swing_m = float(reach_of(rig.table, UNPROVEN_SHARE, most_m=_MOST_M, most_g=_MOST_G).sine_m(frequency_hz))
    cycles = max(_CYCLES, _SHORTEST_S * frequency_hz)
    displacement_m = with_rests(tone(swing_m, frequency_hz, ramp_cycles=cycles / 2), _REST_S, _REST_S)
    displacement_m *= min(1.0, UNPROVEN_SHARE / plan_from_arrays(rig, displacement_m).check.building_fraction)

    table_m_s2 = second_derivative(displacement_m)
    response, _ = respond_to_samples(model, table_m_s2, TICK_HZ)
    by_level = dict(zip(model.levels, response.level_acceleration_m_s2.T, strict=True)) | {TABLE: table_m_s2}
    # At the tick of sample n the table stands at setpoint n - 1.
    expected = [between_samples(by_level[each.level], -1 - each.delay_s * TICK_HZ) for each in rig.channels]
    return Probe(to_steps(displacement_m, rig.table), np.column_stack(expected))


def judge_probe(rig: Rig, expected_m_s2: Array, measured_m_s2: Array) -> tuple[str, ...]:
    """Warnings about sensors that are a little off.

    Raises:
        RigError: A sensor is reversed, still, or far from its gain.
    """
    faults = []
    warnings = []
    # Readings are weighed by the table's motion, tapered, so that no bias or ringing of the building leaks in.
    taper = np.hanning(len(expected_m_s2))
    pattern = taper * (expected_m_s2[:, 0] - np.average(expected_m_s2[:, 0], weights=taper))
    found = gains(expected_m_s2, measured_m_s2, np.array([channel.noise_m_s2 for channel in rig.channels]), pattern)
    rows = zip(rig.channels, found.value.real, SIGMAS * found.error, found.signs, strict=True)
    for channel, gain, uncertainty, sign in rows:
        sensor = f"the sensor on {Level(channel.level).label}"
        if uncertainty > 1 - 1 / _REFUSED_GAIN:
            faults.append(f"{sensor} is too noisy to be checked in so slow a shake")
        elif abs(gain) < _STILL_GAIN:
            faults.append(f"{sensor} does not follow the motion")
        elif sign < 0:
            faults.append(f"{sensor} is reversed")
        elif not 1 / _REFUSED_GAIN < gain < _REFUSED_GAIN:
            faults.append(f"{sensor} reads {gain:.2f} times what it should")
        elif abs(gain - 1) > _DOUBTFUL_GAIN + uncertainty:
            off = f"In the check before the run, {sensor} read {gain:.2f} times what it should. See to it with "
            warnings.append(Message(off, WIRING_CHECK, "."))
    if faults:
        raise RigError(
            "The loop was not closed, because in a small shake " + joined(", and ", faults) + ".",
            Message("Use ", WIRING_CHECK, ". If the sensors are sound, the building is far from its model: use ")
            + Message(CALIBRATE, "."),
        )
    return tuple(warnings)

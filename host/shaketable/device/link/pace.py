"""How closely setpoints can follow the samples that they answer, over a link with a given delay."""

import math
from dataclasses import dataclass

import numpy as np

from shaketable.core.errors import InputError
from shaketable.core.units import TICK_HZ
from shaketable.device.link.controller import Controller
from shaketable.device.link.feeder import frame_bytes

_PINGS = 40
_STATUS_TICKS = 4  # a frame holds its place in the byte window until a status echoes it
_SPARE_TICKS = 2
_LEAST_LEAD = 16  # a shorter one gains little, and a busy computer needs the time
_LARGEST_BATCH = 6


@dataclass(frozen=True)
class Pace:
    """How a closed loop feeds the device.

    Attributes:
        round_trip_s: The longest round trip that is expected of the link.
        batch: Setpoints are sent this many at a time, or the frames in flight would fill the byte window.
        repeats: Whether each frame repeats the last one's setpoints, which lets the run outlive a lost frame.
        lead: Sample n is answered by setpoint n + ``lead``.
    """

    round_trip_s: float
    batch: int
    repeats: bool
    lead: int


def measure_pace(controller: Controller) -> Pace:
    """Time the link to a table that is at rest."""
    device = controller.device
    times_s = [device.round_trip_s(controller.check) for _ in range(_PINGS)]
    # The longest itself may be a lost frame, or a pause of this computer's, so it is reckoned from the spread.
    usual_s, long_s = np.percentile(times_s, [50, 90]).tolist()
    return pace_for(2 * long_s - usual_s, device.identity.window)


def pace_for(round_trip_s: float, window_bytes: int) -> Pace:
    """The pace for a link. Raises InputError if it is too slow for any."""
    ticks = math.ceil(round_trip_s * TICK_HZ - 1e-6)
    for repeats in (True, False):
        for batch in range(1, _LARGEST_BATCH + 1):
            frames = window_bytes // frame_bytes(2 * batch if repeats else batch) - 1  # one is left for STOP
            if frames * batch >= ticks + _STATUS_TICKS:
                return Pace(round_trip_s, batch, repeats, max(_LEAST_LEAD, ticks + batch - 1 + _SPARE_TICKS))
    raise InputError(
        f"The link takes up to {1000 * round_trip_s:.0f} ms there and back, far too long to close a loop through it.",
        "Plug the table straight into this computer, and close busy programs.",
    )

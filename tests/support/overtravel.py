"""Tables that move further than they are told, judged by the simulated plant's true travel."""

from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from shaketable.bench.process import session
from shaketable.core.errors import RigError
from shaketable.core.units import G_M_S2
from shaketable.motion import make_motion, plan_motion
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection


class TruePort(SimulatedPort):
    """Notes where the table really is at every tick, from the middle of its rail."""

    def __init__(self, rig):
        super().__init__(rig)
        self.places_mm = []
        self._start_mm = self.machine.motor_steps / (rig.simulated.steps_per_mm or rig.table.steps_per_mm)
        advance = self.machine.plant.advance

        def noted(speed_m_s, time_s):
            before_m = self.machine.plant.displacement_m[0]
            state = advance(speed_m_s, time_s)
            last_mm = self.places_mm[-1] if self.places_mm else self._start_mm
            self.places_mm.append(last_mm + 1000 * (self.machine.plant.displacement_m[0] - before_m))
            return state

        self.machine.plant.advance = noted


class Attempt(NamedTuple):
    said: str  # why it was stopped, or ""
    travel_mm: float
    peak_g: float
    seconds: float


def too_far(rig, ratio):
    return rig.updated({"simulated": {"steps_per_mm": rig.table.steps_per_mm / ratio}})


def attempt(rig, kind="sine", **options):
    """Try to play a motion, by default one of 39 mm."""
    options = options or ({"frequency_hz": 0.8, "pga_g": 0.1, "duration_s": 6} if kind == "sine" else {})
    plan = plan_motion(make_motion(kind, **options), rig, fit=True)

    class Given(TruePort):  # in place of the bench's own, so that a simulated sketch comes with it
        def __init__(self, rig):
            super().__init__(rig)
            Given.made = self

    with patch.object(session, "SimulatedPort", Given), Connection(rig, fast=True) as connection:
        port = Given.made
        try:
            said = connection.shake(plan).manifest.reason
        except RigError as error:
            said = error.message
    places_mm = np.array(port.places_mm)
    peak_g = np.abs(np.diff(places_mm, 2)).max() * 200**2 / 1000 / G_M_S2
    return Attempt(said, float(np.abs(places_mm).max()), float(peak_g), port.now())


def first_trial(rig):
    """Why the first trial stops this rig, or "". Nothing follows it."""
    with Connection(rig, fast=True) as connection:
        try:
            connection.centre()
            connection.jog(0)
        except RigError as error:
            return error.message
    return ""


def after_the_trial():
    """For a rig in this process, whose fault comes only after its first trial."""
    return patch("shaketable.bench.jobs.positioning.try_once")

"""The loop as it runs: one sample in, one setpoint out."""

from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.motion import REST_BEFORE_S
from shaketable.rig.table import ROUNDING_STEPS, TableSpec
from shaketable.substructuring.control import SECOND_DIFFERENCE, ControlLaw
from shaketable.substructuring.split import Split

STILL_SETPOINTS = REST_BEFORE_S * TICK_HZ - 2  # these are known to be zero, since the ground has not yet moved


@dataclass(frozen=True, eq=False)
class LoopSetup:
    """All that the bench needs to close the loop. Row n of each array is at tick n.

    Attributes:
        split: The virtual part, and the building as modelled.
        law: The control law.
        ground_m: The ground's displacement.
        free_field_m: The virtual masses against the ground if no building stood on them, (ticks, masses).
        fade: 1 while the table follows the interface, falling to 0 as it returns to its centre.
        parting_m: The run is stopped when the table is further than this from the interface.
    """

    split: Split
    law: ControlLaw
    ground_m: Array
    free_field_m: Array
    fade: Array
    parting_m: float = np.inf

    @property
    def free_interface_m(self) -> Array:
        """The interface against the room, as the ground alone moves it."""
        return self.ground_m + self.free_field_m[:, -1]


class Loop:
    """Call `step` for every tick from the first. Until the ground moves, it only learns the sensors' zeros.

    Attributes:
        ticks: How many it has stepped.
        table_m: The table's commanded place at each tick. Setpoint n is that of tick n + 1.
        states: The estimated state at each tick, whose layout is the law's.
        held_back: How many setpoints the table's speed or acceleration limit has changed.
    """

    def __init__(self, setup: LoopSetup, table: TableSpec) -> None:
        law = setup.law
        self._setup = setup
        self._length = len(setup.fade)
        self._zeroing = STILL_SETPOINTS - law.lead
        self._at_rest: list[Array] = []
        self._zero = np.zeros(len(law.readings))
        self._expected = np.zeros(len(law.transition))
        self._free_m = np.append(setup.free_interface_m, 0)
        self._fade = np.append(setup.fade, 0)
        self._most_speed_m = (table.speed_steps - 1) / table.steps_per_m
        self._most_change_m = (table.accel_steps - ROUNDING_STEPS) / table.steps_per_m
        self.ticks = 0
        self.table_m = np.zeros(self._length + 1)
        self.states = np.zeros((self._length, len(law.transition)))
        self.held_back = 0

    @property
    def setpoints_m(self) -> Array:
        """Those that have been decided."""
        return self.table_m[1 : max(STILL_SETPOINTS, self.ticks + self._setup.law.lead) + 1]

    def virtual_m(self, ticks: slice) -> Array:
        """The virtual masses against the ground, (ticks, masses). They come to rest with the table."""
        setup = self._setup
        places_m = setup.free_field_m[ticks] + self.states[ticks, setup.split.virtual_places]
        return np.asarray(setup.fade[ticks, None] * places_m)

    def parting_m(self, ticks: slice) -> Array:
        """How far the table was told to be from the virtual interface; zero once it has left it on purpose."""
        interface_m = self._setup.ground_m[ticks] + self.virtual_m(ticks)[:, -1]
        return np.where(self._setup.fade[ticks] == 1, self.table_m[ticks] - interface_m, 0.0)

    def step(self, readings_m_s2: Array | None) -> None:
        """Take the building's accelerations at the next tick, or None if that sample was lost."""
        tick = self.ticks
        self.ticks += 1
        if tick < self._zeroing:
            if readings_m_s2 is not None:
                self._at_rest.append(readings_m_s2)
            return
        if tick == self._zeroing and self._at_rest:
            self._zero = np.mean(self._at_rest, axis=0)

        law = self._setup.law
        state = self._expected
        if readings_m_s2 is not None:
            state = state + law.gain @ (readings_m_s2 - self._zero - law.readings @ state)
        self.states[tick] = state
        self._expected = law.transition @ state + law.from_table * (
            SECOND_DIFFERENCE @ self.table_m[tick - 1 : tick + 2]
        )
        new = tick + law.lead + 1
        if new <= self._length:
            self.table_m[new] = self._next_place_m(state, self.table_m[tick - 1 : new], slice(new - 2, new + 1))

    def _next_place_m(self, state: Array, path_m: Array, ticks: slice) -> float:
        law = self._setup.law
        interface_m = self._fade[ticks] * (self._free_m[ticks] + law.ahead @ np.concatenate([state, path_m]))
        wanted_m = float(law.blend @ interface_m - law.blend[:2] @ path_m[-2:])
        before_m, last_m = path_m[-2:].tolist()
        speed_m = last_m - before_m
        lowest_m = last_m + max(speed_m - self._most_change_m, -self._most_speed_m)
        highest_m = last_m + min(speed_m + self._most_change_m, self._most_speed_m)
        place_m: float = min(max(wanted_m, lowest_m), highest_m)
        self.held_back += place_m != wanted_m
        return place_m

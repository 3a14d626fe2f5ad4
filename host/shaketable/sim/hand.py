"""Something to listen to: a hand that now and then pushes the table, or pulls the roof aside and lets go."""

import math

import numpy as np

from shaketable.core.arrays import Array
from shaketable.sim.plant import Load

_WAIT_S = 3.0
_PUSH_S = 6.0
_EVERY_S = 15.0
_PUSH_M_S2 = 0.6  # of each of the push's three tones


class Hand:
    """Pushes for six seconds in every fifteen."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng([seed, 2])
        self._tones = [(2 * math.pi * hz * rng.uniform(0.9, 1.1), rng.uniform(0, math.tau)) for hz in (1.8, 2.7, 4.2)]

    def table_m(self, time_s: float) -> float:
        """How far the hand has moved the table at this time."""
        into_s = time_s % _EVERY_S - _WAIT_S
        if not 0 < into_s < _PUSH_S:
            return 0.0
        swing = sum(_PUSH_M_S2 / omega**2 * math.sin(omega * into_s + phase) for omega, phase in self._tones)
        return swing * math.sin(math.pi * into_s / _PUSH_S) ** 2

    def pluck(self, roof: int, force_n: float) -> Load:
        """A load that pulls this level aside with ``force_n`` and lets it go."""

        def load(time_s: float, place: Array, speed: Array) -> Array:
            force = np.zeros_like(place)
            into_s = time_s % _EVERY_S - _WAIT_S + 2
            if 0 < into_s < 2:
                force[roof] = force_n * math.sin(math.pi * into_s / 4) ** 2
            return force

        return load

"""The order of the floors, from sensors whose gains are not yet matched."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations, permutations

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh

from shaketable.core.arrays import Array

Order = tuple[int, ...]

_TIE = 1.25  # what two sensors' gain errors and the noise can make of equal sway
_EVIDENCE = 40  # in chi-squared


def orders_by_sway(sway: Array) -> list[Order]:
    """The orders in which no sensor is below one that it clearly outswings in the first mode. Sensor 0 is the table."""
    return [
        (0, *order)
        for order in permutations(range(1, len(sway)))
        if all(sway[lower] <= _TIE * sway[upper] for lower, upper in combinations(order, 2))
    ]


def orders_by_springs(
    orders: Sequence[Order], frequency_hz: Array, spectra: NDArray[np.complex128], noise: Array
) -> list[Order]:
    """Those that best explain each level as pulled by its two neighbours alone, best first.

    ``spectra`` is (bins, sensors), all facing one way, and ``noise`` is the size of each sensor's noise in a bin.
    """
    pace = frequency_hz / frequency_hz.mean()

    @cache
    def misfit(level: int, neighbours: Order) -> float:
        # Each term is a weight for each sensor. Free coefficients take up the masses, springs and gains.
        own, *others = np.eye(spectra.shape[1])[[level, *neighbours]]
        terms = [np.outer(pace**2, own), *(np.outer(np.ones_like(pace), sensor) for sensor in (own, *others))]
        weights = np.array(terms + [np.outer(1j * pace, own - other) for other in others])
        signal = np.sum(weights * spectra, axis=2)
        spread = (weights * noise).reshape(len(weights), -1)
        least = eigh((signal @ signal.conj().T).real, (spread @ spread.conj().T).real, eigvals_only=True)[0]
        return float(2 * len(pace) * least)

    costs = {
        order: sum(misfit(order[i], (order[i - 1], *order[i + 1 : i + 2])) for i in range(1, len(order)))
        for order in orders
    }
    best = min(costs.values())
    unexplained = max(0.0, best - 2 * len(pace) * (spectra.shape[1] - 1))  # beyond noise: no building is a pure chain
    return sorted((order for order in orders if costs[order] <= best + _EVIDENCE + unexplained), key=costs.__getitem__)

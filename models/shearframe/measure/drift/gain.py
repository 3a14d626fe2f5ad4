"""Two sensors' relative gain, from what a run shows and what is usual.

A roof that tilts adds gravity in proportion to its sway, and so to its acceleration. That is a gain too, and is
found with the sensors' own.
"""

from typing import NamedTuple

import numpy as np

from shearframe.arguments import Array

_TILTING_SHARE = 0.4  # of undescribed towers; under half, so that a run which cannot tell is read as level
_STRAY_SHARE = 0.002  # of sensors, which are set askew or wrongly scaled
_STRAY_ERROR = 0.3
_TILTS = np.linspace(0, 1, 17)  # as fractions of the most
_GRID = np.linspace(-5, 5, 201)  # in standard deviations
_QUANTILES = (0.02, 0.5, 0.98)


class Excess(NamedTuple):
    """The fraction of the upper sensor's reading that the lower one would not have read: its range and best value."""

    low: float
    value: float
    high: float


class Tilt(NamedTuple):
    """The most that a sensor can read by tilting, as a fraction of its true acceleration."""

    of_any_tower: float = 0.0
    as_described: float = 0.0


def likely_excess(shown: float, shown_error: float, usual_error: float, tilt: Tilt) -> Excess:
    """Combine a run's own estimate, whose error may be huge, with the usual mismatch and any tilt.

    The value owes nothing to the description: it is that of a level sensor, unless the run makes that the less likely.
    """
    chances, means, errors = _explanations(shown, shown_error, usual_error, tilt.of_any_tower)
    value = means[0] if chances[0] > chances[1:].sum() else _quantiles(chances, means, errors)[1]
    low, _, high = _quantiles(*_explanations(shown, shown_error, usual_error, tilt.as_described))
    return Excess(float(min(low, value)), float(value), float(max(high, value)))


def _explanations(shown: float, shown_error: float, usual_error: float, most_tilt: float) -> tuple[Array, Array, Array]:
    """Of a level sensor, a stray one, and each degree of tilt: its chance, and the excess and error that follow."""
    tilts = most_tilt * _TILTS
    centres = np.concatenate([[0.0, 0.0], tilts / (1 + tilts)])
    between = np.hypot(usual_error, most_tilt / len(tilts))
    errors = np.concatenate([[usual_error, _STRAY_ERROR], np.full(len(tilts), between)])
    shares = np.concatenate([[1 - _TILTING_SHARE, _STRAY_SHARE], np.full(len(tilts), _TILTING_SHARE / len(tilts))])
    variances = errors**2 + shown_error**2
    evidence = np.log(shares) - np.log(variances) / 2 - (shown - centres) ** 2 / (2 * variances)
    means = centres + (shown - centres) * errors**2 / variances
    return np.exp(evidence - evidence.max()), means, errors * shown_error / np.sqrt(variances)


def _quantiles(chances: Array, means: Array, errors: Array) -> Array:
    values = (means[:, None] + errors[:, None] * _GRID).ravel()
    weights = np.outer(chances, np.exp(-(_GRID**2) / 2)).ravel()
    order = np.argsort(values)
    return np.asarray(np.interp(_QUANTILES, np.cumsum(weights[order]) / weights.sum(), values[order]))

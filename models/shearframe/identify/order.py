"""Are the sensors on the floors that they are said to be on, and do they all face one way?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import nnls

from shearframe.arguments import Array
from shearframe.identify.shaking import Shaking, segments
from shearframe.measure.lag import lags
from shearframe.measure.peaks import Peak, peaks
from shearframe.measure.spectra import Spectra, welch

CLOCK_LIMIT_S = 0.25  # loggers that were started by hand and lined up afterwards
TIE = 0.12  # two sensors' gains may differ by 6 %, so a smaller step in the first mode proves nothing


@dataclass(frozen=True)
class SensorOrder:
    """Where the sensors really are, and which way they face.

    ``floors_m_s2[:, order] * signs`` has the floors lowest first, facing as the table's sensor does.

    Attributes:
        decided: Whether the shaking could show it. If not, nothing is moved or turned.
        order: The column of each floor's sensor, lowest first.
        signs: +1 or −1 for each of those.
        first_mode_hz: The resonance that it was judged by, or None.
        warnings: What is wrong, in words.
    """

    decided: bool
    order: tuple[int, ...]
    signs: tuple[int, ...]
    first_mode_hz: float | None
    warnings: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether the sensors were shown to be right as they are."""
        return self.decided and not self.warnings

    @property
    def table_reversed(self) -> bool:
        """Whether every floor opposes the table, so that the table's sensor is the one at fault."""
        return len(self.signs) > 1 and all(sign < 0 for sign in self.signs)


def check_sensor_order(
    table_m_s2: ArrayLike | None, floors_m_s2: ArrayLike, dt_s: float, *, names: Sequence[str] | None = None
) -> SensorOrder:
    """Name swapped and reversed sensors from the first mode, in which each floor outswings the one below.

    Args:
        table_m_s2: The table's acceleration, or None if it stood still.
        floors_m_s2: The floors', (samples, sensors), in the order that they are said to have.
        dt_s: The time between samples.
        names: What to call each sensor in a warning. By default "floor 1" and so on.

    Returns:
        The right order and signs, with warnings.
    """
    floors = np.asarray(floors_m_s2, dtype=float)
    floors = floors[:, None] if floors.ndim == 1 else floors
    table = np.zeros(len(floors)) if table_m_s2 is None else np.asarray(table_m_s2, dtype=float)
    names = names or [f"floor {number + 1}" for number in range(floors.shape[1])]
    parts = segments(Shaking(table, floors, dt_s))
    if not parts or not names:
        return _undecided(len(names), "the recording is too short")
    spectra = welch(parts)
    return sensor_order(spectra.shifted(lags(spectra, CLOCK_LIMIT_S)), names)


def sensor_order(spectra: Spectra, names: Sequence[str]) -> SensorOrder:
    """`check_sensor_order`, from spectra whose clocks have been lined up."""
    found = peaks(spectra)
    if not found:
        return _undecided(len(names), "the shaking did not reach the building's first mode")
    first = found[0]
    sizes = np.abs(first.shape)
    if sizes.min() < 0.02:
        return _undecided(len(names), f"the sensor of {names[int(sizes.argmin())]} shows no sway")
    signs = _signs(spectra, first)
    if signs is None:
        return _undecided(len(names), "the shaking did not reach below the building's first mode")
    order = _order(spectra, sizes, signs)
    warnings = [*_swapped(order, names, first), *_reversed(signs, names)]
    return SensorOrder(True, order, tuple(int(signs[i]) for i in order), first.frequency_hz, tuple(warnings))


def _undecided(count: int, reason: str) -> SensorOrder:
    warning = f"The order and direction of the sensors could not be checked: {reason}."
    return SensorOrder(False, tuple(range(count)), (1,) * count, None, (warning,))


def _signs(spectra: Spectra, first: Peak) -> Array | None:
    """The floors' signs among themselves come from the mode, and against the table from the slow shaking below it."""
    signs = np.sign(first.shape)
    below = spectra.driven & (spectra.frequency_hz < 0.9 * first.frequency_hz)
    if below.any():
        agreement = np.cos(np.angle(spectra.transfer[below])) * signs
        votes = agreement.mean(axis=0)
        if np.abs(votes).min() < 0.5 or abs(np.sign(votes).sum()) < len(votes):
            return None  # some floors move against the others down there, so that peak was not the first mode
        return np.asarray(signs * np.sign(votes[0]))
    if spectra.driven.any() and signs.min() < 0:
        return None
    return signs if signs.sum() >= 0 else -signs


def _order(spectra: Spectra, sizes: Array, signs: Array) -> tuple[int, ...]:
    """Sort by sway, moving a sensor only past one that it clearly outswings; equilibrium settles the close calls."""
    order = list(range(len(sizes)))
    for _ in order:
        for place in range(len(order) - 1):
            if sizes[order[place]] > (1 + TIE) * sizes[order[place + 1]]:
                order[place], order[place + 1] = order[place + 1], order[place]
    for _ in range(len(order)):
        trials = [
            [{a: b, b: a}.get(sensor, sensor) for sensor in order]
            for a in order
            for b in order
            if a < b and abs(np.log(sizes[a] / sizes[b])) < 2 * TIE
        ]
        errors = [_chain_error(spectra, trial, signs) for trial in trials]
        if not trials or min(errors) > _chain_error(spectra, order, signs) / 3:
            break
        order = trials[int(np.argmin(errors))]
    return tuple(order)


def _chain_error(spectra: Spectra, order: list[int], signs: Array) -> float:
    """How badly each floor is explained by springs to its two neighbours, whatever the masses are."""
    bins = spectra.moving
    motion = (spectra.deflection[bins] * np.r_[1.0, signs])[:, [0, *(sensor + 1 for sensor in order)]]
    squared = spectra.frequency_hz[bins] ** 2
    scale = 1 / (squared + np.median(squared))
    error = 0.0
    for level in range(1, motion.shape[1]):
        neighbours = [other for other in (level - 1, level + 1) if other < motion.shape[1]]
        pulls = (motion[:, [level]] - motion[:, neighbours]) * scale[:, None]
        inertia = motion[:, level] * squared * scale
        error += nnls(np.r_[pulls.real, pulls.imag], np.r_[inertia.real, inertia.imag])[1] ** 2
    return float(error)


def _swapped(order: tuple[int, ...], names: Sequence[str], first: Peak) -> list[str]:
    moved = [place for place, sensor in enumerate(order) if sensor != place]
    if not moved:
        return []
    if len(moved) == 2:
        what = f"The sensors of {names[moved[0]]} and {names[moved[1]]} appear to be swapped"
    else:
        listed = ", ".join(names[sensor] for sensor in order)
        what = f"The sensors appear to be swapped, and from the lowest up are really those named {listed}"
    return [
        f"{what}: each floor should sway further than the one below in the first mode ({first.frequency_hz:.2f} Hz) "
        "and be pulled by its neighbours. Put the cables, or the files, in the order of the floors."
    ]


def _reversed(signs: Array, names: Sequence[str]) -> list[str]:
    cure = "Turn it round, or change the sign of its axis."
    if len(signs) > 1 and signs.max() < 0:
        return [f"The table's sensor appears to be reversed: every floor moves against it in slow shaking. {cure}"]
    return [
        f"The sensor of {name} appears to be reversed: it moves against the other sensors in slow shaking. {cure}"
        for name, sign in zip(names, signs, strict=True)
        if sign < 0
    ]

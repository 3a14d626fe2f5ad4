"""Are the sensors on the floors that they are said to be on, and do they all face one way?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array
from shearframe.identify.shaking import Shaking, segments
from shearframe.measure.lag import lags
from shearframe.measure.peaks import peaks
from shearframe.measure.spectra import Spectra, welch
from shearframe.measure.wiring import Lines, Wiring, estimate_wiring

CLOCK_LIMIT_S = 0.25  # loggers that were started by hand and lined up afterwards
_LEAST_SWAY = 0.02  # of the liveliest floor's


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
    mode_hz = found[0].frequency_hz
    lines = Lines.of_spectra(spectra)
    wiring = estimate_wiring(lines, mode_hz)
    sizes = wiring.shape.size[1:]
    if sizes.min() < _LEAST_SWAY:
        return _undecided(len(names), f"the sensor of {names[int(sizes.argmin())]} shows no sway")
    signs = _signs(wiring, driven=bool(spectra.driven.any()))
    if signs is None:
        return _undecided(len(names), "the shaking did not reach below the building's first mode")
    order = tuple(sensor - 1 for sensor in wiring.orders(lines)[0][1:])
    warnings = [*_swapped(order, names, mode_hz), *_reversed(signs, names)]
    return SensorOrder(True, order, tuple(int(signs[i]) for i in order), mode_hz, tuple(warnings))


def _undecided(count: int, reason: str) -> SensorOrder:
    warning = f"The order and direction of the sensors could not be checked: {reason}."
    return SensorOrder(False, tuple(range(count)), (1,) * count, None, (warning,))


def _signs(wiring: Wiring, driven: bool) -> Array | None:
    """Each floor's sign against the table. Where nothing shows that, most floors are taken to be right."""
    if not wiring.is_first_mode:
        return None
    among_floors = wiring.shape.signs[1:]
    may_be_higher_mode = driven and among_floors.min() < 0
    shown = wiring.signs[1:].all() or (among_floors.all() and not may_be_higher_mode)
    return wiring.likely_signs[1:] if shown else None


def _swapped(order: tuple[int, ...], names: Sequence[str], mode_hz: float) -> list[str]:
    moved = [place for place, sensor in enumerate(order) if sensor != place]
    if not moved:
        return []
    if len(moved) == 2:
        what = f"The sensors of {names[moved[0]]} and {names[moved[1]]} appear to be swapped"
    else:
        listed = ", ".join(names[sensor] for sensor in order)
        what = f"The sensors appear to be swapped, and from the lowest up are really those named {listed}"
    return [
        f"{what}: each floor should sway further than the one below in the first mode ({mode_hz:.2f} Hz) "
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

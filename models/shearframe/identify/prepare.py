"""Put the measurements right before fitting: dead sensors out, clocks lined up, floors in order and facing one way."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from shearframe.arguments import Array, ModelError
from shearframe.identify.decay import only_free_decays
from shearframe.identify.order import CLOCK_LIMIT_S, sensor_order
from shearframe.identify.shaking import SHORTEST_SEGMENT, Shaking, segments
from shearframe.measure.lag import lags
from shearframe.measure.spectra import Segment, Spectra, welch

STILL = 0.02  # of the liveliest floor's motion
ANSWERED = 0.25  # of the samples that the best sensor gave
WELL_BELOW = 0.55  # of the first mode, where a floor's gain is nearly that of one mass
FEWEST_SLOW_BINS = 3  # for a median
PLAUSIBLE_SCALE = (0.6, 1.5)  # a sensor set to the wrong range is off by 2 at least
# An offset up to this, and the same in every run, is a sensor's own lag. A longer one is that of a logger's start.
LONGEST_LAG_S = 0.02
SAME_LAG_S = 0.002
FINE = 16  # clocks are lined up to this fraction of a sample
TOO_LITTLE = (
    f"There is too little to calibrate from: it takes at least {SHORTEST_SEGMENT} samples in a row with none "
    "lost or clipped. Use a longer window or another run."
)


@dataclass(frozen=True, eq=False)
class Prepared:
    """The measurements as they are fitted.

    Attributes:
        segments: The parts that can be fitted.
        floors: The floor of each of their sensors.
        warnings: What had to be put right.
        shifted: Whether some sensor was moved in time.
        lags_s: How much earlier each sensor was moved, as a rig could say it. None if no rig could,
            because the floors were out of order or the clocks were set apart.
    """

    segments: tuple[Segment, ...]
    floors: tuple[int, ...]
    warnings: tuple[str, ...]
    shifted: bool
    lags_s: Array | None


def prepare(shakings: Sequence[Shaking], floors: Sequence[int], *, line_up_clocks: bool) -> Prepared:
    """Floors count from 0."""
    alive = _alive(shakings)
    warnings = [
        f"The sensor of floor {floor + 1} shows no motion or hardly ever answered, so it was left out. "
        "Check its cable and its fixing."
        for floor, live in zip(floors, alive, strict=True)
        if not live
    ]
    floors = [floor for floor, live in zip(floors, alive, strict=True) if live]
    names = [f"floor {floor + 1}" for floor in floors]
    runs: list[list[Segment]] = []
    offsets_s = []
    for shaking in shakings:
        shaking, left_out = only_free_decays(replace(shaking, floors_m_s2=shaking.floors_m_s2[:, alive]))
        warnings += left_out
        parts = segments(shaking)
        if not parts:
            continue
        offsets_s.append(lags(welch(parts), CLOCK_LIMIT_S if line_up_clocks else 0.0))
        runs.append(parts)
    if not runs:
        raise ModelError(TOO_LITTLE)
    lags_s = None
    if np.abs(offsets_s).max() <= LONGEST_LAG_S and np.ptp(offsets_s, axis=0).max() <= SAME_LAG_S:
        lags_s = np.mean(offsets_s, axis=0)
        offsets_s = [lags_s] * len(runs)
    runs = [[_lined_up(part, own_s) for part in parts] for parts, own_s in zip(runs, offsets_s, strict=True)]
    orders = [sensor_order(welch(parts), names) for parts in runs]
    if any(list(order.order) != sorted(order.order) for order in orders):
        lags_s = None
    if lags_s is None:
        warnings += [
            f"The clock of {name}'s sensor is about {abs(offset_s) * 1e3:.0f} ms off the table's. The fit allows for "
            "it, but the measured drift does not, so its overlay will be poor."
            for parts, own_s in zip(runs, offsets_s, strict=True)
            for name, offset_s in zip(names, own_s, strict=True)
            if abs(offset_s) > parts[0].dt_s
        ]
    # A run too weak to show the order is taken to be wired like one that does.
    usual = next((order for order in orders if order.decided), orders[0])
    ready = []
    for parts, own in zip(runs, orders, strict=True):
        order = own if own.decided else usual
        columns = [0, *(sensor + 1 for sensor in order.order)]
        signs = np.r_[1, order.signs]
        ready += [replace(part, accel_m_s2=part.accel_m_s2[:, columns] * signs) for part in parts]
        allowed = " The fit has allowed for it, but the measured drift has not." if order.decided else ""
        warnings += [warning + allowed for warning in order.warnings]
    prepared = Prepared(tuple(ready), tuple(floors), tuple(dict.fromkeys(warnings)), bool(np.any(offsets_s)), lags_s)
    return prepared if usual.first_mode_hz is None else _without_misscaled(prepared, usual.first_mode_hz)


def spectra_of_motion(parts: Sequence[Segment]) -> Spectra:
    """Welch's spectra, if there is motion in them to be fitted."""
    if not parts:
        raise ModelError(TOO_LITTLE)
    spectra = welch(parts)
    if not spectra.moving.any():
        raise ModelError(
            "The building hardly moved: the sensors show only noise. Shake it harder, or widen the window."
        )
    return spectra


def _without_misscaled(prepared: Prepared, first_mode_hz: float) -> Prepared:
    """Well below the first mode every floor moves as the table does, so a wrong range or unit shows there."""
    spectra = welch(prepared.segments)
    fraction = spectra.frequency_hz / first_mode_hz
    slow = spectra.driven & (fraction < WELL_BELOW)
    if slow.sum() < FEWEST_SLOW_BINS:
        return prepared
    scales = np.median(np.abs(spectra.transfer[slow]) * (1 - fraction[slow, None] ** 2), axis=0)
    sound = (scales > PLAUSIBLE_SCALE[0]) & (scales < PLAUSIBLE_SCALE[1])
    if not sound.any():
        raise ModelError(
            f"In slow shaking the floors read about {np.median(scales):.2g} times what the table does, where they "
            "should read the same. Check the range, unit and axis of the table's sensor."
        )
    warnings = [
        f"The sensor of floor {floor + 1} reads about {scale:.2g} times what it should in slow shaking, so it was "
        "left out. Check its range, unit and axis."
        for floor, scale in zip(np.array(prepared.floors)[~sound], scales[~sound], strict=True)
    ]
    parts = tuple(replace(part, accel_m_s2=part.accel_m_s2[:, np.r_[True, sound]]) for part in prepared.segments)
    floors = tuple(np.array(prepared.floors)[sound].tolist())
    lags_s = None if prepared.lags_s is None else prepared.lags_s[sound]
    return replace(prepared, segments=parts, floors=floors, lags_s=lags_s, warnings=(*prepared.warnings, *warnings))


def _alive(shakings: Sequence[Shaking]) -> list[bool]:
    columns = np.concatenate([shaking.floors_m_s2 for shaking in shakings]).T
    sizes = np.array([column[np.isfinite(column)].std() if np.isfinite(column).any() else 0.0 for column in columns])
    if sizes.max() < 1e-9:
        raise ModelError("No floor's sensor shows any motion. Check the sensors, and the window of time.")
    counts = np.isfinite(columns).sum(axis=1)
    return [bool(alive) for alive in (sizes > STILL * sizes.max()) & (counts > ANSWERED * counts.max())]


def _lined_up(part: Segment, lags_s: Array) -> Segment:
    if not lags_s.any():
        return part
    shifts = np.rint(np.r_[0.0, lags_s] / part.dt_s * FINE).astype(int)
    shifts -= shifts.min()
    count = len(part.accel_m_s2) - shifts.max() // FINE - 1
    if count < SHORTEST_SEGMENT // 2:
        return part
    fine = scipy.signal.resample_poly(part.accel_m_s2, FINE, 1, axis=0, window=("kaiser", 8.0), padtype="line")
    accel = np.column_stack([fine[shift::FINE, column][:count] for column, shift in enumerate(shifts)])
    return Segment(accel - accel.mean(axis=0), part.dt_s)

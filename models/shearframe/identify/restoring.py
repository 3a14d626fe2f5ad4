"""The restoring-force method: each storey's shear against its drift, both straight from the accelerations.

The shear is the inertia of the floors above. For a given drift at yield it is linear in the stiffness that holds and
the stiffness that gives way, so no frame has to be stepped. That makes it a quick test for yielding, and a start.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from shearframe.arguments import Array
from shearframe.measure.filters import drift_gain, end_taper, highpass_gain
from shearframe.measure.spectra import Segment

YIELDS_AT = np.geomspace(0.05, 0.95, 19)  # of the peak drift. A slip that starts sooner is friction
# Of the first mode: where the drift is cut off, and where the shear is held against it
DRIFT_CORNER = 0.2
BAND = (0.5, 4.0)
TAPERED = 0.04  # of a segment


class Loop(NamedTuple):
    """The bilinear loop that lies nearest to a storey's measured one.

    Attributes:
        stiffness_n_per_m: Before it yields.
        yield_drift_m: Where it does.
        hardening_ratio: The stiffness after that, over that before.
        left: The squared error in its shear, over that of springs that soften, dashpots and friction alone.
    """

    stiffness_n_per_m: float
    yield_drift_m: float
    hardening_ratio: float
    left: float


def loops(segments: Sequence[Segment], mass_kg: Array, first_hz: float) -> list[Loop]:
    """Each storey's, from a sensor on the table and on every floor."""
    places_m = [_filtered(part, part.accel_m_s2, first_hz, 0) for part in segments]
    speeds_m_s = [_filtered(part, part.accel_m_s2, first_hz, 1) for part in segments]
    found = []
    for storey in range(len(mass_kg)):
        drifts_m = [place[:, storey + 1] - place[:, storey] for place in places_m]
        reaches_m = YIELDS_AT * max(np.abs(drift).max() for drift in drifts_m)
        rows = []
        for part, place, speed, drift in zip(segments, places_m, speeds_m_s, drifts_m, strict=True):
            shear = -part.accel_m_s2[:, storey + 1 :] @ mass_kg[storey:]
            rate = speed[:, storey + 1] - speed[:, storey]
            # The level below takes up any difference between the two sensors' gains and clocks.
            others = [drift * np.abs(drift), rate, np.sign(rate), place[:, storey], speed[:, storey]]
            rows.append(_in_band(part, np.column_stack([shear, drift, *others, held(drift, reaches_m)]), first_hz))
        found.append(_nearest_loop(np.concatenate(rows), reaches_m))
    return found


def held(drift_m: Array, reaches_m: Array) -> Array:
    """The stretch of springs that each slip at their reach, (samples, springs). Only the turns need a loop."""
    rising = np.diff(drift_m) > 0
    turns = np.r_[0, np.flatnonzero(np.diff(rising)) + 1]
    at_turns = np.zeros((len(turns), len(reaches_m)))
    for turn, swing_m in enumerate(np.diff(drift_m[turns]).tolist()):
        at_turns[turn + 1] = np.minimum(np.maximum(at_turns[turn] + swing_m, -reaches_m), reaches_m)
    last = np.searchsorted(turns, np.arange(len(drift_m)), side="right") - 1
    return np.asarray(np.clip(at_turns[last] + (drift_m - drift_m[turns[last]])[:, None], -reaches_m, reaches_m))


def _nearest_loop(rows: Array, reaches_m: Array) -> Loop:
    """The columns are the shear, the drift, the other forces, and a spring for each reach."""
    shear, plain, springs = np.split(rows, [1, -len(reaches_m)], axis=1)
    targets = np.hstack([shear, springs])
    sizes = np.linalg.norm(plain, axis=0) + 1e-300
    weights = np.linalg.lstsq(plain / sizes, targets, rcond=1e-8)[0] / sizes[:, None]
    shear, springs = np.split(targets - plain @ weights, [1], axis=1)
    pulls = np.maximum(shear[:, 0] @ springs, 0)
    slipping = pulls / (np.sum(springs**2, axis=0) + 1e-300)
    best = int(np.argmax(slipping * pulls))
    holding = weights[0, 0] - slipping[best] * weights[0, 1 + best]
    stiffness = float(holding + slipping[best])
    left = 1 - slipping[best] * pulls[best] / np.sum(shear**2)
    return Loop(stiffness, float(reaches_m[best]), float(holding / stiffness), float(left))


def _filtered(part: Segment, accel_m_s2: Array, first_hz: float, derivative: int) -> Array:
    """Displacement, or its derivative."""
    frequency_hz, spectrum, size = tapered_spectrum(accel_m_s2, part.dt_s)
    gain = drift_gain(frequency_hz, DRIFT_CORNER * first_hz) * (2j * np.pi * frequency_hz) ** derivative
    return np.asarray(scipy.fft.irfft(spectrum * gain, size, axis=0)[: len(accel_m_s2)])


def _in_band(part: Segment, columns: Array, first_hz: float) -> Array:
    """The real and imaginary parts of their spectra, in the band."""
    frequency_hz, spectrum, size = tapered_spectrum(columns, part.dt_s)
    spectrum *= highpass_gain(frequency_hz, BAND[0] * first_hz) * np.sqrt(part.dt_s / size)
    spectrum = spectrum[frequency_hz[:, 0] < BAND[1] * first_hz]
    return np.concatenate([spectrum.real, spectrum.imag])


def tapered_spectrum(columns: Array, dt_s: float) -> tuple[Array, Array, int]:
    """The frequencies as a column, the FFT of (samples, columns) with their ends faded, and its length."""
    size = scipy.fft.next_fast_len(len(columns), real=True)
    taper = end_taper(len(columns), TAPERED / 2 * len(columns))
    spectrum = scipy.fft.rfft(columns * taper[:, None], size, axis=0)
    return np.fft.rfftfreq(size, dt_s).astype(float)[:, None], spectrum, size

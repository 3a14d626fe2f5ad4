"""A first mode that changes with amplitude, inside a fit that works on FFT bins.

The mode is stepped in time by Newmark's method, as the fitted frame will be. The fit adds only the
difference from the linear mode under the same method, so a coarse step costs next to no accuracy.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
import scipy

from shearframe.amplitude import VaryingMode
from shearframe.arguments import Array, ComplexArray
from shearframe.identify.bins import FftBins
from shearframe.identify.projection import STEP
from shearframe.measure.spectra import Segment

KNOTS = 6
WIDEST_RANGE = 60.0  # of the amplitudes that the curves span
NARROWEST_RANGE = 3.0
STEPS_IN_A_PERIOD = 20
START_PERIODS = 3  # over which a segment's first state is read off
HIGHEST_DAMPING = 0.7
SLOWEST = 0.2  # of the first mode: below it is the table sensor's own wander


class SwayRange(NamedTuple):
    """Amplitudes of the first mode, for a participation of 1. The typical one is weighted by energy."""

    low_m: float
    typical_m: float
    high_m: float


def measured_sway(parts: Sequence[FftBins], omega: float, shape: Array) -> SwayRange:
    """How far the first mode swayed. ``shape`` is its shape at the sensors, times its participation."""
    envelopes = []
    weights = []
    for bins in parts:
        near = bins[np.abs(np.log(np.abs(bins.s[:, 0]) / omega)) < np.log(1.7)]
        relative = (near.floors - near.table[:, None]) @ shape / (shape @ shape)
        size = 4 * max(len(relative), 1)
        analytic = np.fft.ifft(relative / near.s[:, 0] ** 2, size, norm="forward")
        envelopes.append(2 * np.abs(analytic) / np.sqrt(bins.segment.duration_s) + 1e-12)
        weights.append(np.full(size, bins.segment.duration_s / size))
    sway = np.concatenate(envelopes)
    seconds = np.concatenate(weights)
    typical = np.sqrt(np.average(sway**2, weights=seconds * sway**2))
    low, high = np.quantile(sway, [0.002, 0.99], weights=seconds * sway, method="inverted_cdf")
    return SwayRange(float(np.clip(low, high / WIDEST_RANGE, high / NARROWEST_RANGE)), float(typical), float(high))


class _Record(NamedTuple):
    """One segment, ready to be stepped through."""

    step_s: float
    load: Array  # minus the table's acceleration
    displacement: float  # the mode's, at the first sample
    velocity: float


@dataclass(frozen=True, eq=False)
class SwayGrid:
    """The amplitudes at which the curves have their knots, and each segment as the mode is stepped through it."""

    UNKNOWNS: ClassVar[int] = 2 * KNOTS

    sway: SwayRange
    records: dict[Segment, _Record]

    @classmethod
    def of(cls, parts: Sequence[FftBins], omega: float, ratio: float, shape: Array) -> "SwayGrid":
        """For a first mode near this frequency and damping. ``shape`` is as for `measured_sway`."""
        records = {bins.segment: _record(bins.segment, omega, ratio, shape) for bins in parts}
        return cls(measured_sway(parts, omega, shape), records)

    @cached_property
    def knots_m(self) -> Array:
        return np.geomspace(self.sway.low_m, self.sway.high_m, KNOTS, dtype=float)

    @cached_property
    def _at_typical(self) -> Array:
        return _hats(np.log(self.knots_m), np.log([self.sway.typical_m])).ravel()

    def factors(self, unknowns: Array) -> Array:
        """The factors on frequency and on damping, (2, knots), which are 1 at the typical amplitude.

        Each curve's unknowns are its mean rise in logarithm from knot to knot, then each rise's
        departure from that. A prior on the departures then keeps the curve smooth.
        """
        rows = unknowns.reshape(2, KNOTS)
        logs = np.cumsum(rows[:, :1] + rows[:, 1:], axis=1)
        factors = np.exp(np.column_stack([np.zeros(2), logs]))
        return np.asarray(factors / (factors @ self._at_typical)[:, None])


def _hats(knots: Array, places: Array) -> Array:
    """Each knot's weight in a line through the knots, (places, knots)."""
    return np.column_stack([np.interp(places, knots, unit) for unit in np.eye(len(knots))])


def _record(segment: Segment, omega: float, ratio: float, shape: Array) -> _Record:
    duration_s = segment.duration_s
    # The fit of a building that never resonates has a mode far above what the samples can show.
    periods = min(duration_s * omega / (2 * np.pi), len(segment.accel_m_s2) / 2)
    steps = scipy.fft.next_fast_len(max(round(periods * STEPS_IN_A_PERIOD), 16), real=True)
    step_s = duration_s / steps
    spectrum = np.fft.rfft(segment.accel_m_s2, axis=0, norm="forward")[: steps // 2]
    spectrum[: int(SLOWEST * omega / (2 * np.pi) * duration_s)] = 0
    accel = np.fft.irfft(spectrum, steps, axis=0, norm="forward")
    load = -accel[:, 0]

    # What the response from rest leaves of the measured one is the free vibration that the segment starts with.
    start = slice(START_PERIODS * STEPS_IN_A_PERIOD)
    measured = (accel[start, 1:] - accel[start, :1]) @ shape / (shape @ shape)
    linear = VaryingMode(omega, np.array([1.0, 2.0]), np.full(2, omega), np.full(2, ratio))
    from_rest = _stepped(linear, _Record(step_s, load[start], 0.0, 0.0))[:, 2]
    pole = _pole(omega, ratio)
    time_s = np.arange(len(measured)) * step_s
    # The second column lets the frequency and damping of these first cycles differ from the typical ones.
    ringing = pole**2 * np.exp(pole * time_s)[:, None] * np.column_stack([np.ones_like(time_s), time_s])
    taper = np.hanning(len(time_s) + 2)[1:-1] ** 0.5
    basis = taper[:, None] * np.column_stack([ringing.real, -ringing.imag])
    first = complex(*np.linalg.lstsq(basis, taper * (measured - from_rest))[0][::2])
    return _Record(step_s, load, first.real, (pole * first).real)


def _pole(omega: float, ratio: float) -> complex:
    return complex(omega * (-ratio + 1j * np.sqrt(1 - ratio**2)))


def _stepped(mode: VaryingMode, record: _Record) -> Array:
    first = mode.start(record.displacement, record.velocity, float(record.load[0]))
    return np.vstack([first, mode.run(first, record.load[1:], record.step_s)])


def _prewarped(omega: Array, ratio: Array, step_s: float) -> Array:
    """The frequencies and damping ratios that Newmark's method turns into these at this step."""
    ratio = np.minimum(ratio, HIGHEST_DAMPING)
    half_step = omega * step_s / 2
    # A search may pass through frequencies that this step cannot follow.
    pole = 2 / step_s * np.tanh(np.minimum(half_step, 1.2) * (-ratio + 1j * np.sqrt(1 - ratio**2)))
    return np.array([np.abs(pole), -pole.real / np.abs(pole)])


class SteppedMode:
    """The mode's response through one segment, and how it changes with the unknowns.

    Those are ln ω, ln ζ, the unknowns of `SwayGrid.factors`, and the memory.

    Attributes:
        beyond_linear: The bins of the mode's absolute acceleration, less the linear mode's.
    """

    def __init__(self, grid: SwayGrid, bins: FftBins, unknowns: Array) -> None:
        self._grid = grid
        self._bins = bins
        self._unknowns = unknowns
        self._memory = float(unknowns[-1])
        self._record = grid.records[bins.segment]
        self._values = self._at_knots(unknowns)
        self._omega = float(_prewarped(np.exp(unknowns[0]), np.exp(unknowns[1]), self._record.step_s)[0])
        omegas, ratios = self._values
        mode = VaryingMode(self._omega, grid.knots_m, omegas, ratios, 1 + self._memory)
        self._history = _stepped(mode, self._record)
        load = self._record.load
        acceleration, self._table = self._transform(np.array([self._history[:, 2] - load, -load]))
        self._warped_s = 2 / self._record.step_s * np.tanh(bins.s[:, 0] * self._record.step_s / 2)
        self.beyond_linear: ComplexArray = acceleration - self._linear(unknowns)

    def slopes(self) -> ComplexArray:
        """The change of ``beyond_linear`` with each unknown, (unknowns, bins)."""
        nudged = self._unknowns + STEP * np.eye(len(self._unknowns))
        changes = [np.append(self._at_knots(each) - self._values, each[-1] - self._memory) for each in nudged]
        slopes = np.array(changes) @ self._by_knots()
        slopes[:2] -= np.array([self._linear(each) for each in nudged[:2]]) - self._linear(self._unknowns)
        return np.asarray(slopes / STEP)

    def _linear(self, unknowns: Array) -> ComplexArray:
        omega, ratio = _prewarped(np.exp(unknowns[0]), np.exp(unknowns[1]), self._record.step_s)
        passed = omega**2 + 2 * ratio * omega * self._warped_s
        return np.asarray(passed / (passed + self._warped_s**2) * self._table)

    def _at_knots(self, unknowns: Array) -> Array:
        omegas, ratios = np.exp(unknowns[:2, None]) * self._grid.factors(unknowns[2:-1])
        return _prewarped(omegas, ratios, self._record.step_s)

    def _transform(self, rows: Array) -> ComplexArray:
        """Rows of values at each step, as the bins have them. Bins that the step cannot carry are zero."""
        spectrum = np.fft.rfft(rows, norm="forward") * np.sqrt(self._bins.segment.duration_s)
        spectrum[:, -1] = 0
        return np.asarray(spectrum.take(self._bins.numbers, axis=1, mode="clip"))

    def _by_knots(self) -> ComplexArray:
        """The change of the acceleration's bins with ω, then ζ, at each knot; and with the memory.

        The linearised Newmark steps are one triangular banded system in (δa, δv, δq) of every step. It
        leaves out that a nudge also moves the largest amplitude so far, whose effect is tiny.
        """
        q, v, _ = self._history.T
        before = np.vstack([self._history[:1], self._history[:-1]])
        squared = before[:, 0] ** 2 + (before[:, 1] / self._omega) ** 2 + 1e-300
        knots = np.log(self._grid.knots_m)
        where = np.log(squared) / 2
        hats = _hats(knots, where)
        omega, ratio = self._values @ hats.T
        rested = np.interp(np.maximum.accumulate(where), knots[[0, -1]], [1, 0])
        omega *= 1 + self._memory * rested
        rises = np.pad(np.diff(self._values) / np.diff(knots), ((0, 0), (1, 1)))[:, np.searchsorted(knots, where)]
        # The restoring force's change with ω, with ζ, and through both with the logarithm of the amplitude
        by_omega = 2 * (omega * q + ratio * v)
        by_ratio = 2 * omega * v
        by_amplitude = (by_omega * rises[0] + by_ratio * rises[1]) / squared

        half = self._record.step_s / 2
        stiffness = omega**2
        damping = 2 * ratio * omega
        band = np.zeros((len(q), 3, 6))  # row i and column j are at [i − j], under column j
        band[:, 0, 0] = 1 + half * damping + half**2 * stiffness  # the equation of motion, in δa and the step before
        band[:-1, 0, 3] = (half * damping + half**2 * stiffness)[1:]
        band[:-1, 1, 2] = (damping + 2 * half * stiffness + by_amplitude * before[:, 1] / self._omega**2)[1:]
        band[:-1, 2, 1] = (stiffness + by_amplitude * before[:, 0])[1:]
        band[:, 1:, 0] = 1  # δv − δv₀ = half (δa + δa₀), and likewise δq
        band[:, 1:, 3] = -1
        band[:, :2, 1] = band[:, :2, 4] = -half
        forces = np.zeros((2 * KNOTS + 1, len(q), 3))
        forces[:, :, 0] = -np.vstack([hats.T * by_omega, hats.T * by_ratio, by_omega * omega * rested])
        changes, _ = scipy.linalg.lapack.dtbtrs(band.reshape(-1, 6).T, forces.reshape(len(forces), -1).T, uplo="L")
        return self._transform(changes[::3].T)

"""A shear frame and its sensors, held against the FFT of each segment.

For a finite record, ``floors = H × table + transient`` holds bin by bin with no window and no leakage. The
transient is the free vibration that the record starts with, less the one that it ends with: two unknowns a mode,
which enter linearly (Pintelon and Schoukens, *System Identification: A Frequency Domain Approach*).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.identify.shaking import Segment


@dataclass(frozen=True, eq=False)
class Instrumentation:
    """What is known beforehand: the masses, and the floor (from 0) of each sensor."""

    mass_kg: Array
    floors: tuple[int, ...]

    @property
    def storeys(self) -> int:
        return len(self.mass_kg)

    @property
    def complete(self) -> bool:
        return len(self.floors) == self.storeys


@dataclass(frozen=True, eq=False)
class Candidate:
    """One value for every unknown. Gains and delays are the floors' sensors' against the table's."""

    layout: Instrumentation
    vector: Array  # ln stiffness, ln damping, ln gain, delay in ms: all of a size that suits one step length

    @classmethod
    def of(cls, layout: Instrumentation, stiffness_n_per_m: Array, damping_ratio: float = 0.02) -> "Candidate":
        damping = np.full(layout.storeys, np.log(damping_ratio))
        return cls(layout, np.r_[np.log(stiffness_n_per_m), damping, np.zeros(2 * len(layout.floors))])

    def moved(self, vector: Array) -> "Candidate":
        return Candidate(self.layout, vector)

    def with_stiffness(self, stiffness_n_per_m: Array) -> "Candidate":
        return self.moved(np.r_[np.log(stiffness_n_per_m), self.vector[self.layout.storeys :]])

    def with_true_sensors(self) -> "Candidate":
        return self.moved(np.r_[self.vector[: 2 * self.layout.storeys], np.zeros(2 * len(self.layout.floors))])

    @property
    def stiffness_n_per_m(self) -> Array:
        return np.exp(self.vector[: self.layout.storeys])

    @property
    def damping_ratios(self) -> Array:
        return np.exp(self.vector[self.layout.storeys : 2 * self.layout.storeys])

    @property
    def gains(self) -> Array:
        return np.exp(self.vector[2 * self.layout.storeys : -len(self.layout.floors)])

    @property
    def delays_s(self) -> Array:
        return self.vector[-len(self.layout.floors) :] * 1e-3

    @cached_property
    def modes(self) -> tuple[Array, Array]:
        """Circular frequencies, and mass-normalised shapes (floors, modes) whose roof value is positive."""
        stiffness = self.stiffness_n_per_m
        root = np.sqrt(self.layout.mass_kg)
        matrix = np.diag(stiffness + np.r_[stiffness[1:], 0.0]) - np.diag(stiffness[1:], -1)
        squares, vectors = np.linalg.eigh(matrix / np.outer(root, root))
        return np.sqrt(np.maximum(squares, 1e-12)), vectors / root[:, None] * np.where(vectors[-1] < 0, -1, 1)

    @property
    def frequencies_hz(self) -> Array:
        return self.modes[0] / (2 * np.pi)

    @property
    def energy_fractions(self) -> Array:
        """Each storey's fraction of each mode's strain energy, (modes, storeys); it is also d ln ω² / d ln k."""
        omega, shapes = self.modes
        return np.asarray(np.diff(shapes, axis=0, prepend=0).T ** 2 * self.stiffness_n_per_m / omega[:, None] ** 2)


@dataclass(frozen=True, eq=False)
class FftBins:
    """FftBins of one segment's FFT, scaled so that white noise has the same size at any length and rate."""

    frequency_hz: Array
    table: ComplexArray
    floors: ComplexArray
    dt_s: float

    def __getitem__(self, keep: Mask) -> "FftBins":
        return replace(self, frequency_hz=self.frequency_hz[keep], table=self.table[keep], floors=self.floors[keep])

    @cached_property
    def s(self) -> ComplexArray:
        return np.asarray(2j * np.pi * self.frequency_hz[:, None])

    @cached_property
    def back(self) -> ComplexArray:
        """One sample's delay."""
        return np.asarray(np.exp(-self.s * self.dt_s))


def transform(segment: Segment) -> FftBins:
    count = len(segment.accel_m_s2)
    spectrum = np.fft.rfft(segment.accel_m_s2, axis=0)[1:] * np.sqrt(segment.dt_s / count)
    return FftBins(np.arange(1, len(spectrum) + 1) / segment.duration_s, spectrum[:, 0], spectrum[:, 1:], segment.dt_s)


def within(parts: Sequence[FftBins], low_hz: float, high_hz: float, layout: Instrumentation) -> list[FftBins]:
    """The bins in a band, from the segments that have more of them than their own transient would take up."""
    cut = [part[(part.frequency_hz >= low_hz) & (part.frequency_hz <= high_hz)] for part in parts]
    return [part for part in cut if part.floors.size > layout.storeys + len(layout.floors) + 2]


def _frame(candidate: Candidate, bins: FftBins) -> tuple[Array, ComplexArray, ComplexArray]:
    """The shapes at the sensors, floor over table for perfect sensors, and each mode's free vibration."""
    omega, shapes = candidate.modes
    layout = candidate.layout
    ratios = candidate.damping_ratios
    sensed = shapes[list(layout.floors)]
    passed = omega**2 + 2 * ratios * omega * bins.s
    transfer = (passed / (passed + bins.s**2)) @ (sensed * (layout.mass_kg @ shapes)).T
    radius = np.exp(-ratios * omega * bins.dt_s)
    turn = 2 * radius * np.cos(omega * np.sqrt(1 - ratios**2) * bins.dt_s)
    return sensed, transfer, 1 / (1 - turn * bins.back + radius**2 * bins.back**2)


class FrequencyResponse:
    """What a candidate does at the bins of one segment."""

    def __init__(self, candidate: Candidate, bins: FftBins, near: "FrequencyResponse | None" = None) -> None:
        """A Jacobian nudges the frame or the sensors, never both, so the other half is taken from ``near``."""
        split = 2 * candidate.layout.storeys
        self._bins = bins
        self._vector = candidate.vector
        same_frame = near is not None and np.array_equal(near._vector[:split], self._vector[:split])
        self._frame: tuple[Array, ComplexArray, ComplexArray] = (
            near._frame if near and same_frame else _frame(candidate, bins)
        )
        self._shapes, passed, self._ringing = self._frame
        if near is not None and np.array_equal(near._vector[split:], self._vector[split:]):
            self._sensors: ComplexArray = near._sensors
        else:
            self._sensors = np.asarray(candidate.gains * np.exp(-bins.s * candidate.delays_s), dtype=complex)
        self.transfer: ComplexArray = self._sensors * passed

    def transient_basis(self) -> ComplexArray:
        """(bins, sensors, unknowns). The last two a sensor are its end samples, which a delay moves in or out."""
        modal = self._sensors[:, :, None] * self._shapes * self._ringing[:, None, :]
        ends = np.broadcast_to(np.eye(len(self._shapes)), (len(modal), len(self._shapes), len(self._shapes)))
        back = self._bins.back[:, :, None]
        return np.concatenate([modal, modal * back, ends, ends / back], axis=2)

    def predicted(self, transient: Array) -> ComplexArray:
        """The floors' bins, given the coefficients of ``transient_basis``."""
        count = self._shapes.shape[1]
        back = self._bins.back
        first, last = transient[2 * count :].reshape(2, -1)
        modal = self._ringing * (transient[:count] + transient[count : 2 * count] * back)
        free = self._sensors * (modal @ self._shapes.T) + first + last / back
        return np.asarray(self.transfer * self._bins.table[:, None] + free)

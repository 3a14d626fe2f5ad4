"""Parts the difference of two levels' accelerations into elastic drift and the sensors' mismatch.

Up to the first mode, a span's drift is its flexibility times its load, the acceleration of what it carries. That puts
ω² times the load into the difference, where a gain puts a constant times the motion, and a lag iω times it.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.measure.drift.elastic import elastic_terms
from shearframe.measure.drift.gain import Excess, Tilt, likely_excess
from shearframe.measure.drift.record import Record, moving_mean
from shearframe.measure.drift.setup import Setup
from shearframe.measure.filters import integrating

SENSOR_TERMS = 3  # gain, lag and clock rate come first; the rest are the span's

_CLEAR = 10.0  # a bin's power over the noise's. Noise alone gets there once in 20,000 bins
_CLEAR_AROUND = 4.0  # the same for its neighbours' mean, since one false bin at a high frequency would rule the fit
_PAST_THE_MODE = 1.3
_FEWEST_CYCLES = 3  # in the record, of the lowest frequency that is fitted
_BAND_WIDTH = 0.35  # of its frequency: half an octave, over which the misfit is averaged to weigh the bins
_FEWEST_BINS = 12  # in such a band
_BY_CHANCE = 2.0  # times the noise, which the mean of so few bins seldom passes
_REWEIGHINGS = 2
_LEAST_WEIGHT = 1e-30
_UNBOUNDED = 1e3  # a prior that says nothing
_LEAST_GAIN_ERROR = 5e-4  # no sensor is more linear than this

# Priors of the span's lesser terms, as fractions of its flexibility at the top of the band.
_DAMPING = 0.2
_CURVATURE = 0.1  # from floors that have no sensor, and from heavy damping
_UNEVEN_MASS = 0.3


@dataclass(frozen=True, eq=False)
class SpanFit:
    """The terms of one span. The sensors' are accelerations, and the span's own are displacements.

    Attributes:
        terms: (terms, frequencies) of the record's spectra.
        values: How much there is of each.
        per_excess: How the values follow the gain's excess, which the run may leave open.
        scatter: (terms, terms); each column is an independent standard error of the values, at a given excess.
    """

    difference: ComplexArray
    terms: ComplexArray
    values: Array
    excess: Excess
    most_tilt: float
    per_excess: Array
    scatter: Array

    @property
    def flexibility_s2(self) -> float:
        """The slow drift for each m/s² of load."""
        return float(self.values[SENSOR_TERMS])

    @property
    def lag_s(self) -> float:
        """How much earlier the upper sensor shows the same moment."""
        return float(self.values[1])

    @property
    def corrected(self) -> ComplexArray:
        """The relative acceleration, in the lower sensor's scale and time."""
        return np.asarray(self.difference - self.values[:SENSOR_TERMS] @ self.terms[:SENSOR_TERMS])

    @property
    def elastic(self) -> ComplexArray:
        """The drift that the load accounts for."""
        return np.asarray(self.values[SENSOR_TERMS:] @ self.terms[SENSOR_TERMS:])

    def drift_m(self, record: Record, gain: Array) -> Array:
        """The double integral where this high-pass lets it through, and elsewhere the elastic drift."""
        return record.traces(integrating(record.frequency_hz, gain) * self.corrected + (1 - gain) * self.elastic)


def band_top_hz(record: Record, roof: int) -> float:
    """A little above the first mode, or the top of the shaking if that is lower."""
    table, top = record.tapered(record.acceleration_m_s2[[0, roof]])
    frequency_hz = record.bins_hz
    clear = _clear(np.abs(top) ** 2, record.noise_density[roof]) & _long_enough(record)
    if not clear.any():
        return record.rate_hz / 4
    # By velocity: acceleration would favour the higher modes, and displacement a sensor's slow wander.
    weights = clear / np.maximum(frequency_hz, frequency_hz[1]) ** 2
    turns = np.argmax(np.cumsum(weights * (table * top.conj()).real))  # from here the roof moves against the table
    relative = np.cumsum(weights * np.abs(top - table) ** 2)
    middle = np.searchsorted(relative, relative[-1] / 2)
    return _PAST_THE_MODE * float(frequency_hz[max(int(turns), int(middle), _FEWEST_CYCLES)])


def fit_span(
    record: Record, upper: int, load: ComplexArray, top_hz: float, setup: Setup, tilt: Tilt, *, lower: int
) -> SpanFit:
    """Fit the span between two levels."""
    own = record.spectra[upper]
    difference = own - record.spectra[lower]
    turned = 1j * record.omega
    ratio = record.frequency_hz / top_hz
    sensors = [own, turned * own, record.times_elapsed(turned * own)]
    terms = np.vstack([sensors, elastic_terms(record, upper, load, top_hz)])

    # Differentiated before the taper: after it, one sine's skirts would pass for a spread of frequencies.
    as_acceleration = np.vstack([terms[:SENSOR_TERMS], -(record.omega**2) * terms[SENSOR_TERMS:], difference, load])
    gentle = 1 / (1 + (ratio / 3) ** 8)  # keeps the derivatives' quick noise from leaking into the band
    band = _long_enough(record) & (record.bins_hz <= top_hz)
    *columns, target, load_bins = record.tapered(record.traces(np.asarray(as_acceleration * gentle)))[:, band]
    noise = record.noise_density[[lower, upper]]
    rattle = _Rattle.of(record, upper) if lower == 0 else _Rattle(0.0, 1.0)
    problem = _Problem(np.array(columns), target, np.abs(load_bins) ** 2, noise, rattle)

    usual = np.sqrt(2) * setup.gain_error
    priors = np.zeros(len(terms))
    priors[: SENSOR_TERMS + 1] = usual, setup.lag_error_s, setup.clock_rate_error, _UNBOUNDED
    values, _ = problem.solve(priors)
    lesser = np.array([_DAMPING, _CURVATURE, _UNEVEN_MASS, _UNEVEN_MASS])
    priors[SENSOR_TERMS + 1 :] = abs(values[SENSOR_TERMS]) * lesser
    for _ in range(_REWEIGHINGS):
        values, _ = problem.solve(priors)
        problem.reweigh(values)
        priors[0] = np.hypot(usual, tilt.of_any_tower)

    priors[0] = _UNBOUNDED
    values, covariance = problem.solve(priors)
    per_excess = covariance[0] / covariance[0, 0]
    # The upper sensor's noise is on both sides of the fit. Where it is all that parts the gain from the flexibility,
    # as under one sine, it feigns a gain of 100 %.
    apart = 1 + per_excess[SENSOR_TERMS] * (2 * np.pi * record.bins_hz[band]) ** 2
    feigned = 2 * covariance[0, 0] * noise[1] * (problem.weights @ np.abs(apart))
    error = math.hypot(math.sqrt(covariance[0, 0]), feigned, _LEAST_GAIN_ERROR)
    excess = likely_excess(values[0], error, usual, tilt)
    values = values + per_excess * (excess.value - values[0])
    priors[0] = 0
    return SpanFit(difference, terms, values, excess, tilt.as_described, per_excess, problem.scatter(priors))


def _clear(power: Array, noise: float) -> Mask:
    return (power > _CLEAR * noise) & (moving_mean(power, _FEWEST_BINS) > _CLEAR_AROUND * noise)


def _long_enough(record: Record) -> Mask:
    return np.asarray(record.bins_hz >= _FEWEST_CYCLES / record.duration_s)


class _Rattle(NamedTuple):
    """A table rattles most just when it shakes, and so when the fit learns most."""

    density: float  # the most that can have folded into the band, as a mean over the record
    concentration: float  # how many times that it is while the building moves

    @classmethod
    def of(cls, record: Record, level: int) -> Self:
        folded = record.folded_density[0]
        moving = record.acceleration_m_s2[level] ** 2 + _LEAST_WEIGHT
        return cls(float(folded.mean()), float(np.average(folded, weights=moving) / folded.mean()))


class _Problem:
    """Weighted least squares for real values in complex bins, with a normal prior about zero on each."""

    def __init__(
        self, columns: ComplexArray, target: ComplexArray, load_power: Array, noise: Array, rattle: _Rattle
    ) -> None:
        self._rattle = rattle
        self._columns = columns
        self._target = target
        self._load_power = load_power
        self._noise = float(noise.sum())
        self._clear = _clear(load_power, noise[1])
        self.weights = self._clear / self._noise

    def reweigh(self, values: Array) -> None:
        """Trust each band as far as it fits. Rattle, wander and yielding are noise to this fit."""
        misfit = np.abs(self._target - values @ self._columns) ** 2
        bins = np.maximum(_BAND_WIDTH * np.arange(len(misfit)), _FEWEST_BINS).astype(int)
        variance = np.maximum(moving_mean(misfit, bins), self._noise)
        folded = np.minimum(variance - self._noise, self._rattle.density)
        # What is neither noise nor rattle need not average out, so a whole band of it counts as one bin.
        systematic = np.maximum(variance - _BY_CHANCE * (self._noise + folded), 0) * bins
        crowded = folded * max(self._rattle.concentration - 1, 0.0)
        self.weights = (self._clear & (self._load_power > variance)) / (variance + systematic + crowded)

    def solve(self, priors: Array) -> tuple[Array, Array]:
        """The values and their covariance."""
        scatter = self.scatter(priors)
        pull = 2 * ((self._columns.conj() * self.weights) @ self._target).real
        return scatter @ (scatter.T @ pull), scatter @ scatter.T

    def scatter(self, priors: Array) -> Array:
        """A square root of the covariance. By QR, since a single sine makes the columns all but equal."""
        scaled = (self._columns * priors[:, None] * np.sqrt(2 * self.weights)).T[self.weights > 0]
        upper = np.linalg.qr(np.vstack([scaled.real, scaled.imag, np.eye(len(priors))]), mode="r")
        return np.asarray(priors[:, None] * np.linalg.inv(upper))

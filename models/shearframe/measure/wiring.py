"""Which sensor is on which level, and which way it faces, from how they moved together.

Three facts hold for any building, whatever its masses and springs. Below its first mode every level moves with the
table. Up to that mode each level swings further than the one below it. And each level is pulled by its two neighbours
alone. Sensor 0 is the base, which is the table unless the table has no sensor.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import scipy  # its subpackages load on first use

from shearframe.arguments import Array, ComplexArray, Mask
from shearframe.measure.gains import SIGMAS, Gains, gains
from shearframe.measure.peaks import peaks
from shearframe.measure.spectra import Segment, Spectra, welch

Order = tuple[int, ...]  # sensors, from the bottom up

USUAL_GAIN_ERROR = 0.04  # of a sensor whose part is not known
MEASURED_MODE_ERROR = 0.1  # the width of a resonance
DESCRIBED_MODE_ERROR = 0.4  # a building that has not been calibrated

_BEYOND_DATASHEET = 1.4  # for a sensor that is fixed a little askew
_FEWEST_SAMPLES = 96  # that have a spectrum
_EVIDENCE = 40  # in chi-squared, against an order
_MOST_ORDERS = 1000  # that are followed up, over all heights together
_WELCH_ERROR = 0.01  # of a line's size: leakage and friction blur even the loudest

_COHERENT = 0.9  # the correlation of the calmest level with the liveliest
_SKIRT = 0.02  # of a sensor's strongest line: a weaker one may only have leaked from it
_AS_ONE = 1.33  # the liveliest level over the calmest, while the building moves as one body
_AS_ONE_SPAN = 1.4  # in frequency: above the first mode, levels pass each other's sizes faster than this
_AS_ONE_LINES = 4
_PARTED = 2.0
_OVERTAKEN = 1.2  # more than the sensors' gains can differ
_MOST_LEAD_RAD = 0.3  # of a level over the base, by the sensors' clocks
_MOST_LAG_RAD = 1.2  # more cannot be told from the lead of a reversed sensor
_AROUND = 12  # lines each way, against which a peak stands out
_RINGING = 1.5  # times its surroundings, and times as sharp as on the base
_CALM = 3.0  # the sharpest that the spectrum of a quake or a sweep is by chance


def spectra_of(readings: Array, rate_hz: float) -> Spectra | None:
    """Welch's averages of unbroken (samples, sensors), or None if they are too few to show any wiring."""
    return welch([Segment(readings - readings.mean(axis=0), 1 / rate_hz)]) if len(readings) >= _FEWEST_SAMPLES else None


@dataclass(frozen=True, eq=False)
class Lines:
    """How the sensors moved at each frequency.

    Attributes:
        frequency_hz: Of each line.
        drive: What the table did, or was told to do. Zero where that is not known.
        motion: (lines, sensors).
        noise: The rms noise in one line of each sensor.
    """

    frequency_hz: Array
    drive: ComplexArray
    motion: ComplexArray
    noise: Array

    @classmethod
    def of_record(cls, drive: Array, readings: Array, noise: Array, rate_hz: float, taper: Array) -> "Lines":
        """From samples, of which ``noise`` is the rms noise, each weighed by ``taper``."""
        spectra = np.fft.rfft(taper[:, None] * np.column_stack([drive, readings - readings.mean(axis=0)]), axis=0)[1:]
        frequency_hz = np.arange(1, len(spectra) + 1) * rate_hz / len(taper)
        return cls(frequency_hz, spectra[:, 0], spectra[:, 1:], noise * np.linalg.norm(taper))

    @classmethod
    def of_spectra(cls, spectra: Spectra) -> "Lines":
        """From Welch's averages, at the frequencies at which the floors move, in units of each line's noise."""
        power = spectra.power.sum(axis=1)
        motion = spectra.deflection * np.sqrt(power / (spectra.noise + _WELCH_ERROR**2 * power))[:, None]
        lines = cls(spectra.frequency_hz, motion[:, 0] * spectra.driven, motion, np.ones(motion.shape[1]))
        return lines.at(spectra.moving)

    def at(self, lines: Mask) -> "Lines":
        return Lines(self.frequency_hz[lines], self.drive[lines], self.motion[lines], self.noise)

    def between(self, low_hz: float, high_hz: float) -> "Lines":
        return self.at((self.frequency_hz >= low_hz) & (self.frequency_hz <= high_hz))

    def of(self, sensors: Sequence[int]) -> "Lines":
        """Only these sensors, in this order."""
        return replace(self, motion=self.motion[:, sensors], noise=self.noise[list(sensors)])

    @property
    def gains(self) -> Gains:
        """Each sensor's gain over the drive, by least squares over all the lines."""
        return gains(self.drive, self.motion, self.noise)


@dataclass(frozen=True, eq=False)
class Wiring:
    """What some shaking shows of each sensor.

    Attributes:
        slow: Its gain over the drive, below the first mode.
        shape: Its gain over the liveliest floor, in the first mode.
        least: The least that it can have swung in that mode, given its noise and the error of its gain.
        most: The most, in the same arbitrary unit.
    """

    slow: Gains
    shape: Gains
    least: Array
    most: Array

    @property
    def outswings(self) -> Mask:
        """``[i, j]`` is True if sensor i certainly swings further than j, and so is above it."""
        return np.asarray(self.least[:, None] > self.most)

    @property
    def out_of_order(self) -> list[tuple[int, int]]:
        """The pairs of sensors of which the first is said to be lower, and is certainly higher."""
        return [(int(lower), int(upper)) for lower, upper in np.argwhere(np.triu(self.outswings))]

    @property
    def is_first_mode(self) -> bool:
        """Whether the floors keep the signs that they have in slow shaking. In a higher mode they do not."""
        votes = self._votes
        return not (votes.max(initial=0) > 0 > votes.min(initial=0))

    @property
    def signs(self) -> Array:
        """+1 for a sensor that faces as the drive does, −1 for one that is reversed, and 0 if that is not shown."""
        by_the_mode = np.r_[0, self.shape.signs[1:]] * np.sign(self._votes.sum()) * self.is_first_mode
        return np.where(self.slow.signs != 0, self.slow.signs, by_the_mode)

    @property
    def likely_signs(self) -> Array:
        """`signs`, with the base and most floors taken to be right where nothing shows otherwise."""
        floors = np.where(self.shape.value.real[1:] < 0, -1.0, 1.0)
        liveliest = np.sign(self._votes.sum() or floors.sum() or 1.0)
        return np.where(self.signs != 0, self.signs, np.r_[1.0, liveliest * floors])

    @property
    def _votes(self) -> Array:
        """What each floor says of the way that the liveliest faces."""
        return (self.slow.signs * self.shape.signs)[1:]

    def orders(self, lines: Lines) -> list[Order]:
        """The orders that the sway allows and that the springs explain about as well as any.

        The one that moves the fewest sensors comes first, so it is the order given if nothing speaks against that.
        ``lines`` may be of another shaking: the higher modes tell apart floors that swing alike in the first.
        """
        costs = _costs_of_orders(replace(lines, motion=lines.motion * self.likely_signs), self.outswings)
        best = min(costs.values())
        by_noise = 2 * len(lines.drive) * (len(lines.noise) - 1)
        unexplained = max(0.0, best - by_noise)  # no building is a pure chain
        likely = [order for order, cost in costs.items() if cost <= best + _EVIDENCE + unexplained]
        return sorted(likely, key=lambda order: (np.count_nonzero(order - np.arange(len(order))), costs[order]))


def estimate_wiring(
    lines: Lines, mode_hz: float, mode_error: float = MEASURED_MODE_ERROR, gain_error: Array | float = USUAL_GAIN_ERROR
) -> Wiring:
    """The sensors' signs and their sway.

    Args:
        lines: At least one.
        mode_hz: The building's first mode.
        mode_error: The fraction by which that may be off.
        gain_error: The fraction by which each sensor's gain may be off.
    """
    distance_hz = np.abs(lines.frequency_hz - mode_hz)
    mode = lines.at(distance_hz <= max(mode_error * mode_hz, distance_hz.min()))
    sway = np.linalg.norm(mode.motion, axis=0)
    liveliest = len(sway) - 1 - int(sway[:0:-1].argmax()) if len(sway) > 1 else 0
    # Noise adds to a size: in each line but one, on average.
    without_noise = np.sqrt(np.maximum(sway**2 - (len(mode.drive) - 1) * mode.noise**2, 0))
    # Half of a line's noise power changes its size, and two sensors share the margin between them.
    uncertainty = _BEYOND_DATASHEET * gain_error * sway + SIGMAS * mode.noise / 2
    return Wiring(
        slow=lines.between(0, (1 - mode_error) * mode_hz).gains,
        shape=gains(mode.motion[:, liveliest], mode.motion, mode.noise),
        least=without_noise - uncertainty,
        most=sway + uncertainty,
    )


def _costs_of_orders(lines: Lines, outswings: Mask) -> dict[Order, float]:
    """The chi-squared of each order that puts no sensor below one that it outswings. They grow a floor at a time."""
    count = len(lines.noise)
    below = [frozenset(np.flatnonzero(row).tolist()) for row in outswings]
    pace = lines.frequency_hz / lines.frequency_hz.mean()

    @cache
    def misfit(level: int, *neighbours: int) -> float:
        return _chain_misfit(pace, lines.of([level, *neighbours]))

    costs: dict[Order, float] = {(0,): 0.0}
    for height in range(1, count):
        grown = {
            (*order, top): cost + (misfit(order[-1], order[-2], top) if height > 1 else 0.0)
            for order, cost in costs.items()
            for top in range(1, count)
            if top not in order and below[top].issubset(order)
        }
        as_given = tuple(range(height + 1))  # is never dropped for want of room
        costs = dict(sorted(grown.items(), key=lambda item: (item[0] != as_given, item[1]))[: _MOST_ORDERS // count])
    return {order: cost + (misfit(order[-1], order[-2]) if count > 1 else 0.0) for order, cost in costs.items()}


def _chain_misfit(pace: Array, lines: Lines) -> float:
    """The chi-squared of the first sensor's being pulled by springs and dashpots to the others alone."""
    # Each term is a weight for each sensor. Free coefficients take up the masses, springs, gains and small lags.
    sensors = np.eye(len(lines.noise))
    forces = [np.outer(rate, sensor) for rate in (np.ones_like(pace), 1j * pace) for sensor in sensors]
    weights = np.array([np.outer(pace**2, sensors[0]), *forces])
    if 2 * len(pace) <= len(weights):
        return 0.0  # so few lines fit anything
    signal = np.sum(weights * lines.motion, axis=2)
    spread = (weights * lines.noise).reshape(len(weights), -1)
    errors, fits = scipy.linalg.eigh((signal @ signal.conj().T).real, (spread @ spread.conj().T).real)
    mass, _, *springs = fits[: 1 + len(sensors), 0]
    if len(springs) > 1 and min(mass * spring for spring in springs) < 0:
        # No spring pushes the wrong way, so the best that is possible does without one of the two.
        return min(_chain_misfit(pace, lines.of([0, other])) for other in (1, 2))
    # Beyond the noise, the likelihood is that of an error of unknown size, so that one bearing that slips or one
    # level without a sensor cannot outvote all the others.
    return float(2 * len(pace) * (errors[0] if errors[0] < 1 else 1 + np.log(errors[0])))


@dataclass(frozen=True)
class Upward:
    """The sensors from the base up, and the frequency at which their sway showed it."""

    order: Order
    frequency_hz: float


def which_way_up(readings: Array, rate_hz: float) -> Upward | None:
    """The order of the sensors when even the base's is in doubt. None if the shaking does not show the base."""
    spectra = spectra_of(readings, rate_hz)
    if spectra is None:
        return None
    size = np.sqrt(spectra.power)
    line = _first_parting(spectra, size)
    if line is None:
        line = _lowest_ringing(spectra, size)
    return None if line is None else Upward(tuple(np.argsort(size[line]).tolist()), float(spectra.frequency_hz[line]))


def _first_parting(spectra: Spectra, size: Array) -> int | None:
    """Slow shaking carries a building along as one body. The line at which the levels have left the base behind."""
    between = spectra.cross[np.arange(len(size)), size.argmin(axis=1), size.argmax(axis=1)]
    coherent = np.abs(between) > _COHERENT * size.min(axis=1) * size.max(axis=1)
    lines = np.flatnonzero(coherent & np.any(size > _SKIRT * size.max(axis=0), axis=1))
    over_calmest = size[lines] / size[lines].min(axis=1, keepdims=True)
    as_one = lines[np.logical_and.accumulate(over_calmest.max(axis=1) < _AS_ONE)]
    parted = np.flatnonzero(over_calmest.max(axis=1) > _PARTED)
    if len(as_one) < _AS_ONE_LINES or not len(parted):
        return None
    if spectra.frequency_hz[as_one[-1]] < _AS_ONE_SPAN * spectra.frequency_hz[as_one[0]]:
        return None
    # A level that has been ahead of another, and is now behind, has passed a heavily damped first mode.
    calmest = over_calmest[parted[0]].argmin()
    if over_calmest[: parted[0], calmest].max() > _OVERTAKEN:
        return None
    # So has one that follows another. A floor on a storey that yields is calmer than the table, but never sooner.
    lead_rad = np.angle(spectra.cross[lines[parted[0]], :, calmest] ** 2) / 2  # whichever way the sensors face
    return int(lines[parted[0]]) if np.all((lead_rad > -_MOST_LAG_RAD) & (lead_rad < _MOST_LEAD_RAD)) else None


def _lowest_ringing(spectra: Spectra, size: Array) -> int | None:
    """The line of the lowest resonance of the other sensors on any one. The higher the base, the higher it is."""
    found = []
    for base in range(size.shape[1]):
        order = np.r_[base, np.delete(np.arange(size.shape[1]), base)]
        resonances = peaks(Spectra(spectra.frequency_hz, spectra.cross[:, order[:, None], order]))
        found += [(int(np.abs(spectra.frequency_hz - peak.frequency_hz).argmin()), base) for peak in resonances]
    if not found:
        return None
    line, base = min(found)
    # A sine is a peak on the base too. And beside a floor that happens to stand still, the table has no peak.
    sharpness = size[line] / np.median(size[max(line - _AROUND, 0) : line + _AROUND + 1], axis=0)
    rings = np.delete(sharpness, base).min() > _RINGING * max(sharpness[base], 1)
    return line if rings and sharpness[base] < _CALM and size[line].argmin() == base else None

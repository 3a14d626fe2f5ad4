"""A structure's first natural frequency and damping, from the table's acceleration and the roof's alone.

Near one resonance the spectra obey  roof × D(s) = table × N(s) + T(s),  where D is the mode's quadratic. N also takes
up the other modes and any mismatch of gain or timing between the sensors. T is the motion at the two ends of the
record, so it need not start or end at rest; in a free decay it is all that there is.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy  # its subpackages load on first use
from numpy.lib.stride_tricks import sliding_window_view
from numpy.polynomial.polynomial import polyvander
from scipy import fft

from shearframe.arguments import Array, ComplexArray
from shearframe.measure import TINY
from shearframe.measure.free_modes import Aliases, after_crest
from shearframe.measure.peaks import resonances
from shearframe.measure.ringing import find_ringing
from shearframe.measure.spectra import SmoothSpectra, smooth_spectra

ROCKING = 0.05  # a ringing building moves its table by up to this fraction of its roof
_STILL = 2 * ROCKING  # with its sensor's noise

# The peaks that are tried
_ABOVE_NOISE = 10.0  # in power
_LEAST_POWER_GAIN = 2.0
_CLEAR_POWER_GAIN = 15.0
_OWN_BANDS = 5  # each side of a peak, or 13 %: a lesser peak so near is a ripple on it
_MOST_PEAKS = 4

# The fit
_WIDTHS = (1.5, 1.15)  # each side of a peak; the narrow one parts two close modes
_FEWEST_BINS = 12
_FEWEST_SAMPLES = 4 * _FEWEST_BINS

# The fits that are believed
_LEAST_DAMPING = -0.005  # noise can take a very light damping below zero
_MOST_DAMPING = 0.5
_LEAST_EXPLAINED = 0.75
_LEAST_EXPLAINED_FREE = 0.9  # a force on the building can pass for a poor decay
_FREQUENCY_ERRORS = (0.005, 0.0125)  # the most that is worth reporting, as a fraction: of a sharp and of a broad peak
_DAMPING_ERROR = 0.125  # likewise
_SAME_PEAK = 0.08  # of its frequency
_HALF_POWER = 0.5
_RESONANT_BAND = 0.2  # of its frequency, in which a mode makes most of the roof's motion
_FOLLOWS = 0.7  # of that motion, if the table drives it

# A first mode's participation is 1 to 1.6. The second moves the roof the other way, and less.
_LEAST_IN_PHASE = 0.25
_LEAST_IN_ANY_PHASE = 0.9  # since a clock's offset may turn the phase
_MOST_PARTICIPATION = 4.0


@dataclass(frozen=True)
class Resonance:
    """A first mode as measured. The errors are standard errors, from the scatter about the fit.

    Attributes:
        frequency_hz: Its natural frequency.
        frequency_error_hz: The error of that.
        damping_ratio: Its damping, or NaN if the record is too weak or short to tell.
        damping_error: The error of that, which is given even then.
        participation: The roof's sway over that of one mass with the same frequency: 1 to about 1.6.
        free: Whether it comes from a free decay, and not from the table's shaking.
        aliases: What sampling may have made of its frequency.
    """

    frequency_hz: float
    frequency_error_hz: float
    damping_ratio: float
    damping_error: float
    participation: float
    free: bool
    aliases: Aliases


@dataclass(frozen=True)
class _Fit:
    frequency_hz: float
    frequency_error_hz: float
    damping_ratio: float
    damping_error: float
    participation: complex
    explained: float  # the fraction of the roof's power in the band

    @property
    def frequency_known(self) -> bool:
        """A broad resonance has no sharper frequency to find than a small part of its width."""
        most = float(np.clip(self.damping_ratio / 8, *_FREQUENCY_ERRORS))
        return self.frequency_error_hz < most * self.frequency_hz

    def resonance(self, free: bool, aliases: Aliases, rate_hz: float) -> Resonance:
        known = self.damping_error < _DAMPING_ERROR * self.damping_ratio
        ratio = self.damping_ratio if known else math.nan
        participation = float(np.clip(abs(self.participation), 1.0, 1.6))
        aliases = aliases.beside(self.frequency_hz, rate_hz)
        return Resonance(
            self.frequency_hz, self.frequency_error_hz, ratio, self.damping_error, participation, free, aliases
        )


def first_mode(table_m_s2: Array, roof_m_s2: Array, rate_hz: float) -> Resonance | None:
    """The lowest resonance of the roof on the table, or else of its free decay. None if the record shows neither."""
    if len(roof_m_s2) < _FEWEST_SAMPLES:
        return None
    still = np.ptp(table_m_s2) < _STILL * np.ptp(roof_m_s2)
    modes = after_crest(roof_m_s2 - roof_m_s2.mean(), rate_hz) if still else None
    aliases = Aliases() if modes is None else modes.aliases
    above_hz = (max(aliases.folded_hz) + modes.frequency_hz) / 2 if modes and aliases.folded_hz else 0.0
    spectra = smooth_spectra(table_m_s2, roof_m_s2, rate_hz)
    driven_hz = _peaks_hz(spectra, above_hz) if np.ptp(table_m_s2) > 0 else []  # a table with no sensor leaves N open
    for fit in _fits(table_m_s2, roof_m_s2, rate_hz, driven_hz):
        if fit.explained > _LEAST_EXPLAINED and _is_first_mode(fit.participation):
            return fit.resonance(False, aliases, rate_hz)
    for fit in _free_fits(table_m_s2, roof_m_s2, rate_hz, above_hz):
        # A weak tail in which the joints stick is not how the structure swayed.
        strongest = _tops_all_below(spectra, fit, above_hz)
        if strongest and not _driven_as_a_higher_mode(table_m_s2, roof_m_s2, rate_hz, fit):
            return fit.resonance(True, aliases, rate_hz)
    return None


def _free_fits(table: Array, roof: Array, rate_hz: float, above_hz: float) -> Iterator[_Fit]:
    for rocking in (0.0, ROCKING):
        ringing = find_ringing(roof, table, 1 / rate_hz, rocking, fewest=1)
        if ringing is None:
            continue
        decay = roof[ringing.whole(ringing.strongest, roof, 1 / rate_hz)]
        if len(decay) < _FEWEST_SAMPLES:
            continue
        fits = _fits(None, decay, rate_hz, _peaks_hz(smooth_spectra(np.zeros(len(decay)), decay, rate_hz), above_hz))
        yield from (fit for fit in fits if fit.explained > _LEAST_EXPLAINED_FREE)


def _driven_as_a_higher_mode(table: Array, roof: Array, rate_hz: float, fit: _Fit) -> bool:
    """Whether the table set this mode ringing, and moved the roof in it as no first mode does."""
    ratio = fft.rfftfreq(len(roof), 1 / rate_hz) / fit.frequency_hz
    near = np.abs(ratio - 1) < _RESONANT_BAND
    one_mass = (fft.rfft(table) * ratio**2 / (1 - ratio**2 + 2j * fit.damping_ratio * ratio))[near]
    relative = fft.rfft(roof - table)[near]
    participation = complex(np.vdot(one_mass, relative) / (np.vdot(one_mass, one_mass) + TINY))
    follows = abs(participation) * np.linalg.norm(one_mass) > _FOLLOWS * np.linalg.norm(relative)
    return bool(follows) and abs(participation) < 1 and not _is_first_mode(participation)


def _power_gain(spectra: SmoothSpectra) -> Array:
    return np.asarray(spectra.roof / (spectra.table + 3 * spectra.noise))


def _tops_all_below(spectra: SmoothSpectra, fit: _Fit, above_hz: float) -> bool:
    gain = _power_gain(spectra)
    near = np.abs(spectra.frequency_hz / fit.frequency_hz - 1) < _SAME_PEAK
    below = (spectra.frequency_hz > above_hz) & (spectra.frequency_hz < fit.frequency_hz)
    return bool(gain[near].max(initial=0) > _HALF_POWER * gain[below].max(initial=0))


def _is_first_mode(participation: complex) -> bool:
    size = abs(participation)
    return size < _MOST_PARTICIPATION and (participation.real > _LEAST_IN_PHASE or size > _LEAST_IN_ANY_PHASE)


def _peaks_hz(spectra: SmoothSpectra, above_hz: float) -> list[float]:
    """Where the first mode may be, lowest first. Up to ``above_hz`` there are only aliases."""
    gain = _power_gain(spectra) * (spectra.frequency_hz > above_hz)
    highest_near = sliding_window_view(np.pad(gain, _OWN_BANDS), 2 * _OWN_BANDS + 1).max(axis=1)
    clear = (gain == highest_near) & (gain > _LEAST_POWER_GAIN) & (spectra.roof > _ABOVE_NOISE * spectra.noise)
    bands = resonances(np.pad(gain, 1), np.pad(clear, 1)) - 1  # a short record may not reach to a peak's foot
    # Whatever lies above a clear resonance is not the first mode, even if that one cannot be fitted.
    sure = bands[gain[bands] > _CLEAR_POWER_GAIN]
    return list(spectra.frequency_hz[bands[bands <= sure.min(initial=len(gain))]][:_MOST_PEAKS])


def _fits(table: Array | None, roof: Array, rate_hz: float, peaks_hz: list[float]) -> Iterator[_Fit]:
    """A mode for each peak that yields one. With no ``table``, of a free decay."""
    frequency_hz = fft.rfftfreq(len(roof), 1 / rate_hz)
    table_fft = None if table is None else fft.rfft(table)
    roof_fft = fft.rfft(roof)
    reach_hz = _FEWEST_BINS / 2 * frequency_hz[1]
    for peak_hz in peaks_hz:
        for width in _WIDTHS:
            low_hz = max(min(peak_hz / width, peak_hz - reach_hz), frequency_hz[1])
            band = (frequency_hz >= low_hz) & (frequency_hz <= max(peak_hz * width, peak_hz + reach_hz))
            fit = _fit(frequency_hz[band], None if table_fft is None else table_fft[band], roof_fft[band], peak_hz)
            if fit is not None and low_hz < fit.frequency_hz < peak_hz * width and fit.frequency_known:
                yield fit


def _fit(frequency_hz: Array, table: ComplexArray | None, roof: ComplexArray, peak_hz: float) -> _Fit | None:
    """The most likely mode when both sensors are equally noisy, from a linear start.

    Frequencies are in units of the peak's. The parameters are the real coefficients of D (two), T (two) and N.
    """
    s = 1j * frequency_hz / peak_hz
    size = np.abs(roof).max()
    if size == 0:  # a frozen sensor
        return None
    powers = polyvander(s, 3)
    of_table = np.empty((len(s), 0)) if table is None else powers
    drive = of_table if table is None else of_table * table[:, None] / size
    roof = roof / size
    columns = np.hstack([powers[:, :2] * roof[:, None], -powers[:, :2], -drive])
    known = s**2 * roof
    if len(s) < columns.shape[1]:
        return None

    def denominator(values: Array) -> ComplexArray:
        return np.asarray(s**2 + powers[:, :2] @ values[:2])

    def errors(values: Array) -> Array:
        spread = np.hypot(np.abs(denominator(values)), np.abs(of_table @ values[4:]))
        return _real((known + columns @ values) / spread)

    values: Array = np.array([1.0, 0.06])
    for _ in range(4):
        weights = (1 / np.abs(denominator(values))).astype(complex)
        values = scipy.linalg.lstsq(_real(columns * weights[:, None]), _real(-known * weights))[0]
    with np.errstate(all="ignore"):  # where there is no mode, the search may run off to infinity
        found = scipy.optimize.least_squares(errors, values, method="lm", x_scale="jac", ftol=1e-4)
    values = found.x
    if not (values[0] > 0 and np.isfinite(found.jac).all()):
        return None
    omega = math.sqrt(values[0])
    damping_ratio = values[1] / (2 * omega)
    if not _LEAST_DAMPING < damping_ratio < _MOST_DAMPING:
        return None
    scatter = np.linalg.norm(found.fun) / math.sqrt(len(found.fun) - len(values))
    standard_errors = scatter * np.linalg.norm(np.linalg.pinv(found.jac), axis=1)
    missed = (known + columns @ values) / denominator(values)
    return _Fit(
        frequency_hz=float(omega * peak_hz),
        frequency_error_hz=float(standard_errors[0] / (2 * omega) * peak_hz),
        damping_ratio=float(damping_ratio),
        damping_error=float(standard_errors[1] / (2 * omega)),
        participation=complex((1j * omega) ** np.arange(of_table.shape[1]) @ values[4:] / omega**2),
        explained=float(1 - np.sum(np.abs(missed) ** 2) / np.sum(np.abs(roof) ** 2)),
    )


def _real(equations: ComplexArray) -> Array:
    """Complex equations in real unknowns, as twice as many real ones."""
    return np.concatenate([equations.real, equations.imag])

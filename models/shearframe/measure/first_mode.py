"""A structure's first natural frequency and damping, from the table's acceleration and the roof's alone.

Near one resonance the spectra obey  roof × D(s) = table × N(s) + T(s),  where D is the mode's quadratic. N also takes
up the other modes and any mismatch of gain or timing between the sensors. T is the motion at the two ends of the
record, so it need not start or end at rest; in a free decay it is all that there is.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyvander
from scipy import fft

from shearframe.arguments import Array, ComplexArray
from shearframe.measure.noise import noise_density
from shearframe.measure.spectra import SmoothSpectra, smooth_spectra

_BANDS = (1.5, 1.15)  # each side of a peak; the narrow one parts two close modes
_FEWEST_BINS = 12
_MOST_PEAKS = 4
_LEAST_POWER_GAIN = 2.0
_CLEAR_POWER_GAIN = 15.0
_LEAST_EXPLAINED = 0.75
_LEAST_EXPLAINED_FREE = 0.9  # a force on the building can pass for a poor decay
_FREQUENCY_CI = 0.01  # the widest 95 % intervals that are worth reporting, as fractions
_DAMPING_CI = 0.25
_ITERATIONS = 12
_BLOCK_S = 0.5
ROCKING = 0.05  # a ringing building moves its table by up to this fraction of its roof
_SETTLING_SAMPLES = 4  # of the sensor's own filter, after a release


@dataclass(frozen=True)
class Resonance:
    """A first mode as measured.

    Attributes:
        frequency_hz: Its natural frequency.
        damping_ratio: Its damping, or NaN if the record is too weak or short to tell.
        participation: The roof's sway over that of one mass with the same frequency: 1 to about 1.6.
        free: Whether it comes from a free decay, and not from the table's shaking.
    """

    frequency_hz: float
    damping_ratio: float
    participation: float
    free: bool


@dataclass(frozen=True)
class _Fit:
    frequency_hz: float
    frequency_ci: float
    damping_ratio: float
    damping_ci: float
    participation: complex
    explained: float  # the fraction of the roof's power in the band

    @property
    def frequency_known(self) -> bool:
        """A broad resonance has no sharper frequency to find."""
        return self.frequency_ci < float(np.clip(self.damping_ratio / 4, _FREQUENCY_CI, 2.5 * _FREQUENCY_CI))

    def resonance(self, free: bool) -> Resonance:
        known = self.damping_ci < _DAMPING_CI * self.damping_ratio
        participation = float(np.clip(abs(self.participation), 1.0, 1.6))
        return Resonance(self.frequency_hz, self.damping_ratio if known else math.nan, participation, free)


def first_mode(table_m_s2: Array, roof_m_s2: Array, rate_hz: float) -> Resonance | None:
    """The lowest resonance of the roof on the table, or else of its free decay. None if the record shows neither."""
    if len(roof_m_s2) < 4 * _FEWEST_BINS:
        return None
    spectra = smooth_spectra(table_m_s2, roof_m_s2, rate_hz)
    for fit in _fits(table_m_s2, roof_m_s2, rate_hz, _peaks_hz(spectra)):
        if fit.explained > _LEAST_EXPLAINED and _is_first_mode(fit.participation):
            return fit.resonance(free=False)
    for rocking in (0.0, ROCKING):
        for fit in _free_fits(roof_m_s2[_free_decay(table_m_s2, roof_m_s2, rate_hz, rocking)], rate_hz):
            # A weak tail in which the joints stick is not how the structure swayed.
            if _tops_all_below(spectra, fit) and not _driven_as_a_higher_mode(table_m_s2, roof_m_s2, rate_hz, fit):
                return fit.resonance(free=True)
    return None


def _driven_as_a_higher_mode(table: Array, roof: Array, rate_hz: float, fit: _Fit) -> bool:
    """Whether the table set this mode ringing, and moved the roof in it as no first mode does."""
    ratio = fft.rfftfreq(len(roof), 1 / rate_hz) / fit.frequency_hz
    near = np.abs(ratio - 1) < 0.2
    one_mass = (fft.rfft(table) * ratio**2 / (1 - ratio**2 + 2j * fit.damping_ratio * ratio))[near]
    relative = fft.rfft(roof - table)[near]
    participation = complex(np.vdot(one_mass, relative) / (np.vdot(one_mass, one_mass) + 1e-300))
    follows = abs(participation) * np.linalg.norm(one_mass) > 0.7 * np.linalg.norm(relative)
    return bool(follows) and abs(participation) < 1 and not _is_first_mode(participation)


def _free_fits(decay: Array, rate_hz: float) -> Iterator[_Fit]:
    if len(decay) < 4 * _FEWEST_BINS:
        return
    for fit in _fits(None, decay, rate_hz, _peaks_hz(smooth_spectra(np.zeros(len(decay)), decay, rate_hz))):
        log_decay = 2 * np.pi * fit.frequency_hz * fit.damping_ratio * len(decay) / rate_hz
        if fit.explained > _LEAST_EXPLAINED_FREE and log_decay > 0.3:  # a steady sine is not free
            yield fit


def _power_gain(spectra: SmoothSpectra) -> Array:
    return np.asarray(spectra.roof / (spectra.table + 3 * spectra.noise))


def _tops_all_below(spectra: SmoothSpectra, fit: _Fit) -> bool:
    gain = _power_gain(spectra)
    near = np.abs(spectra.frequency_hz / fit.frequency_hz - 1) < 0.08
    return bool(gain[near].max(initial=0) > 0.5 * gain[spectra.frequency_hz < fit.frequency_hz].max(initial=0))


def _is_first_mode(participation: complex) -> bool:
    """The second mode moves the roof the other way, and less. A clock's offset may turn the first one's phase."""
    return abs(participation) < 4 and (participation.real > 0.25 or abs(participation) > 0.9)


def _fits(table: Array | None, roof: Array, rate_hz: float, peaks_hz: list[float]) -> Iterator[_Fit]:
    """A mode for each peak that yields one. With no ``table``, of a free decay."""
    frequency_hz = fft.rfftfreq(len(roof), 1 / rate_hz)
    table_fft = None if table is None else fft.rfft(table)
    roof_fft = fft.rfft(roof)
    for peak_hz in peaks_hz:
        for width in _BANDS:
            reach_hz = _FEWEST_BINS / 2 * frequency_hz[1]
            low_hz = max(min(peak_hz / width, peak_hz - reach_hz), frequency_hz[1])
            band = (frequency_hz >= low_hz) & (frequency_hz <= max(peak_hz * width, peak_hz + reach_hz))
            fit = _fit(frequency_hz[band], None if table_fft is None else table_fft[band], roof_fft[band], peak_hz)
            if fit is not None and low_hz < fit.frequency_hz < peak_hz * width and fit.frequency_known:
                yield fit


def _peaks_hz(spectra: SmoothSpectra) -> list[float]:
    """Where the roof stands above the noise, and most above the table for 15 % either side."""
    gain = _power_gain(spectra)
    ratio = spectra.frequency_hz[:, None] / spectra.frequency_hz
    highest_near = np.where((ratio < 1.15) & (ratio > 1 / 1.15), gain, 0).max(axis=1)
    peaks = (gain == highest_near) & (gain > _LEAST_POWER_GAIN) & (spectra.roof > 10 * spectra.noise)
    peaks[1:] &= gain[1:] != gain[:-1]  # low bands can share their bins
    for index in np.flatnonzero(peaks):
        above = gain[index + 1 :]
        before_higher = above[np.logical_and.accumulate(above <= gain[index])]
        peaks[index] = before_higher.min(initial=np.inf) < gain[index] / 3  # else a ripple on the way up to one
    # Whatever lies above a clear resonance is not the first mode, even if that one cannot be fitted.
    clear = peaks & (gain > _CLEAR_POWER_GAIN)
    if clear.any():
        peaks[np.argmax(clear) + 1 :] = False
    return list(spectra.frequency_hz[peaks][:_MOST_PEAKS])


def _fit(frequency_hz: Array, table: ComplexArray | None, roof: ComplexArray, peak_hz: float) -> _Fit | None:
    """The most likely mode when both sensors are equally noisy, by Gauss-Newton from a linear start.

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

    def polynomials(values: Array) -> tuple[ComplexArray, ComplexArray]:
        return s**2 + powers[:, :2] @ values[:2], np.asarray(of_table @ values[4:], complex)

    def residuals(values: Array) -> tuple[ComplexArray, ComplexArray]:
        denominator, numerator = polynomials(values)
        variance = np.abs(denominator) ** 2 + np.abs(numerator) ** 2
        errors = (known + columns @ values) / np.sqrt(variance)
        slopes = np.zeros(columns.shape)
        slopes[:, :2] = (denominator.conj()[:, None] * powers[:, :2]).real
        slopes[:, 4:] = (numerator.conj()[:, None] * of_table).real
        return errors, columns / np.sqrt(variance)[:, None] - (errors / variance)[:, None] * slopes

    values = np.array([1.0, 0.06])
    for _ in range(4):
        weights = 1 / np.abs(s**2 + powers[:, :2] @ values[:2])
        values, _ = _least_squares(columns * weights[:, None], -known * weights)
    errors, jacobian = residuals(values)
    for _ in range(_ITERATIONS):
        step, covariance = _least_squares(jacobian, -errors)
        cost = np.linalg.norm(errors)
        for fraction in (1, 0.3, 0.1):
            trial_errors, trial_jacobian = residuals(values + fraction * step)
            if np.linalg.norm(trial_errors) < cost:
                values = values + fraction * step
                errors = trial_errors
                jacobian = trial_jacobian
                break
        if np.linalg.norm(errors) > 0.9999 * cost:
            break
    if not values[0] > 0:
        return None
    omega = math.sqrt(values[0])
    damping_ratio = values[1] / (2 * omega)
    if not -0.005 < damping_ratio < 0.5:
        return None
    ci = 2 * np.sqrt(np.abs(np.diag(covariance)[:2]))
    missed = (known + columns @ values) / polynomials(values)[0]
    return _Fit(
        frequency_hz=float(omega * peak_hz),
        frequency_ci=float(ci[0] / (2 * omega**2)),
        damping_ratio=float(damping_ratio),
        damping_ci=float(ci[1] / (2 * omega)),
        participation=complex((1j * omega) ** np.arange(of_table.shape[1]) @ values[4:] / omega**2),
        explained=float(1 - np.sum(np.abs(missed) ** 2) / np.sum(np.abs(roof) ** 2)),
    )


def _least_squares(columns: ComplexArray, wanted: ComplexArray) -> tuple[Array, Array]:
    """Real coefficients for complex equations, and their covariance."""
    normal = (columns.conj().T @ columns).real
    powers = np.diag(normal)
    scale = 1 / np.sqrt(np.where(powers > 0, powers, 1))  # a table with no sensor gives columns of zeros
    scales = np.outer(scale, scale)
    inverse = np.linalg.inv(normal * scales + 1e-12 * np.eye(len(normal))) * scales
    values = inverse @ (columns.conj().T @ wanted).real
    variance = np.sum(np.abs(wanted - columns @ values) ** 2) / (2 * len(wanted) - len(values))
    return values, variance * inverse


def _free_decay(table: Array, roof: Array, rate_hz: float, rocking: float) -> slice:
    """From the roof's strongest swing on a still table, for as long as it only dies away.

    The table counts as still at its noise, or below the fraction ``rocking`` of the roof.
    """
    length = max(2, round(_BLOCK_S * rate_hz))
    blocks = len(roof) // length
    if blocks < 3:
        return slice(0)
    table_rms = table[: blocks * length].reshape(blocks, length).std(axis=1)
    roof_rms = roof[: blocks * length].reshape(blocks, length).std(axis=1)
    still = table_rms <= np.maximum(2 * table_rms.min(), rocking * roof_rms)
    still &= table_rms < 0.3 * roof_rms.max()
    first = int(np.argmax(roof_rms * still))
    later = roof_rms[first:]
    noise_rms = math.sqrt(noise_density(roof, rate_hz).value * rate_hz / 2)
    free = still[first:] & (later < 1.5 * np.minimum.accumulate(later))
    ringing = np.r_[True, True, True, later > 1.5 * noise_rms][: len(later)]  # with a little of the quiet after it
    # The first block may hold the release, and the last the next push.
    blocks_free = int(np.logical_and.accumulate(free & ringing).sum())
    release = int(np.argmax(np.abs(roof[first * length : (first + 1) * length])))
    return slice(first * length + release + _SETTLING_SAMPLES, (first + max(blocks_free - 1, 0)) * length)

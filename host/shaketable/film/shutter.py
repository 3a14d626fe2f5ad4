"""Rolling shutter: when each mark was really seen, and the readout time that the tower's own motion gives away."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline
from scipy.optimize import minimize_scalar

from shaketable.core.arrays import Array
from shaketable.film.decoding import Film
from shearframe.measure.positions import speed

MAX_READOUT_S = 0.04  # the slowest phones and webcams take about 33 ms
SPLINE_ORDER = 7  # follows a mode at a third of the frame rate within 1 %; a cubic loses 6 %
MODE_BAND = (0.75, 1.25)  # of the sway's frequency: clear of the second mode
STOREY_BAND = (0.4, 1.6)  # with one floor marked, the delay shows only against the table, across the resonance
STOREY_MISFIT = 0.01  # of the drift: what the taper and a second mode leave unexplained by one oscillator
PHASE_PER_DAMPING = 0.5  # radians that damping puts floors out of step: a real toy frame has 0.05 at 9 %
SURE_SIGMAS = 3
_GRID = 81  # the cost has one valley in the range searched; this only brackets it

Spectra = NDArray[np.complex128]


@dataclass(frozen=True)
class Readout:
    """The time from a frame's first row to its last.

    Attributes:
        time_s: What the measurement is corrected by.
        error_s: Its standard error, which is that of a guess where the motion does not show it.
        possible: False if no camera reads like this, which is the sign of an alias.
    """

    time_s: float
    error_s: float
    possible: bool = True


def row_fraction(film: Film, positions_px: Array) -> Array:
    """How far through the readout the sensor is at each position: rows turn with the picture."""
    across, down = positions_px[..., 0] / film.width, positions_px[..., 1] / film.height
    return {90: 1 - across, 180: 1 - down, 270: across}.get(film.rotation_deg, down)


def resample(film: Film, times_s: Array, positions_px: Array, readout_s: float, clock_s: Array) -> Array:
    """Every mark's position at the same instants. Before its first sight and after its last, it is held."""
    result = np.empty((len(clock_s), *positions_px.shape[1:]))
    for index, track in enumerate(positions_px.swapaxes(0, 1)):
        seen = np.isfinite(track[:, 0])
        seen_s = times_s[seen] + readout_s * row_fraction(film, track[seen])
        rising = seen_s > np.maximum.accumulate(np.append(-np.inf, seen_s[:-1]))
        # Natural ends: the default ones multiply the noise of the last frames.
        ends = [(order, np.zeros(2)) for order in range(SPLINE_ORDER // 2 + 1, SPLINE_ORDER)]
        spline = make_interp_spline(seen_s[rising], track[seen][rising], SPLINE_ORDER, bc_type=(ends, ends))
        result[:, index] = spline(np.clip(clock_s, seen_s[0], seen_s[-1]))
    return result


def measure_delay(motion: Array, rows: Array, rate_hz: float, sway_hz: float) -> tuple[float, float]:
    """The readout time that is still in ``motion``, and its error, which is infinite if it does not show.

    ``motion`` is instants by levels with the ground first, and ``rows`` each level's `row_fraction`.
    """
    several = motion.shape[1] > 2
    telling = rows[1:] if several else rows
    omega = 2 * np.pi * np.fft.rfftfreq(len(motion), 1 / rate_hz)
    sway = 2 * np.pi * sway_hz
    low, high = MODE_BAND if several else STOREY_BAND
    band = (omega >= low * sway) & (omega <= high * sway)
    freedom = band.sum() * (motion.shape[1] - 2) - 1 if several else 2 * band.sum() - 4
    if freedom < 1 or np.ptp(telling) < 1e-3 or not (several or motion[:, 0].any()):
        return 0.0, np.inf
    spectra = np.fft.rfft(speed(motion), axis=0)[band]

    def cost(delay_s: float) -> float:
        shifted = spectra * np.exp(-1j * delay_s * np.outer(omega[band], rows))
        return _out_of_step(shifted) if several else _unlike_an_oscillator(shifted, omega[band] / sway)

    widest_s = np.pi / 2 / (sway * np.abs(np.diff(telling)).max())  # beyond it, phases wrap
    delay_s, curvature = _minimum(cost, widest_s)
    if curvature <= 0:
        return 0.0, np.inf
    misfit = 0 if several else np.sum(np.abs(STOREY_MISFIT * (spectra[:, 1] - spectra[:, 0])) ** 2)
    scatter_s = np.sqrt(2 * (max(cost(delay_s), 0) / freedom + misfit) / curvature)
    phase_rad = PHASE_PER_DAMPING * _half_width(spectra[:, -1] - spectra[:, 0], omega[band]) / sway
    return delay_s, float(np.hypot(scatter_s, phase_rad / (sway * np.ptp(telling))))


def _half_width(spectrum: Spectra, omega: Array) -> float:
    """Half the span of the middle half of the power: for a resonance, its damping ratio times its frequency."""
    power = np.cumsum(np.abs(spectrum) ** 2)
    low, high = np.interp([0.25 * power[-1], 0.75 * power[-1]], power, omega)
    return float(high - low) / 2


def _out_of_step(spectra: Spectra) -> float:
    """The power that no real mode shape explains: in a mode, the floors swing in step about the table."""
    relative = spectra[:, 1:] - spectra[:, :1]
    return float(np.sum(np.abs(relative) ** 2) - np.sum(np.abs(np.sum(relative**2, axis=1)))) / 2


def _unlike_an_oscillator(spectra: Spectra, omega: Array) -> float:
    """The power of one floor's drift that no mode, driven by the table, explains. ``omega`` is 1 at the sway."""
    drift = spectra[:, 1] - spectra[:, 0]
    terms = np.column_stack([drift, 1j * omega * drift, omega**2 * spectra[:, 0], omega**2 * drift])
    real = np.vstack([terms.real, terms.imag])
    fit = np.linalg.lstsq(real[:, :-1], real[:, -1], rcond=None)[0]
    return float(np.sum((real[:, -1] - real[:, :-1] @ fit) ** 2))


def _minimum(cost: Callable[[float], float], widest: float) -> tuple[float, float]:
    """Where a cost is least, and its second derivative there."""
    grid, step = np.linspace(-widest, widest, _GRID, retstep=True)
    near = min(grid, key=cost)
    best = float(minimize_scalar(cost, bounds=(near - step, near + step), options={"xatol": 1e-6}).x)
    return best, float((cost(best - step) - 2 * cost(best) + cost(best + step)) / step**2)


def weigh(film: Film, interval_s: float, measured_s: float = 0.0, error_s: float = np.inf) -> Readout:
    """Put a measured readout time together with what cameras can do: from nothing up to one frame's interval."""
    longest_s = min(interval_s, MAX_READOUT_S)
    margin_s = SURE_SIGMAS * error_s
    if not -margin_s <= measured_s <= longest_s + margin_s:
        return Readout(measured_s, error_s, possible=False)
    turned_for_good = film.height > film.width and film.rotation_deg in (0, 180)
    if turned_for_good and measured_s < margin_s:  # its rows most likely run down the picture, and do not matter
        return Readout(0.0, min(error_s, longest_s / 2))
    spread_s = longest_s / math.sqrt(12)  # of a guess that is equally likely anywhere
    if error_s > spread_s:
        return Readout(longest_s / 2, spread_s)
    return Readout(min(max(measured_s, 0.0), longest_s), error_s)

"""One step of tuning: the change of drive that should cancel the error of the last shake."""

import numpy as np
from scipy import fft
from scipy.ndimage import gaussian_filter1d

from shaketable.core.arrays import Array
from shaketable.core.units import TICK_HZ
from shaketable.motion.conditioning import TICK_S, second_derivative
from shaketable.motion.fit import REST_AFTER_S, REST_BEFORE_S, to_steps
from shaketable.motion.limits import drive_usages
from shaketable.motion.synthesis import ramp
from shaketable.motion.transfer import TableResponse
from shaketable.rig.table import TableSpec

POOR_COHERENCE = 0.6  # no correction below this
GOOD_COHERENCE = 0.8  # and all of it above this
_LEAD_S = 0.5  # for the drive to start ahead of the target
_RING_S = 4.0  # for it to hold the table still against a building that rings on
_SMALLEST_GAIN = 0.03  # so that a deep notch asks for no more than about 17 times the drive
_SMOOTH_HZ = 0.15  # a weight that changed faster with frequency would smear the correction over time


def with_room(values: Array) -> Array:
    """A plan's array with longer rests, which the corrections may use."""
    return np.pad(values, (round(_LEAD_S * TICK_HZ), round(_RING_S * TICK_HZ)))


def correction_m(error_m_s2: Array, transfer: TableResponse) -> Array:
    """The displacement to add to the drive, given target minus measured. It leaves the usual rests still."""
    count = len(error_m_s2)
    size = fft.next_fast_len(count + 20 * TICK_HZ, real=True)
    frequency_hz = fft.rfftfreq(size, TICK_S)
    error = fft.rfft(error_m_s2, size)

    def at_bins(values: Array) -> Array:
        return np.asarray(np.interp(frequency_hz, transfer.frequency_hz, values))

    def smooth(values: Array) -> Array:
        return np.asarray(gaussian_filter1d(values, _SMOOTH_HZ / frequency_hz[1]))

    gain = at_bins(transfer.gain.real) + 1j * at_bins(transfer.gain.imag)
    inverse = np.conj(gain) / (np.abs(gain) ** 2 + _SMALLEST_GAIN**2)
    in_band = (frequency_hz >= transfer.frequency_hz[0]) & (frequency_hz <= transfer.frequency_hz[-1])
    trusted = in_band * np.interp(at_bins(transfer.coherence), [POOR_COHERENCE, GOOD_COHERENCE], [0, 1])
    # Only the part of the error that stands above the noise will be there again in the next shake.
    repeatable = 1 - smooth(at_bins(transfer.noise)) / np.maximum(smooth(np.abs(error) ** 2) / count, 1e-30)
    weight = np.minimum(trusted, smooth(trusted)) * np.clip(repeatable, 0, 1)
    curvature = -((2 * np.sin(np.pi * np.maximum(frequency_hz, frequency_hz[1]) * TICK_S) / TICK_S) ** 2)
    change_m = fft.irfft(weight * inverse * error / curvature, size)[:count]

    time_s = np.arange(count, dtype=np.float64) * TICK_S
    window = ramp((time_s - REST_BEFORE_S) / _LEAD_S) * ramp((time_s[-1] - REST_AFTER_S - time_s) / (_RING_S / 4))
    return np.asarray(change_m * window)


def fraction_within_limits(drive_m: Array, change_m: Array, table: TableSpec) -> float:
    """The largest fraction of a change, in twentieths, that the drive can take."""
    for fraction in np.linspace(1, 0.05, 20).tolist():
        trial_m = drive_m + fraction * change_m
        if all(usage.ok for usage in drive_usages(table, trial_m, to_steps(trial_m, table))):
            return float(fraction)
    return 0.0


def commanded_m_s2(drive_m: Array, table: TableSpec) -> Array:
    """What the motor is really told: rounding to steps is then part of the command, and not noise."""
    return second_derivative(to_steps(drive_m, table) / table.steps_per_m)

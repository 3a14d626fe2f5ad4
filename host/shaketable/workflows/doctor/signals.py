"""The doctor's motions, and how much of one each sensor measured."""

import numpy as np
from numpy.typing import NDArray

from shaketable.bench.jobs.trial import TrialRecord
from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.rig.table import TableSpec

Steps = NDArray[np.int64]
Spectrum = NDArray[np.complex128]

_SWEEP_S = 14.0
_SWEEP_LOW_HZ = 0.5
_SWEEP_HIGH_HZ = 15.0
_SWEEP_MM = 5.0
_SWEEP_G = 0.06
_SWEEP_SWAY_MM = 15.0
_OVERSHOOT = 1.6  # a sweep's ringing times a shear frame's largest participation
_SPEED_MM_S = 200.0
_STEP_RATE_HZ = 24_000.0


def mm_per_g(frequency_hz: float) -> float:
    """The amplitude of a sine of 1 g."""
    return float(1000 * G_M_S2 / (2 * np.pi * frequency_hz) ** 2)


def reach_mm(
    table: TableSpec, steps_per_mm: float, frequency_hz: Array | float, most_mm: float, most_g: float
) -> Array:
    """The largest sine within the doctor's own limits, and well within the file's where those are lower."""
    omega = 2 * np.pi * np.asarray(frequency_hz)
    speed_mm_s = min(_SPEED_MM_S, 0.6 * table.speed_mm_s, min(_STEP_RATE_HZ, 0.75 * table.step_rate_hz) / steps_per_mm)
    accel_mm_s2 = 1000 * G_M_S2 * min(most_g, 0.6 * table.acceleration_g)
    return np.asarray(
        np.minimum(min(most_mm, 0.6 * table.stroke_mm), np.minimum(speed_mm_s, accel_mm_s2 / omega) / omega)
    )


def tone(amplitude_steps: float, frequency_hz: float, steady_s: float = 0.0, ramp_cycles: float = 2.0) -> Steps:
    """A sine in whole steps, which fades in and out over ``ramp_cycles``."""
    ramp_s = ramp_cycles / frequency_hz
    time_s = np.arange(0, 2 * ramp_s + steady_s, 1 / TICK_HZ)
    return _as_steps(amplitude_steps * _fade(time_s, ramp_s) * np.sin(2 * np.pi * frequency_hz * time_s), 0.1)


def sweep_high_hz(table: TableSpec) -> float:
    """The frequency at which a sweep ends."""
    return float(np.clip(table.band_hz[1], 5.0, _SWEEP_HIGH_HZ))


def sweep(table: TableSpec, steps_per_mm: float, low_hz: float = _SWEEP_LOW_HZ, strength: float = 1.0) -> Steps:
    """A rising sweep. At a ``strength`` of 1 it is weak enough for an undamped first mode, wherever that lies."""
    high_hz = sweep_high_hz(table)
    frequency_hz = np.geomspace(low_hz, high_hz, round(_SWEEP_S * TICK_HZ))
    omega = 2 * np.pi * frequency_hz
    rate = np.log(high_hz / low_hz) / _SWEEP_S
    # A mode is pumped for about √(2π / (dω/dt)) seconds, in each of which its sway grows by ω / 2 amplitudes.
    safe_mm = strength * _SWEEP_SWAY_MM / (_OVERSHOOT * np.sqrt(2 * np.pi / (rate * omega)) * omega / 2)
    amplitude_mm = np.minimum(safe_mm, reach_mm(table, steps_per_mm, frequency_hz, _SWEEP_MM, strength * _SWEEP_G))
    wave = _fade(np.arange(len(omega)) / TICK_HZ, 0.5) * np.sin(np.cumsum(omega) / TICK_HZ)
    return _as_steps(steps_per_mm * amplitude_mm * wave, 2.0)


def _fade(time_s: Array, ramp_s: float) -> Array:
    return np.asarray(np.sin(np.pi / 2 * np.clip(np.minimum(time_s, time_s[-1] - time_s) / ramp_s, 0, 1)) ** 2)


def _as_steps(place: Array, rest_after_s: float) -> Steps:
    return np.pad(np.rint(place).astype(np.int64), (TICK_HZ // 10, round(rest_after_s * TICK_HZ)))


def spectra(record: TrialRecord) -> tuple[Array, Spectrum, Spectrum]:
    """Frequencies, the command in g as if a step were a millimetre, and the readings without their lags."""
    frequency_hz = np.asarray(np.fft.rfftfreq(len(record.steps), 1 / TICK_HZ), np.float64)
    omega = 2 * np.pi * frequency_hz
    command = -(omega**2) * np.fft.rfft(record.steps) / (1000 * G_M_S2)
    readings = np.fft.rfft(record.readings_g - record.readings_g.mean(axis=0), axis=0)
    return frequency_hz, command, readings * np.exp(1j * omega[:, None] * record.lags_s)


def response(record: TrialRecord, low_hz: float, high_hz: float, noise_g: Array) -> tuple[Spectrum, Array]:
    """Each column's millimetres for a step over this band, by least squares, and its standard error."""
    frequency_hz, command, readings = spectra(record)
    band = (frequency_hz >= low_hz) & (frequency_hz <= high_hz)
    energy = max(float(np.sum(np.abs(command[band]) ** 2)), 1e-30)
    return command[band].conj() @ readings[band] / energy, noise_g * np.sqrt(len(record.steps) / (2 * energy))

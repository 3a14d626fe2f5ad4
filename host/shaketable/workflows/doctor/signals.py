"""The doctor's motions, and how much of one each sensor measured."""

import numpy as np

from shaketable.bench.jobs.trial import TrialRecord
from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.motion import probes
from shaketable.motion.base import Steps
from shaketable.rig.table import TableSpec
from shearframe.measure.wiring import Lines

_SWEEP_S = 14.0
_SWEEP_LOW_HZ = 0.5
_SWEEP_HIGH_HZ = 15.0
_SWEEP_MM = 5.0
_SWEEP_G = 0.06
_SWEEP_SWAY_M = 0.015
_FADE_S = 0.5
_REST_S = 0.1
_RINGING_S = 2.0
_MOST_STEP_RATE_HZ = 40_000.0  # whatever the rig file claims


def mm_per_g(frequency_hz: float) -> float:
    """The amplitude of a sine of 1 g."""
    return float(1000 * G_M_S2 / (2 * np.pi * frequency_hz) ** 2)


def reach_mm(
    table: TableSpec, steps_per_mm: float, frequency_hz: Array | float, most_mm: float, most_g: float
) -> Array:
    """The largest sine that a probe may be, on a table that has turned out to take ``steps_per_mm``."""
    found = {"steps_per_mm": steps_per_mm, "step_rate_hz": min(table.step_rate_hz, _MOST_STEP_RATE_HZ)}
    reach = probes.reach_of(table.model_copy(update=found), most_m=most_mm / 1000, most_g=most_g)
    return 1000 * reach.sine_m(frequency_hz)


def tone(amplitude_steps: float, frequency_hz: float, steady_s: float = 0.0, ramp_cycles: float = 2.0) -> Steps:
    """`probes.tone` in whole steps."""
    return _as_steps(probes.tone(amplitude_steps, frequency_hz, steady_s, ramp_cycles), _REST_S)


def sweep_high_hz(table: TableSpec) -> float:
    """The frequency at which a sweep ends."""
    return float(np.clip(table.band_hz[1], 5.0, _SWEEP_HIGH_HZ))


def sweep(table: TableSpec, steps_per_mm: float, low_hz: float = _SWEEP_LOW_HZ, strength: float = 1.0) -> Steps:
    """A rising sweep. At a ``strength`` of 1 it is weak enough for an undamped first mode, wherever that lies."""
    frequency_hz = np.geomspace(low_hz, sweep_high_hz(table), round(_SWEEP_S * TICK_HZ))
    safe_mm = 1000 * probes.blind_sweep_m(frequency_hz, strength * _SWEEP_SWAY_M)
    amplitude_mm = np.minimum(safe_mm, reach_mm(table, steps_per_mm, frequency_hz, _SWEEP_MM, strength * _SWEEP_G))
    return _as_steps(probes.sweep(frequency_hz, steps_per_mm * amplitude_mm, _FADE_S), _RINGING_S)


def _as_steps(place: Array, rest_after_s: float) -> Steps:
    return np.rint(probes.with_rests(place, _REST_S, rest_after_s)).astype(np.int64)


def lines_of(record: TrialRecord, noise_g: Array) -> Lines:
    """The readings without their lags. The drive is in g as if a step were a millimetre, so gains are mm for a step."""
    frequency_hz = np.asarray(np.fft.rfftfreq(len(record.steps), 1 / TICK_HZ), np.float64)
    omega = 2 * np.pi * frequency_hz
    command = -(omega**2) * np.fft.rfft(record.steps) / (1000 * G_M_S2)
    readings = np.fft.rfft(record.readings_g - record.readings_g.mean(axis=0), axis=0)
    readings *= np.exp(1j * omega[:, None] * record.lags_s)
    return Lines(frequency_hz, command, readings, noise_g * np.sqrt(len(record.steps)))

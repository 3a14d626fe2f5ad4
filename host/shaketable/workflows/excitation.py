"""The two shakes of a calibration: a probe that is safe for any building, then sweeps sized to this one."""

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.levels import Level
from shaketable.model import required_model
from shaketable.motion import REST_AFTER_S, REST_BEFORE_S, Motion, Plan, plan_from_arrays
from shaketable.motion.conditioning import TICK_S, second_derivative
from shaketable.motion.limits import abort_drift_m, floor_limit_m_s2
from shaketable.motion.probes import blind_sweep_m, reach_of, sweep, with_rests
from shaketable.motion.steady import modal_envelope, steady_response
from shaketable.rig import Rig

PROBE_S = 10.0
PROBE_G = 0.05
PROBE_FRACTION = 0.3  # of the abort levels and the sensors' ranges
MAIN_S = 44.0
MAIN_G = 0.3
MAIN_FRACTION = 0.4
GENTLER = 0.45  # the sweep up, against the sweep down: two strengths show what changes with amplitude
BLIND_FRACTION = 0.7  # of a bound that only an undamped building would reach
FADE_S = 1.0
NOTCH_DAMPING = 0.08  # sets how wide a berth the sweep gives each resonance


def probe_plan(rig: Rig) -> Plan:
    """A quick and gentle first look."""
    return _safe_for_any(rig, PROBE_S, PROBE_G, PROBE_FRACTION, "calibration probe")


def blind_plan(rig: Rig) -> Plan:
    """The main shake for a building that the probe could not make out."""
    return _safe_for_any(rig, MAIN_S, MAIN_G, BLIND_FRACTION, "calibration sweeps")


def _safe_for_any(rig: Rig, seconds: float, most_g: float, fraction: float, name: str) -> Plan:
    """One sweep of the table's band, weak enough for an undamped mode wherever it turns out to be."""
    low_hz, high_hz = rig.table.band_hz
    drift_m = fraction * abort_drift_m(rig).min()
    floor_m_s2 = fraction * floor_limit_m_s2(rig)
    frequency_hz = np.geomspace(low_hz, high_hz, round(seconds / TICK_S))
    omega = 2 * np.pi * frequency_hz
    safe_m = blind_sweep_m(frequency_hz, np.minimum(drift_m, floor_m_s2 / omega**2))
    displacement_m = _sweep(frequency_hz, np.minimum(safe_m, reach_of(rig.table, most_g=most_g).sine_m(frequency_hz)))
    return _within_limits(rig, displacement_m, name, 1.0)


def sized_plan(rig: Rig, caution: float = 1.0) -> Plan:
    """Sweeps gently up through the modes of ``rig.building``, then down as strongly as is safe at each frequency.

    ``caution`` is how many times further than predicted the building may move.
    """
    model = required_model(rig.building)
    modes = model.modes
    floors = np.array([Level(level).is_floor for level in model.levels])
    band_low_hz, band_high_hz = rig.table.band_hz
    high_hz = float(np.clip(1.25 * modes.frequencies_hz[-1], min(3 * band_low_hz, band_high_hz), band_high_hz))
    low_hz = max(band_low_hz, min(float(modes.frequencies_hz[0]) / 2, high_hz / 3))
    there_and_back = 1 - np.abs(np.linspace(-1, 1, round(MAIN_S / TICK_S)))
    frequency_hz = low_hz * (high_hz / low_hz) ** there_and_back
    fraction = MAIN_FRACTION / caution

    omega = 2 * np.pi * frequency_hz
    envelope = modal_envelope(modes, frequency_hz, NOTCH_DAMPING)
    drift = envelope.drift_m[:, floors] / abort_drift_m(rig)
    floor = envelope.acceleration_m_s2 / floor_limit_m_s2(rig)
    allowed = fraction / np.hstack([drift, floor]).max(axis=1)
    strongest = reach_of(rig.table, most_g=MAIN_G).sine_m(frequency_hz) * omega**2
    # A raft or a damper gets no more travel than a storey.
    for travel_m in steady_response(model, frequency_hz).drift_m.T[~floors]:
        strongest = np.minimum(strongest, fraction * abort_drift_m(rig).min() / travel_m)
    strength = np.where(np.arange(len(omega)) < len(omega) / 2, GENTLER, 1.0)
    for _ in range(3):  # deepen the notches until the predicted response is at its fraction
        displacement_m = _sweep(frequency_hz, strength * np.minimum(allowed, strongest) / omega**2)
        allowed = allowed * min(fraction / plan_from_arrays(rig, displacement_m).check.building_fraction, 1.5)
    return _within_limits(rig, displacement_m, "calibration sweeps", fraction)


def _sweep(frequency_hz: Array, amplitude_m: Array) -> Array:
    return with_rests(sweep(frequency_hz, amplitude_m, FADE_S), REST_BEFORE_S, REST_AFTER_S)


def _within_limits(rig: Rig, displacement_m: Array, name: str, building_fraction: float) -> Plan:
    plan = plan_from_arrays(rig, displacement_m)
    for_building = building_fraction / plan.check.building_fraction if rig.building.described else 1.0
    displacement_m = displacement_m * min(1.0, for_building, 0.9 / plan.check.amplitude_fraction)
    motion = Motion(second_derivative(displacement_m), TICK_S, name, {"kind": name.replace(" ", "-")})
    return plan_from_arrays(rig, displacement_m, motion=motion)

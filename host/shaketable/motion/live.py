"""A sine whose frequency and amplitude are turned while it plays."""

import math
from typing import NamedTuple

import numpy as np

from shaketable.core.units import TICK_HZ
from shaketable.model import model_of
from shaketable.motion.limits import abort_travel_m, floor_limit_m_s2
from shaketable.motion.probes import reach_of
from shaketable.motion.steady import steady_response
from shaketable.rig import Rig

_SHARE = 0.7  # more than a probe takes, since `LiveSine.swing_m` bounds the ramps too
_ABORT_FRACTION = 0.6  # the building is never quite as described
_SHARPNESS = 12
_UNKNOWN_AMPLIFICATION = 32  # a resonance at 2 % damping, times the largest participation of a shear frame


class Phase(NamedTuple):
    """All that the next setpoint depends on. Each setting passes two lags, so that acceleration has no jumps."""

    angle: float
    log_hz_ahead: float
    log_hz: float
    m_s2_ahead: float = 0.0
    m_s2: float = 0.0


class LiveSine:
    """Makes the setpoints one tick at a time, within the limits of the rig."""

    def __init__(self, rig: Rig) -> None:
        table = rig.table
        self.band_hz = table.band_hz
        reach = reach_of(table, _SHARE)
        self._stroke_m = reach.stroke_m
        self._speed_m_s = reach.speed_m_s * (1 - 1 / table.speed_steps)  # rounding may add a step to any tick
        self._fixed_caps = {"the table's acceleration": reach.acceleration_m_s2}
        self._fixed_caps |= _resonant_caps(rig)

    def start(self, frequency_hz: float) -> Phase:
        log_hz = math.log(self.within_band(frequency_hz))
        return Phase(0.0, log_hz, log_hz)

    def within_band(self, frequency_hz: float) -> float:
        return min(max(frequency_hz, self.band_hz[0]), self.band_hz[1])

    def cap(self, frequency_hz: float) -> tuple[float, str]:
        """The greatest amplitude at this frequency, in m/s², and what sets it."""
        omega = 2 * math.pi * self.within_band(frequency_hz)
        caps = self._fixed_caps | {
            "the stroke": self._stroke_m * omega**2,
            "the table's speed": self._speed_m_s * omega,
        }
        reason = min(caps, key=caps.__getitem__)
        return caps[reason], reason

    def step(self, phase: Phase, frequency_hz: float, amplitude_m_s2: float) -> Phase:
        """One tick on, towards this frequency and amplitude."""
        now_hz = math.exp(phase.log_hz)
        lag = 1 / (TICK_HZ * max(0.08, 0.3 / now_hz))  # slow sines need slow ramps
        slew = min(2.0, 0.6 * now_hz) / TICK_HZ
        turn = lag * (math.log(self.within_band(frequency_hz)) - phase.log_hz_ahead)
        wanted = min(amplitude_m_s2, self.cap(frequency_hz)[0], self.cap(now_hz)[0])
        return Phase(
            (phase.angle + 2 * math.pi * now_hz / TICK_HZ) % math.tau,
            phase.log_hz_ahead + min(max(turn, -slew), slew),
            phase.log_hz + lag * (phase.log_hz_ahead - phase.log_hz),
            phase.m_s2_ahead + lag * (wanted - phase.m_s2_ahead),
            phase.m_s2 + lag * (phase.m_s2_ahead - phase.m_s2),
        )

    def swing_m(self, phase: Phase) -> float:
        """The amplitude of the displacement. A falling frequency outruns the lags, so it is also bounded smoothly."""
        omega = 2 * math.pi * math.exp(phase.log_hz)
        swing = phase.m_s2 / omega**2
        excess = (swing / (1.2 * self._stroke_m)) ** _SHARPNESS
        if self._speed_m_s > 0:
            excess += (swing * omega / (1.2 * self._speed_m_s)) ** _SHARPNESS
        return float(swing / (1 + excess) ** (1 / _SHARPNESS))

    def displacement_m(self, phase: Phase) -> float:
        return self.swing_m(phase) * math.sin(phase.angle)


def _resonant_caps(rig: Rig) -> dict[str, float]:
    """The amplitudes that are safe at the worst frequency: the class hunts a resonance that the model may misplace."""
    floor_m_s2 = _ABORT_FRACTION * floor_limit_m_s2(rig)
    model = model_of(rig)
    if model is None:
        return {"the resonance that an unknown structure may have": floor_m_s2 / _UNKNOWN_AMPLIFICATION}
    natural_hz = model.modes.frequencies_hz
    low_hz, high_hz = rig.table.band_hz
    near_hz = natural_hz[(natural_hz > low_hz / 1.5) & (natural_hz < high_hz * 1.5)]
    response = steady_response(model, np.concatenate([np.geomspace(low_hz, high_hz, 200), near_hz]))
    drift_fraction = (response.drift_m / abort_travel_m(rig)).max()
    return {
        "the predicted drift at resonance": float(_ABORT_FRACTION / drift_fraction),
        "the predicted floor acceleration at resonance": float(floor_m_s2 / response.acceleration_m_s2.max()),
    }

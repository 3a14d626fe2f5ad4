"""The resonance curve of a live sine: the roof's amplitude over the table's, at each frequency played."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from shaketable.core.arrays import Array
from shaketable.model import model_of
from shaketable.motion.steady import steady_response
from shaketable.rig import Rig

_CYCLES = 3  # over which an amplitude is measured, and at least:
_SHORTEST_S = 0.8
_WIDEST_TURN = 0.25  # of the frequency within that time; a faster turn is not measured
_SAME_FREQUENCY = 0.003
_BIN = 0.01  # frequencies within this fraction share one point
_WEAKEST_G = 0.001
_LEAST_DWELL_S = 2.0
_SETTLED_SPREAD = 0.06  # over the last third of a dwell: a resonance is then within 3 % of its end


@dataclass(frozen=True)
class ResonancePoint:
    """The amplification at one frequency. It is ``settled`` once it has stopped changing there."""

    frequency_hz: float
    amplification: float
    settled: bool


class ResonanceCurve:
    """Collects a point for each frequency that is played.

    Attributes:
        latest: The point of the frequency that is playing, or None while it cannot be told.
    """

    def __init__(self, rate_hz: float) -> None:
        self.latest: ResonancePoint | None = None
        self._rate_hz = rate_hz
        self._bins: dict[int, ResonancePoint] = {}
        self._played: deque[tuple[float, float]] = deque(maxlen=200)  # times and frequencies
        self._dwell: list[tuple[float, float]] = []  # times and amplifications at one frequency
        self._dwell_hz = 0.0

    @property
    def points(self) -> list[ResonancePoint]:
        """Every point, by rising frequency."""
        return [self._bins[each] for each in sorted(self._bins)]

    def measure(self, frequency_hz: float, table_g: Array, roof_g: Array) -> None:
        """Take in the frequency that is playing now, and the run's accelerations up to now."""
        now_s = len(roof_g) / self._rate_hz
        self._played.append((now_s, frequency_hz))
        self.latest = None
        length_s = max(_SHORTEST_S, _CYCLES / frequency_hz)
        played_hz = [each_hz for at_s, each_hz in self._played if at_s >= now_s - length_s]
        turn = np.ptp(played_hz) / frequency_hz
        if now_s < length_s or turn > _WIDEST_TURN:
            return
        mean_hz = float(np.mean(played_hz))
        count = int(length_s * self._rate_hz)
        table, roof = self._amplitudes(np.array([table_g[-count:], roof_g[-count:]]), mean_hz)
        if table < _WEAKEST_G:
            return
        amplification = float(roof / table)
        self.latest = ResonancePoint(mean_hz, amplification, self._settled(now_s, mean_hz, amplification))
        place = round(math.log(mean_hz) / _BIN)
        # A point that was waited for is not spoilt by passing through it again.
        if self.latest.settled or place not in self._bins or not self._bins[place].settled:
            self._bins[place] = self.latest

    def _amplitudes(self, signals: Array, frequency_hz: float) -> Array:
        count = signals.shape[1]
        window = np.hanning(count)
        wave = np.exp(2j * np.pi * frequency_hz / self._rate_hz * np.arange(count))
        centred = signals - (signals @ window / window.sum())[:, None]
        return np.asarray(2 * np.abs(centred @ (window * wave)) / window.sum())

    def _settled(self, now_s: float, frequency_hz: float, amplification: float) -> bool:
        if abs(frequency_hz - self._dwell_hz) > _SAME_FREQUENCY * frequency_hz:
            self._dwell_hz = frequency_hz
            self._dwell = []
        self._dwell.append((now_s, amplification))
        dwelt_s = now_s - self._dwell[0][0]
        recent = [value for at_s, value in self._dwell if at_s >= now_s - max(1.0, dwelt_s / 3)]
        steady = max(recent) - min(recent) < _SETTLED_SPREAD * amplification
        return dwelt_s >= _LEAST_DWELL_S and steady


def predicted_resonance(rig: Rig, level: str) -> tuple[Array, Array]:
    """The model's curve for a level over the table's band: frequencies in Hz, and amplifications.

    Both are empty if the rig has no model.
    """
    model = model_of(rig)
    if model is None:
        return np.zeros(0), np.zeros(0)
    low_hz, high_hz = rig.table.band_hz
    frequency_hz = np.union1d(np.geomspace(low_hz, high_hz, 300), model.modes.frequencies_hz.clip(low_hz, high_hz))
    frame = rig.building.frame()
    return frequency_hz, steady_response(frame, frequency_hz).acceleration_m_s2[:, frame.levels.index(level)]

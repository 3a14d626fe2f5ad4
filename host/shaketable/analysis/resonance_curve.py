"""A resonance curve as it is traced, by a live sine or by hand: the roof's amplitude over the table's."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from shaketable.analysis.pushes import READING_S, rhythm_of
from shaketable.core.arrays import Array
from shaketable.model import model_of
from shaketable.rig import Rig

_CYCLES = 3  # over which an amplitude is measured, and at least:
_SHORTEST_S = 0.8
_WIDEST_TURN = 0.1  # of the frequency within that time; a faster turn is not measured
_SAME_FREQUENCY = 0.003
_BIN = 0.01  # frequencies within this fraction share one point
_WEAKEST_G = 0.001
_LEAST_DWELL_S = 3.0
_LEAST_WATCHED_S = 2.0  # of a dwell's end; or else its last third
_SETTLED_SCATTER = 0.06  # about the mean
_SETTLED_TREND_PER_S = 0.01  # what is left to come is this times the mode's decay time

# By hand
_SAME_RHYTHM = 0.06
_DWELL_S = (9.0, 20.0)  # the least that gives a point, and the most that is averaged
_HALVES_AGREE = 0.1


@dataclass(frozen=True)
class ResonancePoint:
    """The amplification at one frequency. It is ``settled`` once it has stopped changing there."""

    frequency_hz: float
    amplification: float
    settled: bool


class ResonanceCurve:
    """Collects a point for each frequency at which the table is moved.

    Attributes:
        latest: The point of the present frequency, or None while it cannot be told.
    """

    def __init__(self, rate_hz: float) -> None:
        self.latest: ResonancePoint | None = None
        self._rate_hz = rate_hz
        self._bins: dict[int, ResonancePoint] = {}

    @property
    def points(self) -> list[ResonancePoint]:
        """Every point, by rising frequency."""
        return sorted(self._bins.values(), key=lambda point: point.frequency_hz)

    def _ratio(self, table_g: Array, roof_g: Array, frequency_hz: float) -> complex | None:
        """The roof's motion over the table's at one frequency, or None if the table has next to none."""
        signals = np.array([table_g, roof_g])
        window = np.hanning(len(table_g))
        wave = np.exp(-2j * np.pi * frequency_hz / self._rate_hz * np.arange(len(table_g)))
        centred = signals - (signals @ window / window.sum())[:, None]
        table, roof = 2 * centred @ (window * wave) / window.sum()
        return complex(roof / table) if abs(table) >= _WEAKEST_G else None


class SineCurve(ResonanceCurve):
    """The curve of a live sine, whose frequency is known."""

    def __init__(self, rate_hz: float) -> None:
        super().__init__(rate_hz)
        self._played: deque[tuple[float, float]] = deque(maxlen=200)  # times and frequencies
        self._dwell: list[tuple[float, complex]] = []  # times and ratios at one frequency
        self._dwell_settled = False
        self._dwell_hz = 0.0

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
        ratio = self._ratio(table_g[-count:], roof_g[-count:], mean_hz)
        if ratio is None:
            return
        steady = self._steady_ratio(now_s, mean_hz, ratio)
        self.latest = ResonancePoint(mean_hz, abs(steady or ratio), steady is not None)
        place = round(math.log(mean_hz) / _BIN)
        kept = self._bins.get(place)
        # A point that was waited for is not spoilt by passing through it again.
        if self.latest.settled or kept is None or not kept.settled:
            self._bins[place] = self.latest

    def _steady_ratio(self, now_s: float, frequency_hz: float, ratio: complex) -> complex | None:
        """The mean of the latest ratios, if they have settled.

        Their phase counts too: beside a resonance the size alone stands still at the crest of each beat.
        """
        if abs(frequency_hz - self._dwell_hz) > _SAME_FREQUENCY * frequency_hz:
            self._dwell_hz = frequency_hz
            self._dwell = []
            self._dwell_settled = False
        self._dwell.append((now_s, ratio))
        dwelt_s = now_s - self._dwell[0][0]
        watched_s = max(_LEAST_WATCHED_S, dwelt_s / 3)
        recent = np.array([each for at_s, each in self._dwell if at_s >= now_s - watched_s])
        if dwelt_s < _LEAST_DWELL_S or len(recent) < 4:
            return None
        mean = complex(recent.mean())
        earlier, later = np.array_split(recent, 2)
        trend_per_s = abs(later.mean() - earlier.mean()) / (watched_s / 2)
        level = self._dwell_settled or trend_per_s < _SETTLED_TREND_PER_S * abs(mean)
        self._dwell_settled = level and np.abs(recent - mean).max() < _SETTLED_SCATTER * abs(mean)
        return mean if self._dwell_settled else None


class PushedCurve(ResonanceCurve):
    """The curve of a table that a hand or a crank moves: a point for each speed that is kept up.

    A hand is never steady, so nothing settles as under a sine. The ratio is taken over the whole stay at one
    speed instead, and is called settled once the earlier and the later part of that agree with it.
    """

    def __init__(self, rate_hz: float) -> None:
        super().__init__(rate_hz)
        self._rhythms_hz: list[float] = []  # the readings of the present stay
        self._began = 0  # its first sample

    def measure(self, rhythm_hz: float, table_g: Array, roof_g: Array) -> None:
        """Take in the rhythm that is read now, or NaN, and the run's accelerations up to now."""
        self.latest = None
        now = len(table_g)
        if not self._rhythms_hz or not _same_rhythm(rhythm_hz, float(np.median(self._rhythms_hz))):
            self._rhythms_hz = []
            self._began = max(0, now - round(READING_S / 2 * self._rate_hz))
        self._rhythms_hz.append(rhythm_hz)
        least, most = (round(each_s * self._rate_hz) for each_s in _DWELL_S)
        count = min(now - self._began, most)
        if count < READING_S * self._rate_hz:
            return
        table = table_g[-count:]
        roof = roof_g[-count:]
        mean_hz = rhythm_of(table, self._rate_hz)
        if not _same_rhythm(mean_hz, rhythm_hz):
            return
        parts = (slice(None), slice(2 * count // 3), slice(count // 3, None))
        whole, earlier, later = (abs(self._ratio(table[part], roof[part], mean_hz) or math.nan) for part in parts)
        if math.isnan(whole):
            return
        agree = all(abs(part - whole) < _HALVES_AGREE * whole for part in (earlier, later))
        self.latest = ResonancePoint(mean_hz, whole, count >= least and agree)
        kept = self._bins.get(self._began)
        if count >= least and (agree or kept is None or not kept.settled):
            self._bins[self._began] = self.latest


def _same_rhythm(one_hz: float, other_hz: float) -> bool:
    return abs(one_hz - other_hz) < _SAME_RHYTHM * other_hz


def predicted_resonance(rig: Rig, level: str) -> tuple[Array, Array]:
    """The model's curve for a level over the table's band: frequencies in Hz, and amplifications.

    Both are empty if the rig has no model.
    """
    model = model_of(rig)
    if model is None:
        return np.zeros(0), np.zeros(0)
    low_hz, high_hz = rig.table.band_hz
    frequency_hz = np.union1d(np.geomspace(low_hz, high_hz, 300), model.modes.frequencies_hz.clip(low_hz, high_hz))
    return frequency_hz, np.abs(model.frequency_response(frequency_hz)[:, model.levels.index(level)])

"""Aborts when a storey, a raft or a damper is past its level by more than the measurement could be wrong."""

import numpy as np

from shaketable.bench.safety.symptoms import Abort, first_mode_hz
from shaketable.core.arrays import Array
from shaketable.core.messages import Message
from shaketable.core.terms import CALIBRATE
from shaketable.core.units import G_M_S2
from shaketable.motion.limits import abort_level_m, past_its_level
from shaketable.rig import TABLE, Rig
from shaketable.rig.labels import key_term
from shaketable.rig.sensors import PARTS
from shaketable.rig.spans import Span, differences, spans_between
from shaketable.runs import Manifest
from shaketable.signals.drift import CAUSAL_IMPULSE_PEAK, CAUSAL_SLOWEST_DECAY, CausalDrift, causal_noise_floor_m

_NOISE_M_S2_RTHZ = 2**0.5 * PARTS["mpu6050"].noise_g_rthz * G_M_S2  # of a pair of the noisiest part
_NOISE_SIGMAS = 5
_SOFTER = 4  # the abort holds for a first mode this many times lower than described


class DriftWatch:
    """Its filter's corner is lower than the analysis's: a causal filter near the first mode would distort the peaks."""

    def __init__(self, manifest: Manifest, fight_noise: bool = True) -> None:
        rig = self._rig = manifest.rig
        self._dt_s = 1 / manifest.rate_hz
        self._spans = list(spans_between(manifest.levels, rig.building))
        if manifest.rate_hz < min(50, 2 * rig.table.band_hz[1]):
            self._spans = []  # a slow sketch's aliases would look like large, slow drifts
        self._limits_m = np.array([abort_level_m(rig, span) for span in self._spans])
        # With no sensor on the table, the commanded motion stands in for it.
        self._across = differences(self._spans, (*manifest.levels, "" if TABLE in manifest.levels else TABLE))
        self._mode = 2 * np.pi * first_mode_hz(manifest)
        self._fastest = 2 * np.pi * rig.table.band_hz[1]

        quiet = (20 * _noise_m(1.0) / self._limits_m.min(initial=1.0)) ** (2 / 3)  # noise is a twentieth of the level
        usual = min(self._mode / 10, np.pi)
        self._corner = max(usual, min(quiet, self._mode / 2)) if fight_noise else usual
        self.hides_a_softer_building = self._corner > self._mode / _SOFTER / 1.5
        self._filter = CausalDrift(len(self._spans), manifest.rate_hz, self._corner / (2 * np.pi))
        self._uncertainty_m: Array | None = None

    def watch(self, rows: Array, gaps: Array, recent: Array) -> None:
        """``rows`` are the new ones of ``recent``, and ``gaps`` the lengths of the bridges in them."""
        if not self._spans:
            return
        relative = rows @ self._across
        if self._uncertainty_m is None:  # a building that still rings has a speed, and spoils the biases
            ringing = 1.4 * relative[: max(2, round(0.25 / self._dt_s))].std(axis=0) / self._mode
            self._uncertainty_m = ringing * (CAUSAL_IMPULSE_PEAK + 4 / self._corner) / self._corner
        if len(gaps):
            # A straight line across a gap misses some change of speed, which the filter remembers for a while.
            seconds = (gaps + 1) * self._dt_s
            missed_s = np.minimum(1.5 * seconds, self._fastest**2 * seconds**3 / 12)
            missed_m_s = np.abs(recent @ self._across).max(axis=0) * np.linalg.norm(missed_s)
            kick_m = missed_m_s * CAUSAL_IMPULSE_PEAK / self._corner
            self._uncertainty_m = np.hypot(self._uncertainty_m, 2 * kick_m)
        peaks_m = np.abs(self._filter.push(relative)).max(axis=0)
        excess = (peaks_m - self._uncertainty_m - _NOISE_SIGMAS * _noise_m(self._corner)) / self._limits_m
        elapsed_s = min(len(rows) * self._dt_s, 0.08)
        self._uncertainty_m = self._uncertainty_m * np.exp(-CAUSAL_SLOWEST_DECAY * self._corner * elapsed_s)
        if excess.max() > 1:
            i = int(excess.argmax())
            span = self._spans[i]
            raise Abort("Aborted: " + past_its_level(self._rig, span, peaks_m[i]), _cure(self._rig, span))


def drift_watches(manifest: Manifest) -> list[DriftWatch]:
    """A very low abort level raises the corner, against the noise. A second watch then keeps the usual one."""
    watches = [DriftWatch(manifest)]
    if watches[0].hides_a_softer_building:
        watches.append(DriftWatch(manifest, fight_noise=False))
    return watches


def _cure(rig: Rig, span: Span) -> Message:
    gently = "Shake more gently or further from resonance. "
    if span.kind == "storey" and rig.building.described:
        return Message(
            gently, "If the check had predicted less, tighten the building's clamps and use ", CALIBRATE, "."
        )
    storey_key = "drift_ratio" if rig.building.has_heights else "sway_mm"
    key = {"bearing": "raft_travel_mm", "damper": "damper_stroke_mm"}.get(span.kind, storey_key)
    return Message(gently, "If it has more room, raise ", key_term(key, "aborts"), ".")


def _noise_m(corner: float) -> float:
    """The rms drift from the sensors' noise, behind a corner in rad/s."""
    return causal_noise_floor_m(_NOISE_M_S2_RTHZ**2, corner / (2 * np.pi))

"""Abort levels, decided in the bench as the samples come."""

import numpy as np
from numpy.typing import NDArray

from shaketable.analysis.live import EvenSamples
from shaketable.bench.safety.drift_watch import drift_watches
from shaketable.bench.safety.miswiring import scale_watches, with_wiring_advice
from shaketable.bench.safety.symptoms import WINDOW, Abort, FrozenWatch, MotionWatch, TooViolent, first_mode_hz
from shaketable.core.arrays import Array
from shaketable.core.messages import Message
from shaketable.core.terms import SENSOR_RANGE
from shaketable.core.units import G_M_S2
from shaketable.rig.sensors import PARTS
from shaketable.rig.spans import level_name
from shaketable.runs import Manifest
from shaketable.signals.clipping import KnownRanges, visible_fraction

_BATCH_S = 0.04  # a numpy call costs the same for one sample as for many
_CLIPPING_WINDOW = 100
# A motion that has passed the check must not be stopped by a sensor's gain. Coarser parts get no more than this.
_GAIN_ALLOWANCE = 1 + PARTS["mpu6050"].gain_error


class Guard:
    """Decides whether a driven run must stop. It is given every record from the run's first on.

    ``belt_s2`` is the belt's stretch as the first trial measured it.
    """

    def __init__(self, manifest: Manifest, belt_s2: float = np.inf) -> None:
        self._manifest = manifest
        self._samples = EvenSamples(manifest)
        self._drifts = drift_watches(manifest)
        self._frozen = FrozenWatch(manifest)
        self._motion = MotionWatch(manifest)
        self._scales = scale_watches(manifest, belt_s2)
        self._batch = max(1, round(_BATCH_S * manifest.rate_hz))
        self._waiting = np.empty(0, manifest.record_type)
        self._held = np.empty(0, manifest.record_type)  # until the sensors' biases are known
        self._tail = np.array([[-2.0, 0.0], [-1.0, 0.0]])  # the last two ticks, and the table's place at each
        self._last_whole = -1  # the last tick at which every sensor was read
        self._recent = np.zeros((max(WINDOW, round(manifest.rate_hz)), len(manifest.channels) + 1))  # then the command
        self._clipped = np.zeros((_CLIPPING_WINDOW, len(manifest.channels)), bool)
        self._ranges = KnownRanges([channel.clips_at for channel in manifest.channels])
        # A damper's mass is meant to be thrown about, and the check before a run sets it no limit.
        self._limited = np.array([level != "damper" for level in manifest.levels])

    def watch(self, records: NDArray[np.void]) -> None:
        """Raise RigError if the run must stop."""
        self._waiting = np.concatenate([self._waiting, records], dtype=records.dtype)
        while len(self._waiting) >= self._batch:
            size = len(self._waiting) if len(self._waiting) < 2 * self._batch else self._batch
            batch = self._waiting[:size]
            self._waiting = self._waiting[size:]
            self._judge(batch)

    def in_hindsight(self, abort: Abort, records: NDArray[np.void]) -> Abort:
        """A fall or a frozen sensor first looks like a large drift or jolt. What follows the stop tells them apart."""
        records = np.concatenate([self._waiting, records])
        try:
            if len(records):
                self._frozen.watch(records)
                self._take(records)
                self._motion.check_upright(self._recent)
        except Abort as cause:
            return cause
        return abort

    def _judge(self, records: NDArray[np.void]) -> None:
        rows, gaps = self._take(records)
        self._frozen.watch(records)
        if len(rows):
            for scale in self._scales:
                scale.watch(self._recent, len(rows), gaps)
            self._check_abort_levels(rows, gaps, records)
            self._motion.watch(self._recent, records, len(rows), gaps)

    def _check_abort_levels(self, rows: Array, gaps: Array, records: NDArray[np.void]) -> None:
        try:
            self._check_acceleration(rows[:, :-1], records)
            for drift in self._drifts:
                drift.watch(rows, gaps, self._recent)
        except Abort as abort:
            manifest = self._manifest
            raise with_wiring_advice(abort, manifest, self._recent, first_mode_hz(manifest)) or abort from None

    def _take(self, records: NDArray[np.void]) -> tuple[Array, Array]:
        """A row for every tick, and the length of each run of ticks that had to be bridged."""
        start = self._samples.count
        measured = self._samples.push(records)
        if len(self._held) or not len(measured):
            records = np.concatenate([self._held, records])
            self._held = records[: 0 if len(measured) else None]
        if not len(measured):
            return measured, np.empty(0)
        rows = np.column_stack([measured, self._commanded(records, np.arange(start, self._samples.count))])
        self._recent = np.concatenate([self._recent, rows])[len(rows) :]
        whole = np.concatenate([[self._last_whole], records["index"][records["missing"] == 0]])
        self._last_whole = int(whole[-1])
        gaps = np.diff(whole) - 1.0
        return rows, gaps[gaps > 0]

    def _commanded(self, records: NDArray[np.void], ticks: NDArray[np.int_]) -> Array:
        """The acceleration that the steps ask for. It comes a tick late, about as the sensors' filters do."""
        place_m = records["position"] / self._manifest.rig.table.steps_per_m
        path = np.concatenate([self._tail, np.column_stack([records["index"], place_m])])
        # Gaps are bridged in place, not in acceleration, which would smear the steps' rounding into a slow signal.
        at = np.arange(ticks[0] - 2, ticks[-1] + 1)
        bridged_m = np.interp(at, *path.T)
        self._tail = np.column_stack([at[-2:], bridged_m[-2:]])
        return np.asarray(np.diff(bridged_m, 2) * self._manifest.rate_hz**2)

    def _check_acceleration(self, measured: Array, records: NDArray[np.void]) -> None:
        limit_g = self._manifest.rig.aborts.floor_g
        levels = self._manifest.levels
        peaks_g = np.abs(measured).max(axis=0) * self._limited / G_M_S2
        if peaks_g.max() > _GAIN_ALLOWANCE * limit_g:
            raise TooViolent(
                f"Aborted: the acceleration of {level_name(levels[int(peaks_g.argmax())])} reached "
                f"{peaks_g.max():.3g} g, past the abort level of {limit_g:g} g.",
                "Shake more gently or further from resonance, and check that the sensor is fixed and nothing is hit.",
            )
        clipped = self._ranges.clipped(records["values"])
        clipped &= (records["missing"] == 0)[:, None]
        self._clipped = np.concatenate([self._clipped, clipped])[-_CLIPPING_WINDOW:]
        for i in np.flatnonzero(clipped.any(axis=0) & self._limited):
            if peaks_g[i] > limit_g * visible_fraction(self._clipped[:, i]):
                raise TooViolent(
                    f"Aborted: the sensor on {level_name(levels[i])} clips so much that it hides the abort level of "
                    f"{limit_g:g} g.",
                    Message("Shake more gently, or raise its ", SENSOR_RANGE, "."),
                )

"""A measured trace beside its prediction, with the scores that follow from them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from shaketable.analysis.scores import nrmse
from shaketable.core.arrays import Array, peak
from shaketable.rig import Rig
from shaketable.rig.spans import Span
from shaketable.runs import Manifest
from shearframe.brief import brief
from shearframe.measure import Estimate
from shearframe.measure.drift import Cause, Peak
from shearframe.measure.drift.peak import crest
from shearframe.measure.noise import noise_density

_SCORED_AT = 10  # times the rms noise floor, whose own peaks reach about 3.5
_SHAPE_ERRORS = (Cause.GAINS, Cause.CLOCKS, Cause.FILTER, Cause.NO_TABLE, Cause.CAMERA)  # which spoil a whole trace
_MOST_SHAPE_ERROR = 0.2  # of the peak. With more, the true model could score as a poor one, or a poor one as close
_NOT_PHYSICAL = ("simulated", "emulated")


def above_noise(largest: float, noise_rms: float) -> bool:
    """Whether a trace stands far enough above the sensors' noise to have a score."""
    return bool(largest > _SCORED_AT * noise_rms)


def noise_rms_m_s2(readings_m_s2: Array, rate_hz: float, top_hz: float) -> float:
    """The rms of one sensor's noise below ``top_hz``. NaN if there are too few readings."""
    return math.sqrt(noise_density(readings_m_s2, rate_hz).value * min(top_hz, rate_hz / 2))


@dataclass(frozen=True, eq=False)
class DriftTrace:
    """The drift between two sensors, measured and predicted, behind one filter.

    Attributes:
        span: What lies between the sensors: its ``name``, ``kind`` and ``height_m``.
        measured_m: The measured drift at each sample of the run, in m.
        predicted_m: The model's drift, in m. It is NaN if there is no model, and so are its scores.
        window: The samples that peaks and scores cover.
        noise_floor_m: The rms drift that the sensors' noise gives by itself, in m.
        peak: The largest drift, with the range in which the truth lies and the cause of that range.
        place: The same for the level at its top, against the table.
        gain_excess: The fraction of the upper sensor's reading that was taken off, for its gain and any tilt.
        lag_s: How much earlier that sensor read than the lower one, in s. That was taken out too.
        permanent: The drift that is left at the end and its error, in m. Only positions can show it.
    """

    span: Span
    measured_m: Array
    predicted_m: Array
    window: slice
    noise_floor_m: float
    peak: Peak
    place: Peak
    gain_excess: float = 0.0
    lag_s: float = 0.0
    permanent: Estimate[float] | None = None

    def __repr__(self) -> str:
        measured = {"measured_peak_m": self.measured_peak_m} if self.resolved else {"peak_range_m": self.peak_range_m}
        return brief(
            self,
            name=self.span.name,
            **measured,
            predicted_peak_m=self.predicted_peak_m,
            nrmse=self.nrmse if self.scored else None,
        )

    @property
    def permanent_m(self) -> float | None:
        """The drift that is left at the end, in m, or None if that cannot be told."""
        return None if self.permanent is None else self.permanent.value

    @property
    def measured_peak_m(self) -> float:
        """The largest measured drift either way, in m. Unless it is `resolved`, go by `peak_range_m`."""
        return self.peak.value_m

    @property
    def peak_range_m(self) -> tuple[float, float | None]:
        """Where the true peak lies, in m. The upper end is None if it is not known."""
        return self.peak.range_m

    @property
    def predicted_peak_m(self) -> float:
        """The largest predicted drift either way, in m."""
        return crest(self.predicted_m[self.window])

    @property
    def nrmse(self) -> float:
        """The rms error over the measured rms: 0 is perfect, and predicting no motion scores 1."""
        return nrmse(self.predicted_m[self.window], self.measured_m[self.window])

    @property
    def resolved(self) -> bool:
        """Whether the peak is known within 10 %."""
        return self.peak.resolved

    @property
    def scored(self) -> bool:
        """Whether the trace stands above the sensors' noise, so that `nrmse` means something."""
        return above_noise(self.measured_peak_m, self.noise_floor_m)

    @property
    def can_judge(self) -> bool:
        """Whether a verdict may rest on it: it is `scored`, and neither emptied by the filter nor largely error."""
        return self.scored and self.peak.error_m(*_SHAPE_ERRORS) <= _MOST_SHAPE_ERROR * self.measured_peak_m

    def summary(self) -> dict[str, Any]:
        """The name, peaks and scores, as the commands print them in JSON."""
        keys = ("measured_peak_m", "predicted_peak_m", "nrmse", "noise_floor_m", "permanent_m")
        return {"name": self.span.name, **{key: getattr(self, key) for key in keys}, **range_summary(self.peak)}


def range_summary(found: Peak | None) -> dict[str, Any]:
    """How well a peak is known, as the commands print it in JSON. None is one that was not measured."""
    if found is None:
        return {"resolved": False, "peak_range_m": [None, None], "range_cause": None}
    cause = None if found.resolved else found.cause.value
    return {"resolved": found.resolved, "peak_range_m": list(found.range_m), "range_cause": cause}


@dataclass(frozen=True, eq=False)
class AccelerationTrace:
    """The absolute acceleration of one level, measured and predicted, behind one filter.

    Attributes:
        level: Where the sensor is, such as "floor2".
        measured_m_s2: The measured acceleration at each sample of the run, in m/s².
        predicted_m_s2: The model's, in m/s². It is NaN if there is no model, and so are its scores.
        window: The samples that peaks and scores cover.
        noise_m_s2: The rms that the sensor's noise gives by itself, in m/s².
    """

    level: str
    measured_m_s2: Array
    predicted_m_s2: Array
    window: slice
    noise_m_s2: float

    def __repr__(self) -> str:
        return brief(
            self,
            level=self.level,
            measured_peak_m_s2=self.measured_peak_m_s2,
            predicted_peak_m_s2=self.predicted_peak_m_s2,
        )

    @property
    def measured_peak_m_s2(self) -> float:
        """The largest measured acceleration either way, in m/s²."""
        return peak(self.measured_m_s2[self.window])

    @property
    def predicted_peak_m_s2(self) -> float:
        """The largest predicted acceleration either way, in m/s²."""
        return peak(self.predicted_m_s2[self.window])

    @property
    def nrmse(self) -> float:
        """The rms error over the measured rms: 0 is perfect, and predicting no motion scores 1."""
        return nrmse(self.predicted_m_s2[self.window], self.measured_m_s2[self.window])

    @property
    def scored(self) -> bool:
        """Whether there is a model, and either trace stands above the noise, so that `nrmse` means something."""
        return above_noise(float(np.maximum(self.measured_peak_m_s2, self.predicted_peak_m_s2)), self.noise_m_s2)

    def summary(self) -> dict[str, Any]:
        """The level, peaks and score, as the commands print them in JSON."""
        return {key: getattr(self, key) for key in ("level", "measured_peak_m_s2", "predicted_peak_m_s2", "nrmse")}


@dataclass(frozen=True, eq=False)
class TableTrace:
    """How well the table played its motion, within its band and aligned in time.

    Attributes:
        target_m_s2: The acceleration that was asked for, in m/s².
        achieved_m_s2: What the table's sensor measured, in m/s².
        nrmse: The rms of their difference over the target's rms. NaN if what was played of the target is lost in the
            sensor's noise.
        target_peak_m_s2: The largest acceleration that was asked for, in m/s².
    """

    target_m_s2: Array
    achieved_m_s2: Array
    nrmse: float
    target_peak_m_s2: float

    def __repr__(self) -> str:
        return brief(self, target_peak_m_s2=self.target_peak_m_s2, nrmse=self.nrmse)

    @property
    def scored(self) -> bool:
        """Whether it has an `nrmse`."""
        return math.isfinite(self.nrmse)


def sensor_lags_s(manifest: Manifest, rig: Rig) -> Array:
    """How much later than the table's each of a run's sensors reads, by ``rig``.

    Simulated sensors do not have the lags that a calibration found in physical ones.
    """
    lags_ms = rig.sensors.lag_ms or {}
    mark = rig.building.calibrated
    if manifest.source in _NOT_PHYSICAL and mark is not None and mark.source not in (None, *_NOT_PHYSICAL):
        lags_ms = {}
    return np.array([lags_ms.get(level, 0.0) / 1000 for level in manifest.levels])

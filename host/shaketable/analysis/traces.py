"""A measured trace beside its prediction, with the scores that follow from them."""

from dataclasses import dataclass
from typing import Any

from shaketable.analysis.scores import nrmse, peak
from shaketable.core.arrays import Array
from shaketable.rig.spans import Span

_RESOLVED_AT = 10  # times the rms noise floor, whose own peaks reach about 3.5


@dataclass(frozen=True, eq=False)
class DriftTrace:
    span: Span
    measured_m: Array
    predicted_m: Array
    window: slice
    noise_floor_m: float  # rms

    @property
    def measured_peak_m(self) -> float:
        return peak(self.measured_m[self.window])

    @property
    def predicted_peak_m(self) -> float:
        return peak(self.predicted_m[self.window])

    @property
    def nrmse(self) -> float:
        return nrmse(self.predicted_m[self.window], self.measured_m[self.window])

    @property
    def resolved(self) -> bool:
        return self.measured_peak_m > _RESOLVED_AT * self.noise_floor_m

    def summary(self) -> dict[str, Any]:
        keys = ("measured_peak_m", "predicted_peak_m", "nrmse", "noise_floor_m", "resolved")
        return {"name": self.span.name, **{key: getattr(self, key) for key in keys}}


@dataclass(frozen=True, eq=False)
class AccelerationTrace:
    level: str
    measured_m_s2: Array
    predicted_m_s2: Array
    window: slice

    @property
    def measured_peak_m_s2(self) -> float:
        return peak(self.measured_m_s2[self.window])

    @property
    def predicted_peak_m_s2(self) -> float:
        return peak(self.predicted_m_s2[self.window])

    @property
    def nrmse(self) -> float:
        return nrmse(self.predicted_m_s2[self.window], self.measured_m_s2[self.window])

    def summary(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("level", "measured_peak_m_s2", "predicted_peak_m_s2", "nrmse")}


@dataclass(frozen=True, eq=False)
class TableTrace:
    """Within the table's band, and aligned in time."""

    target_m_s2: Array
    achieved_m_s2: Array
    nrmse: float

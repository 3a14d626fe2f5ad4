"""What the table's sensor and the roof's say about a structure, with no description of it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from shaketable.analysis.traces import is_resolved
from shaketable.core.arrays import Array, peak
from shaketable.core.levels import TABLE, Level
from shaketable.signals.corner import GAIN_MISMATCH, USUAL_CORNER_HZ, corner_from_data
from shaketable.signals.drift import filtered, lowpassed, noise_floor_m
from shaketable.signals.release import released_sway_m
from shearframe.measure.first_mode import ROCKING, Resonance, first_mode
from shearframe.measure.noise import noise_density

_LONGEST_S = 120.0  # of a longer record, the strongest part of this length shows the mode
_AGREES = 0.03  # a peak this near to a drawn trace's is given as the trace's, so that users meet one number
_STILL_SIGMAS = 8


@dataclass(frozen=True)
class Structure:
    """A structure as one run measured it. Nothing here comes from the rig's description of the building.

    Attributes:
        frequency_hz: The first natural frequency, in Hz; NaN if the shaking does not show it.
        damping_ratio: That mode's damping as a fraction of critical; NaN likewise.
        sway_peak_m: The roof's largest displacement against the table, in m; NaN if a driven table has no sensor.
        roof_peak_m_s2: The roof's largest acceleration, in m/s². It and the sway are NaN if the structure fell.
        amplification: That over the table's; NaN if the table stood still or has no sensor.
        table_peak_m_s2: The table's largest acceleration, in m/s²; NaN if it has no sensor.
        roof: The level that stands for the roof: the highest floor with a sensor.
        resolved: Whether the sway is well above what the sensors' noise and mismatch would show.
    """

    frequency_hz: float
    damping_ratio: float
    sway_peak_m: float
    roof_peak_m_s2: float
    amplification: float
    table_peak_m_s2: float
    roof: str
    resolved: bool

    def without_peaks(self) -> Self:
        """For a structure that fell: its largest swings cannot be told from its fall."""
        return replace(self, sway_peak_m=math.nan, roof_peak_m_s2=math.nan, amplification=math.nan, resolved=False)

    def summary(self) -> dict[str, Any]:
        """The values as the commands print them in JSON. One that is not known is None."""
        keys = ("frequency_hz", "damping_ratio", "sway_peak_m", "roof_peak_m_s2", "amplification")
        values = {key: getattr(self, key) for key in keys}
        return {key: value if math.isfinite(value) else None for key, value in values.items()} | {
            "resolved": self.resolved
        }


@dataclass(frozen=True, eq=False)
class TableAndRoof:
    """The accelerations of a run's table and roof, in m/s², on one clock.

    Attributes:
        table_m_s2: Zeros if the table has no sensor.
        roof_m_s2: Of the highest floor with a sensor.
        rate_hz: The rate of the samples.
        table_known: False if the table was driven and has no sensor. The roof alone then shows no mode.
        spans: How many drifts are measured between the two.
    """

    table_m_s2: Array
    roof_m_s2: Array
    rate_hz: float
    table_known: bool = True
    spans: int = 1

    @classmethod
    def of(cls, measured_m_s2: Array, levels: tuple[str, ...], rate_hz: float, driven: bool) -> Self:
        """From (samples, sensors). With no sensor on a floor, the highest of the others stands in."""
        has_table = TABLE in levels
        table = measured_m_s2[:, levels.index(TABLE)] if has_table else np.zeros(len(measured_m_s2))
        top = levels.index(roof_among(levels) or levels[-1])
        spans = max(1, top if has_table else top + 1)
        return cls(table, measured_m_s2[:, top], rate_hz, has_table or not driven, spans)

    def during(self, samples: slice) -> Self:
        """A part of the record."""
        return replace(self, table_m_s2=self.table_m_s2[samples], roof_m_s2=self.roof_m_s2[samples])

    @cached_property
    def _strongest(self) -> tuple[Array, Array]:
        length = round(_LONGEST_S * self.rate_hz)
        start = 0
        if len(self.roof_m_s2) > length:
            energy = np.cumsum((self.roof_m_s2 - self.table_m_s2) ** 2)
            start = int(np.argmax(energy[length:] - energy[:-length]))
        return self.table_m_s2[start : start + length], self.roof_m_s2[start : start + length]

    @cached_property
    def mode(self) -> Resonance | None:
        """The first mode, if the record shows it."""
        return first_mode(*self._strongest, self.rate_hz) if self.table_known else None

    @cached_property
    def found_corner_hz(self) -> float | None:
        """The corner of the drift filter that suits this record, or None if nothing moves in it."""
        return corner_from_data(*self._strongest, self.rate_hz, self.mode, self.spans)

    @property
    def corner_hz(self) -> float:
        """That corner, or else a usual one."""
        return self.found_corner_hz or min(USUAL_CORNER_HZ, self.rate_hz / 8)


def roof_among(levels: tuple[str, ...]) -> str | None:
    """The highest floor among a run's levels, which are in order."""
    return next((level for level in reversed(levels) if Level(level).is_floor), None)


@dataclass(frozen=True)
class TracePeaks:
    """The peaks of the traces that are drawn beside a `Structure`. The table's is None unless it was driven."""

    sway_m: float
    roof_m_s2: float
    table_m_s2: float | None


def measure_structure(record: TableAndRoof, window: slice, top_hz: float, roof: str, drawn: TracePeaks) -> Structure:
    """The structure over a ``window`` of a record. Above ``top_hz`` there is only noise."""
    rate_hz = record.rate_hz
    whole = len(record.roof_m_s2[window]) == len(record.roof_m_s2)
    mode = record.mode if whole else record.during(window).mode
    sway_m, resolved = _sway(record, window) if record.table_known else (math.nan, False)
    both = lowpassed(np.column_stack([record.table_m_s2, record.roof_m_s2]), rate_hz, top_hz)[window]
    roof_m_s2 = _as_drawn(peak(both[:, 1]), drawn.roof_m_s2)
    table_m_s2 = math.nan
    if record.table_m_s2.any():
        table_m_s2 = peak(both[:, 0]) if drawn.table_m_s2 is None else drawn.table_m_s2
    noise_m_s2 = math.sqrt(noise_density(record.table_m_s2, rate_hz).value * min(top_hz, rate_hz / 2))
    # A building that is plucked rocks its table a little.
    table_moved = table_m_s2 > max(_STILL_SIGMAS * noise_m_s2, 0.005 * roof_m_s2)
    if mode is not None and mode.free and not table_m_s2 > ROCKING * roof_m_s2 + _STILL_SIGMAS * noise_m_s2:
        sway_m = released_sway_m(record.roof_m_s2[window], rate_hz, mode) or sway_m
    return Structure(
        frequency_hz=math.nan if mode is None else mode.frequency_hz,
        damping_ratio=math.nan if mode is None else mode.damping_ratio,
        sway_peak_m=_as_drawn(sway_m, drawn.sway_m),
        roof_peak_m_s2=roof_m_s2,
        amplification=roof_m_s2 / table_m_s2 if table_moved else math.nan,
        table_peak_m_s2=table_m_s2,
        roof=roof,
        resolved=resolved,
    )


def _sway(record: TableAndRoof, window: slice) -> tuple[float, bool]:
    """The peak sway, and whether it is resolved.

    Well below the first mode, integration magnifies the sensors' noise and mismatch. There the roof's acceleration
    is the force in the structure's spring, and gives the sway by the measured frequency alone.
    """
    rate_hz = record.rate_hz
    mode = record.mode
    if mode is not None and mode.free:
        mode = None  # a hand has pulled on the roof, so the acceleration there is not the spring's alone
    relative = record.roof_m_s2 - record.table_m_s2
    corner_hz = record.corner_hz if mode is None else mode.frequency_hz / 2
    both = np.column_stack([relative, record.table_m_s2])
    sway_m, table_m = filtered(both, rate_hz, corner_hz, integrate=True).T
    if mode is not None:
        slow_m_s2 = lowpassed(record.roof_m_s2[:, None], rate_hz, corner_hz)[:, 0]
        sway_m = sway_m - mode.participation * slow_m_s2 / (2 * np.pi * mode.frequency_hz) ** 2
    peak_m = peak(sway_m[window])
    above_mismatch = peak_m > 5 * GAIN_MISMATCH * peak(table_m[window])
    return peak_m, above_mismatch and is_resolved(peak_m, noise_floor_m(relative, rate_hz, corner_hz))


def _as_drawn(value: float, drawn: float) -> float:
    return drawn if abs(drawn - value) <= _AGREES * value else value

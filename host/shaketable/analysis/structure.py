"""What the table's sensor and the roof's say about a structure, with no description of it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from shaketable.analysis.traces import noise_rms_m_s2, range_summary
from shaketable.core.arrays import Array
from shaketable.core.levels import TABLE, Level
from shearframe.arguments import Mask
from shearframe.brief import brief
from shearframe.measure.drift import Peak
from shearframe.measure.first_mode import Resonance, first_mode
from shearframe.measure.free_modes import Aliases
from shearframe.measure.gaps import true_runs

_LONGEST_S = 120.0  # of a longer record, the strongest part of this length shows the mode
_BRIDGED_S = 0.05  # the longest gap that a fit may cross
_STILL_SIGMAS = 8


@dataclass(frozen=True)
class Structure:
    """A structure as one run measured it. Nothing here comes from the rig's description of the building.

    Attributes:
        frequency_hz: The first natural frequency, in Hz; NaN if the shaking does not show it.
        damping_ratio: That mode's damping as a fraction of critical; NaN likewise.
        sway: The roof's largest displacement against the table, with its range. None if the structure fell, or if a
            driven table has no sensor.
        roof_peak_m_s2: The roof's largest acceleration, in m/s². NaN if the structure fell.
        amplification: That over the table's; NaN if the table stood still or has no sensor.
        table_peak_m_s2: The table's largest acceleration, in m/s²; NaN if it has no sensor.
        roof: The level that stands for the roof: the highest floor with a sensor.
        aliases: Whether ``frequency_hz`` may be an alias, as ``in_doubt``, and any that were set aside.
    """

    frequency_hz: float
    damping_ratio: float
    sway: Peak | None
    roof_peak_m_s2: float
    amplification: float
    table_peak_m_s2: float
    roof: str
    aliases: Aliases

    def __repr__(self) -> str:
        return brief(
            self, frequency_hz=self.frequency_hz, damping_ratio=self.damping_ratio, amplification=self.amplification
        )

    @property
    def sway_peak_m(self) -> float:
        """The value of `sway` in m, or NaN. Unless it is `resolved`, go by `peak_range_m`."""
        return math.nan if self.sway is None else self.sway.value_m

    @property
    def peak_range_m(self) -> tuple[float | None, float | None]:
        """Where the true sway lies, in m. An end that is not known is None."""
        return (None, None) if self.sway is None else self.sway.range_m

    @property
    def resolved(self) -> bool:
        """Whether the sway is known within 10 %."""
        return self.sway is not None and self.sway.resolved

    def without_peaks(self) -> Self:
        """For a structure that fell: its largest swings cannot be told from its fall."""
        return replace(self, sway=None, roof_peak_m_s2=math.nan, amplification=math.nan)

    def summary(self) -> dict[str, Any]:
        """The values as the commands print them in JSON. One that is not known is None."""
        keys = ("frequency_hz", "damping_ratio", "sway_peak_m", "roof_peak_m_s2", "amplification")
        values = {key: getattr(self, key) for key in keys}
        known = {key: value if math.isfinite(value) else None for key, value in values.items()}
        return known | range_summary(self.sway) | {"may_be_alias": self.aliases.in_doubt}


@dataclass(frozen=True, eq=False)
class TableAndRoof:
    """The accelerations of a run's table and roof, in m/s², on one clock.

    Attributes:
        table_m_s2: Zeros if the table has no sensor.
        roof_m_s2: Of the highest floor with a sensor.
        rate_hz: The rate of the samples.
        table_known: False if the table was driven and has no sensor. The roof alone then shows no mode.
        unknown: The samples of gaps that are too long to bridge.
    """

    table_m_s2: Array
    roof_m_s2: Array
    rate_hz: float
    table_known: bool
    unknown: Mask

    @classmethod
    def of(cls, measured_m_s2: Array, levels: tuple[str, ...], rate_hz: float, driven: bool, lost: Mask) -> Self:
        """From two of (samples, sensors). With no sensor on a floor, the highest of the others stands in."""
        has_table = TABLE in levels
        table = measured_m_s2[:, levels.index(TABLE)] if has_table else np.zeros(len(measured_m_s2))
        top = levels.index(roof_among(levels) or levels[-1])
        unknown = np.zeros(len(table), bool)
        for first, stop in true_runs(lost[:, top] | (has_table & lost[:, 0])):
            unknown[first:stop] = stop - first > _BRIDGED_S * rate_hz
        return cls(table, measured_m_s2[:, top], rate_hz, has_table or not driven, unknown)

    def during(self, samples: slice) -> Self:
        """A part of the record."""
        table_m_s2, roof_m_s2 = self.table_m_s2[samples], self.roof_m_s2[samples]
        return replace(self, table_m_s2=table_m_s2, roof_m_s2=roof_m_s2, unknown=self.unknown[samples])

    @cached_property
    def mode(self) -> Resonance | None:
        """The first mode, if the record's strongest unbroken stretch shows it."""
        if not self.table_known:
            return None
        energy = np.cumsum(np.append(0, (self.roof_m_s2 - self.table_m_s2) ** 2))
        first, stop = max(true_runs(~self.unknown), key=lambda run: energy[run[1]] - energy[run[0]], default=(0, 0))
        length = min(round(_LONGEST_S * self.rate_hz), stop - first)
        first += int(np.argmax(energy[first + length : stop + 1] - energy[first : stop + 1 - length]))
        part = slice(first, first + length)
        return first_mode(self.table_m_s2[part], self.roof_m_s2[part], self.rate_hz)


def roof_among(levels: tuple[str, ...]) -> str | None:
    """The highest floor among a run's levels, which are in order."""
    return next((level for level in reversed(levels) if Level(level).is_floor), None)


@dataclass(frozen=True)
class TracePeaks:
    """The peaks of the traces that are drawn beside a `Structure`. The table's is NaN if it has no sensor."""

    sway: Peak
    roof_m_s2: float
    table_m_s2: float


def measure_structure(record: TableAndRoof, window: slice, top_hz: float, roof: str, drawn: TracePeaks) -> Structure:
    """The structure over a ``window`` of a record. Above ``top_hz`` there is only noise."""
    whole = len(record.roof_m_s2[window]) == len(record.roof_m_s2)
    mode = record.mode if whole else record.during(window).mode
    noise_m_s2 = noise_rms_m_s2(record.table_m_s2, record.rate_hz, top_hz)
    # A building that is plucked rocks its table a little.
    table_moved = drawn.table_m_s2 > max(_STILL_SIGMAS * noise_m_s2, 0.005 * drawn.roof_m_s2)
    return Structure(
        frequency_hz=math.nan if mode is None else mode.frequency_hz,
        damping_ratio=math.nan if mode is None else mode.damping_ratio,
        sway=drawn.sway if record.table_known else None,
        roof_peak_m_s2=drawn.roof_m_s2,
        amplification=drawn.roof_m_s2 / drawn.table_m_s2 if table_moved else math.nan,
        table_peak_m_s2=drawn.table_m_s2,
        roof=roof,
        aliases=Aliases() if mode is None else mode.aliases,
    )

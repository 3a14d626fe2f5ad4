"""Logs of positions, made ready to be stored as a film's are: from where each level rested, and with their noise."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shaketable.core.arrays import Array
from shaketable.core.levels import TABLE
from shaketable.film.findings import Finding, Kind
from shaketable.runs.manifest import RecordedPositions
from shaketable.signals.gaps import resample
from shearframe.measure import TINY, positions
from shearframe.measure.lag import LAG_ERRORS_S, Clock

_REST_SIGMAS = 4.0
# A phone takes 5 to 33 ms over a frame's rows, and a tower fills about two thirds of them.
_UNKNOWN_READOUT_S = 0.012
_ROLLING = (
    "A camera reads its rows one after another, and tracks from another program are not corrected for that. The "
    "ranges allow for it, but the upper storeys' traces may be poor. Importing the film itself corrects it."
)


@dataclass(frozen=True, eq=False)
class LoggedPositions:
    """Samples that are close enough to show the peaks, and how well they are known."""

    displacement_m: Array
    lost: NDArray[np.bool_]
    rate_hz: float
    known: RecordedPositions
    warnings: tuple[str, ...]


def from_rest(
    position_m: Array,
    lost: NDArray[np.bool_],
    rate_hz: float,
    levels: Sequence[str],
    clocks: Sequence[Clock],
    by_camera: bool,
) -> LoggedPositions:
    """From even samples (samples, levels), lowest first, with their gaps bridged."""
    ground_m = position_m[:, 0] if levels[0] == TABLE else np.zeros(len(position_m))
    sway_hz = positions.swing_hz(position_m[:, -1] - ground_m, rate_hz)
    noise_m = np.hypot(positions.position_noise(position_m), [_rounding_m(column) for column in position_m.T])
    start = positions.start_of(position_m, ground_m, rate_hz / sway_hz, _REST_SIGMAS * noise_m + TINY)
    rested = start.rest is not None
    zero_m = positions.final_centre(position_m, rate_hz, sway_hz) if start.rest is None else start.rest
    warnings = [] if rested else [Finding(Kind.HELD_ASIDE if start.held else Kind.MOVING_AT_START).text]
    if by_camera and len(levels) > 1:
        warnings.append(_ROLLING)

    finer = positions.finer(rate_hz)
    time_s = np.arange(len(position_m)) / rate_hz
    fine_s = np.arange((len(position_m) - 1) * finer + 1) / (finer * rate_hz)
    seen_m = np.where(lost, np.nan, position_m - zero_m)
    columns, gaps = zip(*(resample(time_s, column, fine_s) for column in seen_m.T), strict=True)
    lag_error_s = max(LAG_ERRORS_S[clock] for clock in clocks) + by_camera * _UNKNOWN_READOUT_S / len(levels)
    known = RecordedPositions(
        rate_hz=rate_hz,
        noise_m=tuple(noise_m),
        timing_error_s=tuple(lag_error_s * np.arange(len(levels))),
        shows_set=rested,
    )
    return LoggedPositions(np.column_stack(columns), np.column_stack(gaps), finer * rate_hz, known, tuple(warnings))


def _rounding_m(column: Array) -> float:
    """The rms error of a log's last digit, which a level at rest does not show as noise."""
    steps_m = np.diff(np.unique(column))
    return float(steps_m.min() / np.sqrt(12)) if len(steps_m) else 0.0

"""What is known of the sensors and their mounting. None of it is a model of the building."""

import math
from dataclasses import dataclass

from shearframe.arguments import GRAVITY_M_S2
from shearframe.measure.lag import LAG_ERRORS_S

_CANTILEVER_SLOPE = 1.5  # a cantilever's tip turns by this times its sway over its height; no frame turns more
_LOWEST_TOWER_M = 0.3  # taken where the height is not known, since a low tower tilts most
_MOST_TILT = 1.0  # a tower much softer than this buckles under its own weight


@dataclass(frozen=True)
class Setup:
    """Errors are standard deviations. The first two come from a description, so they change ranges and no trace.

    Attributes:
        height_m: Of the top sensor over the table, if known.
        may_tilt: False if the floors are known to stay level, as in a shear frame.
        damper: Whether the last level is a damper's mass, and no floor.
        driven: Whether the table is known to have been told to move, however little it did.
        shaker: Whether a motor on a floor drives it. Unlike a hand, that cannot hold the floor aside.
        gain_error: Of each sensor's scale. The default is that of gains spread evenly within 3 %.
        lag_error_s: Of the timing between two sensors. Infinite if their clocks could not be aligned.
        clock_rate_error: Of one sensor's clock against another's: 0 on one board, some 5e-5 between phones.
    """

    height_m: float | None = None
    may_tilt: bool = True
    damper: bool = False
    driven: bool = False
    shaker: bool = False
    gain_error: float = 0.03 / math.sqrt(3)
    lag_error_s: float = LAG_ERRORS_S["shared"]
    clock_rate_error: float = 0.0

    def most_tilt(self, flexibility_s2: float) -> float:
        """The most gravity that a tilting roof's sensor can read, as a fraction of its true acceleration.

        ``flexibility_s2`` is the roof's sway for each m/s² of its acceleration.
        """
        return cantilever_tilt(flexibility_s2, self.height_m) if self.may_tilt else 0.0


def cantilever_tilt(flexibility_s2: float, height_m: float | None = None) -> float:
    """`Setup.most_tilt` of any tower."""
    tilt = _CANTILEVER_SLOPE * GRAVITY_M_S2 * max(flexibility_s2, 0.0) / (height_m or _LOWEST_TOWER_M)
    return min(tilt, _MOST_TILT)

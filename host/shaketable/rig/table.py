"""The table's drive and its limits. The defaults are the reference rig's."""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.rig.section import Positive, Section

ROUNDING_STEPS = 2  # the most that rounding to whole steps adds to a second difference


class TableSpec(Section):
    """The ``[table]`` section: the drive, and the limits that no motion may pass. See docs/files.md."""

    steps_per_mm: Positive = Field(
        default=80.0,
        description="Set by the pulley and the jumpers. The wiring check measures it.",
    )
    stroke_mm: Positive = Field(default=50.0, description="How far the table may move each way from the middle.")
    speed_mm_s: Positive = Field(default=400.0, description="The most that the motor can do without losing steps.")
    # The reference belt pulls about 35 N, and 1 g leaves it no margin.
    acceleration_g: Positive = Field(default=0.7, description="Likewise, with the building on the table.")
    step_rate_hz: float = Field(32000.0, ge=TICK_HZ)
    band_hz: tuple[Positive, Positive] = (0.5, 15.0)
    switches: bool = Field(
        default=True,
        title="Limit switches",
        description="There is one at each end, so the table finds its middle itself.",
    )
    stop_sense: bool = Field(
        default=True, title="Emergency stop", description="Its second contact is wired to the board."
    )
    reverse: bool = Field(
        default=False, title="Reverse the motor", description="The wiring check finds out whether this is needed."
    )
    gcode_axis: Literal["X", "Y"] = "Y"  # the one that moves a printer's bed
    wav_signal: Literal["acceleration", "velocity", "displacement"] = "acceleration"  # what follows the voltage

    @model_validator(mode="after")
    def _values_agree(self) -> Self:
        if not self.band_hz[0] < self.band_hz[1] < TICK_HZ / 2:
            raise ValueError(f"band_hz must be a low and a higher frequency, both below {TICK_HZ // 2} Hz")
        if self.travel_steps < 1:
            raise ValueError("stroke_mm is less than one step; check it and steps_per_mm")
        return self

    @property
    def steps_per_m(self) -> float:
        return self.steps_per_mm * 1000

    @property
    def travel_steps(self) -> int:
        return math.floor(self.stroke_mm * self.steps_per_mm + 1e-9)

    @property
    def speed_steps(self) -> int:
        """The most steps in one tick."""
        rate_hz = min(self.speed_mm_s * self.steps_per_mm, self.step_rate_hz)
        return max(1, math.floor(rate_hz / TICK_HZ + 1e-9))

    @property
    def accel_steps(self) -> int:
        """The largest change of speed in one tick."""
        steps = math.floor(self.acceleration_g * G_M_S2 * self.steps_per_m / TICK_HZ**2)
        return min(255, steps + ROUNDING_STEPS)

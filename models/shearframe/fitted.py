"""What a fit and its stored form share. It stands outside `identify`, so that opening one loads no optimiser."""

from dataclasses import dataclass, replace
from typing import Literal, Protocol

import numpy as np

from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.parts import Isolator, Slip

Part = Literal["isolator", "damper"]
Values = Array | tuple[float, ...]


@dataclass(frozen=True)
class PartFit:
    """An isolator or a damper, as measured.

    Attributes:
        part: "isolator" or "damper".
        stiffness_n_per_m: Its spring.
        stiffness_ci95_n_per_m: The half-width of its 95 % interval.
        damping_n_s_per_m: Its dashpot.
        damping_ci95_n_s_per_m: The half-width of its 95 % interval.
        frequency_hz: Of the mass that it carries, taken as rigid, on that spring.
        damping_ratio: Of that swing, as a fraction of critical.
    """

    part: Part
    stiffness_n_per_m: float
    stiffness_ci95_n_per_m: float
    damping_n_s_per_m: float
    damping_ci95_n_s_per_m: float
    frequency_hz: float
    damping_ratio: float


@dataclass(frozen=True)
class SlipFit:
    """What takes the place of a fit's linear values, if the bearing slides.

    Attributes:
        stiffness_n_per_m: Each storey's, before anything slips.
        damping_ratios: Each mode's damping, without what the slips take.
        bearing: Its spring before it slides in N/m, and its dashpot in N s/m; or None.
        slips: The shares of those springs that slip.
    """

    stiffness_n_per_m: tuple[float, ...]
    damping_ratios: tuple[float, ...]
    bearing: tuple[float, float] | None
    slips: tuple[Slip, ...]

    def on(self, frame: ShearFrame) -> ShearFrame:
        """The linear frame, with these values."""
        isolator = Isolator(frame.isolator.mass_kg, *self.bearing) if frame.isolator and self.bearing else None
        return replace(
            frame,
            stiffness_n_per_m=np.array(self.stiffness_n_per_m),
            damping_ratio=np.array(self.damping_ratios),
            isolator=isolator,
            slips=self.slips,
        )


class Fit(Protocol):
    """An `Identification`, which describes these, or one that has been stored."""

    @property
    def frame(self) -> ShearFrame: ...
    @property
    def model(self) -> tuple[str, ...]: ...
    @property
    def diagnoses(self) -> tuple[str, ...]: ...
    @property
    def failures(self) -> tuple[str, ...]: ...
    @property
    def stiffness_n_per_m(self) -> Values: ...
    @property
    def stiffness_ci95_n_per_m(self) -> Values: ...
    @property
    def mass_allowance_n_per_m(self) -> Values: ...
    @property
    def entered_mass_kg(self) -> Values: ...
    @property
    def scaled_together(self) -> bool: ...
    @property
    def likeliest_n_per_m(self) -> Values: ...
    @property
    def likeliest_ci95_n_per_m(self) -> Values: ...
    @property
    def frequencies_hz(self) -> Values: ...
    @property
    def frequencies_ci95_hz(self) -> Values: ...
    @property
    def misfit(self) -> float: ...
    @property
    def refined(self) -> bool: ...
    @property
    def sway_m_s2(self) -> float: ...
    @property
    def sway_m(self) -> float | None: ...

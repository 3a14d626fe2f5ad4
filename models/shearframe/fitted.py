"""What a fit and its stored form share. It stands outside `identify`, so that opening one loads no optimiser."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Protocol, Self

import numpy as np

from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.parts import Isolator, Slip

LEAST_SHARE = 1e-3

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
class StoreyYield:
    """A storey that yields, as measured: bilinear, with kinematic hardening.

    Attributes:
        storey: Counted from 1.
        shear_n: The shear at which it yields.
        shear_ci95_n: The half-width of its 95 % interval.
        hardening_ratio: Its stiffness after yield, over that before.
        hardening_ci95: The half-width of its 95 % interval.
        ductility: Its largest drift in the runs that were fitted, over its drift at yield.
    """

    storey: int
    shear_n: float
    shear_ci95_n: float
    hardening_ratio: float
    hardening_ci95: float
    ductility: float


@dataclass(frozen=True)
class SlipFit:
    """What takes the place of a fit's linear values, if the bearing slides or storeys yield.

    Attributes:
        stiffness_n_per_m: Each storey's, before anything slips.
        damping_ratios: Each mode's damping, without what the slips take.
        bearing: Its spring before it slides in N/m, and its dashpot in N s/m; or None.
        slips: The shares of those springs that slip.
        storeys: The storeys that yield, which are among those slips.
        drift_m: The largest drift of each storey in the runs that were fitted, if any yields.
        travel_m: The largest travel of the bearing in them, if it slides.
    """

    stiffness_n_per_m: tuple[float, ...]
    damping_ratios: tuple[float, ...]
    bearing: tuple[float, float] | None = None
    slips: tuple[Slip, ...] = ()
    storeys: tuple[StoreyYield, ...] = ()
    drift_m: tuple[float, ...] | None = None
    travel_m: float | None = None

    @classmethod
    def of(
        cls,
        frame: ShearFrame,
        *,
        storeys: tuple[StoreyYield, ...] = (),
        drift_m: tuple[float, ...] | None = None,
        travel_m: float | None = None,
    ) -> Self:
        """From a fitted frame, with its slips rounded as a rig file shows them."""
        slips = tuple(
            Slip(slip.storey, math.floor(1e5 * slip.share) / 1e5, float(f"{slip.drift_m:.5g}"))
            for slip in frame.slips
            if slip.share >= LEAST_SHARE
        )
        part = frame.isolator
        bearing = None if part is None else (float(part.stiffness_n_per_m), float(part.damping_n_s_per_m))
        linear = tuple(frame.stiffness_n_per_m.tolist()), tuple(frame.damping_ratio.tolist())
        return cls(*linear, bearing, slips, storeys, drift_m, travel_m)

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

"""The rig as built. Only the simulator reads these values."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from shaketable.rig.section import NonNegative, Positive, Section
from shaketable.rig.sensors import Channel
from shearframe.arguments import MAX_STOREYS

FaultKind = Literal[
    "corrupt-bytes",
    "drop-bytes",
    "stall-link",
    "cut-link",
    "dead-sensor",
    "frozen-sensor",
    "clipping-sensor",
    "stuck-bus",
    "stall-motor",
    "limit-switch",
    "stop-button",
    "board-reset",
    "fallen-building",
]
# The keys of [simulated] that describe the building. The others describe the drive and the sensors.
SIMULATED_BUILDING = (
    "mass_kg",
    "stiffness_n_per_m",
    "damping_ratio",
    "yield_shear_n",
    "hardening_ratio",
    "softening",
    "softening_drift_m",
    "friction_n",
    "joint_ratio",
    "height_m",
    "collapse_drift_ratio",
    "secret",
)
Latency = Annotated[float, Field(ge=0, le=400)]
Ratio = Annotated[float, Field(ge=0, lt=1)]


class InjectedFault(Section):
    """A fault that the simulator brings about during a run."""

    kind: FaultKind
    at_s: NonNegative = 0.0  # from the start of a run
    for_s: Positive | None = None  # none: for good, but 2 s for a stalled link
    level: str | None = None  # of the sensor; none: the last one
    share: float = Field(0.01, gt=0, le=1)  # of the frames that lose or garble a byte


class Simulated(Section):
    """The ``[simulated]`` section. A storey value that is left out is as described."""

    mass_kg: tuple[Positive, ...] | None = None
    stiffness_n_per_m: tuple[Positive, ...] | None = None
    damping_ratio: Ratio | tuple[Ratio, ...] | None = None
    yield_shear_n: Positive | tuple[Positive, ...] | None = None
    hardening_ratio: Ratio | tuple[Ratio, ...] | None = None
    softening: float = Field(0.0, ge=0, lt=1)  # fraction of a storey's stiffness lost at large drift
    softening_drift_m: Positive = 0.005
    friction_n: NonNegative = 0.0  # in each storey
    joint_ratio: float | None = Field(None, ge=1)  # none: rigid joints, whatever the description says
    height_m: Positive | tuple[Positive, ...] | None = None
    collapse_drift_ratio: Positive | None = None  # the building falls when a storey drifts this far, over its height

    table_mass_kg: Positive = 0.8
    drive_stiffness_n_per_m: Positive = 100_000.0  # belt and motor in series
    drive_damping_ratio: Positive = 0.2  # of the empty table on its drive
    steps_per_mm: Positive | None = None
    latency_ms: tuple[Latency, Latency] | None = None  # the link's round trip is drawn between these

    seed: int = Field(0, ge=0)  # picks each sensor's gain and bias
    gain_error: float = Field(0.005, ge=0, le=0.2)
    noise: NonNegative = 1.0  # times the datasheet's
    channels: tuple[Channel, ...] | None = None  # the wiring, where it is not as described

    secret: bool = False  # keep this section out of runs, for homework
    faults: tuple[InjectedFault, ...] = ()

    @field_validator("mass_kg", "stiffness_n_per_m")
    @classmethod
    def _a_frame_has_so_many_floors(cls, values: tuple[float, ...] | None) -> tuple[float, ...] | None:
        if values is not None and not 1 <= len(values) <= MAX_STOREYS:
            raise ValueError(f"has {len(values)} values, but a building has 1 to {MAX_STOREYS} floors")
        return values

    @field_validator("latency_ms", mode="before")
    @classmethod
    def _one_latency_is_a_fixed_one(cls, value: object) -> object:
        return [value, value] if isinstance(value, int | float) else value

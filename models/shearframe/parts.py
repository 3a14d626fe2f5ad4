"""What can be fitted to a frame, or found in one."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from shearframe.arguments import MAX_STOREYS, Array, ModelError, number, one_each, whole


@dataclass(frozen=True)
class _Attachment:
    mass_kg: float
    stiffness_n_per_m: float
    damping_n_s_per_m: float

    def __post_init__(self) -> None:
        owner = type(self).__name__.lower()
        number(f"{owner} mass_kg", self.mass_kg, "positive")
        number(f"{owner} stiffness_n_per_m", self.stiffness_n_per_m, "positive")
        number(f"{owner} damping_n_s_per_m", self.damping_n_s_per_m, "non-negative")


@dataclass(frozen=True)
class Isolator(_Attachment):
    """A raft under the frame, on a bearing. `design_isolator` makes one from a period.

    Attributes:
        mass_kg: The raft's own mass.
        stiffness_n_per_m: The bearing's spring.
        damping_n_s_per_m: The bearing's dashpot.
        yield_shear_n: The force at which that spring yields or slides, or None.
        hardening_ratio: Its stiffness after that, over its stiffness before.
    """

    yield_shear_n: float | None = None
    hardening_ratio: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.yield_shear_n is not None:
            number("isolator yield_shear_n", self.yield_shear_n, "positive")
        hardening_ratios(number("isolator hardening_ratio", self.hardening_ratio, "non-negative"), 1)


class Damper(_Attachment):
    """A tuned mass damper at the roof. `design_damper` tunes one to a frame.

    Attributes:
        mass_kg: The moving mass.
        stiffness_n_per_m: The spring that joins it to the roof.
        damping_n_s_per_m: The dashpot beside that spring.
    """


@dataclass(frozen=True)
class Brace:
    """A spring, a dashpot, or both side by side, across one storey. Its values are the horizontal ones.

    Attributes:
        storey: Counted from 1.
        stiffness_n_per_m: The spring.
        damping_n_s_per_m: The dashpot.
        slip_n: The force at which the spring slips, which makes it a friction brace; or None.
    """

    storey: int
    stiffness_n_per_m: float = 0.0
    damping_n_s_per_m: float = 0.0
    slip_n: float | None = None

    def __post_init__(self) -> None:
        whole("brace storey", self.storey, 1, MAX_STOREYS)
        number("brace stiffness_n_per_m", self.stiffness_n_per_m, "non-negative")
        number("brace damping_n_s_per_m", self.damping_n_s_per_m, "non-negative")
        if self.slip_n is not None:
            number("brace slip_n", self.slip_n, "positive")
            if not self.stiffness_n_per_m:
                raise ModelError(
                    "slip_n is the force at which a brace's spring slips, so give its stiffness_n_per_m too.",
                    "slip_n",
                    "stiffness_n_per_m",
                )


@dataclass(frozen=True)
class Slip:
    """A share of a storey's own spring that slips. Several, at rising drifts, give a rounded loop (Iwan's model).

    Attributes:
        storey: Counted from 1; 0 is the bearing.
        share: The fraction of that spring's stiffness.
        drift_m: The drift at which the share first slips.
    """

    storey: int
    share: float
    drift_m: float

    def __post_init__(self) -> None:
        whole("slip storey", self.storey, 0, MAX_STOREYS)
        number("slip share", self.share, "positive")
        number("slip drift_m", self.drift_m, "positive")


def hardening_ratios(value: ArrayLike, storeys: int) -> Array:
    """One ratio for each storey."""
    ratios = one_each("hardening_ratio", value, storeys, "storey", "any")
    if abs(ratios).max() >= 1:
        raise ModelError(
            f"hardening_ratio must lie between −1 and 1, not {ratios[abs(ratios).argmax()]:g}: write 0.05 for 5 %.",
            "hardening_ratio",
        )
    return ratios

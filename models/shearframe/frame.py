"""The shear frame: lumped floor masses on storey springs, with an optional isolator below and damper above."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import MAX_STOREYS, Array, ModelError, frozen, number, one_each, series, whole

DampingModel = Literal["modal", "rayleigh"]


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


class Isolator(_Attachment):
    """A raft under the frame, on a bearing. `design_isolator` makes one from a period.

    Attributes:
        mass_kg: The raft's own mass.
        stiffness_n_per_m: The bearing's spring.
        damping_n_s_per_m: The bearing's dashpot.
    """


class Damper(_Attachment):
    """A tuned mass damper at the roof. `design_damper` tunes one to a frame.

    Attributes:
        mass_kg: The moving mass.
        stiffness_n_per_m: The spring that joins it to the roof.
        damping_n_s_per_m: The dashpot beside that spring.
    """


@dataclass(frozen=True, init=False, eq=False)
class ShearFrame:
    """A frame of 1 to 30 storeys. Lists run from the lowest floor or mode.

    The arguments are kept as attributes. Vary one with ``dataclasses.replace``.

    Args:
        mass_kg: Each floor's mass.
        stiffness_n_per_m: The storey stiffness, one value or one for each storey.
        damping_ratio: A fraction of critical: one value, or one for each mode of the bare frame on
            a fixed base. On an isolator the frame keeps only stiffness-proportional damping, which
            meets the first ratio in that first mode.
        damping_model: "modal" meets every ratio, and "rayleigh" those of two modes.
        isolator: A raft and bearing under the frame.
        damper: A tuned mass on the roof.
        rayleigh_modes: The two modes of Rayleigh damping. By default 1 and 3, or the last with fewer.
    """

    mass_kg: Array
    stiffness_n_per_m: Array
    damping_ratio: Array
    damping_model: DampingModel
    isolator: Isolator | None
    damper: Damper | None
    rayleigh_modes: tuple[int, int]

    def __init__(
        self,
        mass_kg: ArrayLike,
        stiffness_n_per_m: ArrayLike,
        damping_ratio: ArrayLike = 0.02,
        damping_model: DampingModel = "modal",
        *,
        isolator: Isolator | None = None,
        damper: Damper | None = None,
        rayleigh_modes: tuple[int, int] | None = None,
    ) -> None:
        mass = series("mass_kg", mass_kg, "positive")
        floors = mass.size
        if floors > MAX_STOREYS:
            raise ModelError(f"mass_kg has {floors} values, but a frame has at most {MAX_STOREYS} floors.", "mass_kg")
        stiffness = one_each("stiffness_n_per_m", stiffness_n_per_m, floors, "floor in mass_kg")
        ratios = one_each("damping_ratio", damping_ratio, floors, "mode", "non-negative")
        if ratios.max() >= 1:
            raise ModelError(
                f"damping_ratio must be below 1, not {ratios.max():g}: write 0.02 for 2 %.", "damping_ratio"
            )
        if damping_model not in ("modal", "rayleigh"):
            raise ModelError(f"damping_model must be 'modal' or 'rayleigh', not {damping_model!r}.", "damping_model")
        for name, part, kind in (("isolator", isolator, Isolator), ("damper", damper, Damper)):
            if part is not None and not isinstance(part, kind):
                raise ModelError(f"{name} must be a shearframe.{kind.__name__}, not {part!r:.60}.", name)
        anchors = (1, min(3, floors)) if rayleigh_modes is None else rayleigh_modes
        if np.shape(anchors) != (2,):
            raise ModelError(f"rayleigh_modes must be two mode numbers, not {anchors!r}.", "rayleigh_modes")
        vars(self).update(
            mass_kg=frozen(mass),
            stiffness_n_per_m=frozen(stiffness),
            damping_ratio=frozen(ratios),
            damping_model=damping_model,
            isolator=isolator,
            damper=damper,
            rayleigh_modes=tuple(whole("rayleigh_modes", mode, 1, floors) for mode in anchors),
        )
        _ = self.damping_matrix  # so that a frame that cannot be solved is refused here

    @property
    def floors(self) -> int:
        """The number of floors."""
        return self.mass_kg.size

    @property
    def levels(self) -> tuple[str, ...]:
        """The names of the degrees of freedom, in the order of the matrices."""
        return level_names(self.floors, self.isolator is not None, self.damper is not None)

    @property
    def floor_slice(self) -> slice:
        """Where the floors are among the levels."""
        first = int(self.isolator is not None)
        return slice(first, first + self.floors)

    @cached_property
    def level_mass_kg(self) -> Array:
        """Each level's mass: the raft's, the floors' and the damper's."""
        return frozen(self._by_level("mass_kg", self.mass_kg))

    @cached_property
    def level_stiffness_n_per_m(self) -> Array:
        """The spring that joins each level to the one below."""
        return frozen(self._by_level("stiffness_n_per_m", self.stiffness_n_per_m))

    @cached_property
    def mass_matrix(self) -> Array:
        """M in kg, over the levels."""
        return frozen(np.diag(self.level_mass_kg))

    @cached_property
    def stiffness_matrix(self) -> Array:
        """K in N/m, over the levels."""
        return frozen(chain_matrix(self.level_stiffness_n_per_m))

    @cached_property
    def damping_matrix(self) -> Array:
        """C in N s/m, over the levels."""
        omega, shapes = eigenpairs(self.mass_kg, chain_matrix(self.stiffness_n_per_m))
        if self.isolator is not None:
            storeys = 2 * self.damping_ratio[0] / omega[0] * self.stiffness_n_per_m
            return frozen(chain_matrix(self._by_level("damping_n_s_per_m", storeys)))
        matrix = chain_matrix(self._by_level("damping_n_s_per_m", np.zeros(self.floors)))
        if self.damping_model == "modal":
            weighted = self.mass_kg[:, None] * shapes
            own = (weighted * (2 * self.damping_ratio * omega)) @ weighted.T
        else:
            on_mass, on_stiffness = self._rayleigh_coefficients(omega)
            own = on_mass * np.diag(self.mass_kg) + on_stiffness * chain_matrix(self.stiffness_n_per_m)
        matrix[self.floor_slice, self.floor_slice] += own
        return frozen(matrix)

    def _rayleigh_coefficients(self, omega: Array) -> tuple[float, float]:
        i, j = (mode - 1 for mode in self.rayleigh_modes)
        ratio = self.damping_ratio
        if i == j:
            return ratio[i] * omega[i], ratio[i] / omega[i]
        on_stiffness = 2 * (ratio[j] * omega[j] - ratio[i] * omega[i]) / (omega[j] ** 2 - omega[i] ** 2)
        on_mass = 2 * ratio[i] * omega[i] - on_stiffness * omega[i] ** 2
        if np.any(on_mass / omega + on_stiffness * omega < -1e-12):
            raise ModelError(
                "damping_ratio: Rayleigh damping through these ratios is negative in another mode. "
                "Use damping_model 'modal'.",
                "damping_ratio",
                "damping_model",
            )
        return on_mass, on_stiffness

    def _by_level(self, quantity: str, floors: Array) -> Array:
        below = [getattr(self.isolator, quantity)] if self.isolator else []
        above = [getattr(self.damper, quantity)] if self.damper else []
        return np.concatenate([below, floors, above])


def level_names(floors: int, isolated: bool, damped: bool) -> tuple[str, ...]:
    """The degrees of freedom of a frame with these parts, lowest first."""
    names = [f"floor{i + 1}" for i in range(floors)]
    if isolated:
        names.insert(0, "raft")
    if damped:
        names.append("damper")
    return tuple(names)


def chain_matrix(links: Array) -> Array:
    """The matrix of springs or dashpots that each join a level to the one below, the first to the table."""
    above = np.diag(links[1:], 1)
    return np.asarray(np.diag(links + np.append(links[1:], 0.0)) - above - above.T)


def eigenpairs(mass_kg: Array, stiffness_matrix: Array) -> tuple[Array, Array]:
    """Circular frequencies, rising, and shapes in columns with unit modal mass."""
    scale = 1 / np.sqrt(mass_kg)
    with np.errstate(over="ignore"):
        symmetric = scale[:, None] * stiffness_matrix * scale
    if np.isfinite(symmetric).all():
        squares, vectors = np.linalg.eigh(symmetric)
        if squares[0] > 1e-14 * squares[-1]:
            return np.sqrt(squares), scale[:, None] * vectors
    raise ModelError(
        "mass_kg and stiffness_n_per_m span too many orders of magnitude to solve. Check their units.",
        "mass_kg",
        "stiffness_n_per_m",
    )

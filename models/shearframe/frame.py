"""The frame: floor masses on storey springs, with any isolator below, damper above and braces between."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from shearframe.amplitude import AmplitudeCurve
from shearframe.arguments import MAX_STOREYS, Array, ModelError, frozen, one_each, series, whole
from shearframe.brief import brief
from shearframe.joints import columns_for, joint_ratios, storey_stiffness_matrix
from shearframe.parts import Brace, Damper, Isolator, Slip, hardening_ratios

DampingModel = Literal["modal", "rayleigh"]

# A wall bends in an S between its floors, which couples their inertia by this fraction of its mass.
WALL_COUPLING = 9 / 70


@dataclass(frozen=True, init=False, eq=False)
class ShearFrame:
    """A frame of 1 to 30 storeys. Lists run from the lowest floor or mode.

    With the first four arguments alone it is a plain, linear shear frame. The matrices, `modes`,
    `state_space` and `frequency_response` are always those of the elastic frame, in which nothing
    yields or slips. The arguments are kept as attributes. Vary one with ``dataclasses.replace``.

    Args:
        mass_kg: Each floor's mass, with half of the walls above and below it.
        stiffness_n_per_m: A pull on the roof over a storey's drift, one value or one for each
            storey. With rigid joints that is the storey's own spring.
        damping_ratio: A fraction of critical: one value, or one for each mode of the bare frame on
            a fixed base. On an isolator the frame keeps only stiffness-proportional damping, which
            meets the first ratio in that first mode.
        damping_model: "modal" meets every ratio, and "rayleigh" those of two modes.
        isolator: A raft and bearing under the frame.
        damper: A tuned mass on the roof.
        rayleigh_modes: The two modes of Rayleigh damping. By default 1 and 3, or the last with fewer.
        joint_ratio: The rotational stiffness of a joint over the storeys' mean EI/h: one value, or
            one for the base and for each floor. None is rigid, and bolted strips have 10 to 100.
        height_m: The storey height, one value or one for each. Only their proportions matter, and
            only with joints that turn.
        wall_mass_kg: The mass of a storey's walls or columns, one value or one for each storey.
            It is part of ``mass_kg``, and is not added to it.
        amplitude: How the first mode's frequency and damping change with its amplitude.
        yield_shear_n: The shear at which a storey yields, one value or one for each storey. It is
            then bilinear, with kinematic hardening. Damping stays that of the elastic frame.
        hardening_ratio: The stiffness after yield over that before, one value or one for each
            storey. It is negative where gravity takes more than hardening gives.
        collapse_drift_m: The drift at which a storey falls, one value or one for each; ``inf`` for
            one that cannot. The response ends there. `collapse_drift` gives it for gravity.
        braces: Springs, dashpots and friction braces that are fitted to storeys. The frame's own
            stiffness and damping are those without them.
        slips: Shares of the storeys' or the bearing's springs that slip, as a calibration finds them.
    """

    mass_kg: Array
    stiffness_n_per_m: Array
    damping_ratio: Array
    damping_model: DampingModel
    isolator: Isolator | None
    damper: Damper | None
    rayleigh_modes: tuple[int, int]
    joint_ratio: Array | None
    height_m: Array
    wall_mass_kg: Array
    amplitude: AmplitudeCurve | None
    yield_shear_n: Array | None
    hardening_ratio: Array
    collapse_drift_m: Array | None
    braces: tuple[Brace, ...]
    slips: tuple[Slip, ...]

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
        joint_ratio: ArrayLike | None = None,
        height_m: ArrayLike = 1.0,
        wall_mass_kg: ArrayLike = 0.0,
        amplitude: AmplitudeCurve | None = None,
        yield_shear_n: ArrayLike | None = None,
        hardening_ratio: ArrayLike = 0.0,
        collapse_drift_m: ArrayLike | None = None,
        braces: Sequence[Brace] = (),
        slips: Sequence[Slip] = (),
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
        walls = one_each("wall_mass_kg", wall_mass_kg, floors, "storey", "non-negative")
        if np.any((walls + np.append(walls[1:], 0.0)) / 2 > mass):
            raise ModelError(
                "wall_mass_kg is more than mass_kg allows, which counts half of the walls beside each floor.",
                "wall_mass_kg",
                "mass_kg",
            )
        parts = (("isolator", isolator, Isolator), ("damper", damper, Damper), ("amplitude", amplitude, AmplitudeCurve))
        for name, part, kind in parts:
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
            joint_ratio=None if joint_ratio is None else frozen(joint_ratios(joint_ratio, floors)),
            height_m=frozen(one_each("height_m", height_m, floors, "storey")),
            wall_mass_kg=frozen(walls),
            amplitude=amplitude,
            yield_shear_n=_limits("yield_shear_n", yield_shear_n, floors),
            hardening_ratio=frozen(hardening_ratios(hardening_ratio, floors)),
            collapse_drift_m=_limits("collapse_drift_m", collapse_drift_m, floors),
            braces=tuple(braces),
            slips=tuple(slips),
        )
        self._check_places()
        _ = self.damping_matrix  # so that a frame that cannot be solved is refused here

    def __repr__(self) -> str:
        parts = [name for name in ("isolator", "damper", "braces", "slips") if getattr(self, name)]
        return brief(
            self,
            mass_kg=self.mass_kg,
            stiffness_n_per_m=self.stiffness_n_per_m,
            damping_ratio=self.damping_ratio,
            parts=parts or None,
            yield_shear_n=self.yield_shear_n,
        )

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

    def link(self, storey: int) -> int:
        """The index of the level that stands on a storey, counted from 1, or on the bearing, which is 0."""
        return int(self.isolator is not None) + storey - 1

    @property
    def hysteretic(self) -> bool:
        """Whether anything in it can yield or slip."""
        bearing_yields = self.isolator is not None and self.isolator.yield_shear_n is not None
        brace_slips = any(brace.slip_n is not None for brace in self.braces)
        return self.yield_shear_n is not None or bearing_yields or brace_slips or bool(self.slips)

    @cached_property
    def level_mass_kg(self) -> Array:
        """Each level's mass: the raft's, the floors' and the damper's."""
        return frozen(self._by_level("mass_kg", self.mass_kg))

    @cached_property
    def level_stiffness_n_per_m(self) -> Array:
        """The spring that joins each level to the one below."""
        return frozen(self._by_level("stiffness_n_per_m", self.stiffness_n_per_m))

    @cached_property
    def level_yield_shear_n(self) -> Array:
        """The shear at which the storey or bearing under each level yields, or ``inf``."""
        shear = np.full(len(self.levels), np.inf)
        if self.yield_shear_n is not None:
            shear[self.floor_slice] = self.yield_shear_n
        if self.isolator is not None and self.isolator.yield_shear_n is not None:
            shear[0] = self.isolator.yield_shear_n
        return frozen(shear)

    @property
    def level_yield_drift_m(self) -> Array:
        """The drift at that shear; for a storey with slips instead, their mean drift by share; or NaN."""
        shear = self.level_yield_shear_n
        drift_m = np.where(np.isfinite(shear), shear / self.level_stiffness_n_per_m, np.nan)
        for storey in {slip.storey for slip in self.slips} - {0}:
            if np.isnan(drift_m[self.link(storey)]):
                shares, drifts_m = np.array([(s.share, s.drift_m) for s in self.slips if s.storey == storey]).T
                drift_m[self.link(storey)] = np.average(drifts_m, weights=shares)
        return drift_m

    @cached_property
    def column_stiffness_n_per_m(self) -> Array:
        """Each storey's stiffness if its joints were rigid: that of its own columns."""
        if self.joint_ratio is None:
            return self.stiffness_n_per_m
        return frozen(columns_for(self.stiffness_n_per_m, 1 / self.joint_ratio, self.height_m))

    @cached_property
    def storey_matrix(self) -> Array:
        """The shear in each storey for a unit drift of each, in N/m. With rigid joints it is diagonal."""
        if self.joint_ratio is None:
            return frozen(np.diag(self.stiffness_n_per_m))
        return frozen(storey_stiffness_matrix(self.column_stiffness_n_per_m, 1 / self.joint_ratio, self.height_m))

    @cached_property
    def bare_mass_matrix(self) -> Array:
        """M in kg of the floors alone, on a fixed base."""
        return frozen(consistent_mass(self.mass_kg, self.wall_mass_kg))

    @cached_property
    def bare_modes(self) -> tuple[Array, Array]:
        """The floors alone on a fixed base: circular frequencies, and shapes in columns with unit modal mass."""
        return eigenpairs(self.bare_mass_matrix, from_drifts(self.storey_matrix))

    @cached_property
    def bare_damping_ratios(self) -> Array:
        """The damping that those modes really have, which under Rayleigh's rule is not the given one."""
        omega = self.bare_modes[0]
        if self.isolator is not None:
            return frozen(self.damping_ratio[0] * omega / omega[0])
        if self.damping_model == "modal":
            return self.damping_ratio
        on_mass, on_stiffness = self._rayleigh_coefficients(omega)
        return frozen((on_mass / omega + on_stiffness * omega) / 2)

    @cached_property
    def mass_matrix(self) -> Array:
        """M in kg, over the levels."""
        walls = np.zeros(len(self.levels))
        walls[self.floor_slice] = self.wall_mass_kg
        return frozen(consistent_mass(self.level_mass_kg, walls))

    @cached_property
    def link_matrix(self) -> Array:
        """The force under each level for a unit drift of each, in N/m, without the braces."""
        links = np.diag(self.level_stiffness_n_per_m)
        links[self.floor_slice, self.floor_slice] = self.storey_matrix
        return frozen(links)

    @cached_property
    def brace_stiffness_n_per_m(self) -> Array:
        """The braces' springs under each level."""
        return frozen(self._of_braces("stiffness_n_per_m"))

    @cached_property
    def dashpots_n_s_per_m(self) -> Array:
        """The dashpots under each level: the bearing's, the braces' and the damper's."""
        own = self._by_level("damping_n_s_per_m", np.zeros(self.floors))
        return frozen(own + self._of_braces("damping_n_s_per_m"))

    @cached_property
    def stiffness_matrix(self) -> Array:
        """K in N/m, over the levels."""
        return frozen(from_drifts(self.link_matrix + np.diag(self.brace_stiffness_n_per_m)))

    @cached_property
    def damping_matrix(self) -> Array:
        """C in N s/m, over the levels."""
        omega, shapes = self.bare_modes
        links = np.diag(self.dashpots_n_s_per_m)
        if self.isolator is not None:
            links[self.floor_slice, self.floor_slice] += 2 * self.damping_ratio[0] / omega[0] * self.storey_matrix
            return frozen(from_drifts(links))
        matrix = from_drifts(links)
        if self.damping_model == "modal":
            weighted = self.bare_mass_matrix @ shapes
            own = (weighted * (2 * self.damping_ratio * omega)) @ weighted.T
        else:
            on_mass, on_stiffness = self._rayleigh_coefficients(omega)
            own = on_mass * self.bare_mass_matrix + on_stiffness * from_drifts(self.storey_matrix)
        matrix[self.floor_slice, self.floor_slice] += own
        return frozen(matrix)

    def _of_braces(self, quantity: str) -> Array:
        totals = np.zeros(len(self.levels))
        for brace in self.braces:
            totals[self.link(brace.storey)] += getattr(brace, quantity)
        return totals

    def _check_places(self) -> None:
        for name, kind in (("braces", Brace), ("slips", Slip)):
            lowest = 0 if kind is Slip and self.isolator else 1
            for part in getattr(self, name):
                if not isinstance(part, kind):
                    raise ModelError(f"{name} must each be a shearframe.{kind.__name__}, not {part!r:.60}.", name)
                if not lowest <= part.storey <= self.floors:
                    raise ModelError(
                        f"{name} has one in storey {part.storey}, but the storeys are 1 to {self.floors}.", name
                    )
        for storey in {slip.storey for slip in self.slips}:
            if sum(slip.share for slip in self.slips if slip.storey == storey) > 1 + 1e-9:
                raise ModelError(f"slips share out more than the whole spring of storey {storey}.", "slips")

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


def _limits(name: str, value: ArrayLike | None, floors: int) -> Array | None:
    """A positive limit for each storey, where ``inf`` is none; or None if no storey has one."""
    if value is None:
        return None
    limits = one_each(name, value, floors, "storey", "limit")
    return frozen(limits) if np.isfinite(limits).any() else None


def level_names(floors: int, isolated: bool, damped: bool) -> tuple[str, ...]:
    """The degrees of freedom of a frame with these parts, lowest first."""
    names = [f"floor{i + 1}" for i in range(floors)]
    if isolated:
        names.insert(0, "raft")
    if damped:
        names.append("damper")
    return tuple(names)


def from_drifts(matrix: Array) -> Array:
    """Turn a matrix that acts on each level's motion against the one below into one that acts on the levels."""
    difference = np.eye(len(matrix)) - np.eye(len(matrix), k=-1)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.asarray(difference.T @ matrix @ difference)


def consistent_mass(mass_kg: Array, wall_mass_kg: Array) -> Array:
    """The mass matrix of levels that each stand on a wall. The table still loads each level by its ``mass_kg``."""
    return np.asarray(np.diag(mass_kg) - from_drifts(np.diag(WALL_COUPLING * wall_mass_kg)))


def eigenpairs(mass_matrix: Array, stiffness_matrix: Array) -> tuple[Array, Array]:
    """Circular frequencies, rising, and shapes in columns with unit modal mass."""
    scale = np.linalg.inv(np.linalg.cholesky(mass_matrix))
    with np.errstate(over="ignore", invalid="ignore"):
        symmetric = scale @ stiffness_matrix @ scale.T
    if np.isfinite(symmetric).all():
        squares, vectors = np.linalg.eigh(symmetric)
        if squares[0] > 1e-14 * squares[-1]:
            return np.sqrt(squares), scale.T @ vectors
    raise ModelError(
        "mass_kg and stiffness_n_per_m span too many orders of magnitude to solve. Check their units.",
        "mass_kg",
        "stiffness_n_per_m",
    )

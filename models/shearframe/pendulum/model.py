"""m L² θ̈ + c θ̇ + (κ − m g L) θ = L F(t), and what its coefficients say about it."""

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal

import numpy as np

from shearframe.arguments import GRAVITY_M_S2, Array, ModelError, number

Case = Literal["undamped", "underdamped", "critical", "overdamped", "neutral", "unstable"]

# The borderline cases are single points, so they are met to within rounding.
SAME = 1e-9


@dataclass(frozen=True)
class Pendulum:
    """A point mass on a rigid, weightless rod, held upright by a spring and a dashpot at its foot.

    The defaults swing at 0.5 Hz with 10 % damping.

    Attributes:
        mass_kg: m.
        length_m: L, from the foot to the mass.
        stiffness_n_m_per_rad: κ, the rotational spring.
        damping_n_m_s_per_rad: c, the rotational dashpot.
    """

    mass_kg: float = 1.0
    length_m: float = 1.0
    stiffness_n_m_per_rad: float = GRAVITY_M_S2 + math.pi**2
    damping_n_m_s_per_rad: float = 0.2 * math.pi

    def __post_init__(self) -> None:
        for name in ("mass_kg", "length_m"):
            if not 1e-9 <= number(name, getattr(self, name), "positive") <= 1e12:
                raise ModelError(f"{name} must lie between 1e-9 and 1e12, not {getattr(self, name):g}.", name)
        for name in ("stiffness_n_m_per_rad", "damping_n_m_s_per_rad"):
            if number(name, getattr(self, name), "non-negative") > 1e30:
                raise ModelError(f"{name} must be at most 1e30, not {getattr(self, name):g}.", name)

    @property
    def inertia_kg_m2(self) -> float:
        """m L², the moment of inertia about the foot."""
        return self.mass_kg * self.length_m**2

    @property
    def toppling_n_m_per_rad(self) -> float:
        """m g L: the spring that would only just hold it up."""
        return self.mass_kg * GRAVITY_M_S2 * self.length_m

    @property
    def net_stiffness_n_m_per_rad(self) -> float:
        """κ − m g L: what gravity leaves of the spring."""
        net = self.stiffness_n_m_per_rad - self.toppling_n_m_per_rad
        return 0.0 if abs(net) <= SAME * self.toppling_n_m_per_rad else net

    @property
    def coefficients(self) -> tuple[float, float]:
        """p and q of θ̈ + p θ̇ + q θ = F / (m L)."""
        return self.damping_n_m_s_per_rad / self.inertia_kg_m2, self.net_stiffness_n_m_per_rad / self.inertia_kg_m2

    @property
    def natural_frequency_rad_s(self) -> float | None:
        """The undamped natural frequency: None when unstable, and zero when neutral."""
        q = self.coefficients[1]
        return math.sqrt(q) if q >= 0 else None

    @property
    def damping_ratio(self) -> float | None:
        """The damping as a fraction of critical: None when neutral or unstable."""
        omega = self.natural_frequency_rad_s
        return self.coefficients[0] / (2 * omega) if omega else None

    @property
    def case(self) -> Case:
        """Which kind of free motion it has."""
        ratio = self.damping_ratio
        if ratio is None:
            return "unstable" if self.net_stiffness_n_m_per_rad < 0 else "neutral"
        if abs(ratio - 1) <= SAME:
            return "critical"
        if ratio == 0:
            return "undamped"
        return "underdamped" if ratio < 1 else "overdamped"

    @property
    def roots(self) -> tuple[complex, complex]:
        """The characteristic roots in 1/s: the one that lasts longer, or the upper one, first."""
        p, q = self.coefficients
        if self.case == "critical" or p == q == 0:
            return complex(0.0 - p / 2), complex(0.0 - p / 2)
        second = 0.0 - p / 2 - cmath.sqrt(p**2 / 4 - q)
        # From the product of the roots, which does not cancel under heavy damping.
        return second.conjugate() if second.imag else complex(q / second.real + 0.0), second

    @property
    def practical_resonance_rad_s(self) -> float | None:
        """The forcing frequency of the largest steady swing. There is none from ζ = 1/√2 up."""
        omega = self.natural_frequency_rad_s
        ratio = self.damping_ratio
        if not omega or ratio is None or 2 * ratio**2 >= 1:
            return None
        return omega * math.sqrt(1 - 2 * ratio**2)

    def free_motion(self, angle_rad: float, rate_rad_s: float, time_s: Array) -> Array:
        """The angle at each ``time_s`` from ``angle_rad`` and ``rate_rad_s``, with no force: linear, in closed form."""
        first, second = self.roots
        if first == second:
            return (angle_rad + (rate_rad_s - first.real * angle_rad) * time_s) * np.exp(first.real * time_s)
        weight = (rate_rad_s - second * angle_rad) / (first - second)
        return np.asarray(weight * np.exp(first * time_s) + (angle_rad - weight) * np.exp(second * time_s)).real

    def exact_acceleration(self, angle_rad: Array, rate_rad_s: Array, force_n: float) -> Array:
        """θ̈ from m L² θ̈ + c θ̇ + κ θ − m g L sin θ = L F cos θ, which holds at any angle.

        θ is ``angle_rad``, θ̇ is ``rate_rad_s`` and F is ``force_n``. The result is in rad/s².
        """
        moment = self.toppling_n_m_per_rad * np.sin(angle_rad) + self.length_m * force_n * np.cos(angle_rad)
        restoring = self.stiffness_n_m_per_rad * angle_rad + self.damping_n_m_s_per_rad * rate_rad_s
        return np.asarray((moment - restoring) / self.inertia_kg_m2)


PENDULUM_CASES: Mapping[Case, Pendulum] = MappingProxyType(
    {
        "undamped": Pendulum(damping_n_m_s_per_rad=0.0),
        "underdamped": Pendulum(),
        "critical": Pendulum(damping_n_m_s_per_rad=2 * math.pi),
        "overdamped": Pendulum(damping_n_m_s_per_rad=6 * math.pi),
        "neutral": Pendulum(stiffness_n_m_per_rad=GRAVITY_M_S2),
        "unstable": Pendulum(stiffness_n_m_per_rad=0.9 * GRAVITY_M_S2),
    }
)

"""Rules that turn a description into masses, springs and dashpots."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import GRAVITY_M_S2, MAX_STOREYS, Array, ModelError, number, numbers, one_each, series, whole
from shearframe.frame import DampingModel, ShearFrame
from shearframe.modal import modes
from shearframe.parts import Damper, Isolator


def column_stiffness(
    youngs_modulus_pa: ArrayLike, second_moment_m4: ArrayLike, height_m: ArrayLike, columns: ArrayLike = 4
) -> Array:
    """The sideways stiffness of storeys whose columns are clamped at both ends: 12 E I / h³ a column.

    Each argument is one value for all storeys, or one for each.

    Args:
        youngs_modulus_pa: E of the columns' material.
        second_moment_m4: I of one column, about the axis that it bends round.
        height_m: The columns' free length.
        columns: How many columns a storey has.

    Returns:
        Each storey's stiffness in N/m, with no allowance for gravity.
    """
    given = {
        "youngs_modulus_pa": youngs_modulus_pa,
        "second_moment_m4": second_moment_m4,
        "height_m": height_m,
        "columns": columns,
    }
    storeys = max(numbers(name, value).size for name, value in given.items())
    modulus, moment, height, count = (one_each(name, value, storeys, "storey") for name, value in given.items())
    return 12 * count * modulus * moment / height**3


def gravity_loss(mass_kg: Array, height_m: ArrayLike) -> Array:
    """W/h in N/m for each storey, W being the weight above it."""
    height = one_each("height_m", height_m, mass_kg.size, "storey")
    return np.asarray(GRAVITY_M_S2 * np.cumsum(mass_kg[::-1])[::-1] / height)


def soften_by_gravity(stiffness_n_per_m: ArrayLike, mass_kg: ArrayLike, height_m: ArrayLike) -> Array:
    """Take W/h off each storey's stiffness, W being the weight above it (the P-delta effect).

    Do not use it on a measured stiffness, which has that off already.

    Args:
        stiffness_n_per_m: The columns' own stiffness, one value or one for each storey.
        mass_kg: Each floor's mass, lowest first.
        height_m: The storey height, one value or one for each storey.

    Returns:
        Each storey's effective stiffness in N/m.

    Raises:
        ModelError: A storey would buckle.
    """
    mass = series("mass_kg", mass_kg, "positive")
    stiffness = one_each("stiffness_n_per_m", stiffness_n_per_m, mass.size, "floor in mass_kg")
    loss = gravity_loss(mass, height_m)
    if np.any(loss >= stiffness):
        i = int(np.argmax(loss / stiffness))
        raise ModelError(
            f"storey {i + 1} would buckle: the weight above it takes {loss[i]:.4g} N/m off a stiffness_n_per_m of "
            f"{stiffness[i]:.4g}. Use thicker or shorter columns, or lighter floors.",
            "stiffness_n_per_m",
        )
    return stiffness - loss


def collapse_drift(frame: ShearFrame, height_m: ArrayLike) -> Array:
    """The drift at which the weight above a yielded storey pushes it further than it can push back.

    Args:
        frame: The building. Its stiffness and yield shear are effective ones, with gravity taken off.
            A negative ``hardening_ratio`` is taken to have it off too.
        height_m: The storey height, one value or one for each storey.

    Returns:
        That drift for each storey, for ``collapse_drift_m``. It is at most the storey's height, and
        ``inf`` for a storey that does not yield.
    """
    floors = frame.floor_slice
    carried = frame.mass_kg.copy()
    carried[-1] += frame.level_mass_kg[floors.stop :].sum()
    strength = frame.level_yield_shear_n[floors].copy()
    slope = frame.hardening_ratio * frame.stiffness_n_per_m
    slope = np.where(slope < 0, slope, slope - gravity_loss(carried, height_m))
    yield_m = frame.level_yield_drift_m[floors]
    for brace in frame.braces:
        i = brace.storey - 1
        if brace.slip_n is None:
            strength[i] += brace.stiffness_n_per_m * yield_m[i]
            slope[i] += brace.stiffness_n_per_m
        else:
            strength[i] += brace.slip_n
    beyond_m = np.divide(strength, -slope, out=np.full(frame.floors, np.inf), where=slope < 0)
    height = one_each("height_m", height_m, frame.floors, "storey")
    return np.where(np.isnan(yield_m), np.inf, np.minimum(yield_m + beyond_m, height))


def full_scale_frame(
    storeys: int,
    floor_mass_kg: float = 200e3,
    period_per_storey_s: float = 0.1,
    *,
    damping_ratio: ArrayLike = 0.05,
    damping_model: DampingModel = "modal",
) -> ShearFrame:
    """A uniform building whose first period follows the rule of thumb T₁ = 0.1 N seconds.

    Args:
        storeys: N, from 1 to 30.
        floor_mass_kg: The mass of each floor.
        period_per_storey_s: The first period over the number of storeys.
        damping_ratio: As for `ShearFrame`.
        damping_model: As for `ShearFrame`.

    Returns:
        The frame.
    """
    count = whole("storeys", storeys, 1, MAX_STOREYS)
    mass = number("floor_mass_kg", floor_mass_kg, "positive")
    omega = 2 * math.pi / (count * number("period_per_storey_s", period_per_storey_s, "positive"))
    stiffness = mass * (omega / (2 * math.sin(math.pi / (2 * (2 * count + 1))))) ** 2
    return ShearFrame(np.full(count, mass), stiffness, damping_ratio, damping_model)


def design_isolator(
    frame: ShearFrame,
    mass_kg: float,
    period_s: float | None = None,
    damping_ratio: float = 0.1,
    *,
    stiffness_n_per_m: float | None = None,
) -> Isolator:
    """Size the bearing on which the raft and floors, as one rigid mass, swing with a given period.

    Args:
        frame: The building that stands on the raft.
        mass_kg: The raft's own mass.
        period_s: The period of that swing. Give this or ``stiffness_n_per_m``.
        damping_ratio: Its damping, as a fraction of critical.
        stiffness_n_per_m: The bearing's stiffness.

    Returns:
        The isolator, for ``dataclasses.replace(frame, isolator=...)``.
    """
    total = number("mass_kg", mass_kg, "positive") + float(frame.mass_kg.sum())
    if period_s is not None and stiffness_n_per_m is None:
        stiffness = total * (2 * math.pi / number("period_s", period_s, "positive")) ** 2
    elif stiffness_n_per_m is not None and period_s is None:
        stiffness = number("stiffness_n_per_m", stiffness_n_per_m, "positive")
    else:
        raise ModelError("give either period_s or stiffness_n_per_m.", "period_s", "stiffness_n_per_m")
    ratio = number("damping_ratio", damping_ratio, "non-negative")
    return Isolator(mass_kg, stiffness, 2 * ratio * math.sqrt(stiffness * total))


def design_damper(
    frame: ShearFrame,
    mass_ratio: float | None = None,
    frequency_hz: float | None = None,
    damping_ratio: float | None = None,
    *,
    mass_kg: float | None = None,
    stiffness_n_per_m: float | None = None,
) -> Damper:
    """Tune a roof damper to the frame's first mode. What is not given follows Den Hartog's rules.

    Args:
        frame: The building. A damper that it already has is left out.
        mass_ratio: The damper's mass over the first modal mass. Give this or ``mass_kg``.
        frequency_hz: The damper's own frequency. Do not give ``stiffness_n_per_m`` too.
        damping_ratio: The damper's own damping, as a fraction of critical.
        mass_kg: The damper's mass.
        stiffness_n_per_m: The damper's spring.

    Returns:
        The damper, for ``dataclasses.replace(frame, damper=...)``.
    """
    first = modes(replace(frame, damper=None))
    if mass_ratio is not None and mass_kg is None:
        mass = number("mass_ratio", mass_ratio, "positive") * float(first.modal_mass_kg[0])
    elif mass_kg is not None and mass_ratio is None:
        mass = number("mass_kg", mass_kg, "positive")
    else:
        raise ModelError("give either mass_ratio or mass_kg.", "mass_ratio", "mass_kg")
    mu = mass / float(first.modal_mass_kg[0])
    if stiffness_n_per_m is None:
        tuned_hz = float(first.frequencies_hz[0]) / (1 + mu) if frequency_hz is None else frequency_hz
        stiffness = mass * (2 * math.pi * number("frequency_hz", tuned_hz, "positive")) ** 2
    elif frequency_hz is None:
        stiffness = number("stiffness_n_per_m", stiffness_n_per_m, "positive")
    else:
        raise ModelError("give frequency_hz or stiffness_n_per_m, not both.", "frequency_hz", "stiffness_n_per_m")
    ratio = math.sqrt(3 * mu / (8 * (1 + mu) ** 3)) if damping_ratio is None else damping_ratio
    return Damper(mass, stiffness, 2 * number("damping_ratio", ratio, "non-negative") * math.sqrt(stiffness * mass))

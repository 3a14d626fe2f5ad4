"""Which storey changed between two calibrations, and whether by more than their uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from shearframe.amplitude import AmplitudeCurve
from shearframe.arguments import Array, Mask, one_each, series
from shearframe.fitted import Fit
from shearframe.identify.intervals import Z95
from shearframe.identify.masses import common_part
from shearframe.identify.verdict import numbered

FALSE_ALARMS = 0.01  # for the whole building: a 95 % test of each of five storeys would cry wolf one time in four
SAME_SWAY = 1.25
BEYOND_CHANCE = 1.5  # times a 95 % interval, for a frequency or a mass
TOO_WIDE = 0.5  # an interval of this fraction of a stiffness says nothing of its change
# How far a stiffness may be wrong, in units of the storey's unexplained shear. Shaken alike, a frame departs
# from the model alike, and most of that cancels.
MISFIT_WHEN_ALIKE = 0.5
MISFIT_WHEN_UNLIKE = 2.0
DRIFT_MISFIT_WHEN_UNLIKE = 0.3  # likewise, in units of the unexplained drift
LEAST_WHEN_UNLIKE = 0.01  # in a frame that is known not to be linear
# The fraction of one storey's change that may show in another: in a plain frame that fits, in one with joints or
# a diagnosed misfit, and for each unit of unexplained shear.
LEAK_PLAIN = 0.03
LEAK_JOINTED = 0.35
LEAK_MISFIT = 5.0


@dataclass(frozen=True)
class StoreyChange:
    """One storey's change, in fractions of its stiffness before.

    Attributes:
        storey: Its number, from 1.
        change: −0.05 is a loss of 5 %.
        ci95: The half-width of the change's 95 % interval.
        threshold: The smallest change that counts.
    """

    storey: int
    change: float
    ci95: float
    threshold: float

    @property
    def significant(self) -> bool:
        """Whether the change is beyond the threshold."""
        return abs(self.change) > self.threshold


def stiffness_changes(
    before_n_per_m: ArrayLike, before_ci95_n_per_m: ArrayLike, after_n_per_m: ArrayLike, after_ci95_n_per_m: ArrayLike
) -> tuple[StoreyChange, ...]:
    """Test each storey for a change, with 1 % of false alarms in the whole building.

    Args:
        before_n_per_m: Each storey's stiffness at first.
        before_ci95_n_per_m: The half-widths of their 95 % intervals.
        after_n_per_m: Each storey's stiffness later.
        after_ci95_n_per_m: The half-widths of those.

    Returns:
        A change for each storey, lowest first.
    """
    before = series("before_n_per_m", before_n_per_m, "positive")
    after = one_each("after_n_per_m", after_n_per_m, len(before), "storey")
    before_ci95 = one_each("before_ci95_n_per_m", before_ci95_n_per_m, len(before), "storey", "non-negative")
    after_ci95 = one_each("after_ci95_n_per_m", after_ci95_n_per_m, len(before), "storey", "non-negative")
    ratios = after / before
    uncertainties = ratios * np.hypot(before_ci95 / before, after_ci95 / after)
    widening = float(ndtri(1 - FALSE_ALARMS / (2 * len(before)))) / Z95
    return tuple(
        StoreyChange(storey, ratio - 1, ci95, widening * ci95)
        for storey, (ratio, ci95) in enumerate(zip(ratios.tolist(), uncertainties.tolist(), strict=True), 1)
    )


@dataclass(frozen=True, eq=False)
class Condition:
    """What a comparison needs of one calibration. Each ``ci95`` is a fraction of its value.

    Attributes:
        columns_n_per_m: The likeliest stiffness of each storey's own columns.
        columns_ci95: Its half-width.
        hanging_n_per_m: Each storey's hanging-weight stiffness.
        hanging_ci95: Its half-width, without the allowance for the masses.
        mass_kg: The masses that both rest on.
        entered_mass_kg: Those that were entered.
        mass_ci95: The allowance for them.
        frequencies_hz: Each mode's frequency.
        frequencies_ci95: Its half-width, which is infinite if it is not known.
        kind: The effects, fitted or diagnosed, that tell a storey's columns from the rest of it.
        undetermined: Which storeys were left open.
        force_misfit: The fraction of each storey's shear that the fit leaves unexplained.
        drift_misfit: The same for the worst storey's drift.
        sway_m_s2: How hard the roof was shaken.
        sway_m: The typical amplitude, if it is known.
        curve: How the first mode changes with amplitude, if it does.
    """

    columns_n_per_m: Array
    columns_ci95: Array
    hanging_n_per_m: Array
    hanging_ci95: Array
    mass_kg: Array
    entered_mass_kg: Array
    mass_ci95: float
    frequencies_hz: Array
    frequencies_ci95: Array
    kind: frozenset[str]
    undetermined: Mask
    force_misfit: Array
    drift_misfit: float
    sway_m_s2: float
    sway_m: float | None
    curve: AmplitudeCurve | None

    @classmethod
    def of(cls, found: Fit, undetermined: Sequence[int], force_misfit: Array) -> Self:
        """From a fit, fresh or stored."""
        for_masses = np.divide(found.mass_allowance_n_per_m, found.stiffness_n_per_m)
        frequencies_ci95 = np.divide(found.frequencies_ci95_hz, found.frequencies_hz)
        return cls(
            columns_n_per_m=np.array(found.likeliest_n_per_m),
            columns_ci95=np.divide(found.likeliest_ci95_n_per_m, found.likeliest_n_per_m),
            hanging_n_per_m=np.array(found.stiffness_n_per_m),
            hanging_ci95=np.divide(found.stiffness_ci95_n_per_m, found.stiffness_n_per_m) - for_masses,
            mass_kg=found.frame.mass_kg,
            entered_mass_kg=np.array(found.entered_mass_kg),
            mass_ci95=float(for_masses.max()),
            frequencies_hz=np.array(found.frequencies_hz),
            frequencies_ci95=frequencies_ci95 + (np.inf if found.failures else 0),
            kind=frozenset({"mass", "joints", "bending", "tilt", "mount"} & {*found.model, *found.diagnoses}),
            undetermined=np.isin(np.arange(len(force_misfit)) + 1, undetermined) | found.scaled_together,
            force_misfit=force_misfit,
            drift_misfit=found.misfit if force_misfit.any() or found.refined else 0.0,
            sway_m_s2=found.sway_m_s2,
            sway_m=found.sway_m,
            curve=found.frame.amplitude,
        )

    def stiffness_factor(self, sway_m: float | None) -> float:
        """The frame's stiffness at this amplitude, over that at its typical one."""
        if self.curve is None or sway_m is None:
            return 1.0
        return self.curve.factors(sway_m)[0] ** 2


@dataclass(frozen=True)
class FrameChange:
    """Two calibrations of one building, compared at like amplitudes.

    Attributes:
        storeys: The change of each storey's own columns.
        undetermined: The storeys, from 1, of whose change nothing can be said.
        shifted_modes: The modes, from 1, whose frequencies differ by more than their intervals.
        frequencies_hz: Each mode's frequency, before and after.
        added_kg: What each floor seems to have gained that was not entered, or 0.
        change: That of the whole building's stiffness in its first mode, as a fraction.
        threshold: The smallest such change that counts.
        sway_m: The roof's amplitude at which both were taken, or None if both models are linear.
        shaken_differently: Whether the building is not linear, and swayed further in one of them.
    """

    storeys: tuple[StoreyChange, ...]
    undetermined: tuple[int, ...]
    shifted_modes: tuple[int, ...]
    frequencies_hz: tuple[tuple[float, float], ...]
    added_kg: tuple[float, ...]
    change: float
    threshold: float
    sway_m: float | None
    shaken_differently: bool

    @property
    def significant(self) -> bool:
        """Whether the whole building's change is beyond its threshold."""
        return abs(self.change) > self.threshold


def compare_frames(before: Condition, after: Condition) -> FrameChange:
    """Find what changed, and let a storey count only where the models can tell it from the others."""
    sway_m = _common_sway_m(before, after)
    to_like_amplitude = after.stiffness_factor(sway_m) / before.stiffness_factor(sway_m)
    # The curve is the whole building's, and one storey may have all of it, or none.
    from_curve = abs(np.log(to_like_amplitude))
    alike = 1 / SAME_SWAY < after.sway_m_s2 / before.sway_m_s2 < SAME_SWAY
    misfit = np.hypot(before.force_misfit, after.force_misfit)
    drift_misfit = max(before.drift_misfit, after.drift_misfit)
    nonlinear = sway_m is not None or bool(misfit.any()) or drift_misfit > 0
    from_misfit = MISFIT_WHEN_ALIKE * misfit
    if nonlinear and not alike:
        from_misfit = MISFIT_WHEN_UNLIKE * misfit + max(DRIFT_MISFIT_WHEN_UNLIKE * drift_misfit, LEAST_WHEN_UNLIKE)

    if before.kind == after.kind:
        ratios = after.columns_n_per_m / before.columns_n_per_m
        chance = np.hypot(before.columns_ci95, after.columns_ci95)
    else:  # one model's columns are not the other's
        ratios = after.hanging_n_per_m / before.hanging_n_per_m
        chance = np.hypot(before.hanging_ci95, after.hanging_ci95)
    to_like_masses, from_masses, added_kg = _like_masses(before, after, np.hypot(chance, from_misfit))
    ratios = ratios * to_like_amplitude * to_like_masses
    ci95 = ratios * (np.hypot(chance, from_misfit + from_curve) + from_masses)
    undetermined = before.undetermined | after.undetermined | (ci95 > TOO_WIDE * np.maximum(ratios, 1))
    # An interval that spans the alternative solutions that were found may still miss one,
    # so an undetermined storey never raises an alarm.
    ci95 = np.where(undetermined, np.maximum(ci95, np.abs(ratios - 1)), ci95)
    storeys = stiffness_changes(np.ones(len(ratios)), 0.0, ratios, ci95)

    leak = (LEAK_JOINTED if (before.kind | after.kind) - {"mass"} else LEAK_PLAIN) + LEAK_MISFIT * misfit.max()
    leaked = float(min(leak, 0.75) * np.abs(ratios - 1).max())
    storeys = tuple(
        storey
        if abs(storey.change) == np.abs(ratios - 1).max()
        else replace(storey, threshold=storey.threshold + leaked)
        for storey in storeys
    )
    shifts = after.frequencies_hz / before.frequencies_hz
    shifts_ci95 = np.hypot(before.frequencies_ci95, after.frequencies_ci95)
    whole_ci95 = np.hypot(2 * shifts_ci95[0], from_misfit[0] + from_curve / 2)
    return FrameChange(
        storeys=storeys,
        undetermined=numbered(undetermined),
        shifted_modes=numbered(np.abs(np.log(shifts)) > BEYOND_CHANCE * shifts_ci95),
        frequencies_hz=tuple(zip(before.frequencies_hz.tolist(), after.frequencies_hz.tolist(), strict=True)),
        added_kg=tuple(added_kg.tolist()),
        change=float(shifts[0] ** 2 * to_like_amplitude - 1),
        threshold=BEYOND_CHANCE * float(whole_ci95),
        sway_m=sway_m,
        shaken_differently=nonlinear and not alike,
    )


def _like_masses(before: Condition, after: Condition, chance: Array) -> tuple[float, float, Array]:
    """The factor that puts the later stiffness on the earlier one's scale of mass, its half-width, and the kg added.

    An error of weighing that both calibrations share cancels, however large it is.
    """
    logs = np.log(after.mass_kg / before.mass_kg)
    if not np.allclose(before.entered_mass_kg, after.entered_mass_kg):
        return 1.0, min(float(np.abs(logs).mean()), float(np.hypot(before.mass_ci95, after.mass_ci95))), 0 * logs
    common, doubt = common_part(logs, BEYOND_CHANCE * chance)
    gained = logs - common
    added_kg = np.where(np.abs(gained) > 2 * BEYOND_CHANCE * chance, before.mass_kg * np.expm1(gained), 0)
    return float(np.exp(-common)), doubt, added_kg


def _common_sway_m(before: Condition, after: Condition) -> float | None:
    """An amplitude at which both models hold: a linear one's own, or else the smaller of the typical ones."""
    if before.curve is None and after.curve is None:
        return None
    linear = [each.sway_m for each in (before, after) if each.curve is None]
    return linear[0] if linear else min(each.sway_m for each in (before, after) if each.sway_m)

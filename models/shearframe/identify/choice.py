"""From the measurements to the frame that is reported: the likeliest model, refined for drift where it misfits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shearframe.amplitude import AmplitudeCurve
from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.identify import progress
from shearframe.identify.candidate import Block, Candidate
from shearframe.identify.drift import DriftErrors, refine
from shearframe.identify.effects import DIAGNOSES, is_needed, rival, select_effects
from shearframe.identify.estimate import FrameFit, Likelihood
from shearframe.identify.first_mode import SwayRange, measured_sway
from shearframe.identify.misfit import unexplained_motion, unexplained_shear
from shearframe.identify.priors import DAMPING_LIMITS
from shearframe.joints import LOWEST_JOINT_RATIO

WORTH_REFINING = 0.05  # drift nrmse beyond the noise; below it, the likeliest frame is also the best overlay
CLEARLY_BETTER = 10.0  # in the sum of squares
SOMEWHAT_BETTER = 2.0  # enough for masses that are within their uncertainty, which is to be expected
# Neighbouring sensors that differ by less than both of these are as good as simultaneous.
LEAST_DELAY_S = 0.0005
LEAST_PHASE_RAD = 0.04  # at the first mode
LOOSE_DELAY_S = 0.003  # a loose sensor seldom lags by more
TIMING_WORTH_KEEPING = 0.9  # of some storey's drift error, in a frame that misfits


@dataclass(frozen=True, eq=False)
class ChosenModel:
    """The frame to report, and the fits that its uncertainty is judged by.

    Attributes:
        likelihood: The measurements.
        likeliest: The maximum-likelihood fit, which may have effects that only diagnose a misfit.
        final: The frame to report, and its sensors.
        effects: What that frame adds to the plain one.
        refined: Whether it was refined for drift, and so is not the likeliest.
        misfit: The fraction of the worst storey's drift that it misses, beyond the noise.
        alternative: A fit that is as good as the likeliest, and explains the data in another way; or None.
    """

    likelihood: Likelihood
    likeliest: FrameFit
    final: Candidate
    effects: tuple[Block, ...]
    refined: bool
    misfit: float
    alternative: FrameFit | None

    @property
    def diagnoses(self) -> tuple[Block, ...]:
        return tuple(effect for effect in DIAGNOSES if effect in self.likeliest.effects)

    def is_certain(self, effect: Block) -> bool:
        """Whether every fit that is as good as the likeliest has this effect."""
        return all(effect in fit.effects for fit in (self.likeliest, self.alternative) if fit)

    @cached_property
    def force_misfit(self) -> Array:
        """The fraction of each storey's shear that the likeliest model does not account for, beyond the noise."""
        fit = self.likeliest
        if fit.errors.fits:
            return np.zeros(self.final.layout.storeys)
        # Noise can hide one storey's misfit while that of all together shows.
        overall = unexplained_motion(fit.candidate, self.likelihood.parts, fit.errors.noise)
        if not self.final.layout.complete:
            return np.full(self.final.layout.storeys, max(overall, self.misfit / 2))
        noise = min(fit.errors.noise, 3 * self.likelihood.spectra.noise)
        return np.maximum(unexplained_shear(fit.candidate, self.likelihood.parts, noise), overall)

    @cached_property
    def roof_sway(self) -> SwayRange:
        """How far the roof swayed in the first mode."""
        shape = self.final.participating_shapes[:, 0]
        if self.final.sway is None:
            sway = measured_sway(self.likelihood.parts, self.final.modes[0][0], shape[list(self.final.layout.floors)])
        else:
            sway = self.final.sway.sway
        return SwayRange(*(float(shape[-1]) * value for value in sway))

    @cached_property
    def curve(self) -> AmplitudeCurve | None:
        grid = self.final.sway
        if grid is None:
            return None
        frequency, damping = grid.factors(self.final["amplitude"])
        sway_m = grid.knots_m * self.final.participating_shapes[-1, 0]
        return AmplitudeCurve(tuple(sway_m), tuple(frequency), tuple(damping), 1 + float(self.final["memory"][0]))

    @cached_property
    def reported(self) -> Candidate:
        """The final frame; or from the roof alone, the described one with that frame's first frequency."""
        final = self.final
        if not final.layout.roof_alone:
            return final
        return final.with_columns(final.layout.proportions).at_frequency(final.frequencies_hz[0])

    @cached_property
    def frame(self) -> ShearFrame:
        final = self.reported
        scale = final.weighing.scale
        joint_ratio = None
        if "joints" in self.effects:
            joint_ratio = np.maximum(1 / final.joint_flexibility, LOWEST_JOINT_RATIO)
        return ShearFrame(
            scale * final.mass_kg,
            scale * final.stiffness_n_per_m,
            np.minimum(final.damping_ratios, DAMPING_LIMITS[1]),
            joint_ratio=joint_ratio,
            height_m=final.layout.height_m,
            wall_mass_kg=scale * final.wall_mass_kg,
            amplitude=self.curve,
        )


def choose_model(likelihood: Likelihood, plain: FrameFit, allowed: Sequence[Block]) -> ChosenModel:
    """The simplest model that the data supports, among those with the ``allowed`` effects."""
    frame_effects = [effect for effect in allowed if effect != "timing"]
    progress.stage("Trying joints and amplitude", 0.45, 0.75)
    selected = select_effects(likelihood, plain, frame_effects)
    likeliest, alternative = _weighed_up(selected, rival(likelihood, selected, allowed))
    if likeliest is not selected and alternative is None:  # the winner has rivals of its own
        likeliest, alternative = _weighed_up(likeliest, rival(likelihood, likeliest, allowed))
    final = likeliest.candidate
    effects = [effect for effect in likeliest.effects if effect not in DIAGNOSES]
    drift = DriftErrors(likelihood.parts, final.frequencies_hz[0])
    unexplained = drift.unexplained(final, likeliest.errors.noise)
    misfits = not likeliest.errors.fits and _rms(unexplained) >= WORTH_REFINING
    bends = "bending" in likeliest.effects
    if misfits or bends:
        trials: list[Block] = ["amplitude", "memory"] if misfits or "amplitude" in effects else []
        if bends or "joints" in effects:  # turning joints are the nearest that a frame comes to bending
            trials += ["joints", "uneven joints"]
        # With this much misfit the fitted gains stand in for the model's own error, and the overlay leaves them out.
        start = final.without("gain") if misfits else final
        final, kept = refine(likelihood, start, [effect for effect in trials if effect in allowed])
        effects = [*kept, *(effect for effect in effects if effect in ("mass", "wall mass"))]
        unexplained = drift.unexplained(final, likeliest.errors.noise)
    if "timing" in allowed and _timing_matters(likelihood, likeliest, final, drift):
        effects.append("timing")
    return ChosenModel(
        likelihood, likeliest, final, tuple(effects), misfits or bends, float(unexplained.max()), alternative
    )


def _weighed_up(fit: FrameFit, other: FrameFit | None) -> tuple[FrameFit, FrameFit | None]:
    """The likelier of two explanations, and the other if it cannot be ruled out."""
    if other is None or _wins(fit, other):
        return fit, None
    if _wins(other, fit):
        return other, None
    if fit.candidate.weighing.wrong.any() and other.solution.cost < fit.solution.cost:
        return other, fit  # what was entered stands, unless correcting it fits best
    return fit, other


def _wins(fit: FrameFit, other: FrameFit) -> bool:
    if len(fit.effects) != len(other.effects):  # two faults seldom add up to just what one would do
        return len(fit.effects) < len(other.effects)
    expected = "mass" in fit.effects and not fit.candidate.weighing.wrong.any()
    return other.solution.cost - fit.solution.cost > (SOMEWHAT_BETTER if expected else CLEARLY_BETTER)


def _timing_matters(likelihood: Likelihood, fit: FrameFit, final: Candidate, drift: DriftErrors) -> bool:
    candidate = fit.candidate
    apart_s = np.abs(np.diff(candidate.lags_s, prepend=0)).max()
    if apart_s < min(LEAST_DELAY_S, LEAST_PHASE_RAD / candidate.modes[0][0]):
        return False
    if "mount" in fit.effects and apart_s < LOOSE_DELAY_S:  # which is to be mended and not allowed for
        return False
    if not fit.errors.fits:
        # Friction passes for a small delay too, but allowing for that one does little for the drift.
        left, without = (drift.unexplained(frame, 0.0) for frame in (final, final.without_lags()))
        if (left > TIMING_WORTH_KEEPING * without).all():
            return False
    return is_needed("timing", fit, candidate.without_lags(), likelihood)


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))

"""Choose the simplest model that the data supports: add effects one by one, and keep those that predict."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.identify.candidate import JOINT_SCALE, NEEDS, Block, Candidate, Instrumentation, with_dependants
from shearframe.identify.estimate import FrameFit, Likelihood, coarse_fits
from shearframe.identify.first_mode import SwayGrid
from shearframe.identify.solver import Solution, errors_in_variables, evaluate, solve
from shearframe.identify.start import jointed_starts
from shearframe.identify.validation import held_out_cost

# No frame that can be saved has these. They are fitted to name a misfit, and to see how far it moves the stiffness.
_SENSOR_FAULTS: tuple[Block, ...] = ("tilt", "mount")
DIAGNOSES: tuple[Block, ...] = ("bending", *_SENSOR_FAULTS)
# Any misfit leaks into these a little, so they count only if they remove this fraction of it.
_EASILY_MISTAKEN: tuple[Block, ...] = ("uneven joints", "wall mass", "memory", *DIAGNOSES)
_MOST_OF_THE_MISFIT = 0.4
_NEARLY_AS_GOOD = 0.5
_MOST_TRIALS = 6
_JOINTED_STARTS = 2
_RIGID_JOINT_RATIO = 1000.0  # stiffer joints take only 1 % off a stiffness


def possible_effects(layout: Instrumentation) -> tuple[Block, ...]:
    """What these sensors could show. One storey has only its one stiffness, however it comes about."""
    effects: list[Block] = ["amplitude", "memory"]
    if layout.storeys > 1 and len(layout.floors) > 1:
        effects.append("joints")
    if layout.complete:
        effects += ["tilt", "mount"]
    if layout.complete and layout.storeys > 1 and not layout.wall_mass_kg.any():
        effects.append("wall mass")
    if layout.complete and layout.storeys > 2:
        effects += ["uneven joints", "bending"]
    return tuple(effects)


def with_sway_grid(candidate: Candidate, likelihood: Likelihood) -> Candidate:
    """The same candidate, ready for its first mode to change with amplitude."""
    if candidate.sway is not None:
        return candidate
    shape = candidate.participating_shapes[list(candidate.layout.floors), 0]
    grid = SwayGrid.of(likelihood.parts, candidate.modes[0][0], candidate.damping_ratios[0], shape)
    return replace(candidate, sway=grid)


def select_effects(
    likelihood: Likelihood, plain: FrameFit, allowed: Sequence[Block], progress: Callable[[float], None]
) -> FrameFit:
    """Add the most promising effect while one helps, then drop any that a later one has made needless."""
    fit = plain
    if "joints" in allowed and not plain.errors.fits:
        starts = jointed_starts(plain.candidate, likelihood.spectra, likelihood.peaks)
        starts.sort(key=lambda start: _excess(likelihood, start, 0.0))
        start = coarse_fits(likelihood.parts, starts[:_JOINTED_STARTS], likelihood.shared_clock, ["joints"])[0]
        jointed = likelihood.fit(start, ("joints",))
        if is_needed("joints", jointed, plain.candidate, likelihood):
            fit = jointed
    untried = [effect for effect in allowed if effect not in fit.effects]
    for trial in range(_MOST_TRIALS):
        progress((trial + 1) / (_MOST_TRIALS + 1))
        effect = _most_promising(likelihood, fit, untried)
        if effect is None:
            break
        untried.remove(effect)
        start = with_sway_grid(fit.candidate, likelihood) if effect == "amplitude" else fit.candidate
        richer = likelihood.fit(start, (*fit.effects, effect))
        if is_needed(effect, richer, fit.candidate, likelihood):
            fit = richer
    for effect in reversed(fit.effects[:-1]):
        if effect not in fit.effects:
            continue
        dropped = with_dependants(effect)
        simpler = fit.candidate.without(*dropped)
        if not is_needed(effect, fit, simpler, likelihood):
            fit = likelihood.fit(simpler, tuple(kept for kept in fit.effects if kept not in dropped))
    return fit


def instead_of_joints(likelihood: Likelihood, fit: FrameFit, allowed: Sequence[Block]) -> FrameFit | None:
    """A fit as good as this one with a sensor's fault in place of its joints, if there is one.

    With few storeys, joints that hardly turn and sensors that tilt or are loose can look the same.
    """
    faults = [effect for effect in _SENSOR_FAULTS if effect in allowed and effect not in fit.effects]
    if "joints" not in fit.effects or not fit.errors.fits:
        return None
    joints = fit.candidate.layout.blocks["joints"].start
    others = [effect for effect in fit.effects if effect not in with_dependants("joints")]
    for fault in faults:
        prior = likelihood.freeing(fit.candidate, (*fit.effects, fault))
        slopes = solve(fit.candidate, likelihood.parts, fit.errors, prior, steps=1)
        if fit.candidate.vector[joints] ** 2 > 10 * _chance(1) * slopes.covariance[joints, joints]:
            continue  # the joints stand far clear of anything that this fault could do
        effects = (*others, fault)
        start = fit.candidate.without("joints")
        solution = solve(start, likelihood.parts, fit.errors, likelihood.freeing(start, effects))
        if solution.cost < fit.solution.cost + _chance(1) / 2:
            return FrameFit(solution, effects, fit.errors)
    return None


def _chance(unknowns: int) -> float:
    """A fall in the sum of squares that noise gives less than once in ten thousand fits, with a margin."""
    return 20.0 + 3.0 * unknowns


def _most_promising(likelihood: Likelihood, fit: FrameFit, untried: Sequence[Block]) -> Block | None:
    """The score test: how far each effect would lower the cost, judged from the slopes where it is absent."""
    trials = [effect for effect in untried if effect not in NEEDS or NEEDS[effect] in fit.effects]
    if fit.errors.fits and "amplitude" in trials:
        trials.remove("amplitude")  # stepping the mode takes time, and it has nothing to explain
    if not trials:
        return None
    start = with_sway_grid(fit.candidate, likelihood) if "amplitude" in trials else fit.candidate
    weighting = likelihood.white(start)
    slopes = solve(start, likelihood.parts, weighting, likelihood.freeing(start, (*fit.effects, *trials)), steps=1)
    fitted = fit.solution.free[slopes.free]
    excess = _excess(likelihood, fit.candidate, fit.errors.noise) / weighting.noise
    # These weights are not the fit's, so under them its own unknowns could remove some of the excess.
    already = _newton_step(slopes, fitted)[1]
    falls = {}
    for effect in trials:
        own = start.layout.mask(effect)[slopes.free]
        step, fall = _newton_step(slopes, fitted | own)
        step = step[own[fitted | own]]
        fall -= already
        # An effect with one unknown starts at its lower bound.
        possible = step.size > 1 or step[0] > 0 or effect in ("tilt", "mount")
        enough = _chance(step.size)
        if effect in _EASILY_MISTAKEN and not fit.errors.fits:
            enough = max(enough, _MOST_OF_THE_MISFIT * (excess - already))
        if possible and fall > enough:
            falls[effect] = fall
    # Heavy walls look much like springy fixings on every floor, which have more unknowns to fit with.
    if falls.get("wall mass", 0) > _NEARLY_AS_GOOD * max(falls.values(), default=0) and "joints" in fit.effects:
        return "wall mass"
    return max(falls, key=lambda effect: falls[effect], default=None)


def _newton_step(slopes: Solution[Candidate], free: Mask) -> tuple[Array, float]:
    """The Gauss-Newton step in some of a solution's unknowns, and how far it would lower the cost."""
    step = -np.linalg.solve(slopes.information[np.ix_(free, free)], slopes.gradient[free])
    return np.asarray(step, dtype=float), float(-step @ slopes.gradient[free])


def _excess(likelihood: Likelihood, candidate: Candidate, noise: float) -> float:
    """Twice the squared error beyond the noise, which is a sum of squares once it is divided by a variance."""
    errors = np.concatenate(evaluate(candidate, likelihood.parts, errors_in_variables)[0])
    return 2 * max(float(np.sum(np.abs(errors) ** 2)) - noise * errors.size, 0.0)


def is_needed(effect: Block, richer: FrameFit, simpler: Candidate, likelihood: Likelihood) -> bool:
    """Whether a fit is better with an effect than without: beyond chance, and on data that it was not fitted to."""
    if effect == "joints" and richer.candidate[effect] < JOINT_SCALE / _RIGID_JOINT_RATIO:
        return False
    others = [other for other in richer.effects if other not in with_dependants(effect)]
    prior = likelihood.freeing(simpler, others).only(~simpler.layout.mask(effect))
    without = solve(simpler, likelihood.parts, richer.errors, prior, tolerance=1e-3)
    unknowns = int(simpler.layout.mask(effect).sum())
    if without.cost - richer.solution.cost < _chance(unknowns):
        return False
    return bool(held_out_cost(richer.solution, likelihood.parts).sum() < held_out_cost(without, likelihood.parts).sum())

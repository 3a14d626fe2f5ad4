"""Choose the simplest model that the data supports: add effects one by one, and keep those that predict."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.identify.candidate import JOINT_SCALE, NEEDS, Block, Candidate, Instrumentation, with_dependants
from shearframe.identify.estimate import FrameFit, Likelihood, coarse_fits
from shearframe.identify.first_mode import SwayGrid
from shearframe.identify.solver import Solution, errors_of, solve
from shearframe.identify.start import jointed_starts
from shearframe.identify.validation import held_out_cost

# No frame that can be saved has these. They are fitted to name a misfit, and to see how far it moves the stiffness.
_SENSOR_FAULTS: tuple[Block, ...] = ("tilt", "mount")
DIAGNOSES: tuple[Block, ...] = ("bending", *_SENSOR_FAULTS)
# Any misfit leaks into these a little, so they count only if they remove this fraction of it.
_EASILY_MISTAKEN: tuple[Block, ...] = ("mass", "uneven joints", "wall mass", "memory", *DIAGNOSES)
_MOST_OF_THE_MISFIT = 0.4
# With few storeys, these can explain the same measurements.
_LOOK_ALIKE: dict[Block, tuple[Block, ...]] = {
    "joints": ("mass", *_SENSOR_FAULTS),
    "mass": ("joints", *_SENSOR_FAULTS),
    "tilt": ("mass",),
    "mount": ("mass",),
}
_NEARLY_AS_GOOD = 0.5
_FAR_LESS = 0.1
_MOST_TRIALS = 6
_JOINTED_STARTS = 2
_LEAST_MASS_ERROR = 0.004  # between two floors: about the gram that a scale reads to
_RIGID_JOINT_RATIO = 1000.0  # stiffer joints take only 1 % off a stiffness


def possible_effects(layout: Instrumentation) -> tuple[Block, ...]:
    """What these sensors could show. One storey has only its one stiffness, however it comes about."""
    effects: list[Block] = ["amplitude", "memory"]
    if layout.storeys > 1 and len(layout.floors) > 1:
        effects.append("joints")
        if layout.mass_uncertainty_kg.any():
            effects.append("mass")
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


def select_effects(likelihood: Likelihood, plain: FrameFit, allowed: Sequence[Block]) -> FrameFit:
    """Add the most promising effect while one helps, then drop any that a later one has made needless."""
    fit = plain
    if "joints" in allowed and not plain.errors.fits:
        first, start = _far_start(likelihood, plain, allowed)
        if not _is_trifling(first, start):
            richer = likelihood.fit(start, (first,))
            fit = richer if is_needed(first, richer, plain.candidate, likelihood) else plain
    untried = [effect for effect in allowed if effect not in fit.effects]
    for _ in range(_MOST_TRIALS):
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


def _far_start(likelihood: Likelihood, plain: FrameFit, allowed: Sequence[Block]) -> tuple[Block, Candidate]:
    """Joints, or a wrong mass if that leaves far less. Either can put the plain fit too far off to judge by slopes."""

    def fitted(starts: Sequence[Candidate], effect: Block) -> Candidate:
        return coarse_fits(likelihood.parts, starts, likelihood.shared_clock, [effect])[0]

    starts = jointed_starts(plain.candidate, likelihood.spectra, likelihood.peaks)
    starts.sort(key=lambda start: _excess(likelihood, start, 0.0))
    jointed = fitted(starts[:_JOINTED_STARTS], "joints")
    left = _excess(likelihood, jointed, plain.errors.noise)
    if "mass" in allowed and left > _FAR_LESS * _excess(likelihood, plain.candidate, plain.errors.noise):
        weighed = fitted([plain.candidate], "mass")
        if _excess(likelihood, weighed, plain.errors.noise) < _FAR_LESS * left:
            return "mass", weighed
    return "joints", jointed


def rival(likelihood: Likelihood, fit: FrameFit, allowed: Sequence[Block]) -> FrameFit | None:
    """The best fit with another explanation in place of one or all of this one's, if it is about as good or better."""
    explanations = tuple(effect for effect in fit.effects if effect in _LOOK_ALIKE)
    swaps: list[tuple[tuple[Block, ...], Block]] = []
    for other in (effect for effect in allowed if effect not in fit.effects):
        alike = tuple(effect for effect in explanations if other in _LOOK_ALIKE[effect])
        swaps += [((effect,), other) for effect in alike]
        if len(alike) > 1:
            swaps.append((alike, other))
    if not swaps or not fit.errors.fits:
        return None
    candidate = fit.candidate
    all_free = likelihood.freeing(candidate, (*fit.effects, *(other for _, other in swaps)))
    slopes = solve(candidate, likelihood.parts, fit.errors, all_free, steps=1)
    rivals = []
    for held, other in swaps:
        effects = (*(effect for effect in fit.effects if effect not in with_dependants(*held)), other)
        start = candidate.without(*held)
        prior = likelihood.freeing(start, effects)
        if _rise(slopes, candidate.layout.mask(*held), prior.spread > 0) > 10 * _chance(1):
            continue  # it stands far clear of anything that the other could do
        solution = solve(start, likelihood.parts, fit.errors, prior)
        if solution.cost < fit.solution.cost + _chance(1) / 2:
            rivals.append(FrameFit(solution, effects, fit.errors))
    return min(rivals, key=lambda each: (len(each.effects), each.solution.cost), default=None)


def _rise(slopes: Solution[Candidate], removed: Mask, free: Mask) -> float:
    """The Wald test: how far the cost would rise with some unknowns at zero, and the free ones making up for it."""
    step = np.where(removed, -slopes.candidate.vector, 0)[slopes.free]
    free = free[slopes.free]
    pull = slopes.information @ step
    return float(step @ pull - pull[free] @ np.linalg.solve(slopes.information[np.ix_(free, free)], pull[free]))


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
    errors = np.concatenate(errors_of(candidate, likelihood.parts))
    return 2 * max(float(np.sum(np.abs(errors) ** 2)) - noise * errors.size, 0.0)


def _is_trifling(effect: Block, candidate: Candidate) -> bool:
    if effect == "joints":
        return bool(candidate[effect] < JOINT_SCALE / _RIGID_JOINT_RATIO)
    return effect == "mass" and bool(np.ptp(candidate[effect]) < _LEAST_MASS_ERROR)


def is_needed(effect: Block, richer: FrameFit, simpler: Candidate, likelihood: Likelihood) -> bool:
    """Whether a fit is better with an effect than without: beyond chance, and on data that it was not fitted to."""
    if _is_trifling(effect, richer.candidate):
        return False
    others = [other for other in richer.effects if other not in with_dependants(effect)]
    prior = likelihood.freeing(simpler, others).only(~simpler.layout.mask(effect))
    without = solve(simpler, likelihood.parts, richer.errors, prior, tolerance=1e-3)
    unknowns = int(simpler.layout.mask(effect).sum())
    if without.cost - richer.solution.cost < _chance(unknowns):
        return False
    return bool(held_out_cost(richer.solution).sum() < held_out_cost(without).sum())

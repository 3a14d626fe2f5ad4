"""How far each fitted value can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.identify.candidate import Candidate
from shearframe.identify.choice import ChosenModel
from shearframe.identify.estimate import FRAME
from shearframe.identify.projection import STEP
from shearframe.identify.solver import nudges, solve
from shearframe.measure.peaks import Peak

Z95 = 1.96
UNKNOWN_STIFFNESS = 0.2  # half-widths, from noise alone
UNKNOWN_DAMPING = 0.5
MISFIT_REACH = 1.5  # how far a stiffness may be wrong, in units of its storey's unexplained shear
# Joints differ, and walls weigh, by more than can be seen. This is in units of what the joints take off a stiffness.
JOINTS_REACH = 0.02
BENDING_REACH = 0.15  # likewise for a cantilever, which is taken as uniform
UNSEEN_MISFIT = 0.002  # how far a misfit that is too slight to be noticed can move a stiffness
NO_RESONANCE_DAMPING = 0.3
OTHER_PROPORTIONS = 1.0  # the most that is allowed for a storey of which the roof's modes say nothing
WIDE_GAIN = 0.5  # the bound on a gain, once it has proved to be more than a sensor can be off
_STIFFNESS, _COLUMNS, _FREQUENCY, _DAMPING = range(4)


@dataclass(frozen=True, eq=False)
class Intervals:
    """Half-widths of the 95 % intervals, as fractions of the values.

    Attributes:
        statistical: Of the hanging-weight stiffness, for the noise.
        model: What is added to that for all that the model may have wrong.
        masses: What is added for the weighing.
        columns: Of the likeliest stiffness of each storey's own columns, for noise and misfit alone.
        frequency: Of each mode's frequency.
        damping: Of each mode's damping ratio.
        undetermined: The storeys whose stiffness is only one of several that fit.
        unexcited: The modes whose damping is a guess for want of shaking.
        undamped: Those whose damping is too small to measure.
        overdamped: Those whose damping ran to a value that no frame has.
        between_runs: The furthest that one run, taken alone, moves a stiffness beyond chance.
        free_gains: The sensors' gains when they are let past their bounds, if one was held there.
    """

    statistical: Array
    model: Array
    masses: Array
    columns: Array
    frequency: Array
    damping: Array
    undetermined: Mask
    unexcited: Mask
    undamped: Mask
    overdamped: Mask
    between_runs: float
    free_gains: Array | None


def intervals(model: ChosenModel, alternatives: Sequence[Candidate], matched: Sequence[Peak | None]) -> Intervals:
    """Noise and misfit from the covariance, widened to take in every other frame that the data could mean."""
    likelihood = model.likelihood
    likeliest = model.likeliest.candidate
    layout = likeliest.layout
    prior = likelihood.freeing(likeliest, model.likeliest.effects)
    slopes = _slopes(likeliest, model.likeliest.solution.free)
    deviation = _deviation(slopes, model.likeliest.solution.covariance)
    noise = deviation
    if not model.likeliest.errors.fits:
        perfect = solve(likeliest, likelihood.parts, model.likeliest.errors.without_misfit(), prior, steps=1)
        noise = _deviation(slopes, perfect.covariance)

    unbounded = _with_free_gains(model)
    others = [likeliest, *alternatives]
    if unbounded is not None:
        others.append(unbounded)
    if model.alternative is not None:
        others.append(model.alternative.candidate)
    reported = _weighed_logs(model.final)
    reported[_STIFFNESS] = np.log(model.frame.stiffness_n_per_m)
    apart = np.max([np.abs(np.expm1(_weighed_logs(other) - reported)) for other in others], axis=0)
    between_runs = _between_runs(model, slopes)
    widths = np.expm1(deviation) + np.maximum(apart, between_runs)
    widths[_STIFFNESS] += MISFIT_REACH * model.force_misfit + UNSEEN_MISFIT
    reach = BENDING_REACH if "bending" in model.diagnoses else JOINTS_REACH
    widths[_STIFFNESS] += reach * (1 - likeliest.stiffness_n_per_m / likeliest.columns_n_per_m)

    frequency = widths[_FREQUENCY]
    unexcited = np.expm1(noise[_DAMPING]) > UNKNOWN_DAMPING
    for mode, peak in enumerate(matched):
        if peak is not None and model.refined:
            # The model is uncertain but the peak is not: the frequency lies within the peak's own width.
            off_peak = abs(peak.frequency_hz / model.final.frequencies_hz[mode] - 1)
            frequency[mode] = off_peak + model.final.damping_ratios[mode]
            unexcited[mode] = False

    statistical = np.expm1(np.minimum(noise, deviation)[_STIFFNESS])
    unknown = (statistical > UNKNOWN_STIFFNESS) | (widths[_STIFFNESS] > 1)
    gaps = [np.abs(_logs(other) - _logs(likeliest))[_STIFFNESS] for other in alternatives]
    allowance = widths[_STIFFNESS] - statistical
    if layout.roof_alone:
        # Only their common factor is measured, and any storey may be the one that is furthest from its description.
        allowance[:] = np.minimum(widths[_STIFFNESS], apart[_STIFFNESS] + OTHER_PROPORTIONS).max()
        statistical[:] = np.expm1(2 * noise[_FREQUENCY, 0])
        unknown[:] = 2 * frequency[0] > UNKNOWN_STIFFNESS
    elif any((gap > np.maximum(deviation[_STIFFNESS], 0.03)).any() for gap in gaps):
        # The search may have missed further alternatives, so only a storey whose drift and shear
        # are both measured is safe.
        highest_bare = max(set(range(layout.storeys)) - set(layout.floors))
        unknown[: highest_bare + 2] = True
    return Intervals(
        statistical=statistical,
        model=allowance,
        masses=_from_masses(model, slopes),
        columns=np.expm1(deviation[_COLUMNS]),
        frequency=frequency,
        damping=widths[_DAMPING],
        undetermined=unknown,
        unexcited=unexcited,
        undamped=prior.at_bounds(model.final.vector)[0][layout.blocks["damping"]],
        overdamped=model.final.damping_ratios > NO_RESONANCE_DAMPING,
        between_runs=float(between_runs[_STIFFNESS].max()),
        free_gains=None if unbounded is None else unbounded.gains,
    )


def _logs(candidate: Candidate) -> Array:
    """The logarithms of what is reported, (quantities, storeys or modes)."""
    values = (candidate.stiffness_n_per_m, candidate.columns_n_per_m, candidate.frequencies_hz)
    return np.vstack([np.log(values), candidate["damping"]])


def _weighed_logs(candidate: Candidate) -> Array:
    """The same, at the scale that the entered masses give."""
    logs = _logs(candidate)
    logs[[_STIFFNESS, _COLUMNS]] += np.log(candidate.weighing.scale)
    return logs


def _from_masses(model: ChosenModel, slopes: Array) -> Array:
    """An error that all floors share passes straight into the stiffness. With bare floors, one floor's may do more."""
    fit = model.likeliest
    layout = fit.candidate.layout
    shared = np.full(layout.storeys, model.final.weighing.scale_ci95)
    if layout.complete or layout.roof_alone or "mass" in fit.effects:
        return shared
    prior = model.likelihood.freeing(fit.candidate, (*fit.effects, "mass"))
    freed = solve(fit.candidate, model.likelihood.parts, fit.errors, prior, steps=1)
    masses = layout.mask("mass")[freed.free]
    follow = -np.linalg.solve(freed.information[np.ix_(~masses, ~masses)], freed.information[np.ix_(~masses, masses)])
    each = slopes[_STIFFNESS][:, fit.solution.free] @ follow * layout.mass_uncertainty_kg / layout.mass_kg
    return np.asarray(np.hypot(shared, np.linalg.norm(each, axis=1)))


def _slopes(candidate: Candidate, free: Mask) -> Array:
    """Their change with each entry of the vector, along a last axis."""
    logs = _logs(candidate)
    slopes = np.zeros((*logs.shape, len(free)))
    slopes[:, :, free] = np.stack([_logs(trial) - logs for trial in nudges(candidate, free)], axis=2) / STEP
    return slopes


def _deviation(slopes: Array, covariance: Array) -> Array:
    return np.asarray(np.minimum(Z95 * np.sqrt(np.abs(np.sum(slopes @ covariance * slopes, axis=2))), 20.0))


def _between_runs(model: ChosenModel, slopes: Array) -> Array:
    """A building that changed between runs, or changes more than the model knows, differs in each run taken alone."""
    likeliest = model.likeliest
    parts = model.likelihood.parts
    gaps = np.zeros(slopes.shape[:2])
    if len(parts) > 1 and not likeliest.errors.fits:
        prior = model.likelihood.prior.only(likeliest.candidate.layout.mask(*FRAME))
        for bins in sorted(parts, key=lambda bins: -len(bins.table))[:3]:
            alone = solve(likeliest.candidate, [bins], likeliest.errors, prior, steps=8)
            gap = np.abs(_logs(alone.candidate) - _logs(likeliest.candidate))
            gaps = np.maximum(gaps, np.where(gap > 1.5 * _deviation(slopes, alone.covariance), gap, 0))
    return gaps


def _with_free_gains(model: ChosenModel) -> Candidate | None:
    """Where the fit would go if a gain that is held at its bound were let go."""
    likeliest = model.likeliest
    gains = likeliest.candidate.layout.mask("gain")
    prior = model.likelihood.prior
    if not np.any(prior.at_bounds(likeliest.candidate.vector), axis=0)[gains].any():
        return None
    wide = replace(
        prior,
        spread=np.where(gains, WIDE_GAIN, prior.spread),
        lower=np.where(gains, -WIDE_GAIN, prior.lower),
        upper=np.where(gains, WIDE_GAIN, prior.upper),
    )
    return replace(model.likelihood, prior=wide).fit(likeliest.candidate, likeliest.effects).candidate

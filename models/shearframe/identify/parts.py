"""The stiffness and damping of an isolator or a damper, on a frame that is already known."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array, ModelError
from shearframe.fitted import PartFit
from shearframe.frame import ShearFrame
from shearframe.identify.bins import FftBins, thinned, transform
from shearframe.identify.drift import DriftErrors
from shearframe.identify.estimate import COARSE_BINS, band
from shearframe.identify.guard import guarded
from shearframe.identify.intervals import UNKNOWN_STIFFNESS, Z95
from shearframe.identify.misfit import ErrorModel, error_model, white_noise
from shearframe.identify.parts_model import PartsCandidate
from shearframe.identify.prepare import spectra_of_motion
from shearframe.identify.priors import GAIN_BELIEF, Prior, timing_belief
from shearframe.identify.progress import reported_to, stage
from shearframe.identify.result import Identification, transfer_functions, typical_amplitude, unit_shapes
from shearframe.identify.shaking import Shaking, segments
from shearframe.identify.solver import Solution, errors_of, solve
from shearframe.identify.verdict import NO_FIT, POOR_FIT
from shearframe.measure.spectra import Spectra

TRIAL_FREQUENCIES = np.geomspace(0.08, 3.5, 12)  # of a part, over the bare frame's first
TRIAL_DAMPING = 0.1
DAMPING_LIMITS = (1e-3, 3.0)  # as a fraction of critical at the bare frame's first mode
FRAME_SPREAD = 0.2
OTHER_FRAME = 0.03  # storeys that seem further than this from the known ones earn a warning
WRONG_FRAME = 0.1
_BARE_FIRST = "Calibrate the bare frame first, then add the {} to the calibrated rig."


@guarded
def identify_parts(
    shakings: Shaking | Sequence[Shaking],
    frame: ShearFrame,
    sensor_levels: Sequence[str],
    *,
    shared_clock: bool = True,
    progress: Callable[[str, float], None] = lambda stage, fraction: None,
) -> Identification:
    """Fit the spring and dashpot of a frame's isolator or damper, or of both, with no starting guess.

    Args:
        shakings: The measured accelerations, with a column for each of ``sensor_levels``.
        frame: The known frame, at its typical amplitude. Of its parts only the masses are used.
        sensor_levels: Where the sensors are, among ``frame.levels``. One at least is on a floor.
        shared_clock: False for loggers that each keep their own time.
        progress: Called often with the stage's name and the fraction done. What it raises ends the fit.

    Returns:
        The result, whose ``parts`` has the values in SI units and whose ``frame`` carries them.

    Raises:
        ModelError: The arguments make no sense, or the data shows too little.
    """
    shakings = [shakings] if isinstance(shakings, Shaking) else list(shakings)
    _check(shakings, frame, sensor_levels)
    with reported_to(progress):
        stage("Taking the FFT", 0.0, 0.1)
        unbroken = [segment for shaking in shakings for segment in segments(shaking)]
        spectra = spectra_of_motion(unbroken)
        everything = [transform(segment) for segment in unbroken]
        bare_hz = frame.bare_modes[0] / (2 * np.pi)
        lowest_hz = bare_hz[0] / 2 if frame.isolator else bare_hz[0]
        parts = band(everything, lowest_hz, bare_hz[-1], len(frame.levels))

        stage("Fitting stiffness and damping", 0.1, 0.7)
        blank = PartsCandidate(frame, tuple(map(frame.levels.index, sensor_levels)), np.zeros(0))
        prior = _prior(blank, max(bins.dt_s for bins in parts), shared_clock)
        start = blank.moved(prior.centre)
        storeys = np.repeat([False, True, False, False], [len(block) for block in start.blocks])
        held, errors = _settled(_best_start(start, parts, prior), parts, spectra, prior.only(~storeys))

        stage("Working out the uncertainty", 0.7, 0.9)
        freed, _ = _settled(held.candidate, parts, spectra, prior)
        misfit = DriftErrors(parts, lowest_hz, acceleration_weight=1.0).unexplained(held.candidate, errors.noise)
        # Under an isolator the storeys' own drift is lost in the noise, so only the first sensor's is judged.
        worst = float(misfit[0] if frame.isolator else misfit.max())
        return _result(held, freed, prior, worst, everything, spectra)


def _check(shakings: Sequence[Shaking], frame: ShearFrame, levels: Sequence[str]) -> None:
    if not (frame.isolator or frame.damper):
        raise ModelError("frame has no isolator and no damper to fit.", "frame")
    in_order = [level for level in frame.levels if level in levels]
    if list(levels) != in_order or not set(levels) & set(frame.levels[frame.floor_slice]):
        raise ModelError(
            f"sensor_levels must be some of {', '.join(frame.levels)}, in that order and with a floor among them.",
            "sensor_levels",
        )
    if any(np.shape(shaking.floors_m_s2) != (len(shaking.table_m_s2), len(levels)) for shaking in shakings):
        raise ModelError("A shaking needs a column of floors_m_s2 for each of sensor_levels.", "floors_m_s2")


def _carried_kg(frame: ShearFrame, part: str) -> float:
    return float(frame.level_mass_kg[-1] if part == "damper" else frame.level_mass_kg.sum())


def _prior(blank: PartsCandidate, dt_s: float, shared_clock: bool) -> Prior:
    frame = blank.described
    omega = frame.bare_modes[0][0]
    beliefs: list[tuple[float, ...]] = []
    for part in blank.parts:
        stiffness = np.log(_carried_kg(frame, part) * omega**2)
        critical = 2 * _carried_kg(frame, part) * omega
        beliefs.append((stiffness, 4.0, stiffness - 7, stiffness + 4))
        beliefs.append((np.log(TRIAL_DAMPING * critical), 3.0, *np.log(critical * np.array(DAMPING_LIMITS))))
    beliefs += [(0.0, FRAME_SPREAD, -2.0, 2.0)] * frame.floors
    beliefs += [GAIN_BELIEF] * len(blank.sensors)
    beliefs += [timing_belief(dt_s, shared_clock)] * len(blank.sensors)
    return Prior(*np.array(beliefs).T)


def _best_start(start: PartsCandidate, parts: Sequence[FftBins], prior: Prior) -> PartsCandidate:
    """Try each part in turn at frequencies on both sides of the frame's, on a few hundred bins."""
    few = [thinned(max(parts, key=lambda bins: np.sum(np.abs(bins.floors) ** 2)), COARSE_BINS)]
    weighting = white_noise(few, 1e-4 * float(np.mean(np.abs(few[0].floors) ** 2)))
    links = prior.only(np.arange(len(start.vector)) < 2 * len(start.parts))
    for part in range(len(start.parts)):
        trials = []
        for ratio in TRIAL_FREQUENCIES:
            vector = start.vector.copy()
            vector[2 * part : 2 * part + 2] = prior.centre[2 * part : 2 * part + 2] + np.log([ratio**2, ratio])
            trials.append(solve(start.moved(vector), few, weighting, links, steps=6, tolerance=1e-2))
        start = min(trials, key=lambda solution: solution.cost).candidate
    return start


def _settled(
    start: PartsCandidate, parts: Sequence[FftBins], spectra: Spectra, prior: Prior
) -> tuple[Solution[PartsCandidate], ErrorModel]:
    """Fit three times, each with weights from the errors that the time before left."""
    for _ in range(3):
        errors = error_model(parts, errors_of(start, parts), spectra)
        solution = solve(start, parts, errors, prior, tolerance=1e-4)
        start = solution.candidate
    return solution, errors


def _result(
    held: Solution[PartsCandidate],
    freed: Solution[PartsCandidate],
    prior: Prior,
    misfit: float,
    everything: Sequence[FftBins],
    spectra: Spectra,
) -> Identification:
    """The fit on the known frame. Its intervals reach to the fit in which the storeys were let go too."""
    final = held.candidate
    frame = final.frame
    chance = Z95 * np.sqrt(np.diag(freed.covariance))
    gap = np.abs(freed.candidate.vector - final.vector)
    link_widths, storey_widths, _, _ = final.moved(np.expm1(chance + gap)).blocks
    by_chance = final.moved(np.expm1(chance)).blocks[1]
    storeys_off = float(final.moved(gap - chance).blocks[1].max())
    fits = [
        part_fit(frame, name, link, widths)
        for name, link, widths in zip(final.parts, final.links, link_widths.reshape(-1, 2), strict=True)
    ]
    bound = final.moved(np.any(prior.at_bounds(final.vector), axis=0).astype(float)).blocks
    failures, warnings = _verdict(" and the ".join(final.parts), bound, link_widths[::2], storeys_off, misfit)

    floors = [frame.floor_slice.start <= sensor < frame.floor_slice.stop for sensor in final.sensors]
    omega, shapes = frame.bare_modes
    frequencies_hz = omega / (2 * np.pi)
    shown = transfer_functions([final] * len(everything), everything, spectra, frequencies_hz[-1])
    columns = {name: getattr(shown, name)[:, floors] for name in ("measured", "fitted", "coherence")}
    return Identification(
        frame=frame,
        model=tuple(final.parts),
        findings=() if failures else (*map(part_finding, fits), "The bare frame was taken as the rig describes it."),
        failures=tuple(failures),
        entered_mass_kg=frame.mass_kg,
        mass_uncertainty_kg=np.zeros(frame.floors),
        stiffness_n_per_m=frame.stiffness_n_per_m,
        statistical_ci95_n_per_m=frame.stiffness_n_per_m * by_chance,
        model_allowance_n_per_m=frame.stiffness_n_per_m * (storey_widths - by_chance),
        mass_allowance_n_per_m=np.zeros(frame.floors),
        scaled_together=False,
        frequencies_hz=frequencies_hz,
        frequencies_ci95_hz=frequencies_hz * storey_widths.max() / 2,
        damping_ratios=np.maximum(frame.damping_ratio, 1e-9),
        damping_ci95=frame.damping_ratio,
        shapes=unit_shapes(shapes),
        undetermined_storeys=(),
        unexcited_modes=(),
        bounded_modes=(),
        sensor_floors=tuple((np.array(final.sensors)[floors] - frame.floor_slice.start + 1).tolist()),
        gains=np.exp(final.blocks[2][floors]),
        delays_s=final.blocks[3][floors] / 1000,
        peaks=(None,) * frame.floors,
        transfer=replace(shown, **columns),
        misfit=misfit,
        refined=False,
        likeliest_n_per_m=frame.column_stiffness_n_per_m,
        likeliest_ci95_n_per_m=frame.column_stiffness_n_per_m * storey_widths,
        sway_m_s2=typical_amplitude(everything, int(np.flatnonzero(floors)[-1])),
        sway_m=None,
        sway_range_m=None,
        diagnoses=(),
        force_misfit=np.zeros(frame.floors),
        warnings=(*failures, *warnings),
        parts=tuple(fits),
    )


def part_fit(frame: ShearFrame, name: str, link: Array, widths: Array) -> PartFit:
    """From its spring and dashpot, and their half-widths as fractions."""
    stiffness, damping = link.tolist()
    stiffness_ci95, damping_ci95 = (link * widths).tolist()
    mass_kg = _carried_kg(frame, name)
    omega = (stiffness / mass_kg) ** 0.5
    return PartFit(
        "isolator" if name == "isolator" else "damper",
        stiffness,
        stiffness_ci95,
        damping,
        damping_ci95,
        omega / (2 * np.pi),
        damping / (2 * mass_kg * omega),
    )


def part_finding(fit: PartFit) -> str:
    """A part in words."""
    if fit.part == "damper":
        return f"The damper is tuned to {fit.frequency_hz:.3g} Hz, with {fit.damping_ratio:.1%} damping."
    return f"The isolator has a period of {1 / fit.frequency_hz:.3g} s, with {fit.damping_ratio:.1%} damping."


def _verdict(
    names: str, bound: Sequence[Array], widths: Array, storeys_off: float, misfit: float
) -> tuple[list[str], list[str]]:
    """The failures and the warnings. ``bound`` marks, for each run of the vector, what is at a bound."""
    failed = f"The fit failed, so the {names} cannot be determined:"
    check = f"Check the mass of the {names}, and that nothing is stuck or rubs."
    other_frame = f"the storeys seem {storeys_off:.0%} or more from those of the rig. {_BARE_FIRST.format(names)}"
    if storeys_off > WRONG_FRAME:
        return [f"{failed} {other_frame}"], []
    if bound[0].any() or misfit > NO_FIT:
        return [f"{failed} no spring and dashpot move as this did. {check}"], []
    if bound[2].any() or bound[3].any():
        return [f"{failed} a sensor's gain or timing ran to its bound. Check the masses, and the sensors' wiring."], []
    if widths.max() > UNKNOWN_STIFFNESS:
        return [f"{failed} the shaking shows too little of it. Shake harder, and through its own frequency."], []
    warnings = []
    if storeys_off > OTHER_FRAME:
        warnings.append(f"The intervals are wide, because {other_frame}")
    if misfit > POOR_FIT:
        warnings.append(f"A spring and a dashpot do not fit well: they miss {misfit:.0%} of the motion. {check}")
    return [], warnings

"""Each storey's stiffness and each mode's damping, from measured shaking and the known masses."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError, one_each
from shearframe.frame import ShearFrame
from shearframe.identify import verdict
from shearframe.identify.bins import FftBins, transform
from shearframe.identify.candidate import Block, Candidate, Instrumentation
from shearframe.identify.choice import ChosenModel, choose_model
from shearframe.identify.effects import possible_effects
from shearframe.identify.estimate import FrameFit, Likelihood, plain_fit
from shearframe.identify.findings import findings
from shearframe.identify.guard import guarded
from shearframe.identify.intervals import intervals
from shearframe.identify.masses import usual_uncertainty_kg
from shearframe.identify.prepare import Prepared, prepare, spectra_of_motion
from shearframe.identify.progress import reported_to, stage
from shearframe.identify.result import Identification, transfer_functions, typical_amplitude, unit_shapes
from shearframe.identify.shaking import Shaking
from shearframe.identify.solver import mean_squared_error
from shearframe.identify.start import starts
from shearframe.identify.storey_yield import with_yielding_storeys
from shearframe.measure.peaks import Peak, peaks
from shearframe.measure.spectra import Spectra

ModelChoice = Literal["auto", "shear"]
MODEL_CHOICES = get_args(ModelChoice)

# Each effect that a result lists, by its name there
LISTED: dict[Block, str] = {
    "mass": "mass",
    "joints": "joints",
    "wall mass": "wall_mass",
    "amplitude": "amplitude",
    "memory": "memory",
    "timing": "timing",
}
NEAR_PEAK = 0.25
CLEARLY_NEARER = 0.5  # of a start's squared error


class _Outset(NamedTuple):
    """The measurements as they were prepared, and the frames to start from."""

    ready: Prepared
    everything: list[FftBins]
    spectra: Spectra
    peaks: tuple[Peak, ...]
    starts: list[Candidate]

    def error(self) -> float:
        """The mean squared error of a bin, for the best start."""
        return min(mean_squared_error(start, self.everything) for start in self.starts)


class _FirstFit(NamedTuple):
    """The plain shear frame, fitted to the measurements as they were prepared."""

    ready: Prepared
    everything: list[FftBins]
    likelihood: Likelihood
    plain: FrameFit
    alternatives: tuple[Candidate, ...]

    def error(self) -> float:
        """The mean squared error of a bin."""
        return mean_squared_error(self.plain.candidate, self.likelihood.parts)


@guarded
def identify(
    shakings: Shaking | Sequence[Shaking],
    mass_kg: ArrayLike,
    *,
    mass_uncertainty_kg: ArrayLike | None = None,
    sensor_floors: Sequence[int] | None = None,
    described_n_per_m: ArrayLike | None = None,
    shared_clock: bool = True,
    model: ModelChoice = "auto",
    height_m: ArrayLike = 0.15,
    wall_mass_kg: ArrayLike = 0.0,
    progress: Callable[[str, float], None] = lambda stage, fraction: None,
) -> Identification:
    """Fit a frame to one shaking or several, with no starting guess.

    Args:
        shakings: The measured accelerations.
        mass_kg: Each floor's mass, lowest first. An error that all share passes straight into the stiffness.
        mass_uncertainty_kg: How far a mass may be off, at 95 %: one value, or one for each floor. By
            default what a kitchen scale and a forgotten cable give. With 0 no mass is corrected.
        sensor_floors: Where the sensors are, from 1, when some floors have none.
        described_n_per_m: Never needed. It chooses among frames that fit equally well, and with
            a sensor on the roof alone it gives the storeys' proportions.
        shared_clock: False for loggers that each keep their own time.
        model: "auto" chooses the simplest model that the data supports, and "shear" forces the
            plain linear frame.
        height_m: The storey height, one value or one for each storey.
        wall_mass_kg: As for `ShearFrame`, if it is known.
        progress: Called often with the stage's name and the fraction done. What it raises ends the fit.

    Returns:
        Each storey's stiffness and each mode's damping, with intervals and warnings.

    Raises:
        ModelError: The arguments make no sense, or the data shows too little.
    """
    shakings = [shakings] if isinstance(shakings, Shaking) else list(shakings)
    mass = np.atleast_1d(np.asarray(mass_kg, dtype=float))
    floors = list(range(len(mass))) if sensor_floors is None else [floor - 1 for floor in sensor_floors]
    described = None if described_n_per_m is None else np.atleast_1d(np.asarray(described_n_per_m, dtype=float))
    _check(shakings, mass, floors, described)

    if model not in MODEL_CHOICES:
        raise ModelError(f"model must be auto or shear, not {model!r}.", "model")
    heights = one_each("height_m", height_m, len(mass), "storey")
    walls = one_each("wall_mass_kg", wall_mass_kg if model == "auto" else 0.0, len(mass), "storey", "non-negative")
    uncertainty = usual_uncertainty_kg(mass)
    if mass_uncertainty_kg is not None:
        uncertainty = one_each("mass_uncertainty_kg", mass_uncertainty_kg, len(mass), "floor", "non-negative")
    proportions = np.ones(len(mass)) if described is None else described

    def outset(line_up_clocks: bool) -> _Outset:
        ready = prepare(shakings, floors, line_up_clocks=line_up_clocks)
        spectra = spectra_of_motion(ready.segments)
        found = peaks(spectra)
        everything = [transform(segment) for segment in ready.segments]
        top_hz = found[: len(mass)][-1].frequency_hz if found else spectra.frequency_hz[spectra.moving][-1]
        shifts_s = 0.0 if ready.lags_s is None else ready.lags_s
        layout = Instrumentation(mass, uncertainty, proportions, ready.floors, heights, walls, top_hz, shifts_s)
        return _Outset(ready, everything, spectra, found, starts(layout, spectra, found))

    def first_fit(given: _Outset) -> _FirstFit:
        fitted = plain_fit(given.everything, given.starts, given.spectra, given.peaks, shared_clock=shared_clock)
        return _FirstFit(given.ready, given.everything, *fitted)

    with reported_to(progress):
        stage("Taking the FFT", 0.0, 0.05)
        likelier = outset(line_up_clocks=not shared_clock)
        # Heavy damping, or a wave's way up a tall frame, passes for an offset between clocks. A fit must bear it out.
        as_stamped = None
        if likelier.ready.shifted:
            with suppress(ModelError):
                as_stamped = outset(line_up_clocks=False)
        if as_stamped and as_stamped.error() < CLEARLY_NEARER * likelier.error():
            likelier, as_stamped = as_stamped, None
        first = first_fit(likelier)
        if as_stamped and not first.plain.errors.fits:
            with suppress(ModelError):
                first = min(first, first_fit(as_stamped), key=_FirstFit.error)
        allowed: list[Block] = []
        if model == "auto":
            allowed += possible_effects(first.plain.candidate.layout)
        if model == "auto" and first.ready.lags_s is not None:
            allowed.append("timing")
        chosen = choose_model(first.likelihood, first.plain, allowed)

        stage("Working out the uncertainty", 0.9, 1.0)
        found = _result(chosen, first.alternatives, first.everything, first.ready.warnings)
        if model == "shear":
            return found
        known = ShearFrame(mass, found.stiffness_n_per_m, height_m=heights, wall_mass_kg=walls)
        return with_yielding_storeys(found, shakings, known, shared_clock=shared_clock)


def _result(
    chosen: ChosenModel, alternatives: Sequence[Candidate], everything: Sequence[FftBins], warnings: Sequence[str]
) -> Identification:
    final = chosen.final
    likeliest = chosen.likeliest.candidate
    spectra = chosen.likelihood.spectra
    matched = _matched(final, chosen.likelihood.peaks, spectra)
    spread = intervals(chosen, alternatives, matched)
    # A segment that was too short to be fitted has not been made ready for the amplitude curve.
    linear = replace(final, sway=None)
    frames = [final if final.sway and bins.segment in final.sway.records else linear for bins in everything]
    transfer = transfer_functions(frames, everything, spectra, final.frequencies_hz[-1])
    strays = verdict.unexplained_peaks(chosen, transfer)
    failures = [
        f"The fit failed, so the stiffness of the storeys cannot be determined: {reason}"
        for reason in verdict.failures(chosen, spread, strays)
    ]
    stiffness = chosen.frame.stiffness_n_per_m
    columns = likeliest.columns_n_per_m * likeliest.weighing.scale
    bounded = spread.undamped | spread.overdamped
    return Identification(
        frame=chosen.frame,
        model=tuple(name for effect, name in LISTED.items() if effect in chosen.effects),
        findings=() if failures else tuple(findings(chosen)),
        failures=tuple(failures),
        entered_mass_kg=final.layout.mass_kg,
        mass_uncertainty_kg=final.layout.mass_uncertainty_kg,
        stiffness_n_per_m=stiffness,
        statistical_ci95_n_per_m=stiffness * spread.statistical,
        model_allowance_n_per_m=stiffness * spread.model,
        mass_allowance_n_per_m=stiffness * spread.masses,
        scaled_together=final.layout.roof_alone,
        frequencies_hz=final.frequencies_hz,
        frequencies_ci95_hz=final.frequencies_hz * spread.frequency,
        damping_ratios=chosen.frame.damping_ratio,
        damping_ci95=final.damping_ratios * spread.damping,
        shapes=unit_shapes(chosen.reported.modes[1]),
        undetermined_storeys=verdict.numbered(spread.undetermined | bool(failures)),
        unexcited_modes=verdict.numbered(spread.unexcited | bounded),
        bounded_modes=verdict.numbered(bounded),
        sensor_floors=tuple(floor + 1 for floor in final.layout.floors),
        gains=final.gains,
        delays_s=final.lags_s,
        peaks=matched,
        transfer=transfer,
        misfit=chosen.misfit,
        refined=chosen.refined,
        likeliest_n_per_m=columns,
        likeliest_ci95_n_per_m=columns * spread.columns,
        sway_m_s2=typical_amplitude(everything, -1),
        sway_m=chosen.roof_sway.typical_m,
        sway_range_m=(chosen.roof_sway.low_m, chosen.roof_sway.high_m),
        diagnoses=chosen.diagnoses,
        force_misfit=chosen.force_misfit,
        warnings=(*failures, *warnings, *verdict.warnings(chosen, spread, strays, failed=bool(failures))),
    )


def _check(shakings: Sequence[Shaking], mass: Array, floors: Sequence[int], described: Array | None) -> None:
    if not shakings:
        raise ModelError("There is no shaking to calibrate from.")
    for name, values in (("mass_kg", mass), ("described_n_per_m", mass if described is None else described)):
        if values.shape != (len(mass),) or not (np.isfinite(values) & (values > 0)).all():
            raise ModelError(f"{name} must have one positive value for each floor.", name)
    if not floors or list(floors) != sorted(set(floors)) or floors[0] < 0 or floors[-1] >= len(mass):
        raise ModelError(
            f"sensor_floors must rise from 1 to at most {len(mass)}, with no floor twice.", "sensor_floors"
        )
    for shaking in shakings:
        if np.shape(shaking.floors_m_s2) != (len(shaking.table_m_s2), len(floors)) or not shaking.dt_s > 0:
            raise ModelError(
                f"A shaking needs a positive dt_s, and floors_m_s2 of shape (samples, {len(floors)}) beside "
                "table_m_s2. Use sensor_floors if some floors have no sensor.",
                "dt_s",
                "floors_m_s2",
                "table_m_s2",
                "sensor_floors",
            )


def _matched(candidate: Candidate, found: Sequence[Peak], spectra: Spectra) -> tuple[Peak | None, ...]:
    """Each mode's measured peak: the tallest of those that are most like it in frequency and shape."""
    matched: list[Peak | None] = [None] * candidate.layout.storeys
    shapes = candidate.modes[1][list(candidate.layout.floors)]
    power = spectra.power[:, 1:].sum(axis=1)
    for peak in sorted(found, key=lambda peak: float(np.interp(peak.frequency_hz, spectra.frequency_hz, power))):
        alike = (peak.shape @ shapes) ** 2 / ((peak.shape @ peak.shape) * (shapes**2).sum(axis=0) + 1e-30)
        distance = np.abs(np.log(candidate.frequencies_hz / peak.frequency_hz)) + (1 - alike) / 2
        if distance.min() < NEAR_PEAK:
            matched[int(distance.argmin())] = peak
    return tuple(matched)

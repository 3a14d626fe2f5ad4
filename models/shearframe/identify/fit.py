"""Each storey's stiffness and each mode's damping, from measured shaking and the known masses."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from shearframe.arguments import Array, ModelError
from shearframe.identify import verdict
from shearframe.identify.drift import DriftErrors
from shearframe.identify.estimate import FrameEstimate, estimate
from shearframe.identify.model import Candidate, FftBins, FrequencyResponse, Instrumentation, transform
from shearframe.identify.prepare import prepare
from shearframe.identify.result import Identification, TransferFunctions
from shearframe.identify.shaking import Segment, Shaking
from shearframe.identify.solver import errors_in_variables, evaluate
from shearframe.identify.spectra import Peak, Spectra, peaks, welch
from shearframe.identify.start import starts, tuned

WORTH_REFINING = 0.05  # drift nrmse beyond the noise; below it, the likeliest frame is also the best overlay
NEAR_PEAK = 0.25


def identify(
    shakings: Shaking | Sequence[Shaking],
    mass_kg: ArrayLike,
    *,
    sensor_floors: Sequence[int] | None = None,
    described_n_per_m: ArrayLike | None = None,
    shared_clock: bool = True,
    progress: Callable[[str, float], None] = lambda stage, fraction: None,
) -> Identification:
    """Fit a frame to one shaking or several, with no starting guess.

    Args:
        shakings: The measured accelerations.
        mass_kg: Each floor's mass, lowest first. An error here passes straight into the stiffness.
        sensor_floors: Where the sensors are, from 1, when some floors have none.
        described_n_per_m: Never needed. It chooses among frames that fit equally well.
        shared_clock: False for loggers that each keep their own time.
        progress: Called with the name of each stage and the fraction done.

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

    progress("Taking the FFT", 0.0)
    ready = prepare(shakings, floors, shared_clock=shared_clock)
    layout = Instrumentation(mass, ready.floors)
    spectra = welch(ready.segments)
    if not spectra.moving.any():
        raise ModelError(
            "The building hardly moved: the sensors show only noise. Shake it harder, or widen the window."
        )
    found = peaks(spectra)
    everything = [transform(segment) for segment in ready.segments]

    progress("Fitting stiffness and damping", 0.15)
    guesses = starts(layout, spectra, found, described)
    likeliest = estimate(everything, guesses, spectra, described, shared_clock=shared_clock)
    matched = _matched(likeliest.candidate, found, spectra)

    progress("Refining for drift", 0.7)
    drift = DriftErrors(likeliest.parts, float(likeliest.candidate.frequencies_hz[0]) / 3)
    final = _refined(likeliest, drift, matched)

    progress("Working out the uncertainty", 0.9)
    misfit = float(drift.unexplained(final, likeliest.errors.noise).max())
    spread = verdict.spread(likeliest, final, matched, misfit)
    unexplained = verdict.unexplained_peaks(final, found, matched, spectra)
    shapes = final.modes[1]
    roof = np.concatenate([part.accel_m_s2[:, -1] for part in ready.segments])
    return Identification(
        stiffness_n_per_m=final.stiffness_n_per_m,
        stiffness_ci95_n_per_m=final.stiffness_n_per_m * spread.stiffness,
        frequencies_hz=final.frequencies_hz,
        frequencies_ci95_hz=final.frequencies_hz * spread.frequency,
        damping_ratios=final.damping_ratios,
        damping_ci95=final.damping_ratios * spread.damping,
        shapes=(shapes / shapes[np.abs(shapes).argmax(axis=0), range(layout.storeys)]).T,
        undetermined_storeys=spread.undetermined,
        unexcited_modes=spread.unexcited,
        sensor_floors=tuple(floor + 1 for floor in layout.floors),
        gains=final.gains,
        delays_s=final.delays_s,
        peaks=matched,
        transfer=_transfer(final, ready.segments, everything, spectra),
        misfit=misfit,
        refined=final is not likeliest.candidate,
        likeliest_n_per_m=likeliest.candidate.stiffness_n_per_m,
        likeliest_ci95_n_per_m=likeliest.candidate.stiffness_n_per_m * spread.likeliest,
        sway_m_s2=float(np.sqrt(np.sum(roof**4) / np.sum(roof**2))),
        warnings=(*ready.warnings, *verdict.warnings(likeliest, final, spread, misfit), *unexplained),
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


def _refined(likeliest: FrameEstimate, drift: DriftErrors, matched: Sequence[Peak | None]) -> Candidate:
    start = likeliest.candidate
    unexplained = drift.unexplained(start, likeliest.errors.noise)
    if likeliest.errors.fits or np.sqrt(np.mean(unexplained**2)) < WORTH_REFINING:
        return start
    peaks_hz = np.array(
        [own if peak is None else peak.frequency_hz for own, peak in zip(start.frequencies_hz, matched, strict=True)]
    )
    if likeliest.gain_at_bound.any():
        start = start.with_true_sensors()  # those gains stood in for the model's own error
    return drift.refine([start, tuned(start, peaks_hz)], peaks_hz, likeliest.prior)


def _transfer(
    final: Candidate, parts: Sequence[Segment], everything: Sequence[FftBins], spectra: Spectra
) -> TransferFunctions:
    modelled = []
    for part, bins in zip(parts, everything, strict=True):
        transient = evaluate(final, [bins], errors_in_variables)[1][0]
        spectrum = np.pad(FrequencyResponse(final, bins).predicted(transient), ((1, 0), (0, 0)))
        count = len(part.accel_m_s2)
        floors = np.fft.irfft(spectrum, count, axis=0) * np.sqrt(count / part.dt_s)
        modelled.append(replace(part, accel_m_s2=np.column_stack([part.accel_m_s2[:, 0], floors])))
    shown = spectra.frequency_hz <= 1.5 * final.frequencies_hz[-1]
    measured = spectra.transfer[shown]
    fitted = welch(modelled).transfer[shown]
    return TransferFunctions(spectra.frequency_hz[shown], measured, fitted, spectra.coherence[shown])

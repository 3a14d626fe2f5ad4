"""Starting points that come from the data, so that the description of the building need not be any good."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import least_squares, linear_sum_assignment

from shearframe.arguments import Array
from shearframe.identify.candidate import JOINT_SCALE, Candidate, Instrumentation
from shearframe.measure.peaks import Peak
from shearframe.measure.spectra import Spectra

SCATTER = 0.6  # of ln stiffness, among the starts that stand in for missing sensors
DISTINCT = 0.03
TRIAL_JOINT_RATIOS = (8.0, 40.0)


def starts(layout: Instrumentation, spectra: Spectra, found: Sequence[Peak]) -> list[Candidate]:
    """Storey equilibrium where every floor has a sensor; else a spread of buildings that have the measured peaks."""
    guesses = [layout.proportions, np.ones(layout.storeys)]
    if not layout.complete:
        guesses += list(_scattered(layout))
    peaks_hz = np.array([peak.frequency_hz for peak in found])
    if not found:
        # The shaking missed every resonance, so try first modes on both sides of it.
        middle_hz = np.average(spectra.frequency_hz, weights=spectra.power[:, 1:].sum(axis=1))
        frames = [_scaled(layout, guesses[0], factor * middle_hz) for factor in (0.3, 0.6, 1.5, 3, 6)]
    elif layout.complete:
        frames = [tuned(_scaled(layout, guesses[0], peaks_hz[0]), peaks_hz)]
    else:
        frames = [tuned(_scaled(layout, guess, peaks_hz[0]), peaks_hz) for guess in guesses]
    if layout.complete:
        balanced = _equilibrium(layout, spectra)
        frames = [balanced, *([tuned(balanced, peaks_hz)] if found else []), *frames]
    return distinct(frames)


def jointed_starts(plain: Candidate, spectra: Spectra, found: Sequence[Peak]) -> list[Candidate]:
    """Frames with loose joints and with tight ones. The plain fit of such a frame can be far off, so it is only one."""
    layout = plain.layout
    patterns = [np.ones(layout.storeys), plain.columns_n_per_m]
    if layout.complete:
        patterns.append(_equilibrium(layout, spectra).columns_n_per_m)
    peaks_hz = np.array([peak.frequency_hz for peak in found])
    frames = []
    for ratio in TRIAL_JOINT_RATIOS:
        for pattern in patterns:
            frame = Candidate.of(layout, pattern).with_block("joints", JOINT_SCALE / ratio)
            frame = frame.at_frequency(plain.frequencies_hz[0])
            frames.append(tuned(frame, peaks_hz) if found else frame)
    return distinct(frames)


def isospectral(candidate: Candidate) -> list[Candidate]:
    """Other buildings with the same masses and the very same frequencies."""
    target_hz = candidate.frequencies_hz
    frames = [
        tuned(_scaled(candidate.layout, guess, target_hz[0]), target_hz) for guess in _scattered(candidate.layout)
    ]
    same = [frame for frame in frames if np.allclose(frame.frequencies_hz, target_hz, rtol=0.01)]
    return [candidate.with_columns(frame.columns_n_per_m) for frame in distinct([candidate, *same])[1:]]


def distinct(frames: Sequence[Candidate]) -> list[Candidate]:
    """The frames, without any whose columns are nearly those of an earlier one."""
    kept: list[Candidate] = []
    for frame in frames:
        if not any(np.allclose(frame.columns_n_per_m, other.columns_n_per_m, rtol=DISTINCT) for other in kept):
            kept.append(frame)
    return kept


def _scattered(layout: Instrumentation) -> Array:
    count = min(12 * (layout.storeys - 1), 36)
    logs = np.random.default_rng(0).normal(0, SCATTER, (count, layout.storeys))
    # Frames that taper steeply either way, which chance seldom draws
    taper = np.linspace(-1, 1, layout.storeys)
    return np.exp(np.vstack([logs, taper, -taper]))


def _equilibrium(layout: Instrumentation, spectra: Spectra) -> Candidate:
    """Each storey's spring carries the inertia of all the floors above it: k (A_i − A_{i−1}) = ω² Σ m A."""
    bins = spectra.moving if spectra.moving.any() else slice(None)
    motion = spectra.deflection[bins]
    squared = (2 * np.pi * spectra.frequency_hz[bins, None]) ** 2
    shear = squared * np.cumsum((motion[:, 1:] * layout.mass_kg)[:, ::-1], axis=1)[:, ::-1]
    drift = np.diff(motion, axis=1)
    weight = np.log1p(spectra.power[bins, 1:].mean(axis=1, keepdims=True) / spectra.noise) / squared
    work = np.abs((weight * drift.conj() * shear).real.sum(axis=0))
    return Candidate.of(layout, np.maximum(work / ((weight * np.abs(drift) ** 2).sum(axis=0) + 1e-30), 1e-9))


def _scaled(layout: Instrumentation, pattern: Array, first_hz: float) -> Candidate:
    return Candidate.of(layout, pattern).at_frequency(first_hz)


def tuned(frame: Candidate, peaks_hz: Array) -> Candidate:
    """The nearest building whose modes lie on the peaks nearest to them."""
    modes, chosen = linear_sum_assignment(np.log(frame.frequencies_hz[:, None] / peaks_hz) ** 2)
    reluctance = 0.01 * np.eye(frame.layout.storeys)

    def moved(change: Array) -> Candidate:
        return frame.with_columns(frame.columns_n_per_m * np.exp(np.clip(change, -5, 5)))

    found = least_squares(
        lambda change: np.r_[np.log(moved(change).frequencies_hz[modes] / peaks_hz[chosen]), reluctance @ change],
        np.zeros(frame.layout.storeys),
        lambda change: np.r_[moved(change).energy_fractions[modes] / 2, reluctance],
        method="lm",
        ftol=1e-4,
    )
    return moved(found.x)

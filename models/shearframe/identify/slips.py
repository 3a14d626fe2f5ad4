"""A bearing that slides, as one more effect: tried where the fit is poor, and kept if it predicts what was left out."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from shearframe.arguments import Array
from shearframe.fitted import SlipFit
from shearframe.frame import ShearFrame
from shearframe.identify.guard import guarded
from shearframe.identify.in_time import NO_FIT, Overlay, TimeFit, fit_in_time
from shearframe.identify.intervals import UNKNOWN_STIFFNESS
from shearframe.identify.parts import part_finding, part_fit
from shearframe.identify.progress import reported_to, stage
from shearframe.identify.result import Identification
from shearframe.identify.shaking import Shaking, segments
from shearframe.identify.verdict import POOR_FIT
from shearframe.measure.spectra import Segment
from shearframe.parts import Isolator, Slip

SLIPS_AT = np.geomspace(0.03, 0.75, 5)  # of the peak drift
FIRST_STRENGTH = 0.04  # of each slider, over the linear spring's force at the peak
STOREY_WEIGHT = 0.1  # on a bearing, the storeys' own drift is small and noisy
TRIAL_SCALES = np.geomspace(1 / 30, 30, 13)  # of the described storeys


@guarded
def with_sliding_bearing(
    found: Identification,
    shakings: Sequence[Shaking],
    levels: Sequence[str],
    *,
    frame_known: bool,
    progress: Callable[[str, float], None],
) -> Identification:
    """The result of `identify_parts`, with a bearing that slides if that earns its place.

    If that fit failed, and the frame is not known from a calibration, its storeys are scaled together.
    ``progress`` goes on from where that fit's ended.
    """
    if found.frame.isolator is None or found.frame.damper or not (found.failures or found.misfit > POOR_FIT):
        return found
    with reported_to(progress):
        stage("Trying a bearing that slides", 0.9, 1.0)
        return _tried(found, shakings, levels, scaled=bool(found.failures) and not frame_known)


def _tried(found: Identification, shakings: Sequence[Shaking], levels: Sequence[str], scaled: bool) -> Identification:
    frame = replace(found.frame, slips=tuple(slip for slip in found.frame.slips if slip.storey))
    raft_kg = float(frame.level_mass_kg[0])
    parts = [segment for shaking in shakings for segment in segments(shaking)]
    sensors = [frame.levels.index(level) for level in levels]
    weights = np.r_[1.0, np.full(len(sensors) - 1, STOREY_WEIGHT)]
    swing_hz = _swing_hz(parts)
    overlay = Overlay(parts, sensors, swing_hz, weights)
    peak_m = float(np.abs(overlay.drift_m[:, 0]).max())
    omega = 2 * np.pi * swing_hz
    spring, critical = frame.level_mass_kg.sum() * np.array([omega**2, 2 * omega])

    def linear(vector: Array) -> ShearFrame:
        stiffness, damping, scale = np.exp(vector)
        bearing = Isolator(raft_kg, spring * stiffness, critical * damping)
        storeys = frame.stiffness_n_per_m * (scale if scaled else 1.0)
        return replace(frame, stiffness_n_per_m=storeys, isolator=bearing)

    trials = [np.log([1.0, 0.15, scale]) for scale in (TRIAL_SCALES if scaled else [1.0])]
    start = min(trials, key=lambda vector: overlay.costs(linear(vector)).sum())
    low, high = np.log([[0.02, 1e-3, 1e-2], [50.0, 3.0, 1e2]])
    plain = fit_in_time(overlay, linear, start, (low, high))

    def sliding(vector: Array) -> ShearFrame:
        factor, slips = _iwan(vector[2:], peak_m)
        sticking = linear(np.r_[plain.vector[0] + np.log(factor), vector[:2]])
        return replace(sticking, slips=(*slips, *frame.slips))

    shared = np.column_stack([np.clip(plain.vector - [0, 1, 0], low, high), low, high])[1:]
    start, low, high = np.vstack([shared, (-0.3, -4.0, 2.0), *[(FIRST_STRENGTH, 0.0, 2.0)] * len(SLIPS_AT)]).T
    fit = fit_in_time(overlay, sliding, start, (low, high))
    slides = fit.predicts_better(plain.blind_costs)
    misfit = float(overlay.nrmse(fit.frame if slides else plain.frame)[0])
    if found.failures:
        if misfit > NO_FIT or plain.ci95[0] > UNKNOWN_STIFFNESS or not (slides or scaled):
            return found
        found = _mended(found, plain, float(overlay.nrmse(plain.frame)[0]), scaled)
    return _with_slips(found, fit.frame, peak_m, misfit) if slides else found


def _iwan(unknowns: Array, peak_m: float) -> tuple[float, list[Slip]]:
    """A spring beside sliders: their whole stiffness over the linear spring's, and the shares that slip.

    The unknowns are ln of the spring that holds, and then each slider's strength over the linear force at the peak.
    """
    sliders = unknowns[1:] / SLIPS_AT
    factor = float(np.exp(unknowns[0]) + sliders.sum())
    shares = zip((sliders / factor).tolist(), (SLIPS_AT * peak_m).tolist(), strict=True)
    return factor, [Slip(0, share, drift_m) for share, drift_m in shares if share > 0]


def _swing_hz(parts: Sequence[Segment]) -> float:
    """On a bearing the floors swing as one, so this is the median frequency of their mean acceleration's power."""
    part = max(parts, key=lambda part: np.sum(part.accel_m_s2[:, 1:] ** 2))
    power = np.cumsum(np.abs(np.fft.rfft(part.accel_m_s2[:, 1:].mean(axis=1))) ** 2)
    return max(int(np.searchsorted(power, power[-1] / 2)), 1) / part.duration_s


def _mended(found: Identification, plain: TimeFit, misfit: float, scaled: bool) -> Identification:
    """A failed fit of a bearing, with the spring and dashpot that were fitted in time. Their misfit widens both."""
    frame = plain.frame
    link = np.array([frame.level_stiffness_n_per_m[0], frame.dashpots_n_s_per_m[0]])
    part = part_fit(frame, "isolator", link, plain.relative_ci95[:2] + misfit)
    guessed = (
        "The storeys did not fit as the rig describes them, so they were scaled together to suit the bearing, and "
        "their drift is only a guess. To measure them, calibrate the bare frame first."
    )
    poor = [f"A spring and a dashpot alone miss {misfit:.0%} of the bearing's travel."] if misfit > POOR_FIT else []
    return replace(
        found,
        frame=frame,
        parts=(part,),
        failures=(),
        findings=(part_finding(part),),
        warnings=(guessed, *poor) if scaled else tuple(poor),
        misfit=misfit,
        scaled_together=scaled,
        stiffness_n_per_m=frame.stiffness_n_per_m,
        frequencies_hz=frame.bare_modes[0] / (2 * np.pi),
    )


def _with_slips(found: Identification, frame: ShearFrame, peak_m: float, misfit: float) -> Identification:
    slipping = SlipFit.of(frame, travel_m=peak_m)
    findings = (
        f"The bearing slides. With that the model misses {misfit:.0%} of the travel, without it {found.misfit:.0%}.",
        f"The model holds up to a travel of {1000 * peak_m:.3g} mm, as measured. It cannot predict a permanent set.",
        "The tables, curves and warnings are those of the nearest model in which nothing slips. The calibrated rig "
        "has the slips, and the higher stiffness from before they start.",
    )
    return replace(found, model=(*found.model, "slips"), slipping=slipping, findings=(*found.findings, *findings))

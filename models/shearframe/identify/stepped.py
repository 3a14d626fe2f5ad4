"""Storeys that are fitted in time, because they yield: their unknowns, and what such a fit found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from shearframe.arguments import Array, Mask
from shearframe.fitted import SlipFit, StoreyYield
from shearframe.frame import ShearFrame
from shearframe.identify.choice import LEAST_DELAY_S, WORTH_REFINING
from shearframe.identify.drift import TRIAL_JOINT_RATIO
from shearframe.identify.findings import joints_finding, timing_finding
from shearframe.identify.in_time import Overlay, TimeFit, fit_in_time
from shearframe.identify.intervals import UNKNOWN_DAMPING, UNKNOWN_STIFFNESS
from shearframe.identify.priors import DAMPING_LIMITS, GAIN_SPREAD, timing_belief
from shearframe.identify.result import Identification, TransferFunctions, unit_shapes
from shearframe.identify.verdict import POOR_FIT, listed, numbered
from shearframe.measure.spectra import Segment, welch
from shearframe.parts import Slip

FIRST_DAMPING = 0.02
FIRST_ROUNDING = 0.4
MOST_HARDENING = 0.9
MOST_ROUNDING = 0.9
JOINT_RATIOS = (0.5, 1000.0)
REACH = 1.5  # in ln, of a stiffness or a strength from its start
DAMPING_REACH = 0.2  # how far a damping ratio may be wrong, in units of the misfit
NEAR_PEAK = 0.15  # in ln frequency


class Unknowns(NamedTuple):
    """The runs of a vector. Those of an effect that is not fitted are empty."""

    stiffness: Array  # ln of each storey's
    damping: Array  # ln of each mode's ratio
    strength: Array  # ln of the yield shear of each storey that yields
    hardening: Array  # its ratio
    joints: Array  # ln of the joint ratio
    rounding: Array  # the fraction of the drift at yield by which a third of a storey yields sooner, and a third later


@dataclass(frozen=True, eq=False)
class Storeys:
    """What is fitted of a frame whose masses are ``known``."""

    known: ShearFrame
    yields: Mask
    joints: bool = False
    rounding: bool = False

    def split(self, vector: Array) -> Unknowns:
        sizes = [*np.repeat([self.known.floors, self.yields.sum()], 2), self.joints]
        return Unknowns(*np.split(vector, np.cumsum(sizes)))

    def frame(self, vector: Array) -> ShearFrame:
        found = self.split(vector)
        stiffness = np.exp(found.stiffness)
        factors = np.r_[1 - found.rounding, 1.0, 1 + found.rounding]
        drifts_m = np.outer(np.exp(found.strength) / stiffness[self.yields], factors).tolist()
        each = zip(numbered(self.yields), ((1 - found.hardening) / len(factors)).tolist(), drifts_m, strict=True)
        return replace(
            self.known,
            stiffness_n_per_m=stiffness,
            damping_ratio=np.exp(found.damping),
            joint_ratio=np.exp(found.joints[0]) if self.joints else None,
            slips=tuple(Slip(storey, share, drift_m) for storey, share, own_m in each for drift_m in own_m),
        )

    def start(self, stiffness_n_per_m: Array, strength_n: Array, hardening: Array) -> Array:
        """A vector for rigid joints and sharp corners, from values for every storey."""
        logs = np.log(np.r_[stiffness_n_per_m, np.full(self.known.floors, FIRST_DAMPING), strength_n[self.yields]])
        return np.asarray(np.r_[logs, np.clip(hardening[self.yields], 0.02, MOST_HARDENING - 0.1)])

    def fitted(self, overlay: Overlay, start: Array) -> TimeFit:
        bounds = np.column_stack([start - REACH, start + REACH])
        each = self.split(bounds)
        each.damping[:] = np.log(DAMPING_LIMITS)
        each.hardening[:] = 0.0, MOST_HARDENING
        each.joints[:] = np.log(JOINT_RATIOS)
        each.rounding[:] = 0.0, MOST_ROUNDING
        return fit_in_time(overlay, self.frame, start, (bounds[:, 0], bounds[:, 1]))


def with_further_effects(storeys: Storeys, fit: TimeFit, overlay: Overlay) -> tuple[Storeys, TimeFit]:
    """Try joints that turn and then rounded loops, while the fit is poor. Each is kept if it predicts better."""

    def better(richer: Storeys, start: float) -> tuple[Storeys, TimeFit]:
        if overlay.misfit(fit.frame) <= WORTH_REFINING:
            return storeys, fit
        trial = richer.fitted(overlay, np.r_[fit.vector, start])
        return (richer, trial) if trial.predicts_better(fit.blind_costs) else (storeys, fit)

    if storeys.known.floors > 1:
        storeys, fit = better(replace(storeys, joints=True), np.log(TRIAL_JOINT_RATIO))
    return better(replace(storeys, rounding=True), FIRST_ROUNDING)


def overlay_of(parts: Sequence[Segment], near: ShearFrame, *, shared_clock: bool) -> Overlay:
    """For a sensor on every floor of a frame like this one."""
    first_hz, top_hz = near.bare_modes[0][[0, -1]] / (2 * np.pi)
    delay_s = timing_belief(max(part.dt_s for part in parts), shared_clock)[1] / 1000
    floors = near.floors
    return Overlay(parts, range(floors), first_hz, np.ones(floors), top_hz=top_hz, sensor_spread=(GAIN_SPREAD, delay_s))


def stepped_result(linear: Identification, storeys: Storeys, fit: TimeFit, overlay: Overlay) -> Identification:
    """What the fit found. Of the linear one it keeps only the masses as entered, and the measured peaks and sway."""
    frame = replace(fit.frame, slips=())
    stiffness = frame.stiffness_n_per_m
    misfit = overlay.misfit(fit.frame)
    statistical, damping = storeys.split(fit.relative_ci95)[:2]
    by_masses = float(linear.mass_uncertainty_kg.sum() / linear.entered_mass_kg.sum())
    undetermined = numbered(statistical > UNKNOWN_STIFFNESS)
    unexcited = numbered(damping > UNKNOWN_DAMPING)
    omega, shapes = frame.bare_modes
    frequencies_hz = omega / (2 * np.pi)
    gains, delays_s = overlay.sensors(fit.frame)
    # Misfit turns the phase too, by about that many radians.
    late = np.abs(np.diff(delays_s, prepend=0)).max() > max(LEAST_DELAY_S, misfit / omega[0])
    peak_m = overlay.peak_drift_m(fit.frame)
    sway_m = float(np.abs(overlay.drift_m.sum(axis=1)).max())

    shown_hz = linear.transfer.frequency_hz[-1]
    transfer = TransferFunctions.of(welch(overlay.segments), overlay.predicted(fit.frame), shown_hz)

    findings = [joints_finding(frame)] if storeys.joints else []
    if late:
        findings.append(timing_finding(range(frame.floors), delays_s))
    warnings = []
    if misfit > POOR_FIT:
        warnings.append(
            f"The fitted frame misses {misfit:.0%} of the drift in one storey. The intervals are wider for it."
        )
    if undetermined:
        warnings.append(
            f"The stiffness of {listed('storey', undetermined)} cannot be determined. Shake through every mode."
        )
    if unexcited:
        warnings.append(f"The damping of {listed('mode', unexcited)} hardly shows in this shaking, so it is a guess.")
    return replace(
        linear,
        frame=frame,
        model=("joints",) * storeys.joints + ("timing",) * bool(late),
        findings=tuple(findings),
        failures=(),
        warnings=tuple(warnings),
        stiffness_n_per_m=stiffness,
        statistical_ci95_n_per_m=stiffness * statistical,
        model_allowance_n_per_m=stiffness * misfit,
        mass_allowance_n_per_m=stiffness * by_masses,
        frequencies_hz=frequencies_hz,
        frequencies_ci95_hz=frequencies_hz * (statistical + misfit).max() / 2,
        damping_ratios=frame.damping_ratio,
        damping_ci95=frame.damping_ratio * damping + DAMPING_REACH * misfit,
        shapes=unit_shapes(shapes),
        undetermined_storeys=undetermined,
        unexcited_modes=unexcited,
        bounded_modes=(),
        gains=gains,
        delays_s=delays_s,
        peaks=tuple(
            peak if peak and abs(np.log(peak.frequency_hz / own_hz)) < NEAR_PEAK else None
            for peak, own_hz in zip(linear.peaks, frequencies_hz, strict=True)
        ),
        transfer=transfer,
        misfit=misfit,
        refined=True,
        likeliest_n_per_m=frame.column_stiffness_n_per_m,
        likeliest_ci95_n_per_m=frame.column_stiffness_n_per_m * (statistical + misfit),
        sway_m=None,
        sway_range_m=linear.sway_range_m and (min(linear.sway_range_m[0], sway_m), sway_m),
        diagnoses=(),
        force_misfit=np.full(frame.floors, misfit),
        slipping=_slip_fit(storeys, fit, peak_m, misfit, by_masses),
    )


def _slip_fit(storeys: Storeys, fit: TimeFit, peak_m: Array, misfit: float, by_masses: float) -> SlipFit:
    frame = fit.frame
    found = storeys.split(fit.vector)
    ci95 = storeys.split(fit.ci95)
    shear_n = np.exp(found.strength)
    ductility = (peak_m * frame.stiffness_n_per_m)[storeys.yields] / shear_n
    # A rounded loop may still be bending where the shaking left off. Its two slopes would then meet higher.
    unseen = storeys.rounding * found.hardening / np.maximum(ductility - 1, 1)
    allowance = misfit + unseen * (ductility - 1) + by_masses + GAIN_SPREAD  # no fit shows the table sensor's gain
    shear_ci95_n = shear_n * (storeys.split(fit.relative_ci95).strength + allowance)
    hardening_ci95 = ci95.hardening + misfit + unseen
    rows = np.column_stack([shear_n, shear_ci95_n, found.hardening, hardening_ci95, ductility]).tolist()
    return SlipFit.of(
        frame,
        storeys=tuple(StoreyYield(storey, *row) for storey, row in zip(numbered(storeys.yields), rows, strict=True)),
        drift_m=tuple(peak_m.tolist()),
    )

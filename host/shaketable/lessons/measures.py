"""What a lesson can ask of a step. All of it comes from the sensors, but for the forecasts."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.fft import next_fast_len

from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.drift import setup_of
from shaketable.analysis.ranges import ROOF_SWAY, drift_name, known_mm, largest, range_cautions
from shaketable.analysis.response import ringing, roof_displacement
from shaketable.analysis.scores import nrmse
from shaketable.analysis.structure import Structure
from shaketable.analysis.traces import DriftTrace, noise_rms_m_s2
from shaketable.analysis.tracing import aligned_acceleration, measured_mode
from shaketable.core.arrays import Array, peak
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2, TICK_HZ
from shaketable.lessons.description import Step
from shaketable.motion import REST_AFTER_S, Plan
from shaketable.rig import TABLE, Rig
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration
from shaketable.workflows.changes import Changes
from shaketable.workflows.pluck import Pluck
from shearframe.measure.drift import Allowance, Cause, Peak
from shearframe.measure.drift.peak import RANGE_SIGMAS
from shearframe.measure.first_mode import Resonance
from shearframe.measure.spectra import fourier_amplitude, sine_amplitude

NAN = math.nan
MOTOR_MARGIN_S = 4.5  # at the end of its run, in which a simulated motor stops and the building rings
_HANN_BINS = 1.5  # the width of noise that one bin gathers behind that window
_SPEED_TOLERANCE = 0.3  # how far from the speed asked for a motor that is set by hand may run


@dataclass(eq=False)
class Observation:
    """What one step found. Without a run, nothing was measured: the step was a forecast, or was left out."""

    step: Step
    described: Rig | None = None  # with the model as it was before the lesson improved it
    run: Run | None = None
    drive_hz: float | None = None  # of a sine or a motor
    band_hz: tuple[float, float] | None = None  # of a sweep
    pluck: Pluck | None = None
    calibration: Calibration | None = None
    changes: Changes | None = None
    model: Rig | None = None  # of a forecast
    plan: Plan | None = None  # of a forecast
    forecast_m: float = NAN  # the largest drift, by the present model
    described_forecast_m: float = NAN
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def comparison(self) -> Comparison:
        assert self.run is not None
        return compare(self.run)

    @cached_property
    def described_comparison(self) -> Comparison:
        return compare(self.comparison.run, self.described)

    @cached_property
    def sway_m(self) -> Array:
        """The roof against the table."""
        roof = roof_displacement(self.comparison)
        return np.zeros(self.comparison.run.samples) if roof is None else roof.measured_m

    @cached_property
    def roof_m_s2(self) -> Array:
        floors = [trace.measured_m_s2 for trace in self.comparison.accelerations if trace.level != "damper"]
        return floors[-1] if floors else np.full(self.comparison.run.samples, NAN)

    @cached_property
    def _unfiltered(self) -> tuple[Array, Array]:
        """The table's acceleration and the roof's."""
        run = self.run
        assert run is not None
        measured = aligned_acceleration(run)
        roof = [level for level in run.levels if level != "damper"][-1]
        table = measured[:, run.levels.index(TABLE)] if TABLE in run.levels else np.zeros(run.samples)
        return table, measured[:, run.levels.index(roof)]

    def wave_hz(self) -> float:
        """The frequency of a sine or a motor, from the wave itself."""
        run = self.run
        assert run is not None
        by_motor = self.step.do == "motor"
        wave, rate_hz = (self.roof_m_s2, run.rate_hz) if by_motor else (run.motion["target_m_s2"], TICK_HZ)
        frequency_hz, amplitude = sine_amplitude(wave, rate_hz, np.hanning(len(wave)), next_fast_len(64 * len(wave)))
        return float(frequency_hz[amplitude.argmax()])

    @cached_property
    def steady(self) -> tuple[float, Peak | None]:
        """The frequency and amplitude of the sway late in a sine or a motor's run, from one FFT bin."""
        if self.drive_hz is None:
            return NAN, None
        table, roof = self._unfiltered
        run = self.comparison.run
        by_motor = self.step.do == "motor"
        end = len(roof) - round((MOTOR_MARGIN_S if by_motor else REST_AFTER_S + 2 / self.drive_hz) * run.rate_hz)
        late = np.array([roof - table, table, roof])[:, end // 2 : end]
        count = late.shape[1]
        frequency_hz, amplitudes = sine_amplitude(late, run.rate_hz, np.hanning(count), 32 * count)
        off = np.abs(frequency_hz / self.drive_hz - 1)
        fft_bin = np.argmax(np.where(off < _SPEED_TOLERANCE, amplitudes[0], 0)) if by_motor else np.argmin(off)
        found_hz = float(frequency_hz[fft_bin])
        if TABLE not in run.levels and not by_motor:
            return found_hz, None
        squared = (2 * np.pi * found_hz) ** 2
        sway_m, table_m, roof_m = amplitudes[:, fft_bin] / squared
        gain_error = setup_of(run.manifest, tuple(drift.span for drift in self.comparison.drifts)).gain_error
        gains_m = RANGE_SIGMAS * gain_error * math.hypot(table_m, roof_m)
        noise_m = RANGE_SIGMAS * noise_rms_m_s2(roof - table, run.rate_hz, _HANN_BINS * run.rate_hz / count) / squared
        errors = [Allowance(Cause.GAINS, gains_m, gains_m), Allowance(Cause.NOISE, noise_m, noise_m)]
        return found_hz, Peak.of(sway_m, errors)

    @cached_property
    def response(self) -> tuple[Array, Array]:
        """A sweep's frequencies, and the roof's acceleration over the table's at each."""
        run = self.run
        assert run is not None and self.band_hz is not None
        table, roof = self._unfiltered
        if TABLE not in run.levels:
            table = run.motion["target_m_s2"]
        size = next_fast_len(8 * len(roof), real=True)
        frequency_hz, table_fft = fourier_amplitude(table, run.rate_hz, size)
        _, roof_fft = fourier_amplitude(roof, run.rate_hz, size)
        inside = (self.band_hz[0] <= frequency_hz) & (frequency_hz <= self.band_hz[1])
        table_fft = table_fft[inside]
        roof_fft = roof_fft[inside]
        # Over less than a resonance's width, to quieten the noise where the building hardly answers.
        blur = np.hanning(15)
        gain = np.convolve(table_fft * roof_fft, blur, "same") / np.convolve(table_fft**2, blur, "same")
        return frequency_hz[inside].astype(float), gain

    @property
    def natural_hz(self) -> float:
        if self.calibration:
            return self.calibration.frequencies_hz[0]
        if self.pluck:
            return self.pluck.decay.frequency_hz
        if self.step.do not in ("push", "sweep"):
            return NAN
        fitted_hz = NAN if self.mode is None else self.mode.frequency_hz
        if self.step.do == "push" or math.isfinite(fitted_hz):
            return fitted_hz
        # With no sensor on the table, or joints that rub, the top of the drawn curve is all that there is to read.
        frequency_hz, gain = self.response
        return float(frequency_hz[gain.argmax()])

    @cached_property
    def mode(self) -> Resonance | Structure | None:
        """What the table's sensor and the roof's show. Marking a class's handouts would wait for whole comparisons."""
        assert self.run is not None
        return measured_mode(self.run) if self.run.manifest.positions is None else self.comparison.structure

    @property
    def amplification(self) -> float:
        structure = self.comparison.structure
        return NAN if structure is None else structure.amplification

    @property
    def played(self) -> str:
        """The table's motion, in words."""
        motion = self.run.manifest.motion if self.run else None
        return motion.name if motion and motion.recipe.get("kind") != "still" else ""

    def checked(self, name: str, found: Peak) -> Peak:
        """A peak that a result rests on. If it is not resolved, the step's warnings say why."""
        self.warnings += range_cautions({name: found})
        return found

    def peak_of(self, drifts: Sequence[DriftTrace]) -> float | Peak:
        if not drifts:
            return NAN
        name = drift_name(drifts[0].span) if len(drifts) == 1 else "the largest drift"
        return self.checked(name, largest([drift.peak for drift in drifts]))

    def measure(self, name: str) -> float:
        """The best estimate, or NaN for what was not measured. A number in the name is a storey's."""
        found = self._read(name)
        return 1000 * found.value_m if isinstance(found, Peak) else float(found)

    def known(self, name: str) -> float | Range:
        """The same, but a peak that is not resolved is its range."""
        found = self._read(name)
        return known_mm(found) if isinstance(found, Peak) else float(found)

    def _read(self, name: str) -> float | Peak:
        if self.run is None and (self.step.do != "forecast" or self.described is None):
            return NAN
        storey = re.search(r"\d+", name)
        return MEASURES[measure_key(name)].read(self, int(storey[0]) if storey else 0)


@dataclass(frozen=True)
class Measure:
    """A quantity that formulas can name: the kinds of step that give it, and how it is read from one.

    A `Peak` is given in mm.
    """

    label: str
    actions: tuple[str, ...]
    read: Callable[[Observation, int], float | Peak]


def measure_key(name: str) -> str:
    """Its key in `MEASURES`, where N stands for a storey's number."""
    return re.sub(r"\d+", "N", name)


def _span(key: str) -> Callable[[Observation, int], float | Peak]:
    return lambda observed, n: observed.peak_of([d for d in observed.comparison.drifts if d.span.key == key.format(n)])


def _sway(observed: Observation, _: int) -> float | Peak:
    structure = observed.comparison.structure
    return NAN if structure is None or structure.sway is None else observed.checked(ROOF_SWAY, structure.sway)


def _steady_sway(observed: Observation, _: int) -> float | Peak:
    sway = observed.steady[1]
    return NAN if sway is None else observed.checked(ROOF_SWAY, sway)


def _ringing_s(observed: Observation, _: int) -> float:
    """From the largest sway until it stays below a quarter of that."""
    rang = ringing(observed.sway_m, observed.comparison.run.rate_hz)
    if not rang.ended:
        observed.warnings.append(
            "The building was still ringing when the recording ended, so it rang for longer still."
        )
    return rang.duration_s


def _sway_hz(observed: Observation, _: int) -> float:
    """The mean frequency of the sway's strongest resonance. The highest FFT bin alone is a matter of chance."""
    frequency_hz, amplitude = fourier_amplitude(observed.sway_m, observed.comparison.run.rate_hz, len(observed.sway_m))
    near = np.abs(frequency_hz - frequency_hz[amplitude.argmax()]) <= 0.25 * frequency_hz[amplitude.argmax()]
    return float(np.average(frequency_hz[near], weights=amplitude[near] ** 2)) if amplitude.any() else NAN


def _misfit(comparison: Comparison) -> float:
    traces = [(drift.predicted_m, drift.measured_m) for drift in comparison.drifts]
    return nrmse(*np.hstack(traces)) if traces else NAN


def _damping(observed: Observation) -> float:
    if observed.pluck:
        return observed.pluck.decay.damping_ratio
    if observed.calibration:
        return observed.calibration.damping_ratios[0]
    return NAN if observed.mode is None else observed.mode.damping_ratio


def _swing_s(observed: Observation, part: int) -> float:
    """The mean period in the first (0) or the last (-1) third of a decay."""
    assert observed.pluck is not None
    periods_s = [peak.period_s for peak in observed.pluck.decay.peaks if peak.period_s]
    return float(np.array_split(periods_s, min(3, len(periods_s)))[part].mean())


def _stiffness(observed: Observation, storey: int) -> float:
    found = observed.calibration
    known = found and 1 <= storey <= len(found.stiffness_n_per_m) and storey not in found.unmeasured_storeys
    return found.stiffness_n_per_m[storey - 1] if found and known else NAN


def _weak_storey(observed: Observation, _: int) -> float:
    return observed.changes.weakened[0] if observed.changes and observed.changes.weakened else NAN


def _lost_percent(observed: Observation, _: int) -> float:
    changes = observed.changes
    return -100 * changes.storeys[changes.weakened[0] - 1].change if changes and changes.weakened else NAN


def _mass_kg(observed: Observation, _: int) -> float:
    assert observed.run is not None
    return float(observed.run.rig.building.floor_masses_kg.sum())


def _table_g(observed: Observation, _: int) -> float:
    return observed.comparison.table_peak_m_s2 / G_M_S2


_ANY = ("shake", "pluck", "sweep", "motor", "calibrate")
_SENSED = (*_ANY, "push")
_FINDS = ("pluck", "sweep", "calibrate", "push")
_DECAYS = ("pluck", "calibrate", "push")
_STEADY = ("shake", "motor")
MEASURES = {
    "floors": Measure("Storeys", _ANY, lambda observed, _: observed.comparison.rig.building.floors),
    "mass_kg": Measure("Mass, kg", _ANY, _mass_kg),
    "table_g": Measure("Table's peak, g", _SENSED, _table_g),
    "roof_g": Measure("Roof's peak, g", _SENSED, lambda observed, _: peak(observed.roof_m_s2) / G_M_S2),
    "sway_mm": Measure("Largest sway, mm", _SENSED, _sway),
    "amplification": Measure("Roof ÷ table", _SENSED, lambda observed, _: observed.amplification),
    "drift_mm": Measure("Largest drift, mm", _ANY, lambda observed, _: observed.peak_of(observed.comparison.storeys)),
    "driftN_mm": Measure("Storey's drift, mm", _ANY, _span("drift{}")),
    "bearing_mm": Measure("Bearing's travel, mm", _ANY, _span("bearing")),
    "damper_mm": Measure("Damper's stroke, mm", _ANY, _span("damper")),
    "ringing_s": Measure("Time to fall to a quarter, s", ("shake", "pluck"), _ringing_s),
    "sway_hz": Measure("Frequency of the sway, Hz", ("shake",), _sway_hz),
    "steady_hz": Measure("Frequency, Hz", _STEADY, lambda observed, _: observed.steady[0]),
    "steady_sway_mm": Measure("Steady sway, mm", _STEADY, _steady_sway),
    "nrmse": Measure("Model's error", ("shake",), lambda observed, _: _misfit(observed.comparison)),
    "described_nrmse": Measure("Model's error", ("shake",), lambda observed, _: _misfit(observed.described_comparison)),
    "frequency_hz": Measure("Natural frequency, Hz", _FINDS, lambda observed, _: observed.natural_hz),
    "period_s": Measure("Natural period, s", _FINDS, lambda observed, _: 1 / observed.natural_hz),
    "early_period_s": Measure("Period, s", ("pluck",), lambda observed, _: _swing_s(observed, 0)),
    "late_period_s": Measure("Period, s", ("pluck",), lambda observed, _: _swing_s(observed, -1)),
    "damping_percent": Measure("Damping, %", _DECAYS, lambda observed, _: 100 * _damping(observed)),
    "stiffnessN_n_per_m": Measure("Stiffness, N/m", ("calibrate",), _stiffness),
    "weak_storey": Measure("Weakened storey", ("calibrate",), _weak_storey),
    "stiffness_lost_percent": Measure("Stiffness lost, %", ("calibrate",), _lost_percent),
    "forecast_mm": Measure("Forecast drift, mm", ("forecast",), lambda observed, _: 1000 * observed.forecast_m),
    "described_forecast_mm": Measure(
        "Forecast drift, mm", ("forecast",), lambda observed, _: 1000 * observed.described_forecast_m
    ),
}

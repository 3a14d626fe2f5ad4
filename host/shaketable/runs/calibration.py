"""A calibration: the building as measured, and the rig that it gives."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from shaketable import __version__
from shaketable.core.formats import Words, created_now
from shaketable.core.levels import Level
from shaketable.core.results import Result, plain
from shaketable.rig import Rig
from shaketable.rig.building import YIELDING
from shaketable.rig.parts import Amplitude, Calibrated
from shaketable.rig.section import NonNegative, Positive
from shaketable.rig.simulated import SIMULATED_BUILDING
from shaketable.runs.manifest import Source
from shearframe import Damper, Isolator, ShearFrame
from shearframe.brief import brief
from shearframe.fitted import PartFit, SlipFit

CALIBRATION_FORMAT = 3  # format 1 held only plain frames, and 2 never corrected a mass. Both open as they are
HEAVIEST_MODEL_FLOOR_KG = 10.0  # a larger number may well be grams

Rows = tuple[tuple[float, ...], ...]


class _CalibrationPart(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, protected_namespaces=())  # older pydantic warns


class MeasuredPeak(_CalibrationPart):
    """A resonance read straight off the FFT. The signed shape has a value for each sensor."""

    mode: int = Field(ge=1)
    frequency_hz: Positive
    shape: tuple[float, ...]


class FloorCurve(_CalibrationPart):
    """One floor's acceleration over the table's."""

    floor: int = Field(ge=1)
    measured: tuple[tuple[float, float], ...]  # real and imaginary parts
    fitted: tuple[tuple[float, float], ...]
    coherence: tuple[float, ...]


class TransferCurves(_CalibrationPart):
    """Measured and fitted transfer functions. The arrays are (frequencies, sensors)."""

    frequency_hz: tuple[float, ...] = Field(min_length=1)
    curves: tuple[FloorCurve, ...] = Field(min_length=1)
    peaks: tuple[MeasuredPeak, ...]

    @model_validator(mode="after")
    def _lengths_agree(self) -> Self:
        lengths = {len(values) for curve in self.curves for values in (curve.measured, curve.fitted, curve.coherence)}
        if lengths != {len(self.frequency_hz)} or any(len(peak.shape) != len(self.curves) for peak in self.peaks):
            raise ValueError("the curves do not have a value at each frequency, or the peaks one at each sensor")
        return self

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"Floor {curve.floor}" for curve in self.curves)

    @property
    def measured(self) -> NDArray[np.complex128]:
        return np.asarray(np.array([curve.measured for curve in self.curves]) @ [1, 1j]).T

    @property
    def fitted(self) -> NDArray[np.complex128]:
        return np.asarray(np.array([curve.fitted for curve in self.curves]) @ [1, 1j]).T

    @property
    def coherence(self) -> NDArray[np.float64]:
        return np.array([curve.coherence for curve in self.curves]).T

    @property
    def peaks_hz(self) -> tuple[float, ...]:
        return tuple(peak.frequency_hz for peak in self.peaks)


class SensorFit(_CalibrationPart):
    """A floor sensor's gain and delay, against the table's sensor."""

    floor: int = Field(ge=1)
    gain: Positive
    delay_s: float


class Calibration(Result, _CalibrationPart):
    """A building as measured. Lists run from the lowest floor or mode, and both count from 1.

    `plot` draws "fit", "before-after", "shapes" or "amplitude". Given as a rig, it stands for `calibrated_rig`.

    Attributes:
        format: The version of the stored form.
        created: When it was made, in ISO 8601.
        version: The shaketable that made it.
        source: "simulated", "emulated", "hardware" or "imported".
        run_dirs: The runs that it was fitted to.
        from_s: The start of the part of each run that was used, or None.
        to_s: The end of that part, or None.
        mass_kg: The floor masses that it rests on: those entered, unless "mass" is in ``model``.
        entered_mass_kg: The floor masses as they were entered.
        mass_uncertainty_kg: The half-widths of their 95 % intervals.
        masses_checked: False if it was stored before lent masses and grams were refused.
        model: The effects that were fitted beyond the plain shear frame: any of "mass", "joints",
            "wall_mass", "amplitude", "memory", "timing" and "yielding"; or else "isolator" and "damper", and "slips".
        findings: What was found, and over which amplitudes it holds, in words.
        failures: Why the fit failed, in words. A failed fit changes no rig.
        stiffness_n_per_m: A pull on the roof over each storey's drift, at the typical amplitude.
        stiffness_ci95_n_per_m: The half-widths of their 95 % intervals: the sum of the next three.
        statistical_ci95_n_per_m: The part for the noise, or None if it was stored before they were told apart.
        model_allowance_n_per_m: The part for all that the model may have wrong, or None likewise.
        mass_allowance_n_per_m: The part for the uncertainty of the masses.
        scaled_together: Whether the storeys keep their described proportions, because only the roof had a sensor.
        frequencies_hz: Each mode's natural frequency.
        frequencies_ci95_hz: The half-widths of their 95 % intervals.
        damping_ratios: Each mode's damping, as a fraction of critical.
        damping_ci95: The half-widths of their 95 % intervals.
        shapes: The mode shapes, (modes, floors), with a largest value of +1.
        undetermined: The storeys whose stiffness is only one of several that fit.
        unexcited_modes: The modes whose damping is a guess.
        bounded_modes: Those of them whose damping ran to a bound.
        misfit: The fraction of the worst storey's drift that the fit misses, beyond the noise.
        refined: Whether the frame was refined for drift, because it did not fit within the noise.
        likeliest_n_per_m: The maximum-likelihood stiffness of each storey's own columns.
        likeliest_ci95_n_per_m: The half-widths of its 95 % intervals.
        sway_m_s2: A typical amplitude of the highest sensor.
        sway_m: The roof's typical amplitude in the first mode, against the table; or None.
        sway_range_m: The least and the greatest such amplitude that was measured; or None.
        joint_ratio: Of the base and of each floor, or None for rigid joints.
        wall_mass_kg: Of each storey, or None.
        amplitude: How the first mode changes with amplitude, or None.
        parts: The isolator and the damper, if those were fitted. The storeys and modes are then
            the rig's own, or those scaled together, and were not measured.
        slipping: The bearing that slides or the storeys that yield, or None. The other values are then those of
            the nearest model in which the bearing does not slide, or those before the storeys yield.
        diagnoses: Causes of misfit that no frame can hold: any of "bending", "tilt" and "mount".
        force_misfit: The fraction of each storey's shear that nothing fitted accounts for.
        sensors: Each floor sensor's gain and delay.
        warnings: What limits the result, in words.
        notes: What the intervals leave out, in words.
        rig: The rig as it was described, before the calibration. It may have had no model.
        transfer: Measured and fitted transfer functions.
    """

    format: int = Field(CALIBRATION_FORMAT, ge=1)
    created: str = Field(default_factory=created_now)
    version: str = __version__
    source: Source
    run_dirs: tuple[Path, ...] = Field(min_length=1)
    from_s: float | None = None
    to_s: float | None = None
    mass_kg: tuple[Positive, ...]
    entered_mass_kg: tuple[Positive, ...]
    mass_uncertainty_kg: tuple[NonNegative, ...]
    masses_checked: bool = False
    model: tuple[str, ...] = ()
    findings: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    stiffness_n_per_m: tuple[Positive, ...]
    stiffness_ci95_n_per_m: tuple[NonNegative, ...]
    statistical_ci95_n_per_m: tuple[NonNegative, ...] | None = None
    model_allowance_n_per_m: tuple[NonNegative, ...] | None = None
    mass_allowance_n_per_m: tuple[NonNegative, ...]
    scaled_together: bool = False
    frequencies_hz: tuple[Positive, ...]
    frequencies_ci95_hz: tuple[NonNegative, ...]
    damping_ratios: tuple[Positive, ...]
    damping_ci95: tuple[NonNegative, ...]
    shapes: Rows
    undetermined: tuple[int, ...] = ()
    unexcited_modes: tuple[int, ...] = ()
    bounded_modes: tuple[int, ...] = ()
    misfit: NonNegative = 0.0
    refined: bool = False
    likeliest_n_per_m: tuple[Positive, ...]
    likeliest_ci95_n_per_m: tuple[NonNegative, ...]
    sway_m_s2: Positive
    sway_m: Positive | None = None
    sway_range_m: tuple[Positive, Positive] | None = None
    joint_ratio: tuple[Positive, ...] | None = None
    wall_mass_kg: tuple[NonNegative, ...] | None = None
    amplitude: Amplitude | None = None
    parts: tuple[PartFit, ...] = ()
    slipping: SlipFit | None = None
    diagnoses: tuple[str, ...] = ()
    force_misfit: tuple[NonNegative, ...] | None = None
    sensors: tuple[SensorFit, ...]
    warnings: tuple[Words, ...] = ()
    notes: tuple[str, ...] = ()
    rig: Rig
    transfer: TransferCurves

    def __repr__(self) -> str:
        return brief(
            self,
            rig=self.rig.name,
            source=self.source,
            floors=len(self.mass_kg),
            model=self.model or None,
            failed=bool(self.failures),
            warnings=len(self.warnings),
        )

    @model_validator(mode="before")
    @classmethod
    def _masses_were_exact_before_format_3(cls, data: Any) -> Any:
        if not isinstance(data, dict) or not isinstance(masses := data.get("mass_kg"), list):
            return data
        none = [0.0] * len(masses)
        return {"entered_mass_kg": masses, "mass_uncertainty_kg": none, "mass_allowance_n_per_m": none} | data

    @model_validator(mode="after")
    def _describes_a_frame(self) -> Self:
        floors = self.rig.building.floors
        lists = [self.mass_kg, self.stiffness_n_per_m, self.stiffness_ci95_n_per_m, self.shapes, *self.shapes]
        lists += [self.frequencies_hz, self.frequencies_ci95_hz, self.damping_ratios, self.damping_ci95]
        lists += [self.likeliest_n_per_m, self.likeliest_ci95_n_per_m, self.force_misfit or self.mass_kg]
        lists += [self.entered_mass_kg, self.mass_uncertainty_kg, self.mass_allowance_n_per_m]
        lists += [self.statistical_ci95_n_per_m or self.mass_kg, self.model_allowance_n_per_m or self.mass_kg]
        if any(len(values) != floors for values in lists):
            raise ValueError(f"every list needs a value for each of the {floors} floors")
        if any(getattr(self.rig.building, fit.part) is None for fit in self.parts):
            raise ValueError("it has measured a part that its rig does not have")
        if any(fit.frequency_hz <= 0 for fit in self.parts):
            raise ValueError("a part's frequency must be above zero")
        _ = self.frame
        return self

    @property
    def run_dir(self) -> Path:
        """The run that the calibration is kept with."""
        return self.run_dirs[-1]

    @property
    def unmeasured_storeys(self) -> tuple[int, ...]:
        """Those whose own stiffness is not known."""
        return tuple(range(1, len(self.mass_kg) + 1)) if self.scaled_together else self.undetermined

    @property
    def frame(self) -> ShearFrame:
        """The fitted frame, with every effect that was kept."""
        return self.slipping.on(self.frame_without_slips) if self.slipping else self.frame_without_slips

    @property
    def frame_without_slips(self) -> ShearFrame:
        """The frame that the fitted values and their intervals describe."""
        if self.parts:
            frame = self.rig.building.frame()
            links = {fit.part: (fit.stiffness_n_per_m, fit.damping_n_s_per_m) for fit in self.parts}
            isolator = frame.isolator and Isolator(frame.isolator.mass_kg, *links["isolator"])
            damper = frame.damper and Damper(frame.damper.mass_kg, *links["damper"])
            slips = tuple(slip for slip in frame.slips if slip.storey)  # the bearing's were those of an earlier fit
            stiffness = np.array(self.stiffness_n_per_m) if self.scaled_together else frame.stiffness_n_per_m
            return replace(frame, stiffness_n_per_m=stiffness, isolator=isolator, damper=damper, slips=slips)
        return ShearFrame(
            self.mass_kg,
            self.stiffness_n_per_m,
            self.damping_ratios,
            joint_ratio=self.joint_ratio,
            height_m=self.rig.building.heights_m,
            wall_mass_kg=self.wall_mass_kg or 0.0,
            amplitude=self.amplitude.curve() if self.amplitude else None,
        )

    @property
    def grams_warning(self) -> str:
        """Words to that effect if the described stiffness suits the masses better as grams than as kg, else ""."""
        if self.failures or not self.rig.building.described or max(self.mass_kg) <= HEAVIEST_MODEL_FLOOR_KG:
            return ""
        ratio = np.median(np.divide(self.stiffness_n_per_m, self.rig.building.storey_stiffness_n_per_m))
        if ratio < np.sqrt(1000):
            return ""
        return (
            f"The floor masses seem to be in grams: as kg they make the building {ratio:.0f} times as stiff as "
            f"described. {self.mass_kg[0]:g} g is {self.mass_kg[0] / 1000:g} kg."
        )

    @property
    def rig_with_model(self) -> Rig:
        """The rig as it was described; or if it had no model, with the masses and the fitted storeys for one."""
        if self.rig.building.described:
            return self.rig
        heights_m = self.rig.building.heights_m
        building = {"mass_kg": self.entered_mass_kg, "stiffness_n_per_m": self.stiffness_n_per_m, "height_m": heights_m}
        changes: dict[str, Any] = {"description": "Fitted to its floors' masses", "building": building}
        if self.source == "imported" or len(self.rig.simulated.mass_kg or ()) != len(self.mass_kg):
            changes["simulated"] = dict.fromkeys(SIMULATED_BUILDING)  # that tower is not this building
        return self.rig.updated(changes)

    @property
    def calibrated_rig(self) -> Rig:
        """The rig with the fitted values, or as it was if the fit failed.

        The values are effective ones, so columns and a soft storey give way to them.
        """
        if self.failures:
            return self.rig
        rig = self.rig_with_model
        described = rig.building
        if self.parts:
            return rig.model_copy(update={"building": described.with_frame(self.frame, self._mark)})
        sensors = self.rig.sensors.model_copy(update={"lag_ms": self._lags_ms})
        corrected = "mass" in self.model
        weighed = described.with_storeys([float(f"{kg:.5g}") for kg in self.mass_kg]) if corrected else described
        if self.slipping:
            weighed = weighed.model_copy(update=dict.fromkeys(YIELDING))
        rig = rig.model_copy(update={"building": weighed.with_frame(self.frame, self._mark), "sensors": sensors})
        if self.source not in ("simulated", "emulated") or rig.simulated.secret:
            return rig
        # A simulated building that was built as described must not change along with its description.
        frame = described.frame()
        built = {"stiffness_n_per_m": frame.stiffness_n_per_m, "damping_ratio": frame.bare_damping_ratios.round(12)}
        if corrected:
            built["mass_kg"] = frame.mass_kg
        if self.slipping and frame.yield_shear_n is not None:
            built |= {"yield_shear_n": frame.yield_shear_n, "hardening_ratio": frame.hardening_ratio}
        unstated = {key: values.tolist() for key, values in built.items() if getattr(rig.simulated, key) is None}
        return rig.updated({"simulated": unstated})

    @property
    def _mark(self) -> Calibrated:
        """Over which amplitudes the model holds. A fit of the parts keeps what is known of the frame."""
        mark = Calibrated(sway_m=self.sway_range_m, source=self.source)
        slipping = self.slipping
        if self.parts:
            travel_m = slipping and slipping.travel_m and float(f"{slipping.travel_m:.4g}")
            return (self.rig.building.calibrated or mark).model_copy(update={"travel_m": travel_m})
        drift_m = slipping and slipping.drift_m and tuple(float(f"{each:.4g}") for each in slipping.drift_m)
        return mark.model_copy(update={"drift_m": drift_m})

    @property
    def _lags_ms(self) -> dict[str, float] | None:
        """The sensors' timing for the calibrated rig. That of an earlier calibration gives way, even to none."""
        if "timing" in self.model:
            return {str(Level.of_floor(sensor.floor)): round(1000 * sensor.delay_s, 3) for sensor in self.sensors}
        return None if self.rig.building.calibrated else self.rig.sensors.lag_ms

    def summary(self) -> dict[str, Any]:
        """The result as plain data, with the keys of the command's JSON."""
        inner = {"format", "created", "version", "rig", "transfer", "likeliest_n_per_m", "likeliest_ci95_n_per_m"}
        data = self.model_dump(exclude=inner | {"masses_checked"})
        data |= {fit.pop("part"): fit for fit in data.pop("parts")}
        peaks = [peak.model_dump() for peak in self.transfer.peaks]
        return plain({"run_dir": self.run_dir, "rig": self.rig.name, **data, "measured_peaks": peaks})

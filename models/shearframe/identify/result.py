"""What an identification found."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from shearframe.arguments import Array, ComplexArray
from shearframe.brief import brief
from shearframe.fitted import PartFit, SlipFit
from shearframe.frame import ShearFrame
from shearframe.identify.bins import FftBins
from shearframe.identify.projection import Projection, Unknowns
from shearframe.identify.weights import ErrorsInVariables
from shearframe.measure.peaks import Peak
from shearframe.measure.spectra import Segment, Spectra, welch


@dataclass(frozen=True, eq=False)
class TransferFunctions:
    """Floor over table, (bins, sensors). The model's response went through the same averaging as the measured one."""

    frequency_hz: Array
    measured: ComplexArray
    fitted: ComplexArray
    coherence: Array

    @classmethod
    def of(cls, measured: Spectra, modelled: Sequence[Segment], top_hz: float) -> Self:
        """Up to ``top_hz``, from the segments as the model predicts them."""
        shown = measured.frequency_hz <= max(top_hz, measured.frequency_hz[0])
        fitted = welch(modelled).transfer[shown]
        return cls(measured.frequency_hz[shown], measured.transfer[shown], fitted, measured.coherence[shown])


@dataclass(frozen=True, eq=False)
class Identification:
    """A fitted frame. Lists run from the lowest floor or mode, and storeys and modes count from 1.

    Attributes:
        frame: The fitted frame, with every effect that was kept.
        model: Those effects: any of "mass", "joints", "wall_mass", "amplitude", "memory", "timing"
            and "yielding"; or from `identify_parts`, "isolator" and "damper".
        findings: The same in words, with the amplitudes over which they hold.
        failures: Why the fit failed, in words. If there are any, every storey is undetermined.
        entered_mass_kg: The masses that were given. Those of ``frame`` differ if "mass" is in ``model``.
        mass_uncertainty_kg: The half-width of their 95 % interval.
        stiffness_n_per_m: A pull on the roof over each storey's drift, at the typical amplitude.
        statistical_ci95_n_per_m: The half-width of its 95 % interval, for the noise alone.
        model_allowance_n_per_m: What is added to that for all that the model may have wrong.
        mass_allowance_n_per_m: What is added for the uncertainty of the masses.
        scaled_together: Whether the storeys keep their described proportions, because only the roof
            had a sensor. The frame then has the first of the measured frequencies, and not the others.
        frequencies_hz: Each mode's natural frequency.
        frequencies_ci95_hz: The half-width of its 95 % interval.
        damping_ratios: Each mode's damping, as a fraction of critical.
        damping_ci95: The half-width of its 95 % interval.
        shapes: (modes, floors), with a largest value of +1.
        undetermined_storeys: Those whose stiffness is only one of several that fit.
        unexcited_modes: Those whose damping is a guess.
        bounded_modes: Those of them whose damping ran to a bound.
        sensor_floors: The floors whose sensors were used.
        gains: Of those sensors, against the table's.
        delays_s: How much later than the table's each of them reads.
        peaks: The measured resonance of each mode, or None.
        transfer: Measured and fitted transfer functions.
        misfit: The fraction of the worst storey's drift that the frame misses, beyond the noise.
        refined: Whether the frame was refined for drift, because it did not fit within the noise.
        likeliest_n_per_m: The maximum-likelihood stiffness of each storey's own columns, before any refining.
        likeliest_ci95_n_per_m: The half-width of its 95 % interval.
        sway_m_s2: A typical amplitude of the highest sensor while it moved.
        sway_m: The roof's typical amplitude in the first mode, against the table; or None.
        sway_range_m: The least and the greatest such amplitude at which it was measured.
        diagnoses: Causes of misfit that the frame cannot hold: any of "bending", "tilt" and "mount".
        force_misfit: The fraction of each storey's shear that no fitted effect accounts for, beyond the noise.
        warnings: What limits the result, in words.
        parts: From `identify_parts`, the isolator and the damper. The storeys and modes are then those given.
        slipping: What to put on ``frame``, if "slips" or "yielding" is in ``model``.
    """

    frame: ShearFrame
    model: tuple[str, ...]
    findings: tuple[str, ...]
    failures: tuple[str, ...]
    entered_mass_kg: Array
    mass_uncertainty_kg: Array
    stiffness_n_per_m: Array
    statistical_ci95_n_per_m: Array
    model_allowance_n_per_m: Array
    mass_allowance_n_per_m: Array
    scaled_together: bool
    frequencies_hz: Array
    frequencies_ci95_hz: Array
    damping_ratios: Array
    damping_ci95: Array
    shapes: Array
    undetermined_storeys: tuple[int, ...]
    unexcited_modes: tuple[int, ...]
    bounded_modes: tuple[int, ...]
    sensor_floors: tuple[int, ...]
    gains: Array
    delays_s: Array
    peaks: tuple[Peak | None, ...]
    transfer: TransferFunctions
    misfit: float
    refined: bool
    likeliest_n_per_m: Array
    likeliest_ci95_n_per_m: Array
    sway_m_s2: float
    sway_m: float | None
    sway_range_m: tuple[float, float] | None
    diagnoses: tuple[str, ...]
    force_misfit: Array
    warnings: tuple[str, ...]
    parts: tuple[PartFit, ...] = ()
    slipping: SlipFit | None = None

    def __repr__(self) -> str:
        return brief(
            self,
            floors=len(self.stiffness_n_per_m),
            model=self.model or None,
            failed=bool(self.failures),
            warnings=len(self.warnings),
        )

    @property
    def stiffness_ci95_n_per_m(self) -> Array:
        """The half-width of each stiffness's whole 95 % interval."""
        return self.statistical_ci95_n_per_m + self.model_allowance_n_per_m + self.mass_allowance_n_per_m


def transfer_functions(
    models: Sequence[Unknowns], everything: Sequence[FftBins], spectra: Spectra, top_hz: float
) -> TransferFunctions:
    """The measured ones, and those of what each segment's model predicts, up to a little above ``top_hz``."""
    modelled = []
    for model, bins in zip(models, everything, strict=True):
        spectrum = np.pad(Projection(model, bins, ErrorsInVariables).predicted, ((1, 0), (0, 0)))
        measured = bins.segment.accel_m_s2
        floors = np.fft.irfft(spectrum, len(measured), axis=0) * np.sqrt(len(measured) / bins.dt_s)
        modelled.append(replace(bins.segment, accel_m_s2=np.column_stack([measured[:, 0], floors])))
    return TransferFunctions.of(spectra, modelled, 1.5 * top_hz)


def unit_shapes(columns: Array) -> Array:
    """Mode shapes in columns, as rows whose largest value is +1."""
    return np.asarray((columns / columns[np.abs(columns).argmax(axis=0), range(len(columns))]).T)


def typical_amplitude(everything: Sequence[FftBins], sensor: int) -> float:
    """Of one sensor's acceleration, weighted by energy so that rests do not count."""
    accel = np.concatenate([bins.segment.accel_m_s2[:, 1:][:, sensor] for bins in everything])
    return float(np.sqrt(np.sum(accel**4) / np.sum(accel**2)))

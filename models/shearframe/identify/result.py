"""What an identification found."""

from dataclasses import dataclass

from shearframe.arguments import Array, ComplexArray
from shearframe.identify.spectra import Peak


@dataclass(frozen=True, eq=False)
class TransferFunctions:
    """Floor over table, (bins, sensors). The model's response went through the same averaging as the measured one."""

    frequency_hz: Array
    measured: ComplexArray
    fitted: ComplexArray
    coherence: Array


@dataclass(frozen=True, eq=False)
class Identification:
    """A fitted frame. Lists run from the lowest floor or mode, and storeys and modes count from 1.

    Attributes:
        stiffness_n_per_m: Each storey's stiffness.
        stiffness_ci95_n_per_m: The half-width of its 95 % interval.
        frequencies_hz: Each mode's natural frequency.
        frequencies_ci95_hz: The half-width of its 95 % interval.
        damping_ratios: Each mode's damping, as a fraction of critical.
        damping_ci95: The half-width of its 95 % interval.
        shapes: (modes, floors), with a largest value of +1.
        undetermined_storeys: Those whose stiffness is only one of several that fit.
        unexcited_modes: Those whose damping is a guess.
        sensor_floors: The floors whose sensors were used.
        gains: Of those sensors, against the table's.
        delays_s: How much later than the table's each of them reads.
        peaks: The measured resonance of each mode, or None.
        transfer: Measured and fitted transfer functions.
        misfit: The fraction of the worst storey's drift that the frame misses, beyond the noise.
        refined: Whether the frame was refined for drift, because it did not fit within the noise.
        likeliest_n_per_m: The maximum-likelihood stiffness, before any refining.
        likeliest_ci95_n_per_m: The half-width of its 95 % interval.
        sway_m_s2: A typical amplitude of the highest sensor while it moved.
        warnings: What limits the result, in words.
    """

    stiffness_n_per_m: Array
    stiffness_ci95_n_per_m: Array
    frequencies_hz: Array
    frequencies_ci95_hz: Array
    damping_ratios: Array
    damping_ci95: Array
    shapes: Array
    undetermined_storeys: tuple[int, ...]
    unexcited_modes: tuple[int, ...]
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
    warnings: tuple[str, ...]

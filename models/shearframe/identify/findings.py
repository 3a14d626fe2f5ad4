"""What a sound fit found, in words."""

from collections.abc import Sequence

import numpy as np

from shearframe.amplitude import AmplitudeCurve
from shearframe.arguments import Array
from shearframe.frame import ShearFrame
from shearframe.identify.choice import ChosenModel


def findings(model: ChosenModel) -> list[str]:
    """A sentence or two for each effect that was kept, and the amplitudes over which the model holds."""
    frame = model.frame
    found = []
    if not set(model.effects) - {"timing", "mass"}:
        found.append("The model is a plain, linear shear frame.")
    if "mass" in model.effects:
        masses = ", ".join(f"{mass_kg:.3g}" for mass_kg in frame.mass_kg)
        found.append(f"The shaking corrects the floors' masses to {masses} kg.")
    if model.final.layout.roof_alone:
        modes = ", ".join(f"{frequency_hz:.3g}" for frequency_hz in model.reported.frequencies_hz)
        found.append(f"With all storeys scaled together, the model's modes are at {modes} Hz.")
    if frame.joint_ratio is not None:
        found.append(joints_finding(frame, "uneven joints" in model.effects, "bending" in model.diagnoses))
    if "wall mass" in model.effects:
        found.append(f"The walls weigh about {frame.wall_mass_kg[0]:.2g} kg a storey, of the floors' mass.")
    if model.curve is not None:
        found += _amplitude(model.curve, model.final.frequencies_hz[0], model.final.damping_ratios[0])
    if "timing" in model.effects:
        found.append(timing_finding(model.final.layout.floors, model.final.lags_s))
    low_mm, typical_mm, high_mm = (_rounded(1000 * sway_m) for sway_m in model.roof_sway)
    found.append(
        f"The model holds for a roof sway of {low_mm} to {high_mm} mm, as measured. The values are those at "
        f"{typical_mm} mm."
    )
    return found


def joints_finding(frame: ShearFrame, uneven: bool = False, bends: bool = False) -> str:
    """Of a frame whose joints turn."""
    ratios = np.asarray(frame.joint_ratio)
    ratio = f"{ratios.min():.3g} to {ratios.max():.3g}" if uneven else f"{ratios.min():.3g}"
    if bends:
        return f"Joints that turn, with a joint ratio of {ratio}, stand in for the building's bending."
    lost = 1 - np.mean(frame.stiffness_n_per_m / frame.column_stiffness_n_per_m)
    return (
        f"The joints turn: their joint ratio is {ratio}, which takes {lost:.0%} off the stiffness that the "
        "columns would have if they were clamped."
    )


def timing_finding(floors: Sequence[int], lags_s: Array) -> str:
    """Of the sensors on these floors, which count from 0."""
    sensors = zip(floors, 1e3 * lags_s, strict=True)
    each = ", ".join(f"floor {floor + 1} by {delay_ms:+z.1f} ms" for floor, delay_ms in sensors)
    return f"The sensors lag the table's: {each}. The calibrated rig takes that out of the measured drift."


def _amplitude(curve: AmplitudeCurve, frequency_hz: float, ratio: float) -> list[str]:
    weak_hz, *_, strong_hz = frequency_hz * np.array(curve.frequency_factor)
    weak, *_, strong = ratio * np.array(curve.damping_factor)
    found = [
        f"The first mode changes with amplitude: from the weakest sway to the strongest, its frequency goes from "
        f"{weak_hz:.3g} to {strong_hz:.3g} Hz and its damping from {weak:.1%} to {strong:.1%}."
    ]
    if curve.rested_factor > 1:
        found.append(
            f"Strong shaking leaves it softer for the rest of a run: at first its frequency is "
            f"{curve.rested_factor - 1:.1%} higher."
        )
    return found


def _rounded(value: float) -> str:
    return f"{float(f'{value:.2g}'):g}"

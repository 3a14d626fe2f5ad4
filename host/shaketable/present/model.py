"""What the model alone gives: a prediction, the modes, and a response spectrum."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.units import G_M_S2
from shaketable.model import required_model
from shaketable.motion.codes import FOR_TEACHING
from shaketable.present.peaks import gravities, millimetres
from shaketable.present.values import Cell, Reading, ResultTable, Sheet
from shaketable.present.yielding import energy_words, yielding_table
from shaketable.rig import Rig
from shaketable.rig.building import Building
from shaketable.rig.parts import part_data
from shaketable.workflows.predict import Prediction
from shaketable.workflows.spectrum import MotionSpectrum
from shearframe import Spectrum

_MOST_MODES_SHOWN = 8
_MOST_PERIODS_SHOWN = 12
_KILONEWTONS_FROM_N = 10_000
_DESIGN_HEADINGS = {"yield_g": "Yield strength, g", "code_psa_g": "Design spectrum, g"}


def prediction_results(prediction: Prediction) -> Sheet:
    """Each storey's predicted peaks."""
    if prediction.response.collapse:
        return Sheet((), warnings=prediction.warnings)
    peaks = prediction.summary()
    edges = [f"{100 * band:g}" for band in prediction.rig.building.drift_bands]
    between = [f"{edges[i]} to {edges[i + 1]}" for i in range(len(edges) - 1)]
    bands = [f"below {edges[0]}", *between, f"above {edges[-1]}"]
    in_kilonewtons = max(peaks["peak_shear_n"]) >= _KILONEWTONS_FROM_N
    shear_unit_n = 1000 if in_kilonewtons else 1
    rows: list[list[Cell]] = [
        [
            str(i + 1),
            millimetres(peaks["peak_displacement_m"][i]),
            millimetres(drift_m),
            Reading(100 * peaks["peak_drift_ratio"][i]),
            bands[peaks["drift_band"][i]],
            Reading(peaks["peak_shear_n"][i] / shear_unit_n),
            gravities(peaks["peak_acceleration_m_s2"][i]),
        ]
        for i, drift_m in enumerate(peaks["peak_drift_m"])
    ]
    shear = "Shear, kN" if in_kilonewtons else "Shear, N"
    headings = ("Storey", "Displacement, mm", "Drift, mm", "Drift, %", "Band, %", shear, "Floor, g")
    title = (
        f"{prediction.name} on {prediction.rig.name}: the model's peaks, at steps of {1000 * prediction.step_s:.3g} ms"
    )
    notes = []
    if prediction.force_n is None:
        notes.append(f"The ground peaks at {prediction.peak_table_m_s2 / G_M_S2:.3g} g.")
    if "peak_bearing_travel_m" in peaks:
        notes.append(f"Bearing travel: {millimetres(peaks['peak_bearing_travel_m'])} mm.")
    if "peak_damper_stroke_m" in peaks:
        notes.append(f"Damper stroke: {millimetres(peaks['peak_damper_stroke_m'])} mm.")
    tables = [ResultTable(headings, rows, title)]
    if prediction.frame.hysteretic:
        tables.append(yielding_table(prediction))
    if prediction.energy is not None and prediction.energy.input_j[-1] > 0:
        notes.append(energy_words(prediction.energy))
    return Sheet(tables, notes, prediction.warnings)


def modes_data(rig: Rig) -> dict[str, Any]:
    """The modes, and the frame that has them, as plain data."""
    frame = rig.building.frame()
    parts = {name: part_data(part) for name in ("isolator", "damper") if (part := getattr(frame, name))}
    storeys = {"mass_kg": frame.mass_kg, "stiffness_n_per_m": frame.stiffness_n_per_m}
    return {"source": "model", "rig": rig.name, **vars(required_model(rig.building).modes), **storeys, **parts}


def modes_results(rig: Rig) -> Sheet:
    """The frequency and participation of each mode, and the lowest shapes."""
    frame = rig.building.frame()
    found = required_model(rig.building).modes
    total_kg = frame.level_mass_kg.sum()
    rows: list[list[Cell]] = [
        [
            str(i + 1),
            Reading(frequency_hz, ".3f"),
            Reading(1 / frequency_hz, ".4f"),
            Reading(100 * found.damping_ratios[i]),
            Reading(found.participation[i], "z.3f"),
            _amount(found.effective_mass_kg[i]),
            Reading(100 * found.effective_mass_kg[i] / total_kg, ".1f"),
        ]
        for i, frequency_hz in enumerate(found.frequencies_hz)
    ]
    headings = (
        "Mode",
        "Frequency, Hz",
        "Period, s",
        "Damping, %",
        "Participation",
        "Effective mass, kg",
        "Of the total, %",
    )
    frequencies = ResultTable(headings, rows, f"Undamped modes of {rig.name}")

    shapes = found.shapes[:_MOST_MODES_SHOWN]
    levels: list[list[Cell]] = [
        [
            level,
            _amount(frame.level_mass_kg[i]),
            _amount(frame.level_stiffness_n_per_m[i]),
            *(Reading(value, "z.3f") for value in shapes[:, i]),
        ]
        for i, level in enumerate(found.levels)
    ]
    title = "Shapes, scaled to 1 at the roof"
    if len(shapes) < len(found.shapes):
        title += f"; the lowest {len(shapes)} of {len(found.shapes)}"
    names = [f"Mode {i + 1}" for i in range(len(shapes))]
    shape_table = ResultTable(("Level", "Mass, kg", "Spring below, N/m", *names), levels[::-1], title)

    notes = tuple(
        f"The {name}'s dashpot is {_amount(part.damping_n_s_per_m)} N s/m."
        for name, part in (("bearing", frame.isolator), ("damper", frame.damper))
        if part
    )
    return Sheet((frequencies, shape_table), (*notes, *frame_notes(rig.building)))


def frame_notes(building: Building) -> Iterator[str]:
    """What a model has beyond a plain, linear shear frame, and over which amplitudes it was calibrated."""
    frame = building.frame()
    if frame.joint_ratio is not None:
        yield (
            f"Its joints turn, with a joint ratio of {_span_of(frame.joint_ratio)}. "
            "A storey's stiffness is a pull on the roof over that storey's drift."
        )
    if frame.hysteretic:
        yield "These are its values while nothing yields or slips."
    if frame.braces:
        yield "The frequencies count its braces; a storey's own spring does not."
    if frame.wall_mass_kg.any():
        yield f"Of its mass, {_span_of(frame.wall_mass_kg)} kg a storey is in the walls."
    if curve := frame.amplitude:
        found = required_model(building).modes
        frequencies_hz = [found.frequencies_hz[0] * curve.frequency_factor[end] for end in (0, -1)]
        percents = [100 * found.damping_ratios[0] * curve.damping_factor[end] for end in (0, -1)]
        yield (
            f"As the roof's sway grows from {1000 * curve.sway_m[0]:.2g} to {1000 * curve.sway_m[-1]:.3g} mm, "
            f"its first mode goes from {frequencies_hz[0]:.3g} to {frequencies_hz[1]:.3g} Hz, and its damping from "
            f"{percents[0]:.2g} to {percents[1]:.2g} %."
        )
    if building.calibrated and building.calibrated.sway_m:
        yield f"It was calibrated at a roof sway of {_span_of(1000 * np.array(building.calibrated.sway_m))} mm."


def brace_lines(building: Building) -> list[str]:
    """Each brace in a few words."""
    lines = []
    for brace in building.braces or ():
        spring = brace.stiffness_n_per_m and f"a brace of {_amount(brace.stiffness_n_per_m)} N/m"
        slip = f" that slips at {_amount(brace.slip_n)} N" if brace.slip_n else ""
        dashpot = brace.damping_n_s_per_m and f"a dashpot of {_amount(brace.damping_n_s_per_m)} N s/m"
        if parts := [words for words in (spring and spring + slip, dashpot) if words]:
            lines.append(f"Storey {brace.storey} has {' and '.join(parts)}.")
    return lines


def _span_of(values: Array) -> str:
    return " to ".join(dict.fromkeys(f"{value:.3g}" for value in (values.min(), values.max())))


def _amount(value: float) -> Reading:
    return Reading(value, ",.0f" if value >= 1000 else ".4g")


def spectrum_results(result: MotionSpectrum, every_period: bool) -> Sheet:
    """A response spectrum at about a dozen periods, or at all of them, and at the building's modes."""
    curve = result.curve
    count = curve.periods_s.size
    highest = int(curve.psa_g.argmax())
    stride = 1 if every_period else count // (_MOST_PERIODS_SHOWN - 1)
    shown = sorted({*range(0, count, stride), highest})
    more = result.design_curves
    rows = [
        _spectrum_row("highest" if i == highest else "", curve, i)
        + ["" if np.isnan(values[i]) else Reading(values[i], ".4f") for values in more.values()]
        for i in shown
    ]
    for i in range(min(result.at_modes.periods_s.size, _MOST_MODES_SHOWN)):
        rows.append(_spectrum_row(f"mode {i + 1}", result.at_modes, i) + [""] * len(more))
    title = (
        f"Response spectrum of {result.motion.name} (peak {result.motion.pga_m_s2 / G_M_S2:.3g} g) "
        f"at {100 * curve.damping_ratio:g} % damping, with the modes of {result.rig.name}"
    )
    headings: tuple[str, ...] = ("", "Period, s", "Pseudo-acceleration, g", "Displacement, mm")
    headings += tuple(_DESIGN_HEADINGS[name] for name in more)
    return Sheet((ResultTable(headings, rows, title),), spectrum_notes(result), result.warnings)


def spectrum_notes(result: MotionSpectrum) -> tuple[str, ...]:
    """The motion's intensity, and what any curves for design are."""
    found = result.intensity
    notes = [
        f"Arias intensity {found.arias_m_s:.3g} m/s, significant duration (5 to 95 %) "
        f"{found.significant_duration_s:.3g} s, cumulative absolute velocity {found.cav_m_s:.3g} m/s."
    ]
    if result.yielding:
        notes.append(
            "The yield strength, over the weight, is the largest at which an elastoplastic oscillator reaches a "
            f"ductility of {result.yielding.ductility:g}."
        )
    if result.code_name:
        notes.append(f"The design spectrum is {result.code_name}, with the motion's time scale. {FOR_TEACHING}")
    return tuple(notes)


def _spectrum_row(label: str, spectrum: Spectrum, index: int) -> list[Cell]:
    return [
        label,
        Reading(spectrum.periods_s[index], ".4g"),
        Reading(spectrum.psa_g[index], ".4f"),
        millimetres(spectrum.sd_m[index]),
    ]

"""What a run shows of a structure with no model, and what protects one that nobody has described."""

import math

from shaketable.analysis.comparison import Comparison
from shaketable.core.levels import DAMPER, Level
from shaketable.core.messages import Message, Parameter
from shaketable.core.ranges import Range
from shaketable.core.units import G_M_S2
from shaketable.present.peaks import peak_cell
from shaketable.present.values import Cell, Reading, ResultTable
from shaketable.rig import Rig

CANNOT_TELL = "cannot tell"
_HEIGHT = Parameter("height_m under [building]", "height_m under [building]", "“Height” under Building")


def structure_table(comparison: Comparison) -> ResultTable:
    """The roof's sway and acceleration, the amplification, and the first mode. It has no rows if no floor was read."""
    headings = ("From the data alone", "Measured")
    found = comparison.structure
    if found is None:
        return ResultTable(headings, [])
    top_floor = Level.of_floor(comparison.rig.building.floors)
    roof = "Roof" if found.roof == top_floor else Level(found.roof).label.capitalize()
    sway = CANNOT_TELL if found.sway is None else peak_cell(found.sway)
    rows: list[list[Cell]] = [
        [f"{roof} sway, mm", sway],
        [f"{roof} acceleration, g", _if_known(Reading(found.roof_peak_m_s2 / G_M_S2, ".3f"))],
        ["Table acceleration, g", Reading(found.table_peak_m_s2 / G_M_S2, ".3f")],
        ["Amplification", Reading(found.amplification, ".1f", " times")],
        ["Natural frequency, Hz", _if_known(Reading(found.frequency_hz))],
        ["Damping, %", _if_known(Reading(100 * found.damping_ratio, ".1f"))],
    ]
    return ResultTable(headings, rows if comparison.run.manifest.has_lengths else rows[-2:])


def structure_lines(comparison: Comparison) -> list[str]:
    """The rows of `structure_table` as short lines, such as "Damping: 2.5 %", for a narrow place."""
    lines = []
    for heading, cell in structure_table(comparison).rows:
        name, _, unit = str(heading).partition(", ")
        lines.append(f"{name}: {cell.words(unit) if isinstance(cell, Reading | Range) else cell}")
    return lines


def _if_known(reading: Reading) -> Cell:
    return reading if math.isfinite(reading.value) else CANNOT_TELL


def structure_note(comparison: Comparison) -> str:
    """How to find what the run did not show, or to read what it did; or ""."""
    found = comparison.structure
    if found is None:
        return ""
    if math.isfinite(found.damping_ratio):
        two_modes = "A damper splits the first mode into two close ones, so this frequency and damping are rough."
        return two_modes if DAMPER in comparison.run.rig.building.levels else ""
    unknown = "frequency" if math.isnan(found.frequency_hz) else "damping"
    return (
        f"This run does not show the {unknown}. Shake with a quake, a sweep or uneven pushes, and record until the "
        "swaying has died away."
    )


def protection_note(rig: Rig) -> str:
    """What stops a run on a rig with no model, where no drift can be predicted. For any other rig, ""."""
    if rig.building.described:
        return ""
    stops = f"The table stops if the roof passes {rig.aborts.floor_g:g} g, if the tower falls or comes off"
    opening = "With no model, a motion is checked against the table's limits only, and it may break the tower. "
    if rig.building.has_heights:
        return f"{opening}{stops}, or if it sways {100 * rig.aborts.drift_ratio:g} % of its height. Start gently."
    sway = f", or if it sways {rig.aborts.sway_mm:g} mm. For a level that suits it, give its "
    return Message(opening, stops, sway, _HEIGHT, ".")


def one_storey_line(model: Rig) -> str:
    """The values of a model that was made from a run."""
    frame = model.building.frame()
    return (
        f"The one-storey model has {frame.mass_kg[0]:g} kg on {frame.stiffness_n_per_m[0]:.4g} N/m, with "
        f"{100 * frame.damping_ratio[0]:.2g} % of damping and a height of {model.building.heights_m[0]:g} m. "
        "It was made from this run, so test it on another."
    )

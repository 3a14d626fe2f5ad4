"""A run's floor displacements and base shear."""

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.response import RingingTime, base_shear, floor_displacements, ringing_after_shaking, rms
from shaketable.core.arrays import peak
from shaketable.core.levels import Level
from shaketable.core.ranges import NOT_KNOWN, Range
from shaketable.core.units import G_M_S2
from shaketable.present.peaks import millimetres, peak_cell
from shaketable.present.values import Cell, Reading, ResultTable
from shearframe.measure.drift.peak import crest

RINGING_MEANING = (
    "The ringing time runs from the table's last strong push until the roof's sway stays under a tenth of its largest."
)
RMS_MEANING = "A peak is one moment; the rms is the typical size, here over the length of the shortest run."


def response_table(comparison: Comparison) -> ResultTable:
    """Each level's displacement against the table, lowest first, and the base shear if it is known."""
    window = comparison.window
    rows: list[list[Cell]] = []
    for each in floor_displacements(comparison):
        label = f"{Level(each.level).label.capitalize()}, mm"
        typical = millimetres(rms(each.measured_m[window])) if each.peak.resolved else NOT_KNOWN
        rows.append([label, peak_cell(each.peak), millimetres(crest(each.predicted_m[window])), typical])
    if (shear := base_shear(comparison)) is not None:
        measured_n = shear.measured_n[window]
        forces_n = (peak(measured_n), peak(shear.predicted_n[window]), rms(measured_n))
        rows.append(["Base shear, N", *map(Reading, forces_n)])
    table = ResultTable(("Against the table", "Measured peak", "Predicted peak", "Measured rms"), rows)
    return table if comparison.has_model else table.only("Measured peak", "Measured rms")


def ringing_cell(rang: RingingTime) -> Reading | Range:
    """In s. It has no upper end if the record ended too soon."""
    return Reading(rang.duration_s, ".1f") if rang.ended else Range(rang.duration_s)


def response_notes(comparison: Comparison) -> tuple[str, ...]:
    """The ringing time, and where the base shear comes from or why there is none."""
    window = comparison.window
    notes = []
    if (rang := ringing_after_shaking(comparison)) is not None:
        notes.append(f"It rang on for {ringing_cell(rang)} s. {RINGING_MEANING}")
    shear = base_shear(comparison)
    if shear is None:
        notes.append("Base shear needs each level's mass, a sensor on each, and no push but the table's.")
    else:
        of_weight = peak(shear.measured_n[window]) / (shear.mass_kg * G_M_S2)
        notes.append(
            "Base shear is the sum of each level's described mass times its acceleration. "
            f"Its peak is {100 * of_weight:.0f} % of the building's weight."
        )
    return tuple(notes)

"""Two runs of one shake, side by side."""

from shaketable.analysis.witnesses import Witnesses
from shaketable.core.units import DISCLAIMER
from shaketable.present.charts import Axis, Chart, Panel
from shaketable.present.figures.parts import series, stacked, time_axis
from shaketable.present.peaks import millimetres, peak_cell
from shaketable.present.values import NOT_MEASURED, Cell, Reading, ResultTable
from shaketable.runs import Run

WITNESSES_FILE = "witnesses.png"


def _kind(run: Run) -> str:
    if run.manifest.film is not None:
        return "Film"
    return "Accelerometers" if run.manifest.positions is None else "Positions"


def _names(both: Witnesses) -> tuple[str, str]:
    first, second = _kind(both.first.run), _kind(both.second.run)
    return (first, second) if first != second else ("This run", "The witness")


def witnesses_table(both: Witnesses) -> ResultTable:
    """Each run's peaks, how far the traces differ, and the permanent set of whichever can see one."""
    rows: list[list[Cell]] = []
    for span in both.spans:
        left = next((millimetres(set_m) for set_m in span.permanent_m if set_m is not None), NOT_MEASURED)
        rows.append([span.name, *map(peak_cell, span.peaks), Reading(100 * span.difference, ".1f"), left])
    peaks = (f"{name}, mm" for name in _names(both))
    return ResultTable(("Two witnesses", *peaks, "Traces differ, %", "Permanent, mm"), rows)


def alignment_line(both: Witnesses) -> str:
    """What was done to lay the second run over the first."""
    found = both.alignment
    facing = " It faces the other way, and is shown reversed." if found.sign < 0 else ""
    return (
        f"Lined up by the roof's sway, {both.second.run.name} starts {abs(found.start_s):.3f} s "
        f"{'later' if found.start_s > 0 else 'earlier'}, and the clocks' rates differ by "
        f"{abs(found.clock_ratio - 1):.2%}.{facing}"
    )


def witnesses_chart(both: Witnesses) -> Chart:
    """The second run's drifts over the first's, with the roof's sway on top."""
    time_s = both.first.time_s
    time = time_axis(time_s[-1])
    names = _names(both)
    panels = [
        Panel(
            time,
            Axis(span.name, "mm"),
            [series(index, time_s, 1000 * span.traces_m[index], names[index].lower()) for index in (0, 1)],
            note=f"the swings differ by {span.difference:.1%}",
        )
        for span in reversed(both.spans)
    ]
    source = " and ".join(dict.fromkeys(each.run.source for each in (both.first, both.second)))
    title = f"Two witnesses of one shake ({source})"
    caption = alignment_line(both)
    return Chart(stacked(panels), title, caption=caption, footer=DISCLAIMER, source=source, heights_in=[1.15])

"""Xsens (Movella) DOT logs. The user manual, section 4.2, gives the units that the headings leave out."""

import re
from dataclasses import replace

import numpy as np

from shaketable.records.tables.table import DataTable
from shaketable.records.trace import Unit, at_line


def matches(table: DataTable) -> bool:
    return any(heading.name.replace(" ", "") == "sampletimefine" for heading in table.headings)


def completed(table: DataTable) -> DataTable:
    """The table with its units, without the rows of zeros that a sensor writes while it starts."""
    # MT Manager, for the maker's other sensors, writes the same headings under "//" titles, with a slower clock.
    tick_s = 1e-4 if any(title.startswith("//") for title in table.titles) else 1e-6
    names = [heading.name.replace(" ", "") for heading in table.headings]
    names = [re.sub(r"^dv([123])$", lambda match: "dv" + "xyz"[int(match[1]) - 1], name) for name in names]
    wanted = next((kind for kind in ("acc", "dv", "velinc") if f"{kind}x" in names), "freeacc")
    unit, notes = Unit("acceleration", 1.0, "m/s2"), table.notes
    if wanted == "freeacc":
        notes += ("FreeAcc follows the compass, not the sensor's own axes. Prefer a mode that records Acc.",)
    elif wanted != "acc":
        steps = np.diff(table.values[:, names.index("sampletimefine")])
        if not (steps > 0).any():
            raise at_line(table.lines[0], "its clock does not advance.", "Export the recording again.")
        unit = Unit("acceleration", 1 / (tick_s * float(np.median(steps[steps > 0]))), "m/s in a sample")
        notes += ("the acceleration is the change of velocity in each sample, over the sample's length.",)
    headings, axes = [], []
    for column, (name, heading) in enumerate(zip(names, table.headings, strict=True)):
        if name == "sampletimefine":
            heading = replace(heading, quantity="time", unit=Unit("time", tick_s, "ticks"))
        elif name[:-1] == wanted:
            own = heading.unit if heading.quantity == "acceleration" else None
            heading = replace(heading, name=f"acc {name[-1]}", quantity="acceleration", unit=own or unit)
            axes.append(column)
        else:
            heading = replace(heading, quantity="other")
        headings.append(heading)
    start = int(np.argmax(table.values[:, axes].any(axis=1)))
    return replace(table, headings=tuple(headings), values=table.values[start:], lines=table.lines[start:], notes=notes)

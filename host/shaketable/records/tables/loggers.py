"""The layouts of known loggers, turned into plain tables whose headings say everything."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from shaketable.core.sketch import NUMBER_STYLES, SampleLayout, SampleParser, find_layout, shape_of
from shaketable.records.tables.dialect import clock_s
from shaketable.records.tables.headings import parse_heading, parse_unit
from shaketable.records.tables.table import MAX_TITLE_LINES, DataTable, read_table, unwrapped_clock
from shaketable.records.trace import Unit, at_line, shown

_ARRIVAL = parse_heading("time of arrival (s)")

# What Arduino's Serial Monitor, and terminals like it, put before each line.
_STAMP = re.compile(r"(?:\[(?:[-\d]{10} )?)?(\d\d:\d\d:\d\d[.,:]\d{3})(?: ?-> ?|\] ?| > | +(?=[A-Za-z][\w ]*[:=]))")
# A word before a number, unless the line is a sentence; "name:" or "name=" anywhere; or a tuple.
_LABELLED = re.compile(r'^(?!.*\.$)[^\W\d][\w ./()^-]*?[\s:=\[]*\0|[^\W\d]\w*"?[:=]\0|^[(\[]\0.*\0[)\]]$')
_TIME_OF_DAY = re.compile(r"\d:\d\d:\d\d")


def read_logger(lines: Sequence[str]) -> DataTable:
    """The table in any lines of text."""
    if lines[0].startswith("LabVIEW Measurement"):
        lines = _labview(lines)
    stamps = None
    if any(_STAMP.match(line) for line in lines[len(lines) // 2 :][:3]):
        stamps = [_STAMP.match(line) for line in lines]
        lines = [line[stamp.end() :] if stamp else line for line, stamp in zip(lines, stamps, strict=True)]
    layout = _sketch_layout(lines)
    table = _sketch(lines, layout) if layout else read_table(lines)
    if stamps:
        arrivals_s = [clock_s(stamp[1]) if (stamp := stamps[line - 1]) else None for line in table.lines]
        values = np.column_stack([unwrapped_clock(np.array(arrivals_s, dtype=float)), table.values])
        table = replace(table, values=values, headings=(_ARRIVAL, *table.headings), places=(-1, *table.places))
    names = [heading.name.replace(" ", "") for heading in table.headings]
    if "sampletimefine" in names:
        return _xsens(table, names)
    return _physics_toolbox(table, names) if "gfx" in names else table


def is_phyphox(table: DataTable) -> bool:
    """Its names differ between Android, iOS and languages, but its way of writing the units does not."""
    texts = [heading.text.lower() for heading in table.headings[:4]]
    patterns = (r".*\(s\)", *(rf".*{axis} \(m/s\^2\)" for axis in "xyz"))
    return len(texts) == 4 and all(map(re.fullmatch, patterns, texts))


def _sketch_layout(lines: Sequence[str]) -> SampleLayout | None:
    """The layout of a sketch's output, unless the lines are a plain table."""
    middle = [line[:1000].strip() for line in lines[max(len(lines) // 2 - 150, 0) :][:300]]
    layout, with_commas = (find_layout(middle, style, repeats=4) for style in NUMBER_STYLES[:2])
    if with_commas and not (layout and any("\0,\0,\0" in line.shape for line in layout.lines)):
        layout = with_commas
    if layout is None or any(_TIME_OF_DAY.search(line.example) for line in layout.lines):
        return None
    # Under a row of headings, a word before the numbers is a cell and no label.
    example = layout.lines[-1].example
    cells = len(re.split(r"[\t,;]", example))
    headed = any(len(re.split(r"[\t,;]", line)) == cells > 1 and not re.search(r"\d\.\d", line) for line in lines[:9])
    if headed and re.search(r"\d\.\d", example) and not re.search("[:=]", example):
        return None
    labelled = any(_LABELLED.search(line.shape) for line in layout.lines)
    tagged = len(layout.lines) > 1 and all(line.shape[:1].isalpha() for line in layout.lines)
    grouped = layout.start_known and not layout.lines[0].shape and len(layout.headings) <= 9
    unit = parse_heading(layout.headings[-1]).unit
    return layout if labelled or tagged or grouped or (unit and unit.quantity == "acceleration") else None


def _sketch(lines: Sequence[str], layout: SampleLayout) -> DataTable:
    shapes = [line.shape for line in layout.lines]
    notes: tuple[str, ...] = ()
    # Names that differ only in a number are printed in order. Otherwise a file is likely to begin with a whole sample.
    if not layout.start_known and len({re.sub(r"\d", "", shape) for shape in shapes}) > 1:
        seen = (shape_of(layout.style, line[:1000]) for line in lines)
        layout = layout.begun_at(next((shapes.index(shape) for shape in seen if shapes.count(shape) == 1), 0))
        first = shown(layout.headings[0])
        notes = (f"Each sample was taken to begin with {first}. If not, delete the lines before the first whole one.",)
    parser = SampleParser(layout)
    torn = (np.nan,) * len(layout.headings)
    rows: list[tuple[float, ...]] = []
    numbers = []
    for number, line in enumerate(lines, 1):
        if sample := parser.push(line[:1000].strip()):
            rows += [sample.values or torn] * sample.worth
            numbers += [number] * sample.worth
    if not rows:
        raise at_line(len(lines) // 2, "no sample is whole.", "Have the sketch print one line for each sample.")
    titles = lines[: min(max(numbers[0] - len(layout.lines), 0), MAX_TITLE_LINES)]
    headings = tuple(map(parse_heading, layout.headings))
    places = tuple(range(len(headings)))
    return DataTable(np.array(rows), np.array(numbers), headings, places, tuple(titles), notes, logger="sketch")


def _labview(lines: Sequence[str]) -> list[str]:
    """The rows of a .lvm file under one row of headings. Every segment may have a header of its own."""
    separator = "," if lines[0].startswith("LabVIEW Measurement,") else "\t"
    rows = [""] * len(lines)
    tags: dict[str, list[str]] = {}
    first: list[str] = []
    width = 0
    for index, line in enumerate(lines):
        if not line[:1].isalpha() and not line.startswith("*"):
            rows[index] = separator.join(line.split(separator)[:width])
            continue
        tag, *cells = (cell.strip() for cell in line.split(separator))
        tags[tag] = cells
        if tag != "X_Value":
            continue
        header = _labview_header(tags)
        if not first:
            first = header
            rows[0] = header[0]
            rows[index] = separator.join(header[1:])
            width = len(header) - 1
        elif header != first:
            raise at_line(index + 1, "another measurement begins here.", "Save each one as a file of its own.")
    return rows


def _labview_header(tags: dict[str, list[str]]) -> list[str]:
    """A title that gives the time step, and then the headings, without that of the comments."""
    # A step of 1 is what LabVIEW writes for data that came with no timing.
    steps = {step for step in tags.get("Delta_X", []) if step and not re.fullmatch(r"1([.,]0*)?", step)}
    if tags.get("X_Dimension", [])[:1] == ["Frequency"]:
        along = "frequency"
    elif tags.get("X_Columns", [])[:1] == ["No"]:
        along = ""
    else:
        along = "time (s)" if steps else "time"
    headings = [along]
    for name, unit in zip_longest(tags["X_Value"], tags.get("Y_Unit_Label", []), fillvalue=""):
        if name == "Comment":
            break
        headings.append(along if name == "X_Value" else f"{name} ({unit})".removesuffix(" ()"))
    return [f"dt = {steps.pop()}" if len(steps) == 1 else "", *headings]


def _physics_toolbox(table: DataTable, names: list[str]) -> DataTable:
    """The app's g-force meter is in g and its linear accelerometer in m/s², though it may not say so."""
    headings = list(table.headings)
    for column, name in enumerate(names):
        if headings[column].unit is None and re.fullmatch("(gf|a)[xyz]", name):
            headings[column] = replace(headings[column], unit=parse_unit("g" if name[0] == "g" else "m/s2"))
    return replace(table, headings=tuple(headings))


def _xsens(table: DataTable, names: list[str]) -> DataTable:
    """Xsens (Movella) DOT. The user manual, section 4.2, gives the units that the headings leave out."""
    # MT Manager, for the maker's other sensors, writes the same headings under "//" titles, with a slower clock.
    tick_s = 1e-4 if any(title.startswith("//") for title in table.titles) else 1e-6
    names = [re.sub(r"^dv([123])$", lambda match: "dv" + "xyz"[int(match[1]) - 1], name) for name in names]
    wanted = next((kind for kind in ("acc", "dv", "velinc") if f"{kind}x" in names), "freeacc")
    unit = Unit("acceleration", 1.0, "m/s2")
    notes = table.notes
    if wanted == "freeacc":
        notes += ("FreeAcc follows the compass, not the sensor's own axes. Prefer a mode that records Acc.",)
    elif wanted != "acc":
        steps = np.diff(table.values[:, names.index("sampletimefine")])
        if not (steps > 0).any():
            raise at_line(table.lines[0], "its clock does not advance.", "Export the recording again.")
        unit = Unit("acceleration", 1 / (tick_s * float(np.median(steps[steps > 0]))), "m/s in a sample")
        notes += ("The acceleration is the change of velocity in each sample, over the sample's length.",)
    headings = []
    for name, heading in zip(names, table.headings, strict=True):
        if name == "sampletimefine":
            heading = replace(heading, quantity="time", unit=Unit("time", tick_s, "ticks"))
        elif name[:-1] == wanted:
            own = heading.unit if heading.quantity == "acceleration" else None
            heading = replace(heading, name=f"acc {name[-1]}", quantity="acceleration", unit=own or unit)
        else:
            heading = replace(heading, quantity="other")
        headings.append(heading)
    axes = [heading.quantity == "acceleration" for heading in headings]
    start = int(np.argmax(table.values[:, axes].any(axis=1)))
    if start:
        notes += (f"The zeros before line {table.lines[start]}, written while the sensor started, were left out.",)
    return replace(table.rows(slice(start, None)), headings=tuple(headings), notes=notes, logger="Xsens DOT")

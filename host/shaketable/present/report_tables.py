"""The set-up and the building, as a report has them. A notebook shows a rig in the same way."""

from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from shaketable.analysis.comparison import Comparison
from shaketable.core.messages import joined
from shaketable.model import required_model
from shaketable.present.hybrid import virtual_words
from shaketable.present.model import brace_lines, frame_notes
from shaketable.present.run import filter_words
from shaketable.present.values import ResultTable, Sheet
from shaketable.rig import Rig
from shaketable.rig.building import Building
from shaketable.rig.spans import level_name
from shaketable.rig.table import TableSpec
from shaketable.runs import Run
from shaketable.runs.calibration_files import has_calibration


def letters(comparisons: Sequence[Comparison]) -> list[str]:
    """What the runs are called on the page: "Run A" and so on."""
    return [f"Run {letter}" for letter in ascii_uppercase[: len(comparisons)]]


def captions(comparisons: Sequence[Comparison]) -> list[str]:
    """Each run's letter, with the first of its name, group, rig and folder that tells it from the others."""
    runs = [comparison.run for comparison in comparisons]
    names = [run.name for run in runs]
    groups = [run.manifest.group or run.name for run in runs]
    rigs = [run.rig.name for run in runs]
    folders = [run.folder.resolve().name for run in runs]
    told = next((words for words in (names, groups, rigs, folders) if len(set(words)) == len(runs)), names)
    return [f"{letter}: {words}" for letter, words in zip(letters(comparisons), told, strict=True)]


def _sensors(run: Run) -> str:
    if (known := run.manifest.positions) is not None:
        how = f"a film at {known.rate_hz:.4g} frames a second" if run.manifest.film else "logs of positions"
        return f"{how}, of {', '.join(map(level_name, run.levels))}"
    parts: dict[str, list[str]] = {}
    for channel in run.manifest.channels:
        parts.setdefault(channel.part, []).append(level_name(channel.level))
    groups = []
    for part, levels in parts.items():
        listed = ", ".join(levels)
        groups.append(f"{listed} ({part})" if part else listed)
    return "; ".join(groups)


def _motion(run: Run) -> str:
    motion = run.manifest.motion
    if motion is None:
        return "None was played by this program."
    scales = {"time": motion.time_scale, "amplitude": motion.amplitude_scale}
    scaled = "".join(f"; {name} × {scale:g}" for name, scale in scales.items() if scale != 1)
    return joined("\n", [motion.name + scaled, *motion.notes])


def _model(comparison: Comparison) -> str:
    run = comparison.run
    if not comparison.has_model:
        return "none: everything here is measured"
    if comparison.rig.building != run.rig.building:
        return f"{comparison.rig.name}, in place of the one stored with the run"
    if has_calibration(run.folder):
        return "the rig's own, before the calibration that is stored with this run"
    return "the rig's own"


def _rig(rig: Rig) -> str:
    building = rig.building
    if not building.described:
        return f"{rig.name}, with no building described"
    storeys = "1 storey" if building.floors == 1 else f"{building.floors} storeys"
    parts = [name for name in ("isolator", "damper", "motor") if getattr(building, name)]
    return ", ".join([rig.name, storeys, *parts])


def _table_limits(table: TableSpec) -> str:
    return (
        f"±{table.stroke_mm:g} mm, {table.speed_mm_s:g} mm/s, {table.acceleration_g:g} g, "
        f"{table.band_hz[0]:g} to {table.band_hz[1]:g} Hz"
    )


def _setup(comparison: Comparison) -> dict[str, str]:
    run = comparison.run
    manifest = run.manifest
    date = manifest.created.replace("T", " ")[:16]
    if run.source == "imported":
        date += ", when it was imported"
    length_s = run.samples / run.rate_hz
    return {
        "Name": run.name,
        "Group": manifest.group,
        "Notes": manifest.notes,
        "Source": run.source,
        "Date": date,
        "Outcome": joined(". ", filter(None, (run.outcome, manifest.reason))),
        "Rig": _rig(run.rig),
        "Model": _model(comparison),
        "Motion": _motion(run),
        "Table's limits": "" if manifest.motion is None else _table_limits(run.rig.table),
        "Sensors": _sensors(run),
        "Samples": f"{run.samples} at {run.rate_hz:g} Hz ({length_s:.1f} s), {run.samples_lost} lost",
        "Filter": filter_words(comparison),
        "Scored": f"from {comparison.window_s[0]:.1f} to {comparison.window_s[1]:.1f} s",
        "Calibration": "stored with this run" if has_calibration(run.folder) else "none is stored with this run",
        "Folder": run.folder.resolve().name,
    }


def setup_table(comparisons: Sequence[Comparison]) -> ResultTable:
    """How each run was made, a column each. A row that is empty in all is left out."""
    columns = [_setup(comparison) for comparison in comparisons]
    rows = [[key, *(column[key] for column in columns)] for key in columns[0]]
    headings = ["", *letters(comparisons)] if len(columns) > 1 else []
    return ResultTable(headings, [row for row in rows if any(row[1:])])


def building_table(building: Building) -> ResultTable:
    """The model's masses, springs and heights."""
    frame = building.frame()
    storeys = zip(frame.mass_kg, frame.stiffness_n_per_m, building.heights_m, strict=True)
    rows = [[f"Storey {i}", f"{m:.6g}", f"{k:.6g}", f"{1000 * h:.6g}"] for i, (m, k, h) in enumerate(storeys, 1)]
    if frame.isolator:
        rows.insert(0, ["Isolator", f"{frame.isolator.mass_kg:.4g}", f"{frame.isolator.stiffness_n_per_m:.4g}", ""])
    if frame.damper:
        rows.append(["Damper", f"{frame.damper.mass_kg:.4g}", f"{frame.damper.stiffness_n_per_m:.4g}", ""])
    return ResultTable(["", "Mass, kg", "Stiffness, N/m", "Height, mm"], rows)


def building_notes(building: Building) -> Iterator[str]:
    """The model's lowest modes, what it has beyond a plain shear frame, and its motor."""
    found = required_model(building).modes
    pairs = list(zip(found.frequencies_hz, found.damping_ratios, strict=True))
    listed = "; ".join(f"{hz:.2f} Hz with {100 * ratio:.1f} % damping" for hz, ratio in pairs[:6])
    if len(pairs) > 6:
        listed += f"; and {len(pairs) - 6} more"
    yield f"Its modes: {listed}."
    yield from frame_notes(building)
    if motor := building.motor:
        yield (
            f"A motor on floor {building.motor_floor} spins {1000 * motor.eccentric_mass_kg:g} g at "
            f"{1000 * motor.eccentricity_m:g} mm from its shaft."
        )


def rig_sheet(rig: Rig) -> Sheet:
    """A rig as it is described. The simulated building is left out, since it may be a lesson's secret."""
    rows = [
        ["Description", rig.description],
        ["Table's limits", _table_limits(rig.table)],
        ["Sensors", ", ".join(level_name(channel.level) for channel in rig.channels)],
        ["Virtual part", virtual_words(rig.virtual) if rig.virtual else ""],
    ]
    setup = ResultTable((), [row for row in rows if row[1]])
    if not rig.building.described:
        return Sheet([setup], title=_rig(rig))
    notes = [*brace_lines(rig.building), *building_notes(rig.building)]
    return Sheet([setup, building_table(rig.building)], notes, title=_rig(rig))

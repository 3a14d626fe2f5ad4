"""The tables of a report, as text."""

import math
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.scores import peak
from shaketable.core.units import G_M_S2
from shaketable.present.html.pages import NOT_MEASURED, Table, fixed
from shaketable.rig import TABLE
from shaketable.rig.building import Building
from shaketable.rig.spans import level_name
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration, has_calibration
from shearframe import modes

_LOWEST_FIRST = {"Table": -2, "Bearing": -1, "Raft": -1, "Damper": 1}


def letters(comparisons: Sequence[Comparison]) -> list[str]:
    return [f"Run {letter}" for letter in ascii_uppercase[: len(comparisons)]]


def captions(comparisons: Sequence[Comparison]) -> list[str]:
    """Each run's letter, with the first of its name, its rig and its folder that tells it from the others."""
    runs = [comparison.run for comparison in comparisons]
    names, rigs = [run.name for run in runs], [run.rig.name for run in runs]
    folders = [run.folder.resolve().name for run in runs]
    told = next((words for words in (names, rigs, folders) if len(set(words)) == len(runs)), names)
    return [f"{letter}: {words}" for letter, words in zip(letters(comparisons), told, strict=True)]


def table_stood_still(comparison: Comparison) -> bool:
    """By design, as in a pluck test or under the motor."""
    target = comparison.run.motion.get("target_m_s2")
    return target is not None and not target.any()


def _sensors(run: Run) -> str:
    parts: dict[str, list[str]] = {}
    for channel in run.manifest.channels:
        parts.setdefault(channel.part, []).append(level_name(channel.level))
    return "; ".join(", ".join(levels) + f" ({part})" * bool(part) for part, levels in parts.items())


def _setup(comparison: Comparison) -> dict[str, str]:
    run, table = comparison.run, comparison.run.rig.table
    manifest, motion, built = run.manifest, run.manifest.motion, run.rig.building
    parts = [name for name in ("isolator", "damper", "motor") if getattr(built, name)]
    played = "None was played by this program."
    if motion is not None:
        scales = {"time": motion.time_scale, "amplitude": motion.amplitude_scale}
        scaled = "".join(f"; {name} × {scale:g}" for name, scale in scales.items() if scale != 1)
        played = "\n".join([motion.name + scaled, *motion.notes])
    own = "the rig's own" + ", before the calibration that is stored with this run" * has_calibration(run.folder)
    other = f"{comparison.rig.name}, in place of the one stored with the run"
    drive = (
        f"±{table.stroke_mm:g} mm, {table.speed_mm_s:g} mm/s, {table.acceleration_g:g} g, "
        f"{table.band_hz[0]:g} to {table.band_hz[1]:g} Hz"
    )
    return {
        "Name": run.name,
        "Notes": manifest.notes,
        "Source": run.source,
        "Date": manifest.created.replace("T", " ")[:16] + ", when it was imported" * (run.source == "imported"),
        "Outcome": f"{run.outcome}. {manifest.reason}" if manifest.reason else run.outcome,
        "Rig": ", ".join([run.rig.name, f"{built.floors} storey{'s' * (built.floors > 1)}", *parts]),
        "Model": own if comparison.rig.building == built else other,
        "Motion": played,
        "Table's limits": drive if motion is not None else "",
        "Sensors": _sensors(run),
        "Samples": f"{run.samples} at {run.rate_hz:g} Hz ({run.samples / run.rate_hz:.1f} s), {run.samples_lost} lost",
        "Filter": f"{comparison.highpass_hz:g} Hz high-pass",
        "Scored": f"from {comparison.window_s[0]:.1f} to {comparison.window_s[1]:.1f} s",
        "Calibration": "stored with this run" if has_calibration(run.folder) else "none is stored with this run",
        "Folder": run.folder.resolve().name,
    }


def setup_table(comparisons: Sequence[Comparison]) -> Table:
    columns = [_setup(comparison) for comparison in comparisons]
    rows = [[key, *(column[key] for column in columns)] for key in columns[0]]
    return Table(["", *letters(comparisons)] if len(columns) > 1 else [], [row for row in rows if any(row[1:])])


def building_table(building: Building) -> Table:
    frame = building.frame()
    storeys = zip(frame.mass_kg, frame.stiffness_n_per_m, building.heights_m, strict=True)
    rows = [[f"Storey {i}", f"{m:.6g}", f"{k:.6g}", f"{1000 * h:.6g}"] for i, (m, k, h) in enumerate(storeys, 1)]
    if frame.isolator:
        rows.insert(0, ["Isolator", f"{frame.isolator.mass_kg:.4g}", f"{frame.isolator.stiffness_n_per_m:.4g}", ""])
    if frame.damper:
        rows.append(["Damper", f"{frame.damper.mass_kg:.4g}", f"{frame.damper.stiffness_n_per_m:.4g}", ""])
    return Table(["", "Mass, kg", "Stiffness, N/m", "Height, mm"], rows)


def building_notes(building: Building) -> Iterator[str]:
    found = modes(building.frame())
    pairs = list(zip(found.frequencies_hz, found.damping_ratios, strict=True))
    listed = "; ".join(f"{hz:.2f} Hz with {100 * ratio:.1f} % damping" for hz, ratio in pairs[:6])
    yield f"Its modes: {listed}{f'; and {len(pairs) - 6} more' * (len(pairs) > 6)}."
    if motor := building.motor:
        yield (
            f"A motor on floor {building.motor_floor} spins {1000 * motor.eccentric_mass_kg:g} g at "
            f"{1000 * motor.eccentricity_m:g} mm from its shaft."
        )


def drift_table(comparison: Comparison) -> Table:
    rows = [
        [
            drift.span.name,
            fixed(1000 * drift.measured_peak_m),
            fixed(1000 * drift.predicted_peak_m),
            fixed(100 * drift.measured_peak_m / drift.span.height_m) if drift.span.kind == "storey" else "",
            fixed(drift.nrmse, 3) if drift.resolved else "unresolved",
            fixed(1000 * drift.noise_floor_m),
        ]
        for drift in comparison.drifts
    ]
    return Table(
        ["Peak drift", "Measured, mm", "Predicted, mm", "Measured, % of height", "nrmse", "Noise floor, mm"], rows
    )


def acceleration_table(comparison: Comparison) -> Table:
    rows = [
        [
            level_name(trace.level).capitalize(),
            fixed(trace.measured_peak_m_s2 / G_M_S2, 3),
            fixed(trace.predicted_peak_m_s2 / G_M_S2, 3),
            fixed(trace.nrmse, 3),
        ]
        for trace in comparison.accelerations
    ]
    if (table := comparison.table) is not None:
        peaks = (fixed(peak(values) / G_M_S2, 3) for values in (table.achieved_m_s2, table.target_m_s2))
        rows.insert(0, ["Table, against its target", *peaks, fixed(table.nrmse, 3)])
    elif TABLE in comparison.run.levels:
        rows.insert(0, ["Table", fixed(table_peak_m_s2(comparison) / G_M_S2, 3), "", ""])
    return Table(["Peak acceleration", "Measured, g", "Predicted, g", "nrmse"], rows)


def table_peak_m_s2(comparison: Comparison) -> float:
    """Within the table's band, where that is known."""
    return peak(comparison.table_m_s2 if comparison.table is None else comparison.table.achieved_m_s2)


def _peaks(comparison: Comparison) -> dict[str, tuple[float, bool]]:
    """Each measured peak, and whether it is resolved."""
    peaks = {f"{d.span.name}, mm": (1000 * d.measured_peak_m, d.resolved) for d in comparison.drifts}
    if TABLE in comparison.run.levels:
        peaks["Table, g"] = (table_peak_m_s2(comparison) / G_M_S2, True)
    for trace in comparison.accelerations:
        peaks[f"{level_name(trace.level).capitalize()}, g"] = (trace.measured_peak_m_s2 / G_M_S2, True)
    return peaks


def peaks_table(comparisons: Sequence[Comparison]) -> Table:
    columns = [_peaks(comparison) for comparison in comparisons]

    def cell(label: str, column: dict[str, tuple[float, bool]]) -> str:
        if label not in column:
            return NOT_MEASURED
        (value, resolved), (first, first_resolved) = column[label], columns[0].get(label, (0.0, False))
        change = f" ({100 * (value / first - 1):+z.0f} %)" if column is not columns[0] and first else ""
        return fixed(value) + ("*" if not resolved else change if first_resolved else "")

    labels = dict.fromkeys(label for column in columns for label in column)
    ordered = sorted(
        labels, key=lambda label: (label.endswith(", g"), _LOWEST_FIRST.get(label.split()[0].strip(","), 0))
    )
    return Table(["Peak", *captions(comparisons)], [[key, *(cell(key, c) for c in columns)] for key in ordered])


def _with_doubt(value: float, doubt: float) -> str:
    """To the doubt's first figure, or its second where the first is small, so that none reads as zero."""
    decimals = min(max(-math.floor(math.log10(doubt / 3)), 0), 6) if 0 < doubt < math.inf else 2
    return f"{fixed(value, decimals)} ± {fixed(doubt, decimals)}"


def calibration_tables(calibration: Calibration) -> tuple[Table, Table]:
    frame = calibration.rig.building.frame()
    fitted = zip(
        frame.stiffness_n_per_m, calibration.stiffness_n_per_m, calibration.stiffness_ci95_n_per_m, strict=True
    )
    storeys = [
        [f"Storey {i}", f"{before:.6g}"]
        + (
            ["undetermined", NOT_MEASURED]
            if i in calibration.undetermined
            else [_with_doubt(after, doubt), f"{100 * (after / before - 1):+z.1f} %"]
        )
        for i, (before, after, doubt) in enumerate(fitted, 1)
    ]
    found = [
        [
            f"Mode {i + 1}",
            fixed(before, 3),
            _with_doubt(calibration.frequencies_hz[i], calibration.frequencies_ci95_hz[i]),
            "not excited"
            if i + 1 in calibration.unexcited_modes
            else _with_doubt(100 * calibration.damping_ratios[i], 100 * calibration.damping_ci95[i]),
        ]
        for i, before in enumerate(modes(frame).frequencies_hz)
    ]
    return (
        Table(["Stiffness", "Described, N/m", "Fitted, N/m", "Change"], storeys),
        Table(["Modes", "Described, Hz", "Fitted, Hz", "Fitted damping, %"], found),
    )

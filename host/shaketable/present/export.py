"""A run's traces as files for spreadsheets, MATLAB and numpy, or as a report."""

from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.ranges import range_m
from shaketable.analysis.response import base_shear, floor_displacements
from shaketable.analysis.tracing import aligned_acceleration
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.files import check_target, writing
from shaketable.core.formats import write_number_csv
from shaketable.core.messages import spell
from shaketable.core.offload import heavy
from shaketable.core.units import DISCLAIMER
from shaketable.rig import RigLike
from shaketable.runs import RunLike


@heavy
def export(
    run: RunLike,
    path: str | Path,
    rig: RigLike | None = None,
    *,
    highpass_hz: float | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a run's traces, its picture or its report.

    Args:
        run: A run, its folder, or a result that has one, as for `compare`.
        path: The file to write: .csv, .mat or .npz for the traces in SI units, .png for the
            overlay, or .html for the report.
        rig: The model, as a rig, a calibration, a shipped rig's name or a rig file. By default the run's own.
        highpass_hz: The drift filter's corner, in Hz. By default the run's own.
        overwrite: Whether an existing file may be replaced.

    Returns:
        The path of the file.
    """
    path = Path(path)
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise InputError("this kind of file cannot be written.", f"End the name with {', '.join(_WRITERS)}.", path)
    check_target(path, overwrite)
    comparison = compare(run, rig, highpass_hz=highpass_hz)
    with writing(path, overwrite) as scratch:
        writer(comparison, scratch)
    return path


def columns(comparison: Comparison) -> dict[str, Array]:
    """The traces by name. A lost sample's acceleration is NaN, so that it cannot pass for measured."""
    run = comparison.run
    measured = np.where(run.missing, np.nan, aligned_acceleration(run))
    table = {"time_s": run.time_s} | {f"{level}_m_s2": measured[:, i] for i, level in enumerate(run.levels)}
    for drift in comparison.drifts:
        table[f"{drift.span.key}_measured_m"] = drift.measured_m
        if comparison.has_model:
            table[f"{drift.span.key}_predicted_m"] = drift.predicted_m
    if comparison.hybrid is not None:
        table["ground_m_s2"] = comparison.hybrid.ground_m_s2
        for number, virtual_m in enumerate(comparison.hybrid.virtual_m.T, 1):
            table[f"virtual{number}_m"] = virtual_m
    return table


def derived_traces(comparison: Comparison) -> dict[str, Array]:
    """Floor displacement and base shear. They stay out of the CSV, whose columns people's sheets know by place."""
    table = {}
    for each in floor_displacements(comparison):
        table[f"{each.level}_displacement_m"] = each.measured_m
    if (shear := base_shear(comparison)) is not None:
        table["base_shear_n"] = shear.measured_n
    return table


def _variables(comparison: Comparison) -> dict[str, Any]:
    run = comparison.run
    traces = columns(comparison) | derived_traces(comparison)
    ranges = {f"{drift.span.key}_peak_range_m": astuple(range_m(drift.peak)) for drift in comparison.drifts}
    return {name.replace("-", "_"): values for name, values in (traces | ranges).items()} | {
        "lost": run.lost,
        "rate_hz": run.rate_hz,
        "highpass_hz": comparison.highpass_hz,
        "source": run.source,
        "outcome": run.outcome,
        "name": run.name,
        "group": run.manifest.group,
        "notes": run.manifest.notes,
        "warnings": "\n".join(spell(text, "window") for text in comparison.warnings),
        "disclaimer": DISCLAIMER,
    }


def _csv(comparison: Comparison, path: Path) -> None:
    table = columns(comparison)
    rows = (row.tolist() for row in np.column_stack(list(table.values())))
    write_number_csv(path, table, rows, comparison.run.source)


def _mat(comparison: Comparison, path: Path) -> None:
    from scipy.io import savemat

    with path.open("wb") as file:
        savemat(file, _variables(comparison), oned_as="column", do_compression=True)


def _npz(comparison: Comparison, path: Path) -> None:
    with path.open("wb") as file:
        np.savez_compressed(file, **_variables(comparison))


def _png(comparison: Comparison, path: Path) -> None:
    from shaketable.present.figures.drawing import save_chart
    from shaketable.present.figures.run import overlay_chart

    save_chart(overlay_chart(comparison), path)


def _html(comparison: Comparison, path: Path) -> None:
    from shaketable.present.html.run_report import report_html

    path.write_text(report_html([comparison]), encoding="utf-8")


_WRITERS: dict[str, Callable[[Comparison, Path], None]] = {
    ".csv": _csv,
    ".mat": _mat,
    ".npz": _npz,
    ".png": _png,
    ".html": _html,
}

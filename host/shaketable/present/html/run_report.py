"""The report: one run, or several side by side, in one HTML file that needs no network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.comparison import Comparison, compare
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.files import check_target
from shaketable.present import run_tables
from shaketable.present.figures import calibration as calibration_figures
from shaketable.present.figures import run as run_figures
from shaketable.present.figures.overlay import overlay_figure
from shaketable.present.html.pages import picture, render, write_page
from shaketable.rig import Rig
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration, has_calibration, load_calibration

MOST_RUNS = 6  # more columns do not fit on paper
_FEWEST_SAMPLES = 16
_POOR = 0.3  # nrmse

AnyRun = Comparison | Run | str | Path


def write_report(
    runs: AnyRun | Sequence[AnyRun],
    path: str | Path,
    rig: Rig | str | Path | None = None,
    *,
    highpass_hz: float | None = None,
    title: str = "",
    overwrite: bool = False,
) -> Path:
    """Write the report of a run, or of several side by side. A Comparison keeps its own model and filter."""
    given = [runs] if isinstance(runs, AnyRun) else runs
    _require_count(len(given))
    path = html_target(path, overwrite)
    comparisons = [run if isinstance(run, Comparison) else compare(run, rig, highpass_hz=highpass_hz) for run in given]
    return write_page(report_html(comparisons, title), path, overwrite)


def html_target(path: str | Path, overwrite: bool) -> Path:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError("this will be a web page.", "End the name with .html. A browser can print it to PDF.", path)
    return check_target(path, overwrite)


def _require_count(count: int) -> None:
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"A report cannot hold {count} runs.", f"Give 1 to {MOST_RUNS} of them.")


def report_html(comparisons: Sequence[Comparison], title: str = "") -> str:
    _require_count(len(comparisons))
    several, sections = len(comparisons) > 1, []
    warnings = list(_unlike(comparisons))
    labels = zip(run_tables.letters(comparisons), run_tables.captions(comparisons), strict=True)
    for (letter, caption), comparison in zip(labels, comparisons, strict=True):
        calibration, doubts = _stored_calibration(comparison.run)
        warnings += [f"{letter}: {text}" if several else text for text in (*comparison.warnings, *doubts)]
        sections.append({"heading": caption, **_section(comparison, calibration)})
    together = []
    if several:
        drawable = any(comparison.drifts and comparison.run.samples for comparison in comparisons)
        together = [run_figures.peaks_picture(comparisons), run_figures.traces_picture(comparisons)] if drawable else []
    return render(
        "report.html",
        kind="Shake table report",
        title=title or (f"{len(comparisons)} runs side by side" if several else comparisons[0].run.name),
        sources=list(dict.fromkeys(comparison.run.source for comparison in comparisons)),
        warnings=warnings,
        setup=run_tables.setup_table(comparisons),
        peaks=run_tables.peaks_table(comparisons),
        several=several,
        together=together,
        runs=sections,
    )


def _drive(run: Run) -> Array | None:
    """The table's target, and a motor's force if there was one."""
    target, force = run.motion.get("target_m_s2"), run.motion.get("force_n")
    return target if target is None or force is None else np.append(target, force.sum(axis=1))


def _unlike(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """What would make a comparison of these runs unfair."""
    first, *targets = (_drive(comparison.run) for comparison in comparisons)
    for letter, target in zip(run_tables.letters(comparisons)[1:], targets, strict=True):
        if first is None or target is None:
            yield f"{letter}: it is not known whether the table moved as in run A. Compare the table's traces."
        elif first.shape != target.shape or not np.allclose(first, target, atol=1e-3):
            yield f"{letter} did not play the same motion as run A, so not every difference is the building's."
    for letter, comparison in zip(run_tables.letters(comparisons), comparisons, strict=True):
        if targets and comparison.run.manifest.motion and comparison.run.outcome != "completed":
            yield f"{letter} was cut short, so it may have missed the peaks that a whole run reaches."
    corners_hz = [comparison.highpass_hz for comparison in comparisons]
    if max(corners_hz) > 1.5 * min(corners_hz):
        yield "The runs pass different filters, each suited to its own building. --highpass gives them all one."


def _stored_calibration(run: Run) -> tuple[Calibration | None, list[str]]:
    if not has_calibration(run.folder):
        return None, []
    try:
        calibration = load_calibration(run.folder)
    except InputError as error:
        reason = ": ".join(filter(None, (error.place, error.problem)))
        return None, [f"The stored calibration is left out, as it cannot be read ({reason.rstrip('.')})."]
    return calibration, [f"Calibration: {text}" for text in calibration.warnings]


def _section(comparison: Comparison, calibration: Calibration | None) -> dict[str, Any]:
    building, run = comparison.rig.building, comparison.run
    section: dict[str, Any] = dict.fromkeys(("overlay", "close_up", "table", "spectra", "calibration")) | {
        "building": run_tables.building_table(building),
        "building_notes": list(run_tables.building_notes(building)),
    }
    if run.samples < _FEWEST_SAMPLES:
        return section
    return section | {
        "drifts": run_tables.drift_table(comparison),
        "accelerations": run_tables.acceleration_table(comparison),
        "reading": _reading(comparison, calibration),
        "filter": (
            f"Both traces pass the same {comparison.highpass_hz:g} Hz high-pass filter, which shifts nothing in time "
            "but hides slower motion. The noise floor is the rms drift that the sensors' noise alone would give behind "
            "that filter. A drift near it is unresolved."
        ),
        "overlay": picture(
            overlay_figure(comparison), "Measured (solid) against predicted (dashed). The lowest trace is the table's."
        ),
        "close_up": run_figures.close_up_picture(comparison),
        "table": run_figures.table_picture(comparison),
        "spectra": run_figures.spectra_picture(comparison),
        "calibration": calibration and _calibration_section(calibration, run),
    }


def _reading(comparison: Comparison, calibration: Calibration | None) -> str:
    """What a poor score means here."""
    if run_tables.table_stood_still(comparison) and "force_n" not in comparison.run.motion:
        return "The table stood still, and the model is not told what else moved the building. Its scores mean nothing."
    if not any(drift.resolved and drift.nrmse > _POOR for drift in comparison.drifts):
        return ""
    if calibration and comparison.rig.building == calibration.rig.building:
        return "These scores are those of the model as described. The fitted model's are under Calibration."
    return "This model does not follow the building closely, even if some peaks agree. Calibration can correct it."


def _calibration_section(calibration: Calibration, run: Run) -> dict[str, Any]:
    count = len(calibration.run_dirs)
    return {
        "tables": run_tables.calibration_tables(calibration),
        "notes": [
            f"Fitted to this run{f' and {count - 1} more' * (count > 1)}. Each ± is a 95 % interval.",
            *calibration.notes,
        ],
        "pictures": [
            picture(
                calibration_figures.transfer_figure(calibration),
                "How many times harder each floor shakes than the table, at each frequency, and the mode shapes.",
            ),
            picture(
                calibration_figures.overlay_figure(calibration, run),
                "The model before and after it was fitted. A fit flatters itself on its own run: test it on another.",
            ),
        ],
    }

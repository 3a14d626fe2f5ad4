"""The report: one run, or several side by side, in one HTML file that needs no network."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from shaketable.analysis.comparison import Comparison, compare
from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, joined
from shaketable.core.offload import heavy
from shaketable.core.terms import HIGHPASS
from shaketable.present import report_tables
from shaketable.present.calibration import calibration_results
from shaketable.present.figures import calibration as calibration_figures
from shaketable.present.figures import run as run_figures
from shaketable.present.figures.overlay import overlay_figure
from shaketable.present.figures.saving import picture
from shaketable.present.html.pages import html_target, render, write_page
from shaketable.present.run import run_results
from shaketable.rig import Rig
from shaketable.runs import Run
from shaketable.runs.calibration import Calibration, has_calibration, load_calibration

MOST_RUNS = 6  # more columns do not fit on paper
_FEWEST_SAMPLES = 16

AnyRun = Comparison | Run | str | Path


@heavy
def write_report(
    runs: AnyRun | Sequence[AnyRun],
    path: str | Path,
    rig: Rig | str | Path | None = None,
    *,
    highpass_hz: float | None = None,
    title: str = "",
    overwrite: bool = False,
) -> Path:
    """Write the report of a run, or of several side by side, as one HTML file.

    Args:
        runs: One to six runs, their folders, or comparisons. A Comparison keeps its own model and filter.
        path: The file to write, ending in .html.
        rig: The model, as a rig, a shipped rig's name or a rig file. By default each run's own.
        highpass_hz: The drift filter's corner, in Hz. By default each run's own.
        title: The page's heading. By default the run's name.
        overwrite: Whether an existing file may be replaced.

    Returns:
        The path of the file.
    """
    given = [runs] if isinstance(runs, AnyRun) else runs
    _require_count(len(given))
    path = html_target(path, overwrite)
    comparisons = [run if isinstance(run, Comparison) else compare(run, rig, highpass_hz=highpass_hz) for run in given]
    return write_page(report_html(comparisons, title), path, overwrite)


def _require_count(count: int) -> None:
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"A report cannot hold {count} runs.", f"Give 1 to {MOST_RUNS} of them.")


def report_html(comparisons: Sequence[Comparison], title: str = "") -> str:
    """The report's page, as text."""
    _require_count(len(comparisons))
    several = len(comparisons) > 1
    sections = []
    warnings = list(_unlike(comparisons))
    labels = zip(report_tables.letters(comparisons), report_tables.captions(comparisons), strict=True)
    for (letter, caption), comparison in zip(labels, comparisons, strict=True):
        calibration, calibration_warnings = _stored_calibration(comparison.run)
        prefix = f"{letter}: " if several else ""
        warnings += [Message(prefix, text) for text in (*comparison.warnings, *calibration_warnings)]
        sections.append({"heading": caption, **_section(comparison, calibration)})
    together = []
    if several and any(comparison.drifts and comparison.run.samples for comparison in comparisons):
        together = [run_figures.peaks_picture(comparisons), run_figures.traces_picture(comparisons)]
    return render(
        "report.html",
        kind="Shake table report",
        title=title or (f"{len(comparisons)} runs side by side" if several else comparisons[0].run.name),
        sources=list(dict.fromkeys(comparison.run.source for comparison in comparisons)),
        warnings=warnings,
        setup=report_tables.setup_table(comparisons),
        peaks=report_tables.peaks_table(comparisons),
        several=several,
        together=together,
        runs=sections,
    )


def _drive(run: Run) -> Array | None:
    """The table's target, and a motor's force if there was one."""
    target = run.motion.get("target_m_s2")
    force = run.motion.get("force_n")
    return target if target is None or force is None else np.append(target, force.sum(axis=1))


def _unlike(comparisons: Sequence[Comparison]) -> Iterator[str]:
    """What would make a comparison of these runs unfair."""
    first, *targets = (_drive(comparison.run) for comparison in comparisons)
    for letter, target in zip(report_tables.letters(comparisons)[1:], targets, strict=True):
        if first is None or target is None:
            yield f"{letter}: it is not known whether the table moved as in run A. Compare the table's traces."
        elif first.shape != target.shape or not np.allclose(first, target, atol=1e-3):
            yield f"{letter} did not play the same motion as run A, so not every difference is the building's."
    for letter, comparison in zip(report_tables.letters(comparisons), comparisons, strict=True):
        if targets and comparison.run.manifest.motion and comparison.run.outcome != "completed":
            yield f"{letter} was cut short, so it may have missed the peaks that a whole run reaches."
    corners_hz = [comparison.highpass_hz for comparison in comparisons]
    if max(corners_hz) > 1.5 * min(corners_hz):
        yield Message(
            "The runs pass different filters, each suited to its own building. ", HIGHPASS, " gives them all one."
        )


def _stored_calibration(run: Run) -> tuple[Calibration | None, list[str]]:
    if not has_calibration(run.folder):
        return None, []
    try:
        calibration = load_calibration(run.folder)
    except InputError as error:
        reason = joined(": ", filter(None, (error.place, error.problem)))
        return None, ["The stored calibration is left out, as it cannot be read: " + reason]
    return calibration, ["Calibration: " + text for text in calibration.warnings]


def _section(comparison: Comparison, calibration: Calibration | None) -> dict[str, Any]:
    building = comparison.rig.building
    run = comparison.run
    section: dict[str, Any] = dict.fromkeys(("overlay", "close_up", "table", "spectra", "calibration")) | {
        "building": report_tables.building_table(building),
        "building_notes": list(report_tables.building_notes(building)),
    }
    if run.samples < _FEWEST_SAMPLES:
        return section
    results = run_results(comparison, calibration)
    return section | {
        "results": results,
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


def _calibration_section(calibration: Calibration, run: Run) -> dict[str, Any]:
    others = len(calibration.run_dirs) - 1
    return {
        "results": calibration_results(calibration),
        "fitted_to": f"Fitted to this run and {others} more." if others else "Fitted to this run.",
        "pictures": [
            picture(
                calibration_figures.transfer_figure(calibration),
                "How many times harder each floor shakes than the table, at each frequency, and the mode shapes.",
            ),
            picture(
                calibration_figures.before_after_figure(calibration, run),
                "The model before and after it was fitted. A fit flatters itself on its own run: test it on another.",
            ),
        ],
    }

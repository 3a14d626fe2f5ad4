"""The report: one run, or several side by side, in one HTML file that needs no network."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shaketable.analysis.comparison import Comparison, compare
from shaketable.core.errors import InputError
from shaketable.core.messages import Message, joined
from shaketable.core.offload import heavy
from shaketable.present import report_tables, side_by_side
from shaketable.present.blind import Predicted, blind_scores
from shaketable.present.calibration import calibration_results
from shaketable.present.figures.calibration import calibration_charts
from shaketable.present.figures.drawing import picture
from shaketable.present.figures.hysteresis import measured_loops_chart
from shaketable.present.figures.run import (
    FEWEST_SAMPLES,
    close_up_chart,
    hybrid_chart,
    overlay_chart,
    spectra_chart,
    table_chart,
)
from shaketable.present.figures.side_by_side import peaks_chart, traces_chart
from shaketable.present.html.pages import html_target, render, write_page
from shaketable.present.hybrid import hybrid_results
from shaketable.present.response import response_notes, response_table
from shaketable.present.run import filter_line, run_results
from shaketable.rig import RigLike
from shaketable.runs import Run, RunsLike, each_run
from shaketable.runs.calibration import Calibration
from shaketable.runs.calibration_files import has_calibration, load_calibration
from shaketable.runs.film import open_filmed

MOST_RUNS = 6  # more columns do not fit on paper


@heavy
def write_report(
    runs: RunsLike,
    path: str | Path,
    rig: RigLike | None = None,
    *,
    highpass_hz: float | None = None,
    title: str = "",
    author: str = "",
    predicted: Predicted | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the report of a run, or of several side by side, as one HTML file.

    Args:
        runs: One to six runs, their folders, or results that have them, as for `compare`.
        path: The file to write, ending in .html.
        rig: The model, as a rig, a calibration, a shipped rig's name or a rig file. By default each run's own.
        highpass_hz: The drift filter's corner, in Hz. By default each run's own.
        title: The page's heading. By default the run's name.
        author: Who made it, for under the heading.
        predicted: Your own peak roof drift in m and acceleration in m/s² for each run, to be scored.
        overwrite: Whether an existing file may be replaced.

    Returns:
        The path of the file.
    """
    given = each_run(runs)
    _require_count(len(given))
    path = html_target(path, overwrite)
    comparisons = [compare(run, rig, highpass_hz=highpass_hz) for run in given]
    return write_page(report_html(comparisons, title, author, predicted), path, overwrite)


def _require_count(count: int) -> None:
    if not 1 <= count <= MOST_RUNS:
        raise InputError(f"A report cannot hold {count} runs.", f"Give 1 to {MOST_RUNS} of them.")


def report_html(
    comparisons: Sequence[Comparison], title: str = "", author: str = "", predicted: Predicted | None = None
) -> str:
    """The report's page, as text."""
    _require_count(len(comparisons))
    several = len(comparisons) > 1
    sections = []
    letters = report_tables.letters(comparisons)
    captions = report_tables.captions(comparisons)
    warnings = list(side_by_side.unfairness(comparisons, letters))
    for letter, caption, comparison in zip(letters, captions, comparisons, strict=True):
        calibration, calibration_warnings = _stored_calibration(comparison.run)
        prefix = f"{letter}: " if several else ""
        warnings += [Message(prefix, text) for text in (*comparison.warnings, *calibration_warnings)]
        sections.append({"heading": caption, **_section(comparison, calibration)})
    together = []
    if several and any(comparison.drifts and comparison.run.samples for comparison in comparisons):
        together = [picture(peaks_chart(comparisons)), picture(traces_chart(comparisons))]
    peaks = [side_by_side.peak_quantities(comparison) for comparison in comparisons]
    overall = side_by_side.overall_quantities(comparisons)
    differ = side_by_side.motions_differ(comparisons)
    return render(
        "report.html",
        kind="Shake table report",
        title=title or (f"{len(comparisons)} runs side by side" if several else comparisons[0].run.plain_name),
        sources=list(dict.fromkeys(comparison.run.source for comparison in comparisons)),
        warnings=warnings,
        setup=report_tables.setup_table(comparisons),
        author=author,
        peaks=side_by_side.runs_table("Peak", captions, peaks, changes=not differ),
        overall=side_by_side.runs_table("Over the whole shake", captions, overall, changes=not differ),
        summary=side_by_side.sway_summary(*overall) if len(overall) == 2 and not differ else "",
        differ=differ,
        blind=blind_scores(comparisons, predicted) if differ or predicted else None,
        overall_notes=side_by_side.NOTES,
        several=several,
        together=together,
        runs=sections,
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
    section: dict[str, Any] = dict.fromkeys(("overlay", "close_up", "table", "spectra", "calibration", "building"))
    section |= {"without_lengths": None, "by_positions": run.manifest.positions is not None}
    section["has_model"] = comparison.has_model
    section["still"] = _still(comparison)
    if comparison.has_model:
        section["building"] = report_tables.building_table(building)
        section["building_notes"] = list(report_tables.building_notes(building))
    if run.samples < FEWEST_SAMPLES:
        return section
    results = run_results(comparison, calibration)
    if not run.manifest.has_lengths:
        return section | {"without_lengths": results}
    charts = {
        "hybrid_picture": hybrid_chart(comparison),
        "overlay": overlay_chart(comparison),
        "close_up": close_up_chart(comparison),
        "loops": measured_loops_chart(comparison),
        "table": table_chart(comparison),
        "spectra": spectra_chart(comparison),
    }
    section |= {name: chart and picture(chart) for name, chart in charts.items()}
    return section | {
        "results": results,
        "hybrid": hybrid_results(comparison),
        "response": response_table(comparison),
        "response_notes": response_notes(comparison),
        "filter": (
            f"{filter_line(comparison)} The noise floor is the rms drift that the sensors' noise alone would give. "
            "A peak that is not known within 10 % is given as its range, and the warnings say why."
        ),
        "calibration": calibration and _calibration_section(calibration, run),
    }


def _still(comparison: Comparison) -> dict[str, str] | None:
    """The tower at its peak, if the run has it."""
    if open_filmed(comparison.run) is None:
        return None
    from shaketable.film.overlay import as_png
    from shaketable.present.film_replay import Replay

    replay = Replay(comparison)
    model = " and the model's building" if comparison.has_model and comparison.drifts else ""
    return {
        "uri": "data:image/png;base64," + b64encode(as_png(replay.still())).decode(),
        "caption": f"The tower at its largest sway, at {replay.peak_s:z.2f} s, with the tracked levels{model}.",
    }


def _calibration_section(calibration: Calibration, run: Run) -> dict[str, Any]:
    others = len(calibration.run_dirs) - 1
    return {
        "results": calibration_results(calibration),
        "fitted_to": f"Fitted to this run and {others} more." if others else "Fitted to this run.",
        "pictures": [picture(chart) for chart in calibration_charts(calibration, run)],
    }

"""How a calibration, a pluck test and a change look in the terminal."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from shaketable.cli.common import print_table, say, say_each, warn
from shaketable.core.errors import InputError

if TYPE_CHECKING:
    from shaketable.runs.calibration import Calibration
    from shaketable.workflows.changes import Changes
    from shaketable.workflows.pluck import Pluck

PEAKS_SHOWN = 12


def show_calibration(calibration: "Calibration") -> None:
    from shaketable.present.calibration import calibration_results

    results = calibration_results(calibration)
    say(results.title)
    print_table(results.storeys)
    if results.intervals is not None:
        print_table(results.intervals)
    print_table(results.modes)
    if results.parts is not None:
        print_table(results.parts)
    say_each(*results.findings, results.verdict.text, *results.notes)
    warn(*results.warnings)


def show_pluck(pluck: "Pluck") -> None:
    from shaketable.present.calibration import pluck_results

    results = pluck_results(pluck)
    peaks = results.peaks.rows
    say(results.title)
    print_table(replace(results.peaks, rows=peaks[:PEAKS_SHOWN]))
    if len(peaks) > PEAKS_SHOWN:
        say(f"These are the first of {len(peaks)} peaks; --save PEAKS.csv writes them all.")
    print_table(results.by_amplitude)
    say_each(*results.answer, *results.notes)
    warn(*results.warnings)


def show_changes(changes: "Changes") -> None:
    from shaketable.present.calibration import changes_results

    results = changes_results(changes)
    say(results.title)
    print_table(results.storeys)
    say(results.verdict.text)
    warn(*results.warnings)


def keep_pictures(result: "Calibration | Pluck", quiet: bool) -> list[Path]:
    """Draw into the run's folder. A folder that cannot be written to costs only the pictures."""
    from shaketable.present.figures.run_folder import save_analysis_pictures

    try:
        pictures = save_analysis_pictures(result)
    except InputError as error:
        warn(f"No picture was kept: {error.file} " + error.problem)
        return []
    if not quiet:
        say(f"Pictures: {', '.join(map(str, pictures))}")
    return pictures

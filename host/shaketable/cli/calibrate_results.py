"""How a calibration, a pluck test and a change look in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from shaketable.cli.common import progress, say, warn
from shaketable.cli.results import show_sheet
from shaketable.core.errors import InputError

if TYPE_CHECKING:
    from shaketable.runs.calibration import Calibration
    from shaketable.workflows.changes import Changes
    from shaketable.workflows.pluck import Pluck


def show_calibration(calibration: "Calibration") -> None:
    from shaketable.present.calibration import calibration_sheet

    show_sheet(calibration_sheet(calibration))


def show_pluck(pluck: "Pluck") -> None:
    from shaketable.present.calibration import pluck_sheet

    show_sheet(pluck_sheet(pluck))


def show_changes(changes: "Changes") -> None:
    from shaketable.present.calibration import changes_sheet

    show_sheet(changes_sheet(changes))


def keep_pictures(result: "Calibration | Pluck", quiet: bool) -> list[Path]:
    """Draw into the run's folder. A folder that cannot be written to costs only the pictures."""
    from shaketable.present.figures.run_folder import save_analysis_pictures

    try:
        with progress("Drawing the pictures"):
            pictures = save_analysis_pictures(result)
    except InputError as error:
        warn(f"No picture was kept: {error.file} " + error.problem)
        return []
    if not quiet:
        say(f"Pictures: {', '.join(map(str, pictures))}")
    return pictures

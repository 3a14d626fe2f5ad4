"""The pictures that are kept in a run's folder."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from shaketable.analysis.comparison import Comparison
from shaketable.present.figures.fidelity import fidelity_figure
from shaketable.present.figures.overlay import overlay_figure
from shaketable.present.figures.saving import save_figure

if TYPE_CHECKING:
    from shaketable.runs.calibration import Calibration
    from shaketable.workflows.pluck import Pluck

OVERLAY_FILE = "overlay.png"
FIDELITY_FILE = "table.png"
TRANSFER_FILE = "calibration.png"
BEFORE_AFTER_FILE = "before-after.png"
AMPLITUDE_FILE = "amplitude.png"
PLUCK_FILE = "pluck.png"


def save_run_pictures(comparison: Comparison) -> list[Path]:
    """Draw the overlay, and the table against its target if it had one. A picture that is there stays."""
    saved = []
    for name, draw in ((OVERLAY_FILE, overlay_figure), (FIDELITY_FILE, fidelity_figure)):
        path = comparison.run.folder / name
        if not path.exists() and (figure := draw(comparison)) is not None:
            saved.append(save_figure(figure, path))
    return saved


def save_analysis_pictures(result: "Calibration | Pluck") -> list[Path]:
    """Draw a calibration or a pluck test, in place of the pictures of an earlier one."""
    # These load identification and scipy.optimize, which a plain run does not need.
    from shaketable.present.figures.calibration import (
        amplitude_figure,
        before_after_figure,
        pluck_figure,
        transfer_figure,
    )
    from shaketable.workflows.pluck import Pluck

    if isinstance(result, Pluck):
        figures = {PLUCK_FILE: pluck_figure(result)}
    else:
        figures = {TRANSFER_FILE: transfer_figure(result), BEFORE_AFTER_FILE: before_after_figure(result)}
        if (amplitude := amplitude_figure(result)) is not None:
            figures[AMPLITUDE_FILE] = amplitude
        else:
            with suppress(OSError):  # an earlier calibration's, which no longer holds
                (result.run_dir / AMPLITUDE_FILE).unlink()
    return [save_figure(figure, result.run_dir / name, overwrite=True) for name, figure in figures.items()]

"""The pictures that are kept in a run's folder."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from shaketable.analysis.comparison import Comparison
from shaketable.present.figures.drawing import save_chart
from shaketable.present.figures.run import fidelity_chart, overlay_chart

if TYPE_CHECKING:
    from shaketable.runs.calibration import Calibration
    from shaketable.workflows.pluck import Pluck

OVERLAY_FILE = "overlay.png"
FIDELITY_FILE = "table.png"
CALIBRATION_FILES = ("calibration.png", "before-after.png", "amplitude.png")
PLUCK_FILE = "pluck.png"


def save_run_pictures(comparison: Comparison) -> list[Path]:
    """Draw the overlay, and the table against its target if it had one. A picture that is there stays."""
    if not comparison.run.manifest.has_lengths:
        return []
    saved = []
    for name, chart_of in ((OVERLAY_FILE, overlay_chart), (FIDELITY_FILE, fidelity_chart)):
        path = comparison.run.folder / name
        if not path.exists() and (chart := chart_of(comparison)) is not None:
            saved.append(save_chart(chart, path))
    return saved


def save_analysis_pictures(result: "Calibration | Pluck") -> list[Path]:
    """Draw a calibration or a pluck test, in place of the pictures of an earlier one."""
    # These load identification and scipy.optimize, which a plain run does not need.
    from shaketable.present.figures.calibration import calibration_charts, pluck_chart
    from shaketable.workflows.pluck import Pluck

    if isinstance(result, Pluck):
        return [save_chart(pluck_chart(result), result.run_dir / PLUCK_FILE, overwrite=True)]
    paths = [result.run_dir / name for name in CALIBRATION_FILES]
    for path in paths:  # an earlier calibration's must go first, in case this is cut short
        with suppress(OSError):
            path.unlink()
    charts = zip(calibration_charts(result, result.run_dir), paths, strict=False)
    return [save_chart(chart, path, overwrite=True) for chart, path in charts if chart is not None]

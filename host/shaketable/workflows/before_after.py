"""One run against the model as it was described, and against the calibrated one."""

from dataclasses import dataclass
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.run_traces import RunTraces
from shaketable.core.offload import heavy
from shaketable.rig import Rig
from shaketable.runs.calibration import Calibration
from shaketable.runs.manifest import without_secrets


@dataclass(frozen=True)
class BeforeAfter:
    """What a calibration did for the prediction of one run.

    Attributes:
        calibration: The calibration.
        before: The run against the model as described.
        after: The same run against the calibrated model.
        blind: Whether the run had no part in the fit.
    """

    calibration: Calibration
    before: Comparison
    after: Comparison
    blind: bool


@heavy
def before_and_after(calibration: Calibration, run: Path | None = None) -> BeforeAfter:
    """Compare a run with both models. Without ``run``, it is the calibration's own."""
    if run is None or not run.is_dir():
        run = calibration.run_dir
    return BeforeAfter(
        calibration,
        before=compare(run, calibration.rig),
        after=compare(run, calibration.calibrated_rig),
        blind=run not in calibration.run_dirs,
    )


def blind_test_run(last: RunTraces | None, rig: Rig, source: str) -> Path | None:
    """The folder of the last run, if it can test a calibration that is about to be made.

    It must be a whole shake of the same rig, from the same source. The fit never sees it, so it
    makes a fairer test than the calibration's own sweeps.
    """
    if last is None or last.spectra is None:
        return None
    manifest = last.manifest
    if manifest.rig == without_secrets(rig) and manifest.source == source and manifest.outcome == "completed":
        return last.folder
    return None

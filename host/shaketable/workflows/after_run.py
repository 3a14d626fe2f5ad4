"""What the window works out about a stored run."""

from pathlib import Path

from shaketable.analysis.comparison import compare
from shaketable.analysis.run_traces import StoredTraces
from shaketable.core.offload import heavy
from shaketable.rig import Rig


@heavy
def score_run(folder: Path, rig: Rig | Path | None = None, highpass_hz: float | None = None) -> StoredTraces:
    """A run's traces and scores, against ``rig`` or its own model, and behind its own filter by default."""
    return StoredTraces(compare(folder, rig, highpass_hz=highpass_hz))

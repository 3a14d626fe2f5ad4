"""Scoring a stored run: for the window, or against a first model that is made from it."""

from collections.abc import Mapping
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.analysis.one_storey import MASS
from shaketable.analysis.run_traces import StoredTraces
from shaketable.analysis.witnesses import Witnesses, witnesses_of
from shaketable.core.errors import InputError
from shaketable.core.messages import Message
from shaketable.core.offload import heavy
from shaketable.rig import Rig
from shaketable.rig.store import save_rig
from shaketable.runs import RunLike


@heavy
def score_run(folder: Path, rig: Rig | Path | None = None, highpass_hz: float | None = None) -> StoredTraces:
    """A run's traces and scores, against ``rig`` or its own model, and behind its own filter by default."""
    return StoredTraces(compare(folder, rig, highpass_hz=highpass_hz))


@heavy
def witnesses(run: RunLike, other: RunLike) -> Witnesses:
    """Line up two runs of one shake, such as a film and accelerometers."""
    return witnesses_of(compare(run), compare(other))


def compare_or_model(
    run: str | Path,
    rig: str | Path | None,
    options: Mapping[str, float | None],
    *,
    mass_kg: float | None,
    height_m: float | None,
    save: Path | None,
    overwrite: bool,
) -> tuple[Comparison, Rig | None]:
    """Compare a run with ``options``. Given a mass, make its one-storey model, score that, and save it if asked."""
    if mass_kg is None and (height_m is not None or save is not None):
        raise InputError("a one-storey model needs the tower's mass.", Message("Give it in kg with ", MASS, "."))
    comparison = compare(run, rig, **options)
    if mass_kg is None:
        return comparison, None
    model = comparison.one_storey_rig(mass_kg, height_m)
    model = model.model_copy(update={"name": "one storey" if save is None else save.stem})
    if save is not None:
        save_rig(model, save, overwrite=overwrite)
    if comparison.run.levels[-1] == model.building.levels[-1]:  # else the run has more floors than the model
        comparison = compare(comparison.run, model, **options)
    return comparison, model

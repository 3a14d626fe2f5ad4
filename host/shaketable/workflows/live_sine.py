"""A sine that the teacher turns while it runs."""

import math
from pathlib import Path

from shaketable.analysis.comparison import Comparison
from shaketable.bench.jobs.live_sine import PlayLiveSine, SineDemand
from shaketable.bench.jobs.recorder import Label
from shaketable.model import model_of
from shaketable.rig import Rig
from shaketable.runs import Manifest, Run
from shaketable.runs.manifest import RecordedMotion
from shaketable.workflows.connection import Connection, Progress


def live_sine(
    connection: Connection,
    out: str | Path | None = None,
    *,
    frequency_hz: float = 2.0,
    amplitude_g: float = 0.02,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
) -> Run:
    """Play and record a sine until it ends. Another thread steers it with ``connection.send(SineDemand(...))``."""
    rig = connection.rig
    first = SineDemand(frequency_hz, amplitude_g)
    seed = connection.fresh_seed()
    label = Label(title, notes, motion=RecordedMotion(name="live sine", recipe={"kind": "live sine"}))

    def work(folder: Path) -> Manifest:
        return connection.drive(lambda centred: PlayLiveSine(rig, folder, {}, label, seed, centred, first), progress)

    return connection.record(out, title or "live sine", work)


def playable_modes(rig: Rig, last: Comparison | None) -> list[float]:
    """The frequency in Hz of each mode, from the first, or NaN for one outside the table's band.

    They are the model's. With no model, the first is known once the ``last`` run has shown it.
    """
    model = model_of(rig)
    if model is not None:
        modes_hz = model.modes.frequencies_hz.tolist()
    elif last is not None and last.structure is not None and math.isfinite(last.structure.frequency_hz):
        modes_hz = [last.structure.frequency_hz]
    else:
        return []
    low_hz, high_hz = rig.table.band_hz
    return [each if low_hz <= each <= high_hz else math.nan for each in modes_hz]

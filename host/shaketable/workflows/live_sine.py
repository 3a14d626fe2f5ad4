"""A sine that the teacher turns while it runs."""

from pathlib import Path

from shaketable.bench.jobs.live_sine import PlayLiveSine, SineDemand
from shaketable.bench.jobs.recorder import Label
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

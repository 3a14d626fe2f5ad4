"""Recording a table that something else moves: a crank, a hand, a loudspeaker."""

import math
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.bench.jobs.listen import Listen
from shaketable.bench.jobs.recorder import Label
from shaketable.core.errors import InputError
from shaketable.rig import Rig
from shaketable.runs import Manifest, Run
from shaketable.workflows.connection import Connection, Progress

LONGEST_S = 4 * 3600


def check_listening(seconds: float, trigger_g: float | None) -> None:
    if not 0.5 <= seconds <= LONGEST_S:
        raise InputError(f"cannot listen for {seconds:g} s.", f"Choose from 0.5 to {LONGEST_S} s.", place="--seconds")
    if trigger_g is not None and not 0 < trigger_g < math.inf:
        raise InputError("the level must be above zero.", "0.05 g suits most tables.", place="--trigger")


def listen_on(
    connection: Connection,
    seconds: float = 30.0,
    out: str | Path | None = None,
    *,
    trigger_g: float | None = None,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
) -> Run:
    """With ``trigger_g``, wait until a sensor passes that level, and keep the second before it as well."""
    check_listening(seconds, trigger_g)
    label, seed = Label(title or "listening", notes), connection.fresh_seed()

    def work(folder: Path) -> Manifest:
        return connection.call(Listen(connection.rig, folder, seconds, label, trigger_g, noise_seed=seed), progress)

    return connection.record(out, label.title, work)


def listen(
    seconds: float = 30.0,
    rig: Rig | str | Path | None = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    trigger_g: float | None = None,
    fast: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Record without driving, and compare with the model, which is fed by the table's sensor."""
    check_listening(seconds, trigger_g)
    with Connection(rig, port, fast=fast) as connection:
        return compare(listen_on(connection, seconds, out, trigger_g=trigger_g, progress=progress))

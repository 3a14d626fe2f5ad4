"""Recording a table that something else moves: a crank, a hand, a loudspeaker."""

import math
from collections.abc import Mapping
from pathlib import Path

from shaketable.analysis.comparison import Comparison, compare
from shaketable.bench.jobs.listen import Listen
from shaketable.bench.jobs.recorder import Label
from shaketable.core.errors import InputError
from shaketable.core.messages import option
from shaketable.core.progress import Progress
from shaketable.runs import Manifest, Run
from shaketable.workflows.connection import Connection, RigOrConnection, connected

LONGEST_S = 4 * 3600
SECONDS = option("seconds", "--seconds", "Record")
_TRIGGER = option("trigger_g", "--trigger", "Wait for a jolt of")


def check_listening(seconds: float, trigger_g: float | None) -> None:
    """Refuse a length or a trigger level that cannot be used, before the port is opened."""
    if not 0.5 <= seconds <= LONGEST_S:
        raise InputError(f"cannot listen for {seconds:g} s.", f"Choose from 0.5 to {LONGEST_S} s.", place=SECONDS)
    if trigger_g is not None and not 0 < trigger_g < math.inf:
        raise InputError("the level must be above zero.", "0.05 g suits most tables.", place=_TRIGGER)


def listen_on(
    connection: Connection,
    seconds: float = 30.0,
    out: str | Path | None = None,
    *,
    trigger_g: float | None = None,
    open_ended: bool = False,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
) -> Run:
    """`listen` on an open connection, without the comparison.

    With ``open_ended``, ``seconds`` is only the most: ``connection.send(EndListening())`` completes the run.
    """
    check_listening(seconds, trigger_g)
    label = Label(title or "listening", notes)
    seed = connection.fresh_seed()

    def work(folder: Path) -> Manifest:
        job = Listen(connection.rig, folder, seconds, label, trigger_g, noise_seed=seed, open_ended=open_ended)
        return connection.call(job, progress)

    return connection.record(out, label.title, work)


def listen(
    seconds: float = 30.0,
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    phones: Mapping[str, str] | None = None,
    trigger_g: float | None = None,
    fast: bool = False,
    title: str = "",
    notes: str = "",
    progress: Progress | None = None,
) -> Comparison:
    """Record a table that something else moves, and compare with the model, which the table's sensor drives.

    Args:
        seconds: How long to record, from 0.5 s to 4 hours.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. By default classroom-3.
        out: A new folder for the run. By default one under runs/.
        port: The serial port of the board or sketch, or "auto" to find it. Without it, the rig is simulated.
        phones: The address that phyphox shows on each phone, by level. They replace the rig's sensors.
            With no ``rig`` there is then no model.
        trigger_g: Wait until a sensor passes this level, in g, and keep the second before it as well.
        fast: Run the simulated rig without waiting for the clock.
        title: A name for the run, shown in its report.
        notes: Notes to store with the run.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The run beside the model's prediction. A run that began is returned whatever cut it short, so look at
        ``.run.outcome``.

    Raises:
        InputError: An option cannot be used.
        RigError: The sensors failed before the recording began.
    """
    check_listening(seconds, trigger_g)
    with connected(rig, port, phones=phones, fast=fast) as connection:
        run = listen_on(connection, seconds, out, trigger_g=trigger_g, title=title, notes=notes, progress=progress)
    return compare(run)

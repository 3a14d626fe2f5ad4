"""A team's turn on a table that a hand moves: measured by the table's sensor, or typed by the judge."""

from collections.abc import Callable

import numpy as np

from shaketable.analysis.pushes import READING_S, STILL_G, strongest_held_g
from shaketable.contests.description import MEASURED_UNIT
from shaketable.contests.folder import Contest
from shaketable.contests.record import STOPPED, Attempt
from shaketable.core.errors import InputError
from shaketable.core.offload import heavy
from shaketable.core.units import G_M_S2
from shaketable.rig import TABLE
from shaketable.runs import Run
from shaketable.runs.manifest import without_secrets
from shaketable.workflows.connection import Connection
from shaketable.workflows.listen import listen_on

LONGEST_TURN_S = 600
_CALLED_WITHIN_S = 1.0  # the pushes between a fall and the judge's press were not survived
_TYPE_IT = "Type the result instead."


def push_turn(contest: Contest, connection: Connection, name: str, *, fell: Callable[[], bool]) -> Attempt:
    """Record while a team's tower is pushed harder and harder, and store the strength that it stood through.

    Args:
        contest: A contest by hand.
        connection: The open sensors. ``connection.send(EndListening())`` ends the turn.
        name: The team.
        fell: Asked once the turn has ended: whether the judge has called a collapse.

    Returns:
        The turn, as recorded. It is void if it was cut short with no call, or if its strength cannot be told.

    Raises:
        InputError: Nothing real can measure this turn. No tower is ever simulated in its place.
    """
    team = contest.next_up(name).team.name
    own_rig = connection.rig
    if contest.record.rules.unit != MEASURED_UNIT:
        raise InputError(f"This contest's results are in {contest.record.rules.unit}, which no sensor gives.", _TYPE_IT)
    if connection.in_process or all(channel.level != TABLE for channel in own_rig.channels):
        raise InputError("No sensor on the table is connected, so its strength cannot be measured.", _TYPE_IT)
    folder = contest.folder / contest.run_name(team, "by-hand")
    connection.rig = own_rig.undescribed()
    try:
        run = listen_on(connection, LONGEST_TURN_S, folder, open_ended=True, title=team)
    finally:
        connection.rig = own_rig
    attempt = Attempt(team=team, level=1, run=folder.name).model_copy(update=_finding(run, fell()))
    contest.put(attempt, source=connection.source, rig=without_secrets(own_rig))
    return attempt


def type_turn(contest: Contest, name: str, result: float) -> None:
    """Give a team the judge's ``result``, in place of any that it has."""
    team = contest.standing(name).team.name
    run = contest.run_name(team, "typed")
    contest.put(Attempt(team=team, level=1, run=run, found="stood", reason="", result=result, typed=True))


@heavy
def _finding(run: Run, fell: bool) -> dict[str, object]:
    """The keys of a turn's `Attempt`."""
    table = run.levels.index(TABLE)
    stood = slice(max(0, run.samples - round(_CALLED_WITHIN_S * run.rate_hz)))
    table_g = run.acceleration_m_s2[stood, table] / G_M_S2
    held_g = strongest_held_g(table_g, run.rate_hz)
    cut_short = "" if run.outcome == "completed" else run.manifest.reason or STOPPED
    if held_g is None:
        return {"reason": cut_short or f"It was too short to measure: a reading takes {READING_S:g} s. {_TYPE_IT}"}
    if held_g < STILL_G:
        return {"reason": f"The table's sensor felt no pushing. {_TYPE_IT}"}
    if (np.abs(table_g[run.clipped[stood, table]]) < 1.1 * held_g).any():
        return {"reason": f"The pushes passed the range of the table's sensor. {_TYPE_IT}"}
    result = round(held_g, 2)  # a hand repeats no finer, so the rest is a tie
    if cut_short and not fell:  # a broken tower cannot go again, so the judge may still rule that it fell
        return {"reason": cut_short, "result": result}
    return {"found": "collapsed" if fell else "stood", "reason": "", "result": result}

"""One shake of a contest: the next level for one team, and what it counts as."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from shaketable.analysis.comparison import compare
from shaketable.contests.folder import Contest
from shaketable.contests.record import STOPPED, Attempt, ShakeVerdict
from shaketable.contests.towers import check_towers, contest_rig
from shaketable.core.errors import InputError, ShakeTableError
from shaketable.core.progress import Progress
from shaketable.core.units import G_M_S2
from shaketable.runs import Run, open_run
from shaketable.runs.manifest import MANIFEST_FILE, without_secrets, write_manifest
from shaketable.workflows.connection import Connection, Interrupted

_IN_PROCESS = "the simulated table"
_ON_A_PORT = {"simulated": "a simulator on a port", "emulated": "an emulated board", "hardware": "a real table"}


def shake_next(
    contest: Contest,
    connection: Connection,
    name: str,
    *,
    called: Callable[[], bool] = lambda: False,
    progress: Progress | None = None,
) -> Attempt:
    """Play the next level under one team's tower, and record what it counts as.

    Args:
        contest: The contest, which is stored before the shake and after it.
        connection: The open table. ``connection.stop()`` ends the shake, which then does not count.
        name: The team.
        called: Asked once the table has stopped: whether the judge has called a collapse.
        progress: Called with the stage in words and the fraction done.

    Returns:
        The shake, as recorded. One that a fault or a stop cut short is void, and its level comes again.

    Raises:
        InputError: The team has no shake left, or this is not the contest's table. Nothing has moved.
        RigError: The table failed before the shake began, so nothing is recorded.
    """
    standing = contest.next_up(name)
    own_rig = connection.rig
    require_same_table(contest, connection)
    check_towers(contest.record.rules, connection.in_process)
    plan = contest.ladder(own_rig).plans[standing.levels_passed]
    rig = contest_rig(own_rig, contest.record.rules, standing.team, connection.in_process)
    if own_rig.wiring_passed(connection.source):  # then so have the two sensors of it that are used
        rig = rig.with_wiring_passed(connection.source)

    level = standing.levels_passed + 1
    before = contest.record
    attempt = Attempt(team=standing.team.name, level=level, run=contest.run_name(standing.team.name, f"level-{level}"))
    folder = contest.folder / attempt.run
    contest.put(attempt, source=connection.source, rehearsal=connection.in_process, rig=without_secrets(own_rig))
    title = f"{standing.team.name}, {standing.next_g:g} g"

    def report(stage: str, fraction: float) -> None:
        if progress is not None:
            progress(f"{title}: {stage}", fraction)

    connection.rig = rig
    try:
        run = connection.shake(plan, folder, title=title, notes=before.rules.title, progress=report)
    except Interrupted:
        run = open_run(folder)
    except (ShakeTableError, KeyboardInterrupt):
        if not (folder / MANIFEST_FILE).exists():  # the tower was never shaken
            contest.store(before)
        raise
    finally:
        connection.rig = own_rig

    found, reason = _finding(run)
    ruling = "collapsed" if called() and found != "collapsed" else None
    attempt = attempt.model_copy(update={"found": found, "reason": reason, "ruling": ruling})
    contest.put(attempt)  # before the slower work below, which no result may wait for
    if attempt.verdict == "collapsed" and run.outcome != "completed":
        _mark_collapsed(run)
    elif found == "stood":
        attempt = attempt.model_copy(update=_peaks(run))
        contest.put(attempt)
    return attempt


def require_same_table(contest: Contest, connection: Connection) -> None:
    """Refuse to mix a rehearsal with the real thing, or two drives."""
    record = contest.record
    if record.source is None:
        return
    began_on = _IN_PROCESS if record.rehearsal else _ON_A_PORT[record.source]
    now_on = _IN_PROCESS if connection.in_process else _ON_A_PORT[connection.source]
    if began_on != now_on:
        raise InputError(
            f"This contest was begun on {began_on}, and this is {now_on}.",
            "Connect to the table that it was begun on, or begin a new contest.",
        )
    if record.rig.table.steps_per_mm != connection.rig.table.steps_per_mm:
        raise InputError(
            f"This contest was begun on a table of {record.rig.table.steps_per_mm:g} steps per mm, and this rig has "
            f"{connection.rig.table.steps_per_mm:g}, so the towers would not get the same shaking.",
            "Use the rig that it was begun with, or begin a new contest.",
        )


def _finding(run: Run) -> tuple[ShakeVerdict, str]:
    """What the sensors say of a shake, and why."""
    manifest = run.manifest
    if run.outcome == "completed":
        return "stood", ""
    if manifest.cause == "fallen":
        return "collapsed", "The roof's sensor tipped over."
    if manifest.cause == "acceleration":
        return "limit", f"The roof passed the abort level of {run.rig.aborts.floor_g:g} g."
    return "void", manifest.reason or STOPPED


def _mark_collapsed(run: Run) -> None:
    """In a contest, a collapse is how a run may end, and no fault."""
    changes = {"outcome": "collapsed", "reason": "The tower collapsed.", "cause": "fallen"}
    with suppress(OSError):  # the contest's own record has the result
        write_manifest(run.folder, run.manifest.model_copy(update=changes))


def _peaks(run: Run) -> dict[str, Any]:
    """The peaks of a shake that a tower stood through. One that was not measured is None."""
    structure = compare(run).structure
    if structure is None:
        return {}
    peaks = {
        "table_g": structure.table_peak_m_s2 / G_M_S2,
        "roof_g": structure.roof_peak_m_s2 / G_M_S2,
        "sway_m": structure.sway_peak_m if structure.resolved else math.nan,
    }
    known: dict[str, Any] = {name: value if math.isfinite(value) else None for name, value in peaks.items()}
    if structure.sway is not None and not structure.resolved:
        known |= {"sway_range_m": structure.sway.range_m, "range_cause": structure.sway.cause}
    return known

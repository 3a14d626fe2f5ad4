"""A whole contest in one call: each team in turn climbs the ladder until its tower falls."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, get_args

from shaketable.contests.description import ContestRules, load_rules
from shaketable.contests.folder import RECORD_FILE, Contest
from shaketable.contests.ladder import make_ladder
from shaketable.contests.record import RULINGS, RulingOrder, Standing
from shaketable.contests.shaking import require_same_table, shake_next
from shaketable.contests.towers import check_towers
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.core.messages import spell
from shaketable.core.progress import Progress
from shaketable.core.terms import OUT
from shaketable.rig import Rig
from shaketable.workflows.connection import Centred, Connection, RigOrConnection, connected, rig_of

# "next" shakes the next level, or turns to the next team once this one is done.
Order = Literal["next", RulingOrder, "skip", "quit"]
Judge = Callable[[Contest, Standing], Order]


def contest(
    file: str | Path,
    rig: RigOrConnection = None,
    *,
    out: str | Path | None = None,
    port: str | None = None,
    sensor_port: str | None = None,
    fast: bool = False,
    centred: Centred = False,
    redo: str | None = None,
    judge: Judge | None = None,
    progress: Progress | None = None,
) -> Contest:
    """Run a contest, or carry on with one, and write its results.

    Args:
        file: A contest file, or the folder of a contest that has begun.
        rig: A shipped rig's name, a rig file, a `Rig` or an open `Connection`. Only its table, sensors and abort
            level are used. By default classroom-3, or the rig that the contest was begun with.
        out: A new folder for the contest, by default one under runs/. If it holds this contest, that carries on.
        port: The table's serial port, or "auto" to find it. Without it, the table and the towers are simulated.
        sensor_port: The port of a second board, whose sketch prints the sensors as text.
        fast: Run the simulated rig without waiting for the clock.
        centred: For a table without limit switches: True if it has been slid to its centre, or a function that asks.
        redo: A team whose latest shake is to be played again.
        judge: Is given the contest and a team's standing before each shake and after its last, and answers "next",
            "fell", "redo", "undo", "skip" or "quit". A table on a port needs one.
        progress: Called with the stage in words and the fraction of the shake that is done.

    Returns:
        The contest, with its ``standings`` and ``folder``. It is returned whatever cut it short, so look at its
        ``outcome``. A collapse is a result. A fault is not: that shake is played again when the contest carries on.

    Raises:
        InputError: The file cannot be used, or a level is too much for the table. Nothing has moved.
        RigError: No table answers on the port.
    """
    physical = not rig.in_process if isinstance(rig, Connection) else port is not None
    if physical and judge is None:
        raise InputError(
            "On a real table only the judge starts a shake, so nothing has moved.",
            "Run the contest in a terminal or in the window, where it can wait for you.",
        )
    held = _begun(Path(file), out)
    if held is None and redo is not None:
        raise InputError("No shake has been played yet, so there is none to redo.", "Give the contest's folder.")
    rules = load_rules(file) if held is None else held.record.rules
    if rules.by_hand:
        if held is None or redo is not None or not held.record.finished:
            raise InputError("a contest by hand is judged in the window.", "Open it there, under Contest.", file)
        return held
    if held is None:
        check_towers(rules, simulated=not physical)
        _check_ladder(rules, rig_of(rig), file)
    else:
        rig = held.record.rig if rig is None else rig
        check_towers(rules, simulated=not physical)
        held.ladder(rig_of(rig))
    with connected(rig, port, sensor_port=sensor_port, fast=fast, centred=centred) as connection:
        held = held or Contest.begin(rules, connection.rig, out, connection.runs_folder)
        require_same_table(held, connection)
        if redo is not None:
            held.rule(redo, "void")
        try:
            play(held, connection, judge, progress)
            held.outcome = "completed" if held.record.finished else "stopped"
        except (Stopped, KeyboardInterrupt):
            held.outcome = "interrupted"
        except RigError as error:
            held.outcome = "fault"
            held.reason = error.message
    return held


def play(held: Contest, connection: Connection, judge: Judge | None, progress: Progress | None) -> None:
    """Take the teams in turn until all are done or the judge quits. One that is skipped comes round again."""
    while not held.record.finished:
        for team in held.record.rules.teams:
            if held.standing(team.name).done:
                continue
            if judge is None:
                _climb(held, connection, team.name, progress)
            elif not _obey(held, connection, team.name, judge, progress):
                return


def _climb(held: Contest, connection: Connection, name: str, progress: Progress | None) -> None:
    """With no judge, a shake that does not count ends the session, since its cause would only come again."""
    while not held.standing(name).done:
        attempt = shake_next(held, connection, name, progress=progress)
        if attempt.is_fault:
            raise RigError(attempt.reason, f"That shake does not count against “{name}”.")
        if attempt.verdict == "void":
            raise Stopped(attempt.reason)


def _obey(held: Contest, connection: Connection, name: str, judge: Judge, progress: Progress | None) -> bool:
    """Do as the judge says until this team's turn is over. False if the judge quits."""
    while True:
        standing = held.standing(name)
        order = judge(held, standing)
        if order in RULINGS:
            held.rule(name, RULINGS[order])
        elif order == "next" and not standing.done:
            connection.resume()
            shake_next(held, connection, name, progress=progress)
        elif order in ("next", "skip", "quit"):
            return order != "quit"
        else:
            raise InputError(f"The judge's answer, {order!r}, is not known.", f"Give one of {get_args(Order)}.")


def _check_ladder(rules: ContestRules, rig: Rig, file: str | Path) -> None:
    """Errors name the file, and spell parameters as in Python, which is how its keys are spelled."""
    try:
        if rules.motion is not None:
            make_ladder(rules.motion, rules.levels_g, rig)
    except InputError as error:
        problem = str(InputError(error.problem, "", error.file, error.place))
        raise InputError(problem, spell(error.cure, "python"), file) from None


def _begun(file: Path, out: str | Path | None) -> Contest | None:
    """The contest to carry on with, if there is one. It takes over any change to its file's teams."""
    if file.is_dir() or file.name == RECORD_FILE:
        held = Contest(file)
        if out is not None and Path(out).resolve() != held.folder.resolve():
            raise InputError("a contest carries on in its own folder.", "Leave this out.", place=OUT)
        held.write_results()
        return held
    if out is None or not (Path(out) / RECORD_FILE).is_file():
        return None
    held = Contest(out)
    held.amend(load_rules(file))
    return held

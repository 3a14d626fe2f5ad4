"""A contest in its folder. Every change is on the disk before it shows, so a restart loses nothing."""

import re
from pathlib import Path
from typing import Any

from shaketable.contests.description import ContestRules, Team
from shaketable.contests.ladder import Ladder, load_ladder, make_ladder
from shaketable.contests.record import RECORD_FORMAT, Attempt, ContestRecord, Ruling, Standing
from shaketable.contests.results import standings_table, summary_of, warnings_of, write_page, write_table
from shaketable.core.errors import InputError
from shaketable.core.files import writing
from shaketable.core.formats import write_json
from shaketable.core.results import Result, plain
from shaketable.present.values import Sheet
from shaketable.present.view import View, view_of
from shaketable.rig import Rig
from shaketable.rig.problems import read_stored
from shaketable.runs import claim_folder
from shaketable.runs.manifest import without_secrets
from shearframe.brief import brief

RECORD_FILE = "contest.json"
LADDER_FILE = "ladder.npz"
TABLE_FILE = "results.csv"
PAGE_FILE = "results.html"


class Contest(Result):
    """A contest that is under way or over.

    Args:
        folder: A contest's folder, which is opened.

    Attributes:
        folder: Holds the runs, results.csv and results.html.
        record: The rules and every shake so far. It is replaced, never changed, so any thread may read it.
        outcome: How `contest` ended: "completed", "stopped", "interrupted" or "fault".
        reason: Why, unless it completed.
        warnings: Results files that could not be brought up to date.
    """

    def __init__(self, folder: str | Path) -> None:
        folder = Path(folder)
        self.folder = folder.parent if folder.name == RECORD_FILE else folder
        self.record = _read_record(self.folder)
        self.outcome = "completed" if self.record.finished else "stopped"
        self.reason = ""
        self.warnings: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return brief(
            self,
            title=self.record.rules.title,
            outcome=self.outcome,
            standings=[each.team.name for each in self.standings],
        )

    @classmethod
    def begin(
        cls, rules: ContestRules, rig: Rig, out: str | Path | None = None, parent: Path | None = None
    ) -> "Contest":
        """Check the ladder of ``rules`` against ``rig``, and make the folder ``out``, or else one in ``parent``."""
        ladder = None if rules.motion is None else make_ladder(rules.motion, rules.levels_g, rig)
        record = ContestRecord(rules=rules, motions=ladder.motions if ladder else (), rig=without_secrets(rig))
        folder = claim_folder(out, rules.title, parent)
        if ladder is not None:
            ladder.save(folder / LADDER_FILE)
        _write_record(folder, record)
        contest = cls(folder)
        contest.write_results()
        return contest

    @property
    def standings(self) -> tuple[Standing, ...]:
        """Best first. Each has ``team``, ``place``, ``status`` and ``survived_g``."""
        return self.record.standings

    @property
    def all_warnings(self) -> list[str]:
        """What to know before trusting the standings or their files."""
        return [*warnings_of(self.record), *self.warnings]

    @property
    def table_file(self) -> Path:
        """The standings for a spreadsheet."""
        return self.folder / TABLE_FILE

    @property
    def page_file(self) -> Path:
        """The page of results."""
        return self.folder / PAGE_FILE

    def summary(self) -> dict[str, Any]:
        """The result as plain data, as the command prints it in JSON."""
        files = {"folder": str(self.folder), "csv": str(self.table_file), "html": str(self.page_file)}
        ending = {"outcome": self.outcome, "reason": self.reason}
        return plain(summary_of(self.record, self.folder) | ending | files | {"warnings": self.all_warnings})

    def standing(self, name: str) -> Standing:
        """How far the team called ``name`` has got."""
        return self.record.standing(self.record.rules.team(name))

    def next_up(self, name: str) -> Standing:
        """The standing of the team called ``name``, to shake it. Raises InputError if it is done."""
        standing = self.standing(name)
        if standing.done:
            cure = "Choose another team, or redo its last shake."
            raise InputError(f"“{standing.team.name}” has no shake left.", cure)
        return standing

    def run_name(self, team: str, what: str) -> str:
        """A name for the folder of the next run, from its ``team`` and ``what`` kind it is."""
        number = len(self.record.attempts) + 1
        taken = {attempt.run for attempt in self.record.attempts} | {path.name for path in self.folder.iterdir()}
        letters = re.sub(r"[^0-9a-z]+", "-", team.lower())[:30].strip("-") or "team"
        while (name := f"{number:03}-{letters}-{what}") in taken:
            number += 1
        return name

    def ladder(self, rig: Rig) -> Ladder:
        """The stored setpoints, checked against the table of ``rig``."""
        return load_ladder(self.folder / LADDER_FILE, self.record.rules.levels_g, self.record.motions, rig)

    def rule(self, name: str, ruling: Ruling | None) -> None:
        """Give the judge's ``ruling`` on the latest shake of the team called ``name``.

        "collapsed" ends its ladder, "void" has the shake played again, and None takes a ruling back.
        """
        last = self.standing(name).last
        if last is None:
            raise InputError(f"The tower of “{name}” has not been shaken yet.", "There is no shake to rule on.")
        self.put(last.model_copy(update={"ruling": None if ruling == last.found else ruling}))

    def put(self, attempt: Attempt, **changes: object) -> None:
        """Add ``attempt``, or replace the one of the same run, along with any other ``changes`` to the record."""
        attempts = {each.run: each for each in self.record.attempts} | {attempt.run: attempt}
        self.store(self.record.model_copy(update={"attempts": tuple(attempts.values()), **changes}))

    def set_team(self, name: str | None, team: Team | None) -> None:
        """Put ``team`` in place of the one called ``name``. With no name it joins late; None removes one."""
        teams: list[Team | None] = list(self.record.rules.teams)
        renamed = {}
        if name is None:
            teams.append(team)
        else:
            old = self.record.rules.team(name)
            teams[teams.index(old)] = team
            renamed = {old.name: team.name} if team else {}
        self.amend(self.record.rules.with_teams(tuple(filter(None, teams))), renamed)

    def amend(self, rules: ContestRules, renamed: dict[str, str] | None = None) -> None:
        """Take new ``rules`` with the same ladder, in which teams may be ``renamed``. One that was shaken must stay."""
        if _ladder_of(rules) != _ladder_of(self.record.rules):
            raise InputError("this contest has another motion or other levels.", "Name a new folder.", self.folder)
        towers = {team.name: team.simulated for team in rules.teams}
        attempts = []
        for attempt in self.record.attempts:
            name = (renamed or {}).get(attempt.team, attempt.team)
            if name not in towers:
                raise InputError(f"“{name}” has been shaken, so it cannot leave the contest.", "Keep it in.")
            if towers[name] != self.record.rules.team(attempt.team).simulated:
                cure = "Keep it as it was, or begin a new contest."
                raise InputError(f"The simulated tower of “{name}” has been shaken, so it cannot change.", cure)
            attempts.append(attempt.model_copy(update={"team": name}))
        self.store(self.record.model_copy(update={"rules": rules, "attempts": tuple(attempts)}))

    def write_results(self) -> None:
        """Bring the CSV file and the page up to date. A file that is open in a spreadsheet must not stop a contest."""
        warnings = []
        for write, path in ((write_table, self.table_file), (write_page, self.page_file)):
            try:
                write(self.record, path)
            except InputError as error:
                warnings.append(error.message + " It is out of date until the next change.")
        self.warnings = tuple(warnings)

    def store(self, record: ContestRecord) -> None:
        """Make ``record`` the contest's, on the disk first."""
        if _read_record(self.folder).model_dump(mode="json") != self.record.model_dump(mode="json"):
            cure = "Use one window or terminal for it, and open it again there."
            raise InputError("another program has changed this contest.", cure, self.folder)
        record = record.model_copy(update={"format": RECORD_FORMAT})
        _write_record(self.folder, record)
        self.record = record
        self.write_results()


def _ladder_of(rules: ContestRules) -> object:
    """What must not change in mid-contest. A record may have moved, since its setpoints are stored."""
    motion = rules.motion and rules.motion.model_copy(update={"kind": Path(rules.motion.kind).name})
    return rules.levels_g, motion, rules.unit


def _write_record(folder: Path, record: ContestRecord) -> None:
    with writing(folder / RECORD_FILE, overwrite=True) as scratch:
        write_json(scratch, record, indent=2)


def _read_record(folder: Path) -> ContestRecord:
    path = folder / RECORD_FILE
    if not path.is_file():
        raise InputError(f"this is not a contest's folder: it has no {RECORD_FILE}.", "Choose one that has.", folder)
    return read_stored(ContestRecord, path, RECORD_FORMAT)


@view_of.register
def _view(contest: Contest) -> View:
    return View(
        contest.summary, lambda: Sheet([standings_table(contest.record)], [contest.reason], contest.all_warnings)
    )

"""All that is known of a contest, as contest.json holds it, and the standings that follow from it."""

import math
from dataclasses import dataclass, replace
from typing import Literal, Self

from pydantic import Field, model_validator

from shaketable.contests.description import MEASURED_UNIT, ContestRules, Team
from shaketable.core.formats import Words, created_now
from shaketable.rig import Rig
from shaketable.rig.section import NonNegative, Section
from shaketable.runs.manifest import RecordedMotion, Source
from shearframe.brief import brief
from shearframe.measure.drift import Cause

RECORD_FORMAT = 2  # which added contests by hand, and the ranges of sways

# "limit": the table stopped at the floors' abort level. "void": the shake does not count, and is played again.
ShakeVerdict = Literal["stood", "collapsed", "limit", "void"]
Ruling = Literal["collapsed", "void"]
RulingOrder = Literal["fell", "redo", "undo"]
RULINGS: dict[str, Ruling | None] = {"fell": "collapsed", "redo": "void", "undo": None}
TeamStatus = Literal["waiting", "standing", "survived", "collapsed", "limit"]

CUT_OFF = "The program ended during this shake."
STOPPED = "The table was stopped before the end."


class Attempt(Section):
    """One shake of one tower. What the sensors found is kept beside the judge's ruling, so a ruling can be undone."""

    team: str
    level: int = Field(ge=1)
    run: str  # the name of its folder, unless it is typed
    found: ShakeVerdict = "void"
    reason: Words = CUT_OFF
    ruling: Ruling | None = None
    table_g: float | None = None
    roof_g: float | None = None
    sway_m: float | None = None
    sway_range_m: tuple[float, float | None] | None = None  # in its place, if it is not resolved
    range_cause: Cause | None = None
    result: NonNegative | None = None  # by hand, in the rules' unit
    typed: bool = False  # by the judge, with nothing recorded

    @property
    def verdict(self) -> ShakeVerdict:
        """What counts: the judge has the last word."""
        return self.ruling or self.found

    @property
    def is_fault(self) -> bool:
        """Whether the equipment, and no person, kept it from counting."""
        return self.found == "void" and self.ruling is None and self.reason != STOPPED


@dataclass(frozen=True)
class Standing:
    """How far a team has got.

    Attributes:
        team: The team.
        place: From 1, or None before its first shake that counts.
        status: "waiting" to begin, "standing" with levels still to come, "survived" all of them, "collapsed", or
            stopped at the floors' abort level: "limit".
        levels_passed: How many levels its tower has stood through.
        survived_g: The highest of them, or 0. By hand, its result if that is a strength.
        next_g: The level that it faces next or that ended it, or None once it has passed them all.
        mass_kg: The mass that breaks a tie, if it is known.
        last: Its latest shake, whether or not that counts.
        result: In a contest by hand, what it ranks by. Its one turn is then its only level.
    """

    team: Team
    place: int | None
    status: TeamStatus
    levels_passed: int
    survived_g: float
    next_g: float | None
    mass_kg: float | None
    last: Attempt | None
    result: float | None = None

    def __repr__(self) -> str:
        return brief(
            self,
            team=self.team.name,
            place=self.place,
            status=self.status,
            survived_g=None if self.result is not None else self.survived_g,
            result=self.result,
        )

    @property
    def done(self) -> bool:
        """Whether the team has no shake left."""
        return self.status not in ("waiting", "standing")

    @property
    def rulings(self) -> list[RulingOrder]:
        """What the judge may say of its latest shake."""
        if self.last is None:
            return []
        orders: list[RulingOrder] = []
        if self.last.verdict != "collapsed":
            orders.append("fell")
        if self.last.verdict != "void":
            orders.append("redo")
        if self.last.ruling is not None:
            orders.append("undo")
        return orders


class ContestRecord(Section):
    """The rules, and every shake in order. ``source``, ``rehearsal`` and ``rig`` are settled by the first shake."""

    format: int = Field(RECORD_FORMAT, ge=1)
    created: str = Field(default_factory=created_now)
    rules: ContestRules
    motions: tuple[RecordedMotion, ...] = ()
    source: Source | None = None
    rehearsal: bool = False  # the teams' towers are simulated, which they are not behind a port
    rig: Rig
    attempts: tuple[Attempt, ...] = ()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        names = {team.name for team in self.rules.teams}
        if len(self.motions) != len(self.rules.levels_g):
            raise ValueError("motions: there must be one for each level")
        for attempt in self.attempts:
            if attempt.team not in names or attempt.level > max(1, len(self.motions)):
                raise ValueError(f'attempts: "{attempt.team}" at level {attempt.level} is no part of this contest')
        return self

    @property
    def standings(self) -> tuple[Standing, ...]:
        """Best first: by the level survived or the result, then by the lower mass, then by the running order."""

        def rank(standing: Standing) -> tuple[bool, float, float]:
            if standing.status == "waiting":
                return True, 0, 0.0
            return False, -(standing.result or standing.levels_passed), standing.mass_kg or math.inf

        ordered = sorted(map(self.standing, self.rules.teams), key=rank)
        return tuple(
            standing if standing.status == "waiting" else replace(standing, place=place)
            for place, standing in enumerate(ordered, 1)
        )

    @property
    def finished(self) -> bool:
        """Whether no team has a shake left."""
        return all(self.standing(team).done for team in self.rules.teams)

    def next_team(self, after: str | None) -> Team:
        """The next in the running order with a shake left. With no team to go ``after``, the one that was last up."""
        teams = self.rules.teams
        if after is None:
            return self.rules.team(self.attempts[-1].team) if self.attempts else teams[0]
        at = teams.index(self.rules.team(after))
        waiting = (team for team in (*teams[at + 1 :], *teams) if not self.standing(team).done)
        return next(waiting, teams[at])

    def standing(self, team: Team) -> Standing:
        """How far ``team`` has got, without its place."""
        levels_g = self.rules.levels_g
        own = [attempt for attempt in self.attempts if attempt.team == team.name]
        if self.rules.by_hand:
            return self._standing_by_hand(team, own[-1] if own else None)
        verdicts = [attempt.verdict for attempt in own]
        passed = min(verdicts.count("stood"), len(levels_g))
        status: TeamStatus
        if "collapsed" in verdicts:
            status = "collapsed"
        elif "limit" in verdicts:
            status = "limit"
        elif passed == len(levels_g):
            status = "survived"
        else:
            status = "standing" if passed else "waiting"
        return Standing(
            team=team,
            place=None,
            status=status,
            levels_passed=passed,
            survived_g=levels_g[passed - 1] if passed else 0.0,
            next_g=levels_g[passed] if passed < len(levels_g) else None,
            mass_kg=self._mass_kg(team),
            last=own[-1] if own else None,
        )

    def _standing_by_hand(self, team: Team, last: Attempt | None) -> Standing:
        if last is None or last.result is None or last.verdict == "void":
            return Standing(team, None, "waiting", 0, 0.0, None, team.mass_kg, last)
        status: TeamStatus = "collapsed" if last.verdict == "collapsed" else "survived"
        survived_g = last.result if self.rules.unit == MEASURED_UNIT else 0.0
        return Standing(team, None, status, 0, survived_g, None, team.mass_kg, last, last.result)

    def _mass_kg(self, team: Team) -> float | None:
        if team.mass_kg is None and team.simulated and self.rehearsal:
            return round(sum(team.simulated.mass_kg), 9)  # or 0.1 + 0.2 would lose to 0.3
        return team.mass_kg

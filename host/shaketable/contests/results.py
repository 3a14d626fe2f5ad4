"""A contest's results as data, as a table, as a CSV file and as a page."""

from pathlib import Path
from typing import Any

from shaketable.analysis.ranges import DOUBTS
from shaketable.contests.description import MEASURED_UNIT
from shaketable.contests.record import Attempt, ContestRecord, Standing
from shaketable.core.messages import joined
from shaketable.core.ranges import Range
from shaketable.present.html import pages
from shaketable.present.spreadsheet import write_csv
from shaketable.present.values import NOT_MEASURED, Cell, Reading, ResultTable

_VERDICTS = {"stood": "Stood", "collapsed": "Collapsed", "limit": "Stopped at the abort level", "void": "Not counted"}
_RULINGS = {"collapsed": "Called by the judge.", "void": "The judge ordered a redo."}


def headline(record: ContestRecord) -> str:
    """The contest's title, with where its shaking came from."""
    return record.rules.title if record.source is None else f"{record.rules.title} ({record.source})"


def status_words(standing: Standing) -> str:
    """How a team's ladder stands, in a few words."""
    if standing.result is not None and standing.last is not None:
        return "Typed by the judge" if standing.last.typed else _VERDICTS[standing.last.verdict]
    if standing.status == "collapsed":
        return f"Fell at {standing.next_g:g} g"
    if standing.status == "limit":
        return f"Abort level at {standing.next_g:g} g"
    return {"waiting": "To come", "standing": "Still standing", "survived": "Stood through all"}[standing.status]


def score_words(standing: Standing) -> str:
    """What a team ranks by, without its unit."""
    if not standing.place:
        return NOT_MEASURED
    return f"{standing.survived_g:g}" if standing.last is None or standing.result is None else _result(standing.last)


def attempt_words(attempt: Attempt, record: ContestRecord) -> str:
    """What one shake came to, and why, in a sentence or two."""
    if record.rules.by_hand:
        return _turn_words(attempt, record.rules.unit)
    level_g = record.rules.levels_g[attempt.level - 1]
    headline = {
        "stood": f"It stood through {level_g:g} g.",
        "collapsed": f"It fell at {level_g:g} g.",
        "limit": f"The table stopped at {level_g:g} g, so that level is not passed.",
        "void": f"The shake at {level_g:g} g does not count.",
    }[attempt.verdict]
    return joined(" ", filter(None, (headline, _reason(attempt))))


def warnings_of(record: ContestRecord) -> list[str]:
    """What to know before trusting the standings."""
    warnings = []
    made_up = [team.name for team in record.rules.teams if team.simulated is None]
    if record.rehearsal and made_up:
        whose = "Every tower" if len(made_up) == len(record.rules.teams) else f"The tower of {'; '.join(made_up)}"
        warnings.append(f"{whose} was made up for this rehearsal, and says nothing of the real one.")
    typed = [each.team.name for each in record.standings if each.place and each.last and each.last.typed]
    if typed and record.source is not None:
        warnings.append(f"Typed by the judge, and not measured here: {'; '.join(typed)}.")
    if record.rules.motion is not None and record.rules.motion.pga_g is not None:
        warnings.append("The motion's own peak is not used: the levels take its place.")
    return warnings


def standings_table(record: ContestRecord) -> ResultTable:
    """The standings to read. Mass and cost have a column only if some team has one."""
    standings = record.standings
    columns: dict[str, list[Cell]] = {
        "Place": [str(standing.place or NOT_MEASURED) for standing in standings],
        "Team": [standing.team.name for standing in standings],
        f"Survived, {record.rules.unit}": [score_words(standing) for standing in standings],
        "Result": [status_words(standing) for standing in standings],
    }
    if any(standing.mass_kg for standing in standings):
        columns["Mass, g"] = [_reading(standing.mass_kg, "g", 1000) for standing in standings]
    if any(standing.team.cost is not None for standing in standings):
        columns["Cost"] = [_reading(standing.team.cost, ".10g") for standing in standings]
    return ResultTable(list(columns), list(zip(*columns.values(), strict=True)), headline(record))


def summary_of(record: ContestRecord, folder: Path) -> dict[str, Any]:
    """The contest as plain data."""
    shakes = [
        {
            "team": attempt.team,
            "level_g": None if record.rules.by_hand else record.rules.levels_g[attempt.level - 1],
            "verdict": attempt.verdict,
            "reason": _reason(attempt),
            "run_dir": None if attempt.typed else str(folder / attempt.run),
        }
        for attempt in record.attempts
    ]
    return {
        "title": record.rules.title,
        "source": record.source,
        "finished": record.finished,
        "levels_g": list(record.rules.levels_g),
        "standings": [_standing_data(standing, record) for standing in record.standings],
        "shakes": shakes,
    }


def write_table(record: ContestRecord, path: Path) -> None:
    """A row for each team, with the keys of the JSON."""
    rows = [_standing_data(standing, record) | {"source": record.source} for standing in record.standings]
    write_csv(path, list(rows[0]), [list(row.values()) for row in rows], overwrite=True)


def write_page(record: ContestRecord, path: Path) -> None:
    """One page: the standings, then every shake."""
    causes = {attempt.range_cause for attempt in record.attempts}
    html = pages.render(
        "contest.html",
        kind="Shake table contest",
        title=record.rules.title,
        sources=[record.source] if record.source else [],
        record=record,
        standings=standings_table(record),
        levels=", ".join(f"{level_g:g}" for level_g in record.rules.levels_g),
        warnings=warnings_of(record),
        doubts=[doubt.text for cause, doubt in DOUBTS.items() if cause in causes],
        shakes=_turns_table(record) if record.rules.by_hand else _shakes_table(record),
    )
    pages.write_page(html, path, overwrite=True)


def _standing_data(standing: Standing, record: ContestRecord) -> dict[str, Any]:
    data = {
        "place": standing.place,
        "team": standing.team.name,
        "survived_g": standing.survived_g,
        "status": standing.status,
        "collapsed_at_g": standing.next_g if standing.status == "collapsed" else None,
        "mass_kg": standing.mass_kg,
        "cost": standing.team.cost,
    }
    if record.rules.by_hand:
        typed = standing.last.typed if standing.place and standing.last else None
        data |= {"result": standing.result, "unit": record.rules.unit, "typed": typed}
        if standing.result is None or record.rules.unit != MEASURED_UNIT:
            data["survived_g"] = None
        if typed:  # the judge has not said whether it fell
            data["status"] = "typed"
    return data


def _shakes_table(record: ContestRecord) -> ResultTable:
    rows = [
        [
            attempt.team,
            f"{record.rules.levels_g[attempt.level - 1]:g}",
            _reading(attempt.table_g, ".2f"),
            _reading(attempt.roof_g, ".2f"),
            _sway_cell(attempt),
            joined(" ", filter(None, (f"{_VERDICTS[attempt.verdict]}.", _reason(attempt)))),
        ]
        for attempt in record.attempts
    ]
    return ResultTable(["Team", "Level, g", "Table, g", "Roof, g", "Sway, mm", "Result"], rows)


def _sway_cell(attempt: Attempt) -> Cell:
    if attempt.sway_range_m is None or attempt.range_cause is None:
        return _reading(attempt.sway_m, ".2f", 1000)
    return f"{Range.from_data(*attempt.sway_range_m).times(1000)} ({DOUBTS[attempt.range_cause].label})"


def _turns_table(record: ContestRecord) -> ResultTable:
    rows: list[list[Cell]] = [[each.team, _turn_words(each, record.rules.unit)] for each in record.attempts]
    return ResultTable(["Team", "Result"], rows)


def _turn_words(attempt: Attempt, unit: str) -> str:
    if attempt.result is None or attempt.verdict == "void":
        return "That turn does not count. " + (attempt.reason if attempt.result is None else _reason(attempt))
    result = f"{_result(attempt)} {unit}"
    if attempt.typed:
        return f"The judge gave it {result}."
    return f"It stood through {result}" + (", and then fell." if attempt.verdict == "collapsed" else " to the end.")


def _result(attempt: Attempt) -> str:
    return format(attempt.result, ".10g" if attempt.typed else ".2f")


def _reason(attempt: Attempt) -> str:
    return _RULINGS[attempt.ruling] if attempt.ruling else attempt.reason


def _reading(value: float | None, spec: str, factor: float = 1.0) -> Cell:
    return NOT_MEASURED if value is None else Reading(factor * value, spec)

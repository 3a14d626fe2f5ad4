"""A contest as it is typed into a form, and the same as text to type over."""

import re
from collections.abc import Mapping, Sequence

from shaketable.contests.description import CONTEST_FORMAT, ContestRules, Team
from shaketable.contests.ladder import LEVELS
from shaketable.core.errors import InputError
from shaketable.core.typed import typed_number
from shaketable.lessons.description import LessonMotion
from shaketable.rig.problems import validated

USUAL_MOTION = LessonMotion(kind="quake", seed=3, duration_s=8)
USUAL_LEVELS_G = (0.05, 0.1, 0.15, 0.2, 0.3, 0.4)
TEAM_COLUMNS = ("Team", "Mass, g", "Cost")
_LIGHTEST_G = 5


def levels_text(levels_g: Sequence[float]) -> str:
    """The levels as `typed_levels` reads them."""
    return "  ".join(f"{level_g:g}" for level_g in levels_g)


def team_cells(team: Team) -> tuple[str, str, str]:
    """The team as `typed_team` reads it."""
    mass = "" if team.mass_kg is None else f"{1000 * team.mass_kg:.10g}"
    return team.name, mass, "" if team.cost is None else f"{team.cost:.10g}"


def typed_levels(text: str) -> tuple[float, ...]:
    """Numbers apart by spaces or semicolons, or by commas where those are not the decimal mark."""
    separators = r"[\s;,g]+" if "." in text else r"(?:[\s;g]|,\s)+"
    try:
        return tuple(float(typed_number(word, "")) for word in re.split(separators, text.strip(", ")) if word)
    except InputError as error:
        raise InputError(error.problem, "Write them like 0.1 0.2 0.4.", place=LEVELS) from None


def typed_team(cells: Sequence[str], was: Team | None = None) -> Team:
    """A team from its name, its mass in grams and its cost. It keeps the simulated tower that it ``was`` given."""
    name, mass, cost = (cell.strip() for cell in cells)
    if not name:
        raise InputError("A team has no name.", "Give it one.")
    try:
        mass_g = float(typed_number(mass, "g")) if mass else None
        price = float(typed_number(cost.strip("$€£¥₹ "), "")) if cost else None
        if mass_g is not None and mass_g < _LIGHTEST_G:
            raise InputError(f"no tower weighs {mass_g:g} g.", "Give its mass in grams, not in kilograms.")
        mass_kg = None if mass_g is None else mass_g / 1000
        return validated(Team, {"name": name, "mass_kg": mass_kg, "cost": price, "simulated": was and was.simulated})
    except InputError as error:
        raise InputError(error.problem, error.cure, place=f"“{name[:30]}”") from None


def typed_result(text: str, unit: str) -> float:
    """A team's result, as the judge types it."""
    result = float(typed_number(text, unit))
    if result < 0:
        raise InputError("A result cannot be below zero.", "The highest wins.")
    return result


def typed_rules(
    title: str, rows: Sequence[Sequence[str]], shaking: Mapping[str, object], earlier: Sequence[Team] = ()
) -> ContestRules:
    """The rules from a form, in which ``shaking`` has the keys that say how the table moves.

    Blank ``rows`` are passed over. On a driven table, ``earlier`` teams keep their simulated towers.
    """
    known = {} if shaking.get("by_hand") else {team.name: team for team in earlier}
    teams = [typed_team(cells, known.get(cells[0].strip())) for cells in rows if "".join(cells).strip()]
    if not teams:
        raise InputError("There are no teams yet.", "Type their names, or paste them from a spreadsheet.")
    data = {"format": CONTEST_FORMAT, **shaking, "teams": teams}
    return validated(ContestRules, data | {"title": title} if title.strip() else data)

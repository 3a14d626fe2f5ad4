"""What a contest file holds, and reading and writing one."""

from itertools import pairwise
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from shaketable.core.errors import InputError
from shaketable.core.text import read_text
from shaketable.core.toml_files import parse_toml, write_toml
from shaketable.core.typed import typed_name
from shaketable.lessons.description import LessonMotion
from shaketable.motion import KINDS
from shaketable.rig.problems import refuse_newer, validated
from shaketable.rig.section import NonNegative, Positive, Section

CONTEST_FORMAT = 2  # which added by_hand
MEASURED_UNIT = "g"
MOST_LEVELS = 20
MOST_TEAMS = 99
_LONGEST_NAME = 80
_LARGEST_BYTES = 200_000


def _one_line(text: str) -> str:
    name = typed_name(text)
    if not name:
        raise ValueError("this needs some words")
    if len(name) > _LONGEST_NAME:
        raise ValueError(f"this may have {_LONGEST_NAME} letters at most")
    return name


def check_levels(levels_g: tuple[float, ...]) -> tuple[float, ...]:
    """Raise ValueError unless the levels make a ladder."""
    if not 1 <= len(levels_g) <= MOST_LEVELS:
        raise ValueError(f"give from 1 to {MOST_LEVELS} levels")
    if any(low >= high for low, high in pairwise((0, *levels_g))):
        raise ValueError("each level must be higher than the one before, and the first above zero")
    return levels_g


OneLine = Annotated[str, AfterValidator(_one_line)]
Storeys = Annotated[tuple[Positive, ...], Field(min_length=1, max_length=20)]


class SimulatedTower(Section):
    """A tower for the simulated rig. It collapses when a storey's drift passes a fraction of its height."""

    mass_kg: Storeys
    stiffness_n_per_m: Positive | Storeys
    height_m: Positive | Storeys  # of each storey
    collapse_drift_ratio: Positive
    damping_ratio: float = Field(0.02, ge=0, lt=1)

    @model_validator(mode="after")
    def _one_for_each_storey(self) -> Self:
        for key in ("stiffness_n_per_m", "height_m"):
            values = getattr(self, key)
            if isinstance(values, tuple) and len(values) != len(self.mass_kg):
                raise ValueError(f"{key}: has {len(values)} values, but mass_kg has {len(self.mass_kg)}")
        return self


class Team(Section):
    """A team and its tower. The mass breaks ties; the cost is only shown."""

    name: OneLine
    mass_kg: Positive | None = None
    cost: NonNegative | None = None
    simulated: SimulatedTower | None = None


class ContestRules(Section):
    """The motion, the peaks at which it is played, and the teams in their running order.

    A contest ``by_hand`` has no motion and no levels. Each team gets one result in ``unit``, and the highest wins.
    """

    format: int = Field(ge=1, le=CONTEST_FORMAT)
    title: OneLine = "Tower contest"
    by_hand: bool = False
    unit: Annotated[OneLine, Field(max_length=12)] = MEASURED_UNIT
    motion: LessonMotion | None = None
    levels_g: tuple[Positive, ...] = ()
    roof_sensor: bool = True
    teams: tuple[Team, ...]

    @model_validator(mode="after")
    def _playable(self) -> Self:
        if self.by_hand:
            if self.motion or self.levels_g or any(team.simulated for team in self.teams):
                raise ValueError("by_hand: a table that is moved by hand has no motion, levels or simulated towers")
        else:
            self._check_ladder()
        if not 1 <= len(self.teams) <= MOST_TEAMS:
            raise ValueError(f"teams: give from 1 to {MOST_TEAMS} teams")
        names = [team.name.casefold() for team in self.teams]
        for team in self.teams:
            if names.count(team.name.casefold()) > 1:
                raise ValueError(f'teams: two teams are named "{team.name}"')
        return self

    def _check_ladder(self) -> None:
        if self.motion is None:
            raise ValueError("motion: this is missing; give one, or say by_hand = true")
        if self.motion.frequency_ratio:
            raise ValueError("motion.frequency_ratio: every tower gets the same motion, so give its frequency outright")
        if self.unit != MEASURED_UNIT:
            raise ValueError("unit: this goes with by_hand = true")
        try:
            check_levels(self.levels_g)
        except ValueError as error:
            raise ValueError(f"levels_g: {error}") from None

    def team(self, name: str) -> Team:
        """The team of that name, whatever its case and spacing."""
        wanted = typed_name(name).casefold()
        for team in self.teams:
            if team.name.casefold() == wanted:
                return team
        names = "; ".join(team.name for team in self.teams)
        raise InputError(f"There is no team “{name}”.", f"The teams are: {names}.")

    def with_teams(self, teams: tuple[Team, ...]) -> "ContestRules":
        """A checked copy with other teams."""
        return validated(ContestRules, dict(self) | {"teams": teams})


def load_rules(path: str | Path) -> ContestRules:
    """Read a contest file. A record that it names is looked for beside it."""
    path = Path(path)
    text = read_text(path, _LARGEST_BYTES)
    data = parse_toml(text, path).unwrap()
    refuse_newer(data, CONTEST_FORMAT, path)
    if not data.keys() & {"levels_g", "teams"}:
        raise InputError("this is not a contest.", "A contest file has a motion, levels_g and [[teams]].", path)
    rules = validated(ContestRules, data, path, text)
    if rules.motion is None or rules.motion.kind in KINDS:
        return rules
    record = (path.parent / rules.motion.kind).absolute()
    return rules.model_copy(update={"motion": rules.motion.model_copy(update={"kind": str(record)})})


def save_rules(rules: ContestRules, path: str | Path, overwrite: bool = False) -> Path:
    """Write a contest file that `load_rules` reads back the same."""
    path = Path(path)
    data = rules.model_dump(mode="json", exclude_defaults=True)
    folder = path.absolute().parent
    if rules.motion and (record := Path(rules.motion.kind)).is_relative_to(folder):  # so that both can be moved
        data["motion"]["kind"] = record.relative_to(folder).as_posix()
    write_toml(data, path, overwrite)
    return path

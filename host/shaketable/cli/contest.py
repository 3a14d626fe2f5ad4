"""`contest`: pupils' towers under rising quakes."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    JsonOption,
    RigOption,
    ask,
    interactive,
    print_json,
    print_table,
    progress,
    say,
    warn,
)
from shaketable.cli.results import EXIT_STATUS
from shaketable.cli.table_options import TableOptions, with_table

if TYPE_CHECKING:
    from shaketable.contests import Contest, Standing
    from shaketable.contests.judging import Order

_WORDS = {"fell": "it fell", "redo": "redo that shake", "undo": "undo your ruling", "skip": "skip the team for now"}


def _order(held: "Contest", standing: "Standing") -> "Order":
    """Ask the judge at the terminal. A shake needs its own letter, so that a stray Enter moves nothing."""
    from shaketable.contests.results import attempt_words

    if standing.last is None:
        say(f"\nFix the tower of {standing.team.name} to the table. If it falls, press Ctrl-C.", stderr=True)
    else:
        say(f"\n{standing.team.name}: " + attempt_words(standing.last, held.record), stderr=True)
    going_on = "next team" if standing.done else f"next level, {standing.next_g:g} g, with hands clear"
    words = _WORDS | {"next": going_on, "quit": "quit"}
    orders: list[Order] = ["next", *standing.rulings]
    orders += ["quit"] if standing.done else ["skip", "quit"]
    letters = {order[0]: order for order in orders}
    question = "; ".join(f"{letter}: {words[order]}" for letter, order in letters.items())
    try:
        while (typed := ask(question).strip().lower()) not in letters:
            say(f"Type one of {', '.join(letters)}.", stderr=True)
    except KeyboardInterrupt:
        return "quit"
    return letters[typed]


@with_table()
def contest(
    table: TableOptions,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A contest file, or a contest's folder to carry on in.")],
    rig: RigOption = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DIR", help="A new folder for the contest, or its own to carry on in."),
    ] = None,
    redo: Annotated[
        str | None, typer.Option("--redo", metavar="TEAM", help="Play this team's latest shake again.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Shake each team's tower harder and harder until it falls, and rank the teams."""
    from shaketable.contests import judging
    from shaketable.contests.results import standings_table

    with progress() as report:
        held = judging.contest(
            file,
            rig,
            out=out,
            **table,
            redo=redo,
            judge=_order if table["port"] is not None and interactive() else None,
            progress=report,
        )
    if held.reason:
        say("Error: " + held.reason, stderr=True)
    if as_json:
        print_json(held.summary())
    else:
        print_table(standings_table(held.record))
        warn(*held.all_warnings)
    say(f"The results are in {held.page_file} and {held.table_file.name}.", stderr=as_json)
    if not held.record.finished:
        say(f'To carry on, give its folder in place of the file: shaketable contest "{held.folder}"', stderr=True)
    if held.outcome in ("fault", "interrupted"):
        raise typer.Exit(EXIT_STATUS[held.outcome])


def register(app: typer.Typer) -> None:
    app.command()(contest)

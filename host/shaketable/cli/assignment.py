"""`assignment`: set a design assignment, or solve one. `collect` marks it."""

from pathlib import Path
from typing import Annotated

import typer

from shaketable.cli.common import ForceOption, JsonOption, print_json, print_table, progress, say_each, warn
from shaketable.core.errors import InputError


def assignment(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="An assignment's file.")] = "halve-the-drift",
    copy: Annotated[
        Path | None, typer.Option("--copy", metavar="FILE", help="Write the shipped assignment, to change.")
    ] = None,
    set_to: Annotated[
        Path | None, typer.Option("--set", metavar="FILE", help="Write the students' file, and your key beside it.")
    ] = None,
    phrase: Annotated[str | None, typer.Option("--phrase", metavar="TEXT", help="The class phrase.")] = None,
    number: Annotated[int | None, typer.Option("--number", metavar="N", help="The group's number.")] = None,
    design: Annotated[
        Path | None,
        typer.Option("--design", metavar="RIG", help="Your model with its parts. A new name gets a calibrated model."),
    ] = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help="Write the handout to hand in.")] = None,
    group: Annotated[str, typer.Option("--group", metavar="TEXT", help="The group's name, for the handout.")] = "",
    reasons: Annotated[str, typer.Option("--reasons", metavar="TEXT", help="Why you chose this design.")] = "",
    prediction: Annotated[
        float | None,
        typer.Option("--prediction", metavar="MM", help="The largest drift that you expect. By default the model's."),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Set a design assignment, try a design, or hand one in."""
    from shaketable.core.files import check_target, writing
    from shaketable.lessons.assignment import SHIPPED, load_assignment, set_assignment
    from shaketable.lessons.design import calibrated_model, entry_of, hand_in, part_lines, terms_of, try_design
    from shaketable.present.html.pages import paragraphs
    from shaketable.rig import Rig, load_rig, save_rig

    def done(words: list[str], **summary: object) -> None:
        if as_json:
            print_json(summary)
        else:
            say_each(*words)

    chosen = load_assignment(name)
    if copy is not None:
        with writing(copy, force) as scratch:
            scratch.write_bytes(SHIPPED.read_bytes())
        return done([f"Wrote {copy}. Change it in a text editor, then set it."], file=copy)
    if set_to is not None:
        return done([set_assignment(chosen, set_to, phrase or "", force)], file=set_to)
    if design is None and out is None:
        hint = "Set it with --set and --phrase." if chosen.homework_seed is None else "Begin with --design mine.toml."
        words = [chosen.title, *paragraphs(chosen.introduction), *terms_of(chosen), hint]
        return done(words, **chosen.model_dump(include={"title", "budget", "goal", "prices"}))
    if design is None or phrase is None or number is None:
        raise InputError("A design is for one group's building.", "Give --design, --phrase and --number.")
    homework = chosen.homework(phrase, number)
    notes = []
    if out is None and not design.exists():
        check_target(design, overwrite=False)
        with progress() as report:
            model, warnings = calibrated_model(homework, progress=report)
        warn(*warnings)
        save_rig(Rig(name=f"group-{number}", building=model), design)
        notes.append(f"Wrote your model to {design}. Add [[building.braces]] or a [building.damper], and try again.")
    trial = try_design(chosen, load_rig(design).building)
    if out is not None:
        hand_in(trial, homework, entry_of(trial, homework, reasons, prediction), group, out, force)
        notes.append(f"Hand in {out}.")
    if not as_json:
        say_each(*terms_of(chosen), *part_lines(trial.building))
        print_table(trial.table)
    figures = {key: getattr(trial, key) for key in ("cost", "drift_mm", "drift_ratio", "acceleration_ratio")}
    done([trial.verdict, *notes], **figures, file=out)


def register(app: typer.Typer) -> None:
    app.command()(assignment)

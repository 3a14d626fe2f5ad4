"""`ports`, `flash`, `doctor` and `support`: setting up a real table."""

from dataclasses import asdict
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import (
    CentredOption,
    ForceOption,
    JsonOption,
    PortOption,
    RigOption,
    ask,
    confirm,
    interactive,
    print_json,
    progress,
    say,
)
from shaketable.cli.table_options import centring
from shaketable.core.messages import spell

if TYPE_CHECKING:
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.doctor import Doctor, Finding

YesOption = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
_READY = "Larger moves follow without another question, and Ctrl-C stops them. Ready?"


def ports(as_json: JsonOption = False) -> None:
    """List the serial ports, and say which look like an Uno or a Nano. No port is opened."""
    from shaketable.device.link.discovery import NO_BOARD_ADVICE, find_ports

    found = find_ports()
    if as_json:
        print_json({"ports": [asdict(port) for port in found]})
        return
    for port in found:
        details = ", ".join(filter(None, (port.board or "not a known board", port.description, port.usb_id)))
        say(f"{port.name:<{max(len(port.name) for port in found)}}  {details}")
    boards = [port for port in found if port.board]
    if not boards:
        say("No Arduino Uno or Nano was found. " + NO_BOARD_ADVICE)
    else:
        say(f"Use it with --port {'auto' if len(boards) == 1 else 'NAME'}. A new board needs `shaketable flash` first.")


def flash(
    port: Annotated[str, typer.Option("--port", metavar="PORT", help="The board's serial port.")] = "auto",
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Write the firmware to an Uno or a Nano. This replaces the sketch on the board."""
    from shaketable.device.flash import FLASH_WARNING
    from shaketable.device.flash import flash as write
    from shaketable.device.link.discovery import resolve_port

    name = resolve_port(port)
    say(FLASH_WARNING, stderr=True)
    _ask_first(f"Write it to {name}?", yes)
    with progress("Connecting") as report:
        flashed = write(name, progress=report)
    if as_json:
        print_json(flashed.summary())
    else:
        say(flashed.text + f"\nNext: shaketable doctor --port {port} --save my-rig.toml")


def doctor(
    rig: RigOption = None,
    port: PortOption = None,
    save: Annotated[
        Path | None, typer.Option("--save", metavar="RIG.toml", help="Save the rig with what was found.")
    ] = None,
    ruler: Annotated[bool, typer.Option("--ruler", help="End with a steady sway to measure with a ruler.")] = False,
    belt_off: Annotated[
        bool, typer.Option("--belt-off", help="Instead, with the belt off, prove each way of stopping the motor.")
    ] = False,
    centred: CentredOption = False,
    yes: YesOption = False,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Check the wiring: find the sensors, their floors, axes and gains, and the steps per mm. The table moves."""
    from shaketable.core.files import check_target
    from shaketable.rig import DEFAULT_RIG, load_rig
    from shaketable.workflows.connection import Connection
    from shaketable.workflows.doctor import STEPS, Doctor

    described = load_rig(rig)
    if belt_off:
        with Connection(described, port, fast=port is None) as connection:
            _belt_off_test(connection, yes or port is None, as_json)
        return
    if save is not None:
        check_target(save, force)
    with Connection(described, port, fast=port is None, centred=centring(centred)) as connection:
        check = Doctor(connection)
        asks = port is not None and not yes
        for step in STEPS:
            if step.moves and port is not None and check.can_go_on:
                say(step.about, stderr=True)
                _ask_first(_READY, not asks or step.key != "shake")
            with progress(step.title) as report:
                findings = check.do(step.key, None if port is None else report)
            for finding in findings:
                _show(finding, as_json)
        saved = save is not None and check.can_save
        if saved and save is not None:  # before the ruler, which may be given up
            check.save(save, rig or DEFAULT_RIG, force)
        offer = asks and interactive() and not as_json
        if check.can_swing and (ruler or (offer and confirm("Check the drift with a ruler?"))):
            _ruler_check(check, asks, as_json)
    say(_conclusion(check, save, saved), stderr=as_json)
    if as_json:
        print_json(check.summary() | {"saved": save if saved else None})
    if not check.ok:
        raise typer.Exit(1)


def _belt_off_test(connection: "Connection", unattended: bool, as_json: bool) -> None:
    from shaketable.workflows.doctor import Finding
    from shaketable.workflows.doctor.belt_off import BELT_OFF_INTRO, belt_off_steps, needs_hands, try_belt_off

    attended = interactive() and not unattended
    say(BELT_OFF_INTRO, stderr=True)
    findings = []
    for step in belt_off_steps(connection.rig):
        if attended:
            say(step.about + (" Use Ctrl-C." if step.key == "stop" else ""), stderr=True)
            confirm("Start?", default=True, abort=True)
        if needs_hands(step) and not attended:
            findings.append(Finding(step.title.lower(), "skipped", "It needs somebody at a real table and a terminal."))
        else:
            findings.append(try_belt_off(connection, step.key))
        _show(findings[-1], as_json)
    ok = all(finding.verdict != "failed" for finding in findings)
    if as_json:
        print_json({"ok": ok, "source": connection.source, "checks": [asdict(finding) for finding in findings]})
    if not ok:
        raise typer.Exit(1)


def _ask_first(question: str, skip: bool) -> None:
    if not skip and interactive() and not confirm(question):
        say("Nothing was changed, and nothing has moved.", stderr=True)
        raise typer.Exit(130)


def _show(finding: "Finding", stderr: bool) -> None:
    from shaketable.present.wiring import finding_line

    words = spell(finding_line(finding), "terminal")
    say(fill(words, 110, initial_indent=f"{finding.verdict:<11}", subsequent_indent=" " * 11), stderr)


def _ruler_check(check: "Doctor", asks: bool, as_json: bool) -> None:
    from shaketable.workflows.doctor import RULER

    say(RULER.about, stderr=True)
    asks = asks and interactive()
    while True:
        if asks and not confirm("Start?", default=True):
            return
        with progress(RULER.title) as report:
            swing = check.swing(report)
        if not asks:
            say(swing.text + " Compare that with your ruler.", as_json)
            return
        readings = [ask(f"Travel of the {part} in mm (0 to swing again)", type=float) for part in ("table", "floor")]
        if all(0 < reading < 1000 for reading in readings):
            _show(check.judge_ruler(*readings), as_json)
            return


def _conclusion(check: "Doctor", save: Path | None, saved: bool) -> str:
    from shaketable.present.wiring import wiring_verdict

    words = [wiring_verdict(check.findings).text]
    if saved:
        words.append(f"Saved {save} with what was found. From now on, use --rig {save}")
    elif save is not None:
        words.append(f"{save} was not saved, because the sensors' places are not known.")
    elif any(finding.verdict == "corrected" for finding in check.findings):
        words.append("To keep the corrections, run this again with --save my-rig.toml")
    return " ".join(words)


def support(
    rig: RigOption = None,
    out: Annotated[Path | None, typer.Option("--out", metavar="FILE", help="The .zip to write.")] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Zip the log, the versions, the rig and the last run's manifest, to send with a question."""
    from shaketable.workflows.support import SUGGESTED_NAME, write_support_file

    path = out or Path(SUGGESTED_NAME)
    say(write_support_file(path, rig, force), stderr=as_json)
    if as_json:
        print_json({"file": path})


def register(app: typer.Typer) -> None:
    for command in (ports, flash, doctor, support):
        app.command()(command)

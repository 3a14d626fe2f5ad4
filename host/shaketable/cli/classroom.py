"""`class`: the pupils' page, with no window."""

import sys
import time
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shaketable.cli.common import PortOption, RigOption, print_table, say, warn
from shaketable.cli.motion_options import MotionOptions, with_motion
from shaketable.cli.terminal import is_terminal

if TYPE_CHECKING:
    from shaketable.classroom.invitation import Invitation
    from shaketable.motion import Plan
    from shaketable.workflows.live.events import Asked, Event
    from shaketable.workflows.live.session import LiveSession

_LOOK_EVERY_S = 0.2


@with_motion(shakes=True)
def invite(
    motion: MotionOptions,
    host: Annotated[
        str | None,
        typer.Option("--host", metavar="ADDRESS", help="This computer's address. By default its likeliest network's."),
    ] = None,
    http_port: Annotated[
        int | None,
        typer.Option("--http-port", metavar="N", min=0, max=65535, help="The page's port; 0 is any free one."),
    ] = None,
    rig: RigOption = None,
    port: PortOption = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="A new folder for the class's CSV and runs.")
    ] = None,
) -> None:
    """Serve the page on which pupils predict, watch, and measure their own towers.

    Enter asks them to guess the sway, and Enter again shakes. Ctrl-C closes the page.
    """
    import threading

    from shaketable.bench.process.messages import Ports
    from shaketable.classroom.invitation import Invitation
    from shaketable.rig import load_rig
    from shaketable.workflows.live.session import LiveSession

    described = load_rig(rig) if rig else load_rig()
    plan = motion.plan(described)
    plan.check.require()
    with Invitation(host, http_port, out=out) as invitation, closing(LiveSession(described)) as session:
        say(invitation.address)
        if is_terminal(sys.stdout):
            invitation.qr_code.terminal(compact=True)
        say(f"Predictions and runs go to {invitation.folder}. Enter asks for guesses; Ctrl-C ends.")
        session.ports = Ports(port)
        session.runs_folder = invitation.folder
        invitation.follow(session)
        threading.Thread(target=_Keys(invitation, session, plan).read, daemon=True).start()
        _narrate(invitation)


class _Keys:
    """Each press of Enter takes the next step: ask, shake, or agree to what the table asks."""

    def __init__(self, invitation: "Invitation", session: "LiveSession", plan: "Plan") -> None:
        self._invitation = invitation
        self._session = session
        self._plan = plan
        self._guessing = False
        self._asked: Asked | None = None
        session.subscribe(self._hear)

    def read(self) -> None:
        if sys.stdin is not None:
            # Unbuffered, since a thread that waits in a buffer holds a lock that Python needs at its exit.
            with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as keys:
                for _ in keys:
                    self._session.tasks.post(self._step)

    def _step(self) -> None:
        from shaketable.classroom.questions import SWAY

        session = self._session
        if session.waiting and self._asked is not None:
            self._asked.agree()
        elif session.job:
            say("The table is busy. Ctrl-C stops it.")
        elif self._guessing:
            self._guessing = False
            say("Shaking.")
            session.start_table_job("Shaking", lambda connection: connection.shake(self._plan))
        else:
            self._guessing = True
            self._invitation.ask(SWAY)
            say(f"{SWAY.text} Enter locks the answers, and moves the table.")

    def _hear(self, event: "Event") -> None:
        from shaketable.core.defects import as_ours
        from shaketable.workflows.live.events import Asked, Failed

        if isinstance(event, Asked):
            self._asked = event
            say(event.words + " Then press Enter.")
        elif isinstance(event, Failed):
            warn(as_ours(event.error).message)


def _narrate(invitation: "Invitation") -> None:
    """Print what happens in the class, until Ctrl-C or the server's end."""
    from shaketable.classroom.messages import Overview
    from shaketable.present.values import ResultTable

    told = Overview()
    warned: set[str] = set()
    while invitation.serving:
        time.sleep(_LOOK_EVERY_S)
        now = invitation.overview
        if len(now.pupils) != len(told.pupils):
            say(f"Pupils: {len(now.pupils)}")
        for measured in now.measured[len(told.measured) :]:
            say(f"{measured.group}: {measured.run}")
            print_table(measured.table)
        if (poll := now.poll) and poll.answer and not (told.poll and told.poll.answer is not None):
            bars = [[bar.label, str(bar.pupils), "measured" if bar.measured else ""] for bar in poll.spread]
            print_table(ResultTable(["Predicted", "Pupils", ""], bars, f"Measured: {poll.answer.text}"))
        warn(*(words for words in invitation.advice if words not in warned))
        warned = set(invitation.advice)
        told = now
    raise typer.Exit(1)


def register(app: typer.Typer) -> None:
    app.command("class")(invite)

"""The teacher's hold on the pupils' page. It has no Qt, and none of its calls but the first and last waits."""

import logging
import pickle
import queue
import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import IO, Self, cast

import segno

from shaketable.analysis.run_traces import RunTraces
from shaketable.classroom.limits import Limits
from shaketable.classroom.messages import Lock, Opening, Order, Overview, Remove
from shaketable.classroom.networks import ADDRESS_LOST, ONLY_HERE, WHY_UNREACHED, is_loopback, networks
from shaketable.classroom.polls import HEADINGS, Answer, Question, csv_rows
from shaketable.classroom.questions import NOT_FINISHED, SWAY, lesson_answer, lesson_question, sway_answer
from shaketable.classroom.watching import Watching
from shaketable.core.errors import InputError, ShakeTableError
from shaketable.core.processes import end_child, received, send, start_child
from shaketable.lessons import LessonResult, Prompt
from shaketable.present.spreadsheet import write_csv
from shaketable.present.values import ResultTable
from shaketable.runs import claim_folder
from shaketable.workflows.live.events import Event, Failed, TracesChanged
from shaketable.workflows.live.session import LiveSession

USUAL_PORT = 8642
CSV_FILE = "class.csv"
_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another
_SIGHT_EVERY_S = 0.1
_CLOSING_S = 5.0
_PATIENCE_S = 45.0  # for a class to get its phones out
_ENDED = "The pupils' page has stopped working. Close it, and invite the class again. The predictions are kept."
_UNREACHED = "No other device has reached the page yet."

_log = logging.getLogger(__name__)


def new_code() -> str:
    """One of 31¹², or 8×10¹⁷. No address is ever locked out for guessing, since a class may share it."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))


class Invitation:
    """Serves the page from now until `close`.

    Args:
        host: The address to listen at. By default that of the likeliest network.
        port: 0 is any free one. By default `USUAL_PORT`, or any if that is taken.
        out: A new folder for the class's CSV and runs. By default one in ``parent``, or under runs/.
        changed: Called, on another thread, when ``overview`` or ``serving`` has changed.

    Attributes:
        address: What pupils open, with the code.
        qr_code: The same, for a phone's camera.
        overview: The class, as last heard of.
        serving: False once the server has ended.
        figures: Whether the next runs are shown with their peak. A lesson may ask for it.
    """

    def __init__(
        self,
        host: str | None = None,
        port: int | None = None,
        *,
        out: Path | None = None,
        parent: Path | None = None,
        changed: Callable[[], object] = lambda: None,
        limits: Limits = Limits(),  # noqa: B008
    ) -> None:
        self.overview = Overview()
        self.serving = True
        self.figures = True
        self.folder = claim_folder(out, "class", parent).absolute()
        self._changed = changed
        self._orders: queue.SimpleQueue[Order | Watching | None] = queue.SimpleQueue()
        self._session: LiveSession | None = None
        self._waiting: Question | None = None  # for its answer
        self._deciding_run: Path | None = None
        self._saved_rows: list[tuple[object, ...]] = []
        self._unsaved = ""
        self._began_s = time.monotonic()
        self._scratch = Path(tempfile.mkdtemp(prefix="shaketable-class-"))
        self._process = start_child("shaketable.classroom.server")
        self._inward = cast(IO[bytes], self._process.stdout)
        self._outward = cast(IO[bytes], self._process.stdin)
        code = new_code()
        ports = (USUAL_PORT, 0) if port is None else (port,)
        try:
            self.host, port = self._listen(
                Opening(host or networks()[0].host, ports, code, self.folder, self._scratch, limits)
            )
        except BaseException:
            self._end()
            raise
        if ip_address(self.host).is_unspecified:
            self.host = networks()[0].host
        self.address = f"http://{self.host}:{port}/{code}/"
        self.qr_code = segno.make_qr(self.address)
        self._threads = [threading.Thread(target=work, daemon=True) for work in (self._tell, self._hear)]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def advice(self) -> tuple[str, ...]:
        """What is wrong, if anything, and what to do about it."""
        unsaved = (self._unsaved,) if self._unsaved else ()
        if not self.serving:
            return _ENDED, *unsaved
        if is_loopback(self.host):
            return ONLY_HERE, *unsaved
        if self.overview.address_lost:
            return ADDRESS_LOST, *unsaved
        if not self.overview.reached and time.monotonic() - self._began_s > _PATIENCE_S:
            return _UNREACHED, *WHY_UNREACHED, *unsaved
        return unsaved

    def follow(self, session: LiveSession) -> None:
        """Have the class watch a session's runs. A run's start locks the predictions, and its end answers `SWAY`."""
        self._session = session
        session.subscribe(self._hear_session)
        self._show(session.traces)

    def ask(self, question: Question) -> None:
        """Put a question on every page, in place of the last."""
        self._waiting = question
        self._deciding_run = None
        if question is SWAY:
            self._show(None)  # the last run's peak may be the answer
        self._orders.put(question)

    def ask_lesson(self, prompt: Prompt) -> None:
        """Ask a lesson's question, if its answer is a choice or a number."""
        if prompt.choices or prompt.unit is not None:
            self.ask(lesson_question(prompt))

    def lock(self) -> None:
        """Take no more predictions."""
        self._orders.put(Lock())

    def reveal(self, answer: Answer) -> None:
        """Answer the question that waits, if one does."""
        if self._waiting is not None:
            self._waiting = None
            self._orders.put(answer)

    def reveal_lesson(self, result: LessonResult) -> None:
        """Answer a lesson's question, if the class was asked it."""
        if self._waiting is not SWAY:
            self.reveal(lesson_answer(result))

    def show_standings(self, table: ResultTable) -> None:
        """Put a contest's standings under Watch."""
        self._orders.put(table)

    def remove(self, nickname: str) -> None:
        """Send a pupil away with their predictions. They may come back under another nickname."""
        self._orders.put(Remove(nickname))

    def write_csv(self, path: Path) -> None:
        """Write every prediction so far, in place of any file that is there."""
        write_csv(path, HEADINGS, csv_rows(self.overview.polls, self.overview.pupils), overwrite=True)

    def close(self) -> None:
        """Stop listening, and delete the uploads. The CSV and the runs stay."""
        if self._session is not None:
            self._session.unsubscribe(self._hear_session)
            self._session = None
        self._orders.put(None)
        for thread in self._threads:
            thread.join(_CLOSING_S)
        self._end()

    def _hear_session(self, event: Event) -> None:
        match event:
            case TracesChanged():
                self._show(event.traces)
            case Failed() if self._session and not self._session.job and self._waiting is not SWAY:
                self.reveal(NOT_FINISHED)

    def _show(self, traces: RunTraces | None) -> None:
        if traces is not None and traces.comparison is None:
            self.lock()
            self._deciding_run = traces.folder
        elif traces is not None and traces.folder == self._deciding_run and self._waiting is SWAY:
            self.reveal(sway_answer(traces))
        self._orders.put(Watching(traces, self.figures))

    def _listen(self, opening: Opening) -> tuple[str, int]:
        try:
            send(self._outward, opening)
            reply: tuple[str, int] | OSError = pickle.load(self._inward)
        except (EOFError, OSError):
            raise ShakeTableError("The pupils' page could not be started.", "Install shaketable again.") from None
        if isinstance(reply, OSError):
            cure = "Choose an address that this computer has, and a port that no other program uses."
            raise InputError(f"The page cannot be served: {reply.strerror}.", cure)
        return reply

    def _tell(self) -> None:
        watching = Watching(None)
        with suppress(OSError), self._outward:  # the server's end is noticed by `_hear`
            while True:
                with suppress(queue.Empty):
                    order = self._orders.get(timeout=_SIGHT_EVERY_S)
                    if order is None:
                        return
                    if isinstance(order, Watching):
                        watching = order
                    else:
                        send(self._outward, order)
                try:
                    sights = list(watching.sights())
                except Exception:  # a defect in the picture must not cost the class its answers and uploads
                    _log.exception("A run could not be shown to the class")
                    watching = Watching(None)
                    continue
                for sight in sights:
                    send(self._outward, sight)

    def _hear(self) -> None:
        try:
            for overview in received(self._inward):
                self.overview = overview
                self._keep_csv()
                self._changed()
        finally:
            self.serving = False
            self._changed()

    def _keep_csv(self) -> None:
        rows = csv_rows(self.overview.polls, self.overview.pupils)
        try:
            if rows != self._saved_rows:
                self.write_csv(self.folder / CSV_FILE)
                self._saved_rows = rows
            self._unsaved = ""
        except InputError as error:  # a spreadsheet may have it open; the next change tries again
            self._unsaved = error.message

    def _end(self) -> None:
        end_child(self._process)
        shutil.rmtree(self._scratch, ignore_errors=True)
        with suppress(OSError):
            self.folder.rmdir()  # only if nothing was kept

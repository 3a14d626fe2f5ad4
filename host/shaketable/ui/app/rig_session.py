"""The rig as the views share it: its description, the connection, and the one job that may use the table."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.live_traces import LiveTraces
from shaketable.analysis.run_traces import RunTraces, StoredTraces
from shaketable.bench.process.messages import Began, Block, Health, SineState, Stage, Stopped, VirtualBlock
from shaketable.core.errors import InputError, RigError
from shaketable.core.offload import WorkerPool, heavy
from shaketable.motion import Plan
from shaketable.rig import Rig, load_rig, shipped_rigs
from shaketable.runs import Run
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.tasks import Tasks
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.workflows.after_run import score_run
from shaketable.workflows.connection import Connection

Result = TypeVar("Result")
Reply = Callable[[Any], None]


class RigSession(QObject):
    """The rig in use, its connection, and the one job that may use the table at a time.

    Attributes:
        rig: The rig in use, with any edits.
        saved_rig: The rig as it was opened or last saved.
        origin: The shipped rig's name, or the file, that it came from.
        traces: The run that is going on, or the last one.
        job: The name of the running job, or "" while the table is free.
        stage: What the job is doing now.
        fraction: How far the job has got, from 0 to 1.
        cancel: Set by Stop, and cleared when the next job starts.
    """

    changed = Signal()  # the job, or the connection
    rig_changed = Signal()
    traces_changed = Signal()
    runs_changed = Signal()
    sine_changed = Signal(object)
    notified = Signal(object)  # a Notice, or None

    def __init__(
        self,
        parent: QObject,
        settings: Settings,
        rig: Rig,
        origin: str,
        fast: bool = False,
        workers: WorkerPool | None = None,
    ) -> None:
        super().__init__(parent)
        self.settings = settings
        self.tasks = Tasks(self, self.notify_error, workers)
        self.rig = self.saved_rig = rig
        self.origin = origin  # a shipped rig's name, or a file
        self.runs_folder = settings.runs_folder
        self.group = ""  # whose runs the next ones are
        self.port: str | None = None
        self.sensor_port: str | None = None
        self.connection: Connection | None = None
        self.traces: RunTraces | None = None
        self.job = self.stage = ""  # both empty while the table is free
        self.fraction = 0.0
        self.cancel = threading.Event()
        self.fault_shown = False  # a fault is on show
        self.waiting = False  # for the user, with the table at rest
        self.plan: Plan | None = None  # of the next run, if it is known
        self._fast = fast
        self._opening = threading.Lock()
        self._answered = threading.Event()
        self._saving_pictures = threading.Lock()
        self._picture_workers = WorkerPool()  # nobody waits for pictures, so nothing may wait behind them
        self._live: list[LiveTraces] = []
        self._question: Notice | None = None
        self._closed = False

    @property
    def health(self) -> Health:
        """The state of the link and the device."""
        connection = self.connection
        return Health() if connection is None else connection.health

    def notify(self, notice: Notice | None) -> None:
        """Show a notice under the top bar. None removes the one on show."""
        notice = notice or self._question  # a job waits for its answer, so it comes back when another notice goes
        self.fault_shown = notice is not None and notice.tone == "danger"
        self.notified.emit(notice)

    def notify_error(self, error: BaseException) -> None:
        """Show an error as a notice."""
        self.notify(explain(error))

    def set_rig(self, rig: Rig) -> None:
        """Use an edited rig."""
        if not self.job and rig.building.levels != self.rig.building.levels:
            self.traces = None  # the last run is of another building now, and stays under Runs
        self.rig = rig
        self.rig_changed.emit()

    def open_rig(self, origin: str | Path) -> None:
        """Use a shipped rig or a rig file. If it cannot be read, say why and keep the one in use."""
        try:
            rig = load_rig(origin)
        except InputError as error:
            self.notify_error(error)
            self.rig_changed.emit()  # so that a list of rigs goes back to the one in use
            return
        self.origin = str(origin) if origin in shipped_rigs() else str(Path(origin).absolute())
        self.settings.set("rig", self.origin)
        if not self.job and rig.building != self.rig.building:
            self.traces = None
        self.saved_rig = rig
        self.notify(None)
        self.set_rig(rig)

    def warm_up(self) -> None:
        """Start the simulated rig, so that the first Shake does not wait."""

        def work() -> None:
            self._ready(self.rig)

        self.tasks.run(work, lambda _: self.changed.emit())

    def connect_to(self, port: str | None, sensor_port: str | None = None) -> None:
        """Connect to a board, or with None to the simulated table. Nothing moves."""
        rig = self.rig

        def work() -> None:
            self.close_connection()
            self._ready(rig)

        if not self.job:
            self.port = port
            self.sensor_port = sensor_port
            self.start_job("Connecting", work)

    def close_connection(self) -> None:
        """Close the connection. It may wait, so call it on a job's thread."""
        with self._opening:
            self._drop()

    def start_table_job(
        self, job: str, work: Callable[[Connection], Result], done: Callable[[Result], object] = lambda result: None
    ) -> None:
        """Start work that uses the table. Only a press by the user may lead here."""
        rig = self.rig

        def attempt() -> Result:
            connection = self._ready(rig)
            if self.cancel.is_set():
                raise Stopped("Stopped.")
            connection.rig = rig
            connection.runs_folder = self.runs_folder
            connection.group = self.group
            return work(connection)

        self.start_job(job, attempt, done)

    def start_job(
        self, job: str, work: Callable[[], Result], done: Callable[[Result], object] = lambda result: None
    ) -> None:
        """Run ``work`` on a thread as the one job, then give its result to ``done`` on the window's thread."""
        if self.job:
            self.notify(Notice(f"Busy: {self.job.lower()}. Wait for it to end, or press Stop."))
            return
        self.job = job
        self.stage = job
        self.fraction = 0.0
        self.plan = None
        self.cancel.clear()
        if (connection := self.connection) is not None:
            connection.resume()
        self.notify(None)

        def succeeded(result: Result) -> None:
            self._finish()
            if isinstance(result, Run) and result.outcome == "fault":
                self._failed(RigError(result.manifest.reason, "The samples up to then are kept."))
            elif isinstance(result, Run) and result.outcome != "completed" and not self.fault_shown:
                self.notify(Notice("Stopped. The samples up to then are kept."))
            done(result)

        def failed(error: Exception) -> None:
            self._finish()
            self._failed(error)

        self.tasks.run(work, succeeded, failed)
        self.changed.emit()

    def progress(self, stage: str, fraction: float) -> None:
        """For a job's thread: report what it is doing, and how far it has got."""
        self.stage = stage
        self.fraction = fraction

    def stop(self) -> None:
        """Stop the table, and cancel the rest of the job."""
        self.cancel.set()
        if (connection := self.connection) is not None:
            connection.stop()
        self._answered.set()

    def send(self, message: object) -> None:
        """Send a message to the job that is running on the bench."""
        if (connection := self.connection) is not None:
            connection.send(message)

    def ask(self, show: Callable[[Reply], object]) -> Any:
        """For a job's thread: put a question in the window and wait for the reply. None if the user stops instead."""
        answers: list[object] = []

        def reply(answer: object) -> None:
            if self.waiting and not answers:
                answers.append(answer)
                self._answered.set()

        self._answered.clear()
        stage = self.stage
        self.stage = "Waiting for you"
        self.waiting = True
        if not self.cancel.is_set():
            self.tasks.post(lambda: show(reply))
            self._answered.wait()
        self.stage = stage
        self.waiting = False
        return answers[0] if answers and not self.cancel.is_set() else None

    def confirm(self, words: str, verb: str) -> bool:
        """For a job's thread: wait until the user has done something at the rig."""

        def put(question: Notice | None) -> None:
            self._question = question
            self.notify(None)

        agreed = self.ask(lambda reply: put(Notice(words, "warning", verb, lambda: reply(True), self.stop)))
        self.tasks.post(lambda: put(None))
        return bool(agreed)

    def close(self) -> None:
        """Stop the table, wait for the threads, and close the connection."""
        self.stop()
        self._closed = True
        self.tasks.close()
        self._picture_workers.close()
        self.close_connection()

    def keep_pictures(self, comparison: Comparison) -> None:
        """For any thread but the window's: leave a run's pictures in its folder, as the command line does."""
        # An InputError is a full disk, which the run has reported.
        with self._saving_pictures, self._picture_workers.serving(), suppress(InputError):
            _save_pictures(comparison)

    def _ready(self, rig: Rig) -> Connection:
        """The open connection, made anew if the link is lost or the rig needs other port settings."""
        with self._opening:
            old = self.connection
            if old is not None and (not old.health.link_ok or _port_settings(old.rig) != _port_settings(rig)):
                self._drop()
            if self._closed:
                raise Stopped("Stopped.")
            if self.connection is None:
                self.connection = Connection(
                    rig,
                    self.port,
                    sensor_port=self.sensor_port,
                    fast=self._fast and self.port is None,
                    centred=self._ask_if_centred,
                    on_event=self._on_event,
                )
            return self.connection

    def _drop(self) -> None:
        connection = self.connection
        self.connection = None
        if connection is not None:
            connection.close()

    def _ask_if_centred(self) -> bool:
        words = "This table has no limit switches. Slide it to the middle of its travel, and take your hands away."
        if not self.confirm(words, "It is centred: go"):
            raise Stopped("Stopped.")
        return True

    def _on_event(self, event: object) -> None:
        if isinstance(event, Block):
            self._live[-1].push(event.records)
        elif isinstance(event, Began):
            traces = LiveTraces(
                event.folder, event.manifest, event.samples, event.force_n, self.plan, event.ground_m_s2
            )
            self._live.append(traces)
            self.tasks.post(lambda: self.show(traces))
        elif isinstance(event, VirtualBlock):
            self._live[-1].push_virtual(event.start, event.places_m)
        elif isinstance(event, SineState):
            self.tasks.post(lambda: self.sine_changed.emit(event))
        elif isinstance(event, Stage) and not self.fraction:
            self.stage = event.name

    def show(self, traces: RunTraces | None) -> None:
        """Put a run on the live displays. None empties them."""
        self.traces = traces
        self.traces_changed.emit()

    def _failed(self, error: Exception) -> None:
        notice = explain(error)
        never_connected = self.port is not None and self.connection is None
        if not self.health.link_ok and (isinstance(error, RigError) or never_connected):
            notice = Notice(notice.text, notice.tone, "Connect again", self.reconnect)
        if not (self.fault_shown and isinstance(error, Stopped)):  # the reason for the stop must stay on show
            self.notify(notice)

    def reconnect(self) -> None:
        """Connect again to the ports last used."""
        self.connect_to(self.port, self.sensor_port)

    def _finish(self) -> None:
        self.job = self.stage = ""
        self.score_runs()
        self.changed.emit()

    def score_runs(self) -> None:
        """With the table at rest: score the runs that the job has recorded so far, so that they can be replayed."""
        watched = self._live
        self._live = []

        def work() -> None:
            for live in reversed(watched):
                live.catch_up()
                if live.count and live.folder.is_dir():
                    stored = score_run(live.folder)
                    self.tasks.post(partial(settle, live, stored))
                    if stored.comparison is not None:
                        self.keep_pictures(stored.comparison)

        def settle(live: LiveTraces, stored: StoredTraces) -> None:
            if self.traces is live:
                self.show(stored)

        if watched:
            self.runs_changed.emit()
            self.tasks.run(work)


def _port_settings(rig: Rig) -> tuple[object, ...]:
    """What a port is opened for."""
    return rig.sensors.kind, rig.sensors.baud, rig.sensors.columns, rig.sensors.unit


@heavy
def _save_pictures(comparison: Comparison) -> None:
    """Only a worker loads matplotlib."""
    from shaketable.present.figures.run_folder import save_run_pictures

    save_run_pictures(comparison)

"""The rig as its front ends share it: its description, the connection, and the one job that may use the table."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from shaketable.analysis.comparison import Comparison
from shaketable.analysis.live_traces import LiveTraces
from shaketable.analysis.run_traces import RunTraces, StoredTraces
from shaketable.bench.jobs.listen import EndListening
from shaketable.bench.jobs.live_sine import SineDemand
from shaketable.bench.process.messages import Began, Block, Health, JobEvent, Ports, SineState, Stage, VirtualBlock
from shaketable.core.errors import RigError, Stopped
from shaketable.core.offload import WorkerPool
from shaketable.core.places import runs_folder
from shaketable.motion import Plan
from shaketable.rig import Rig
from shaketable.runs import Run
from shaketable.workflows.connection import Connection
from shaketable.workflows.live.events import (
    Answered,
    Asked,
    Connected,
    Event,
    Failed,
    JobEnded,
    JobRefused,
    JobStarted,
    Listener,
    Progressed,
    RigChanged,
    RunsRecorded,
    TracesChanged,
    TracesGrew,
)
from shaketable.workflows.live.tasks import Call, Tasks
from shaketable.workflows.scoring import score_run

Result = TypeVar("Result")
Reply = Callable[[Any], None]

_KEPT = "The samples up to then are kept."
_STEP_REST_S = 0.01  # a step costs the same for one sample as for a hundred, so a fast rig's are left to gather

_log = logging.getLogger(__name__)


class LiveSession:
    """The rig in use, its connection, and the one job that may use the table at a time.

    Any number of listeners can follow it. They all hear the same `events` in the same order, on the home thread of
    `tasks`, and must not keep it waiting. One that comes late finds the present state in the attributes. Jobs may be
    started and stopped from any thread.

    Args:
        rig: The rig to begin with. It is simulated until `connect_to`.
        fast: Run the simulated rig without waiting for the clock.
        workers: As for `Tasks`.
        post: As for `Tasks`.

    Attributes:
        rig: The rig in use, with any edits.
        ports: Where it is.
        runs_folder: Where its runs go.
        group: Whose runs the next ones are.
        traces: The run that is going on, or the last one.
        job: The name of the running job, or "" while the table is free.
        stage: What the job is doing now.
        fraction: How far the job has got, from 0 to 1.
        waiting: Whether the job waits for the user, with the table at rest.
        plan: That of the job's next run, if it is known.
        cancel: Set by `stop`, and cleared when the next job starts.
    """

    def __init__(
        self,
        rig: Rig,
        fast: bool = False,
        workers: WorkerPool | None = None,
        post: Callable[[Call], object] | None = None,
    ) -> None:
        self.tasks = Tasks(self._report, workers, post)
        self.rig = rig
        self.ports = Ports()
        self.runs_folder = runs_folder()
        self.group = ""
        self.connection: Connection | None = None
        self.traces: RunTraces | None = None
        self.job = self.stage = ""
        self.fraction = 0.0
        self.waiting = False
        self.plan: Plan | None = None
        self.cancel = threading.Event()
        self._fast = fast
        self._listeners: list[Listener] = []
        self._claiming = threading.RLock()
        self._opening = threading.Lock()
        self._answered = threading.Event()
        self._stepper = ThreadPoolExecutor(1)  # steps the model, so that neither a listener nor the job waits for it
        self._live: list[LiveTraces] = []
        self._closed = False

    @property
    def port(self) -> str | None:
        """The table's port, or None if it is simulated or there are only phones."""
        return self.ports.table

    @property
    def health(self) -> Health:
        """The state of the link and the device."""
        connection = self.connection
        return Health() if connection is None else connection.health

    def subscribe(self, listener: Listener) -> None:
        """Tell ``listener`` of every event from now on."""
        self._listeners.append(listener)

    def unsubscribe(self, listener: Listener) -> None:
        """Tell it no more."""
        self._listeners.remove(listener)

    def set_rig(self, rig: Rig) -> None:
        """Use an edited rig."""
        if not self.job and rig.building.levels != self.rig.building.levels:
            self.traces = None  # the last run is of another building now, and stays in its folder
        self.rig = rig
        self._publish(RigChanged(rig))

    def show(self, traces: RunTraces | None) -> None:
        """Put a run on the live displays. None empties them."""
        self.traces = traces
        self._publish(TracesChanged(traces))

    def warm_up(self) -> None:
        """Start the simulated rig, so that the first Shake does not wait."""
        self.tasks.run(lambda: self._ready(self.rig), lambda _: self._publish(Connected()))

    def connect_to(self, ports: Ports, then: Callable[[], object] = lambda: None) -> None:
        """Connect to a board, phones or the simulated table, and on success call ``then``. Nothing moves."""
        rig = self.rig

        def work() -> None:
            self.close_connection()
            self._ready(rig)

        with self._claiming:
            if not self.job:
                self.ports = ports
                self.start_job("Connecting", work, lambda _: then())

    def reconnect(self) -> None:
        """Connect again to the ports last used."""
        self.connect_to(self.ports)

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
        """Run ``work`` on a thread as the one job, then give its result to ``done`` on the home thread."""

        def succeeded(result: Result) -> None:
            self._finish()
            if isinstance(result, Run) and result.outcome == "fault":
                self._job_failed(RigError(result.manifest.reason, _KEPT))
            elif isinstance(result, Run) and result.outcome != "completed":
                self._job_failed(Stopped("Stopped.", _KEPT))
            done(result)

        def failed(error: Exception) -> None:
            self._finish()
            self._job_failed(error)

        with self._claiming:
            if self.job:
                self._publish(JobRefused(self.job))
                return
            self.job = self.stage = job
            self.fraction = 0.0
            self.plan = None
            self.cancel.clear()
            if (connection := self.connection) is not None:
                connection.resume()
            self._publish(JobStarted(job))
            self.tasks.run(work, succeeded, failed)

    def progress(self, stage: str, fraction: float) -> None:
        """For a job's thread: report what it is doing, and how far it has got."""
        news = stage != self.stage or round(fraction, 2) != round(self.fraction, 2)
        self.stage = stage
        self.fraction = fraction
        if news:
            self._publish(Progressed(stage, fraction))

    def stop(self) -> None:
        """Stop the table, and cancel the rest of the job."""
        self.cancel.set()
        if (connection := self.connection) is not None:
            connection.stop()
        self._answered.set()

    def send(self, demand: SineDemand | EndListening) -> None:
        """Steer the job that is running on the bench."""
        if (connection := self.connection) is not None:
            connection.send(demand)

    def ask(self, show: Callable[[Reply], object]) -> Any:
        """For a job's thread: have the home thread put a question, and wait for the reply. None after a stop."""
        answers: list[object] = []

        def reply(answer: object) -> None:
            if self.waiting and not answers:
                answers.append(answer)
                self._answered.set()

        self._answered.clear()
        stage = self.stage
        self.waiting = True
        self.progress("Waiting for you", self.fraction)
        if not self.cancel.is_set():
            self.tasks.post(lambda: show(reply))
            self._answered.wait()
        self.waiting = False
        self.progress(stage, self.fraction)
        return answers[0] if answers and not self.cancel.is_set() else None

    def confirm(self, words: str, verb: str) -> bool:
        """For a job's thread: wait until the user has done something at the rig."""
        agreed = self.ask(lambda reply: self._publish(Asked(words, verb, lambda: reply(True))))
        self._publish(Answered())
        return bool(agreed)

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
            self._publish(RunsRecorded(tuple(live.folder for live in watched)))
            self.tasks.run(work)

    def keep_pictures(self, comparison: Comparison) -> None:
        """Called off the home thread with each run that has been scored, for a front end that can draw it."""

    def close(self) -> None:
        """Stop the table, wait for the threads, and close the connection."""
        self.stop()
        self._closed = True
        self.tasks.close()
        self._stepper.shutdown(cancel_futures=True)
        self.close_connection()

    def _publish(self, event: Event) -> None:
        def tell() -> None:
            for listener in tuple(self._listeners):
                try:
                    listener(event)
                except Exception:  # one listener's defect must cost neither the others nor the job anything
                    _log.exception("A listener met a defect on %s", type(event).__name__)

        self.tasks.at_home(tell)

    def _report(self, error: Exception) -> None:
        self._publish(Failed(error))

    def _job_failed(self, error: Exception) -> None:
        never_connected = not self.ports.simulated and self.connection is None
        link_lost = not self.health.link_ok and (isinstance(error, RigError) or never_connected)
        self._publish(Failed(error, link_lost))

    def _finish(self) -> None:
        with self._claiming:
            job = self.job
            self.job = self.stage = ""
            self.score_runs()
            self._publish(JobEnded(job))

    def _ready(self, rig: Rig) -> Connection:
        """The open connection, made anew if the link is lost or the rig needs other port settings."""
        with self._opening:
            old = self.connection
            same_ports = old is not None and (self.ports.phones or _port_settings(old.rig) == _port_settings(rig))
            if old is not None and not (old.health.link_ok and same_ports):
                self._drop()
            if self._closed:
                raise Stopped("Stopped.")
            if self.connection is None:
                self.connection = Connection(
                    rig,
                    self.port,
                    sensor_port=self.ports.sensors,
                    phones=dict(self.ports.phones),
                    fast=self._fast and self.ports.simulated,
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

    def _on_event(self, event: JobEvent) -> None:
        match event:
            case Began():
                traces = LiveTraces(
                    event.folder, event.manifest, event.samples, event.force_n, self.plan, event.ground_m_s2
                )
                self._live.append(traces)
                self.tasks.post(lambda: self.show(traces))
            case Block():
                self._live[-1].push(event.records)
                with suppress(RuntimeError):  # the session has been closed
                    self._stepper.submit(self._step, self._live[-1])
            case VirtualBlock():
                self._live[-1].push_virtual(event.start, event.places_m)
            case SineState():
                self._publish(event)
            case Stage() if not self.fraction:
                self.progress(event.name, 0.0)

    def _step(self, traces: LiveTraces) -> None:
        before = traces.count
        try:
            traces.catch_up()
        except Exception as error:
            self.stop()  # the table must not go on behind a frozen picture
            self._report(error)
        if traces.count > before:
            self._publish(TracesGrew(traces, traces.count))
            time.sleep(_STEP_REST_S)


def _port_settings(rig: Rig) -> dict[str, object]:
    """What a source is opened for: all but the settings that each job applies afresh."""
    return rig.sensors.model_dump(exclude={"channels", "spare", "lag_ms", "i2c_khz"})

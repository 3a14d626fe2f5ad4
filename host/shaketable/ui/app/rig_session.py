"""The live session as the window has it: its events as signals and notices, and the rig's file."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from shaketable.analysis.comparison import Comparison
from shaketable.bench.process.messages import Ports, SineState
from shaketable.core.errors import InputError, Stopped
from shaketable.core.offload import WorkerPool, heavy
from shaketable.rig import DEFAULT_RIG, NO_MODEL, Rig, load_rig, shipped_rigs
from shaketable.rig.store import model_only_notes
from shaketable.ui.app.equipment import Equipment, equipment_called
from shaketable.ui.app.settings import Settings
from shaketable.ui.widgets.notices import Notice, explain
from shaketable.workflows.live import events
from shaketable.workflows.live.session import LiveSession
from shaketable.workflows.live.tasks import Call


class _Signals(QObject):
    """Lives on the window's thread, so that what is ``posted`` from any other is called there."""

    changed = Signal()
    rig_changed = Signal()
    traces_changed = Signal()
    runs_changed = Signal()
    sine_changed = Signal(object)
    notified = Signal(object)
    stopping = Signal()
    sensors_wanted = Signal()
    posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, call: Call) -> None:
        call()


class RigSession(LiveSession):
    """A live session whose home is the window's thread.

    Attributes:
        saved_rig: The rig as it was opened or last saved.
        origin: The shipped rig's name, or the file, that it came from.
        fault_shown: Whether a fault is on show.
        signals: The parent for Qt objects that live as long as the session.
        changed: Signals a change of the job, the connection or the equipment.
        notified: Signals a `Notice`, or None.
        stopping: Signals each press of Stop, with or without a job.
        sensors_wanted: Signals that the user asks for the way to connect sensors.
        equipment: What the user has said that they have.
    """

    def __init__(
        self,
        parent: QObject,
        settings: Settings,
        rig: Rig,
        origin: str,
        fast: bool = False,
        workers: WorkerPool | None = None,
    ) -> None:
        self.signals = signals = _Signals(parent)
        super().__init__(rig, fast, workers, signals.posted.emit)
        self.changed = signals.changed
        self.rig_changed = signals.rig_changed
        self.traces_changed = signals.traces_changed
        self.runs_changed = signals.runs_changed
        self.sine_changed = signals.sine_changed
        self.notified = signals.notified
        self.stopping = signals.stopping
        self.sensors_wanted = signals.sensors_wanted
        self.settings = settings
        self.equipment = equipment_called(settings.get("equipment"))
        self._rehearsing = False
        self._rig_is_lent = False  # to a rehearsal
        self.runs_folder = settings.runs_folder
        self.saved_rig = rig
        self.origin = origin
        self.fault_shown = False
        self._question: Notice | None = None
        self._waits: list[Notice] = []
        self._notice: Notice | None = None
        self._saving_pictures = threading.Lock()
        self._picture_workers = WorkerPool()  # nobody waits for pictures, so nothing may wait behind them
        self.subscribe(self._hear)

    @property
    def lacks_sensors(self) -> bool:
        """Whether a real table has nothing connected. The simulated one stands in for it only if asked to."""
        return self.ports.simulated and not (self.equipment.drives or self._rehearsing)

    @property
    def drives(self) -> bool:
        """Whether there is a table, real or simulated, that can play a motion."""
        if self.ports.simulated:
            return not self.lacks_sensors
        sensors_apart = bool(self.ports.sensors or self.ports.phones)
        return self.port is not None and (self.rig.sensors.traits.wired or sensors_apart)

    def require_sensors(self) -> bool:
        """Whether a recording may start. If not, say why."""
        if self.lacks_sensors:
            words = "No sensors are connected. Connect phones or a board, or drop their files or a film on Runs."
            self.notify(Notice(words, "info", "Connect them", self.sensors_wanted.emit))
        return not self.lacks_sensors

    def rehearse(self) -> None:
        """Use the simulated table, whatever the equipment. The lessons need a building with a model on it."""
        if self.job:
            return
        self._rehearsing = True
        if not self.equipment.drives and self._swap_rig(NO_MODEL, DEFAULT_RIG):
            self._rig_is_lent = True
            self.settings.set("rig", NO_MODEL)
        self.connect_to(Ports())

    def connect_to(self, ports: Ports, then: Callable[[], object] = lambda: None) -> None:
        if self._rig_is_lent and not (ports.simulated or self.job):
            self._rig_is_lent = False
            self._swap_rig(DEFAULT_RIG, NO_MODEL)
        super().connect_to(ports, then)

    def set_equipment(self, equipment: Equipment) -> None:
        """Remember the answer. Pupils' towers have no model, so the first rig gives way to one with none."""
        self.equipment = equipment
        self._rehearsing = self._rig_is_lent = False
        self.settings.set("equipment", equipment.key)
        if self.ports.simulated and not self.job:
            self._swap_rig(*((NO_MODEL, DEFAULT_RIG) if equipment.drives else (DEFAULT_RIG, NO_MODEL)))
        self.changed.emit()

    def _swap_rig(self, old: str, new: str) -> bool:
        """Open one shipped rig if another is in use, with no edits."""
        swap = self.origin == old and self.rig == self.saved_rig
        if swap:
            self.open_rig(new)
        return swap

    def stop(self) -> None:
        super().stop()
        self.stopping.emit()

    def notify(self, notice: Notice | None) -> None:
        """Show a notice under the top bar. None removes the one on show."""
        # A job waits for its answer, and long work for its Cancel, so these come back when another notice goes.
        self._notice = notice = notice or self._question or next(reversed(self._waits), None)
        self.fault_shown = notice is not None and notice.tone == "danger"
        self.notified.emit(notice)

    def replace_wait(self, old: Notice | None, new: Notice | None) -> None:
        """Begin, renew or end the notice of long work. It never hides a fault or a question, nor later news."""
        if old is not None:
            at = self._waits.index(old)
            self._waits[at : at + 1] = [new] if new else []
        elif new is not None:
            self._waits.append(new)
        if self._notice is old or (old is None and not self.fault_shown):
            self.notify(None)

    def notify_error(self, error: BaseException) -> None:
        """Show an error as a notice."""
        self.notify(explain(error))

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
        edits = model_only_notes(origin) if self.ports.simulated else []
        self.notify(Notice(" ".join(edits), "warning") if edits else None)
        self.set_rig(rig)

    def keep_pictures(self, comparison: Comparison) -> None:
        """For any thread but the window's: leave a run's pictures in its folder, as the command line does."""
        # An InputError is a full disk, which the run has reported.
        with self._saving_pictures, self._picture_workers.serving(), suppress(InputError):
            _save_pictures(comparison)

    def close(self) -> None:
        super().close()
        for wait in self._waits:  # what has still not ended is cancelled, so that it leaves no part of a file
            if wait.refuse is not None:
                wait.refuse()
        self.tasks.close()
        self._picture_workers.close()

    def _hear(self, event: events.Event) -> None:
        """Progress and growing traces need no signal: each frame draws the newest."""
        match event:
            case events.RigChanged():
                self.rig_changed.emit()
            case events.TracesChanged():
                self.traces_changed.emit()
            case events.RunsRecorded():
                self.runs_changed.emit()
            case SineState():
                self.sine_changed.emit(event)
            case events.JobStarted():
                self.notify(None)
                self.changed.emit()
            case events.JobEnded() | events.Connected():
                self.changed.emit()
            case events.JobRefused():
                self.notify(Notice(f"Busy: {event.running.lower()}. Wait for it to end, or press Stop."))
            case events.Asked():
                self._question = Notice(event.words, "warning", event.verb, event.agree, self.stop)
                self.notify(None)
            case events.Answered():
                self._question = None
                self.notify(None)
            case events.Failed():
                self._show_failure(event)

    def _show_failure(self, failure: events.Failed) -> None:
        notice = explain(failure.error)
        if failure.link_lost:
            notice = Notice(notice.text, notice.tone, "Connect again", self.reconnect)
        if not (self.fault_shown and isinstance(failure.error, Stopped)):  # the reason for the stop must stay on show
            self.notify(notice)


@heavy
def _save_pictures(comparison: Comparison) -> None:
    """Only a worker loads matplotlib."""
    from shaketable.present.figures.run_folder import save_run_pictures

    save_run_pictures(comparison)

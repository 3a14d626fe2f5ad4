"""The bar that always shows the source, the state and the link's health."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from shaketable.core.messages import spell
from shaketable.core.units import DISCLAIMER
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import TextLine, column, row
from shaketable.ui.widgets.notices import Notice, one_line

_NOTICED_S = 1.0
_ON_SHOW = {
    "simulated": "Simulated data",
    "emulated": "An emulated board's data",
    "hardware": "Real measurements",
    "imported": "Imported measurements",
    "typed": "The judge's typed results",
}


class StatusBar(QFrame):
    """The data's source, what the table is doing, and the link's health.

    ``on_show`` gives the source of what the window shows, or "" if it shows no data.
    """

    def __init__(self, session: RigSession, on_show: Callable[[], str]) -> None:
        super().__init__()
        self._on_show = on_show
        self._session = session
        self._trouble = ""
        self.source = TextLine(ink="ink", scale=0.93, bold=True)
        self.state = TextLine(scale=0.93, bold=True)
        self.link = TextLine(scale=0.93)
        self.disclaimer = TextLine(DISCLAIMER, scale=0.75)
        self._progress = QProgressBar(textVisible=False, maximum=1000)
        self.link.align = self.disclaimer.align = Qt.AlignmentFlag.AlignRight
        self.setProperty("role", "bar")
        facts = row((self.source, 5), (self.state, 5), (self._progress, 3), (self.link, 4), gap=12)
        keys = TextLine("Esc or Space stops the table.", scale=0.75)
        layout = column(facts, row((keys, 2), (self.disclaimer, 5)), gap=0)
        layout.setContentsMargins(12, 3, 12, 2)
        self.setLayout(layout)
        policy = self._progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._progress.setSizePolicy(policy)
        self._timer = QTimer(self, interval=150)
        for signal in (self._timer.timeout, session.changed, session.rig_changed):
            signal.connect(self.refresh)
        self._timer.start()

    def refresh(self) -> None:
        """Bring every line up to date."""
        session = self._session
        shown = self._on_show()
        # A simulated table that has no part in what is on show goes unmentioned. A real one never does.
        idle_simulator = session.ports.simulated and not session.job
        unused = idle_simulator and (session.lacks_sensors or shown not in ("", "simulated"))
        self._show_source(shown)
        if unused:
            self.state.set("")
            self.link.set("")
        else:
            self._show_state()
            self._show_link()
        self._show_progress()
        self._report_trouble()

    @property
    def _phone_is_silent(self) -> bool:
        """With no board to have a fault, trouble is a phone's, and passes by itself."""
        health = self._session.health
        return bool(health.trouble) and health.link_ok and not self._session.ports.drives

    def _show_source(self, shown: str) -> None:
        session = self._session
        connection = session.connection
        edited = "" if session.rig == session.saved_rig else " (edited)"
        rig = f"{session.rig.name}{edited}"
        if not session.ports.simulated:
            other = shown not in ("", connection and connection.source)
            words = f"{_ON_SHOW[shown]} on show · {self._connected()}" if other else f"{self._connected()} · {rig}"
        elif shown not in ("", "simulated"):
            words = f"{_ON_SHOW[shown]} on show"
        elif session.lacks_sensors and not shown:
            words = f"No sensors connected · {rig}"
        else:
            words = f"Simulated table · {rig}"
        self.source.set(words)

    def _connected(self) -> str:
        session = self._session
        connection = session.connection
        phones = len(session.ports.phones)
        parts = [f"{phones} phone{'s' * (phones > 1)}"] if phones else []
        if session.port is None:
            return parts[0]
        board = session.port
        if connection is not None:
            # Whether a sketch is simulated shows only in what it prints, so its runs say so.
            kind = connection.source.capitalize() if connection.info.firmware else "Sketch"
            board = f"{kind} on {connection.info.port}"
        return " with ".join([board, *parts])

    def _show_state(self) -> None:
        session = self._session
        if session.job:
            stage = "Stopping" if session.cancel.is_set() else session.stage
            self.state.set(f"{stage}…", "warning" if session.waiting else "measured")
        elif session.connection is None and session.ports.simulated:
            self.state.set("Starting…", "faint")
        elif session.connection is None or not session.health.link_ok:
            self.state.set("Not connected", "faint")
        elif session.health.trouble and not self._phone_is_silent:
            self.state.set("Fault: " + spell(session.health.trouble, "window"), "danger")
        else:
            self.state.set("Ready", "good")

    def _show_progress(self) -> None:
        """A job's fraction; with no job, a bar with no end for any work that lasts."""
        session = self._session
        working = not session.job and session.tasks.waited_s > _NOTICED_S
        self._progress.setVisible(working or (bool(session.job) and session.fraction > 0))
        self._progress.setUpdatesEnabled(False)  # or it paints at once, and splits a frame in two
        self._progress.setMaximum(0 if working else 1000)
        self._progress.setValue(round(1000 * session.fraction))
        self._progress.setUpdatesEnabled(True)

    def _show_link(self) -> None:
        health = self._session.health
        if self._session.connection is None:
            self.link.set("○ No link", "faint")
        elif not health.link_ok:
            self.link.set("✕ Link lost", "danger")
        elif self._phone_is_silent:
            self.link.set("▲ " + one_line(health.trouble), "warning")
        elif health.bad_frames:
            self.link.set(f"▲ Link: {health.bad_frames} bad frames", "warning")
        else:
            self.link.set("● Link good", "good")

    def _report_trouble(self) -> None:
        """Tell of a cable pulled or a stop button pressed between jobs. A job reports its own."""
        session = self._session
        health = session.health
        news = health.trouble and not self._trouble and not self._phone_is_silent
        if news and not session.job and not session.fault_shown:
            action = "" if health.link_ok else "Connect again"
            session.notify(Notice(one_line(health.trouble), "danger", action, session.reconnect))
        self._trouble = health.trouble

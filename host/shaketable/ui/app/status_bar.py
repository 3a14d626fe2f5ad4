"""The bar that always shows the source, the state and the link's health."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from shaketable.core.messages import spell
from shaketable.core.units import DISCLAIMER
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import TextLine, column, row
from shaketable.ui.widgets.notices import Notice, one_line


class StatusBar(QFrame):
    """The data's source, what the table is doing, and the link's health."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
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
        self._show_source()
        self._show_state()
        self._show_link()
        self._report_trouble()

    def _show_source(self) -> None:
        session = self._session
        connection = session.connection
        if session.port is None:
            source = "Simulated table"
        elif connection is None:
            source = session.port
        else:
            # Whether a sketch is simulated shows only in what it prints, so its runs say so.
            kind = connection.source.capitalize() if connection.info.firmware else "Sketch"
            source = f"{kind} on {connection.info.port}"
        edited = "" if session.rig == session.saved_rig else " (edited)"
        self.source.set(f"{source} · {session.rig.name}{edited}")

    def _show_state(self) -> None:
        session = self._session
        if session.job:
            stage = "Stopping" if session.cancel.is_set() else session.stage
            self.state.set(f"{stage}…", "warning" if session.waiting else "measured")
        elif session.connection is None and session.port is None:
            self.state.set("Starting…", "faint")
        elif session.connection is None or not session.health.link_ok:
            self.state.set("Not connected", "faint")
        elif session.health.trouble:
            self.state.set("Fault: " + spell(session.health.trouble, "window"), "danger")
        else:
            self.state.set("Ready", "good")
        self._progress.setVisible(bool(session.job) and session.fraction > 0)
        self._progress.setUpdatesEnabled(False)  # or it paints at once, and splits a frame in two
        self._progress.setValue(round(1000 * session.fraction))
        self._progress.setUpdatesEnabled(True)

    def _show_link(self) -> None:
        health = self._session.health
        if self._session.connection is None:
            self.link.set("○ No link", "faint")
        elif not health.link_ok:
            self.link.set("✕ Link lost", "danger")
        elif health.bad_frames:
            self.link.set(f"▲ Link: {health.bad_frames} bad frames", "warning")
        else:
            self.link.set("● Link good", "good")

    def _report_trouble(self) -> None:
        """Tell of a cable pulled or a stop button pressed between jobs. A job reports its own."""
        session = self._session
        health = session.health
        if health.trouble and not self._trouble and not session.job and not session.fault_shown:
            action = "" if health.link_ok else "Connect again"
            session.notify(Notice(one_line(health.trouble), "danger", action, session.reconnect))
        self._trouble = health.trouble

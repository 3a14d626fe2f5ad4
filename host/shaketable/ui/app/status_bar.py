"""The bar that always shows the source, the state and the link's health."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from shaketable.core.units import DISCLAIMER
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import TextLine, column, row
from shaketable.ui.widgets.notices import Notice, in_window_words


class StatusBar(QFrame):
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
        layout = column(
            facts, row((TextLine("Esc or Space stops the table.", scale=0.75), 2), (self.disclaimer, 5)), gap=0
        )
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
        session = self._session
        connection = self._session.connection
        health = session.health
        source = "Simulated table" if session.port is None else str(session.port)
        if session.port is not None and connection is not None:
            # Whether a sketch is simulated shows only in what it prints, so each of its runs says so for itself.
            kind = connection.source.capitalize() if connection.info.firmware else "Sketch"
            source = f"{kind} on {connection.info.port}"
        self.source.set(f"{source} · {session.rig.name}{'' if session.rig == session.saved_rig else ' (edited)'}")

        if session.job:
            self.state.set(
                f"{'Stopping' if session.cancel.is_set() else session.stage}…",
                "warning" if session.waiting else "measured",
            )
        elif connection is None or not health.link_ok:
            self.state.set("Starting…" if session.port is None and connection is None else "Not connected", "faint")
        elif health.trouble:
            self.state.set(f"Fault: {health.trouble}", "danger")
        else:
            self.state.set("Ready", "good")
        self._progress.setVisible(bool(session.job) and session.fraction > 0)
        self._progress.setUpdatesEnabled(False)  # or it paints at once, and splits a frame in two
        self._progress.setValue(round(1000 * session.fraction))
        self._progress.setUpdatesEnabled(True)

        if connection is None:
            self.link.set("○ No link", "faint")
        elif not health.link_ok:
            self.link.set("✕ Link lost", "danger")
        elif health.bad_frames:
            self.link.set(f"▲ Link: {health.bad_frames} bad frames", "warning")
        else:
            self.link.set("● Link good", "good")

        # A job reports its own trouble. This is for a cable pulled, or a stop button pressed, between jobs.
        if health.trouble and not self._trouble and not session.job and not session.fault_shown:
            words = in_window_words(" ".join(health.trouble.split()))
            session.notify(Notice(words, "danger", "" if health.link_ok else "Connect again", session.reconnect))
        self._trouble = health.trouble

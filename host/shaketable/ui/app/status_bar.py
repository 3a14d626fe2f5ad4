"""The bar that always shows the source, the state and the link's health."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar

from shaketable.core.units import DISCLAIMER
from shaketable.ui.app.rig_session import Station
from shaketable.ui.widgets.basic import Line, column, row
from shaketable.ui.widgets.notices import Notice, in_window_words


class StatusBar(QFrame):
    def __init__(self, station: Station) -> None:
        super().__init__()
        self._station, self._trouble = station, ""
        self.source, self.state, self.link = (
            Line(ink="ink", scale=0.93, bold=True),
            Line(scale=0.93, bold=True),
            Line(scale=0.93),
        )
        self.disclaimer, self._progress = Line(DISCLAIMER, scale=0.75), QProgressBar(textVisible=False, maximum=1000)
        self.link.align = self.disclaimer.align = Qt.AlignmentFlag.AlignRight
        self.setProperty("role", "bar")
        facts = row((self.source, 5), (self.state, 5), (self._progress, 3), (self.link, 4), gap=12)
        layout = column(facts, row((Line("Esc or Space stops the table.", scale=0.75), 2), (self.disclaimer, 5)), gap=0)
        layout.setContentsMargins(12, 3, 12, 2)
        self.setLayout(layout)
        policy = self._progress.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._progress.setSizePolicy(policy)
        self._timer = QTimer(self, interval=150)
        for signal in (self._timer.timeout, station.changed, station.rig_changed):
            signal.connect(self.refresh)
        self._timer.start()

    def refresh(self) -> None:
        station, connection = self._station, self._station.connection
        health = station.health
        source = "Simulated table" if station.port is None else str(station.port)
        if station.port is not None and connection is not None:
            # Whether a sketch is simulated shows only in what it prints, so each of its runs says so for itself.
            kind = connection.source.capitalize() if connection.info.firmware else "Sketch"
            source = f"{kind} on {connection.info.port}"
        self.source.set(f"{source} · {station.rig.name}{'' if station.rig == station.saved_rig else ' (edited)'}")

        if station.job:
            self.state.set(
                f"{'Stopping' if station.cancel.is_set() else station.stage}…",
                "warning" if station.waiting else "measured",
            )
        elif connection is None or not health.link_ok:
            self.state.set("Starting…" if station.port is None and connection is None else "Not connected", "faint")
        elif health.trouble:
            self.state.set(f"Fault: {health.trouble}", "danger")
        else:
            self.state.set("Ready", "good")
        self._progress.setVisible(bool(station.job) and station.fraction > 0)
        self._progress.setUpdatesEnabled(False)  # or it paints at once, and splits a frame in two
        self._progress.setValue(round(1000 * station.fraction))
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
        if health.trouble and not self._trouble and not station.job and not station.troubled:
            words = in_window_words(" ".join(health.trouble.split()))
            station.tell(Notice(words, "danger", "" if health.link_ok else "Connect again", station.reconnect))
        self._trouble = health.trouble

"""The Shake view's mode for a table that a hand or a crank moves."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from shaketable.analysis.live_traces import LiveTraces
from shaketable.analysis.pushes import Push
from shaketable.analysis.resonance_curve import PushedCurve
from shaketable.bench.jobs.listen import EndListening
from shaketable.present.pushing import JOLT_FIRST, in_time
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.push_guide import PushGuide
from shaketable.ui.views.shake_modes import ShakeMode
from shaketable.ui.widgets.basic import button, row
from shaketable.workflows.listen import listen_on

_LONGEST_S = 1200


class HandControls(ShakeMode):
    """Runs the metronome, and records and traces the resonance curve if there are sensors."""

    tab = "By hand"
    verb = "▶  Start"
    job = "By hand"

    curve_changed = Signal()

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.curve: PushedCurve | None = None
        self._stepped: tuple[float, float] | None = None  # from and to which rhythm it went by itself
        self._traced: Path | None = None
        self.guide = PushGuide(session, rhythm_hz=1.0)
        self._connect = button("Connect sensors…", session.sensors_wanted.emit, "primary", "Phones, or a board")
        self.stepping = QCheckBox("Faster at each dot")
        self.stepping.setChecked(True)
        self.setLayout(row((self.guide.controls, 1), self.stepping, self._connect))
        self.guide.read.connect(self._trace)
        session.changed.connect(self._follow)
        session.traces_changed.connect(self._forget_another_runs_curve)
        self._follow()

    def start(self) -> None:
        session = self._session
        if self._stepped is not None and self._stepped[1] == self.guide.rhythm.value:
            self.guide.set_rhythm(self._stepped[0])  # the next tower begins where the last did
        self._stepped = None
        session.show(None)
        if not session.lacks_sensors:
            session.start_table_job(
                self.job, lambda connection: listen_on(connection, _LONGEST_S, open_ended=True, title="by hand")
            )
        # Steady pushes match at any whole number of cycles, and the sway would be known only as a range.
        self.guide.start(JOLT_FIRST if len(session.ports.phones) > 1 else "")

    def finish(self) -> None:
        self._session.send(EndListening())
        self.guide.stop()

    def _follow(self) -> None:
        self._connect.setVisible(self._session.lacks_sensors)
        self.stepping.setVisible(not self._session.lacks_sensors)
        if self._session.job != self.job:
            self.guide.stop()

    def _forget_another_runs_curve(self) -> None:
        traces = self._session.traces
        if traces is None or traces.folder != self._traced:
            self.curve = None

    def _trace(self, traces: LiveTraces, push: Push) -> None:
        if traces.roof is not None:
            self.curve = self.curve or PushedCurve(traces.rate_hz)
            self._traced = traces.folder
            count = traces.count
            table_g = traces.unfiltered_table_g[:count]
            self.curve.measure(push.rhythm_hz, table_g, traces.measured_g[:count, traces.roof])
            self.curve_changed.emit()
            point = self.curve.latest
            done = point is not None and point.settled and in_time(point.frequency_hz, self.guide.rhythm.value)
            if done and self.stepping.isChecked():
                first_hz = self._stepped[0] if self._stepped else self.guide.rhythm.value
                self.guide.step(1)
                self._stepped = (first_hz, self.guide.rhythm.value)

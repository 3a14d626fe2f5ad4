"""The first view: one press shakes the building. Also the live sine, and listening."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.bench.jobs.live_sine import SineDemand, SineState
from shaketable.present.run import model_verdict
from shaketable.ui.app.chosen_motion import ChosenMotion, past_limits
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.run_display import LiveRunDisplay
from shaketable.ui.widgets.basic import Tabs, TextLine, button, card, column, group, label, pages, row
from shaketable.ui.widgets.dial import Dial, NumberBox
from shaketable.workflows.listen import LONGEST_S, listen_on
from shaketable.workflows.live_sine import live_sine

MOTION, SINE, LISTEN = range(3)
_SINE_JOB = "Live sine"
_HEARTBEAT_MS = 400

_INVITATIONS = (
    "Press  ▶ Shake\nto see each storey's measured drift\ndrawn over its prediction.",
    "Press  ▶ Start,\nthen turn the frequency slowly\nand watch for resonance.",
    "Press  ● Listen,\nthen move the table or the building\nby hand or by crank.",
)


class MotionControls(QWidget):
    """The choice of motion, its summary, and the verdict on the last shake."""

    def __init__(self, motion: ChosenMotion) -> None:
        super().__init__()
        self._motion = motion
        self.summary = TextLine(ink="ink", scale=1.0)
        self.picker = motion.picker()
        self.fit = button("Fit to the table", lambda: motion.change(fit=True))
        self.fit.hide()
        self.advice = TextLine()
        self.advice.hide()
        self.setLayout(row(self.picker, self.fit, (column(None, self.summary, self.advice, None, gap=0), 1)))
        motion.session.traces_changed.connect(self._advise)
        motion.session.rig_changed.connect(self._advise)
        motion.previewed.connect(self._previewed)

    def _advise(self) -> None:
        session = self._motion.session
        comparison = session.traces.comparison if session.traces else None
        if comparison is None or comparison.run.manifest.motion is None:
            self.advice.set("")
        else:
            self.advice.set(model_verdict(comparison, in_use=session.rig).text)
        self.advice.setVisible(bool(self.advice.text))

    def _previewed(self) -> None:
        preview = self._motion.preview
        self.fit.setVisible(preview is not None and not preview.plan.check.ok and not self._motion.request.fit)
        if preview is None:
            self.summary.set(self._motion.problem, "danger")
        elif self._motion.session.rig.building.full_scale:
            self.summary.set(
                "A full-scale building cannot be shaken. Its drift is predicted under Building.", "warning"
            )
        elif not preview.plan.check.ok:
            self.summary.set(past_limits(preview.plan), "danger")
        else:
            plan = preview.plan
            fitted = "" if (plan.time_scale, plan.amplitude_scale) == (1, 1) else ", scaled"
            self.summary.set(f"{plan.check.peak_g:.2g} g for {plan.duration_s:.0f} s{fitted}, within the limits", "ink")


class SineControls(QWidget):
    """The window only asks: the bench makes the sine, and ramps it down if this falls silent."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._finishing = False
        self.frequency = Dial("Frequency", "Hz", session.rig.table.band_hz, 2.0)
        self.amplitude = Dial("Amplitude", "g", (0.005, 0.5), 0.03, (0.0, 2.0))
        self.playing = TextLine(ink="ink")
        self.cap = TextLine()
        self._heartbeat = QTimer(self, interval=_HEARTBEAT_MS)
        for signal in (self._heartbeat.timeout, self.frequency.turned, self.amplitude.turned):
            signal.connect(self._send)
        session.sine_changed.connect(self._on_event)
        session.rig_changed.connect(self._follow_rig)
        self._follow_rig()
        self.setLayout(
            row((self.frequency, 8), (self.amplitude, 7), (column(self.playing, self.cap, gap=0), 11), gap=12)
        )

    def start(self) -> None:
        session = self._session
        frequency_hz = self.frequency.value
        amplitude_g = self.amplitude.value
        self._finishing = False
        session.start_table_job(
            _SINE_JOB,
            lambda connection: live_sine(connection, frequency_hz=frequency_hz, amplitude_g=amplitude_g),
        )
        self._heartbeat.start()

    def finish(self) -> None:
        self._finishing = True
        self._send()

    def _follow_rig(self) -> None:
        self.frequency.usual = self._session.rig.table.band_hz
        self.frequency.box.setRange(*self.frequency.usual)
        self.frequency.set(self.frequency.value)

    def _send(self) -> None:
        if self._session.job == _SINE_JOB:
            self._session.send(SineDemand(self.frequency.value, self.amplitude.value, self._finishing))
        elif self._heartbeat.isActive():
            self._heartbeat.stop()
            self.playing.set("")
            self.cap.set("")

    def _on_event(self, state: SineState) -> None:
        self.playing.set(f"Playing {state.frequency_hz:.2f} Hz at {state.amplitude_g:.3f} g")
        self.cap.set(state.capped_by and "Capped by " + state.capped_by, "warning")


class ListenControls(QWidget):
    """How long to listen, and whether to wait for a jolt."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.seconds = NumberBox(1, LONGEST_S, "s", whole=True)
        self.level = NumberBox(0.001, 8, "g")
        self.trigger = QCheckBox("Wait for a jolt of")
        self.seconds.setValue(30)
        self.level.setValue(0.05)
        self.level.setEnabled(False)
        self.trigger.toggled.connect(self.level.setEnabled)
        about = TextLine("The motor stays still.")
        self.setLayout(row(label("Record", wrap=False), self.seconds, self.trigger, self.level, (about, 1)))

    def start(self) -> None:
        session = self._session
        seconds = self.seconds.value()
        trigger_g = self.level.value() if self.trigger.isChecked() else None
        session.start_table_job(
            "Listening",
            lambda connection: listen_on(connection, seconds, trigger_g=trigger_g, progress=session.progress),
        )


class ShakeView(QWidget):
    """One button that starts a motion, a live sine or listening, over the live display."""

    def __init__(self, session: RigSession, motion: ChosenMotion) -> None:
        super().__init__()
        self._session = session
        self._motion = motion
        self.go = button("", self._pressed, "go")
        self.mode = Tabs(["Motion", "Live sine", "Listen"])
        self.motion = MotionControls(motion)
        self.sine = SineControls(session)
        self.listen = ListenControls(session)
        self._controls = pages(self.motion, self.sine, self.listen)
        self.display = LiveRunDisplay(session)
        bar = card(row(self.go, (self._controls, 1), group(column(None, self.mode, None)), gap=14))
        self.setLayout(column(bar, (self.display, 1)))
        self.mode.chosen.connect(self._refresh)
        session.changed.connect(self._suit_the_rig)
        session.rig_changed.connect(self._suit_the_rig)
        self._suit_the_rig()

    def _suit_the_rig(self) -> None:
        session = self._session
        undriven = session.rig.sensors.kind == "text" and session.port is not None and session.sensor_port is None
        if undriven and not session.job:
            self.mode.choose(LISTEN)
        self._refresh()

    def _refresh(self) -> None:
        job = self._session.job
        mode = self.mode.index
        self._controls.setCurrentIndex(mode)
        self.display.invite("" if job else _INVITATIONS[mode])
        self.mode.setEnabled(not job)
        self.motion.setEnabled(not job)
        self.listen.setEnabled(not job)
        self.go.setText("■  Finish" if job == _SINE_JOB else ("▶  Shake", "▶  Start", "●  Listen")[mode])
        self.go.setEnabled(job in ("", _SINE_JOB))

    def _pressed(self) -> None:
        if self._session.job == _SINE_JOB:
            self.sine.finish()
        else:
            (self._motion.shake, self.sine.start, self.listen.start)[self.mode.index]()

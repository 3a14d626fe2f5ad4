"""The live sine's dials, a button for each mode, and the resonance curve that they trace."""

import math
from functools import partial

from PySide6.QtCore import QTimer, Signal

from shaketable.analysis.live_traces import LiveTraces
from shaketable.analysis.resonance_curve import SineCurve
from shaketable.bench.jobs.live_sine import SineDemand
from shaketable.bench.process.messages import SineState
from shaketable.runs.manifest import without_secrets
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.shake_modes import ShakeMode
from shaketable.ui.widgets.basic import TextLine, button, column, row, set_tooltip
from shaketable.ui.widgets.dial import Dial
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.live_sine import live_sine, measured_modes, playable_modes

_HEARTBEAT_MS = 400
_MOST_MODES = 5


class SineControls(ShakeMode):
    """The window only asks: the bench makes the sine, and ramps it down if this falls silent."""

    tab = "Live sine"
    job = "Live sine"
    verb = "▶  Start"
    invitation = "Press  ▶ Start,\nthen turn the frequency slowly\nand watch for resonance."

    curve_changed = Signal()

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._finishing = False
        self._modes_hz: list[float] = []
        self._measured_hz: dict[int, float] = {}
        self._measured_on = self._building()
        self.curve: SineCurve | None = None
        self.frequency = Dial("Frequency", "Hz", session.rig.table.band_hz, 2.0)
        self.amplitude = Dial("Strength", "g", (0.005, 0.5), 0.03, (0.0, 2.0))
        self.modes = [button(f"▶ Mode {i + 1}", partial(self._play_mode, i), "small") for i in range(_MOST_MODES)]
        self.playing = TextLine(ink="ink", shrink=True)
        beside = column(row(*self.modes, None, gap=4), self.playing, gap=2)
        self.setLayout(row((self.frequency, 7), (self.amplitude, 4), (beside, 9), gap=12))
        self._heartbeat = QTimer(self, interval=_HEARTBEAT_MS)
        for signal in (self._heartbeat.timeout, self.frequency.turned, self.amplitude.turned):
            signal.connect(self._send)
        session.sine_changed.connect(self._show_state)
        follow_when_shown(self, session.rig_changed, self._follow_rig)
        session.traces_changed.connect(self._measure_modes)
        session.changed.connect(self._offer_modes)
        self._follow_rig()

    def start(self) -> None:
        frequency_hz = self.frequency.value
        amplitude_g = self.amplitude.value
        self._finishing = False
        self.curve = None
        self._session.start_table_job(
            self.job,
            lambda connection: live_sine(connection, frequency_hz=frequency_hz, amplitude_g=amplitude_g),
        )
        self._heartbeat.start()

    def finish(self) -> None:
        """Ramp the sine down, and end the run."""
        self._finishing = True
        self._send()

    def _follow_rig(self) -> None:
        self.frequency.usual = self._session.rig.table.band_hz
        self.frequency.box.setRange(*self.frequency.usual)
        self.frequency.set(self.frequency.value)
        if not self._session.job:
            self.curve = None
        self._offer_modes()
        self.curve_changed.emit()

    def _building(self) -> object:
        """What a measurement is of. It stays on offer through later runs, until this changes."""
        session = self._session
        return session.rig.building, session.rig.simulated, session.ports

    def _measure_modes(self) -> None:
        session = self._session
        comparison = session.traces.comparison if session.traces else None
        if comparison is None or comparison.run.source == "imported":
            return
        shaken = comparison.run.rig  # a lesson or a contest has buildings of its own
        if (shaken.building, shaken.simulated) != (session.rig.building, without_secrets(session.rig).simulated):
            return
        self._offer_modes()
        building = self._measured_on

        def found(modes_hz: dict[int, float]) -> None:
            if building == self._building():
                self._measured_hz |= modes_hz
                self._offer_modes()

        session.tasks.run(lambda: measured_modes(comparison), found)

    def _offer_modes(self) -> None:
        if self._building() != self._measured_on:
            self._measured_on = self._building()
            self._measured_hz = {}
        self._modes_hz = playable_modes(self._session.rig, self._measured_hz)
        for i, mode in enumerate(self.modes):
            playable = i < len(self._modes_hz) and not math.isnan(self._modes_hz[i])
            mode.setVisible(playable)
            if playable:
                source = "an earlier shake showed" if i in self._measured_hz else "the model expects"
                set_tooltip(mode, f"Shake at {self._modes_hz[i]:.2f} Hz, where {source} this way of swaying")

    def _play_mode(self, mode: int) -> None:
        self.frequency.set(round(self._modes_hz[mode], 2))
        if self._session.job == self.job:
            self._send()
        else:
            self.start()

    def _send(self) -> None:
        if self._session.job == self.job:
            self._session.send(SineDemand(self.frequency.value, self.amplitude.value, self._finishing))
        elif self._heartbeat.isActive():
            self._heartbeat.stop()
            self.playing.set("")

    def _show_state(self, state: SineState) -> None:
        words = f"Playing {state.frequency_hz:.2f} Hz at {state.amplitude_g:.3f} g"
        if state.capped_by:
            self.playing.set(f"{words}. Capped by " + state.capped_by, "warning")
        else:
            self.playing.set(words, "ink")
        traces = self._session.traces
        # As the sine dies away the building rings on, which would read as a resonance.
        ending = self._finishing or self._session.cancel.is_set()
        if ending or not isinstance(traces, LiveTraces) or traces.roof is None:
            return
        self.curve = self.curve or SineCurve(traces.rate_hz)
        count = traces.count
        table_g = traces.unfiltered_table_g[:count]
        self.curve.measure(state.frequency_hz, table_g, traces.measured_g[:count, traces.roof])
        self.curve_changed.emit()

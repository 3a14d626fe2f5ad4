"""How smoothly the real window draws, at 1600×900 with five storeys. Exits with 1 if a target is missed.

    xvfb-run -a -s "-screen 0 1600x900x24" python tests/benchmarks/window.py

The bench is a process of its own, and its simulated rig keeps to the clock. A frame counts when the building has been
painted in a new pose. A time ends when the paint has been handed to the display.
"""

import os
import platform
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from shaketable.analysis.live_traces import LiveTraces
from shaketable.bench.jobs.live_sine import SineState
from shaketable.bench.process.messages import Block
from shaketable.ui.app.launch import application, responsive
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.window import MainWindow
from shaketable.ui.plots.bars import StoreyBars
from shaketable.ui.plots.base import TraceItem
from shaketable.ui.plots.building_picture import BuildingPicture

RIG = """
[building]
mass_kg = [0.3, 0.3, 0.3, 0.3, 0.3]
stiffness_n_per_m = [900, 900, 900, 900, 900]
height_m = 0.15
"""
now = time.monotonic
missed = []


def report(name, value, target=None, at_least=False):
    met = target is None or (value >= target if at_least else value < target)
    verdict = (
        "" if target is None else f"   target {'>=' if at_least else '<'} {target:<4g} {'ok' if met else 'MISSED'}"
    )
    print(f"  {name:<62}{value:>7.1f}{verdict}", flush=True)
    if not met:
        missed.append(name)


def after(kind, method, hear):
    """Have a method of a class tell ``hear`` of each call, once it is done."""
    plain = getattr(kind, method)

    def told(self, *arguments):
        plain(self, *arguments)
        hear(self, *arguments)

    setattr(kind, method, told)


def run_until(condition):
    loop = QEventLoop()
    timer = QTimer(interval=20)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def rest(seconds):
    end_s = now() + seconds
    run_until(lambda: now() > end_s)


class Watched(MainWindow):
    """Notes when each thing painted reaches the display, and how long the window's thread is ever busy."""

    def __init__(self, *arguments):
        self.painted = []
        self.shown = []
        self.arrivals = []
        self.beats = []
        after(RigSession, "_on_event", self._arrived)
        super().__init__(*arguments)
        after(BuildingPicture, "paintEvent", lambda picture, _: self.painted.append(("pose", self.shake.display.index)))
        after(StoreyBars, "paintEvent", self._profile_painted)
        after(TraceItem, "paint", self._trace_painted)
        self._pulse = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(lambda: self.beats.append(now()))
        self._pulse.start()

    def _arrived(self, session, event):
        if isinstance(event, Block):
            self.arrivals.append((event.records["index"], event.arrived_s))

    def _trace_painted(self, trace, painter, option, widget):
        top = self.shake.display.overlay.strips[-1]
        if trace is top.measured and isinstance(self.shake.display.traces, LiveTraces):
            self.painted.append(("samples", min(len(trace._values), option.exposedRect.right() * trace._rate)))

    def _profile_painted(self, profile, event):
        if "building" in vars(self) and profile is self.building.profile and self.building.preview:
            self.painted.append(("prediction", self.building.preview.rig))

    def event(self, event):
        done = super().event(event)
        if event.type() == QEvent.Type.UpdateRequest:
            self.shown += [(kind, what, now()) for kind, what in self.painted]
            self.painted.clear()
        return done

    def forget(self):
        for log in (self.shown, self.arrivals, self.beats):
            log.clear()

    def settle(self):
        run_until(lambda: not self.session.tasks.pending)

    def longest_pause_ms(self):
        return 1000 * np.diff(self.beats).max()


def shake(window, least_frames):
    window.go_to("shake")
    rest(0.5)
    window.forget()
    cpu_s = time.process_time()
    start_s = now()
    window.shake.go.click()
    run_until(lambda: not window.session.job)
    load = (time.process_time() - cpu_s) / (now() - start_s)
    moving_ms = window.longest_pause_ms()
    del window.beats[:-1]
    window.settle()
    traces = window.session.traces
    assert traces.manifest.outcome == "completed" and len(traces.spans) == 5, window.notices.text.text()

    first_s = window.arrivals[0][1]
    last_s = window.arrivals[-1][1]
    poses = {index for kind, index, at_s in window.shown if kind == "pose" and first_s <= at_s <= last_s}
    report("frames a second", len(poses) / (last_s - first_s), least_frames, at_least=True)
    counts, shown_s = np.transpose([(count, at_s) for kind, count, at_s in window.shown if kind == "samples"])
    live = shown_s > first_s
    counts = np.maximum.accumulate(counts[live])
    shown_s = shown_s[live]
    samples = np.concatenate([indices for indices, _ in window.arrivals])
    arrived_s = np.concatenate([np.full(len(indices), at_s) for indices, at_s in window.arrivals])
    waits_ms = 1000 * (shown_s[np.searchsorted(counts, samples + 1).clip(max=len(counts) - 1)] - arrived_s)
    report("ms from a sample's arrival to its drawing, median", np.median(waits_ms))
    report("ms from a sample's arrival to its drawing, 95 %", np.percentile(waits_ms, 95), 100)
    report("longest pause of the window in the run, ms", moving_ms)
    report("longest pause as the run is scored and its pictures saved, ms", window.longest_pause_ms())
    report("% of a core for the window's process", 100 * load)


def slider(window):
    window.go_to("building")
    window.settle()
    dial = window.building.editor.dials["stiffness_n_per_m"]
    waits_ms = []
    for step in range(400, 640, 4):
        rest(0.05)
        window.forget()
        start_s = now()
        dial.slider.setValue(step)
        rig = window.session.rig

        def drawn_s(rig=rig):
            return [at_s for kind, what, at_s in window.shown if kind == "prediction" and what is rig]

        run_until(drawn_s)
        waits_ms.append(1000 * (drawn_s()[0] - start_s))
    report("ms from a slider to the new prediction, median", np.median(waits_ms), 50)
    report("ms from a slider to the new prediction, 95 %", np.percentile(waits_ms, 95), 50)
    window.session.set_rig(window.session.saved_rig)


def sine(window):
    window.go_to("shake")
    window.shake.mode.choose(1)
    window.shake.go.click()
    session = window.session
    states = []
    waits_ms = []
    tell = session.connection.on_event
    session.connection.on_event = lambda event: (
        isinstance(event, SineState) and states.append((now(), event)),
        tell(event),
    )
    run_until(lambda: states)
    for frequency_hz in (3, 2, 4, 2.5, 3.5):
        rest(1.5)
        was_hz = states[-1][1].frequency_hz
        start_s = now()
        window.shake.sine.frequency.box.setValue(frequency_hz)
        rest(1)
        heard_s = next(at_s for at_s, state in states if at_s > start_s and abs(state.frequency_hz - was_hz) > 1e-3)
        waits_ms.append(1000 * (heard_s - start_s))
    # The bench tells what is playing ten times a second, so the table itself answers up to 100 ms sooner.
    report("ms from the sine's dial to the bench's word of a change, most", max(waits_ms), 300)
    window.forget()
    for view in ("motion", "building", "calibrate", "runs", "lessons", "pendulum", "setup", "shake"):
        window.go_to(view)
        rest(0.7)
    report("longest pause on opening each view in mid-run, ms", window.longest_pause_ms())
    start_s = now()
    QTest.keyClick(window, Qt.Key.Key_Escape)
    run_until(lambda: not session.job)
    report("ms from Esc until the run has ended", 1000 * (now() - start_s))
    window.settle()
    window.shake.mode.choose(0)


def calibrate(window):
    window.go_to("calibrate")
    rest(0.5)
    window.forget()
    window.calibrate.fit_runs([window.session.traces.folder])
    window.settle()
    assert window.calibrate.stiffness.result, window.notices.text.text()
    report("longest pause in a calibration's fit, ms", window.longest_pause_ms())


def main():
    qt = application()
    print(f"{platform.processor() or platform.machine()}, {os.cpu_count()} cores, Qt platform {qt.platformName()}")
    with tempfile.TemporaryDirectory() as folder, responsive():
        rig = Path(folder, "five.toml")
        settings = Settings(Path(folder, "window.ini"))
        rig.write_text(RIG)
        settings.set("runs_folder", folder)
        window = Watched(settings, str(rig))
        try:
            window.setGeometry(0, 0, 1600, 900)
            window.show()
            window.prepare_views()
            window.settle()
            for projector, least_frames in ((False, 30), (True, 25)):
                print("Projector mode" if projector else "Ordinary mode")
                window.projector.setChecked(projector)
                rest(8)  # as the hidden views are made ready
                slider(window)
                shake(window, least_frames)
            calibrate(window)
            sine(window)
        finally:
            window.close()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())

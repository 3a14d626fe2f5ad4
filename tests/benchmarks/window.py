"""How smoothly the real window draws, at 1600×900 with five storeys. Exits with 1 if a target is missed.

    xvfb-run -a -s "-screen 0 1600x900x24" python tests/benchmarks/window.py [PART ...]

The bench is a process of its own, and its simulated rig keeps to the clock. A frame counts when the building has been
painted in a new pose. A time ends when the paint has been handed to the display. A pause is the longest gap in a 10 ms
timer on the window's thread, and so the longest that Stop could wait; beside it stands the most CPU time that the
thread used in any gap, which other programs hardly change. A bare pyqtgraph scene shows how fast the machine is.
"""

import os
import platform
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, Qt, QTimer
from PySide6.QtTest import QTest

from shaketable.bench.process.messages import Block, SineState
from shaketable.present.export import export
from shaketable.ui.app.launch import application, responsive
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.window import MainWindow
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.menu import chart_of, picture_of
from shaketable.ui.plots.traces import Patches, TraceItem
from shaketable.ui.views.shake_view import HYBRID, MOTION, SINE

RIG = """
[building]
mass_kg = [0.3, 0.3, 0.3, 0.3, 0.3]
stiffness_n_per_m = [900, 900, 900, 900, 900]
height_m = 0.15
"""
QUAKE_S = 12
MOVING_PAUSE_MS = 50
RESTING_PAUSE_MS = 100
now = time.monotonic
missed = []


def report(name, value, target=None, at_least=False, remark=""):
    verdict = ""
    if target is not None:
        met = value >= target if at_least else value <= target
        verdict = f"   target {'>=' if at_least else '<='} {target:<4g} {'ok' if met else 'MISSED'}"
        if not met:
            missed.append(name)
    print(f"  {name:<62}{value:>7.1f}{verdict}{remark}", flush=True)


def after(kind, method, hear):
    """Have a method of a class tell ``hear`` of each call, once it is done."""
    plain = getattr(kind, method)

    def told(self, *arguments):
        plain(self, *arguments)
        hear(self, *arguments)

    setattr(kind, method, told)


def run_until(condition):
    loop = QEventLoop()
    timer = QTimer(interval=25)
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
        self.sine_states = []
        after(RigSession, "_on_event", self._heard)
        super().__init__(*arguments)
        after(BuildingPicture, "paintEvent", lambda picture, _: self.painted.append(("pose", self.display.index)))
        after(Patches, "draw", self._bars_painted)
        after(TraceItem, "draw", self._trace_painted)
        self._pulse = QTimer(self, interval=10, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self._beat)
        self._pulse.start()

    @property
    def display(self):
        return self.shake.class_display if self.class_view.isChecked() else self.shake.display

    def _beat(self):
        self.beats.append((now(), time.thread_time()))

    def _heard(self, session, event):
        if isinstance(event, Block):
            self.arrivals.append((event.records["index"], event.arrived_s))
        elif isinstance(event, SineState):
            self.sine_states.append((now(), event.frequency_hz))

    def _trace_painted(self, trace, painter, left, right):
        display = self.display
        if display.traces and not display.traces.comparison and trace is display.overlay.strips[-1].measured:
            at_left, per_pixel = trace._samples()
            self.painted.append(("samples", min(len(trace.values), at_left + right * per_pixel)))

    def _bars_painted(self, bars, *_):
        if bars in self.building.profile.plots[0].items and self.building.preview:
            self.painted.append(("prediction", self.building.preview.rig))

    def event(self, event):
        done = super().event(event)
        if event.type() == QEvent.Type.UpdateRequest:
            self.shown += [(kind, what, now()) for kind, what in self.painted]
            self.painted.clear()
        return done

    def settle(self):
        run_until(lambda: not self.session.tasks.pending)

    @contextmanager
    def pauses(self, doing, target_ms):
        self.beats.clear()
        self._beat()
        yield
        rest(0.05)
        wall_ms, cpu_ms = 1000 * np.diff(self.beats, axis=0).max(axis=0)
        report(f"longest pause {doing}, ms", wall_ms, target_ms, remark=f"   ({cpu_ms:.0f} of CPU)")


def bare_scene():
    """8 plots of 2 curves of 5,000 points, with fixed axes and 1 px pens."""
    import pyqtgraph

    scene = pyqtgraph.GraphicsLayoutWidget(size=(1600, 900))
    start_s = now()
    plots = [scene.addPlot(row=i, col=0) for i in range(8)]
    report("ms to make one plot", 1000 * (now() - start_s) / len(plots))
    curves = [plot.plot(pen=colour) for plot in plots for colour in "cy"]
    for plot in plots:
        plot.setRange(xRange=(0, 5000), yRange=(-1, 1))
    scene.show()
    rest(0.5)
    frames_ms = []
    for frame in range(60):
        start = np.array([now(), time.thread_time()])
        for i, curve in enumerate(curves):
            curve.setData(np.sin(np.arange(5000) / 20 + frame + i))
        scene.viewport().repaint()
        frames_ms.append(1000 * ([now(), time.thread_time()] - start))
    wall_ms, cpu_ms = np.median(frames_ms, axis=0)
    report("ms for a frame, median", wall_ms, remark=f"   ({cpu_ms:.0f} of CPU)")
    scene.close()


def watch_a_run(window):
    session = window.session
    window.go_to("shake")
    rest(0.5)
    window.settle()
    window.shown.clear()
    window.arrivals.clear()
    with window.pauses("in the run", MOVING_PAUSE_MS):
        window.shake.go.click()
        run_until(lambda: not session.job or window.arrivals)
        cpu_s = time.process_time()
        start_s = now()
        run_until(lambda: not session.job or session.traces.count >= session.traces.expected - 20)
        cpu_s = time.process_time() - cpu_s
        load = cpu_s / (now() - start_s)
    with window.pauses("as the run is scored and its pictures saved", RESTING_PAUSE_MS):
        window.settle()
    assert session.traces.manifest.outcome == "completed", window.notices.text.text()

    window.arrivals[:] = window.arrivals[max(i for i, (index, _) in enumerate(window.arrivals) if index[0] == 0) :]
    first_s = window.arrivals[0][1]
    last_s = window.arrivals[-1][1]
    poses = {index for kind, index, at_s in window.shown if kind == "pose" and first_s <= at_s <= last_s}
    report("frames a second", len(poses) / (last_s - first_s), 55, at_least=True)
    report("% of a core for the window's process", 100 * load, 50)
    report("ms of CPU for a frame", 1000 * load * (last_s - first_s) / len(poses))
    drawn = [(count, at_s) for kind, count, at_s in window.shown if kind == "samples" and at_s > first_s]
    counts, shown_s = np.transpose(drawn)
    counts = np.maximum.accumulate(counts)
    samples = np.concatenate([indices for indices, _ in window.arrivals])
    arrived_s = np.concatenate([np.full(len(indices), at_s) for indices, at_s in window.arrivals])
    waits_ms = 1000 * (shown_s[np.searchsorted(counts, samples + 1).clip(max=len(counts) - 1)] - arrived_s)
    report("ms from a sample's arrival to its drawing, median", np.median(waits_ms))
    report("ms from a sample's arrival to its drawing, 95 %", np.percentile(waits_ms, 95), 50)


def full(window):
    """The Shake view"""
    watch_a_run(window)


def classroom(window):
    """The class view"""
    window.class_view.setChecked(True)
    watch_a_run(window)
    window.class_view.setChecked(False)


def hybrid(window):
    """A hybrid test on a podium"""
    window.go_to("shake")
    window.shake.mode.choose(HYBRID)
    window.shake.hybrid.part.setCurrentText("Podium")
    window.chosen.change(fit=True)
    watch_a_run(window)
    window.chosen.change(fit=False)
    window.shake.mode.choose(MOTION)


def at_rest(window):
    """At rest"""
    session = window.session
    for view in window.view_names:
        with window.pauses(f"on opening {view}", RESTING_PAUSE_MS):
            window.go_to(view)
            rest(0.3)
            window.settle()
    folder = session.traces.folder
    window.go_to("calibrate")
    with window.pauses("as a calibration is fitted and drawn", RESTING_PAUSE_MS):
        window.calibrate.fit_runs([folder])
        window.settle()
    assert window.calibrate.stiffness.result, window.notices.text.text()
    window.go_to("shake")
    with window.pauses("as a report is written", RESTING_PAUSE_MS):
        session.tasks.run(lambda: export(folder, session.runs_folder / "report.html"))
        window.settle()
    with window.pauses("on opening help", RESTING_PAUSE_MS):
        window.show_help()
        rest(0.4)
        window.help.close()
    with window.pauses("on changing to dark and back", RESTING_PAUSE_MS):
        for dark in (True, False):
            window.dark.setChecked(dark)
            rest(1.5)


def slider(window):
    """The building's sliders"""
    window.go_to("building")
    window.settle()
    dial = window.building.editor.dials["stiffness_n_per_m"]
    waits_ms = []
    for step in range(400, 640, 6):
        rest(0.05)
        window.shown.clear()
        start_s = now()
        dial.slider.setValue(step)
        rig = window.session.rig

        def drawn_s(rig=rig):
            return [at_s for kind, what, at_s in window.shown if kind == "prediction" and what == rig]

        run_until(drawn_s)
        waits_ms.append(1000 * (drawn_s()[0] - start_s))
    report("ms from a slider to the new prediction, median", np.median(waits_ms), 50)
    report("ms from a slider to the new prediction, 95 %", np.percentile(waits_ms, 95), 50)
    window.session.set_rig(window.session.saved_rig)
    window.session.notify(None)


def sine(window):
    """The live sine, in the class view"""
    session = window.session
    states = window.sine_states
    window.class_view.setChecked(True)
    window.shake.mode.choose(SINE)
    window.shake.go.click()
    run_until(lambda: states)
    waits_ms = []
    with window.pauses("as the dial turns", MOVING_PAUSE_MS):
        for frequency_hz in (3, 2, 4, 2.5):
            rest(1.5)
            was_hz = states[-1][1]
            start_s = now()
            window.shake.sine.frequency.box.setValue(frequency_hz)
            rest(0.7)
            heard_s = next(at_s for at_s, hz in states if at_s > start_s and abs(hz - was_hz) > 1e-3)
            waits_ms.append(1000 * (heard_s - start_s))
    # The bench tells what is playing ten times a second, so the table itself answers up to 100 ms sooner.
    report("ms from the dial to the bench's word of a change, most", max(waits_ms), 300)
    with window.pauses("on leaving the class view in mid-run", MOVING_PAUSE_MS):
        window.class_view.setChecked(False)
        rest(0.4)
    plot = window.shake.display.overlay.strips[1].plot
    with window.pauses("on zooming in mid-run", MOVING_PAUSE_MS):
        for factor in (2, 2, 0.25):
            plot.zoom_by(factor)
            rest(0.2)
    with window.pauses("on taking a plot's picture and numbers in mid-run", MOVING_PAUSE_MS):
        picture_of(plot)
        rest(0.2)
        session.tasks.run(partial(chart_of(plot).write_csv, session.runs_folder / "plot.csv"))
        rest(1)
    for view in reversed(window.view_names):
        with window.pauses(f"on opening {view} in mid-run", MOVING_PAUSE_MS):
            window.go_to(view)
            rest(0.5)
    start_s = now()
    QTest.keyClick(window, Qt.Key.Key_Escape)
    run_until(lambda: not session.job)
    report("ms from Esc until the run has ended", 1000 * (now() - start_s))
    window.settle()
    window.shake.mode.choose(MOTION)


PARTS = {part.__name__: part for part in (full, classroom, hybrid, at_rest, slider, sine)}


def main(names):
    qt = application()
    print(f"{platform.processor() or platform.machine()}, {os.cpu_count()} cores, Qt platform {qt.platformName()}")
    with tempfile.TemporaryDirectory() as folder, responsive():
        rig = Path(folder, "five.toml")
        rig.write_text(RIG)
        settings = Settings(Path(folder, "window.ini"))
        settings.set("runs_folder", folder)
        print("Starting")
        start_s = now()
        window = Watched(settings, str(rig))
        try:
            window.chosen.set_options(duration_s=QUAKE_S)
            window.setGeometry(0, 0, 1600, 900)
            window.prepare_views()
            window.show()
            rest(0)
            report("ms from the end of the imports to the window on show", 1000 * (now() - start_s))
            with window.pauses("in the first seconds", RESTING_PAUSE_MS):
                rest(3)
                window.settle()
            for name in names or PARTS:
                print(PARTS[name].__doc__)
                PARTS[name](window)
        finally:
            window.close()
    print("A bare pyqtgraph scene")
    bare_scene()
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

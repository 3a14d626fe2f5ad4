"""Play, pause, scrub and slow motion."""

import time

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QSlider, QWidget

from shaketable.ui.widgets.basic import TextLine, button, choice, row
from shaketable.ui.widgets.theme import theme

FRAME_MS = 17
_SPEEDS = {"Full speed": 1.0, "1/2 speed": 0.5, "1/4 speed": 0.25, "1/10 speed": 0.1}


def frame_timer(parent: QWidget) -> QTimer:
    """A timer that fires once a frame, when started."""
    timer = QTimer(parent, interval=FRAME_MS)
    timer.setTimerType(Qt.TimerType.PreciseTimer)
    return timer


class PlaybackBar(QWidget):
    """A play button, a speed, a slider and a clock. ``moved`` gives the time to show, in seconds."""

    moved = Signal(float)

    def __init__(self, verb: str = "Replay", loop: bool = False) -> None:
        super().__init__()
        self.time_s = self.length_s = self._ticked_s = 0.0
        self._verb = verb
        self._loop = loop
        self.play = button(verb, lambda: self.set_playing(not self.playing))
        self.speed = choice(_SPEEDS, lambda index: None, letters=7)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Time")
        self.slider.setSingleStep(10)
        self.slider.setPageStep(1000)
        self.slider.valueChanged.connect(lambda ms: self.scrub(ms / 1000))
        self._clock = TextLine(ink="ink", scale=1.0)
        self._timer = frame_timer(self)
        self._timer.timeout.connect(self._tick)
        self.setLayout(row(self.play, self.speed, (self.slider, 1), self._clock))
        self.restyle()

    def restyle(self) -> None:
        self._clock.setFixedWidth(round(4.4 * theme().em))
        self.play.setFixedWidth(round(5.4 * theme().em))

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def rate(self) -> float:
        """The chosen speed, as a fraction of the true one."""
        return _SPEEDS[self.speed.currentText()]

    def set_length(self, length_s: float) -> None:
        self.length_s = length_s
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, round(1000 * length_s))

    def set_playing(self, playing: bool) -> None:
        self.play.setText("Pause" if playing else self._verb)
        if not playing:
            self._timer.stop()
            return
        if self.time_s >= self.length_s:
            self.go(0.0)
        self._ticked_s = time.monotonic()
        self._timer.start()

    def scrub(self, time_s: float) -> None:
        """Pause, and go to a time."""
        self.set_playing(False)
        self.go(time_s)

    def go(self, time_s: float) -> None:
        """Go to a time, and keep playing if it was."""
        self.time_s = min(max(time_s, 0.0), self.length_s)
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(1000 * self.time_s))
        self.show_time(self.time_s)
        self.moved.emit(self.time_s)

    def show_time(self, time_s: float) -> None:
        self._clock.set(f"{time_s:.{2 if time_s < 100 else 1}f} s")

    def hideEvent(self, event: QHideEvent) -> None:
        self.set_playing(False)

    def _tick(self) -> None:
        before_s = self._ticked_s
        self._ticked_s = time.monotonic()
        time_s = self.time_s + (self._ticked_s - before_s) * self.rate
        if time_s >= self.length_s and self._loop:
            time_s = 0.0
        elif time_s >= self.length_s:
            self.set_playing(False)
        self.go(time_s)

"""A metronome to push the table to, and what its sensor reads of the pushes."""

import math
import time

from PySide6.QtCore import QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QCheckBox, QWidget

from shaketable.analysis.live_traces import LiveTraces
from shaketable.analysis.pushes import RHYTHMS_HZ, latest_push
from shaketable.present.plain import Headline
from shaketable.present.pushing import push_headline
from shaketable.rig import TABLE
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import TextLine, button, column, group, row
from shaketable.ui.widgets.dial import Dial
from shaketable.ui.widgets.playback_bar import frame_timer
from shaketable.ui.widgets.theme import theme

_BY_HAND_HZ = (RHYTHMS_HZ[0], 6.0)
_FASTEST_HZ = 10.0  # that a screen can show
_STEP_HZ = 0.5
_READ_EVERY_MS = 250
_SILENT_S = 2.0
_OPENING_S = 7.0


class Metronome(QWidget):
    """A disc that glides to and fro as the table should. Nothing flashes, since these rates can start a seizure."""

    beat = Signal()

    def __init__(self, rhythm_hz: float) -> None:
        super().__init__()
        self.rhythm_hz = rhythm_hz
        self.beats = 0.0
        self._at_s = 0.0
        self._timer = frame_timer(self)
        self._timer.timeout.connect(self._advance)
        self.setAccessibleName("Metronome")

    @property
    def running(self) -> bool:
        return self._timer.isActive()

    def run(self, on: bool) -> None:
        """Start from the middle, or come to rest there."""
        self.beats = 0.0
        self._at_s = time.monotonic()
        (self._timer.start if on else self._timer.stop)()
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 3 * theme().em)

    def paintEvent(self, event: QPaintEvent) -> None:
        look = theme()
        radius = 1.3 * look.em
        middle = QPointF(self.rect().center())
        reach = QPointF(min(self.width() / 2 - radius - 2, 9 * look.em), 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(look.rule), radius / 2, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(middle - reach, middle + reach)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(look.ink if self.running else look.rule))
            painter.drawEllipse(middle + reach * math.sin(math.tau * self.beats), radius, radius)

    def _advance(self) -> None:
        """By the clock, so that a late frame does not slow the rhythm."""
        now_s = time.monotonic()
        before = self.beats
        self.beats += self.rhythm_hz * (now_s - self._at_s)
        self._at_s = now_s
        if math.floor(self.beats - 0.25) > math.floor(before - 0.25):  # at the right-hand end
            self.beat.emit()
        self.update()


class PushGuide(QWidget):
    """The metronome over the reading, for the class to see. It needs no sensor, and Stop stops it.

    Attributes:
        controls: The metronome's, for the owner to place.
        read: Signals the `LiveTraces` and the `Push` of each reading.
        toggled: Signals that it has started or stopped.
    """

    read = Signal(object, object)
    toggled = Signal()

    def __init__(self, session: RigSession, rhythm_hz: float) -> None:
        super().__init__()
        self._session = session
        self._count = 0
        self._grew_s = 0.0
        self._opening = ""
        self.metronome = Metronome(rhythm_hz)
        self.rhythm = Dial("Metronome", "Hz", _BY_HAND_HZ, rhythm_hz, (_BY_HAND_HZ[0], _FASTEST_HZ))
        self.beep = QCheckBox("Beep")
        slower = button("Slower", lambda: self.step(-1))
        faster = button("Faster", lambda: self.step(1))
        self.controls = group(row((self.rhythm, 1), slower, faster, self.beep))
        self.reading = TextLine(ink="measured", scale=2.8, bold=True, shrink=True)
        self.advice = TextLine(ink="ink", scale=1.1, shrink=True)
        self.reading.align = self.advice.align = Qt.AlignmentFlag.AlignHCenter
        self.setLayout(column(self.metronome, self.reading, self.advice, gap=0))
        self._timer = QTimer(self, interval=_READ_EVERY_MS)
        self._timer.timeout.connect(self._read)
        self.rhythm.turned.connect(self._turned)
        self.metronome.beat.connect(lambda: self.beep.isChecked() and QApplication.beep())
        session.stopping.connect(self.stop)
        self._read()

    @property
    def running(self) -> bool:
        return self.metronome.running

    def start(self, opening: str = "") -> None:
        """Start the metronome, and read whatever run is recorded from now on. ``opening`` is its first advice."""
        self._opening = opening
        self.metronome.run(True)
        self._timer.start()
        self.toggled.emit()

    def stop(self) -> None:
        if self.running:
            self.metronome.run(False)
            self._timer.stop()
            self._read()
            self.toggled.emit()

    def step(self, steps: int) -> None:
        """Make the metronome faster, or slower."""
        self.set_rhythm(self.rhythm.value + steps * _STEP_HZ)

    def set_rhythm(self, rhythm_hz: float) -> None:
        self.rhythm.set(rhythm_hz)
        self._turned()

    def _turned(self) -> None:
        self.metronome.rhythm_hz = self.rhythm.value
        if not self.running:
            self._read()

    def _recording(self) -> LiveTraces | None:
        """The run that a table's sensor is recording. One that has fallen silent must not leave its reading up."""
        traces = self._session.traces
        if not (self.running and isinstance(traces, LiveTraces) and TABLE in traces.manifest.levels):
            return None
        if traces.count != self._count:
            self._count = traces.count
            self._grew_s = time.monotonic()
        return traces if time.monotonic() - self._grew_s < _SILENT_S else None

    def _read(self) -> None:
        traces = self._recording()
        push = latest_push(traces.unfiltered_table_g[: self._count], traces.rate_hz) if traces else None
        headline = push_headline(push, self.rhythm.value)
        if traces and self._opening and self._count < _OPENING_S * traces.rate_hz:
            headline = Headline(headline.words, self._opening, "warning")
        self.reading.set(headline.words, "measured" if push else "faint")
        self.advice.set(headline.text, "ink" if headline.tone == "plain" else headline.tone)
        if push is not None:
            self.read.emit(traces, push)

"""Traces stacked as the storeys are, on one time axis, with a playhead and two cursors."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from shaketable.ui.plots.legend import Legend
from shaketable.ui.plots.menu import Sheet
from shaketable.ui.plots.plot import Plot
from shaketable.ui.widgets.basic import TextLine, column, label, row, scrolling, set_lines
from shaketable.ui.widgets.theme import theme


class TraceStrip(QWidget):
    """One plot of an overlay, with its name and its figures above it."""

    def __init__(self, overlay: "Overlay", lowest: bool, large: bool) -> None:
        super().__init__()
        self.name = label(role="title" if large else "heading", wrap=False)
        self.figures = TextLine(ink="ink")
        self.figures.align = Qt.AlignmentFlag.AlignRight
        self.plot = Plot("Time, s", in_time=True, large=large)
        self.plot.x_axis.suffix = " s"
        self.plot.x_axis.labelled = lowest
        self.plot.relabel()
        self.plot.sheet = overlay.sheet
        self.measured = self.plot.trace("measured")
        self.predicted = self.plot.trace("predicted")
        self.playhead = self.plot.vertical_line("cursor", dragged=overlay.scrubbed.emit)
        self.cursors = [
            self.plot.vertical_line("other", name, partial(overlay.move_cursor, i)) for i, name in enumerate("AB")
        ]
        self.header = row(self.name, (self.figures, 1))
        self.setLayout(column(self.header, (self.plot, 1), gap=0))

    def set_amplitude(self, most: float) -> None:
        """Make room for values up to ``most`` on both sides of zero."""
        most = 1.06 * most if most > 0 else 1.0
        self.plot.set_range(y=(-most, most))


class Overlay(QWidget):
    """``strips`` run from the bottom up. They zoom in time together, and are saved together with ``key``.

    The owner lays ``key`` out, and may rename its lines.
    """

    scrubbed = Signal(float)
    cursors_moved = Signal()

    def __init__(self, large: bool = False) -> None:
        super().__init__()
        self.strips: list[TraceStrip] = []
        self.cursors_s: list[float] = []
        self.whole_s = (0.0, 1.0)
        self._large = large
        self._made: list[TraceStrip] = []
        self._layout = column(gap=2)
        self.invitation = label(role="invitation", wrap=False)
        self.invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.invitation.hide()
        self.key = Legend(measured="Measured", predicted="Predicted")
        stack = scrolling(self._layout)
        self.sheet = Sheet([self.key, self._layout.parentWidget() or stack])
        layers = QGridLayout(self)
        layers.setContentsMargins(0, 0, 0, 0)
        layers.addWidget(stack, 0, 0)
        layers.addWidget(self.invitation, 0, 0, Qt.AlignmentFlag.AlignCenter)

    def invite(self, words: str) -> None:
        """Show words over the empty axes."""
        set_lines(self.invitation, words)

    def arrange(self, names: Sequence[str]) -> None:
        """Show one strip for each name, the first at the bottom."""
        while len(self._made) < len(names):
            self._made.append(TraceStrip(self, lowest=not self._made, large=self._large))
            self._layout.insertWidget(0, self._made[-1], 100)
        self.strips = self._made[: len(names)]
        plots = [strip.plot for strip in self.strips]
        for strip, name in zip(self.strips, names, strict=True):
            strip.name.setText(name)
            strip.plot.title = name
            strip.plot.sharing[0] = plots
        for i, strip in enumerate(self._made):
            strip.setVisible(i < len(names))
        self.restyle()
        self.place_cursors(self.cursors_s)

    def restyle(self) -> None:
        # The lowest strip also holds the axis, so it needs more room for the same height of trace.
        if self._made:
            self._made[0].plot.setMinimumHeight(34 + round(1.25 * theme().em))
            self._layout.setStretchFactor(self._made[0], 100 + 4 * min(len(self.strips), 6))

    def set_time(self, start_s: float, end_s: float) -> None:
        """Set the stretch of time that the strips cover, and show all of it."""
        self.whole_s = (start_s, end_s)
        for strip in self.strips:
            strip.plot.set_range(x=self.whole_s)
        if any(axis.zoomed for strip in self.strips for axis in strip.plot.axes):
            self.strips[0].plot.show_all()

    def zoom(self, times_s: tuple[float, float]) -> None:
        """Show a part of that time."""
        self.strips[0].plot.zoom_to(x=times_s)

    @property
    def shown_s(self) -> tuple[float, float]:
        """The part that is on show."""
        return self.strips[0].plot.x_axis.shown

    def place_playhead(self, time_s: float | None) -> None:
        """Put the playhead at a time. None hides it."""
        for strip in self.strips:
            strip.playhead.move_to(time_s)

    def place_cursors(self, times_s: Sequence[float]) -> None:
        """Put the two cursors at two times. No times hide them."""
        self.cursors_s = list(times_s)
        for strip in self.strips:
            for i, line in enumerate(strip.cursors):
                line.move_to(times_s[i] if times_s else None)
        self.cursors_moved.emit()

    def move_cursor(self, which: int, time_s: float) -> None:
        """Move cursor 0 or 1."""
        times_s = list(self.cursors_s)
        times_s[which] = time_s
        self.place_cursors(times_s)

"""The class's question: how many have answered, then their spread, and then the measurement."""

from PySide6.QtWidgets import QProgressBar, QWidget

from shaketable.classroom.messages import Overview
from shaketable.classroom.polls import Bar
from shaketable.ui.widgets.basic import clear, column, group, label, row, scrolling, set_lines


class PollPage(QWidget):
    """The spread waits for the lock, since it is on the projector and a class would follow the crowd."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Bar, ...] = ()
        self._question = label(role="heading")
        self._count = label()
        self._answer = label(role="title")
        self._matched = label()
        self._bars = column(gap=6)
        parts = column(self._question, self._count, self._bars, self._answer, self._matched, None)
        self.setLayout(column(scrolling(parts)))

    def show_overview(self, overview: Overview) -> None:
        poll = overview.poll
        if poll is None:
            set_lines(self._question, "No question yet")
            set_lines(self._count, "Press “Guess the sway”, or start a lesson: its question goes to every phone.")
            return
        state = "Locked." if poll.locked else "The shake will lock the answers."
        judged = [matched for matched in map(poll.matched, poll.predictions) if matched is not None]
        set_lines(self._question, poll.question.text)
        set_lines(self._count, f"{len(poll.predictions)} of {len(overview.pupils)} have answered. {state}")
        set_lines(self._answer, f"Measured: {poll.answer.text}" if poll.answer else "")
        set_lines(self._matched, f"Predictions that agree: {sum(judged)} of {len(judged)}" if judged else "")
        self._show_bars(poll.spread if poll.locked else ())

    def _show_bars(self, bars: tuple[Bar, ...]) -> None:
        if bars == self._shown:
            return
        self._shown = bars
        clear(self._bars)
        for bar in bars:
            role = "heading" if bar.measured else ""
            words = label(f"✓ {bar.label}" if bar.measured else bar.label, role)
            length = QProgressBar(textVisible=False, maximum=max(1, *(each.pupils for each in bars)))
            length.setValue(bar.pupils)
            count = label(str(bar.pupils), role, wrap=False)
            self._bars.addWidget(group(column(row((words, 1), count), length, gap=1)))

"""The inverted pendulum: its animation, time series and phase portrait, moving together."""

from dataclasses import asdict
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from shaketable.core.arrays import peak
from shaketable.core.errors import InputError
from shaketable.present.figures.pendulum import angle_chart, portrait_chart
from shaketable.present.pendulum import signature_lines
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.plots.pendulum_picture import PendulumPicture
from shaketable.ui.widgets.basic import (
    SidePanel,
    Tabs,
    TextLine,
    card,
    choice,
    column,
    group,
    heading,
    label,
    pages,
    row,
    scrolling,
    set_lines,
)
from shaketable.ui.widgets.dial import Dial
from shaketable.ui.widgets.notices import explain
from shaketable.ui.widgets.playback_bar import PlaybackBar
from shaketable.workflows.live.tasks import Tasks
from shaketable.workflows.pendulum import sampled_swing
from shearframe import PENDULUM_CASES, Forcing, Pendulum, Swing
from shearframe.pendulum.forcing import KINDS

_WIDE = (-1e6, 1e6)
# field: name, unit, the slider's span, what may be typed
_BODY = {
    "mass_kg": ("Mass", "kg", (0.2, 5), (1e-3, 1e6)),
    "length_m": ("Length", "m", (0.2, 3), (1e-3, 1e3)),
    "stiffness_n_m_per_rad": ("Spring", "N·m/rad", (0, 60), (0, 1e9)),
    "damping_n_m_s_per_rad": ("Dashpot", "N·m·s", (0, 20), (0, 1e9)),
}
_START = {
    "angle_rad": ("Start angle", "rad", (-1.5, 1.5), (-3.14, 3.14)),
    "rate_rad_s": ("Start rate", "rad/s", (-4, 4), (-100, 100)),
    "duration_s": ("Duration", "s", (2, 60), (0.1, 600)),
}
_FORCE = {
    "amplitude_n": ("Force", "N", (-5, 5), _WIDE),
    "frequency_hz": ("Frequency", "Hz", (0.05, 3), (1e-3, 100)),
    "start_s": ("Starts at", "s", (0, 10), (0, 600)),
    "width_s": ("Lasts", "s", (0.05, 5), (1e-3, 600)),
    "rate_per_s": ("Growth", "/s", (-3, 1), (-100, 100)),
    "impulse_n_s": ("Impulse", "N·s", (-2, 2), _WIDE),
}
_FACTS = ("Roots", "Natural frequency", "Damping ratio", "Practical resonance", "Steady amplitude", "Phase lag")


class PendulumView(QWidget):
    """The pendulum's dials, beside three pictures that share one clock."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self.swing: Swing | None = None
        self._values = asdict(Pendulum()) | {"angle_rad": 0.3, "rate_rad_s": 0.0, "duration_s": 10.0}
        self._values |= {name: getattr(Forcing(), name) for name in _FORCE} | {"frequency_hz": 0.5}
        self.dials: dict[str, Dial] = {}
        for name, (words, unit, usual, allowed) in (_BODY | _START | _FORCE).items():
            self.dials[name] = Dial(words, unit, usual, self._values[name], allowed)
            self.dials[name].turned.connect(lambda value, name=name: self._change({name: value}))
        self.case = choice([name.capitalize() for name in PENDULUM_CASES], self._preset)
        self.kind = choice(
            ["No force", *(name.capitalize() for name in list(KINDS)[1:])], lambda index: self._change({})
        )
        self.coefficients = QLineEdit("0, 0.1")
        self._polynomial = group(column(label("Coefficients: N, N/s, N/s², …"), self.coefficients, gap=2))
        self.coefficients.editingFinished.connect(lambda: self._change({}))
        self.parts = QCheckBox("Show the two linear parts")
        tabs = Tabs(["Pendulum", "Force"])
        self.parts.toggled.connect(self._draw)
        body = column(*(self.dials[name] for name in _BODY | _START), None)
        force = column(self.kind, self._polynomial, *(self.dials[name] for name in _FORCE), self.parts, None)
        for layout in (body, force):
            layout.setContentsMargins(0, 2, 6, 0)
        stack = pages(scrolling(body), scrolling(force))
        tabs.chosen.connect(stack.setCurrentIndex)
        side = SidePanel(row(label("Case", wrap=False), (self.case, 1)), tabs, (stack, 1), ems=19)

        self.picture = PendulumPicture()
        self.playback = PlaybackBar("Play", loop=True)
        self.facts = {name: (label(name, "note"), label()) for name in _FACTS}
        self.warnings = label(role="warning")
        self._portrait_name = TextLine()
        self.series = ChartView(1)
        self.portrait = ChartView(1)
        self.playhead = self.series.plots[0].vertical_line("cursor", dragged=self.playback.scrub)
        self.dot = self.portrait.plots[0].dots("cursor")

        portrait = card(heading("Phase portrait"), self._portrait_name, (self.portrait, 1), gap=0)
        pairs = (column(*pair, gap=0) for pair in self.facts.values())
        facts = card(heading("Linear theory"), scrolling(column(self.warnings, *pairs, None, gap=5)))
        upper = row((card(heading("Inverted pendulum"), (self.picture, 1)), 4), (portrait, 5), (facts, 4))
        self.setLayout(row(side, (column((upper, 1), (card((self.series, 1), self.playback, gap=2), 1)), 1)))
        self._latest = LatestTask(tasks, self._swung, lambda error: set_lines(self.warnings, explain(error).text))
        self.playback.moved.connect(self._move)
        self._change({})

    def showEvent(self, event: QShowEvent) -> None:
        self.playback.set_playing(True)

    def _preset(self, index: int) -> None:
        values = asdict(list(PENDULUM_CASES.values())[index])  # kept exact: the borderline cases are single points
        for name, value in values.items():
            self.dials[name].set(value)
        self._change(values)
        self.playback.go(0.0)
        self.playback.set_playing(True)

    def _change(self, changes: dict[str, float]) -> None:
        values = self._values = self._values | changes
        kind = list(KINDS)[self.kind.currentIndex()]
        typed = self.coefficients.text()
        for name in _FORCE:
            self.dials[name].setVisible(name in KINDS[kind])
        self._polynomial.setVisible(kind == "polynomial")

        def work() -> Swing:
            given: dict[str, Any] = {
                name: _numbers(typed) if name == "coefficients" else values[name] for name in KINDS[kind]
            }
            pendulum = Pendulum(**{name: values[name] for name in _BODY})
            return sampled_swing(pendulum, Forcing(kind, **given), *(values[name] for name in _START))

        self._latest.ask(work)

    def _swung(self, swing: Swing) -> None:
        self.swing = swing
        lines = dict(signature_lines(swing))
        self.case.setCurrentText(swing.pendulum.case.capitalize())
        for name, (title, value) in self.facts.items():
            title.setVisible(name in lines)
            set_lines(value, lines.get(name, "").replace("+/-", "±"))
        set_lines(self.warnings, *(f"⚠ {warning}" for warning in swing.warnings))
        self._portrait_name.set(
            f"Linear: {lines['Linear phase portrait']}"
            if "Linear phase portrait" in lines
            else "The force varies, so the path may cross itself"
        )
        self.picture.widest_rad = peak(swing.exact_angle_rad)
        self.playback.set_length(float(swing.time_s[-1]))
        self._draw()
        self.playback.go(self.playback.time_s)

    def _draw(self) -> None:
        if self.swing is not None:
            self.series.show_chart(angle_chart(self.swing, self.parts.isChecked()))
            self.portrait.show_chart(portrait_chart(self.swing))

    def _move(self, time_s: float) -> None:
        if (swing := self.swing) is None:
            return
        i = min(round(time_s / swing.time_s[1]), len(swing.time_s) - 1)
        self.picture.set_poses(
            swing.exact_angle_rad[i], swing.angle_rad[i], swing.force_n[i] / (peak(swing.force_n) or 1)
        )
        self.playhead.move_to(time_s)
        self.dot.set([swing.exact_angle_rad[i]], [swing.exact_rate_rad_s[i]])


def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(map(float, text.replace(",", " ").split()))
    except ValueError:
        raise InputError("The coefficients are not all numbers.", "Write them as in: 0, 0.1") from None

"""The first view: one press shakes the building. Also the live sine, listening, and hybrid tests."""

from PySide6.QtWidgets import QWidget

from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.class_display import ClassDisplay
from shaketable.ui.views.hybrid_controls import HybridControls
from shaketable.ui.views.run_display import LiveRunDisplay
from shaketable.ui.views.shake_modes import ListenControls, MotionControls, ShakeMode
from shaketable.ui.views.sine_controls import SINE_JOB, SineControls
from shaketable.ui.widgets.basic import Tabs, button, card, column, group, pages, row

MOTION, SINE, LISTEN, HYBRID = range(4)


class ShakeView(QWidget):
    """One button that starts the chosen mode, over the run in full or the class view of it."""

    def __init__(self, session: RigSession, motion: ChosenMotion) -> None:
        super().__init__()
        self._session = session
        self.go = button("", self._pressed, "go")
        self.motion = MotionControls(motion)
        self.sine = SineControls(session)
        self.listen = ListenControls(session)
        self.hybrid = HybridControls(motion)
        self._modes: list[ShakeMode] = [self.motion, self.sine, self.listen, self.hybrid]
        self.mode = Tabs([each.tab for each in self._modes])
        self._controls = pages(*self._modes)
        self.display = LiveRunDisplay(session)
        self.class_display = ClassDisplay(session)
        self._displays = pages(self.display, self.class_display)
        bar = card(row(self.go, (self._controls, 1), group(column(None, self.mode, None)), gap=14))
        self.setLayout(column(bar, (self._displays, 1)))
        self.mode.chosen.connect(self._refresh)
        self.hybrid.part_changed.connect(self._refresh)
        self.sine.curve_changed.connect(self._show_curve)
        session.changed.connect(self._suit_the_rig)
        session.rig_changed.connect(self._suit_the_rig)
        self._suit_the_rig()

    def show_class_view(self, shown: bool) -> None:
        """Show the run for the back row, or in full."""
        self._displays.setCurrentWidget(self.class_display if shown else self.display)
        self.motion.advice.setVisible(not shown)  # the class view says the same in large type
        self._show_curve()

    def _suit_the_rig(self) -> None:
        session = self._session
        one_port = session.port is not None and session.ports.sensors is None
        if not session.rig.sensors.traits.wired and one_port and not session.job:
            self.mode.choose(LISTEN)
        self._refresh()

    def _refresh(self) -> None:
        job = self._session.job
        mode = self._modes[self.mode.index]
        self._controls.setCurrentWidget(mode)
        for display in (self.display, self.class_display):
            display.invite("" if job else mode.invitation)
            display.expect_virtual(self.hybrid.masses if mode is self.hybrid else 0)
        self.mode.setEnabled(not job)
        for each in self._modes:
            each.setEnabled(not job or (each is self.sine and job == SINE_JOB))
        self.go.setText("■  Finish" if job == SINE_JOB else mode.verb)
        self.go.setEnabled(job in ("", SINE_JOB))
        self._show_curve()

    def _show_curve(self) -> None:
        shown = self.mode.index == SINE and self._session.job in ("", SINE_JOB)
        self.class_display.show_resonance(shown, self.sine.curve)

    def _pressed(self) -> None:
        if self._session.job == SINE_JOB:
            self.sine.finish()
        else:
            self._modes[self.mode.index].start()

"""The first view: one press shakes the building. Also the live sine, listening, hybrid tests and pushing by hand."""

from PySide6.QtWidgets import QWidget

from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.app.equipment import PHONES, UNASKED
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.class_display import ClassDisplay
from shaketable.ui.views.hybrid_controls import HybridControls
from shaketable.ui.views.run_display import LiveRunDisplay
from shaketable.ui.views.shake_by_hand import HandControls
from shaketable.ui.views.shake_modes import ListenControls, MotionControls, ShakeMode
from shaketable.ui.views.sine_controls import SineControls
from shaketable.ui.widgets.basic import Tabs, button, card, column, group, pages, row

MOTION, SINE, LISTEN, HYBRID, HAND = range(5)


class ShakeView(QWidget):
    """One button that starts the chosen mode, over the run in full or the class view of it."""

    def __init__(self, session: RigSession, motion: ChosenMotion) -> None:
        super().__init__()
        self._session = session
        self._for_class = False
        self._suited: tuple[int, ...] = ()
        self.go = button("", self._pressed, "go")
        self.motion = MotionControls(motion)
        self.sine = SineControls(session)
        self.listen = ListenControls(session)
        self.hybrid = HybridControls(motion)
        self.hand = HandControls(session)
        self._modes: list[ShakeMode] = [self.motion, self.sine, self.listen, self.hybrid, self.hand]
        self.mode = Tabs([each.tab for each in self._modes])
        self._controls = pages(*self._modes)
        self.display = LiveRunDisplay(session)
        self.class_display = ClassDisplay(session, self.hand.guide)
        self._displays = pages(self.display, self.class_display)
        bar = card(row(self.go, (self._controls, 1), group(column(None, self.mode, None)), gap=14))
        self.setLayout(column(bar, (self._displays, 1)))
        for signal in (self.mode.chosen, self.hybrid.part_changed, self.hand.guide.toggled):
            signal.connect(self._refresh)
        for signal in (self.sine.curve_changed, self.hand.curve_changed, session.traces_changed):
            signal.connect(self._show_curve)
        session.changed.connect(self._suit_the_rig)
        session.rig_changed.connect(self._suit_the_rig)
        self._suit_the_rig()

    @property
    def source(self) -> str:
        """Where the run on show came from, or "" if there is none."""
        return self._session.traces.manifest.source if self._session.traces else ""

    def show_class_view(self, shown: bool) -> None:
        """Show the run for the back row, or in full."""
        self._for_class = shown
        self.motion.advice.setVisible(not shown)  # the class view says the same in large type
        self._refresh()

    def _suit_the_rig(self) -> None:
        session = self._session
        if session.drives:
            suited = (MOTION, SINE, LISTEN, *((HYBRID,) if session.equipment is UNASKED else ()))
        else:
            suited = (HAND, LISTEN) if session.equipment is PHONES else (LISTEN, HAND)
        if suited != self._suited and not session.job:
            self._suited = suited
            self.mode.choose(suited[0])
        self._refresh()

    @property
    def _finishable(self) -> bool:
        return self._session.job == self._modes[self.mode.index].job or self.hand.guide.running

    def _refresh(self) -> None:
        job = self._session.job
        mode = self._modes[self.mode.index]
        if mode is not self.hand:
            self.hand.guide.stop()
        self.mode.offer(self._suited)
        self._controls.setCurrentWidget(mode)
        # Those who push have to read the metronome from across the room.
        self._displays.setCurrentWidget(self.class_display if self._for_class or mode is self.hand else self.display)
        self.hand.guide.setVisible(mode is self.hand)
        for display in (self.display, self.class_display):
            display.invite("" if job else mode.invitation)
            display.expect_virtual(self.hybrid.masses if mode is self.hybrid else 0)
        self.mode.setEnabled(not job)
        for each in self._modes:
            each.setEnabled(job in ("", each.job))
        self.go.setText("■  Finish" if self._finishable else mode.verb)
        self.go.setEnabled(not job or self._finishable)
        self._show_curve()

    def _show_curve(self) -> None:
        mode = self._modes[self.mode.index]
        if isinstance(mode, SineControls | HandControls) and self._session.job in ("", mode.job):
            self.class_display.show_resonance(mode.curve, by_hand=mode is self.hand)
        else:
            self.class_display.hide_resonance()

    def _pressed(self) -> None:
        mode = self._modes[self.mode.index]
        if self._finishable:
            mode.finish()
        else:
            mode.start()

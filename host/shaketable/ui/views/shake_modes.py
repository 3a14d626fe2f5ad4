"""The ways to start the table from the Shake view, each with its controls."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from shaketable.core.units import G_M_S2
from shaketable.motion import Plan
from shaketable.present.structure import protection_note
from shaketable.present.verdict import model_verdict
from shaketable.ui.app.chosen_motion import ChosenMotion, past_limits
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import TextLine, button, column, label, row
from shaketable.ui.widgets.dial import Dial, NumberBox
from shaketable.ui.widgets.theme import theme
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.listen import LONGEST_S, listen_on


class ShakeMode(QWidget):
    """The controls of one tab of the Shake view.

    Attributes:
        tab: The words on its tab.
        verb: The words on the large button, which calls `start`.
        invitation: What the empty axes say.
        job: The name of its job, if that goes on until `finish`.
    """

    tab = ""
    verb = ""
    invitation = ""
    job: str | None = None

    def start(self) -> None:
        """Start the job."""
        raise NotImplementedError

    def finish(self) -> None:
        """Complete a job that has no set end."""


class StrengthDial(Dial):
    """Sets the peak of the chosen motion. Its slider ends at the strongest that the rig allows."""

    def __init__(self, motion: ChosenMotion) -> None:
        super().__init__("Strength", "g", (0.0, 1.0), 0.3, (0.001, 20))
        self.turned.connect(lambda pga_g: motion.set_options(pga_g=pga_g, magnitude=None))

    def restyle(self) -> None:
        self.setMinimumWidth(12 * theme().em)  # or its name is cut short

    def show_plan(self, plan: Plan, strongest: Callable[[float], float]) -> None:
        """Show a plan's strength. ``strongest`` gives the most that is allowed, from that strength."""
        if not self.slider.isSliderDown():
            strength_g = plan.amplitude_scale * plan.motion.pga_m_s2 / G_M_S2
            self.usual = (0.0, strongest(strength_g))
            self.set(strength_g)


class MotionControls(ShakeMode):
    """The choice of motion and its strength, its summary, and the verdict on the last shake."""

    tab = "Motion"
    verb = "▶  Shake"
    invitation = "Press  ▶ Shake\nto see the measured motion\nand what it does to the building."

    def __init__(self, motion: ChosenMotion) -> None:
        super().__init__()
        self._motion = motion
        self.picker = motion.picker()
        self.strength = StrengthDial(motion)
        self.fit = button("Fit to the table", lambda: motion.change(fit=True))
        self.fit.hide()
        self.summary = TextLine(ink="ink", scale=1.0)
        self.advice = TextLine(lines=2, shrink=True)
        self._advise()
        words = column(self.summary, self.advice, gap=0)
        self.setLayout(row(self.picker, (self.strength, 2), self.fit, (words, 5), gap=12))
        motion.session.traces_changed.connect(self._advise)
        follow_when_shown(self, motion.session.rig_changed, self._advise)
        motion.previewed.connect(self._previewed)

    def start(self) -> None:
        self._motion.shake()

    def _advise(self) -> None:
        session = self._motion.session
        comparison = session.traces.comparison if session.traces else None
        if comparison is not None and comparison.has_model and comparison.run.manifest.motion is not None:
            self.advice.set(model_verdict(comparison, in_use=session.rig).text)
        else:
            self.advice.set(protection_note(session.rig))

    def _previewed(self) -> None:
        preview = self._motion.preview
        self.fit.setVisible(preview is not None and not preview.plan.check.ok and not self._motion.request.fit)
        if preview is None:
            self.summary.set(self._motion.problem, "danger")
            return
        plan = preview.plan
        if not self._motion.previewing:
            self.strength.show_plan(plan, plan.check.strongest)
        if self._motion.session.rig.building.full_scale:
            words = "A full-scale building cannot be shaken. Its drift is predicted under Building."
            self.summary.set(words, "warning")
        elif not plan.check.ok:
            self.summary.set(past_limits(plan), "danger")
        else:
            scaled = "" if (plan.time_scale, plan.amplitude_scale) == (1, 1) else ", scaled"
            size = f"{plan.check.peak_g:.2g} g for {plan.duration_s:.0f} s"
            self.summary.set(f"{size}{scaled}, within the limits", "ink")


class ListenControls(ShakeMode):
    """How long to listen, and whether to wait for a jolt."""

    tab = "Listen"
    verb = "●  Listen"
    invitation = "Press  ● Listen,\nthen move the table or the building\nby hand or by crank."

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self.seconds = NumberBox(1, LONGEST_S, "s", whole=True)
        self.seconds.setValue(30)
        self.level = NumberBox(0.001, 8, "g")
        self.level.setValue(0.05)
        self.level.setEnabled(False)
        self.trigger = QCheckBox("Wait for a jolt of")
        self.trigger.toggled.connect(self.level.setEnabled)
        about = TextLine("It only records.")
        self.setLayout(row(label("Record", wrap=False), self.seconds, self.trigger, self.level, (about, 1)))

    def start(self) -> None:
        session = self._session
        if not session.require_sensors():
            return
        seconds = self.seconds.value()
        trigger_g = self.level.value() if self.trigger.isChecked() else None
        session.start_table_job(
            "Listening",
            lambda connection: listen_on(connection, seconds, trigger_g=trigger_g, progress=session.progress),
        )

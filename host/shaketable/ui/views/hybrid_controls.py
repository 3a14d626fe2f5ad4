"""The Shake view's mode for hybrid tests."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent

from shaketable.core.errors import InputError
from shaketable.present.hybrid import hybrid_results, virtual_words
from shaketable.rig import Rig
from shaketable.rig.virtual import USUAL_VIRTUAL_PARTS
from shaketable.runs import Run
from shaketable.substructuring.plan import HybridPlan, calibration_advice
from shaketable.ui.app.chosen_motion import ChosenMotion, past_limits
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.shake_modes import ShakeMode, StrengthDial
from shaketable.ui.widgets.basic import TextLine, choice, column, row
from shaketable.ui.widgets.notices import explain
from shaketable.workflows.connection import Connection
from shaketable.workflows.hybrid import hybrid_on, plan_request

_OWN = "The rig's own"


class HybridControls(ShakeMode):
    """The ground's motion and its strength, the virtual part, and how the last test went."""

    tab = "Hybrid"
    verb = "▶  Shake"
    invitation = "Press  ▶ Shake\nThe table plays the soil or the storeys below,\nand the building pushes back on them."
    part_changed = Signal()

    def __init__(self, motion: ChosenMotion) -> None:
        super().__init__()
        self._motion = motion
        self._session = motion.session
        self._latest = LatestTask(self._session.tasks, self._previewed, self._refused)
        self.picker = motion.picker()
        self.part = choice((), lambda _: self._part_chosen(), letters=9)
        self.part.setAccessibleName("Virtual part")
        self.strength = StrengthDial(motion)
        self.summary = TextLine(ink="ink", scale=1.0, shrink=True)
        self.advice = TextLine(lines=2, shrink=True)
        words = column(self.summary, self.advice, gap=0)
        self.setLayout(row(self.picker, self.part, (self.strength, 2), (words, 5), gap=12))
        motion.previewed.connect(self._preview)
        self._session.rig_changed.connect(self._list_parts)
        self._session.traces_changed.connect(self._advise)
        self._list_parts()

    @property
    def masses(self) -> int:
        """Of the chosen virtual part."""
        if sized := USUAL_VIRTUAL_PARTS.get(self.part.currentText()):
            return sized.storeys
        own = self._session.rig.virtual
        return len(own.mass_kg) if own else 0

    def start(self) -> None:
        request = self._motion.request
        session = self._session
        part = self.part.currentText()

        def work(connection: Connection) -> Run:
            plan = plan_request(request, _standing_on(part, connection.rig))
            session.plan = plan.on_table
            if not plan.check.ok:
                raise InputError(f"{past_limits(session.plan)} Nothing has moved.", plan.check.cure)
            return hybrid_on(connection, plan, progress=session.progress)

        session.start_table_job("Shaking", work)

    def showEvent(self, event: QShowEvent) -> None:
        self._preview()

    def _list_parts(self) -> None:
        names = [_OWN, *USUAL_VIRTUAL_PARTS] if self._session.rig.virtual else list(USUAL_VIRTUAL_PARTS)
        if len(names) != self.part.count():
            self.part.clear()
            self.part.addItems(names)
        self.part_changed.emit()

    def _part_chosen(self) -> None:
        self._session.show(None)
        self.part_changed.emit()
        self._preview()

    def _preview(self) -> None:
        if self.isVisible():
            request = self._motion.request
            rig = self._session.rig
            part = self.part.currentText()
            self._latest.ask(lambda: plan_request(request, _standing_on(part, rig)))
            self._advise()

    def _previewed(self, plan: HybridPlan) -> None:
        if not self._latest.working:
            self.strength.show_plan(plan.ground, plan.strongest)
        if not plan.check.ok:
            self.summary.set(past_limits(plan.on_table), "danger")
        elif plan.rig.virtual is not None:
            self.summary.set(f"Virtual: {virtual_words(plan.rig.virtual)}", "ink")

    def _refused(self, error: Exception) -> None:
        self.summary.set(explain(error).text, "danger")

    def _advise(self) -> None:
        session = self._session
        comparison = None if session.traces is None else session.traces.comparison
        results = None if comparison is None else hybrid_results(comparison)
        if results is not None and comparison is not None and comparison.run.outcome == "completed":
            self.advice.set(results.line, "faint")
        elif calibration_advice(session.rig, session.connection.source if session.connection else ""):
            self.advice.set("Calibrate first: a hybrid test relies on the model.", "warning")
        else:
            self.advice.set("")


def _standing_on(part: str, rig: Rig) -> Rig:
    if part == _OWN:
        return rig
    return rig.model_copy(update={"virtual": USUAL_VIRTUAL_PARTS[part].under(rig.building)})

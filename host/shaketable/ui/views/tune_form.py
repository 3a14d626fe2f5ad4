"""Tuning the drive for the chosen motion."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shaketable.core.messages import joined
from shaketable.motion.tuning import DEFAULT_SHAKES
from shaketable.present.tuning import tuning_verdict
from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog
from shaketable.ui.widgets.notices import Notice
from shaketable.workflows.connection import Connection
from shaketable.workflows.tune import TuneResult, tune_on

_ABOUT = (
    "A stretchy belt or a heavy building keeps the table from following its motion. Tuning plays a gentle probe and "
    "then the motion several times, and corrects the drive after each. The table moves throughout.\n\n"
    "The tuned motion suits only this table with this building on it."
)


def ask_to_tune(parent: QWidget, motion: ChosenMotion, watch: Callable[[Callable[[], object]], object]) -> None:
    """Ask, tune while ``watch`` shows the shakes, and make the tuned motion the chosen one."""
    session = motion.session
    request = motion.request
    shakes = NumberBox(3, 20, whole=True)
    shakes.setValue(DEFAULT_SHAKES)

    def start() -> None:
        most = round(shakes.value())

        def work(connection: Connection) -> tuple[TuneResult, Path | None]:
            result = tune_on(connection, request.plan(connection.rig), shakes=most, progress=session.progress)
            return result, result.save() if result.motion else None

        watch(lambda: session.start_table_job("Tuning", work, lambda outcome: done(*outcome)))

    def done(result: TuneResult, saved: Path | None) -> None:
        words = [result.reason, *result.warnings]
        if saved is not None and result.outcome == "completed":
            motion.choose(saved)
            words = [
                tuning_verdict(result).text,
                *words,
                f"Shake now plays the tuned motion, which is kept as {saved}.",
            ]
            session.notify(Notice(joined(" ", words), "warning" if result.warnings else "good"))
        else:
            session.notify(Notice(joined(" ", words), "danger" if result.outcome == "fault" else "info"))

    FormDialog(parent, session, "Tune the drive", _ABOUT, {"Most shakes": shakes}, "Tune: the table moves", start)

"""The forms of the Runs view."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from shaketable.analysis.comparison import Comparison
from shaketable.core.errors import InputError
from shaketable.present.blind import typed_predictions
from shaketable.present.side_by_side import motions_differ
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.rig_pickers import on_table_in_use
from shaketable.ui.widgets.basic import choice
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog, save_file
from shaketable.ui.widgets.notices import Notice

_KINDS = {
    ".html": "Report",
    ".csv": "Spreadsheet",
    ".mat": "MATLAB",
    ".npz": "numpy",
    ".png": "Picture",
}


def ask_to_export(parent: QWidget, session: RigSession, comparisons: Sequence[Comparison]) -> None:
    """Ask for the kind of file, a report's title and author, and then where to save it."""
    first = comparisons[0]
    endings = list(_KINDS) if len(comparisons) == 1 else [".html"]
    several = "Predicted against measured" if motions_differ(comparisons) else "Before and after"
    title = QLineEdit(first.run.plain_name if len(comparisons) == 1 else several)
    predicted = QLineEdit(placeholderText="Optional: roof mm/g for each run, as 12.5/0.8; 20/1.3")
    author = QLineEdit(first.run.manifest.group, placeholderText="Your name, or your group's")

    def kind_chosen(index: int) -> None:
        for field in (title, author, predicted):
            field.setEnabled(endings[index] == ".html")

    kind = choice([f"{_KINDS[ending]} ({ending})" for ending in endings], kind_chosen)

    def ask_where() -> None:
        ending = endings[kind.currentIndex()]
        heading = title.text()
        by = author.text()
        typed = typed_predictions(predicted.text())

        def write(path: Path) -> None:
            from shaketable.present.export import export
            from shaketable.present.html.run_report import write_report

            if len(comparisons) > 1 or path.suffix.lower() == ".html":
                write_report(comparisons, path, title=heading, author=by, predicted=typed, overwrite=True)
            else:
                export(first.run, path, first.rig, highpass_hz=first.fixed_highpass_hz, overwrite=True)

        save_file(parent, session, "Export", first.run.folder.name + ending, f"{_KINDS[ending]} (*{ending})", write)

    fields: dict[str, QWidget] = {"Kind": kind, "Title": title, "Author": author, "Our predictions": predicted}
    words = "A report is one web page with its pictures inside, to print or to hand in."
    FormDialog(parent, session, "Export", words, fields, "Save…", ask_where)


def ask_for_model(parent: QWidget, session: RigSession, comparison: Comparison) -> None:
    """Ask for a tower's mass and height, and use the one-storey model that has the run's frequency and damping."""
    mass = NumberBox(0, 1000, "kg")
    height = NumberBox(10, 10_000, "mm")
    height.setValue(round(1000 * sum(comparison.run.rig.building.heights_m)))

    def act() -> None:
        if not mass.value():
            raise InputError("the mass is needed.", "Weigh the roof with its load and its sensor.")
        rig = comparison.one_storey_rig(mass.value(), height.value() / 1000)
        session.set_rig(on_table_in_use(session, rig))
        stiffness = rig.building.storey_stiffness_n_per_m[0]
        words = (
            f"A one-storey model of {stiffness:.3g} N/m is in use. Shake again to test it, and save it under Building."
        )
        session.notify(Notice(words, "good"))

    words = (
        "The model is one mass on a spring, with the frequency and damping that this run measured. "
        "It replaces the building in use. Weigh the roof with its load and its sensor."
    )
    FormDialog(parent, session, "Make a model", words, {"Mass": mass, "Height": height}, "Make a model", act)

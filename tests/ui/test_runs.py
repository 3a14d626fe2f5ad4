"""A lecturer's runs: marked, found, compared, reported and binned."""

import math

import pytest
from PySide6.QtCore import QFile, Qt
from PySide6.QtTest import QTest

from shaketable.runs import open_run
from support.window import wait


@pytest.fixture(scope="module")
def lecturer(opened, tmp_path_factory):
    """Group 1 has shaken the bare frame, and group 2 the frame with a damper."""
    with opened(tmp_path_factory.mktemp("runs")) as teacher:
        teacher.window.chosen.set_options(duration_s=5)
        for group, rig in (("Group 1", "classroom-3"), ("Group 2", "damper-3")):
            teacher.go("Runs")
            teacher.type(teacher.window.runs.group, group)
            teacher.session.open_rig(rig)
            teacher.go("Shake")
            teacher.press("Shake")
        teacher.go("Runs")
        yield teacher


def click_run(teacher, row):
    listing = teacher.window.runs.list
    spot = listing.visualItemRect(listing.item(row)).center()
    QTest.mouseClick(listing.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    teacher.settle()


def test_a_run_is_renamed_and_found(lecturer):
    runs = lecturer.window.runs
    assert [entry.group for entry in runs.entries] == ["Group 2", "Group 1"]
    assert "with a damper" in runs.list.item(0).text()
    click_run(lecturer, 1)
    lecturer.press("Rename…")
    lecturer.type(lecturer.dialog.fields["Name"], "=A1 <b>")
    lecturer.type(lecturer.dialog.fields["Notes"], "A screw was loose")
    lecturer.press("Rename")
    assert runs.list.currentItem().text().startswith("Group 1: =A1 <b>\n") and runs.list.currentRow() == 1
    assert "A screw was loose" in lecturer.reads() and open_run(runs.shown[0].folder).name == "=A1 <b>"
    lecturer.type(runs.run_list.search, "group 2")
    assert runs.list.count() == 1 and runs.shown[0].manifest.group == "Group 2"
    lecturer.type(runs.run_list.search, "nobody")
    assert not runs.shown and "No run has all" in lecturer.reads() and not lecturer.button("Delete…").isEnabled()
    runs.run_list.search.clear()
    lecturer.settle()


def test_two_runs_go_from_before_to_after_into_a_report(lecturer, tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr(
        "shaketable.present.html.run_report.write_report", lambda runs, path, **options: written.append((runs, options))
    )
    runs = lecturer.window.runs
    click_run(lecturer, 0)
    lecturer.press("Floors")
    assert runs.floors.overlay.strips[0].name.text() == "Base shear, N"
    lecturer.press("Traces")
    lecturer.pick(runs.beside, "Group 1")
    assert [each.manifest.group for each in runs.shown] == ["Group 1", "Group 2"]
    summary = runs.run_pair.summary.text()
    assert "its rms fell by" in summary and "It rang on" in summary
    lecturer.press("Swap")
    assert "its rms rose by" in lecturer.reads()
    lecturer.press("Swap")
    lecturer.press("Export…")
    lecturer.type(lecturer.dialog.fields["Title"], "Our damper")
    lecturer.type(lecturer.dialog.fields["Author"], "Both groups")
    lecturer.press("Save…")
    lecturer.file(tmp_path / "report.html")
    ((comparisons, options),) = written
    assert [each.run.manifest.group for each in comparisons] == ["Group 1", "Group 2"]
    assert (options["title"], options["author"]) == ("Our damper", "Both groups")
    lecturer.pick(runs.beside, "nothing")


def test_a_run_is_deleted_only_into_the_bin(lecturer, tmp_path, monkeypatch):
    runs = lecturer.window.runs
    click_run(lecturer, 0)
    folder = runs.shown[0].folder

    class NoBin(QFile):
        def moveToTrash(self):
            return False

    class Bin(QFile):
        def moveToTrash(self):
            return self.rename(str(tmp_path / "bin"))

    monkeypatch.setattr("shaketable.ui.views.run_list.QFile", NoBin)
    lecturer.press("Delete…")
    lecturer.press("Move to the bin")
    assert "left as it is" in lecturer.reads(lecturer.dialog) and open_run(folder).samples
    monkeypatch.setattr("shaketable.ui.views.run_list.QFile", Bin)
    lecturer.press("Move to the bin")
    assert not folder.exists() and open_run(tmp_path / "bin").samples
    assert [entry.group for entry in runs.entries] == ["Group 1"] and runs.shown[0].manifest.group == "Group 1"


def test_a_run_gives_a_model_of_one_storey(lecturer):
    click_run(lecturer, 0)
    lecturer.menu("Use", "Make a model")
    lecturer.press("Make a model")
    assert "mass is needed" in lecturer.reads(lecturer.dialog)
    lecturer.type(lecturer.dialog.fields["Mass"], 0.5)
    lecturer.press("Make a model")
    assert lecturer.session.rig.building.stiffness_n_per_m == pytest.approx(
        [0.5 * (2 * math.pi * 2.957) ** 2], rel=0.04
    )


def test_a_tower_with_no_model_has_its_floors_and_can_be_compared(lecturer):
    lecturer.session.open_rig("tower")
    lecturer.go("Shake")
    lecturer.press("Shake")
    lecturer.go("Runs")
    runs = lecturer.window.runs
    lecturer.press("Floors")
    assert (runs.floors.table.rowCount(), runs.floors.table.columnCount()) == (1, 3)
    assert "Base shear needs" in lecturer.reads()
    lecturer.pick(runs.beside, "Group 1")
    assert "not the same place" in lecturer.reads()


def test_tuning_makes_a_soft_table_follow(lecturer):
    lecturer.session.open_rig("soft-belt")
    lecturer.window.chosen.set_options(pga_g=0.15, duration_s=4)
    lecturer.go("Motion")
    wait(lecturer.button("Tune…").isEnabled)
    lecturer.press("Tune…")
    lecturer.type(lecturer.dialog.fields["Most shakes"], 3)
    lecturer.press("Tune: the table moves")
    assert "nrmse fell from" in lecturer.notice
    assert lecturer.window.chosen.preview.plan.motion.drive_m is not None

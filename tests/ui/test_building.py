"""Edits of the building do what they say, and leave the table alone."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from shaketable.rig import load_rig, save_rig
from shaketable.rig.sides import table_side
from shaketable.sim.as_built import built_frame
from shearframe import modes
from support.calibrating import shorten_sweeps
from support.window import focus, wait

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def shared(opened, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("building")) as teacher:
        yield teacher


@pytest.fixture
def teacher(shared):
    shared.session.open_rig("classroom-3")
    shared.session.notify(None)
    shared.go("Building")
    shared.press("Frame")
    return shared


def type_in_grid(teacher, row, column, text):
    grid = teacher.window.building.editor.grid
    focus(teacher.window.building.editor.floors.box)
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualItemRect(grid.item(row, column)).center())
    editor = wait(lambda: next((each for each in grid.findChildren(QLineEdit) if each.isVisible()), None), 5)
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    wait(lambda: True)
    teacher.settle()


def test_all_storeys_shows_the_range_and_the_grid_each_value(teacher):
    editor = teacher.window.building.editor
    mass = editor.dials["mass_kg"].box
    assert mass.text() == "0.3–0.35 kg"
    before = teacher.session.rig
    focus(mass)
    QTest.keyClick(mass, Qt.Key.Key_Tab)
    assert teacher.session.rig is before and mass.text() == "0.3–0.35 kg"
    type_in_grid(teacher, 0, 2, "812,5")
    assert teacher.session.rig.building.stiffness_n_per_m == (650, 650, 812.5)
    assert editor.dials["stiffness_n_per_m"].box.text() == "650–812.5 N/m"
    for wrong in ("heavy", "-1", "nan", "1,200"):
        type_in_grid(teacher, 2, 1, wrong)
        assert "Not changed" in teacher.reads() and editor.grid.item(2, 1).text() == "0.35"
    teacher.type(mass, 0.325)
    assert teacher.session.rig.building.mass_kg == (0.325,) * 3 and mass.text() == "0.325 kg"


def test_undo_takes_back_one_edit_and_a_drag_is_one(teacher):
    dials = teacher.window.building.editor.dials
    teacher.type(dials["height_m"].box, 151)
    taller = teacher.session.rig
    assert taller.simulated == load_rig().simulated
    slider = dials["stiffness_n_per_m"].slider
    handle = slider.rect().center()
    QTest.mousePress(slider, LEFT, pos=handle)
    for step in (20, 40, 60):
        QTest.mouseMove(slider, handle + QPoint(step, 0))
    QTest.mouseRelease(slider, LEFT, pos=handle + QPoint(60, 0))
    stiffer = teacher.session.rig
    assert stiffer.building.stiffness_n_per_m[0] > 900
    teacher.press("Undo")
    assert teacher.session.rig == taller
    teacher.press("Undo")
    assert teacher.session.rig == load_rig() and not teacher.notice
    teacher.press("Redo")
    teacher.press("Redo")
    assert teacher.session.rig == stiffer


def test_no_building_changes_a_checked_table(teacher, tmp_path):
    channels = [
        {"level": level, "mux_channel": 7 - i, "gain": 1 + i / 100}
        for i, level in enumerate(("table", "floor1", "floor3"))
    ]
    checked = load_rig().updated({"table": {"stroke_mm": 45}, "sensors": {"channels": channels}})
    save_rig(checked.with_wiring_passed("simulated"), tmp_path / "ours.toml")
    teacher.drop(tmp_path / "ours.toml")
    ours = teacher.session.rig
    view = teacher.window.building
    teacher.type(view.editor.floors.box, 2)
    assert "Wired but not read: the sensor for floor 3" in teacher.reads()
    teacher.type(view.editor.floors.box, 3)
    assert teacher.session.rig.channels == ours.channels and teacher.session.rig.building.mass_kg == (0.35, 0.35, 0.3)
    for name in ("tower", "isolated-3", "columns-3"):
        teacher.pick(view.rigs.box, f"{name}:")
        assert teacher.session.rig.building == load_rig(name).building
    assert table_side(teacher.session.rig) == table_side(ours) and teacher.session.rig.wiring_passed("simulated")


def test_a_new_building_is_named_and_saved(teacher, tmp_path):
    teacher.press("New…")
    fields = teacher.dialog.fields
    fields["Name"].clear()
    teacher.press("Create")
    assert "needs a name" in teacher.reads(teacher.dialog)
    teacher.type(fields["Name"], "=A1 <b>")
    teacher.type(fields["Storeys"], 2)
    teacher.press("Create")
    teacher.press("Rename…")
    teacher.type(teacher.dialog.fields["Description"], "Straws and tape")
    teacher.press("Rename")
    teacher.press("Save…")
    teacher.file(tmp_path / "straws.toml")
    saved = load_rig(tmp_path / "straws.toml")
    assert (saved.name, saved.description, saved.building.floors) == ("=A1 <b>", "Straws and tape", 2)
    assert teacher.window.building.rigs.box.currentText() == "=A1 <b>"


def test_a_tower_with_no_model_can_be_given_its_height(teacher):
    teacher.pick(teacher.window.building.rigs.box, "tower")
    assert "sways 100 mm" in teacher.reads()
    teacher.press("Height")
    teacher.type(teacher.window.building.no_model.height_mm, 600)
    assert teacher.session.rig.building.heights_m == (0.6,) and "25 % of its height" in teacher.reads()


def test_a_calibrated_model_keeps_a_damper_and_asks_before_it_replaces_a_building(teacher, monkeypatch):
    shorten_sweeps(monkeypatch)
    session = teacher.session
    teacher.press("Devices")
    teacher.press("Weaken a storey in secret…")
    teacher.type(teacher.dialog.fields["Storey"], 2)
    teacher.press("Weaken")
    assert session.rig.building == load_rig().building
    teacher.go("Calibrate")
    teacher.press("Calibrate")
    fitted = session.rig.building.stiffness_n_per_m
    assert fitted == pytest.approx([540, 0.8 * 570, 730], rel=0.01)
    assert session.traces is None  # the sweeps against the old model would look like a failure
    dots = teacher.window.calibrate.stiffness.shapes.chart.panels[0].layers[-1].x
    true_shape = modes(built_frame(session.rig)).shapes[0]
    assert dots / dots[-1] == pytest.approx(true_shape, abs=0.02)

    teacher.go("Building")
    teacher.press("Undo")
    teacher.press("Tuned mass damper")
    damper = session.rig.building.frame().damper
    teacher.go("Calibrate")
    teacher.press("Use this model")
    assert teacher.dialog is None and teacher.button("✓ In use")
    assert (session.rig.building.stiffness_n_per_m, session.rig.building.frame().damper) == (fitted, damper)

    teacher.go("Building")
    teacher.pick(teacher.window.building.rigs.box, "vshaker")
    teacher.go("Calibrate")
    teacher.press("Use this model")
    assert "has 5 storeys" in teacher.reads(teacher.dialog)
    teacher.press("Cancel")
    assert session.rig.building.floors == 5
    teacher.press("Use this model")
    teacher.press("Replace the building")
    assert session.rig.building.stiffness_n_per_m == fitted


def test_the_dials_show_what_fitting_did(teacher):
    teacher.go("Motion")
    view = teacher.window.motion
    teacher.pick(view.picker, "Sine")
    teacher.type(view.controls["frequency_hz"].box, 0.3)
    teacher.type(view.controls["duration_s"].box, 30)
    teacher.press("Fit to the table")
    applied = teacher.window.chosen.preview.plan.time_scale
    assert applied < 0.7 and view.time_scale.value == pytest.approx(applied, rel=1e-3)
    teacher.press("Fit to the table")
    assert view.time_scale.value == 1
    teacher.pick(view.picker, "Earthquake")
    teacher.type(view.controls["pga_g"].box, 1.5)
    teacher.press("Fit to the table")
    played_g = teacher.window.chosen.preview.plan.check.peak_g
    assert played_g < 1 and view.controls["pga_g"].value == pytest.approx(played_g, rel=0.05)
    teacher.window.chosen.choose("quake")

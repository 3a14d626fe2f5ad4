"""Setting a table up with no rig file."""

import re

import pytest
from PySide6.QtWidgets import QComboBox

from shaketable.rig import load_rig
from support.miswired import scrambled, true_wiring, wiring
from support.window import wait


@pytest.fixture(scope="module")
def shared(opened, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("connect")) as teacher:
        yield teacher


@pytest.fixture
def teacher(shared):
    shared.session.open_rig("classroom-3")
    shared.session.notify(None)
    shared.go("Connect")
    return shared


def test_the_form_counts_only_once_it_is_applied(teacher):
    teacher.press("3  Settings")
    controls = teacher.window.setup.settings.controls
    teacher.type(controls["stroke_mm"], "32,5")
    teacher.type(controls["drift_ratio"], 10)
    teacher.press("Limit switches")
    assert teacher.session.rig == load_rig()
    teacher.press("Apply")
    changes = {"table": {"stroke_mm": 32.5, "switches": False}, "aborts": {"drift_ratio": 0.1}}
    assert teacher.session.rig == load_rig().updated(changes) and "no limit switches" in teacher.reads()
    teacher.type(controls["steps_per_mm"], 0.01)
    teacher.press("Apply")
    assert "Not changed" in teacher.reads() and teacher.session.rig.table.steps_per_mm == 80
    teacher.press("Cancel")
    assert controls["steps_per_mm"].value() == 80


def test_another_table_keeps_the_building(teacher):
    teacher.session.open_rig("vshaker")
    box = next(each for each in teacher.window.setup.findChildren(QComboBox) if each.accessibleName() == "Table")
    teacher.pick(box, "printer")
    assert teacher.session.rig.table == load_rig("printer").table and teacher.session.rig.building.floors == 5


def test_sensors_are_read_live_and_placed_in_plain_words(teacher):
    teacher.press("4  Sensors")
    panel = teacher.window.setup.sensors
    assert "0x" not in teacher.reads()
    teacher.press("Start the readings", settle=False)
    wait(lambda: len(re.findall(r"shakes by ±0\.\d\d g", teacher.reads())) == 4, 30)
    teacher.press("3  Settings")
    assert not teacher.session.job and not teacher.notice and not list(teacher.session.runs_folder.glob("*/*.json"))

    teacher.press("4  Sensors")
    teacher.pick(panel.rows[3].place, "Floor 1")
    assert [each.mux_channel for each in teacher.session.rig.channels] == [0, 3, 2, 1]
    teacher.press("Show the wiring")
    panel.rows[1].details.findChildren(type(panel.add))[0].click()
    teacher.pick(teacher.dialog.fields["Part"], "Analog")
    teacher.pick(teacher.dialog.fields["Plugged into"], "A2")
    teacher.press("Apply")
    assert wiring(teacher.session.rig.channels)["floor1"] == ("analog", None, 2, "x") and "pin A2" in teacher.reads()


def test_the_belt_off_test_waits_for_the_belt_and_takes_stop_as_its_last_pass(teacher):
    teacher.press("5  Belt-off test")
    assert not teacher.button("Start: the motor turns").isEnabled()
    teacher.press("The belt is off")
    teacher.press("Start: the motor turns")
    teacher.press("Start: the motor turns")
    assert "✓  Silent computer" in teacher.reads()
    teacher.press("Start: the motor turns")
    assert "Nothing stopped the motor" in teacher.reads() and "every way" not in teacher.reads()

    def press_stop(stage, fraction):
        teacher.session.stop()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(teacher.session, "progress", press_stop)
        teacher.press("Start: the motor turns")
    assert "every way" in teacher.reads() and "Nothing stopped" not in teacher.reads()


def test_the_wiring_checks_corrections_are_in_use_at_once_and_its_pass_stays(teacher, tmp_path):
    session = teacher.session
    miswired = scrambled(load_rig(), 2)
    session.set_rig(miswired)
    teacher.press("6  Wiring check")
    assert "has not passed" in teacher.reads()
    for words in ["Check"] * 3 + ["Check: the table moves"] * 3:
        teacher.press(words)
    assert wiring(session.rig.channels) == true_wiring(miswired) != wiring(miswired.channels)

    teacher.go("Building")
    teacher.pick(teacher.window.building.rigs.box, "columns-3")
    teacher.go("Connect")
    teacher.press("Save the corrections…")
    teacher.file(tmp_path / "ours.toml")
    assert "has passed" in teacher.reads() and "✎  Floor order" in teacher.reads()
    assert load_rig(tmp_path / "ours.toml").wiring_passed("simulated")

    teacher.press("3  Settings")
    teacher.type(teacher.window.setup.settings.controls["steps_per_mm"], 40)
    teacher.press("Apply")
    teacher.press("6  Wiring check")
    assert "changed since the wiring check" in teacher.reads() and "Step 1 of" in teacher.reads()

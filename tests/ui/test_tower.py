"""The window with no model, and with one that is more than a plain frame."""

from shaketable import load_rig
from shaketable.present.structure import structure_table
from support.window import wait


def test_a_tower_with_no_model_shows_what_the_report_does(teacher):
    teacher.session.open_rig("tower")
    teacher.settle()
    teacher.press("Shake")
    wait(lambda: "Natural frequency: 4.21 Hz" in teacher.reads())
    for _, cell in structure_table(teacher.session.traces.comparison).texts:
        assert f": {cell}" in teacher.reads()


def test_the_building_view_tells_of_joints_and_amplitude(teacher):
    curve = {"sway_m": [0.001, 0.04], "frequency_factor": [1.03, 0.99], "damping_factor": [0.5, 1.2]}
    teacher.session.set_rig(load_rig().updated({"building": {"joint_ratio": 30, "amplitude": curve}}))
    teacher.go("Building")
    wait(lambda: "joint ratio of 30" in teacher.reads())
    assert "grows from 1 to 40 mm" in teacher.reads()

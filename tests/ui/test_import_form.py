import numpy as np

from shaketable.runs import open_run
from shaketable.ui.widgets.theme import theme
from support.calibrating import shorten_sweeps
from support.logs import building, csv
from support.records import peer, saved, shaking
from support.window import inked

T = np.arange(0, 22, 0.01)


def test_columns_that_say_nothing_are_seen_and_chosen(teacher, tmp_path):
    accel = building()(T)
    path = saved(csv("t,oben,Strom,unten", T, 100 * accel[:, 3], np.sin(T), 100 * accel[:, 0])).absolute()
    teacher.go("Runs")
    teacher.press("Import…")
    teacher.file(path)
    form = teacher.dialog
    teacher.pick(form.building, "classroom-3")
    time, roof, other, table = form.columns.rows[path]
    assert [row.word for row in (time, roof, other, table)] == ["time", "skip", "skip", "skip"]
    teacher.pick(roof.level, "roof")
    teacher.pick(table.level, "table")
    assert "unit" in form.problem.text()
    teacher.pick(table.unit, "cm/s2")
    assert roof.unit.currentText() == "cm/s2" and not form.problem.isVisible()
    assert np.any(inked(roof.trace, theme().measured)) and not np.any(inked(other.trace, theme().measured))
    teacher.press("Import")
    run = open_run(next(tmp_path.glob("*record*/")))
    assert run.levels == ("table", "floor3")
    np.testing.assert_allclose(run.raw, accel[:, [0, 3]], atol=1e-5)


def test_a_record_is_offered_again_by_event_and_station(opened, tmp_path):
    path = saved(peer(shaking(300))).absolute()
    with opened(tmp_path) as teacher:
        teacher.drop(path)
    with opened(tmp_path) as teacher:
        teacher.go("Motion")
        view = teacher.window.motion
        teacher.pick(view.picker, "Nowhere 2003, Test Site")
        assert "Nowhere 2003, Test Site, 090" in view.traces.chart.panels[0].note


def test_a_tower_is_weighed_before_the_table_shakes_it(teacher, monkeypatch):
    shorten_sweeps(monkeypatch)
    teacher.session.open_rig("tower")
    teacher.go("Calibrate")
    teacher.window.calibrate.go.click()
    teacher.settle()
    assert not teacher.session.job
    teacher.dialog.fields["Floor 1"].setText("400 g")
    teacher.press("Use these masses")
    teacher.press("Replace the building")
    np.testing.assert_allclose(teacher.session.rig.building.stiffness_n_per_m, 280, rtol=0.01)


def test_logs_are_imported_and_fitted_from_calibrate(teacher):
    path = saved(csv("t,table (m/s2),floor1 (m/s2),floor2 (m/s2),roof (m/s2)", T, building()(T))).absolute()
    teacher.go("Calibrate")
    teacher.press("Import logs…")
    teacher.file(path)
    assert [row.word for row in teacher.dialog.columns.rows[path]] == ["time", "table", "floor1", "floor2", "floor3"]
    teacher.press("Import")
    assert teacher.notice.startswith("Imported.")  # with what was assumed, which the fit must not remove
    form = teacher.dialog
    for box, mass in zip(form.fields.values(), ("700", "0,7", "600 g"), strict=True):
        box.setText(mass)
    teacher.press("Use these masses")
    assert "grams" in form.problem.text()
    form.fields["Floor 1"].setText("700 g")
    teacher.press("Use these masses")
    found = teacher.window.calibrate.stiffness.result.calibration
    assert not open_run(found.run_dir).rig.building.described
    np.testing.assert_allclose(found.stiffness_n_per_m, 1300, rtol=0.01)  # twice the masses that 650 N/m was made with
    teacher.press("Use this model")
    teacher.press("Replace the building")
    assert teacher.session.rig.building.mass_kg == (0.7, 0.7, 0.6)


def test_a_length_declares_a_displacement(teacher, tmp_path):
    sway_mm = np.outer(np.sin(2 * np.pi * T), [5, 8])
    path = saved(csv("t,x,y", T, sway_mm)).absolute()
    teacher.go("Runs")
    teacher.press("Import…")
    teacher.file(path)
    _, table, roof = teacher.dialog.columns.rows[path]
    teacher.pick(table.level, "table")
    teacher.pick(roof.level, "roof")
    teacher.pick(table.unit, "mm, displacement")
    teacher.press("Import")
    run = open_run(next(tmp_path.glob("*record*/")))
    true_m = np.outer(np.sin(2 * np.pi * run.time_s), [0.005, 0.008])
    np.testing.assert_allclose(run.displacement_m, true_m, atol=2.5e-5)

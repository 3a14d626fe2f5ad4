"""Each view's own job, on a simulated rig that ignores the clock."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.ui.widgets.theme import theme
from shearframe import respond
from support import logs
from support.window import focus, inked, pixels, wait

LESSON = """
format = 1
title = "One pulse"
minutes = 1
introduction = "A single push."
explanation = "The lowest storey carries every floor."

[question]
text = "Which storey drifts most?"
choices = [{ text = "The lowest", when = "swing > 0" }, { text = "The highest", when = "swing <= 0" }]

[[steps]]
name = "pulse"
title = "Push"
text = "The table jerks once."
do = "shake"
motion = { kind = "pulse" }

[[results]]
name = "swing"
label = "Ringing"
value = "pulse.ringing_s"
"""


@pytest.fixture(scope="module")
def shared(opened, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("views")) as teacher:
        yield teacher


@pytest.fixture
def teacher(shared):
    """One window serves them all, with the default rig and motion."""
    shared.session.open_rig("classroom-3")
    shared.session.notify(None)
    shared.window.chosen.choose("quake")
    return shared


def test_modes_and_drift_follow_the_buildings_dials(teacher):
    teacher.go("Building")
    view = teacher.window.building
    dials = teacher.window.building.editor.dials
    teacher.type(view.editor.floors.box, 5)
    teacher.type(dials["mass_kg"].box, "0,4")
    teacher.type(dials["stiffness_n_per_m"].box, 2000)
    uniform_hz = np.sqrt(2000 / 0.4) / np.pi * np.sin(np.arange(1, 10, 2) * np.pi / 22)
    assert [view.modes.item(i, 1).text() for i in range(5)] == [f"{hz:.2f} Hz" for hz in uniform_hz]
    drawn = pixels(view.picture)
    wait(lambda: (pixels(view.picture) != drawn).any())  # the mode shape moves

    bars = pixels(view.profile)
    teacher.press("Devices")
    teacher.press("Soft storey")
    teacher.type(dials["soft_storey.storey"].box, 2)
    assert view.preview.peak_drift_m.argmax() == 1 and (pixels(view.profile) != bars).any()
    for part in ("isolator", "damper"):
        view.editor.ticks[part].click()
    teacher.settle()
    assert view.modes.rowCount() == 7
    teacher.press("Frame")


def test_columns_start_at_the_same_stiffness_and_thickness_counts_cubed(teacher):
    teacher.go("Building")
    teacher.press("Stiffness from columns")
    assert teacher.session.rig.building.frame().stiffness_n_per_m == pytest.approx([650] * 3, rel=0.005)
    thickness = teacher.window.building.editor.dials["columns.thickness_m"]
    teacher.type(thickness.box, 2 * thickness.value)
    assert teacher.session.rig.building.frame().stiffness_n_per_m == pytest.approx([8 * 650] * 3, rel=0.12)
    stands = teacher.session.rig
    teacher.type(thickness.box, 0.01)  # it would buckle
    assert teacher.session.rig is stands and "Not changed" in teacher.reads()


def test_dropped_edits_are_offered_back(teacher):
    teacher.go("Building")
    teacher.type(teacher.window.building.editor.floors.box, 2)
    teacher.pick(teacher.window.building.rigs.box, "isolated-3")
    assert teacher.session.rig.building.isolator and "were not saved" in teacher.notice
    teacher.press("Bring them back")
    assert teacher.session.rig.building.floors == 2 and "classroom-3 (edited)" in teacher.reads()


def test_a_bad_rig_file_changes_nothing(teacher, tmp_path):
    (tmp_path / "bad.toml").write_text("[building]\nmas_kg = [1]\n")
    teacher.drop(tmp_path / "bad.toml")
    assert "bad.toml" in teacher.notice and teacher.session.rig == load_rig()


def test_a_motion_past_the_limits_is_refused_until_it_is_fitted(teacher):
    teacher.go("Motion")
    view = teacher.window.motion
    assert view.go.isEnabled() and not inked(view.bars, theme().danger).any()
    teacher.type(view.controls["pga_g"].box, 1.5)
    assert not view.go.isEnabled() and inked(view.bars, theme().danger).sum() > 500
    assert "--" not in teacher.reads()
    last = teacher.session.traces
    teacher.go("Shake")
    teacher.press("Motion")
    teacher.press("Shake")
    assert teacher.session.traces is last and "Fit to the table" in teacher.notice
    teacher.press("Fit to the table")
    assert view.go.isEnabled() and "within the limits" in teacher.reads()


def test_a_number_that_is_still_being_typed_counts_when_shake_is_clicked(teacher):
    teacher.window.chosen.choose("pulse")
    teacher.go("Shake")
    teacher.press("Motion")
    box = teacher.window.shake.motion.strength.box
    focus(box)
    box.selectAll()
    QTest.keyClicks(box, "0.05")
    teacher.press("Shake")
    assert np.abs(teacher.session.traces.table_g).max() == pytest.approx(0.05, rel=0.15)


@pytest.mark.parametrize("kind", ["Sine", "Sweep", "Pulse", "Noise"])
def test_each_kind_of_motion_is_previewed(teacher, kind):
    teacher.go("Motion")
    teacher.pick(teacher.window.motion.picker, kind)
    assert kind.lower() in teacher.window.motion.traces.chart.panels[0].note
    assert inked(teacher.window.motion.spectrum, theme().measured).sum() > 100


def test_a_dropped_record_asks_for_what_it_leaves_unsaid(teacher, tmp_path):
    np.savetxt(tmp_path / "mine.txt", 0.1 * np.sin(np.arange(400) * 0.2) * np.hanning(400))
    teacher.go("Shake")
    teacher.drop(tmp_path / "mine.txt")
    view = teacher.window.motion
    assert view.isVisible() and "does not state" in teacher.reads() and not view.go.isEnabled()
    teacher.press("Set time step")
    teacher.type(view.controls["dt_s"].box, 0.02)
    teacher.pick(view.controls["unit"], "g")
    assert view.go.isEnabled() and teacher.window.chosen.preview.plan.check.peak_g == pytest.approx(0.1, rel=0.05)


def test_listening_waits_for_a_jolt_and_never_drives(teacher):
    teacher.go("Shake")
    shake = teacher.window.shake
    teacher.press("Listen")
    teacher.type(shake.listen.seconds, 3)
    teacher.press("Wait for a jolt of")
    QTest.mouseClick(shake.go, Qt.MouseButton.LeftButton)
    teacher.settle()
    traces = teacher.session.traces
    assert traces.manifest.outcome == "completed" and np.ptp(open_run(traces.folder).position_steps) == 0
    assert np.abs(traces.table_g[:100]).max() < 0.05 < np.abs(traces.table_g).max()
    assert inked(shake.display.overlay.strips[1].plot, theme().measured).sum() > 200


def test_logs_dropped_on_runs_are_imported(teacher, tmp_path):
    time_s = np.arange(600) / 100
    table_m_s2 = np.sin(12 * time_s) * np.sin(np.pi * time_s / 6) ** 2
    response = respond(load_rig().building.frame(), table_m_s2, 0.01)
    levels = [table_m_s2, *response.acceleration_m_s2.T]
    heading = "time_s,table_m_s2,floor1_m_s2,floor2_m_s2,floor3_m_s2"
    (tmp_path / "phones.csv").write_text(logs.csv(heading, time_s, *levels))
    teacher.go("Runs")
    teacher.drop(tmp_path / "phones.csv")
    teacher.press("Import")
    shown = teacher.window.runs.shown[0]
    assert shown.manifest.source == "imported" and "Imported" in teacher.window.runs.display.title.text
    assert shown.scores[0].measured_peak_m == pytest.approx(np.abs(response.drift_m[:, 0]).max(), rel=0.1)


def test_the_pendulums_three_pictures_move_together(teacher):
    teacher.go("Pendulum")
    view = teacher.window.pendulum
    teacher.pick(view.case, "Overdamped")
    assert view.swing.exact_angle_rad.min() > 0
    teacher.pick(view.case, "Underdamped")
    lowest = view.swing.exact_angle_rad.argmin()
    for index, side in ((0, 1), (lowest, -1)):
        view.playback.scrub(view.swing.time_s[index])
        bob = np.nonzero(inked(view.picture, theme().measured))[1].mean() - view.picture.width() / 2
        assert np.sign(bob) == np.sign(view.dot.xs[0]) == side
        assert view.playhead.at == view.swing.time_s[index]


def test_a_lesson_takes_the_prediction_before_it_shows_the_answer(teacher, tmp_path):
    (tmp_path / "pulse.toml").write_text(LESSON)
    teacher.go("Lessons")
    view = teacher.window.lessons
    assert view.list.count() >= 9
    teacher.drop(tmp_path / "pulse.toml")
    teacher.type(view.introduction.group, "Blue team")
    teacher.press("Start", settle=False)
    wait(view.question.isVisible)
    teacher.press("Commit, and go on", settle=False)
    assert "Give a prediction" in teacher.reads() and "carries" not in teacher.reads()
    focus(view.question.choices[1])
    QTest.keyClick(view.question.choices[1], Qt.Key.Key_Space)  # it chooses, and does not end the lesson
    assert teacher.session.waiting and teacher.session.traces is None
    teacher.press("Commit, and go on", settle=False)
    wait(view.go_on.isEnabled)
    assert teacher.session.traces is not None and "Next: the results" in teacher.reads()
    teacher.press("Go on")
    result = view.results.result
    assert (result.prediction, result.matched) == ("The highest", False) and "carries" in teacher.reads()
    assert "Blue team" in result.handout.read_text(encoding="utf-8")
    teacher.press("All lessons")


@pytest.mark.parametrize(("answer", "agreed"), [("Done", True), ("Cancel", False)])
def test_a_step_by_hand_waits_even_after_another_notice(teacher, tmp_path, answer, agreed):
    session = teacher.session
    answers = []
    session.start_job("Lesson", lambda: session.confirm("Clamp the raft.", "Done"), answers.append)
    wait(lambda: teacher.notice == "Clamp the raft.")
    session.notify_error(OSError(2, "No such file", "x"))
    teacher.press("Close", settle=False)
    assert teacher.notice == "Clamp the raft." and not answers
    teacher.press(answer)
    assert answers == [agreed] and not teacher.notice


def test_the_set_up_jogs_and_checks(teacher):
    teacher.go("Connect")
    teacher.press("Home")
    wait(teacher.button("+10 mm").isEnabled)
    teacher.press("+10 mm")
    teacher.press("−1 mm")
    wait(lambda: "At +9.0 mm" in teacher.reads())
    teacher.press("6  Wiring check")
    for _ in range(3):
        teacher.press("Check")
    wait(lambda: "✓  Gravity" in teacher.reads())
    assert teacher.reads().count("✓") >= 3 and teacher.button("Check: the table moves")

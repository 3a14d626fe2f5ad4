"""Every way of stopping, against a bench in a process of its own and a rig that keeps to the clock."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from shaketable.runs import open_run
from shaketable.ui.widgets.theme import theme
from shearframe import modes
from support.rigs import faulty, needs_pty, served
from support.window import focus, inked, wait

ESC = Qt.Key.Key_Escape
SPACE = Qt.Key.Key_Space


def shaking(teacher):
    """Start two minutes of sine, and wait until the table moves."""
    session = teacher.session
    last = teacher.session.traces and teacher.session.traces.folder
    teacher.window.chosen.choose("sine")
    teacher.window.chosen.set_options(duration_s=120)
    teacher.go("Shake")
    teacher.press("Motion", settle=False)
    teacher.press("Shake", settle=False)
    wait(lambda: not session.job or (session.traces and session.traces.folder != last and session.traces.table_m.any()))
    assert session.job, teacher.notice
    return session.traces


def assert_stopped(teacher, traces):
    teacher.settle()
    run = open_run(traces.folder)
    assert run.outcome == "stopped" and 0 < run.samples < traces.expected
    assert "Stopped" in teacher.notice and not teacher.session.job


@pytest.fixture(scope="module")
def live(opened, tmp_path_factory):
    with opened(tmp_path_factory.mktemp("live"), fast=False) as teacher:
        yield teacher


def test_stop_acts_as_the_mouse_goes_down_and_the_overlay_was_drawn_live(live):
    traces = shaking(live)
    wait(lambda: inked(live.window.shake.display.overlay.strips[1].plot, theme().measured).sum() > 10)
    assert live.session.traces is traces and "Shaking…" in live.reads()
    QTest.mousePress(live.window.stop, Qt.MouseButton.LeftButton)
    assert_stopped(live, traces)
    QTest.mouseRelease(live.window.stop, Qt.MouseButton.LeftButton)


def a_text_box(teacher):
    teacher.go("Connect")
    return teacher.window.setup.port.lineEdit()


def a_button(teacher):
    return teacher.button("Display")


def an_open_menu(teacher):
    teacher.press("Display", settle=False)
    return QApplication.activePopupWidget()


def a_file_dialog(teacher):
    teacher.go("Connect")
    teacher.press("Save…", settle=False)
    assert not teacher.dialog.isModal()  # or Stop could not be clicked
    return teacher.dialog.findChild(QLineEdit, "fileNameEdit")


@pytest.mark.parametrize("key", [ESC, SPACE], ids=["esc", "space"])
def test_a_key_stops_a_run(live, key):
    traces = shaking(live)
    QTest.keyClick(live.window, key)
    assert_stopped(live, traces)


@pytest.fixture
def busy(live):
    """The table is taken until Stop reaches its bench. This costs far less than a run for each case."""
    session = live.session
    session.start_table_job("Shaking", lambda connection: session.cancel.wait())
    assert not session.connection.stopped
    yield live
    for left_open in (QApplication.activePopupWidget(), live.dialog):
        if left_open is not None:
            left_open.close()
    session.stop()
    live.settle()


@pytest.mark.parametrize("key", [ESC, SPACE], ids=["esc", "space"])
@pytest.mark.parametrize("place", [a_text_box, a_button, an_open_menu, a_file_dialog])
def test_the_keys_stop_whatever_has_the_focus(busy, place, key):
    widget = place(busy)
    if widget is not QApplication.activePopupWidget():
        focus(widget)
    assert not busy.session.connection.stopped
    QTest.keyClick(widget, key)
    assert busy.session.connection.stopped


def test_one_click_on_stop_is_enough_while_a_menu_is_open(busy):
    menu = an_open_menu(busy)
    stop = busy.window.stop
    QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.mapFromGlobal(stop.mapToGlobal(stop.rect().center())))
    assert busy.session.connection.stopped


def test_saving_over_a_file_in_mid_run_asks_without_blocking_stop(busy, tmp_path):
    (tmp_path / "old.toml").write_text("kept")
    a_file_dialog(busy).setText(str(tmp_path / "old.toml"))
    busy.dialog.accept()
    assert busy.button("Replace it") and QApplication.activeModalWidget() is None
    assert (tmp_path / "old.toml").read_text() == "kept"


def test_stop_drops_the_rest_of_a_calibration(live):
    session = live.session
    rig = live.session.rig
    live.go("Calibrate")
    live.press("Calibrate", settle=False)
    wait(lambda: session.traces and "probe" in session.traces.name)
    live.press("STOP")
    assert "stopped" in live.notice and "probe" in session.traces.name and session.rig is rig


def test_space_never_presses_shake(live):
    live.go("Shake")
    last = live.session.traces
    focus(live.window.shake.go)
    QTest.keyClick(live.window.shake.go, SPACE)
    assert not live.session.job and live.session.traces is last


def test_the_live_sine_follows_its_dial_is_capped_and_finishes(live):
    sine = live.window.shake.sine
    live.go("Shake")
    live.press("Live sine")
    live.press("Start", settle=False)
    wait(lambda: "Playing 2.00 Hz" in live.reads())
    live.type(sine.amplitude.box, 1.5)
    live.type(sine.frequency.box, 2.2)
    wait(lambda: "Playing 2.20 Hz" in live.reads() and "Capped by" in live.reads())
    live.press("Finish")
    run = open_run(live.session.traces.folder)
    assert run.outcome == "completed" and run.position_steps.any() and run.position_steps[-1] == 0


def test_a_modes_button_plays_it_and_the_resonance_curve_draws_itself(live):
    live.session.open_rig("tower")  # so that what earlier tests measured is forgotten
    live.press("Class view")
    live.press("Live sine")
    live.session.open_rig("classroom-3")
    chart = live.window.shake.class_display.resonance
    live.press("Mode 2", settle=False)
    second_hz = modes(live.session.rig.building.frame()).frequencies_hz[1]
    wait(lambda: f"Playing {second_hz:.2f} Hz" in live.reads() and len(chart.measured.xs))
    live.type(live.window.shake.sine.frequency.box, 7)
    wait(lambda: "7.00 Hz: ×" in live.reads())
    live.press("Finish")
    assert chart.measured.xs[[0, -1]] == pytest.approx([7, second_hz], rel=0.01)
    assert inked(chart.plot, theme().predicted).sum() > 100 and 1 < chart.measured.ys[-1] < 15
    live.press("Class view")


def test_closing_the_window_stops_the_table(teacher):
    traces = shaking(teacher)
    teacher.window.close()
    run = open_run(traces.folder)
    assert run.outcome == "stopped" and run.samples < traces.expected


def test_a_defect_in_the_window_stops_the_table(busy):
    busy.window.defect(ZeroDivisionError("in a view"))
    assert busy.session.connection.stopped
    wait(lambda: not busy.session.job)
    assert "ZeroDivisionError" in busy.notice and "The table was stopped" in busy.notice
    busy.press("Close")


def test_a_fault_says_what_happened_and_keeps_the_samples(live):
    session = live.session
    session.set_rig(faulty({"kind": "stop-button", "at_s": 0.6}))
    live.go("Shake")
    live.press("Motion")
    live.press("Shake")
    assert session.traces.manifest.outcome == "fault" and session.traces.count > 100
    assert "stop" in live.notice.lower() and "samples up to then are kept" in live.notice
    assert inked(live.window.notices, theme().danger).any()
    session.set_rig(session.saved_rig)


@needs_pty
def test_a_pulled_cable(teacher, tmp_path):
    (tmp_path / "plain.toml").write_text('extends = "classroom-3"\n[table]\nswitches = false\n')
    teacher.drop(tmp_path / "plain.toml")
    with served("--rig", tmp_path / "plain.toml") as board:
        teacher.session.set_rig(teacher.session.rig.with_wiring_passed("simulated"))  # a first trial takes seconds
        teacher.go("Connect")
        teacher.window.setup.port.setEditText(board.port)
        teacher.press("Connect")
        assert f"Simulated on {board.port}" in teacher.reads()
        teacher.press("This is the centre")
        traces = shaking(teacher)
        board.kill()
        teacher.settle()
    run = open_run(traces.folder)
    assert run.outcome == "fault" and run.samples > 0
    assert "cable" in teacher.notice and teacher.button("Connect again")
    wait(lambda: "Link lost" in teacher.reads())
    assert inked(teacher.window.status.link, theme().danger).any()
    teacher.go("Connect")
    teacher.press("Use the simulated table")
    wait(lambda: "Link good" in teacher.reads())

"""The first start's question, and a class whose table is pushed by hand."""

import csv
import time
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from shaketable import InputError, contest, open_run
from shaketable.analysis.pushes import latest_push
from shaketable.contests import Contest
from shaketable.contests.pushing import push_turn
from shaketable.ui.app import launch
from shaketable.ui.app.settings import Settings
from shaketable.ui.app.window import MainWindow
from shaketable.workflows.connection import Connection
from support.pages import Page
from support.phones import Android, IPhone
from support.pushing import pushed_g, roof_g
from support.window import wait


def shown(tabs):
    return [each.text() for each in tabs.buttons if each.isVisible()]


def answer(teacher, words):
    teacher.window.ask_for_equipment()
    teacher.settle()
    teacher.press(words)


def more(teacher, words):
    menu = teacher.window.more.menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text() == words).trigger()
    teacher.settle()


def enter(field, text):
    field.setText(text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def begin_contest(teacher, *names):
    teacher.go("Contest")
    teacher.window.contest.setup.grid.fill([[name] for name in names])
    teacher.press("Begin the contest")
    return teacher.window.contest.judging


@pytest.mark.parametrize(
    ("options", "kept", "asked"),
    [({}, "", True), ({}, "phones", False), ({"rig": "tower"}, "", False), ({"port": "COM3"}, "", False)],
)
def test_only_a_plain_first_start_asks(qapp, monkeypatch, tmp_path, options, kept, asked):
    settings = Settings(tmp_path / "window.ini")
    settings.set("equipment", kept)
    questions = []
    monkeypatch.setattr(launch, "Settings", lambda: settings)
    monkeypatch.setattr(type(qapp), "exec", lambda self: 0)
    monkeypatch.setattr(MainWindow, "prepare_views", lambda window: None)
    monkeypatch.setattr(MainWindow, "ask_for_equipment", lambda window: questions.append(window))
    for name in ("warm_up", "connect_to"):
        monkeypatch.setattr(f"shaketable.ui.app.rig_session.RigSession.{name}", lambda *_: None)
    assert launch.open_window(**options) == 0 and bool(questions) == asked


def test_the_window_suits_each_answer_and_keeps_the_rest_under_more(opened, tmp_path):
    with opened(tmp_path) as teacher:
        window = teacher.window
        answer(teacher, "Nothing yet")
        assert not {"Pendulum", "Connect"} & set(shown(window.tabs)) and "Hybrid" not in shown(window.shake.mode)
        more(teacher, "Pendulum")
        assert window.pendulum.isVisible() and "Pendulum" in shown(window.tabs)
        more(teacher, "Shake: Hybrid")
        assert window.shake.hybrid.isVisible() and "Pendulum" not in shown(window.tabs)

        answer(teacher, "The shaketable board")
        assert window.setup.settings.isVisible() and window.setup.flash.isVisible()
        answer(teacher, "A table with a motor, and my own sensors")
        assert shown(window.setup.tabs) == ["2  Settings", "3  Sensors"] and not window.setup.flash.isVisible()
        more(teacher, "Firmware")
        assert window.setup.flash.isVisible()
        answer(teacher, "A camera or phones")
    with opened(tmp_path) as teacher:
        window = teacher.window
        assert shown(window.tabs) == ["Shake", "Pluck", "Runs", "Lessons", "Contest", "Connect"]
        assert not teacher.session.rig.building.described
        assert "No sensors connected" in teacher.reads() and "Simulated" not in teacher.reads()

        teacher.press("Start")
        metronome = window.shake.hand.guide.metronome
        teacher.press("Faster")
        began = (time.monotonic(), metronome.beats)
        wait(lambda: metronome.beats > began[1] + 1)
        assert metronome.rhythm_hz == 1.5 and time.monotonic() - began[0] > 0.5
        teacher.press("STOP")
        assert not metronome.running

        teacher.go("Pluck")
        teacher.press("Pluck")
        assert "No sensors are connected" in teacher.notice and not list(tmp_path.glob("*/manifest.json"))
        teacher.press("Connect them")
        assert window.setup.phones.isVisible()

        teacher.go("Lessons")
        lessons = window.lessons
        assert lessons.lessons[lessons.list.currentRow()][1].pushed_by_hand
        lessons.list.setCurrentRow(len(lessons.lessons) - 1)
        teacher.press("Start")
        teacher.press("Use the simulated table")
        assert "Simulated table · classroom-3" in teacher.reads() and teacher.session.settings.get("rig") == "tower"


def test_each_dot_speeds_the_metronome_up_and_the_next_tower_starts_afresh(teacher):
    answer(teacher, "A camera or phones")
    hand = teacher.window.shake.hand
    teacher.press("Start")
    table = pushed_g([(1, 0.1, 15), (1.5, 0.1, 15)], 100)
    roof = roof_g(table, 100, 2.5, 0.04)[:, None]
    for count in range(400, len(table), 100):
        run = SimpleNamespace(folder="", roof=0, rate_hz=100, count=count, unfiltered_table_g=table, measured_g=roof)
        hand.guide.read.emit(run, latest_push(table[:count], 100))
    chart = teacher.window.shake.class_display.resonance
    assert chart.settled.xs == pytest.approx([1, 1.5], rel=0.01) and hand.guide.metronome.rhythm_hz == 2
    teacher.press("Finish")
    teacher.press("Start")
    assert not len(chart.settled.xs) and hand.guide.metronome.rhythm_hz == 1


def test_one_phones_file_is_a_pluck_and_the_bar_does_not_call_it_simulated(teacher, tmp_path):
    time_s = np.arange(-2, 8, 0.01)
    ringing = 3 * (time_s > 0) * np.exp(-0.03 * 2 * np.pi * 3.1 * time_s) * np.cos(2 * np.pi * 3.1 * time_s)
    axes = np.random.default_rng(0).normal([0, 0, 9.81], 0.01, (len(time_s), 3))
    headings = ",".join(["Time (s)", *(f"Acceleration {axis} (m/s^2)" for axis in "xyz")])
    rows = np.column_stack([time_s + 2, axes[:, 0] + ringing, axes[:, 1:]])
    np.savetxt(tmp_path / "Raw Data.csv", rows, "%.5f", ",", header=headings, comments="")
    teacher.go("Calibrate")
    teacher.press("Pluck test")
    teacher.press("Import logs…")
    teacher.file(tmp_path / "Raw Data.csv")
    teacher.press("Import")
    decay = teacher.window.calibrate.pluck.result.decay
    assert (decay.frequency_hz, decay.damping_ratio) == pytest.approx((3.1, 0.03), rel=0.02)
    status = teacher.window.status
    for view in ("Calibrate", "Runs"):
        teacher.go(view)
        wait(lambda: status.source.text == "Imported measurements on show", 5)
    teacher.go("Shake")
    wait(lambda: status.source.text.startswith("Simulated table"), 5)


def test_typed_results_rank_and_no_tower_is_made_up(teacher):
    answer(teacher, "A camera or phones")
    teacher.go("Contest")
    teacher.pick(teacher.window.contest.setup.unit, "Seconds")
    judging = begin_contest(teacher, "Owls", "Bats", "Cats")
    enter(judging.typed, "soon")
    assert "not a plain number" in teacher.notice
    for text in ("12,5 s", "0", "31"):
        enter(judging.typed, text)
    folder = judging.contest.folder
    with judging.contest.table_file.open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["team"], float(row["result"]), row["unit"], row["survived_g"]) for row in csv.DictReader(file)]
    assert rows == [("Cats", 31, "s", ""), ("Owls", 12.5, "s", ""), ("Bats", 0, "s", "")]
    assert Page(judging.contest.page_file).cells("2")[0][:2] == ["Owls", "12.5"]
    assert contest(folder).outcome == "completed" and not list(folder.glob("*/"))
    wait(lambda: "typed results" in teacher.reads(), 5)

    teacher.press("Redo")
    assert [each.team.name for each in Contest(folder).standings if each.place] == ["Owls", "Bats"]
    with pytest.raises(InputError, match="judged in the window"):
        contest(folder)


def test_phones_read_the_pushes_and_rank_a_contest(teacher):
    strength = {"g": 0.2}

    def pushes(at_s):
        return 9.81 * strength["g"] * (np.sin(2 * np.pi * 2 * at_s) + 0.05 * np.sin(2 * np.pi * 0.7 * at_s))

    answer(teacher, "A camera or phones")
    judging = begin_contest(teacher, "Owls", "Bats")
    with Connection(fast=True) as simulated, pytest.raises(InputError, match="Type the result"):
        push_turn(judging.contest, simulated, "Owls", fell=lambda: False)
    with Android(pushes) as table, IPhone(lambda at_s: 2 * pushes(at_s)) as roof:
        teacher.go("Connect")
        fields = teacher.window.setup.phones.fields
        fields["roof"].setText(roof.address)
        enter(fields["table"], table.address)
        wait(lambda: "Tap each phone" in teacher.reads())
        teacher.go("Contest")
        wait(judging.go.isEnabled)
        for strength["g"], ending in ((0.2, "It stood"), (0.35, "It fell")):
            teacher.press("Start", settle=False)
            wait(lambda: teacher.session.traces and teacher.session.traces.count > 5.5 * teacher.session.traces.rate_hz)
            wait(lambda: judging.guide.reading.text == f"2.0 Hz   {strength['g']:.2f} g", 10)
            teacher.press(ending)
        assert "2 phones" in teacher.reads() and "The contest is over" in teacher.reads()
    bats, owls = Contest(judging.contest.folder).standings
    assert (bats.team.name, bats.status, owls.status) == ("Bats", "collapsed", "survived")
    assert (bats.survived_g, owls.survived_g) == pytest.approx((0.35, 0.2), abs=0.011)
    run = open_run(judging.contest.folder / bats.last.run)
    assert (run.source, run.outcome) == ("hardware", "completed")

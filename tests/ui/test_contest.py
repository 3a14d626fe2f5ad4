import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from shaketable import InputError, open_run
from shaketable.contests.entry import typed_levels, typed_team
from support.pages import Page
from support.window import focus, wait

ODD = "=A1 <b>"
TOWERS = """format = 1
motion = { kind = "quake", seed = 3, duration_s = 2 }
levels_g = [0.1, 0.2]
[[teams]]
name = "Straw"
simulated = { mass_kg = [0.3], stiffness_n_per_m = [150], height_m = 0.5, collapse_drift_ratio = 0.001 }
[[teams]]
name = "=A1 <b>"
simulated = { mass_kg = [0.3], stiffness_n_per_m = [150], height_m = 0.5, collapse_drift_ratio = 0.5 }
"""


def on_the_board(judging):
    return [(each.place, each.team.name, each.survived_g, each.status) for each in judging.board.standings]


def type_into(grid, row, *cells):
    spot = grid.visualRect(grid.model().index(row, 0)).center()
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    focus(grid)
    for letter in "\t".join(cells):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab if letter == "\t" else letter)
        QApplication.processEvents()


def test_three_teams_with_a_collapse_a_restart_and_a_redo(opened, tmp_path):
    (tmp_path / "towers.toml").write_text(TOWERS)
    with opened(tmp_path) as judge:
        judge.go("Contest")
        view = judge.window.contest
        judge.press("Begin the contest")
        assert "no teams yet" in judge.reads()
        judge.drop(tmp_path / "towers.toml")
        type_into(view.setup.grid, 2, "Card house", "250")  # and still in the cell when the button is pressed
        judge.press("Begin the contest")
        assert not list(view.judging.contest.folder.glob("*/manifest.json"))

        judge.press("Next level: 0.1 g")
        assert "It fell at 0.1 g" in judge.reads() and not judge.notice and view.judging.tower.picture.fallen
        assert not view.judging.go.isEnabled()
        judge.press("Next team")
        judge.press("Next level: 0.1 g")
        assert not view.judging.tower.picture.fallen

    with opened(tmp_path, fast=False) as judge:
        judge.go("Contest")
        judging = judge.window.contest.judging
        waiting = (None, "Card house", 0, "waiting")
        assert on_the_board(judging) == [(1, ODD, 0.1, "standing"), (2, "Straw", 0, "collapsed"), waiting]
        judge.press("Next level: 0.2 g", settle=False)
        wait(lambda: judge.session.traces and judge.session.traces.count)
        judge.press("It fell")
        called = judging.contest.record.attempts[-1]
        run = open_run(judging.contest.folder / called.run)
        assert (run.outcome, run.name) == ("collapsed", f"{ODD}, 0.2 g") and run.samples < len(run.motion["steps"])
        judge.press("Redo")

    with opened(tmp_path) as judge:
        judge.go("Contest")
        judging = judge.window.contest.judging
        judge.press("Next level: 0.2 g")
        spot = judging.board.row_boxes()[2].center().toPoint()
        QTest.mouseClick(judging.board, Qt.MouseButton.LeftButton, pos=spot)
        judge.press("Next level: 0.1 g")
        if judging.fell.isEnabled():  # whatever its made-up tower did, the judge has the last word
            judge.press("It fell")
        final = [(1, ODD, 0.2, "survived"), (2, "Card house", 0, "collapsed"), (3, "Straw", 0, "collapsed")]
        judge.press("Leaderboard")
        assert on_the_board(judging) == final and "The contest is over" in judge.reads()
        assert judging.projector.isVisible() and judging.projector.standings == judging.board.standings
        assert all(each.textFormat() == Qt.TextFormat.PlainText for each in judging.findChildren(QLabel))

        page = Page(judging.contest.page_file)
        assert page.cells("1")[0][0] == ODD and "b" not in dict(page.tags)
        with judging.contest.table_file.open(encoding="utf-8-sig", newline="") as file:
            assert [row["team"] for row in csv.DictReader(file)] == [f"'{ODD}", "Card house", "Straw"]

        judge.press("New contest…")
        grid = judge.window.contest.setup.grid
        QApplication.clipboard().setText('"Late, again"\t1 200\r\n')
        judge.press("Paste")
        assert grid.rows[2:4] == [["Card house", "250", ""], ["Late, again", "1 200", ""]]
        judge.press("Begin the contest")
        assert '“Late, again”: "1 200" is not a plain number' in judge.reads()


def test_levels_and_teams_are_read_as_people_type_them():
    for text in ("0.1 0.25", "0.1,0.25", "0,1 0,25", "0,1; 0,25", "0,1, 0,25,", "0.1 g, .25g"):
        assert typed_levels(text) == (0.1, 0.25)
    team = typed_team([" The  Owls ", "312,5 g", "€ 4,50"])
    assert (team.name, team.mass_kg, team.cost) == ("The Owls", 0.3125, 4.5)
    with pytest.raises(InputError, match="not a plain number"):
        typed_levels("0,1,0,25")
    with pytest.raises(InputError, match="in grams"):
        typed_team(["Owls", "0.3", ""])

import csv
import shutil

from PySide6.QtTest import QTest


def test_an_assignment_is_set_solved_by_three_groups_and_marked(teacher, tmp_path, monkeypatch):
    draws = iter(range(7001, 7100))
    monkeypatch.setattr("secrets.randbelow", lambda _: next(draws))
    (tmp_path / "in").mkdir()
    teacher.window.resize(1366, 768)
    teacher.go("Lessons")
    page = teacher.window.lessons.assignment
    teacher.menu("Design assignment", "Set “Halve the drift”…")
    teacher.type(teacher.dialog.fields["Class phrase"], "otter")
    teacher.press("Save…")
    teacher.file(tmp_path / "task.toml")
    assert "Keep task-key.toml" in teacher.notice

    def dashpots():
        for storey, size in (("storey 1", 22), ("storey 2", 14)):
            teacher.pick(page.braces.storey, storey)
            teacher.press("Dashpot")
            teacher.type(page.braces.dials["braces.damping_n_s_per_m"].box, size)
        assert "It costs 100 of 100. On your model, it meets the goal" in teacher.reads()

    def damper():
        teacher.press("Tuned mass damper")
        untuned = page.trial.drift_ratio
        teacher.press("Use Den Hartog's values")
        assert page.trial.drift_ratio < untuned

    for number, design in enumerate((lambda: teacher.press("Brace"), dashpots, damper), 1):
        teacher.menu("Design assignment", "Solve one…")
        teacher.file(tmp_path / "task.toml")
        teacher.type(teacher.dialog.fields["Class phrase"], "Otter")
        teacher.type(teacher.dialog.fields["Group number"], number)
        teacher.press("Calibrate")
        assert "It costs 0 of 100. Not yet" in teacher.reads()
        design()
        teacher.press("Hand in…")
        teacher.press("Save…")
        assert "with its reasons" in teacher.reads(teacher.dialog)
        QTest.keyClicks(teacher.dialog.fields["Our reasons"], "It seemed best.")
        teacher.press("Save…")
        teacher.file(tmp_path / "in" / f"{number}.html")
        teacher.press("All lessons")

    shutil.copy(tmp_path / "task-key.toml", tmp_path / "in")  # the shared workers keep an earlier test's home folder
    teacher.menu("For the teacher", "Collect and mark handouts…")
    teacher.file(tmp_path / "in")
    teacher.file(tmp_path / "marks.csv")
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["rank"], row["goal_met"]) for row in rows] == [("3", "no"), ("1", "yes"), ("2", "no")]
    assert {(row["prediction_marks"], row["remarks"], row["reasons"]) for row in rows} == {
        ("20", "", "It seemed best.")
    }

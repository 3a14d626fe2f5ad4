import csv
from pathlib import Path

from support.window import wait

JOLT = """format = 1
title = "One jolt"
teacher_notes = "For my eyes."
[[steps]]
name = "jolt"
title = "A jolt"
motion = { kind = "pulse", duration_s = 1 }
[[results]]
name = "sway_mm"
label = "Largest sway"
value = "jolt.sway_mm"
unit = "mm"
[[tasks]]
text = "How far did the roof sway?"
answer = "sway_mm"
within = 0.01
"""


def test_homework_is_set_done_and_marked_without_a_terminal(teacher, tmp_path):
    (tmp_path / "jolt.toml").write_text(JOLT)
    teacher.go("Lessons")
    view = teacher.window.lessons
    teacher.drop(tmp_path / "jolt.toml")
    view.introduction.phrase.setText("a student's phrase")
    teacher.menu("For the teacher", "Set as homework…")
    fields = teacher.dialog.fields
    assert fields["Class phrase"].text() == ""
    teacher.press("Save…")
    assert "phrase is needed" in teacher.reads(teacher.dialog)
    teacher.type(fields["Class phrase"], "otter")
    teacher.type(fields["Groups"], 1)
    teacher.press("Save…")
    teacher.file(tmp_path / "set.toml")
    assert "Keep set-answer-key.html" in teacher.notice

    teacher.drop(tmp_path / "set.toml")
    assert view.introduction.homework.isChecked()
    teacher.type(view.introduction.phrase, "Otter")
    teacher.type(view.introduction.group, "Otters")
    teacher.press("Start", settle=False)
    wait(view.go_on.isEnabled)
    wait(view.display.playback.isEnabled)  # the step can be replayed while the lesson waits
    assert teacher.session.traces.manifest.group == "Otters" and not view.display.details.isVisible()
    teacher.press("Go on", settle=False)
    wait(view.tasks.isVisible)
    view.tasks.fields[0].setText("about 3")
    teacher.press("Write the handout", settle=False)
    assert "not a plain number" in teacher.reads()
    view.tasks.fields[0].setText("1000 mm")
    teacher.press("Write the handout")
    assert "Your teacher marks" in teacher.reads() and "ithin" not in teacher.reads()

    teacher.press("All lessons")
    teacher.menu("For the teacher", "Collect and mark handouts…")
    teacher.file(view.results.result.handout.parent)
    teacher.file(tmp_path / "marks.csv")
    with Path(tmp_path / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["typed_sway_mm"], row["right_sway_mm"], row["remarks"]) == ("1000", "no", "")
    assert f"{float(row['sway_mm']):.1f} mm" in (tmp_path / "set-answer-key.html").read_text(encoding="utf-8")

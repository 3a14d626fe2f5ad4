"""Long work that does not use the table."""

from shaketable.ui.widgets.notices import Notice
from shaketable.ui.widgets.waiting import Wait
from support import heavy_work
from support.window import wait


def test_progress_hides_no_fault_and_comes_back_to_be_cancelled(teacher, tmp_path):
    folder = tmp_path / "out"
    long = Wait(teacher.session)
    heard = []

    def progress(stage, _):
        heard.append(stage)
        long.report(stage, len(heard) / 1000)

    long.run("Saving", lambda: heavy_work.write_for_ever(folder / "long.csv", progress=progress), heard.append)
    wait(lambda: "%" in teacher.notice)
    teacher.session.notify(Notice("The link is lost.", "danger"))
    before = len(heard)
    wait(lambda: len(heard) > before + 20)
    assert teacher.notice == "The link is lost."
    teacher.press("Close", settle=False)
    assert teacher.notice.startswith("Saving…") and list(folder.iterdir())
    teacher.press("Cancel")
    assert not teacher.notice and not list(folder.iterdir())

"""The teacher's side of the pupils' page."""

import csv
import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from support.classroom import LOOPBACK, Pupil, phone_logs
from support.window import pixels, wait

LESSON = """
format = 1
title = "Twice the jolt"
question = { text = "How many times further?", answer = "ratio", after = "soft" }
steps = [
    { name = "soft", title = "A soft jolt", motion = { kind = "pulse", pga_g = 0.1, duration_s = 1 } },
    { name = "hard", title = "A hard jolt", motion = { kind = "pulse", pga_g = 0.2, duration_s = 1 } },
]
results = [
    { name = "first", label = "The soft jolt's sway", value = "soft.sway_mm", unit = "mm" },
    { name = "hidden", label = "Kept back", value = "soft.roof_g", clue = false },
    { name = "ratio", label = "Hard against soft", value = "hard.sway_mm / soft.sway_mm", unit = "times" },
]
"""
CONTEST = """
format = 1
title = "Year 9"
motion = { kind = "pulse", duration_s = 1 }
levels_g = [0.05, 0.1]

[[teams]]
name = "Straw"
simulated = { mass_kg = [0.3], stiffness_n_per_m = [400], height_m = 0.5, collapse_drift_ratio = 0.05 }
"""


def invite(teacher):
    teacher.session.settings.set("class_host", LOOPBACK)
    teacher.press("Invite")
    return teacher.window.pupils.invitation


def meanwhile(work):
    """A pupil's doing, with the window running."""
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work)
        wait(result.done)
        return result.result()


def shows(teacher, words):
    wait(lambda: words in teacher.reads())


def test_nothing_of_the_server_is_loaded_before_the_class_is_invited():
    code = "import sys, shaketable.cli.app, shaketable.ui.app.window; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"shaketable.classroom", "starlette", "uvicorn", "segno"} & set(loaded)


def test_a_class_scans_guesses_and_measures_and_the_page_closes_with_the_window(opened, tmp_path):
    with opened(tmp_path) as teacher:
        pupils = teacher.window.pupils
        assert pupils.invitation is None
        invite(teacher)
        picture = pixels(pupils.panel.join.code).astype(np.uint8)
        address = cv2.QRCodeDetector().detectAndDecode(picture)[0]
        assert address == pupils.invitation.address
        assert "Only this computer can open" in teacher.reads()
        teacher.press("Can't join?")
        assert "travel router" in teacher.reads()

        ada, ben, rude = (Pupil(address).join(name) for name in ("Ada", "<b>Ben</b>", "Rude"))
        teacher.press("Guess the sway")
        assert {ada.predict("40").status, ben.predict("5").status, rude.predict("69").status} == {200}
        shows(teacher, "3 of 3 have answered")
        assert "40 to" not in teacher.reads()
        teacher.press("Names")
        names = pupils.panel.names
        assert [names.item(i).text() for i in range(3)] == ["<b>Ben</b>", "Ada", "Rude"]
        names.setCurrentRow(2)
        teacher.press("Remove")
        wait(lambda: names.count() == 2)
        teacher.press("Predict")
        teacher.press("Shake")
        shows(teacher, "Measured: ")
        sway_mm = 1000 * teacher.session.traces.comparison.structure.sway_peak_m
        assert f"Measured: {sway_mm:.0f} mm" in teacher.reads() and "40 to 50 mm" in teacher.reads()

        meanwhile(lambda: ada.measure("Straws", **phone_logs()))
        towers = pupils.panel.towers
        wait(towers.isVisible)
        assert "Straws" in towers.item(0).text() and "3.40 Hz" in towers.item(0).text()
        QTest.mouseClick(
            towers.viewport(), Qt.MouseButton.LeftButton, pos=towers.visualItemRect(towers.item(0)).center()
        )
        teacher.settle()
        assert "Straws" in teacher.window.runs.list.currentItem().text()

        teacher.press("Save the CSV…")
        teacher.file(tmp_path / "monday.csv")
        with (tmp_path / "monday.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = [(row["nickname"], row["group"], row["prediction"], row["matched"]) for row in csv.DictReader(file)]
        near = "yes" if abs(40 - sway_mm) <= 0.1 * sway_mm else "no"
        assert rows == [("Ada", "Straws", "40", near), ("<b>Ben</b>", "", "5", "no")]
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((LOOPBACK, ada.address.port))


def test_a_lessons_question_reaches_a_class_that_is_invited_late(teacher, tmp_path):
    (tmp_path / "jolts.toml").write_text(LESSON)
    teacher.go("Lessons")
    lessons = teacher.window.lessons
    teacher.drop(tmp_path / "jolts.toml")
    lessons.pausing.setChecked(False)
    teacher.press("Start", settle=False)
    wait(lessons.question.isVisible)
    teacher.session.settings.set("class_host", LOOPBACK)
    teacher.press("Invite", settle=False)
    wait(lambda: teacher.window.pupils.panel)
    right, wrong = (Pupil(teacher.window.pupils.invitation.address).join() for _ in range(2))
    asked = right.view(lambda view: view["poll"])
    assert asked["poll"]["text"] == "How many times further?"
    assert "The soft jolt's sway" in asked["poll"]["clues"][0] and "Kept back" not in json.dumps(asked)
    assert right.predict("2").status == wrong.predict("4 times").status == 200
    teacher.press("Go on without one")
    shows(teacher, "Predictions that agree: 1 of 2")
    assert [pupil.view()["poll"]["matched"] for pupil in (right, wrong)] == [True, False]

    teacher.press("All lessons")
    teacher.press("Start", settle=False)
    wait(lessons.question.isVisible)
    teacher.press("Leave the lesson")
    assert (
        "did not finish"
        in right.view(lambda view: view["poll"]["number"] == 2 and "answer" in view["poll"])["poll"]["answer"]
    )


def test_a_contests_standings_reach_the_page(teacher, tmp_path):
    (tmp_path / "towers.toml").write_text(CONTEST)
    pupil = Pupil(invite(teacher).address).join()
    teacher.go("Contest")
    teacher.drop(tmp_path / "towers.toml")
    teacher.press("Begin the contest")
    teacher.press("Next level: 0.05 g")
    standings = pupil.view(lambda view: view["standings"] and view["standings"]["rows"][0][0] == "1")["standings"]
    assert standings["rows"][0][:3] == ["1", "Straw", "0.05"] and "Year 9" in standings["title"]


def test_no_request_moves_or_stops_the_table(opened, tmp_path):
    with opened(tmp_path, fast=False) as teacher:
        pupil = Pupil(invite(teacher).address).join()
        session = teacher.session

        def try_everything():
            for path in ("shake", "stop"):
                assert pupil.post(path).status == 404
            pupil.post("predict", number=1, prediction="stop")
            pupil.post("measure", group="stop")
            pupil.request("DELETE", "files")
            pupil.view()

        meanwhile(try_everything)
        teacher.settle()
        assert not session.job and session.traces is None
        teacher.window.chosen.set_options(duration_s=4)
        teacher.settle()
        teacher.press("Shake", settle=False)
        wait(lambda: session.traces)
        meanwhile(try_everything)
        teacher.window.pupils.invitation._process.kill()
        teacher.settle()
        assert (session.traces.manifest.outcome, session.traces.samples_lost) == ("completed", 0)
        shows(teacher, "stopped working")
        teacher.press("Close the page")
        assert teacher.window.pupils.button.text() == "Invite"

"""A film in the window, by mouse."""

import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from shaketable.film.camera import Camera
from shaketable.film.decoding import open_film
from shaketable.film.rendering import render_film
from shaketable.present.html.run_report import report_html
from shaketable.runs.film import open_filmed
from support.film_truth import quake
from support.window import wait

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def shaken(tmp_path_factory):
    path = tmp_path_factory.mktemp("film") / "tower.mp4"
    truth = quake(3, 6.5)
    return path, render_film(path, *truth, camera=Camera(size=(480, 400), readout_s=0.01)), truth


def click(form, point, button=LEFT):
    QTest.mouseClick(form.canvas, button, pos=form.canvas.place_of(point).toPoint())


def drag(form, start, end):
    start, end = (form.canvas.place_of(point).toPoint() for point in (start, end))
    QTest.mousePress(form.canvas, LEFT, pos=start)
    QTest.mouseMove(form.canvas, end)
    QTest.mouseRelease(form.canvas, LEFT, pos=end)


def test_from_a_dropped_film_to_its_replay_and_report(teacher, shaken, tmp_path):
    path, marks, (_, motion_m) = shaken
    teacher.drop(path)
    form = teacher.dialog
    teacher.press("Track")
    assert "four corners" in form.problem.text()
    for corner in (2, 0, 3, 1):
        click(form, marks.corners[corner])
    teacher.pick(form.building, "as under Building")
    true_px = [marks.levels[name] for name in marks.names]
    drag(form, form.marking.points["levels"][1], np.add(true_px[1], (20, 0)))
    true_px[1] = np.add(true_px[1], (20, 0))
    assert np.abs(np.subtract(form.marking.points["levels"], true_px)).max() < 1.5
    teacher.press("Track")
    assert "size is needed" in form.problem.text()
    teacher.type(form.face_width, marks.width_mm)
    teacher.type(form.face_height, marks.height_mm)

    teacher.press("Track", settle=False)
    teacher.press("Cancel")
    assert form.isVisible() and not form.problem.isVisible()
    assert not list(tmp_path.rglob("manifest.json"))

    teacher.press("Track")
    runs = teacher.window.runs
    replay = wait(lambda: runs.film.replay)
    teacher.settle()
    comparison = replay.comparison
    true_m = np.abs(np.diff(motion_m, axis=1)).max(axis=0)
    assert [drift.measured_peak_m for drift in comparison.drifts] == pytest.approx(true_m, rel=0.08)
    filmed = open_filmed(comparison.run)
    assert filmed.kept is None and replay.film.path == path
    assert runs.film.film.isVisible() and not runs.film.film.image.isNull()

    # The model's roof is drawn as far from the tracked one as the traces are apart.
    overlay = replay.overlay
    mm_a_px = marks.width_mm / (marks.corners[1][0] - marks.corners[0][0])
    drawn_mm = mm_a_px * (overlay.predicted_px - overlay.measured_px)[filmed.peak.frame, -1, 0, 0]
    at = round(replay.peak_s * comparison.run.rate_hz)
    assert drawn_mm == pytest.approx(
        1000 * sum(d.predicted_m[at] - d.measured_m[at] for d in comparison.drifts), abs=0.3
    )

    teacher.press("Save as a film…")
    teacher.file(tmp_path / "replay.mp4", settle=False)
    wait(lambda: "%" in teacher.notice)
    teacher.press("Cancel")
    assert not teacher.notice and not list(tmp_path.glob("*.mp4")) + list(tmp_path.glob(".*.mp4"))

    teacher.press("Save as a film…")
    teacher.file(tmp_path / "replay.mp4")
    assert open_film(tmp_path / "replay.mp4").duration_s == pytest.approx(comparison.time_s[-1], abs=0.1)
    assert "The tower at its peak" in report_html([comparison])


def test_one_click_on_a_trimmed_film_that_is_kept(teacher, shaken):
    path, marks, _ = shaken
    teacher.go("Runs")
    teacher.drop(path)
    form = teacher.dialog
    teacher.press("Frequency alone")
    teacher.type(form.end.box, 5)
    click(form, (10, 10))  # back from the last frame
    teacher.settle()
    click(form, marks.levels[marks.names[-1]])
    teacher.press("Keep the film with the run")
    teacher.press("Track")
    run = wait(lambda: teacher.window.runs.film.replay).comparison.run
    filmed = open_filmed(run)
    assert not run.manifest.has_lengths
    assert "Natural frequency" in teacher.reads()
    assert filmed.kept.read_bytes() == path.read_bytes()
    assert filmed.tracks.stamps_s[-1] == pytest.approx(5, abs=0.04)


def test_a_file_that_is_no_film_is_refused(teacher, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a film")
    teacher.go("Runs")
    teacher.drop(tmp_path / "notes.mp4")
    assert "not a film" in teacher.notice and teacher.dialog is None


def test_the_window_loads_no_opencv():
    code = "import sys, shaketable.ui.app.window, shaketable.present.html.run_report; sys.exit('cv2' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

"""The three jobs in a real browser, at a phone's size."""

import re
from contextlib import closing

import numpy as np
import pytest
from scipy.integrate import cumulative_simpson

from shaketable import load_rig, make_motion
from shaketable.classroom.polls import Answer, Question
from shaketable.classroom.questions import SWAY
from shaketable.film.camera import Camera
from shaketable.film.marks import read_marks
from shaketable.film.rendering import Scene, render_film
from shaketable.motion import plan_motion
from shaketable.present.values import ResultTable
from shaketable.workflows.live.session import LiveSession
from support.classroom import TOWER_DAMPING, TOWER_HZ, Pupil, has_browser, phone, phone_logs, pushed_tower
from support.processes import wait_for

pytestmark = pytest.mark.skipif(not has_browser(), reason="needs chromium and chromium-driver")

NICKNAME = "<img src=x>Zoë"


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def joined(shared_class, downloads):
    with phone(downloads) as page:
        page.driver.get(shared_class.address)
        page.waits_for("Join the class")
        page.look("join")
        page.find("nickname").send_keys(NICKNAME)
        page.press("Join")
        page.waits_for(NICKNAME)
        yield page


@pytest.fixture
def page(joined):
    joined.go("predict")
    yield joined
    assert not joined.errors()


def figure(page, label):
    return float(re.search(rf"{label} ([\d.]+)", page.reads())[1])


def test_a_pupil_guesses_watches_the_shake_and_is_shown_the_measurement(page, shared_class):
    rig = load_rig()
    plan = plan_motion(make_motion("quake", duration_s=4, pga_g=0.2), rig)
    with closing(LiveSession(rig)) as session:
        shared_class.follow(session)
        shared_class.ask(SWAY)
        page.waits_for("How far will the roof sway")
        page.find("guess").send_keys("12,5")
        page.press("Send")
        page.waits_for("You predicted: 12.5 mm.")
        page.look("guess")
        for guess in (4, 9, 15, 18, 22, 30):
            assert Pupil(shared_class.address).join().predict(str(guess)).status == 200

        session.start_table_job("Shaking", lambda connection: connection.shake(plan))
        page.waits_for("so far")
        assert not page.find("guess").is_enabled()
        for canvas in ("building", "trace"):
            drawn = set()
            wait_for(lambda: drawn.add(page.picture(canvas)) or len(drawn) > 2)  # noqa: B023
        wait_for(lambda: session.traces.count > 3 * session.traces.rate_hz)
        page.look("watch")

        page.waits_for("What the class predicted")
        sway_mm = 1000 * session.traces.comparison.structure.sway_peak_m
        assert float(page.find("answer").text.split()[0]) == pytest.approx(sway_mm, abs=0.5)
        page.look("revealed")
        shared_class.show_standings(ResultTable(["Place", "Team"], [["1", "<i>Straws</i>"]], "Year 9 towers"))
        page.go("watch")
        page.waits_for("1 <i>Straws</i>")
        page.look("standings")


def test_a_pupil_chooses_and_keeps_the_choice_through_a_reload(page, shared_class):
    choices = ("The slow one, at half its natural frequency", "The middle one", "The fast one")
    shared_class.ask(Question("Which shake moves the building most?", choices, clues=("Natural frequency: 2.96 Hz",)))
    page.waits_for("Natural frequency: 2.96 Hz")
    page.press("The middle one")
    page.waits_for("You predicted: The middle one.")
    page.driver.refresh()
    page.waits_for("You predicted: The middle one.")
    page.look("choice")
    shared_class.reveal(Answer(choices[1], choice=choices[1]))
    page.waits_for("Your prediction agrees.")


def test_a_group_sends_its_phones_files_and_keeps_the_report(page, downloads, tmp_path):
    page.go("measure")
    for level, log in phone_logs().items():
        (tmp_path / f"Raw Data {level}.csv").write_bytes(log)
        page.find(level).send_keys(str(tmp_path / f"Raw Data {level}.csv"))
    page.find("group").clear()
    page.press("Measure")
    page.waits_for("Type your group's name")
    page.look("measure")
    page.find("group").send_keys("Straw & Co")
    page.press("Measure")
    page.waits_for("Save the report")
    assert figure(page, "Natural frequency, Hz") == pytest.approx(TOWER_HZ, rel=0.02)
    page.look("result")
    page.press("Save the report")
    (report,) = wait_for(lambda: list(downloads.glob("*.html")))
    assert "Straw &amp; Co" in report.read_text(encoding="utf-8")


def test_a_group_taps_its_tower_on_a_film(page, shared_class, tmp_path):
    time_s, table_m_s2, _, sway_m = pushed_tower()
    table_m = cumulative_simpson(cumulative_simpson(table_m_s2, x=time_s, initial=0), x=time_s, initial=0)
    table_m -= np.polyval(np.polyfit(time_s[700:], table_m[700:], 1), time_s) * np.interp(time_s, [2, 7], [0, 1])
    kept = slice(100, 1000)
    motion_m = np.column_stack([table_m, table_m + sway_m])[kept]
    width, height = size = (400, 320)
    marks = render_film(tmp_path / "IMG 1.mp4", time_s[kept], motion_m, Scene(heights_m=(0.45,)), Camera(size=size))

    page.go("measure")
    (tmp_path / "notes.mp4").write_text("not a film")
    page.find("film").send_keys(str(tmp_path / "notes.mp4"))
    page.waits_for("not a film that can be read")
    page.find("film").send_keys(str(tmp_path / "IMG 1.mp4"))
    page.waits_for("Tap the bottom left corner")
    wait_for(lambda: page.find("frame").get_property("width") == width)
    for corner in (3, 1, 0, 2):  # the order that it asks for is not needed
        x, y = marks.corners[corner]
        page.tap("frame", (x + 0.5) / width, (y + 0.5) / height)
    page.waits_for("Drag each ring")
    page.find("group").clear()
    for name, typed in (("group", "Film crew"), ("width", "20"), ("height", "45,0")):
        page.find(name).send_keys(typed)
    page.look("taps")
    page.press("Measure")
    run = wait_for(lambda: [each.run for each in shared_class.overview.measured if each.group == "Film crew"])[0]
    page.waits_for("Film it")
    page.look("film-result")
    assert figure(page, "Natural frequency, Hz") == pytest.approx(TOWER_HZ, rel=0.02)
    assert figure(page, "Damping, %") == pytest.approx(100 * TOWER_DAMPING, rel=0.15)
    assert figure(page, "Roof sway, mm") == pytest.approx(1000 * abs(sway_m).max(), rel=0.1)
    assert np.array(read_marks(run / "marks.toml").corners) == pytest.approx(np.array(marks.corners), abs=1.5)
    assert not list(run.glob("*.mp4")) and not list(shared_class._scratch.glob("*/film"))


def test_a_removed_pupil_is_told_and_can_come_back(page, shared_class):
    shared_class.remove(NICKNAME)
    page.waits_for("Your teacher removed that nickname")
    page.find("nickname").clear()
    page.find("nickname").send_keys("Zoë")
    page.press("Join")
    page.waits_for("Watch")

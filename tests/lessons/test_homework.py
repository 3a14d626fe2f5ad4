import csv
import hashlib
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import signal

from shaketable import load_rig, open_run
from shaketable.lessons import Homework, collect_handouts, load_lesson, set_homework
from support.buildings import building
from support.pages import Page, sketch_the_large_pictures

JOLTS = Path(__file__).parents[1] / "fixtures" / "format1" / "lesson.toml"
PHRASE = ("--phrase", "purple otter")


def test_a_groups_building_never_changes():
    """Keys that teachers have printed depend on these very numbers."""
    homework = Homework("purple otter", 1)
    assert homework.rig().simulated.stiffness_n_per_m == (515.4, 571.6, 588.0)
    assert homework.rig().simulated.damping_ratio == (0.01693, 0.01185, 0.00931)
    assert (homework.weakened.storey, homework.weakened.stiffness_lost) == (2, 0.39)
    assert (homework.rig().simulated.seed, homework.rig().building.mass_kg) == (630773784, (0.35, 0.35, 0.3))
    assert (
        homework.class_code == "K" + hashlib.sha256(b"shaketable homework 1/purpleotter/code").hexdigest()[:4].upper()
    )


def test_groups_differ_but_ways_of_typing_the_phrase_do_not():
    assert Homework(" Purple  OTTER!", 3).rig() == Homework("purple otter", 3).rig()
    assert Homework("caf\u00e9", 3).rig() == Homework("cafe\u0301", 3).rig()
    everyone = [Homework(phrase, number) for phrase in ("purple otter", "purple otters") for number in range(1, 31)]
    assert len({homework.stiffness_n_per_m for homework in everyone}) == 60
    assert {homework.weakened.storey for homework in everyone} == {1, 2, 3}


@pytest.mark.parametrize(
    "options",
    [
        PHRASE,
        ("--number", 1),
        (*PHRASE, "--number", 0),
        ("--phrase", "!", "--number", 1),
        (*PHRASE, "--number", 1, "--rig", "full-scale-10"),
    ],
)
def test_half_given_homework_is_refused(cli, options):
    assert cli("lesson", JOLTS, "--fast", *options).status == 2 and not Path("runs").exists()


def test_from_homework_to_the_teachers_table(cli, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    names = {2: '=HYPERLINK("x");+1', 1: "Zoë, Ali"}
    told = {}
    for number, name in names.items():
        own = ("--number", number, "--group", name, "--prediction", 2 * number, "--out", f"in/{number}")
        told[number] = cli("lesson", JOLTS, "--fast", *PHRASE, *own, "--json").json
    homework = Homework("purple otter", 1)
    assert cli("report", told[1]["run_dirs"][0], "--out", "in/report.html").status == 0
    secrets = [
        "otter",
        *map(str, (*homework.stiffness_n_per_m, *homework.damping_ratios, homework.rig().simulated.seed)),
    ]
    for file in [*Path("in/1").rglob("*.json"), Path(told[1]["handout"]), Path("in/report.html")]:
        text = "".join(part.partition('"')[2] for part in f'"{file.read_text(encoding="utf-8")}'.split("base64,"))
        assert "homework-1" in text and not [secret for secret in secrets if secret in text]

    assert cli("answer-key", JOLTS, *PHRASE, "--groups", 2, "--out", "key.html").status == 0
    key = Page("key.html")
    assert told[1]["class_code"] in key.text
    for number in names:
        answer, results, truth = key.cells(str(number))
        assert answer == [told[number]["answer"]] and results[0] == f"{told[number]['results']['soft_mm']:.1f} mm"
        stiffness = Homework("purple otter", number).stiffness_n_per_m
        expected = [*stiffness, building([0.35, 0.35, 0.3], stiffness).frequencies_hz[0]]
        assert list(map(float, truth[:4])) == approx(expected, abs=0.001)

    handout = Path(told[1]["handout"]).read_text(encoding="utf-8")
    Path("in/cut.html").write_text(handout[:-200], encoding="utf-8")
    Path("in/newer.html").write_text(handout.replace('"format": 2', '"format": 3'), encoding="utf-8")
    Path("in/printed.pdf").write_bytes(b"%PDF")
    done = cli("collect", "in", "--out", "class.csv", "--json")
    assert [text.split(":")[0] for text in done.json["skipped"]] == [
        "cut.html",
        "newer.html",
        "printed.pdf",
        "report.html",
    ]
    with Path("class.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["group"], row["prediction"], row["matched"]) for row in rows] == [
        ("Zoë, Ali", "2 times", "yes"),
        ("'=HYPERLINK(\"x\");'+1", "4 times", "no"),
    ]
    assert [float(row["soft_mm"]) for row in rows] == approx([told[n]["results"]["soft_mm"] for n in (1, 2)], rel=1e-5)
    assert cli("collect", "in", "--out", "class.csv").status == 2


def read_from_plots(run_dir):
    """Frequency and damping as a student gets them: from peak 0 and peak 10 of the roof's trace."""
    run = open_run(run_dir)
    roof = signal.resample_poly(run.acceleration_m_s2[:, -1], 10, 1)
    peaks, _ = signal.find_peaks(roof, height=0.1 * roof.max(), distance=100)
    first, later = peaks[1], peaks[11]
    return 10 / ((later - first) / 2000), 100 * np.log(roof[first] / roof[later]) / (20 * np.pi)


def test_readings_on_the_teachers_frame_are_marked_by_collect_and_hidden_from_the_group(cli, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    Path("frame.toml").write_text("[building]\nmass_kg = [0.5, 0.4]\nstiffness_n_per_m = [900, 700]\n")
    homework = ("lesson", "read-the-plots", "--fast", "--rig", "frame.toml", "--number", 3, "--json")
    first = cli(*homework, *PHRASE).json
    assert first["results"] == {"mass_kg": 0.5} and first["marks"] == {}
    frequency_hz, damping_percent = read_from_plots(first["run_dirs"][0])
    stiffness = Homework("purple otter", 3, load_rig("frame.toml").building).stiffness_n_per_m
    assert 0.69 < stiffness[0] / 900 < 1.36 and not 0.97 < stiffness[0] / 900 < 1.02
    assert frequency_hz == approx(building([0.5], stiffness[:1]).frequencies_hz[0], rel=0.01)

    typed = {
        "storey_hz": f"{frequency_hz:.2f} Hz".replace(".", ","),
        "damping_percent": f"{damping_percent:.2f}",
        "stiffness_n_per_m": f"{1.15 * stiffness[0]:.0f}",
    }
    readings = [part for name, text in typed.items() for part in ("--reading", f"{name}={text}")]
    handout = Path(cli(*homework, *PHRASE, *readings, "--out", "in").json["handout"])
    page = Page(handout)
    assert page.by_id["reading-storey_hz"] == f"{round(frequency_hz, 2):g} Hz" and page.by_id["reading-frame_hz"] == ""
    assert "carries 0.500" in page.text and "ithin" not in page.text and not page.cells("Damping ratio")

    text = handout.read_text(encoding="utf-8")
    mistyped = Homework("purple oter", 4).class_code
    Path("in/other.html").write_text(text.replace(first["class_code"], mistyped), encoding="utf-8")
    assert "different phrases" in cli("collect", "in", "--out", "unsure.csv").err
    done = cli("collect", "in", *PHRASE, "--out", "marks.csv")
    assert done.err.count("Warning") == 1 and "other.html: The class phrase was mistyped" in done.err
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    row = rows[handout.name]
    assert [row[f"right_{name}"] for name in (*typed, "frame_hz")] == ["yes", "yes", "no", "no"]
    assert (row["tasks_right"], row["tasks_marked"], row["remarks"]) == ("2", "4", "")
    assert float(row["stiffness_n_per_m"]) == approx(stiffness[0], rel=0.02)
    assert float(row["frame_hz"]) == approx(building([0.5, 0.4], stiffness).frequencies_hz[0], rel=0.02)
    assert "mistyped" in rows["other.html"]["remarks"]


def test_homework_that_is_set_again_has_other_buildings_and_no_notes_for_the_teacher(cli):
    Path("jolt.toml").write_text('teacher_notes = "It is two."\n' + JOLTS.read_text().partition("[[figures]]")[0])
    frame = load_rig("cambridge").building
    keys = [Page(set_homework("jolt.toml", name, "purple otter", 1, frame=frame)) for name in ("a.toml", "b.toml")]
    assert keys[0].cells("1")[-1] != keys[1].cells("1")[-1] and "It is two." in keys[0].text
    assert "It is two." not in Path("a.toml").read_text() and load_lesson("a.toml").building == frame
    assert "this is homework" in cli("lesson", "a.toml", "--fast").err
    told = cli("lesson", "a.toml", "--fast", *PHRASE, "--number", 1, "--json").json
    assert keys[0].cells("1")[1][0] == f"{told['results']['soft_mm']:.1f} mm"


def test_a_handout_in_format_1_is_still_collected():
    Path("in").mkdir()
    shutil.copy(JOLTS.with_name("handout.html"), "in")
    with collect_handouts("in", "class.csv").path.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    wanted = {"lesson": "lesson", "group": "Zoë & co", "group_number": "1", "prediction": "2 times", "matched": "yes"}
    assert wanted.items() <= row.items() and float(row["ratio"]) == approx(2, rel=0.03)


def test_a_folder_without_handouts_is_refused(cli):
    done = cli("collect", ".")
    assert done.status == 2 and "no handout here" in done.err and not Path("handouts.csv").exists()

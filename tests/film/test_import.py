"""A film as a run, through the commands."""

import subprocess
import sys
from pathlib import Path
from threading import Event

import numpy as np
import pytest
from pytest import approx

import shaketable
from shaketable.analysis.run_traces import StoredTraces
from shaketable.core.errors import Stopped
from shaketable.film.marks import Marks, write_marks
from shaketable.runs.film import open_filmed
from support.film_truth import building, exported_scores
from support.pages import Page, sketch_the_large_pictures

NRMSE = [0.05, 0.05, 0.12]


@pytest.fixture(autouse=True)
def _few_pictures(monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    monkeypatch.setattr("shaketable.present.figures.run_folder.save_chart", lambda chart, path, overwrite=False: path)


@pytest.fixture(scope="module")
def slipped(shaken, tmp_path_factory):
    path, marks, _ = shaken
    done = []
    out = tmp_path_factory.mktemp("slipped") / "run"
    run = shaketable.import_logs(path, marks=marks, out=out, progress=lambda _, fraction: done.append(fraction)).run
    assert done == sorted(done) and done[-1] == 1 and len(done) <= 101
    return run


def test_the_drift_is_unfiltered_and_keeps_its_set(cli, slipped, shaken):
    time_s, motion_m = shaken[2]
    told = cli("compare", slipped.folder, "--json").json
    assert [storey["permanent_m"] for storey in told["storeys"]] == approx([0.002, 0, 0], abs=0.00015)
    for storey, true_m in zip(told["storeys"], np.abs(np.diff(motion_m)).max(axis=0), strict=True):
        assert storey["peak_range_m"][0] < true_m < storey["peak_range_m"][1]
        assert storey["measured_peak_m"] == approx(true_m, rel=0.05)
    assert told["structure"]["frequency_hz"] == approx(3.2, rel=0.003) and told["highpass_hz"] == 0
    assert any("storey 1 by" in text and "slipped" in text for text in told["warnings"])
    assert slipped.manifest.film.readout_s == approx(0.028, abs=0.002)
    shaketable.export(slipped, "a.csv")
    assert np.all(exported_scores("a.csv", time_s, motion_m)[0] < NRMSE)
    assert "Permanent, mm" in cli("compare", slipped.folder).out
    filtered = shaketable.compare(slipped, highpass_hz=1).storeys[0]
    assert abs(filtered.measured_m[-400:].mean()) < 0.0002 and filtered.permanent_m == approx(0.002, abs=0.00015)


def test_a_report_names_the_film_and_no_accelerometer(slipped):
    text = Page(shaketable.write_report(slipped, "a.html")).text
    assert "a film at 30 frames a second" in text and "no filter" in text and "accelerometers" not in text


def test_only_the_tower_is_kept(slipped, shaken):
    path, marks, _ = shaken
    filmed = open_filmed(slipped)
    assert filmed.marks == marks and filmed.kept is None and len(filmed.tracks.stamps_s) == 195
    assert {each.suffix for each in slipped.folder.iterdir()} <= {".json", ".bin", ".toml", ".npz"}
    assert path.parent.name not in (slipped.folder / "manifest.json").read_text(encoding="utf-8")
    for patch in (filmed.first, filmed.peak):
        rows, columns, _ = patch.picture.shape
        assert rows * columns < 0.35 * 480 * 400
        assert all(0 < x - patch.left < columns and 0 < y - patch.top < rows for x, y in marks.corners)


def test_one_click_gives_frequency_and_damping_and_never_a_length(cli, shaken):
    path, marks, _ = shaken
    write_marks(Marks(levels={"roof": marks.levels["floor3"]}, start_s=4), "click.toml")
    told = cli(
        "import", path, "--marks", "click.toml", "--rig", "classroom-3", "--keep-film", "--out", "a", "--json"
    ).json
    found = told["structure"]
    assert (found["frequency_hz"], found["damping_ratio"]) == (approx(3.2, rel=0.003), approx(0.02, rel=0.1))
    assert found["sway_peak_m"] is None and found["roof_peak_m_s2"] is None
    assert told["storeys"] == told["accelerations"] == []
    run = shaketable.open_run("a")
    assert open_filmed(run).kept.read_bytes() == path.read_bytes()
    assert StoredTraces(shaketable.compare(run)).measured_m.size == 0
    plucked = cli("pluck", "a", "--json").json
    assert plucked["frequency_hz"] == approx(3.2, rel=0.003) and plucked["peaks"][0]["amplitude_m_s2"] is None
    shown = [cli("compare", "a").out, cli("pluck", "a").out, Page(shaketable.write_report(run, "a.html")).text]
    assert all("3.2" in text and ", mm" not in text and ", g" not in text for text in shown)
    for command in (("export", "a", "a.csv"), ("export", "a", "a.png"), ("calibrate", "a")):
        assert "no size" in cli(*command).err
    with pytest.raises(shaketable.InputError, match="no size"):
        _ = run.displacement_m


def test_nothing_is_stored_after_a_mistake_or_a_cancel(cli, shaken):
    path, marks, _ = shaken
    write_marks(marks, "a.toml")
    write_marks(Marks(levels={"table": (1, 90), "chimney": (1, 9)}), "b.toml")
    for options, words in (
        ((), "needs marks"),
        (("--marks", "a.toml", "--unit", "g"), "for logs"),
        (("--marks", "a.toml", "a.csv"), "one film"),
        (("--marks", "b.toml"), "chimney"),
        (("--marks", "a.toml", "--rig", "tower", "--out", "a.toml"), "already exists"),
    ):
        done = cli("import", path, *options)
        assert done.status == 2 and words in done.err
    cancel = Event()
    with pytest.raises(Stopped):
        shaketable.import_logs(path, marks=marks, out="a", cancel=cancel, progress=lambda *_: cancel.set())
    assert {each.name for each in Path().iterdir()} == {"a.toml", "b.toml"}


def test_opencv_is_loaded_only_to_open_a_film(slipped):
    code = (
        "import sys, shaketable.lessons, shaketable.workflows.importing; from shaketable.runs.film import open_filmed;"
        "assert open_filmed(shaketable.open_run(sys.argv[1])) and 'cv2' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, slipped.folder], check=True)


def test_a_film_calibrates_its_building(slipped):
    fitted = shaketable.calibrate(slipped, masses_kg=[1, 1, 1])
    assert fitted.stiffness_n_per_m == approx([-building()[0][0, 1]] * 3, rel=0.015)


def test_the_real_toy_frame(data):
    film = data / "films/toy_frame.mp4"
    run = shaketable.import_logs(film, marks=film.with_suffix(".toml")).run
    reference = np.loadtxt(data / "films/toy_frame-reference.csv", delimiter=",", skiprows=1)
    for measured_m, true_mm in zip(run.displacement_m.T, reference[:, 1:].T, strict=True):
        assert np.interp(reference[:, 0], run.time_s, 1000 * measured_m) == approx(true_mm, abs=0.5)
    assert shaketable.compare(run).structure.frequency_hz == approx(7.05, rel=0.01)  # of its strongest pluck
    assert 7.05 < shaketable.pluck(run).decay.frequency_hz < 7.46  # it stiffens as the swings die away


def test_the_real_pendulum(cli, data):
    told = cli("import", data / "films/pendulum.mp4", "--marks", data / "films/pendulum.toml", "--json").json
    assert told["structure"]["frequency_hz"] == approx(0.3803, rel=0.01)


def test_the_lesson_braces_a_simulated_tower(cli, monkeypatch):
    monkeypatch.setattr("shaketable.lessons.filming._SIZE", (200, 256))
    told = cli("lesson", "film", "--fast", "--prediction", 1, "--json").json
    assert told["results"]["bare_hz"] == approx(2.957, rel=0.005) and told["source"] == "simulated"
    assert told["results"]["stiffness_ratio"] == approx(2.5, rel=0.02) and told["matched"]


def test_the_lesson_takes_films_with_one_click(cli, shaken):
    path, marks, _ = shaken
    for name, slow_motion in (("bare", 1), ("braced", 2)):
        write_marks(Marks(levels={"roof": marks.levels["floor3"]}, start_s=4, slow_motion=slow_motion), f"{name}.toml")
    told = cli("lesson", "film", "--logs", f"{path},bare.toml", "--logs", f"{path},braced.toml", "--json").json
    assert told["results"]["stiffness_ratio"] == approx(4, rel=0.01) and told["source"] == "imported"
    assert "How far the roof moved" not in Page(told["handout"]).text


def test_every_marker_has_its_own_pattern(cli):
    assert cli("film", "--markers", "sheet.html").status == 0 and cli("film").status == 2
    patterns = Path("sheet.html").read_text(encoding="utf-8").split('<path d="')[1:]
    assert len({pattern.partition('"')[0] for pattern in patterns}) == len(patterns) == 14

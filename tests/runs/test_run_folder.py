import csv
import itertools
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from shaketable.analysis.comparison import compare
from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.sim.as_built import built_frame
from shearframe import respond
from support.rigs import faulty, shaken

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture
def stored():
    return Path(shutil.copytree(FORMAT_1 / "run", "stored"))


def test_the_format_1_run_opens_whole():
    """Never regenerate this fixture: it stands for what users have stored."""
    run = open_run(FORMAT_1 / "run")
    assert (run.source, run.outcome, run.name, run.manifest.notes) == ("simulated", "completed", "Pulse", "Grün <b>")
    assert run.levels == ("table", "floor1", "floor2")
    assert run.rig == load_rig(FORMAT_1 / "rig.toml").updated({"table": {"acceleration_g": 1}})  # as it was run
    assert sorted(run.motion) == ["displacement_m", "steps", "target_m_s2"]
    documented = np.dtype([("index", "<u4"), ("position", "<i4"), ("missing", "<u4"), ("values", "<f4", 3)])
    records = np.fromfile(FORMAT_1 / "run/samples.bin", documented)
    assert np.array_equal(run.raw[records["index"]], records["values"])
    assert run.samples_lost == run.samples - len(records) > 0
    true_m = np.abs(respond(built_frame(run.rig), run.motion["target_m_s2"], 1 / run.rate_hz).drift_m).max(axis=0)
    assert [storey.measured_peak_m for storey in compare(run).storeys] == pytest.approx(true_m, rel=0.02)


def test_the_format_1_rig_keeps_its_meaning():
    rig = load_rig(FORMAT_1 / "rig.toml")
    assert rig.building.frame().stiffness_matrix.tolist() == [[1300, -600], [-600, 600]]
    assert (rig.table.travel_steps, rig.aborts.floor_g) == (3200, 5)
    assert [(c.part, c.bus_address, c.sign) for c in rig.channels] == [
        ("mpu6050", 0x68, 1),
        ("mpu6050", 0x69, -1),
        ("adxl345", 0x53, 1),
    ]


def test_a_folder_of_runs_is_not_taken_for_a_run(cli, stored):
    result = cli("compare", ".")
    assert result.status == 2 and "such as stored" in result.err


def test_a_newer_format_is_refused_in_words(cli, stored):
    (stored / "manifest.json").write_text(json.dumps({"format": 3, "all": "different"}))
    result = cli("compare", stored)
    assert result.status == 2
    assert "newer shaketable" in result.err


@pytest.mark.parametrize("kept", [0, 5, 24, 24 * 3 + 7, 24 * 40, 24 * 500 + 1])
def test_a_run_cut_off_at_any_byte_opens_and_exports(cli, stored, kept):
    manifest = json.loads((stored / "manifest.json").read_bytes())
    del manifest["samples"]
    (stored / "manifest.json").write_text(json.dumps(manifest | {"outcome": "interrupted"}))
    (stored / "samples.bin").write_bytes((stored / "samples.bin").read_bytes()[:kept])
    result = cli("compare", stored, "--json")
    assert (result.status, result.json["samples"] - result.json["samples_lost"]) == (0, kept // 24)
    assert cli("export", stored, "out.png").status == 0


def test_damage_is_reported_not_hidden(stored):
    with (stored / "samples.bin").open("r+b") as file:
        file.seek(24 * 300)
        file.write(bytes(4096))
    (stored / "motion.npz").write_bytes(b"PK\x03\x04")
    warnings = " ".join(compare(stored).warnings)
    assert "damaged after 300 samples" in warnings
    assert "motion.npz is missing or damaged" in warnings


def test_a_run_is_repeated_exactly_from_its_folder_alone(cli):
    Path("wave.txt").write_text("\n".join(f"{0.05 * np.sin(n / 5):.5f}" for n in range(300)))
    assert cli("run", "wave.txt", "--dt", 0.01, "--unit", "g", "--fit", "--fast", "--out", "first").status == 0
    Path("wave.txt").unlink()
    assert cli("repeat", "first", "--fast", "--out", "second", "--name", "Again").status == 0
    assert open_run("second").name == "Again"
    assert Path("first/samples.bin").read_bytes() == Path("second/samples.bin").read_bytes()


def test_a_secret_building_is_not_stored():
    run = shaken(load_rig().updated({"simulated": {"secret": True, "stiffness_n_per_m": [543.21, 600, 700]}}), "pulse")
    assert b"543.21" not in b"".join(path.read_bytes() for path in run.folder.iterdir())


def test_a_file_that_a_virus_scanner_holds_for_a_moment_does_not_spoil_the_run(monkeypatch):
    replace, refusals = Path.replace, itertools.cycle([True, True, False])

    def held(source, target):
        if next(refusals):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held)
    assert open_run(shaken(motion="pulse", duration_s=1).folder).outcome == "completed"


def test_nothing_is_overwritten_unasked(cli, stored):
    before = (stored / "samples.bin").read_bytes()
    assert cli("run", "--fast", "--out", stored).status == 2
    assert (stored / "samples.bin").read_bytes() == before
    Path("mine.csv").write_text("mine")
    assert cli("export", stored, "mine.csv").status == 2
    assert Path("mine.csv").read_text() == "mine"
    assert cli("export", stored, "mine.csv", "--force").status == 0


def test_exports_agree_with_each_other_and_mark_what_was_lost(cli):
    run = shaken(faulty({"kind": "corrupt-bytes"}), "pulse")
    for name in ("a.csv", "a.mat", "a.npz"):
        assert cli("export", run.folder, name).status == 0
    with Path("a.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    drifts = [f"drift{n}_{kind}_m" for n in (1, 2, 3) for kind in ("measured", "predicted")]
    assert header == ["time_s", "table_m_s2", "floor1_m_s2", "floor2_m_s2", "floor3_m_s2", *drifts, "source"]
    assert {row[-1] for row in rows} == {"simulated"}
    assert [row[1] == "" for row in rows] == run.lost.tolist()
    mat, npz = loadmat("a.mat", squeeze_me=True), np.load("a.npz")
    expected = compare(run).storeys[0].measured_m
    for found in ([float(row[5]) for row in rows], mat["drift1_measured_m"], npz["drift1_measured_m"]):
        assert np.asarray(found) == pytest.approx(expected, abs=1e-9)
    assert mat["source"] == npz["source"] == "simulated"

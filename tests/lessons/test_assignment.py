import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from shaketable import shake
from shaketable.cli.app import main
from shaketable.core.errors import InputError
from shaketable.lessons import collect_handouts
from shaketable.lessons.assignment import SHIPPED, keys_folder, load_assignment, set_assignment
from shaketable.lessons.design import Design, entry_of, hand_in, peaks_of, try_design
from shaketable.sim.as_built import built_storeys

DASHPOTS = Design(braces=[{"storey": 1, "damping_n_s_per_m": 22}, {"storey": 2, "damping_n_s_per_m": 14}])


@pytest.fixture
def task(tmp_path, monkeypatch):
    draws = iter(range(7001, 7100))
    monkeypatch.setattr("secrets.randbelow", lambda _: next(draws))
    set_assignment(load_assignment(), tmp_path / "task.toml", "otter")
    (tmp_path / "in").mkdir()
    return load_assignment(tmp_path / "task.toml")


def handed_in(task, folder, number, design, prediction=None):
    homework = task.homework("Otter", number)
    trial = try_design(task, design.on(built_storeys(homework.rig())))
    entry = entry_of(trial, homework, "=1+1 </script><script>alert(1)</script>", prediction)
    return hand_in(trial, homework, entry, "", folder / f"{number}.html")


def marks(folder):
    collect_handouts(folder, folder / "marks.csv", overwrite=True)
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_students_get_no_hidden_motion_and_a_handout_no_building_or_code(task, tmp_path):
    key = load_assignment(tmp_path / "task-key.toml")
    assert len({motion.seed for motion in key.hidden}) == 3
    assert task.motions == key.shown and "otter" not in (tmp_path / "task.toml").read_text()
    page = handed_in(key, tmp_path, 1, DASHPOTS).read_text(encoding="utf-8")
    (record,) = re.findall(r'<script type="application/json"[^>]*>([^<]*)</script>', page)
    assert page.count("<script") == 1
    assert set(json.loads(record)["design"]) == {"homework_seed", "parts", "predicted_drift_mm", "reasons"}
    secrets = [*(motion.seed for motion in key.hidden), *key.homework("otter", 1).stiffness_n_per_m]
    assert not [secret for secret in secrets if re.search(rf"(?<![\d.]){secret}(?!\d)", page)]
    with pytest.raises(InputError, match="not the phrase"):
        task.homework("oter", 1)


def test_the_building_that_is_marked_is_the_one_that_the_simulator_shakes(task, tmp_path):
    homework = task.homework("otter", 2)
    design = Design(braces=[{"storey": 1, "damping_n_s_per_m": 4, "stiffness_n_per_m": 200}])
    rig = homework.rig()
    motion = task.shown[0]
    rig = rig.model_copy(update={"building": design.on(rig.building)})
    run = shake(motion.motion(), rig=rig, fast=True, out=tmp_path / "run")
    measured_m = max(storey.measured_peak_m for storey in run.storeys)
    assert peaks_of(design.on(built_storeys(homework.rig())), [motion])[0].drift_m == pytest.approx(
        measured_m, rel=0.05
    )


def test_designs_are_marked_by_the_key_and_ranked(task, tmp_path):
    folder = tmp_path / "in"
    handed_in(task, folder, 1, Design())
    handed_in(task, folder, 2, DASHPOTS)
    handed_in(task, folder, 3, DASHPOTS, prediction=100)
    dear = Design(braces=[{"storey": 1, "damping_n_s_per_m": 60}])
    with pytest.raises(InputError, match="costs 155"):
        handed_in(task, folder, 4, dear)
    handed_in(task.model_copy(update={"budget": 500}), folder, 4, dear)
    handed_in(task, folder, 5, DASHPOTS).write_text(
        (folder / "5.html").read_text(encoding="utf-8").replace('"storey": 2', '"storey": 9'), encoding="utf-8"
    )
    rows = marks(folder)
    assert [(row["marks"], row["rank"]) for row in rows] == [
        ("20", "3"),
        ("100", "1"),
        ("80", "2"),
        ("0", "4"),
        ("", ""),
    ]
    assert (rows[0]["drift_ratio"], rows[1]["cost"]) == ("1", "100")
    assert rows[1]["reasons"].startswith("'=") and "over the budget" in rows[3]["remarks"]
    assert "not marked" in rows[4]["remarks"]

    (keys_folder() / f"{task.homework_seed}.toml").unlink()
    assert "Put your key" in marks(folder)[1]["remarks"]
    shutil.copy(tmp_path / "task-key.toml", folder)
    assert marks(folder) == rows


def test_in_the_terminal(task, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["assignment", "task.toml", "--phrase", "otter", "--number", "3", "--design", "ours.toml"]
    assert main(command) == 0
    assert "[simulated]" not in Path("ours.toml").read_text()
    with Path("ours.toml").open("a") as file:
        file.write("\n[building.damper]\nmass_kg = 0.1\n")
    assert main([*command, "--out", "in/ours.html"]) == 2
    assert main([*command, "--out", "in/ours.html", "--reasons", "It is tuned."]) == 0
    (row,) = marks(tmp_path / "in")
    assert row["cost"] == "55"
    assert float(row["predicted_drift_mm"]) == pytest.approx(float(row["true_drift_mm"]), rel=0.05)


def test_a_record_travels_in_the_files_and_a_hidden_one_only_in_the_key(tmp_path):
    time_s = np.arange(800) * 0.01
    for name, hz in (("seen", 2.0), ("unseen", 3.0)):
        shaking_g = 0.1 * np.sin(2 * np.pi * hz * time_s) * np.hanning(800)
        np.savetxt(f"{name}.csv", np.c_[time_s, shaking_g], delimiter=",", header="time_s,table_g", comments="")
    head = SHIPPED.read_text(encoding="utf-8").split("[[motions]]")[0]
    motions = '[[motions]]\nkind = "seen.csv"\ntime_scale = 0.5\n[[motions]]\nkind = "unseen.csv"\nhidden = true\n'
    Path("mine.toml").write_text(head + motions, encoding="utf-8")
    set_assignment(load_assignment("mine.toml"), "task.toml", "otter")
    for record in tmp_path.glob("*.csv"):
        record.unlink()

    (seen,) = load_assignment("task.toml").motions
    assert (seen.kind, seen.motion().dt_s) == ("seen.csv", pytest.approx(0.005))
    (unseen,) = load_assignment("task-key.toml").hidden
    assert unseen.motion().accel_m_s2 == pytest.approx(9.80665 * shaking_g, abs=1e-4)

    Path("task.toml").write_text(Path("task.toml").read_text() + '[[motions]]\nkind = "mine.toml"\n')
    with pytest.raises(InputError, match="names no file"):
        load_assignment("task.toml")

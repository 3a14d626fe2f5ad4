"""A stiffness rests on the user's own masses, or is not given."""

import json
from pathlib import Path

import numpy as np
import pytest

from shaketable import InputError, calibrate, import_logs, load_rig, what_changed
from shaketable.rig import Rig
from shaketable.runs.calibration_files import has_calibration, load_calibration
from shaketable.workflows.masses import MassesNeeded, mass_kg
from support.calibrating import shorten_sweeps
from support.logs import building, csv
from support.records import saved

T = np.arange(0, 22, 0.01)
# The logs are of 0.35, 0.35 and 0.3 kg on 650 N/m, so equally of these.
MASSES_KG = [0.14, 0.14, 0.12]
STIFFNESS = pytest.approx([260] * 3, rel=0.01)


@pytest.fixture
def log():
    return saved(csv("t,table (m/s2),floor1 (m/s2),floor2 (m/s2),roof (m/s2)", T, building()(T)), "log.csv")


def as_released(file, key):
    data = json.loads(Path(file).read_bytes())
    del data[key]
    Path(file).write_text(json.dumps(data), encoding="utf-8")


def test_an_import_has_no_model_and_masses_alone_give_a_whole_rig(cli, log):
    assert cli("import", log, "--out", "run", "--json").json["verdict"]["kind"] == "no model"
    refused = cli("calibrate", "run")
    assert refused.status == 2 and "--masses" in refused.err and not has_calibration("run")
    shown = cli("calibrate", "run", "--masses", "0.14,140g,0.12kg", "--save", "mine.toml")
    assert shown.status == 0 and "nan" not in shown.out
    rig = load_rig("mine.toml")
    assert (list(rig.building.mass_kg), rig.building.stiffness_n_per_m) == (MASSES_KG, STIFFNESS)
    assert max(each["nrmse"] for each in cli("compare", "run", "--rig", "mine.toml", "--json").json["storeys"]) < 0.05
    assert cli("run", "pulse", "--rig", "mine.toml", "--fast").status == 0
    assert cli("report", "run").status == 0


def test_a_terminal_asks_until_it_has_each_mass(cli, log, monkeypatch):
    import_logs(log, out="run")
    answers = iter(["140", "140 g", "0,14", "heavy", "0.12"])
    monkeypatch.setattr("shaketable.cli.calibrate.interactive", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *words, **options: next(answers))
    result = cli("calibrate", "run", "--json")
    assert result.json["stiffness_n_per_m"] == STIFFNESS and "grams" in result.err


def test_masses_that_an_earlier_import_lent_are_not_used(log):
    import_logs(log, "classroom-3", out="run")
    assert calibrate("run").mass_kg == (0.35, 0.35, 0.3)
    assert "classroom-3" not in str(load_calibration("run").warnings)
    as_released("run/manifest.json", "rig_chosen")
    as_released("run/calibration.json", "masses_checked")
    assert "masses of classroom-3" in load_calibration("run").warnings[0]
    with pytest.raises(MassesNeeded):
        calibrate("run")
    assert calibrate("run", masses_kg=MASSES_KG).stiffness_n_per_m == STIFFNESS


def test_a_rig_in_grams_is_refused_with_the_cause(log):
    import_logs(log, Rig(building={"mass_kg": [140, 140, 120], "stiffness_n_per_m": 450}), out="run")
    with pytest.raises(InputError, match="in grams"):
        calibrate("run")
    assert not has_calibration("run")
    heavy = calibrate("run", masses_kg=["140kg", "140kg", "120kg"])
    assert np.divide(heavy.stiffness_n_per_m, 1000) == STIFFNESS
    assert "floor masses" not in str(load_calibration("run").warnings)
    as_released("run/calibration.json", "masses_checked")
    assert "in grams" in load_calibration("run").warnings[0]


@pytest.mark.parametrize("given", ["", "g", "0", -1, "nan", "inf", "3 lb", 350, "1,2,3", "1,200 g"])
def test_what_is_no_clear_mass_is_refused(given):
    with pytest.raises(InputError, match="masses_kg"):
        mass_kg(given)


def test_a_roof_is_not_taken_for_the_first_floor_of_a_taller_building(log):
    import_logs(log, columns="time_s,table,skip,skip,roof", out="run")
    with pytest.raises(InputError, match="1, not 3"):
        calibrate("run", masses_kg=MASSES_KG)
    with pytest.raises(InputError, match="may be the roof"):
        calibrate("run", rig="classroom-3")


def test_changes_takes_the_masses(log):
    folders = [import_logs(log).run.folder for _ in range(2)]
    assert what_changed(*folders, masses_kg=MASSES_KG).after.stiffness_n_per_m == STIFFNESS
    with pytest.raises(InputError, match="calibrated already"):
        what_changed(*folders, masses_kg=MASSES_KG)


def test_a_tower_is_shaken_only_once_it_is_weighed(monkeypatch):
    shorten_sweeps(monkeypatch)
    with pytest.raises(MassesNeeded):
        calibrate(rig="tower", fast=True)
    assert not Path("runs").exists()
    found = calibrate(rig="tower", masses_kg=[0.4], fast=True)
    assert found.calibrated_rig.building.stiffness_n_per_m == pytest.approx([280], rel=0.01)


@pytest.mark.parametrize("command", ["calibrate", "pluck"])
def test_the_second_port_reaches_the_workflow(cli, command):
    result = cli(command, "run", "--sensor-port", "COM4")
    assert result.status == 2 and "--sensor-port: this is for a new recording" in result.err

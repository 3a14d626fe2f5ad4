from pathlib import Path

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.records import read_logs
from shaketable.rig import load_rig
from shaketable.workflows.importing import import_logs
from shaketable.workflows.placing import place_sensors
from support.logs import building, csv
from support.records import csmip, saved, shaking

T = np.arange(0, 22, 0.01)
FRAME = "[building]\nmass_kg = [0.1601, 0.1601, 0.1421]\nstiffness_n_per_m = [450, 450, 450]\nheight_m = 0.1524\n"


def files(*columns):
    return [saved(csv("time (s),acc (m/s2)", T, building()(T)[:, i]), f"log{i}.csv") for i in columns]


def test_logs_of_the_described_building_match_its_model(cli):
    files(0, 1, 2, 3)
    rig = "[building]\nmass_kg = [0.35, 0.35, 0.3]\nstiffness_n_per_m = [650, 650, 650]\ndamping_ratio = 0.015\n"
    result = cli("import", "log*.csv", "--rig", saved(rig, "rig.toml"), "--out", "run", "--json", pictures=True)
    found = result.json
    assert (result.status, found["source"], found["outcome"], found["warnings"]) == (0, "imported", "completed", [])
    assert (found["run_dir"], found["samples"], found["samples_lost"], found["rate_hz"]) == ("run", len(T), 0, 100)
    assert len(found["storeys"]) == 3 and all(storey["nrmse"] < 0.03 for storey in found["storeys"])
    assert "floor3 is log3.csv" in found["assumptions"][0] and Path("run/overlay.png").exists()


def test_an_exported_run_comes_back_with_the_same_drift():
    from shaketable.analysis.comparison import compare
    from shaketable.motion import make_motion
    from shaketable.present.export import export
    from shaketable.workflows.shake import shake

    first = shake(make_motion("quake", duration_s=8), fast=True)
    export(first.run, "run.csv")
    again = compare(import_logs("run.csv").run)
    assert any("simulated" in words for words in again.warnings)
    for before, after in zip(first.storeys, again.storeys, strict=True):
        np.testing.assert_allclose(after.measured_m, before.measured_m, atol=1e-3 * before.measured_peak_m)


def test_columns_go_by_their_headings_and_gaps_are_counted():
    kept = (T < 9) | (T > 9.095)
    accel = building()(T)
    path = saved(csv("Floor 3 (m/s2),time,Table (m/s2)", accel[kept, 3], T[kept], accel[kept, 0]))
    run = import_logs(path, "classroom-3").run
    assert (run.levels, run.samples, run.samples_lost) == (("table", "floor3"), len(T), 10)
    np.testing.assert_allclose(run.raw[kept], accel[kept][:, [0, 3]], atol=1e-5)


def test_the_roof_and_floors_in_words_are_placed():
    accel = building()(T)
    run = import_logs(saved(csv("t,Roof,2nd floor,First floor,Base", T, accel[:, ::-1])), unit="m/s2").run
    np.testing.assert_allclose(run.raw, accel, atol=1e-5)


def test_a_tables_log_that_a_wildcard_put_last_goes_first():
    paths = [path.rename(name) for path, name in zip(files(1, 0), ("floor1.csv", "table.csv"), strict=True)]
    np.testing.assert_allclose(import_logs(paths).run.raw, building()(T)[:, :2], atol=1e-5)


def test_fewer_sensors_than_levels_must_be_placed():
    with pytest.raises(InputError, match="was with levels"):
        import_logs(files(0, 3), "classroom-3")
    assert not Path("runs").exists()
    assert import_logs(files(0, 3), "classroom-3", levels=["table", "Floor 3"]).run.levels == ("table", "floor3")
    assert import_logs(files(0, 1)).run.rig.building.levels == ("floor1",)
    assert import_logs(files(3), levels=["floor3"]).run.levels == ("floor3",)


@pytest.mark.parametrize(
    ("columns", "options", "words"),
    [
        ((0, 1), ("--levels", "table,table"), "a different level"),
        ((0, 1), ("--levels", "table,floor9", "--rig", "classroom-3"), "floor9"),
        ((0,), (), "1 sensor"),
        ((0,), ("--levels", "table"), "none on the building"),
        ((0, 0), (), "named twice"),
        ((0, 1), ("--out", "log0.csv"), "already exists"),
    ],
)
def test_mistakes_get_status_2(cli, columns, options, words):
    result = cli("import", *files(*columns), *options)
    assert result.status == 2 and words in result.err


def test_the_real_bonus_event_imports_and_the_swapped_floors_are_named(cli, data):
    paths = sorted(data.glob("lab/mdof/flexible_3_story/bonus_event_*"))
    rig = saved(FRAME, "frame.toml")
    result = cli("import", *paths, "--rig", rig, "--json")
    assert result.status == 0
    assert any("floor 1 and floor 2" in words and "swapped" in words for words in result.json["warnings"])
    assert any(words.endswith(" x,x,x,-x") for words in result.json["warnings"])
    mended = import_logs([paths[i] for i in (0, 2, 1, 3)], rig, axis="x,x,x,-x")
    assert mended.run.manifest.warnings == ()


def test_an_upside_down_log_is_refused_with_the_levels_that_set_it_right(cli):
    accel = building()(T)
    path = saved(csv("", T, accel[:, ::-1]))
    result = cli("import", path, "--unit", "m/s2")
    assert result.status == 2 and "--levels floor3,floor2,floor1,table" in result.err and not Path("runs").exists()
    upright = import_logs(path, unit="m/s2", levels=["Roof", " floor 2", "floor1", "Table"]).run
    np.testing.assert_allclose(upright.raw, accel, atol=1e-5)
    insisted = import_logs(path, unit="m/s2", columns="time_s,table,skip,skip,roof").run
    assert any("upside down" in words for words in insisted.manifest.warnings)


@pytest.mark.parametrize("name", ["ICA50", "LAC100", "SP100"])
def test_a_real_building_on_bearings_is_in_order_with_its_table_or_its_raft_as_the_base(data, name):
    path = data / f"lab/isolated/{name}.csv"
    floors = "floor1,floor2,floor3,floor4,floor5"
    for columns in (f"time_s,table,skip,{floors}", f"time_s,skip,table,{floors}"):
        warnings = import_logs(path, "tower", unit="m/s2", columns=columns).run.manifest.warnings
        assert not any(words in warning for words in ("swapped", "reversed", "upside down") for warning in warnings)
    values = np.loadtxt(path, delimiter=",", skiprows=1)
    nameless = import_logs(saved(csv("", values[:, 0], values[:, 2:])), "tower", unit="m/s2").run
    assert nameless.levels == ("table", *floors.split(","))


def test_two_floors_that_are_swapped_on_real_bearings_are_named(data):
    columns = "time_s,table,skip,floor1,floor5,floor3,floor4,floor2"
    run = import_logs(data / "lab/isolated/LAC100.csv", "tower", unit="m/s2", columns=columns).run
    assert any("floor 2 and floor 5 appear to be swapped" in warning for warning in run.manifest.warnings)


def test_a_level_that_is_named_twice_is_refused(cli):
    path = saved(csv("", T, building()(T)))
    result = cli(
        "import", path, "--unit", "m/s2", "--rig", "classroom-3", "--columns", "time_s,table,floor1,floor3,roof"
    )
    assert result.status == 2 and "both on floor3" in result.err and not Path("runs").exists()


def test_the_real_frame_that_is_logged_roof_first_is_read_upright(data):
    path = data / "lab/two_storey/1999_921_KAU039_NS.csv"
    own = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(5, 4, 3)) / 1000
    for options in ({}, {"columns": "time_s,skip,skip,floor2,floor1,table"}):
        run = import_logs(path, "tower", unit="mm/s2", **options).run
        assert run.levels == ("table", "floor1", "floor2")
        np.testing.assert_allclose(run.raw.std(axis=0), own.std(axis=0), rtol=1e-3)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (csv("", T, building()(T)[:, [0, 1]], 0 * T - 9.8, building()(T)[:, 2]), "gravity"),
        (csv("t,drive,lamp,probe,spare", T, building()(T)), "do not say which columns"),
        (csv("t,acc,floor 3,acc,acc", T, building()(T)), "is headed floor3"),
        (csmip({"90 Deg": shaking(), "Up": shaking(), "0 Deg": shaking(), "9 Deg": shaking()}), "several channels"),
    ],
    ids=["gravity", "unexplained", "contradiction", "a provider's"],
)
def test_columns_that_match_the_levels_only_in_number_are_refused(content, words):
    with pytest.raises(InputError, match=words) as caught:
        import_logs(saved(content), unit="m/s2" if "Deg" not in content else None)
    assert "columns=" in str(caught.value)


def test_the_option_that_is_suggested_for_a_building_names_one_level_direction():
    names = ("Up", "90 Deg (base)", "0 Deg", "90 Deg roof", "0 Deg roof")
    with pytest.raises(InputError, match="skip,table,skip,roof,skip"):
        import_logs(saved(csmip({name: shaking(seed=seed) for seed, name in enumerate(names)})))


def test_an_order_that_the_shaking_does_not_bear_out_is_pointed_out():
    def doubts(kind):
        accel = building(kind, 0.2 if kind == "sine" else 0.015)(T) + np.random.default_rng(0).normal(
            0, 0.02, (len(T), 4)
        )
        logs = read_logs([saved(csv("", T, accel))], unit="m/s2")
        return place_sensors(logs, load_rig(), None)[1].assumptions

    assert "Check that 'column 2' in record.dat was on the table" in doubts("sine")[0]
    assert not doubts("noise")


def test_a_sine_cannot_show_which_way_up_a_log_is_but_gets_a_warning():
    path = saved(csv("", T, building("sine", 0.2)(T)[:, ::-1] + np.random.default_rng(0).normal(0, 0.02, (len(T), 4))))
    assert any(
        "moves more than the building" in words for words in import_logs(path, unit="m/s2").run.manifest.warnings
    )

"""Logs whose true drift is known, through the command line: each peak is right, or its range holds the truth."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from shaketable import compare, open_run
from shaketable.core.arrays import peak
from support.rigs import true_drift

RIGS = ["tower", None, "described"]
ISOLATED = """
[building]
mass_kg = [68705, 71662, 105637, 109898, 60479]
stiffness_n_per_m = 2e8
height_m = 4.27
isolator = { mass_kg = 231916, period_s = 2.0, damping_ratio = 0.15 }
"""


def storeys(count, height_m):
    return f"[building]\nmass_kg = {[0.4] * count}\nstiffness_n_per_m = 500\nheight_m = {height_m}\n"


def imported(cli, files, rig, description=""):
    Path("described.toml").write_text(description, encoding="utf-8")
    options = {None: (), "tower": ("--rig", "tower"), "described": ("--rig", "described.toml")}[rig]
    outcome = cli("import", *files, *options, "--out", "run", "--json")
    assert outcome.status == 0, outcome.err
    return outcome.json


def assert_holds(found, true_mm):
    low_m, high_m = found["peak_range_m"]
    assert low_m <= true_mm / 1000 <= (high_m or math.inf)
    if found["resolved"]:
        assert 1000 * found.get("measured_peak_m", found.get("sway_peak_m")) == pytest.approx(true_mm, rel=0.1)


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize(
    ("names", "true_mm", "least_mm", "cause"),
    [
        (["slow"], 1.05, 0.85, "gains"),
        (["yields"], 10.59, 4, "yielding"),
        (["rattles"], 0.35, 0.25, "aliasing"),
        (["tilts"], 10.04, 9, "gains"),
        (["crank-table", "crank-roof"], 3.46, 1.5, "clocks"),
    ],
)
def test_a_tower_that_misleads_its_sensors(cli, cases, rig, names, true_mm, least_mm, cause):
    told = imported(cli, [cases / f"drift/{name}.csv" for name in names], rig, storeys(1, 0.6))
    (storey,), structure = told["storeys"], told["structure"]
    assert_holds(storey, true_mm)
    assert 1000 * storey["peak_range_m"][0] > least_mm
    assert storey["resolved"] or storey["range_cause"] == cause
    assert (structure["sway_peak_m"], structure["peak_range_m"]) == (storey["measured_peak_m"], storey["peak_range_m"])
    assert not any("backwards" in text or "reverse" in text for text in told["warnings"])


def test_a_tilting_roof_is_resolved_when_the_tower_is_not_described(cli, cases):
    assert imported(cli, [cases / "drift/tilts.csv"], None)["structure"]["resolved"]


def test_a_description_changes_no_measured_trace(cli, cases):
    traces = []
    for number, rig in enumerate(["tower", cases / "drift/light-roof.toml"]):
        told = cli("import", cases / "drift/light-roof.csv", "--rig", rig, "--out", f"run{number}", "--json").json
        assert all(storey["resolved"] for storey in told["storeys"])
        traces.append([storey.measured_m for storey in compare(f"run{number}").storeys])
    assert np.array_equal(*traces)


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize("name", ["162s1", "162s2", "162s3", "smoothed"])
def test_a_real_frame_that_yields(cli, data, rig, name):
    folder = data / "lab/moment_frame"
    true_mm = [19.4, 26.3, 23.0]
    if name != "smoothed":
        true_mm = np.abs(np.loadtxt(folder / f"{name}-truth.csv", delimiter=",", skiprows=1)[:, 1:]).max(axis=0)
    told = imported(cli, [folder / f"{name}.csv"], rig, storeys(3, 1.5))
    for storey, true in zip(told["storeys"], true_mm, strict=True):
        assert_holds(storey, true)
        assert 1000 * storey["peak_range_m"][0] > 0.65 * true


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize(("name", "true_mm"), [("LAC100", 115), ("SP100", 143), ("ICA50", 108)])
def test_real_bearings(cli, data, rig, name, true_mm):
    told = imported(cli, [data / f"lab/isolated/{name}.csv"], rig, ISOLATED)
    bearing = told["bearing"]
    assert_holds(bearing, true_mm)
    assert 1000 * bearing["peak_range_m"][0] > 0.65 * true_mm


@pytest.mark.parametrize(
    "name",
    ["flexible_3_story/" + name for name in ("northridge", "sine_1.5", "sine_2.0", "bonus_event")]
    + ["stiff_1_story/el_centro_trial_1"],
)
def test_the_steel_frames_are_resolved_with_no_model(cli, data, name):
    told = imported(cli, sorted((data / "lab/mdof").glob(f"{name}_floor?.csv")), None)
    assert [each["range_cause"] for each in (*told["storeys"], told["structure"]) if not each["resolved"]] == []


def test_a_pluck_sways_as_far_as_it_was_held(cli, cases):
    structure = imported(cli, [cases / "files/pluck_sway_a.csv"], None)["structure"]
    assert structure["resolved"]
    assert structure["sway_peak_m"] == pytest.approx(0.0055, rel=0.02)


def test_a_slow_sine_is_not_erased_and_judges_no_model(cli):
    told = cli("run", "sine", "--frequency", 0.6, "--fast", "--out", "run", "--json").json
    for storey, true_m in zip(told["storeys"], true_drift(open_run("run")).T, strict=True):
        assert_holds(storey, 1000 * peak(true_m))
    assert told["storeys"][0]["measured_peak_m"] == pytest.approx(0.00094, rel=0.3)
    assert told["verdict"]["kind"] == "unresolved"
    assert compare("run").summary().keys() == cli("compare", "run", "--json").json.keys()


def test_a_fixed_corner_that_empties_the_traces_judges_no_model(cli):
    assert cli("run", "--fast", "--duration", 6, "--out", "run", "--json").json["structure"]["resolved"]
    told = cli("compare", "run", "--highpass", 6, "--json").json
    assert (told["highpass_hz"], told["verdict"]["kind"]) == (6, "unresolved")
    for storey, true_m in zip(told["storeys"], true_drift(open_run("run")).T, strict=True):
        assert storey["range_cause"] == "filter"
        assert_holds(storey, 1000 * peak(true_m))


@pytest.mark.parametrize(("names", "cause"), [(["crank-table", "crank-roof"], "clocks"), (["tilts"], None)])
def test_an_import_that_stored_no_clocks_is_measured_anew(cli, cases, names, cause):
    imported(cli, [cases / f"drift/{name}.csv" for name in names], "tower")
    manifest = json.loads(Path("run/manifest.json").read_text(encoding="utf-8"))
    for channel in manifest["channels"]:
        del channel["clock"]
    Path("run/manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert cli("compare", "run", "--json").json["structure"]["range_cause"] == cause


@pytest.mark.parametrize("second_mode_m", [0.00005, 0.0002])
def test_a_folded_second_mode_is_not_taken_for_the_first(cli, second_mode_m):
    time_s = np.arange(500) / 50 - 2.013
    omega = 2 * np.pi * np.array([16.9, 44.5])
    modes = np.exp(-0.01 * np.outer(np.maximum(time_s, 0), omega)) * np.cos(np.outer(time_s, omega))
    roof = (time_s > 0) * (modes @ (-(omega**2) * [0.001, second_mode_m]))
    rows = np.c_[time_s + 2.013, 0 * roof, roof] + np.random.default_rng(0).normal(0, [0, 0.02, 0.02], (500, 3))
    np.savetxt("log.csv", rows, "%.5f", ",", header="time (s),table (m/s2),roof (m/s2)", comments="")
    told = imported(cli, ["log.csv"], None)
    plucked = cli("pluck", "run", "--json").json
    for found, said in ((told["structure"], told), (plucked, plucked)):
        assert found["frequency_hz"] == pytest.approx(16.9, rel=0.005)
        assert found["damping_ratio"] == pytest.approx(0.01, rel=0.15)
        assert any("rings at 5.5" in text and "alias" in text for text in said["warnings"])
    assert_holds(told["structure"], 1 + 1000 * second_mode_m)

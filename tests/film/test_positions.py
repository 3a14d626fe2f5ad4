"""Logs of positions, and two witnesses of one shake. The positions are computed, so no film is needed."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import CubicSpline

import shaketable
from shaketable.sim.as_built import built_steps_per_m
from shaketable.sim.true_motion import true_motion
from shaketable.workflows.scoring import witnesses
from support.film_truth import building, pluck, quake

LEVELS = ("table", "floor1", "floor2", "roof")


def read(truth, rate_hz, noise_m=0.00003, start_s=0.0, clock=1.0):
    """Times and positions, each level from a zero of its own."""
    time_s = np.arange(0, (truth[0][-1] - start_s) / clock, 1 / rate_hz)
    exact_m = CubicSpline(*truth)(start_s + clock * time_s)
    return time_s, exact_m + np.random.default_rng(1).normal([0.1, 0.3, -0.2, 0.5], noise_m, exact_m.shape)


def laboratory(name, time_s, position_m):
    headings = ",".join(["time_s", *(f"{level}_mm" for level in LEVELS)])
    np.savetxt(name, np.column_stack([time_s, 1000 * position_m]), "%.5f", ",", header=headings, comments="")
    return shaketable.import_logs(name).run


def tracker(name, time_s, tracks):
    """Several point masses in one export, with the separator that Tracker leaves at the end of each line."""
    lines = ["#multi:"] * (len(tracks) > 1) + ["," + ",,".join(tracks) + ",,", "t," + "x,y," * len(tracks)]
    for time, *places in zip(time_s, *tracks.values(), strict=True):
        lines.append(f"{time:.6E}," + "".join(f"{x:.6E},4.500000E-1," for x in places))
    Path(name).write_text("\n".join(lines))
    return name


def test_displacement_sensors_keep_their_set_and_calibrate():
    truth = quake(4, 10, slip_m=0.002)
    run = laboratory("a.csv", *read(truth, 100))
    storeys = shaketable.compare(run).storeys
    assert [storey.permanent_m for storey in storeys] == approx([0.002, 0, 0], abs=0.00005)
    assert [storey.measured_peak_m for storey in storeys] == approx(np.abs(np.diff(truth[1])).max(axis=0), rel=0.03)
    assert shaketable.calibrate(run, masses_kg=[1, 1, 1]).stiffness_n_per_m == approx(
        [-building()[0][0, 1]] * 3, rel=0.015
    )


def test_a_weakened_storey_is_found_from_positions():
    rig = shaketable.load_rig("classroom-3")
    motor_m = np.interp(np.arange(0, 10, 0.005), quake(4, 10)[0], quake(4, 10)[1][:, 0])
    runs = []
    for name, springs in (("a.csv", [540, 570, 730]), ("b.csv", [540, 485, 730])):
        places_m, _ = true_motion(rig.updated({"simulated": {"stiffness_n_per_m": springs}}), motor_m)
        runs.append(laboratory(name, *read((np.arange(len(places_m)) / 200, places_m), 60)))
    changes = shaketable.what_changed(*(run.folder for run in runs), masses_kg=[0.35, 0.35, 0.3])
    assert changes.weakened == (2,) and changes.storeys[1].change == approx(-0.15, abs=0.015)


def test_an_export_of_tracker_needs_its_unit_and_may_name_its_levels(cli):
    truth = quake(5, 8)
    time_s, position_m = read(truth, 30)
    both = tracker("both.csv", time_s, {"roof": position_m[:, 3], "table": position_m[:, 0]})
    assert "--unit" in cli("import", both).err
    each = [tracker(f"{level}.csv", time_s, {"mass A": position_m[:, level]}) for level in (0, 3)]
    for files in (both, each):
        found = shaketable.compare(shaketable.import_logs(files, unit="m").run)
        low_m, high_m = found.structure.peak_range_m
        assert low_m < 0.02 < high_m and found.structure.sway_peak_m == approx(0.02, rel=0.01)
        assert found.structure.frequency_hz == approx(3.2, rel=0.003)
        assert any("reads its rows" in text for text in found.warnings)


def test_a_log_that_starts_held_aside_has_no_set():
    time_s, motion_m = pluck(duration_s=6)
    motion_m[time_s < 1] = motion_m[np.searchsorted(time_s, 1)]
    found = shaketable.compare(laboratory("a.csv", *read((time_s, motion_m), 60)))
    assert found.structure.sway_peak_m == approx(0.02, rel=0.02) and found.storeys[0].permanent_m is None
    assert any("held aside" in text for text in found.warnings)


def test_a_fast_tower_with_few_readings_in_a_swing():
    run = laboratory("a.csv", *read(pluck(8.3, 5, 0.01, 0.006), 30))
    assert shaketable.compare(run).structure.frequency_hz == approx(8.3, rel=0.003)
    assert shaketable.pluck(run).decay.frequency_hz == approx(8.3, rel=0.003)


def test_a_steady_sine_is_no_natural_frequency():
    time_s = np.arange(0, 8, 0.002)
    steady = time_s, np.outer(np.sin(14 * time_s), [0, 0.004, 0.008, 0.01])
    assert np.isnan(shaketable.compare(laboratory("a.csv", *read(steady, 30))).structure.frequency_hz)


@pytest.fixture(scope="module")
def accelerometers(tmp_path_factory):
    motion = shaketable.make_motion("quake", seed=2, duration_s=5, pga_g=0.2)
    run = shaketable.shake(motion, fast=True, out=tmp_path_factory.mktemp("shaken") / "run").run
    places_m, _ = true_motion(run.rig, run.position_steps / built_steps_per_m(run.rig))
    return run, (run.time_s, places_m)


def test_two_witnesses_are_lined_up_whatever_their_clocks_and_sides(cli, accelerometers):
    run, truth = accelerometers
    time_s, position_m = read(truth, 60, start_s=0.437, clock=1.004)
    seen = laboratory("a.csv", time_s, -position_m)
    told = cli("compare", run.folder, "--witness", seen.folder, "--json").json
    found = told["witness"]
    assert (found["starts_later_s"], found["clock_ratio"]) == approx((0.437, 1.004), abs=0.003) and found["reversed"]
    assert [span["name"] for span in found["spans"]] == ["Storey 1", "Storey 2", "Storey 3", "Roof sway"]
    assert all(span["difference"] < 0.1 and span["peaks_agree"] for span in found["spans"]) and not found["warnings"]
    assert told["storeys"][0]["permanent_m"] is None and found["spans"][0]["permanent_m"] == approx(0, abs=0.0001)
    assert (run.folder / "witnesses.png").is_file()


def test_a_wrong_size_or_another_shake_is_noticed(accelerometers):
    run, truth = accelerometers
    time_s, position_m = read(truth, 60)
    assert "disagree" in witnesses(run, laboratory("a.csv", time_s, 1.3 * position_m)).warnings[0]
    for seed in range(3):
        with pytest.raises(shaketable.InputError, match="same shake"):
            witnesses(run, laboratory(f"{seed}.csv", *read(quake(seed, first_hz=2.957), 60)))


def test_only_a_simulated_shake_is_filmed(cli, accelerometers, monkeypatch):
    from shaketable.film.camera import Camera

    run, _ = accelerometers
    monkeypatch.setattr("shaketable.film.rendering.Camera", lambda: Camera(size=(240, 320)))
    assert cli("film", run.folder, "a.mp4").status == 0 and cli("film", run.folder, "a.mov").status == 2
    filmed = shaketable.import_logs("a.mp4", marks="a.toml").run
    assert filmed.source == "simulated" and witnesses(filmed, run).spans[-1].difference < 0.05
    assert "only a shake" in cli("film", filmed.folder, "b.mp4").err

"""Files that 0.2.0 stored. Never regenerate them: they stand for what users have."""

import csv
import shutil
from pathlib import Path

import numpy as np
from pytest import approx

from shaketable import calibrate, compare, load_rig, open_run
from shaketable.contests.description import load_rules
from shaketable.contests.folder import Contest
from shaketable.contests.pushing import type_turn
from shaketable.lessons import collect_handouts
from shaketable.lessons.assignment import load_assignment
from shaketable.runs.calibration_files import load_calibration, save_calibrated_rig
from support.pages import Page

FIXTURES = Path(__file__).parent / "fixtures"


def copy_of(name):
    return Path(shutil.copytree(FIXTURES / name, name))


def only_row(folder, **options):
    with collect_handouts(folder, "marks.csv", **options).path.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    return row


def test_a_run_of_format_2_keeps_its_braces_and_yielding():
    run = open_run(FIXTURES / "run2")
    assert (run.manifest.format, run.name, run.outcome, run.samples_lost) == (2, "Braced", "completed", 0)
    assert run.rig == load_rig(FIXTURES / "run2/rig.toml")
    (brace,) = run.rig.building.frame().braces
    assert (brace.storey, brace.stiffness_n_per_m, brace.damping_n_s_per_m, brace.slip_n) == (1, 300, 2, 0.5)
    assert all(floor.nrmse < 0.1 for floor in compare(run).accelerations[1:])


def test_a_filmed_run_keeps_its_drift_and_is_replayed_without_its_film(cli):
    folder = copy_of("film1")
    run = open_run(folder)
    assert (run.manifest.format, run.manifest.film.name, run.levels) == (2, "tower.mp4", ("table", "floor1", "floor2"))
    simulated_m = [0.00419, 0.00260]
    assert [storey.measured_peak_m for storey in compare(run).storeys] == approx(simulated_m, rel=0.05)
    assert calibrate(run).stiffness_n_per_m == approx([700, 600], rel=0.03)
    assert cli("export", folder, "report.html").status == 0 and "tower.mp4" in Page(Path("report.html")).text


def test_a_calibration_of_format_3_keeps_its_corrected_masses():
    stored = load_calibration(FIXTURES / "calibration3/calibration.json")
    assert stored.model == ("mass",) and stored.entered_mass_kg == approx([0.35, 0.35, 0.3])
    save_calibrated_rig(stored, "fitted.toml")
    frame = load_rig("fitted.toml").building.frame()
    assert frame.mass_kg == approx([0.35, 0.35, 0.22], rel=0.01)
    assert frame.stiffness_n_per_m == approx([540, 570, 730], rel=0.01)


def test_a_calibration_of_format_3_keeps_its_storey_that_yields():
    stored = load_calibration(FIXTURES / "calibration3/yielding.json")
    (storey,) = stored.slipping.storeys
    assert (stored.model, storey.storey) == (("yielding",), 1) and storey.shear_n == approx(1.6, rel=0.03)
    save_calibrated_rig(stored, "fitted.toml")
    (slip,) = load_rig("fitted.toml").building.slips
    assert (slip.storey, slip.share, slip.drift_m) == approx((1, 0.8, 1.6 / 540), rel=0.03)


def test_a_contest_of_format_2_carries_on():
    held = Contest(copy_of("contest2"))
    assert held.record.rules == load_rules("contest2/rules.toml")
    type_turn(held, "Moths", 20)
    ranked = [(each.team.name, each.last.result) for each in Contest("contest2").standings]
    assert ranked == [("Bats", 31.5), ("Moths", 20), ("Owls", 12)]


def test_a_handout_of_format_2_is_measured_again_and_marked():
    row = only_row(copy_of("handout2"), phrase="otter")
    assert (row["group"], row["right_ring_hz"], row["remarks"]) == ("Zoë & co", "yes", "")
    assert float(row["ring_hz"]) == approx(np.sqrt(247.2 / 0.5) / (2 * np.pi), rel=0.01)


def test_an_assignment_of_format_1_gives_the_same_building_and_marks():
    folder = copy_of("assignment1")
    task = load_assignment(folder / "task.toml")
    assert task.motions == load_assignment(folder / "task-key.toml").shown
    row = only_row(folder)
    assert (row["marks"], row["cost"], row["reasons"]) == ("100", "100", "Dashpots suit every soil.")
    assert float(row["true_drift_mm"]) == approx(float(row["predicted_drift_mm"]), rel=0.03)

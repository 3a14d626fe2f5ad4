"""Each shipped lesson, run as a user runs it, against answers worked out here from the building as built."""

import json
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from scipy import signal

from shaketable.lessons import Homework, load_lesson
from shaketable.runs import open_run
from support.buildings import building
from support.pages import Page

pytestmark = pytest.mark.slow

MASS_KG, STIFFNESS_N_PER_M, DAMPING = [0.35, 0.35, 0.30], [540, 570, 730], [0.018, 0.011, 0.008]
BUILT = building(MASS_KG, STIFFNESS_N_PER_M, DAMPING)
NATURAL_HZ = BUILT.frequencies_hz[0]


@pytest.fixture
def taught(cli):
    def run(name, *options):
        done = cli("lesson", name, "--fast", "--out", "class", "--json", *options)
        assert done.status == 0, done.err
        assert done.json["warnings"] == [] and done.json["source"] == "simulated"
        (handout,) = Path("class").glob("*.html")
        page, lesson = Page(handout), load_lesson(name)
        assert len(page.pictures()) == len(lesson.figures) > 0
        assert page.by_id["prediction"] == "" and done.json["answer"] in page.text
        assert ("h2", {"class": "overleaf"}) in page.tags and lesson.teacher_notes.split("\n")[0] not in page.text
        assert "{" not in page.text and "not measured" not in page.text
        for rule in lesson.results:
            shown = float(page.cells(rule.label)[0][0].split()[0])
            assert shown == round(done.json["results"][rule.name], rule.decimals)
        return done.json, done.json["results"]

    return run


def steady_roof_mm(truth, frequency_hz, force_n):
    squares, shapes = truth.eigen()
    omega = 2 * np.pi * frequency_hz
    modal = shapes.T @ force_n / (squares - omega**2 + 2j * truth.damping_ratios * np.sqrt(squares) * omega)
    return 1000 * abs(shapes[-1] @ modal)


def peak_roof_mm(truth, run_dir):
    """Under the motion that the run was asked to play."""
    accel = signal.resample_poly(open_run(run_dir).motion["target_m_s2"], 4, 1)
    time_s, (squares, shapes) = np.arange(len(accel)) / 800, truth.eigen()
    roof = sum(
        shape[-1] * (shape @ truth.mass_kg) * signal.lsim(([1], [1, 2 * zeta * square**0.5, square]), accel, time_s)[1]
        for square, shape, zeta in zip(squares, shapes.T, truth.damping_ratios, strict=True)
    )
    return 1000 * np.abs(roof).max()


def test_resonance_dwarfs_slower_and_faster_shaking(taught):
    told, results = taught("resonance")
    assert results["natural_hz"] == approx(NATURAL_HZ, rel=0.005)
    force_n = 0.03 * 9.80665 * BUILT.mass_kg
    for name, ratio in (("slow_mm", 0.7), ("matched_mm", 1.0), ("fast_mm", 1.6)):
        assert results[name] == approx(steady_roof_mm(BUILT, ratio * NATURAL_HZ, force_n), rel=0.1)
    assert results["matched_mm"] > 10 * max(results["slow_mm"], results["fast_mm"])
    assert told["answer"].startswith("The middle")


def test_period_grows_with_height(taught):
    _, results = taught("height")
    mass_kg, stiffness = [*MASS_KG, 0.30, 0.30], [*STIFFNESS_N_PER_M, 730, 730]
    for name, floors in (("one_s", 1), ("two_s", 2), ("three_s", 3), ("five_s", 5)):
        assert 1 / results[name] == approx(building(mass_kg[:floors], stiffness[:floors]).frequencies_hz[0], rel=0.01)
    assert results["five_s"] == approx(results["one_s"] + 4 * results["per_storey_s"], rel=0.05)


def test_a_pluck_keeps_its_period_as_it_dies_away(taught):
    told, results = taught("pluck")
    assert [results["early_period_s"], results["late_period_s"]] == approx([1 / NATURAL_HZ] * 2, rel=0.01)
    assert results["damping_percent"] == approx(1.8, rel=0.05)
    assert (1 - results["loss_percent"] / 100) ** results["halving_swings"] == approx(0.5, rel=0.001)
    assert told["answer"] == "It stays about the same"


def test_only_the_calibrated_model_foresees_a_new_quake(taught):
    _, results = taught("predict-blind")
    assert results["stiffness1_n_per_m"] == approx(540, rel=0.01)
    assert results["calibrated_mm"] == approx(results["measured_mm"], rel=0.05)
    assert results["calibrated_error_percent"] < 10 and results["described_error_percent"] > 50


def test_the_weak_storey_is_found_and_homework_keeps_its_secret(taught):
    homework = Homework("purple otter", 4)
    weakened = homework.weakened
    assert weakened.storey != load_lesson("weak-storey").steps[-1].weakened.storey
    _, results = taught("weak-storey", "--phrase", "purple otter", "--number", 4)
    assert results["weak_storey"] == weakened.storey
    assert results["lost_percent"] == approx(100 * weakened.stiffness_lost, abs=1)
    assert np.argmax([results[f"growth{storey}"] for storey in (1, 2, 3)]) + 1 == weakened.storey
    assert results["before_hz"] == approx(building(MASS_KG, homework.stiffness_n_per_m).frequencies_hz[0], rel=0.002)
    assert results["after_hz"] < results["before_hz"]

    stored = list(Path("class").rglob("*.json"))
    assert len(stored) == 8
    for file in stored:
        simulated = json.loads(file.read_text(encoding="utf-8"))["rig"]["simulated"]
        assert simulated["seed"] == 0 and not {"stiffness_n_per_m", "damping_ratio"} & simulated.keys()


def test_soft_soil_moves_the_building_more_at_the_same_peak(taught):
    told, results = taught("soft-soil")
    assert results["rock_table_g"] == approx(results["soil_table_g"], rel=0.12)
    assert [results["rock_mm"], results["soil_mm"]] == approx(
        [peak_roof_mm(BUILT, folder) for folder in told["run_dirs"][1:]], rel=0.06
    )
    assert results["soil_over_rock"] > 1.8 and told["answer"] == "On soft soil"


def test_soil_that_gives_way_slows_the_building_to_the_whole_systems_first_mode(taught):
    told, results = taught("soil-structure")
    soil_n_per_m = 3 * (2 * np.pi * 1.35 * NATURAL_HZ) ** 2
    whole = building([3.0, *MASS_KG], [soil_n_per_m, *STIFFNESS_N_PER_M], [0.02] * 4)
    assert [results["rock_hz"], results["soil_hz"]] == approx([NATURAL_HZ, whole.frequencies_hz[0]], rel=0.02)
    assert told["answer"] == "It will sway more slowly"
    rock, soil = map(open_run, told["run_dirs"][1:])
    assert soil.motion["ground_m_s2"][: rock.samples] == approx(rock.motion["target_m_s2"])


def test_isolation_helps_in_a_quake_and_harms_in_a_long_pulse(taught):
    told, results = taught("isolation")
    assert results["quake_ratio"] < 0.3 and results["pulse_ratio"] > 1.5
    # A stiff building rides along with a slow pulse, and one on bearings moves as a single mass on a spring.
    assert 0.1 < results["pulse_fixed_g"] < 0.135
    assert results["pulse_isolated_g"] * 9806.65 == approx(results["pulse_bearing_mm"] * (2 * np.pi) ** 2, rel=0.15)
    steps = [open_run(folder).motion["steps"] for folder in told["run_dirs"]]
    assert np.array_equal(steps[0], steps[2]) and np.array_equal(steps[1], steps[3])
    assert told["answer"] == "Only in the jittery earthquake"


def test_the_damper_tames_a_sine_but_hardly_a_pulse(taught):
    told, results = taught("damper")
    # Den Hartog: the damper holds the gain near √(1 + 2/μ), against 1/2ζ without it.
    assert results["damped_sine_mm"] / results["bare_sine_mm"] == approx((1 + 2 / 0.05) ** 0.5 * 2 * 0.018, rel=0.2)
    assert 0 < results["pulse_cut_percent"] < 20
    assert results["bare_ringing_s"] == approx(np.log(4) / (0.018 * 2 * np.pi * NATURAL_HZ), abs=0.5)
    assert results["damped_ringing_s"] < results["bare_ringing_s"] / 3
    assert told["answer"] == "Only in the steady shaking"


def test_the_motor_is_worst_at_the_critical_speed_and_not_the_highest(taught):
    told, results = taught("motor")
    loaded = building([0.35, 0.35, 0.35], STIFFNESS_N_PER_M, DAMPING)
    for name, ratio in (("slow", 0.7), ("matched", 1.0), ("fast", 1.8)):
        speed_hz = ratio * loaded.frequencies_hz[0]
        assert results[f"{name}_rpm"] == approx(60 * speed_hz, rel=0.02)
        force_n = np.array([0, 0, 0.01 * 0.03 * (2 * np.pi * speed_hz) ** 2])
        assert results[f"{name}_mm"] == approx(steady_roof_mm(loaded, speed_hz, force_n), rel=0.15)
    assert results["force_ratio"] > 3 and results["matched_mm"] > 10 * results["fast_mm"]
    assert told["answer"].startswith("The middle")

"""The fit, against measurements made with scipy alone."""

import warnings
from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
from scipy import signal

from shearframe import ModelError, ShearFrame, respond
from shearframe.identify import Shaking, identify
from shearframe.parts import Slip
from support.buildings import building, measure, random_building

CAMBRIDGE = building([1.83] * 3, [4200] * 3, 0.01)
CLASSROOM = building([0.35, 0.35, 0.3], [540, 570, 730])
ITS_TWIN = building([1.83] * 3, [10210, 2556, 2839], 0.01)


@pytest.fixture(scope="module")
def shaking():
    return measure(CAMBRIDGE, seconds=20)


def assert_recovers(found, truth, stiffness=0.005, damping=0.1):
    assert found.stiffness_n_per_m == pytest.approx(truth.stiffness_n_per_m, rel=stiffness)
    assert found.damping_ratios == pytest.approx(truth.damping_ratios, rel=damping)


def said(found, words):
    return [warning for warning in found.warnings if words in warning]


def test_seeded_buildings_are_recovered_within_narrow_intervals_that_cover_them():
    covered = []
    for seed in range(5):
        truth = random_building(seed)
        found = identify(measure(truth, seed, rms_m_s2=1.0), truth.mass_kg)
        assert_recovers(found, truth)
        assert found.warnings == ()
        with_exact_masses = found.statistical_ci95_n_per_m + found.model_allowance_n_per_m
        assert (with_exact_masses < 0.02 * truth.stiffness_n_per_m).all()
        covered += list(np.abs(found.stiffness_n_per_m - truth.stiffness_n_per_m) < with_exact_masses)
    assert np.mean(covered) > 0.8


@pytest.mark.parametrize(("truth", "other"), [(CAMBRIDGE, ITS_TWIN), (ITS_TWIN, CAMBRIDGE)])
def test_buildings_with_the_same_frequencies_are_told_apart_even_when_described_as_each_other(truth, other):
    assert truth.frequencies_hz == pytest.approx(other.frequencies_hz, rel=1e-3)
    found = identify(measure(truth, seconds=15), truth.mass_kg, described_n_per_m=other.stiffness_n_per_m)
    assert_recovers(found, truth)
    shapes = truth.eigen()[1].T
    for peak, fitted, shape in zip(found.peaks, found.shapes, shapes, strict=True):
        assert fitted == pytest.approx(shape / shape[np.abs(shape).argmax()], abs=0.01)
        assert peak is None or (peak.shape @ shape) ** 2 / (peak.shape @ peak.shape) / (shape @ shape) > 0.98
    assert found.peaks[0].frequency_hz == pytest.approx(truth.frequencies_hz[0], rel=0.02)


def test_gain_and_delay_are_measured_but_held_to_what_a_sensor_can_do():
    exact = measure(CAMBRIDGE, seconds=15, gain=0)
    found = identify(replace(exact, floors_m_s2=exact.floors_m_s2 * [1.03, 1, 0.96]), CAMBRIDGE.mass_kg)
    assert found.gains == pytest.approx([1.03, 1, 0.96], abs=0.003)
    assert found.delays_s == pytest.approx(np.array([-1, -2, -3]) / 3200, abs=6e-5)
    found = identify(replace(exact, floors_m_s2=exact.floors_m_s2 * [1, 1.3, 1]), CAMBRIDGE.mass_kg)
    assert np.abs(np.log(found.gains)).max() <= 0.07
    assert said(found, "more than a sensor can be off")


@pytest.mark.parametrize(("ratio", "words"), [(0.0, "too small to measure"), (1.5, "that no frame has")])
def test_one_damping_at_its_bound_leaves_the_rest_of_the_fit(ratio, words):
    truth = building([1.0, 1.0], [3000, 3000], np.array([0.015, ratio]))
    found = identify(measure(truth, seconds=10), truth.mass_kg)
    assert found.failures == () and found.bounded_modes == found.unexcited_modes == (2,) and said(found, words)
    assert found.stiffness_n_per_m == pytest.approx(truth.stiffness_n_per_m, rel=0.02)
    assert found.damping_ratios[0] == pytest.approx(0.015, rel=0.1)


def test_modes_up_to_a_third_of_the_sample_rate():
    stiff = building([0.3] * 3, [6100, 4880, 6710])
    assert stiff.frequencies_hz[-1] == pytest.approx(40, rel=0.02)
    assert_recovers(identify(measure(stiff, seconds=15, rate_hz=120, band_hz=(1, 50)), stiff.mass_kg), stiff)


def test_a_window_that_starts_and_ends_in_full_motion(shaking):
    window = Shaking(shaking.table_m_s2[1500:2500], shaking.floors_m_s2[1500:2500], shaking.dt_s)
    assert_recovers(identify(window, CAMBRIDGE.mass_kg), CAMBRIDGE)


def test_runs_at_different_rates_with_short_and_long_gaps(shaking):
    floors = shaking.floors_m_s2.copy()
    floors[::97, 0] = floors[1000:1100, 1] = floors[2500:2530] = np.nan
    runs = [replace(shaking, floors_m_s2=floors), measure(CAMBRIDGE, seconds=10, rate_hz=100)]
    assert_recovers(identify(runs, CAMBRIDGE.mass_kg), CAMBRIDGE)


def test_shaking_that_fills_the_band_is_not_taken_for_the_noise_of_a_still_table():
    stiff = building([1.0], [(2 * np.pi * 33) ** 2], 0.01)
    shaking = measure(stiff, seconds=20, rate_hz=100, band_hz=(0.7, 48), rms_m_s2=1.0)
    assert_recovers(identify(shaking, stiff.mass_kg), stiff)


def test_loggers_whose_clocks_differ(shaking):
    late = np.column_stack([np.roll(floor, by) for floor, by in zip(shaking.floors_m_s2.T, (7, 0, -4), strict=True)])
    found = identify(replace(shaking, floors_m_s2=late), CAMBRIDGE.mass_kg, shared_clock=False)
    assert_recovers(found, CAMBRIDGE)
    assert said(found, "clock of floor 1") and said(found, "clock of floor 3") and not said(found, "floor 2")


def test_a_short_offset_is_the_sensors_own_lag(shaking):
    late = np.column_stack([np.roll(floor, by) for floor, by in zip(shaking.floors_m_s2.T, (2, 0, -1), strict=True)])
    found = identify(replace(shaking, floors_m_s2=late), CAMBRIDGE.mass_kg, shared_clock=False)
    assert_recovers(found, CAMBRIDGE)
    assert found.model == ("timing",) and found.warnings == ()
    assert found.delays_s == pytest.approx(np.array([2, 0, -1]) / 200 - np.array([1, 2, 3]) / 3200, abs=1e-4)


def test_a_sensor_on_the_first_floor_is_enough_but_one_on_the_roof_is_not(shaking):
    def with_only(floor):
        alone = replace(shaking, floors_m_s2=shaking.floors_m_s2[:, [floor - 1]])
        return identify(alone, CAMBRIDGE.mass_kg, sensor_floors=[floor])

    low, roof = with_only(1), with_only(3)
    assert_recovers(low, CAMBRIDGE)
    assert low.undetermined_storeys == ()
    assert roof.scaled_together and roof.undetermined_storeys == () and said(roof, "scaled together")
    assert roof.stiffness_n_per_m == pytest.approx(CAMBRIDGE.stiffness_n_per_m, rel=0.005)
    assert roof.frequencies_hz == pytest.approx(CAMBRIDGE.frequencies_hz, rel=1e-3)
    for truth in (CAMBRIDGE, ITS_TWIN):
        assert (np.abs(roof.stiffness_n_per_m - truth.stiffness_n_per_m) < 1.01 * roof.stiffness_ci95_n_per_m).all()


def test_from_the_roof_alone_the_described_proportions_get_the_measured_first_mode(shaking):
    alone = replace(shaking, floors_m_s2=shaking.floors_m_s2[:, 2:])
    found = identify(alone, CAMBRIDGE.mass_kg, sensor_floors=[3], described_n_per_m=[300, 200, 100])
    assert found.stiffness_n_per_m / found.stiffness_n_per_m[2] == pytest.approx([3, 2, 1])
    scaled = building(CAMBRIDGE.mass_kg, found.frame.stiffness_n_per_m)
    assert scaled.frequencies_hz[0] == pytest.approx(CAMBRIDGE.frequencies_hz[0], rel=1e-3)
    assert (np.abs(found.stiffness_n_per_m - 4200) < found.stiffness_ci95_n_per_m).all()


@pytest.mark.parametrize(
    ("entered_kg", "floor"), [([0.35, 0.35, 0.279], 3), ([0.35, 0.42, 0.3], 2), ([0.347, 0.35, 0.3], None)]
)
def test_a_wrong_mass_is_corrected_and_blamed_if_it_is_beyond_its_uncertainty(entered_kg, floor):
    found = identify(measure(CLASSROOM, seconds=15), entered_kg)
    assert found.model == ("mass",) and found.diagnoses == ()
    assert found.frame.mass_kg == pytest.approx(CLASSROOM.mass_kg, rel=0.005)
    assert_recovers(found, CLASSROOM)
    assert len(found.warnings) == len(said(found, f"floor {floor} moves as if")) == (floor is not None)


@pytest.mark.parametrize(
    ("entered_kg", "floors"),
    [([0.346, 0.346, 0.296], [1, 2, 3]), ([0.33, 0.33, 0.3], [1, 2, 3]), ([0.346, 0.354, 0.296], [1])],
)
def test_the_interval_covers_errors_of_mass_that_the_shaking_cannot_settle(entered_kg, floors):
    shaking = measure(CLASSROOM, seconds=15)
    sensed = replace(shaking, floors_m_s2=shaking.floors_m_s2[:, np.subtract(floors, 1)])
    found = identify(sensed, entered_kg, sensor_floors=floors)
    error = np.abs(found.stiffness_n_per_m - CLASSROOM.stiffness_n_per_m)
    assert (error > found.statistical_ci95_n_per_m).any() and (error < found.stiffness_ci95_n_per_m).all()


def test_modes_that_the_shaking_missed_are_named():
    found = identify(measure(CAMBRIDGE, seconds=20, band_hz=(0.7, 6)), CAMBRIDGE.mass_kg)
    assert found.unexcited_modes == (2, 3) and len(said(found, "was not excited")) == 2


@pytest.mark.parametrize(
    ("columns", "scales", "words"),
    [
        ([0, 2, 1], [1, 1, 1], "floor 2 and floor 3 appear to be swapped"),
        ([0, 1, 2], [-1, 1, 1], "floor 1 appears to be reversed"),
        ([0, 1, 2], [1, 0, 1], "floor 2 shows no motion"),
        ([0, 1, 2], [1, 1, 2], "floor 3 reads about 2"),
    ],
)
def test_a_wrongly_fitted_sensor_is_named_and_does_not_spoil_the_answer(shaking, columns, scales, words):
    found = identify(replace(shaking, floors_m_s2=shaking.floors_m_s2[:, columns] * scales), CAMBRIDGE.mass_kg)
    assert said(found, words)
    assert_recovers(found, CAMBRIDGE)


def test_an_error_in_the_masses_passes_straight_into_the_stiffness(shaking):
    found = identify(shaking, 1.1 * CAMBRIDGE.mass_kg)
    assert found.stiffness_n_per_m == pytest.approx(1.1 * CAMBRIDGE.stiffness_n_per_m, rel=0.005)


def test_misfit_is_said_and_widens_the_intervals(shaking):
    right, wrong = (identify(shaking, [1.83, mass_kg, 1.83], mass_uncertainty_kg=0) for mass_kg in (1.83, 2.3))
    assert wrong.refined and said(wrong, "does not fit") and not right.refined
    assert (wrong.stiffness_ci95_n_per_m > 5 * right.stiffness_ci95_n_per_m).all()
    lower_two = identify(replace(shaking, floors_m_s2=shaking.floors_m_s2[:, :2]), [1.83, 1.83])
    assert said(lower_two, "that this shear frame does not have")


def test_runs_of_a_building_that_changed_between_them_are_noticed(shaking):
    weaker = replace(CAMBRIDGE, stiffness_n_per_m=np.array([3800.0, 4200, 4200]))
    found = identify([shaking, measure(weaker, seconds=20)], CAMBRIDGE.mass_kg)
    assert said(found, "changed between the runs")
    assert found.stiffness_ci95_n_per_m[0] > 0.9 * np.abs(found.stiffness_n_per_m[0] - [3800, 4200]).max()


def test_what_cannot_be_fitted_is_refused_in_words(shaking):
    for bad, masses, words in [
        (measure(CAMBRIDGE, seconds=5, rms_m_s2=1e-6), CAMBRIDGE.mass_kg, "hardly moved"),
        (Shaking(shaking.table_m_s2[:50], shaking.floors_m_s2[:50], 0.005), CAMBRIDGE.mass_kg, "too little"),
        (replace(shaking, table_m_s2=shaking.table_m_s2 / 9.81), CAMBRIDGE.mass_kg, "range, unit and axis"),
        (shaking, [1.0, 1.0], "sensor_floors"),
        (shaking, [1.0, 0.0, 1.0], "mass_kg"),
        ([], [1.0], "no shaking"),
    ]:
        with pytest.raises(ModelError, match=words):
            identify(bad, masses)


@pytest.mark.parametrize("rate_hz", [100, 200])  # at 100 Hz it moves at every frequency
def test_a_tall_frame_is_recovered_and_its_noise_is_not_taken_for_misfit(rate_hz):
    truth = building([0.3] * 26, 4000 * np.random.default_rng(0).uniform(0.8, 1.2, 26))
    stages = []
    tall = measure(truth, seconds=12, rate_hz=rate_hz, band_hz=(0.5, 45))
    found = identify(tall, truth.mass_kg, shared_clock=False, progress=lambda stage, done: stages.append(stage))
    assert found.stiffness_n_per_m == pytest.approx(truth.stiffness_n_per_m, rel=0.02)
    assert not found.failures and not found.refined and "Trying storeys that yield" not in stages
    assert [stage for stage, _ in groupby(stages)].count("Finding the modes") == 1


def test_progress_rises_in_small_steps(shaking):
    done = []
    identify(shaking, CAMBRIDGE.mass_kg, progress=lambda stage, fraction: done.append(fraction))
    assert done == sorted(done) and done[0] == 0 and done[-1] <= 1 and len(set(done)) > 15


def test_odd_data_gives_words_and_no_numpy_warning(shaking):
    table = shaking.table_m_s2[:1200]
    floor = shaking.floors_m_s2[:1200, :1].copy()
    floor[9] = np.inf
    with warnings.catch_warnings(action="error"):
        for rigid in shaking.table_m_s2[:3600].reshape(3, -1):
            assert "no resonance" in identify(Shaking(rigid, rigid[:, None], 0.005), [1.0]).failures[0]
        assert identify(Shaking(table, floor, 0.005), [1.0]).warnings


def test_a_loop_that_is_still_bending_leaves_room_for_a_higher_strength():
    """The sliders slip about 10 mm, so the first and last slopes meet at 1.5 N."""
    frame = ShearFrame([0.4], [150], 0.02, slips=[Slip(1, 0.95 / 9, m) for m in np.linspace(0.002, 0.018, 9)])
    times_s = np.arange(0, 15, 0.005)
    noise = np.random.default_rng(0).normal(size=(len(times_s), 3))
    band = signal.butter(2, [1.2, 8], "band", fs=200, output="sos")
    table = 4 * signal.sosfilt(band, noise[:, 0]) * np.interp(times_s, [1, 3, 9, 13], [0, 1, 1, 0])
    roof = respond(frame, table, 0.005).acceleration_m_s2
    found = identify(Shaking(table + 0.02 * noise[:, 1], roof + 0.02 * noise[:, 2:], 0.005), [0.4])
    (storey,) = found.slipping.storeys
    assert 0.2 < 1.5 - storey.shear_n < storey.shear_ci95_n
    assert abs(storey.hardening_ratio - 0.05) < storey.hardening_ci95

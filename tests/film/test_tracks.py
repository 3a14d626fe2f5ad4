"""From tracks to the result. The tracks are computed, so many cases cost little."""

from pathlib import Path

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from shaketable.film.decoding import Film
from shaketable.film.findings import Kind
from shaketable.film.marks import Marks
from shaketable.film.measuring import measure_tracks
from shaketable.film.tracks import Tracks
from support.film_truth import decay_hz, drift_scores, permanent, pluck, quake

NOISE_M = 0.00005


def measured(truth, readout_s=0.025, rate_hz=30, stamps=lambda times: times, taken=lambda times: times, **more):
    """One pixel is a millimetre. ``taken`` gives the true instants of the frames, and ``stamps`` what the file says."""
    time_s, motion_m = truth
    rows = np.linspace(600, 150, motion_m.shape[1])
    names = ("table", *(f"floor{number}" for number in range(1, len(rows))))
    marks = Marks(
        levels={name: (640, row) for name, row in zip(names, rows, strict=True)},
        corners=((540, 600), (740, 600), (740, 150), (540, 150)),
        width_mm=200,
        height_mm=450,
        **more,
    )
    times_s = taken(np.arange(0, time_s[-1] - 0.05, 1 / rate_hz))
    positions = np.random.default_rng(0).normal(0, 1000 * NOISE_M, (len(times_s), len(rows), 2))
    for index, row in enumerate(rows):
        seen_m = CubicSpline(time_s, motion_m[:, index])(times_s + readout_s * row / 720)
        positions[:, index] += np.column_stack([640 + 1000 * seen_m, np.full(len(times_s), row)])
    tracks = Tracks(names, stamps(times_s), positions, np.zeros(positions.shape[:2], np.uint8))
    return measure_tracks(Film(Path("a.mp4"), 1280, 720, 0, time_s[-1]), marks, tracks)


def kinds(result):
    assert all(finding.problem for finding in result.findings)
    return {finding.kind for finding in result.findings}


def even(times):
    return np.arange(len(times)) / 30


@pytest.mark.parametrize("floors", [1, 2, 3, 5])
@pytest.mark.parametrize("readout_s", [0, 0.012, 0.031])
def test_the_readout_time_is_found_within_its_error(floors, readout_s):
    result = measured(quake(floors, sway_m=0.03, floors=floors, damping=0.04), readout_s)
    assert abs(result.readout.time_s - readout_s) < min(2 * result.readout.error_s, 0.002)
    assert result.readout.possible


def test_a_readout_time_that_does_not_show_is_a_finding():
    time_s = np.arange(0, 6, 0.002)
    assert Kind.READOUT in kinds(measured((time_s, np.outer(np.sin(12 * time_s), [0.02, 0.024]))))


def test_the_readout_time_with_only_the_table_and_the_roof_marked():
    time_s, motion_m = quake(7)
    assert measured((time_s, motion_m[:, [0, 3]]), 0.028).readout.time_s == pytest.approx(0.028, abs=0.003)


def test_the_noise_is_measured():
    assert measured(pluck(duration_s=8)).noise == pytest.approx([NOISE_M] * 4, rel=0.3)


def test_dropped_and_repeated_frames():
    truth = quake(2)
    lost = np.arange(70, 200, 23)
    dropped = measured(truth, taken=lambda times: np.delete(times, lost))
    filled = measured(truth, stamps=even, taken=lambda times: times - np.isin(np.arange(len(times)), lost) / 30)
    for result in (dropped, filled):
        assert np.all(drift_scores(result, *truth)[0] < [0.05, 0.05, 0.12])


def test_pictures_that_end_before_the_file_does():
    assert kinds(measured(pluck(duration_s=6), taken=lambda times: times[times < 4])) == {Kind.ENDS_EARLY}


def test_a_long_gap_is_not_bridged():
    result = measured(pluck(duration_s=6), taken=lambda times: times[(times < 4) | (times > 4.5)])
    assert kinds(result) == {Kind.GAP} and result.time_s[-1] < 4


@pytest.mark.parametrize("true_hz", [18.7, 23, 26, 34])
def test_an_alias_is_suspected(true_hz):
    findings = measured(pluck(true_hz, sway_m=0.01, damping=0.004)).findings
    assert [finding.value for finding in findings if finding.kind == Kind.ALIAS] == [pytest.approx(true_hz, abs=0.2)]


@pytest.mark.parametrize("sway_m", [0, 0.0005])
def test_too_little_sway(sway_m):
    assert Kind.LITTLE_SWAY in kinds(measured(pluck(sway_m=sway_m)))


def test_slow_motion_is_suspected_until_it_is_given():
    assert kinds(measured(pluck(), 0.006, 120, even)) == {Kind.SLOW_MOTION}
    result = measured(pluck(), 0.006, 120, even, slow_motion=4)
    assert result.findings == ()
    assert decay_hz(result.time_s, result.displacement[:, -1], result.sway_hz, 1) == pytest.approx(3.2, rel=0.003)


def test_the_ends_of_slow_motion_at_normal_speed_are_left_out():
    def taken(times):
        return times[((times > 2) & (times < 6)) | (np.arange(len(times)) % 4 == 0)]

    result = measured(pluck(duration_s=8), 0.006, 120, even, taken, slow_motion=4)
    assert Kind.SPEED_CHANGE in kinds(result)
    assert decay_hz(result.time_s, result.displacement[:, -1], 3.2, result.time_s[0]) == pytest.approx(3.2, rel=0.003)


@pytest.mark.parametrize("damping", [0.01, 0.1, 0.25])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_tower_that_is_held_aside_at_the_start_is_measured_from_its_rest(damping, side):
    time_s, motion_m = pluck(duration_s=6, sway_m=side * 0.02, damping=damping)
    motion_m[time_s < 1] = motion_m[np.searchsorted(time_s, 1)]
    result = measured((time_s, motion_m))
    assert Kind.HELD_ASIDE in kinds(result) and not result.shows_set
    assert result.drift[result.time_s < 0.9].mean(axis=0) == pytest.approx(np.diff(motion_m[0]), abs=0.00015)


@pytest.mark.parametrize("set_m", [0, 0.004, 0.012])
def test_a_pull_or_a_blow_that_leaves_a_lean_is_not_taken_for_that(set_m):
    time_s, pulled_m = pluck(duration_s=6)
    phase = 20 * np.clip(time_s - 1, 0, None)
    struck_m = np.outer(0.02 * np.exp(-0.015 * phase) * np.sin(phase), [0, 0.445, 0.802, 1])
    for motion_m, (from_s, to_s) in ((pulled_m, (0.6, 0.9)), (struck_m, (1, 1.08))):
        lean_m = np.outer(np.interp(time_s, [from_s, to_s], [0, set_m]), [0, 1, 1, 1])
        assert permanent(measured((time_s, motion_m + lean_m))) == pytest.approx([set_m, 0, 0], abs=0.00015)


def test_no_earthquake_raises_a_false_doubt():
    assert [measured(quake(seed, 12, first_hz=2 + seed / 5)).findings for seed in range(12)] == [()] * 12

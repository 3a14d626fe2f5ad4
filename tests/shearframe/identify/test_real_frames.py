"""Frames with joints, and frames outside the model. tests/benchmarks/calibration_frames.py sweeps many more."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

from shearframe import AmplitudeCurve, ModelError, ShearFrame, design_damper, design_isolator, respond
from shearframe.identify import Shaking, identify, identify_parts
from shearframe.identify.decay import only_free_decays
from support.real_frames import Built, calibrated, change_between, jointed_frame, named, shaken

THREE = Built(np.array([0.35, 0.35, 0.3]), np.array([540.0, 570, 730]), np.full(3, 0.015))
TWO = Built(np.array([0.35, 0.3]), np.array([540.0, 570]), np.full(2, 0.015))


def said(found, words):
    return any(words in warning for warning in found.warnings)


def through(frame, levels=slice(None), seconds=15):
    """A frame of shearframe's own, which `verify` checks, under the table motion of the other tests."""
    table = resample_poly(shaken(TWO, seconds=seconds).table_m_s2, 8, 1, padtype="mean")
    table -= table.mean()
    read = np.column_stack([table, respond(frame, table, 1 / 1600).level_acceleration_m_s2[:, levels]])[::8]
    read += np.random.default_rng(0).normal(0, 0.02, read.shape)
    return Shaking(read[:, 0], read[:, 1:], 0.005)


@pytest.mark.parametrize("seed", [4, 5])
def test_joints_are_found_and_a_loss_is_placed_in_its_own_columns(seed):
    frame = jointed_frame(seed)
    found = calibrated(frame, seconds=15)
    assert found.stiffness_n_per_m == pytest.approx(frame.hanging_n_per_m, rel=0.01)
    assert found.model == (("joints", "wall_mass") if frame.wall_mass_kg else ("joints",))
    assert found.warnings == () and "The joints turn" in found.findings[0]
    change = change_between(found, calibrated(frame.weakened(2, 0.15), 1, seconds=15))
    assert named(change) == [(2, -1)]
    assert change.storeys[1].change == pytest.approx(-0.15, abs=0.04)


def test_the_plain_frame_can_be_forced():
    frame = replace(TWO, joints_n_m=np.full(3, 20.0))
    found = identify(shaken(frame, seconds=10), frame.mass_kg, model="shear")
    assert found.model == () and found.frame.joint_ratio is None and said(found, "does not fit")


def test_an_amplitude_curve_is_recovered():
    curve = AmplitudeCurve((0.0003, 0.01), (1.04, 0.99), (0.5, 1.2))
    found = identify(through(ShearFrame(TWO.mass_kg, TWO.columns_n_per_m, 0.015, amplitude=curve)), TWO.mass_kg)
    # Only where its factors are 1 is this a plain frame. At the typical amplitude a trace of another effect may fit.
    assert {"amplitude", "memory"} & set(found.model) == {"amplitude"} and said(found, "not linear")
    for sway_m in (0.001, 0.004):
        fitted = found.frame.amplitude.factors(sway_m) * np.array([found.frequencies_hz[0], found.damping_ratios[0]])
        true = curve.factors(sway_m) * np.array([TWO.frequencies_hz[0], 0.015])
        assert fitted[0] == pytest.approx(true[0], rel=0.004) and fitted[1] == pytest.approx(true[1], rel=0.15)


def test_a_late_sensor_is_timed():
    shaking = shaken(TWO, seconds=12, rate_hz=1000)
    floors = np.column_stack([shaking.floors_m_s2[:, 0], np.roll(shaking.floors_m_s2[:, 1], 2)])
    read = resample_poly(np.column_stack([shaking.table_m_s2, floors]), 1, 5, axis=0, padtype="mean")
    found = identify(Shaking(read[:, 0], read[:, 1:], 0.005), TWO.mass_kg)
    assert found.model == ("timing",) and found.delays_s == pytest.approx([0, 0.002], abs=1e-4)


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (replace(THREE, bending_n_m2=np.full(3, 30.0)), "bends like a cantilever"),
        (replace(THREE, tilt=0.4), "seems to tilt"),
        (replace(TWO, tilt=0.4), "cannot tell a wrong mass from a sensor that tilts"),
        (replace(TWO, loose=(1, 30.0)), "floor 2 reads fast shaking wrongly"),
    ],
)
def test_a_misfit_is_named_and_the_interval_allows_for_it(frame, words):
    found = calibrated(frame, seconds=15)
    assert said(found, words)
    assert (np.abs(found.stiffness_n_per_m - frame.hanging_n_per_m) < 1.5 * found.stiffness_ci95_n_per_m).all()


def test_softening_raises_no_alarm_between_shakes_of_twice_the_strength():
    frame = replace(TWO, softening=0.2)
    strong, weak = (calibrated(frame, seconds=12, rms_m_s2=rms) for rms in (0.8, 0.4))
    assert weak.frequencies_hz[0] > 1.01 * strong.frequencies_hz[0]
    change = change_between(strong, weak)
    assert change.shaken_differently and change.sway_m == weak.sway_m
    assert not change.significant and not named(change)


def test_with_a_roof_sensor_alone_a_change_is_seen_but_not_placed():
    def on_the_roof(frame):
        shaking = shaken(frame, seconds=12)
        return identify(replace(shaking, floors_m_s2=shaking.floors_m_s2[:, 1:]), frame.mass_kg, sensor_floors=[2])

    change = change_between(on_the_roof(TWO), on_the_roof(TWO.weakened(1, 0.2)))
    assert change.significant and change.change < -0.1 and not named(change)


def test_an_error_of_mass_that_both_calibrations_share_hides_no_change():
    def fitted(frame, seed):
        return identify(shaken(frame, seed, seconds=15), [0.35, 0.35, 0.32], mass_uncertainty_kg=0.008)

    before = fitted(THREE, 0)
    assert (before.stiffness_ci95_n_per_m > 0.05 * before.stiffness_n_per_m).all()
    change = change_between(before, fitted(THREE.weakened(2, 0.02), 1))
    assert named(change) == [(2, -1)] and change.storeys[1].change == pytest.approx(-0.02, abs=0.003)


def test_added_mass_is_not_taken_for_lost_stiffness():
    loaded = shaken(replace(THREE, mass_kg=np.array([0.35, 0.35, 0.35])), 1, seconds=15)
    change = change_between(calibrated(THREE, seconds=15), identify(loaded, THREE.mass_kg))
    assert not named(change) and change.added_kg == pytest.approx((0, 0, 0.05), abs=0.001)


def test_a_floor_that_the_building_lacks_fails_the_fit():
    shaking = shaken(TWO, seconds=10)
    floors = shaking.floors_m_s2[:, [0, 1, 1]] + np.random.default_rng(0).normal(0, 0.04, (2000, 3))
    found = identify(replace(shaking, floors_m_s2=floors * [1, 1, 1.4]), [0.35, 0.3, 0.3], model="shear")
    assert found.failures and found.undetermined_storeys == (1, 2, 3) and found.findings == ()
    assert found.warnings[0].startswith("The fit failed")


BARE = ShearFrame(TWO.mass_kg, TWO.columns_n_per_m, 0.015, joint_ratio=30)


@pytest.mark.parametrize("part", ["damper", "isolator"])
def test_a_part_that_is_described_far_off_is_measured_without_a_sensor_of_its_own(part):
    built = design_damper(BARE, 0.05, 3.2, 0.07) if part == "damper" else design_isolator(BARE, 0.3, 0.8, 0.12)
    frame = replace(BARE, **{part: built})
    described = replace(BARE, **{part: replace(built, stiffness_n_per_m=4 * built.stiffness_n_per_m)})
    found = identify_parts(through(frame, frame.floor_slice), described, ["floor1", "floor2"])
    (fit,) = found.parts
    assert found.model == (part,) and found.warnings == ()
    assert fit.stiffness_n_per_m == pytest.approx(built.stiffness_n_per_m, rel=0.02)
    assert fit.damping_n_s_per_m == pytest.approx(built.damping_n_s_per_m, rel=0.05)


def test_a_part_is_not_fitted_on_a_frame_that_is_described_wrongly():
    frame = replace(BARE, damper=design_damper(BARE, 0.05))
    described = replace(frame, stiffness_n_per_m=1.4 * frame.stiffness_n_per_m)
    assert "Calibrate the bare frame first" in identify_parts(through(frame), described, frame.levels).failures[0]


def test_shaking_with_no_sensor_on_the_table_is_not_taken_for_a_free_decay():
    shaking = shaken(TWO, seconds=25)
    with pytest.raises(ModelError, match="never rang down freely"):
        identify(Shaking(np.zeros(3000), shaking.floors_m_s2[1000:4000], 0.005), TWO.mass_kg)


def test_a_hand_that_plucks_twice_is_left_out_of_the_fit():
    time_s = np.arange(24_000) / 1600
    pull_n = np.where(time_s % 7.5 < 2, np.sin(np.pi / 2 * np.minimum(time_s % 7.5, 1)) ** 2, 0) * 4
    frame = ShearFrame(TWO.mass_kg, TWO.columns_n_per_m, 0.015)
    floors = respond(frame, 0 * time_s, 1 / 1600, np.outer(pull_n, [0, 1])).acceleration_m_s2[::8]
    noise = np.random.default_rng(0).normal(0, 0.03, (3000, 3))
    found = identify(Shaking(noise[:, 0], floors + noise[:, 1:], 0.005), TWO.mass_kg)
    assert found.stiffness_n_per_m == pytest.approx(TWO.columns_n_per_m, rel=0.02) and found.model == ()


def test_a_resonance_that_a_nearly_still_table_drives_is_not_taken_for_a_pluck():
    frame = ShearFrame([0.3], [60.0], 0.01)
    time_s = np.arange(16_000) / 800
    table = np.where(time_s < 3, 0.5 * np.sin(50 * time_s), 0.12 * np.sin(200**0.5 * time_s) * (time_s > 14))
    read = np.column_stack([table, respond(frame, table, 1 / 800).acceleration_m_s2])[::4]
    read += np.random.default_rng(0).normal(0, 0.04, read.shape)
    shaking = Shaking(read[:, 0], read[:, 1:], 0.005)
    assert only_free_decays(shaking) == (shaking, [])

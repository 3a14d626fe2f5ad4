"""The method, against tables whose behaviour is known exactly."""

import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from shaketable.core.errors import InputError
from shaketable.motion import make_motion, plan_motion
from shaketable.motion.correction import commanded_m_s2, correction_m
from shaketable.motion.transfer import TableResponse, estimate_transfer
from shaketable.motion.tuned import write_tuned
from shaketable.motion.tuning import TuningShake, tune_drive
from shaketable.rig import load_rig

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1" / "tuned.npz"
RIG = load_rig().updated({"table": {"band_hz": [0.5, 8]}})
NOTCH = signal.bilinear([1, 0.03 * 20, 20**2], [1.23, 0.04 * 20, 20**2], 200)  # 1.5 % damped, as a building cuts it


def tuned(table, rig=RIG, pga_g=0.2, shakes=5):
    """``table(command, number)`` is what the table does in each shake."""
    rng, played = np.random.default_rng(5), []

    def play(role, plan):
        played.append(plan)
        measured = table(commanded_m_s2(plan.displacement_m, rig.table), len(played))
        measured = measured + rng.normal(0, 0.02, len(measured))
        in_band = np.fft.rfftfreq(len(measured), 0.005) < 8
        error, whole = (np.linalg.norm(np.fft.rfft(x)[in_band]) for x in (measured - plan.target_m_s2, measured))
        return TuningShake(role, plan, measured, error / whole)

    noise = make_motion("noise", low_hz=1.5, high_hz=6, duration_s=8, pga_g=pga_g)
    return tune_drive(plan_motion(noise, rig), rig, play, shakes), played


def test_a_narrow_notch_is_measured_and_unrelated_noise_is_not_coherent():
    rng = np.random.default_rng(1)
    command = np.pad(make_motion("noise", low_hz=1, high_hz=6).accel_m_s2[::5].repeat(2), (0, 1000))
    transfer = estimate_transfer(
        [(command, signal.lfilter(*NOTCH, command) + rng.normal(0, 0.02, len(command)))], (1.5, 10)
    )
    exact = signal.freqz(*NOTCH, transfer.frequency_hz, fs=200)[1]
    excited = transfer.frequency_hz < 5.5
    assert abs(transfer.gain / exact - 1)[excited].max() < 0.15
    assert transfer.coherence[excited].min() > 0.95 and transfer.coherence[transfer.frequency_hz > 7.5].max() < 0.6
    assert np.median(transfer.noise) == pytest.approx(0.02**2, rel=0.2)


def test_only_coherent_frequencies_are_corrected():
    frequency_hz = np.arange(0.5, 15, 0.02)
    gain = np.full(len(frequency_hz), 0.5 + 0j)
    transfer = TableResponse(frequency_hz, gain, np.where(frequency_hz < 5, 0.99, 0.5), 0 * frequency_hz)
    t = np.arange(4000) / 200
    good, poor = (np.exp(-(((t - 9) / 2) ** 2)) * np.sin(2 * np.pi * hz * t) for hz in (3, 8))
    assert np.diff(correction_m(good + poor, transfer), 2) * 200**2 == pytest.approx(2 * good[1:-1], abs=0.01)


def test_a_table_with_friction_and_a_notch_improves():
    def table(command, number):
        moved = signal.lfilter(*NOTCH, command)
        return moved - 0.1 * np.tanh(5 * signal.lfilter([0.05], [1, -0.98], moved))

    tuning, played = tuned(table)
    assert tuning.best.table_nrmse < 0.25 * tuning.untuned.table_nrmse
    assert played[0].check.peak_g < 0.11
    assert all(not plan.steps[:200].any() and not plan.steps[-400:].any() for plan in played)


def test_the_drive_never_passes_the_limits():
    rig = RIG.updated({"table": {"acceleration_g": 0.3}})
    tuning, played = tuned(lambda command, number: 0.4 * command, rig)
    assert tuning.ending == "limits" and "limits" in tuning.warnings[0]
    assert 0.27 < abs(np.diff(played[-1].displacement_m, 2)).max() * 200**2 / 9.80665 <= 0.3
    assert all(plan.check.ok for plan in played)


def test_it_stops_when_the_error_grows_and_keeps_the_best_drive():
    tuning, played = tuned(lambda command, number: (0.7 if number < 4 else 1.2) * command, shakes=10)
    assert (tuning.ending, len(played)) == ("grew", 4) and tuning.best.plan is played[2]


def test_it_stops_when_nothing_is_left_to_gain():
    tuning, played = tuned(lambda command, number: command, shakes=20)
    assert len(played) <= 4 and abs(played[-1].steps - played[1].steps).max() < 0.02 * abs(played[1].steps).max()
    assert tuning.best.table_nrmse < 0.02


@pytest.mark.parametrize(("gain", "ending"), [(0, "incoherent"), (-1, "reversed")])
def test_a_sensor_that_cannot_be_trusted_ends_it_after_the_probe(gain, ending):
    tuning, played = tuned(lambda command, number: gain * command)
    assert (tuning.ending, len(played), tuning.best) == (ending, 1, None)


@pytest.fixture
def stored():
    plan = plan_motion(make_motion("pulse"), RIG)
    recipe = {"rig": "mine", "source": "hardware"}
    motion = replace(plan.motion, accel_m_s2=plan.target_m_s2, drive_m=1.2 * plan.displacement_m, recipe=recipe)
    write_tuned(motion, "t.npz")
    return plan


def test_a_tuned_file_plays_its_drive_and_is_scored_against_its_target(stored):
    plan = plan_motion(make_motion("t.npz"), RIG)
    assert np.array_equal(plan.target_m_s2, stored.target_m_s2) and "mine (hardware)" in plan.notes[0]
    assert np.array_equal(plan.displacement_m, 1.2 * stored.displacement_m)
    half = plan_motion(make_motion("t.npz", pga_g=stored.check.peak_g / 2), RIG)
    assert half.displacement_m == pytest.approx(0.6 * stored.displacement_m)
    small = RIG.updated({"table": {"stroke_mm": 22}})
    assert not plan_motion(plan.motion, small).check.ok and plan_motion(plan.motion, small, fit=True).check.ok
    with pytest.raises(InputError, match="own speed"):
        plan_motion(plan.motion, RIG, time_scale=0.5)


def test_on_another_rig_the_building_is_taken_to_feel_the_drive(stored):
    tuned_motion, drifts_m = make_motion("t.npz"), np.array(stored.check.peak_drift_m)
    tight = RIG.updated({"aborts": {"drift_ratio": 1.1 * drifts_m.max() / 0.15}})
    own, other = (plan_motion(tuned_motion, rig) for rig in (tight.updated({"name": "mine"}), tight))
    assert own.check.ok and own.check.peak_drift_m == pytest.approx(drifts_m) and len(own.notes) == 1
    assert not other.check.ok and other.check.peak_drift_m == pytest.approx(1.2 * drifts_m)
    assert "miss the target" in other.notes[-1]
    assert plan_motion(tuned_motion, tight, fit=True).check["drift"].fraction <= 0.8


def test_a_tuned_file_of_format_1_still_plays():
    """It holds a pulse of 0.2 g at 3 Hz, tuned on the simulated soft-belt."""
    plan = plan_motion(make_motion(FORMAT_1), load_rig("soft-belt"))
    with np.load(FORMAT_1) as arrays:
        assert np.array_equal(plan.steps, np.rint(80_000 * arrays["drive_m"]))
    assert plan.check.ok and plan.check.peak_g == pytest.approx(0.2, rel=0.01)
    assert "soft-belt (simulated)" in plan.notes[0]


@pytest.mark.parametrize(
    "change",
    [{"format": 2}, {"rate_hz": 100}, {"drive_m": np.ones(1601)}, {"drive_m": [0, 0]}, {"name": np.array([{}])}],
)
def test_a_tuned_file_that_was_altered_is_refused(stored, change):
    with np.load("t.npz") as arrays:
        np.savez("bad.npz", **(dict(arrays) | change))
    with pytest.raises(InputError, match=r"bad\.npz"):
        make_motion("bad.npz")


def test_a_damaged_tuned_file_is_refused(stored):
    whole = Path("t.npz").read_bytes()
    zipfile.ZipFile("empty.npz", "w").close()
    for content in (b"", whole[:999], whole[:900] + bytes(50) + whole[950:], Path("empty.npz").read_bytes()):
        Path("bad.npz").write_bytes(content)
        with pytest.raises(InputError, match="damaged"):
            make_motion("bad.npz")

"""Floor displacement, base shear, rms and ringing time, against answers that are known."""

import numpy as np
import pytest
from scipy.signal import lsim

from shaketable import compare, load_rig, make_motion, shake
from shaketable.analysis.response import base_shear, floor_displacements, ringing_after_shaking
from shaketable.present.export import derived_traces
from shaketable.present.side_by_side import RINGING, SWAY_RMS, change_of, overall_quantities, pair_results
from shaketable.runs import Manifest, RecordedChannel, claim_folder, store_run

RATE_HZ = 200
OMEGA = 2 * np.pi * 3


def resonating(amplitude_m, damping_ratio, seconds=14):
    """The table's and the roof's acceleration, and the sway. It grows until the table stops at 3 s."""
    time_s = np.arange(seconds * RATE_HZ) / RATE_HZ
    table = np.where(time_s < 3, np.sin(OMEGA * time_s), 0) * np.clip(time_s - 1, 0, 1)
    _, _, states = lsim(([[0, 1], [-(OMEGA**2), -2 * damping_ratio * OMEGA]], [[0], [-1]], [[1, 0]], 0), table, time_s)
    scale = amplitude_m / np.abs(states[:, 0]).max()
    return scale * table, -scale * states @ [OMEGA**2, 2 * damping_ratio * OMEGA], scale * states[:, 0]


def ring_down(name, amplitude_m, damping_ratio, seconds=14, levels=("table", "floor3")):
    table, roof, _ = resonating(amplitude_m, damping_ratio, seconds)
    channels = [RecordedChannel(level=level, clock="shared") for level in levels]
    manifest = Manifest(
        source="imported", outcome="completed", rate_hz=RATE_HZ, highpass_hz=0.5, channels=channels, rig=load_rig()
    )
    folder = claim_folder(name)
    store_run(folder, manifest, np.column_stack([table, roof]))
    return compare(folder)


def test_base_shear_is_the_force_in_the_lowest_storey():
    comparison = shake(make_motion("quake", duration_s=5), fast=True)
    lowest, _, roof = floor_displacements(comparison)
    shear_n = base_shear(comparison).measured_n
    spring_n = 540 * lowest.measured_m  # as built, which neither measurement is told
    assert np.linalg.norm(shear_n + spring_n) < 0.1 * np.linalg.norm(spring_n)
    assert np.abs(roof.measured_m).max() == pytest.approx(comparison.structure.sway_peak_m, rel=0.03)
    assert np.array_equal(derived_traces(comparison)["base_shear_n"], shear_n)


def test_there_is_no_base_shear_without_a_sensor_on_every_floor():
    assert base_shear(ring_down("roof only", 0.01, 0.02)) is None


def test_ringing_time_follows_the_decay():
    rang = ringing_after_shaking(ring_down("run", 0.01, 0.02))
    assert rang.ended and rang.duration_s == pytest.approx(np.log(10) / (0.02 * OMEGA), abs=0.2)
    assert not ringing_after_shaking(ring_down("short", 0.01, 0.02, seconds=7)).ended


def test_a_ringing_time_is_the_same_beside_a_run_that_sways_far_more():
    small = ring_down("small", 0.003, 0.02)
    _, beside = overall_quantities([ring_down("large", 0.04, 0.1), small])
    assert beside[RINGING].value == ringing_after_shaking(small).duration_s
    assert beside[RINGING].value == pytest.approx(np.log(10) / (0.02 * OMEGA), abs=0.2)


def test_compared_runs_share_one_length():
    before, after = overall_quantities([ring_down("a", 0.01, 0.02), ring_down("b", 0.005, 0.02, seconds=28)])
    assert change_of(before[SWAY_RMS], after[SWAY_RMS]) == pytest.approx(-0.5, abs=0.01)


def test_damping_that_leaves_the_peak_alone_still_shows():
    results = pair_results(ring_down("bare", 0.01, 0.015), ring_down("damped", 0.01, 0.1))
    changes = {row[0]: float(row[3].rstrip(" %")) for row in results.table.texts if row[3]}
    energies = [np.sum(resonating(0.01, ratio)[2] ** 2) for ratio in (0.015, 0.1)]
    assert changes["Sway peak, mm"] == pytest.approx(0, abs=2)
    assert changes[SWAY_RMS] == pytest.approx(100 * (np.sqrt(energies[1] / energies[0]) - 1), abs=1.5)
    assert changes[RINGING] == pytest.approx(-85, abs=3) and "its rms fell by 3" in results.summary

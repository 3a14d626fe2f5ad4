"""What is refused before anything moves, and the parts of the loop by themselves."""

import numpy as np
import pytest

from shaketable import InputError, load_rig, make_motion
from shaketable.core.messages import spell
from shaketable.device.link.pace import pace_for
from shaketable.sim.faults import SerialLine
from shaketable.substructuring.control import BuildingSensors
from shaketable.substructuring.plan import calibration_advice, plan_hybrid
from shaketable.substructuring.rehearsal import rehearse
from shaketable.substructuring.split import Split
from shearframe import modes
from support.hybrid import exact_response, rig_for

QUAKE = make_motion(pga_g=0.15, duration_s=5)
SENSORS = BuildingSensors([0, 1, 2], [-0.004] * 3, [0.04] * 3)


def rehearsed(rig, lead=17, motion=QUAKE):
    return rehearse(plan_hybrid(motion, rig), SENSORS, lead)


def on(**virtual):
    return load_rig("soil-3").updated({"virtual": virtual})


@pytest.mark.parametrize("case", ["soil", "podium"])
def test_newmarks_whole_system_is_the_exact_one(case):
    rig = rig_for(case)
    ground_m_s2 = plan_hybrid(QUAKE, rig).ground_m_s2
    exact_m = exact_response(rig, ground_m_s2)
    ours_m = Split.of(rig).whole_response(ground_m_s2).level_displacement_m
    assert np.abs(ours_m - exact_m).max() < 0.005 * np.abs(exact_m).max()


def test_walls_and_joints_keep_their_modes_on_a_rigid_virtual_part():
    rig = on(stiffness_n_per_m=[1e9]).updated({"building": {"joint_ratio": 30, "wall_mass_kg": 0.05}})
    alone_hz = modes(rig.building.frame()).frequencies_hz
    assert Split.of(rig).whole.modes.frequencies_hz[:3] == pytest.approx(alone_hz, rel=1e-4)


def test_a_heavy_isolator_is_worth_closing_the_loop_for():
    rehearsal = rehearsed(rig_for("isolator"))
    assert rehearsal.closed_nrmse < 0.5 * rehearsal.open_nrmse


@pytest.mark.parametrize(
    ("virtual", "words"),
    [
        ({"mass_kg": [0.1] * 3, "stiffness_n_per_m": 650, "damping_ratio": 0.005}, "unstable"),
        ({"mass_kg": [50], "stiffness_n_per_m": 1e7, "damping_ratio": 0.3}, "would not help"),
    ],
)
def test_a_bad_split_is_refused_with_the_reason(virtual, words):
    with pytest.raises(InputError, match=f"{words}.*Nothing has moved"):
        rehearsed(on(**virtual))


def test_a_limit_that_only_a_nearby_building_would_pass_refuses_it():
    plan = plan_hybrid(QUAKE, rig_for("roof"))
    tight = rig_for("roof").updated({"aborts": {"drift_ratio": 1.02 * max(plan.check.peak_drift_m) / 0.15}})
    assert plan_hybrid(QUAKE, tight).check.ok
    with pytest.raises(InputError, match=r"drift.*limit is"):
        rehearsed(tight)


def test_the_limits_are_those_of_the_table_and_fit_weakens_the_ground():
    strong = make_motion(pga_g=0.5, duration_s=5)
    rig = rig_for("roof")
    assert not plan_hybrid(strong, rig).check.ok
    fitted = plan_hybrid(strong, rig, fit=True)
    assert fitted.check.peak_g == pytest.approx(0.5 * fitted.ground.amplitude_scale, rel=0.05)
    assert rehearse(fitted, SENSORS, 17).closed_nrmse < 0.08


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        (lambda: load_rig(), "no virtual part"),
        (lambda: load_rig("tower").updated({"virtual": load_rig("soil-3").as_data()["virtual"]}), "describe"),
        (lambda: load_rig("soil-3").updated({"sensors": {"channels": [{"level": "floor3"}]}}), "on the table"),
        (lambda: on(stiffness_n_per_m=[1, 2]), "one per mass"),
        (lambda: on(damping_ratio=5), "less than 1"),
        (lambda: on(damping_n_s_per_m=None), "is needed"),
    ],
)
def test_a_rig_that_cannot_make_a_hybrid_test_says_why(rig, words):
    with pytest.raises(InputError, match=words) as refusal:
        plan_hybrid(QUAKE, rig())
    assert "[" not in spell(refusal.value.message, "window")


def test_a_calibration_is_advised_unless_the_rig_shows_one_of_its_own_building():
    rig = load_rig("soil-3")
    assert calibration_advice(rig, "simulated") == ()
    assert "simulated building" in calibration_advice(rig, "hardware")[0]
    changed = rig.updated({"building": {"stiffness_n_per_m": 650}})
    assert "no calibration" in plan_hybrid(QUAKE, changed).on_table.notes[-1]


def test_the_lead_covers_the_link_and_a_hopeless_link_is_refused():
    for round_trip_ms in range(5, 200, 15):
        pace = pace_for(round_trip_ms / 1000, 192)
        assert 5 * (pace.lead - pace.batch + 1) > round_trip_ms
    with pytest.raises(InputError, match="far too long"):
        pace_for(0.4, 192)


def test_the_simulated_line_delays_bytes_by_half_a_round_trip_and_keeps_their_order():
    now_s = 0.0
    line = SerialLine((20, 60), lambda: now_s)
    arrived = []
    for millisecond in range(4100):
        now_s = millisecond / 1000
        if millisecond % 20 == 0 and millisecond < 4000:
            line.put(bytes([millisecond // 20]), ())
        arrived += [(byte, millisecond - 20 * byte) for byte in line.take(())]
    order, delays_ms = zip(*arrived, strict=True)
    assert order == tuple(range(200))
    assert 10 <= min(delays_ms) < 13 and 27 < max(delays_ms) <= 31

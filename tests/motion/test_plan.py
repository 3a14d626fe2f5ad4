import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import shearframe
from shaketable.core.errors import InputError
from shaketable.motion import Motion, make_motion, plan_from_arrays, plan_motion, still_plan
from shaketable.motion.check import predicted_usages
from shaketable.present.motion import plan_data, plan_text
from shaketable.rig import load_rig, shipped_rigs

G = 9.80665
RIG = load_rig()


def assert_firmware_would_play(plan, table):
    """The rules of docs/protocol.md, a setpoint at a time."""
    position = speed = 0
    for setpoint in [*plan.steps.tolist(), 0]:
        change, speed, position = setpoint - position - speed, setpoint - position, setpoint
        assert abs(speed) <= table.speed_steps and abs(change) <= table.accel_steps
        braking = sum(range(abs(speed) - table.accel_steps, 0, -table.accel_steps))
        assert max(abs(position), abs(position + np.sign(speed) * braking)) <= table.travel_steps
    assert not plan.steps[:200].any() and not plan.steps[-400:].any()
    assert abs(plan.steps).max() <= table.stroke_mm * table.steps_per_mm + 1e-6
    assert abs(np.diff(plan.displacement_m, 2)).max() * 200**2 <= table.acceleration_g * G * (1 + 1e-6)


tables = st.fixed_dictionaries(
    {
        "steps_per_mm": st.sampled_from([5, 33.3, 80, 400]),
        "stroke_mm": st.floats(2, 80),
        "speed_mm_s": st.floats(50, 600),
        "acceleration_g": st.floats(0.05, 2),
        "step_rate_hz": st.sampled_from([4000, 32000]),
        "band_hz": st.sampled_from([(0.5, 15), (0.2, 40), (2, 5)]),
    }
)
peaks = st.floats(-2.5, 0.5).map(lambda power: 10**power)
seeds = st.integers(0, 2**32 - 1)


def rough_record(seed, samples, dt_s, peak_g, offset, walk):
    values = np.random.default_rng(seed).normal(offset, 1, samples)
    values = values.cumsum() if walk else values
    return Motion(values / abs(values).max() * peak_g * G, dt_s)


motions = st.one_of(
    st.builds(make_motion, pga_g=peaks, seed=seeds, soil_period_s=st.floats(0.05, 1), duration_s=st.floats(4, 8)),
    st.builds(
        make_motion,
        st.sampled_from(["sine", "pulse"]),
        pga_g=peaks,
        frequency_hz=st.floats(0.7, 60),
        duration_s=st.floats(6, 8),
    ),
    st.builds(
        make_motion,
        st.sampled_from(["sweep", "noise"]),
        pga_g=peaks,
        low_hz=st.floats(0.7, 3),
        high_hz=st.floats(4, 50),
        duration_s=st.floats(6, 8),
    ),
    st.builds(
        rough_record, seeds, st.integers(2, 400), st.floats(0.0005, 0.05), peaks, st.floats(-3, 3), st.booleans()
    ),
)


@settings(max_examples=60)
@given(motions, tables, st.booleans(), st.sampled_from([1, 1, 0.37, 1.5]), st.floats(0.97, 1.03))
def test_every_motion_that_passes_stays_within_limits_and_ends_at_zero(motion, table, fit, time_scale, edge):
    rig = RIG.updated({"table": table})
    plan = plan_motion(motion, rig, fit=fit, time_scale=time_scale)
    assert len(plan.steps) == len(plan.target_m_s2) == len(plan.displacement_m)
    assert plan.check.ok or not fit, plan.check.problem
    if plan.check.ok:
        assert_firmware_would_play(plan, rig.table)
    # The same motion scaled to the very edge of its nearest limit, where rounding to steps decides
    nearest = max(plan.check[name].fraction for name in ("stroke", "speed", "acceleration", "step rate"))
    at_edge = plan_from_arrays(rig, plan.displacement_m * edge / max(nearest, 1e-6))
    if at_edge.check.ok:
        assert_firmware_would_play(at_edge, rig.table)


@pytest.mark.parametrize("dt_s", [0.001, 0.005, 1 / 120, 0.02])
def test_conditioning_recovers_a_known_displacement_despite_an_offset(dt_s):
    def exact(t):
        bell, angle = 0.01 * np.exp(-((t - 5) ** 2)), 6 * np.pi * t
        curve = (4 * (t - 5) ** 2 - 2 - 36 * np.pi**2) * np.sin(angle) - 24 * np.pi * (t - 5) * np.cos(angle)
        return bell * np.sin(angle), bell * curve

    plan = plan_motion(Motion(exact(np.arange(0, 10, dt_s))[1] + 0.02, dt_s), RIG)
    displacement_m, accel_m_s2 = exact(np.arange(len(plan.steps)) / 200 - 1)
    assert plan.displacement_m == pytest.approx(displacement_m, abs=3e-5)
    assert plan.target_m_s2 == pytest.approx(accel_m_s2, abs=0.03)


def test_the_shares_of_a_sine_are_the_textbook_ones():
    check = plan_motion(make_motion("sine", frequency_hz=1.5, pga_g=0.2), RIG).check
    speed_mm_s = 200 * G / (3 * np.pi)
    assert check["stroke"].fraction == pytest.approx(speed_mm_s / (3 * np.pi) / 50, rel=0.03)
    assert check["speed"].fraction == pytest.approx(speed_mm_s / 400, rel=0.01)
    assert check["step rate"].used == pytest.approx(80 * speed_mm_s, rel=0.01)
    assert check["acceleration"].fraction == pytest.approx(0.2 / 0.7, rel=0.01)


def test_predicted_drift_at_resonance_is_one_over_two_zeta():
    omega = 2 * np.pi * 12
    building = {"mass_kg": [1], "stiffness_n_per_m": [omega**2], "damping_ratio": 0.02}
    rig = RIG.updated({"building": building, "simulated": None})
    check = plan_motion(make_motion("sine", frequency_hz=12, pga_g=0.1), rig).check
    assert check.peak_drift_m[0] == pytest.approx(25 * 0.1 * G / omega**2, rel=0.01)
    assert (check["sensor range"].where, check["sensor range"].fraction) == ("floor1", pytest.approx(2.5 / 8, rel=0.01))


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"table": {"stroke_mm": 10}}, "stroke"),
        ({"table": {"speed_mm_s": 100}}, "speed"),
        ({"table": {"acceleration_g": 0.25}}, "acceleration"),
        ({"table": {"step_rate_hz": 8000}}, "step rate"),
        ({"table": {"band_hz": [2, 15]}}, "lowest frequency"),
        ({"table": {"band_hz": [0.5, 6]}}, "highest frequency"),
        ({"aborts": {"drift_ratio": 0.03}}, "drift"),
        ({"aborts": {"floor_g": 0.5}}, "floor acceleration"),
    ],
)
def test_each_limit_refuses_by_name_and_fit_cures_it(changes, name):
    rig = RIG.updated(changes)
    check = plan_motion(make_motion(), rig).check
    assert [usage.name for usage in check.usages if not usage.ok] == [name]
    with pytest.raises(InputError, match=rf"(?s){name}.*limit is.*fit=True"):
        check.require()
    assert plan_motion(make_motion(), rig, fit=True).check.ok


def test_a_sensor_that_would_clip_is_named_and_the_suggested_peak_passes():
    channels = [{"level": "table", "mux_channel": 0}, {"level": "floor3", "mux_channel": 1, "range_g": 2}]
    rig = RIG.updated({"sensors": {"channels": channels}})
    check = plan_motion(make_motion(pga_g=0.7), rig).check
    assert "sensor range (floor3)" in check.problem
    suggested_g = float(check.cure.split("=")[-1].rstrip("."))
    assert 0.9 < plan_motion(make_motion(pga_g=suggested_g), rig).check["sensor range"].fraction <= 1


def test_the_default_quake_suits_the_table_whatever_the_seed():
    checks = [plan_motion(make_motion(seed=seed), RIG).check for seed in range(40)]
    assert all(check.ok and 0.2 < check["drift"].fraction < 0.8 for check in checks)


@pytest.mark.parametrize("soil_period_s", [0.1, 1.0])
def test_rock_and_soft_soil_stay_in_the_tables_band(soil_period_s):
    assert plan_motion(make_motion(magnitude=6, soil_period_s=soil_period_s), RIG).check.ok


def test_fitted_el_centro_stays_strong(data):
    motion = make_motion(data / "text/elcentro_chopra.csv")
    assert not plan_motion(motion, RIG).check["stroke"].ok
    plan = plan_motion(motion, RIG, fit=True)
    assert plan.check.ok and plan.amplitude_scale == 1 and plan.check.peak_g > 0.3
    assert "limited the band to 0.5 to 15 Hz" in plan.notes[0]


def test_fit_compresses_time_before_it_cuts_amplitude_and_says_how_much():
    motion = make_motion(soil_period_s=0.7, pga_g=0.4)
    plan = plan_motion(motion, RIG.updated({"table": {"stroke_mm": 10}}), fit=True)
    assert plan.time_scale < 0.7 and plan.amplitude_scale == 1
    assert plan.duration_s == pytest.approx(3 + 20 * plan.time_scale, abs=0.02)
    assert f"time by {plan.time_scale:g}" in plan.notes[-1]
    weak = plan_motion(motion, RIG.updated({"table": {"acceleration_g": 0.1}}), fit=True)
    assert weak.time_scale == 1 and weak.check.peak_g == pytest.approx(0.4 * weak.amplitude_scale, rel=0.05)
    assert f"amplitude by {weak.amplitude_scale:g}" in weak.notes[-1]


def test_fit_keeps_the_frequency_of_a_sine_unless_it_is_out_of_band():
    strong = plan_motion(make_motion("sine", frequency_hz=1, pga_g=0.5), RIG, fit=True)
    assert strong.time_scale == 1 and 0.9 < strong.check["stroke"].fraction <= 1
    assert plan_motion(make_motion("sine", frequency_hz=30), RIG, fit=True).time_scale == 2


def test_fit_leaves_room_for_a_building_that_is_not_as_described():
    """This sine is clear of the described first mode, and on the real one."""
    as_built = shearframe.ShearFrame(RIG.building.mass_kg, [540, 570, 730], [0.018, 0.011, 0.008])
    motion = make_motion("sine", frequency_hz=float(shearframe.modes(as_built).frequencies_hz[0]), pga_g=0.25)
    plans = plan_motion(motion, RIG), plan_motion(motion, RIG, fit=True)
    given_m, fitted_m = (abs(shearframe.respond(as_built, plan.target_m_s2, 0.005).drift_m).max() for plan in plans)
    assert plans[0].check.ok and fitted_m < 0.25 * 0.15 < given_m


def test_a_stiffness_factor_gives_what_the_stiffer_frame_does():
    target = plan_motion(make_motion(), RIG).target_m_s2
    stiffer = RIG.updated({"building": {"stiffness_n_per_m": [780] * 3}})  # which takes the same time step
    assert predicted_usages(RIG, target, (1.2,))[1] == pytest.approx(predicted_usages(stiffer, target)[1], rel=1e-6)


def test_time_scale_keeps_acceleration_and_squares_into_displacement():
    whole, half = (plan_motion(make_motion("pulse"), RIG, time_scale=scale).check for scale in (1, 0.5))
    assert half.peak_g == pytest.approx(whole.peak_g, rel=0.01)
    assert half["stroke"].used == pytest.approx(whole["stroke"].used / 4, rel=0.01)


@pytest.mark.parametrize(
    "part", [{"isolator": {"mass_kg": 0.3, "period_s": 1.0, "damping_ratio": 0.1}}, {"damper": {"mass_ratio": 0.05}}]
)
def test_an_isolator_or_damper_lowers_the_predicted_drift(part):
    plain, treated = (plan_motion(make_motion("sweep"), rig).check for rig in (RIG, RIG.updated({"building": part})))
    assert len(treated.peak_drift_m) == 3 and treated.peak_drift_m[0] < 0.6 * plain.peak_drift_m[0]


def test_the_check_foresees_bearing_travel_and_damper_stroke():
    rig = load_rig("isolated-3").updated({"building": {"damper": {"mass_ratio": 0.05}}})
    plan = plan_motion(make_motion(duration_s=6), rig)
    response, data = shearframe.respond(rig.building.frame(), plan.target_m_s2, 0.005), plan_data(plan)
    assert data["peak_bearing_travel_m"] == pytest.approx(abs(response.bearing_travel_m).max(), rel=0.01)
    assert data["peak_damper_stroke_m"] == pytest.approx(abs(response.damper_stroke_m).max(), rel=0.01)
    assert f"damper stroke: {1000 * data['peak_damper_stroke_m']:.1f} mm" in plan_text(plan)
    assert plan.check["floor acceleration"].where != "damper"


@pytest.mark.parametrize("name", shipped_rigs())
def test_a_quake_can_be_fitted_to_every_shipped_rig(name):
    plan = plan_motion(make_motion(duration_s=8), load_rig(name), fit=True)
    assert plan.check.ok and plan.check.peak_g > 0.05


def test_a_motion_too_small_for_the_motor_says_so():
    assert "motor steps" in plan_motion(make_motion("sine", frequency_hz=15, pga_g=0.01), RIG).notes[-1]


def test_a_plan_from_arrays_plays_them_exactly_and_is_checked():
    first = plan_motion(make_motion(), RIG)
    again = plan_from_arrays(RIG, first.displacement_m, target_m_s2=first.target_m_s2, steps=first.steps)
    assert np.array_equal(again.steps, first.steps) and again.check.peak_drift_m == first.check.peak_drift_m
    assert not plan_from_arrays(RIG, 5 * first.displacement_m).check.ok
    with pytest.raises(InputError, match="steps_per_mm"):
        plan_from_arrays(RIG.updated({"table": {"steps_per_mm": 40}}), first.displacement_m, steps=first.steps)
    with pytest.raises(InputError, match="centre"):
        plan_from_arrays(RIG, first.displacement_m + 0.001)


def test_a_still_plan():
    plan = still_plan(RIG, 2.5)
    assert plan.check.ok and plan.steps.tolist() == [0] * 500

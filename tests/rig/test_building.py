"""From the ``[building]`` table to a frame."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shaketable.rig.building import Building, without_replaced
from shearframe import Damper, Isolator, modes

G = 9.80665
PLAIN = {"mass_kg": [0.35, 0.35, 0.3], "stiffness_n_per_m": [650, 650, 650]}
STRIPS = {"material": "steel", "width_m": 0.02, "thickness_m": 0.0005}
STRIPS_N_PER_M = 4 * 200e9 * 0.02 * 0.0005**3 / 0.15**3
MOTOR = {"mass_kg": 0.06, "eccentric_mass_kg": 0.01, "eccentricity_m": 0.02}
EVERYTHING = {
    "mass_kg": [0.35, 0.35, 0.3],
    "sensor_mass_kg": 0.01,
    "columns": STRIPS,
    "soft_storey": {"storey": 2, "stiffness_ratio": 0.5},
    "isolator": {"mass_kg": 0.3, "period_s": 1.0},
    "damper": {"mass_ratio": 0.05},
    "motor": MOTOR | {"floor": 1},
}


def test_a_given_stiffness_is_not_softened_by_gravity():
    assert Building(**PLAIN).frame().stiffness_n_per_m.tolist() == [650, 650, 650]


def test_columns_carry_floors_sensors_motor_and_damper():
    frame = Building(**EVERYTHING).frame()
    assert_allclose(frame.mass_kg, [0.42, 0.36, 0.31])
    above_kg = np.array([1.09, 0.67, 0.31]) + frame.damper.mass_kg
    assert_allclose(frame.stiffness_n_per_m, STRIPS_N_PER_M * np.array([1, 0.5, 1]) - G * above_kg / 0.15)
    assert frame.levels == Building(**EVERYTHING).levels == ("raft", "floor1", "floor2", "floor3", "damper")


def test_rods_without_gravity():
    rods = {"youngs_modulus_pa": 70e9, "diameter_m": [0.003, 0.002], "count": [4, 3], "gravity": False}
    frame = Building(mass_kg=[1, 1], height_m=[0.2, 0.1], columns=rods).frame()
    each = 12 * 70e9 * math.pi / 64 * np.array([0.003**4 / 0.2**3, 0.002**4 / 0.1**3])
    assert_allclose(frame.stiffness_n_per_m, each * [4, 3])


def test_a_phone_on_the_roof_lowers_the_first_mode_by_31_percent():
    frame = {"mass_kg": [0.06175] * 5, "stiffness_n_per_m": [113.98] + [116.64] * 4}
    bare, loaded = (modes(Building(**frame, sensor_mass_kg=[0, 0, 0, 0, kg]).frame()) for kg in (0, 0.18))
    assert 1 - loaded.frequencies_hz[0] / bare.frequencies_hz[0] == pytest.approx(0.31, abs=0.01)


def test_full_scale():
    building = Building(full_scale={"storeys": 30, "period_per_storey_s": 0.08})
    assert modes(building.frame()).periods_s[0] == pytest.approx(2.4)
    assert building.heights_m == building.with_storeys().heights_m == (3.0,) * 30


def test_parts_given_outright():
    values = {"mass_kg": 0.1, "stiffness_n_per_m": 30, "damping_n_s_per_m": 0}
    frame = Building(**PLAIN, isolator=values, damper=values).frame()
    assert (frame.isolator, frame.damper) == (Isolator(0.1, 30, 0), Damper(0.1, 30, 0))
    damper = Building(**PLAIN, damper={"mass_kg": 0.1, "frequency_hz": 2, "damping_ratio": 0.05}).frame().damper
    assert (damper.stiffness_n_per_m, damper.damping_n_s_per_m) == pytest.approx((1.6 * math.pi**2, 0.04 * math.pi))


@pytest.mark.parametrize("described", [PLAIN, EVERYTHING, {"full_scale": {"storeys": 4}}])
def test_stored_and_outright_copies_are_the_same_building(described):
    building = Building(**described)
    assert Building.model_validate(building.model_dump(mode="json", exclude_none=True)) == building
    frame = building.frame()
    for copy in (building.with_storeys(), building.with_storeys(frame.mass_kg, frame.stiffness_n_per_m)):
        for matrix in ("mass_matrix", "stiffness_matrix", "damping_matrix"):
            assert_allclose(getattr(copy.frame(), matrix), getattr(frame, matrix))


def test_new_storeys_do_not_retune_the_parts():
    building = Building(**EVERYTHING)
    before, after = building.frame(), building.with_storeys([1, 2, 3], [400, 500, 600], [0.03, 0.02, 0.01]).frame()
    assert (after.isolator, after.damper) == (before.isolator, before.damper)
    assert (after.mass_kg.tolist(), after.stiffness_n_per_m.tolist()) == ([1, 2, 3], [400, 500, 600])
    assert after.damping_ratio.tolist() == [0.03, 0.02, 0.01]


def test_drift_bands():
    building = Building(mass_kg=[1] * 5, stiffness_n_per_m=9, height_m=2)
    assert building.drift_band([0.003, -0.004, 0.015, 0.03, 0.05]).tolist() == [0, 1, 2, 3, 4]


def test_a_childs_keys_replace_their_rivals():
    base = PLAIN | {"damper": {"mass_ratio": 0.05, "damping_ratio": 0.1}}
    kept = without_replaced(base, {"columns": STRIPS, "damper": {"mass_kg": 0.1}})
    assert kept == {"mass_kg": PLAIN["mass_kg"], "damper": {"damping_ratio": 0.1}}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"mass_kg": None}, "mass_kg or full_scale is needed"),
        ({"mass_kg": []}, "mass_kg is empty"),
        ({"stiffness_n_per_m": [650, 650]}, "stiffness_n_per_m has 2 values"),
        ({"height_m": [0.1]}, "height_m has 1 value"),
        ({"sensor_mass_kg": [0, 0]}, "sensor_mass_kg has 2 values"),
        ({"damping_ratio": 2}, "write 0.02"),
        ({"columns": STRIPS}, "stiffness_n_per_m and columns"),
        ({"stiffness_n_per_m": None, "columns": STRIPS | {"thickness_m": 0.0002}}, "storey 1 would buckle"),
        ({"stiffness_n_per_m": None, "columns": STRIPS | {"thickness_m": 1e200}}, "too large"),
        ({"stiffness_n_per_m": None, "columns": STRIPS | {"width_m": None}}, "width_m or diameter_m"),
        ({"soft_storey": {"storey": 4, "stiffness_ratio": 0.5}}, "soft_storey.storey"),
        ({"motor": MOTOR | {"floor": 4}}, "motor.floor"),
        ({"motor": MOTOR | {"eccentric_mass_kg": 10}}, "grams"),
        ({"drift_bands": [0.1, 0.2, 0.2, 0.3]}, "drift_bands"),
        ({"isolator": {"mass_kg": 1}}, "period_s or stiffness_n_per_m"),
        ({"isolator": {"mass_kg": 1, "period_s": 1e-200}}, "too large"),
        ({"damper": {"mass_kg": 1, "mass_ratio": 0.1}}, "mass_ratio and mass_kg"),
    ],
)
def test_refusals(changes, words):
    with pytest.raises(ValueError, match=words):
        Building(**PLAIN | changes)

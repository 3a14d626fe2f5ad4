import numpy as np
import pytest
from scipy.integrate import solve_ivp

from shaketable.core.errors import InputError
from shaketable.rig import load_rig
from shaketable.sim.as_built import built_frame, built_sensors
from shaketable.sim.plant import Plant


def test_the_plant_matches_runge_kutta_on_the_equations_of_motion():
    rig = load_rig()
    frame, built, plant = built_frame(rig), rig.simulated, Plant(rig)
    speed, push = 0.05, np.array([0.0, 0.0, 0.4])
    dashpot = 2 * built.drive_damping_ratio * np.sqrt(built.drive_stiffness_n_per_m * built.table_mass_kg)

    def slope(t, y):
        place, velocity = y[:4], y[4:]
        inner = frame.stiffness_matrix @ (place[1:] - place[0]) + frame.damping_matrix @ (velocity[1:] - velocity[0])
        belt = built.drive_stiffness_n_per_m * (speed * t - place[0]) + dashpot * (speed - velocity[0])
        return [*velocity, (belt + inner.sum()) / built.table_mass_kg, *((push - inner) / rig.building.mass_kg)]

    plant.loads = [lambda *_: push]
    for _ in range(100):
        plant.advance(speed)
    expected = solve_ivp(slope, (0, 0.5), np.zeros(8), "DOP853", rtol=1e-11, atol=1e-14).y[:4, -1]
    assert plant.displacement_m == pytest.approx(expected, rel=1e-7)


def test_gain_errors_stay_within_the_stated_share_and_differ():
    gains = [sensor.gain[0] for sensor in built_sensors(load_rig())]
    assert len(set(gains)) == 4
    assert np.abs(np.subtract(gains, 1)).max() <= 0.005


@pytest.mark.parametrize(
    "built",
    [
        {"stiffness_n_per_m": [600, 600, 1e300]},
        {"table_mass_kg": 1e-300},
        {"drive_damping_ratio": 1e300},
        {"joint_ratio": 30, "height_m": 1e300},
    ],
)
def test_values_that_overflow_are_refused_in_words(built):
    with pytest.raises(InputError, match="far too large or too small"):
        Plant(load_rig().updated({"simulated": built}))


def test_a_simulated_tower_that_cannot_be_solved_is_refused_in_words():
    built = {"mass_kg": [1e-300] * 2, "stiffness_n_per_m": [1e300] * 2, "damping_ratio": None, "height_m": None}
    with pytest.raises(InputError, match="far too large or too small"):
        Plant(load_rig("tower").updated({"simulated": built}))

"""A calibration that is put to use on a rig which has changed since."""

from pathlib import Path

import pytest

from shaketable.rig import editing, sensor_editing
from shaketable.runs.calibration_files import load_calibration
from shaketable.workflows.adoption import adopt


@pytest.fixture(scope="module")
def calibration():
    """The released one, as if it had found each sensor 2 ms late."""
    stored = load_calibration(Path(__file__).parents[1] / "fixtures" / "format1" / "calibration.json")
    late = tuple(sensor.model_copy(update={"delay_s": 0.002}) for sensor in stored.sensors)
    return stored.model_copy(update={"sensors": late, "model": ("timing",)})


def test_lags_are_taken_only_for_the_sensors_that_they_were_found_in(calibration):
    rig = calibration.rig
    assert set(adopt(rig, calibration).rig.sensors.lag_ms.values()) == {2}
    rewired = sensor_editing.with_sensor_changed(rig, 1, {"mux_channel": 7})
    assert adopt(rewired, calibration).rig.sensors == rewired.sensors


def test_what_else_would_change_is_named(calibration):
    rig = calibration.rig
    assert adopt(rig, calibration).side_effects == ()
    changes = {"mass_kg": [1.0] * rig.building.floors, "soft_storey": {"storey": 1, "stiffness_ratio": 0.5}}
    masses, soft_storey = adopt(editing.edited(rig, changes, rebuild=True), calibration).side_effects
    assert "masses become" in masses and soft_storey == "The soft storey is removed."

"""A rig that describes no building, and one that describes more than a plain shear frame."""

from pathlib import Path

import pytest

from shaketable.core.errors import InputError
from shaketable.model import model_of
from shaketable.rig import load_rig
from shaketable.rig.parts import Calibrated
from shaketable.rig.store import save_rig
from shearframe import AmplitudeCurve, ShearFrame, modes

SKETCH = '[sensors]\nkind = "text"\nunit = "g"\ncolumns = '


def written(text):
    Path("rig.toml").write_text(text)
    return load_rig("rig.toml")


@pytest.mark.parametrize(
    ("text", "levels"),
    [
        ("[table]\nswitches = false", ["table", "floor1"]),
        ('building = "unknown"', ["table", "floor1"]),
        ("[building]\nheight_m = 0.6", ["table", "floor1"]),
        ('extends = "printer"\nbuilding = "unknown"', ["table", "floor1"]),
        (SKETCH + '["time_ms", "roof", "table"]', ["table", "floor1"]),
        (SKETCH + '["table", "floor1", "roof"]', ["table", "floor1", "floor2"]),
    ],
)
def test_a_rig_without_a_building_has_sensors_and_no_model(text, levels):
    rig = written(text)
    assert [channel.level for channel in rig.channels] == levels
    assert model_of(rig) is None
    with pytest.raises(InputError, match="describes none"):
        rig.building.frame()
    Path("saved").mkdir()
    save_rig(rig, "saved/rig.toml")
    assert load_rig("saved/rig.toml") == rig


def test_a_described_building_can_extend_the_unknown_one():
    rig = written('extends = "tower"\n[building]\nmass_kg = [1, 1]\nstiffness_n_per_m = 900')
    assert (rig.building.floors, rig.simulated.mass_kg) == (2, None)


def test_the_roof_of_a_described_building_is_its_top_floor():
    rig = written('extends = "classroom-3"\n' + SKETCH + '["table", "roof"]')
    assert rig.sensors.text_levels == ("table", "floor3")


def test_any_rig_can_forget_its_building_and_keep_its_wiring():
    rig = load_rig("damper-3").undescribed()
    assert [(channel.level, channel.mux_channel) for channel in rig.channels] == [("table", 0), ("floor1", 3)]
    assert not rig.building.described


def test_a_fitted_frame_survives_its_rig_file_and_an_edit_removes_the_mark():
    rig = load_rig("columns-3")
    curve = AmplitudeCurve((0.001, 0.02), (1.03, 0.98), (0.5, 1.4))
    masses = rig.building.frame().mass_kg
    frame = ShearFrame(masses, [400, 420, 450], 0.01, joint_ratio=40, wall_mass_kg=0.03, amplitude=curve)
    building = rig.building.with_frame(frame, Calibrated(sway_m=(0.001, 0.02)))
    save_rig(rig.model_copy(update={"building": building}), "fitted.toml", like="columns-3")
    fitted = load_rig("fitted.toml")
    assert modes(fitted.building.frame()).frequencies_hz == pytest.approx(modes(frame).frequencies_hz)
    assert fitted.building.frame().amplitude == curve
    assert fitted.updated({"building": {"damper": {"mass_ratio": 0.03}}}).building.calibrated is not None
    assert fitted.updated({"building": {"stiffness_n_per_m": 500}}).building.calibrated is None


@pytest.mark.parametrize("floors", [0, 31])
def test_a_simulated_building_has_as_many_floors_as_a_frame_may(floors):
    text = "[simulated]\nmass_kg = {0}\nstiffness_n_per_m = {0}"
    assert len(written(text.format([1] * 30)).simulated.mass_kg) == 30
    with pytest.raises(InputError, match=rf"simulated.mass_kg.*{floors} values.*1 to 30 floors"):
        written(text.format([1] * floors))

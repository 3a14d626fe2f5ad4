"""Editing a building, or exchanging it, leaves the table alone; and the other way round."""

from pathlib import Path

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.rig import editing, load_rig, save_rig, sensor_editing, shipped_rigs
from shaketable.rig.fields import field_change, part_change
from shaketable.rig.history import BuildingHistory
from shaketable.rig.sides import combined, shipped_by_kind, table_side, with_wiring_of
from shaketable.sim.as_built import built_frame, built_sensors

WIRED = [
    {"level": "table", "mux_channel": 3, "gain": 1.01},
    {"level": "floor1", "mux_channel": 0, "axis": "-y"},
    {"level": "floor2", "mux_channel": 1},
    {"level": "floor3", "mux_channel": 7, "gain": 0.97},
]
SKETCH = {"kind": "text", "unit": "g", "columns": ["time_ms", "floor3", "table"]}


@pytest.fixture
def checked():
    changes = {"table": {"steps_per_mm": 40, "reverse": True}, "sensors": {"channels": WIRED}}
    return load_rig().updated(changes).with_wiring_passed("hardware")


def with_floors(rig, floors):
    return editing.edited(rig, editing.floors_change(rig.building, floors), rebuild=True)


def set_field(rig, field, value, storey=None, rebuild=True):
    return editing.edited(rig, field_change(rig.building, field, storey, value), rebuild)


def test_a_change_of_height_leaves_the_hidden_building_as_it_was():
    rig = load_rig()
    assert set_field(rig, "height_m", 0.151).simulated == rig.simulated


def test_the_hidden_building_changes_by_the_same_ratio_as_its_model():
    rig = load_rig()
    assert built_frame(set_field(rig, "stiffness_n_per_m", 1300, storey=1)).stiffness_n_per_m.tolist() == [
        540,
        1140,
        730,
    ]
    soft = editing.edited(rig, part_change(rig.building, "soft_storey", True), rebuild=True)
    assert built_frame(soft).stiffness_n_per_m == pytest.approx([0.4 * 540, 570, 730])
    assert set_field(rig, "damping_ratio", 0.04).simulated.damping_ratio == pytest.approx([0.036, 0.022, 0.016])
    assert built_frame(with_floors(rig, 4)).stiffness_n_per_m.tolist() == [540, 570, 730, 730]
    model_only = set_field(rig, "stiffness_n_per_m", 1300, rebuild=False)
    assert built_frame(model_only).stiffness_n_per_m.tolist() == [540, 570, 730]


def test_a_weakened_storey_does_not_show_in_the_model():
    rig = load_rig("columns-3")
    weak = editing.weakened(rig, 2, 0.25)
    assert weak.building == rig.building and weak.simulated.secret
    ratios = built_frame(weak).stiffness_n_per_m / built_frame(rig).stiffness_n_per_m
    assert ratios == pytest.approx([1, 0.75, 1], rel=1e-5)


@pytest.mark.parametrize("name", shipped_rigs())
def test_any_building_and_back_keeps_the_table_its_sensors_and_its_pass(checked, name):
    other = combined(load_rig(name), checked)
    assert other.building == load_rig(name).building
    assert (other.table, other.sensors.channels) == (checked.table, checked.sensors.channels)
    assert other.wiring_passed("hardware") == (other.channels == checked.channels)
    assert combined(checked, other) == checked


def test_a_sensor_with_no_floor_is_kept_even_through_a_file(checked):
    lower = with_floors(checked, 2)
    assert [sensor.wiring.level for sensor in built_sensors(lower)] == ["table", "floor1", "floor2"]
    save_rig(lower, "lower.toml", like="classroom-3")
    again = with_floors(load_rig("lower.toml"), 3)
    assert table_side(again) == table_side(checked) and again.wiring_passed("hardware")


def test_a_sketch_keeps_its_columns():
    rig = load_rig().updated({"sensors": SKETCH})
    lower = with_floors(rig, 2)
    assert lower.sensors.columns == rig.sensors.columns and [each.level for each in lower.channels] == ["table"]
    assert with_floors(lower, 3).sensors == rig.sensors


def test_real_wires_do_not_move_when_a_raft_is_added():
    rig = load_rig()
    isolated = load_rig("isolated-3")
    assert isolated.channels != rig.channels
    assert with_wiring_of(combined(isolated, rig), rig).channels == rig.channels


def test_the_shipped_rigs_are_sorted_into_buildings_and_tables():
    buildings, tables = shipped_by_kind()
    assert {"printer", "loudspeaker", "soft-belt"} <= tables.keys()
    assert {"classroom-3", "columns-3", "tower"} <= buildings.keys()


def test_a_typed_name_survives_saving():
    rig = editing.renamed(load_rig(), ' Team "A" 地震 ', "Straws")
    save_rig(rig, "mine.toml", like="classroom-3", keep_name=True)
    assert load_rig(Path("mine.toml")) == rig and rig.name == 'Team "A" 地震'
    with pytest.raises(InputError, match="needs a name"):
        editing.renamed(rig, " ", "")


def test_undo_takes_one_edit_or_one_drag_and_never_the_table():
    start = load_rig()
    history = BuildingHistory(start)
    taller = set_field(start, "height_m", 0.2)
    history.record(taller)
    drag = object()
    for stiffness in np.linspace(700, 900, 3):
        stiffer = set_field(taller, "stiffness_n_per_m", float(stiffness))
        history.record(stiffer, drag)
    history.record(stiffer.updated({"table": {"stroke_mm": 30}}))
    assert (history.undo(), history.undo(), history.can_undo) == (taller, start, False)
    assert (history.redo(), history.redo(), history.can_redo) == (taller, stiffer, False)


def test_sensors_change_places_with_their_gains_and_the_pass_lapses(checked):
    swapped = sensor_editing.with_sensor_changed(checked, 3, {"level": "floor1"})
    assert [(each.mux_channel, each.gain) for each in swapped.channels] == [(3, 1.01), (7, 0.97), (1, 1), (0, 1)]
    assert not swapped.wiring_passed("hardware")
    with pytest.raises(InputError, match="share an address"):
        sensor_editing.with_sensor_changed(checked, 3, {"mux_channel": 0})
    with pytest.raises(InputError, match="every level"):
        sensor_editing.with_sensor_added(checked)
    again = sensor_editing.with_sensor_added(sensor_editing.with_sensor_removed(checked, 3))
    assert (again.channels[-1].level, again.channels[-1].mux_channel) == ("floor3", 2)


def test_a_spare_sensor_can_take_the_roof_of_a_tower(checked):
    tower = sensor_editing.with_sensor_changed(combined(load_rig("tower"), checked), 3, {"level": "floor1"})
    assert [each.mux_channel for each in tower.channels] == [3, 7]

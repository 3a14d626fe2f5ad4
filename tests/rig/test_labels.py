import pytest

from shaketable.core.errors import InputError
from shaketable.core.messages import spell
from shaketable.rig import load_rig
from shaketable.rig.editing import edited
from shaketable.rig.labels import form_field


@pytest.mark.parametrize(
    ("changes", "key", "labels"),
    [
        ({"mass_kg": [0.3, -1, 0.3]}, "mass_kg", ["“Floor mass”"]),
        ({"isolator": {"mass_kg": -1, "period_s": 1}}, "isolator.mass_kg", ["“Raft mass”"]),
        ({"damper": {"frequency_hz": 2}}, "damper", ["“Tuned mass damper”", "“Mass ratio”"]),
        ({"stiffness_n_per_m": [1, 2]}, "stiffness_n_per_m", ["“Stiffness”", "“Floor mass”"]),
    ],
)
def test_a_refused_edit_has_labels_in_the_window_and_keys_elsewhere(changes, key, labels):
    with pytest.raises(InputError) as refusal:
        edited(load_rig(), changes, rebuild=True)
    in_window = spell(refusal.value.message, "window")
    assert all(label in in_window for label in labels), in_window
    assert not set("_[]") & set(in_window)
    assert refusal.value.parameter.python.startswith(key)


def test_a_users_own_word_is_not_taken_for_a_key():
    with pytest.raises(InputError) as refusal:
        load_rig().updated({"sensors": {"channels": [{"level": "mass_kg"}]}})
    assert 'no level "mass_kg"' in spell(refusal.value.message, "window")


def test_a_form_takes_label_unit_and_range_from_the_field():
    field = form_field("building.soft_storey.stiffness_ratio")
    assert (field.label, field.unit, field.allowed[1], field.usual) == ("Stiffness left", "%", 100, (15, 100))
    assert form_field("sensors.channels.gain").allowed == (0.5, 2)
    assert form_field("building.columns.count").kind == "integer"
    assert form_field("table.steps_per_mm").label == "Steps per mm"

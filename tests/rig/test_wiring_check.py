"""The pass of the wiring check, as the rig file keeps it."""

from pathlib import Path

import pytest

from shaketable.rig import load_rig, save_rig

PASSED = load_rig().with_wiring_passed("hardware")


def test_a_stored_pass_holds_for_what_was_checked_and_nothing_else():
    Path("old.toml").write_text(
        'extends = "classroom-3"\n[wiring_check]\nsource = "hardware"\nfingerprint = "24279ef979cd"\n', encoding="utf-8"
    )
    save_rig(PASSED, "new.toml", like="classroom-3")
    for rig in load_rig("old.toml"), load_rig("new.toml"):
        assert rig.wiring_passed("hardware") and not rig.wiring_passed("simulated")
    assert not load_rig().wiring_passed("hardware")


def sensors_with(**changes):
    *lower, top = (channel.model_dump(exclude_none=True) for channel in PASSED.channels)
    return {"sensors": {"channels": [*lower, top | changes]}}


@pytest.mark.parametrize(
    ("changes", "holds"),
    [
        ({"table": {"steps_per_mm": 100}}, False),
        ({"table": {"stroke_mm": 60}}, False),
        ({"table": {"reverse": True}}, False),
        ({"table": {"switches": False}}, False),
        (sensors_with(axis="-x"), False),
        (sensors_with(mux_channel=6), False),
        (sensors_with(gain=1.02), False),
        (sensors_with(), True),
        ({"table": {"steps_per_mm": 80, "acceleration_g": 0.7}}, True),
        ({"building": {"mass_kg": [1, 1, 1]}, "aborts": {"floor_g": 3}}, True),
    ],
)
def test_it_lapses_when_the_drive_or_the_sensors_are_edited(changes, holds):
    assert PASSED.updated(changes).wiring_passed("hardware") == holds


def test_the_simulated_jumpers_count_only_for_the_simulated_table():
    moved = {"simulated": {"steps_per_mm": 20}}
    assert not load_rig().with_wiring_passed("simulated").updated(moved).wiring_passed("simulated")
    assert PASSED.updated(moved).wiring_passed("hardware")

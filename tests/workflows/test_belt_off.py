"""The test with the belt off, on the real hex."""

import numpy as np
import pytest

from shaketable.device.wire.codes import StatusFlag
from shaketable.rig import load_rig
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor.belt_off import belt_off_steps, try_belt_off
from support.emulator import LockstepPort, emulated

LOW, HIGH, BUTTON = StatusFlag.LOW_SWITCH, StatusFlag.HIGH_SWITCH, StatusFlag.STOP_PRESSED


@pytest.fixture
def table():
    board = emulated(trace=True)
    with Connection(board.rig, LockstepPort(board, read_s=0.02)) as connection:
        connection.board = board
        yield connection


def press(board, inputs):
    board.at(board.now_s + 0.5, lambda: setattr(board.world, "forced_inputs", inputs))
    board.at(board.now_s + 0.6, lambda: setattr(board.world, "forced_inputs", 0))


def test_a_sound_table_passes_each_step_and_is_left_released(table):
    board = table.board
    for step in belt_off_steps(table.rig):
        began_s = board.now_s
        press(board, {"low": LOW, "high": HIGH, "button": BUTTON}.get(step.key, 0))
        if step.key == "stop":
            board.at(began_s + 0.5, table.stop)
        assert try_belt_off(table, step.key).verdict == "ok", step.key
        board.advance(0.2)
        turned_s = board.trace.step_times_s[-1] - began_s
        assert 3 < turned_s < 5 if step.key == "turn" else 0.4 < turned_s < 0.8, step.key
        assert not board.trace.enabled(board.now_s) and not table.health.position_known
    assert not table.stopped


@pytest.mark.parametrize(("pressed", "words"), [(HIGH, "other switch"), (BUTTON, "emergency"), (0, "Nothing stopped")])
def test_the_wrong_input_or_none_fails(table, pressed, words):
    press(table.board, pressed)
    finding = try_belt_off(table, "low")
    assert finding.verdict == "failed" and words in finding.text
    assert np.abs(np.cumsum(table.board.trace.step_signs)).max() <= 200


def test_only_what_is_fitted_is_tried_and_a_script_cannot_press_it(cli):
    bare = load_rig().updated({"table": {"switches": False, "stop_sense": False}})
    assert [step.key for step in belt_off_steps(bare)] == ["turn", "silence", "stop"]
    result = cli("doctor", "--belt-off", "--json")
    verdicts = {check["check"]: check["verdict"] for check in result.json["checks"]}
    assert result.status == 0 and verdicts["silent computer"] == "ok" and verdicts["emergency stop"] == "skipped"

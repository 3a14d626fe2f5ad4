"""Analog sensors on the real hex. The chip starts a conversion whenever it goes to sleep with its ADC on."""

from pathlib import Path

import numpy as np
import pytest

from shaketable import RigError
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor import Doctor
from support.emulator import LockstepPort, emulated
from support.overtravel import after_the_trial

RELEASED = Path(__file__).parents[1] / "fixtures/firmware-0.1.0.hex"
PINS = [{"level": "table", "part": "analog", "pin": 1}, {"level": "floor3", "part": "analog", "pin": 2}]


def shake(channels, **options):
    rig = load_rig().updated(
        {"table": {"switches": False}, **({"sensors": {"channels": channels}} if channels else {})}
    )
    rig = rig.with_wiring_passed("emulated")
    board = emulated(rig, **options)
    if channels:
        roof_mv = board.parts["floor3"].millivolts
        board.parts["floor3"].millivolts = lambda time_s: roof_mv(time_s) + 1500  # far from the table's
    plan = plan_motion(make_motion("sine", frequency_hz=2, pga_g=0.2, duration_s=2), rig)
    with Connection(rig, LockstepPort(board, read_s=0.02), centred=True) as connection:
        return connection.shake(plan), Doctor(connection).do("board")[0]


def from_the_other_pin(run):
    return int(np.sum(run.raw[:, 0] > 500) + np.sum(run.raw[:, 1] < 500))


def test_each_sample_comes_from_its_own_pin():
    run, board = shake(PINS)
    assert run.outcome == "completed" and from_the_other_pin(run) == 0
    assert (run.manifest.warnings, board.verdict) == ((), "ok")


def test_the_first_firmware_mixes_the_pins_up_and_its_user_is_told():
    with pytest.raises(RigError, match="shaketable flash"):
        shake(PINS, firmware=RELEASED)
    with after_the_trial():
        run, board = shake(PINS, firmware=RELEASED)
    assert from_the_other_pin(run) > 0
    assert "shaketable flash" in run.manifest.warnings[0] and "analog" in run.manifest.warnings[0]
    assert board.verdict == "warning" and "shaketable flash" in board.cure


@pytest.mark.parametrize("options", [{}, {"firmware": RELEASED}], ids=["shipped", "first"])
def test_a_rig_without_analog_sensors_needs_no_flashing(options):
    run, board = shake(None, **options)
    assert (run.outcome, run.samples_lost, run.manifest.warnings, board.verdict) == ("completed", 0, (), "ok")

"""Modules that are sold as the MPU-6050 and hold an MPU-6500."""

from pathlib import Path

import numpy as np
import pytest

from shaketable import Connection, compare, load_rig, make_motion
from shaketable.core.units import G_M_S2
from shaketable.workflows.doctor import Doctor
from support.emulator import LockstepPort, emulated

RELEASED = Path(__file__).parents[1] / "fixtures/firmware-0.1.1.hex"
RIG = load_rig().updated({"table": {"switches": False}}).with_wiring_passed("emulated")
SINE = make_motion("sine", frequency_hz=2, pga_g=0.1, duration_s=2)


def connected(board):
    return Connection(RIG, LockstepPort(board, read_s=0.02), centred=True, fast=True)


@pytest.mark.parametrize("level", ["table", "floor1"])
def test_one_that_resets_awake_at_2_g_ends_the_run_before_a_wrong_sample(level):
    board = emulated(RIG, mpu_identity=0x70)
    with connected(board) as connection:
        connection.shake(make_motion("sine", frequency_hz=2, pga_g=0.02, duration_s=2))
        board.at(board.now_s + 2.6, board.parts[level].power_up)
        run = connection.shake(SINE)
    assert run.outcome == "fault" and "sensor" in run.manifest.reason and "clamps" not in run.manifest.reason
    assert level in run.manifest.reason
    braked = np.flatnonzero(np.diff(run.position_steps))[-1]
    assert np.nanmax(np.abs(run.acceleration_m_s2[:braked, 0])) < 0.2 * G_M_S2  # with its buzz; a wrong one reads 0.4


def test_mixed_parts_are_lined_up_by_the_delay_of_each():
    def shaken(look_alikes):
        board = emulated(RIG)
        for level in look_alikes:
            board.parts[level].identity = 0x70
            board.parts[level].power_up()
        with connected(board) as connection:
            run = connection.shake(make_motion("sine", frequency_hz=6, pga_g=0.2, duration_s=3))
            doctor = Doctor(connection)
            said = " ".join(finding.text for step in ("board", "sensors") for finding in doctor.do(step))
        return compare(run).accelerations[0].measured_m_s2, said

    mixed_m_s2, said = shaken(["floor1"])
    plain_m_s2, _ = shaken([])
    assert np.std(mixed_m_s2 - plain_m_s2) < 0.08 * np.std(plain_m_s2)  # 7 ms would be a quarter, at 6 Hz
    assert "two kinds" in said


@pytest.mark.parametrize(("identity", "told"), [(0x68, False), (0x70, True)])
def test_the_older_firmware_works_and_is_told_to_flash_only_where_that_helps(identity, told):
    with connected(emulated(RIG, firmware=RELEASED, mpu_identity=identity)) as connection:
        run = connection.shake(SINE)
    assert run.outcome == "completed"
    assert any("0.1.1" in warning for warning in run.manifest.warnings) == told

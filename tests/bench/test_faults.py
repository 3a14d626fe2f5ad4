from pathlib import Path

import numpy as np
import pytest

from shaketable.analysis.comparison import compare
from shaketable.bench.process.messages import Block
from shaketable.core.errors import InputError, Stopped
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.sim.as_built import built_frame
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection
from shearframe import respond
from support.rigs import faulty, shaken


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("stall-link@3", "heard nothing"),
        ("cut-link@3", "link"),
        ("dead-sensor:floor2@3", "floor2 stopped answering"),
        ("stuck-bus@3", "I2C bus"),
        ("limit-switch@3", "limit switch"),
        ("stop-button@3", "emergency stop"),
        ("board-reset@3", "reset"),
    ],
)
def test_a_fault_is_named_with_status_3_and_the_data_is_kept(cli, fault, said):
    result = cli("run", "sine", "--duration", 5, "--fast", "--fault", fault, "--out", "run", "--json")
    assert (result.status, result.json["outcome"]) == (3, "fault")
    assert said in result.err
    assert (~open_run("run").lost[:590]).all()


@pytest.mark.parametrize("command", [("run", "--duration", 3), ("listen",)])
def test_a_full_scale_building_is_refused_before_anything_is_recorded(cli, command):
    result = cli(*command, "--rig", "full-scale-10", "--fast", "--out", "run")
    assert result.status == 2 and "cannot stand on a table" in result.err
    assert not Path("run").exists()


def test_a_clipping_sensor_is_named():
    run = shaken(faulty({"kind": "clipping-sensor", "level": "table", "at_s": 5}))
    assert run.clipped[:, 0].any()
    assert not run.clipped[:, 1:].any()


def test_damaged_frames_leave_the_motion_exact():
    run = shaken(faulty({"kind": "corrupt-bytes", "share": 0.05}, {"kind": "drop-bytes", "share": 0.05}))
    assert run.outcome == "completed"
    assert run.samples_lost > 200
    kept = ~run.lost[1:]
    assert np.array_equal(run.position_steps[1:][kept], run.motion["steps"][:-1][kept])


class Stopper(SimulatedPort):
    """Presses Stop at a known device time."""

    press = None

    def read(self):
        if self.press and self.machine.device.drive.played >= 900:
            self.pressed_at, press, self.press = self.machine.device.drive.played, self.press, None
            press()
        return super().read()


def test_stop_jumps_the_queue_latches_and_the_next_run_starts_from_the_centre():
    rig = load_rig()
    port, plan = Stopper(rig), plan_motion(make_motion("sine", frequency_hz=1, duration_s=6), rig)
    with Connection(rig, port, fast=True) as connection:
        port.press = connection.stop
        run = connection.shake(plan)
        drive = port.machine.device.drive
        assert (run.outcome, drive.speed) == ("stopped", 0)
        assert drive.played - port.pressed_at <= 8 < drive.received - port.pressed_at
        assert drive.position != 0
        comparison = compare(run)
        true_m = respond(built_frame(rig), comparison.table_in_band_m_s2, 1 / run.rate_hz).drift_m[:, 0]
        drift = comparison.storeys[0]
        assert drift.measured_peak_m == pytest.approx(abs(true_m[drift.window]).max(), rel=0.15)  # slow, and not erased
        assert f"last {1 / run.manifest.highpass_hz:.1f} s is uncertain" in comparison.warnings[0]
        with pytest.raises(Stopped):
            connection.shake(plan, "second")
        connection.resume()
        assert connection.shake(plan, "second").outcome == "completed"
        assert drive.position == 0


def test_an_error_in_the_listener_stops_the_table():
    def broken(event):
        if isinstance(event, Block):
            raise ZeroDivisionError

    rig = load_rig()
    with Connection(rig, on_event=broken) as connection, pytest.raises(ZeroDivisionError):
        connection.shake(plan_motion(make_motion(), rig), "run")
    assert open_run("run").outcome == "interrupted"
    assert open_run("run").samples < 4000


def test_a_table_without_switches_does_not_move_until_it_is_centred():
    rig = load_rig().updated({"table": {"switches": False}})
    port, plan = SimulatedPort(rig), plan_motion(make_motion("sine", duration_s=2), rig)

    class Opaque:  # so that the bench cannot tell that it is simulated
        name, write, read, now, next_baud, close = "port", port.write, port.read, port.now, port.next_baud, port.close

    with Connection(rig, Opaque()) as connection:
        with pytest.raises(InputError, match="centred=True"):
            connection.shake(plan)
        assert port.machine.motor_steps == 0
        connection.centre()
        connection.jog(0.01)
        assert port.machine.motor_steps == 800
        with pytest.raises(InputError, match="stroke"):
            connection.jog(0.045)
        assert connection.shake(plan).outcome == "completed"

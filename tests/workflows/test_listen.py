import json
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

from shaketable.analysis.comparison import compare
from shaketable.analysis.scores import nrmse
from shaketable.core.errors import InputError
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig, save_rig
from shaketable.runs import open_run
from shaketable.signals.alignment import on_sensor_clock
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection
from shaketable.workflows.listen import listen, listen_on
from support.rigs import as_built, needs_pty, served, shaken

COLUMNS = ["time_ms", "table", "floor1", "floor2", "floor3"]


def text_rig(columns=COLUMNS, **sensors):
    return as_built(load_rig()).updated({"sensors": {"kind": "text", "columns": columns, "unit": "g", **sensors}})


class Sketch:
    """Prints prepared lines at their own times, in a time that passes only when it is read."""

    name = "the sketch"

    def __init__(self, times_s, texts):
        self.waiting, self.time_s = list(zip(times_s, texts, strict=True))[::-1], 0.0

    def read(self):
        self.time_s += 0.016
        data = b""
        while self.waiting and self.waiting[-1][0] <= self.time_s:
            data += self.waiting.pop()[1].encode() + b"\r\n"
        return data

    def now(self):
        return self.time_s

    def close(self):
        pass


def shaken_frame(times_s):
    """The table's and floors' accelerations in g, from scipy's own integrator."""
    frame, fine_s = text_rig().building.frame(), np.arange(0, times_s[-1] + 0.01, 0.001)
    ground = np.interp(fine_s, [0, 2, 4], [0, 0, 1]) * sum(np.sin(2 * np.pi * hz * fine_s) for hz in (2.1, 3.6, 7.7))
    restoring = -np.linalg.solve(frame.mass_matrix, np.hstack([frame.stiffness_matrix, frame.damping_matrix]))
    system = (np.vstack([np.eye(3, 6, 3), restoring]), -np.r_[0, 0, 0, 1, 1, 1][:, None], restoring, np.zeros((3, 1)))
    levels = np.column_stack([ground, signal.lsim(system, ground, fine_s)[1]]) / 9.80665
    return np.column_stack([np.interp(times_s, fine_s, column) for column in levels.T])


def test_listening_never_drives_and_feeds_the_model_from_the_table():
    rig = as_built(load_rig())
    port = SimulatedPort(rig)
    start = port.machine.motor_steps
    with Connection(rig, port, fast=True) as connection:
        comparison = compare(listen_on(connection, 12))
    assert (port.machine.motor_steps, port.machine.device.drive.setup.travel) == (start, 0)
    assert (comparison.run.samples, comparison.run.outcome) == (2400, "completed")
    assert "table_nrmse" not in comparison.summary()
    assert comparison.storeys[0].resolved
    assert comparison.storeys[0].nrmse < 0.1


def test_a_trigger_keeps_the_second_before_it(cli):
    result = cli("listen", "--fast", "--seconds", 4, "--trigger", 0.05, "--out", "run", "--json")
    swing_g = np.abs(open_run("run").acceleration_m_s2).max(axis=1) / 9.80665
    assert (result.status, result.json["samples"]) == (0, 1000)
    assert swing_g[:150].max() < 0.05 < swing_g[195:205].max()


def test_with_no_sensor_on_the_table_the_ground_is_still_and_it_says_so():
    comparison = listen(8, text_rig(["time_ms", "floor1", "floor2", "floor3"]), fast=True)
    assert any("ground is taken as still" in warning for warning in comparison.warnings)
    assert comparison.storeys[0].measured_peak_m > 0.001
    assert comparison.storeys[0].predicted_peak_m == 0


def test_an_uneven_sketch_slower_than_it_claims_with_torn_and_missing_lines():
    rng = np.random.default_rng(0)
    times_s = np.cumsum(0.0113 + 0.001 * np.sin(np.arange(2000) / 90) + rng.uniform(-0.0005, 0.0005, 2000))
    rows = zip(times_s, shaken_frame(times_s), strict=True)
    texts = [f"{(60_000 + round(1000 * t)) % 65536}\t" + "\t".join(f"{g:.4f}" for g in row) for t, row in rows]
    texts[500], texts[900] = texts[500][:11], ""
    with Connection(text_rig(rate_hz=100), Sketch(times_s, texts)) as connection:
        comparison = compare(listen_on(connection, 20))
    assert (comparison.run.source, comparison.run.samples_lost) == ("hardware", 2)
    assert comparison.run.rate_hz == pytest.approx(1 / 0.0113, rel=0.01)
    assert any("not 100" in warning for warning in comparison.warnings)
    assert max(storey.nrmse for storey in comparison.storeys) < 0.1


def test_without_device_time_it_measures_the_rate_and_warns_what_that_costs():
    times_s = np.arange(2000) / 87
    texts = [" ".join(f"{9.80665 * g:.3f}" for g in row) for row in shaken_frame(times_s)]
    with Connection(text_rig(COLUMNS[1:], unit="m/s2"), Sketch(times_s, texts)) as connection:
        comparison = compare(listen_on(connection, 20))
    assert comparison.run.rate_hz == pytest.approx(87, rel=1e-3)
    assert any("prints no time" in warning and "stiffness" in warning for warning in comparison.warnings)
    assert max(storey.nrmse for storey in comparison.storeys) < 0.1


def test_a_sketch_whose_sensor_clips_is_told_so():
    times_s = np.arange(2000) / 100
    true_g = shaken_frame(times_s)
    true_g *= 3.44 / np.abs(true_g).max()
    rows = zip(times_s, true_g.clip(-2, 2), strict=True)
    texts = [f"{1000 * t:.0f} " + " ".join(f"{g:.2f}" for g in row) for t, row in rows]
    with Connection(text_rig(), Sketch(times_s, texts)) as connection:
        comparison = compare(listen_on(connection, 19))
    assert comparison.run.clipped.any(axis=0).tolist() == (np.abs(true_g).max(axis=0) > 2).tolist()
    assert any("floor 3 clipped" in warning for warning in comparison.warnings)


def test_a_sketch_that_falls_silent_is_a_fault_with_the_data_kept():
    with Connection(text_rig(), Sketch(np.arange(300) / 100, [f"{10 * n},0,0,0,0" for n in range(300)])) as connection:
        run = listen_on(connection, 20)
    assert (run.outcome, run.samples > 280) == ("fault", True)
    assert "stopped printing" in run.manifest.reason


def test_lines_of_another_shape_are_shown_in_the_refusal():
    sketch = Sketch(np.arange(1500) / 100, ["1,2,3"] * 1500)
    with Connection(text_rig(), sketch) as connection, pytest.raises(InputError, match=r"5 numbers.*'1,2,3'"):
        listen_on(connection, 20, "run")
    assert not Path("run").exists()


def test_a_sketch_alone_cannot_be_driven():
    with Connection(text_rig(), Sketch([], [])) as connection, pytest.raises(InputError, match="sensor_port"):
        connection.shake(plan_motion(make_motion(), text_rig()))


def test_a_driven_run_with_a_sketch_beside_the_firmware_is_aligned():
    comparison = compare(shaken(text_rig()))
    assert comparison.table_nrmse < 0.1
    assert max(storey.nrmse for storey in comparison.storeys) < 0.1


def test_alignment_finds_a_delay_and_a_clock_error():
    target = plan_motion(make_motion(), load_rig()).target_m_s2
    felt = np.interp((np.arange(2600) / 97 - 1.234) * 1.0063, np.arange(len(target)) / 200, target)
    assert nrmse(on_sensor_clock(target, felt, 97, (0.5, 15)), felt) < 0.02


@needs_pty
def test_two_real_ports(cli):
    save_rig(text_rig().updated({"table": {"switches": False}}), "rig.toml")
    with served("--rig", "rig.toml") as sim:
        ports = ("--sensor-port", sim.port, "--port", sim.stdout.readline().strip())
        result = cli("run", "pulse", "--duration", 2, "--rig", "rig.toml", "--centred", *ports, "--json")
    assert (result.status, result.json["source"], result.json["samples_lost"]) == (0, "simulated", 0)
    assert result.json["table_nrmse"] < 0.15
    assert result.json["storeys"][0]["nrmse"] < 0.1


def test_the_shared_sketches_give_their_stated_results(cases):
    rows = [row for row in json.loads((cases / "cases.json").read_text("utf-8")) if "PTY" in row["args"]]
    assert len(rows) >= 4
    for row in rows:
        rig = load_rig(cases / row["args"][row["args"].index("--rig") + 1])
        texts = (cases / row["file"]).read_text("utf-8").splitlines() * 40
        with Connection(rig, Sketch(np.arange(len(texts)) / row["replay_lines_per_s"], texts)) as connection:
            if "status" in row["expect"]:
                with pytest.raises(InputError, match=row["expect"]["mentions"]):
                    listen_on(connection, 4)
                continue
            run = listen_on(connection, 4)
        found = {"rate_hz": run.rate_hz, "samples_lost": run.samples_lost}
        found["measured_peak_m_s2"] = np.abs(run.acceleration_m_s2).max()
        assert {key: found[key] for key in row["expect"]} == pytest.approx(row["expect"], rel=0.1), row["file"]


@pytest.mark.parametrize(
    "busy", [["Hello", "Ready"], [f"Calibrating {n} %" for n in range(100)], ["0.10"] * 20], ids=len
)
def test_a_sketch_may_calibrate_for_30_s_first(busy):
    times_s = np.r_[np.linspace(0, 30 if len(busy) > 20 else 0.2, len(busy)), 32 + np.arange(500) / 100]
    texts = busy + [f"{np.sin(n / 5):.2f}" for n in range(500)]
    with Connection(text_rig(["floor3"]), Sketch(times_s, texts)) as connection:
        run = listen_on(connection, 3)
    assert (run.outcome, run.samples_lost, run.rate_hz) == ("completed", 0, pytest.approx(100, rel=0.01))
    np.testing.assert_allclose(run.raw[:50, 0], np.sin(np.arange(50) / 5), atol=0.006)


@pytest.mark.parametrize("delay_s", [0.25, 1.0, 3.5])
def test_a_sketch_that_prints_too_slowly_is_told_so(delay_s):
    sketch = Sketch(delay_s * np.arange(200), ["Accel X: 0.10 m/s^2\nGyro X: 1.50 rad/s\n"] * 200)
    with Connection(text_rig(["floor3"]), sketch) as connection, pytest.raises(InputError, match="sketch's delay"):
        listen_on(connection, 3)

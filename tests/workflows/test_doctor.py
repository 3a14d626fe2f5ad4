"""The doctor, on rigs that are not as their files say. tests/benchmarks/doctor.py measures its accuracy."""

from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from shaketable.bench.jobs.positioning import NotCentred
from shaketable.bench.jobs.survey import Found
from shaketable.bench.jobs.trial import Trial
from shaketable.cli import board as commands
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.device.wire.codes import State
from shaketable.rig import Channel, load_rig
from shaketable.sim.port import SimulatedPort
from shaketable.workflows import connection as connections
from shaketable.workflows.connection import Connection
from shaketable.workflows.doctor import Doctor, RulerTravel
from shaketable.workflows.doctor.at_rest import judge_rest, sort_found
from shaketable.workflows.doctor.ruler import judge_ruler
from shaketable.workflows.doctor.signals import tone
from support.emulator import LockstepPort, emulated
from support.miswired import EVERY_KIND, ISOLATED, examined, gain_errors, scrambled, true_wiring, wiring
from support.rigs import faulty

CLASSROOM = load_rig()
MIXED = CLASSROOM.updated(EVERY_KIND)


class WatchedPort(SimulatedPort):
    """Keeps the true place of the table and of each level, and repeats its noise."""

    def __init__(self, rig, noise_seed=1):
        super().__init__(rig)
        self.machine.arrange_next_run(noise_seed)
        self.places_mm = []

    def read(self):
        self.places_mm.append(1000 * self.machine.plant.displacement_m)
        return super().read()


def examine(built, described=None, **options):
    return examined(described or built, port := WatchedPort(built), **options), np.array(port.places_mm)


def said(doctor, verdict):
    return " ".join(f"{one.check}: {one.text}" for one in doctor.findings if one.verdict == verdict)


def test_a_sound_rig_passes_in_json_and_the_ruler_agrees_with_the_true_sway_alone(cli, monkeypatch):
    port = WatchedPort(CLASSROOM)
    monkeypatch.setattr(connections, "Connection", lambda rig, *_, **__: Connection(rig, port))
    result = cli("doctor", "--json", "--ruler")
    assert result.status == 0 and result.json["ok"] and result.json["source"] == "simulated"
    checks = {check["check"] for check in result.json["checks"]}
    assert checks >= {"sensors", "gravity", "noise", "floor order", "direction", "steps per mm", "gains"}
    assert not list(Path().iterdir())
    swing, (table_mm, *_, top_mm) = RulerTravel(**result.json["ruler"]), np.ptp(port.places_mm[-600:-200], axis=0)
    assert swing.table_mm == pytest.approx(20, rel=0.02)
    assert swing.sway_mm == pytest.approx(top_mm - table_mm, abs=0.5) and swing.sway_mm > 10
    assert judge_ruler(swing, round(table_mm), round(top_mm)).verdict == "ok"
    assert judge_ruler(swing, 1.25 * table_mm, 1.25 * top_mm).verdict == "failed"
    assert judge_ruler(swing, table_mm, top_mm - 4).verdict == "failed"


def test_a_miswired_rig_fails_is_saved_with_its_comments_and_then_passes(cli):
    Path("mine.toml").write_text(
        """extends = "classroom-3"
[table]
steps_per_mm = 80  # from the shop's page
[[sensors.channels]]
level = "table"  # the red cable
mux_channel = 0
[[sensors.channels]]
level = "floor1"
mux_channel = 1
[[sensors.channels]]
level = "floor3"
mux_channel = 2
[simulated]
gain_error = 0.03
steps_per_mm = 100
channels = [{level="table", mux_channel=0}, {level="floor1", mux_channel=2, axis="-y"}, {level="floor3", mux_channel=1}]
""",
        encoding="utf-8",
    )
    assert cli("doctor", "--rig", "mine.toml", "--save", "mine.toml").status == 2
    result = cli("doctor", "--rig", "mine.toml", "--save", "mine.toml", "--force")
    words = " ".join(result.out.split())
    assert result.status == 1 and "floor 1 is on mux channel 2" in words and "-y on floor 1" in words
    text, saved = Path("mine.toml").read_text(encoding="utf-8"), load_rig("mine.toml")
    assert "# from the shop's page" in text and "# the red cable" in text
    assert wiring(saved.channels) == true_wiring(saved) and saved.table.steps_per_mm == 100
    assert saved.wiring_passed("simulated") and not saved.wiring_passed("hardware")
    assert cli("doctor", "--rig", "mine.toml").status == 0


@pytest.mark.parametrize(("name", "seed"), [("vshaker", 3), ("soft-belt", 1)])
def test_scrambled_sensors_are_sorted_and_matched(name, seed):
    rig = scrambled(load_rig(name), seed)
    doctor, _ = examine(rig)
    assert wiring(doctor.rig.channels) == true_wiring(rig) and not said(doctor, "failed")
    assert "gains" in said(doctor, "corrected") and np.ptp(gain_errors(rig, doctor.rig)) / 2 < 0.005


def test_every_kind_of_sensor_is_found_on_the_real_firmware_over_the_slow_link():
    port = LockstepPort(emulated(MIXED, mpu_identity=0x70), bauds=(115200,), read_s=0.02)
    with Connection(MIXED, port) as connection:
        (doctor := Doctor(connection)).do("shake")  # the benchmark goes on through the minute of swaying
    assert wiring(doctor.rig.channels) == true_wiring(MIXED) and not said(doctor, "failed")
    assert "look-alike" in said(doctor, "warning") and doctor.summary()["source"] == "emulated"


@pytest.mark.parametrize("on_hex", [False, True], ids=["simulator", "hex"])
def test_an_open_pin_never_stands_in_for_an_unplugged_analog_sensor(on_hex):
    table, roof = {"level": "table", "part": "analog", "pin": 1}, {"level": "floor3", "part": "analog", "pin": 6}
    unplugged = {"level": "floor1", "part": "analog", "pin": 2}  # so it is read just after the table's, and echoes it
    rig = CLASSROOM.updated(
        {"sensors": {"channels": [table, unplugged, roof]}, "simulated": {"channels": [table, roof]}}
    )
    port = LockstepPort(emulated(rig), read_s=0.02) if on_hex else WatchedPort(rig)
    with Connection(rig, port) as connection:
        (doctor := Doctor(connection)).do("shake")
    assert "Nothing is there for floor 1 (pin A2)" in said(doctor, "failed")
    assert wiring(doctor.rig.channels) == true_wiring(rig) and not doctor.passed


def test_steady_open_pins_are_not_counted_on_the_reference_rig():
    with Connection(CLASSROOM, LockstepPort(emulated(), read_s=0.02)) as connection:
        (doctor := Doctor(connection)).do("rest")
    assert {one.verdict for one in doctor.findings} == {"ok"} and "pin" not in said(doctor, "ok")


def test_a_gain_that_is_left_uncorrected_counts_in_what_is_claimed():
    rig = scrambled(CLASSROOM.updated(ISOLATED), 7)
    doctor = examined(rig, WatchedPort(rig, noise_seed=3))
    assert 0.02 < np.abs(gain_errors(rig, doctor.rig)).max() <= doctor.gain_uncertainty < 0.05
    assert f"±{100 * doctor.gain_uncertainty:.1f} %" in doctor.findings[-1].text


def test_one_coarse_sensor_does_not_stop_the_others_being_matched():
    doctor, _ = examine(MIXED)
    errors = np.abs(gain_errors(MIXED, doctor.rig))
    assert errors.max() < 0.015 and errors[2:].max() < 0.005
    assert doctor.findings[-1].verdict == "corrected" and "floor 1 is too coarse" in doctor.findings[-1].cure


@pytest.mark.parametrize(("believed", "true"), [(3200, 5), (5, 400)])
def test_it_is_gentle_when_the_file_is_wrong_about_everything(believed, true):
    built = CLASSROOM.updated({"table": {"steps_per_mm": true}, "simulated": {"damping_ratio": 0.003}})
    table = {"steps_per_mm": believed, "stroke_mm": 900, "speed_mm_s": 9e3, "acceleration_g": 50, "switches": False}
    building = {"mass_kg": [50, 50, 50], "stiffness_n_per_m": [9e6, 9e6, 9e6], "height_m": 3}
    described = CLASSROOM.updated({"table": table, "building": building, "aborts": {"drift_ratio": 9, "floor_g": 99}})
    doctor, places_mm = examine(scrambled(built, 2), described)
    assert doctor.rig.table.steps_per_mm == true and not said(doctor, "failed")
    assert np.abs(places_mm[:, 0]).max() < 11 and np.abs(np.diff(places_mm)).max() < 8


@pytest.mark.parametrize(("samples", "size_g", "stops"), [(1, 1.5, False), (6, 1.5, True), (1, 3.5, True)])
def test_a_trial_stops_for_a_knock_but_not_for_the_jolt_of_a_step(samples, size_g, stops):
    port = SimulatedPort(CLASSROOM)
    machine, read = port.machine, port.machine._sensors.read

    def knocked(state):
        missing, (counts,) = read(state)
        return missing, (counts + round(4096 * size_g) * (100 <= machine.device.drive.played < 100 + samples),)

    machine._sensors.read = knocked
    with Connection(CLASSROOM, port) as connection:
        trial = Trial(CLASSROOM, "Shaking", tone(40, 2.0, 2.0), CLASSROOM.channels[1:2], ((0,),), 1.0, reverse=False)
        with pytest.raises(RigError, match="more than 1 g") if stops else nullcontext():
            connection.call(trial)
        assert (machine.device.drive.played < 120) == stops and machine.device.drive.state == State.READY


def test_a_reversed_motor_is_found_by_homing():
    with Connection(CLASSROOM, port := WatchedPort(CLASSROOM.updated({"table": {"reverse": True}}))) as connection:
        (doctor := Doctor(connection)).do("travel")
    places_mm = np.array(port.places_mm)
    assert doctor.rig.table.reverse and wiring(doctor.rig.channels) == wiring(CLASSROOM.channels)
    assert "travel" in said(doctor, "corrected") and "direction" not in said(doctor, "corrected")
    assert "faces the way" in said(doctor, "ok")
    assert np.abs(places_mm[:, 0]).max() < 64  # it began 5.5 mm off centre, and a switch is 55 mm out


def test_a_stroke_that_is_not_there_ends_the_examination():
    doctor, _ = examine(CLASSROOM.updated({"table": {"stroke_mm": 20}}), CLASSROOM)
    assert "closer together than the stroke" in said(doctor, "failed") and "gains" in said(doctor, "skipped")


@pytest.mark.parametrize(
    ("fault", "words"),
    [("stall-motor", "no sensor felt it"), ("stop-button", "emergency stop"), ("dead-sensor", "mux channel 3")],
)
def test_rig_trouble_is_a_failed_check_and_nothing_is_saved(cli, fault, words):
    Path("r.toml").write_text(f'extends = "classroom-3"\n[[simulated.faults]]\nkind = "{fault}"', encoding="utf-8")
    result = cli("doctor", "--rig", "r.toml", "--save", "out.toml", "--json")
    assert result.status == 1 and not Path("out.toml").exists()
    assert any(check["verdict"] == "failed" and words in check["text"] for check in result.json["checks"])


def test_a_lost_link_is_status_3(cli):
    Path("r.toml").write_text('extends = "classroom-3"\n[[simulated.faults]]\nkind = "cut-link"', encoding="utf-8")
    assert cli("doctor", "--rig", "r.toml").status == 3


def test_a_missing_sensor_is_named_and_too_many_floors_are_refused():
    three = [own.model_dump() for own in CLASSROOM.channels if own.level != "floor2"]
    with Connection(CLASSROOM.updated({"simulated": {"channels": three}}), fast=True) as connection:
        (doctor := Doctor(connection)).do("shake")
    assert "Nothing is there for floor 2 (mux channel 2" in said(doctor, "failed")
    assert [own.level for own in doctor.rig.channels] == ["table", "floor1", "floor3"]
    doctor, _ = examine(load_rig("vshaker"), CLASSROOM)
    assert "5 sensors sway" in said(doctor, "failed") and not doctor.can_save


@pytest.mark.parametrize(
    ("mean_g", "noise_g", "check", "verdict"),
    [
        ((0, 0, 2.0), 0.004, "gravity", "failed"),
        ((0, 0, 1.2), 0.004, "gravity", "warning"),
        ((0.5, 0, 0.87), 0.004, "gravity", "warning"),
        ((0, 0, 0), 0, "gravity", "failed"),
        ((0, -1, 0), 0.015, "noise", "warning"),
        ((0, -1, 0), 0.06, "noise", "failed"),
    ],
)
def test_gravity_and_noise(mean_g, noise_g, check, verdict):
    sensors, _ = sort_found(CLASSROOM, [Found(Channel(level="the main bus at 0x68"), 0x68)])
    _, findings = judge_rest(sensors, [np.random.default_rng(0).normal(mean_g, noise_g, (400, 3))])
    assert [(one.check, one.verdict) for one in findings if one.verdict != "ok"] == [(check, verdict)]


def test_nothing_moves_until_the_table_is_centred_or_after_stop():
    board = emulated(rig := CLASSROOM.updated({"table": {"switches": False}}), trace=True)
    with Connection(rig, LockstepPort(board, read_s=0.02)) as connection:
        doctor = Doctor(connection)
        with pytest.raises(InputError, match="every other check"):
            doctor.swing()
        with pytest.raises(NotCentred):
            doctor.do_all()
        connection.centre()
        connection.stop()
        with pytest.raises(Stopped):
            doctor.do("shake")
    assert len(board.trace.step_times_s) == 0


def test_at_a_terminal_it_asks_before_it_moves_and_offers_the_ruler(cli, monkeypatch):
    port, answers = WatchedPort(CLASSROOM), [False]
    monkeypatch.setattr(connections, "Connection", lambda rig, *_, **__: Connection(rig, port))
    monkeypatch.setattr(commands, "interactive", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: answers.pop(0))
    monkeypatch.setattr("typer.prompt", lambda *_, **__: answers.pop(0))
    assert cli("doctor", "--port", "COM3").status == 130 and not np.any(port.places_mm)
    port, answers = WatchedPort(CLASSROOM), [True, True, True, 20.0, 25.0]
    result = cli("doctor", "--port", "COM3")
    assert result.status == 1 and "failed     Ruler" in result.out and not answers


def test_a_sketch_is_not_examined():
    rig = faulty().updated({"sensors": {"kind": "text", "columns": ["time_ms", "table", "floor1"], "unit": "g"}})
    with Connection(rig, fast=True) as connection, pytest.raises(InputError, match="listen"):
        Doctor(connection)

"""The first trial of an unchecked rig. tests/benchmarks/first_trial.py sweeps it over every rig."""

import errno
from pathlib import Path

import numpy as np
import pytest

from shaketable.bench.jobs.first_trial import STAGE
from shaketable.bench.process.messages import Stage
from shaketable.core.errors import InputError, RigError
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig, save_rig
from shaketable.runs import RunWriter
from shaketable.workflows.connection import Connection
from support.emulator import LockstepPort, emulated
from support.overtravel import TruePort, after_the_trial, attempt, first_trial, too_far

CLASSROOM = load_rig()
BARE = CLASSROOM.updated({"table": {"switches": False}})
WIRED = [channel.model_dump() for channel in CLASSROOM.channels]
SKETCH = {"sensors": {"kind": "text", "columns": ["time_ms", "table", "floor3"], "unit": "g"}}


def rewired(rig=CLASSROOM, **changes):
    return rig.updated({"simulated": {"channels": [own | changes.get(own["level"], {}) for own in WIRED]}})


def test_the_command_names_the_jumpers_and_records_nothing(cli):
    text = 'extends = "classroom-3"\n[table]\nswitches = false\n[simulated]\nsteps_per_mm = 20\n'
    Path("rig.toml").write_text(text, encoding="utf-8")
    options = ("--frequency", 0.8, "--pga", 0.1, "--centred", "--fast", "--rig", "rig.toml", "--out", "run", "--json")
    result = cli("run", "sine", *options)
    assert (result.status, result.json["outcome"]) == (3, "fault") and not Path("run").exists()
    assert all(words in result.err for words in ("steps_per_mm", "jumpers", "shaketable doctor"))


@pytest.mark.parametrize("rig", [CLASSROOM, BARE], ids=["switches", "none"])
@pytest.mark.parametrize("ratio", [1.5, 2, 4, 8, 16])
def test_a_table_that_moves_too_far_is_stopped_within_its_limits(rig, ratio):
    result = attempt(too_far(rig, ratio))
    assert float(result.said.split("about ")[1].split()[0]) == pytest.approx(ratio, rel=0.1)
    assert result.travel_mm < 20 and result.peak_g < 1


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        (BARE.updated({"sensors": {"channels": WIRED[1:]}}), "jumpers"),
        (BARE.updated(SKETCH), "jumpers"),
        (rewired(BARE, **{own["level"]: {"axis": "y"} for own in WIRED}), "shaketable doctor"),
    ],
    ids=["no table sensor", "a sketch", "every sensor turned"],
)
@pytest.mark.parametrize("ratio", [2, 16])
def test_nor_do_other_sensors_hide_it(rig, words, ratio):
    result = attempt(too_far(rig, ratio))
    assert words in result.said and result.travel_mm < 20 and result.peak_g < 1


def test_a_short_stroke_is_watched_for_longer():
    result = attempt(too_far(load_rig("loudspeaker"), 1.5))
    assert "jumpers" in result.said and result.travel_mm < 4


def test_sensors_that_lie_on_the_desk_do_not_let_it_grow(monkeypatch):
    monkeypatch.setattr(
        "shaketable.sim.plant.Plant.observer", lambda plant, sensors, _: np.zeros((len(sensors), len(plant.state)))
    )
    result = attempt(too_far(BARE, 16))
    assert "no sensor felt it" in result.said and result.travel_mm < 50 and result.peak_g < 1


def test_on_the_real_firmware_over_the_slow_link():
    board = emulated(too_far(CLASSROOM, 16), trace=True)
    with Connection(CLASSROOM, LockstepPort(board, bauds=[115200], read_s=0.02)) as connection:
        with pytest.raises(RigError, match=r"about 1[5-7] times"):
            connection.home()
        assert not connection.health.position_known
    place_mm = np.cumsum(board.trace.step_signs) / 5
    assert np.abs(place_mm).max() < 6 and place_mm[-1] == 0 and not board.trace.enabled(board.now_s)


@pytest.mark.parametrize(
    ("rig", "words"),
    [
        (rewired(floor2={"axis": "-x"}), "floor 2 felt the motion the wrong way round"),
        (rewired(table={"axis": "-x"}), "table felt the motion the wrong way round"),
        (rewired(floor1={"axis": "z"}), "floor 1 felt the motion on another axis"),
        (rewired(table={"level": "floor1"}, floor1={"level": "table"}), "table swayed further than the one on floor 1"),
        (rewired(floor2={"level": "floor3"}, floor3={"level": "floor2"}), "floor 2 swayed further"),
        (too_far(CLASSROOM, 0.5), "moved only 0."),
        (
            CLASSROOM.updated(
                {
                    "sensors": {"channels": [WIRED[0], {"level": "floor3", "part": "analog", "pin": 1}]},
                    "simulated": {"channels": WIRED[:1]},
                }
            ),
            "floor 3 felt nothing",
        ),
    ],
)
def test_miswiring_is_named_with_the_wiring_check(rig, words):
    said = first_trial(rig)
    assert words in said and "shaketable doctor" in said


@pytest.mark.parametrize("name", ["columns-3", "damper-3", "vshaker"])
@pytest.mark.parametrize("floor", [1, 2, 3])
def test_the_tables_sensor_is_found_on_any_floor(name, floor):
    rig = load_rig(name)
    wired = [channel.model_dump() for channel in rig.channels]
    wired[0]["level"] = f"floor{floor}"
    wired[floor]["level"] = "table"
    assert "not in the order" in first_trial(rig.updated({"simulated": {"channels": wired}}))


def test_a_damper_may_swing_less_than_the_floors_of_a_stiff_building():
    built = {"mass_kg": [0.29, 0.26, 0.227], "stiffness_n_per_m": [4190, 2910, 3680], "damping_ratio": 0.003}
    belt = {"drive_stiffness_n_per_m": 60000, "gain_error": 0.03, "seed": 219}
    assert first_trial(load_rig("damper-3").updated({"simulated": built | belt, "table": {"steps_per_mm": 100}})) == ""


@pytest.mark.parametrize("seed", range(4))
def test_a_table_that_rings_on_its_belt_under_a_soft_building_is_not_taken_for_a_floor(seed):
    built = {"mass_kg": [0.4] * 3, "stiffness_n_per_m": [25] * 3, "drive_stiffness_n_per_m": 6000, "seed": seed}
    assert first_trial(CLASSROOM.updated({"simulated": built, "table": {"steps_per_mm": 10}})) == ""


@pytest.mark.parametrize("mode_hz", [0.6, 1.25, 2.0, 3.0, 6.25])
def test_a_heavy_building_on_a_soft_belt_passes_wherever_its_resonance(mode_hz):
    stiffness = 3 * (2 * np.pi * mode_hz / 0.445) ** 2
    built = {"mass_kg": [3] * 3, "stiffness_n_per_m": [stiffness] * 3, "damping_ratio": 0.005}
    assert first_trial(CLASSROOM.updated({"simulated": built | {"drive_stiffness_n_per_m": 5000}})) == ""


def test_it_comes_once_before_homing_on_every_connection_and_changes_no_sample():
    def shakes(*rigs):
        events = []
        with Connection(rigs[0], fast=True, on_event=events.append) as connection:
            for connection.rig in rigs:
                run = connection.shake(make_motion("sine", duration_s=2), noise_seed=1)
        return [event.name for event in events if isinstance(event, Stage)], run.raw

    passed = CLASSROOM.with_wiring_passed("simulated")
    stages, tried = shakes(CLASSROOM, CLASSROOM)
    assert stages == [STAGE, "Homing", "Shaking", "Shaking"]
    with after_the_trial():
        assert np.array_equal(tried, shakes(CLASSROOM)[1])
    assert shakes(passed, passed)[0] == stages
    assert shakes(passed, passed.updated({"table": {"stroke_mm": 40}}))[0].count(STAGE) == 2


@pytest.mark.parametrize("switches", [True, False])
@pytest.mark.parametrize("ratio", [1.5, 4, 16])
def test_a_jumper_that_fell_off_after_the_wiring_check_is_caught_inside_the_limits(ratio, switches):
    rig = too_far(CLASSROOM.updated({"table": {"switches": switches}}), ratio).with_wiring_passed("simulated")
    result = attempt(rig, "quake")
    assert "jumper" in result.said and result.travel_mm < 50 and result.peak_g < 0.71  # a full step by itself


@pytest.mark.parametrize(("frequency_hz", "ratio"), [(6, 4), (6, 2), (1, 2), (10, 4)])
def test_one_that_falls_off_between_two_shakes_stops_the_second(frequency_hz, ratio):
    sine = make_motion("sine", frequency_hz=frequency_hz, pga_g=0.1, duration_s=5)
    with Connection(BARE, fast=True) as connection:
        assert connection.shake(sine).outcome == "completed"
        connection.rig = too_far(BARE, ratio)
        with after_the_trial():
            run = connection.shake(sine)
    assert run.outcome == "fault" and "times as far" in run.manifest.reason
    assert np.flatnonzero(np.diff(run.position_steps))[-1] < 2 * 200


def test_a_table_that_stands_by_a_switch_is_not_pushed_through_it():
    port = TruePort(CLASSROOM)
    port.machine.motor_steps = 54 * 80
    with Connection(CLASSROOM, port) as connection, pytest.raises(RigError, match="about the middle"):
        connection.home()
    assert port.machine.motor_steps < 56 * 80


@pytest.mark.parametrize("switches", [False, True])
def test_a_jumper_that_falls_off_after_the_check_is_named_and_brings_the_trial_back(switches):
    rig = too_far(CLASSROOM.updated({"table": {"switches": switches}}), 4).with_wiring_passed("simulated")
    plan = plan_motion(make_motion("sine", frequency_hz=0.8, pga_g=0.1), rig)
    with Connection(rig, port := TruePort(rig), fast=True) as connection:
        try:
            said = connection.shake(plan).manifest.reason
        except RigError as error:
            said = error.message
        travel_mm = np.abs(port.places_mm).max()
        port.machine.motor_steps = 0  # slid back to the middle
        with pytest.raises(RigError, match="small trial"):
            connection.shake(plan)
    assert "jumpers" in said and "stroke_mm" not in said
    assert travel_mm < (70 if switches else 50)  # the end stops are 15 mm past the switches


def test_a_wrong_scale_that_a_run_survives_points_to_the_wiring_check(cli):
    save_rig(too_far(BARE, 1.5).with_wiring_passed("simulated"), "rig.toml")
    with after_the_trial():
        result = cli("run", "--rig", "rig.toml", "--pga", 0.1, "--duration", 5, "--centred", "--fast")
    assert result.status == 0 and "jumpers" in result.out and "shaketable doctor" in result.out


def test_a_failure_after_the_table_has_moved_is_status_3(cli, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(RunWriter, "store_motion", full)
    result = cli("run", "sine", "--fast")
    assert result.status == 3 and "cannot be stored" in result.err


def test_a_refusal_after_an_earlier_shake_is_status_3_too():
    with pytest.raises(InputError) as unmoved, Connection(fast=True) as connection:
        connection.jog(0.001)
    with pytest.raises(InputError) as moved, Connection(fast=True) as connection:
        connection.home()
        connection.jog(1)
    assert (unmoved.value.exit_status, moved.value.exit_status) == (2, 3)

"""The host's aborts. tests/benchmarks/guard.py sweeps every rig for false alarms."""

import errno
import threading

import numpy as np
import pytest

import shearframe
from shaketable.core.errors import InputError
from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.runs import RunWriter, open_run
from shaketable.sim.as_built import built_frame
from shaketable.workflows.connection import Connection
from support.emulator import LockstepPort, emulated
from support.guarding import LOSSES, losing, records_of, replayed, with_aborts
from support.overtravel import after_the_trial, too_far
from support.rigs import as_built, faulty, shaken

CLASSROOM = as_built(load_rig())
MODE_HZ = float(shearframe.modes(CLASSROOM.building.frame()).frequencies_hz[0])
NO_TABLE_SENSOR = CLASSROOM.updated({"sensors": {"channels": [own.model_dump() for own in CLASSROOM.channels[1:]]}})


def past_the_check(rig, kind="sine", **options):
    """As when the building is not what its description says."""
    aborts = {"drift_ratio": 9, "floor_g": 99, "raft_travel_mm": 9e3, "damper_stroke_mm": 9e3}
    plan = plan_motion(make_motion(kind, **options), rig.updated({"aborts": aborts}))
    with Connection(rig, fast=True) as connection:
        return plan, connection.shake(plan)


def abort_s(run):
    return replayed(run.manifest, records_of(run))[0]


@pytest.mark.parametrize("rig", [CLASSROOM, NO_TABLE_SENSOR], ids=["table sensor", "none"])
def test_resonance_is_stopped_within_a_few_cycles_of_the_drift_level(rig):
    plan, run = past_the_check(rig, frequency_hz=MODE_HZ, pga_g=0.15)
    drift_m = np.abs(shearframe.respond(built_frame(rig), plan.target_m_s2, 0.005).drift_m[:, 0])
    assert run.outcome == "fault" and "drift of storey 1" in run.manifest.reason and "37.5 mm" in run.manifest.reason
    assert "clamps" in run.manifest.reason
    assert 0.0375 < drift_m[: round(200 * abort_s(run)) + 1].max() < 1.15 * 0.0375
    assert np.ptp(run.position_steps[-150:]) == 0


def test_the_drift_level_holds_on_a_quake_and_can_be_low():
    run = shaken(CLASSROOM)
    ratio = np.abs(shearframe.respond(built_frame(CLASSROOM), run.motion["target_m_s2"], 0.005).drift_m).max() / 0.15
    assert replayed(with_aborts(run.manifest, drift_ratio=1.02 * ratio), records_of(run)) is None
    assert "drift" in replayed(with_aborts(run.manifest, drift_ratio=0.8 * ratio), records_of(run))[1]
    gentle = shaken(CLASSROOM, pga_g=0.03)
    assert replayed(with_aborts(gentle.manifest, drift_ratio=0.11 * ratio), records_of(gentle)) is None
    assert "drift" in replayed(with_aborts(gentle.manifest, drift_ratio=0.07 * ratio), records_of(gentle))[1]


@pytest.mark.parametrize(
    ("name", "key", "level", "words", "motion"),
    [
        ("isolated-3", "raft_travel_mm", 0, "raft's travel", {"frequency_hz": 1.0, "pga_g": 0.06}),
        ("damper-3", "damper_stroke_mm", -1, "damper's stroke", {"frequency_hz": 2.8, "pga_g": 0.1}),
    ],
)
def test_the_raft_and_the_damper_have_levels_before_and_during_a_run(name, key, level, words, motion):
    rig = load_rig(name).updated({"aborts": {key: 50}})
    with pytest.raises(InputError, match="but the limit is 50 mm"):
        plan_motion(make_motion("sine", **motion), rig).check.require()
    plan, run = past_the_check(rig, **motion)
    assert run.outcome == "fault" and words in run.manifest.reason and key in run.manifest.reason
    true = shearframe.respond(built_frame(rig), plan.target_m_s2[: round(200 * abort_s(run)) + 1], 0.005)
    travel_m = np.diff(true.level_displacement_m, axis=1, prepend=0)[:, level]
    assert 0.05 < np.abs(travel_m).max() < 0.05 + 0.02


def rewired(**changes):
    """A rig whose pass is in its file, though some sensors have been changed since."""
    channels = [own.model_dump() | changes.get(own.level, {}) for own in CLASSROOM.channels]
    return CLASSROOM.updated({"simulated": {"channels": channels}}).with_wiring_passed("simulated")


@pytest.mark.parametrize(
    ("rig", "motion", "words"),
    [
        (rewired(floor2={"axis": "-x"}), {"frequency_hz": 0.8, "pga_g": 0.1}, "turned round"),
        (rewired(table={"axis": "-x"}), {"frequency_hz": 0.8, "pga_g": 0.1}, "turned round"),
        (rewired(floor1={"level": "floor3"}, floor3={"level": "floor1"}), {"frequency_hz": MODE_HZ}, "swapped"),
        (
            too_far(CLASSROOM.updated({"table": {"switches": False}}), 2).with_wiring_passed("simulated"),
            {"kind": "quake"},
            "jumpers",
        ),
    ],
)
def test_an_abort_that_looks_like_miswiring_points_to_the_wiring_check(rig, motion, words):
    with after_the_trial():
        reason = past_the_check(rig, **motion)[1].manifest.reason
    assert "drift" in reason and words in reason and "doctor" in reason and "clamps" not in reason


def test_the_acceleration_level():
    _, run = past_the_check(CLASSROOM.updated({"aborts": {"floor_g": 0.5}}), frequency_hz=MODE_HZ)
    assert "acceleration of floor 3" in run.manifest.reason and "0.5 g" in run.manifest.reason


def test_the_acceleration_level_allows_for_a_sensors_gain_and_no_more():
    run = shaken(CLASSROOM, "sine", duration_s=3)
    records = records_of(run)
    records["values"][200:, 3] += (4096 * 3 * np.sin(records["index"][200:] * 0.29)).astype(np.int16)
    roof = records["values"][:, 3] / 4096
    read_g = np.abs(roof - roof[:200].mean()).max()
    assert replayed(with_aborts(run.manifest, drift_ratio=99, floor_g=read_g / 1.02), records) is None
    assert "floor 3 reached" in replayed(with_aborts(run.manifest, drift_ratio=99, floor_g=read_g / 1.04), records)[1]


@pytest.mark.parametrize(("peak_g", "hides"), [(2.6, False), (7.0, True)])
def test_clipping_aborts_only_if_it_may_hide_the_level(peak_g, hides):
    run = shaken(CLASSROOM, "sine", duration_s=3)
    records, per_g = records_of(run), 4096
    roof = run.manifest.channels[3].model_copy(update={"clips_at": (-2 * per_g, 2 * per_g)})
    manifest = with_aborts(run.manifest, drift_ratio=99).model_copy(
        update={"channels": (*run.manifest.channels[:3], roof)}
    )
    records["values"][200:, 3] = per_g * np.clip(peak_g * np.sin(records["index"][200:] * 0.29), -2, 2)
    abort = replayed(manifest, records)
    assert ("floor 3 clips" in abort[1]) if hides else abort is None


@pytest.mark.parametrize(
    ("rig", "fault", "motion", "words", "within_s"),
    [
        (None, {"kind": "stall-motor"}, {}, "motor has stalled", 1.0),
        (None, {"kind": "stall-motor"}, {"motion": "sine", "frequency_hz": MODE_HZ}, "motor has stalled", 1.0),
        ("soft-belt", {"kind": "stall-motor"}, {"motion": "sine", "pga_g": 0.02}, "motor has stalled", 1.0),
        (NO_TABLE_SENSOR, {"kind": "stall-motor", "at_s": 0}, {"motion": "sine"}, "motor has stalled", 3.0),
        (None, {"kind": "fallen-building"}, {}, "building has fallen", 0.2),
        # The raft tips too, so no storey seems to drift, and a lean takes 0.42 s to tell from a slow sway.
        ("isolated-3", {"kind": "fallen-building"}, {"motion": "sine"}, "building has fallen", 0.5),
        (None, {"kind": "frozen-sensor", "level": "floor2"}, {}, "floor 2 is frozen", 0.15),
        (None, {"kind": "frozen-sensor", "level": "table", "at_s": 0}, {}, "table is frozen", 0.35),
    ],
)
def test_each_fault_is_named_soon(rig, fault, motion, words, within_s):
    fault = {"at_s": 4.0} | fault
    run = shaken(faulty(fault, rig=rig), **motion)
    assert run.outcome == "fault" and words in run.manifest.reason
    assert 0 < abort_s(run) - fault["at_s"] < within_s


def test_a_stall_loses_the_position():
    rig = faulty({"kind": "stall-motor", "at_s": 2})
    with Connection(rig, fast=True) as connection:
        connection.shake(plan_motion(make_motion("sine"), rig))
        assert connection.health.link_ok and not connection.health.position_known


def test_a_building_that_falls_sideways_and_a_frozen_analog_sensor():
    analog = [{"level": "table", "mux_channel": 0}, {"level": "floor1", "mux_channel": 1}]
    rig = CLASSROOM.updated({"sensors": {"channels": [*analog, {"level": "floor3", "part": "analog", "pin": 1}]}})
    run = shaken(rig, "sine", pga_g=0.1, duration_s=6)
    records = records_of(run)
    records["values"][600:, 2] = records["values"][0, 2]
    assert "floor 3 is frozen" in replayed(run.manifest, records)[1]
    records["values"][600:, 1] = np.resize(records["values"][:200, 1], len(records) - 600)
    assert "fallen off" in replayed(run.manifest, records)[1]


ROOMY_RAFT = load_rig("isolated-3").updated({"aborts": {"raft_travel_mm": 190}})  # it travels 187 mm
SOFT = as_built(load_rig("soft-belt")).updated({"simulated": {"drive_stiffness_n_per_m": 6000, "damping_ratio": 0.005}})


@pytest.mark.parametrize(
    ("rig", "motion"),
    [
        (CLASSROOM, {"pga_g": 0.5, "duration_s": 10}),
        (CLASSROOM, {"motion": "sweep", "pga_g": 0.005, "duration_s": 10}),
        (CLASSROOM.updated({"simulated": {"noise": 0}}), {"motion": "sine", "pga_g": 0.002}),
        (CLASSROOM, {"motion": "sine", "frequency_hz": 0.5, "pga_g": 0.04, "duration_s": 10}),
        (NO_TABLE_SENSOR, {"motion": "sweep", "duration_s": 10}),
        (SOFT, {"motion": "sine", "frequency_hz": 3.37, "pga_g": 0.03}),  # the building holds the table still
        (SOFT, {"motion": "sine", "frequency_hz": 0.5, "pga_g": 0.002, "duration_s": 10}),
        (ROOMY_RAFT, {"motion": "sine", "frequency_hz": 1.0, "pga_g": 0.15}),
        ("loudspeaker", {"motion": "sine", "frequency_hz": 45, "pga_g": 0.5}),  # bridged gaps look like slow motion
        ("damper-3", {"motion": "pulse", "duration_s": None}),
    ],
)
def test_no_false_alarm_even_with_lost_samples(rig, motion):
    run = shaken(rig, **{"duration_s": 6} | motion)
    assert run.outcome == "completed", run.manifest.reason
    for loss in ("20 %", "bursts of 4", "gaps of 0.3 s"):
        assert replayed(run.manifest, losing(records_of(run), *LOSSES[loss]), 16) is None, loss


@pytest.mark.parametrize("frequency_hz", [2.2, 2.4, 2.6])
def test_a_soft_belt_near_resonance_is_not_taken_for_miswiring(frequency_hz):
    _, run = past_the_check(SOFT.updated({"aborts": {"drift_ratio": 0.05}}), frequency_hz=frequency_hz, pga_g=0.25)
    assert "drift" in run.manifest.reason and "clamps" in run.manifest.reason


def test_a_shifted_bias_on_the_table_is_not_taken_for_motion():
    run = shaken(CLASSROOM, "sine", frequency_hz=0.5, pga_g=0.002, duration_s=10)
    records = records_of(run)
    records["values"][:50, 0] -= 250  # 0.3 m/s², while the bias is being learnt
    assert replayed(with_aborts(run.manifest, drift_ratio=99), records) is None


def test_lost_samples_do_not_blind_it():
    stalled = shaken(faulty({"kind": "stall-motor", "at_s": 4, "for_s": 9}))
    _, resonant = past_the_check(CLASSROOM.updated({"aborts": {"drift_ratio": 9}}), frequency_hz=MODE_HZ, pga_g=0.15)
    records = losing(records_of(resonant), *LOSSES["1 %"])
    assert "drift" in replayed(with_aborts(resonant.manifest, drift_ratio=0.25), records)[1]
    records = records_of(stalled)
    assert "stalled" in replayed(stalled.manifest, np.delete(records, np.s_[: len(records) - 40 : 9]), 1)[1]


def test_a_full_disk_stops_the_real_firmware_and_says_so(monkeypatch):
    board, full, append = emulated(trace=True), threading.Event(), RunWriter.append

    def append_until_full(writer, records):
        if records["index"][-1] >= 400:
            append(writer, records.view(np.uint8)[:7])  # a disk fills in the middle of a record
            full.set()
            raise OSError(errno.ENOSPC, "No space left on device")
        append(writer, records)

    monkeypatch.setattr(RunWriter, "append", append_until_full)
    # The device waits for the thread that writes, however busy this machine is. That gets a block every 0.2 s.
    board.on_run = lambda: [board.at(board.now_s + 2.25 + i / 100, lambda: full.wait(30)) for i in range(5)]
    rig = board.rig.updated({"table": {"switches": False}})
    with Connection(rig, LockstepPort(board), centred=True) as connection:
        run = connection.shake(plan_motion(make_motion("sine"), rig))
    board.advance(0.3)
    assert run.outcome == "fault" and "disk is full" in run.manifest.reason
    assert 1.9 < board.trace.step_times_s[-1] - board.run_start_s < 4.0
    assert 390 < open_run(run.folder).samples <= 400

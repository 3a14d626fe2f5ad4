from pathlib import Path

import numpy as np
import pytest

from shaketable.motion import make_motion, plan_motion
from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.workflows.connection import Connection
from shaketable.workflows.tune import tune, tune_on

SOFT = ("--rig", "soft-belt", "--fast", "--json")


def test_three_of_the_five_shakes_already_make_the_soft_belt_play_true(cli):
    result = cli("tune", "quake", "--pga", 0.2, "--seed", 77, "--shakes", 3, "--out", "tuned.npz", *SOFT)
    assert (result.status, result.json["source"]) == (0, "simulated")
    assert result.json["untuned_table_nrmse"] >= 0.25 and result.json["table_nrmse"] <= 0.08
    runs = [open_run(shake["run_dir"]) for shake in result.json["shakes"]]
    assert len(runs) == len(list(Path("runs").iterdir())) == 3
    still = np.array([run.acceleration_m_s2[:200, 0] for run in runs])
    assert abs(np.corrcoef(still) - np.eye(len(runs))).max() < 0.5, "each shake must draw fresh noise"

    played = cli("run", "tuned.npz", "--seed", 1234, *SOFT)
    assert played.json["table_nrmse"] <= 0.08
    assert abs(open_run(played.json["run_dir"]).motion["target_m_s2"]).max() == pytest.approx(0.2 * 9.80665, rel=0.02)


def test_stop_ends_the_series_and_keeps_what_was_measured(monkeypatch):
    monkeypatch.setattr("shaketable.motion.tuning._PROBE_S", 10)
    rig, fractions = load_rig("soft-belt"), []
    with Connection(rig, fast=True) as connection:
        result = tune_on(
            connection,
            plan_motion(make_motion(duration_s=2, pga_g=0.2), rig),
            on_shake=lambda shake, comparison: shake.role == "untuned" and connection.stop(),
            progress=lambda stage, fraction: fractions.append(fraction),
        )
    assert (result.outcome, len(result.comparisons)) == ("stopped", 2)
    assert fractions == sorted(fractions) and fractions[-1] == pytest.approx(2 / 5, abs=0.01)
    assert make_motion(result.save()).drive_m is not None


def test_a_fault_is_status_3_and_writes_no_drive(cli):
    text = 'extends = "soft-belt"\n[[simulated.faults]]\nkind = "stop-button"\nat_s = 1.5\n'
    Path("faulty.toml").write_text(text, encoding="utf-8")
    result = cli("tune", "--pga", 0.2, "--rig", "faulty.toml", "--fast", "--json", "--out", "tuned.npz")
    assert (result.status, result.json["outcome"], result.json["out"]) == (3, "fault", None)
    assert not Path("tuned.npz").exists() and open_run(next(Path("runs").iterdir())).samples > 200


def test_a_stalled_motor_is_never_answered_with_a_stronger_drive():
    rig = load_rig("soft-belt").updated({"simulated": {"faults": [{"kind": "stall-motor"}]}})
    result = tune(make_motion(pga_g=0.2), rig, fast=True)
    assert result.outcome == "fault" and result.motion is None


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--out", "tuned.csv"), ".npz"),
        (("--out", "mine.npz"), "--force"),
        (("--shakes", 2), "--shakes"),
        (("--pga", 2), "--fit"),
        (("--rig", "blind.toml"), "sensor on the table"),
        (("--rig", "sketch.toml"), "another clock"),
        (("--rig", "full-scale-10"), "full-scale"),
    ],
)
def test_bad_input_is_refused_before_anything_moves(cli, arguments, words):
    Path("mine.npz").touch()
    Path("blind.toml").write_text('extends = "soft-belt"\n[[sensors.channels]]\nlevel = "floor1"\n', encoding="utf-8")
    sketch = 'extends = "soft-belt"\n[sensors]\nkind = "text"\ncolumns = ["table", "floor1"]\nunit = "g"\n'
    Path("sketch.toml").write_text(sketch, encoding="utf-8")
    result = cli("tune", "--fast", *arguments)
    assert result.status == 2 and words in result.err and not Path("runs").exists()

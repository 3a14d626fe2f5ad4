import csv
from pathlib import Path

import pytest
from matplotlib.image import imread

from shaketable.rig import load_rig
from shaketable.runs.calibration_files import load_calibration
from support.calibrating import shorten_sweeps

MINE = """\
# Our frame, room 12
[building]
mass_kg = [0.35, 0.30]   # weighed with the sensors
stiffness_n_per_m = [900, 300]  # a guess

[simulated]
stiffness_n_per_m = [540, 570]
"""


def coloured(path):
    """Whether a picture has both the measured and the fitted colour in it."""
    red, _, blue = imread(path)[:, :, :3].T
    return (blue - red > 0.5).sum() > 200 and (red - blue > 0.5).sum() > 200


def test_calibrate_save_and_compare(cli, monkeypatch):
    shorten_sweeps(monkeypatch)
    Path("mine.toml").write_text(MINE, encoding="utf-8")
    options = ("--rig", "mine.toml", "--fast", "--out", "cal", "--save", "new.toml", "--json")
    result = cli("calibrate", *options, pictures=True)
    assert result.status == 0 and result.json["source"] == "simulated" and result.json["warnings"] == []
    assert result.json["stiffness_n_per_m"] == pytest.approx([540, 570], rel=0.005)
    assert [len(result.json[key]) for key in ("stiffness_ci95_n_per_m", "frequencies_hz", "damping_ratios")] == [2] * 3
    assert len(result.json["pictures"]) == 2 and all(map(coloured, result.json["pictures"]))
    saved = Path("new.toml").read_text(encoding="utf-8")
    assert all(comment in saved for comment in ("# Our frame, room 12", "# weighed with the sensors", "# a guess"))
    assert load_rig("new.toml").simulated.damping_ratio == (0.02, 0.02)  # the simulated building is as it was
    assert max(s["nrmse"] for s in cli("compare", "cal/sweeps", "--rig", "new.toml", "--json").json["storeys"]) < 0.1

    changes = cli("changes", "cal/probe", "cal", "--save", "changes.png")
    assert changes.status == 0 and "No storey changed" in changes.out and Path("changes.png").stat().st_size > 5000
    shown = cli("calibrate", "cal", "--from", "2", "--to", "12.5")
    assert [run.name for run in load_calibration("cal").run_dirs] == ["probe", "sweeps"]
    assert shown.status == 0 and "±" in shown.out and "passes straight into the stiffness" in shown.out
    refused = cli("calibrate", "cal/probe", "--from", "99")
    assert refused.status == 2 and "holds none of this run" in refused.err


def test_pluck_writes_the_table_of_peaks(cli):
    options = ("--fast", "--seconds", "6", "--floor", "2", "--out", "run", "--save", "peaks.csv")
    result = cli("pluck", *options, pictures=True)
    assert result.status == 0 and "floor 2 (simulated)" in result.out and "Frequency 2.95" in result.out
    with Path("peaks.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) > 5 and float(rows[0]["period_s"]) == pytest.approx(1 / 2.95, rel=0.01)
    assert rows[0]["source"] == "simulated" and coloured("run/pluck.png")
    assert "no sensor on floor 9" in cli("pluck", "run", "--floor", "9").err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["calibrate", "--fast", "--save", "mine.toml"], "already exists"),
        (["calibrate", "--fast", "--model", "beam"], "shear"),
        (["calibrate", "--fast", "--from", "3"], "for a stored run"),
        (["calibrate", "--fast", "--out", "."], "already in use"),
        (["calibrate", "--fast", "--save", "fitted.csv"], "End the name with .toml"),
        (["calibrate", "--fast", "--rig", "full-scale-10"], "full-scale"),
        (["pluck", "--fast", "--save", "peaks.xlsx"], "End the name with .csv"),
        (["calibrate", "nowhere"], "no such folder"),
        (["pluck", "--fast", "--seconds", "1"], "too short"),
        (["changes", "mine.toml", "mine.toml"], "not a calibration"),
    ],
)
def test_bad_input_moves_nothing(cli, arguments, words):
    Path("mine.toml").write_text(MINE, encoding="utf-8")
    result = cli(*arguments)
    assert result.status == 2 and words in result.err
    assert sorted(path.name for path in Path().iterdir()) == ["mine.toml"]

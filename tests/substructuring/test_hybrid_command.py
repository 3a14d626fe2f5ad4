"""The command, and what can be done with the run that it stores."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import shaketable
from support.hybrid import exact_response, worst_error
from support.pages import Page

STORED = Path(__file__).parents[1] / "fixtures/hybrid1"
SHORT = ("quake", "--duration", 4, "--pga", 0.25, "--fast")


def test_the_command_gives_the_keys_of_run_and_exports_the_ground_on_the_same_time_axis(cli):
    done = cli("hybrid", *SHORT, "--out", "soil", "--json")
    assert done.status == 0, done.err
    plain = cli("run", *SHORT, "--rig", "soil-3", "--out", "rock", "--json")
    assert set(done.json) == {*plain.json, "hybrid"}
    assert done.json["warnings"] == [] and "virtual part is left out" in plain.err

    assert cli("export", "soil", "soil.csv").status == 0
    table = np.genfromtxt("soil.csv", delimiter=",", names=True)
    measured_m = np.column_stack([table[f"drift{storey}_measured_m"] for storey in (1, 2, 3)])
    assert worst_error(measured_m, exact_response(shaketable.load_rig("soil-3"), table["ground_m_s2"])) < 0.1

    assert cli("report", "rock", "soil", "--out", "both.html").status == 0
    page = Page(Path("both.html"))
    assert "same motion" not in page.text
    assert page.cells("Tracking error, rms")[0][0] == f"{100 * done.json['hybrid']['tracking_nrmse']:.1f} %"
    assert "with no feedback, estimated" in page.text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--rig", "classroom-3"), "Add [virtual]"),
        (("--pga", 1), "--fit"),
        (("--rig", "light.toml"), "would not help"),
        (("--rig", "absurd.toml"), "Check the units"),
    ],
)
def test_a_refusal_has_status_2_and_leaves_no_run(cli, options, words):
    light = 'extends = "soil-3"\n[virtual]\nmass_kg = 0.3\nstiffness_n_per_m = 51\ndamping_ratio = 0.1\n'
    Path("light.toml").write_text(light, encoding="utf-8")
    Path("absurd.toml").write_text('extends = "soil-3"\n[virtual]\ndamping_n_s_per_m = 1e300\n', encoding="utf-8")
    done = cli("hybrid", "quake", "--duration", 4, "--pga", 0.15, "--fast", "--out", "run", *options)
    assert done.status == 2 and words in done.err
    assert "Homing" not in done.err and not Path("run").exists()


def test_a_stored_hybrid_run_of_the_first_format_opens():
    comparison = shaketable.compare(STORED)
    assert comparison.hybrid.recorded.lead_ticks == 16
    assert comparison.storeys[0].nrmse < 0.1 and comparison.hybrid.tracking_nrmse < 0.06


def test_one_of_a_newer_format_is_refused_and_one_without_its_ground_still_opens():
    shutil.copytree(STORED, "run")
    Path("run/motion.npz").unlink()
    damaged = shaketable.compare("run")
    assert damaged.hybrid is None and damaged.storeys[0].nrmse < 0.15
    assert any("motion.npz is missing" in warning for warning in damaged.warnings)
    manifest = json.loads(Path("run/manifest.json").read_text(encoding="utf-8"))
    manifest["hybrid"]["format"] = 2
    Path("run/manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    with pytest.raises(shaketable.InputError, match="newer shaketable"):
        shaketable.open_run("run")

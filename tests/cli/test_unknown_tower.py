"""A rig with no building, through every command that makes or opens a run."""

import json
from pathlib import Path

import pytest

from shaketable import load_rig
from support.rigs import shaken

BUILT_HZ = (280 / 0.4) ** 0.5 / 6.283185


def test_a_tower_is_shaken_measured_reported_and_modelled(cli):
    ran = cli("run", "--rig", "tower", "--fast", "--duration", 6, "--out", "run", pictures=True)
    assert ran.status == 0
    for words in ("Roof sway, mm", "Amplification", "table's limits only", "if the roof passes 6 g", "--mass KG"):
        assert words in ran.out
    assert "Predicted" not in ran.out

    result = json.loads(cli("compare", "run", "--json").out)
    assert result["structure"]["frequency_hz"] == pytest.approx(BUILT_HZ, rel=0.005)
    assert result["structure"]["damping_ratio"] == pytest.approx(0.025, rel=0.1)
    assert result["structure"]["sway_peak_m"] == result["storeys"][0]["measured_peak_m"]
    assert result["storeys"][0]["predicted_peak_m"] is None

    for name in ("run.csv", "run.mat", "run.html"):
        assert cli("export", "run", name).status == 0
    assert "predicted" not in Path("run.csv").read_text().splitlines()[0]
    assert "as the model has it" not in Path("run.html").read_text(encoding="utf-8")

    modelled = json.loads(cli("compare", "run", "--mass", 0.4, "--save", "mine.toml", "--json").out)
    assert modelled["storeys"][0]["nrmse"] < 0.1
    assert load_rig("mine.toml").building.stiffness_n_per_m == pytest.approx([280], rel=0.01)
    assert cli("compare", "run", "--mass", 400).status == 2
    assert cli("compare", "run", "--save", "other.toml").status == 2


def test_listening_to_a_hand_pushed_tower_measures_it(cli):
    result = json.loads(cli("listen", "--rig", "tower", "--fast", "--seconds", 12, "--json").out)
    assert result["structure"]["frequency_hz"] == pytest.approx(BUILT_HZ, rel=0.02)


@pytest.mark.parametrize("command", ["predict", "modes", "wind"])
def test_what_needs_a_model_says_how_to_get_one(cli, command):
    outcome = cli(command, "--rig", "tower")
    assert outcome.status == 2
    assert "--mass KG" in outcome.err


@pytest.mark.parametrize(("building", "outcome"), [({}, "completed"), ({"height_m": 0.1}, "fault")])
def test_sway_has_an_abort_level_only_if_the_height_is_given(building, outcome):
    rig = load_rig("tower").updated({"building": building})
    assert shaken(rig, "sine", frequency_hz=BUILT_HZ, pga_g=0.15, duration_s=4).outcome == outcome

import json
import zipfile
from pathlib import Path

import numpy as np

from shaketable import load_rig


def opened(name="shaketable-support.zip"):
    with zipfile.ZipFile(name) as archive:
        return {member: archive.read(member).decode() for member in archive.namelist()}


def test_it_holds_the_log_the_versions_the_rig_and_the_last_manifest(cli):
    cli("run", "pulse", "--fast", "--out", "earlier")
    assert cli("run", "pulse", "--rig", "iisc", "--fast", "--out", "last", "--fault", "stop-button@1.5").status == 3
    assert cli("support", "--json").json == {"file": "shaketable-support.zip"}
    members = opened()
    assert f"numpy {np.__version__}" in members["versions.txt"]
    assert json.loads(members["last-run/manifest.json"]) == json.loads(Path("last/manifest.json").read_bytes())
    Path("rig.toml").write_text(members["rig.toml"], encoding="utf-8")
    assert load_rig("rig.toml").building == load_rig("iisc").building
    log = "".join(text for name, text in members.items() if name.startswith("logs/"))
    assert "shaketable.device" in log and "shaketable.bench" in log and "emergency stop" in log
    assert cli("support").status == 2


def test_a_rig_that_does_not_open_is_sent_as_it_is(cli):
    Path("broken.toml").write_text("[building]\nmass_kg = heavy\n")
    assert cli("support", "--rig", "broken.toml").status == 0
    members = opened()
    assert "heavy" in members["rig.toml"] and "line 2" in members["rig-problem.txt"]


def test_a_secret_building_stays_secret(cli):
    secret = 'extends = "classroom-3"\n[simulated]\nsecret = true\nstiffness_n_per_m = [543, 543, 543]\n'
    Path("secret.toml").write_text(secret)
    assert cli("support", "--rig", "secret.toml").status == 0
    assert "543" not in opened()["rig.toml"]

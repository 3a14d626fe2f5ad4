import json
import zipfile
from pathlib import Path

import numpy as np

from shaketable import load_rig
from shaketable.device.link.discovery import PortInfo
from shaketable.runs.labels import relabel
from support import records


def opened(name="shaketable-support.zip"):
    with zipfile.ZipFile(name) as archive:
        return {member: archive.read(member).decode() for member in archive.namelist()}


def test_it_holds_the_log_the_versions_the_rig_and_the_last_manifest(cli):
    cli("run", "pulse", "--fast", "--out", "earlier")
    assert cli("run", "pulse", "--rig", "iisc", "--fast", "--out", "last", "--fault", "stop-button@1.5").status == 3
    assert cli("support", "--json").json == {"file": "shaketable-support.zip"}
    members = opened()
    assert f"numpy {np.__version__}" in members["versions.txt"]
    sent, stored = json.loads(members["last-run/manifest.json"]), json.loads(Path("last/manifest.json").read_bytes())
    assert all(sent[key] == stored[key] for key in ("outcome", "samples", "channels", "versions"))
    assert "emergency stop" in sent["reason"]
    Path("rig.toml").write_text(members["rig.toml"], encoding="utf-8")
    assert load_rig("rig.toml").building == load_rig("iisc").building
    log = "".join(text for name, text in members.items() if name.startswith("logs/"))
    assert "shaketable.device" in log and "shaketable.bench" in log and "emergency stop" in log
    assert "tick_hz=200" in log and "Shake begins" in log and ": Homing" in log
    assert cli("support").status == 2


def test_a_rig_that_does_not_open_is_told_of_by_its_line(cli):
    Path("broken.toml").write_text("[building]\nmass_kg = heavy\n")
    assert cli("support", "--rig", "broken.toml").status == 0
    members = opened()
    assert "line 2" in members["rig-problem.txt"] and "not valid TOML" in members["rig-problem.txt"]
    assert "heavy" not in str(members)


def test_a_secret_building_stays_secret(cli):
    secret = 'extends = "classroom-3"\n[simulated]\nsecret = true\nstiffness_n_per_m = [543, 543, 543]\n'
    Path("secret.toml").write_text(secret)
    assert cli("support", "--rig", "secret.toml").status == 0
    assert "543" not in opened()["rig.toml"]


OLD_LOG = r"""2026-12-01 10:00:00,001 INFO shaketable.workflows.connection: Recording into C:\Users\Okafor\Zoë 4711
2026-12-01 10:00:00,002 WARNING shaketable.device.link.serial_port: /dev/cu.Okafor does not open at 9600 baud: Okafor
2026-12-01 10:00:00,003 WARNING shaketable.bench.process.session: Shake ended: Priya cannot be written
2026-12-01 10:00:00,004 ERROR shaketable.core.defects: Defect
Traceback (most recent call last):
  File "C:\Users\Okafor\shaketable\host\shaketable\runs\writer.py", line 12, in close
    notes[key]
KeyError: 'Priya
was absent'
"""


def test_it_holds_nothing_that_users_wrote_and_none_of_their_folders(cli, monkeypatch, tmp_path):
    logs = tmp_path / "Logs"  # on Windows the usual folder is shared with every other test
    logs.mkdir()
    monkeypatch.setattr("shaketable.core.log.log_folder", lambda: logs)
    (logs / "Okafor.log").write_text(OLD_LOG, encoding="utf-8")
    ports = [PortInfo("/dev/cu.Okafor", "Okafor's phone", "", ""), PortInfo("COM3", "", "Uno", "2341:0043")]
    monkeypatch.setattr("shaketable.workflows.support.find_ports", lambda: ports)
    Path("Okafor.toml").write_text('extends = "classroom-3"\ndescription = "Built by Priya"\n')
    records.saved(records.peer(records.shaking()), "Priya.AT2")
    assert cli("run", "Priya.AT2", "--rig", "Okafor.toml", "--fit", "--fast", "--out", "Zoë 4711").status == 0
    relabel(Path("Zoë 4711"), title="Wobbly", group="Priya", notes="Priya was absent")
    assert cli("support").status == 0
    members = opened()
    everything = str(members).casefold()
    for private in ("okafor", "priya", "zoë", "zo\\\\u", " 4711", "wobbly", "absent", "users", tmp_path.name):
        assert private not in everything
    assert "last-run/manifest.json" in members and "COM3: Uno 2341:0043" in members["versions.txt"]
    assert "writer.py, line 12, in close\nKeyError" in members["logs/01.log"]

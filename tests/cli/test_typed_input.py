"""Nothing that a user can type is answered with "has a defect". The tests raise where that would be said."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from shaketable import open_run

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"
LATIN_1 = b"Gr\xfcn".decode("utf-8", "surrogateescape")  # as a terminal in another encoding hands it over


@pytest.mark.parametrize(("name", "stored"), [("Team $$ $\\frac{$ 地震", "Team $$ $\\frac{$ 地震"), (LATIN_1, "Gr?n")])
def test_any_name_is_stored_and_drawn(cli, name, stored):
    assert cli("run", "pulse", "--fast", "--name", name, "--notes", name, "--out", "run", pictures=True).status == 0
    assert (open_run("run").name, open_run("run").manifest.notes) == (stored, stored)
    assert Path("run/overlay.png").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has file names that are not Unicode")
def test_files_with_names_that_are_not_utf_8(cli):
    Path(f"{LATIN_1}.txt").write_text("0.01\n" * 20 + "-0.01\n" * 20)
    Path(f"{LATIN_1}.toml").write_text("[building]\nmass_kg = [0.3]\nstiffness_n_per_m = [300]\n")
    options = ("--dt", 0.01, "--unit", "g", "--fit", "--fast", "--rig", f"{LATIN_1}.toml", "--out", "run")
    assert cli("run", f"{LATIN_1}.txt", *options).status == 0
    assert open_run("run").rig.name == "Gr?n"


def test_a_delay_of_seconds_is_refused_by_name(cli):
    channels = '[[sensors.channels]]\nlevel = "table"\nmux_channel = 0\ndelay_ms = 2000\n'
    Path("rig.toml").write_text(f'extends = "classroom-3"\n{channels}')
    result = cli("run", "pulse", "--fast", "--rig", "rig.toml")
    assert result.status == 2 and "delay_ms" in result.err


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("rate_hz", rate) for rate in (1e300, 1e9, 1e-3, 1e-300)),
        *(("highpass_hz", corner) for corner in (1e300, 1e-300)),
        ("samples", 10**30),
        ("scale_m_s2", 1e300),
        ("level", "attic"),
    ],
)
def test_an_absurd_value_in_a_manifest_is_refused_by_name(cli, key, value):
    shutil.copytree(FORMAT_1 / "run", "run")
    manifest = json.loads(Path("run/manifest.json").read_bytes())
    (manifest if key in manifest else manifest["channels"][1])[key] = value
    Path("run/manifest.json").write_text(json.dumps(manifest))
    result = cli("compare", "run")
    assert result.status == 2 and key in result.err

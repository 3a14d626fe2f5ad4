"""The terminal names flags and commands, also in text that was stored. Pages name the window's labels."""

import gc
import importlib
import json
import pkgutil
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import typer

import shaketable
from shaketable.cli.app import build_app
from shaketable.core.messages import Message, Term, spell
from shaketable.core.terms import LEVELS
from shaketable.runs.calibration_files import load_calibration, store_calibration
from support import logs, records

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture
def backwards(cli):
    """What `import` printed of a building whose second floor faces backwards."""
    times_s = np.arange(0, 12, 0.01)
    columns = (logs.building()(times_s) * [1, 1, -1, 1]).T / records.G
    records.saved(logs.csv("time,table,floor1,floor2,floor3", times_s, *columns), "log.csv")
    return cli("import", "log.csv", "--unit", "g", "--out", "run")


def test_a_stored_warning_is_spelled_by_whoever_shows_it(cli, backwards):
    assert cli("label", "run", "--name", "Ours").status == 0
    again = cli("compare", "run")
    for printed in (backwards.err, again.err, " ".join(cli("compare", "run", "--json").json["warnings"])):
        assert "with --axis " in printed and "“" not in printed
    assert any("with axis " in warning for warning in shaketable.compare("run").warnings)
    page = shaketable.write_report("run", "report.html").read_text(encoding="utf-8")
    assert "with “Axis” " in page and "--axis" not in page


@pytest.mark.parametrize("terms", [None, 3, [[{"python": "axis"}]]])
def test_a_run_whose_terms_are_damaged_keeps_its_warnings(cli, backwards, terms):
    path = Path("run/manifest.json")
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | {"terms": terms}))
    assert "with “Axis” " in cli("compare", "run").err


def test_a_stored_fault_is_reprinted_as_it_was_first_printed(cli):
    first = cli("run", "sine", "--duration", 4, "--fast", "--fault", "stall-motor@1", "--out", "run", "--json")
    assert "`shaketable doctor`" in first.json["reason"]
    assert cli("compare", "run", "--json").json["reason"] == first.json["reason"]
    assert "`shaketable doctor`" in cli("compare", "run").err


def test_a_calibration_keeps_the_terms_of_its_warnings(cli):
    shutil.copy(FORMAT_1 / "calibration.json", ".")
    warning = Message("Give ", LEVELS, ".")
    store_calibration(load_calibration(".").model_copy(update={"warnings": (warning,)}))
    assert spell(load_calibration(".").warnings[-1], "window") == "Give “Levels”."
    assert "Both times: Give --levels." in cli("changes", ".", ".").err


def test_a_contests_fault_names_the_command(cli):
    rig = 'extends = "tower"\n[[simulated.faults]]\nkind = "stall-motor"\nat_s = 1\n'
    Path("stalls.toml").write_text(rig)
    rules = 'format = 1\ntitle = "Cup"\nlevels_g = [0.3]\n'
    rules += '[motion]\nkind = "sine"\nduration_s = 4\n[[teams]]\nname = "Oak"\n'
    Path("cup.toml").write_text(rules)
    printed = cli("contest", "cup.toml", "--rig", "stalls.toml", "--fast", "--out", "cup", "--json")
    assert "`shaketable doctor`" in printed.err and "`shaketable doctor`" in printed.json["shakes"][0]["reason"]
    assert "under Connect" in Path("cup/results.html").read_text(encoding="utf-8")


def test_every_term_names_a_real_flag_or_command_in_the_terminal():
    for module in pkgutil.walk_packages(shaketable.__path__, "shaketable."):
        if not module.name.startswith(("shaketable.ui.", "shaketable.__main__")):
            importlib.import_module(module.name)
    commands = typer.main.get_command(build_app()).commands
    flags = {flag for command in commands.values() for option in command.params for flag in option.opts}
    spellings = {each.terminal for each in gc.get_objects() if issubclass(type(each), Term)}
    assert len(spellings) > 80
    for text in spellings:
        assert "“" not in text
        assert set(re.findall(r"--[a-z-]+", text)) <= flags, text
        assert set(re.findall(r"shaketable ([a-z-]+)", text)) <= set(commands), text

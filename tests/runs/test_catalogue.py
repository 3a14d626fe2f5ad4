import json
import shutil
from pathlib import Path

from shaketable.core.names import CALIBRATION_FILE
from shaketable.runs.catalogue import catalogue

STORED = Path(__file__).parents[1] / "fixtures" / "format1" / "run"


def stored(folder, **changes):
    manifest = shutil.copytree(STORED, Path(folder)) / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | changes), encoding="utf-8")
    return manifest


def test_runs_are_listed_once_and_newest_first_wherever_they_lie():
    stored("runs/z", title="old", created="2001-01-01T10:00:00+00:00", outcome="fault")
    stored("runs/lesson/step", title="new", created="2003-01-01T10:00:00+00:00")
    stored("elsewhere", title="middle", created="2002-01-01T10:00:00+00:00")
    Path("elsewhere", CALIBRATION_FILE).touch()
    entries = catalogue(Path("runs"), [Path("elsewhere"), Path("runs/z"), Path("missing")])
    assert [(entry.name, entry.calibrated) for entry in entries] == [("new", False), ("middle", True), ("old", False)]
    assert entries[0].facts.startswith("simulated, ") and entries[2].facts.startswith("fault, simulated, ")


def test_a_damaged_run_is_listed_as_such():
    stored("runs/torn").write_text("{", encoding="utf-8")
    assert [(entry.name, entry.facts) for entry in catalogue(Path("runs"))] == [("torn", "cannot be opened")]


def test_a_plain_name_drops_the_seed_of_a_motion_and_never_a_user_s_words():
    motion = {"name": "quake, seed 4"}
    stored("runs/a", title="", group="Us, seed 1", motion=motion, created="2002-01-01T10:00:00+00:00")
    stored("runs/b", title="Braced, seed 2", motion=motion, created="2001-01-01T10:00:00+00:00")
    untitled, titled = catalogue(Path("runs"))
    assert (untitled.caption, untitled.plain_caption) == ("Us, seed 1: quake, seed 4", "Us, seed 1: quake")
    assert titled.plain_caption == "Braced, seed 2"

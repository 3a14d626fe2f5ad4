import json
import shutil
from pathlib import Path

import pytest

from shaketable.runs import open_run
from support.pages import Page, sketch_the_large_pictures

RELEASED = Path(__file__).parents[1] / "fixtures" / "format1" / "run"
GROUP = "=A1 <b>地震"


@pytest.fixture
def run():
    return Path(shutil.copytree(RELEASED, "runs/old"))


def test_a_label_changes_nothing_else(cli, run):
    assert cli("label", run, "--name", " Braced\ntwice ", "--group", GROUP, "--notes", "one\ntwo").status == 0
    before, after = (json.loads((each / "manifest.json").read_text(encoding="utf-8")) for each in (RELEASED, run))
    assert after == before | {"title": "Braced twice", "group": GROUP, "notes": "one\ntwo"}
    assert (run / "samples.bin").read_bytes() == (RELEASED / "samples.bin").read_bytes()
    assert cli("label", run, "--notes", "", "--json").json == {"name": "Braced twice", "group": GROUP, "notes": ""}
    assert open_run(run).name == "Braced twice"
    assert cli("label", "nowhere", "--name", "x").status == 2


def test_a_search_tells_group_1_from_group_12(cli, run):
    other = shutil.copytree(run, "runs/other")
    cli("label", run, "--name", "Bare, 0.12 g", "--group", "Group 1", "--notes", "Loose SCREW")
    cli("label", other, "--name", "Braced, seed 1", "--group", "Group 12", "--notes", "")

    def found(words):
        return sorted(each["group"] for each in cli("runs", *words.split(), "--json").json["runs"])

    assert found("") == found("GROUP") == ["Group 1", "Group 12"]
    assert found("group 12") == found("braced 12") == ["Group 12"]
    assert found("group 1") == found("screw bare") == ["Group 1"]
    assert found("(") == found("screw braced") == []


def test_a_report_has_its_author_and_the_group(cli, run, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    cli("label", run, "--group", GROUP)
    assert cli("report", run, "--title", "Lab 2", "--author", "<i>Our team").status == 0
    page = Page("report.html")
    assert "Lab 2 <i>Our team" in page.text and page.cells("Group") == [[GROUP]] and page.cells("Base shear, N")
    assert not {"b", "i"} & dict(page.tags).keys()

"""Handouts hold samples in place of answers, and `collect` measures them again."""

import base64
import csv
import io
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from shaketable import lesson
from shaketable.lessons import collect_handouts, load_lesson, set_homework
from shaketable.lessons.store import remembered_folder
from support.pages import Page, sketch_the_large_pictures

OWN = """
format = 1
title = "Ring"
explanation = "It rings at {ring_hz}, once in {period_s}."
steps = [
    { name = "pluck", title = "Pluck", do = "pluck" },
    { name = "sine", title = "Sine", motion = { kind = "sine", frequency_ratio = 1, pga_g = 0.02, duration_s = 4 } },
]
results = [
    { name = "ring_hz", label = "Frequency", value = "pluck.frequency_hz", decimals = 2 },
    { name = "period_s", label = "Period", value = "pluck.period_s", decimals = 3 },
    { name = "sway_mm", label = "Sway", value = "sine.steady_sway_mm" },
]
tasks = [
    { text = "How fast?", answer = "ring_hz", within = 0.0371 },
    { text = "How far?", answer = "sway_mm", within = 0.0371 },
]
"""


@pytest.fixture(autouse=True)
def own_lesson(monkeypatch, _own_folder):
    sketch_the_large_pictures(monkeypatch)
    Path("own.toml").write_text(OWN)


def collected(**options):
    with collect_handouts("in", "marks.csv", overwrite=True, **options).path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_handout_from_class_gives_nothing_away_and_is_marked_as_the_screen_did():
    result = lesson("own.toml", out="in", fast=True, readings={"ring_hz": 99})
    page = Page(result.handout)
    record = json.loads(page.by_id["shaketable-handout"])
    for step in record["evidence"].values():
        for recording in step["recordings"]:
            arrays = np.load(io.BytesIO(base64.b64decode(recording.pop("arrays"))))
            assert min(len(array) for array in arrays.values()) > 500  # traces, and no single values
    del record["created"], record["marking_code"]
    text = re.sub(r"\d{4}-\d\d-\d\d\S*", "", page.text.replace(page.by_id["shaketable-handout"], "")) + str(record)
    numbers = [float(number) for number in re.findall(r"\d+\.\d+", text)]
    stiffness = result.runs[-1].rig.building.frame().stiffness_n_per_m[0]  # as the pluck corrected it
    for secret in (*result.values.values(), stiffness, 0.0371, 3.71):
        assert approx(secret, rel=0.003) not in numbers
    (row,) = collected()
    assert float(row["ring_hz"]) == approx(result.values["ring_hz"], rel=1e-5) and row["right_ring_hz"] == "no"
    assert float(row["sway_mm"]) == approx(result.values["sway_mm"], rel=1e-3)


def test_set_homework_is_marked_where_it_was_set_and_elsewhere_with_its_file():
    key = Page(set_homework("own.toml", "set.toml", "otter", 1))
    ring_hz = float(key.cells("1")[0][0])
    remembered_folder().rename("teacher")
    readings = {"ring_hz": f"{1.03 * ring_hz:.3f}"}
    handout = lesson("set.toml", out="in", fast=True, phrase="otter", number=1, readings=readings).handout
    shutil.rmtree(remembered_folder())

    Path("in/stricter.toml").write_text(OWN.replace("0.0371", "0.01"))
    (row,) = collected()
    assert "Put the lesson's file" in row["remarks"] and row["typed_ring_hz"] and "tasks_right" not in row
    shutil.copy("set.toml", "in")
    assert collected()[0]["right_ring_hz"] == "yes"
    Path("in/set.toml").unlink()
    Path("teacher").rename(remembered_folder())
    assert collected(phrase="otter")[0]["right_ring_hz"] == "yes"

    handout.write_text(handout.read_text("utf-8").replace('"arrays": "UEs', '"arrays": "AAA'), "utf-8")
    assert "samples are damaged" in collected()[0]["remarks"]


def test_handouts_that_hold_their_key_are_still_marked_and_progress_is_told():
    Path("in").mkdir()
    key = base64.b64encode(b'{"a": [10, 0.1], "b": [null, 0.1]}').decode()
    for number in range(1, 101):
        record = {"format": 1, "lesson": "old", "source": "simulated", "results": {}, "marking": key}
        record |= {"class_code": "K1", "group_number": number, "readings": {"a": number, "b": 1}}
        Path(f"in/{number}.html").write_text(f'<script id="shaketable-handout">{json.dumps(record)}</script>')
    shares = []
    rows = collected(progress=lambda stage, share: shares.append(share))
    assert [row["group_number"] for row in rows if row["right_a"] == "yes"] == ["9", "10", "11"]
    assert shares == sorted(shares) and len(set(shares)) > 2


def test_the_shipped_lesson_keeps_the_code_that_its_handouts_carry():
    assert load_lesson("read-the-plots").marking_code == "18dfbbe55c468df7"

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from pytest import approx

from shaketable.bench.process.messages import Began
from shaketable.core.errors import InputError, RigError, Stopped
from shaketable.lessons import Prompt, load_lesson, run_lesson, shipped_lessons
from shaketable.lessons.collect import collect_handouts
from shaketable.lessons.engine import lesson
from shaketable.lessons.planner import Planner
from shaketable.rig import load_rig
from shaketable.runs import open_run
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection
from shaketable.workflows.pluck import pluck_live
from support.pages import Page

JOLTS = Path(__file__).parents[1] / "fixtures" / "format1" / "lesson.toml"


def connect(log, on_a_port=False, rig=None):
    rig = load_rig(rig)

    def note(event):
        if isinstance(event, Began):
            log.append(event.manifest.title)

    return Connection(rig, SimulatedPort(rig) if on_a_port else None, fast=True, on_event=note)


def test_the_prediction_is_taken_before_the_step_that_answers_it():
    log, shares = [], []

    def ask(prompt):
        log.append([result.name for result in prompt.results])
        return "2,1"

    name = '</script><b>"Ünal" & co</b>'
    with connect(log) as connection:
        rig = connection.rig
        result = run_lesson(JOLTS, connection, "out", group=name, ask=ask, progress=lambda _, done: shares.append(done))
        assert connection.rig is rig and connection.group == ""
    assert [open_run(run.folder).manifest.group for run in result.runs] == [name, name]
    assert log == ["A soft jolt", ["soft_mm"], "A hard jolt"]
    assert shares == sorted(shares) and shares[-1] == 1
    assert result.results[1].value == approx(2, rel=0.03)
    assert (result.prediction, result.matched, result.warnings) == ("2.1 times", True, ())
    page = Page(result.handout)
    assert (page.by_id["group"], page.by_id["prediction"]) == (name, "2.1 times")
    assert json.loads(page.by_id["shaketable-handout"])["group"] == name
    assert "b" not in dict(page.tags) and "The sway grew 2.0 times." in page.text and "Simulated data" in page.text


def test_a_second_sitting_replaces_nothing_and_a_surprise_is_admitted(cli):
    Path("odd.toml").write_text(JOLTS.read_text().replace("pga_g = 0.2", "pga_g = 0.1"))
    first = cli("lesson", "odd.toml", "--fast", "--out", "out", "--prediction", "2", "--json").json
    kept = Path(first["handout"]).read_bytes()
    assert first["matched"] is False and "do not show the usual result" in first["warnings"][0]
    second = lesson("odd.toml", out="out", prediction=1, fast=True)
    assert second.matched and second.values == first["results"]
    assert len(list(Path("out").glob("*.html"))) == 2 and Path(first["handout"]).read_bytes() == kept


def test_a_terminal_asks_again_until_the_prediction_makes_sense(cli, monkeypatch):
    typed = iter(["The Shakers", "double", "3"])
    monkeypatch.setattr("shaketable.cli.lesson.interactive", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda *_, **__: next(typed))
    done = cli("lesson", JOLTS, "--fast", "--json")
    assert '"double" is not a plain number' in done.err
    assert (done.json["group"], done.json["prediction"]) == ("The Shakers", "3 times")


@pytest.mark.parametrize("ready", [True, False])
def test_a_physical_rig_waits_for_hands(ready):
    log = []

    def by_hand(instruction):
        log.append(instruction)
        return ready

    with connect(log, on_a_port=True) as connection:
        if ready:
            result = run_lesson(JOLTS, connection, "out", by_hand=by_hand)
            assert "did not change its building" in result.warnings[0]
        else:
            with pytest.raises(Stopped):
                run_lesson(JOLTS, connection, "out", by_hand=by_hand)
    assert log == ["A soft jolt", "Stand a paper figure on the roof.", "A hard jolt"][: 2 + ready]
    assert len(list(Path("out").glob("*.html"))) == ready


def test_a_missed_pluck_is_asked_for_again(monkeypatch):
    told = []

    def pluck(connection, **options):
        """Nobody pulls the first time. The second time, the simulator's own finger does."""
        connection.in_process = len(told) > 1
        return pluck_live(connection, seconds=6, **options)

    monkeypatch.setattr("shaketable.lessons.actions.pluck_live", pluck)
    plain = load_lesson("pluck").model_copy(update={"figures": ()})
    with connect([], on_a_port=True) as connection:
        result = run_lesson(plain, connection, "out", by_hand=lambda text: told.append(text) is None)
    assert len(told) == 2 and "try again" in told[1] and all("Keep clear" in text for text in told)
    assert result.values["natural_hz"] == approx(2.957, rel=0.01)
    assert sorted(path.name for path in Path("out/pluck-runs").iterdir()) == ["1-pluck", "1-pluck-try-2"]


def test_a_question_about_floors_that_the_rig_lacks_is_refused(cli):
    Path("two.toml").write_text("[building]\nmass_kg = [0.3, 0.3]\nstiffness_n_per_m = [600, 600]\nheight_m = 0.15\n")
    done = cli("lesson", "height", "--rig", "two.toml", "--port", Path("not-even-opened").resolve())
    assert done.status == 2 and "needs 3 storeys" in done.err


def test_with_nobody_to_ask_nothing_moves(cli):
    log = []
    with connect(log, on_a_port=True) as connection, pytest.raises(InputError, match="paper figure"):
        run_lesson(JOLTS, connection, "out")
    done = cli("lesson", "pluck", "--port", Path("not-even-opened").resolve(), "--out", "out")
    assert done.status == 2 and "pull the roof aside" in done.err
    assert log == [] and not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "rig", "wanted", "afterwards"),
    [
        ("resonance", None, ["", "", "", ""], ""),
        ("resonance", "isolated-3", ["Clamp the building", "", "", ""], "Set the building free"),
        ("height", None, ["has 1 storey", "has 2 storeys", "has 3 storeys"], ""),
        ("weak-storey", None, ["", "", "weaken one storey", ""], "Repair"),
        ("isolation", None, ["", "", "Set the building free", ""], "Clamp the building"),
        ("damper", None, ["", "", "Fit the damper", ""], "Take the damper off"),
        ("motor", None, ["Fix the motor", "Run the motor", "Run the motor", "Run the motor"], "Switch the motor off"),
    ],
)
def test_every_change_to_a_physical_building_is_asked_for(name, rig, wanted, afterwards):
    planner = Planner(load_lesson(name), load_rig(rig), physical=True)
    steps = [step for step in planner.lesson.steps if planner.possible(step)]
    told = [planner.by_hand(step, was) for was, step in zip([None, *steps], steps, strict=False)]
    for text, words in zip([*told, planner.afterwards(steps[-1])], [*wanted, afterwards], strict=True):
        assert words in text if words else text == ""
    for step in steps:
        assert set(planner.rig(step).channels) <= set(load_rig(rig).channels)


def test_a_fault_ends_the_lesson_and_keeps_the_run():
    log, rig = [], load_rig().updated({"simulated": {"faults": [{"kind": "limit-switch", "at_s": 1.2}]}})
    with connect(log, rig=rig) as connection, pytest.raises(RigError):
        run_lesson(JOLTS, connection, "out")
    assert log == ["A soft jolt"] and len(list(Path("out").rglob("samples.bin"))) == 1


def test_a_later_step_that_cannot_be_played_is_refused_before_the_first(cli):
    Path("bad.toml").write_text(JOLTS.read_text().replace("0.2, duration_s = 1", "0.2, duration_s = 0.1"))
    done = cli("lesson", "bad.toml", "--fast", "--out", "out")
    assert done.status == 2 and 'bad.toml, step "hard"' in done.err and "Give a duration_s" in done.err
    assert not Path("out").exists()


def test_a_pause_follows_each_step_and_can_end_the_lesson():
    log = []

    def pause(index):
        log.append(index)
        return False

    with connect(log) as connection, pytest.raises(Stopped):
        run_lesson(JOLTS, connection, "out", pause=pause)
    assert log == ["A soft jolt", 0]


def test_in_class_a_reading_is_marked_at_once_but_not_shown_before_it_is_typed():
    task = '[[tasks]]\ntext = "It was {soft_mm}, and {ratio}."\nanswer = "ratio"\n'
    before, _, rest = JOLTS.read_text().partition("[question]")
    Path("task.toml").write_text(before + rest[rest.index("[[steps]]") :] + task)

    def read(sheet):
        assert re.fullmatch(r"It was [0-9.]+ mm, and …\.", sheet.tasks[0].text)
        return {"ratio": "2,1"}

    with connect([]) as connection:
        result = run_lesson("task.toml", connection, "out", ask_readings=read)
    assert result.summary()["marks"] == {"ratio": True} and "Within 10 % of the computer's" in result.task_lines[0]
    assert "ithin" not in Page(result.handout).text and "The sway grew …." in Page(result.handout).text
    assert result.explanation == "The sway grew 2.0 times."


@pytest.mark.parametrize("name", shipped_lessons())
def test_a_worksheet_needs_no_run_and_holds_no_answer(cli, name):
    assert cli("lesson", name, "--worksheet", "sheet.html").status == 0 and not Path("runs").exists()
    text = " ".join(Page("sheet.html").text.split())
    chosen = load_lesson(name)
    later = [step.text for step in chosen.steps[chosen.steps_before_question :] if step.text]
    assert not [words for words in (*later, chosen.explanation[:30], chosen.teacher_notes[:30]) if words in text]
    assert all(step.title in text for step in chosen.steps) and "{" not in text


@pytest.mark.parametrize("formula", ["1e999", "1e308 * 10", "-1e308"])
def test_a_result_too_large_to_draw_is_not_measured(cli, formula):
    huge = f'[[results]]\nname = "huge"\nlabel = "Huge"\nvalue = "{formula}"\n'
    Path("huge.toml").write_text(JOLTS.read_text() + huge + '[[figures]]\nkind = "bars"\nresults = ["huge", "ratio"]\n')
    told = cli("lesson", "huge.toml", "--fast", "--json").json
    assert told["results"]["huge"] is None and "“Huge” is too large" in told["warnings"][0]


def test_the_lessons_are_listed(cli):
    assert cli("lesson", "--json").json["lessons"] == shipped_lessons()
    assert len(shipped_lessons()) == 13 and all(name in cli("lesson").out for name in ("resonance", "motor"))


def test_predictions_are_read_as_people_type_them():
    number, choice = Prompt("?", unit="mm"), Prompt("?", ("Up", "Down"))
    assert [number.checked(text) for text in ("12", " 0,125 MM", ".5mm", "")] == ["12 mm", "0.125 mm", ".5 mm", ""]
    assert [choice.checked(text) for text in ("2", "down")] == ["Down", "Down"]
    counts = replace(choice, choices=("2", "4"))
    assert counts.checked("2") == "2"
    for prompt, text in ((number, "1,200"), (number, "nan"), (number, "2 cm"), (choice, "3"), (counts, "1")):
        with pytest.raises(InputError):
            prompt.checked(text)


SLOW = """
format = 1
title = "Slow"
explanation = "It swayed {sway}."
expect = "sway > 2"
question = { text = "More than 2 mm?", choices = [{ text = "Yes", when = "sway > 2" }, { text = "No", when = "1" }] }
steps = [{ name = "slow", title = "Slowly", motion = { kind = "sine", frequency_hz = 0.6, pga_g = 0.05 } }]
results = [{ name = "sway", label = "Sway", value = "slow.sway_mm", unit = "mm" }]
figures = [{ kind = "bars", results = ["sway"] }, { kind = "graph", steps = ["slow"], x = "floors", y = "sway_mm" }]
"""


def test_an_unresolved_sway_is_a_range_and_settles_no_question():
    Path("slow.toml").write_text(SLOW)
    with connect([]) as connection:
        result = run_lesson("slow.toml", connection, "out", ask=lambda _: "No")
    (sway,) = result.results
    assert sway.range.low < 1.9 < sway.range.high  # the storeys' drifts are 0.94, 0.63 and 0.31 mm
    assert result.explanation == f"It swayed {sway.range.words('mm')}."
    assert (result.answer, result.matched) == ("", None) and "too rough" in result.verdict
    (warning,) = result.warnings
    assert "Only a range is known for the roof's sway" in warning
    assert result.summary()["ranges"] == {"sway": [sway.range.low, sway.range.high]}
    assert Page(result.handout).cells("Sway") == [[sway.text]]
    assert str(sway.range) in collect_handouts("out", "class.csv").path.read_text(encoding="utf-8-sig")

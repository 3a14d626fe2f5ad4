import csv
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import shaketable
from shaketable import InputError, load_rig, open_run
from shaketable.analysis.ranges import DOUBTS
from shaketable.bench.process.messages import Block
from shaketable.contests import Contest, load_rules, make_ladder, save_rules, shake_next
from shaketable.core.ranges import Range
from shaketable.sim.port import SimulatedPort
from shaketable.workflows.connection import Connection
from support import records
from support.buildings import building
from support.pages import Page

FIXTURE = Path(__file__).parents[1] / "fixtures" / "contest1"
ODD = "=A1 <b>"
HEAD = 'format = 1\nmotion = { kind = "quake", seed = 3, duration_s = 2 }\nlevels_g = [0.1, 0.2]\n'


def team(name, breaks_at_m, mass_kg=(0.3,), stiffness=(150,), more=""):
    tower = f"mass_kg = {list(mass_kg)}, stiffness_n_per_m = {list(stiffness)}, height_m = 0.5"
    return (
        f'[[teams]]\nname = "{name}"\n{more}\nsimulated = {{ {tower}, collapse_drift_ratio = {breaks_at_m / 0.5} }}\n'
    )


def written(*teams, head=HEAD):
    Path("contest.toml").write_text(head + "".join(teams), encoding="utf-8")
    return "contest.toml"


def peak_drift_m(mass_kg, stiffness, pga_g):
    """The largest storey drift, by modal superposition with scipy."""
    motion = shaketable.make_motion("quake", seed=3, duration_s=2, pga_g=pga_g)
    accel = np.pad(motion.accel_m_s2, (0, round(1 / motion.dt_s)))
    time_s = np.arange(len(accel)) * motion.dt_s
    squares, shapes = building(mass_kg, stiffness).eigen()
    floors = sum(
        np.outer(signal.lsim(([1], [1, 0.04 * square**0.5, square]), accel, time_s)[1], shape * (shape @ mass_kg))
        for square, shape in zip(squares, shapes.T, strict=True)
    )
    return np.abs(np.diff(floors, prepend=0)).max()


def places(contest):
    return [(each.team.name, each.survived_g, each.status) for each in contest.standings]


def test_towers_fall_where_an_independent_model_says_and_all_get_the_same_steps(cli):
    one = peak_drift_m([0.3], [150], 0.2)
    two = peak_drift_m([0.1, 0.1], [200, 90], 0.2)
    file = written(
        team("Paper", 0.45 * one),
        team("Heavy", 0.93 * one),
        team(ODD, 0.93 * two, (0.1, 0.1), (200, 90), "cost = 4.5"),
        team("Twin", 0.93 * one),
        team("Brick", 1.07 * one),
    )
    done = cli("contest", file, "--fast", "--out", "out", "--json")
    assert done.status == 0 and done.json["finished"] and done.json["warnings"] == []
    expected = [("Brick", 0.2), (ODD, 0.1), ("Heavy", 0.1), ("Twin", 0.1), ("Paper", 0)]
    assert [(each["team"], each["survived_g"]) for each in done.json["standings"]] == expected

    runs = [(shake, open_run(shake["run_dir"])) for shake in done.json["shakes"]]
    assert len(runs) == 9
    for shake, run in runs:
        first = next(other for told, other in runs if told["level_g"] == shake["level_g"])
        np.testing.assert_array_equal(run.motion["steps"], first.motion["steps"])
        assert np.abs(run.motion["target_m_s2"]).max() / 9.80665 == pytest.approx(shake["level_g"], rel=0.03)
        assert run.outcome == {"stood": "completed", "collapsed": "collapsed"}[shake["verdict"]]
    assert "collapsed" in cli("compare", runs[0][1].folder).out

    page = Page("out/results.html")
    assert page.cells("2")[0] == [ODD, "0.1", "Fell at 0.2 g", "200", "4.5"] and "b" not in dict(page.tags)
    assert float(page.cells("Brick")[1][3]) == pytest.approx(1000 * one, rel=0.1) and "Simulated data" in page.text
    with Path("out/results.csv").open(encoding="utf-8-sig", newline="") as table:
        rows = [(row["team"], float(row["survived_g"])) for row in csv.DictReader(table)]
    assert rows == [("'" + name if name == ODD else name, level_g) for name, level_g in expected]


def test_a_fault_is_no_loss_and_the_contest_carries_on(cli):
    file = written(team("Brick", 1.0))
    Path("faulty.toml").write_text('extends = "classroom-3"\n[[simulated.faults]]\nkind = "dead-sensor"\nat_s = 1.5\n')
    done = cli("contest", file, "--rig", "faulty.toml", "--fast", "--out", "out", "--json")
    assert done.status == 3 and "does not count" in done.err and done.json["standings"][0]["status"] == "waiting"

    written(team("Brick", 1.0), team("Late", 1e-4))
    done = cli("contest", file, "--rig", "classroom-3", "--fast", "--out", "out", "--json")
    assert [each["verdict"] for each in done.json["shakes"]] == ["void", "stood", "stood", "collapsed"]
    again = cli("contest", "out", "--fast", "--redo", "late", "--json")
    assert [each["verdict"] for each in again.json["shakes"][3:]] == ["void", "collapsed"]
    assert again.json["standings"] == done.json["standings"]

    for text, words in (
        (HEAD + team("Late", 1e-4), "cannot leave"),
        (HEAD + team("Brick", 1.0) + team("Late", 1.0), "cannot change"),
        (HEAD.replace("0.2]", "0.3]") + team("Brick", 1.0), "other levels"),
    ):
        refused = cli("contest", written(head=text), "--fast", "--out", "out")
        assert refused.status == 2 and words in refused.err


def test_the_floors_abort_level_holds_but_the_rigs_building_does_not():
    rig = load_rig().updated({"aborts": {"floor_g": 0.35, "drift_ratio": 0.001}})
    contest = shaketable.contest(written(team("Brick", 1.0)), rig, fast=True)
    assert places(contest) == [("Brick", 0.1, "limit")] and contest.outcome == "completed"


def test_a_tower_that_stays_still_on_its_rollers_is_no_fault():
    head = HEAD.replace("duration_s = 2", "duration_s = 8").replace("0.1, 0.2", "0.4")
    contest = shaketable.contest(written(team("Rollers", 1.0, stiffness=(1.07,)), head=head), fast=True)
    assert places(contest) == [("Rollers", 0.4, "survived")]


def test_on_a_port_only_the_judge_starts_a_shake_and_has_the_last_word(cli):
    file = written('[[teams]]\nname = "A"\n[[teams]]\nname = "B"\n')
    done = cli("contest", file, "--port", Path("not-even-opened").resolve(), "--out", "out")
    assert done.status == 2 and "only the judge" in done.err and not Path("out").exists()

    script = iter(["skip", "next", "fell", "undo", "redo", "next", "fell", "next", "next", "quit"])
    asked = []

    def judge(contest, standing):
        asked.append((standing.team.name, standing.status, len(contest.record.attempts)))
        return next(script)

    rig = load_rig("tower")
    with Connection(rig, SimulatedPort(rig), fast=True) as table:
        contest = shaketable.contest(file, table, out="out", judge=judge)
    assert asked == [
        ("A", "waiting", 0),
        ("B", "waiting", 0),
        ("B", "standing", 1),
        ("B", "collapsed", 1),
        ("B", "standing", 1),
        ("B", "waiting", 1),
        ("B", "standing", 2),
        ("B", "collapsed", 2),
        ("A", "waiting", 2),
        ("A", "standing", 3),
    ]
    assert places(Contest("out")) == [("A", 0.1, "standing"), ("B", 0, "collapsed")] and contest.outcome == "stopped"
    assert contest.all_warnings == []
    assert "begun on a simulator on a port" in cli("contest", "out", "--fast").err


def test_the_judges_call_stops_the_table_and_a_crash_costs_only_the_shake():
    rig = load_rig()
    contest = Contest.begin(load_rules(written(team("Brick", 1.0))), rig, "out")
    crashed = []

    def watch(event):
        if isinstance(event, Block) and event.records["index"][-1] > 250 and not crashed:
            crashed.append(Contest("out").standing("Brick"))  # what a restart would find at this moment
            table.stop()

    # Paced by the clock, so that the stop arrives in mid-shake.
    with Connection(rig, on_event=watch) as table:
        attempt = shake_next(contest, table, "Brick", called=lambda: True)
    assert (crashed[0].status, crashed[0].next_g, crashed[0].last.verdict) == ("waiting", 0.1, "void")
    run = open_run(contest.folder / attempt.run)
    assert run.outcome == "collapsed" and run.samples < 600 and places(contest) == [("Brick", 0, "collapsed")]


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        ("0.2]", "3]", "the level of 3 g is too much for this table"),
        ("[0.1, 0.2]", "[0,1, 0,2]", "greater than 0"),
        ("[0.1, 0.2]", "[0.2, 0.1]", "line 3, levels_g: each level must be higher"),
        ('"B"', '" a "', 'two teams are named "A"'),
        ("[150]", "[150, 150]", "has 2 values"),
        ("[0.3]", "[300]", "no model building"),
        ("format = 1", "format = 3", "newer shaketable"),
        ("seed = 3", "frequency_ratio = 1", "same motion"),
        ("seed = 3", 'columns = "time_s,table"', "bad.toml: columns does not apply"),
        ('"quake"', r'"C:\Users\me\kobe.AT2"', "with /, even on Windows"),
    ],
)
def test_a_slip_in_the_file_is_refused_before_anything_is_made(cli, good, bad, words):
    Path("bad.toml").write_text((HEAD + team("A", 1.0) + team("B", 1.0)).replace(good, bad))
    done = cli("contest", "bad.toml", "--fast")
    assert done.status == 2 and words in done.err and not Path("runs").exists()


def test_a_record_outside_the_band_is_filtered_alike_for_every_level():
    Path("class").mkdir()
    records.saved(records.peer(records.shaking()), "class/quake.AT2")
    Path("class/c.toml").write_text('format = 1\nmotion.kind = "quake.AT2"\nlevels_g = [0.05, 0.15]\n' + team("A", 1))
    rules = load_rules("class/c.toml")
    weak, strong = make_ladder(rules.motion, rules.levels_g, load_rig().updated({"table": {"band_hz": [2, 6]}})).plans
    np.testing.assert_allclose(3 * weak.displacement_m, strong.displacement_m, atol=1e-12)
    assert np.abs(strong.target_m_s2).max() == pytest.approx(0.15 * 9.80665) and "2 to 6 Hz" in strong.notes[-1]
    assert load_rules(save_rules(rules, "class/copy.toml")) == rules
    assert '"quake.AT2"' in Path("class/copy.toml").read_text()


def test_two_programs_cannot_both_change_a_contest_and_a_locked_table_stops_nothing():
    first = Contest.begin(load_rules(written(team("A", 1.0))), load_rig(), "out")
    second = Contest("out")
    first.table_file.unlink()
    first.table_file.mkdir()
    first.set_team("A", first.record.rules.teams[0].model_copy(update={"name": "B"}))
    assert "out of date" in first.warnings[0] and places(Contest("out")) == [("B", 0, "waiting")]
    with pytest.raises(InputError, match="another program"):
        second.set_team("A", second.record.rules.teams[0])


def test_a_contest_in_format_1_carries_on():
    shutil.copytree(FIXTURE, "old")
    assert places(Contest("old")) == [("Sticks", 0.1, "standing"), ("Straw", 0, "collapsed")]
    assert places(shaketable.contest("old", fast=True)) == [("Sticks", 0.2, "survived"), ("Straw", 0, "collapsed")]


def test_a_sway_that_is_not_resolved_is_its_range_on_the_page():
    slow = 'format = 1\nmotion = { kind = "sine", frequency_hz = 0.7, duration_s = 6 }\nlevels_g = [0.04]\n'
    shaketable.contest(written(team("Stiff", 0.1, stiffness=(600,)), head=slow), fast=True, out="out")
    (attempt,) = Contest("out").record.attempts
    true_m = 0.04 * 9.80665 * 0.3 / 600
    assert attempt.sway_m is None and attempt.sway_range_m[0] < true_m < (attempt.sway_range_m[1] or np.inf)
    page = Page("out/results.html")
    assert page.cells("Stiff")[0][3].startswith(f"{Range.from_data(*attempt.sway_range_m).times(1000)} (")
    assert DOUBTS[attempt.range_cause].cause in page.text

"""A peak that is not resolved is its range everywhere, and each quantity has one value."""

import re
from dataclasses import replace

import numpy as np
import pytest

from shaketable import compare, export, import_logs, load_rig, make_motion, shake
from shaketable.analysis.ranges import DOUBTS, largest
from shaketable.analysis.run_traces import StoredTraces
from shaketable.core.ranges import Range
from shaketable.present.figures.run import overlay_chart
from shaketable.present.html.run_report import write_report
from shaketable.present.plain import sway_headline
from shaketable.present.run import run_results
from shaketable.present.side_by_side import change_of
from shaketable.present.values import Reading
from shaketable.present.verdict import model_verdict
from shaketable.runs import Manifest, RecordedChannel, claim_folder, store_run
from shearframe.measure.drift import Allowance, Cause, Peak
from support.pages import Page, sketch_the_large_pictures

AS_BUILT = {"stiffness_n_per_m": [540, 570, 730], "damping_ratio": [0.018, 0.011, 0.008]}


@pytest.fixture(scope="module")
def quake(tmp_path_factory):
    """Against the true model."""
    shaken = shake(make_motion("quake", duration_s=5), fast=True, out=tmp_path_factory.mktemp("runs") / "quake")
    return compare(shaken.run, load_rig().updated({"building": AS_BUILT}))


def yielded(comparison):
    """As if storey 1 had slipped by more than could be seen."""
    slip = Allowance(Cause.YIELDING, 0, np.inf)
    first, *others = (replace(drift, place=drift.place.allowing(slip)) for drift in comparison.drifts)
    drifts = (replace(first, peak=first.peak.allowing(slip)), *others)
    return replace(comparison, drifts=drifts, structure=replace(comparison.structure, sway=drifts[-1].place))


def test_every_cause_has_its_words():
    assert set(DOUBTS) == set(Cause)


def test_a_slow_sine_is_a_range_that_holds_the_truth_and_judges_no_model(cli):
    said = cli("run", "sine", "--frequency", 0.6, "--fast", "--out", "slow")
    ends = re.search(r"Storey 1 +(?:at most|([\d.]+) to) ([\d.]+) ", said.out)
    assert float(ends[1] or 0) <= 0.94 <= float(ends[2])
    assert "match" not in said.out and "too uncertain to judge" in said.out
    assert "Only a range is known for storey 1" in said.err and "Shake with a quake or a sweep" in said.err
    # At a fifth of its frequency, the roof moves almost as the table does.
    assert compare("slow").structure.amplification == pytest.approx(1.05, abs=0.1)


def test_a_tower_that_yields_is_at_least_something_in_every_place(cli, cases):
    said = cli("import", cases / "drift" / "yields.csv", "--rig", "tower", "--out", "run")
    words = re.search(r"Roof sway, mm +(at least [\d.]+)", said.out)[1]
    assert "yielded or slid" in said.err and "Film it" in said.err
    comparison = compare("run")
    page = Page(write_report(comparison, "report.html"))
    assert [page.cells(label)[0][0] for label in ("Roof sway, mm", "Roof sway", "Floor 1, mm")] == [words] * 3
    assert f"{1000 * comparison.structure.sway_peak_m:.2f}" not in page.text and "Film it" in page.text
    assert overlay_chart(comparison).panels[0].note.startswith(f"peak {words} mm (it yielded or slid)")
    traces = StoredTraces(comparison)
    for index in (None, traces.count // 2):
        headline = sway_headline(traces, index)
        assert headline.words.lower() == f"{words} mm" and "Film it" in headline.text
        assert str(traces.peaks_mm(index)[0][0]) == words
    assert np.load(export("run", "run.npz"))["drift1_peak_range_m"][1] == np.inf


def test_traces_that_agree_are_no_close_match_if_the_peak_is_open(quake):
    assert model_verdict(quake).kind == "close"
    verdict = model_verdict(yielded(quake))
    assert verdict.kind == "unresolved" and "the largest is at least" in verdict.text


def test_a_wrong_frequency_is_still_named_but_no_error_of_an_open_peak(quake):
    text = model_verdict(yielded(compare(quake.run))).text
    assert "the model at 3.18 Hz" in text and "%" not in text


def test_the_largest_peak_is_open_if_a_smaller_one_is():
    sure = Peak.of(0.010, [Allowance(Cause.NOISE, 1e-4, 1e-4)])
    faint = Peak.of(0.001, [Allowance(Cause.NOISE, 1e-3, 1e-3)])
    slid = Peak.of(0.004, [Allowance(Cause.YIELDING, 0, np.inf)])
    assert largest([faint, sure]).resolved
    most = largest([sure, slid])
    assert (most.low_m, most.high_m, most.cause) == (sure.low_m, None, Cause.YIELDING)


def test_a_change_is_given_only_where_its_direction_is_certain():
    assert change_of(Reading(10), Range(2, 4)) == Range(-0.8, -0.6)
    assert change_of(Range(8), Reading(4)) == Range(-1, -0.5)
    assert change_of(Reading(10), Range(8)) is None and change_of(Range(0, 3), Range(0, 2)) is None


def test_a_report_gives_each_quantity_one_value(quake, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    # As a log with no target, from a table that buzzes at 90 Hz.
    buzz = np.outer(np.sin(2 * np.pi * 90 * quake.time_s), [3, 0])
    channels = [RecordedChannel(level=level, clock="shared") for level in ("table", "floor1")]
    manifest = Manifest(
        source="imported", outcome="completed", rate_hz=200, highpass_hz=1, channels=channels, rig=load_rig("tower")
    )
    store_run(claim_folder("log"), manifest, quake.run.acceleration_m_s2[:, [0, 3]] + buzz)
    page = Page(write_report([compare("log"), compare(quake.run, from_s=4)], "both.html"))
    for run, table, roof in ((0, "Table", "Floor 1"), (1, "Table, against its target", "Floor 3")):
        sways = page.cells("Roof sway, mm")[run - 2][0], page.cells(f"{roof}, mm")[-run][0]
        assert len({*sways, page.cells("Sway peak, mm")[0][run].partition(" (")[0]}) == 1
        tables = page.cells("Table acceleration, g")[run][0], page.cells(table)[0][0]
        assert len({*tables, page.cells("Table, g")[0][run].partition(" (")[0]}) == 1
        roofs = page.cells("Roof acceleration, g")[run][0], page.cells(roof)[-run][0]
        assert len({*roofs, page.cells("Roof peak, g")[0][run].partition(" (")[0]}) == 1
    assert float(page.cells("Table")[0][0]) == pytest.approx(0.3, rel=0.05)
    assert page.cells("Roof sway")[0][0] == page.cells("Roof sway, mm")[0][0]


def test_a_pluck_that_is_let_go_just_before_a_sample(cases):
    run = import_logs(cases / "files" / "pluck_sway_a.csv", "tower", levels=["roof"]).run
    assert float(str(run_results(compare(run)).structure.rows[0][1])) == pytest.approx(5.5, rel=0.02)


def test_a_plug_pulled_before_the_shaking_leaves_no_score(cli):
    said = cli("run", "--fast", "--fault", "cut-link@1.5", "--out", "cut")
    comparison = compare("cut")
    assert "followed its target" not in said.out and "match" not in said.out
    assert [row[-1] for row in run_results(comparison).accelerations.texts] == ["no score"] * 4
    assert cli("compare", "cut", "--json").json["table_nrmse"] is None

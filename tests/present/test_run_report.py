from pathlib import Path

import numpy as np
import pytest

from shaketable.analysis.comparison import compare
from shaketable.core.units import DISCLAIMER
from shaketable.motion import make_motion, plan_motion
from shaketable.present.html.run_report import write_report
from shaketable.rig import load_rig
from shaketable.runs import Manifest, RecordedChannel, claim_folder, store_run
from shaketable.workflows.calibrate import calibrate_runs
from shaketable.workflows.connection import Connection
from support.pages import Page, sketch_the_large_pictures

NAME, NOTES = r'<b>Tom & "Jo"</b> $\frac$ {{ 7*7 }} 地震', "one\n<script>alert(1)</script>"


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """One quake, before and after a retrofit."""
    folder, rig = tmp_path_factory.mktemp("runs"), load_rig()
    plan = plan_motion(make_motion("quake", duration_s=6), rig)
    with Connection(rig, fast=True) as connection:
        before = connection.shake(plan, folder / "before", title=NAME, notes=NOTES)
        connection.rig = rig.updated({"building": {"isolator": {"mass_kg": 0.3, "period_s": 1.0}}})
        return before, connection.shake(plan, folder / "after", title="On bearings")


def imported(name, levels, samples):
    channels = [RecordedChannel(level=level) for level in levels]
    manifest = Manifest(
        source="imported", outcome="completed", rate_hz=50, highpass_hz=1, channels=channels, rig=load_rig()
    )
    values = np.outer(np.sin(np.arange(samples) * 0.4), np.arange(1, len(levels) + 1))
    store_run(claim_folder(name), manifest, values)
    return Path(name)


def test_a_report_stands_alone_and_holds_the_run(cli, runs):
    run, calibration = runs[0], calibrate_runs(runs[0])
    try:
        assert cli("export", run.folder, "one.html").status == 0
    finally:
        (run.folder / "calibration.json").unlink()
    page, comparison = Page("one.html"), compare(run)
    assert len(page.pictures()) == 6
    assert (page.cells("Name"), page.cells("Notes")) == ([[NAME]], [[NOTES]])
    assert not {"b", "script", "link"} & dict(page.tags).keys()
    for words in (DISCLAIMER, "Simulated data", f"corner at {comparison.highpass_hz:g} Hz", "response spectrum"):
        assert words in page.text
    described, scores, fitted = page.cells("Storey 2")
    drift = comparison.storeys[1]
    assert described == ["0.35", "650", "150"]
    assert [float(cell) for cell in scores] == pytest.approx(
        [
            1e3 * drift.measured_peak_m,
            1e3 * drift.predicted_peak_m,
            drift.measured_peak_m / 0.0015,
            drift.nrmse,
            1e3 * drift.noise_floor_m,
        ],
        abs=0.0051,
    )
    stiffness, doubt = map(float, fitted[1].split(" ± "))
    assert doubt == pytest.approx(calibration.stiffness_ci95_n_per_m[1], rel=0.2)
    assert stiffness == pytest.approx(calibration.stiffness_n_per_m[1], abs=doubt / 5)
    # An interval never reads as zero, and the scores above are not passed off as the fitted model's.
    doubts = [float(cell.partition("±")[2]) for row in page.rows for cell in row if " ± " in cell]
    assert len(doubts) >= 7 and min(doubts) > 0 and "those of the model as described" in page.text
    assert page.cells("Table, against its target")[0][2] == f"{comparison.table_nrmse:.3f}"


def test_a_retrofit_side_by_side(cli, runs, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    assert cli("report", *(run.folder for run in runs), "--out", "both.html", "--title", "<i>Retrofit").status == 0
    page = Page("both.html")
    before_g, after_g = (compare(run).accelerations[-1].measured_peak_m_s2 / 9.80665 for run in runs)
    assert page.cells("Floor 3, g") == [[f"{before_g:.3f}", f"{after_g:.3f} ({100 * (after_g / before_g - 1):.0f} %)"]]
    assert page.cells("Bearing, mm")[0][0] == "–" and "(fell by " in page.cells("Storey 3, mm")[0][1]
    assert "<i>Retrofit" in page.text and "Run B: Only a range" in page.text and "same motion" not in page.text
    assert page.cells("Peak") == [[f"Run A: {NAME}", "Run B: On bearings"]]
    assert len(page.pictures()) == 10
    assert "From run A to run B: the roof's peak sway" in page.text and page.cells("Ringing time, s")


def test_poor_runs_still_get_a_report():
    folders = [
        imported("roof", ["floor3"], 1500),
        imported("table", ["table"], 300),
        imported("empty", ["table", "floor1"], 0),
    ]
    (folders[0] / "calibration.json").write_text("{")
    text = Page(write_report(folders, "poor.html")).text
    for words in (
        "Imported data",
        "no sensor on the table",
        "no target motion",
        "too short",
        "close up",
        "Run B: table",
        "calibration is left out",
    ):
        assert words in text
    assert "Run B: it is not known whether the table moved as in run A" in text


@pytest.mark.parametrize(("count", "name"), [(1, "report.pdf"), (7, "report.html"), (1, "mine.html")])
def test_refusals_leave_files_alone(cli, runs, count, name):
    Path("mine.html").write_text("mine")
    assert cli("report", *[runs[0].folder] * count, "--out", name).status == 2
    assert [file.read_text() for file in Path().iterdir()] == ["mine"]

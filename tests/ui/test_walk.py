"""One sitting, from connecting to the report, and then what can be done with its runs."""

import csv

import numpy as np
import pytest
from PySide6.QtTest import QTest

from shaketable.analysis.comparison import compare
from shaketable.present.figures.calibration import calibration_charts
from shaketable.present.figures.drawing import figure_of
from shaketable.rig import load_rig
from shaketable.ui.widgets.theme import choose, is_styled, theme
from support.window import inked, pixels, wait


def apart(plot, prediction):
    """How far the drawn prediction lies from the drawn measurement: the share of its pixels with none near."""
    from scipy.ndimage import binary_dilation

    predicted = inked(plot, theme().predicted)
    prediction.setVisible(False)
    measured = inked(plot, theme().measured)
    prediction.setVisible(True)
    assert measured.sum() > 300 and predicted.sum() > 60
    return (predicted & ~binary_dilation(measured, iterations=2)).sum() / predicted.sum()


@pytest.fixture(scope="module")
def sitting(opened, tmp_path_factory):
    """The window after connect, shake, calibrate and shake again, with what it showed on the way."""
    with opened(tmp_path_factory.mktemp("sitting")) as teacher:
        window = teacher.window
        seen = {}

        def note(name):
            strips = window.shake.display.overlay.strips
            traces = teacher.session.traces
            seen[name] = {
                "traces": traces,
                "apart": apart(strips[1].plot, strips[1].predicted),
                "words": teacher.reads(),
            }
            teacher.press("Details")
            seen[name]["details"] = teacher.reads()
            teacher.press("Hide details")

        teacher.go("Connect")
        teacher.press("Home")
        seen["homed"] = teacher.session.health.position_known
        teacher.go("Motion")
        teacher.type(window.motion.controls["duration_s"].box, 6)
        teacher.press("Shake")
        note("before")
        teacher.go("Calibrate")
        teacher.press("Calibrate")
        seen["calibration"] = teacher.reads()
        lowest = window.calibrate.stiffness.before_after.plots[2::3]
        seen["halves"] = [apart(plot, plot.items[1]) for plot in lowest]
        teacher.go("Shake")
        teacher.press("Shake")
        note("after")
        yield teacher, seen


def test_the_first_shake_shows_a_mismatch_and_points_to_calibration(sitting):
    before = sitting[1]["before"]
    assert sitting[1]["homed"] and before["traces"].manifest.outcome == "completed"
    assert before["traces"].scores[0].nrmse > 0.5 and before["apart"] > 0.3
    stored = compare(before["traces"].folder).drifts[0]
    assert (
        f"peak {1000 * stored.measured_peak_m:.2f}, predicted {1000 * stored.predicted_peak_m:.2f}" in before["words"]
    )
    for words in ("Simulated table", "Link good", "This model is off", "Drift is how far", "An error of 0 %"):
        assert words in before["words"]
    assert f"error {100 * stored.nrmse:.0f} %" in before["words"]
    for words in (f"nrmse {stored.nrmse:.3f}", "seed", "filter", "No samples lost"):
        assert words in before["details"] and words not in before["words"]


def test_calibration_finds_the_building_and_ends_with_before_and_after(sitting):
    teacher, seen = sitting
    truth = load_rig().simulated.stiffness_n_per_m
    assert teacher.session.rig.building.stiffness_n_per_m == pytest.approx(truth, rel=0.01)
    shown = teacher.window.calibrate.stiffness.storeys
    assert [float(shown.item(i, 2).text().split()[0]) for i in range(3)] == pytest.approx(truth, rel=0.01)
    assert "which the fit never saw" in seen["calibration"]
    assert seen["halves"][1] < 0.05 < seen["halves"][0]


def test_the_window_shows_the_cycles_and_the_phase_that_the_files_do(sitting):
    panel = sitting[0].window.calibrate.stiffness
    calibration = panel.result.calibration
    fit, before_after = calibration_charts(calibration, panel.result.after.run)[:2]
    for plot, axes in zip(panel.before_after.plots, figure_of(before_after).axes, strict=True):
        assert plot.x_axis.shown == pytest.approx(axes.get_xlim())
        assert np.ptp(axes.get_xlim()) * calibration.frequencies_hz[0] == pytest.approx(16)
    in_file = next(each for each in fit.panels if each.y.name == "Phase")  # the roof's, as the window shows at first
    phase = panel.transfer.plots[1]
    assert phase.y_axis.name == "Phase, °"
    assert np.array_equal(phase.items[-2].ys, in_file.layers[-2].y, equal_nan=True)


def test_the_second_shake_is_predicted(sitting):
    after = sitting[1]["after"]
    assert max(score.nrmse for score in after["traces"].scores) < 0.15 and after["apart"] < 0.05
    assert "This model is off" not in after["words"]


def test_the_last_run_is_exported(sitting, tmp_path):
    teacher, seen = sitting
    teacher.go("Runs")
    teacher.window.runs.list.setCurrentRow(0)
    teacher.settle()
    for name in ("report.html", "samples.csv"):
        teacher.press("Export…")
        teacher.press("Save…")
        teacher.file(tmp_path / name)
        assert name in teacher.notice
    assert "data:image/png" in (tmp_path / "report.html").read_text(encoding="utf-8")
    rows = list(csv.DictReader((tmp_path / "samples.csv").read_text().splitlines()))
    drift_m = [float(row["drift1_measured_m"]) for row in rows]
    assert drift_m == pytest.approx(seen["after"]["traces"].measured_m[:, 0], abs=1e-6)
    teacher.press("Close")


def test_scrubbing_leans_the_drawn_building_the_way_it_drifted(sitting):
    teacher, seen = sitting
    teacher.go("Shake")
    display = teacher.window.shake.display
    traces = seen["after"]["traces"]

    def lean(index):
        display.playback.slider.setValue(round(1000 * index / traces.rate_hz))
        rows, columns = np.nonzero(inked(display.picture, theme().measured)[display.picture.height() // 6 :])
        return columns[rows < np.quantile(rows, 0.2)].mean() - columns[rows > np.quantile(rows, 0.8)].mean()

    sway_m = traces.measured_m.sum(axis=1)
    assert lean(sway_m.argmin()) + 5 < lean(0) < lean(sway_m.argmax()) - 5
    teacher.press("Cursors")
    display.overlay.place_cursors([2.0, 2.25])
    assert "0.250 s apart, or 4 Hz" in teacher.reads()
    assert f"A {1000 * traces.measured_m[400, 0]:.3g}," in display.overlay.strips[1].figures.text
    teacher.press("Replay", settle=False)
    start_s = display.playback.time_s
    wait(lambda: display.playback.time_s > start_s)


def test_a_stored_run_takes_another_model_or_a_second_run_beside_it(sitting):
    teacher, seen = sitting
    teacher.go("Runs")
    runs = teacher.window.runs
    runs.list.setCurrentRow([entry.folder for entry in runs.entries].index(seen["before"]["traces"].folder))
    teacher.settle()
    own = runs.shown[0]
    teacher.pick(runs.model, "as in Building")
    assert runs.shown[0].scores[0].nrmse < 0.15 < own.scores[0].nrmse
    assert np.array_equal(runs.shown[0].measured_m, own.measured_m)
    teacher.pick(runs.beside, "quake")
    assert [each.folder for each in runs.shown] == [own.folder, seen["after"]["traces"].folder]
    assert inked(runs.run_pair.overlay, theme().measured).sum() > 100 and "Before:" in teacher.reads()
    teacher.pick(runs.beside, "nothing")


def test_the_calibrated_rig_is_saved(sitting, tmp_path):
    teacher = sitting[0]
    teacher.go("Calibrate")
    teacher.press("Save rig…")
    teacher.file(tmp_path / "ours.toml")
    saved = load_rig(tmp_path / "ours.toml").building
    assert saved.stiffness_n_per_m == pytest.approx(load_rig().simulated.stiffness_n_per_m, rel=0.01)
    assert "(edited)" not in teacher.reads() and "Saved" in teacher.notice
    teacher.press("Close")


@pytest.mark.parametrize(("size", "switch"), [((1092, 536), "dark"), ((1366, 700), "large")])
def test_every_view_fits_a_small_screen(sitting, size, switch):
    """The sizes are what 1366×768 leaves at 125 % and at 100 %."""
    teacher = sitting[0]
    window = teacher.window
    window.dark.setChecked(switch == "dark")
    window.large.setChecked(switch == "large")
    window.class_view.setChecked(True)
    window.resize(*size)
    wanted = choose(switch == "dark", switch == "large", *size)
    for name, tab in zip(window.view_names, window.tabs.buttons, strict=True):
        teacher.go(tab.text())
        view = getattr(window, name)
        wait(lambda view=view: theme() == wanted and is_styled(view))
        QTest.qWait(50)  # a new size of type reaches the outer layouts one turn of the loop at a time
        assert window.size().toTuple() == size
        needs = view.minimumSizeHint()
        assert needs.width() <= view.width() <= size[0] and needs.height() <= view.height(), name
        assert view.mapTo(window, view.rect().bottomLeft()).y() < window.status.y()
        for button in (tab, window.stop):
            assert window.childAt(button.mapTo(window, button.rect().center())) is button
        assert (pixels(window).mean() < 128) == (switch == "dark")

"""The terminal, the window and the report show one run, and one calibration, alike."""

import re

import pytest

from shaketable import compare, make_motion, shake
from shaketable.core.messages import spell
from shaketable.present.verdict import model_verdict
from shaketable.runs.calibration_files import load_calibration
from support.pages import Page, sketch_the_large_pictures
from support.window import foreign_syntax, wait


def printed_cells(text, label):
    """The other cells of the first printed row that has this label."""
    rows = [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]
    return next(row[1:] for row in rows if row[0] == label)


def window_cells(table, label):
    rows = [[table.item(r, c).text() for c in range(table.columnCount())] for r in range(table.rowCount())]
    return next(row[1:] for row in rows if row[0] == label)


def test_a_run_reads_the_same_everywhere(teacher, cli, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    teacher.press("Shake")
    folder = teacher.session.traces.folder
    terminal = cli("compare", folder).out
    assert cli("report", folder).status == 0
    report = Page("report.html")
    strips = teacher.window.shake.display.overlay.strips[1:]
    teacher.press("Details")
    wait(lambda: "nrmse" in strips[-1].figures.text, 20)

    for strip, drift in zip(strips, compare(folder).drifts, strict=True):
        cells = printed_cells(terminal, drift.span.name)
        assert cells == report.cells(drift.span.name)[1]
        measured, predicted, _, nrmse, _ = cells
        assert re.findall(r"\d+\.\d+", strip.figures.text) == [measured, predicted, nrmse]
        true_values = [1000 * drift.measured_peak_m, 1000 * drift.predicted_peak_m, drift.nrmse]
        assert [float(cell) for cell in (measured, predicted, nrmse)] == pytest.approx(true_values, abs=0.005)

    verdict = model_verdict(compare(folder)).text
    assert spell(verdict, "terminal") in terminal and spell(verdict, "window") in report.text
    assert spell(verdict, "window") in teacher.reads()
    assert "This model is off: `shaketable calibrate` fits it to the building." in terminal
    for text in (report.text, teacher.reads()):
        assert "This model is off: “Calibrate” fits it to the building." in text
        assert not foreign_syntax(text)


def test_a_calibration_reads_the_same_everywhere(teacher, cli, monkeypatch):
    sketch_the_large_pictures(monkeypatch)
    below_the_second_mode = make_motion("sine", frequency_hz=2.6, pga_g=0.04, duration_s=8)
    folder = shake(below_the_second_mode, fast=True).run.folder
    terminal = cli("calibrate", folder).out
    assert 3 in load_calibration(folder).unexcited_modes
    assert cli("report", folder).status == 0
    report = Page("report.html")
    teacher.go("Calibrate")
    teacher.window.calibrate.fit_runs([folder])
    teacher.settle()
    panel = teacher.window.calibrate.stiffness

    for number in (1, 2, 3):
        storey = printed_cells(terminal, f"Storey {number}")
        assert storey == report.cells(f"Storey {number}")[-1]
        assert storey[:2] == window_cells(panel.storeys, f"Storey {number}")
        mode = printed_cells(terminal, f"Mode {number}")
        assert [mode] == report.cells(f"Mode {number}")
        assert mode[2:4] == window_cells(panel.modes, f"Mode {number}")
    assert "±" in window_cells(panel.modes, "Mode 1")[1]
    assert window_cells(panel.modes, "Mode 3")[1] == "not excited"
    for text in (terminal, report.text, teacher.reads()):
        assert "What could not be measured stands in the fitted model as a guess." in text
    assert not foreign_syntax(report.text)

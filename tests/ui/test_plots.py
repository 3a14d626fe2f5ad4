"""What is painted, pixel by pixel, and what the mouse does to it."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QPixmap, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from shaketable.analysis.run_traces import Pose
from shaketable.present.charts import Area, Axis, Band, Bars, Chart, Line, Marks, Panel, Points
from shaketable.rig import load_rig
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.plots.menu import chart_of
from shaketable.ui.plots.plot import Plot
from shaketable.ui.widgets.theme import theme
from support.window import inked, pixels, wait

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def plot(qapp):
    plot = Plot("Time, s", "mm")
    plot.resize(600, 240)
    plot.set_range((0, 10), (-1, 1))
    plot.show()
    wait(lambda: True)
    plot.setFocus()  # or its button has a blue frame
    yield plot
    plot.close()


def column_of(plot, x):
    """Found from a line drawn there, and not from the plot's own arithmetic."""
    line = plot.vertical_line("alone")
    line.move_to(x)
    found = np.nonzero(inked(plot, theme().predicted))[1].mean()
    line.move_to(None)
    return round(found)


@pytest.mark.parametrize(
    ("span", "log", "suffix", "texts"),
    [
        ((0, 0.3), False, "", ["0", "0.1", "0.2", "0.3"]),
        ((-1.06, 1.06), False, " s", ["-0.5 s", "0 s", "0.5 s"]),
        ((0.1, 100), True, "", ["0.1", "1", "10", "100"]),
        ((2.05, 2.35), True, "", ["2.1", "2.2", "2.3"]),
    ],
)
def test_ticks_are_round_numbers_at_their_own_places(plot, span, log, suffix, texts):
    axis = plot.x_axis
    axis.suffix = suffix
    plot.set_range(x=span)
    plot.set_log(axis, log)
    ((_, places),) = axis.tickValues(*axis.range, 250 if suffix else 200)
    ticks = list(zip(places, axis.tickStrings(places, 1, None), strict=True))
    assert [text for _, text in ticks if text.lstrip("-") != "1 s"] == texts
    for place, text in ticks:
        assert (10**place if log else place) == pytest.approx(float(text.removesuffix(" s")))


def test_one_sample_in_a_million_keeps_its_place_and_height(plot):
    values = np.zeros(1_000_000)
    values[700_001] = 0.5
    trace = plot.trace("measured")
    trace.set(values, 100_000)
    rows, columns = np.nonzero(inked(plot, theme().measured))
    zero_row = np.median(rows)
    assert columns[rows.argmin()] == pytest.approx(column_of(plot, 7), abs=2)
    trace.set(values, 100_000, scale=2)
    top_row = np.nonzero(inked(plot, theme().measured))[0].min()
    assert top_row <= plot.box.geometry().top() + 2
    assert zero_row - rows.min() == pytest.approx((zero_row - top_row) / 2, abs=2)


@pytest.mark.parametrize("kind", ["measured", "predicted"])
def test_a_trace_painted_bit_by_bit_looks_as_if_painted_at_once(plot, kind):
    values = 0.9 * np.sin(np.arange(2000) / 12)
    trace = plot.trace(kind)
    for count in range(0, 2001, 25):
        trace.set(values[:count], 200, grown=count > 0)
        wait(lambda: True)
    on_screen = pixels(plot.screen().grabWindow(plot.winId()))
    assert (on_screen != 255).any(axis=2).sum() > 5000
    assert (np.abs(on_screen - pixels(plot)).max(axis=2) > 60).sum() < 30


def wheel(plot, at, notches, keys=Qt.KeyboardModifier.NoModifier):
    port = plot.view.viewport()
    still = Qt.MouseButton.NoButton, keys, Qt.ScrollPhase.NoScrollPhase, False
    turn = QWheelEvent(QPointF(at), QPointF(port.mapToGlobal(at)), QPoint(), QPoint(0, 120 * notches), *still)
    QApplication.sendEvent(port, turn)


def drag(plot, start, end):
    port = plot.view.viewport()
    QTest.mouseMove(port, start)
    QTest.mousePress(port, LEFT, pos=start)
    QTest.qWait(20)  # pyqtgraph takes a hundred moves a second
    QTest.mouseMove(port, end)
    QTest.mouseRelease(port, LEFT, pos=end)


def choose(plot, words):
    QTest.mouseClick(plot.menu_button, LEFT)
    menu = next(each for each in plot.findChildren(QMenu) if each.isVisible())
    action = next(each for each in menu.actions() if each.text().startswith(words))
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def spot(plot, colour):
    rows, columns = np.nonzero(inked(plot, colour))
    return QPoint(round(columns.mean()), round(rows.mean()))


def test_the_wheel_zooms_a_drag_pans_and_a_double_click_shows_all(plot):
    plot.dots("measured").set([8], [0.2])
    at = spot(plot, theme().measured)
    wheel(plot, at, 3)
    assert np.ptp(plot.x_axis.shown) < 6 and np.ptp(plot.y_axis.shown) < 1.2
    assert (spot(plot, theme().measured) - at).manhattanLength() <= 2
    further = at + QPoint(-90, 40)
    drag(plot, at, further)
    assert (spot(plot, theme().measured) - further).manhattanLength() <= 2
    assert plot.all_button.isVisible()
    QTest.mouseDClick(plot.view.viewport(), LEFT, pos=at)
    QTest.mouseRelease(plot.view.viewport(), LEFT, pos=at)
    assert (plot.x_axis.shown, plot.y_axis.shown) == ((0, 10), (-1, 1))
    assert not plot.all_button.isVisible()


def test_the_menu_zooms_to_a_box_and_growing_data_leaves_the_zoom_alone(plot):
    start, end = (QPoint(column_of(plot, x), y) for x, y in ((2, 50), (6, 90)))
    choose(plot, "Drag a box")
    drag(plot, start, end)
    assert plot.x_axis.shown == pytest.approx((2, 6), abs=0.05)
    heights = plot.y_axis.shown
    assert 0 < heights[0] < heights[1] < 0.6
    plot.set_range((0, 10), (-3, 3))
    assert plot.y_axis.shown == heights
    QTest.mouseClick(plot.all_button, LEFT)
    assert (plot.x_axis.shown, plot.y_axis.shown) == ((0, 10), (-3, 3))


def test_a_cursor_follows_the_mouse(plot):
    start, end = (QPoint(column_of(plot, x), 100) for x in (2, 6))
    line = plot.vertical_line("cursor", dragged=lambda x: line.move_to(x))
    line.move_to(2)
    pixels(plot)
    drag(plot, start, end)
    assert line.at == pytest.approx(6, abs=0.03)
    assert plot.x_axis.shown == (0, 10)


def test_a_spectrum_turns_logarithmic_and_its_peak_keeps_its_value(plot):
    hz = np.linspace(0, 100, 20_001)
    plot.curve("measured").set(hz, np.where(hz == 10, 0.9, 0.01))
    plot.set_range((0, 100), (0, 1))
    plot.x_axis.may_be_log = True
    for _ in range(2):
        choose(plot, "Logarithmic horizontal")
        rows, columns = np.nonzero(inked(plot, theme().measured))
        assert columns[rows.argmin()] == pytest.approx(column_of(plot, 10), abs=2)
        decades = np.diff([column_of(plot, x) for x in (0.1, 1, 10)])
        assert (abs(decades[1] - decades[0]) <= 1) == plot.x_axis.logMode
    assert plot.x_axis.shown == (0, 100)


def test_a_chart_draws_each_kind_of_layer_and_nothing_of_the_last_one(qapp):
    x = Axis("Time", "s", low=0, high=4, shared="time")
    layers = [
        Line([0, 4], [0, 1], colour="danger", width=3, marker="dot"),
        Points([2], [0.5], colour="danger", size=12, y_range=([0], [1]), texts=["here"]),
        Bars([3], [1], colour="danger", texts=["3"]),
        Area([0, 4], [0, 0], [1, 2], colour="danger", opacity=1),
        Band("x", 1, 2, colour="danger", opacity=1),
        Marks("y", [0.5], colour="danger", width=3, texts=["{half}"]),
    ]
    view = ChartView()
    view.resize(600, 400)
    view.show()
    for layer in layers:
        for drawn in ([layer], []):
            view.show_chart(Chart([Panel(x, Axis(), drawn), Panel(x, Axis(log=True), [], row=1)]))
            wait(lambda: True)
            assert (inked(view, theme().danger).sum() > 100) == bool(drawn), layer
    upper, lower = view.plots
    wheel(upper, QPoint(300, 80), 3)
    assert lower.x_axis.shown == upper.x_axis.shown != (0, 4) and not lower.y_axis.zoomed
    upper_row = Panel(replace(x, labelled=False), Axis(), [])
    view.show_chart(Chart([upper_row, Panel(x, Axis(), [], "A title", row=1)]))
    wait(lambda: pixels(view).any())
    assert upper.box.height() == pytest.approx(lower.box.height(), abs=2)
    view.close()


def test_a_run_zooms_together_and_saves_as_a_picture_and_as_csv(teacher, tmp_path):
    teacher.window.chosen.set_options(duration_s=4)
    teacher.settle()
    teacher.press("Shake")
    display = teacher.window.shake.display
    table, storey, *_ = (strip.plot for strip in display.overlay.strips)
    wheel(storey, storey.rect().center(), 3)
    assert table.x_axis.shown == storey.x_axis.shown != table.x_axis.whole and not storey.y_axis.zoomed
    wheel(storey, QPoint(15, storey.height() // 2), 3)
    assert storey.y_axis.zoomed
    for words, name in (("Save as a picture", "drift.png"), ("Save as CSV", "drift.csv")):
        choose(storey, words)
        teacher.dialog.findChild(QLineEdit).setText(str(tmp_path / name))
        teacher.dialog.accept()
        teacher.settle()
    picture = QPixmap(str(tmp_path / "drift.png"))
    assert picture.width() > 2 * storey.width() and inked(picture, theme().predicted).sum() > 1000
    with (tmp_path / "drift.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    traces = display.traces
    assert {row["source"] for row in rows} == {"simulated"}
    for heading, values in (
        ("Time, s", np.arange(traces.count) / traces.rate_hz),
        ("Measured: Storey 1, mm", 1000 * traces.measured_m[:, 0]),
        ("Predicted: Storey 3, mm", 1000 * traces.predicted_m[:, 2]),
    ):
        assert [float(row[heading]) for row in rows] == pytest.approx(values)
    chart_of(display.peaks.profile.plots[0]).write_csv(tmp_path / "peaks.csv")
    _, first, *_ = csv.reader((tmp_path / "peaks.csv").read_text("utf-8-sig").splitlines())
    assert first[0] == "Storey 1"
    assert float(first[1]) == pytest.approx(1000 * traces.comparison.storeys[0].measured_peak_m)


@pytest.mark.parametrize("sway_m", [0.02, -0.15, 0.4, 3.0])
@pytest.mark.parametrize("size", [(400, 480), (700, 450)])
def test_the_predicted_building_is_whole_however_far_it_sways(qapp, sway_m, size):
    picture = BuildingPicture("Measured", "")
    picture.resize(*size)
    picture.set_building(load_rig().building)
    picture.scale_for_sway(0.01)
    bands = np.zeros(3, int)
    picture.set_poses([Pose(np.zeros(3), bands), Pose(sway_m * np.array([0.45, 0.8, 1]), bands)], 0.2 * sway_m)
    drawn = (pixels(picture) != pixels(picture)[0, 0]).any(axis=2)
    assert inked(picture, theme().predicted).sum() > 150
    assert not drawn[:, [0, -1]].any()
    assert ("reduced" in picture.caption) == (abs(sway_m) > 0.3)

"""What is painted, pixel by pixel, and what the mouse does to it."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest

from shaketable.analysis.run_traces import Pose
from shaketable.rig import load_rig
from shaketable.ui.plots.axes import PlotAxis
from shaketable.ui.plots.base import Plot
from shaketable.ui.plots.building_picture import BuildingPicture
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
    yield plot
    plot.close()


def column_of(plot, x):
    """Found from a line drawn there, and not from the plot's own arithmetic."""
    line = plot.vertical_line("alone")
    line.move_to(x)
    found = np.nonzero(inked(plot, theme().predicted))[1].mean()
    line.set_visible(False)
    return round(found)


@pytest.mark.parametrize(
    ("axis", "texts"),
    [
        (PlotAxis(low=0, high=0.3), ["0", "0.1", "0.2", "0.3"]),
        (PlotAxis(low=-1.06, high=1.06, suffix=" s"), ["-0.5 s", "0 s", "0.5 s"]),
        (PlotAxis(logarithmic=True, low=-1, high=2), ["0.1", "1", "10", "100"]),
    ],
)
def test_ticks_are_round_numbers_at_their_own_places(axis, texts):
    ticks = axis.ticks(200, 50)
    assert [text for _, text in ticks if text.lstrip("-") != "1 s"] == texts
    for place, text in ticks:
        assert (10**place if axis.logarithmic else place) == pytest.approx(float(text.removesuffix(" s")))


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
    assert top_row <= 4 and zero_row - rows.min() == pytest.approx((zero_row - top_row) / 2, abs=2)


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


def test_the_wheel_zooms_a_drag_pans_and_a_double_click_shows_all(plot):
    plot.allow_zoom(0, 10)
    at = QPoint(column_of(plot, 8), 100)
    further = QPoint(column_of(plot, 10) - 1, 100)
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    plot.wheelEvent(QWheelEvent(QPointF(at), QPointF(at), QPoint(), QPoint(0, 360), *still))
    axis = plot.x_axis
    assert axis.high - axis.low < 6 and column_of(plot, 8) == pytest.approx(at.x(), abs=2)
    QTest.mousePress(plot, LEFT, pos=at)
    QTest.mouseMove(plot, further)
    QTest.mouseRelease(plot, LEFT, pos=further)
    assert column_of(plot, 8) == pytest.approx(further.x(), abs=2)
    QTest.mouseDClick(plot, LEFT, pos=at)
    assert (axis.low, axis.high) == (0, 10)


def test_a_cursor_follows_the_mouse(plot):
    start, end = (QPoint(column_of(plot, x), 100) for x in (2, 6))
    line = plot.vertical_line("cursor", dragged=lambda x: line.move_to(x))
    line.move_to(2)
    QTest.mousePress(plot, LEFT, pos=start)
    QTest.mouseMove(plot, end)
    QTest.mouseRelease(plot, LEFT, pos=end)
    assert line.x == pytest.approx(6, abs=0.03)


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

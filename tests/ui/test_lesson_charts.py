"""A lesson's plots in the window."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from shaketable.present.charts import Axis, Chart, Line, Panel
from shaketable.present.values import Picture
from shaketable.ui.plots.plot import Plot
from shaketable.ui.views.lesson_pages import EvidenceColumn
from support.window import wait


def test_the_wheel_scrolls_past_a_lessons_plot_and_zooms_it_with_ctrl(qapp):
    chart = Chart([Panel(Axis("Time", "s"), Axis("Sway", "mm"), [Line([0, 1], [0, 1])])], heights_in=[9])
    evidence = EvidenceColumn()
    evidence.fill((), [Picture("A line", b"", chart)])
    evidence.resize(500, 300)
    evidence.show()
    bar = evidence.findChild(QScrollArea).verticalScrollBar()
    plot = evidence.findChild(Plot)
    wait(lambda: bar.maximum() > 0 and plot.isVisible())
    turn = (evidence.windowHandle(), QPoint(250, 150), QPoint(0, -120), QPoint())
    QTest.wheelEvent(*turn)
    wait(lambda: bar.value() > 0)
    assert not plot.x_axis.zoomed
    QTest.wheelEvent(*turn, Qt.KeyboardModifier.ControlModifier)
    wait(lambda: plot.x_axis.zoomed)
    evidence.close()

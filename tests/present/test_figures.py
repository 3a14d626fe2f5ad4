import csv
import pickle
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.image import imread

from shaketable.core.ranges import Range
from shaketable.present.charts import Area, Axis, Band, Bars, Chart, Line, Marks, Panel, Points
from shaketable.present.figures.drawing import figure_of, save_chart
from shaketable.present.figures.parts import grouped_bars, stacked
from shaketable.present.figures.pendulum import portrait_chart
from shaketable.workflows.pendulum import sampled_swing
from shearframe import Forcing, Pendulum

AWKWARD = ("Team $$", r"$\frac{$", "地震 שלום 🏢", "bad \udcff byte", "tab\tand\x07bell", "long\n" * 300)

pytestmark = pytest.mark.filterwarnings("error")


def chart_with(text):
    """Every kind of layer, with the text wherever one can go."""
    layers = [
        Line([0, 1], [0, 1], text),
        Points([0.5], [0.5], text, x_range=([0.4], [0.6]), y_range=([0.4], [0.6]), texts=[text]),
        Bars([0.3], [0.2], text, thickness=0.1, texts=[text]),
        Area([0, 1], [0, 0], [1, 1], text),
        Band("y", 0, 0.1, text),
        Marks("x", [0.2], text, texts=[text]),
        Marks("y", [0.2], text, texts=[text]),
    ]
    return Chart([Panel(Axis(text), Axis(text, ticks={0.5: text}), layers, text, note=text)], text, footer=text)


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_any_text_can_be_drawn(text, caplog):
    assert imread(save_chart(chart_with(text), "figure.png")).min() < 0.2
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize(("name", "mark"), [("figure.PDF", b"%PDF"), ("figure.svg", b"<svg")])
def test_the_name_chooses_the_format(name, mark):
    assert mark in save_chart(chart_with("地震 $\\frac{$ \udcff"), name).read_bytes()[:300]


def test_shared_axes_have_one_range_and_a_close_up_is_what_a_file_shows():
    time = Axis("Time", "s", low=0, high=10, close_up=(2, 4))
    traces = ([Line([0, 10], [-1, 1])], [Line([0, 10], [0, 50])], [])
    figure = figure_of(Chart(stacked([Panel(time, Axis(shared="all"), layers) for layers in traces])))
    ((low, high),) = {axes.get_ylim() for axes in figure.axes}
    assert -5 < low <= -1 and 50 <= high < 55
    assert [(axes.get_xlim(), axes.get_xlabel()) for axes in figure.axes][1:] == [((2, 4), ""), ((2, 4), "Time, s")]


@pytest.mark.parametrize("size", [1e-9, 0.0123, 98765])
def test_no_words_leave_the_paper_or_run_into_another_panel(size):
    words = "A long name that a team of pupils typed in"
    lines = [Line([0, size], [-size, size], f"{words} {index}") for index in range(4)]
    panel = Panel(Axis(words, "s"), Axis(words, "mm"), lines, words, note=words)
    panels = [*stacked([panel, panel], 0, legends=True), *stacked([panel, panel], 1)]
    figure = figure_of(Chart(panels, words * 4, footer=words))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    boxes = [each.get_tightbbox(canvas.get_renderer()) for each in (*figure.axes, *figure.texts)]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_the_csv_holds_what_is_plotted():
    time_s = [0, 3599.995]
    layers = [
        Line(time_s, [-1.5, np.nan], "=measured"),
        Line(time_s, [7, 7], guide=True),
        Marks("x", [1]),
        Line(time_s, [3, 4], "predicted"),
        Points([2], [5], y_range=([4], [6])),
    ]
    chart = Chart([Panel(Axis("Time", "s"), Axis(unit="mm", log=True), layers)], source="simulated")
    pickle.loads(pickle.dumps(chart)).write_csv("chart.csv")
    assert list(csv.reader(Path("chart.csv").read_text(encoding="utf-8-sig").splitlines())) == [
        ["Time, s", "'=measured: mm", "predicted: mm", "Time, s", "mm", "mm (low)", "mm (high)", "source"],
        ["0", "-1.5", "3", "2", "5", "4", "6", "simulated"],
        ["3599.995", "", "4", "", "", "", "", "simulated"],
    ]


def test_the_portraits_arrows_follow_the_equation_of_motion():
    body = Pendulum()
    flow = portrait_chart(sampled_swing(body, Forcing(), 0.8, 0, 2)).panels[0].layers[0]
    angle, rate = (values.reshape(-1, 6)[:, :2] for values in (flow.x, flow.y))  # each arrow's tail and head
    theta, omega = angle.mean(axis=1), rate.mean(axis=1)
    torque = body.mass_kg * 9.80665 * body.length_m * np.sin(theta)
    torque -= body.stiffness_n_m_per_rad * theta + body.damping_n_m_s_per_rad * omega
    expected = omega + 1j * torque / (body.mass_kg * body.length_m**2)
    drawn = np.diff(angle)[:, 0] + 1j * np.diff(rate)[:, 0]
    assert np.abs(np.angle(drawn / expected)).max() < 0.01


def test_a_bar_that_is_known_only_as_a_range_is_never_drawn_or_saved_as_a_number():
    groups = [("Run", [2.0, Range(3.1, 5.0), Range(4.94)])]
    chart = Chart([grouped_bars(Axis("Drift", "mm"), ["A", "B", "C"], groups)])
    axes = figure_of(chart).axes[0]
    assert [text.get_text() for text in axes.texts if text.get_text()] == ["2", "3.1 to 5.0", "at least 4.9"]
    drawn = [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in axes.patches if bar.get_width()]
    assert np.allclose(drawn, [(0, 2), (0, 3.1), (0, 4.94), (3.1, 5.0)])
    chart.write_csv("bars.csv")
    _, *rows = csv.reader(Path("bars.csv").read_text(encoding="utf-8-sig").splitlines())
    assert rows == [["A", "2", "", ""], ["B", "", "3.1", "5"], ["C", "", "4.94", ""]]

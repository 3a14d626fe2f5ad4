import pytest
from matplotlib.image import imread

from shaketable.present.figures.saving import save_figure
from shaketable.present.figures.style import titled_figure

AWKWARD = ("Team $$", r"$\frac{$", "地震 שלום 🏢", "bad \udcff byte", "tab\tand\x07bell", "long\n" * 300)

pytestmark = pytest.mark.filterwarnings("error")


def figure_with(text):
    figure = titled_figure(text, 6, 4)
    axes = figure.subplots()
    axes.plot([0, 1], label=text[:20])
    axes.set_xlabel(text[:20], wrap=True)
    axes.set_yticks([0.5], [text[:20]])
    axes.legend()
    return figure


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_any_text_can_be_drawn(text, caplog):
    assert imread(save_figure(figure_with(text), "figure.png")).min() < 0.2
    assert not [record for record in caplog.records if record.levelname == "WARNING"]


@pytest.mark.parametrize(("name", "mark"), [("figure.PDF", b"%PDF"), ("figure.svg", b"<svg")])
def test_the_name_chooses_the_format(name, mark):
    assert mark in save_figure(figure_with("地震 $\\frac{$ \udcff"), name).read_bytes()[:300]

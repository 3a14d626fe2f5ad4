"""An HTML file, taken apart as a browser would."""

import base64
import io
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
from matplotlib.image import imread

from shaketable.present.charts import Axis, Band, Chart, Panel


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.rows, self.by_id, self.text, self._open = [], [], {}, "", []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = re.sub(r"\s+", " ", self.text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "img"):
            self._open.append(self.tags[-1])
        if "id" in dict(attributes):
            self.by_id[dict(attributes)["id"]] = ""
        if tag == "tr":
            self.rows.append([])
        elif tag in ("th", "td"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag

    def handle_data(self, data):
        tag, attributes = self._open[-1] if self._open else ("", {})
        if "id" in attributes:
            self.by_id[attributes["id"]] += data
        if tag in ("th", "td"):
            self.rows[-1][-1] += data
        if tag not in ("style", "script"):
            self.text += data

    def cells(self, label):
        """The other cells of each row that has this label."""
        return [row[1:] for row in self.rows if row[0] == label]

    def pictures(self):
        """Each is checked to be inside the file, and to have something drawn in colour."""
        found = []
        for tag, attributes in self.tags:
            assert not {"href", "srcset", "action"} & attributes.keys()
            if "src" in attributes:
                assert tag == "img"
                found.append(imread(io.BytesIO(base64.b64decode(attributes["src"].split("data:image/png;base64,")[1]))))
                assert (np.abs(found[-1][..., 0] - found[-1][..., 2]) > 0.4).sum() > 500
        return found


def sketch_the_large_pictures(monkeypatch):
    """The overlay and the table's picture are most of a report's time, and one test draws them in full."""

    def sketch(comparison):
        bare = Axis(ticks={})
        return Chart([Panel(bare, bare, [Band("x", 0, 1, colour="danger", opacity=1)])], heights_in=[0.1])

    monkeypatch.setattr("shaketable.present.html.run_report.overlay_chart", sketch)
    monkeypatch.setattr("shaketable.present.figures.run.fidelity_chart", sketch)

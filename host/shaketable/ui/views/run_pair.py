"""Two runs side by side: their buildings moving together, and their measured drifts on one set of axes."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.run_traces import RunTraces
from shaketable.analysis.scores import peak
from shaketable.ui.plots.bars import figures
from shaketable.ui.plots.base import Legend
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.views import captions
from shaketable.ui.widgets.basic import TextLine, card, column, label, row
from shaketable.ui.widgets.notices import WarningsLine
from shaketable.ui.widgets.playback_bar import PlaybackBar


class RunPair(QWidget):
    """Two stored runs that replay together."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: tuple[RunTraces, ...] = ()
        self.pictures = BuildingPicture("A"), BuildingPicture("B")
        self.pictures[1].ink = "faint"
        self._titles = [label(role="heading") for _ in "AB"]
        self._filters = [TextLine() for _ in "AB"]
        self.overlay = Overlay()
        self.playback = PlaybackBar()
        self.warnings = WarningsLine()
        left, right = (card(title, (picture, 1)) for title, picture in zip(self._titles, self.pictures, strict=True))
        for picture in self.pictures:
            picture.legend = "Peak drift, % of height"
        top = row((TextLine("Measured in each run"), 1), Legend(measured="A", second="B"))
        middle = card(top, (self.overlay, 1), self.playback, gap=2)
        self.setLayout(column((row((left, 1), (middle, 2), (right, 1)), 1), self.warnings, *self._filters, gap=1))
        self.playback.moved.connect(self._pose)
        self.overlay.scrubbed.connect(self.playback.scrub)

    def show_runs(self, *runs: RunTraces) -> None:
        self.runs = runs
        for letter, run, picture, title, note in zip(
            "AB", runs, self.pictures, self._titles, self._filters, strict=True
        ):
            title.setText(captions.title(run))
            note.set(f"{letter}. " + captions.filtering(run))
            picture.set_building(run.rig.building)
            picture.scale_for_sway(max(each.sway_m for each in runs))
        self.warnings.set(
            [f"{ab}. " + each for ab, run in zip("AB", runs, strict=True) for each in captions.warnings(run)]
        )
        order = ("bearing", "storey", "damper")
        spans = {span.name: order.index(span.kind) for run in runs for span in run.spans}
        names = sorted(spans, key=spans.__getitem__)
        self.overlay.arrange(["Table, g", *(f"{name}, mm" for name in names)])
        length_s = max(max(run.count, 1) / run.rate_hz for run in runs)
        self.overlay.set_time(0, length_s)
        reach: dict[int | None, float] = {}
        for strip, name in zip(self.overlay.strips, ["", *names], strict=True):
            strip.predicted.kind = "second"
            words = []
            for letter, run, trace in zip("AB", runs, (strip.measured, strip.predicted), strict=True):
                at = next((i for i, span in enumerate(run.spans) if span.name == name), None)
                values = np.zeros(0) if name else run.table_g
                if at is not None:
                    values = 1000 * run.measured_m[:, at]
                trace.set(values, run.rate_hz)
                reach[spans.get(name)] = max(reach.get(spans.get(name), 0.0), peak(values))
                remark = "" if at is None or run.scores[at].resolved else " (unresolved)"
                words.append(f"{letter} {figures(peak(values)) if len(values) else '–'}{remark}")
            strip.figures.set(f"peak {', '.join(words)}")
        for strip, name in zip(self.overlay.strips, ["", *names], strict=True):
            strip.set_amplitude(reach[spans.get(name)])
        self.playback.set_length(length_s)
        self.playback.scrub(length_s)

    def _pose(self, time_s: float) -> None:
        self.overlay.place_playhead(time_s if time_s < self.playback.length_s else None)
        for run, picture in zip(self.runs, self.pictures, strict=False):
            if run.count:
                index = min(round(time_s * run.rate_hz), run.count - 1)
                picture.set_poses(run.poses(index)[:1], run.table_m[index])

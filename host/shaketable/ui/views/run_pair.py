"""Two runs side by side: their buildings moving together, and their measured drifts on one set of axes."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.scores import peak
from shaketable.ui.plots.bars import figures
from shaketable.ui.plots.base import Key
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.views import captions
from shaketable.ui.widgets.basic import Line, card, column, label, row
from shaketable.ui.widgets.notices import Warnings
from shaketable.ui.widgets.playback_bar import Transport
from shaketable.workflows.run_traces import RunTraces


class Pair(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.runs: tuple[RunTraces, ...] = ()
        self.pictures = BuildingPicture("A"), BuildingPicture("B")
        self.pictures[1].ink = "faint"
        self._titles = [label(role="heading") for _ in "AB"]
        self._filters = [Line() for _ in "AB"]
        self.overlay, self.transport, self.warnings = Overlay(), Transport(), Warnings()
        left, right = (card(title, (picture, 1)) for title, picture in zip(self._titles, self.pictures, strict=True))
        for picture in self.pictures:
            picture.legend = "Peak drift, % of height"
        top = row((Line("Measured in each run"), 1), Key(measured="A", second="B"))
        middle = card(top, (self.overlay, 1), self.transport, gap=2)
        self.setLayout(column((row((left, 1), (middle, 2), (right, 1)), 1), self.warnings, *self._filters, gap=1))
        self.transport.moved.connect(self._pose)
        self.overlay.scrubbed.connect(self.transport.scrub)

    def show_runs(self, *runs: RunTraces) -> None:
        self.runs = runs
        for letter, run, picture, title, note in zip(
            "AB", runs, self.pictures, self._titles, self._filters, strict=True
        ):
            title.setText(captions.title(run))
            note.set(f"{letter}. {captions.filtering(run)}")
            picture.set_building(run.rig.building)
            picture.make_room(max(each.sway_m for each in runs))
        self.warnings.set(
            [f"{ab}. {each}" for ab, run in zip("AB", runs, strict=True) for each in captions.warnings(run)]
        )
        order = ("bearing", "storey", "damper")
        spans = {span.name: order.index(span.kind) for run in runs for span in run.spans}
        names = sorted(spans, key=spans.__getitem__)
        self.overlay.arrange(["Table, g", *(f"{name}, mm" for name in names)])
        length_s = max(max(run.count, 1) / run.rate_hz for run in runs)
        self.overlay.set_time(0, length_s)
        reach: dict[int | None, float] = {}
        for strip, name in zip(self.overlay.strips, ["", *names], strict=True):
            strip.predicted.kind, words = "second", []
            for letter, run, trace in zip("AB", runs, (strip.measured, strip.predicted), strict=True):
                at = next((i for i, span in enumerate(run.spans) if span.name == name), None)
                values = run.table_g if not name else np.zeros(0) if at is None else 1000 * run.measured_m[:, at]
                trace.set(values, run.rate_hz)
                reach[spans.get(name)] = max(reach.get(spans.get(name), 0.0), peak(values))
                doubt = "" if at is None or run.scores[at].resolved else " (unresolved)"
                words.append(f"{letter} {figures(peak(values)) if len(values) else '–'}{doubt}")
            strip.figures.set(f"peak {', '.join(words)}")
        for strip, name in zip(self.overlay.strips, ["", *names], strict=True):
            strip.reach(reach[spans.get(name)])
        self.transport.set_length(length_s)
        self.transport.scrub(length_s)

    def _pose(self, time_s: float) -> None:
        self.overlay.place_playhead(time_s if time_s < self.transport.length_s else None)
        for run, picture in zip(self.runs, self.pictures, strict=False):
            if run.count:
                index = min(round(time_s * run.rate_hz), run.count - 1)
                picture.stand(run.poses(index)[:1], run.table_m[index])

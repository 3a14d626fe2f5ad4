"""Two runs from before to after: their buildings moving together, their drifts on one set of axes, and the change."""

import numpy as np
from PySide6.QtWidgets import QWidget

from shaketable.analysis.run_traces import RunTraces
from shaketable.core.arrays import peak
from shaketable.present.run import filter_words
from shaketable.present.side_by_side import NOTES, pair_names, pair_results, peak_quantities
from shaketable.present.values import NOT_MEASURED
from shaketable.ui.plots.building_picture import BuildingPicture
from shaketable.ui.plots.overlay import Overlay
from shaketable.ui.widgets.basic import SidePanel, TextLine, card, column, heading, label, row, set_lines
from shaketable.ui.widgets.notices import WarningsLine
from shaketable.ui.widgets.playback_bar import PlaybackBar
from shaketable.ui.widgets.table import TableWidget


class RunPair(QWidget):
    """Two stored runs that replay together."""

    def __init__(self) -> None:
        super().__init__()
        self.runs: tuple[RunTraces, ...] = ()
        self.pictures = BuildingPicture(""), BuildingPicture("")
        self.pictures[1].ink = "faint"
        self._titles = [heading() for _ in self.pictures]
        self.summary = label(role="heading")
        self.table = TableWidget()
        self._filters = TextLine()
        self.overlay = Overlay()
        self.playback = PlaybackBar()
        self.warnings = WarningsLine()
        for picture in self.pictures:
            picture.legend = "Peak drift, % of height"
        pictures = [
            (card(title, (picture, 1), gap=0), 1) for title, picture in zip(self._titles, self.pictures, strict=True)
        ]
        top = row((TextLine("Measured in each run"), 1), self.overlay.key)
        middle = card(top, (self.overlay, 1), self.playback, gap=2)
        side = SidePanel(self.summary, (self.table, 1), label(" ".join(NOTES), "note"), ems=25)
        self.setLayout(column((row((column(*pictures), 2), (middle, 5), side), 1), self.warnings, self._filters, gap=1))
        self.playback.moved.connect(self._pose)
        self.overlay.scrubbed.connect(self.playback.scrub)

    def show_runs(self, *runs: RunTraces) -> None:
        """Draw two stored runs, the one from before first."""
        self.runs = runs
        before, after = (run.comparison for run in runs)
        assert before is not None
        assert after is not None
        results = pair_results(before, after)
        captions = pair_names(before, after)
        self.overlay.key.set_names(measured=captions[0], second=captions[1])
        set_lines(self.summary, results.summary)
        self.table.show_table(results.table)
        warnings = list(results.warnings)
        for name, run, picture, title in zip(captions, runs, self.pictures, self._titles, strict=True):
            title.set(f"{name}: {run.manifest.title or run.manifest.group or run.manifest.plain_name(run.folder)}")
            picture.set_building(run.rig.building)
            picture.scale_for_sway(max(each.sway_m for each in runs))
            warnings += [f"{name}: " + each for each in run.comparison.warnings] if run.comparison else []
        self.warnings.set(warnings)
        self._filters.set(
            " ".join(
                f"{name}: {each.run.source}, {each.rig.name}, {filter_words(each)}."
                for name, each in zip(captions, (before, after), strict=True)
            )
        )
        order = ("bearing", "storey", "damper")
        spans = {span.name: order.index(span.kind) for run in runs for span in run.spans}
        names = sorted(spans, key=spans.__getitem__)
        strip_names = ["Table, g", *(f"{name}, mm" for name in names)]
        self.overlay.arrange(strip_names)
        peaks = peak_quantities(before), peak_quantities(after)
        self.overlay.sheet.source = " and ".join(dict.fromkeys(run.manifest.source for run in runs))
        length_s = max(max(run.count, 1) / run.rate_hz for run in runs)
        self.overlay.set_time(0, length_s)
        reach: dict[int | None, float] = {}
        for strip, name, strip_name in zip(self.overlay.strips, ["", *names], strip_names, strict=True):
            strip.predicted.kind = "second"
            for run, trace in zip(runs, (strip.measured, strip.predicted), strict=True):
                at = next((i for i, span in enumerate(run.spans) if span.name == name), None)
                values = np.zeros(0) if name else run.table_g
                if at is not None:
                    values = 1000 * run.measured_m[:, at]
                trace.set(values, run.rate_hz)
                reach[spans.get(name)] = max(reach.get(spans.get(name), 0.0), peak(values))
            strip.figures.set("peak " + " → ".join(str(each.get(strip_name, NOT_MEASURED)) for each in peaks))
        for strip, name in zip(self.overlay.strips, ["", *names], strict=True):
            strip.set_amplitude(reach[spans.get(name)])
        self.playback.set_length(length_s)
        self.playback.scrub(length_s)

    def _pose(self, time_s: float) -> None:
        self.overlay.place_playhead(time_s if time_s < self.playback.length_s else None)
        for run, picture in zip(self.runs, self.pictures, strict=False):
            picture.set_fallen(run.fell and time_s >= run.count / run.rate_hz)
            if run.count:
                index = min(round(time_s * run.rate_hz), run.count - 1)
                picture.set_poses(run.poses(index)[:1], run.table_m[index])

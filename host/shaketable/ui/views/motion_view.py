"""Choosing a motion, and seeing what it asks of the table before anything moves."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from shaketable.core.units import G_M_S2
from shaketable.motion import MotionOption, kind_of, make_motion, write_motion
from shaketable.present.figures.mechanics import plan_chart, planned_spectrum_chart
from shaketable.present.model import spectrum_notes
from shaketable.present.plain import predicted_lines
from shaketable.present.structure import protection_note
from shaketable.ui.app.chosen_motion import ChosenMotion
from shaketable.ui.plots.bars import LimitBars
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.views.code_form import CodeForm
from shaketable.ui.views.tune_form import ask_to_tune
from shaketable.ui.widgets.basic import (
    SidePanel,
    button,
    card,
    choice,
    clear,
    column,
    group,
    heading,
    label,
    row,
    scrolling,
    set_lines,
)
from shaketable.ui.widgets.dial import Dial
from shaketable.ui.widgets.dialogs import save_file
from shaketable.workflows.preview import MotionPreview

_FIRST_VALUES = {"magnitude": 6.0, "pga_g": 0.3, "dt_s": 0.01, "channel": 1, "start_s": 0.0, "duration_s": 20.0}
_FILES = "Displacement (*.csv);;PEER record (*.at2);;Sound for a shaker (*.wav);;G-code for a printer (*.gcode)"


class MotionView(QWidget):
    """The options of the chosen motion, its traces and spectrum, and its use of each limit."""

    def __init__(self, motion: ChosenMotion, watch: Callable[[Callable[[], object]], object]) -> None:
        super().__init__()
        self._motion = motion
        self.controls: dict[str, QWidget] = {}
        self.ticks: dict[str, QCheckBox] = {}
        self.picker = motion.picker()
        self._about = label(role="note")
        self.problem = label(role="error")
        self.fit = QCheckBox("Fit to the table")
        self.fit.clicked.connect(lambda on: motion.change(fit=on))
        self.time_scale = Dial("Time scale", "", (0.1, 2), 1.0, (0.01, 100))
        self.time_scale.turned.connect(lambda value: motion.change(time_scale=value))
        self.go = button("▶  Shake", lambda: watch(motion.shake), "primary")
        self.tune = button(
            "Tune…", lambda: ask_to_tune(self, motion, watch), hint="Make a soft table follow this motion"
        )
        self._save = button("Save…", self._ask_to_save)
        self._options = column(gap=10)
        self._options.setContentsMargins(0, 0, 6, 0)
        self.design = CodeForm(motion)
        controls = scrolling(column(self._about, self._options, self.time_scale, self.design, None, gap=10))
        side = SidePanel(self.picker, (controls, 1), self.fit, row((self.go, 1), self.tune, self._save))

        self.notes = label(role="note")
        self.traces = ChartView(2)
        self.spectrum = ChartView(1)
        self.bars = LimitBars()
        plots = column((card((self.traces, 1)), 1), (card((self.spectrum, 1)), 1))
        self._limits_name = heading()
        words = scrolling(column(self.problem, self.notes, None))
        limits = SidePanel(self._limits_name, (self.bars, 7), (words, 3), ems=19)
        self.setLayout(row(side, (plots, 1), limits))
        motion.source_changed.connect(self._build)
        motion.previewed.connect(self._previewed)
        motion.session.changed.connect(self._enable)
        self._build()
        self._previewed()

    def _build(self) -> None:
        request = self._motion.request
        kind = kind_of(request.source)
        self._about.setText(f"{kind.summary} You can drop a record on this window.")
        self.time_scale.set(request.time_scale)
        self.controls = {}
        self.ticks = {}
        clear(self._options)
        for option in kind.options:
            self._options.addWidget(self._control(option, request.options.get(option.name, option.default)))

    def _control(self, option: MotionOption, value: float | str | None) -> QWidget:
        if option.is_text:
            line = self.controls[option.name] = QLineEdit(str(value or ""), placeholderText="such as time_s,skip,table")
            line.setAccessibleName(option.label)
            line.editingFinished.connect(lambda: self._set(option.name, line.text().strip() or None))
            return group(row(label(option.label, wrap=False), (line, 1)))
        if option.choices:
            values: list[float | str | None] = [*([None] if option.default is None else []), *option.choices]
            box = choice(
                [str(each or "as the file says") for each in values], lambda i: self._set(option.name, values[i])
            )
            box.setCurrentIndex(values.index(value))
            self.controls[option.name] = box
            return group(row(label(option.label, wrap=False), (box, 1)))
        first = _FIRST_VALUES[option.name] if value is None else float(value)
        name = option.label.replace(" acceleration", "").replace(" frequency", "").replace("Number of f", "F")
        tick = None
        if option.default is None:
            tick = self.ticks[option.name] = QCheckBox(f"Set {name.lower()}")
            tick.setChecked(value is not None)
        usual = option.slider or option.allowed
        dial = self.controls[option.name] = Dial(
            name, option.unit, usual, first, option.allowed, whole=option.whole, tick=tick
        )
        if tick is not None:
            tick.clicked.connect(lambda on: self._set(option.name, dial.value if on else None))
        dial.turned.connect(partial(self._set, option.name))
        return dial

    def _set(self, name: str, value: float | str | None) -> None:
        self._motion.set_options(**{name: value})
        for each, tick in self.ticks.items():
            tick.setChecked(each in self._motion.request.options)

    def _enable(self) -> None:
        preview = self._motion.preview
        self.go.setEnabled(preview is not None and preview.plan.check.ok and not self._motion.session.job)
        self.tune.setEnabled(self.go.isEnabled())
        self._save.setEnabled(preview is not None)

    def _previewed(self) -> None:
        preview = self._motion.preview
        self.fit.setChecked(self._motion.request.fit)
        self._enable()
        self.bars.setVisible(preview is not None)
        self._limits_name.set("The rig's limits" if preview else "This cannot be played yet")
        if preview is not None:
            self._draw(preview)
            return
        self.bars.set(())
        self.traces.show_chart(None)
        self.spectrum.show_chart(None)
        set_lines(self.problem, self._motion.problem)
        set_lines(self.notes)

    def _draw(self, preview: MotionPreview) -> None:
        plan = preview.plan
        check = preview.plan.check
        self.time_scale.set(plan.time_scale)  # which fitting may have changed
        self.traces.show_chart(plan_chart(plan))
        self.spectrum.show_chart(planned_spectrum_chart(preview))
        self.bars.set(check.usages)
        set_lines(self.problem, "" if check.ok else "Past the limits. " + check.cure)
        protection = protection_note(self._motion.session.rig)
        predicted = (*predicted_lines(check), *check.warnings)
        set_lines(self.notes, *plan.notes, *predicted, protection, *spectrum_notes(preview.spectra))
        for name, tick in self.ticks.items():  # the Shake view sets the peak too
            tick.setChecked(name in self._motion.request.options)
        if isinstance(dial := self.controls.get("pga_g"), Dial) and not self._motion.previewing:
            dial.set(plan.amplitude_scale * plan.motion.pga_m_s2 / G_M_S2)

    def _ask_to_save(self) -> None:
        request = self._motion.request
        session = self._motion.session
        rig = session.rig

        def write(path: Path) -> str:
            motion = make_motion(request.source, **request.options)
            holds = write_motion(motion, rig, path, fit=request.fit, time_scale=request.time_scale, overwrite=True)
            return f"Saved {path}: " + holds

        save_file(self, session, "Save the motion for another table", "motion.csv", _FILES, write)

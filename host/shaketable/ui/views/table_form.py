"""The table's settings and the abort levels, in plain words."""

from typing import Any, NamedTuple

from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from shaketable.core.errors import InputError
from shaketable.rig.labels import FormField, form_field
from shaketable.rig.sides import table_side
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import button, column, group, label, row, scrolling, set_lines
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.notices import explain
from shaketable.ui.widgets.when_shown import follow_when_shown

_PARTS = {
    "The table": ("table", ("stroke_mm", "steps_per_mm", "switches", "stop_sense", "reverse")),
    "A shake is stopped at": ("aborts", ("drift_ratio", "sway_mm", "floor_g", "raft_travel_mm", "damper_stroke_mm")),
    "The drive's limits": ("table", ("speed_mm_s", "acceleration_g")),
}


class _Setting(NamedTuple):
    section: str
    key: str
    field: FormField


class TableForm(QWidget):
    """Nothing that is typed counts until Apply."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._shown: dict[str, Any] = {}
        self._controls: dict[_Setting, QCheckBox | NumberBox] = {}
        self.controls: dict[str, QWidget] = {}
        grid = QGridLayout()
        grid.setColumnStretch(2, 1)
        grid.setVerticalSpacing(3)
        for title, (section, keys) in _PARTS.items():
            name = label(title, "heading")
            name.setContentsMargins(0, 8, 0, 0)
            grid.addWidget(name, grid.rowCount(), 0, 1, 3)
            for key in keys:
                self._add(grid, _Setting(section, key, form_field(f"{section}.{key}")))
        self._fields = group(grid)
        self.apply = button("Apply", self._apply, "primary")
        self.cancel = button("Cancel", self._show)
        self.problem = label(role="error")
        self._remark = label(role="note")
        buttons = row(self.apply, self.cancel, (self._remark, 1))
        self.setLayout(column((scrolling(column(self._fields, None)), 1), self.problem, buttons))
        follow_when_shown(self, session.rig_changed, self._follow)
        session.changed.connect(self._enable)
        self._show()

    def _add(self, grid: QGridLayout, setting: _Setting) -> None:
        at = grid.rowCount()
        control: QCheckBox | NumberBox
        if setting.field.kind == "boolean":
            control = QCheckBox(setting.field.label)
            control.toggled.connect(self._enable)
            grid.addWidget(control, at, 0, 1, 2)
        else:
            control = NumberBox(*setting.field.allowed, setting.field.unit)
            control.setKeyboardTracking(True)  # so that Apply can be pressed straight after typing
            control.setAccessibleName(setting.field.label)
            control.valueChanged.connect(self._enable)
            grid.addWidget(label(setting.field.label, wrap=False), at, 0)
            grid.addWidget(control, at, 1)
        grid.addWidget(label(setting.field.about, "note"), at, 2)
        self._controls[setting] = self.controls[setting.key] = control

    def _follow(self) -> None:
        if table_side(self._session.rig) != self._shown:
            self._show()

    def _show(self) -> None:
        self._shown = table_side(self._session.rig)
        for setting, control in self._controls.items():
            value = self._shown[setting.section][setting.key]
            if isinstance(control, QCheckBox):
                control.setChecked(value)
            else:
                control.setValue(setting.field.scale * value)
                control.restyle()
        set_lines(self.problem)
        self._enable()

    def _changes(self) -> dict[str, dict[str, float]]:
        """Only what the user has altered, so that no other value is rounded by its box."""
        changes: dict[str, dict[str, float]] = {}
        for setting, control in self._controls.items():
            before = self._shown[setting.section][setting.key]
            if isinstance(control, QCheckBox):
                value: float = control.isChecked()
            else:
                value = setting.field.stored(control.value())
            if abs(value - before) > 1e-6:
                changes.setdefault(setting.section, {})[setting.key] = value
        return changes

    def _enable(self) -> None:
        free = not self._session.job
        altered = bool(self._changes())
        self._fields.setEnabled(free)
        self.apply.setEnabled(altered and free)
        self.cancel.setEnabled(altered)
        self._remark.setText("Not in use until you apply it." if altered else "These are in use.")

    def _apply(self) -> None:
        try:
            self._session.set_rig(self._session.rig.updated(self._changes()))
        except InputError as error:
            set_lines(self.problem, f"Not changed. {explain(error).text}")

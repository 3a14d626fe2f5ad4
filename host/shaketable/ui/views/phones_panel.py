"""Phones as the sensors: their addresses, and a trace of each that jumps when it is tapped."""

import json
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError
from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from shaketable.bench.jobs.phone_traces import SHOWN_S
from shaketable.bench.process.messages import PhoneTrace, PhoneTraces, Ports
from shaketable.core.errors import InputError
from shaketable.core.levels import Level
from shaketable.present.charts import Axis, Chart, Line, Panel
from shaketable.present.figures.parts import stacked
from shaketable.rig import Rig
from shaketable.rig.roof import ROOF
from shaketable.rig.sensors import reference_channels
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.plots.chart_view import ChartView
from shaketable.ui.widgets.basic import button, column, label, row, scrolling, set_lines
from shaketable.ui.widgets.notices import explain
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.phones import placed_phones
from shaketable.workflows.readings import watch_phones

_JOB = "Reading the phones"
_RETRY_MS = 30
_FULL_G = 0.3  # a light tap shows, and a hard one leaves the plot
_HOW = (
    "In phyphox, open “Acceleration with g” and choose “Allow remote access” in its menu. Type the address that it "
    "shows. Fix the phones flat, facing one way. One on the roof is enough for a pluck."
)
_TAP = "Tap each phone: its own trace should jump."
_TYPED = TypeAdapter(dict[str, str])


class PhonesPanel(QWidget):
    """A field for each level, the highest at the top. Nothing is contacted until Connect is pressed.

    Attributes:
        record_asked: Signals that the phones are connected and the user wants to record with them.
    """

    record_asked = Signal()

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._typed: dict[str, str] = {}
        with suppress(ValidationError):
            self._typed = _TYPED.validate_json(session.settings.get("phones"))
        self.fields: dict[str, QLineEdit] = {}
        self._form = QFormLayout()
        self._model = label(role="note")
        self.problem = label(role="error")
        self.state = label()
        self.connect_button = button("Connect the phones", self._connect, "primary")
        self.record = button("Record…", self.record_asked.emit)
        self.chart = ChartView(2)
        buttons = row(self.connect_button, self.record, None)
        typing = column(label(_HOW), self._form, buttons, self.problem, self._model, None)
        self.setLayout(row((scrolling(typing), 2), (column(self.state, (self.chart, 1)), 3)))
        follow_when_shown(self, session.rig_changed, self._list)
        session.changed.connect(self._enable)
        self._list()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._session.job == _JOB:  # or nothing else could start, for no reason that can be seen
            self._session.stop()

    def _list(self) -> None:
        rig = self._session.rig
        levels = [_place(rig, channel.level) for channel in reversed(reference_channels(rig.building.levels))]
        if levels != list(self.fields):
            while self._form.rowCount():
                self._form.removeRow(0)
            self.fields = {level: self._add_field(level) for level in levels}
        compared = f"Runs are compared with the model of {rig.name}. Choose another under Building."
        set_lines(self._model, compared if rig.building.described else "")
        self._enable()

    def _add_field(self, level: str) -> QLineEdit:
        name = Level(level).label.capitalize()
        field = QLineEdit(self._typed.get(level, ""), placeholderText="No phone", maxLength=300)
        field.setAccessibleName(f"{name}: the phone's address")
        field.textChanged.connect(lambda text: self._typed.update({level: text}))
        field.returnPressed.connect(self.connect_button.click)
        self._form.addRow(name, field)
        return field

    def _enable(self) -> None:
        session = self._session
        free = session.job in ("", _JOB)
        connected = bool(session.ports.phones) and session.health.link_ok
        self.connect_button.setEnabled(free)
        self.record.setEnabled(free and connected)
        if session.job != _JOB:
            self.chart.show_chart(None)
            self.state.setText("The phones are connected." if connected else "")

    def _connect(self) -> None:
        session = self._session
        try:
            phones = placed_phones(
                {level: text for level, each in self.fields.items() if (text := each.text().strip())}
            )
        except InputError as error:
            set_lines(self.problem, explain(error).text)
            return
        set_lines(self.problem, "" if phones else "Type a phone's address, such as 192.168.0.42:8080.")
        if phones:
            session.settings.set("phones", json.dumps(self._typed))
            self._after_the_job(Ports(session.ports.table, phones=phones))

    def _after_the_job(self, ports: Ports) -> None:
        """Connect and watch, once the watch that may be going on has ended."""
        session = self._session
        if session.job == _JOB:
            session.stop()
            QTimer.singleShot(_RETRY_MS, self, lambda: self._after_the_job(ports))
        else:
            session.connect_to(ports, self._watch)

    def _watch(self) -> None:
        if self.isVisible():
            self._session.start_table_job(_JOB, lambda connection: watch_phones(connection, self._arrived))

    def _arrived(self, traces: PhoneTraces) -> None:
        self._session.tasks.post(lambda: self._show(traces))

    def _show(self, traces: PhoneTraces) -> None:
        session = self._session
        if session.job != _JOB:
            return
        self.state.setText(next((each.trouble for each in traces.phones if each.trouble), _TAP))
        panels = [_panel(session.rig, each) for each in reversed(traces.phones)]
        self.chart.show_chart(Chart(stacked(panels), source="hardware"))


def _place(rig: Rig, level: str) -> str:
    """The top floor is called the roof, so that its phone stays there when the building changes."""
    return ROOF if level == Level.of_floor(rig.building.floors) else level


def _panel(rig: Rig, trace: PhoneTrace) -> Panel:
    line = Line(trace.time_s, trace.moved_g, colour="danger" if trace.trouble else "measured")
    name = Level(_place(rig, trace.level)).label.capitalize()
    return Panel(Axis("Time", "s", low=-SHOWN_S, high=0, shared="time"), Axis(name, "g", low=0, high=_FULL_G), [line])

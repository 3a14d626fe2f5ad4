"""The sensors: where each one is, and what it feels just now."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QCheckBox, QProgressBar, QWidget

from shaketable.bench.process.messages import SensorReadings
from shaketable.core.errors import InputError
from shaketable.core.levels import TABLE, Level
from shaketable.present.sensors import reading_words, sensor_remark, wiring_words
from shaketable.rig import Channel, Rig, sensor_editing
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.views.sensor_form import ask_for_sensor
from shaketable.ui.widgets.basic import TextLine, button, choice, clear, column, group, label, row, scrolling, set_lines
from shaketable.ui.widgets.notices import explain
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.readings import watch_sensors

_JOB = "Reading the sensors"
_FULL_BAR_G = 0.5
_ABOUT = "Start the readings, and tap each floor in turn: its bar should jump furthest. The motor is not driven."
_SIMULATED = " A simulated hand pushes the simulated table."
_NOT_WIRED = "These sensors come from {}. Their order is set in the rig file."


class SensorRow(QWidget):
    """One sensor: its level, a bar for how much it moves, and on request its wiring."""

    def __init__(self, panel: "SensorsPanel", session: RigSession, index: int, sensor: Channel) -> None:
        super().__init__()
        rig = session.rig
        self.level = sensor.level
        self._read = sensor in rig.channels
        levels = list(dict.fromkeys((TABLE, *rig.building.levels, Level(sensor.level))))

        def moved(at: int) -> None:
            panel.edit(partial(sensor_editing.with_sensor_changed, index=index, changes={"level": levels[at]}))

        self.place = choice([level.label.capitalize() for level in levels], moved)
        self.place.setCurrentIndex(levels.index(Level(sensor.level)))
        self.place.setAccessibleName("The sensor's level")
        self.bar = QProgressBar(textVisible=False)
        self.reading = TextLine(ink="ink")
        change = button("Change…", lambda: ask_for_sensor(panel, session, index))
        remove = button("Remove", lambda: panel.edit(partial(sensor_editing.with_sensor_removed, index=index)))
        self.details = group(row((label(wiring_words(sensor), "note"), 1), change, remove))
        self.setLayout(column(row(self.place, (self.bar, 2), (self.reading, 3)), self.details, gap=2))
        self.show_readings(None)

    def show_readings(self, readings: SensorReadings | None) -> None:
        """Show this sensor's part of them, or nothing."""
        if readings is None or self.level not in readings.levels:
            self.bar.setValue(0)
            self.reading.set("" if self._read else "Not read: the building has no such level")
            return
        at = readings.levels.index(self.level)
        swing_g = readings.swing_g[at]
        # By the square root, so that a light tap shows and a hard one still fits.
        self.bar.setValue(round(100 * math.sqrt(min(swing_g / _FULL_BAR_G, 1))) if math.isfinite(swing_g) else 0)
        self.reading.set(reading_words(readings.mean_g[at], swing_g))


class SensorsPanel(QWidget):
    """A row for each sensor, the highest at the top."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._shown: object = None
        self.rows: list[SensorRow] = []
        self._rows = column(gap=6)
        self._about = label()
        self._remark = label(role="caution")
        self.problem = label(role="error")
        self.watch = button("", self._start_or_end, "primary")
        self.details = QCheckBox("Show the wiring")
        self.details.toggled.connect(self._enable)
        self.add = button("Add a sensor", lambda: self.edit(sensor_editing.with_sensor_added))
        listed = scrolling(column(self._rows, self._remark, None))
        self.setLayout(column(self._about, row(self.watch, None, self.details, self.add), self.problem, (listed, 1)))
        follow_when_shown(self, session.rig_changed, self._follow)
        session.changed.connect(self._enable)
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._session.job == _JOB:  # or the table would stay busy, for no reason that can be seen
            self._session.stop()

    def edit(self, change: Callable[[Rig], Rig]) -> None:
        """Use the changed rig, or say why it cannot be."""
        try:
            self._session.set_rig(change(self._session.rig))
        except InputError as error:
            self._list()
            set_lines(self.problem, f"Not changed. {explain(error).text}")

    def _follow(self) -> None:
        rig = self._session.rig
        if (rig.sensors, rig.building.levels) != self._shown:
            self._list()

    def _list(self) -> None:
        rig = self._session.rig
        self._shown = (rig.sensors, rig.building.levels)
        clear(self._rows)
        sensors = sensor_editing.wired_sensors(rig)
        self.rows = [SensorRow(self, self._session, i, sensor) for i, sensor in enumerate(sensors)]
        for each in reversed(self.rows):
            self._rows.addWidget(each)
        traits = rig.sensors.traits
        set_lines(self._remark, sensor_remark(rig) if traits.wired else _NOT_WIRED.format(traits.words))
        set_lines(self.problem)
        self._enable()

    def _enable(self) -> None:
        session = self._session
        watching = session.job == _JOB
        wired = session.rig.sensors.traits.wired
        editable = wired and not session.job
        self._about.setText(_ABOUT + _SIMULATED if session.ports.simulated else _ABOUT)
        self.watch.setText("End the readings" if watching else "Start the readings")
        self.watch.setEnabled(watching or not session.job)
        self.add.setEnabled(editable)
        self.details.setEnabled(wired)
        for each in self.rows:
            each.place.setEnabled(editable)
            each.details.setEnabled(editable)
            each.details.setVisible(wired and self.details.isChecked())
        if not watching:
            self._show_readings(None)

    def _start_or_end(self) -> None:
        session = self._session
        if session.job == _JOB:
            session.stop()
            return

        def arrived(readings: SensorReadings) -> None:
            session.tasks.post(lambda: self._show_readings(readings if session.job == _JOB else None))

        session.start_table_job(_JOB, lambda connection: watch_sensors(connection, arrived))

    def _show_readings(self, readings: SensorReadings | None) -> None:
        for each in self.rows:
            each.show_readings(readings)

"""The guided set-up of a real table, from its port to its wiring check."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from shaketable.bench.process.messages import Ports
from shaketable.device.flash import FLASH_WARNING, Flashed, flash
from shaketable.device.link.discovery import NO_BOARD_ADVICE, PortInfo, find_ports
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.belt_off_panel import BeltOffPanel
from shaketable.ui.views.rig_pickers import TablePicker
from shaketable.ui.views.sensors_panel import SensorsPanel
from shaketable.ui.views.table_form import TableForm
from shaketable.ui.views.wiring_panel import WiringPanel
from shaketable.ui.widgets.basic import (
    Tabs,
    TextLine,
    button,
    card,
    choice,
    column,
    label,
    pages,
    row,
    scrolling,
    set_lines,
)
from shaketable.ui.widgets.dialogs import FormDialog, save_file
from shaketable.ui.widgets.notices import Notice
from shaketable.ui.widgets.when_shown import follow_when_shown
from shaketable.workflows.connection import Connection
from shaketable.workflows.support import SUGGESTED_NAME, write_support_file

SETTINGS, SENSORS, BELT_OFF, WIRING = range(4)
_JOGS_MM = (-10, -1, 1, 10)


def _port_box(hint: str) -> QComboBox:
    box = choice((), lambda index: None)
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    box.setAccessibleName(hint)
    if (line := box.lineEdit()) is not None:
        line.setPlaceholderText(hint)
    return box


def _port_name(box: QComboBox) -> str | None:
    at = box.findText(box.currentText())
    return str(box.itemData(at)) if at >= 0 else box.currentText().strip() or None


class ConnectView(QWidget):
    """The port, the firmware and moves by hand, beside the table's settings and checks."""

    def __init__(self, session: RigSession) -> None:
        super().__init__()
        self._session = session
        self._ports: list[PortInfo] | None = None
        self.port = _port_box("The board's port")
        self.sensor_port = _port_box("Second port, for text sensors")
        self.port.setEditText(session.port or "")
        self.port.editTextChanged.connect(self._refresh)
        self.connect_button = button("Connect", self._connect, "primary")
        self.simulate = button("Use the simulated table", lambda: session.connect_to(Ports()))
        self.advice = label(role="note")
        self.state = label()
        choose = card(
            label("1  Choose the table", "title"),
            TablePicker(session),
            row(label("Port", wrap=False), (self.port, 1), self.connect_button),
            self.sensor_port,
            self.advice,
            row((self.state, 1), self.simulate),
        )
        self.flash = button("Write the firmware…", self._ask_to_flash)
        firmware = card(
            label("2  Firmware", "title"),
            row((label("Only for a new board, or after an update.", "note"), 1), self.flash),
        )

        self.home = button(
            "Home", lambda: self._move("Homing", Connection.home), hint="Finds both limit switches; the table moves"
        )
        self.centre = button("This is the centre", lambda: self._move("Centring", Connection.centre))
        self.jogs = [
            button(f"{mm:+} mm".replace("-", "−"), lambda mm=mm: self._move("Moving", lambda link: link.jog(mm / 1000)))  # type: ignore[misc]
            for mm in _JOGS_MM
        ]
        self.position = TextLine(ink="ink", scale=1.0)
        self._how = label(role="note")
        centring = card(
            label("Move the table", "title"),
            self._how,
            row(self.home, self.centre, (self.position, 1)),
            row(label("Jog", wrap=False), *((jog, 1) for jog in self.jogs)),
        )
        self.wiring = WiringPanel(session)
        self.settings = TableForm(session)
        self.sensors = SensorsPanel(session)
        self.belt_off = BeltOffPanel(session)
        self.tabs = Tabs(["3  Settings", "4  Sensors", "5  Belt-off test", "6  Wiring check"])
        stack = pages(self.settings, self.sensors, self.belt_off, self.wiring)
        self.tabs.chosen.connect(stack.setCurrentIndex)
        self.tabs.choose(WIRING if session.port is None or session.rig.wiring_check else SETTINGS)
        support = button("Save a support file…", self._save_support_file, "link")
        first_steps = scrolling(column(choose, firmware, centring, row(support, None), None))
        self.setLayout(row((first_steps, 4), (card(self.tabs, (stack, 1)), 5)))
        self._finding = LatestTask(session.tasks, self._found)
        self._looking = QTimer(self, interval=2000)
        self._watching = QTimer(self, interval=200)
        self._looking.timeout.connect(lambda: self._finding.ask(find_ports))
        for signal in (self._watching.timeout, session.changed, session.rig_changed):
            follow_when_shown(self, signal, self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._finding.ask(find_ports)
        self._looking.start()
        self._watching.start()
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._looking.stop()
        self._watching.stop()

    def _found(self, ports: list[PortInfo]) -> None:
        if ports == self._ports:
            return
        self._ports = ports
        boards = [port.name for port in ports if port.board]
        last = self._session.settings.get("port")
        likely = boards[0] if boards else None
        if last in (port.name for port in ports):
            likely = last
        for box, default in ((self.port, likely), (self.sensor_port, None)):
            name = _port_name(box) or default
            with QSignalBlocker(box):
                box.clear()
                for port in ports:
                    box.addItem(f"{port.name}: {port.board or port.description}".rstrip(": "), port.name)
                box.setCurrentIndex(box.findData(name))
                if box.currentIndex() < 0:
                    box.setEditText(name or "")
        set_lines(self.advice, "" if boards else NO_BOARD_ADVICE)
        self._refresh()

    def _refresh(self) -> None:
        session = self._session
        health = self._session.health
        connection = self._session.connection
        free = not session.job
        table = session.rig.table
        named = _port_name(self.port) is not None
        self.connect_button.setEnabled(free and named)
        self.flash.setEnabled(free and named)
        self.simulate.setEnabled(free)
        self.simulate.setVisible(session.port is not None)
        self.sensor_port.setVisible(not session.rig.sensors.traits.wired)
        if session.port is None:
            self.state.setText("The simulated table is in use. It needs no set-up.")
        elif connection is not None and health.link_ok:
            board = f"{connection.source.capitalize()}, firmware {connection.info.firmware}"
            alone = f"{connection.rig.sensors.traits.words.capitalize()}: use Listen"
            self.state.setText(f"✓ {board if connection.info.firmware else alone}")
        else:
            self.state.setText("Not connected." if free else f"{session.stage}…")
        self._how.setText(
            "This rig has limit switches, and homes itself before its first shake."
            if table.switches
            else "This rig has no limit switches. Slide the table to the middle of its travel, then say so."
        )
        ready = free and health.link_ok
        self.home.setEnabled(ready and table.switches)
        self.centre.setEnabled(ready and not table.switches)
        for jog in self.jogs:
            jog.setEnabled(ready and health.position_known)
        place = (
            f"At {health.position_steps / table.steps_per_mm:+z.1f} mm" if health.position_known else "Place not known"
        )
        self.position.set(place)

    def _save_support_file(self) -> None:
        write = partial(write_support_file, rig=self._session.rig, overwrite=True)
        save_file(self, self._session, "Save a support file", SUGGESTED_NAME, "ZIP archive (*.zip)", write)

    def _connect(self) -> None:
        name = _port_name(self.port)
        second = _port_name(self.sensor_port) if self.sensor_port.isVisible() else None
        self._session.settings.set("port", name)
        self._session.connect_to(Ports(name, second))
        if self._session.rig.wiring_check is None:  # a new table is described and tested before it moves
            self.tabs.choose(SETTINGS)

    def _move(self, job: str, work: Callable[[Connection], None]) -> None:
        self._session.start_table_job(job, work)

    def _ask_to_flash(self) -> None:
        session = self._session
        name = _port_name(self.port) or ""

        def work() -> Flashed:
            session.close_connection()
            return flash(name, progress=session.progress)

        def done(flashed: Flashed) -> None:
            session.connect_to(Ports(flashed.port))
            session.notify(Notice(flashed.text, "good"))

        words = FLASH_WARNING + f"\n\nWrite it to {name}?"
        FormDialog(
            self,
            session,
            "Write the firmware",
            words,
            {},
            "Write it",
            lambda: session.start_job("Writing the firmware", work, done),
        )

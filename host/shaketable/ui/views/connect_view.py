"""The guided set-up of phones, or of a real table from its port to its wiring check."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from shaketable.bench.process.messages import Ports
from shaketable.device.flash import FLASH_WARNING, Flashed, flash
from shaketable.device.link.discovery import NO_BOARD_ADVICE, PortInfo, find_ports
from shaketable.ui.app.equipment import PHONES, Equipment
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.app.tasks import LatestTask
from shaketable.ui.views.belt_off_panel import BeltOffPanel
from shaketable.ui.views.phones_panel import PhonesPanel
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
    group,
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
BOARD_PAGE, PHONES_PAGE = range(2)
_STEPS = ("Settings", "Sensors", "Belt-off test", "Wiring check")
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
        self.simulate = button("Use the simulated table", session.rehearse, "link")
        self.advice = label(role="note")
        self.state = label()
        choose = card(
            label("1  Choose the table", "title"),
            TablePicker(session),
            row(label("Port", wrap=False), (self.port, 1), self.connect_button),
            self.sensor_port,
            self.advice,
            self.state,
        )
        self.flash = button("Write the firmware…", self._ask_to_flash)
        self._firmware = card(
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
        self._centring = card(
            label("Move the table", "title"),
            self._how,
            row(self.home, self.centre, (self.position, 1)),
            row(label("Jog", wrap=False), *((jog, 1) for jog in self.jogs)),
        )
        self.wiring = WiringPanel(session)
        self.settings = TableForm(session)
        self.sensors = SensorsPanel(session)
        self.belt_off = BeltOffPanel(session)
        self.tabs = Tabs(_STEPS)
        stack = pages(self.settings, self.sensors, self.belt_off, self.wiring)
        self.tabs.chosen.connect(stack.setCurrentIndex)
        support = button("Save a support file…", self._save_support_file, "link")
        first_steps = scrolling(column(choose, self._firmware, self._centring, None))
        self.phones = PhonesPanel(session)
        self.kind = Tabs(["A board or sketch", "Phones"])
        kinds = pages(group(row((first_steps, 4), (card(self.tabs, (stack, 1)), 5))), card(self.phones))
        self.kind.chosen.connect(kinds.setCurrentIndex)
        self.setLayout(column(row(self.kind, None, self.simulate, support), (kinds, 1), gap=2))
        self._equipment: Equipment | None = None
        self._firmware_asked = False
        self._finding = LatestTask(session.tasks, self._found)
        self._looking = QTimer(self, interval=2000)
        self._watching = QTimer(self, interval=200)
        self._looking.timeout.connect(lambda: self._finding.ask(find_ports))
        for signal in (self._watching.timeout, session.changed, session.rig_changed):
            follow_when_shown(self, signal, self._refresh)

    def show_firmware(self) -> None:
        """Show the steps that are for our own board, whatever the equipment."""
        self._refresh()
        self._firmware_asked = True
        self.kind.choose(BOARD_PAGE)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._finding.ask(find_ports)
        self._looking.start()
        self._watching.start()
        self._refresh()
        if self.kind.index == PHONES_PAGE:
            next(iter(self.phones.fields.values())).setFocus()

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

    def _suit_the_equipment(self) -> None:
        session = self._session
        if session.equipment is not self._equipment:
            self._equipment = session.equipment
            self._firmware_asked = False
            self.kind.choose(PHONES_PAGE if session.equipment is PHONES and session.port is None else BOARD_PAGE)
            self.tabs.choose(SETTINGS)
        ours = session.equipment.drives or self._firmware_asked or (session.port is not None and session.drives)
        for part in (self._firmware, self._centring):
            part.setVisible(ours)
        self.tabs.offer((SETTINGS, SENSORS, BELT_OFF, WIRING) if ours else (SETTINGS, SENSORS))
        for number, (tab, step) in enumerate(zip(self.tabs.buttons, _STEPS, strict=True), 3 if ours else 2):
            tab.setText(f"{number}  {step}")

    def _refresh(self) -> None:
        self._suit_the_equipment()
        session = self._session
        health = self._session.health
        connection = self._session.connection
        free = not session.job
        table = session.rig.table
        named = _port_name(self.port) is not None
        self.connect_button.setEnabled(free and named)
        self.flash.setEnabled(free and named)
        self.simulate.setEnabled(free)
        self.simulate.setVisible(not session.ports.simulated or session.lacks_sensors)
        self.sensor_port.setVisible(not session.rig.sensors.traits.wired)
        if session.ports.simulated and not session.lacks_sensors:
            self.state.setText("The simulated table is in use. It needs no set-up.")
        elif session.port is None:
            self.state.setText("No board is connected.")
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
        ready = free and health.link_ok and session.drives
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

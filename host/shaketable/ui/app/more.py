"""Which tabs suit the equipment, and the menu that holds the rest."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from shaketable.ui.app.equipment import PHONES, VIEW_TITLES
from shaketable.ui.app.top_bar import TopBar
from shaketable.ui.views.equipment_page import QUESTION

if TYPE_CHECKING:
    from shaketable.ui.app.window import MainWindow


class MoreMenu:
    """A view that was put away has its tab for as long as it is on show."""

    def __init__(self, window: "MainWindow", top: TopBar) -> None:
        self._window = window
        self._tabs = top.tabs
        self.menu = top.more.findChildren(QMenu)[0]
        self.menu.aboutToShow.connect(self._fill)
        for signal in (window.session.changed, top.tabs.chosen):
            signal.connect(lambda *_: self._offer_tabs())
        self._offer_tabs()

    def _offer_tabs(self) -> None:
        session = self._window.session
        # Connect is where a table that is in use is seen to.
        spare = [name for name in session.equipment.spare_views if name != "setup" or session.ports.simulated]
        self._tabs.offer([index for index, name in enumerate(VIEW_TITLES) if name not in spare])
        calibrate = self._tabs.buttons[list(VIEW_TITLES).index("calibrate")]
        calibrate.setText("Pluck" if session.equipment is PHONES and not session.drives else VIEW_TITLES["calibrate"])

    def _fill(self) -> None:
        window = self._window
        self.menu.clear()
        for name, tab in zip(VIEW_TITLES, self._tabs.buttons, strict=True):
            if tab.isHidden():
                self.menu.addAction(tab.text(), partial(window.go_to, name))
        self.menu.addSeparator()
        for index, tab in enumerate(window.shake.mode.buttons):
            if tab.isHidden():
                action = self.menu.addAction(f"Shake: {tab.text()}", partial(self._show_mode, index))
                action.setEnabled(not window.session.job)
        self.menu.addAction("Firmware", self._show_firmware)
        self.menu.addSeparator()
        # The question would hide the buttons of a job.
        self.menu.addAction(QUESTION, window.ask_for_equipment).setEnabled(not window.session.job)

    def _show_mode(self, index: int) -> None:
        self._window.go_to("shake")
        if not self._window.session.job:
            self._window.shake.mode.choose(index)

    def _show_firmware(self) -> None:
        self._window.go_to("setup")
        self._window.setup.show_firmware()

"""The bar at the top: the views' tabs, the switches of the display, Help and Stop."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from shaketable.ui.widgets.basic import Tabs, button, group, menu_button, row


class TopBar(QFrame):
    """In a window that is too narrow, the tabs are cut off and Stop stays."""

    def __init__(
        self,
        views: Sequence[str],
        class_view: QAction,
        switches: Sequence[QAction],
        show_help: Callable[[], object],
        stop: Callable[[], object],
        pupils: QWidget,
    ) -> None:
        super().__init__()
        self.tabs = Tabs(views, "view")
        self.more = menu_button("More", {})
        self.more.setProperty("role", "view")
        tabs = group(row(self.tabs, self.more, None, gap=0))
        tabs.setMinimumWidth(1)
        for_class = button(class_view.text(), class_view.toggle, hint="Large and simple, for a projector (Ctrl+P)")
        for_class.setCheckable(True)
        for_class.setChecked(class_view.isChecked())
        class_view.toggled.connect(for_class.setChecked)
        display = menu_button("Display", {})
        display.findChildren(QMenu)[0].addActions(switches)
        help_button = button("Help", show_help, hint="Help on this view (F1)")
        self.stop = button("■  STOP", stop, "stop", "Stop the table. Esc and Space do the same.")
        self.stop.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.stop.pressed.connect(stop)  # without waiting for the mouse button to come up
        layout = row((tabs, 1), pupils, for_class, display, help_button, self.stop)
        layout.setContentsMargins(8, 3, 8, 3)
        self.setProperty("role", "bar")
        self.setLayout(layout)

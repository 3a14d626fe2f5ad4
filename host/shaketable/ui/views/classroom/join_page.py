"""How to join: the QR code and the address, and why nobody may be getting through."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from shaketable.classroom.invitation import Invitation
from shaketable.classroom.networks import WHY_UNREACHED, Network
from shaketable.ui.widgets.basic import TextLine, button, choice, column, label, row, scrolling, set_lines
from shaketable.ui.widgets.theme import apply_style, theme


class QrCode(QWidget):
    """Black on white in any theme, and a whole number of pixels to a module, as cameras need it."""

    def __init__(self, invitation: Invitation) -> None:
        super().__init__()
        modules = [bytes(0 if dark else 255 for dark in line) for line in invitation.qr_code.matrix_iter()]
        side = len(modules)
        self._image = QImage(b"".join(modules), side, side, side, QImage.Format.Format_Grayscale8).copy()
        self.setAccessibleName(f"QR code of {invitation.address}")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 17 * theme().em)

    def paintEvent(self, event: QPaintEvent) -> None:
        modules = self._image.width()
        side = min(self.width(), self.height()) // modules * modules
        with QPainter(self) as painter:
            painter.drawImage((self.width() - side) // 2, (self.height() - side) // 2, self._image.scaled(side, side))


def _address_lines(invitation: Invitation, scale: float) -> list[TextLine]:
    """To type on a Chromebook, where a browser supplies the rest."""
    place, code = invitation.address.removeprefix("http://").rstrip("/").split("/")
    lines = [TextLine(words, "ink", scale, bold=True, shrink=True) for words in (f"{place}/", code)]
    for line in lines:
        line.align = Qt.AlignmentFlag.AlignHCenter
    return lines


class JoinPage(QWidget):
    """``move`` invites the class again on another of this computer's ``networks``."""

    def __init__(self, invitation: Invitation, networks: Sequence[Network], move: Callable[[str], object]) -> None:
        super().__init__()
        self._invitation = invitation
        self.code = QrCode(invitation)
        self._joined = TextLine(ink="ink", scale=1.0)
        self._joined.align = Qt.AlignmentFlag.AlignHCenter
        self._advice = label(role="warning")
        self._why = button("Can't join?", self.refresh, "link")
        self._why.setCheckable(True)
        hosts = [network.host for network in networks]
        names = (f"{network.name}: {network.host}" for network in networks)
        self.network = choice(names, lambda index: hosts[index] != invitation.host and move(hosts[index]))
        self.network.setAccessibleName("Network")
        self.network.setCurrentIndex(hosts.index(invitation.host))
        links = row(button("Larger", self._enlarge, "link", "For the back row"), None, self._why)
        address = _address_lines(invitation, 1.35)
        parts = column(self.code, *address, self._joined, links, self._advice, self.network, None, gap=3)
        self.setLayout(column(scrolling(parts)))

    def refresh(self) -> None:
        self._joined.set(f"{len(self._invitation.overview.pupils)} joined")
        advice = self._invitation.advice
        lines = dict.fromkeys((*advice, *(WHY_UNREACHED if self._why.isChecked() else ())))
        set_lines(self._advice, *(f"• {line}" for line in lines))
        self.network.setVisible(bool(lines))

    def _enlarge(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Scan this to join")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        address = _address_lines(self._invitation, 2.4)
        dialog.setLayout(column((QrCode(self._invitation), 1), *address, button("Done", dialog.close), gap=2))
        dialog.resize(QSize(1, 1) * round(0.85 * self.window().height()))
        apply_style(dialog)
        dialog.show()  # never modal, which would keep clicks from Stop

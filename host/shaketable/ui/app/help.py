"""The manual, in a window beside the main one. It is not modal, so Stop stays in reach."""

from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextBlock, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from shaketable.core.files import bundled
from shaketable.ui.widgets.basic import button, column, row
from shaketable.ui.widgets.theme import apply_style, theme

FIRST_PAGE = "window.md"
CONTENTS = (
    "start.md",
    FIRST_PAGE,
    "lessons.md",
    "class.md",
    "build-a-table.md",
    "other-tables.md",
    "film.md",
    "motions.md",
    "results.md",
    "design.md",
    "hybrid.md",
    "methods.md",
    "accuracy.md",
    "files.md",
    "commands.md",
)

_PICTURE_EMS = 54


class _Page(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> Any:
        """A picture is made to fit, or the whole page would scroll sideways."""
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource or resource is None:
            return resource
        picture = QImage.fromData(resource)
        width = min(picture.width(), _PICTURE_EMS * theme().em)
        return picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


class HelpWindow(QDialog):
    """Shows the pages of ``docs``, which the wheel carries too."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("shaketable help")
        self.browser = _Page(openLinks=False)
        self.browser.anchorClicked.connect(self._follow_link)
        self.browser.document().setDocumentMargin(16)
        self.back = button("Back", self.browser.backward)
        self.back.setEnabled(False)
        self.browser.backwardAvailable.connect(self.back.setEnabled)
        words = button("What the words mean", lambda: self.open_page(CONTENTS[0], "words"))
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.addItems([_title(page) for page in CONTENTS])
        self.contents.setFixedWidth(14 * theme().em)
        self.contents.currentRowChanged.connect(self._turn_to)
        self.browser.sourceChanged.connect(self._mark)
        pages = row(self.contents, (self.browser, 1))
        layout = column((pages, 1), row(self.back, words, None, button("Close", self.close)))
        layout.setContentsMargins(8, 8, 8, 8)
        self.setLayout(layout)
        self.resize(76 * theme().em, 40 * theme().em)

    def load(self, page: str, section: str = "") -> None:
        """Turn to a page of the manual, at the heading whose anchor is ``section`` if it has one."""
        apply_style(self)
        self._go_to(QUrl.fromLocalFile(str(bundled("docs") / page)), section)

    def open_page(self, page: str, section: str = "") -> None:
        """Show the help, and turn to a page."""
        self.show()
        self.raise_()
        self.load(page, section)

    def _turn_to(self, place: int) -> None:
        self.load(CONTENTS[place])

    def _mark(self, page: QUrl) -> None:
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(CONTENTS.index(page.fileName()) if page.fileName() in CONTENTS else -1)

    def _follow_link(self, link: QUrl) -> None:
        target = self.browser.source().resolved(link)
        section = target.fragment()
        target.setFragment(None)  # type: ignore[arg-type]
        if target.isLocalFile() and target.path().endswith(".md"):
            self._go_to(target, section)
        else:
            QDesktopServices.openUrl(target)

    def _go_to(self, page: QUrl, section: str) -> None:
        if page != self.browser.source():
            self.browser.setSource(page)
        document = self.browser.document()
        block = document.begin()
        while block.isValid() and not (section and _anchor(block) == section):
            block = block.next()
        block = block if block.isValid() else document.begin()
        self.browser.setTextCursor(QTextCursor(block))
        top = document.documentLayout().blockBoundingRect(block).top()
        self.browser.verticalScrollBar().setValue(round(top) - 16)


def _title(page: str) -> str:
    return (bundled("docs") / page).read_text(encoding="utf-8").partition("\n")[0].removeprefix("# ")


def _anchor(block: QTextBlock) -> str:
    """The name by which Markdown links to a heading, or "" for any other block."""
    if not block.blockFormat().headingLevel():
        return ""
    kept = "".join(letter for letter in block.text().lower() if letter.isalnum() or letter in " -_")
    return kept.replace(" ", "-")

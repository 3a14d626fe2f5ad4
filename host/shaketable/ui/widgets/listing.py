"""A list to choose from, in which each entry is a name with a few words under it."""

from functools import lru_cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from shaketable.ui.widgets.theme import SMALL, Theme, theme

_Index = QModelIndex | QPersistentModelIndex
_PAD = 6


class TwoLineList(QListWidget):
    """The first line of an item's text is its name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setItemDelegate(_TwoLineDelegate(self))
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def restyle(self) -> None:
        self.scheduleDelayedItemsLayout()


class _TwoLineDelegate(QStyledItemDelegate):
    def __init__(self, listing: TwoLineList) -> None:
        super().__init__(listing)
        self._listing = listing

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return QSize(1, sum(box.height() for box in self._boxes(index)) + 2 * _PAD)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        look = theme()
        top = option.rect.top() + _PAD
        chosen = option.state & QStyle.StateFlag.State_Selected
        painter.fillRect(option.rect, QColor(look.tint(look.accent, 0.2) if chosen else look.card))
        painter.setPen(QColor(look.tint(look.faint, 0.15)))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        for i, (box, words) in enumerate(zip(self._boxes(index), index.data().split("\n", 1), strict=False)):
            painter.setFont(look.font(SMALL if i else 1, bold=not i))
            painter.setPen(QColor(look.faint if i else look.ink))
            painter.drawText(box.translated(_PAD, top), Qt.TextFlag.TextWordWrap, words)
            top += box.height()

    def _boxes(self, index: _Index) -> list[QRect]:
        width = self._listing.width() - 2 * _PAD - 12  # with room for a scroll bar
        return [_box(words, not i, width, theme()) for i, words in enumerate(index.data().split("\n", 1))]


@lru_cache(maxsize=16_384)  # each letter of a search lays the whole list out again
def _box(words: str, is_name: bool, width: int, look: Theme) -> QRect:
    metrics = QFontMetrics(look.font(1 if is_name else SMALL, bold=is_name))
    return metrics.boundingRect(QRect(0, 0, width, 0), Qt.TextFlag.TextWordWrap, words)

"""A frame of a film, as large as there is room for."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget


class Screen(QWidget):
    """Shows one picture in the middle, in its own proportions."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_picture(self, picture: NDArray[np.uint8] | None) -> None:
        """Show rows by columns by blue, green and red, or nothing."""
        self.image = QImage()
        if picture is not None:
            height, width = picture.shape[:2]
            data = picture.tobytes()
            self.image = QImage(data, width, height, 3 * width, QImage.Format.Format_BGR888).copy()
        self.update()

    @property
    def frame(self) -> QRectF:
        """Where the picture is drawn."""
        scale = min(self.width() / max(self.image.width(), 1), self.height() / max(self.image.height(), 1))
        frame = QRectF(0, 0, scale * self.image.width(), scale * self.image.height())
        frame.moveCenter(QRectF(self.rect()).center())
        return frame

    @property
    def to_widget(self) -> QTransform:
        """From the picture's pixels, whose centres have whole numbers."""
        frame = self.frame
        scale = frame.width() / max(self.image.width(), 1)
        return QTransform(scale, 0, 0, scale, frame.left() + scale / 2, frame.top() + scale / 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.frame, self.image)

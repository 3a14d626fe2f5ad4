"""A slider with its name, and a box for typing the same number."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QValidator
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QSlider, QToolTip, QWidget

from shaketable.core.typed import typed_float
from shaketable.ui.widgets.basic import column, label, row
from shaketable.ui.widgets.theme import theme

_STEPS = 1000


class NumberBox(QDoubleSpinBox):
    """Shows no more figures than the number has, and takes a point or a comma for decimals.

    What is typed is taken whole or not at all.
    """

    def __init__(self, low: float, high: float, unit: str = "", whole: bool = False) -> None:
        self.range_text = ""  # shown in place of the value, while the box stands for several that differ
        super().__init__()
        self.setDecimals(0 if whole else 7)
        self.setRange(low, high)
        self.setSuffix(f" {unit}" if unit else "")
        self.setKeyboardTracking(False)
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        if not whole:
            self.setStepType(QDoubleSpinBox.StepType.AdaptiveDecimalStepType)
        self.restyle()

    def restyle(self) -> None:
        digits = max(5, len(self.cleanText()))
        self.setFixedWidth(round((2 + 0.64 * digits + 0.55 * len(self.suffix())) * theme().em))

    def textFromValue(self, value: float) -> str:
        if self.range_text:
            return self.range_text
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.7f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        number = self._number_in(text)
        return self.value() if number is None else number

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        """Never Invalid, for which Qt drops the key, and so makes 13 of "1e3"."""
        state = QValidator.State.Intermediate if self._number_in(text) is None else QValidator.State.Acceptable
        return state, text, position

    def fixup(self, text: str) -> str:
        """Say why the old value comes back. Qt's own would drop commas, and so make 15 of "1,5"."""
        if (typed := self._without_unit(text)) in ("", self.range_text, self.specialValueText()):
            return text
        kind = "a number" if self.decimals() else "a whole number"
        if typed_float(typed) is None:
            wanted = f"{kind} alone, with no mark between thousands"
        else:
            wanted = f"{kind} from {self.minimum():g} to {self.maximum():g}{self.suffix()}"
        below = self.mapToGlobal(self.rect().bottomLeft())
        # Later, since a change of focus hides a tip.
        QTimer.singleShot(0, self, lambda: QToolTip.showText(below, f"Not changed. Give {wanted}."))
        return text

    def _number_in(self, text: str) -> float | None:
        """None unless the box can take it."""
        number = typed_float(self._without_unit(text))
        if number is None or not self.minimum() <= number <= self.maximum():
            return None
        return number if self.decimals() or number.is_integer() else None

    def _without_unit(self, text: str) -> str:
        """Qt adds the unit, which the user may have typed too."""
        return text.removesuffix(self.suffix()).strip().removesuffix(self.suffix().strip()).strip()


class Dial(QWidget):
    """The slider covers ``usual``; the box takes anything ``allowed``. ``turned`` tells only of the user's changes."""

    turned = Signal(float)

    def __init__(
        self,
        name: str,
        unit: str,
        usual: tuple[float, float],
        value: float,
        allowed: tuple[float, float] | None = None,
        *,
        whole: bool = False,
        tick: QCheckBox | None = None,
    ) -> None:
        super().__init__()
        self.usual = usual
        self._whole = whole
        title = tick or label(name, wrap=False)
        title.setMinimumWidth(1)
        self.box = NumberBox(*(allowed or usual), unit, whole)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, round(usual[1] - usual[0]) if whole else _STEPS)
        self.slider.setSingleStep(1 if whole else 3)
        self.slider.setPageStep(1 if whole else 50)
        for control in (self.box, self.slider):
            control.setAccessibleName(name)
            control.installEventFilter(self)
        self.setLayout(column(row((title, 1), self.box), self.slider, gap=0))
        if tick is not None:  # a number that is not in use must not be on show
            for control in (self.box, self.slider):
                control.setVisible(tick.isChecked())
                tick.toggled.connect(control.setVisible)
        self.set(value)
        self.slider.valueChanged.connect(self._slid)
        self.box.valueChanged.connect(self._typed)

    @property
    def value(self) -> float:
        return round(self.box.value()) if self._whole else self.box.value()

    def set(self, value: float) -> None:
        """Show a value without emitting ``turned``."""
        self.box.range_text = ""
        with QSignalBlocker(self.box), QSignalBlocker(self.slider):
            self.box.setValue(value if self._whole else float(f"{value:.4g}"))
            self.box.restyle()
            if not self.slider.isSliderDown():
                low, high = map(self._spread, self.usual)
                within = min(max(value, self.usual[0]), self.usual[1])
                fraction = (self._spread(within) - low) / ((high - low) or 1)
                self.slider.setValue(round(fraction * self.slider.maximum()))

    def set_several(self, values: Sequence[float]) -> None:
        """Stand for several values. If they differ, their range is shown until the user gives them all one."""
        low = float(f"{min(values):.4g}")
        high = float(f"{max(values):.4g}")
        self.set((low + high) / 2)
        if low != high:
            self.box.range_text = f"{self.box.textFromValue(low)}–{self.box.textFromValue(high)}"
            with QSignalBlocker(self.box):
                self.box.setValue(self.box.value() * (1 + 1e-5))  # so that any number typed is a change
            self.box.restyle()

    def eventFilter(self, control: QObject, event: QEvent) -> bool:
        # Scrolling down a column of dials must not turn the ones that pass under the pointer.
        if event.type() == QEvent.Type.Wheel and isinstance(control, QWidget) and not control.hasFocus():
            event.ignore()
            return True
        return False

    @property
    def _logarithmic(self) -> bool:
        return not self._whole and self.usual[1] >= 8 * self.usual[0] > 0

    def _spread(self, value: float) -> float:
        return math.log(value) if self._logarithmic else value

    def _slid(self, step: int) -> None:
        low, high = map(self._spread, self.usual)
        value = low + (high - low) * step / max(1, self.slider.maximum())
        if self._logarithmic:
            value = math.exp(value)
        self.box.range_text = ""
        with QSignalBlocker(self.box):
            self.box.setValue(value if self._whole else float(f"{value:.3g}"))
        self.turned.emit(self.value)

    def _typed(self) -> None:
        self.set(self.value)
        self.turned.emit(self.value)

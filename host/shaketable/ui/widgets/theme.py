"""Colours and sizes. The traces take Okabe and Ito's blue and vermilion, which colour-blind viewers can tell apart."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication, QWidget


@dataclass(frozen=True)
class Theme:
    """The colours, as "#rrggbb", and the sizes of type and lines."""

    page: str
    card: str
    ink: str
    faint: str
    rule: str
    accent: str
    measured: str
    predicted: str
    good: str
    warning: str
    danger: str
    em: int = 14  # the height of ordinary type, in pixels
    line: float = 1.6

    def font(self, scale: float = 1.0, bold: bool = False) -> QFont:
        font = QApplication.font()
        font.setPixelSize(round(scale * self.em))
        font.setBold(bold)
        return font

    def tint(self, colour: str, fraction: float) -> str:
        """A colour thinned with the card's."""
        return _mixed(colour, self.card, fraction)


@cache
def _mixed(colour: str, other: str, fraction: float) -> str:
    pairs = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(fraction * a + (1 - fraction) * b) for a, b in pairs).hex()


LIGHT = Theme(
    page="#eceff3",
    card="#ffffff",
    ink="#18212b",
    faint="#556270",
    rule="#cdd4dc",
    accent="#0a66b0",
    measured="#0072b2",
    predicted="#d55e00",
    good="#007a5a",
    warning="#946200",
    danger="#c4202b",
)
DARK = Theme(
    page="#11161c",
    card="#1c232c",
    ink="#e9eef3",
    faint="#a3b0bd",
    rule="#3b4653",
    accent="#1f78c8",
    measured="#56b4e9",
    predicted="#f5a020",
    good="#35c79a",
    warning="#f0c24b",
    danger="#ff7078",
)
STOP = "#c4202b"
# Each is darker than the last, so that their order does not rest on hue.
BANDS = ("#e6f2f0", "#fbe38a", "#f6a04d", "#d6455d", "#6b1d7e")
SMALL = 0.86
TINY = 0.8  # numbers and words on a plot
ICONS = Path(__file__).parent / "icons"

_current = LIGHT


def theme() -> Theme:
    """The theme in use."""
    return _current


def choose(dark: bool, large: bool, width: int, height: int) -> Theme:
    """Type grows with the window, so that a view that fits 1366×768 fills a larger screen."""
    room = min(width / 1366, height / 700)
    step = sum(room >= least for least in (0.82, 0.92, 1.15, 1.35))
    look = DARK if dark else LIGHT
    if large:
        return replace(look, em=(14, 16, 18, 20, 24)[step], line=3.0)
    return replace(look, em=(12, 13, 14, 15, 17)[step])


def use(look: Theme) -> None:
    """Make a theme the one in use. Widgets take it up in `apply_style`."""
    global _current
    _current = look
    palette = _palette(look)
    if palette != QApplication.palette():  # every widget hears of it, which is slow
        QApplication.setPalette(palette)


def is_styled(part: QWidget) -> bool:
    """Whether a part of the window is in the theme in use."""
    return part.styleSheet() == _style_sheet(_current)


def apply_style(part: QWidget) -> None:
    """Bring a part of the window into the current look. A widget that draws for itself has a ``restyle`` method.

    Qt is slow at this, and Stop must not wait for it, so the window is styled a part at a time.
    """
    if is_styled(part):
        return
    part.setStyleSheet(_style_sheet(_current))
    for widget in part.findChildren(QWidget):
        if restyle := getattr(widget, "restyle", None):
            restyle()


def _palette(look: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(look.card), QColor(look.page))
    for colour, roles in {
        look.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText),
        look.card if look.ink < look.card else look.page: (role.Base, role.ToolTipBase),
        look.tint(look.faint, 0.07): (role.AlternateBase, role.Button),
        look.accent: (role.Highlight, role.Link),
        look.faint: (role.PlaceholderText,),
        "#ffffff": (role.HighlightedText,),
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(look.tint(look.faint, 0.55)))
    return palette


@cache
def _style_sheet(look: Theme) -> str:
    em = look.em
    soft = look.tint(look.faint, 0.08)
    dim = look.tint(look.faint, 0.55)
    pad = round(0.36 * em)
    knob = 2 * round(0.55 * em)
    badge = 2 * round(0.9 * em)
    arrow = round(0.7 * em)
    tick, up, down = (f'url("{(ICONS / name).as_posix()}.svg")' for name in ("tick", "up", "down"))
    tones = {"info": look.accent, "good": look.good, "warning": look.warning, "danger": look.danger}
    notices = "".join(
        f'QFrame[tone="{tone}"] {{ background: {look.tint(colour, 0.14)}; border: 1px solid {colour}; '
        "border-radius: 6px; }"
        for tone, colour in tones.items()
    )
    return f"""
    QWidget {{ font-size: {em}px; color: {look.ink}; }}
    QWidget:disabled {{ color: {dim}; }}
    QDialog {{ background: {look.page}; }}
    QFrame[role="card"] {{ background: {look.card}; border: 1px solid {look.rule}; border-radius: 8px; }}
    QFrame[role="bar"] {{ background: {look.card}; }}
    QScrollArea, QScrollArea > QWidget > QWidget[role="inner"] {{ background: transparent; border: none; }}
    QLabel[role="title"] {{ font-size: {round(1.3 * em)}px; font-weight: bold; }}
    QLabel[role="invitation"] {{ font-size: {round(1.15 * em)}px; background: {look.tint(look.accent, 0.14)};
        border: 1px solid {look.accent}; border-radius: 8px; padding: {em}px; }}
    QLabel[role="lead"] {{ font-size: {round(1.15 * em)}px; }}
    QLabel[role="badge"] {{ background: {look.tint(look.accent, 0.18)}; font-weight: bold;
        border-radius: {badge // 2}px;
        min-width: {badge}px; max-width: {badge}px; min-height: {badge}px; max-height: {badge}px; }}
    QLabel[role="heading"] {{ font-weight: bold; }}
    QLabel[role="note"] {{ font-size: {round(SMALL * em)}px; color: {look.faint}; }}
    QLabel[role="warning"] {{ font-size: {round(SMALL * em)}px; color: {look.warning}; }}
    QLabel[role="caution"] {{ color: {look.warning}; }}
    QLabel[role="error"] {{ color: {look.danger}; }}
    QPushButton {{ background: {soft}; border: 1px solid {look.rule}; border-radius: 6px;
        padding: {pad}px {2 * pad}px; }}
    QPushButton:hover {{ background: {look.tint(look.accent, 0.15)}; }}
    QPushButton:focus {{ border-color: {look.ink}; outline: none; }}
    QPushButton:checked {{ background: {look.tint(look.accent, 0.25)}; border-color: {look.accent}; }}
    QPushButton[role="primary"], QPushButton[role="go"], QPushButton[role="stop"] {{
        background: {look.accent}; color: white; font-weight: bold; }}
    QPushButton[role="primary"]:hover, QPushButton[role="go"]:hover {{ background: #0b5594; }}
    QPushButton[role="alarm"] {{ border: 2px solid {look.danger}; color: {look.danger}; font-weight: bold; }}
    QPushButton[role="alarm"]:disabled {{ border-color: {look.rule}; color: {dim}; }}
    QPushButton[role="go"], QPushButton[role="alarm"] {{
        font-size: {round(1.4 * em)}px; padding: {pad + 2}px {round(1.3 * em)}px; }}
    QPushButton[role="primary"]:disabled, QPushButton[role="go"]:disabled {{ background: {soft}; color: {dim}; }}
    QPushButton[role="stop"] {{ background: {STOP}; border: none; padding: {pad + 2}px {3 * pad}px; }}
    QPushButton[role="stop"]:pressed {{ background: #8d141c; }}
    QPushButton[role="view"], QPushButton[role="tab"] {{ background: transparent; border: none; border-radius: 0;
        color: {look.faint}; border-bottom: 3px solid transparent; padding: {pad + 4}px {round(0.6 * em)}px; }}
    QPushButton[role="tab"] {{ padding: 3px {round(0.5 * em)}px; font-size: {round(0.93 * em)}px; }}
    QPushButton[role="view"]:hover, QPushButton[role="tab"]:hover, QPushButton[role="view"]:focus,
    QPushButton[role="tab"]:focus {{ background: {soft}; }}
    QPushButton[role="view"]:checked, QPushButton[role="tab"]:checked {{
        color: {look.ink}; border-bottom-color: {look.measured}; }}
    QPushButton[role="link"] {{ background: transparent; border: none; padding: 0 4px; color: {look.measured};
        font-size: {round(SMALL * em)}px; text-decoration: underline; }}
    QPushButton[role="small"] {{ padding: 3px {pad}px; font-size: {round(0.93 * em)}px; }}
    QPushButton[role="corner"] {{ padding: 0 {pad}px; border-radius: 4px; font-size: {round(SMALL * em)}px; }}
    QPushButton[role="tab"]:disabled {{ color: {dim}; }}
    QSlider {{ min-height: {knob + 2}px; }}
    QSlider::groove:horizontal {{ height: 6px; background: {look.rule}; border-radius: 3px; }}
    QSlider::sub-page:horizontal {{ background: {look.accent}; border-radius: 3px; }}
    QSlider::handle:horizontal {{ background: {look.measured}; width: {knob}px; margin: {3 - knob // 2}px 0;
        border-radius: {knob // 2}px; }}
    QSlider::handle:horizontal:focus {{ background: {look.ink}; }}
    QSlider::sub-page:horizontal:disabled, QSlider::handle:horizontal:disabled {{ background: {look.rule}; }}
    QCheckBox::indicator, QRadioButton::indicator {{ width: {knob - 2}px; height: {knob - 2}px;
        background: {look.card}; border: 1px solid {look.faint}; border-radius: 3px; }}
    QRadioButton::indicator {{ border-radius: {knob // 2}px; }}
    QCheckBox::indicator:checked, QRadioButton::indicator:checked {{
        background: {look.accent}; border-color: {look.accent}; image: {tick}; }}
    QComboBox, QLineEdit, QAbstractSpinBox {{ background: {look.card}; border: 1px solid {dim}; border-radius: 5px;
        padding: {pad - 3}px 3px; selection-background-color: {look.accent}; selection-color: white; }}
    QComboBox {{ padding: {pad - 2}px {pad}px; combobox-popup: 0; }}
    QComboBox:focus, QLineEdit:focus, QAbstractSpinBox:focus {{ border-color: {look.measured}; }}
    QComboBox:disabled, QLineEdit:disabled, QAbstractSpinBox:disabled {{ border-color: {look.rule}; }}
    QComboBox::drop-down {{ border: none; width: {2 * arrow}px; }}
    QComboBox QListView {{ border: 1px solid {dim}; }}
    QAbstractSpinBox::up-button, QAbstractSpinBox::down-button {{ border: none; width: {arrow + 6}px; }}
    QComboBox::down-arrow, QAbstractSpinBox::down-arrow {{ image: {down}; width: {arrow}px; height: {arrow}px; }}
    QAbstractSpinBox::up-arrow {{ image: {up}; width: {arrow}px; height: {arrow}px; }}
    QScrollBar:vertical {{ background: {soft}; width: 10px; border-radius: 5px; }}
    QScrollBar::handle:vertical {{ background: {dim}; min-height: {2 * em}px; border-radius: 5px; }}
    QScrollBar::add-line:vertical, QScrollBar::sub-line:vertical {{ height: 0; }}
    QScrollBar::add-page:vertical, QScrollBar::sub-page:vertical {{ background: none; }}
    QProgressBar {{ background: {look.rule}; border: none; border-radius: 4px; max-height: 8px; }}
    QProgressBar::chunk {{ background: {look.measured}; border-radius: 4px; }}
    QTableView, QListView {{ background: {look.card}; border: none; outline: none;
        selection-background-color: {look.tint(look.accent, 0.25)}; selection-color: {look.ink}; }}
    QListWidget::item {{ padding: {pad}px; border-bottom: 1px solid {soft}; }}
    QListWidget::item:selected {{ background: {look.tint(look.accent, 0.25)}; color: {look.ink}; }}
    QHeaderView {{ background: {look.card}; }}
    QHeaderView::section {{ background: {look.card}; color: {look.faint}; border: none; padding: 3px 0;
        border-bottom: 1px solid {look.rule}; font-size: {round(SMALL * em)}px; }}
    QMenu, QToolTip {{ background: {look.card}; color: {look.ink}; border: 1px solid {look.rule}; padding: 4px; }}
    QMenu::item:selected {{ background: {look.tint(look.accent, 0.25)}; }}
    {notices}
    """

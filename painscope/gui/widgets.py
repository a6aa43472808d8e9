"""Small widgets that every page shares. All of them show text as text, never as markup."""

import html
from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPainter, QPixmap, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from painscope.palette import ink_on, level_colour

#: The style sheet gives each role its look. A note, warning or error is a tinted strip.
Role = Literal["body", "title", "heading", "hint", "note", "warning", "error"]
#: In a row or column, None is stretch.
Part = QWidget | QLayout | None


def label(text: str = "", role: Role = "body", *, wrap: bool = True) -> QLabel:
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setWordWrap(wrap)
    widget.setProperty("role", role)
    return widget


def say(widget: QLabel, text: str, role: Role | None = None) -> None:
    """Set a label's text, and hide the label while it has none."""
    if role is not None and role != widget.property("role"):
        widget.setProperty("role", role)
        widget.style().polish(widget)
    widget.setText(text)
    widget.setVisible(bool(text))


def tooltip(text: str) -> str:
    """Tooltips have no plain-text mode, so pass a user's text through this."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>"


def literal(text: str) -> str:
    """A user's text for a button, tab or menu item, where & would mark a shortcut."""
    return text.replace("&", "&&")


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setAutoDefault(True)  # Enter presses it, since Space may belong to a player.
    widget.clicked.connect(lambda: on_click())
    return widget


def shortcut(
    page: QWidget, keys: str, action: Callable[[], object], *, repeats: bool = False
) -> None:
    """A key that works wherever the focus is, while `page` is on screen."""
    QShortcut(QKeySequence(keys), page, autoRepeat=repeats).activated.connect(lambda: action())


def clock(seconds: float, decimals: int = 2) -> str:
    """As 1:05.25, or 1:01:05.25 past an hour."""
    minutes, rest = divmod(round(max(float(seconds), 0), decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    lead = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{lead}:{rest:0{decimals + 3 if decimals else 2}.{decimals}f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def named[W: QWidget](widget: W, name: str) -> W:
    """Give a widget the name that a screen reader speaks."""
    widget.setAccessibleName(name)
    return widget


def row(*parts: Part) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts)


def column(*parts: Part) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts)


def panel(layout: QLayout) -> QWidget:
    """A layout as a widget with no margins, for a splitter or a stack."""
    widget = QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    widget.setLayout(layout)
    return widget


def _filled(layout: QBoxLayout, parts: tuple[Part, ...]) -> QBoxLayout:
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def level_icon(level: int | None, text: str | None = None) -> QIcon:
    """A tile in a training level's colour, bearing `text` or else the level's number."""
    if text is None:
        text = "–" if level is None or level < 0 else str(level)
    tile = QPixmap(96, 96)
    tile.fill(Qt.GlobalColor.transparent)
    with QPainter(tile) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(level_colour(level)))
        painter.drawRoundedRect(tile.rect(), 20, 20)
        font = painter.font()
        font.setPixelSize(66 if len(text) < 2 else 56)
        font.setBold(True)
        painter.setFont(font)
        painter.setPen(QColor(ink_on(level_colour(level))))
        painter.drawText(tile.rect(), Qt.AlignmentFlag.AlignCenter, text)
    icon = QIcon(tile)
    icon.addPixmap(tile, QIcon.Mode.Selected)  # Or a selection would tint it another colour.
    return icon


class Scrolling(QScrollArea):
    """Invisible until its content no longer fits."""

    def __init__(self, content: QWidget) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setWidget(content)


class Banner(QWidget):
    """A sentence about something that needs doing, beside the button that does it."""

    def __init__(self, action: str, on_click: Callable[[], object]) -> None:
        super().__init__()
        self.text, self.button = label(role="warning"), button(action, on_click)
        layout = row(self.text, self.button)
        layout.setStretch(0, 1)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str) -> None:
        self.text.setText(text)
        self.setVisible(bool(text))


class EmptyState(QWidget):
    """What a page shows when it has nothing to show: why, and what to do next."""

    def __init__(self, title: str = "", text: str = "", *controls: QWidget) -> None:
        super().__init__()
        self.title, self.text = label(title, "title"), label(text, "hint")
        for line in (self.title, self.text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        layout = column(None, self.title, self.text, row(None, *controls, None), None)
        layout.setSpacing(14)
        layout.setContentsMargins(80, 20, 80, 20)
        self.setLayout(layout)

    def explain(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.text.setText(text)

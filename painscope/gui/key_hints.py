"""Keys shown on screen, each beside what it does."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton

from painscope.gui.widgets import label, row


def key_cap(key: str) -> QLabel:
    cap = label(key, wrap=False)
    cap.setObjectName("key")
    cap.setFixedHeight(cap.fontMetrics().height() + 4)
    return cap


def key_legend(*keys: tuple[str, str]) -> QBoxLayout:
    """A row of keys and their meanings."""
    layout = row()
    layout.setSpacing(4)
    for key, meaning in keys:
        layout.addWidget(key_cap(key))
        layout.addWidget(label(meaning, "hint", wrap=False))
        layout.addSpacing(8)
    layout.addStretch(1)
    return layout


class KeyButton(QPushButton):
    """A button whose face is a layout: its key, then what the key does."""

    def __init__(self, name: str, on_click: Callable[[], object], face: QBoxLayout) -> None:
        super().__init__(autoDefault=True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName(name)
        self.clicked.connect(lambda: on_click())
        face.setContentsMargins(8, 4, 8, 4)
        self.setLayout(face)
        self._face = face

    @classmethod
    def plain(cls, key: str, text: str, on_click: Callable[[], object]) -> KeyButton:
        return cls(f"{text}, key {key}", on_click, row(key_cap(key), label(text, wrap=False), None))

    def sizeHint(self) -> QSize:
        return self._face.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._face.minimumSize()

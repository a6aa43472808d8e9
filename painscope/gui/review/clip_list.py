"""A searchable list of clips, each with its rating."""

from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QListView, QWidget

from painscope.gui.widgets import column, level_icon, named, tooltip
from painscope.study import Clip
from painscope.study.scale import Scale


class _Clips(QAbstractListModel):
    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self.clips: list[Clip] = []
        self.ratings: dict[int, int] = {}
        self._icons: dict[int | None, QIcon] = {
            None: level_icon(None),
            **{point.value: level_icon(point.level, str(point.value)) for point in scale.points},
        }

    def rowCount(self, parent: Any = None) -> int:
        return len(self.clips)

    def data(self, index: Any, role: int = 0) -> Any:
        clip = self.clips[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            return clip.name
        if role == Qt.ItemDataRole.DecorationRole:
            return self._icons[self.ratings.get(clip.id)]
        if role == Qt.ItemDataRole.ToolTipRole:
            rating = self.ratings.get(clip.id, "none")
            return tooltip(f"{clip.name}\nSubject: {clip.subject}\nRating: {rating}")
        return None


class ClipList(QWidget):
    chosen = Signal(Clip)

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self.current: Clip | None = None
        self._all: list[Clip] = []
        self._model = _Clips(scale)
        self.search = named(QLineEdit(placeholderText="Find a clip or subject"), "Find a clip")
        self.search.setClearButtonEnabled(True)
        self.list = named(QListView(uniformItemSizes=True), "Clips")
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setIconSize(QSize(18, 18))
        self.list.setSpacing(1)
        self.list.setModel(self._model)
        self.list.selectionModel().currentChanged.connect(self._take_current)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._take_first)
        layout = column(self.search, self.list)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("n") * 26)

    def rating(self, clip: Clip) -> int | None:
        return self._model.ratings.get(clip.id)

    def set_clips(self, clips: list[Clip], ratings: dict[int, int], wanted: int | None) -> None:
        """Keeps the current clip unless another is `wanted`. Does not emit `chosen`."""
        self._all, self._model.ratings = clips, ratings
        by_id = {clip.id: clip for clip in clips}
        if wanted is not None:
            self.search.clear()
        elif self.current is not None:
            wanted = self.current.id
        # To begin with, a clip with something to see.
        strongest = max(clips, key=lambda clip: ratings.get(clip.id, -1), default=None)
        self.current = by_id.get(wanted or 0, strongest)
        self._filter()

    def move_by(self, rows: int) -> None:
        row = self.list.currentIndex().row() + rows
        if 0 <= row < len(self._model.clips):
            self.list.setCurrentIndex(self._model.index(row))

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        self._model.beginResetModel()
        self._model.clips = [
            clip
            for clip in self._all
            if all(word in f"{clip.name} {clip.subject}".casefold() for word in words)
        ]
        self._model.endResetModel()
        for row, clip in enumerate(self._model.clips):
            if clip is self.current:
                self.list.setCurrentIndex(self._model.index(row))

    def _take_first(self) -> None:
        self.list.setCurrentIndex(self._model.index(0))
        self.list.setFocus()

    def _take_current(self, index: QModelIndex) -> None:
        if index.isValid() and self._model.clips[index.row()] is not self.current:
            self.current = self._model.clips[index.row()]
            self.chosen.emit(self.current)

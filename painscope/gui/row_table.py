"""A table of text that sorts and searches at once, with tens of thousands of rows."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QTableView

from painscope.gui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_DISPLAY, _ICON, _TIP = (
    Qt.ItemDataRole.DisplayRole,
    Qt.ItemDataRole.DecorationRole,
    Qt.ItemDataRole.ToolTipRole,
)


@dataclass(frozen=True, slots=True)
class Row:
    key: Hashable  # Keeps a row selected when the rows are replaced.
    item: Any
    cells: Sequence[str]
    sort_keys: Sequence[str]
    searched: str


def make_rows(entries: Iterable[tuple[Hashable, Any, Sequence[str]]]) -> list[Row]:
    """From each row's key, item and cells. This is the slow part: do it on a background thread."""

    @cache
    def natural(text: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text.casefold())

    return [
        Row(key, item, tuple(cells), tuple(map(natural, cells)), "\n".join(cells).casefold())
        for key, item, cells in entries
    ]


class _Model(QAbstractTableModel):
    def __init__(self, table: RowTable) -> None:
        super().__init__(table)
        self.titles: Sequence[str] = ()
        self.rows: list[Row] = []
        self.icons: dict[int, Callable[[Any], QIcon | None]] = {}

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        named = role == _DISPLAY and orientation == Qt.Orientation.Horizontal
        return self.titles[section] if named and section < len(self.titles) else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role == _DISPLAY:
            return self.rows[index.row()].cells[index.column()]
        if role == _ICON and (icon := self.icons.get(index.column())):
            return icon(self.rows[index.row()].item)
        if role == _TIP and (text := self.data(index)):
            return tooltip(text)
        return None


class RowTable(QTableView):
    """Sorts and filters in Python lists: Qt's proxy model would call back for every comparison."""

    #: The selection has changed, or the rows under it have.
    chosen = Signal()

    def __init__(self, name: str, titles: Sequence[str], widths: Sequence[int] = ()) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName(name)
        self._model = _Model(self)
        self._model.titles = titles
        #: By column, a function from a row's item to its icon.
        self.icons = self._model.icons
        self.rows: list[Row] = []
        self._words: list[str] = []
        self._keep: Callable[[Any], object] = lambda item: True
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        # With the table's own selection, painting a title would ask about every selected row.
        header.setSelectionModel(QItemSelectionModel(self._model, header))
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        header.sortIndicatorChanged.connect(lambda: self._arrange())
        self.size_columns(widths)
        self.selectionModel().selectionChanged.connect(self.chosen)

    @property
    def shown(self) -> list[Row]:
        return self._model.rows

    def size_columns(self, widths: Sequence[int]) -> None:
        """`widths` are in characters."""
        for at, width in enumerate(widths):
            self.setColumnWidth(at, width * self.fontMetrics().horizontalAdvance("0"))

    def set_rows(self, rows: list[Row], titles: Sequence[str] = ()) -> None:
        self.rows = rows
        self._arrange(titles)

    def narrow(self, search: str, keep: Callable[[Any], object] = lambda item: True) -> None:
        """Show the rows that hold every word of `search`, and whose item passes `keep`."""
        self._words, self._keep = search.casefold().split(), keep
        self._arrange()

    def selected(self) -> list[Row]:
        selection = self.selectionModel().selection()
        spans = sorted((s.top(), s.bottom()) for s in map(selection.at, range(selection.count())))
        numbers = dict.fromkeys(at for top, bottom in spans for at in range(top, bottom + 1))
        return [self.shown[at] for at in numbers]

    def select(self, key: Hashable) -> None:
        for at, row in enumerate(self.shown):
            if row.key == key:
                self.setCurrentIndex(self._model.index(at, 0))

    def _arrange(self, titles: Sequence[str] = ()) -> None:
        model, header = self._model, self.horizontalHeader()
        titles = titles or model.titles
        rows = [row for row in self.rows if self._keep(row.item)]
        for word in self._words:
            rows = [row for row in rows if word in row.searched]
        if 0 <= (by := header.sortIndicatorSection()) < len(titles):
            falling = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
            rows.sort(key=lambda row: row.sort_keys[by], reverse=falling)

        if titles == model.titles and [r.key for r in rows] == [r.key for r in model.rows]:
            model.rows = rows
            self.viewport().update()
        else:
            keys = {row.key for row in self.selected()}
            self.blockSignals(True)
            model.beginResetModel()
            model.titles, model.rows = titles, rows
            model.endResetModel()
            self._reselect([at for at, row in enumerate(rows) if row.key in keys])
            self.blockSignals(False)
        self.chosen.emit()

    def _reselect(self, numbers: list[int]) -> None:
        index, flag = self._model.index, QItemSelectionModel.SelectionFlag
        selection = QItemSelection()
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
            rows = [number for _, number in run]
            selection.select(index(rows[0], 0), index(rows[-1], len(self._model.titles) - 1))
        if numbers:
            self.selectionModel().setCurrentIndex(index(numbers[0], 0), flag.NoUpdate)
            self.selectionModel().select(selection, flag.Select)

"""The paper's RGP information table: each branch's weight on each frame of a clip."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView, QWidget

from painscope.gui.widgets import clock, column, label, named
from painscope.palette import level_colour
from painscope.predictions.curve import Curve

Role = Qt.ItemDataRole
_SENTENCE = (
    "Each branch's weights sum to 1 over the clip. Bold is a frame's largest weight among the "
    "branches that fire, if it is more than an even share. Click a column to see its frame."
)
_LEADING = ("Time", "Level read")


class RgpModel(QAbstractTableModel):
    """Rows are branches from the highest down, as in the paper; columns are frames."""

    def __init__(self, curve: Curve) -> None:
        super().__init__()
        self._curve = curve
        self._fires = np.nan_to_num(curve.probabilities).max(axis=0) > 0.5
        self._even_share = 1 / max(curve.face.sum(), 1)
        self._largest = np.nan_to_num(curve.weights).max(axis=0)

    def rowCount(self, parent: Any = None) -> int:
        return len(_LEADING) + len(self._fires)

    def columnCount(self, parent: Any = None) -> int:
        return len(self._curve.time_s)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return str(section)
        if section < len(_LEADING):
            return _LEADING[section]
        branch = self.rowCount() - section
        state = "fires" if self._fires[branch - 1] else "does not fire"
        return f"Branch {branch}, {self._curve.model.level_names[branch]}: {state}"

    def data(self, index: Any, role: int = 0) -> Any:
        curve, frame, row = self._curve, index.column(), index.row()
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if row < len(_LEADING):
            level = str(curve.level[frame]) if curve.face[frame] else curve.describe_gap(frame)
            return (clock(curve.time_s[frame]), level)[row] if role == Role.DisplayRole else None
        at = self.rowCount() - row - 1
        weight = float(curve.weights[frame, at])
        if np.isnan(weight):
            return None
        if role == Role.DisplayRole:
            return f"{weight:.4f}" if weight >= 0.001 else f"{weight:.1e}"
        if role == Role.BackgroundRole:
            shade = QColor(level_colour(at + 1))
            shade.setAlphaF(0.5 * weight / (self._largest[at] or 1))
            return shade
        if role == Role.FontRole and self._fires[at] and weight > self._even_share:
            font = QFont()
            font.setBold(bool(weight == curve.weights[frame, self._fires].max()))
            return font
        return None


class RgpTable(QWidget):
    frame_chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.table = named(QTableView(), "RGP weights, branch by frame")
        self.table.setTabKeyNavigation(False)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        rows = self.table.verticalHeader()
        rows.setMinimumSectionSize(self.fontMetrics().height() + 1)
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header = self.table.horizontalHeader()
        header.setDefaultSectionSize(self.fontMetrics().horizontalAdvance("0:00:00.00") + 8)
        header.sectionClicked.connect(self.frame_chosen)
        self.table.clicked.connect(lambda index: self.frame_chosen.emit(index.column()))
        self.model: RgpModel | None = None
        layout = column(self.table, label(_SENTENCE, "hint"))
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)

    def show_curve(self, curve: Curve) -> None:
        model = RgpModel(curve)
        self.table.setModel(model)
        self.model = model  # Only now may the last one go.

    def set_frame(self, frame: int) -> None:
        if self.model is not None and self.isVisible():
            self.table.setCurrentIndex(self.model.index(0, frame))

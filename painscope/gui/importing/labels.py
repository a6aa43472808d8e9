"""Saying which column of a labels table is which, with a preview of the result."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QLineEdit, QWidget

from painscope.engine.importing.labels import LabelOptions
from painscope.engine.importing.preview import PREVIEW_COLUMNS, Preview, preview_labels
from painscope.gui.importing.dialog import PreviewDialog
from painscope.gui.row_table import Row, make_rows
from painscope.gui.session import Session
from painscope.gui.widgets import button, label, named, row, say
from painscope.study import Study
from painscope.study.ratings import IMPORTED_RATER
from painscope.study.tables.labels import LABEL_ROLES
from painscope.study.tables.table import Table

_RAW_ROWS = 200


class LabelsDialog(PreviewDialog):
    def __init__(self, session: Session, parent: QWidget, path: Path) -> None:
        super().__init__(session, parent, "Import labels", "Import")
        self._path = path
        self._listed: str | None = None  # The sheet whose columns the boxes list.
        self.sheet = named(QComboBox(), "Sheet")
        self.sheet.hide()
        self.columns = {role: QComboBox(placeholderText="Choose…") for role in LABEL_ROLES}
        self.rater = QLineEdit(placeholderText=IMPORTED_RATER)
        grid = QGridLayout()
        fields = {f"&{role.capitalize()} column": box for role, box in self.columns.items()}
        for at, (title, field) in enumerate(
            {**fields, "Rater if &none is named": self.rater}.items()
        ):
            caption = label(title, wrap=False)
            caption.setBuddy(field)
            grid.addWidget(caption, 0, at)
            grid.addWidget(field, 1, at)
            grid.setColumnStretch(at, 1)
        self.skip = QCheckBox("S&kip rows about videos that are not in the study")
        self.skip.hide()

        self.sheet.activated.connect(self._read_again)
        for box in self.columns.values():
            box.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
            box.activated.connect(self.refresh)
        self.rater.textChanged.connect(self.refresh)
        self.skip.toggled.connect(self.refresh)
        heading = row(
            label(path.name, "heading"), self.sheet, button("Read again", self._read_again)
        )
        heading.setStretch(0, 1)
        about = "An empty label means unrated. A rater's new label replaces their earlier one."
        self.lay_out(heading, label(about, "hint"), grid, self.skip)

    def import_options(self) -> dict[str, Any]:
        return {"labels": self._path, **vars(self._options())}

    def previewer(self) -> Callable[[], Any]:
        return partial(_preview, self.study, self._path, self._options())

    def show_preview(self, result: tuple[Preview, list[Row]]) -> None:
        preview, rows = result
        if self._listed is None:
            self._list_columns(preview)
        self.skip.setVisible(bool(preview.unknown_rows))
        if preview.error:  # The table as it stands helps in choosing its columns.
            self.table.set_rows(rows, preview.table.header)
            self.table.size_columns([18] * len(preview.table.header))
            say(self.status, preview.error, "warning")
            return
        self.table.set_rows(rows, PREVIEW_COLUMNS)
        self.table.size_columns((7, 22, 13, 13, 11))
        if preview.faulty_rows:
            problems = (
                f"Rows with a problem: {preview.faulty_rows:,} of {len(rows):,}, listed first."
            )
            remedy = "Correct the file, save it, and press Read again."
            say(
                self.status,
                f"{problems} {remedy}\nRow {preview.rows[0][0]}: {_fault(preview)}",
                "error",
            )
        else:
            say(self.status, " ".join([f"Rows read: {len(rows):,}.", *preview.notes]), "note")
        self.go.setEnabled(bool(rows) and not preview.faulty_rows)

    def _options(self) -> LabelOptions:
        chosen = {
            r: box.currentData() for r, box in self.columns.items() if box.currentIndex() >= 0
        }
        sheet, rater = self.sheet.currentText() or None, self.rater.text().strip()
        return LabelOptions(chosen, sheet, rater, self.skip.isChecked())

    def _read_again(self) -> None:
        self._listed = None
        for box in self.columns.values():
            box.clear()
        self.refresh()

    def _list_columns(self, preview: Preview) -> None:
        table = preview.table
        self._listed = table.sheet
        self.sheet.clear()
        self.sheet.addItems(preview.sheets)
        self.sheet.setCurrentText(table.sheet)
        self.sheet.setVisible(len(preview.sheets) > 1)
        for role, box in self.columns.items():
            if role != "video":
                box.addItem("(none)", "")
            for name in filter(None, table.header):
                box.addItem(name, name)
            box.setCurrentIndex(box.findData(_guess(table, role)))


def _guess(table: Table, role: str) -> str | None:
    """None leaves the choice to the user. Only the rater is commonly absent."""
    names = table.candidates[role]
    return names[0] if len(names) == 1 else "" if role == "rater" and not names else None


def _fault(preview: Preview) -> str:
    return preview.rows[0][-1].partition(": ")[2]


def _preview(study: Study, path: Path, options: LabelOptions) -> tuple[Preview, list[Row]]:
    preview = preview_labels(study, path, options)
    cells = (
        [cells for _, cells in preview.table.rows[:_RAW_ROWS]] if preview.error else preview.rows
    )
    return preview, make_rows((at, None, texts) for at, texts in enumerate(cells))

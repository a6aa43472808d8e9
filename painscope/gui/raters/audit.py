"""Reading, searching and exporting the audit trail."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from painscope.gui.row_table import Row, RowTable, make_rows
from painscope.gui.session import Session
from painscope.gui.settings import folder_beside
from painscope.gui.study_dialog import StudyDialog
from painscope.gui.widgets import button, column, label, named, row
from painscope.study import Study
from painscope.study.audit import audit_trail
lazy from painscope.engine.exporting import export_study


def show_audit(session: Session, parent: QWidget) -> AuditDialog:
    dialog = AuditDialog(session, parent)
    dialog.open()
    return dialog


class AuditDialog(StudyDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Audit trail")
        prompt = "Search by person, clip, subject or date"
        self.search = named(QLineEdit(placeholderText=prompt, clearButtonEnabled=True), "Search")
        titles = ("When", "Who", "What", "Clip", "Subject", "Detail")
        self.table = RowTable("Audit trail", titles, (20, 14, 22, 24, 12))
        self.status = label("Reading…", "hint")
        ends = row(self.status, button("Export…", self.export), button("Close", self.reject))
        ends.setStretch(0, 1)
        self.setLayout(column(self.search, self.table, ends))
        self.search.textChanged.connect(self.table.narrow)
        self.table.chosen.connect(self._show_count)
        session.jobs.call(partial(_rows, self.study), self, self.table.set_rows)

    def export(self) -> None:
        suggested, kinds = folder_beside(self.study.folder) / "audit.csv", "Tables (*.csv *.xlsx)"
        out, _ = QFileDialog.getSaveFileName(self, "Export the audit trail", str(suggested), kinds)
        if out:
            work = partial(_export, self.study, Path(out))
            said = f"The whole trail is saved in {out}."
            self.session.jobs.start("Exporting", work, self, lambda _: self.status.setText(said))

    def _show_count(self) -> None:
        shown, total = len(self.table.shown), len(self.table.rows)
        self.status.setText(f"{shown:,} of {total:,} entries, in this computer's time zone.")


def _rows(study: Study) -> list[Row]:
    newest_first = reversed(audit_trail(study))
    return make_rows(
        (at, None, [_local(e.at), e.who, e.action, e.video, e.subject, e.detail])
        for at, e in enumerate(newest_first)
    )


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M:%S}"


def _export(study: Study, out: Path, **reporting: Any) -> None:
    export_study(study, "audit", out, **reporting)

"""A dialog that previews an import as its options change, and then runs it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QSize, QTimer
from PySide6.QtWidgets import QWidget

from painscope.engine.importing import Imported, import_study
from painscope.errors import PainscopeError
from painscope.gui import messages
from painscope.gui.jobs import Job
from painscope.gui.row_table import RowTable
from painscope.gui.session import Session
from painscope.gui.study_dialog import StudyDialog
from painscope.gui.widgets import Part, button, column, label, row, say

_TYPING_MS = 150


class PreviewDialog(StudyDialog):
    wanted = QSize(1000, 660)

    def __init__(self, session: Session, parent: QWidget, title: str, action: str) -> None:
        super().__init__(session, parent, title)
        self.table = RowTable("Preview", ())
        self.status = label("Reading…", "note")
        self.go = button(action, self.accept, primary=True)
        self.go.setEnabled(False)
        self._job: Job | None = None
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._pause.timeout.connect(self._start_preview)

    def previewer(self) -> Callable[[], Any]:
        """Work for a background thread, with the options as they stand."""
        raise NotImplementedError

    def show_preview(self, preview: Any) -> None:
        raise NotImplementedError

    def import_options(self) -> dict[str, Any]:
        raise NotImplementedError

    def lay_out(self, *options: Part) -> None:
        buttons = row(None, button("Cancel", self.reject), self.go)
        self.setLayout(column(*options, self.table, self.status, buttons))
        self.go.setDefault(True)
        self._start_preview()

    def refresh(self) -> None:
        """Nothing can be imported until the preview has caught up with the options."""
        self.go.setEnabled(False)
        if self._job is not None:
            self._job.abandon()
        self._pause.start()

    def _start_preview(self) -> None:
        self._job = self.session.jobs.call(self.previewer(), self, self.show_preview, self._failed)

    def _failed(self, error: Exception) -> None:
        self.table.set_rows([])
        say(self.status, str(error), "error")
        if not isinstance(error, PainscopeError):
            messages.show_error(self, error)

    def accept(self) -> None:
        # The Clips page finds the faces, so that rating can start meanwhile.
        work = partial(import_study, self.study, scan=False, **self.import_options())
        window = self.parentWidget().window()  # type: ignore[union-attr]
        self.session.jobs.start("Importing", work, window, partial(_finish, self.session, window))
        super().accept()


def _finish(session: Session, window: QWidget, imported: Imported) -> None:
    if imported.study is not session.study:  # An empty study has taken a dataset's scale.
        imported.study.actor = session.require_study().actor
        session.open(imported.study)
    session.clips_changed.emit()
    session.ratings_changed.emit()
    session.show("Clips")
    session.announced.emit(imported.summary)
    heading = "The import finished, but check these:"
    messages.show_problems(window, heading, [*imported.problems, *imported.notes])

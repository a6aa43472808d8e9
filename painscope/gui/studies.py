"""Creating, opening and closing studies, from the menus, the welcome screen or a drop."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, QUrl
from PySide6.QtWidgets import QFileDialog, QWidget

from painscope.gui import messages
from painscope.gui.job_views import JobDialog
from painscope.gui.jobs import Job
from painscope.gui.page_classes import load_page_class
from painscope.gui.session import Session
from painscope.gui.settings import documents_folder, folder_beside, recent_studies, remember_study
lazy from painscope.engine.demo.study import make_demo
lazy from painscope.gui import importing
lazy from painscope.gui.new_study import NewStudyDialog
lazy from painscope.study import Study, is_study
lazy from painscope.study.tables.sheets import TABLE_SUFFIXES


class Studies(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._opening: Job | None = None

    def create(self, then: Callable[[], object] = lambda: None) -> None:
        if self._may_leave():
            dialog = NewStudyDialog(self._window)
            dialog.created.connect(partial(self._enter, page="Clips"))
            dialog.created.connect(lambda: QTimer.singleShot(0, self, then))
            dialog.open()

    def choose(self) -> None:
        start = next(map(folder_beside, recent_studies()), documents_folder())
        if chosen := QFileDialog.getExistingDirectory(self._window, "Open a study", str(start)):
            self.open(Path(chosen))

    def open(self, folder: Path, page: str | None = None) -> None:
        def load(**_: object) -> Study:
            return Study.open(folder.parent if folder.is_file() else folder)

        if self._may_leave():
            self._load("Opening the study", load, page or "Clips")

    def open_demonstration(self) -> None:
        def load(**reporting: Any) -> Study:
            return make_demo(**reporting)

        if self._may_leave():
            JobDialog(self._load("Making the demonstration study", load, "Review"), self._window)

    def close(self) -> None:
        if self._may_leave():
            self._enter(None, "Clips")

    def take_dropped(self, urls: list[QUrl]) -> None:
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        # After the drop has returned: the file manager is frozen until it does.
        QTimer.singleShot(0, self, partial(self._take, paths))

    def _take(self, paths: list[Path]) -> None:
        tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES]
        videos = [path for path in paths if path not in tables]
        if len(paths) == 1 and is_study(paths[0]):
            self.open(paths[0])
        elif self._session.study is None:
            self.create(then=partial(self._take, paths))
        elif videos:
            importing.add_videos(self._session, self._window, videos)
            if tables:
                self._session.announced.emit("Drop the labels table once the videos are added.")
        elif tables:
            importing.import_labels(self._session, self._window, tables[0])

    def _load(self, title: str, work: Callable[..., Study], page: str) -> Job:
        if self._opening is not None:
            self._opening.abandon()

        def load(**reporting: Any) -> Study:
            load_page_class(page)  # Imported here, off the event loop.
            return work(**reporting)

        enter = partial(self._enter, page=page)
        self._opening = self._session.jobs.start(title, load, self._window, enter)
        return self._opening

    def _may_leave(self) -> bool:
        jobs = self._session.jobs.running
        busy = [job.title for job in jobs if job.title and job is not self._opening]
        question = messages.still_running(busy)
        return not busy or messages.ask(self._window, question, "Stop and leave", "Keep going")

    def _enter(self, study: Study | None, page: str) -> None:
        for job in self._session.jobs.running:
            if job.title:
                job.abandon()
        if study is not None:
            remember_study(study.folder)
        self._session.open(study)
        self._session.show_requested.emit(page, None)

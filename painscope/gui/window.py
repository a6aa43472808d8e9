"""The one window: a rail of pages on the left, and the chosen page beside it."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from painscope.gui import messages
from painscope.gui.job_views import JobBar
from painscope.gui.jobs import Job
from painscope.gui.menus import add_menus
from painscope.gui.page import Page
from painscope.gui.page_classes import load_page_class
from painscope.gui.rail import Rail
from painscope.gui.session import PAGES, Session
from painscope.gui.settings import settings
from painscope.gui.studies import Studies
from painscope.gui.welcome import Welcome
from painscope.gui.widgets import Scrolling, panel, row

_MESSAGE_MS = 8000


class _Pages(QStackedWidget):
    def heightForWidth(self, width: int) -> int:
        # A scroll area treats this as the least height, where Qt means the preferred one.
        return self.minimumSizeHint().height()


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        self.studies = Studies(session, self)
        self.pages: dict[str, Page] = {}
        self.welcome = Welcome(self.studies)
        self._stack = _Pages()
        self._stack.addWidget(self.welcome)
        self.rail = Rail(session)
        # Scrolls only on a screen too small for a page, such as a laptop's at 200%.
        layout = row(self.rail, Scrolling(self._stack))
        layout.setSpacing(0)
        self.setCentralWidget(panel(layout))
        add_menus(self, session, self.studies)
        self.setAcceptDrops(True)
        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 860)))
        self.restoreGeometry(settings().value("layout/window", QByteArray()))  # type: ignore[arg-type]

        session.study_opened.connect(self._start_afresh)
        session.show_requested.connect(self.show_page)
        session.announced.connect(self._announce)
        session.jobs.started.connect(self._show_job)
        self.statusBar().setSizeGripEnabled(False)
        # Room for a job's Cancel button, so that the page does not jump when one appears.
        self.statusBar().setMinimumHeight(self.fontMetrics().height() + 10)
        self._start_afresh()

    def show_page(self, name: str, clip_id: int | None = None) -> None:
        """Without a study, every page but Monitor is the welcome screen."""
        if self.session.study is None and name != "Monitor":
            self.rail.mark(None)
            self._stack.setCurrentWidget(self.welcome)
            self.welcome.setFocus()
            return
        if name not in self.pages:
            self.pages[name] = load_page_class(name)(self.session)
            self._stack.addWidget(self.pages[name])
        page = self.pages[name]
        self.rail.mark(name)
        self._stack.setCurrentWidget(page)
        page.setFocus()
        if clip_id is not None:
            page.show_clip(clip_id)

    def _start_afresh(self) -> None:
        for name in PAGES:
            if name != "Monitor" and name in self.pages:
                self._stack.setCurrentWidget(self.welcome)  # Or its neighbour would be shown.
                page = self.pages.pop(name)
                page.shut_down()
                self._stack.removeWidget(page)
                page.deleteLater()
        study = self.session.study
        if study is None:
            self.setWindowTitle("Painscope")
            self.show_page("Clips")
        else:
            self.setWindowTitle(
                f"{study.folder.name}{' (synthetic)' * study.synthetic} – Painscope"
            )

    def _announce(self, text: str) -> None:
        self.statusBar().showMessage(text, _MESSAGE_MS)

    def _show_job(self, job: Job) -> None:
        bar = JobBar()
        self.statusBar().addPermanentWidget(bar)
        bar.follow(job)
        job.finished.connect(bar.deleteLater)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would delete the originals.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.studies.take_dropped(event.mimeData().urls())

    def closeEvent(self, event: QCloseEvent) -> None:
        busy = [*self.session.jobs.titles(), *filter(None, (p.busy() for p in self.pages.values()))]
        if busy and not messages.ask(
            self, messages.still_running(busy), "Stop and quit", "Keep going"
        ):
            event.ignore()
            return
        settings().setValue("layout/window", self.saveGeometry())
        self.hide()  # A job may take a moment to stop.
        for page in self.pages.values():
            page.shut_down()
        self.pages.clear()
        self.session.jobs.stop()
        event.accept()
